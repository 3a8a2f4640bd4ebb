//! How long work reports to its caller, and how the caller stops it.

/// An observer of long work. It may be called from several threads.
pub trait Progress: Sync {
    /// A stage of `total` units of work starts.
    fn begin(&self, _stage: &str, _total: f64) {}

    /// More units of the stage are done. Returning an error stops the work.
    fn advance(&self, _units: f64) -> Result<(), Interrupted> {
        Ok(())
    }
}

/// An observer that shows nothing and never interrupts.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {}

/// The observer asked for the work to stop.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;
