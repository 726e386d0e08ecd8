//! A rule list under revision, and its cost: the bits to state it and to correct its errors.

use std::sync::Arc;

use super::training::{CaseSet, Feature, Training, heaviest};
use super::tree::Tree;
use crate::data::Label;
use crate::model::{Rule, RuleList};
use crate::pattern::{Condition, Literal};

/// Stating a test, apart from its pattern.
const TEST_BITS: f64 = 1.0;
/// An absence reads less easily than a presence.
const NEGATION_BITS: f64 = 1.0;
const RULE_BITS: f64 = 0.5;
/// Times its share of the cases, what it costs to name a label. Rules about a rare label tell more.
const COMMON_LABEL_BITS: f64 = 3.0;

#[derive(Clone)]
pub(super) struct Test {
    pub feature: Arc<Feature>,
    pub present: bool,
}

impl Test {
    pub fn passing(&self) -> &CaseSet {
        if self.present { &self.feature.present } else { &self.feature.absent }
    }

    fn bits(&self) -> f64 {
        self.feature.bits + TEST_BITS + if self.present { 0.0 } else { NEGATION_BITS }
    }
}

#[derive(Clone)]
pub(super) struct DraftRule {
    pub tests: Vec<Test>,
    pub label: Label,
}

impl DraftRule {
    /// The cases of `among` that pass every test.
    pub fn passing(&self, among: &CaseSet) -> CaseSet {
        self.tests.iter().fold(among.clone(), |mut cases, test| {
            cases &= test.passing();
            cases
        })
    }
}

/// What errors and rules cost.
pub(super) struct Costs<'a> {
    pub training: &'a Training<'a>,
    /// The bits for an error on a case of each label.
    pub error_bits: Vec<f64>,
    shares: Vec<f64>,
    price: f64,
}

impl<'a> Costs<'a> {
    /// Errors cost what they would in a code fitted to `tree`, in the proportions of `weights`.
    pub fn new(training: &'a Training<'a>, tree: &Tree, weights: &[f64], price: f64) -> Self {
        let cases = training.cases.len() as f64;
        let counts = training.count(&training.all());
        let right: u64 = tree.leaves().iter().filter_map(|counts| counts.iter().max()).sum();
        let error_rate = ((cases - right as f64 + 1.0) / (cases + 2.0)).min(0.4);
        let others = counts.iter().filter(|&&count| count > 0).count().max(2) as f64 - 1.0;
        let mean_bits = libm::log2((1.0 - error_rate) / error_rate * others.sqrt());
        let mean_weight =
            counts.iter().zip(weights).map(|(&count, weight)| count as f64 * weight).sum::<f64>()
                / cases;
        // No single case may be worth a rule of its own, however rare its label.
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let scale = (mean_bits / mean_weight).min(libm::log2(cases).max(mean_bits) / heaviest);
        Self {
            training,
            error_bits: weights.iter().map(|weight| weight * scale).collect(),
            shares: counts.iter().map(|&count| count as f64 / cases).collect(),
            price,
        }
    }

    pub fn of_errors(&self, cases: &CaseSet) -> f64 {
        let counts = self.training.count(cases);
        counts.iter().zip(&self.error_bits).map(|(&cases, bits)| cases as f64 * bits).sum()
    }

    pub fn of_rule(&self, rule: &DraftRule) -> f64 {
        let label_bits = COMMON_LABEL_BITS * self.shares[rule.label.index()];
        self.price * (RULE_BITS + label_bits + rule.tests.iter().map(Test::bits).sum::<f64>())
    }
}

#[derive(Clone)]
pub(super) struct Draft {
    pub rules: Vec<DraftRule>,
    pub otherwise: Label,
}

/// What is at stake at one place in a list.
pub(super) struct Stakes {
    /// The cases that reach the place and that the rules after it get right.
    pub right_anyway: CaseSet,
    /// Those that they get wrong.
    pub wrong_anyway: CaseSet,
}

impl Stakes {
    /// The cases that a rule for `label` would mend by covering them, and those that it would spoil.
    pub fn mended_and_spoilt(&self, training: &Training, label: Label) -> (CaseSet, CaseSet) {
        let own = training.with_label(label);
        let mut spoilt = self.right_anyway.clone();
        spoilt.difference_with(own);
        (&self.wrong_anyway & own, spoilt)
    }

    /// The bits that `rule` saves here.
    pub fn worth(&self, costs: &Costs, rule: &DraftRule) -> f64 {
        let training = costs.training;
        let (mended, spoilt) = self.mended_and_spoilt(training, rule.label);
        let mended =
            rule.passing(&mended).count_ones(..) as f64 * costs.error_bits[rule.label.index()];
        mended - costs.of_errors(&rule.passing(&spoilt)) - costs.of_rule(rule)
    }
}

