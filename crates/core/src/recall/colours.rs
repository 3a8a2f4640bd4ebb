//! The colours that a plane and its earlier channels have shown so far.
//!
//! Palettes, and colours that were converted from another space, use few of all possible colours.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{MISSING, Plane, PlaneOffset};

/// The index notes at most one colour for this many pixels, and may always note the second figure.
const PIXELS_PER_COLOUR: usize = 5;
const MIN_COLOURS: usize = 1 << 12;

/// The levels of the two channels before a sample.
type Hue = [u16; 2];

/// For each hue, the levels that go with it, and where each first did.
#[derive(Debug)]
pub struct Colours {
    /// By hue, and then by level.
    sightings: Vec<Sighting>,
    /// Where the sightings of each hue start and end.
    spans: FxHashMap<Hue, [u32; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Sighting {
    hue: Hue,
    level: u16,
    /// The number of the pixel in raster order.
    first_at: u32,
}

impl Colours {
    pub(super) fn new(plane: &Plane) -> Self {
        let limit = (plane.levels.len() / PIXELS_PER_COLOUR).max(MIN_COLOURS);
        let mut seen = FxHashSet::default();
        let pixels = Self::hues(plane, 0).zip(plane.levels.iter()).zip(0..);
        let mut sightings: Vec<Sighting> = pixels
            .map(|((hue, &level), first_at)| Sighting {
                hue,
                level,
                first_at,
            })
            .filter(|sighting| {
                sighting.level != MISSING && seen.insert((sighting.hue, sighting.level))
            })
            .take(limit)
            .collect();
        sightings.sort_unstable_by_key(|sighting| (sighting.hue, sighting.level));
        let mut spans = FxHashMap::default();
        for (sighting, number) in sightings.iter().zip(0..) {
            spans.entry(sighting.hue).or_insert([number; 2])[1] += 1;
        }
        Self { sightings, spans }
    }

    /// The hue of each pixel of a plane, from the one that has the number `start`.
    pub fn hues(plane: &Plane, start: usize) -> impl Iterator<Item = Hue> {
        let earlier = [1, 2].map(|back| plane.at(PlaneOffset::new(back, 0)));
        (start..plane.levels.len())
            .map(move |at| earlier.map(|plane| plane.map_or(0, |plane| plane.levels[at])))
    }

    /// The levels that went with a hue before the pixel `at`, from the nearest to `level` on.
    /// `level` may lie between two.
    pub fn nearest(&self, hue: Hue, at: usize, level: f32) -> impl Iterator<Item = u16> {
        let [start, end] = self.spans.get(&hue).copied().unwrap_or_default();
        let all = &self.sightings[start as usize..end as usize];
        let (below, above) =
            all.split_at(all.partition_point(|sighting| f32::from(sighting.level) < level));
        let if_earlier = move |sighting: &Sighting| {
            ((sighting.first_at as usize) < at).then_some(sighting.level)
        };
        let distance = move |other: &u16| (f32::from(*other) - level).abs();
        let below = below.iter().rev().filter_map(if_earlier);
        itertools::merge_join_by(below, above.iter().filter_map(if_earlier), move |a, b| {
            distance(a) <= distance(b)
        })
        .map(|either| either.into_inner())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use itertools::Itertools;

    use super::*;
    use crate::{Cells, EarlierPlane, Seed};

    const PIXELS: usize = 300;

    fn random_plane(levels: usize, seed: u64) -> Plane {
        let seed = Seed::new(seed);
        let level = |at| seed.index(at).below(levels) as u16;
        let cells = Cells::new((0..=levels).map(|edge| edge as f64));
        Plane::new(
            20,
            (0..PIXELS as u64).map(level).collect(),
            Arc::new(cells),
            seed,
        )
    }

    #[test]
    fn the_index_gives_what_a_search_of_the_earlier_pixels_does() {
        let mut plane = random_plane(30, 0);
        for back in [1, 2] {
            plane.earlier.push(EarlierPlane {
                offset: PlaneOffset::new(back, 0),
                plane: Some(random_plane(3, back.into())),
            });
        }
        let hues: Vec<Hue> = Colours::hues(&plane, 0).collect();
        let colours = Colours::new(&plane);
        for at in 0..PIXELS {
            let wanted = (at % 30) as f32 + 0.3;
            let alike = (0..at).filter(|&earlier| hues[earlier] == hues[at]);
            let mut plain = alike
                .map(|earlier| plane.levels[earlier])
                .unique()
                .collect_vec();
            plain.sort_by_key(|&level| (10.0 * (f32::from(level) - wanted)).abs() as u32);
            assert_eq!(colours.nearest(hues[at], at, wanted).collect_vec(), plain);
        }
    }
}
