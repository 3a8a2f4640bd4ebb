//! Weighted least squares at each target, on the earlier pixels around it.
//!
//! With x a pixel's neighbours and t its value, each less the mean of the left and upper pixel in its channel:
//!
//! ```text
//! β = argmin Σ w (t − βᵀx)² + ridge ‖β‖²,    w = decay^(|rows| + |columns|) / (floor² + mean x² + share · t²)
//! ```
//!
//! The sums run down the columns and then along the row, and each lane of a vector solves one target.

use std::ops::Range;

use mirate_core::{Lag, PlaneOffset, Reading, Stencil, Surroundings};
use mirate_numerics::simd::{Select, Simd, SimdBase, SimdFloat, WIDEST_VECTOR, splat};
use mirate_numerics::vectorized;

use super::Run;
use super::column_sums::{CHUNK, ColumnSums, DECAY, ROWS, ROWS_ABOVE, SIDE};
use super::least_squares::{least_squares, regression};
use crate::sample::window::{Reach, Window};

/// How far it reads to the right, with the neighbours of those pixels.
pub(in crate::sample) const REACH: usize = SIDE + 2;

/// The share of t² in a pixel's energy.
const TARGET_SHARE: f32 = 0.3;

/// The weight of a flat pixel that every fit starts with, so that no sum is empty.
const PRIOR_WEIGHT: f32 = 1e-3;

const LEFT: Lag = (0, -1);
const ABOVE: Lag = (-1, 0);

/// The regressors in earlier planes, of which the nearer planes have more.
const CHANNEL_LAGS: [Lag; 6] = [(0, 0), LEFT, (-1, -1), (-1, 1), (0, 1), (1, 0)];
const SLICE_LAGS: [Lag; 7] = [(0, 0), LEFT, ABOVE, (0, 1), (1, 0), (-1, -1), (-1, 1)];

/// No regressor lies farther above or to the left.
const FARTHEST_LAG: i32 = 2;

/// Where the fit's errors are reported.
const ERROR_LAGS: [Lag; 6] = [LEFT, ABOVE, (-1, -1), (-1, 1), (0, -2), (-2, 0)];

#[derive(Debug)]
pub(super) struct LocalFit {
    /// The target's plane is the last.
    planes: Vec<Regressors>,
    /// The number of regressors, and one for t.
    size: usize,
    /// For each product of two variables, then for w and for the decay alone.
    column_sums: Vec<ColumnSums>,
}

/// The variables from one plane. In the target's, the last is t.
#[derive(Debug)]
struct Regressors {
    window: Window,
    lags: Vec<Lag>,
    /// Where each lag lies in the window, counted from the farthest.
    steps: Vec<usize>,
}

impl LocalFit {
    pub fn new(earlier: &[PlaneOffset]) -> Self {
        let mut planes = Vec::new();
        for &plane in earlier {
            let lags = match (plane.channels, plane.slices) {
                (1, 0) => &CHANNEL_LAGS[..],
                (2, 0) => &CHANNEL_LAGS[..3],
                (0, 1) => &SLICE_LAGS,
                (0, 2) => &SLICE_LAGS[..3],
                (..=4, _) => &[(0, 0)],
                _ => continue,
            };
            planes.push(Regressors::new(plane, lags.to_vec()));
        }
        // The upper pixel says nothing that the left one does not, once their mean is taken off.
        let mut own = Stencil::nearest(if earlier.is_empty() { 12 } else { 10 }).lags();
        own.retain(|&lag| lag != ABOVE);
        planes.push(Regressors::new(PlaneOffset::OWN, own));
        let size: usize = planes.iter().map(|plane| plane.lags.len()).sum();

        Self {
            planes,
            size,
            column_sums: vec![ColumnSums::ZERO; size * (size + 1) / 2 + 2],
        }
    }

