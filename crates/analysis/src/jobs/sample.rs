//! Drawing an image or a volume from conditional models, plane by plane.

use std::collections::VecDeque;
use std::sync::Arc;

use mirate_core::{Cells, EarlierPlane, Interrupted, MISSING, Plane, PlaneOffset, Progress, Seed};

use super::wavefront::paint;
use crate::train::PixelModel;
use crate::{Error, Model, Raster};

/// The longest side of a sample, and the most values in all its planes.
const MAX_SIDE: usize = 8192;
const MAX_VALUES: usize = 1 << 28;

/// The slices of a sample from a model of volumes, unless the caller says otherwise.
const USUAL_SLICES: usize = 16;

/// Pixels drawn above and beside the sample and then cut off, since the first have no neighbours.
const MARGIN: usize = 48;

/// The same for rows below, which later planes read, and for the first slices.
const MARGIN_BELOW: usize = 8;
const WARM_UP_SLICES: usize = 8;

/// The size of a sample.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
    pub slices: usize,
}

/// What draws one channel.
pub(super) struct Painter<'a> {
    pub model: &'a PixelModel,
    pub cells: Arc<Cells>,
    /// The value that stands for each level.
    pub values: Vec<f64>,
    /// The channel's number in files, which gives its place in the sample.
    pub number: Option<usize>,
}

impl Model {
    /// A new image, in the units, grey levels and channels of the images that the model was fitted
    /// to. A model of volumes draws 16 slices.
    pub fn sample(
        &self,
        width: usize,
        height: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Raster<f64>, Error> {
        let is_of_volumes = self.channels[0].predictor.slices_read() > 0;
        let slices = if is_of_volumes { USUAL_SLICES } else { 1 };
        self.sample_stack(width, height, slices, seed, progress)
    }

    /// The same with a given number of slices. Unless the model is of volumes, they are independent.
    pub fn sample_stack(
        &self,
        width: usize,
        height: usize,
        slices: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Raster<f64>, Error> {
        let sides_fit = [width, height, slices]
            .iter()
            .all(|side| (1..=MAX_SIDE).contains(side));
        if !sides_fit || width * height * slices * self.channels.len() > MAX_VALUES {
            return Err(Error::SampleSize {
                side: MAX_SIDE,
                values: MAX_VALUES,
            });
        }
        let painters = self.channels.iter().map(|channel| Painter {
            model: &channel.predictor,
            cells: Arc::new(channel.palette.cells(&channel.transform)),
            values: channel.palette.values.clone(),
            number: channel.number,
        });
        let size = Size {
            width,
            height,
            slices,
        };
        Ok(draw(
            &Vec::from_iter(painters),
            size,
            Seed::new(seed),
            progress,
        )?)
    }
}

/// A sample from the painters of all channels, which come in the order in which they are modelled.
pub(super) fn draw(
    painters: &[Painter],
    size: Size,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Raster<f64>, Interrupted> {
    let reach = painters[0].model.slices_read();
    let warm_up = if reach > 0 { WARM_UP_SLICES } else { 0 };
    let below = if reach > 0 || painters.len() > 1 {
        MARGIN_BELOW
    } else {
        0
    };
    let width = size.width + 2 * MARGIN;
    let area = width * (MARGIN + size.height + below);
    progress.begin(
        "sampling",
        (area * painters.len() * (warm_up + size.slices)) as f64,
    );

    let mut values = Vec::new();
    // The channels of the latest slices, from the newest back.
    let mut recent: VecDeque<Vec<Plane>> = VecDeque::new();
    for slice in 0..warm_up + size.slices {
        recent.truncate(reach);
        recent.push_front(Vec::new());
        for (channel, painter) in painters.iter().enumerate() {
            let levels = vec![MISSING; area];
            let own_seed = seed.index((slice * painters.len() + channel) as u64);
            let dither = own_seed.child("dither");
            let mut plane = Plane::new(width, levels, painter.cells.clone(), dither);
            // What is yet to be drawn is never read.
            plane.has_holes = false;
            plane.earlier = planes_before(painter.model, channel, &recent);
            paint(&mut plane, painter.model, own_seed, progress)?;
            recent[0].push(plane.alone());
        }
        if slice >= warm_up {
            values.extend(interleaved(painters, &recent[0], size));
        }
    }
    Ok(Raster {
        width: size.width,
        channels: painters.len(),
        slices: size.slices,
        values,
    })
}

fn planes_before(
    model: &PixelModel,
    channel: usize,
    recent: &VecDeque<Vec<Plane>>,
) -> Vec<EarlierPlane> {
    let earlier = |offset: PlaneOffset| EarlierPlane {
        offset,
        plane: recent
            .get(offset.slices.into())
            .map(|slice| slice[channel - usize::from(offset.channels)].clone()),
    };
    model.stencil.planes().into_iter().map(earlier).collect()
}

/// The values of one slice without its margins, with the channels of each pixel in the order of files.
fn interleaved(painters: &[Painter], planes: &[Plane], size: Size) -> Vec<f64> {
    let mut channels: Vec<_> = painters.iter().zip(planes).collect();
    channels.sort_by_key(|(painter, _)| painter.number);
    let mut values = Vec::new();
    for row in MARGIN..MARGIN + size.height {
        for column in MARGIN..MARGIN + size.width {
            let value = |(painter, plane): &(&Painter, &Plane)| {
                painter.values[usize::from(plane.row(row)[column])]
            };
            values.extend(channels.iter().map(value));
        }
    }
    values
}
