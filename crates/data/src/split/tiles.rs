//! Cutting images into blocks, when there are too few to be dealt out whole.

use std::collections::HashMap;

use mirate_core::{Extent, Plane};

use crate::{Collection, Entry, Region};

/// Blocks along each side of an image.
const BLOCKS: usize = 4;

/// Where the pixels that are present start and end, as shares of the height and of the width.
type Span = [[f64; 2]; 2];

/// The blocks of each region, in the order of their groups. The images of one group are cut alike,
/// and each of their blocks is a new group. Some blocks are empty in a band.
pub(crate) fn cut(collection: &Collection, images: &[Plane], regions: &[Region]) -> Vec<Region> {
    let mut spans = HashMap::new();
    for region in regions {
        let span = spans.entry(region.group).or_insert([[1.0, 0.0]; 2]);
        widen(
            span,
            region,
            &collection.entries[region.image],
            &images[region.image],
        );
    }
    let mut blocks: Vec<Region> = (regions.iter())
        .flat_map(|region| {
            blocks(
                region,
                &collection.entries[region.image],
                spans[&region.group],
            )
        })
        .collect();
    blocks.sort_by_key(|block| block.group);
    blocks
}

fn widen(span: &mut Span, region: &Region, entry: &Entry, image: &Plane) {
    if !image.has_holes {
        *span = [[0.0, 1.0]; 2];
        return;
    }
    region.for_each_run(image, Extent::default(), |row, columns| {
        let sides = [
            (entry.top + row..entry.top + row + 1, entry.height),
            (columns, entry.width),
        ];
        for ([start, end], (present, side)) in span.iter_mut().zip(sides) {
            *start = start.min(present.start as f64 / side as f64);
            *end = end.max(present.end as f64 / side as f64);
        }
    });
}

fn blocks(region: &Region, entry: &Entry, [rows, columns]: Span) -> impl Iterator<Item = Region> {
    let edge = |index: usize, [start, end]: [f64; 2], side: usize| match index {
        0 => 0,
        BLOCKS => side,
        _ => {
            ((start + (end - start).max(0.0) * index as f64 / BLOCKS as f64) * side as f64) as usize
        }
    };
    let row = move |index| {
        edge(index, rows, entry.height)
            .saturating_sub(entry.top)
            .clamp(region.rows.start, region.rows.end)
    };
    let column = move |index| edge(index, columns, entry.width);
    (0..BLOCKS * BLOCKS).map(move |index| Region {
        image: region.image,
        rows: row(index / BLOCKS)..row(index / BLOCKS + 1),
        columns: column(index % BLOCKS)..column(index % BLOCKS + 1),
        group: region.group * BLOCKS * BLOCKS + index,
    })
}
