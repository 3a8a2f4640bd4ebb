//! The options that say how files are read.

use clap::Args;
use mirate_analysis::{Axes, RawLayout, ReadOptions};

#[derive(Debug, Args)]
pub struct Reading {
    /// Take one channel of colour images in place of their luma: r, g, b, or a number from 0.
    #[arg(long, value_parser = channel, help_heading = "Reading")]
    channel: Option<usize>,
    /// A stored value that marks missing pixels.
    #[arg(
        long,
        value_name = "VALUE",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    nodata: Option<f64>,
    /// The axes of arrays, such as yxn: y rows, x columns, n images, c channels.
    #[arg(long, help_heading = "Reading")]
    axes: Option<Axes>,
    /// The array to read from .npz and .mat files.
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    variable: Option<String>,
    /// The size and type of headerless files, such as 640x480:u16le.
    #[arg(long, value_name = "WxH:TYPE", help_heading = "Reading")]
    raw: Option<RawLayout>,
    /// Leave out files that cannot be used, in place of stopping.
    #[arg(long, help_heading = "Reading")]
    skip_unreadable: bool,
}

impl From<Reading> for ReadOptions {
    fn from(reading: Reading) -> Self {
        Self {
            channel: reading.channel,
            nodata: reading.nodata.filter(|value| value.is_finite()),
            axes: reading.axes,
            variable: reading.variable,
            raw: reading.raw,
            skip_unreadable: reading.skip_unreadable,
        }
    }
}

fn channel(text: &str) -> Result<usize, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "r" | "red" => Ok(0),
        "g" | "green" => Ok(1),
        "b" | "blue" => Ok(2),
        number => number
            .parse()
            .map_err(|_| "use r, g, b, or a number from 0"),
    }
}
