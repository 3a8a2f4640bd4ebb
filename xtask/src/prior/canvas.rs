//! Square pictures that wrap around at their edges.

use mirate_test_support::simulate::Rng;

use super::normal;

#[derive(Clone)]
pub struct Canvas {
    /// A power of two.
    pub side: usize,
    pub values: Vec<f32>,
}

impl Canvas {
    pub fn from_fn(side: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        Self {
            side,
            values: (0..side * side)
                .map(|at| value(at / side, at % side))
                .collect(),
        }
    }

    pub fn white_noise(side: usize, rng: &mut Rng) -> Self {
        Self::from_fn(side, |_, _| normal(rng))
    }

    pub fn at(&self, row: usize, column: usize) -> f32 {
        let mask = self.side - 1;
        self.values[(row & mask) * self.side + (column & mask)]
    }

    /// The bilinear interpolation at any place.
    pub fn between(&self, y: f32, x: f32) -> f32 {
        let split = |place: f32| (place.floor() as isize as usize, place - place.floor());
        let (row, down) = split(y);
        let (column, across) = split(x);
        let along = |row| {
            self.at(row, column) * (1.0 - across) + self.at(row, column.wrapping_add(1)) * across
        };
        along(row) * (1.0 - down) + along(row.wrapping_add(1)) * down
    }

    pub fn map(&self, convert: impl FnMut(f32) -> f32) -> Self {
        Self {
            side: self.side,
            values: self.values.iter().copied().map(convert).collect(),
        }
    }

    /// This picture plus `weight` times another.
    pub fn plus(&self, weight: f32, other: &Self) -> Self {
        Self::from_fn(self.side, |row, column| {
            self.at(row, column) + weight * other.at(row, column)
        })
    }

    /// A Gaussian blur, by its deviations down and across.
    pub fn blurred(&self, [down, across]: [f32; 2]) -> Self {
        self.blurred_down(down)
            .transposed()
            .blurred_down(across)
            .transposed()
    }

    /// The means of squares of 2 × 2 pixels.
    pub fn halved(&self) -> Self {
        let pair = |row, column| self.at(row, 2 * column) + self.at(row, 2 * column + 1);
        Self::from_fn(self.side / 2, |row, column| {
            (pair(2 * row, column) + pair(2 * row + 1, column)) / 4.0
        })
    }

    /// With a root mean square of 1.
    pub fn normalised(&self) -> Self {
        let mean_square =
            self.values.iter().map(|value| value * value).sum::<f32>() / self.values.len() as f32;
        self.map(|value| value / mean_square.sqrt())
    }

    fn transposed(&self) -> Self {
        Self::from_fn(self.side, |row, column| self.at(column, row))
    }

    fn blurred_down(&self, deviation: f32) -> Self {
        let reach = (3.0 * deviation).ceil() as isize;
        let weight = |step: isize| (-0.5 * (step as f32 / deviation).powi(2)).exp();
        let total: f32 = (-reach..=reach).map(weight).sum();
        let mut blurred = self.map(|_| 0.0);
        for (row, sums) in blurred.values.chunks_mut(self.side).enumerate() {
            for step in -reach..=reach {
                let start = (row.wrapping_add_signed(step) & (self.side - 1)) * self.side;
                let weight = weight(step) / total;
                for (sum, value) in sums.iter_mut().zip(&self.values[start..]) {
                    *sum += weight * value;
                }
            }
        }
        blurred
    }
}
