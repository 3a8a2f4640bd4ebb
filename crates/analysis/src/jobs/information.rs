//! What the noise leaves: the information about the scene, and the ceiling on the redundancy.

use mirate_estimators::{Mean, Total};

use super::measurement::Measurement;
use crate::evaluate::{Statistic, totals_by};
use crate::noise::ChannelNoise;
use crate::{Bits, Error, Estimate};

impl Measurement<'_> {
    /// Fails if the code of any channel, or of any image in it, is shorter than its noise.
    pub fn check_noise(&self) -> Result<(), Error> {
        // A model of all images may be slow to see that one of them is too smooth.
        let statistics = [
            Statistic::information(self.model),
            Statistic::OWN_INFORMATION,
        ];
        for (channel, statistic) in itertools::iproduct!(&self.evaluation.channels, statistics) {
            let Some(parts) = channel.parts(statistic) else {
                continue;
            };
            let images = channel.selection.images();
            let totals = totals_by(&parts, |region| region.image);
            ChannelNoise::check(totals.values().copied().sum(), &images[0].id)?;
            for (number, total) in totals {
                ChannelNoise::check(total, &images[number].id)?;
            }
        }
        Ok(())
    }

    /// Adds the figures that a known noise gives, if there is one.
    pub fn add_information(&self, estimate: &mut Estimate) {
        let Some(information) =
            self.mean(Statistic::information(self.best_coder(estimate.redundancy)))
        else {
            return;
        };
        let value = |statistic| self.evaluation.total(statistic).and_then(Total::mean);
        let upper_bound = information.value.at_least_zero();
        estimate.noise = self.set.noise.iter().map(|noise| noise.law).collect();
        estimate.noise_entropy = value(Statistic::NOISE_ENTROPY);
        estimate.information = Some(upper_bound);
        estimate.information_interval = Some(Mean::interval(information).map(Bits::at_least_zero));
        estimate.redundancy_ceiling = Some(estimate.redundancy + upper_bound);
    }
}
