//! How much a minibatch fit works.

use mirate_numerics::ROWS;

use crate::{ByEffort, Field, Setting, Settings};

/// Steps over which the rate rises to its peak, unless that is over a quarter of all.
const WARM_UP_STEPS: usize = 40;

/// The most times that a default schedule draws each training patch, on average.
const MAX_EPOCHS: ByEffort<usize> = ByEffort::new(3, 6, 12);

/// A small training set is split into at least this many steps, by smaller batches.
const MIN_STEPS: usize = 600;

/// How much a minibatch fit works. The rate falls linearly to zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// Patches in all steps together.
    pub patches: usize,
    /// Patches in one step; rounded up to whole blocks.
    pub batch: usize,
    /// The peak learning rate.
    pub rate: f32,
}

impl Schedule {
    /// The blocks in one step.
    pub(crate) fn blocks(self) -> usize {
        self.batch.div_ceil(ROWS)
    }

    pub(super) fn steps(self) -> usize {
        self.patches.div_ceil(self.blocks() * ROWS)
    }

    pub(super) fn rate_at(self, step: usize) -> f32 {
        let warm_up_steps = WARM_UP_STEPS.min(self.steps().div_ceil(4));
        let warm_up = ((step + 1) as f32 / warm_up_steps as f32).min(1.0);
        let decay = 1.0 - step as f32 / self.steps() as f32;
        self.rate * warm_up * decay
    }

    /// The schedule, cut down to at most `limit` patches.
    pub(crate) fn limited(self, limit: usize) -> Self {
        let patches = self.patches.min(limit);
        Self {
            patches,
            batch: self.batch.min(patches / MIN_STEPS).max(1),
            rate: self.rate,
        }
    }
}

impl<R> ByEffort<R> {
    /// Cuts each recipe's schedule down to what `available` different patches can teach.
    pub(crate) fn limit_schedules(
        mut self,
        available: usize,
        schedule_of: fn(&mut R) -> &mut Schedule,
    ) -> Self {
        for (recipe, epochs) in [
            (&mut self.quick, MAX_EPOCHS.quick),
            (&mut self.standard, MAX_EPOCHS.standard),
            (&mut self.thorough, MAX_EPOCHS.thorough),
        ] {
            let schedule = schedule_of(recipe);
            *schedule = schedule.limited(epochs * available);
        }
        self
    }
}

impl Settings for Schedule {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        vec![
            Setting::count(Setting::PATCHES, &mut self.patches, 1000..=100_000_000_000),
            Setting::count("batch", &mut self.batch, 1..=16_384),
            Setting::new("rate", Field::Rate(&mut self.rate)),
        ]
    }
}
