//! An estimate, and a benchmark beside one, as text.

use std::fmt::{self, Display, Formatter};

use mirate_data::{Split, TransformKind};
use mirate_estimators::{Interval, NoiseLaw};

use super::{notes, or_dash, range};
use crate::evaluate::Statistic;
use crate::{Benchmark, Bits, ChannelFigures, Estimate, ModelKind};

impl Estimate {
    /// The result in one sentence.
    pub fn sentence(&self) -> String {
        let noun = if self.data.slices.is_some() {
            "volume"
        } else {
            "image"
        };
        let (subject, object) = match self.images {
            1 => (format!("This {noun} is"), format!("this {noun}")),
            count => (
                format!("These {count} {noun}s are"),
                format!("these {count} {noun}s"),
            ),
        };
        if self.redundancy.0 == 0.0 {
            return format!(
                "No redundancy was found in {object}: no model predicts a pixel better than the histogram."
            );
        }
        format!(
            "{subject} redundant by {}{:.3} bits per pixel (95% interval {}).",
            Statistic::redundancy(self.model).bound().words(),
            self.redundancy,
            range(self.interval)
        )
    }

    /// Out of how many bits, unless the data are continuous.
    pub fn budget(&self) -> Option<String> {
        let entropy = self.pixel_entropy?;
        let rate = self.entropy_rate?;
        Some(format!(
            "{entropy:.2} bits a pixel = {:.2} saved + {rate:.2} left",
            self.redundancy
        ))
    }

    /// What the noise says, if it is known.
    pub fn bracket(&self) -> Option<String> {
        let information = self.information?;
        let share = match self.pixel_entropy {
            Some(entropy) => format!("{information:.2} of the {entropy:.2}"),
            None => format!("{information:.2}"),
        };
        Some(format!(
            "The redundancy lies between {:.2} and {:.2} bits; at most {share} bits a pixel are about the scene.",
            self.redundancy, self.redundancy_ceiling?
        ))
    }

    /// The noise of each channel in words, unless it is unknown.
    pub fn noise_in_words(&self) -> Option<String> {
        let mut laws: Vec<String> = self.noise.iter().map(law_in_words).collect();
        laws.dedup();
        (!laws.is_empty()).then(|| laws.join("; "))
    }

    fn write_figures(&self, out: &mut Formatter) -> fmt::Result {
        let mut line =
            |name: &str, figure: Option<Bits>, interval: Option<Interval>, meaning: &str| {
                let Some(figure) = figure else { return Ok(()) };
                let interval = interval
                    .filter(|[_, high]| high.0 != 0.0)
                    .map(range)
                    .unwrap_or_default();
                writeln!(out, "  {name:16}{figure:6.3}   {interval:18}{meaning}")
            };
        let rate = format!(
            "{}this much is left",
            Statistic::entropy_rate(ModelKind::Gaussian).bound().words()
        );
        line(
            "second-order",
            Some(self.second_order),
            self.second_order_interval,
            "found by linear prediction",
        )?;
        line(
            "higher-order",
            Some(self.higher_order),
            self.higher_order_interval,
            "the rest",
        )?;
        line(
            "across channels",
            self.across_channels,
            self.across_channels_interval,
            "beyond each channel's own",
        )?;
        line(
            "within images",
            self.within_image_redundancy,
            self.within_image_interval,
            "without differences between images",
        )?;
        line(
            "  higher-order",
            self.within_image_higher_order,
            self.within_image_higher_order_interval,
            "beyond each image's own Gaussian",
        )?;
        line(
            "entropy rate",
            self.entropy_rate,
            self.entropy_rate_interval,
            &rate,
        )?;
        line("  noise", self.noise_entropy, None, "what the sensor adds")?;
        line(
            "  information",
            self.information,
            self.information_interval,
            "at most this much is about the scene",
        )?;
        line(
            "code length",
            self.bits_per_pixel,
            None,
            "lossless, with the borders",
        )?;
        let per_sample = self.bits_per_sample.filter(|_| !self.channels.is_empty());
        line(
            "  for a sample",
            per_sample,
            None,
            "as papers on compression give it",
        )
    }

    fn write_channels(&self, out: &mut Formatter) -> fmt::Result {
        if self.channels.is_empty() {
            return Ok(());
        }
        writeln!(out, "  channel   alone   given those above   code length")?;
        for figures in &self.channels {
            let ChannelFigures {
                channel,
                own_redundancy,
                redundancy,
                ..
            } = figures;
            let length = or_dash(figures.bits_per_sample);
            writeln!(
                out,
                "  {channel:<7}{own_redundancy:8.3}{redundancy:20.3}{length:>14}"
            )?;
        }
        writeln!(out)
    }

    fn write_models(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "  model           redundancy   margin over the one above"
        )?;
        for (kind, figures) in &self.models {
            let mut line = format!("  {kind:16}{:10.3}", figures.redundancy);
            if let Some((margin, interval)) = figures.margin.zip(figures.margin_interval) {
                line += &format!("   {margin:+.3} ({})", range(interval));
            }
            let mark = if *kind == self.model {
                "   the headline"
            } else {
                ""
            };
            writeln!(out, "{line}{mark}")?;
        }
        Ok(())
    }
}

fn law_in_words(law: &NoiseLaw) -> String {
    let [gain, offset, read] = [law.gain, law.offset, law.read].map(to_four_digits);
    match gain > 0.0 {
        true => format!("gain {gain}, offset {offset}, read noise {read}"),
        false => format!("standard deviation {read}"),
    }
}

fn to_four_digits(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

impl Display for Estimate {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}", self.sentence())?;
        if let Some(budget) = self.budget() {
            writeln!(out, "{budget}.")?;
        }
        if let Some(bracket) = self.bracket() {
            writeln!(out, "{bracket}")?;
        }
        writeln!(out)?;
        self.write_figures(out)?;
        writeln!(out)?;
        self.write_channels(out)?;
        self.write_models(out)?;
        let transform = match self.data.transform {
            TransformKind::Log => "log",
            TransformKind::Rank => "rank-normalised",
            TransformKind::None => "untransformed",
        };
        let units = match self.data.split {
            Split::Images => "images",
            Split::Blocks => "blocks",
        };
        write!(
            out,
            "\nScored on {} held-out pixels of {}, as {transform} values, in two folds of {units}.",
            self.pixels_scored, self.data.pixels
        )?;
        if let Some(noise) = self.noise_in_words() {
            write!(out, "\nNoise, in stored units: {noise}.")?;
        }
        notes(out, "Note", &self.warnings)
    }
}

impl Display for Benchmark {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self {
            redundancy,
            margin,
            ours,
            ..
        } = self;
        writeln!(
            out,
            "Your model finds {redundancy:.3} bits per pixel of redundancy (95% interval {}).",
            range(self.interval)
        )?;
        writeln!(
            out,
            "Its margin over our {} model is {margin:+.3} ({}).",
            ours.model,
            range(self.margin_interval)
        )?;
        write!(
            out,
            "\nBoth were scored on the same {} pixels. Yours gives a bound only if it saw \
             neither later pixels nor these images.",
            self.pixels_scored
        )?;
        notes(out, "Note", &ours.warnings)
    }
}
