//! Long work with the GIL released, open to Ctrl-C, and safe after a fork.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use thenwhat::Budget;

use crate::convert::value_error;

const POLL: Duration = Duration::from_millis(50);
/// Work that ends sooner than this shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);

/// The last pool, with its process and the threads asked for. It is locked only under the GIL,
/// so a fork never finds it locked.
static POOL: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);

/// How a call runs: `thenwhat._running.Running`.
#[derive(FromPyObject)]
pub struct Running<'py> {
    /// Zero means one for each core.
    threads: usize,
    seconds: Option<f64>,
    /// Called with a stage and the share of it that is done, and with `None` at the end.
    show: Bound<'py, PyAny>,
}

impl Running<'_> {
    /// Runs `work` on a pool while this thread watches for signals and shows progress.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Budget) -> PyResult<T> + Send) -> PyResult<T> {
        let (py, started) = (self.show.py(), Instant::now());
        let (cancelled, progress) = (Arc::new(AtomicBool::new(false)), Arc::new(Mutex::new(None)));
        let latest = progress.clone();
        let budget = self.budget()?.with_cancel_flag(cancelled.clone()).with_progress(
            move |stage, share| {
                *latest.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some((stage.to_owned(), share));
            },
        );
        let (pool, show) = (self.pool()?, self.show.as_unbound());
        let mut is_shown = false;
        let mut tick = || {
            let latest = progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
            Python::attach(|py| {
                py.check_signals()?;
                if let Some(latest) = latest.filter(|_| started.elapsed() > QUIET_TIME) {
                    is_shown = true;
                    show.call1(py, (latest,))?;
                }
                Ok::<(), PyErr>(())
            })
        };
        let result = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                scope.spawn(move |_| drop(sender.send(work(&budget))));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Timeout) => {
                            tick().inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?
                        }
                        // The sender is lost only to a panic, which the scope then passes on.
                        done => return done.map_err(value_error)?,
                    }
                }
            })
        });
        if is_shown {
            self.show.call1((py.None(),))?;
        }
        result
    }

    /// Runs `work` on this thread, for work that calls back into Python. Signals are seen each
    /// time that it reports progress.
    pub fn run_here<T: Send>(
        &self,
        work: impl FnOnce(&Budget) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (cancelled, (sender, raised)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let budget =
            self.budget()?.with_cancel_flag(cancelled.clone()).with_progress(move |_, _| {
                if let Err(error) = Python::attach(|py| py.check_signals()) {
                    cancelled.store(true, Ordering::Relaxed);
                    drop(sender.send(error));
                }
            });
        let result = self.show.py().detach(|| work(&budget));
        raised.try_recv().map_or(result, Err)
    }

    fn budget(&self) -> PyResult<Budget> {
        let limit =
            self.seconds.map(Duration::try_from_secs_f64).transpose().map_err(value_error)?;
        Ok(limit.map_or_else(Budget::default, |limit| Budget::default().with_time_limit(limit)))
    }

    fn pool(&self) -> PyResult<Arc<ThreadPool>> {
        let (mut last, process) =
            (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        match last.take() {
            Some((owner, threads, pool)) if (owner, threads) == (process, self.threads) => {
                return Ok(last.insert((owner, threads, pool)).2.clone());
            }
            // The threads of a parent's pool do not exist here, so they cannot be told to stop.
            Some((owner, _, pool)) if owner != process => std::mem::forget(pool),
            _ => {}
        }
        let pool =
            ThreadPoolBuilder::new().num_threads(self.threads).build().map_err(value_error)?;
        Ok(last.insert((process, self.threads, Arc::new(pool))).2.clone())
    }
}
