//! The marginal that a config asks for, of the pixels at which one stencil is complete.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mirate_analysis::steps::Marginal;
use mirate_core::{Extent, Seed, Stencil};
use mirate_data::{Dataset, LevelCounts, Patches};

use crate::Job;
use crate::config::MarginalKind;

/// The pixels that go into the paper's histogram, and at most this many for each test patch.
const JACKKNIFE_PIXELS: usize = 1_000_000;
const JACKKNIFE_PIXELS_PER_PATCH: usize = 10;

/// Makes the marginal of each job on one dataset, and keeps what jobs have in common.
pub(crate) struct Marginals<'a> {
    pub dataset: &'a Dataset,
    kind: MarginalKind,
    stencil: Stencil,
    extent: Extent,
    pixels: OnceCell<Patches<'a>>,
    /// The latest jackknife, with its seed and its number of pixels.
    jackknife: RefCell<Option<(Seed, usize, Rc<Marginal>)>>,
    of_targets: OnceCell<Rc<Marginal>>,
    of_patches: OnceCell<Rc<Marginal>>,
}

impl<'a> Marginals<'a> {
    /// `filter_radius` is that of a pre-whitening filter which the dataset has yet to go through.
    pub fn new(
        dataset: &'a Dataset,
        kind: MarginalKind,
        stencil: &Stencil,
        filter_radius: usize,
    ) -> Self {
        let Extent { up, left, right } = stencil.extent();
        Self {
            dataset,
            kind,
            stencil: stencil.clone(),
            extent: Extent {
                up: up + filter_radius,
                left: left + filter_radius,
                right: right + filter_radius,
            },
            pixels: OnceCell::new(),
            jackknife: RefCell::new(None),
            of_targets: OnceCell::new(),
            of_patches: OnceCell::new(),
        }
    }

    /// A conditional model is held against the histogram of its targets, and a joint model against
    /// that of all pixels in its patches.
    pub fn of(&self, job: &Job, seed: Seed) -> Rc<Marginal> {
        let selection = || self.dataset.select(self.extent);
        let exact = |counts| Rc::new(Marginal::exact(self.dataset, Arc::new(counts)));
        if self.kind == MarginalKind::Jackknife {
            self.jackknife(
                JACKKNIFE_PIXELS.min(JACKKNIFE_PIXELS_PER_PATCH * job.test),
                seed,
            )
        } else if job.method.is_joint() {
            let count = || exact(LevelCounts::of_patches(&selection(), &self.stencil));
            self.of_patches.get_or_init(count).clone()
        } else {
            let count = || exact(LevelCounts::of_targets(&selection()));
            self.of_targets.get_or_init(count).clone()
        }
    }

    fn jackknife(&self, count: usize, seed: Seed) -> Rc<Marginal> {
        let mut latest = self.jackknife.borrow_mut();
        latest.take_if(|(old_seed, old_count, _)| *old_seed != seed || *old_count != count);
        let pixels = self
            .pixels
            .get_or_init(|| Patches::new(&self.dataset.select(self.extent), 1));
        let draw = || {
            (
                seed,
                count,
                Rc::new(Marginal::jackknife(pixels, count, seed)),
            )
        };
        let (_, _, marginal) = latest.get_or_insert_with(draw);
        marginal.clone()
    }
}
