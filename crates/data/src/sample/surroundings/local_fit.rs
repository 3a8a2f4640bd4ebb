//! Weighted least squares at each target, on the earlier pixels around it.
//!
//! With the [`Variables`] x and t of each pixel:
//!
//! ```text
//! β = argmin Σ w (t − βᵀx)² + ridge ‖β‖²,    w = decay^(|rows| + |columns|) / (floor² + mean x² + share · t²)
//! ```
//!
//! The sums run down the columns and then along the row, and each lane of a vector solves one target.

use std::ops::Range;

use mirate_core::{Lag, Plane, PlaneOffset, Reading, Surroundings};
use mirate_numerics::simd::{Simd, SimdBase, SimdFloat, WIDEST_VECTOR, splat};
use mirate_numerics::vectorized;

use super::Run;
use super::column_sums::{ColumnSums, DECAY, ROWS, SIDE};
use super::least_squares::{least_squares, regression};
use super::site::{InFront, InRun, Site};
use super::variables::{ABOVE, LEFT, Variables};
use crate::sample::window::Cursors;

/// The share of t² in a pixel's energy.
const TARGET_SHARE: f32 = 0.3;

/// The weight of a flat pixel that every fit starts with, so that no sum is empty.
const PRIOR_WEIGHT: f32 = 1e-3;

/// Where the fit's errors are reported.
const ERROR_LAGS: [Lag; 6] = [LEFT, ABOVE, (-1, -1), (-1, 1), (0, -2), (-2, 0)];

/// Targets of a run that are solved together, with their sums in cache.
const CHUNK: usize = 112;

/// This puts the sums of different products in different cache sets.
const PADDING: usize = 8;

/// For runs of targets, and for a front of them.
pub(in crate::sample) type RunFit = LocalFit<{ CHUNK + 2 * SIDE + PADDING }>;
pub(in crate::sample) type FrontFit = LocalFit<{ InFront::RING * WIDEST_VECTOR + PADDING }>;

#[derive(Debug)]
pub(in crate::sample) struct LocalFit<const SPAN: usize> {
    variables: Variables,
    /// For each product of two variables, then for w and for the decay alone.
    column_sums: Vec<ColumnSums<SPAN>>,
}

/// The vectors that one kernel works in.
struct Scratch<S: Simd> {
    floor: f32,
    variables: Vec<S::f32s>,
    by_row: Vec<[S::f32s; ROWS]>,
    sums: Vec<S::f32s>,
    beta: Vec<S::f32s>,
}

impl RunFit {
    /// Writes the predictions, errors and spreads. A prediction is NaN if it has nothing to start from.
    pub fn predict(&mut self, run: &Run, surroundings: &mut Surroundings) {
        for done in (0..run.columns.len()).step_by(CHUNK) {
            let count = CHUNK.min(run.columns.len() - done);
            let start = run.columns.start + done;
            let padded = start..start + count.next_multiple_of(WIDEST_VECTOR);
            self.variables.read(|window| {
                window.read(run.plane, run.row, &padded, Reading::Centres);
            });
            let patches = run.first + done..run.first + done + count;
            vectorized!(simd => self.predict_chunk(simd, run.plane, patches, surroundings));
        }
    }

    #[inline(always)]
    fn predict_chunk<S: Simd>(
        &mut self,
        simd: S,
        plane: &Plane,
        patches: Range<usize>,
        surroundings: &mut Surroundings,
    ) {
        let mut scratch = self.scratch(simd, plane);
        for at in (0..patches.len() + 2 * SIDE).step_by(S::f32s::LEN) {
            self.sum_columns(simd, InRun(at), -(SIDE as i32), &mut scratch);
        }
        for at in (0..patches.len()).step_by(S::f32s::LEN) {
            let first = patches.start + at;
            let own = first..patches.end.min(first + S::f32s::LEN);
            self.solve(simd, InRun(at), &mut scratch, own, surroundings);
        }
    }
}

impl FrontFit {
    /// The same for the targets of a front at its next step, into the patches from `first` on.
    pub fn advance(
        &mut self,
        plane: &Plane,
        cursors: &Cursors,
        step: usize,
        first: usize,
        surroundings: &mut Surroundings,
    ) {
        self.variables.read(|window| window.slide(plane, cursors));
        vectorized!(simd => self.advance_lanes(simd, plane, step, first, surroundings));
    }

    #[inline(always)]
    fn advance_lanes<S: Simd>(
        &mut self,
        simd: S,
        plane: &Plane,
        step: usize,
        first: usize,
        surroundings: &mut Surroundings,
    ) {
        let mut scratch = self.scratch(simd, plane);
        for first_lane in (0..WIDEST_VECTOR).step_by(S::f32s::LEN) {
            let site = InFront { first_lane, step };
            // One column has come within reach, and one has gained its pixel in the targets' row.
            for across in [SIDE as i32, -1] {
                self.sum_columns(simd, site, across, &mut scratch);
            }
            let own = first + first_lane..first + first_lane + S::f32s::LEN;
            self.solve(simd, site, &mut scratch, own, surroundings);
        }
    }
}

