//! The shape of a patch.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Lag, Offset, PlaneOffset};

/// The limits of a custom stencil.
const MAX_NEIGHBOURS: usize = 1024;
const MAX_DISTANCE: u32 = 64;

/// How far a stencil looks around the target in earlier planes, at most.
const MAX_AROUND: usize = 2;

/// Stencils up to this size get small windows in earlier planes, to match.
const SMALL_SIZE: usize = 25;

/// The pixels of a patch: neighbours in earlier planes, those that precede the target in raster
/// order, and then the target.
///
/// ```
/// # use mirate_core::Stencil;
/// assert_eq!(Stencil::causal(1).lags(), [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 0)]);
/// assert!(Stencil::custom(vec![(0, 1)]).is_err()); // it would see the future
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Offset>", into = "Vec<Offset>")]
pub struct Stencil {
    offsets: Arc<[Offset]>,
}

/// How far a stencil reaches from its target, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// Rows above.
    pub up: usize,
    /// Columns to the left.
    pub left: usize,
    /// Columns to the right.
    pub right: usize,
}

/// Why a list of neighbours is not a stencil.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StencilError {
    /// A neighbour is the target or comes after it.
    #[error(
        "the neighbour {0:?} does not precede the target: use rows above, or columns to the left in row 0"
    )]
    NotCausal(Lag),
    /// A neighbour is listed twice.
    #[error("the neighbour {0:?} is listed twice")]
    Repeated(Lag),
    /// A neighbour is too far away, or there are too many or none.
    #[error("a stencil has 1 to 1,024 neighbours, at most 64 pixels from the target")]
    Size,
}

impl Stencil {
    /// The largest radius that users may ask for.
    pub const MAX_RADIUS: usize = 16;

    /// A square patch in raster order, whose target is its bottom-right pixel.
    pub fn square(side: usize) -> Self {
        Self::ending_in_target(predecessors(side - 1).filter(|&(_, column)| column <= 0))
    }

    /// The paper's causal neighbourhood of 2r(r + 1) pixels, in raster order.
    pub fn causal(radius: usize) -> Self {
        Self::ending_in_target(predecessors(radius))
    }

    /// The causal neighbours within a distance of √(r² + 1), nearest first.
    pub fn half_disc(radius: usize) -> Self {
        let inside = |&offset: &Lag| squared_length(offset) as usize <= radius * radius + 1;
        Self::nearest(predecessors(radius).filter(inside).count())
    }

    /// The `count` nearest causal neighbours, nearest first, starting with the left one.
    pub fn nearest(count: usize) -> Self {
        let mut offsets: Vec<_> = predecessors(count.isqrt() + 1).collect();
        offsets.sort_by_key(|&offset| (squared_length(offset), -offset.0));
        Self::ending_in_target(offsets.into_iter().take(count))
    }

    /// The given neighbours, in the given order.
    pub fn custom(neighbours: Vec<Lag>) -> Result<Self, StencilError> {
        let own = neighbours.into_iter().map(|lag| PlaneOffset::OWN.at(lag));
        Self::try_from(Vec::from_iter(own))
    }

    /// This stencil, with a window around the target in each of some earlier planes.
    ///
    /// The nearest planes get the widest. Every plane gets the square that ends at the target, which is
    /// all that a separable field needs of it.
    pub fn with_planes(&self, planes: &[PlaneOffset]) -> Self {
        let around = self.extent().around() as i32;
        let is_small = self.size() <= SMALL_SIZE;
        let mut offsets = Vec::new();
        for &plane in planes {
            let is_wanted = |offset: &Offset| match (plane.channels, plane.slices) {
                (1 | 2, 0) | (0, 1) if !is_small => offset.squared_length() <= 5,
                (1 | 2, 0) | (0, 1 | 2) => offset.squared_length() <= 2,
                _ => offset.squared_length() <= 2 && offset.row.max(offset.column) <= 0,
            };
            let of_row = |row| (-around..=around).map(move |column| plane.at((row, column)));
            offsets.extend((-around..=around).flat_map(of_row).filter(is_wanted));
        }
        offsets.extend(self.offsets());
        Self {
            offsets: offsets.into(),
        }
    }

    /// The earlier planes that it reads.
    pub fn planes(&self) -> Vec<PlaneOffset> {
        let mut planes = Vec::new();
        for offset in self.neighbours() {
            if !offset.is_own() && !planes.contains(&offset.plane) {
                planes.push(offset.plane);
            }
        }
        planes
    }

    /// The row and column of each offset.
    pub fn lags(&self) -> Vec<Lag> {
        self.offsets.iter().map(|offset| offset.lag()).collect()
    }

