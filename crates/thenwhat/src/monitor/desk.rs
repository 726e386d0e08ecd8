//! Keeping the cases of a stream: beginning, moving on, judging and ending each in its turn.
//!
//! Timers run on the stream's clock, but a case's own time may lag far behind that, as in a file
//! that is sorted by case. So a case that must wait an hour waits an hour from when it was seen.

use serde::{Deserialize, Serialize};

use super::case::{Case, Cursor, Moment, Stage};
use super::roster::Roster;
use super::timers::Timers;
use super::verdict::Judge;
use super::{Cause, Counts, Happening, Patience, Row, Sink, Verdict};
use crate::data::{Clock, Time};

/// The cases, and the time that the stream has reached.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub roster: Roster,
    clock: Time,
    pub counts: Counts,
    #[serde(skip)]
    timers: Timers,
}

impl Ledger {
    pub fn new(judge: &Judge) -> Self {
        Self {
            roster: Roster::new(judge.machine.words()),
            clock: if judge.framing.clock == Clock::Position { 0 } else { Time::MIN },
            counts: Counts::default(),
            timers: Timers::default(),
        }
    }
}

/// A ledger, with all that is needed to keep it.
pub(super) struct Desk<'a> {
    pub judge: &'a Judge,
    pub patience: &'a Patience,
    pub ledger: &'a mut Ledger,
    pub sink: Sink<'a>,
}

