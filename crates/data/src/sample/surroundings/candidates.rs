//! The levels that a target may repeat exactly.

use std::sync::Arc;

use mirate_core::{
    COPIED_NEIGHBOURS, Colours, Lag, MISSING, NO_LEVEL, PlaneOffset, Stencil, Surroundings,
};
use mirate_numerics::Column;

use super::Run;

#[derive(Debug)]
pub(super) struct Candidates {
    neighbours: Vec<Lag>,
    planes: Vec<PlaneOffset>,
}

impl Candidates {
    pub fn new(stencil: &Stencil) -> Self {
        Self {
            neighbours: Stencil::nearest(COPIED_NEIGHBOURS).lags(),
            planes: Surroundings::copied_planes(stencil),
        }
    }

    /// The predictions must be there already.
    pub fn propose(&self, run: &Run, surroundings: &mut Surroundings) {
        let Surroundings {
            candidates,
            candidate_values,
            match_grades,
            predictions,
            ..
        } = surroundings;
        let [prediction, _] = predictions;
        for levels in candidates.iter_mut() {
            levels[run.patches()].fill(NO_LEVEL);
        }
        let (of_neighbours, others) = candidates.split_at_mut(COPIED_NEIGHBOURS);
        let (of_planes, of_colours) = others[1..].split_at_mut(self.planes.len());
        for (levels, &lag) in of_neighbours.iter_mut().zip(&self.neighbours) {
            from_neighbour(run, lag, &mut levels[run.patches()]);
        }
        for (levels, &plane) in of_planes.iter_mut().zip(&self.planes) {
            from_plane(run, plane, &mut levels[run.patches()]);
        }
        from_colours(run, prediction, of_colours);
        from_context(run, &mut others[0], match_grades);

        for (levels, values) in others.iter().zip(candidate_values) {
            for patch in run.patches() {
                let cell =
                    (levels[patch] != NO_LEVEL).then(|| run.plane.cells[levels[patch] as usize]);
                values[patch] = cell.map_or(prediction[patch], |cell| cell.centre());
            }
        }
    }
}

fn from_neighbour(run: &Run, (down, across): Lag, candidates: &mut [f32]) {
    let Some(row) = run.row.checked_add_signed(down as isize) else {
        return;
    };
    let start = run.columns.start as isize + across as isize;
    let candidates = candidates
        .get_mut((-start).max(0) as usize..)
        .unwrap_or_default();
    let levels = run
        .plane
        .row(row)
        .get(start.max(0) as usize..)
        .unwrap_or_default();
    for (candidate, &level) in candidates.iter_mut().zip(levels) {
        *candidate = if level == MISSING {
            NO_LEVEL
        } else {
            level.into()
        };
    }
}

/// A plane with as many levels gives its own level; any other, the one that holds its value.
fn from_plane(run: &Run, offset: PlaneOffset, candidates: &mut [f32]) -> Option<()> {
    let own = run.plane;
    let plane = own.at(offset)?;
    let row = (own.top + run.row)
        .checked_sub(plane.top)
        .filter(|&row| row < plane.height())?;
    let has_same_levels =
        Arc::ptr_eq(&plane.cells, &own.cells) || plane.cells.len() == own.cells.len();
    for (candidate, &level) in candidates
        .iter_mut()
        .zip(&plane.row(row)[run.columns.clone()])
    {
        *candidate = match plane.cells.get(usize::from(level)) {
            None => NO_LEVEL,
            Some(_) if has_same_levels => level.into(),
            Some(cell) => own.cells.level_at(cell.centre()).into(),
        };
    }
    Some(())
}

fn from_colours(run: &Run, prediction: &Column, candidates: &mut [Column]) -> Option<()> {
    candidates.first()?;
    let colours = run.plane.colours()?;
    let pixels = (run.start()..).zip(Colours::hues(run.plane, run.start()));
    for (patch, (at, hue)) in run.patches().zip(pixels) {
        let nearest = colours.nearest(hue, at, run.plane.cells.fractional_level(prediction[patch]));
        for (levels, level) in candidates.iter_mut().zip(nearest) {
            levels[patch] = level.into();
        }
    }
    Some(())
}

fn from_context(run: &Run, candidates: &mut Column, [ranks, confirmations]: &mut [Column; 2]) {
    ranks[run.patches()].fill(0.0);
    confirmations[run.patches()].fill(0.0);
    let matches = run
        .plane
        .matches()
        .map_or_default(|matches| &matches[run.start()..]);
    for (patch, found) in run.patches().zip(matches) {
        candidates[patch] = found.level().map_or(NO_LEVEL, f32::from);
        ranks[patch] = found.rank().into();
        confirmations[patch] = found.confirmations().into();
    }
}