    /// The number of the neighbour at an offset, if there is one.
    pub fn position(&self, offset: Offset) -> Option<usize> {
        self.neighbours().iter().position(|&other| other == offset)
    }

    /// All offsets; the last is the target, (0, 0).
    pub fn offsets(&self) -> &[Offset] {
        &self.offsets
    }

    /// The offsets without the target.
    pub fn neighbours(&self) -> &[Offset] {
        &self.offsets[..self.size() - 1]
    }

    /// The number of pixels, n.
    pub fn size(&self) -> usize {
        self.offsets.len()
    }

    /// The box around the stencil, in the target's plane.
    pub fn extent(&self) -> Extent {
        let mut extent = Extent::default();
        for &Offset { row, column, .. } in self.offsets().iter().filter(|offset| offset.is_own()) {
            extent.up = extent.up.max((-row).max(0) as usize);
            extent.left = extent.left.max((-column).max(0) as usize);
            extent.right = extent.right.max(column.max(0) as usize);
        }
        extent
    }

    fn ending_in_target(neighbours: impl Iterator<Item = Lag>) -> Self {
        let lags = neighbours.chain([(0, 0)]);
        Self {
            offsets: lags.map(|lag| PlaneOffset::OWN.at(lag)).collect(),
        }
    }
}

impl Extent {
    /// Whether it holds another box.
    pub fn contains(self, other: Self) -> bool {
        self.up >= other.up && self.left >= other.left && self.right >= other.right
    }

    /// How far it reaches in earlier planes, in every direction.
    pub fn around(self) -> usize {
        self.up.max(self.left).max(self.right).min(MAX_AROUND)
    }

    /// The box around a causal neighbourhood.
    pub fn radius(radius: usize) -> Self {
        Self {
            up: radius,
            left: radius,
            right: radius,
        }
    }
}

impl TryFrom<Vec<Offset>> for Stencil {
    type Error = StencilError;

    fn try_from(neighbours: Vec<Offset>) -> Result<Self, StencilError> {
        let near = |offset: &Offset| {
            offset.row.unsigned_abs().max(offset.column.unsigned_abs()) <= MAX_DISTANCE
        };
        if !(1..=MAX_NEIGHBOURS).contains(&neighbours.len()) || !neighbours.iter().all(near) {
            return Err(StencilError::Size);
        }
        for (index, offset) in neighbours.iter().enumerate() {
            if offset.is_own() && offset.lag() >= (0, 0) {
                return Err(StencilError::NotCausal(offset.lag()));
            }
            if neighbours[..index].contains(offset) {
                return Err(StencilError::Repeated(offset.lag()));
            }
        }
        Ok(Self {
            offsets: neighbours.into_iter().chain([Offset::default()]).collect(),
        })
    }
}

impl From<Stencil> for Vec<Offset> {
    fn from(stencil: Stencil) -> Self {
        stencil.neighbours().to_vec()
    }
}

/// The offsets within a square of that radius that precede the target, in raster order.
fn predecessors(radius: usize) -> impl Iterator<Item = Lag> {
    let radius = radius as i32;
    (-radius..=0)
        .flat_map(move |row| (-radius..=radius).map(move |column| (row, column)))
        .filter(|&offset| offset < (0, 0))
}

fn squared_length(lag: Lag) -> i32 {
    PlaneOffset::OWN.at(lag).squared_length()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_of_the_paper() {
        let sizes: Vec<_> = (1..=8)
            .map(|radius| Stencil::causal(radius).size())
            .collect();
        assert_eq!(sizes, [5, 13, 25, 41, 61, 85, 113, 145]);
        assert_eq!(
            Stencil::square(2).lags(),
            [(-1, -1), (-1, 0), (0, -1), (0, 0)]
        );
        assert_eq!(
            Stencil::nearest(6).lags()[..6],
            [(0, -1), (-1, 0), (-1, -1), (-1, 1), (0, -2), (-2, 0)]
        );
    }

    #[test]
    fn a_half_disc_stays_within_its_radius() {
        for radius in 1..=Stencil::MAX_RADIUS {
            assert_eq!(Stencil::half_disc(radius).extent(), Extent::radius(radius));
        }
    }

    #[test]
    fn custom_stencils_are_checked() {
        let error = |neighbours: &[Lag]| Stencil::custom(neighbours.to_vec()).unwrap_err();
        std::assert_matches!(error(&[(0, 0)]), StencilError::NotCausal(_));
        std::assert_matches!(error(&[(1, -5)]), StencilError::NotCausal(_));
        std::assert_matches!(error(&[(-1, 2); 2]), StencilError::Repeated(_));
        std::assert_matches!(error(&[(i32::MIN, 0)]), StencilError::Size);
    }
}
