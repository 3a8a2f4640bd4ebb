//! Cuts a stack into grey images.

use super::plan::Plan;
use super::{Slab, Stack, Store};
use crate::allowance::Share;
use crate::grey::Pixels;
use crate::{Cause, ReadOptions, StoredImage};

/// What a reader hands its stacks to.
pub(crate) struct Cutter<'a> {
    pub options: &'a ReadOptions,
    sink: &'a mut dyn FnMut(StoredImage),
}

impl<'a> Cutter<'a> {
    pub fn new(options: &'a ReadOptions, sink: &'a mut dyn FnMut(StoredImage)) -> Self {
        Self { options, sink }
    }

    /// Gives each image of a stack to the sink.
    pub fn cut(&mut self, stack: &Stack, store: &mut dyn Store) -> Result<(), Cause> {
        let plan = Plan::new(stack, self.options)?;
        let length = plan.slab_samples();
        let pixel_bytes = stack
            .number
            .code_base()
            .map_or(size_of::<f64>(), |_| size_of::<u16>());
        let image_bytes = plan.rows.length * plan.columns.length * pixel_bytes;
        let mut starts = plan.starts().peekable();
        while let Some(start) = starts.next() {
            if !store.has(start) {
                continue;
            }
            let first = start - start % length;
            let share = Share::take(length * stack.number.bytes + image_bytes);
            let mut slab = store.read(first..first + length)?;
            let image = self.image(stack, &plan, &slab, start - first)?;
            if !plan.is_interleaved() {
                slab = Slab::default();
            }
            // The sink may call rayon.
            drop(share);
            (self.sink)(image);
            while let Some(start) = starts.next_if(|&start| start < first + length) {
                let image = self.image(stack, &plan, &slab, start - first)?;
                (self.sink)(image);
            }
        }
        Ok(())
    }

    fn image(
        &self,
        stack: &Stack,
        plan: &Plan,
        slab: &Slab,
        start: usize,
    ) -> Result<StoredImage, Cause> {
        let pixels = Pixels {
            stack,
            slab,
            start,
            rows: plan.rows,
            columns: plan.columns,
            channels: plan.channels,
        };
        if !plan.blend.suits(&pixels) {
            return Err(plan.needs_channel(plan.channels.length, None));
        }
        pixels.to_grey(plan.blend, &self.options.nodata)
    }
}
