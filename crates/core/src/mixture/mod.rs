//! The one-dimensional mixture that a conditional model predicts, and how it is scored.
//!
//! For dithered blocks the components are normal, and the score is the density at the target.
//! For cell centres they are logistic, and the score is the probability of the target's cell over
//! its width, with the two end cells open to infinity. Point masses at the levels of a block's
//! candidates can join them.

mod copies;
mod logistic;
#[cfg(test)]
mod tests;

use std::f32::consts::TAU;

use mirate_numerics::simd::{self, Simd, SimdFloat, rows, softmax_rows};
use mirate_numerics::{Column, vectorized};
use rand::{Rng, RngExt};
use rand_distr::{Open01, StandardNormal};

use crate::{Block, BlockCells};
use copies::CopiedMass;
use logistic::CellMass;

/// A mixture for each row of a block, with one column for each component.
#[derive(Clone, Debug)]
pub struct Mixture {
    /// The log weights, up to a constant.
    pub logits: Vec<Column>,
    /// The centres.
    pub means: Vec<Column>,
    /// The logarithms of the standard deviations, or of the logistic scales.
    pub log_scales: Vec<Column>,
    /// The log weight of each candidate level, up to the same constant.
    pub copies: Vec<Column>,
}

/// What a mixture draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draw {
    /// A value of the working variable.
    Value(f32),
    /// A level that is copied.
    Level(u16),
}

impl Mixture {
    /// Equal components of mean 0 and scale 1.
    pub fn new(components: usize) -> Self {
        Self::with_copies(components, 0)
    }

    /// The same, and as much weight on each of some candidates.
    pub fn with_copies(components: usize, candidates: usize) -> Self {
        let zeros = Column::zeros(components);
        Self {
            logits: zeros.clone(),
            means: zeros.clone(),
            log_scales: zeros,
            copies: Column::zeros(candidates),
        }
    }

    /// The log score of each target, as a density of the working variable.
    pub fn score(&self, block: &Block) -> Column {
        match &block.cells {
            None => vectorized!(simd => self.log_density(simd, block.target())),
            Some(_) => self.score_cells(
                block,
                &mut Self::with_copies(self.logits.len(), self.copies.len()),
            ),
        }
    }

    /// [`score`](Self::score) for cells. Each field of `gradient` gets the derivative by that field.
    pub fn score_cells(&self, block: &Block, gradient: &mut Self) -> Column {
        let cells = block.cells.as_ref().expect("the block has cells");
        vectorized!(simd => self.log_cell_density(simd, block, cells, gradient))
    }

    /// A random draw from the mixture in one row of a block.
    pub fn sample(&self, block: &Block, row: usize, rng: &mut impl Rng) -> Draw {
        let component = self.random_component(row, rng);
        if let Some(candidate) = component.checked_sub(self.logits.len()) {
            return Draw::Level(block.candidates()[candidate][row] as u16);
        }
        let noise = match block.cells {
            None => rng.sample(StandardNormal),
            Some(_) => (1.0 / rng.sample::<f64, _>(Open01) - 1.0).ln() as f32,
        };
        Draw::Value(self.means[component][row] + noise * self.log_scales[component][row].exp())
    }

    /// The copies are numbered after the components.
    fn random_component(&self, row: usize, rng: &mut impl Rng) -> usize {
        let logits = self
            .logits
            .iter()
            .chain(&self.copies)
            .map(|column| column[row]);
        let peak = logits.clone().fold(f32::MIN, f32::max);
        let weights = logits.map(|logit| (logit - peak).exp());
        let mut remaining = rng.random::<f32>() * weights.clone().sum::<f32>();
        for (component, weight) in weights.enumerate() {
            remaining -= weight;
            if remaining < 0.0 {
                return component;
            }
        }
        self.logits.len() - 1
    }

    #[inline(always)]
    fn log_density<S: Simd>(&self, simd: S, target: &Column) -> Column {
        let mut terms = self.logits.clone();
        let mut normaliser = Column::ZERO;
        softmax_rows(simd, &mut terms, &mut normaliser);
        for (k, term) in terms.iter_mut().enumerate() {
            let logits = &self.logits[k];
            let means = &self.means[k];
            let log_scales = &self.log_scales[k];
            for row in rows(simd) {
                let log_scale = log_scales.load(simd, row);
                let miss = target.load(simd, row) - means.load(simd, row);
                let z = miss * simd::exp(simd, -log_scale);
                let log_weight = logits.load(simd, row) - normaliser.load(simd, row);
                let log_peak = log_weight - log_scale - 0.5 * TAU.ln();
                term.store(simd, row, (z * z).mul_add(-0.5, log_peak));
            }
        }
        let mut score = Column::ZERO;
        softmax_rows(simd, &mut terms, &mut score);
        score
    }

    #[inline(always)]
    fn log_cell_density<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        cells: &BlockCells,
        gradient: &mut Self,
    ) -> Column {
        let centres = block.target();
        let mut weights = [&self.logits[..], &self.copies].concat();
        let mut normaliser = Column::ZERO;
        softmax_rows(simd, &mut weights, &mut normaliser);
        let (prior, of_copies) = weights.split_at(self.logits.len());

        // Each component on its own. `gradient.logits` holds its weighted log mass for now.
        for k in 0..prior.len() {
            for row in rows(simd) {
                let inverse_scale = simd::exp(simd, -self.log_scales[k].load(simd, row));
                let miss = centres.load(simd, row) - self.means[k].load(simd, row);
                let width = cells.width.load(simd, row) * inverse_scale;
                let end = cells.end.load(simd, row);
                let mass = CellMass::new(simd, miss * inverse_scale, width, end);
                gradient.logits[k].store(simd, row, self.logits[k].load(simd, row) + mass.log);
                gradient.means[k].store(simd, row, -mass.by_centre * inverse_scale);
                gradient.log_scales[k].store(simd, row, -mass.by_log_stretch);
            }
        }

        // The mixture's gradient is each component's, weighted by its posterior.
        let mut score = Column::ZERO;
        if of_copies.is_empty() {
            softmax_rows(simd, &mut gradient.logits, &mut score);
        } else {
            // All copies together are one more component.
            let copied = CopiedMass::new(simd, of_copies, block.candidates(), &cells.level);
            gradient.logits.push(copied.log_term(simd, &normaliser));
            softmax_rows(simd, &mut gradient.logits, &mut score);
            let posterior = gradient.logits.remove(prior.len());
            copied.write_gradient(simd, &posterior, &mut gradient.copies);
        }
        for (k, prior) in prior.iter().enumerate() {
            for row in rows(simd) {
                let posterior = gradient.logits[k].load(simd, row);
                gradient.logits[k].store(simd, row, posterior - prior.load(simd, row));
                for column in [&mut gradient.means[k], &mut gradient.log_scales[k]] {
                    column.store(simd, row, column.load(simd, row) * posterior);
                }
            }
        }
        for row in rows(simd) {
            let log_width = simd::ln(simd, cells.width.load(simd, row));
            score.add(simd, row, -normaliser.load(simd, row) - log_width);
        }
        score
    }
}
