//! The confusion matrix as a shaded table.

use thenwhat::stats::Confusion;

use super::chain::shortened;
use crate::words::count;

/// Only the commonest labels are shown past this many.
const MOST_LABELS: usize = 50;
/// Past this many labels, columns are headed by numbers.
const NAMED_COLUMNS: usize = 5;

pub(super) struct Matrix {
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<Cell>)>,
    pub hidden_labels: usize,
}

pub(super) struct Cell {
    pub cases: String,
    /// The percentage of its row.
    pub shade: u64,
    pub is_right: bool,
}

impl Matrix {
    pub fn new(names: &[String], confusion: &Confusion) -> Self {
        let mut labels: Vec<usize> = (0..names.len()).collect();
        labels.sort_by_cached_key(|&label| std::cmp::Reverse(confusion.actual(label)));
        labels.truncate(MOST_LABELS);
        let is_numbered = labels.len() > NAMED_COLUMNS;
        let name = |label: usize| shortened(&names[label], 60);
        let row = |(number, &truth): (usize, &usize)| {
            let all = confusion.actual(truth).max(1);
            let cells = labels.iter().map(|&predicted| {
                let cases = confusion.rows[truth][predicted];
                Cell {
                    cases: count(cases),
                    shade: (100 * cases).div_ceil(all),
                    is_right: predicted == truth,
                }
            });
            (
                if is_numbered { format!("{number}. {}", name(truth)) } else { name(truth) },
                cells.collect(),
            )
        };
        Self {
            columns: (1..)
                .zip(&labels)
                .map(|(number, &label)| if is_numbered { format!("{number}") } else { name(label) })
                .collect(),
            rows: (1..).zip(&labels).map(row).collect(),
            hidden_labels: names.len() - labels.len(),
        }
    }
}