impl<const SPAN: usize> LocalFit<SPAN> {
    pub fn new(earlier: &[PlaneOffset]) -> Self {
        let variables = Variables::new(earlier);
        let size = variables.count();
        Self {
            variables,
            column_sums: vec![ColumnSums::ZERO; size * (size + 1) / 2 + 2],
        }
    }

    #[inline(always)]
    fn scratch<S: Simd>(&self, simd: S, plane: &Plane) -> Scratch<S> {
        let zero = splat(simd, 0.0);
        let size = self.variables.count();
        Scratch {
            floor: 0.5 * plane.cells[plane.cells.len() / 2].width(),
            variables: vec![zero; size],
            by_row: vec![[zero; ROWS]; size],
            sums: vec![zero; self.column_sums.len()],
            beta: vec![zero; size],
        }
    }

    /// Sums down the column that lies `across` from each target.
    #[inline(always)]
    fn sum_columns<S: Simd>(
        &mut self,
        simd: S,
        site: impl Site,
        across: i32,
        scratch: &mut Scratch<S>,
    ) {
        let Scratch {
            floor,
            variables,
            by_row,
            ..
        } = scratch;
        let mut decays = [splat(simd, 0.0); ROWS];
        let mut weights = decays;
        let mut decay = 1.0;
        for up in 0..ROWS {
            let lag = (-(up as i32), across);
            decays[up] = self.variables.load(simd, site.in_window(), lag, variables) * decay;
            weights[up] = decays[up] / energy(simd, variables, *floor);
            decay *= DECAY;
            for (rows, &variable) in by_row.iter_mut().zip(variables.iter()) {
                rows[up] = variable;
            }
        }
        let at = site.in_sums(across);
        let (products, [of_weights, of_decays]) = split_totals(&mut self.column_sums);
        let mut products = products.iter_mut();
        for (number, first) in by_row.iter().enumerate() {
            let mut weighted = weights;
            for up in 0..ROWS {
                weighted[up] *= first[up];
            }
            for (second, sums) in by_row[number..].iter().zip(&mut products) {
                sums.set::<S>(at, &weighted, second);
            }
        }
        let ones = [splat(simd, 1.0); ROWS];
        of_weights.set::<S>(at, &weights, &ones);
        of_decays.set::<S>(at, &decays, &ones);
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        site: impl Site,
        scratch: &mut Scratch<S>,
        patches: Range<usize>,
        surroundings: &mut Surroundings,
    ) {
        let Scratch {
            floor,
            variables,
            sums,
            beta,
            ..
        } = scratch;
        for (sum, columns) in sums.iter_mut().zip(&self.column_sums) {
            *sum = columns.along_row(simd, site);
        }
        let (products, &mut [of_weights, of_decays]) = split_totals(sums);
        let squared_errors = least_squares(simd, products, beta);
        let weight = of_weights + PRIOR_WEIGHT / floor.powi(2);
        let [spread, size, ..] = &mut surroundings.spreads;
        for (sum, column) in [(squared_errors, spread), (of_decays, size)] {
            let root_mean = ((sum + PRIOR_WEIGHT) / weight).sqrt();
            store::<S>(root_mean, &mut column[patches.clone()]);
        }

        let at = site.in_window();
        self.variables.load(simd, at, (0, 0), variables);
        let prediction = self.variables.base(simd, at, (0, 0)) + regression(simd, beta, variables);
        let [fitted, of_parity] = &mut surroundings.predictions;
        store::<S>(prediction, &mut fitted[patches.clone()]);
        let mean = self.variables.mean_of_parity(simd, at);
        store::<S>(mean, &mut of_parity[patches.clone()]);

        for (errors, lag) in surroundings.errors.iter_mut().zip(ERROR_LAGS) {
            let presence = self.variables.load(simd, at, lag, variables);
            let error = variables[variables.len() - 1] - regression(simd, beta, variables);
            store::<S>(error * presence, &mut errors[patches.clone()]);
        }
    }
}

/// The sums of the products, and those of w and of the decay.
#[inline(always)]
fn split_totals<T>(sums: &mut [T]) -> (&mut [T], &mut [T; 2]) {
    sums.split_last_chunk_mut().expect("there are two totals")
}

#[inline(always)]
fn energy<S: Simd>(simd: S, variables: &[S::f32s], floor: f32) -> S::f32s {
    let target = variables[variables.len() - 1];
    let mean_square =
        regression(simd, variables, variables) * ((variables.len() - 1) as f32).recip();
    (target * target).mul_add(TARGET_SHARE, mean_square + floor * floor)
}

/// Stores as many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(vector: S::f32s, values: &mut [f32]) {
    match values.len() == S::f32s::LEN {
        true => vector.store_slice(values),
        false => values.copy_from_slice(&vector.as_slice()[..values.len()]),
    }
}
