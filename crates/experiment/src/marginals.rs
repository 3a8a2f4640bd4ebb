//! The marginal that a config asks for, and the entropy that it gives some test pixels.

use std::sync::{Arc, Mutex, PoisonError};

use mirate_analysis::steps::{ChannelNoise, Evaluation, Marginal};
use mirate_core::Seed;
use mirate_data::{Dataset, LevelCounts, Patches, Selection};
use mirate_estimators::Total;

use crate::config::MarginalKind;
use crate::units::{ByUnit, Units, add_to};
use crate::{Job, Shape};

/// The pixels that go into the paper's histogram, and at most this many for each test patch.
const JACKKNIFE_PIXELS: usize = 1_000_000;
const JACKKNIFE_PIXELS_PER_PATCH: usize = 10;

/// Makes the marginal of each job on one dataset, and keeps what jobs have in common.
pub(crate) struct Marginals<'a> {
    dataset: &'a Dataset,
    units: &'a Units,
    /// The complete pixels of both folds.
    selection: Selection<'a>,
    of_targets: Arc<Marginal>,
    /// Errors need this of every job, although the other marginals give only a mean.
    test_entropy_by_unit: ByUnit,
    /// Present if the config asks for the jackknife.
    jackknife_pixels: Option<Patches<'a>>,
    latest: Mutex<Option<(Request, Arc<Marginal>)>>,
}

/// The entropy of a pixel, once for each of some test pixels.
#[derive(Clone, Default)]
pub(crate) struct Entropy {
    pub total: Total,
    /// How it varies between the units.
    pub by_unit: ByUnit,
}

/// All that a job's marginal depends on.
#[derive(PartialEq)]
struct Request {
    /// That of a joint model.
    shape: Option<Shape>,
    jackknife_count: usize,
    seed: Seed,
}

impl<'a> Marginals<'a> {
    /// The marginals for the pixels of `test`, which lie in `dataset`.
    pub fn new(
        dataset: &'a Dataset,
        test: &Selection,
        units: &'a Units,
        kind: MarginalKind,
    ) -> Self {
        let selection = dataset.select(test.extent());
        let counts = Arc::new(LevelCounts::of_targets(&selection));
        let of_targets = Arc::new(Marginal::exact(dataset, counts));
        let is_jackknife = kind == MarginalKind::Jackknife;
        Self {
            dataset,
            units,
            test_entropy_by_unit: entropy_by_unit(test, &of_targets, units),
            of_targets,
            jackknife_pixels: is_jackknife.then(|| Patches::new(&selection, 1)),
            selection,
            latest: Mutex::new(None),
        }
    }

    /// The entropy that goes with `count` scattered patches: that of all pixels.
    pub fn entropy_of_patches(&self, job: &Job, count: f64, seed: Seed) -> Entropy {
        let entropy = self.of(job, seed).capped_entropy(self.dataset);
        Entropy {
            total: Total {
                nats: entropy * count,
                pixels: count,
            },
            by_unit: self.test_entropy_by_unit.clone(),
        }
    }

    /// The entropy of the very rows that are scored, so that the luck of their draw cancels.
    pub fn entropy_of_rows(&self, job: &Job, rows: &Selection, seed: Seed) -> Entropy {
        let by_unit = entropy_by_unit(rows, &self.of(job, seed), self.units);
        Entropy {
            total: by_unit.values().copied().sum(),
            by_unit: entropy_by_unit(rows, &self.of_targets, self.units),
        }
    }

    /// The entropy of the noise in some pixels, to go with theirs.
    pub fn noise_by_unit(&self, pixels: &Selection, noise: &ChannelNoise) -> ByUnit {
        let mut evaluation = Evaluation::new(pixels.clone(), &self.of_targets);
        evaluation.count_noise(noise);
        self.units.sum(evaluation.noise_parts())
    }

    /// A conditional model is held against the histogram of its targets, and a joint model against
    /// that of all pixels in its patches.
    pub fn of(&self, job: &Job, seed: Seed) -> Arc<Marginal> {
        let request = Request {
            shape: job.method.is_joint().then(|| job.shape.clone()),
            jackknife_count: JACKKNIFE_PIXELS.min(JACKKNIFE_PIXELS_PER_PATCH * job.test),
            seed,
        };
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let marginal = match latest.take() {
            Some((earlier, marginal)) if earlier == request => marginal,
            _ => self.make(&request),
        };
        *latest = Some((request, marginal.clone()));
        marginal
    }

    fn make(&self, request: &Request) -> Arc<Marginal> {
        if let Some(pixels) = &self.jackknife_pixels {
            return Arc::new(Marginal::jackknife(
                pixels,
                request.jackknife_count,
                request.seed,
            ));
        }
        let Some(shape) = &request.shape else {
            return self.of_targets.clone();
        };
        let counts = LevelCounts::of_patches(&self.selection, &shape.stencil());
        Arc::new(Marginal::exact(self.dataset, Arc::new(counts)))
    }
}

impl Entropy {
    /// Takes in that of other pixels.
    pub fn absorb(&mut self, other: Self) {
        self.total += other.total;
        add_to(&mut self.by_unit, other.by_unit);
    }
}

fn entropy_by_unit(pixels: &Selection, marginal: &Marginal, units: &Units) -> ByUnit {
    units.sum(Evaluation::new(pixels.clone(), marginal).entropy_parts())
}
