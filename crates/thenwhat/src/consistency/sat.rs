//! Consistency as a SAT problem.
//!
//! A base is a row of steps, each holding one event or none. For a case, a variable says that the
//! first i steps embed in its first j events. A negative case forces those variables up, and a
//! positive one holds them down. Cases are added only as they refute the solver's answers.

use std::collections::BTreeMap;

use super::cases::{Case, Cases};
use super::effort::{Effort, Spent};
use super::{Fit, Room};
use crate::data::Event;
use crate::oracle::Word;

/// The most clauses, which bounds memory at about two gigabytes.
const MAX_CLAUSES: usize = 15_000_000;
/// The work of adding a clause, and the least between two calls that the solver makes to us.
const CLAUSE_WORK: usize = 200;
const CALL_WORK: usize = 20_000;
/// The most cases of each kind that are added at a time.
const BATCH: usize = 4;

type Literal = i32;
/// A variable that is always true.
const TRUE: Literal = 1;

/// Looks for bases within `room` that fit `cases`.
pub fn fit(cases: &Cases, room: Room, effort: &mut Effort) -> Result<Fit, Spent> {
    // One base is in every positive. Of several, each is in some positive.
    let sources = if room.bases == 1 {
        &cases.positives[..cases.positives.len().min(1)]
    } else {
        &cases.positives
    };
    let longest = sources.iter().map(Case::len).max().unwrap_or(0).min(room.total);
    let mut encoding = Encoding::new(effort.clone());
    let found = encoding.solve(cases, sources, Room { each: room.each.min(longest), ..room });
    *effort = encoding.effort().clone();
    Ok(match found? {
        Some(bases) => Fit::Found(bases),
        None if room.each < longest => Fit::NoneSoShort,
        None => Fit::None,
    })
}

/// Charges the solver's work to an effort, and stops it when that is spent.
struct Meter {
    effort: Effort,
    clauses: usize,
}

impl cadical::Callbacks for Meter {
    fn terminate(&mut self) -> bool {
        self.effort.spend(CALL_WORK + self.clauses / 2).is_err()
    }
}

/// One place in a base.
struct Step {
    is_used: Literal,
    holds: BTreeMap<Event, Literal>,
}

struct Encoding {
    solver: cadical::Solver<Meter>,
    variables: Literal,
    /// For each base, whether it covers one of the positives so far.
    covers_some: Vec<Literal>,
}

impl Encoding {
    fn new(effort: Effort) -> Self {
        let mut solver = cadical::Solver::new();
        solver.set_callbacks(Some(Meter { effort, clauses: 0 }));
        solver.add_clause([TRUE]);
        Self { solver, variables: TRUE, covers_some: Vec::new() }
    }

    fn solve(
        &mut self,
        cases: &Cases,
        sources: &[Case],
        room: Room,
    ) -> Result<Option<Vec<Word>>, Spent> {
        let mut events: Word =
            sources.iter().flat_map(|case| case.sequence.events).copied().collect();
        events.sort_unstable();
        events.dedup();
        let mut rows = Vec::new();
        for _ in 0..room.bases.min(cases.positives.len()) {
            rows.push(self.row(&events, room.each)?);
            self.covers_some.push(-TRUE);
        }
        self.at_most(room.total, rows.iter().flatten().map(|step| step.is_used).collect())?;
        let mut bases = Vec::new();
        loop {
            let refuting: Vec<Case> = cases.first(BATCH, |case| case.refutes(&bases)).collect();
            self.effort().spend(cases.size())?;
            if refuting.is_empty() {
                return Ok(Some(bases));
            }
            for case in refuting {
                if case.is_positive { self.cover(&rows, &case)? } else { self.avoid(&rows, &case)? }
            }
            if !self.solver.solve().ok_or(Spent)? {
                return Ok(None);
            }
            let is_true = |literal: &Literal| self.solver.value(*literal) == Some(true);
            let event = |step: &Step| {
                step.holds.iter().find(|(_, holds)| is_true(holds)).map(|(&event, _)| event)
            };
            bases = rows.iter().map(|row| row.iter().map_while(event).collect()).collect();
        }
    }

