//! Luma, 0.299 R + 0.587 G + 0.114 B, rounded to the grid of the channels.

use super::Pixels;
use super::blend::Grey;
use super::grid::Grid;
use super::missing::Missing;
use crate::stack::zeroed;
use crate::{Cause, Depth, Number, Values};

/// The grid is inferred from about this many samples.
const GRID_SAMPLES: usize = 12_000;

/// Steps of this many rows, a prime above any height, visit each row once in a scattered order.
const ROW_STEP: u64 = 2_654_435_761;

pub(super) fn values(pixels: &Pixels, grey: Grey, missing: &Missing) -> Result<Values, Cause> {
    let number = pixels.stack.number;
    let is_plain = grey == Grey::Rgb && pixels.stack.scale.is_none() && missing.is_empty();
    if is_plain && number.kind == 'u' && number.bytes == 1 {
        return of_codes(pixels);
    }
    let mut colours = Colours::new(pixels, grey);
    let grid = Grid::infer(colours.samples(missing), number);
    if is_plain && number.code_base() == Some(0) && grid.as_ref().is_some_and(Grid::is_unit) {
        return of_codes(pixels);
    }
    Values::from_rows(pixels.width(), pixels.height(), |row, values| {
        for (value, colour) in values.iter_mut().zip(colours.row(row)) {
            *value = of_colour(colour, grid.as_ref(), number);
        }
        missing.blank(row, values);
    })
}

/// Whether the channels of any pixel differ.
pub(super) fn has_colour(pixels: &Pixels, grey: Grey) -> bool {
    let mut colours = Colours::new(pixels, grey);
    (0..pixels.height()).any(|row| colours.row(row).any(is_coloured))
}

fn is_coloured([red, green, blue]: [f64; 3]) -> bool {
    (red - green).abs() + (green - blue).abs() > 0.0
}

/// Half-way cases go up, so that an offset of the channels is only an offset of the luma.
fn of_levels([red, green, blue]: [i64; 3]) -> i64 {
    (299 * red + 587 * green + 114 * blue + 500).div_euclid(1000)
}

fn of_colour(colour: [f64; 3], grid: Option<&Grid>, number: Number) -> f64 {
    if let Some(grid) = grid
        && let [Some(red), Some(green), Some(blue)] = colour.map(|value| grid.level(value))
    {
        return grid.value(of_levels([red, green, blue]));
    }
    let [red, green, blue] = colour;
    let luma = (299.0 * red + 587.0 * green + 114.0 * blue) / 1000.0;
    if red == green && green == blue {
        red
    } else if number.is_float() {
        luma
    } else {
        (luma + 0.5).floor()
    }
}

/// The common case: unsigned samples of up to 16 bits, on a grid of 1.
fn of_codes(pixels: &Pixels) -> Result<Values, Cause> {
    let mut codes = zeroed(pixels.width() * pixels.height())?;
    let mut green = vec![0; pixels.width()];
    let mut blue = vec![0; pixels.width()];
    for (row, codes) in codes.chunks_mut(pixels.width()).enumerate() {
        // Packed bytes, as in most photographs, need no gathering.
        if pixels.stack.number.bytes == 1
            && pixels.channels.stride == 1
            && pixels.columns.stride == 3
        {
            for (code, colour) in codes.iter_mut().zip(pixels.row_bytes(row, 0).as_chunks().0) {
                *code = of_levels(colour.map(i64::from)) as u16;
            }
            continue;
        }
        pixels.decode_codes(row, 0, codes);
        pixels.decode_codes(row, 1, &mut green);
        pixels.decode_codes(row, 2, &mut blue);
        for ((code, &green), &blue) in codes.iter_mut().zip(&green).zip(&blue) {
            *code = of_levels([*code, green, blue].map(i64::from)) as u16;
        }
    }
    Ok(Values::from_codes(codes, 0))
}

/// The red, green and blue of an image, a row at a time.
struct Colours<'a> {
    pixels: &'a Pixels<'a>,
    /// A row of each channel.
    channels: Vec<Vec<f64>>,
}

impl<'a> Colours<'a> {
    fn new(pixels: &'a Pixels, grey: Grey) -> Self {
        let channels = vec![vec![0.0; pixels.width()]; grey.channels().len()];
        Self { pixels, channels }
    }

    fn row(&mut self, row: usize) -> impl Iterator<Item = [f64; 3]> {
        for (channel, values) in self.channels.iter_mut().enumerate() {
            self.pixels.decode(row, channel, values);
        }
        if let [inks @ .., black] = &mut self.channels[..]
            && inks.len() == 3
        {
            for ink in inks {
                to_light(ink, black, self.pixels.stack.depth);
            }
        }
        let red_and_green = self.channels[0].iter().zip(&self.channels[1]);
        let all = red_and_green.zip(&self.channels[2]);
        all.map(|((&red, &green), &blue)| [red, green, blue])
    }

    /// Samples from all over the image. Grey pixels are left out, as a fill value may be off the grid.
    fn samples(&mut self, missing: &Missing) -> Vec<f64> {
        let height = self.pixels.height() as u64;
        let mut samples = Vec::new();
        let mut marks = vec![0.0; self.pixels.width()];
        for row in (0..height).map(|index| (index * ROW_STEP % height) as usize) {
            marks.fill(0.0);
            missing.blank(row, &mut marks);
            for (colour, mark) in self.row(row).zip(&marks) {
                let is_present = !mark.is_nan() && colour.iter().all(|value| value.is_finite());
                if is_present && is_coloured(colour) {
                    samples.extend(colour);
                }
            }
            if samples.len() >= GRID_SAMPLES {
                break;
            }
        }
        samples
    }
}

/// Turns an ink into the light that it and the black ink let through.
fn to_light(ink: &mut [f64], black: &[f64], depth: Depth) {
    for (ink, black) in ink.iter_mut().zip(black) {
        *ink = match depth {
            Depth::Float => (1.0 - *ink) * (1.0 - black),
            Depth::Integer { bits, .. } => {
                let full = f64::from(bits).exp2() - 1.0;
                ((full - *ink) * (full - black) / full).round()
            }
        };
    }
}
