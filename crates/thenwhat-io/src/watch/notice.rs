//! What the user should know while a stream is watched, without a flood of it.

use thenwhat::data::Span;

use super::Counts;
use super::feed::Batch;
use crate::read::{Note, ReadError, Skip, Wording, counted};

/// After this many bad lines, only those whose number is a power of ten are shown.
const BAD_LINES_SHOWN: u64 = 20;

/// Something that does not stop the watch.
#[derive(Debug)]
pub enum Notice {
    /// A guess that was made, or the first lines that were passed over for some reason.
    Reading(Note),
    /// What is true of the lines up to now.
    SoFar(Note),
    /// A line that could not be read, and how many there have been.
    BadLine(ReadError, u64),
    /// The model was learnt with a lead time, which a stream cannot honour.
    Lead,
    /// Some alerts need their case to end, and nothing ends one.
    NoEnds,
    /// The input repeats what was read before the state was saved, which is passed over.
    Replay,
    /// So many events have been left out because their case had moved on.
    Dropped(u64),
    /// So many open cases have been ended to bound memory.
    Evicted(u64),
    /// So many events came later than this allows, and still counted.
    Late(u64, Span),
    /// So many lines in all gave no event, for this reason or else because they were bad.
    PassedOver(u64, Option<Skip>),
    /// The watch is over: its counts since before any restart, and the alerts of this run.
    Summary(Counts, u64),
}

impl Notice {
    /// The notice as a sentence, with settings spelled as the user writes them.
    pub fn explain(&self, wording: Wording) -> String {
        let set = |name, value| wording.setting(name, Some(value));
        match self {
            Self::Reading(note) => note.explain(wording),
            Self::SoFar(note) => format!("so far, {}", note.explain(wording)),
            Self::BadLine(error, 1) => format!("left out {}", error.explain(wording)),
            Self::BadLine(error, ..BAD_LINES_SHOWN) => format!("left out {error}"),
            Self::BadLine(error, count) => {
                format!("left out {error} ({count} so far; not all are shown)")
            }
            Self::Lead => "an outcome cannot be seen coming, so events within the model's lead \
                           time count here, although predict cuts them off"
                .into(),
            Self::NoEnds => format!(
                "some alerts are certain only when their case ends; to end cases before the \
                 input does, add {} or {}",
                set("expire", "30m"),
                set("end", "EVENT"),
            ),
            Self::Replay => "passing over the lines that were read before the restart".into(),
            Self::Dropped(events) => format!(
                "left out {} that came after a later one of the same case; to wait longer, add {}",
                counted(*events, "event"),
                set("late", "TIME"),
            ),
            Self::Evicted(cases) => format!(
                "ended {} early to bound memory; add {} or raise {}",
                counted(*cases, "idle case"),
                set("expire", "TIME"),
                set("max_cases", "N"),
            ),
            Self::Late(events, bound) => {
                format!(
                    "{} came more than {bound} late, but in order within the case, and counted",
                    counted(*events, "event")
                )
            }
            Self::PassedOver(lines, None) => format!("left out {}", counted(*lines, "bad line")),
            Self::PassedOver(lines, Some(reason)) => {
                format!("passed over {} {reason}", counted(*lines, "line"))
            }
            Self::Summary(counts, alerts) => format!(
                "{} from {} in {}, of which {} undecided",
                counted(*alerts, "alert"),
                counted(counts.events, "event"),
                counted(counts.cases, "case"),
                counts.cases.saturating_sub(counts.decided),
            ),
        }
    }
}

pub(super) struct Reporter<'a> {
    notify: &'a mut dyn FnMut(Notice),
    /// The counts as they were last reported.
    reported: Counts,
    bad_lines: u64,
    skipped: Vec<(Skip, u64)>,
}

impl<'a> Reporter<'a> {
    pub fn new(notify: &'a mut dyn FnMut(Notice), so_far: Option<Counts>) -> Self {
        Self { notify, reported: so_far.unwrap_or_default(), bad_lines: 0, skipped: Vec::new() }
    }

    pub fn say(&mut self, notice: Notice) {
        (self.notify)(notice);
    }

    /// Reports the lines of a batch that gave no event.
    pub fn passed_over(&mut self, batch: &mut Batch) {
        for error in batch.part.rejected.drain(..) {
            self.bad_lines += 1;
            let count = self.bad_lines;
            if count <= BAD_LINES_SHOWN || count == 10_u64.pow(count.ilog10()) {
                self.say(Notice::BadLine(error, count));
            }
        }
        for &(reason, rows, line) in &batch.part.skipped {
            match self.skipped.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, total)) => *total += rows,
                None => {
                    self.skipped.push((reason, rows));
                    let first = batch.place.at(line);
                    self.say(Notice::Reading(Note::Skipped { reason, rows, first }));
                }
            }
        }
    }

    /// Reports each loss when it first happens, and again whenever it has grown tenfold.
    pub fn keep_up(&mut self, counts: Counts) {
        self.report_losses(counts, 10);
    }

    pub fn summarise(&mut self, counts: Counts, alerts: u64, late: Span) {
        if counts.late > counts.dropped {
            self.say(Notice::Late(counts.late - counts.dropped, late));
        }
        self.report_losses(counts, 1);
        let skipped = self.skipped.iter().map(|&(reason, lines)| (lines, Some(reason)));
        for (lines, reason) in skipped.chain([(self.bad_lines, None)]) {
            if lines > 1 {
                (self.notify)(Notice::PassedOver(lines, reason));
            }
        }
        self.say(Notice::Summary(counts, alerts));
    }

    fn report_losses(&mut self, counts: Counts, growth: u64) {
        let losses = [
            (counts.dropped, &mut self.reported.dropped, Notice::Dropped(counts.dropped)),
            (counts.evicted, &mut self.reported.evicted, Notice::Evicted(counts.evicted)),
        ];
        for (count, reported, notice) in losses {
            if count > *reported && count >= reported.saturating_mul(growth) {
                *reported = count;
                (self.notify)(notice);
            }
        }
    }
}
