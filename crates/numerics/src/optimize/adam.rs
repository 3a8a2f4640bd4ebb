//! Adam: steps along the running mean of the gradient, over its running root mean square.

use crate::vectorized;

const SQUARE_DECAY: f32 = 0.99;
/// Added to each squared slope, so that a slope of zero never divides.
const SQUARE_FLOOR: f32 = 1e-16;

/// The running moments of a gradient.
#[derive(Clone, Debug)]
pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,
    momentum: f32,
    /// The weight that the zeros at the start still have in `mean` and `square`.
    unfilled: [f32; 2],
}

impl Adam {
    /// An optimiser of `size` parameters that has seen no gradient.
    pub fn new(size: usize) -> Self {
        Self {
            mean: vec![0.0; size],
            square: vec![0.0; size],
            momentum: 0.9,
            unfilled: [1.0; 2],
        }
    }

    /// An optimiser that already knows the typical squared slopes, so its first steps are not wild.
    pub fn resume(mean_square: Vec<f32>, momentum: f32) -> Self {
        Self {
            mean: vec![0.0; mean_square.len()],
            square: mean_square,
            momentum,
            unfilled: [0.0; 2],
        }
    }

    /// The running mean of each squared slope.
    pub fn mean_square(&self) -> Vec<f32> {
        self.square
            .iter()
            .map(|square| square / (1.0 - self.unfilled[1]))
            .collect()
    }

    /// Moves `parameters` up `scale · gradient`, each by about `rate` at most.
    pub fn step(&mut self, parameters: &mut [f32], gradient: &[f32], scale: f32, rate: f32) {
        self.unfilled = [
            self.unfilled[0] * self.momentum,
            self.unfilled[1] * SQUARE_DECAY,
        ];
        let rate = rate * (1.0 - self.unfilled[1]).sqrt() / (1.0 - self.unfilled[0]);
        let fresh = 1.0 - self.momentum;
        let moments = self.mean.iter_mut().zip(&mut self.square);
        vectorized!(_simd => {
            for ((parameter, slope), (mean, square)) in parameters.iter_mut().zip(gradient).zip(moments) {
                let slope = slope * scale;
                *mean += fresh * (slope + SQUARE_FLOOR - *mean);
                *square += (1.0 - SQUARE_DECAY) * (slope * slope + SQUARE_FLOOR - *square);
                *parameter += rate * *mean / square.sqrt();
            }
        });
    }
}
