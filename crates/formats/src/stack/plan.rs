//! Where each image of a stack lies among its samples.

use super::{Colour, Naming, Stack, check_size};
use crate::grey::Blend;
use crate::options::Axis;
use crate::{Axes, Cause, ReadOptions};

/// Images that are interleaved must be in memory together, in this many bytes.
const MAX_SLAB_BYTES: usize = 8 << 30;

/// An axis in a store: its length, and the samples from one entry to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub length: usize,
    pub stride: usize,
}

/// The axes of a stack by their meaning.
#[derive(Debug)]
pub(super) struct Plan {
    pub rows: Extent,
    pub columns: Extent,
    pub channels: Extent,
    pub blend: Blend,
    /// What to say if the channels turn out not to be colours.
    pub as_images: Option<Axes>,
    /// The axes that lead from image to image. The last is counted fastest, in any memory order.
    stacked: Vec<Extent>,
    /// The first sample of the first image.
    start: usize,
}

impl Extent {
    const SINGLE: Self = Self {
        length: 1,
        stride: 1,
    };
}

impl Plan {
    pub fn new(stack: &Stack, options: &ReadOptions) -> Result<Self, Cause> {
        let (axes, colour) = meanings(stack, options)?;
        let extents = extents(stack)?;
        let along = |wanted: fn(Axis) -> bool| -> Vec<Extent> {
            let all = axes.0.iter().zip(&extents);
            all.filter_map(|(&axis, &extent)| wanted(axis).then_some(extent))
                .collect()
        };
        let mut channel_axes = along(|axis| axis == Axis::Channel);
        if channel_axes.len() > 2 {
            return Err(Cause::unsupported(
                "a third axis of channels",
                "save one of them",
            ));
        }
        let mut plan = Self {
            rows: along(|axis| axis == Axis::Row)[0],
            columns: along(|axis| axis == Axis::Column)[0],
            channels: channel_axes.pop().unwrap_or(Extent::SINGLE),
            blend: Blend::single(0),
            as_images: stack.naming.channels_as_images(&axes),
            stacked: along(Axis::is_stacked),
            start: 0,
        };
        check_size(plan.columns.length, plan.rows.length)?;
        plan.stacked.retain(|extent| extent.length > 1);
        plan.choose_channels(colour, channel_axes.pop(), options.channel)?;
        if plan.slab_samples() * stack.number.bytes > MAX_SLAB_BYTES {
            let text = "the array is too large for this axis order; put the images first";
            return Err(Cause::TooLarge(text.into()));
        }
        Ok(plan)
    }

    /// The first sample of each image.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        let count = self.stacked.iter().map(|extent| extent.length).product();
        (0..count).map(|index| self.start_of(index))
    }

    /// The samples that are fetched at once: as few as hold an image and let the store be read
    /// from front to back.
    pub fn slab_samples(&self) -> usize {
        let mut samples = span(&[self.rows, self.columns, self.channels]);
        if !self.stacked.is_sorted_by(|a, b| a.stride > b.stride) {
            samples = samples.max(span(&self.stacked));
        }
        samples
    }

    /// Whether a slab holds several images.
    pub fn is_interleaved(&self) -> bool {
        let slab = self.slab_samples();
        self.stacked.iter().any(|extent| extent.stride < slab)
    }

    pub fn needs_channel(&self, count: usize, given: Option<usize>) -> Cause {
        Cause::NeedsChannel {
            count,
            given,
            as_images: self.as_images.clone(),
        }
    }

    /// `outer` is a second axis of channels, each of which is itself in colour.
    fn choose_channels(
        &mut self,
        colour: Colour,
        outer: Option<Extent>,
        mut chosen: Option<usize>,
    ) -> Result<(), Cause> {
        if let Some(outer) = outer {
            let channel = chosen.filter(|&channel| channel < outer.length);
            let channel = channel.ok_or_else(|| self.needs_channel(outer.length, chosen))?;
            self.start += channel * outer.stride;
            chosen = None;
        }
        let count = self.channels.length;
        self.blend =
            Blend::new(colour, count, chosen).ok_or_else(|| self.needs_channel(count, chosen))?;
        // The other channels need not be fetched.
        if let Some(channel) = self.blend.only_channel() {
            self.start += channel * self.channels.stride;
            self.channels = Extent::SINGLE;
            self.blend = Blend::single(0);
        }
        Ok(())
    }

    fn start_of(&self, mut index: usize) -> usize {
        let mut start = self.start;
        for extent in self.stacked.iter().rev() {
            start += index % extent.length * extent.stride;
            index /= extent.length;
        }
        start
    }
}

/// The axes and the colours. The file's colours hold only while its channels stay where they are.
fn meanings(stack: &Stack, options: &ReadOptions) -> Result<(Axes, Colour), Cause> {
    let given = options.axes.as_ref();
    let mut axes = stack.naming.resolve(&stack.shape, given)?;
    let Naming::Stated(stated) = &stack.naming else {
        return Ok((axes, stack.colour));
    };
    let has_colour_pixels = stated.0.last() == Some(&Axis::Channel)
        && matches!(stack.colour, Colour::Rgb { .. } | Colour::Cmyk { .. });
    if has_colour_pixels && given.is_some_and(|given| stack.naming.is_flattened_by(given)) {
        axes.0[stated.0.len() - 1] = Axis::Channel;
    }
    let channels = |axes: &Axes| axes.0.iter().rposition(|&axis| axis == Axis::Channel);
    let is_overruled = given.is_some() && matches!(stack.colour, Colour::Grey { alpha: None });
    match channels(&axes) == channels(stated) && !is_overruled {
        true => Ok((axes, stack.colour)),
        false => Ok((axes, Colour::Unstated)),
    }
}

fn extents(stack: &Stack) -> Result<Vec<Extent>, Cause> {
    let shape = &stack.shape;
    match stack.bytes() {
        Some(0) => {
            return Err(Cause::NoImages(format!(
                "the array of shape {shape:?} is empty"
            )));
        }
        None => {
            return Err(Cause::Damaged(format!(
                "no file can hold the shape {shape:?}"
            )));
        }
        Some(_) => {}
    }
    let faster = |axis: usize| match stack.column_major {
        true => &shape[..axis],
        false => &shape[axis + 1..],
    };
    let extent = |axis: usize| Extent {
        length: shape[axis],
        stride: faster(axis).iter().product(),
    };
    Ok((0..shape.len()).map(extent).collect())
}

/// The samples that the slowest of some axes runs over.
fn span(extents: &[Extent]) -> usize {
    let long = extents.iter().filter(|extent| extent.length > 1);
    long.map(|extent| extent.length * extent.stride)
        .fold(1, usize::max)
}
