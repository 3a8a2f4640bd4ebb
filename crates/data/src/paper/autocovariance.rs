//! c(τ), the covariance of two pixels a lag τ apart, measured over whole images by FFT.

use mirate_core::{Lag, Plane};
use mirate_numerics::{Matrix, add_to, ordered_sum};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;
use rustfft::FftPlanner;

use crate::Image;

/// An autocovariance up to some lag. Lags are signed: c(i, j) = c(−i, −j), but c(i, −j) differs.
#[derive(Clone, Debug)]
pub struct Autocovariance {
    reach: usize,
    /// Rows 0 to `reach`, each from column −`reach` to `reach`.
    values: Vec<f64>,
}

impl Autocovariance {
    /// Tabulates `covariance` for all lags within a square of the given side.
    pub fn from_fn(side: usize, covariance: impl Fn(Lag) -> f64) -> Self {
        let reach = side as i32 - 1;
        let lags = (0..=reach).flat_map(|row| (-reach..=reach).map(move |column| (row, column)));
        Self {
            reach: side - 1,
            values: lags.map(covariance).collect(),
        }
    }

    /// Measures the lags within a square of the given side, in dithered images of mean zero.
    ///
    /// Dividing each lag by its own number of pairs is unbiased, but may give no valid covariance
    /// matrix for the square. Then all lags are divided by the number of pixels, which always does.
    pub fn measure(images: &[Image], side: usize) -> Self {
        let zero = || LagSums {
            products: Self::from_fn(side, |_| 0.0),
            pairs: Self::from_fn(side, |_| 0.0),
        };
        let add = |sums: &mut LagSums, image: &Image| sums.add(&LagSums::of(&image.plane, side));
        let LagSums { products, pairs } = ordered_sum(images, zero, add, LagSums::add);
        let unbiased = Self::from_fn(side, |lag| products.at(lag) / pairs.at(lag).max(1.0));
        match unbiased.of_square(side).cholesky() {
            Some(_) => unbiased,
            None => Self::from_fn(side, |lag| products.at(lag) / pairs.at((0, 0))),
        }
    }

    /// The covariance at a lag; zero beyond the table.
    pub fn at(&self, (row, column): Lag) -> f64 {
        if row < 0 {
            return self.at((-row, -column));
        }
        let reach = self.reach as i32;
        if row > reach || column.abs() > reach {
            return 0.0;
        }
        self.values[(row * (2 * reach + 1) + column + reach) as usize]
    }

    /// The covariance matrix of a square in raster order.
    pub fn of_square(&self, side: usize) -> Matrix {
        let row = |pixel: usize| (pixel / side) as i32;
        let column = |pixel: usize| (pixel % side) as i32;
        let entry = |i, j| self.at((row(i) - row(j), column(i) - column(j)));
        Matrix::from_fn(side * side, side * side, entry)
    }
}

/// For each lag, the sum of the products of pairs of pixels, and the number of pairs.
struct LagSums {
    products: Autocovariance,
    pairs: Autocovariance,
}

impl LagSums {
    fn of(plane: &Plane, side: usize) -> Self {
        let values = plane.dithered();
        let zero_filled = values
            .iter()
            .map(|&value| if value.is_nan() { 0.0 } else { value });
        let presence = values.iter().map(|value| f32::from(!value.is_nan()));
        let overlap =
            |length: usize, lag: i32| length.saturating_sub(lag.unsigned_abs() as usize) as f64;
        let all_pairs = |(row, column)| overlap(plane.height(), row) * overlap(plane.width, column);
        Self {
            products: lagged_products(zero_filled, plane, side),
            pairs: match plane.has_holes {
                true => lagged_products(presence, plane, side),
                false => Autocovariance::from_fn(side, all_pairs),
            },
        }
    }

    fn add(&mut self, other: &Self) {
        add_to(&mut self.products.values, &other.products.values);
        add_to(&mut self.pairs.values, &other.pairs.values);
    }
}

/// Σₚ x(p) x(p + τ), as the inverse transform of the power spectrum of the zero-padded plane.
fn lagged_products(
    mut values: impl Iterator<Item = f32>,
    plane: &Plane,
    side: usize,
) -> Autocovariance {
    let height = (plane.height() + side).next_multiple_of(64);
    let width = (plane.width + side).next_multiple_of(64);
    let mut real_plans = RealFftPlanner::<f64>::new();
    let mut plans = FftPlanner::<f64>::new();
    let along_row = real_plans.plan_fft_forward(width);
    let mut line = along_row.make_input_vec();
    let mut bins = along_row.make_output_vec();

    // The spectrum is stored column by column.
    let mut spectrum = vec![Complex::ZERO; bins.len() * height];
    for row in 0..plane.height() {
        line.fill(0.0);
        for (slot, value) in line[..plane.width].iter_mut().zip(&mut values) {
            *slot = value.into();
        }
        along_row
            .process(&mut line, &mut bins)
            .expect("the plan made these buffers");
        for (slot, bin) in spectrum[row..].iter_mut().step_by(height).zip(&bins) {
            *slot = *bin;
        }
    }
    plans.plan_fft_forward(height).process(&mut spectrum);
    for bin in &mut spectrum {
        *bin = (bin.norm_sqr() / (width * height) as f64).into();
    }
    plans.plan_fft_inverse(height).process(&mut spectrum);

    let back_along_row = real_plans.plan_fft_inverse(width);
    let mut values = Vec::new();
    for row in 0..side {
        for (slot, bin) in bins.iter_mut().zip(spectrum[row..].iter().step_by(height)) {
            *slot = *bin;
        }
        // These two are real up to rounding, and the plan insists on it.
        bins[0].im = 0.0;
        bins[width / 2].im = 0.0;
        back_along_row
            .process(&mut bins, &mut line)
            .expect("the plan made these buffers");
        values.extend(&line[width + 1 - side..]);
        values.extend(&line[..side]);
    }
    Autocovariance {
        reach: side - 1,
        values,
    }
}