    /// Writes the predictions, errors and spreads. A prediction is NaN if it has nothing to start from.
    pub fn predict(&mut self, run: &Run, surroundings: &mut Surroundings) {
        let cells = &run.plane.cells;
        let floor = 0.5 * cells[cells.len() / 2].width();
        for done in (0..run.columns.len()).step_by(CHUNK) {
            let count = CHUNK.min(run.columns.len() - done);
            let start = run.columns.start + done;
            let padded = start..start + count.next_multiple_of(WIDEST_VECTOR);
            for regressors in &mut self.planes {
                regressors.read(run, &padded);
            }
            vectorized!(simd => {
                self.sum_columns(simd, count, floor);
                self.solve(simd, count, floor, run.first + done, surroundings);
            });
        }
    }

    #[inline(always)]
    fn sum_columns<S: Simd>(&mut self, simd: S, count: usize, floor: f32) {
        let zero = splat(simd, 0.0);
        let mut variables = vec![zero; self.size];
        let mut by_row = vec![[zero; ROWS]; self.size];
        for at in (0..count + 2 * SIDE).step_by(S::f32s::LEN) {
            let mut decays = [zero; ROWS];
            let mut weights = [zero; ROWS];
            let mut decay = 1.0;
            for up in 0..ROWS {
                let lag = (-(up as i32), at as i32 - SIDE as i32);
                decays[up] = self.load_variables(simd, lag, &mut variables) * decay;
                weights[up] = decays[up] / energy(simd, &variables, floor);
                decay *= DECAY;
                for (rows, &variable) in by_row.iter_mut().zip(&variables) {
                    rows[up] = variable;
                }
            }
            let (products, totals) = self
                .column_sums
                .split_at_mut(self.size * (self.size + 1) / 2);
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
            totals[0].set::<S>(at, &weights, &ones);
            totals[1].set::<S>(at, &decays, &ones);
        }
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        count: usize,
        floor: f32,
        first: usize,
        surroundings: &mut Surroundings,
    ) {
        let zero = splat(simd, 0.0);
        let mut sums = vec![zero; self.column_sums.len()];
        let mut beta = vec![zero; self.size];
        let mut variables = vec![zero; self.size];

        let own = self.own_window();
        for at in (0..count).step_by(S::f32s::LEN) {
            for (sum, columns) in sums.iter_mut().zip(&self.column_sums) {
                *sum = columns.along_row(simd, at);
            }
            let (products, totals) = sums.split_at_mut(self.size * (self.size + 1) / 2);
            let squared_errors = least_squares(simd, products, &mut beta);
            let weight = totals[0] + PRIOR_WEIGHT / (floor * floor);
            let patches = first + at..first + count.min(at + S::f32s::LEN);
            let [spread, size, ..] = &mut surroundings.spreads;
            store::<S>(
                ((squared_errors + PRIOR_WEIGHT) / weight).sqrt(),
                &mut spread[patches.clone()],
            );
            store::<S>(
                ((totals[1] + PRIOR_WEIGHT) / weight).sqrt(),
                &mut size[patches.clone()],
            );

            let here = (0, at as i32);
            self.load_variables(simd, here, &mut variables);
            let [fitted, of_parity] = &mut surroundings.predictions;
            store::<S>(
                base(simd, own, here) + regression(simd, &beta, &variables),
                &mut fitted[patches.clone()],
            );
            store::<S>(
                mean_of_parity(simd, own, at as i32),
                &mut of_parity[patches.clone()],
            );
            for (errors, (down, across)) in surroundings.errors.iter_mut().zip(ERROR_LAGS) {
                let presence =
                    self.load_variables(simd, (down, at as i32 + across), &mut variables);
                let error = variables[self.size - 1] - regression(simd, &beta, &variables);
                store::<S>(error * presence, &mut errors[patches.clone()]);
            }
        }
    }

    #[inline(always)]
    fn own_window(&self) -> &Window {
        &self.planes[self.planes.len() - 1].window
    }

