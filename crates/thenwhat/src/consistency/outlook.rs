//! What the rest of a negative case contains, which says early that a prefix leads nowhere.

use foldhash::HashMap;

use super::cases::Case;
use crate::data::Event;

/// How many positive cases are compared with the negatives.
pub const GUIDES: usize = 4;

/// What the rest of some negative case is known to contain.
#[derive(Clone, Copy)]
pub struct Outlook {
    /// All words of this many of the positives' events, so a base needs more to get out of it.
    pub universal: u32,
    /// The rest of each guide from this place on, so no base that goes on from there can serve.
    pub guides: [u32; GUIDES],
}

impl Outlook {
    /// That of no case at all.
    const EMPTY: Self = Self { universal: 0, guides: [u32::MAX; GUIDES] };

    /// The outlook from each place of each of `negatives`. The first `positives` are the guides.
    pub fn table(positives: &[Case], negatives: &[Case]) -> Vec<Vec<Self>> {
        // For each event of the positives, the latest round of the alphabet that has had it.
        let events = positives.iter().flat_map(|case| case.sequence.events);
        let (mut rounds, mut round): (HashMap<Event, usize>, _) =
            (events.map(|&event| (event, 0)).collect(), 0);
        let table = negatives.iter().map(|negative| {
            let mut outlook = Self::EMPTY;
            outlook
                .guides
                .iter_mut()
                .zip(positives)
                .for_each(|(place, guide)| *place = guide.len() as u32);
            let (mut places, mut seen) = (vec![outlook; negative.len() + 1], 0);
            round += 1;
            for moment in negative.sequence.moments().collect::<Vec<_>>().into_iter().rev() {
                for (place, guide) in outlook.guides.iter_mut().zip(positives) {
                    let last = guide.sequence.events[..*place as usize].last();
                    *place -= u32::from(last.is_some_and(|last| moment.events.contains(last)));
                }
                for event in moment.events {
                    let latest =
                        rounds.get_mut(event).map(|latest| std::mem::replace(latest, round));
                    seen += usize::from(latest.is_some_and(|latest| latest < round));
                }
                if seen == rounds.len() {
                    (outlook.universal, seen, round) = (outlook.universal + 1, 0, round + 1);
                }
                places[moment.position] = outlook;
            }
            places
        });
        table.collect()
    }
}
