//! The price of a pattern, in bits.
//!
//! The prices are the lengths of a prefix code. So a pattern that saves more bits on the labels
//! than it costs is unlikely to be an accident, however many patterns were tried.

use super::ladder;
use crate::data::{Dataset, Event};
use crate::pattern::{Link, Pattern};

/// To say that a step follows directly, over what a loose step costs.
pub(super) const DIRECT_BITS: f64 = 1.6;
/// To say that another step follows, and that it is loose.
const STEP_BITS: f64 = 1.45;
/// To say that the pattern has a position, a window or a deadline.
const EXTRA_BITS: f64 = 5.0;

pub(super) struct Code {
    step_bits: Vec<f64>,
}

impl Code {
    pub fn new(data: &Dataset, cases: &[usize]) -> Self {
        let mut counts = vec![0_u64; data.alphabet.len()];
        for &case in cases {
            data.sequence(case).events.iter().for_each(|event| counts[event.index()] += 1);
        }
        let events = counts.iter().sum::<u64>().max(1) as f64;
        let kinds = counts.iter().filter(|&&count| count > 0).count().max(1) as f64;
        // Half by frequency, so that common events are cheap, and half evenly, so that rare ones are not dear.
        let bits = |&count: &u64| STEP_BITS - libm::log2(0.5 * count as f64 / events + 0.5 / kinds);
        Self { step_bits: counts.iter().map(bits).collect() }
    }

    #[inline]
    pub fn step_bits(&self, event: Event) -> f64 {
        self.step_bits[event.index()]
    }

    /// Up to `most` events, commonest first.
    pub fn commonest(&self, most: usize) -> Vec<Event> {
        let mut events: Vec<Event> = (0..self.step_bits.len() as u32).map(Event).collect();
        events.sort_by(|&a, &b| self.step_bits(a).total_cmp(&self.step_bits(b)));
        events.truncate(most);
        events
    }

    pub fn position_bits(position: u32) -> f64 {
        EXTRA_BITS + libm::log2(f64::from(position) * f64::from(position + 1)).min(7.0)
    }

    pub fn bits(&self, pattern: &Pattern) -> f64 {
        let direct = pattern.steps.iter().filter(|step| step.link == Link::Next).count();
        pattern.mentioned().map(|&event| self.step_bits(event)).sum::<f64>()
            + direct as f64 * DIRECT_BITS
            + pattern.position.map_or(0.0, Self::position_bits)
            + pattern.spans().map(|span| EXTRA_BITS + ladder::bits(span)).sum::<f64>()
    }
}
