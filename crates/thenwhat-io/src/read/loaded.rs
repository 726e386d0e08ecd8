//! Cases, with all that is known of where they came from.

use thenwhat::data::{Clock, Span, Time};
use thenwhat::{Dataset, Model, Pattern};

use super::place::Places;
use super::{Fault, Format, Note, Place, ReadError, Reading};

/// Cases, and how they were read.
#[derive(Debug)]
pub struct Loaded {
    /// The cases.
    pub data: Dataset,
    /// The whole cases, if `data` holds only their first part.
    pub whole: Option<Dataset>,
    /// The settings, with every guess filled in.
    pub reading: Reading,
    /// How the labels, if there are any, were made.
    pub outcome: Outcome,
    /// The group of each case, numbered from 0.
    pub groups: Option<Vec<u32>>,
    /// The guesses that were made, and what was passed over.
    pub notes: Vec<Note>,
    /// The format of the first file.
    pub format: Format,
    /// The columns of the first file, if it has any.
    pub columns: Vec<String>,
    pub(super) places: Places,
    /// The row of each case, where a row holds a whole case and some were left out.
    pub(super) case_rows: Option<Vec<u32>>,
    /// Why labels that were there could not be used.
    pub(super) label_fault: Option<ReadError>,
}

/// How labels were made.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Outcome {
    /// They came with the data.
    #[default]
    Given,
    /// By whether an event happens. Label 0 says that it does, and label 1 that it does not.
    Happens {
        /// For each case with the event, the time of the first, less the lead time.
        /// The case keeps nothing later, and nothing from the event's own moment on.
        cut_at: Vec<Option<Time>>,
    },
    /// By whether a case takes longer than this. Label 0 is `slow`, and label 1 is `fast`.
    LongerThan(Span),
}

impl Loaded {
    /// Where the event at `position` of `case` stands in the input.
    pub fn place(&self, case: usize, position: usize) -> Option<Place> {
        let events = (case < self.data.len()).then(|| self.data.range(case))?;
        let event = events.into_iter().nth(position)?;
        let row = match (&self.data.rows, &self.case_rows) {
            (Some(rows), _) => rows[event] as usize,
            (None, Some(rows)) => rows[case] as usize,
            (None, None) => case,
        };
        (!self.places.files.is_empty()).then(|| self.places.of_row(row))
    }

    /// Adds a note for each sign that these cases are not of the kind that `model` learnt from.
    pub fn compare_with(&mut self, model: &Model) {
        let mut spans = model.form.patterns().into_iter().flat_map(Pattern::spans);
        if self.data.clock() == Clock::Number && spans.any(|span| matches!(span, Span::Duration(_)))
        {
            self.notes.push(Note::NumbersAsSeconds);
        }
        self.notes.extend(Note::lacking(model, &self.data.alphabet));
    }

    /// The files that were read.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &str> {
        self.places.files.iter().map(|(_, place)| &*place.file)
    }

    /// Why the data has no labels although some were found.
    pub fn label_fault(&self) -> Option<&ReadError> {
        self.label_fault.as_ref()
    }

    /// The same data if every case has a label, or else the reason why not.
    pub fn labelled(mut self) -> Result<Self, ReadError> {
        if self.data.labels.is_some() {
            return Ok(self);
        }
        Err(self.label_fault.take().unwrap_or_else(|| {
            Fault::NoLabels { columns: self.columns }.at(self.places.files.swap_remove(0).1)
        }))
    }
}
