//! The unit of every result.

use std::f64::consts::LN_2;
use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// Information in bits per pixel. A bare `f64` in this workspace is in nats.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bits(pub f64);

impl Bits {
    /// Converts from natural logarithms.
    pub fn from_nats(nats: f64) -> Self {
        Self(nats / LN_2)
    }

    /// Converts to natural logarithms.
    pub fn nats(self) -> f64 {
        self.0 * LN_2
    }

    /// This amount, or zero if it is negative.
    pub fn at_least_zero(self) -> Self {
        if self.0 > 0.0 { self } else { Self(0.0) }
    }
}

impl Add for Bits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Bits {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
