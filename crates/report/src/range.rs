//! The range of some values.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    /// From the least of `values` to the greatest.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values {
            low = low.min(value);
            high = high.max(value);
        }
        Self { low, high }
    }

    pub fn length(self) -> f64 {
        self.high - self.low
    }
}
