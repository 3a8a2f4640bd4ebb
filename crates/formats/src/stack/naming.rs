//! Which axis is which: from the user, the file, or the shape.

use crate::options::Axis;
use crate::{Axes, Cause, ReadOptions};

/// An axis of up to this length may be channels, and is unlikely to be a side of an image.
const MAX_CHANNELS: usize = 4;

/// What a source says about its axes.
#[derive(Clone, Debug)]
pub(crate) enum Naming {
    /// The format allows nothing else, so the user's axes are meant for other files.
    Fixed(Axes),
    /// The file names them, and the user may overrule it.
    Stated(Axes),
    /// Unnamed, from a program whose habit is to stack along the first axis, as NumPy's is.
    StackedFirst,
    /// Unnamed, from MATLAB, whose habit is to stack along the last.
    StackedLast,
}

impl Naming {
    /// The meaning of each axis.
    pub fn resolve(&self, shape: &[usize], options: &ReadOptions) -> Result<Axes, Cause> {
        if shape.len() < 2 {
            let text = format!("an array of shape {shape:?} is not an image");
            return Err(Cause::NoImages(text));
        }
        match (self, &options.axes) {
            (Self::Fixed(axes), _) | (Self::Stated(axes), None) => Ok(axes.clone()),
            (_, Some(given)) if !self.is_flattened_by(given) => fitted(given, shape),
            (Self::Stated(axes), Some(_)) => Ok(flattened(axes)),
            (Self::StackedFirst, _) => {
                stacked_first(shape).or_else(|cause| settled(cause, options))
            }
            (Self::StackedLast, _) => stacked_last(shape).or_else(|cause| settled(cause, options)),
        }
    }

    /// Where the file tells rows and columns, `nyx` makes images of all else, whatever its rank.
    pub fn is_flattened_by(&self, given: &Axes) -> bool {
        matches!(self, Self::Stated(_)) && *given == Axes::of("nyx")
    }

    /// What the user can give to make an image of each channel.
    pub fn channels_as_images(&self, axes: &Axes) -> Option<Axes> {
        match self {
            Self::Fixed(_) => None,
            Self::Stated(stated) if stated == axes => Some(Axes::of("nyx")),
            _ => Some(flattened(axes)),
        }
    }
}

/// A user who asks for channels or for volumes has said which axes there are, which settles some shapes.
fn settled(cause: Cause, options: &ReadOptions) -> Result<Axes, Cause> {
    let Cause::AmbiguousAxes { likely, .. } = &cause else {
        return Err(cause);
    };
    let letters = match (
        likely.to_string().as_str(),
        options.has_channels(),
        options.volume,
    ) {
        ("yxn", true, false) => "yxc",
        ("ncyx", true, _) => "ncyx",
        ("nnyxc", _, true) => "nzyxc",
        ("nnyx", false, true) => "nzyx",
        _ => return Err(cause),
    };
    Ok(Axes::of(letters))
}

fn flattened(axes: &Axes) -> Axes {
    let as_images = |&axis| match axis {
        Axis::Channel => Axis::Image,
        other => other,
    };
    Axes(axes.0.iter().map(as_images).collect())
}

/// The user's axes, which may leave out those of length 1.
fn fitted(given: &Axes, shape: &[usize]) -> Result<Axes, Cause> {
    let long_axes = shape.iter().filter(|&&length| length != 1).count();
    if given.0.len() == shape.len() {
        Ok(given.clone())
    } else if shape.len() == 2 {
        // A single image among stacks.
        Ok(Axes::of("yx"))
    } else if given.0.len() == long_axes {
        let mut names = given.0.iter().copied();
        let name = |&length| (length != 1).then(|| names.next()).flatten();
        let axes = shape.iter().map(name);
        Ok(Axes(axes.map(|axis| axis.unwrap_or(Axis::Image)).collect()))
    } else {
        Err(Cause::WrongAxes {
            shape: shape.to_vec(),
            given: given.clone(),
        })
    }
}

fn stacked_first(shape: &[usize]) -> Result<Axes, Cause> {
    let letters = match *shape {
        [_, _] => "yx",
        [_, _, ..=MAX_CHANNELS] => "yxc",
        [first, second, last] if ends_in_images(first, second, last) => {
            return Err(ambiguous(shape, "yxn"));
        }
        [_, _, _] => "nyx",
        [_, _, _, ..=MAX_CHANNELS] => "nyxc",
        [_, 1, _, _] | [1, _, _, _] => "nnyx",
        [_, _, ..=MAX_CHANNELS, _] => return Err(ambiguous(shape, "yxcn")),
        [.., ..=MAX_CHANNELS] => return Err(ambiguous(shape, &padded("", "yxc", shape))),
        [.., 2..=MAX_CHANNELS, _, _] => return Err(ambiguous(shape, &padded("", "cyx", shape))),
        [_, 2..=MAX_CHANNELS, _, _, _] => return Err(ambiguous(shape, "ncnyx")),
        _ => return Err(ambiguous(shape, &padded("", "yx", shape))),
    };
    Ok(Axes::of(letters))
}

/// Whether the last axis is much shorter than the others, or they are the sides of a square.
fn ends_in_images(first: usize, second: usize, last: usize) -> bool {
    let is_square = first == second && first >= 16 && last != first;
    is_square || last.saturating_mul(4) <= first.min(second)
}

/// MATLAB files also come from Python, so the shape must speak for one order: by a square,
/// or by a short first or last axis.
fn stacked_last(shape: &[usize]) -> Result<Axes, Cause> {
    match *shape {
        [_, _] => Ok(Axes::of("yx")),
        [_, _, ..=MAX_CHANNELS] => Ok(Axes::of("yxc")),
        [first, second, last] if first.saturating_mul(4) <= second.min(last) => Ok(Axes::of("nyx")),
        [first, second, last] if second == last && first != last => Ok(Axes::of("nyx")),
        [first, second, last] if first == second && first != last => Ok(Axes::of("yxn")),
        [first, second, last] if last.saturating_mul(2) <= first.min(second) => Ok(Axes::of("yxn")),
        [_, _, _] => Err(ambiguous(shape, "yxn")),
        [_, _, ..=MAX_CHANNELS, ..] => Err(ambiguous(shape, &padded("yxc", "", shape))),
        [_, _, _, 3] => Err(ambiguous(shape, "nyxc")),
        _ => Err(ambiguous(shape, &padded("yx", "", shape))),
    }
}

/// One letter for each axis, with `n` between those that are given.
fn padded(first: &str, last: &str, shape: &[usize]) -> String {
    let stacked = "n".repeat(shape.len() - first.len() - last.len());
    format!("{first}{stacked}{last}")
}

fn ambiguous(shape: &[usize], likely: &str) -> Cause {
    Cause::AmbiguousAxes {
        shape: shape.to_vec(),
        likely: Axes::of(likely),
    }
}
