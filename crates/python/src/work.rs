//! Long work off the interpreter's thread, which stays free to report progress and see Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use mirate_analysis::{Error, Interrupted, Progress};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);

/// The number of threads, 0 for all cores, and what to call with the stage and the share of it done.
#[derive(FromPyObject)]
pub struct Work<'py>(u16, Bound<'py, PyAny>);

#[derive(Default)]
struct Watch {
    /// The name of the stage, the units done and their total.
    stage: Mutex<(String, f64, f64)>,
    cancelled: AtomicBool,
    finished: AtomicBool,
}

impl<'py> Work<'py> {
    pub fn py(&self) -> Python<'py> {
        self.1.py()
    }

    /// Runs `job` without the GIL, on a pool of its own: a shared pool would not survive a fork.
    pub fn run<T: Send>(
        self,
        job: impl FnOnce(&dyn Progress) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.0.into())
            .build();
        let (pool, watch, caller) = (
            pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?,
            Watch::default(),
            thread::current(),
        );
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                let result = pool.install(|| job(&watch));
                watch.finished.store(true, Ordering::Release);
                caller.unpark();
                result
            });
            let mut watched = Ok(());
            while watched.is_ok()
                && !watch.finished.load(Ordering::Acquire)
                && !worker.is_finished()
            {
                self.py().detach(|| thread::park_timeout(POLL));
                let (stage, done, total) = watch.stage().clone();
                watched = self
                    .py()
                    .check_signals()
                    .and_then(|()| self.1.call1((stage, (done / total).min(1.0))).map(drop));
            }
            watch.cancelled.store(true, Ordering::Relaxed);
            let result = self
                .py()
                .detach(|| worker.join())
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            watched.and_then(|()| result.map_err(crate::exception))
        })
    }
}

impl Watch {
    fn stage(&self) -> MutexGuard<'_, (String, f64, f64)> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Watch {
    fn begin(&self, stage: &str, total: f64) {
        *self.stage() = (stage.into(), 0.0, total);
    }

    fn advance(&self, units: f64) -> Result<(), Interrupted> {
        self.stage().1 += units;
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Interrupted)
        } else {
            Ok(())
        }
    }
}
