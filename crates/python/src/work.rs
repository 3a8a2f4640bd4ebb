//! Long work off the interpreter's thread, which stays free to report progress and see Ctrl-C.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use mirate_analysis::{Error, Interrupted, Progress, pool_size};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::exception;

const POLL: Duration = Duration::from_millis(50);

/// How to run a job. It arrives as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Work<'py> {
    /// `None` for all cores.
    threads: Option<NonZeroUsize>,
    /// Called with the name of the stage and the share of it that is done.
    report: Bound<'py, PyAny>,
}

/// What the job and the interpreter's thread tell each other.
#[derive(Default)]
struct Shared {
    stage: Mutex<Stage>,
    cancelled: AtomicBool,
    finished: AtomicBool,
}

#[derive(Clone, Default)]
struct Stage {
    name: String,
    done: f64,
    total: f64,
}

impl<'py> Work<'py> {
    pub fn py(&self) -> Python<'py> {
        self.report.py()
    }

    /// Runs `job` without the GIL, on a pool of its own: a shared pool would not survive a fork.
    pub fn run<T: Send>(
        self,
        job: impl FnOnce(&dyn Progress) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(pool_size(self.threads))
            .build()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let shared = Shared::default();
        let interpreter = thread::current();
        let run_and_wake = || {
            let result = pool.install(|| job(&shared));
            shared.finished.store(true, Ordering::Release);
            interpreter.unpark();
            result
        };
        thread::scope(|scope| self.wait_for(scope.spawn(run_and_wake), &shared))
    }

    /// The worker's result, unless Ctrl-C or the callback raises first, which cancels the worker.
    fn wait_for<T: Send>(
        &self,
        worker: ScopedJoinHandle<Result<T, Error>>,
        shared: &Shared,
    ) -> PyResult<T> {
        let mut polled = Ok(());
        // A worker that panics ends without setting `finished`.
        while polled.is_ok() && !shared.finished.load(Ordering::Acquire) && !worker.is_finished() {
            polled = self.poll(shared);
        }
        shared.cancelled.store(true, Ordering::Relaxed);
        let joined = self.py().detach(|| worker.join());
        let result = joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        polled?;
        result.map_err(exception)
    }

    fn poll(&self, shared: &Shared) -> PyResult<()> {
        self.py().detach(|| thread::park_timeout(POLL));
        self.py().check_signals()?;
        let stage = shared.stage().clone();
        let share = (stage.done / stage.total).min(1.0);
        self.report.call1((stage.name, share))?;
        Ok(())
    }
}

impl Shared {
    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Shared {
    fn begin(&self, stage: &str, total: f64) {
        *self.stage() = Stage {
            name: stage.into(),
            done: 0.0,
            total,
        };
    }

    fn advance(&self, units: f64) -> Result<(), Interrupted> {
        self.stage().done += units;
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Interrupted)
        } else {
            Ok(())
        }
    }
}
