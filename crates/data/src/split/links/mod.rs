//! Finding images that share content, which must not land in different folds.
//!
//! A network can learn an image by heart from a noisy copy of it, and frames of one video are not
//! independent evidence. Two searches link such images: one by fine detail at any offset, and one
//! by thumbnails, which sees through heavy noise, resizing, slow change, mirroring and quarter turns.

mod anchors;
mod detail;
mod lookalikes;
mod signs;
mod thumbnail;

use std::collections::HashMap;

use crate::{Image, Multichannel, Region};
pub(crate) use thumbnail::Thumbnail;

/// Images with fewer pixels than this that differ from the first can be equal by chance.
const MIN_MARKS: usize = 20;

/// The images that hang together.
pub(crate) struct Groups {
    /// For each image, the least number among the images that were found to be linked to it.
    pub found: Vec<usize>,
    /// The same with the user's groups too.
    pub of_image: Vec<usize>,
    /// Whether some content lies at different places in two images.
    pub shifted: bool,
}

/// Two images that show the same thing.
struct Link {
    images: [usize; 2],
    /// Whether it lies at different places in them.
    is_shifted: bool,
}

impl Groups {
    /// Images are linked if they are in any of the channels that are searched.
    pub fn find(multichannel: &Multichannel) -> Self {
        let images = &multichannel.first().images;
        let mut links = slices_of_volumes(images);
        for channel in multichannel.sampled_channels() {
            let images = &multichannel.channels[channel].images;
            links.extend(detail::overlaps(images));
            links.extend(lookalikes::find(images));
            links.extend(exact_copies(images));
        }

        let shifted = links.iter().any(|link| link.is_shifted);
        let found = components(images.len(), &links);
        links.extend(same_labels(images));
        Self {
            found,
            of_image: components(images.len(), &links),
            shifted,
        }
    }

    /// The number of images or volumes that were found to be linked to an earlier one.
    pub fn linked_volumes(&self, images: &[Image]) -> usize {
        let starts_volume =
            |&number: &usize| number == 0 || images[number - 1].volume() != images[number].volume();
        (0..images.len())
            .filter(starts_volume)
            .filter(|&number| self.found[number] != number)
            .count()
    }

    /// Whether most images, of which none is a volume, are linked to the one before them and have its size.
    pub fn form_a_series(&self, images: &[Image]) -> bool {
        let size = |image: &Image| (image.plane.width, image.whole_height());
        let follows = |&number: &usize| {
            self.found[number - 1] == self.found[number]
                && size(&images[number - 1]) == size(&images[number])
        };
        let followers = (1..images.len()).filter(follows).count();
        images.iter().all(|image| image.slice == 0) && 2 * followers > images.len()
    }

    /// Every image whole, in its group.
    pub fn regions(&self, images: &[Image]) -> Vec<Region> {
        let in_group = |(region, &group): (Region, &usize)| Region {
            group,
            scene: group,
            ..region
        };
        Region::all(images)
            .into_iter()
            .zip(&self.of_image)
            .map(in_group)
            .collect()
    }
}

impl Link {
    fn in_place(first: usize, second: usize) -> Self {
        Self {
            images: [first, second],
            is_shifted: false,
        }
    }
}

fn slices_of_volumes(images: &[Image]) -> Vec<Link> {
    let later =
        (1..images.len()).filter(|&number| images[number - 1].volume() == images[number].volume());
    later
        .map(|number| Link::in_place(number - 1, number))
        .collect()
}

/// Copies are linked even if they are too plain for the searches, unless they are all but flat.
fn exact_copies(images: &[Image]) -> Vec<Link> {
    let mut first_with = HashMap::new();
    let mut links = Vec::new();
    for (number, image) in images.iter().enumerate() {
        let first = *first_with.entry(image.fingerprint).or_insert(number);
        let levels = &image.plane.levels;
        let mut marks = levels.iter().filter(|&&level| level != levels[0]);
        if first < number && marks.nth(MIN_MARKS).is_some() {
            links.push(Link::in_place(first, number));
        }
    }
    links
}

fn same_labels(images: &[Image]) -> Vec<Link> {
    let mut first_with = HashMap::new();
    let labels = images
        .iter()
        .enumerate()
        .filter_map(|(number, image)| Some((number, image.label?)));
    labels
        .map(|(number, label)| Link::in_place(*first_with.entry(label).or_insert(number), number))
        .collect()
}

/// For each of `count` images, the least number that links lead to. This is a union-find forest.
fn components(count: usize, links: &[Link]) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..count).collect();
    for link in links {
        let [a, b] = link.images.map(|image| root(&mut parents, image));
        parents[a.max(b)] = a.min(b);
    }
    (0..count).map(|image| root(&mut parents, image)).collect()
}

fn root(parents: &mut [usize], mut image: usize) -> usize {
    while parents[image] != image {
        parents[image] = parents[parents[image]];
        image = parents[image];
    }
    image
}
