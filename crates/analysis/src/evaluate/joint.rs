//! Figures of whole pixels, by the chain rule: the sum over channels, each given those before it.

use std::collections::BTreeMap;

use mirate_data::Region;
use mirate_estimators::{Mean, Total};

use super::{Evaluation, Statistic, mean_by_group};

/// The evaluation of each channel of some images.
pub(crate) struct JointEvaluation<'a> {
    pub channels: Vec<Evaluation<'a>>,
}

impl JointEvaluation<'_> {
    /// The region of each strip of each channel, and its part of a statistic.
    ///
    /// A sample counts as 1/C of a pixel. Where channels have different holes, each is weighted to the
    /// mean number of samples, so that the figure of a pixel is the sum of those of its channels.
    pub fn parts(&self, statistic: Statistic) -> Option<Vec<(Region, Total)>> {
        let of_channels = self.channels.iter().map(|channel| channel.parts(statistic));
        let mut of_channels: Vec<_> = of_channels.collect::<Option<_>>()?;
        let count = of_channels.len() as f64;
        let samples =
            |parts: &Vec<(Region, Total)>| parts.iter().map(|(_, part)| part.pixels).sum::<f64>();
        let mean_samples = of_channels.iter().map(samples).sum::<f64>() / count;
        for parts in &mut of_channels {
            let weight = mean_samples / samples(parts).max(1.0);
            for (_, part) in parts {
                part.nats *= weight;
                part.pixels *= weight / count;
            }
        }
        Some(of_channels.concat())
    }

    /// A statistic with its error over the groups, or `None` if the data have no such figure.
    pub fn mean(&self, statistic: Statistic) -> Option<Mean> {
        mean_by_group(&self.parts(statistic)?)
    }

    /// A statistic over all strips.
    pub fn total(&self, statistic: Statistic) -> Option<Total> {
        Some(
            self.parts(statistic)?
                .into_iter()
                .map(|(_, part)| part)
                .sum(),
        )
    }

    /// A statistic over each image or volume that has any of it, by the number of its first slice.
    pub fn totals_of_volumes(&self, statistic: Statistic) -> BTreeMap<usize, Total> {
        let images = self.channels[0].selection.images();
        let mut totals = BTreeMap::<usize, Total>::new();
        for (region, part) in self.parts(statistic).unwrap_or_default() {
            *totals.entry(images[region.image].volume()).or_default() += part;
        }
        totals
    }
}
