//! What every fit returns.

use mirate_core::{Interrupted, Progress};

/// A model, and how its fit went.
///
/// A fit is a fixed amount of work, so to reach its limit is no fault: any model gives a valid bound.
#[derive(Clone, Debug)]
pub struct Fitted<M> {
    /// The best model found.
    pub model: M,
    /// The scores along the way.
    pub trace: Vec<Step>,
}

/// One point of a fit. Scores are mean log-likelihoods in nats.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The training patches evaluated so far, counted once for each pass.
    pub patches: usize,
    /// The score on training patches.
    pub training: f64,
    /// The score on validation patches, if it was measured.
    pub validation: Option<f64>,
}

impl<M> Fitted<M> {
    /// The same fit with its model converted.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Fitted<N> {
        Fitted {
            model: convert(self.model),
            trace: self.trace,
        }
    }
}

/// Reports a fit's one unit of work, however early the fit ends.
pub(crate) struct Meter<'a> {
    progress: &'a dyn Progress,
    reported: f64,
}

impl<'a> Meter<'a> {
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self {
            progress,
            reported: 0.0,
        }
    }

    pub fn reach(&mut self, share: f64) -> Result<(), Interrupted> {
        let fresh = (share.min(1.0) - self.reported).max(0.0);
        self.reported += fresh;
        self.progress.advance(fresh)
    }
}
