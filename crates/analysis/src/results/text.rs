//! Results in a few plain lines, for terminals and notebooks.

use std::fmt::{self, Display, Formatter};

use mirate_data::{Split, TransformKind};

use crate::evaluate::Statistic;
use crate::{Bits, Comparison, Estimate, Quantity, Scores, Warning};

impl Estimate {
    /// The result in one sentence.
    pub fn sentence(&self) -> String {
        if self.redundancy.0 == 0.0 {
            let images = if self.images == 1 {
                "this image".into()
            } else {
                format!("these {} images", self.images)
            };
            return format!(
                "No redundancy was found in {images}: no model predicts a pixel better than the histogram."
            );
        }
        let [low, high] = self.interval;
        let subject = if self.images == 1 {
            "This image is".into()
        } else {
            format!("These {} images are", self.images)
        };
        format!(
            "{subject} redundant by {}{:.3} bits per pixel (95% interval {low:.3} to {high:.3}).",
            Statistic::redundancy(self.model).bound().words(),
            self.redundancy
        )
    }
}

impl Comparison {
    /// Whether the data support a difference, in one sentence.
    pub fn sentence(&self) -> String {
        let ([low, high], difference) = (self.interval, self.difference);
        let figures = format!(
            "A − B = {difference:+.3} bits per pixel, 95% interval {low:+.3} to {high:+.3}"
        );
        match (self.significant, difference.0 > 0.0) {
            (false, _) => {
                format!("The data do not support a difference in redundancy ({figures}).")
            }
            (true, true) => {
                format!("The data support a difference: A is more redundant than B ({figures}).")
            }
            (true, false) => {
                format!("The data support a difference: B is more redundant than A ({figures}).")
            }
        }
    }

    /// What was compared, in words.
    pub fn basis(&self) -> String {
        let figure = match self.quantity {
            Quantity::WithinImageRedundancy => "within-image redundancy",
            Quantity::Redundancy => "pooled redundancy at equal numbers of images",
        };
        format!(
            "{figure}{}, model {}",
            if self.paired { ", paired by name" } else { "" },
            self.a.model
        )
    }
}

impl Display for Estimate {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}\n", self.sentence())?;
        writeln!(
            out,
            "  second-order   {:6.3}   found by linear prediction",
            self.second_order
        )?;
        writeln!(out, "  higher-order   {:6.3}   the rest", self.higher_order)?;
        if self.within_image_redundancy == Some(Bits(0.0)) {
            writeln!(
                out,
                "  within images   none    no model beats each image's own histogram"
            )?;
        } else if let (Some(within), Some([low, high])) =
            (self.within_image_redundancy, self.within_image_interval)
        {
            writeln!(
                out,
                "  within images  {within:6.3}   without differences between images ({low:.3} to {high:.3})"
            )?;
        }
        if let Some(length) = self.bits_per_pixel {
            writeln!(
                out,
                "  code length    {length:6.3}   bits per pixel, lossless"
            )?;
        }
        writeln!(out, "\n  model            redundancy")?;
        for (kind, figures) in &self.models {
            let mark = if *kind == self.model {
                "   best on validation data"
            } else {
                ""
            };
            writeln!(out, "  {kind:16} {:10.3}{mark}", figures.redundancy)?;
        }
        let transform = match self.data.transform {
            TransformKind::Log => "log",
            TransformKind::Rank => "rank-normalised",
            TransformKind::None => "untransformed",
        };
        let units = if self.data.split == Split::Images {
            "images"
        } else {
            "blocks"
        };
        write!(
            out,
            "\nScored on {} held-out pixels of {}, as {transform} values, in two folds of {units}.",
            self.pixels_scored, self.data.pixels
        )?;
        notes(out, "Note", &self.warnings)
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "{}\n\n     images   within images   pooled",
            self.sentence()
        )?;
        for (label, set) in [("A", &self.a), ("B", &self.b)] {
            let within = set
                .within_image_redundancy
                .map_or("-".into(), |bits| format!("{bits:.3}"));
            writeln!(
                out,
                "  {label}  {:6}   {within:>13}   {:6.3}",
                set.images, set.redundancy
            )?;
        }
        write!(out, "\nCompared: {}.", self.basis())?;
        notes(out, "Note on A", &self.a.warnings)?;
        notes(out, "Note on B", &self.b.warnings)
    }
}

impl Display for Scores {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let heading = if self.bits_per_pixel.is_some() {
            "bits per pixel"
        } else {
            "log₂ density"
        };
        writeln!(out, "{heading:>14}   image")?;
        for image in &self.per_image {
            let figure = self
                .bits_per_pixel
                .map_or(image.log_density, |_| image.bits_per_pixel);
            let figure = figure.map_or("-".into(), |bits| format!("{bits:.3}"));
            writeln!(
                out,
                "{figure:>14}   {}{}",
                image.name,
                if image.was_fitted { " (fitted)" } else { "" }
            )?;
        }
        write!(
            out,
            "{:14.3}   all {} pixels",
            self.bits_per_pixel.unwrap_or(self.log_density),
            self.pixels_scored
        )?;
        notes(out, "Note", &self.warnings)
    }
}

fn notes(out: &mut Formatter, label: &str, warnings: &[Warning]) -> fmt::Result {
    warnings
        .iter()
        .try_for_each(|warning| write!(out, "\n{label}: {warning}"))
}
