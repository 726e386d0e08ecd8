//! All the patterns of a model as one automaton, with a bit for each step.
//!
//! A bit is set while the steps up to its own are filled and the next may still follow. An event
//! shifts the set bits on to the steps that it fills, and clears those that it rules out. That
//! decides order, adjacency and absence. Only a step under a limit on time needs a look at the
//! case's [`Trail`], where, as in [`crate::pattern::Matcher`], the latest way to it is the best.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::trail::{Fill, Trail};
use crate::data::{Event, Names, Span, Time};
use crate::pattern::{Link, Pattern, Truth};

const WIDTH: usize = u64::BITS as usize;

pub(super) struct Machine {
    /// The events that the patterns mention. The next number stands for all others.
    pub events: Names,
    pub tracks: Vec<Track>,
    /// The track of each bit.
    owners: Vec<usize>,
    /// The tracks that end in an absence with a deadline.
    with_deadlines: Vec<usize>,
    masks: Vec<Masks>,
    /// For each event, one entry for each word of bits.
    effects: Vec<Effect>,
    /// The last moment at which a pattern with `at` can start.
    last_position: u32,
    simultaneous: bool,
}

/// Where the bits of one pattern lie. The bit before its steps says that a forbidden event came
/// first, and the bit after them that its deadline has passed, if it has need of those.
pub(super) struct Track {
    pub pattern: Pattern,
    steps: Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct Masks {
    /// Bits that need no bit before them.
    starts: u64,
    /// Bits that outlast a moment: all but those before a direct step.
    lasting: u64,
    /// Steps under a limit on time or position, or after an absence at the start.
    checked: u64,
    /// Bits whose fills go into the trail.
    traced: u64,
    /// Traced bits whose latest fill matters, rather than any that is still good.
    refreshed: u64,
    /// Bits that prove a pattern.
    proofs: u64,
    /// Last steps that start the wait for a deadline.
    waiting: u64,
    /// Bits of patterns that can become impossible.
    mortal: u64,
}

#[derive(Clone, Copy, Default)]
struct Effect {
    fills: u64,
    kills: u64,
}

/// One word of the bits of a case.
///
/// Simultaneous events come one by one, and none may build on another or undo its work. So what
/// the open moment does is kept apart until it is closed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Word {
    /// The bits before the open moment.
    ready: u64,
    /// Those of them that survive it.
    kept: u64,
    /// The bits that it sets.
    filled: u64,
}

impl Machine {
    /// Each pattern comes with whether its steps are to be shown as evidence.
    pub fn new<'a>(
        patterns: impl Iterator<Item = (&'a Pattern<String>, bool)>,
        simultaneous: bool,
    ) -> Self {
        let (mut events, mut owners) = (Names::default(), Vec::new());
        let (mut tracks, mut shown) = (Vec::new(), Vec::new());
        for (pattern, is_shown) in patterns {
            let pattern = pattern.map(|name| Event(events.intern(name)));
            let first = owners.len() + usize::from(!pattern.before.events.is_empty());
            let steps = first..first + pattern.steps.len();
            owners.resize(steps.end + usize::from(pattern.after.within.is_some()), tracks.len());
            tracks.push(Track { pattern, steps });
            shown.push(is_shown);
        }
        let words = owners.len().div_ceil(WIDTH).max(1);
        let patterns = || tracks.iter().map(|track| &track.pattern);
        let mut machine = Self {
            masks: vec![Masks { lasting: u64::MAX, ..Masks::default() }; words],
            effects: vec![Effect::default(); (events.len() + 1) * words],
            last_position: patterns().filter_map(|pattern| pattern.position).max().unwrap_or(0),
            with_deadlines: (0..tracks.len())
                .filter(|&track| tracks[track].pattern.after.within.is_some())
                .collect(),
            tracks: Vec::new(),
            events,
            owners,
            simultaneous,
        };
        tracks.iter().zip(shown).for_each(|(track, is_shown)| machine.wire(track, is_shown));
        Self { tracks, ..machine }
    }