    /// Loads x and t of the pixels from a place on, with 0 for what is missing. Returns 1 where t is
    /// present, and else 0.
    #[inline(always)]
    fn load_variables<S: Simd>(
        &self,
        simd: S,
        (row, column): Lag,
        variables: &mut [S::f32s],
    ) -> S::f32s {
        let zero = splat(simd, 0.0);
        let place = (row, column);
        let own_base = base(simd, self.own_window(), place);
        let mut variables = variables.iter_mut();
        let mut latest = zero;
        for Regressors { window, steps, .. } in &self.planes {
            let base = if window.plane.channels == 0 {
                own_base
            } else {
                base(simd, window, place)
            };
            let values = window.from(row - FARTHEST_LAG, column - FARTHEST_LAG);
            for (&step, variable) in steps.iter().zip(&mut variables) {
                latest = S::f32s::from_slice(simd, &values[step..step + S::f32s::LEN]) - base;
                *variable = latest.simd_eq(latest).select(latest, zero);
            }
        }
        latest.simd_eq(latest).select(splat(simd, 1.0), zero)
    }
}

impl Regressors {
    fn read(&mut self, run: &Run, columns: &Range<usize>) {
        self.window
            .read(run.plane, run.row, columns, Reading::Centres);
        let span = self.window.span();
        let step = |&(row, column): &Lag| {
            (row + FARTHEST_LAG) as usize * span + (column + FARTHEST_LAG) as usize
        };
        self.steps.clear();
        self.steps.extend(self.lags.iter().map(step));
    }

    fn new(plane: PlaneOffset, lags: Vec<Lag>) -> Self {
        let down = usize::from(lags.iter().any(|&(row, _)| row > 0));
        let reach = Reach {
            up: ROWS_ABOVE + 2,
            down,
            left: REACH,
            right: REACH,
        };
        Self {
            window: Window::new(plane, reach),
            lags,
            steps: Vec::new(),
        }
    }
}

#[inline(always)]
fn energy<S: Simd>(simd: S, variables: &[S::f32s], floor: f32) -> S::f32s {
    let target = variables[variables.len() - 1];
    let mean_square =
        regression(simd, variables, variables) * ((variables.len() - 1) as f32).recip();
    (target * target).mul_add(TARGET_SHARE, mean_square + floor * floor)
}

/// The mean of the left and the upper pixel, or whichever is present.
#[inline(always)]
fn base<S: Simd>(simd: S, window: &Window, (row, column): Lag) -> S::f32s {
    let left = load(simd, window, (row, column - 1));
    let above = load(simd, window, (row - 1, column));
    (left.simd_eq(left).select(left, above) + above.simd_eq(above).select(above, left)) * 0.5
}

/// The mean of the earlier pixels nearby whose row and column are even steps away, as in a colour mosaic.
#[inline(always)]
fn mean_of_parity<S: Simd>(simd: S, window: &Window, column: i32) -> S::f32s {
    const STEPS: i32 = SIDE as i32 / 2;
    let zero = splat(simd, 0.0);
    let mut sum = zero;
    let mut count = zero;
    for up in 0..=ROWS_ABOVE as i32 / 2 {
        for across in -STEPS..if up == 0 { 0 } else { STEPS + 1 } {
            let value = load(simd, window, (-2 * up, column + 2 * across));
            let is_present = value.simd_eq(value);
            sum += is_present.select(value, zero);
            count += is_present.select(splat(simd, 1.0), zero);
        }
    }
    sum / count
}

#[inline(always)]
fn load<S: Simd>(simd: S, window: &Window, (row, column): Lag) -> S::f32s {
    S::f32s::from_slice(simd, &window.from(row, column)[..S::f32s::LEN])
}

/// Stores as many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(vector: S::f32s, values: &mut [f32]) {
    match values.len() == S::f32s::LEN {
        true => vector.store_slice(values),
        false => values.copy_from_slice(&vector.as_slice()[..values.len()]),
    }
}
