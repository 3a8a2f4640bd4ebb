//! Small `f64` matrices. This is the only place where faer's factorisations are compiled.

use std::ops::{Index, IndexMut};

use faer::linalg::solvers::DenseSolveCore;
use faer::linalg::{matmul::matmul, triangular_inverse::invert_lower_triangular};
use faer::{Accum, MatMut, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

/// A column-major matrix, indexed by `(row, column)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            values: vec![0.0; rows * columns],
        }
    }

    /// The identity matrix.
    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |i, j| f64::from(i == j))
    }

    /// The matrix whose entries are `entry(row, column)`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            values.extend((0..rows).map(|row| entry(row, column)));
        }
        Self {
            rows,
            columns,
            values,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether this is a whole square matrix of the given size. A stored one may not be.
    pub fn is_square_of(&self, size: usize) -> bool {
        self.rows == size && self.columns == size && self.values.len() == size * size
    }

    /// All entries, column by column.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All entries, column by column.
    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One column.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows..][..self.rows]
    }

    /// One column.
    pub(crate) fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.rows..][..self.rows]
    }

    /// The top-left square of the given size.
    pub fn leading(&self, size: usize) -> Self {
        Self::from_fn(size, size, |i, j| self[(i, j)])
    }

    /// The transpose.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    /// This matrix times a number.
    pub fn scaled(&self, factor: f64) -> Self {
        Self {
            values: self.values.iter().map(|value| value * factor).collect(),
            ..*self
        }
    }

    /// The matrix product `self · other`.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.rows, other.columns);
        matmul(
            product.view_mut(),
            Accum::Replace,
            self.view(),
            other.view(),
            1.0,
            Par::Seq,
        );
        product
    }

    /// `map · self · mapᵀ`: what a linear map makes of a covariance.
    pub fn transformed_by(&self, map: &Self) -> Self {
        map.times(self).times(&map.transposed())
    }

    /// `selfᵀ · vector`.
    pub fn transposed_times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.columns)
            .map(|j| crate::dot(self.column(j), vector))
            .collect()
    }

    /// The sum of the diagonal.
    pub fn trace(&self) -> f64 {
        (0..self.rows).map(|i| self[(i, i)]).sum()
    }

    /// Σ ln |diagonal|: the log-determinant of a triangular matrix.
    pub fn log_diagonal(&self) -> f64 {
        (0..self.rows).map(|i| self[(i, i)].abs().ln()).sum()
    }

    /// The lower Cholesky factor, or `None` unless the matrix is positive definite.
    pub fn cholesky(&self) -> Option<Self> {
        let factor = self.view().llt(Side::Lower).ok()?;
        Some(Self::from_view(factor.L()))
    }

    /// The Cholesky factor of a positive semidefinite matrix plus the smallest multiple of the
    /// identity, in steps of ten from `ridge` times its mean diagonal, that makes it definite.
    pub fn ridged_cholesky(&self, ridge: f64) -> Self {
        let unit = (self.trace() / self.rows as f64).max(f64::from(f32::MIN_POSITIVE));
        (0..20)
            .map(|step| unit * ridge * 10f64.powi(step))
            .find_map(|added| self.plus_diagonal(added).cholesky())
            .unwrap_or_else(|| Self::identity(self.rows))
    }

    /// This matrix plus `added` times the identity.
    pub fn plus_diagonal(&self, added: f64) -> Self {
        let mut sum = self.clone();
        for i in 0..self.rows {
            sum[(i, i)] += added;
        }
        sum
    }

    /// The inverse of a lower-triangular matrix.
    pub fn lower_inverse(&self) -> Self {
        let mut inverse = Self::zeros(self.rows, self.rows);
        invert_lower_triangular(inverse.view_mut(), self.view(), Par::Seq);
        inverse
    }

    /// For the inverse Cholesky factor of a covariance, the least-squares weights that predict
    /// the last variable from the others.
    pub fn last_regression(&self) -> Vec<f64> {
        let last = self.rows - 1;
        (0..last)
            .map(|j| -self[(last, j)] / self[(last, last)])
            .collect()
    }

    /// The inverse of a square matrix, and the logarithm of its absolute determinant.
    pub fn inverse_and_log_determinant(&self) -> (Self, f64) {
        let lu = self.view().partial_piv_lu();
        let inverse = Self::from_view(lu.inverse().as_ref());
        let log_determinant = Self::from_view(lu.U()).log_diagonal();
        (inverse, log_determinant)
    }

    /// The entries in single precision, column by column.
    pub fn to_f32(&self) -> Vec<f32> {
        self.values.iter().map(|&value| value as f32).collect()
    }

    fn from_view(view: MatRef<f64>) -> Self {
        Self::from_fn(view.nrows(), view.ncols(), |i, j| view[(i, j)])
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[column * self.rows + row]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.values[column * self.rows + row]
    }
}