    fn wire(&mut self, Track { pattern, steps }: &Track, is_shown: bool) {
        let has_limit = pattern.window.or(pattern.max_gap).is_some();
        let has_blocker = !pattern.before.events.is_empty();
        let is_mortal =
            pattern.position.is_some() || has_blocker && pattern.before.within.is_none();
        let words = self.words();
        let flag = |bit: usize, is_set: bool| u64::from(is_set) << (bit % WIDTH);
        let mut affect = |events: &[Event], bit: usize, fills: bool| {
            for event in events {
                let effect = &mut self.effects[event.index() * words + bit / WIDTH];
                effect.fills |= flag(bit, fills);
                effect.kills |= flag(bit, !fills);
            }
        };
        if has_blocker {
            let bit = steps.start - 1;
            let masks = &mut self.masks[bit / WIDTH];
            masks.starts |= flag(bit, true);
            masks.traced |= flag(bit, pattern.before.within.is_some());
            masks.refreshed |= flag(bit, true);
            masks.mortal |= flag(bit, is_mortal);
            affect(&pattern.before.events, bit, true);
        }
        for (index, bit) in steps.clone().enumerate() {
            let link_on = pattern.steps.get(index + 1).map(|next| &next.link);
            let is_checked = match index {
                0 => has_blocker || pattern.position.is_some(),
                _ => has_limit,
            };
            let masks = &mut self.masks[bit / WIDTH];
            masks.starts |= flag(bit, index == 0);
            masks.lasting &= !flag(bit, link_on == Some(&Link::Next));
            masks.checked |= flag(bit, is_checked);
            masks.traced |= flag(bit, is_shown || pattern.spans().next().is_some());
            masks.refreshed |= flag(bit, has_limit && link_on.is_some());
            masks.proofs |= flag(bit, link_on.is_none() && pattern.after.events.is_empty());
            masks.waiting |= flag(bit, link_on.is_none() && pattern.after.within.is_some());
            masks.mortal |= flag(bit, is_mortal);
            affect(&[pattern.steps[index].event], bit, true);
            match link_on {
                Some(Link::Without(events)) => affect(events, bit, false),
                Some(Link::Later | Link::Next) => {}
                None => affect(&pattern.after.events, bit, false),
            }
        }
    }

    /// How many words of bits a case needs.
    #[inline]
    pub fn words(&self) -> usize {
        self.masks.len()
    }

    /// Whether a case may be waiting for a deadline, as few are.
    #[inline]
    pub fn may_wait(&self, words: &[Word]) -> bool {
        words
            .iter()
            .zip(&self.masks)
            .any(|(word, masks)| (word.kept | word.filled) & masks.waiting != 0)
    }

    /// Takes in an event of the moment at `time`, after `rank` others. Says if it proves a pattern.
    #[inline]
    pub fn advance(
        &self,
        words: &mut [Word],
        trail: &mut Trail,
        event: Event,
        time: Time,
        rank: u32,
    ) -> bool {
        let effects = &self.effects[event.index() * words.len()..][..words.len()];
        let mut proves = false;
        // Later steps go first, so that in the trail each comes before those it could not use.
        for (index, (effect, masks)) in effects.iter().zip(&self.masks).enumerate().rev() {
            let old = words[index];
            let carry = index.checked_sub(1).map_or(0, |lower| words[lower].ready >> (WIDTH - 1));
            let mut fills = (old.ready << 1 | carry | masks.starts) & effect.fills & !old.filled;
            for bit in ones(fills & masks.checked) {
                let is_allowed = self.allows(words, trail, index * WIDTH + bit, time, rank);
                fills &= !(u64::from(!is_allowed) << bit);
            }
            let new = Word { kept: old.kept & !effect.kills, filled: old.filled | fills, ..old };
            let recorded = |word: Word| word.filled & masks.traced & (masks.refreshed | !word.kept);
            for bit in ones(recorded(new) & !recorded(old)) {
                trail.push(Fill { bit: index * WIDTH + bit, time });
            }
            words[index] = new;
            proves |= fills & masks.proofs & !old.ready != 0;
        }
        proves
    }

    /// Ends the moment that comes after `rank` others. Says if a pattern may now be impossible.
    #[inline]
    pub fn close_moment(&self, words: &mut [Word], trail: &mut Trail, rank: u32) -> bool {
        let mut changed = 0;
        for (word, masks) in words.iter_mut().zip(&self.masks) {
            let ready = word.kept | word.filled;
            changed |= (ready ^ word.ready) & masks.mortal;
            *word = Word { ready, kept: ready & masks.lasting, filled: 0 };
        }
        if trail.is_crowded() {
            self.prune(words, trail);
        }
        changed != 0 || rank < self.last_position
    }

    /// Takes back the open moment, which is at `time`.
    pub fn undo_moment(&self, words: &mut [Word], trail: &mut Trail, time: Time) {
        for (word, masks) in words.iter_mut().zip(&self.masks) {
            (word.kept, word.filled) = (word.ready & masks.lasting, 0);
        }
        trail.retain(|_, fill| fill.time != time || self.is_seal(fill.bit));
    }

    /// The earliest deadline that the case is waiting for.
    pub fn next_deadline(&self, words: &[Word], trail: &Trail) -> Option<Time> {
        let tracks = self.with_deadlines.iter();
        tracks.filter_map(|&track| self.tracks[track].deadline(words, trail)).min()
    }

    /// Proves the patterns whose deadlines are before `now`, and says if there are any.
    pub fn pass_time(&self, words: &mut [Word], trail: &mut Trail, now: Time) -> bool {
        let mut proves = false;
        for track in self.with_deadlines.iter().map(|&track| &self.tracks[track]) {
            if let Some(deadline) = track.deadline(words, trail).filter(|&deadline| deadline < now)
            {
                let bit = track.steps.end;
                let word = &mut words[bit / WIDTH];
                word.ready |= 1 << (bit % WIDTH);
                word.kept |= 1 << (bit % WIDTH);
                trail.push(Fill { bit, time: deadline + 1 });
                proves = true;
            }
        }
        proves
    }

