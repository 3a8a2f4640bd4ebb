//! Arrays of any rank, as images or stacks of images.

use std::io::Read;

use super::frame::Frame;
use super::{Fault, Number, ReadOptions, Sink, check_size, zeroed};
use crate::ReadError;

/// An array that cannot be read an image at a time must fit in this many bytes.
const MAX_UNSTREAMED_BYTES: usize = 8 << 30;

/// An array of real numbers in memory.
///
/// Three axes are a stack along the first, or one colour image if the last has 4 entries or fewer.
#[derive(Clone, Debug)]
pub struct Array {
    layout: Layout,
    bytes: Vec<u8>,
}

impl Array {
    /// The array of the given shape, from its bytes with the last axis running fastest.
    pub fn new(shape: &[usize], number: Number, bytes: Vec<u8>) -> Result<Self, ReadError> {
        let layout = Layout {
            shape: shape.to_vec(),
            number,
            fortran: false,
        };
        if layout.bytes() != Some(bytes.len()) {
            return Err(ReadError::unusable(
                "array",
                format!("the values do not fill an array of shape {shape:?}"),
            ));
        }
        Ok(Self { layout, bytes })
    }

    /// The array of the given shape, from its values with the last axis running fastest.
    pub fn from_values(shape: &[usize], values: &[f64]) -> Result<Self, ReadError> {
        let number = Number::native('f', 8).map_err(|cause| ReadError::unusable("array", cause))?;
        Self::new(shape, number, bytemuck::cast_slice(values).to_vec())
    }

    pub(super) fn read(&self, options: &ReadOptions, sink: Sink) -> Result<(), Fault> {
        self.layout
            .slice(&self.bytes, &self.layout.axes(options)?, options, sink)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub shape: Vec<usize>,
    pub number: Number,
    /// Whether the first axis runs fastest.
    pub fortran: bool,
}

impl Layout {
    /// Whether an array of this shape could be images, rather than labels or settings.
    pub fn could_be_images(shape: &[usize]) -> bool {
        shape.iter().filter(|&&length| length > 4).count() >= 2
    }

    /// The size of the whole array, unless it overflows.
    pub fn bytes(&self) -> Option<usize> {
        self.shape
            .iter()
            .try_fold(self.number.bytes, |bytes, &length| {
                bytes.checked_mul(length)
            })
    }

    /// The letter of each axis, checked against the limits.
    pub fn axes(&self, options: &ReadOptions) -> Result<String, Fault> {
        let shape = &self.shape;
        let axes = match (&options.axes, shape.as_slice()) {
            (_, [_, _]) if options.axes.as_ref().is_none_or(|axes| axes.0.len() != 2) => "yx",
            (Some(axes), _) if axes.0.len() == shape.len() => &axes.0,
            (Some(axes), _) => {
                return Err(format!("--axes {axes} does not fit the shape {shape:?}").into());
            }
            (None, [_, _, ..=4]) => "yxc",
            (None, &[rows, columns, last])
                if last.saturating_mul(4) <= rows.min(columns)
                    || (rows == columns && rows >= 16 && last != rows) =>
            {
                return Err(self.ambiguous());
            }
            (None, [_, _, _]) => "nyx",
            (None, [_, _, _, ..=4]) => "nyxc",
            (None, [_, 1, _, _] | [1, _, _, _]) => "nnyx",
            (None, [] | [_]) => {
                return Err(format!("an array of shape {shape:?} is not an image").into());
            }
            (None, _) => return Err(self.ambiguous()),
        };
        if shape.contains(&0) {
            return Err(format!("the array of shape {shape:?} is empty").into());
        }
        let length = |letter| axes.find(letter).map_or(1, |axis| shape[axis]);
        check_size(length('x'), length('y'))?;
        Ok(axes.to_owned())
    }

    pub fn ambiguous(&self) -> Fault {
        let advice =
            "name them with --axes, such as nyx or yxn (y rows, x columns, n images, c channels)";
        format!(
            "the axes of the shape {:?} are ambiguous; {advice}",
            self.shape
        )
        .into()
    }

