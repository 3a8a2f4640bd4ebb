//! The steps that `estimate`, `compare` and `fit` share: load, plan, split and pick a transform.
//!
//! A study of several sets makes each choice once for all, so that their figures compare.

use std::sync::Arc;

use mirate_core::{Extent, Progress};
use mirate_data::{
    CellLayout, Dataset, Fold, Folds, Index, LevelCounts, Region, Selection, TransformKind,
};
use mirate_formats::Source;

use super::choice::{Chooser, judge};
use super::plan::{Plan, Planned};
use super::probe::Probe;
use crate::evaluate::Marginal;
use crate::{Effort, Error, ModelKind, Options};

/// Sets of images that are ready for fitting.
pub(crate) struct Study<'a> {
    pub sets: Vec<Set>,
    pub plan: Plan,
    pub options: &'a Options,
    /// The most pixels that a fold is trained on, where sets must be treated alike.
    training_limit: Option<usize>,
}

/// One dataset under the study's transform.
pub(crate) struct Set {
    pub dataset: Dataset,
    pub folds: Arc<Folds>,
    pub marginal: Marginal,
    counts: Arc<LevelCounts>,
}

pub(crate) fn load(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Dataset, Error> {
    load_one_of(sources, 0, 1, options, progress)
}

/// Loads the set that has the given number. More than two sets share the memory of two.
pub(crate) fn load_one_of(
    sources: &[Source],
    number: usize,
    sets: usize,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Dataset, Error> {
    options.check()?;
    let grouping = options.groups.of_set(number, sets)?;
    let index = Index::new(sources, &options.read, progress)?;
    let extent = Extent::radius(options.largest_radius());
    let budget = 2 * Dataset::DEFAULT_BUDGET / sets.max(2);
    let mut dataset = Dataset::load(index, budget, extent, options.root_seed(), progress)?;
    if let Some(grouping) = grouping {
        dataset.label(&grouping)?;
    }
    Ok(dataset)
}

impl<'a> Study<'a> {
    pub fn new(
        datasets: Vec<Dataset>,
        options: &'a Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Self::split(datasets, options, progress)?.transformed(progress)
    }

    /// Plans and splits, and leaves the values as stored.
    pub fn split(
        datasets: Vec<Dataset>,
        options: &'a Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.begin("splitting", 1.0);
        let mut plan = Plan::new(&datasets, options)?;
        let split = |dataset| Set::new(dataset, plan.extent(), options);
        let sets: Vec<Set> = datasets.into_iter().map(split).collect::<Result<_, _>>()?;
        if sets.iter().any(|set| set.folds.overlapping) {
            plan.keep_small_models();
        }
        for set in &sets {
            let available = set
                .select(&set.folds.folds[0].training, plan.extent())
                .count();
            plan.drop_memorisers(set.folds.recurrence, |planned| {
                set.optimism(planned, options.effort, available)
            });
        }
        progress.advance(1.0)?;
        Ok(Self {
            sets,
            plan,
            options,
            training_limit: None,
        })
    }

    /// Chooses the cells and the transform, and gives them to every set.
    pub fn transformed(mut self, progress: &dyn Progress) -> Result<Self, Error> {
        progress.begin("choosing the transform", 1.0);
        let (transform, layout) = self.chooser().choose(self.options.transform.fixed())?;
        for set in &mut self.sets {
            *set = set.under(transform, layout)?;
        }
        progress.advance(1.0)?;
        Ok(self)
    }

    fn chooser(&self) -> Chooser<'_> {
        let seed = self.options.root_seed().child("probe");
        let probes = self
            .sets
            .iter()
            .map(|set| Probe::new(&set.dataset, set.counts.clone(), self.plan.radius, seed));
        let kinds: Vec<ModelKind> = self
            .plan
            .models
            .iter()
            .map(|planned| planned.kind)
            .collect();
        Chooser {
            probes: probes.collect(),
            judge: judge(&kinds),
        }
    }

    /// Thins the training pixels of each set to those of the smallest. A bound tightens with more
    /// training, and that must not pass for a difference between sets.
    pub fn equalise_training(&mut self) {
        let mean_of_folds =
            |set: &Set| set.folds.folds.iter().map(training_area).sum::<usize>() / 2;
        self.training_limit = self.sets.iter().map(mean_of_folds).min();
    }

    /// The pixels that a fold's models are fitted to.
    pub fn training<'s>(&self, set: &'s Set, fold: &Fold) -> Selection<'s> {
        let all = set.select(&fold.training, self.plan.extent());
        // The folds of one set differ a little in size, and that is no reason to thin one.
        let Some(limit) = self
            .training_limit
            .filter(|limit| all.area() > limit + limit / 2)
        else {
            return all;
        };
        let thinned = all.sample(limit, 0, self.options.root_seed().child("equal training"));
        if thinned.count() > 0 { thinned } else { all }
    }
}

impl Set {
    fn new(dataset: Dataset, extent: Extent, options: &Options) -> Result<Self, Error> {
        let folds = Folds::new(&dataset.images, extent, options.root_seed().child("folds"));
        let counts = Arc::new(LevelCounts::of_targets(&dataset.select(extent)));
        let set = Self {
            marginal: Marginal::exact(&dataset, counts.clone()),
            folds: Arc::new(folds),
            counts,
            dataset,
        };
        let is_empty = |regions: &[Region]| set.select(regions, extent).count() == 0;
        let is_unusable = |fold: &Fold| is_empty(&fold.training) || is_empty(&fold.validation);
        if set.folds.folds.iter().any(is_unusable) {
            return Err(Error::TooFewRows(set.dataset.images[0].id.clone()));
        }
        Ok(set)
    }

    /// The same images and folds under another transform.
    pub fn under(&self, transform: TransformKind, layout: CellLayout) -> Result<Self, Error> {
        let dataset = self.dataset.under(transform, layout)?;
        Ok(Self {
            marginal: Marginal::exact(&dataset, self.counts.clone()),
            folds: self.folds.clone(),
            counts: self.counts.clone(),
            dataset,
        })
    }

    /// The nats a pixel by which a model can score too well on content that the folds share. As in
    /// Akaike's criterion, that is its number of parameters over the number of different patches.
    pub(super) fn optimism(&self, planned: &Planned, effort: Effort, available: usize) -> f64 {
        let recipe = effort.recipe(planned.kind, &planned.stencil, available);
        recipe.parameters(planned.stencil.size()) as f64 * self.folds.recurrence
    }

    pub fn select(&self, regions: &[Region], extent: Extent) -> Selection<'_> {
        Selection::new(&self.dataset.images, regions.iter().cloned(), extent)
    }
}

fn training_area(fold: &Fold) -> usize {
    fold.training.iter().map(Region::area).sum()
}
