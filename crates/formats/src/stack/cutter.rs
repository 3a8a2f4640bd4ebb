//! Cuts a stack into grey planes.

use itertools::Itertools;

use super::plan::Plan;
use super::{Slab, Stack, Store};
use crate::allowance::Share;
use crate::grey::Pixels;
use crate::{Cause, Position, ReadOptions, Slice, StoredImage};

/// What a reader hands its stacks to.
pub(crate) struct Cutter<'a> {
    pub options: &'a ReadOptions,
    sink: &'a mut dyn FnMut(StoredImage),
    /// The planes of each channel so far.
    pages: Vec<usize>,
}

/// One plane of a stack.
struct Cut<'a> {
    plan: &'a Plan,
    /// Its number among those of its plan.
    number: usize,
    /// Its first sample.
    start: usize,
}

impl<'a> Cutter<'a> {
    pub fn new(options: &'a ReadOptions, sink: &'a mut dyn FnMut(StoredImage)) -> Self {
        Self {
            options,
            sink,
            pages: Vec::new(),
        }
    }

    /// Gives each plane of a stack to the sink. The store is read once, from front to back, so the
    /// planes of each channel come in order, and the channels in whatever order it has.
    pub fn cut(&mut self, stack: &Stack, store: &mut dyn Store) -> Result<(), Cause> {
        let plans = Plan::of_channels(stack, self.options)?;
        self.pages.resize(plans.len().max(self.pages.len()), 0);
        let length = plans[0].slab_samples();
        let pixel_bytes = stack
            .number
            .code_base()
            .map_or(size_of::<f64>(), |_| size_of::<u16>());
        let image_bytes = plans[0].rows.length * plans[0].columns.length * pixel_bytes;
        let turn = |cut: &Cut| (cut.start / length, cut.number, cut.plan.channel.rank);
        let of_plans = plans.iter().map(Cut::all);
        let mut cuts = of_plans.kmerge_by(|a, b| turn(a) < turn(b)).peekable();
        while let Some(cut) = cuts.next() {
            if !store.has(cut.start) {
                continue;
            }
            let first = cut.start - cut.start % length;
            let is_in_slab = |cut: &Cut| cut.start < first + length;
            let share = Share::take(length * stack.number.bytes + image_bytes);
            let mut slab = store.read(first..first + length)?;
            let image = self.image(stack, &cut, &slab, first)?;
            if !cuts.peek().is_some_and(is_in_slab) {
                slab = Slab::default();
            }
            // The sink may call rayon.
            drop(share);
            (self.sink)(image);
            while let Some(cut) = cuts.next_if(is_in_slab) {
                let image = self.image(stack, &cut, &slab, first)?;
                (self.sink)(image);
            }
        }
        Ok(())
    }

    /// `first` is the first sample of the slab.
    fn image(
        &mut self,
        stack: &Stack,
        cut: &Cut,
        slab: &Slab,
        first: usize,
    ) -> Result<StoredImage, Cause> {
        let plan = cut.plan;
        let pixels = Pixels {
            stack,
            slab,
            start: cut.start - first,
            rows: plan.rows,
            columns: plan.columns,
            channels: plan.channels,
        };
        if !plan.blend.suits(&pixels) {
            return Err(plan.needs_channel(plan.channels.length, None));
        }
        let page = &mut self.pages[plan.channel.rank];
        let position = Position {
            channel: plan.channel,
            page: *page,
            slice: cut.slice(stack),
        };
        *page += 1;
        pixels.to_grey(plan.blend, &self.options.nodata, position)
    }
}

impl<'a> Cut<'a> {
    fn all(plan: &'a Plan) -> impl Iterator<Item = Self> {
        let starts = plan.starts().enumerate();
        starts.map(move |(number, start)| Self {
            plan,
            number,
            start,
        })
    }

    fn slice(&self, stack: &Stack) -> Slice {
        match self.plan.slices() {
            1 => Slice::Alone {
                series: stack.series,
            },
            slices if self.number.is_multiple_of(slices) => Slice::First,
            _ => Slice::Later,
        }
    }
}
