//! The point masses of a mixture.

use mirate_numerics::Column;
use mirate_numerics::simd::{self, Select, Simd, SimdBase, rows, splat};

/// Keeps the logarithm finite where no candidate has the target's level.
const LEAST_MASS: f32 = 1e-30;

/// The weight of the candidates that have the target's level.
pub(super) struct CopiedMass<'a> {
    weights: &'a [Column],
    candidates: &'a [Column],
    level: &'a Column,
    mass: Column,
}

impl<'a> CopiedMass<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        weights: &'a [Column],
        candidates: &'a [Column],
        level: &'a Column,
    ) -> Self {
        let mut copied = Self {
            weights,
            candidates,
            level,
            mass: Column::filled(LEAST_MASS),
        };
        for candidate in 0..weights.len() {
            for row in rows(simd) {
                let share = copied.share(simd, candidate, row);
                copied.mass.add(simd, row, share);
            }
        }
        copied
    }

    /// Its logarithm, before the weights were normalised.
    #[inline(always)]
    pub fn log_term<S: Simd>(&self, simd: S, normaliser: &Column) -> Column {
        let mut term = *normaliser;
        for row in rows(simd) {
            term.add(simd, row, simd::ln(simd, self.mass.load(simd, row)));
        }
        term
    }

    /// Writes the derivative of the log score by each logit, given the posterior of all copies.
    #[inline(always)]
    pub fn write_gradient<S: Simd>(&self, simd: S, posterior: &Column, gradient: &mut [Column]) {
        for row in rows(simd) {
            let factor = posterior.load(simd, row) / self.mass.load(simd, row);
            for (candidate, gradient) in gradient.iter_mut().enumerate() {
                let prior = self.weights[candidate].load(simd, row);
                gradient.store(simd, row, self.share(simd, candidate, row) * factor - prior);
            }
        }
    }

    #[inline(always)]
    fn share<S: Simd>(&self, simd: S, candidate: usize, row: usize) -> S::f32s {
        let is_right = self.candidates[candidate]
            .load(simd, row)
            .simd_eq(self.level.load(simd, row));
        is_right.select(self.weights[candidate].load(simd, row), splat(simd, 0.0))
    }
}
