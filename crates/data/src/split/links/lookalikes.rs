//! Near-copies, and successive frames or slices, found by their thumbnails.

use std::ops::Range;

use mirate_numerics::vectorized;
use rayon::prelude::*;

use super::Link;
use super::signs::Signs;
use crate::Image;

/// Images that only share a layout, such as a round field of view, stay under this correlation.
const NEAR_COPY: f32 = 0.6;
/// An image continues a series if it is more like the one before it than one this far back.
const FAR: usize = 8;
/// Each image is held against as many earlier ones as this number of pairs allows.
const MAX_PAIRS: usize = 2_000_000;

pub(super) fn find(images: &[Image]) -> Vec<Link> {
    let thumbnails = images
        .iter()
        .map(|image| Some(&image.thumbnail.as_ref()?.0));
    let signs: Vec<&Signs> = thumbnails.collect::<Option<_>>().unwrap_or_default();
    let reach = (MAX_PAIRS / images.len()).max(FAR);
    let search = |number: usize| {
        let orientations = signs[number].orientations();
        let earlier = number.saturating_sub(reach)..number;
        let mut links = vectorized!(_simd => near_copies(&orientations, number, &signs, earlier));
        if number > 0 && continues_series(number, &signs) {
            links.push(Link::in_place(number - 1, number));
        }
        let hash = orientations.iter().map(Signs::hash).min();
        ((hash, number), links)
    };
    let (mut hashes, links): (Vec<_>, Vec<_>) =
        (0..signs.len()).into_par_iter().map(search).unzip();
    let mut links: Vec<Link> = links.into_iter().flatten().collect();

    // Turned copies have the same least hash, however far apart they lie in the collection.
    hashes.par_sort_unstable();
    for &[(hash, first), (other_hash, second)] in hashes.array_windows() {
        if hash == other_hash {
            links.extend(near_copies(
                &signs[second].orientations(),
                second,
                &signs,
                first..first + 1,
            ));
        }
    }
    links
}

/// Links an image to those of `others` that it resembles in any of its orientations.
#[inline(always)]
fn near_copies(
    orientations: &[Signs; 8],
    number: usize,
    signs: &[&Signs],
    others: Range<usize>,
) -> Vec<Link> {
    let mut links = Vec::new();
    for other in others {
        let threshold = orientations[0].beyond_chance(signs[other]).max(NEAR_COPY);
        if threshold >= 1.0 {
            continue;
        }
        for (turns, own) in orientations.iter().enumerate() {
            if own.correlation(signs[other]) > threshold {
                links.push(Link {
                    images: [other, number],
                    is_shifted: turns > 0,
                });
                break;
            }
        }
    }
    links
}

fn continues_series(number: usize, signs: &[&Signs]) -> bool {
    let count = signs.len();
    let own = signs[number];
    let before = signs[number - 1];
    let far = signs[(number + count - FAR.min(count / 2)) % count];
    own.correlation(before) - own.correlation(far).max(0.0) > own.beyond_chance(before)
}
