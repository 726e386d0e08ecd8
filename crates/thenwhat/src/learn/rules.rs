//! Learns a rule list: grows a tree, writes it as a list, and revises the list while its cost falls.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::draft::{Costs, Draft};
use super::proposer::{Contrast, Proposer};
use super::reviser::Reviser;
use super::training::{Feature, Training};
use super::tree::{Node, Tree};
use crate::budget::Budget;
use crate::data::Label;
use crate::model::RuleList;

/// The deepest a tree may grow, for two labels; each further label adds a level.
const MAX_DEPTH: usize = 24;
/// Nodes above this depth get the thorough search.
const THOROUGH_DEPTH: usize = 2;
/// How many of a node's commonest labels are each set against the rest.
const LABELS_TRIED: usize = 3;
/// With more labels than this, the first that yields a split will do: the others get their turn below.
const MANY_LABELS: usize = 8;
/// What a bit of a rule's description may weigh against a bit of error. The full price keeps
/// noise out. Where cases are scarce it also keeps out real rules, so lower ones are tried.
const PRICES: [f64; 3] = [1.0, 0.5, 0.25];
const LENIENT_SPLITS: f64 = 0.5;
const FOLDS: u64 = 3;

/// Learns the rules for one set of training cases.
#[derive(Clone, Copy)]
pub(super) struct RuleLearner<'a> {
    pub proposer: Proposer<'a>,
    /// What an error on each label weighs. The first weighting that yields any rule is used.
    pub weightings: &'a [Vec<f64>],
    pub budget: &'a Budget,
}

impl RuleLearner<'_> {
    pub fn learn(self, seed: u64) -> RuleList {
        let training = self.proposer.training;
        let is_scarce = training.is_scarce;
        let tree = self.grow(if is_scarce { LENIENT_SPLITS } else { PRICES[0] });
        let lists = self.weightings.iter().map(|weights| {
            let prices = if is_scarce { &PRICES[..] } else { &PRICES[..1] };
            let mut drafts = self.drafts(&tree, weights, prices);
            let agree = drafts.iter().all(|draft| draft.size() == drafts[0].size());
            let choice = if agree { 0 } else { self.validated_price(weights, seed) };
            let costs = Costs::new(training, &tree, weights, PRICES[choice]);
            let reviser = Reviser { proposer: self.proposer, costs: &costs, budget: self.budget };
            reviser.revised(drafts.swap_remove(choice)).finish(training)
        });
        let mut first = None;
        for list in lists {
            if !list.rules.is_empty() {
                return list;
            }
            first.get_or_insert(list);
        }
        first.expect("there is a weighting")
    }

    fn grow(self, price: f64) -> Tree {
        let training = self.proposer.training;
        let settled = AtomicUsize::new(0);
        let choose = |node: &Node| {
            let is_open = node.is_mixed()
                && node.depth < MAX_DEPTH + training.label_count()
                && !self.budget.is_spent();
            let feature = is_open.then(|| best_split(self, node, price)).flatten();
            if feature.is_none() {
                let cases = node.cases.count_ones(..);
                let done = settled.fetch_add(cases, Ordering::Relaxed) + cases;
                self.budget.report("finding patterns", done as f64 / training.cases.len() as f64);
            }
            feature
        };
        Tree::grow(training, Node::new(training, training.all(), 0), &choose)
    }

    /// The tree as a pruned list, at each of `prices`.
    fn drafts(self, tree: &Tree, weights: &[f64], prices: &[f64]) -> Vec<Draft> {
        let draft = |&price: &f64| {
            let costs = Costs::new(self.proposer.training, tree, weights, price);
            Reviser { proposer: self.proposer, costs: &costs, budget: self.budget }
                .first_draft(tree, weights)
        };
        prices.par_iter().map(draft).collect()
    }

    /// The place in `PRICES` of the highest price that no lower one clearly beats in cross-validation.
    fn validated_price(self, weights: &[f64], seed: u64) -> usize {
        let Training { data, cases, .. } = self.proposer.training;
        let labels = data.labels.as_ref().expect("training cases have labels");
        let fold_of = |case: usize| FixedState::with_seed(seed).hash_one(case) % FOLDS;
        let errors_in_fold = |fold| {
            let (tried, fitted): (Vec<_>, _) =
                cases.iter().partition(|&&case| fold_of(case) == fold);
            let training = Training::new(data, labels, fitted);
            let learner =
                RuleLearner { proposer: Proposer { training: &training, ..self.proposer }, ..self };
            let drafts = learner.drafts(&learner.grow(LENIENT_SPLITS), weights, &PRICES);
            let lists: Vec<_> = drafts.into_iter().map(|draft| draft.finish(&training)).collect();
            let errors = tried.into_iter().map(|case| {
                let label = labels.of_case[case];
                let is_wrong =
                    |list: &RuleList| list.label(list.first_match(data.sequence(case))) != label;
                std::array::from_fn(|price| {
                    if is_wrong(&lists[price]) { weights[label.index()] } else { 0.0 }
                })
            });
            errors.collect::<Vec<[f64; PRICES.len()]>>()
        };
        let errors: Vec<_> = (0..FOLDS).into_par_iter().flat_map_iter(errors_in_fold).collect();
        (1..PRICES.len()).fold(0, |best, next| {
            let gains = errors.iter().map(|errors| errors[best] - errors[next]);
            let standard_error = gains.clone().map(|gain| gain * gain).sum::<f64>().sqrt();
            if gains.sum::<f64>() > standard_error { next } else { best }
        })
    }
}

fn best_split(learner: RuleLearner, node: &Node, price: f64) -> Option<Arc<Feature>> {
    let RuleLearner { proposer, budget, .. } = learner;
    let long = if node.depth == 0 { proposer.recovered(budget) } else { Vec::new() };
    let training = proposer.training;
    let mut labels: Vec<Label> = (0..)
        .map(Label)
        .zip(&node.counts)
        .filter(|&(_, &count)| count > 0)
        .map(|(label, _)| label)
        .collect();
    labels.sort_by_key(|label| Reverse(node.counts[label.index()]));
    let at_once = if labels.len() > MANY_LABELS { 1 } else { LABELS_TRIED };
    labels.truncate(if labels.len() == 2 { 1 } else { LABELS_TRIED });
    labels.chunks(at_once).find_map(|labels| {
        let patterns = labels.par_iter().flat_map_iter(|&label| {
            let own = &node.cases & training.with_label(label);
            let contrast = Contrast { sides: [&node.cases ^ &own, own], ratio: 1.0 };
            proposer.propose(&contrast, node.depth < THOROUGH_DEPTH)
        });
        let scored = patterns.chain(long.clone()).map(|pattern| {
            (node.merit(training, &training.feature_among(&pattern, &node.cases), price), pattern)
        });
        let (merit, pattern) =
            scored.reduce_with(|best, next| if next.0 > best.0 { next } else { best })?;
        (merit > 0.0).then(|| training.feature(&pattern))
    })
}
