//! Pages that together are one array.

use std::collections::BTreeMap;
use std::ops::Range;

use super::file::Tiff;
use super::page::Page;
use crate::Cause;
use crate::options::Axis;
use crate::stack::{Colour, Cutter, Dimension, Paged, Slab, Stack, Store};

/// Pages of one format, and the axes that lead from page to page.
pub(super) struct Series<'a> {
    /// The slowest first. If rows are among them, they are all the axes of the array.
    dimensions: Vec<Dimension>,
    /// The pages by their position in the array. Any others lie in other files.
    pages: BTreeMap<usize, &'a Page>,
    /// Whether only the first page has a directory, and the others follow its samples.
    is_unindexed: bool,
}

impl<'a> Series<'a> {
    pub fn new(
        dimensions: Vec<Dimension>,
        pages: impl IntoIterator<Item = (usize, &'a Page)>,
    ) -> Self {
        Self {
            dimensions,
            pages: pages.into_iter().collect(),
            is_unindexed: false,
        }
    }

    pub fn unindexed(dimensions: Vec<Dimension>, first: &'a Page) -> Self {
        Self {
            is_unindexed: true,
            ..Self::new(dimensions, [(0, first)])
        }
    }

    /// Each run of pages of one format, as a stack of images.
    pub fn plain(pages: &'a [Page]) -> Vec<Self> {
        let stack = |run: &'a [Page]| {
            let images = Dimension::new(Axis::Image, run.len());
            Self::new(vec![images], run.iter().enumerate())
        };
        pages
            .chunk_by(|a, b| a.format == b.format)
            .map(stack)
            .collect()
    }

    pub fn cut(&self, tiff: &mut Tiff, cutter: &mut Cutter) -> Result<(), Cause> {
        let Some(first) = self.pages.values().next() else {
            return Ok(());
        };
        let format = &first.format;
        if self
            .pages
            .values()
            .any(|page| page.format.dimensions() != format.dimensions())
            || self
                .pages
                .values()
                .any(|page| page.format.number != format.number)
        {
            return Err(Cause::damaged(
                "the pages of a stack differ in size or type",
            ));
        }
        let stack = self.stack(first);
        let planes = format.planes();
        let decode = |index: usize| self.decode(tiff, index / planes, index % planes);
        let mut store = Pages {
            series: self,
            page_samples: format.samples(),
            planes: Paged::new(&stack, format.samples() / planes, decode),
        };
        cutter.cut(&stack, &mut store)
    }

    fn stack(&self, first: &Page) -> Stack {
        let format = &first.format;
        let mut dimensions = self.dimensions.clone();
        if dimensions
            .iter()
            .all(|dimension| dimension.axis != Axis::Row)
        {
            dimensions.extend(format.dimensions());
        }
        let mut stack = Stack::stated(&dimensions, format.number);
        stack.depth = format.depth;
        stack.colour = match format.channels {
            1 => Colour::Grey { alpha: None },
            _ => format.colour,
        };
        stack
            .missing
            .extend(format.nodata.clone().filter(|_| !format.has_palette));
        stack
    }

    fn decode(
        &self,
        tiff: &mut Tiff,
        position: usize,
        plane: usize,
    ) -> Result<Slab<'static>, Cause> {
        let later = if self.is_unindexed { position } else { 0 };
        let page = self.pages.get(&(position - later));
        let page =
            page.ok_or_else(|| Cause::damaged("a page that these axes need is in another file"))?;
        page.decode(tiff, later, plane)
    }
}

/// The samples of a series.
struct Pages<'a, S> {
    series: &'a Series<'a>,
    page_samples: usize,
    planes: S,
}

impl<S: Store> Store for Pages<'_, S> {
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause> {
        self.planes.read(samples)
    }

    fn has(&self, sample: usize) -> bool {
        self.series.is_unindexed
            || self
                .series
                .pages
                .contains_key(&(sample / self.page_samples))
    }
}