impl Desk<'_> {
    /// Rebuilds what is not saved. Fails if the ledger was kept for another model.
    pub fn restore(&mut self) -> Option<()> {
        self.ledger.roster.restore(self.judge.machine.words())?;
        (0..self.ledger.roster.cases.len()).for_each(|slot| self.set_timer(slot));
        Some(())
    }

    /// Takes in a row whose turn has come, with a guess at the slot of its case.
    #[inline]
    pub fn take(&mut self, row: Row, guess: Option<u32>) {
        let Row { id, mut time, happening } = row;
        self.set_clock(time);
        let found = self.ledger.roster.find(id, guess);
        if found.is_some() && happening == Happening::Nothing {
            return;
        }
        let mut slot = found.unwrap_or_else(|| self.admit(id));
        let (framing, case) = (&self.judge.framing, self.case(slot));
        if framing.clock == Clock::Position {
            time = case.time.max(0);
        } else if time < case.time && framing.sorts_by_time {
            self.ledger.counts.dropped += 1;
            return;
        } else {
            time = time.max(case.time);
        }
        if case.rows > 0 && framing.breaks.falls_between(case.time, time, case.rows.into()) {
            slot = self.next_visit(slot);
        }
        self.begin(slot);
        self.step(slot, time, happening);
        if framing.breaks.is_full(self.case(slot).rows.into()) {
            slot = self.next_visit(slot);
        }
        self.set_timer(slot);
    }

    /// Takes in a whole case, and gives the time of its last event.
    pub fn take_whole(
        &mut self,
        id: &str,
        events: impl Iterator<Item = (Time, Happening)>,
    ) -> Time {
        let slot = self.ledger.roster.add(Case { id: id.into(), ..Case::default() });
        self.begin(slot);
        let (mut cursor, mut last) = (self.cursor(slot), Time::MIN);
        let is_timed = cursor.framing.clock != Clock::Position;
        for (time, happening) in events {
            last = time;
            if is_timed && cursor.case.stage == Stage::Open {
                cursor.reach(time);
                cursor.case.time = time;
            }
            if cursor.case.stage == Stage::Open {
                cursor.take(happening);
            }
        }
        self.ledger.roster.cases[slot].seen = self.ledger.clock.max(last);
        self.retire(slot);
        last
    }

    /// Moves the stream's clock on to `now`, attending to each case that is due on the way.
    #[inline]
    pub fn set_clock(&mut self, now: Time) {
        while let Some((due, slot)) = self.ledger.timers.pop_before(now) {
            self.ledger.clock = self.ledger.clock.max(due + 1);
            self.wake(slot);
        }
        self.ledger.clock = self.ledger.clock.max(now);
    }

    /// Gives every case its verdict, for a stream that was observed until `horizon`.
    pub fn finish(&mut self, horizon: Time) {
        for slot in 0..self.ledger.roster.cases.len() {
            let is_timed = self.is_timed();
            let mut cursor = self.cursor(slot);
            if matches!(cursor.case.stage, Stage::Open | Stage::Over) {
                cursor.end();
                if is_timed {
                    cursor.pass_time(horizon.saturating_add(1));
                }
                self.give_verdict(slot, Cause::End, true);
            }
        }
    }

    #[inline]
    fn step(&mut self, slot: usize, time: Time, happening: Happening) {
        if happening == Happening::Nothing {
            return;
        }
        let is_later = self.case(slot).rows > 0 && time > self.case(slot).time;
        if self.is_timed() && is_later && self.is_undecided(slot) {
            self.cursor(slot).reach(time);
            self.review(slot);
        }
        let (clock, framing) = (self.ledger.clock, &self.judge.framing);
        let mut cursor = self.cursor(slot);
        (cursor.case.time, cursor.case.seen) = (time, clock);
        cursor.case.rows = cursor.case.rows.saturating_add(1);
        if cursor.case.stage == Stage::Open {
            cursor.take(happening);
            // The outcome may yet come at this very time, and take the moment back.
            if cursor.case.moment == Moment::Closed || !framing.has_outcome {
                self.review(slot);
            }
        }
    }

    /// Does what the passing of time has made due for a case.
    fn wake(&mut self, slot: usize) {
        let (clock, case) = (self.ledger.clock, self.case(slot));
        let idle = clock.saturating_sub(case.seen);
        let (now, is_listed) = (case.time.saturating_add(idle), case.is_listed);
        let visit_is_over = self.end_of_visit(case).is_some_and(|end| now > end);
        if self.is_timed() && idle > 0 && self.is_undecided(slot) {
            let mut cursor = self.cursor(slot);
            if cursor.case.last_time(cursor.framing).is_some_and(|last| now > last) {
                cursor.end();
            }
            cursor.pass_time(now);
            self.review(slot);
        }
        if is_listed && self.patience.expire.is_some_and(|expire| idle > expire.ticks()) {
            self.retire(slot);
        } else if visit_is_over {
            let next = self.next_visit(slot);
            self.set_timer(next);
        } else {
            self.set_timer(slot);
        }
    }

    #[inline]
    fn set_timer(&mut self, slot: usize) {
        let (Judge { machine, framing, .. }, expire) = (self.judge, self.patience.expire);
        let (case, words) = self.ledger.roster.get(slot);
        let mut own_time = self.end_of_visit(case);
        if self.is_timed() && self.is_undecided(slot) {
            let news = case.news.map(|_| case.time);
            let deadline =
                machine.may_wait(words).then(|| machine.next_deadline(words, &case.trail));
            own_time = earliest(own_time, earliest(news, deadline.flatten()));
            if case.stage == Stage::Open {
                own_time = earliest(own_time, case.last_time(framing));
            }
        }
        let expiry = expire.filter(|_| case.is_listed).map(|expire| expire.ticks());
        if let Some(wait) = earliest(own_time.map(|time| time.saturating_sub(case.time)), expiry) {
            self.ledger.timers.set(slot, case.seen.saturating_add(wait.max(0)));
        }
    }

    /// Gives a case its verdict if something has been settled that makes it certain.
    #[inline]
    fn review(&mut self, slot: usize) {
        let case = &mut self.ledger.roster.cases[slot];
        if let Some(cause) = case.news.take() {
            // Without times, no deadline can pass once the events have stopped.
            let is_last_chance = case.stage == Stage::Over && !self.is_timed();
            self.give_verdict(slot, cause, is_last_chance);
        }
    }

    fn give_verdict(&mut self, slot: usize, cause: Cause, is_last_chance: bool) {
        let (judge, (case, words)) = (self.judge, self.ledger.roster.get(slot));
        let Some((label, rule)) = judge.decide(case, words, is_last_chance) else { return };
        (self.sink)(Verdict { label, rule, cause, judge, case, words });
        self.ledger.counts.decided += 1;
        let case = &mut self.ledger.roster.cases[slot];
        (case.stage, case.trail) = (Stage::Decided, Default::default());
        if !case.is_listed {
            self.ledger.roster.release(slot);
        }
    }

    /// Gives a new id a slot.
    fn admit(&mut self, id: &str) -> usize {
        if self.ledger.roster.listed() >= self.patience.max_cases {
            self.evict();
        }
        let (time, seen) = (Time::MIN, self.ledger.clock);
        self.ledger.roster.add(Case {
            id: id.into(),
            time,
            seen,
            is_listed: true,
            ..Case::default()
        })
    }

    #[inline]
    fn begin(&mut self, slot: usize) {
        let case = &mut self.ledger.roster.cases[slot];
        if case.stage == Stage::Vacant {
            (case.stage, case.news) = (Stage::Open, Some(Cause::Event));
            self.ledger.counts.cases += 1;
        }
    }

    /// Ends a case, and gives the slot in which the next of its id will begin.
    fn next_visit(&mut self, slot: usize) -> usize {
        let &Case { ref id, time, seen, visit, .. } = self.case(slot);
        let visit = visit.saturating_add(1);
        let next = Case { id: id.clone(), time, seen, visit, is_listed: true, ..Case::default() };
        self.retire(slot);
        self.ledger.roster.add(next)
    }

    /// Ends a case and forgets its id. It keeps its slot while its verdict waits for a deadline.
    fn retire(&mut self, slot: usize) {
        self.ledger.roster.unlist(slot);
        if !self.is_undecided(slot) {
            return self.ledger.roster.release(slot);
        }
        self.cursor(slot).end();
        self.review(slot);
        self.set_timer(slot);
    }

    /// Retires the idlest eighth of the ids at once, which spreads the cost of finding them.
    #[cold]
    fn evict(&mut self) {
        let cases = self.ledger.roster.cases.iter().zip(0_u32..);
        let listed = cases.filter(|(case, _)| case.is_listed);
        let mut by_age: Vec<_> = listed.map(|(case, slot)| (case.seen, slot)).collect();
        by_age.sort_unstable();
        for &(_, slot) in &by_age[..by_age.len().div_ceil(8)] {
            self.ledger.counts.evicted += u64::from(self.case(slot as usize).stage == Stage::Open);
            self.retire(slot as usize);
        }
    }

    /// The last time at which an event would join the current visit.
    #[inline]
    fn end_of_visit(&self, case: &Case) -> Option<Time> {
        self.judge.framing.breaks.last_chance(case.time).filter(|_| case.is_listed && case.rows > 0)
    }

    #[inline]
    fn is_timed(&self) -> bool {
        self.judge.framing.clock != Clock::Position
    }

    #[inline]
    fn is_undecided(&self, slot: usize) -> bool {
        matches!(self.case(slot).stage, Stage::Open | Stage::Over)
    }

    #[inline]
    fn case(&self, slot: usize) -> &Case {
        &self.ledger.roster.cases[slot]
    }

    #[inline]
    fn cursor(&mut self, slot: usize) -> Cursor<'_> {
        let (case, words) = self.ledger.roster.get_mut(slot);
        Cursor { case, words, machine: &self.judge.machine, framing: &self.judge.framing }
    }
}

#[inline]
fn earliest(one: Option<Time>, other: Option<Time>) -> Option<Time> {
    one.into_iter().chain(other).min()
}
