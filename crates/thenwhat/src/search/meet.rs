//! The search on columns: each pattern is a prefix that meets one of a table of short suffixes.
//!
//! A prefix `u` carries its *tails*: the suffixes `v` for which `uv` may still lead somewhere. For
//! `u e v x` to be worth counting, both `u e v` and `u v x` must be, and both are tails of `u`. So
//! each pattern is counted at most once, and only if two of its subsequences passed.

use std::ops::Range;

use rayon::prelude::*;

use super::columns::{Columns, Junction, Spare};
use super::index::Index;
use super::kernel::{Block, Direction, Meeting};
use super::ranking::{Ranking, Single};
use super::sieve::Symbol;
use crate::pattern::Pattern;
use crate::stats::Support;

/// How many sibling prefixes share one pass over the suffixes.
const BATCH: usize = 32;
/// More suffixes than this save no further work, and spill out of the cache.
const MAX_SUFFIXES: usize = 2048;
/// How many patterns of each length the warm start follows.
const BEAM: usize = 8;
/// Branches smaller than this share of the search stay on one thread and report no progress.
const SMALL_SHARE: f64 = 1e-3;

/// Every promising pattern of one length, in order of their symbols.
struct Suffixes {
    length: usize,
    symbols: Vec<Symbol>,
    /// For each suffix `e v`, the suffixes `v x`.
    followers: Vec<Range<u32>>,
    starts: Columns,
}

impl Suffixes {
    fn word(&self, suffix: u32) -> &[Symbol] {
        &self.symbols[suffix as usize * self.length..][..self.length]
    }
}

/// A suffix after a prefix, and what is known of the pattern that they make.
#[derive(Clone, Copy)]
struct Tail {
    suffix: u32,
    /// The tail of the parent prefix that this one lengthens.
    parent: u32,
    tp: u64,
    /// What an extension must score above, so as not to be redundant.
    floor: f64,
}

/// A prefix, the place of its ends among some columns, and its tails in order.
#[derive(Clone, Copy)]
struct Node<'a> {
    prefix: &'a [Symbol],
    ends: &'a Columns,
    column: u32,
    tails: &'a [Tail],
}

struct Meet<'a, 'data> {
    index: &'a Index,
    singles: &'a [Single],
    ranking: &'a Ranking<'data>,
    no_prefix: Columns,
    no_suffix: Columns,
}

pub(super) fn search(index: &Index, singles: &[Single], ranking: &Ranking) {
    let [no_prefix, no_suffix] = [Direction::Forward, Direction::Backward]
        .map(|direction| Columns::empty_pattern(index, direction));
    let meet = Meet { index, singles, ranking, no_prefix, no_suffix };
    let (mut suffixes, mut tails) = meet.single_suffixes();
    meet.warm_start(&suffixes);
    while 2 * (suffixes.length + 1) <= ranking.search.max_length
        && let Some(longer) = meet.lengthen(&suffixes, &tails)
    {
        (suffixes, tails) = longer;
    }
    meet.explore(&suffixes, meet.root(&tails), 1.0, &Spare::default());
}

impl Meet<'_, '_> {
    fn root<'a>(&'a self, tails: &'a [Tail]) -> Node<'a> {
        Node { prefix: &[], ends: &self.no_prefix, column: 0, tails }
    }

    fn single_suffixes(&self) -> (Suffixes, Vec<Tail>) {
        let count = self.singles.len() as u32;
        let steps: Vec<_> = (0..count).map(|symbol| (0, symbol)).collect();
        let suffixes = Suffixes {
            length: 1,
            symbols: (0..count).collect(),
            followers: vec![0..count; count as usize],
            starts: self.no_suffix.grow(self.index, &steps, &Spare::default()),
        };
        let tails = (0..).zip(self.singles).map(|(suffix, &Single { support, .. })| Tail {
            suffix,
            parent: 0,
            tp: support.tp,
            floor: self.ranking.floor(self.ranking.score(support)),
        });
        (suffixes, tails.collect())
    }

