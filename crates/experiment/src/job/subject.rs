//! The images of a job.

use std::fmt;

/// One data set at one scale.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// The name of the data set, which is empty if the config names none.
    pub data: String,
    /// The side of the squares whose means are the pixels.
    pub downsample: usize,
}

impl Subject {
    /// Whether it is a config's only data set, as stored. That is shown as no text.
    pub(crate) fn is_plain(&self) -> bool {
        self.data.is_empty() && self.downsample == 1
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut keys = Vec::new();
        if !self.data.is_empty() {
            keys.push(format!("data={}", self.data));
        }
        if self.downsample > 1 {
            keys.push(format!("downsample={}", self.downsample));
        }
        keys.join(" ").fmt(formatter)
    }
}
