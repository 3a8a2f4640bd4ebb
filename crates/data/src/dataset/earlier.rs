//! Which planes come before a plane, by the chain rule over channels and slices.

use mirate_core::{EarlierPlane, PlaneOffset};

use crate::Image;

/// The most channels that one is predicted from.
const MAX_EARLIER_CHANNELS: usize = 7;

/// The earlier slices that are read in volumes of a typical depth. The first slices have no complete
/// pixel, so a shallow volume can spare few.
pub(super) fn earlier_slices(depth: usize) -> usize {
    match depth {
        ..2 => 0,
        2..8 => 1,
        8..32 => 2,
        _ => 4,
    }
}

/// The planes that a channel is predicted from.
pub(super) fn planes_before(channel: usize, slices: usize) -> Vec<PlaneOffset> {
    let channels = 1..=channel.min(MAX_EARLIER_CHANNELS) as u16;
    let mut planes: Vec<PlaneOffset> = channels.map(|back| PlaneOffset::new(back, 0)).collect();
    planes.extend((1..=slices as u16).map(|back| PlaneOffset::new(0, back)));
    // With it, a model sees how the channel before has changed since the last slice.
    planes.extend((channel > 0 && slices > 0).then_some(PlaneOffset::new(1, 1)));
    planes
}

/// The planes at `offsets` before an image. `find` gives the image of a channel and a number.
pub(super) fn look_up<'a>(
    image: &Image,
    offsets: &[PlaneOffset],
    find: impl Fn(usize, usize) -> Option<&'a Image>,
) -> Vec<EarlierPlane> {
    let plane_at = |offset: PlaneOffset| {
        let slices = usize::from(offset.slices);
        let channel = image.channel.checked_sub(offset.channels.into())?;
        image.slice.checked_sub(slices)?;
        Some(find(channel, image.number - slices)?.plane.alone())
    };
    let earlier = |&offset| EarlierPlane {
        offset,
        plane: plane_at(offset),
    };
    offsets.iter().map(earlier).collect()
}