    /// Raises the bar with a beam search, so that the exact search has less to do.
    fn warm_start(&self, singles: &Suffixes) {
        let spare = Spare::default();
        let mut words = vec![Vec::new()];
        let mut ends = Columns::empty_pattern(self.index, Direction::Forward);
        for length in 1..=self.ranking.search.max_length {
            if self.ranking.budget.is_spent() {
                return;
            }
            let junction = Junction { index: self.index, ends: &ends, starts: &singles.starts };
            let pairs = (0..words.len() as u32)
                .flat_map(|prefix| singles.symbols.iter().map(move |&suffix| (prefix, suffix)));
            let mut meetings = pairs
                .map(|(prefix, suffix)| Meeting { prefix, suffix, count: 0, tag: 0 })
                .collect();
            junction
                .count_targets(&mut meetings, self.ranking.least_tp(self.ranking.bar(), length));
            let tps: Vec<u64> =
                meetings.iter_mut().map(|meeting| std::mem::take(&mut meeting.count)).collect();
            junction.count_others(&mut meetings, |_| true);
            let mut scored: Vec<_> = std::iter::zip(tps, meetings)
                .map(|(tp, meeting)| {
                    (Support { tp, fp: meeting.count }, (meeting.prefix, meeting.suffix))
                })
                .collect();
            scored.sort_by(|a, b| self.ranking.score(b.0).total_cmp(&self.ranking.score(a.0)));
            let word = |(prefix, symbol): (u32, Symbol)| {
                [words[prefix as usize].as_slice(), &[symbol]].concat()
            };
            for &(support, step) in scored.iter().take(self.ranking.search.k.max(BEAM)) {
                self.offer(&word(step), support, &spare);
            }
            // Patterns with equal counts are mostly one pattern in disguise.
            scored.dedup_by_key(|(support, _)| *support);
            let steps: Vec<_> = scored.iter().take(BEAM).map(|&(_, step)| step).collect();
            words = steps.iter().map(|&step| word(step)).collect();
            let grown = ends.grow(self.index, &steps, &spare);
            spare.recycle(std::mem::replace(&mut ends, grown));
        }
    }

    /// The table of suffixes that are one step longer, unless it would be too large.
    fn lengthen(&self, suffixes: &Suffixes, tails: &[Tail]) -> Option<(Suffixes, Vec<Tail>)> {
        let room =
            MAX_SUFFIXES.min(self.index.memory_budget / (self.index.blocks * size_of::<Block>()));
        let spare = Spare::default();
        let mut longer: Vec<(Symbol, Tail)> = Vec::new();
        for batch in branches(suffixes, tails).chunks(BATCH) {
            if self.ranking.budget.is_spent() {
                return None;
            }
            let (ends, children) = self.expand(suffixes, self.root(tails), batch, &spare);
            longer.extend(
                children.iter().flat_map(|(head, tails)| tails.iter().map(|&tail| (*head, tail))),
            );
            spare.recycle(ends);
            if longer.len() > room {
                return None;
            }
        }
        let first_from = |parent| longer.partition_point(|(_, tail)| tail.parent < parent) as u32;
        let steps: Vec<_> = longer.iter().map(|&(head, tail)| (tail.suffix, head)).collect();
        let table = Suffixes {
            length: suffixes.length + 1,
            symbols: steps
                .iter()
                .flat_map(|(rest, head)| [head].into_iter().chain(suffixes.word(*rest)))
                .copied()
                .collect(),
            followers: steps
                .iter()
                .map(|&(rest, _)| first_from(rest)..first_from(rest + 1))
                .collect(),
            starts: suffixes.starts.grow(self.index, &steps, &spare),
        };
        Some((
            table,
            (0..).zip(&longer).map(|(suffix, &(_, tail))| Tail { suffix, ..tail }).collect(),
        ))
    }

    /// Scores every pattern that lengthens one of the node's, which is `share` of the search.
    fn explore(&self, suffixes: &Suffixes, node: Node, share: f64, spare: &Spare) {
        let branches = branches(suffixes, node.tails);
        for batch in branches.chunks(BATCH) {
            if self.ranking.budget.is_spent() {
                let tp = batch.iter().copied().flatten().map(|tail| tail.tp).max();
                self.ranking.leave_unexplored(self.ranking.ceiling(tp.unwrap_or(0)));
                continue;
            }
            let (ends, children) = self.expand(suffixes, node, batch, spare);
            let batch_share = share * batch.len() as f64 / branches.len() as f64;
            let child_share = batch_share / children.len().max(1) as f64;
            let visit =
                |spare: &Spare, (column, (symbol, tails)): (usize, &(Symbol, Vec<Tail>))| {
                    let prefix = &[node.prefix, &[*symbol]].concat();
                    let child = Node { prefix, ends: &ends, column: column as u32, tails };
                    self.explore(suffixes, child, child_share, spare);
                };
            let open: Vec<_> =
                children.iter().enumerate().filter(|(_, (_, tails))| !tails.is_empty()).collect();
            let mut reported = 0.0;
            if child_share < SMALL_SHARE {
                open.into_iter().for_each(|child| visit(spare, child));
            } else {
                reported = child_share * open.len() as f64;
                open.into_par_iter()
                    .with_max_len(1)
                    .for_each(|child| visit(&Spare::default(), child));
            }
            if share >= SMALL_SHARE {
                self.ranking.note_done(batch_share - reported);
            }
            spare.recycle(ends);
        }
    }

