//! Adam: steps along the running mean of the gradient, over its running root mean square.

use super::Optimiser;
use crate::vectorized;

const MOMENTUM: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
/// Added to both moments, so that a gradient of zero neither divides nor makes them subnormal.
const FLOOR: f32 = 1e-16;

/// The running moments of a gradient.
#[derive(Clone, Debug)]
pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,

    /// For bias correction: the weight that the zeros at the start still have in `mean`.
    mean_bias: f32,
    /// The same for `square`.
    square_bias: f32,
}

impl Adam {
    /// An optimiser of `size` parameters that has seen no gradient.
    pub fn new(size: usize) -> Self {
        Self {
            mean: vec![0.0; size],
            square: vec![0.0; size],

            mean_bias: 1.0,
            square_bias: 1.0,
        }
    }

    #[inline(always)]
    fn update(&mut self, parameters: &mut [f32], gradient: &[f32], scale: f32, rate: f32) {
        let entries = parameters.iter_mut().zip(gradient);
        let moments = self.mean.iter_mut().zip(&mut self.square);
        for ((parameter, gradient), (mean, square)) in entries.zip(moments) {
            let gradient = gradient * scale;
            *mean += (1.0 - MOMENTUM) * (gradient + FLOOR - *mean);
            *square += (1.0 - SQUARE_DECAY) * (gradient * gradient + FLOOR - *square);
            *parameter += rate * *mean / square.sqrt();
        }
    }
}

impl Optimiser for Adam {
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], scale: f32, rate: f32) {
        self.mean_bias *= MOMENTUM;
        self.square_bias *= SQUARE_DECAY;
        let corrected_rate = rate * (1.0 - self.square_bias).sqrt() / (1.0 - self.mean_bias);
        vectorized!(_simd => self.update(parameters, gradient, scale, corrected_rate));
    }
}
