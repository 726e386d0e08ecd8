//! Applying a model to cases as their events arrive.
//!
//! A [`Monitor`] gives each case one [`Verdict`], as soon as nothing that may follow could change
//! its label. It is the label that [`Model::predict`] gives the whole case. The memory that a
//! case takes depends on the model, not on the length of the case.
//!
//! ```
//! use thenwhat::model::{Form, Rule, RuleList};
//! use thenwhat::monitor::{Framing, Happening, Monitor, Patience, Row, Verdict};
//! use thenwhat::{Label, Model};
//!
//! let rule = Rule { label: Label(1), condition: "retry > fail".parse()? };
//! let form = Form::Rules(RuleList::new(vec![rule], Label(0)));
//! let model = Model { labels: vec!["fine".into(), "broken".into()], form };
//!
//! let mut monitor = Monitor::new(&model, Framing::default(), Patience::default())?;
//! let mut broken = Vec::new();
//! for (id, name) in [("a", "fail"), ("b", "retry"), ("a", "retry"), ("b", "fail")] {
//!     let row = Row { id, time: 0, happening: Happening::Event(monitor.number(name)) };
//!     monitor.observe(row, &mut |verdict: Verdict| broken.push(verdict.case().to_string()));
//! }
//! assert_eq!(broken, ["b"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backlog;
mod breaks;
mod case;
mod desk;
mod machine;
mod roster;
mod timers;
mod trail;
mod verdict;

pub use breaks::Breaks;
pub use verdict::{Cause, Verdict};

use serde::{Deserialize, Serialize};

use self::backlog::{Backlog, Held};
use self::desk::{Desk, Ledger};
use self::verdict::Judge;
use crate::data::{Clock, Span, SpanError, TICKS_PER_UNIT, Time};
use crate::model::{Form, Model};

/// Receives verdicts.
pub type Sink<'a> = &'a mut dyn FnMut(Verdict);

/// How the events of a stream make cases. It has to be as it was for the model's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Framing {
    /// What the times mean.
    pub clock: Clock,
    /// Whether times decide the order. If not, a time that runs backwards is raised.
    pub sorts_by_time: bool,
    /// Whether events of a case with equal times are simultaneous.
    pub simultaneous: bool,
    /// Whether there is a [`Happening::Outcome`], which cuts off what is simultaneous with it.
    pub has_outcome: bool,
    /// What cuts the events of one id into several cases.
    pub breaks: Breaks,
    /// How much of the start of a case counts: so many events, or a length of time.
    pub first: Option<Span>,
}

impl Default for Framing {
    /// Events without times.
    fn default() -> Self {
        Self {
            clock: Clock::Position,
            sorts_by_time: false,
            simultaneous: false,
            has_outcome: false,
            breaks: Breaks::default(),
            first: None,
        }
    }
}

/// How long a monitor waits, and how much it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patience {
    /// Events that come no later than this after a later one are put in order.
    pub late: Span,
    /// A case that has had no event for this long is ended and forgotten.
    pub expire: Option<Span>,
    /// Past this many ids, the idlest are ended and forgotten. It also bounds the events held back.
    pub max_cases: usize,
}

impl Default for Patience {
    fn default() -> Self {
        Self { late: Span::Duration(TICKS_PER_UNIT), expire: None, max_cases: 5_000_000 }
    }
}

/// One row of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    /// The id of its case.
    pub id: &'a str,
    /// Its time, which means nothing without a clock.
    pub time: Time,
    /// What it says.
    pub happening: Happening,
}

/// What a row says of its case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Happening {
    /// An event, by its [`Monitor::number`].
    Event(u32),
    /// An event after which the case is over.
    Last(u32),
    /// An event that the model does not see, though it keeps a visit going.
    Ignored,
    /// The outcome itself: the case is over, without this event.
    Outcome,
    /// Only that the case exists.
    Nothing,
}

