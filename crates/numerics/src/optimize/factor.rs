//! The second moments of a matrix's gradient G, as the Kronecker product of two factors.
//!
//! ```text
//! L ∝ E[G R⁻¹ Gᵀ],    R ∝ E[Gᵀ L⁻¹ G]
//! ```
//!
//! That is the maximum-likelihood fit of a matrix normal distribution. Each sample is scaled to the same
//! trace, as in Tyler's estimator, so that no wild gradient takes over.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

use crate::dense::{Write, product};

/// The share of the moments that each sample takes.
const SAMPLE_SHARE: f32 = 0.05;

/// One factor of the second moments, with a mean of 1 on its diagonal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredFactor", into = "StoredFactor")]
pub struct Factor {
    size: usize,
    moments: Vec<f32>,
    damping: Damping,
    /// As of the latest refresh.
    multiplier: Vec<f32>,
}

/// How a factor F gives the multiplier of a gradient, (F + ridge)^−power.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Damping {
    /// Limits the steps in directions that have had next to no gradient.
    pub ridge: f32,
    /// ½ whitens the gradient, and 1 gives the natural gradient.
    pub power: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredFactor {
    moments: Vec<f32>,
    damping: Damping,
}

impl Factor {
    /// The identity.
    pub fn new(size: usize, damping: Damping) -> Self {
        let identity = Vec::from_iter((0..size * size).map(|entry| is_diagonal(entry, size)));
        Self {
            size,
            moments: identity.clone(),
            damping,
            multiplier: identity,
        }
    }

    /// The number of its rows.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn multiplier(&self) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice(&self.multiplier, self.size, self.size)
    }

    /// Takes `sample` · `sample`ᵀ into the moments.
    pub(super) fn add(&mut self, sample: MatRef<f32>) {
        let weight = SAMPLE_SHARE * self.size as f32 / sample.squared_norm_l2();
        if !weight.is_normal() {
            return;
        }
        // The moments of a dead direction must not fade into subnormal numbers, which are slow.
        for moment in &mut self.moments {
            *moment = (1.0 - SAMPLE_SHARE) * *moment + 1e-12;
        }
        let moments = MatMut::from_column_major_slice_mut(&mut self.moments, self.size, self.size);
        matmul(
            moments,
            Accum::Add,
            sample,
            sample.transpose(),
            weight,
            Par::Seq,
        );
    }

    /// Brings the multiplier up to date with the moments.
    pub(super) fn refresh(&mut self) {
        let size = self.size;
        let Damping { ridge, power } = self.damping;
        let ridged = |entry| self.moments[entry] + ridge * is_diagonal(entry, size);
        let moments = Mat::from_fn(size, size, |row, column| ridged(column * size + row));
        let Ok(eigen) = moments.self_adjoint_eigen(Side::Lower) else {
            return;
        };
        let values = eigen.S().column_vector().iter();
        let gains: Vec<f32> = values.map(|value| value.max(ridge).powf(-power)).collect();
        let scaled = Mat::from_fn(size, size, |row, column| {
            eigen.U()[(row, column)] * gains[column]
        });
        let multiplier = MatMut::from_column_major_slice_mut(&mut self.multiplier, size, size);
        product(
            multiplier,
            Write::Replace,
            scaled.as_ref(),
            eigen.U().transpose(),
        );
    }
}

fn is_diagonal(entry: usize, size: usize) -> f32 {
    entry.is_multiple_of(size + 1).into()
}

impl TryFrom<StoredFactor> for Factor {
    type Error = &'static str;

    fn try_from(stored: StoredFactor) -> Result<Self, Self::Error> {
        let StoredFactor { moments, damping } = stored;
        let size = moments.len().isqrt();
        let is_damped =
            (1e-6..=1.0).contains(&damping.ridge) && (0.0..=1.0).contains(&damping.power);
        if size == 0 || size * size != moments.len() || !is_damped {
            return Err("a factor is not a damped square matrix");
        }
        let mut factor = Self {
            moments,
            ..Self::new(size, damping)
        };
        factor.refresh();
        Ok(factor)
    }
}

impl From<Factor> for StoredFactor {
    fn from(factor: Factor) -> Self {
        Self {
            moments: factor.moments,
            damping: factor.damping,
        }
    }
}
