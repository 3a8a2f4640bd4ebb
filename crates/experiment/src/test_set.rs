//! The pixels that one division's models are scored on. They are the same for every stencil.

use mirate_analysis::steps::{ChannelNoise, Evaluation, PixelModel, TestPatches};
use mirate_core::{Extent, PatchSource, Seed, Silent, Stencil};
use mirate_data::{Patches, Selection};
use mirate_estimators::Total;

use crate::config::MarginalKind;
use crate::marginals::{Entropy, Marginals};
use crate::material::{Division, Material};
use crate::units::{ByUnit, Units, add_to};
use crate::{Error, Job};

/// The test pixels of one division that are complete within one extent.
pub(crate) struct TestSet<'a> {
    pub division: &'a Division,
    units: &'a Units,
    /// Those pixels before any pre-whitening.
    originals: Selection<'a>,
    /// The extent less the filter's radius, since whitened images lack their rim already.
    whitened_extent: Extent,
    marginals: Marginals<'a>,
    /// Those of the images before the filter, if there is one.
    unfiltered_marginals: Option<Marginals<'a>>,
    patches_by_unit: Vec<(usize, Patches<'a>)>,
    noise: Option<&'a ChannelNoise>,
    /// In all its pixels.
    noise_by_unit: ByUnit,
}

/// Test patches from every unit, in proportion to its pixels.
pub(crate) struct PatchSample(Vec<UnitSample>);

struct UnitSample {
    unit: usize,
    /// How many patches it stands for. Whole blocks are drawn, so it holds more.
    share: f64,
    patches: TestPatches,
}

/// What a test found, in nats.
#[derive(Default)]
pub(crate) struct Scores {
    pub log_score: ByUnit,
    /// Of the images that the model saw.
    pub modelled: Entropy,
    /// Of the same pixels before any pre-whitening.
    pub original: Entropy,
    /// That of their noise, or empty if it is unknown.
    pub noise: ByUnit,
}

impl<'a> TestSet<'a> {
    /// `filter_radius` is that of the filter which the division's images have been through.
    pub fn new(
        material: &'a Material,
        division: &'a Division,
        marginal: MarginalKind,
        extent: Extent,
        filter_radius: usize,
    ) -> Self {
        let whitened_extent = Extent {
            up: extent.up - filter_radius,
            left: extent.left - filter_radius,
            right: extent.right - filter_radius,
        };
        let units = &material.units;
        let modelled = division.select(&division.test, whitened_extent);
        let originals = material.select(&division.test, extent);
        let unfiltered = || Marginals::new(&material.dataset, &originals, units, marginal);
        let mut patches_by_unit = Vec::new();
        for (unit, regions) in units.deal(&division.test) {
            let patches = Patches::new(&division.select(&regions, whitened_extent), 1);
            if patches.available() > 0 {
                patches_by_unit.push((unit, patches));
            }
        }
        let mut test_set = Self {
            division,
            units,
            noise: material.noise.as_ref(),
            noise_by_unit: ByUnit::new(),
            marginals: Marginals::new(&division.dataset, &modelled, units, marginal),
            unfiltered_marginals: (filter_radius > 0).then(unfiltered),
            originals,
            whitened_extent,
            patches_by_unit,
        };
        test_set.noise_by_unit = test_set.noise_in(&test_set.originals);
        test_set
    }

    fn noise_in(&self, originals: &Selection) -> ByUnit {
        let marginals = self
            .unfiltered_marginals
            .as_ref()
            .unwrap_or(&self.marginals);
        self.noise
            .map(|noise| marginals.noise_by_unit(originals, noise))
            .unwrap_or_default()
    }

    /// The number of pixels.
    pub fn count(&self) -> usize {
        let units = self.patches_by_unit.iter();
        units.map(|(_, patches)| patches.available()).sum()
    }

    /// Draws about `count` patches. Where their targets are does not depend on the stencil.
    pub fn draw_patches(&self, stencil: &Stencil, count: usize, seed: Seed) -> PatchSample {
        let rate = count as f64 / self.count() as f64;
        let mut samples = Vec::new();
        for (unit, patches) in &self.patches_by_unit {
            let share = rate * patches.available() as f64;
            let seed = seed.index(*unit as u64);
            samples.push(UnitSample {
                unit: *unit,
                share,
                patches: TestPatches::draw(patches, stencil, share as usize, seed),
            });
        }
        PatchSample(samples)
    }

    /// Scores scattered patches. `score` gives the log scores of one unit's.
    pub fn score_patches(
        &self,
        job: &Job,
        sample: &PatchSample,
        entropy_seed: Seed,
        score: impl Fn(&TestPatches) -> Vec<Total>,
    ) -> Scores {
        let mut log_score = ByUnit::new();
        for drawn in &sample.0 {
            let sum: Total = score(&drawn.patches).into_iter().sum();
            let weighted = Total {
                nats: sum.nats / sum.pixels * drawn.share,
                pixels: drawn.share,
            };
            log_score.insert(drawn.unit, weighted);
        }
        let count = sample.0.iter().map(|drawn| drawn.share).sum();
        let entropy =
            |marginals: &Marginals| marginals.entropy_of_patches(job, count, entropy_seed);
        let original = self.unfiltered_marginals.as_ref().map(entropy);
        Scores::new(
            log_score,
            entropy(&self.marginals),
            original,
            self.noise_by_unit.clone(),
        )
    }

    /// Rows with about `count` pixels, before any pre-whitening.
    pub fn draw_rows(&self, count: usize, seed: Seed) -> Selection<'a> {
        self.originals.sample(count, 0, seed)
    }

    /// Scores those rows in raster order, as `estimate` does.
    pub fn score_rows(
        &self,
        job: &Job,
        rows: Selection<'a>,
        entropy_seed: Seed,
        model: &PixelModel,
    ) -> Result<Scores, Error> {
        let kind = job.method.kind().expect("the model is a conditional one");
        let unfiltered = self.unfiltered_marginals.as_ref();
        let original =
            unfiltered.map(|marginals| marginals.entropy_of_rows(job, &rows, entropy_seed));

        let noise = self.noise_in(&rows);

        let rows = rows.moved_to(&self.division.dataset.images, self.whitened_extent);
        let modelled = self.marginals.entropy_of_rows(job, &rows, entropy_seed);
        let mut evaluation = Evaluation::new(rows, &self.marginals.of(job, entropy_seed));
        evaluation.score(kind, |_| model, &Silent)?;
        let log_score = self.units.sum(evaluation.log_score_parts(kind));
        Ok(Scores::new(log_score, modelled, original, noise))
    }
}

impl Scores {
    /// Takes in the scores of another division.
    pub fn absorb(&mut self, other: Self) {
        add_to(&mut self.log_score, other.log_score);
        self.modelled.absorb(other.modelled);
        self.original.absorb(other.original);
        add_to(&mut self.noise, other.noise);
    }

    /// Without a filter, the modelled images are the originals.
    fn new(log_score: ByUnit, modelled: Entropy, original: Option<Entropy>, noise: ByUnit) -> Self {
        Self {
            log_score,
            noise,
            original: original.unwrap_or_else(|| modelled.clone()),
            modelled,
        }
    }
}