/// What a monitor has been through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The rows that were observed.
    pub events: u64,
    /// The cases that were begun.
    pub cases: u64,
    /// The cases that have their verdict.
    pub decided: u64,
    /// The events that came later than [`Patience::late`] allows.
    pub late: u64,
    /// The events that were left out, because their case had moved past their time.
    pub dropped: u64,
    /// The open cases that were ended early to stay within [`Patience::max_cases`].
    pub evicted: u64,
}

/// All that a monitor knows, for [`Monitor::resume`].
#[derive(Debug, Serialize, Deserialize)]
pub struct State {
    /// The tests of the model, on which the meaning of the rest depends.
    tests: Vec<String>,
    framing: Framing,
    ledger: Ledger,
    backlog: Backlog,
    /// The latest time in the stream.
    latest: Time,
    /// How long the stream has been quiet.
    quiet: Time,
}

/// A saved [`State`] that belongs to another model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the state was saved with another model")]
pub struct OtherModel;

/// Follows many interleaved cases at once.
pub struct Monitor {
    judge: Judge,
    patience: Patience,
    state: State,
    /// Whether the stream's clock runs on with real time while no events come.
    is_real_time: bool,
}

impl Monitor {
    /// A monitor that has seen nothing. Refuses lengths of time that do not suit the clock.
    pub fn new(model: &Model, framing: Framing, patience: Patience) -> Result<Self, SpanError> {
        model.form.patterns().iter().try_for_each(|pattern| pattern.check(framing.clock))?;
        if let Some(first @ Span::Duration(_)) = framing.first {
            framing.clock.check(first)?;
        }
        let judge = Judge::new(model, framing);
        let state = State {
            tests: tests(model),
            framing,
            ledger: Ledger::new(&judge),
            backlog: Backlog::default(),
            latest: Time::MIN,
            quiet: 0,
        };
        Ok(Self::with_state(model, judge, patience, state))
    }

    /// A monitor that goes on where one of the same model left off.
    pub fn resume(model: &Model, patience: Patience, state: State) -> Result<Self, OtherModel> {
        if state.tests != tests(model) {
            return Err(OtherModel);
        }
        let mut monitor =
            Self::with_state(model, Judge::new(model, state.framing), patience, state);
        monitor.desk(&mut |_| {}).restore().ok_or(OtherModel)?;
        Ok(monitor)
    }

    fn with_state(model: &Model, judge: Judge, patience: Patience, state: State) -> Self {
        let patterns = model.form.patterns();
        let mut spans = patterns.iter().flat_map(|pattern| pattern.spans());
        let is_plain = |span| matches!(span, Span::Plain(1..));
        // Bare numbers may count anything, so a second of quiet says nothing about them.
        let is_real_time = state.framing.clock != Clock::Number
            || !(spans.any(is_plain) || state.framing.breaks.idle.is_some_and(is_plain));
        Self { judge, patience, state, is_real_time }
    }

    /// All that the monitor knows, to be saved.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// How events make cases.
    pub fn framing(&self) -> Framing {
        self.state.framing
    }

    /// What the monitor has been through, since before any restart.
    pub fn counts(&self) -> Counts {
        self.state.ledger.counts
    }

    /// The number that stands for an event in a [`Happening`].
    pub fn number(&self, name: &str) -> u32 {
        let events = &self.judge.machine.events;
        events.number(name).unwrap_or(events.len() as u32)
    }

    /// Takes in the next row of the stream.
    pub fn observe(&mut self, row: Row, sink: Sink) {
        self.take(row, None, Time::MIN, sink);
    }

