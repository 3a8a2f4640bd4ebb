//! What the wider past says about each target, beyond the neighbours in its stencil.

use mirate_numerics::Column;

use crate::{PlaneOffset, Stencil};

/// The neighbours whose levels a target may copy, nearest first.
pub const COPIED_NEIGHBOURS: usize = 10;

/// The planes whose level at the target's place it may copy.
const COPIED_PLANES: [PlaneOffset; 4] = [
    PlaneOffset::new(1, 0),
    PlaneOffset::new(2, 0),
    PlaneOffset::new(0, 1),
    PlaneOffset::new(0, 2),
];

/// The levels that it may copy from earlier pixels that have the same earlier channels.
pub const COPIED_COLOURS: usize = 3;

/// Stands for a candidate that does not exist.
pub const NO_LEVEL: f32 = -1.0;

/// Summaries of earlier pixels, with a row for each patch of a block.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// By least squares on the pixels nearby; and the mean of those with the target's parity.
    pub predictions: [Column; 2],
    /// The errors of that fit at the nearest neighbours.
    pub errors: [Column; 6],
    /// Its typical error nearby, and the typical size of what it regresses on; then the roughness of two
    /// bands farther up.
    pub spreads: [Column; 4],
    /// The target's row and column in its image, modulo 8.
    pub phases: [Column; 2],
    /// The levels that the target may repeat, or [`NO_LEVEL`]: those of neighbours, that which last
    /// followed the same context, and then any from earlier planes and colours.
    pub candidates: Vec<Column>,
    /// The working values of the candidates after the neighbours, or the prediction if there is none.
    pub candidate_values: Vec<Column>,
    /// The rank of the context that recurred, from 1, and how often its level has been confirmed.
    pub match_grades: [Column; 2],
}

impl Surroundings {
    /// Those of a pixel that has no past.
    pub fn new(stencil: &Stencil) -> Self {
        let candidates = Self::candidate_count(stencil);
        Self {
            predictions: [Column::ZERO; 2],
            errors: [Column::ZERO; 6],
            spreads: [Column::filled(1.0); 4],
            phases: [Column::ZERO; 2],
            candidates: vec![Column::filled(NO_LEVEL); candidates],
            candidate_values: Column::zeros(candidates - COPIED_NEIGHBOURS),
            match_grades: [Column::ZERO; 2],
        }
    }

    /// The number of candidates that go with a stencil.
    pub fn candidate_count(stencil: &Stencil) -> usize {
        let colours = COPIED_COLOURS * usize::from(Self::copies_colours(stencil));
        COPIED_NEIGHBOURS + 1 + Self::copied_planes(stencil).len() + colours
    }

    /// The planes that give a candidate.
    pub fn copied_planes(stencil: &Stencil) -> Vec<PlaneOffset> {
        let mut planes = stencil.planes();
        planes.retain(|plane| COPIED_PLANES.contains(plane));
        planes
    }

    /// Whether earlier colours give candidates.
    pub fn copies_colours(stencil: &Stencil) -> bool {
        stencil.planes().contains(&COPIED_PLANES[0])
    }
}
