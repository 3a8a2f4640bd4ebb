//! The samples of an HDF5 dataset, a few images at a time.

use std::ops::Range;

use rust_hdf5::{DatatypeMessage, H5Dataset};

use crate::stack::{Slab, Store, zeroed};
use crate::{Cause, Number};

/// Images that share chunks are read together, up to this many bytes.
const MAX_AHEAD_BYTES: usize = 256 << 20;

/// A dataset of real numbers.
pub(super) struct Dataset {
    pub inner: H5Dataset,
    pub shape: Vec<usize>,
    pub number: Number,
}

/// A dataset, and the samples that were last read from it.
pub(super) struct Hyperslabs<'a> {
    dataset: &'a Dataset,
    held: Range<usize>,
    slab: Slab<'static>,
}

impl Dataset {
    /// `None` for text, records and the like.
    pub fn numeric(inner: H5Dataset) -> Result<Option<Self>, Cause> {
        let Some(number) = inner.datatype().ok().as_ref().and_then(number) else {
            return Ok(None);
        };
        let shape = inner
            .shape()?
            .into_iter()
            .map(|length| length as usize)
            .collect();
        Ok(Some(Self {
            inner,
            shape,
            number,
        }))
    }

    pub fn store(&self) -> Hyperslabs<'_> {
        Hyperslabs {
            dataset: self,
            held: 0..0,
            slab: Slab::default(),
        }
    }

    /// The samples of a box, in the machine's byte order.
    fn read(&self, starts: &[u64], counts: &[u64]) -> Result<Vec<u8>, Cause> {
        use bytemuck::cast_slice_mut as cast;
        let samples = counts.iter().product::<u64>() as usize;
        let mut bytes: Vec<u8> = zeroed(samples * self.number.bytes)?;
        let inner = &self.inner;
        match self.number.bytes {
            1 => inner.read_slice_into::<u8>(&mut bytes, starts, counts),
            2 => inner.read_slice_into::<u16>(cast(&mut bytes), starts, counts),
            4 => inner.read_slice_into::<u32>(cast(&mut bytes), starts, counts),
            _ => inner.read_slice_into::<u64>(cast(&mut bytes), starts, counts),
        }?;
        Ok(bytes)
    }
}

impl Hyperslabs<'_> {
    /// Reads `samples`, which fill the last axes, and what follows them in the same chunks.
    fn fetch(&mut self, samples: &Range<usize>) -> Result<(), Cause> {
        let Dataset {
            inner,
            shape,
            number,
        } = self.dataset;
        let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
        let mut starts = vec![0; shape.len()];
        let mut counts: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
        let outer: Vec<usize> = (0..shape.len())
            .filter(|&axis| stride(axis) >= samples.len() && shape[axis] > 1)
            .collect();
        for &axis in &outer {
            starts[axis] = (samples.start / stride(axis) % shape[axis]) as u64;
            counts[axis] = 1;
        }
        if let Some((&axis, chunk)) = outer.last().zip(inner.chunk_dims()) {
            let left_in_chunk = chunk[axis] - starts[axis] % chunk[axis];
            let left_in_axis = shape[axis] as u64 - starts[axis];
            let affordable = (MAX_AHEAD_BYTES / (samples.len() * number.bytes)).max(1);
            counts[axis] = left_in_chunk.min(left_in_axis).min(affordable as u64);
        }
        self.slab = Slab::default();
        self.slab = self.dataset.read(&starts, &counts)?.into();
        self.held = samples.start..samples.start + self.slab.bytes.len() / number.bytes;
        Ok(())
    }
}

impl Store for Hyperslabs<'_> {
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause> {
        if samples.end > self.held.end {
            self.fetch(&samples)?;
        }
        if samples == self.held {
            return Ok(std::mem::take(&mut self.slab));
        }
        let part = samples.start - self.held.start..samples.end - self.held.start;
        Ok(self.slab.part(part, self.dataset.number.bytes))
    }
}

fn number(datatype: &DatatypeMessage) -> Option<Number> {
    match *datatype {
        DatatypeMessage::FixedPoint { size, signed, .. } => {
            Number::native(if signed { 'i' } else { 'u' }, size as usize).ok()
        }
        // The sizes of IEEE's mantissas, which rule out such types as bfloat16.
        DatatypeMessage::FloatingPoint {
            size,
            mantissa_size: 10 | 23 | 52,
            ..
        } => Number::native('f', size as usize).ok(),
        // h5py's booleans.
        DatatypeMessage::Enum { ref base, .. } => number(base),
        _ => None,
    }
}
