//! Which cases are fitted to, and which are held out.

use foldhash::HashMap;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Labels};

/// A label with fewer cases gets its exact share of the held-out ones, lest it get none. The other
/// labels are left to chance, as the intervals assume.
const FEW_CASES: usize = 100;

/// How held-out cases are chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// At random.
    #[default]
    Random,
    /// The cases that start last. Without times, the last in the input.
    Time,
    /// Whole groups at random, given the group of each case.
    Groups(Vec<u32>),
}

/// Two sets of cases, each in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// The cases to learn from.
    pub fitted: Vec<usize>,
    /// The cases to measure on.
    pub held_out: Vec<usize>,
}

impl Split {
    /// What the split is called in results.
    pub fn name(&self) -> &'static str {
        match self {
            Split::Random => "random",
            Split::Time => "time",
            Split::Groups(_) => "group",
        }
    }

    /// Holds out about `share` of the cases.
    pub fn apply(&self, data: &Dataset, labels: &Labels, share: f64, seed: u64) -> Parts {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let quota =
            |cases: usize| ((cases as f64 * share).round() as usize).min(cases.saturating_sub(1));
        let mut is_held = vec![false; data.len()];
        let mut hold = |cases: &[usize]| cases.iter().for_each(|&case| is_held[case] = true);
        match self {
            Split::Random => {
                let (mut pools, common): (Vec<_>, Vec<_>) = (by_label(labels, 0..data.len())
                    .into_iter())
                .partition(|cases| cases.len() < FEW_CASES);
                pools.push(common.concat());
                for mut cases in pools {
                    let quota = quota(cases.len());
                    hold(cases.partial_shuffle(&mut random, quota).0);
                }
            }
            Split::Time => {
                let mut cases: Vec<usize> = (0..data.len()).collect();
                cases.sort_by_key(|&case| data.sequence(case).times.and_then(<[_]>::first));
                hold(&cases[cases.len() - quota(cases.len())..]);
            }
            Split::Groups(of_case) => {
                let mut members: HashMap<u32, Vec<usize>> = HashMap::default();
                of_case
                    .iter()
                    .enumerate()
                    .for_each(|(case, &group)| members.entry(group).or_default().push(case));
                let mut groups: Vec<_> = members.into_values().collect();
                groups.sort_unstable();
                groups.shuffle(&mut random);
                let (mut held, quota) = (0, quota(data.len()));
                for group in &groups {
                    // A group is taken if that comes nearer the quota, or if it is the first that fits at all.
                    if 2 * held + group.len() <= 2 * quota
                        || (held == 0 && 2 * group.len() <= data.len())
                    {
                        hold(group);
                        held += group.len();
                    }
                }
            }
        }
        let (held_out, fitted) = (0..data.len()).partition(|&case| is_held[case]);
        Parts { fitted, held_out }
    }
}

fn by_label(labels: &Labels, cases: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); labels.names.len()];
    cases.into_iter().for_each(|case| groups[labels.of_case[case].index()].push(case));
    groups
}

/// At most about `most` of `cases`. Common labels are thinned first, so rare ones keep every case.
pub(super) fn sample(labels: &Labels, cases: &[usize], most: usize, seed: u64) -> Vec<usize> {
    if cases.len() <= most {
        return cases.to_vec();
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut groups = by_label(labels, cases.iter().copied());
    groups.sort_by_key(Vec::len);
    let mut chosen = Vec::with_capacity(most);
    let count = groups.len();
    for (index, group) in groups.iter_mut().enumerate() {
        let fair_share = ((most - chosen.len()) / (count - index)).min(group.len());
        chosen.extend_from_slice(group.partial_shuffle(&mut random, fair_share).0);
    }
    chosen.sort_unstable();
    chosen
}

/// Each of `cases` as many times as its weight says, to within one, where the mean weight is 1.
pub(super) fn resample(cases: &[usize], weights: &[f64]) -> Vec<usize> {
    let scale = cases.len() as f64 / cases.iter().map(|&case| weights[case]).sum::<f64>();
    let mut due = 0.5;
    let copies = cases.iter().flat_map(|&case| {
        due += weights[case] * scale;
        let copies = due as usize;
        due -= copies as f64;
        std::iter::repeat_n(case, copies)
    });
    copies.collect()
}
