//! What the local fit regresses: x, a pixel's neighbours, and t, its value.
//!
//! Each is taken less the mean of the left and the upper pixel in its channel.

use mirate_core::{Lag, PlaneOffset, Stencil};
use mirate_numerics::simd::{Select, Simd, SimdBase, splat};

use super::column_sums::{ROWS_ABOVE, SIDE, load};
use crate::sample::window::{Reach, Window};

/// How far the fit reads to either side, with the neighbours of its pixels.
pub(in crate::sample) const REACH: usize = SIDE + FARTHEST_LAG as usize;

pub(super) const LEFT: Lag = (0, -1);
pub(super) const ABOVE: Lag = (-1, 0);

/// The regressors in earlier planes, of which the nearer planes have more.
const CHANNEL_LAGS: [Lag; 6] = [(0, 0), LEFT, (-1, -1), (-1, 1), (0, 1), (1, 0)];
const SLICE_LAGS: [Lag; 7] = [(0, 0), LEFT, ABOVE, (0, 1), (1, 0), (-1, -1), (-1, 1)];

/// No regressor lies farther above or to the side.
const FARTHEST_LAG: i32 = 2;

/// The variables around some targets. The target's plane is the last.
#[derive(Debug)]
pub(super) struct Variables(Vec<Regressors>);

/// The variables from one plane. In the target's, the last is t.
#[derive(Debug)]
struct Regressors {
    window: Window,
    lags: Vec<Lag>,
    /// Where each lag lies in the window, counted from the farthest.
    steps: Vec<usize>,
}

impl Variables {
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
        Self(planes)
    }

    /// The number of regressors, and one for t.
    pub fn count(&self) -> usize {
        self.0.iter().map(|plane| plane.lags.len()).sum()
    }

    /// Has `read` fill the window of each plane.
    pub fn read(&mut self, read: impl Fn(&mut Window)) {
        for Regressors {
            window,
            lags,
            steps,
        } in &mut self.0
        {
            read(window);
            let origin = window.position(-FARTHEST_LAG, -FARTHEST_LAG);
            let step = |&(row, column): &Lag| window.position(row, column) - origin;
            steps.clear();
            steps.extend(lags.iter().map(step));
        }
    }

    /// Loads x and t of the pixels at a lag from the targets that start `at` in the windows, with 0
    /// for what is missing. Returns 1 where t is present, and else 0.
    #[inline(always)]
    pub fn load<S: Simd>(
        &self,
        simd: S,
        at: usize,
        lag: Lag,
        variables: &mut [S::f32s],
    ) -> S::f32s {
        let zero = splat(simd, 0.0);
        let (row, column) = lag;
        let own_base = self.base(simd, at, lag);
        let mut variables = variables.iter_mut();
        let mut latest = zero;
        for Regressors { window, steps, .. } in &self.0 {
            let base = match window.plane.channels {
                0 => own_base,
                _ => base(simd, window, at, lag),
            };
            let values = &window.from(row - FARTHEST_LAG, column - FARTHEST_LAG)[at..];
            for (&step, variable) in steps.iter().zip(&mut variables) {
                latest = load(simd, values, step) - base;
                *variable = latest.simd_eq(latest).select(latest, zero);
            }
        }
        latest.simd_eq(latest).select(splat(simd, 1.0), zero)
    }

    /// What is taken off in the target's channel.
    #[inline(always)]
    pub fn base<S: Simd>(&self, simd: S, at: usize, lag: Lag) -> S::f32s {
        base(simd, self.own_window(), at, lag)
    }

    /// The mean of the earlier pixels nearby whose row and column are even steps away, as in a colour mosaic.
    #[inline(always)]
    pub fn mean_of_parity<S: Simd>(&self, simd: S, at: usize) -> S::f32s {
        const STEPS: i32 = SIDE as i32 / 2;
        let window = self.own_window();
        let zero = splat(simd, 0.0);
        let mut sum = zero;
        let mut count = zero;
        for up in 0..=ROWS_ABOVE as i32 / 2 {
            for across in -STEPS..if up == 0 { 0 } else { STEPS + 1 } {
                let value = load(simd, window.from(-2 * up, 2 * across), at);
                let is_present = value.simd_eq(value);
                sum += is_present.select(value, zero);
                count += is_present.select(splat(simd, 1.0), zero);
            }
        }
        sum / count
    }

    #[inline(always)]
    fn own_window(&self) -> &Window {
        &self.0[self.0.len() - 1].window
    }
}

impl Regressors {
    fn new(plane: PlaneOffset, lags: Vec<Lag>) -> Self {
        let reach = Reach {
            up: ROWS_ABOVE + FARTHEST_LAG as usize,
            down: usize::from(lags.iter().any(|&(row, _)| row > 0)),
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

/// The mean of the left and the upper pixel, or whichever is present.
#[inline(always)]
fn base<S: Simd>(simd: S, window: &Window, at: usize, (row, column): Lag) -> S::f32s {
    let left = load(simd, window.from(row, column - 1), at);
    let above = load(simd, window.from(row - 1, column), at);
    (left.simd_eq(left).select(left, above) + above.simd_eq(above).select(above, left)) * 0.5
}
