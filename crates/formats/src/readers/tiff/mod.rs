//! TIFF and BigTIFF, with the stacks that ImageJ, OME, MetaMorph and tifffile lay over their pages.

mod codecs;
mod file;
mod format;
mod imagej;
mod ome;
mod page;
mod palette;
mod predictor;
mod series;
mod shaped;

use crate::Cause;
use crate::input::Input;
use crate::options::Axis;
use crate::stack::{Cutter, Dimension};
use file::Tiff;
use page::Page;
use series::Series;

/// MetaMorph's tag with an entry for each plane, which begins with its distance in z.
const METAMORPH_PLANES: u16 = 33_629;

pub(crate) fn read(input: &Input, cutter: &mut Cutter) -> Result<(), Cause> {
    let mut tiff = Tiff::open(input)?;
    let pages = Page::all(&mut tiff)?;
    let wants_channel = cutter.options.channel.is_some();
    let description = tiff.description.clone();
    let series = if ome::describes(&description) {
        ome::series(&description, input.path, &pages, wants_channel)?
    } else if imagej::describes(&description) {
        imagej::series(&description, &pages, wants_channel)?
    } else if let Some(planes) = metamorph_planes(&mut tiff, &pages)? {
        vec![Series::unindexed(vec![planes], &pages[0])]
    } else {
        shaped::series(&pages)
    };
    series
        .iter()
        .try_for_each(|series| series.cut(&mut tiff, cutter))
}

fn metamorph_planes(tiff: &mut Tiff, pages: &[Page]) -> Result<Option<Dimension>, Cause> {
    let [page] = pages else {
        return Ok(None);
    };
    let directory = tiff.directory(page.offset)?;
    let entries = tiff.tag(&directory, METAMORPH_PLANES)?;
    Ok(entries.filter(|entries| entries.len() > 1).map(|entries| {
        let distances = entries.as_f64_vec().unwrap_or_default();
        let is_volume = distances.first().is_some_and(|&distance| distance != 0.0);
        Dimension::new(
            if is_volume { Axis::Slice } else { Axis::Frame },
            entries.len(),
        )
    }))
}

/// tifffile calls the axis of a plain stack channels. As in arrays, more than 4 are images, unless
/// the file or the user shows that they mean channels.
fn relabel_plain_stack(dimensions: &mut [Dimension]) {
    let mut long = dimensions
        .iter_mut()
        .filter(|dimension| dimension.length > 1);
    if let Some(only) = long.next()
        && long.next().is_none()
        && only.axis == Axis::Channel
        && only.length > 4
    {
        only.axis = Axis::Image;
    }
}
