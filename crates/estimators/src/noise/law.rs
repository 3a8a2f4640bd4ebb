//! The distribution of a pixel's value, given its mean.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

/// From this many photons on, a normal distribution overstates the entropy by about 0.001 bit at most.
const MANY_PHOTONS: f64 = 100.0;

/// The standard deviations beyond which no value falls.
const REACH: f64 = 6.0;

/// Values are `gain` · photons + `offset` + normal read noise, in stored units and before rounding.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoiseLaw {
    /// Stored units a photon, or 0 if there is only read noise.
    pub gain: f64,
    /// The mean without light.
    pub offset: f64,
    /// The standard deviation of the read noise.
    pub read: f64,
}

/// A mixture of normal distributions of one width: one for each likely count, or a single one.
pub(super) struct Distribution {
    /// Each centre, in rising order, and its weight.
    peaks: Vec<(f64, f64)>,
    deviation: f64,
}

impl NoiseLaw {
    /// Normal noise of one standard deviation.
    pub fn gaussian(deviation: f64) -> Self {
        Self {
            gain: 0.0,
            offset: 0.0,
            read: deviation,
        }
    }

    /// The variance of a pixel that has the given mean.
    pub fn variance(self, mean: f64) -> f64 {
        self.gain * (mean - self.offset).max(0.0) + self.read.powi(2)
    }

    pub(super) fn given(self, mean: f64) -> Distribution {
        let photons = (mean - self.offset) / self.gain;
        if !(photons > 0.0 && photons < MANY_PHOTONS) {
            return Distribution {
                peaks: vec![(mean, 1.0)],
                deviation: self.variance(mean).sqrt(),
            };
        }
        let mut peaks = Vec::new();
        let mut weight = (-photons).exp();
        for count in 0..(photons + REACH * (photons.sqrt() + 1.0)) as u32 {
            if weight > 1e-10 {
                peaks.push((self.offset + self.gain * f64::from(count), weight));
            }
            weight *= photons / f64::from(count + 1);
        }
        Distribution {
            peaks,
            deviation: self.read,
        }
    }
}

impl Distribution {
    /// The least and the greatest value.
    pub fn range(&self) -> [f64; 2] {
        let (lowest, _) = self.peaks[0];
        let (highest, _) = self.peaks[self.peaks.len() - 1];
        [
            lowest - REACH * self.deviation,
            highest + REACH * self.deviation,
        ]
    }

    /// The probability of a value below `edge`.
    pub fn below(&self, edge: f64) -> f64 {
        let of_peak = |&(centre, weight): &(f64, f64)| match (edge - centre) / self.deviation {
            z if z.abs() < REACH => weight * 0.5 * libm::erfc(-z / SQRT_2),
            z if z > 0.0 => weight,
            _ => 0.0,
        };
        self.peaks.iter().map(of_peak).sum()
    }
}
