//! Learning from an image while scoring it.
//!
//! After scoring each block of an image, the scorer takes one step along the gradient of that score.
//! A pixel's weights thus depend on earlier pixels alone, so the scores still make a valid code.

use mirate_core::{Block, Mixture, Scorer};
use mirate_numerics::optimize::{Optimiser, Shampoo};

use super::Network;
use super::pass::Pass;

/// A short memory follows the image more closely.
const MOMENTUM: f32 = 0.4;

/// The multiples of the rate for the first matrix, the residual ones and the last.
const FIRST_PACE: f32 = 1.0;
const RESIDUAL_PACE: f32 = 1.5;
const LAST_PACE: f32 = 0.15;

/// The rate rises over this many steps, as the curvature is still that of other images.
const WARM_UP_STEPS: f32 = 4.0;

/// After this many steps the learning rate falls as 1/√steps, down to a share of itself.
const STEPS_AT_FULL_RATE: f32 = 50.0;
const LEAST_RATE: f32 = 0.35;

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
            Some(learner) => &learner.weights,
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
    weights: Vec<f32>,
    gradient: Vec<f32>,
    optimiser: Shampoo,
    steps: f32,
}

impl Learner {
    fn new(fitted: &Network) -> Self {
        let mut paces = vec![RESIDUAL_PACE; 2 * fitted.shape.depth];
        paces.insert(0, FIRST_PACE);
        paces.push(LAST_PACE);
        Self {
            weights: fitted.parameters.clone(),
            gradient: vec![0.0; fitted.parameters.len()],
            optimiser: Shampoo::new(fitted.curvature.iter().cloned().zip(paces), MOMENTUM),
            steps: 0.0,
        }
    }

    /// `pass` has just predicted `block`.
    fn step(&mut self, pass: &mut Pass, block: &Block, rate: f32) {
        self.steps += 1.0;
        let warm_up = (self.steps / WARM_UP_STEPS).min(1.0);
        let decay = (STEPS_AT_FULL_RATE / self.steps)
            .sqrt()
            .clamp(LEAST_RATE, 1.0);
        let rate = rate * warm_up * decay;
        self.gradient.fill(0.0);
        pass.add_gradient(&self.weights, block, &mut self.gradient);
        self.optimiser
            .clipped_step(&mut self.weights, &self.gradient, block.len, rate);
    }
}
