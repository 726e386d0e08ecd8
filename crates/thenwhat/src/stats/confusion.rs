//! Predictions set against the truth.

use serde::{Deserialize, Serialize};

use super::{Support, fisher_p_value};
use crate::data::Label;

/// How many cases of each label were given each label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Confusion {
    /// A row for each true label, with a count for each predicted label.
    pub rows: Vec<Vec<u64>>,
}

impl Confusion {
    /// Counts `(truth, prediction)` pairs over `labels` labels.
    pub fn new(labels: usize, pairs: impl IntoIterator<Item = (Label, Label)>) -> Self {
        let mut rows = vec![vec![0; labels]; labels];
        for (truth, prediction) in pairs {
            rows[truth.index()][prediction.index()] += 1;
        }
        Self { rows }
    }

    /// How many cases were counted.
    pub fn cases(&self) -> u64 {
        self.rows.iter().flatten().sum()
    }

    /// How many were given their own label.
    pub fn right(&self) -> u64 {
        (0..self.rows.len()).map(|label| self.rows[label][label]).sum()
    }

    /// How many cases have this label.
    pub fn actual(&self, label: usize) -> u64 {
        self.rows[label].iter().sum()
    }

    /// How many cases were given this label.
    pub fn predicted(&self, label: usize) -> u64 {
        self.rows.iter().map(|row| row[label]).sum()
    }

    /// The share of cases that were given their own label, or 0 if there are none.
    pub fn accuracy(&self) -> f64 {
        self.right() as f64 / self.cases().max(1) as f64
    }

    /// The chance of predictions this good if they had nothing to do with the labels:
    /// Fisher's test on the label that is told best, corrected for that choice.
    pub fn p_value(&self) -> f64 {
        let predicted = || (0..self.rows.len()).filter(|&label| self.predicted(label) > 0);
        let of_label = |label: usize| {
            let split = |tp, cases: u64| Support { tp, fp: cases - tp };
            fisher_p_value(
                split(self.rows[label][label], self.predicted(label)),
                split(self.actual(label), self.cases()),
            )
        };
        // With two labels, the two tests are one.
        let tests = if self.rows.len() == 2 { 1 } else { predicted().count().max(1) };
        (predicted().map(of_label).fold(1.0, f64::min) * tests as f64).min(1.0)
    }

    /// The mean F1 of the labels that some case has, so a rare label counts as much as a common one.
    pub fn macro_f1(&self) -> f64 {
        let present = || (0..self.rows.len()).filter(|&label| self.actual(label) > 0);
        let f1 = |label: usize| {
            2.0 * self.rows[label][label] as f64
                / (self.actual(label) + self.predicted(label)) as f64
        };
        present().map(f1).sum::<f64>() / present().count().max(1) as f64
    }
}
