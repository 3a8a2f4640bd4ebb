//! The steps that `estimate`, `compare` and `fit` share: load, plan, split and pick a transform.
//!
//! A study of several sets makes each choice once for all, so that their figures compare.

use mirate_core::{Extent, Progress};
use mirate_data::{Dataset, Fold, Index, Multichannel, Region, Selection, SlightNoise};
use mirate_formats::Source;

use super::choice::{Chooser, judge};
use super::plan::Plan;
use super::probe::Probe;
use super::{Channel, Set};
use crate::settings::budget::Budget;
use crate::{Error, ModelKind, Options};

/// Sets of images that are ready for fitting.
pub(crate) struct Study<'a> {
    pub sets: Vec<Set>,
    pub plan: Plan,
    pub options: &'a Options,
    pub budget: Budget,
    /// The most pixels that a fold is trained on, where sets must be treated alike.
    training_limit: Option<usize>,
}

pub(crate) fn load(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Multichannel, Error> {
    load_one_of(sources, 0, 1, options, progress)
}

/// Loads the set that has the given number. More than two sets share the memory of two.
pub(crate) fn load_one_of(
    sources: &[Source],
    number: usize,
    sets: usize,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Multichannel, Error> {
    options.check()?;
    let grouping = options.groups.of_set(number, sets)?;
    let slight_noise = SlightNoise::kept_if(!options.noise.is_empty());
    let index = Index::with(sources, &options.read, slight_noise, progress)?;
    let extent = Extent::radius(options.largest_radius());
    let budget = 2 * Dataset::DEFAULT_BUDGET / sets.max(2);
    let mut dataset = Multichannel::load(index, budget, extent, options.root_seed(), progress)?;
    if let Some(grouping) = grouping {
        dataset.label(&grouping)?;
    }
    Ok(dataset)
}

impl<'a> Study<'a> {
    pub fn new(
        datasets: Vec<Multichannel>,
        options: &'a Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Self::split(datasets, options, progress)?.transformed(progress)
    }

    /// Plans and splits, and leaves the values as stored.
    pub fn split(
        datasets: Vec<Multichannel>,
        options: &'a Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.begin("splitting", 1.0);
        let channels = datasets[0].channels.len();
        if let Some(other) = datasets
            .iter()
            .find(|other| other.channels.len() != channels)
        {
            return Err(Error::ChannelCount {
                model: channels,
                images: other.channels.len(),
            });
        }
        let mut plan = Plan::new(&datasets, options)?;
        let count = datasets.len();
        let mut sets = Vec::new();
        for (number, images) in datasets.into_iter().enumerate() {
            let noise = options.noise_of_set(number, count)?;
            sets.push(Set::new(images, noise, plan.extent(), options.root_seed())?);
        }
        if sets.iter().any(|set| set.folds.overlapping) {
            plan.keep_small_models();
        }
        for channel in sets.iter().filter_map(|set| set.channels().last()) {
            let folds = channel.folds;
            let available = channel
                .select(&folds.folds[0].training, plan.extent())
                .count();
            plan.drop_memorisers(folds.recurrence, |planned| {
                let planned = planned.reading(&channel.dataset.earlier);
                planned.optimism(options.effort, available, folds.recurrence)
            });
        }
        progress.advance(1.0)?;
        Ok(Self {
            sets,
            plan,
            options,
            budget: Budget {
                effort: options.effort,
                channels,
                is_apart: false,
            },
            training_limit: None,
        })
    }

    /// Chooses the cells and the transform, and gives them to every set.
    pub fn transformed(mut self, progress: &dyn Progress) -> Result<Self, Error> {
        progress.begin("choosing the transform", 1.0);
        let (transform, layout) = self.chooser().choose(self.options.transform.fixed())?;
        for set in &mut self.sets {
            *set = set.with_images(set.images.under(transform, layout)?);
        }
        progress.advance(1.0)?;
        Ok(self)
    }

    fn chooser(&self) -> Chooser<'_> {
        let seed = self.options.root_seed().child("probe");
        let mut probes = Vec::new();
        for set in &self.sets {
            for channel in set.images.sampled_channels() {
                let counts = set.counts[channel].clone();
                probes.push(Probe::new(
                    &set.images,
                    channel,
                    counts,
                    self.plan.radius,
                    seed,
                ));
            }
        }
        let kinds: Vec<ModelKind> = self
            .plan
            .models
            .iter()
            .map(|planned| planned.kind)
            .collect();
        Chooser {
            probes,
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
    pub fn training<'s>(&self, channel: Channel<'s>, fold: &Fold) -> Selection<'s> {
        let all = channel.select(&fold.training, self.plan.extent());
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

fn training_area(fold: &Fold) -> usize {
    fold.training.iter().map(Region::area).sum()
}