    /// The steps of one base. Those that are used come first.
    fn row(&mut self, events: &[Event], len: usize) -> Result<Vec<Step>, Spent> {
        let mut row: Vec<Step> = Vec::new();
        for _ in 0..len {
            let is_used = self.variable();
            let holds: BTreeMap<_, _> =
                events.iter().map(|&event| (event, self.variable())).collect();
            self.add([-is_used, row.last().map_or(TRUE, |step| step.is_used)])?;
            self.add(holds.values().copied().chain([-is_used]))?;
            holds.values().try_for_each(|&literal| self.add([-literal, is_used]))?;
            self.at_most(1, holds.values().copied().collect())?;
            row.push(Step { is_used, holds });
        }
        Ok(row)
    }

    /// Requires that some base is in `case`.
    fn cover(&mut self, rows: &[Vec<Step>], case: &Case) -> Result<(), Spent> {
        let chosen: Vec<Literal> = rows.iter().map(|_| self.variable()).collect();
        self.add(chosen.clone())?;
        for (index, row) in rows.iter().enumerate().rev() {
            let whole = self.embeddings(row, case)?;
            for (step, embeds) in row.iter().zip(whole) {
                self.add([-chosen[index], -step.is_used, embeds])?;
            }
            // Bases are interchangeable, so one may be chosen only after the one before it.
            let before = index.checked_sub(1).map_or(TRUE, |before| self.covers_some[before]);
            self.add([-chosen[index], before])?;
            let covers_some = self.variable();
            self.add([-covers_some, self.covers_some[index], chosen[index]])?;
            self.covers_some[index] = covers_some;
        }
        Ok(())
    }

    /// Requires that no base is in `case`: each has a step beyond those that embed.
    fn avoid(&mut self, rows: &[Vec<Step>], case: &Case) -> Result<(), Spent> {
        for row in rows {
            let whole = [TRUE].into_iter().chain(self.embeddings(row, case)?);
            for (embeds, goes_on) in whole.zip(row.iter().map(|step| step.is_used).chain([-TRUE])) {
                self.add([-embeds, goes_on])?;
            }
        }
        Ok(())
    }

    /// For each step, whether the base up to there is in `case`.
    fn embeddings(&mut self, row: &[Step], case: &Case) -> Result<Vec<Literal>, Spent> {
        let (mut shorter, mut whole) = (vec![TRUE; case.len() + 1], Vec::new());
        for step in row {
            let mut within = vec![-TRUE];
            for (place, event) in case.sequence.events.iter().enumerate() {
                let (earlier, ready) = (within[place], shorter[case.sequence.before(place)]);
                let Some(&holds) = step.holds.get(event).filter(|_| ready != -TRUE) else {
                    within.push(earlier);
                    continue;
                };
                // By now the step is placed if it was earlier, or if it is ready and fits here.
                let now = self.variable();
                if case.is_positive {
                    self.add([-now, earlier, ready])?;
                    self.add([-now, earlier, holds])?;
                } else {
                    self.add([now, -earlier])?;
                    self.add([now, -ready, -holds])?;
                }
                within.push(now);
            }
            whole.push(within[case.len()]);
            shorter = within;
        }
        Ok(whole)
    }

    /// Requires that at most `most` of `literals` are true, with a sequential counter.
    fn at_most(&mut self, most: usize, literals: Vec<Literal>) -> Result<(), Spent> {
        if literals.len() <= most {
            return Ok(());
        }
        let mut at_least = vec![-TRUE; most + 1];
        at_least[0] = TRUE;
        for literal in literals {
            self.add([-literal, -at_least[most]])?;
            for count in (1..=most).rev() {
                let now = self.variable();
                self.add([now, -at_least[count]])?;
                self.add([now, -at_least[count - 1], -literal])?;
                at_least[count] = now;
            }
        }
        Ok(())
    }

    fn variable(&mut self) -> Literal {
        self.variables += 1;
        self.variables
    }

    fn add(&mut self, clause: impl IntoIterator<Item = Literal>) -> Result<(), Spent> {
        self.solver.add_clause(clause);
        let meter = self.meter();
        meter.clauses += 1;
        if meter.clauses > MAX_CLAUSES { Err(Spent) } else { meter.effort.spend(CLAUSE_WORK) }
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.meter().effort
    }

    fn meter(&mut self) -> &mut Meter {
        self.solver.get_callbacks().expect("it is set at the start")
    }
}
