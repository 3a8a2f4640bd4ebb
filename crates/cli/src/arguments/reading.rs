//! The options that say how files are read.

use clap::Args;
use mirate_analysis::{Axes, Channels, Nodata, RawLayout, ReadOptions};

#[derive(Debug, Args)]
pub struct Reading {
    /// In place of the luma: one channel (r, g, b, or a number from 0), or a list or all, modelled together.
    #[arg(long, help_heading = "Reading")]
    channel: Option<Channels>,
    /// Take each stack, series or folder of slices as one volume or film.
    #[arg(long, help_heading = "Reading")]
    volume: bool,
    /// Stored values that mark missing pixels, such as 0,-9999; or none, to take every value as data.
    #[arg(
        long,
        value_name = "VALUES",
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    nodata: Vec<Nodata>,
    /// The axes of arrays, such as yxn: y rows, x columns, c channels, n images, z slices, t frames.
    #[arg(long, help_heading = "Reading")]
    axes: Option<Axes>,
    /// The array to read from .npz, .mat, HDF5, NetCDF and FITS files.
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
            volume: reading.volume,
            nodata: combined(&reading.nodata),
            axes: reading.axes,
            variable: reading.variable,
            raw: reading.raw,
            skip_unreadable: reading.skip_unreadable,
        }
    }
}

/// Repeated values add up, and `none` drops those before it.
fn combined(given: &[Nodata]) -> Nodata {
    let add = |earlier: Nodata, later: &Nodata| match later {
        Nodata::Values(values) => earlier.values().iter().chain(values).copied().collect(),
        _ => later.or(&earlier),
    };
    given.iter().fold(Nodata::Auto, add)
}
