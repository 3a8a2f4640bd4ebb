//! The stencil of a job.

use std::fmt;

use mirate_core::{Lag, Stencil};

/// A stencil as a config names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// The causal neighbourhood of a radius.
    Causal(usize),
    /// The square of a side.
    Square(usize),
    /// The causal half disc of a radius.
    HalfDisc(usize),
    /// A number of nearest causal neighbours.
    Nearest(usize),
    /// Listed neighbours.
    Custom(Vec<Lag>),
}

impl Shape {
    /// The pixels.
    pub fn stencil(&self) -> Stencil {
        match self {
            Self::Causal(radius) => Stencil::causal(*radius),
            Self::Square(side) => Stencil::square(*side),
            Self::HalfDisc(radius) => Stencil::half_disc(*radius),
            Self::Nearest(count) => Stencil::nearest(*count),
            Self::Custom(neighbours) => {
                Stencil::custom(neighbours.clone()).expect("it was checked in the config")
            }
        }
    }

    /// Its key in configs.
    pub fn family(&self) -> &'static str {
        match self {
            Self::Causal(_) => "causal",
            Self::Square(_) => "square",
            Self::HalfDisc(_) => "half_disc",
            Self::Nearest(_) => "nearest",
            Self::Custom(_) => "custom",
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Causal(size)
            | Self::Square(size)
            | Self::HalfDisc(size)
            | Self::Nearest(size) => {
                write!(formatter, "{}={size}", self.family())
            }
            Self::Custom(neighbours) => {
                let offsets = format!("{neighbours:?}").replace(' ', "");
                write!(formatter, "custom={offsets}")
            }
        }
    }
}