    /// Whether a pattern occurs in a case of `moments` closed moments, or may yet go either way.
    #[inline]
    pub fn truth(&self, track: usize, words: &[Word], moments: u32, is_over: bool) -> Truth {
        let Track { pattern, steps } = &self.tracks[track];
        let has = |bit| is_set(words, bit, |word| word.ready | word.filled);
        if steps.is_empty() || pattern.after.within.is_some() && has(steps.end) {
            return Truth::Yes;
        }
        if has(steps.end - 1) {
            let is_safe = pattern.after.events.is_empty() || is_over;
            let is_sure = is_safe && pattern.after.within.is_none();
            return if is_sure { Truth::Yes } else { Truth::Pending };
        }
        let is_blocked = !pattern.before.events.is_empty()
            && pattern.before.within.is_none()
            && is_set(words, steps.start - 1, |word| word.ready);
        let cannot_start = is_blocked || pattern.position.is_some_and(|at| at <= moments);
        if is_over || cannot_start && !steps.clone().any(has) { Truth::No } else { Truth::Pending }
    }

    /// The name and the time of each step of a pattern that occurs, the last first.
    pub fn evidence<'a>(
        &'a self,
        track: usize,
        trail: &'a Trail,
    ) -> impl Iterator<Item = (&'a str, Time)> {
        let Track { pattern, steps } = &self.tracks[track];
        let seal = usize::from(pattern.after.within.is_some());
        let fills = self.chain(trail.fills(), steps.start..steps.end + seal, None).skip(seal);
        let names = pattern.events().rev().map(|event| self.events.name(event.0));
        names.zip(fills.map(|(_, time)| time))
    }

    fn allows(&self, words: &[Word], trail: &Trail, bit: usize, time: Time, rank: u32) -> bool {
        let Track { pattern, steps } = &self.tracks[self.owners[bit]];
        let way = |bits| self.chain(trail.fills(), bits, Some(time)).map(|(_, time)| time);
        let covers =
            |limit: Span, since: Option<Time>| since.is_some_and(|since| limit.covers(since, time));
        if bit > steps.start {
            return pattern.max_gap.is_none_or(|gap| covers(gap, way(bit - 1..bit).next()))
                && pattern.window.is_none_or(|span| covers(span, way(steps.start..bit).last()));
        }
        let is_blocked = !pattern.before.events.is_empty()
            && is_set(words, bit - 1, |word| word.ready)
            && pattern.before.within.is_none_or(|span| covers(span, way(bit - 1..bit).next()));
        !is_blocked && pattern.position.is_none_or(|at| at.checked_sub(1) == Some(rank))
    }

    /// The latest way through `bits` that is over before `now`, from the last bit back: the place
    /// among `fills` and the time of each.
    #[inline]
    fn chain(
        &self,
        fills: impl Iterator<Item = Fill>,
        bits: Range<usize>,
        mut now: Option<Time>,
    ) -> impl Iterator<Item = (usize, Time)> {
        let mut fills = fills.enumerate();
        bits.rev().map_while(move |bit| {
            let is_earlier = |time| !self.simultaneous || now.is_none_or(|now| time < now);
            let (place, fill) = fills.find(|(_, fill)| fill.bit == bit && is_earlier(fill.time))?;
            now = Some(fill.time);
            Some((place, fill.time))
        })
    }

    /// Drops the fills that lead to no set bit, so that a trail is bounded however long its case.
    #[cold]
    fn prune(&self, words: &[Word], trail: &mut Trail) {
        let fills: Vec<_> = trail.fills().collect();
        let mut needed = vec![false; fills.len()];
        for (index, word) in words.iter().enumerate() {
            for bit in ones(word.ready).map(|bit| index * WIDTH + bit) {
                let Some(&owner) = self.owners.get(bit) else { continue };
                let first = self.tracks[owner].steps.start.min(bit);
                for (place, _) in self.chain(fills.iter().copied(), first..bit + 1, None) {
                    needed[place] = true;
                }
            }
        }
        trail.retain(|place, _| needed[place]);
    }

    fn is_seal(&self, bit: usize) -> bool {
        self.with_deadlines.iter().any(|&track| self.tracks[track].steps.end == bit)
    }
}

impl Track {
    /// The last time at which a forbidden event would still undo the pattern, if it is waiting.
    #[inline]
    fn deadline(&self, words: &[Word], trail: &Trail) -> Option<Time> {
        let has = |bit| is_set(words, bit, |word| word.kept | word.filled);
        let last = self.steps.clone().last().filter(|&last| has(last) && !has(last + 1))?;
        let fill = trail.fills().find(|fill| fill.bit == last)?;
        Some(fill.time.saturating_add(self.pattern.after.within?.ticks()))
    }
}

#[inline]
fn is_set(words: &[Word], bit: usize, bits: impl Fn(Word) -> u64) -> bool {
    bits(words[bit / WIDTH]) >> (bit % WIDTH) & 1 == 1
}

/// The set bits of `word`, the highest first.
#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = word.checked_ilog2()?;
        word ^= 1 << bit;
        Some(bit as usize)
    })
}