    /// Reads the array from a stream that has `available` bytes left, an image at a time if it can.
    pub fn stream(
        &self,
        reader: &mut dyn Read,
        available: u64,
        options: &ReadOptions,
        sink: Sink,
    ) -> Result<(), Fault> {
        let axes = self.axes(options)?;
        if self.bytes().is_none_or(|bytes| bytes as u64 > available) {
            return Err(format!(
                "the file is truncated: it is too short for the shape {:?}",
                self.shape
            )
            .into());
        }
        let inner = match self.fortran {
            false => axes.len() - axes.trim_start_matches('n').len()..axes.len(),
            true => 0..axes.trim_end_matches('n').len(),
        };
        let part = Self {
            shape: self.shape[inner.clone()].to_vec(),
            ..*self
        };
        let length = part.bytes().filter(|&bytes| bytes <= MAX_UNSTREAMED_BYTES);
        let mut bytes = zeroed(
            length.ok_or("the array is too large for this axis order; put the images first")?,
        )?;
        for _ in 0..self.shape.iter().product::<usize>() / part.shape.iter().product::<usize>() {
            reader.read_exact(&mut bytes)?;
            part.slice(&bytes, &axes[inner.clone()], options, sink)?;
        }
        Ok(())
    }

    /// Cuts the whole array into its images.
    pub fn slice(
        &self,
        bytes: &[u8],
        axes: &str,
        options: &ReadOptions,
        sink: Sink,
    ) -> Result<(), Fault> {
        let stride = |axis: usize| -> usize {
            if self.fortran {
                &self.shape[..axis]
            } else {
                &self.shape[axis + 1..]
            }
            .iter()
            .product()
        };
        let along = |letter| {
            axes.find(letter)
                .map_or((1, 1), |axis| (self.shape[axis], stride(axis)))
        };
        let [(height, row), (width, column), (channels, channel)] = ['y', 'x', 'c'].map(along);
        // An array does not say what its channels mean, so a chosen channel stands alone.
        let alpha = matches!(channels, 2 | 4) && options.channel.is_none();
        let stack: Vec<usize> = axes.rmatch_indices('n').map(|(axis, _)| axis).collect();
        for index in 0..stack.iter().map(|&axis| self.shape[axis]).product() {
            let (mut start, mut rest) = (0, index);
            for &axis in &stack {
                start += rest % self.shape[axis] * stride(axis);
                rest /= self.shape[axis];
            }
            let (bytes, strides) = (&bytes[start * self.number.bytes..], [row, column, channel]);
            let frame = Frame {
                bytes,
                number: self.number,
                width,
                height,
                channels,
                alpha,
                strides,
            };
            if alpha && !frame.reaches_opaque() {
                return Err(format!(
                    "the last of its {channels} channels does not look like alpha; choose one with --channel"
                )
                .into());
            }
            sink(frame.to_image(options)?);
        }
        Ok(())
    }
}

/// The index of the variable to read, among those of an archive with their shapes.
pub(super) fn choose_variable(
    variables: &[(String, Vec<usize>)],
    options: &ReadOptions,
) -> Result<usize, Fault> {
    let wanted = |(name, shape): &(String, Vec<usize>)| match &options.variable {
        Some(wanted) => name == wanted,
        None => variables.len() == 1 || Layout::could_be_images(shape),
    };
    let matches: Vec<usize> = (0..variables.len())
        .filter(|&index| wanted(&variables[index]))
        .collect();
    let listed: Vec<String> = variables
        .iter()
        .map(|(name, shape)| format!("{name} {shape:?}"))
        .collect();
    let listed = if listed.is_empty() {
        "no numeric arrays".into()
    } else {
        listed.join(", ")
    };
    match (matches.as_slice(), &options.variable) {
        ([index], _) => Ok(*index),
        ([], Some(name)) => {
            Err(format!("there is no variable {name}; the file has {listed}").into())
        }
        ([], None) => Err(format!("no variable looks like images; the file has {listed}").into()),
        _ => Err(format!(
            "several variables could be the images; choose with --variable among {listed}"
        )
        .into()),
    }
}
