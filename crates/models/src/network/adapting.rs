//! Learning from an image while scoring it.
//!
//! After scoring each block of an image, the scorer takes one Adam step on it, and predicts with a
//! running mean of the weights, which is steadier than the last. That takes a second pass forwards,
//! but predicting and learning with the same weights loses 0.01 bit. A pixel's weights thus depend on
//! earlier pixels alone, so the scores still make a valid code.

use mirate_core::{Block, Mixture, Scorer};
use mirate_numerics::optimize::Adam;

use super::Network;
use super::pass::Pass;
use crate::minibatch::clipped_step;

/// A short memory follows the image more closely.
const MOMENTUM: f32 = 0.5;

/// After this many steps the learning rate falls as 1/√steps, down to a share of itself.
const STEPS_AT_FULL_RATE: f32 = 200.0;
const LEAST_RATE: f32 = 0.5;

/// The share of the latest weights in their running mean: at first, and in the end.
const FIRST_AVERAGING_RATE: f32 = 1.0 / 4.0;
const LAST_AVERAGING_RATE: f32 = 1.0 / 12.0;

pub(super) struct AdaptingScorer<'a> {
    fitted: &'a Network,
    pass: Pass<'a>,
    /// Made at the first step, which a small image never reaches.
    learner: Option<Learner>,
}

impl<'a> AdaptingScorer<'a> {
    pub fn new(fitted: &'a Network) -> Self {
        Self {
            fitted,
            pass: Pass::new(&fitted.inputs, fitted.shape),
            learner: None,
        }
    }
}

impl Scorer for AdaptingScorer<'_> {
    fn predict(&mut self, block: &Block) -> &Mixture {
        let weights = match &self.learner {
            Some(learner) => &learner.averaged,
            None => &self.fitted.parameters,
        };
        self.pass.predict(weights, block)
    }

    fn learn(&mut self, block: &Block) {
        let rate = self.fitted.adaptation;
        if rate > 0.0 {
            let learner = self
                .learner
                .get_or_insert_with(|| Learner::new(self.fitted));
            learner.step(&mut self.pass, block, rate);
        }
    }
}

struct Learner {
    latest: Vec<f32>,
    averaged: Vec<f32>,
    gradient: Vec<f32>,
    adam: Adam,
    steps: f32,
}

impl Learner {
    fn new(fitted: &Network) -> Self {
        Self {
            latest: fitted.parameters.clone(),
            averaged: fitted.parameters.clone(),
            gradient: vec![0.0; fitted.parameters.len()],
            steps: 0.0,
            adam: Adam::resume(fitted.mean_square.clone(), MOMENTUM),
        }
    }

    /// `pass` holds the inputs of `block`.
    fn step(&mut self, pass: &mut Pass, block: &Block, rate: f32) {
        self.steps += 1.0;
        let youth = (STEPS_AT_FULL_RATE / self.steps).min(1.0);
        let rate = rate * youth.sqrt().max(LEAST_RATE);
        let averaging_rate = (FIRST_AVERAGING_RATE * youth).max(LAST_AVERAGING_RATE);
        self.gradient.fill(0.0);
        pass.run_layers(&self.latest, block);
        pass.add_gradient(&self.latest, block, &mut self.gradient);
        clipped_step(
            &mut self.adam,
            &mut self.latest,
            &self.gradient,
            block.len,
            rate,
        );
        for (averaged, latest) in self.averaged.iter_mut().zip(&self.latest) {
            *averaged += averaging_rate * (latest - *averaged);
        }
    }
}
