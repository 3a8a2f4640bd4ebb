//! Finding images that share content, which must not land in different folds.
//!
//! A network can learn a picture by heart from a noisy copy of it, and frames of one film are not
//! independent evidence. Two searches link such images: one by fine detail at any offset, and one
//! by thumbnails, which sees through heavy noise, resizing and slow change.

mod anchors;
mod detail;
mod signs;
mod thumbnail;

use std::collections::HashMap;

use mirate_core::Plane;

use crate::Collection;
pub(crate) use thumbnail::Thumbnail;

/// Images with fewer pixels than this that differ from the first can be equal by chance.
const MIN_MARKS: usize = 20;

/// The images that hang together.
pub(crate) struct Groups {
    /// For each image, the least index among the images linked to it.
    pub of_image: Vec<usize>,
    /// Whether some content lies at different places in two images.
    pub shifted: bool,
}

impl Groups {
    pub fn find(collection: &Collection, images: &[Plane]) -> Self {
        let overlaps = detail::overlaps(collection, images);
        let thumbnails: Vec<&Thumbnail> = collection
            .entries
            .iter()
            .map(|entry| &entry.thumbnail)
            .collect();
        let links = (overlaps.iter().map(|overlap| overlap.images))
            .chain(thumbnail::lookalikes(&thumbnails))
            .chain(exact_copies(collection, images));
        let mut parents: Vec<usize> = (0..images.len()).collect();
        for link in links {
            let [a, b] = link.map(|image| root(&mut parents, image));
            parents[a.max(b)] = a.min(b);
        }
        Self {
            of_image: (0..images.len())
                .map(|index| root(&mut parents, index))
                .collect(),
            shifted: overlaps.iter().any(|overlap| overlap.is_shifted),
        }
    }
}

/// Copies are linked even if they are too plain for the searches, unless they are all but flat.
fn exact_copies(collection: &Collection, images: &[Plane]) -> impl Iterator<Item = [usize; 2]> {
    let mut first_with = HashMap::new();
    let is_marked = |levels: &[u16]| {
        levels
            .iter()
            .filter(|&&level| level != levels[0])
            .nth(MIN_MARKS)
            .is_some()
    };
    (collection.entries.iter().enumerate())
        .map(move |(index, entry)| [*first_with.entry(entry.fingerprint).or_insert(index), index])
        .filter(move |&[first, index]| first < index && is_marked(&images[index].levels))
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
