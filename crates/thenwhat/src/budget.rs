//! Limits on long work: a deadline, cancellation, and a way to report progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

type Progress = dyn Fn(&str, f64) + Send + Sync;

/// How long a computation may run, and who hears of its progress.
///
/// The default has no limit. Parallel work runs on the current rayon pool.
#[derive(Clone, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
    progress: Option<Arc<Progress>>,
}

impl Budget {
    /// Stops work once `limit` has passed, counting from now.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Stops work once `flag` is set, as a signal handler or another thread may do.
    pub fn with_cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = flag;
        self
    }

    /// Calls `receiver` now and then with the name of a stage and the share of it that is done.
    pub fn with_progress(mut self, receiver: impl Fn(&str, f64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(receiver));
        self
    }

    /// Whether work should stop, for either reason. Costs one reading of the clock.
    pub fn is_spent(&self) -> bool {
        self.is_cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether the cancel flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Tells the receiver, if there is one, that `share` (0 to 1) of `stage` is done.
    pub fn report(&self, stage: &str, share: f64) {
        if let Some(receiver) = &self.progress {
            receiver(stage, share);
        }
    }
}