impl Draft {
    /// The tree as a list with as few tests as its shape allows: at each split the side with
    /// fewer rules goes first and carries the test, and the other side is what is left.
    pub fn nested(tree: &Tree, weights: &[f64]) -> Self {
        match tree {
            Tree::Leaf(counts) => Self { rules: Vec::new(), otherwise: heaviest(counts, weights) },
            Tree::Split { feature, present, absent } => {
                let (with, without) =
                    (Self::nested(present, weights), Self::nested(absent, weights));
                let present = with.rules.len() <= without.rules.len();
                let (mut first, rest) = if present { (with, without) } else { (without, with) };
                first.rules.push(DraftRule { tests: Vec::new(), label: first.otherwise });
                for rule in &mut first.rules {
                    rule.tests.insert(0, Test { feature: feature.clone(), present });
                }
                first.rules.extend(rest.rules);
                Self { rules: first.rules, otherwise: rest.otherwise }
            }
        }
    }

    /// The tree as one rule for each leaf whose label is not `otherwise`.
    pub fn flat(tree: &Tree, weights: &[f64], otherwise: Label) -> Self {
        let rules = match tree {
            Tree::Leaf(counts) => {
                let rule = DraftRule { tests: Vec::new(), label: heaviest(counts, weights) };
                Vec::from_iter((rule.label != otherwise).then_some(rule))
            }
            Tree::Split { feature, present, absent } => {
                let side = |tree, present| {
                    Self::flat(tree, weights, otherwise).rules.into_iter().map(move |mut rule| {
                        rule.tests.insert(0, Test { feature: feature.clone(), present });
                        rule
                    })
                };
                side(present, true).chain(side(absent, false)).collect()
            }
        };
        Self { rules, otherwise }
    }

    /// Turns "fine if not a and not b, otherwise bad" into "bad if a, bad if b, otherwise fine",
    /// where bad is the rarer label. Each way to it then has its own figures, at no cost in size.
    pub fn turn_to_rarer_label(&mut self, training: &Training) {
        let cases = |label| training.with_label(label).count_ones(..);
        let reads_better_turned = |last: &mut DraftRule| {
            let absences = last.tests.iter().filter(|test| !test.present).count();
            cases(self.otherwise) < cases(last.label) && 2 * absences >= last.tests.len()
        };
        let Some(last) = self.rules.pop_if(reads_better_turned) else { return };
        let label = std::mem::replace(&mut self.otherwise, last.label);
        self.rules.extend(last.tests.into_iter().map(|Test { feature, present }| DraftRule {
            tests: vec![Test { feature, present: !present }],
            label,
        }));
    }

    /// The cases of `among` that each rule decides, and last those that none does.
    fn decided(&self, first_rule: usize, mut among: CaseSet) -> Vec<(Label, CaseSet)> {
        let mut parts = Vec::new();
        for rule in &self.rules[first_rule..] {
            let taken = rule.passing(&among);
            among ^= &taken;
            parts.push((rule.label, taken));
        }
        parts.push((self.otherwise, among));
        parts
    }

    /// The stakes for a rule put in before the one at `place`.
    pub fn stakes(&self, training: &Training, place: usize) -> Stakes {
        let mut reaching = training.all();
        for rule in &self.rules[..place] {
            reaching ^= rule.passing(&reaching);
        }
        let mut right_anyway = CaseSet::with_capacity(reaching.len());
        for (label, cases) in self.decided(place, reaching.clone()) {
            right_anyway |= &cases & training.with_label(label);
        }
        Stakes { wrong_anyway: &reaching ^ &right_anyway, right_anyway }
    }

    pub fn cost(&self, costs: &Costs) -> f64 {
        self.cost_of_errors(costs) + self.rules.iter().map(|rule| costs.of_rule(rule)).sum::<f64>()
    }

    pub fn cost_of_errors(&self, costs: &Costs) -> f64 {
        costs.of_errors(&self.stakes(costs.training, 0).wrong_anyway)
    }

    /// The list with one test asking only for the events of its pattern, in any order.
    /// To lack them is to lack any one, so an absence becomes a rule for each.
    pub fn with_order_dropped(&self, training: &Training, place: usize, index: usize) -> Self {
        let Test { feature, present } = &self.rules[place].tests[index];
        let parts = feature.test.in_any_order().into_iter().map(|part| Test {
            feature: training.feature(&part.pattern),
            present: part.present == *present,
        });
        let parts: Vec<Test> = parts.collect();
        let rules = parts.chunks(if *present { parts.len() } else { 1 }).map(|tests| {
            let mut rule = self.rules[place].clone();
            rule.tests.splice(index..=index, tests.iter().cloned());
            rule
        });
        let mut draft = self.clone();
        draft.rules.splice(place..=place, rules);
        draft
    }

    pub fn size(&self) -> usize {
        self.rules.iter().map(|rule| rule.tests.len()).sum()
    }

    /// The finished list. Neighbours with one label can swap freely, so the widest goes first.
    pub fn finish(mut self, training: &Training) -> RuleList {
        let all = training.all();
        for run in self.rules.chunk_by_mut(|a, b| a.label == b.label) {
            run.sort_by_cached_key(|rule| std::cmp::Reverse(rule.passing(&all).count_ones(..)));
        }
        let rules = self.rules.into_iter().map(|mut rule| {
            rule.tests.sort_by_key(|test| !test.present);
            let literal =
                |test: &Test| Literal { pattern: test.feature.test.clone(), present: test.present };
            Rule {
                label: rule.label,
                condition: Condition { literals: rule.tests.iter().map(literal).collect() },
            }
        });
        RuleList::new(rules.collect(), self.otherwise)
    }
}
