//! Learning one base from statistical queries (Angluin et al., Lemma 3 and Theorems 4 to 6).
//!
//! Take a prefix of the base, and look at the event just after its leftmost span. The base's next
//! event goes with the outcome there, and every other goes against it, so the base can be read
//! off one event at a time. Only averages are used, which makes label noise harmless.
//!
//! [`recover`] does this on a sample. [`learn_exact`] and [`learn_approximate`] are the paper's
//! algorithms, over any [`StatisticalOracle`], and [`Uniform`] has its formulas.
//!
//! ```
//! use thenwhat::statistical::{Options, recover};
//! use thenwhat::{Budget, Dataset};
//!
//! let data = Dataset::from_sequences([["a", "b"], ["b", "a"], ["a", "a"], ["b", "b"]])
//!     .with_labels(["no", "yes", "no", "no"]);
//! let recovered = recover(&data, "yes", &Options::default(), &Budget::default())?;
//! assert_eq!((recovered.base, recovered.error), (vec!["b".into(), "a".into()], 0.0));
//! # Ok::<(), thenwhat::statistical::RecoverError>(())
//! ```

mod oracle;
mod recover;
mod sample;
mod uniform;

pub use oracle::{Adversary, Exact, StatisticalOracle, learn_approximate, learn_exact};
pub use recover::{Bound, Options, RecoverError, Recovered, recover};
pub use sample::{Sample, Score};
pub use uniform::Uniform;
