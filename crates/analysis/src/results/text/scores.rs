//! Scores as text.

use std::fmt::{self, Display, Formatter};

use super::{notes, or_dash, range};
use crate::Scores;

impl Display for Scores {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let has_code = self.bits_per_pixel.is_some();
        let heading = if has_code {
            "bits per pixel"
        } else {
            "log₂ density"
        };
        writeln!(out, "{heading:>14}   redundancy   image")?;
        for image in &self.per_image {
            let figure = or_dash(if has_code {
                image.bits_per_pixel
            } else {
                image.log_density
            });
            let redundancy = or_dash(image.redundancy);
            let mark = if image.was_fitted { " (fitted)" } else { "" };
            writeln!(
                out,
                "{figure:>14}   {redundancy:>10}   {}{mark}",
                image.name
            )?;
        }
        let figure = self.bits_per_pixel.unwrap_or(self.log_density);
        let redundancy = or_dash(self.redundancy);
        write!(
            out,
            "{figure:14.3}   {redundancy:>10}   all {} pixels",
            self.pixels_scored
        )?;
        if let Some(interval) = self.interval {
            write!(
                out,
                "\n\nThe 95% interval of the redundancy is {}.",
                range(interval)
            )?;
        }
        notes(out, "Note", &self.warnings)
    }
}
