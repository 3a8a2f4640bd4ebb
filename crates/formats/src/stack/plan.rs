//! Where each plane of a stack lies among its samples.

use super::{Colour, Naming, Stack, check_size};
use crate::grey::Blend;
use crate::options::Axis;
use crate::{Axes, Cause, Channel, Channels, ReadOptions};

/// Images that are interleaved must be in memory together, in this many bytes.
const MAX_SLAB_BYTES: usize = 8 << 30;

/// The most channels that are read together.
const MAX_CHANNELS: usize = 4096;

/// Green predicts red and blue better than either predicts it.
const RGB_ORDER: [usize; 3] = [1, 0, 2];

/// An axis in a store: its length, and the samples from one entry to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub length: usize,
    pub stride: usize,
}

/// The axes of a stack by their meaning, for one channel or the luma.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub channel: Channel,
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
    /// A plan for each channel that is read.
    pub fn of_channels(stack: &Stack, options: &ReadOptions) -> Result<Vec<Self>, Cause> {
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
        let whole = Self {
            channel: Channel {
                number: None,
                rank: 0,
                count: 1,
            },
            rows: along(|axis| axis == Axis::Row)[0],
            columns: along(|axis| axis == Axis::Column)[0],
            channels: channel_axes.pop().unwrap_or(Extent::SINGLE),
            blend: Blend::single(0),
            as_images: stack.naming.channels_as_images(&axes),
            stacked: stacked_axes(&axes, &extents, options.volume),
            start: 0,
        };
        check_size(whole.columns.length, whole.rows.length)?;
        let outer = channel_axes.pop();
        let numbers = match &options.channel {
            None => vec![None],
            Some(Channels::Listed(numbers)) => numbers.iter().copied().map(Some).collect(),
            Some(Channels::All) => all_channels(colour, whole.channels, outer)?,
        };
        let mut plans = Vec::new();
        for (rank, &number) in numbers.iter().enumerate() {
            let mut plan = whole.clone();
            plan.channel = Channel {
                number,
                rank,
                count: numbers.len(),
            };
            plan.choose_channels(colour, outer, number)?;
            plans.push(plan);
        }
        let first = plans
            .first()
            .ok_or_else(|| whole.needs_channel(whole.channels.length, None))?;
        if first.slab_samples() * stack.number.bytes > MAX_SLAB_BYTES {
            let text = "the array is too large for this axis order; put the images first";
            return Err(Cause::TooLarge(text.into()));
        }
        Ok(plans)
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

    /// The planes along the axis that is counted fastest.
    pub fn slices(&self) -> usize {
        self.stacked.last().map_or(1, |extent| extent.length)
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
        // The other channels need not be fetched, unless opacity is needed for some of them.
        let shares_slabs = self.channel.count > 1 && colour.alpha().is_some();
        if let Some(channel) = self.blend.only_channel().filter(|_| !shares_slabs) {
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

/// The axes that lead from image to image. That along which a volume runs is counted fastest: the
/// last of slices or frames, or else the last of all.
fn stacked_axes(axes: &Axes, extents: &[Extent], is_volume: bool) -> Vec<Extent> {
    let all = axes.0.iter().zip(extents);
    let mut stacked: Vec<_> = all
        .filter(|(axis, extent)| axis.is_stacked() && extent.length > 1)
        .collect();
    if is_volume {
        stacked.sort_by_key(|(axis, _)| **axis != Axis::Image);
    }
    stacked.into_iter().map(|(_, &extent)| extent).collect()
}

/// The number of every channel but opacity, in the order in which they are modelled.
fn all_channels(
    colour: Colour,
    inner: Extent,
    outer: Option<Extent>,
) -> Result<Vec<Option<usize>>, Cause> {
    let count = outer.unwrap_or(inner).length;
    if count > MAX_CHANNELS {
        let text = format!("{count} channels are too many: the limit is {MAX_CHANNELS}");
        return Err(Cause::TooLarge(text));
    }
    let colour = outer.map_or(colour, |_| Colour::Grey { alpha: None });
    let mut numbers: Vec<usize> = (0..count)
        .filter(|&number| Some(number) != colour.alpha())
        .collect();
    let is_rgb = matches!(
        (colour, numbers.len()),
        (Colour::Rgb { .. }, 3..) | (Colour::Unstated, 3 | 4)
    );
    if is_rgb {
        numbers[..3].copy_from_slice(&RGB_ORDER);
    }
    Ok(numbers.into_iter().map(Some).collect())
}

/// The axes and the colours. The file's colours hold only while its channels stay where they are.
fn meanings(stack: &Stack, options: &ReadOptions) -> Result<(Axes, Colour), Cause> {
    let given = options.axes.as_ref();
    let mut axes = stack.naming.resolve(&stack.shape, options)?;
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
