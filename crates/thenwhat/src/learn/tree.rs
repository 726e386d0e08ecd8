//! A decision tree that splits for as long as a test saves more bits than it costs.

use std::sync::Arc;

use super::training::{CaseSet, Feature, Training, heaviest};
use crate::data::Label;
use crate::pattern::Pattern;

/// The bits that it takes to say that a node splits, and what its new leaf predicts.
const SPLIT_BITS: f64 = 3.0;

pub(super) enum Tree<T = Pattern> {
    /// How many cases of each label end here.
    Leaf(Vec<u64>),
    Split {
        feature: Arc<Feature<T>>,
        present: Box<Tree<T>>,
        absent: Box<Tree<T>>,
    },
}

/// Cases that are waiting to be split.
pub(super) struct Node {
    pub cases: CaseSet,
    pub counts: Vec<u64>,
    pub depth: usize,
}

impl Node {
    pub fn new(training: &Training, cases: CaseSet, depth: usize) -> Self {
        Self { counts: training.count(&cases), cases, depth }
    }

    /// The bits that a split on `feature` saves, less `price` times what it costs.
    pub fn merit<T>(&self, training: &Training, feature: &Feature<T>, price: f64) -> f64 {
        let inside = training.count(&(&self.cases & &feature.present));
        let outside: Vec<u64> =
            self.counts.iter().zip(&inside).map(|(all, inside)| all - inside).collect();
        label_bits(&self.counts)
            - label_bits(&inside)
            - label_bits(&outside)
            - price * (feature.bits + SPLIT_BITS)
    }

    /// Whether the labels leave enough to save for any split to pay.
    pub fn is_mixed(&self) -> bool {
        label_bits(&self.counts) > 2.0 * SPLIT_BITS
    }
}

/// The bits that it takes to state labels with these counts.
fn label_bits(counts: &[u64]) -> f64 {
    let term = |count: u64| if count < 2 { 0.0 } else { count as f64 * libm::log2(count as f64) };
    term(counts.iter().sum()) - counts.iter().copied().map(term).sum::<f64>()
}

impl<T: Send + Sync> Tree<T> {
    /// Splits `node` by the test that `choose` gives, and so on down, until it gives none.
    pub fn grow(
        training: &Training,
        node: Node,
        choose: &(impl Fn(&Node) -> Option<Arc<Feature<T>>> + Sync),
    ) -> Self {
        let Some(feature) = choose(&node) else {
            return Tree::Leaf(node.counts);
        };
        let inside = &node.cases & &feature.present;
        let outside = &node.cases ^ &inside;
        let side = |cases| {
            Box::new(Self::grow(training, Node::new(training, cases, node.depth + 1), choose))
        };
        let (present, absent) = rayon::join(|| side(inside), || side(outside));
        Tree::Split { feature, present, absent }
    }

    /// The label of a case on which the tests come out as `passes` says.
    pub fn predict(&self, weights: &[f64], passes: impl Fn(&T) -> bool) -> Label {
        match self {
            Tree::Leaf(counts) => heaviest(counts, weights),
            Tree::Split { feature, present, absent } => {
                if passes(&feature.test) { present } else { absent }.predict(weights, passes)
            }
        }
    }

    pub fn leaves(&self) -> Vec<&[u64]> {
        match self {
            Tree::Leaf(counts) => vec![counts],
            Tree::Split { present, absent, .. } => [present.leaves(), absent.leaves()].concat(),
        }
    }
}
