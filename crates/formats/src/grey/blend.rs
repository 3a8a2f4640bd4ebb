//! Which channels make the grey value, and which is opacity.

use std::ops::Range;

use super::Pixels;
use crate::stack::Colour;

/// The greatest values that stand for full opacity.
const OPAQUE: [f64; 3] = [1.0, 255.0, 65_535.0];

/// How the channels of a pixel are used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend {
    pub(super) grey: Grey,
    pub(super) alpha: Option<usize>,
    /// Whether only the number of channels speaks for an alpha channel.
    alpha_is_guessed: bool,
}

/// Where the grey value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grey {
    Channel(usize),
    Rgb,
    Cmyk,
}

impl Blend {
    /// `None` if the user must choose a channel, or chose one that does not exist.
    pub fn new(colour: Colour, count: usize, chosen: Option<usize>) -> Option<Self> {
        let alpha = match colour {
            // An array does not say what its channels mean, so a chosen channel stands alone.
            Colour::Unstated => (matches!(count, 2 | 4) && chosen.is_none()).then_some(count - 1),
            stated => stated.alpha(),
        };
        let colours = count - usize::from(alpha.is_some());
        let grey = match (chosen, colour) {
            (Some(channel), _) if channel < count => Grey::Channel(channel),
            // The red, green and blue of a grey image are the image.
            (None | Some(0..=2), _) if colours == 1 => Grey::Channel(0),
            (None, Colour::Unstated) if colours == 3 => Grey::Rgb,
            (None, Colour::Rgb { .. }) if colours >= 3 => Grey::Rgb,
            (None, Colour::Cmyk { .. }) if colours >= 4 => Grey::Cmyk,
            _ => return None,
        };
        Some(Self {
            grey,
            alpha: alpha.filter(|&alpha| grey != Grey::Channel(alpha)),
            alpha_is_guessed: colour == Colour::Unstated,
        })
    }

    pub fn single(channel: usize) -> Self {
        Self {
            grey: Grey::Channel(channel),
            alpha: None,
            alpha_is_guessed: false,
        }
    }

    /// The one channel that is used, if no other is.
    pub fn only_channel(self) -> Option<usize> {
        match (self.grey, self.alpha) {
            (Grey::Channel(channel), None) => Some(channel),
            _ => None,
        }
    }

    /// Whether the pixels bear out a guess at opacity.
    pub fn suits(self, pixels: &Pixels) -> bool {
        let Some(alpha) = self.alpha.filter(|_| self.alpha_is_guessed) else {
            return true;
        };
        let mut values = vec![0.0; pixels.width()];
        let mut greatest = 0.0;
        for row in 0..pixels.height() {
            pixels.decode(row, alpha, &mut values);
            greatest = values.iter().copied().fold(greatest, f64::max);
        }
        OPAQUE.contains(&greatest)
    }
}

impl Grey {
    pub fn channels(self) -> Range<usize> {
        match self {
            Self::Channel(channel) => channel..channel + 1,
            Self::Rgb => 0..3,
            Self::Cmyk => 0..4,
        }
    }
}
