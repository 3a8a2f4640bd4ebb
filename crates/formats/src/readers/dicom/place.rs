//! The order of the files of a series, which their names seldom give.

use std::path::{Path, PathBuf};

use super::header::Header;
use crate::input::Input;
use crate::{Cause, panics};

pub(super) const SERIES_UID: u32 = 0x0020_000e;
const SERIES_NUMBER: u32 = 0x0020_0011;
const INSTANCE_NUMBER: u32 = 0x0020_0013;
const POSITION: u32 = 0x0020_0032;
const ORIENTATION: u32 = 0x0020_0037;

/// Where a file belongs. The fields are in the order in which they sort.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    folder: Option<PathBuf>,
    series_number: Option<i64>,
    series: String,
    /// Micrometres along the normal of the slice.
    height: Option<i64>,
    instance: Option<i64>,
}

impl Place {
    /// `None` if the file is not an image.
    pub fn of(path: &Path) -> Result<Option<Self>, Cause> {
        let header = panics::catch(|| Ok(Header::read(&Input::open(path)?)?.0))?;
        let whole = |tag| header.decimals(tag).first().map(|&number| number as i64);
        let is_image = header.pixel_data.is_some() || header.is_image();
        Ok(is_image.then(|| Self {
            folder: path.parent().map(Path::to_owned),
            series_number: whole(SERIES_NUMBER),
            series: header.text(SERIES_UID),
            height: height(&header).map(|millimetres| (1000.0 * millimetres).round() as i64),
            instance: whole(INSTANCE_NUMBER),
        }))
    }
}

/// The position, projected on the cross product of the directions of rows and columns.
fn height(header: &Header) -> Option<f64> {
    let position: [f64; 3] = header.decimals(POSITION).try_into().ok()?;
    let directions: [f64; 6] = header.decimals(ORIENTATION).try_into().ok()?;
    let (row, column) = directions.split_at(3);
    let normal = |axis: usize| {
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        row[next] * column[last] - row[last] * column[next]
    };
    Some((0..3).map(|axis| position[axis] * normal(axis)).sum())
}
