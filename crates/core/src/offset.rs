//! Positions relative to the target pixel.

use serde::{Deserialize, Serialize};

/// A step within a plane, as (row, column). Rows count downwards.
pub type Lag = (i32, i32);

/// A plane, by how far it lies before that of the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlaneOffset {
    /// Channels back, in the order in which they are modelled.
    pub channels: u16,
    /// Slices or frames back.
    pub slices: u16,
}

/// A pixel, relative to the target. All of an earlier plane is the past.
///
/// It is stored as [row, column] in the target's plane, and else as [channels, slices, row, column].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<i32>", into = "Vec<i32>")]
pub struct Offset {
    /// Its plane.
    pub plane: PlaneOffset,
    /// Rows down.
    pub row: i32,
    /// Columns to the right.
    pub column: i32,
}

impl PlaneOffset {
    /// The target's plane.
    pub const OWN: Self = Self::new(0, 0);

    /// The plane that many channels and slices back.
    pub const fn new(channels: u16, slices: u16) -> Self {
        Self { channels, slices }
    }

    /// A pixel of this plane.
    pub const fn at(self, (row, column): Lag) -> Offset {
        Offset {
            plane: self,
            row,
            column,
        }
    }
}

impl Offset {
    /// Its row and column.
    pub fn lag(self) -> Lag {
        (self.row, self.column)
    }

    /// Whether it lies in the target's plane.
    pub fn is_own(self) -> bool {
        self.plane == PlaneOffset::OWN
    }

    /// The squared distance from the target's row and column.
    pub fn squared_length(self) -> i32 {
        self.row.pow(2) + self.column.pow(2)
    }
}

impl TryFrom<Vec<i32>> for Offset {
    type Error = &'static str;

    fn try_from(numbers: Vec<i32>) -> Result<Self, Self::Error> {
        const FAULT: &str = "an offset is a row and a column, after any channels and slices back";
        let back = |steps: i32| u16::try_from(steps).or(Err(FAULT));
        match numbers[..] {
            [row, column] => Ok(PlaneOffset::OWN.at((row, column))),
            [channels, slices, row, column] => {
                Ok(PlaneOffset::new(back(channels)?, back(slices)?).at((row, column)))
            }
            _ => Err(FAULT),
        }
    }
}

impl From<Offset> for Vec<i32> {
    fn from(offset: Offset) -> Self {
        let Offset { plane, row, column } = offset;
        match offset.is_own() {
            true => vec![row, column],
            false => vec![plane.channels.into(), plane.slices.into(), row, column],
        }
    }
}
