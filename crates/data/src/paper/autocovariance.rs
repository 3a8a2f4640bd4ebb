//! c(τ), the covariance of two pixels a lag τ apart, measured over whole images by FFT.

use mirate_core::{Offset, Plane};
use mirate_numerics::{Matrix, add_to, ordered_sum};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;
use rustfft::FftPlanner;

/// An autocovariance up to some lag. Lags are signed: c(i, j) = c(−i, −j), but c(i, −j) differs.
#[derive(Clone, Debug)]
pub struct Autocovariance {
    reach: usize,
    /// Rows 0 to `reach`, each from column −`reach` to `reach`.
    values: Vec<f64>,
}

impl Autocovariance {
    /// Tabulates `covariance` for all lags within a square of the given side.
    pub fn from_fn(side: usize, covariance: impl Fn(Offset) -> f64) -> Self {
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
    pub fn measure(images: &[Plane], side: usize) -> Self {
        let zero = Self::from_fn(side, |_| 0.0);
        let add = |sums: &mut [Self; 2], image: &Plane| {
            let values = image.dithered();
            let products = lagged_products(
                values
                    .iter()
                    .map(|&value| if value.is_nan() { 0.0 } else { value }),
                image,
                side,
            );
            let overlap =
                |length: usize, lag: i32| length.saturating_sub(lag.unsigned_abs() as usize) as f64;
            let pairs = match image.has_holes {
                true => lagged_products(
                    values.iter().map(|value| f32::from(!value.is_nan())),
                    image,
                    side,
                ),
                false => Self::from_fn(side, |(row, column)| {
                    overlap(image.height(), row) * overlap(image.width, column)
                }),
            };
            add_to(&mut sums[0].values, &products.values);
            add_to(&mut sums[1].values, &pairs.values);
        };
        let merge = |sums: &mut [Self; 2], part: &[Self; 2]| {
            (0..2).for_each(|i| add_to(&mut sums[i].values, &part[i].values))
        };
        let [products, pairs] = ordered_sum(images, || [zero.clone(), zero.clone()], add, merge);

        let unbiased = Self::from_fn(side, |lag| products.at(lag) / pairs.at(lag).max(1.0));
        match unbiased.of_square(side).cholesky() {
            Some(_) => unbiased,
            None => Self::from_fn(side, |lag| products.at(lag) / pairs.at((0, 0))),
        }
    }

    /// The covariance at a lag; zero beyond the table.
    pub fn at(&self, lag: Offset) -> f64 {
        let ((row, column), reach) = (
            if lag.0 < 0 { (-lag.0, -lag.1) } else { lag },
            self.reach as i32,
        );
        if row > reach || column.abs() > reach {
            return 0.0;
        }
        self.values[(row * (2 * reach + 1) + column + reach) as usize]
    }

    /// The covariance matrix of a square in raster order.
    pub fn of_square(&self, side: usize) -> Matrix {
        let lag = |i: usize, j: usize| {
            (
                (i / side) as i32 - (j / side) as i32,
                (i % side) as i32 - (j % side) as i32,
            )
        };
        Matrix::from_fn(side * side, side * side, |i, j| self.at(lag(i, j)))
    }
}

/// Σₚ x(p) x(p + τ), as the inverse transform of the power spectrum of the zero-padded image.
fn lagged_products(
    mut values: impl Iterator<Item = f32>,
    image: &Plane,
    side: usize,
) -> Autocovariance {
    let [height, width] =
        [image.height(), image.width].map(|length| (length + side).next_multiple_of(64));
    let (mut real_plans, mut plans) = (RealFftPlanner::<f64>::new(), FftPlanner::<f64>::new());
    let (across, back) = (
        real_plans.plan_fft_forward(width),
        real_plans.plan_fft_inverse(width),
    );
    let (mut line, mut bins) = (across.make_input_vec(), across.make_output_vec());
    let mut columns = vec![Complex::ZERO; bins.len() * height];
    for row in 0..image.height() {
        line.fill(0.0);
        line[..image.width]
            .iter_mut()
            .zip(&mut values)
            .for_each(|(slot, value)| *slot = value.into());
        across
            .process(&mut line, &mut bins)
            .expect("the plan made these buffers");
        columns[row..]
            .iter_mut()
            .step_by(height)
            .zip(&bins)
            .for_each(|(slot, bin)| *slot = *bin);
    }
    plans.plan_fft_forward(height).process(&mut columns);
    columns
        .iter_mut()
        .for_each(|bin| *bin = (bin.norm_sqr() / (width * height) as f64).into());
    plans.plan_fft_inverse(height).process(&mut columns);

    let lags_of_row = |row: usize| {
        bins.iter_mut()
            .zip(columns[row..].iter().step_by(height))
            .for_each(|(slot, bin)| *slot = *bin);
        // These two are real up to rounding, and the plan insists on it.
        (bins[0].im, bins[width / 2].im) = (0.0, 0.0);
        back.process(&mut bins, &mut line)
            .expect("the plan made these buffers");
        [&line[width + 1 - side..], &line[..side]].concat()
    };
    Autocovariance {
        reach: side - 1,
        values: (0..side).flat_map(lags_of_row).collect(),
    }
}
