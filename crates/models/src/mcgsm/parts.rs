//! How the parameters lie in one vector.

use super::McgsmShape;

/// The parameter vector, or its gradient, in parts.
pub(super) struct Parts<T> {
    /// The features b, then the predictors a, a column each.
    pub filters: T,
    pub beta: T,
    pub alpha: T,
    /// η − (d/4)α, which is learnt in place of η because a GSM's η grows with its α.
    pub bias: T,
    pub lambda: T,
}

impl McgsmShape {
    /// The length of each of the [`Parts`].
    pub(super) fn lengths(self, neighbours: usize) -> [usize; 5] {
        let filters = neighbours * (self.features + self.components);
        let beta = self.features * self.components;
        let experts = self.components * self.scales;
        [filters, beta, experts, experts, self.components]
    }

    pub(super) fn split(self, neighbours: usize, mut vector: &[f32]) -> Parts<&[f32]> {
        let take = |length| vector.split_off(..length).unwrap_or_default();
        self.lengths(neighbours).map(take).into()
    }

    pub(super) fn split_mut(self, neighbours: usize, mut vector: &mut [f32]) -> Parts<&mut [f32]> {
        let take = |length| vector.split_off_mut(..length).unwrap_or_default();
        self.lengths(neighbours).map(take).into()
    }
}

impl<T> From<[T; 5]> for Parts<T> {
    fn from([filters, beta, alpha, bias, lambda]: [T; 5]) -> Self {
        Self {
            filters,
            beta,
            alpha,
            bias,
            lambda,
        }
    }
}