    /// Counts and offers the patterns one step longer than those of `branches`. Returns the
    /// children of `node`, each with its last symbol and its tails, and their ends in that order.
    fn expand(
        &self,
        suffixes: &Suffixes,
        node: Node,
        branches: &[&[Tail]],
        spare: &Spare,
    ) -> (Columns, Vec<(Symbol, Vec<Tail>)>) {
        let ranking = self.ranking;
        let length = node.prefix.len() + 1 + suffixes.length;
        let bar = ranking.bar();
        let least_tp = ranking.least_tp(bar, length);
        let (mut steps, mut meetings, mut tails) = (Vec::new(), Vec::new(), Vec::new());
        for branch in branches {
            let (prefix, known) = (steps.len() as u32, tails.len());
            for first in branch.iter().filter(|first| first.tp >= least_tp) {
                let followers = &suffixes.followers[first.suffix as usize];
                let start = node.tails.partition_point(|tail| tail.suffix < followers.start);
                for second in
                    node.tails[start..].iter().take_while(|tail| tail.suffix < followers.end)
                {
                    let (tp, floor) = (first.tp.min(second.tp), first.floor.max(second.floor));
                    if tp >= least_tp && (floor == 0.0 || ranking.ceiling(tp) > floor) {
                        meetings.push(Meeting {
                            prefix,
                            suffix: second.suffix,
                            count: 0,
                            tag: tails.len() as u32,
                        });
                        tails.push(Tail { suffix: second.suffix, parent: first.suffix, tp, floor });
                    }
                }
            }
            if tails.len() > known {
                steps.push((node.column, suffixes.word(branch[0].suffix)[0]));
            }
        }

        let ends = node.ends.grow(self.index, &steps, spare);
        let junction = Junction { index: self.index, ends: &ends, starts: &suffixes.starts };
        junction.count_targets(&mut meetings, least_tp);
        for meeting in &mut meetings {
            tails[meeting.tag as usize].tp = std::mem::take(&mut meeting.count);
        }
        let is_last_level = length == ranking.search.max_length;
        let frequent = if is_last_level { Vec::new() } else { meetings.clone() };
        junction.count_others(&mut meetings, |meeting| {
            let Tail { tp, floor, .. } = tails[meeting.tag as usize];
            let at_best = ranking.score(Support { tp, fp: meeting.count });
            at_best > floor && bar.admits(at_best, length)
        });
        for meeting in meetings {
            let tail = &mut tails[meeting.tag as usize];
            let support = Support { tp: tail.tp, fp: meeting.count };
            tail.floor = ranking.floor(ranking.score(support));
            let middle = steps[meeting.prefix as usize].1;
            self.offer(
                &[node.prefix, &[middle], suffixes.word(meeting.suffix)].concat(),
                support,
                spare,
            );
        }

        let least_tp = ranking.least_tp(ranking.bar(), length + 1);
        let mut children: Vec<_> = steps.iter().map(|&(_, symbol)| (symbol, Vec::new())).collect();
        for meeting in frequent {
            let tail = tails[meeting.tag as usize];
            if tail.tp >= least_tp && ranking.ceiling(tail.tp) > tail.floor {
                children[meeting.prefix as usize].1.push(tail);
            }
        }
        (ends, children)
    }

    fn offer(&self, word: &[Symbol], support: Support, spare: &Spare) {
        let events = word.iter().map(|&symbol| self.singles[symbol as usize].event);
        self.ranking
            .offer(&self.ranking.search.shape(events), support, |part| self.support(part, spare));
    }

    fn support(&self, pattern: &Pattern, spare: &Spare) -> Support {
        let mut ends: Option<Columns> = None;
        for &event in pattern.events() {
            let step = [(0, self.index.symbols.of(event))];
            let grown = ends.as_ref().unwrap_or(&self.no_prefix).grow(self.index, &step, spare);
            if let Some(old) = ends.replace(grown) {
                spare.recycle(old);
            }
        }
        let ends = ends.as_ref().unwrap_or(&self.no_prefix);
        Junction { index: self.index, ends, starts: &self.no_suffix }.support(0, 0)
    }
}

/// The tails in groups that start with the same symbol: one group for each child.
fn branches<'a>(suffixes: &Suffixes, tails: &'a [Tail]) -> Vec<&'a [Tail]> {
    tails.chunk_by(|a, b| suffixes.word(a.suffix)[0] == suffixes.word(b.suffix)[0]).collect()
}
