//! Passes: searches that propose one candidate at a time and know nothing of oracles.

use super::Places;

/// A search whose next candidate depends only on the answers so far.
pub trait Pass: Clone {
    /// Roughly the share of its candidates that show the failure.
    const HIT_RATE: f64;

    /// What to test next, or `None` at the end.
    fn candidate(&self) -> Option<Places>;

    /// Takes in whether the candidate showed the failure.
    fn record(&mut self, shows: bool);
}

/// The next candidate of `pass`, then those that may follow it, the likeliest first.
pub fn likely_candidates<P: Pass>(pass: &P) -> impl Iterator<Item = Places> {
    // A future is worked out only when its turn comes, since most never get one.
    let mut futures = vec![(1.0, pass.clone(), None)];
    std::iter::from_fn(move || {
        loop {
            let likeliest =
                (0..futures.len()).min_by(|&a, &b| f64::total_cmp(&futures[b].0, &futures[a].0))?;
            let (chance, mut pass, answer) = futures.remove(likeliest);
            if let Some(shows) = answer {
                pass.record(shows);
            }
            if let Some(candidate) = pass.candidate() {
                futures.push((chance * P::HIT_RATE, pass.clone(), Some(true)));
                futures.push((chance * (1.0 - P::HIT_RATE), pass, Some(false)));
                return Some(candidate);
            }
        }
    })
}
