//! Cutting images into crops of one size, so that sets of different sizes can be compared.

use std::ops::Range;

use crate::{Dataset, Image, Region};

/// The crops of a dataset, as images of their own.
#[derive(Debug)]
pub struct Crops {
    /// The crops, with the cells of their images.
    pub dataset: Dataset,
    /// The parts of the crops that lie in the given regions, with the groups of those.
    pub regions: Vec<Region>,
    /// For each crop, the number of the image that it was cut from.
    pub parents: Vec<usize>,
}

impl Crops {
    /// Cuts each image into as many crops of `height` × `width` pixels as fit. Where a side is too
    /// short, the crops are longer the other way.
    pub fn new(
        dataset: &Dataset,
        regions: impl Iterator<Item = Region>,
        height: usize,
        width: usize,
    ) -> Self {
        let mut regions_of = vec![Vec::new(); dataset.images.len()];
        for region in regions {
            regions_of[region.image].push(region);
        }
        let mut crops = Self {
            dataset: Dataset {
                images: Vec::new(),
                ..dataset.clone()
            },
            regions: Vec::new(),
            parents: Vec::new(),
        };
        for (parent, image) in dataset.images.iter().enumerate() {
            let all_rows = image.target_rows();
            if all_rows.is_empty() {
                continue;
            }
            let area = height * width;
            let crop_width = (area / height.min(all_rows.len())).min(image.plane.width);
            let crop_height = (area / crop_width).min(all_rows.len());
            for rows in stretches(all_rows.clone(), crop_height) {
                for columns in stretches(0..image.plane.width, crop_width) {
                    crops.add(parent, image, &regions_of[parent], &rows, &columns);
                }
            }
        }
        crops
    }

    fn add(
        &mut self,
        parent: usize,
        image: &Image,
        regions: &[Region],
        rows: &Range<usize>,
        columns: &Range<usize>,
    ) {
        for region in regions {
            self.regions.push(Region {
                image: self.parents.len(),
                rows: within(&region.rows, rows),
                columns: within(&region.columns, columns),
                ..*region
            });
        }
        let top = image.plane.top;
        let plane = image
            .plane
            .crop(&(top + rows.start..top + rows.end), columns);
        self.dataset.images.push(Image {
            plane,
            band: None,
            ..image.clone()
        });
        self.parents.push(parent);
    }
}

/// As many stretches of `length` as fit, around the middle of `all`.
fn stretches(all: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let first = all.start + all.len() % length / 2;
    (0..all.len() / length)
        .map(move |number| first + number * length..first + (number + 1) * length)
}

/// The part of `range` that lies in `crop`, counted from the crop's start.
fn within(range: &Range<usize>, crop: &Range<usize>) -> Range<usize> {
    let clamp = |line: usize| line.clamp(crop.start, crop.end) - crop.start;
    clamp(range.start)..clamp(range.end)
}