    /// Takes in rows that have come together, as if one by one, but more quickly.
    pub fn observe_all<'a>(&mut self, rows: impl Iterator<Item = Row<'a>> + Clone, sink: Sink) {
        // Few enough for their cases to stay in the cache.
        const AT_ONCE: usize = 64;
        // If the rows are in order, only the last few can yet be overtaken.
        let last =
            rows.clone().try_fold(Time::MIN, |last, row| (last <= row.time).then_some(row.time));
        let safe = last.unwrap_or(Time::MIN).saturating_sub(self.patience.late.ticks());
        let (mut rows, mut next) = (rows.peekable(), Vec::with_capacity(AT_ONCE));
        while rows.peek().is_some() {
            next.extend(rows.by_ref().take(AT_ONCE));
            let guesses = self.state.ledger.roster.guess(next.iter().map(|row| row.id));
            for (row, guess) in next.drain(..).zip(guesses) {
                self.take(row, guess, safe, sink);
            }
        }
    }

    /// Takes in a row, or holds it back if it is after the time up to which order is `safe`.
    #[inline]
    fn take(&mut self, row: Row, guess: Option<u32>, safe: Time, sink: Sink) {
        let (state, Row { id, time, happening }) = (&mut self.state, row);
        state.ledger.counts.events += 1;
        if state.framing.clock == Clock::Position {
            return self.desk(sink).take(Row { time: 0, ..row }, guess);
        }
        (state.latest, state.quiet) = (state.latest.max(time), 0);
        if state.framing.sorts_by_time {
            let settled = state.latest.saturating_sub(self.patience.late.ticks());
            if time <= settled {
                let is_late = time < settled && happening != Happening::Nothing;
                state.ledger.counts.late += u64::from(is_late);
            } else if time > safe {
                let serial = state.ledger.counts.events;
                state.backlog.push(Held { time, serial, id: id.into(), happening });
                return self.release(settled, sink);
            } else if state.backlog.len() > 0 {
                self.release(time, sink);
            }
        }
        self.desk(sink).take(row, guess);
    }

    /// Takes in a case whose events, in order, come all at once.
    pub fn observe_whole(
        &mut self,
        id: &str,
        events: impl ExactSizeIterator<Item = (Time, Happening)>,
        sink: Sink,
    ) {
        self.state.ledger.counts.events += events.len() as u64;
        let last = self.desk(sink).take_whole(id, events);
        if self.state.framing.clock != Clock::Position {
            (self.state.latest, self.state.quiet) = (self.state.latest.max(last), 0);
            self.release(self.state.latest, sink);
        }
    }

    /// Lets `ticks` of real time go by in which nothing came, so that deadlines pass.
    pub fn wait(&mut self, ticks: Time, sink: Sink) {
        let state = &mut self.state;
        state.quiet = state.quiet.saturating_add(ticks);
        if state.framing.clock == Clock::Position {
            return self.release(self.state.quiet, sink);
        }
        // A short stall must not use up the time that is allowed for late events.
        if let beyond @ 1.. = state.quiet.saturating_sub(self.patience.late.ticks()) {
            let now = state.latest.saturating_add(if self.is_real_time { beyond } else { 1 });
            self.release(now, sink);
        }
    }

    /// Takes in the events that are held back, but leaves their cases open.
    pub fn flush(&mut self, sink: Sink) {
        self.release(self.state.latest, sink);
    }

    /// Ends every case. As in [`Model::predict`], a rule whose deadline lies beyond the last
    /// event of the stream does not hold.
    pub fn finish(&mut self, sink: Sink) {
        self.flush(sink);
        let horizon = self.state.latest;
        self.desk(sink).finish(horizon);
    }

    /// Takes in the events that are held back up to `now`, and sets the clock to that.
    #[inline]
    fn release(&mut self, now: Time, sink: Sink) {
        let State { ledger, backlog, .. } = &mut self.state;
        let mut desk = Desk { judge: &self.judge, patience: &self.patience, ledger, sink };
        let limit = |held| if held > self.patience.max_cases { Time::MAX } else { now };
        while let Some(Held { time, id, happening, .. }) = backlog.pop_until(limit(backlog.len())) {
            desk.take(Row { id: &id, time, happening }, None);
        }
        desk.set_clock(now);
    }

    #[inline]
    fn desk<'a>(&'a mut self, sink: Sink<'a>) -> Desk<'a> {
        Desk { judge: &self.judge, patience: &self.patience, ledger: &mut self.state.ledger, sink }
    }
}

fn tests(model: &Model) -> Vec<String> {
    match &model.form {
        Form::Rules(list) => list.rules.iter().map(|rule| rule.condition.to_string()).collect(),
        Form::Scorecard(card) => {
            card.terms.iter().map(|term| format!("+{}", term.pattern)).collect()
        }
    }
}
