//! Edits a rule list for as long as its cost falls.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::{Costs, Draft, DraftRule, Stakes, Test};
use super::proposer::{Contrast, Proposer};
use super::training::heaviest;
use super::tree::Tree;
use crate::budget::Budget;
use crate::data::Label;

const REVISIONS: usize = 3;

pub(super) struct Reviser<'a> {
    pub proposer: Proposer<'a>,
    pub costs: &'a Costs<'a>,
    pub budget: &'a Budget,
}

impl Reviser<'_> {
    /// The cheapest of several ways to write `tree` as a list, each pruned.
    pub fn first_draft(&self, tree: &Tree, weights: &[f64]) -> Draft {
        let training = self.proposer.training;
        let counts = training.count(&training.all());
        let mut labels: Vec<Label> = (0..counts.len() as u32).map(Label).collect();
        labels.sort_by_key(|label| Reverse(counts[label.index()]));
        let mut drafts: Vec<Draft> =
            labels.iter().take(2).map(|&label| Draft::flat(tree, weights, label)).collect();
        drafts.push(Draft::nested(tree, weights));
        drafts.par_iter_mut().for_each(|draft| self.prune(draft));
        drafts.push(Draft { rules: Vec::new(), otherwise: heaviest(&counts, weights) });
        let cheapest =
            drafts.into_iter().min_by(|a, b| a.cost(self.costs).total_cmp(&b.cost(self.costs)));
        cheapest.expect("there are drafts")
    }

    pub fn revised(&self, mut draft: Draft) -> Draft {
        for round in 0..REVISIONS {
            self.budget.report("revising rules", round as f64 / REVISIONS as f64);
            draft.turn_to_rarer_label(self.proposer.training);
            let cost = draft.cost(self.costs);
            self.edit_each(&mut draft, |stakes, rule| self.rewritten(stakes, rule));
            self.prune(&mut draft);
            if draft.cost(self.costs) >= cost {
                break;
            }
        }
        while let Some(looser) = self.with_less_order(&draft) {
            draft = looser;
        }
        draft.turn_to_rarer_label(self.proposer.training);
        draft
    }

    /// A cheaper list in which one pattern has lost its order, if there is one. A greedy search
    /// spells "a and b" as "a > b, or b > a", and no edit of a single rule undoes that.
    fn with_less_order(&self, draft: &Draft) -> Option<Draft> {
        let (cost, errors) = (draft.cost(self.costs), draft.cost_of_errors(self.costs));
        let places = draft.rules.iter().enumerate().flat_map(|(place, rule)| {
            rule.tests.iter().enumerate().map(move |(index, test)| (place, index, &test.feature))
        });
        let ordered: Vec<_> = places.filter(|(.., it)| it.test.speaks_of_order()).collect();
        ordered.into_par_iter().find_map_first(|(place, index, feature)| {
            let mut looser = draft.with_order_dropped(self.proposer.training, place, index);
            // Pruning is dear, and can win back little more than a twin of the pattern costs.
            if looser.cost_of_errors(self.costs) > errors + 2.0 * feature.bits {
                return None;
            }
            self.prune(&mut looser);
            (looser.cost(self.costs) < cost).then_some(looser)
        })
    }

    /// Drops the tests and rules that do not pay for themselves.
    fn prune(&self, draft: &mut Draft) {
        loop {
            let before = draft.size();
            self.edit_each(draft, |stakes, rule| self.shortened(stakes, rule));
            if draft.size() == before {
                return;
            }
        }
    }

    /// Takes out each rule in turn, last first, and puts back what `edit` makes of it if that pays.
    fn edit_each(&self, draft: &mut Draft, edit: impl Fn(&Stakes, DraftRule) -> DraftRule) {
        for place in (0..draft.rules.len()).rev() {
            let rule = draft.rules.remove(place);
            let stakes = draft.stakes(self.proposer.training, place);
            let rule = edit(&stakes, rule);
            if stakes.worth(self.costs, &rule) <= 0.0 {
                continue;
            }
            if rule.tests.is_empty() {
                draft.rules.truncate(place);
                draft.otherwise = rule.label;
            } else {
                draft.rules.insert(place, rule);
            }
        }
    }

    /// The best of `rule` and `others`.
    fn best_of(
        &self,
        stakes: &Stakes,
        rule: DraftRule,
        others: impl Iterator<Item = DraftRule>,
    ) -> DraftRule {
        let scored = |rule| (stakes.worth(self.costs, &rule), rule);
        others
            .map(scored)
            .fold(scored(rule), |best, next| if next.0 > best.0 { next } else { best })
            .1
    }

    fn shortened(&self, stakes: &Stakes, mut rule: DraftRule) -> DraftRule {
        loop {
            let tests = rule.tests.len();
            rule =
                self.best_of(stakes, rule.clone(), (0..tests).map(|index| without(&rule, index)));
            if rule.tests.len() == tests {
                return rule;
            }
        }
    }

    /// Searches again for each test, and for one more, now that the rest of the list is known.
    fn rewritten(&self, stakes: &Stakes, mut rule: DraftRule) -> DraftRule {
        let training = self.proposer.training;
        let (mended, spoilt) = stakes.mended_and_spoilt(training, rule.label);
        let ratio = self.costs.error_bits[rule.label.index()] * spoilt.count_ones(..) as f64
            / self.costs.of_errors(&spoilt);
        for index in 0..=rule.tests.len() {
            if self.budget.is_spent() {
                break;
            }
            let rest = without(&rule, index);
            let contrast =
                Contrast { sides: [rest.passing(&mended), rest.passing(&spoilt)], ratio };
            let patterns = match rule.tests.get(index) {
                Some(test) => self.proposer.polish(&contrast, &test.feature.test),
                None => self.proposer.propose(&contrast, false),
            };
            let at_stake = &contrast.sides[0] | &contrast.sides[1];
            let features =
                patterns.iter().map(|pattern| Arc::new(training.feature_among(pattern, &at_stake)));
            let with = |test| {
                let mut edited = rest.clone();
                edited.tests.insert(index, test);
                edited
            };
            let tests = features.flat_map(|feature| {
                [true, false].map(|present| Test { feature: feature.clone(), present })
            });
            let old = rule.tests.get(index).map(|test| test.feature.clone());
            rule = self.best_of(stakes, rule, tests.map(with));
            // A new feature is so far known only for the cases at stake.
            if let Some(test) = rule.tests.get_mut(index)
                && old.is_none_or(|old| !Arc::ptr_eq(&old, &test.feature))
            {
                test.feature = training.feature(&test.feature.test);
            }
        }
        rule
    }
}

/// `rule` without its test at `index`, if it has one.
fn without(rule: &DraftRule, index: usize) -> DraftRule {
    let tests = rule.tests.iter().enumerate().filter(|&(other, _)| other != index);
    DraftRule { tests: tests.map(|(_, test)| test.clone()).collect(), label: rule.label }
}
