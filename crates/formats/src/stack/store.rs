//! Where the samples of a stack are fetched from.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use super::Stack;
use crate::Cause;
use crate::input::skip;

/// The samples of a stack, in the order of their file.
pub(crate) trait Store {
    /// A run of samples. Each run lies after the one before.
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause>;

    /// Whether a sample is here, and not in another file of a set.
    fn has(&self, _sample: usize) -> bool {
        true
    }
}

/// A run of samples in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slab<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Whether each sample is masked, or empty if none is.
    pub masked: Cow<'a, [bool]>,
}

impl Slab<'_> {
    /// Some of the samples, each of `size` bytes.
    pub fn part(&self, samples: Range<usize>, size: usize) -> Slab<'_> {
        Slab {
            bytes: self.bytes[samples.start * size..samples.end * size].into(),
            masked: self.masked.get(samples).unwrap_or_default().into(),
        }
    }

    fn append(&mut self, other: &Slab, size: usize) {
        if !self.masked.is_empty() || !other.masked.is_empty() {
            let masked = self.masked.to_mut();
            masked.resize(self.bytes.len() / size, false);
            masked.extend_from_slice(&other.masked);
            masked.resize((self.bytes.len() + other.bytes.len()) / size, false);
        }
        self.bytes.to_mut().extend_from_slice(&other.bytes);
    }
}

impl From<Vec<u8>> for Slab<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes: bytes.into(),
            masked: Cow::default(),
        }
    }
}

/// Samples that follow one another in a file or a decompressor.
pub(crate) struct Stream<R> {
    reader: R,
    sample_bytes: usize,
    /// The samples that have been passed.
    position: usize,
    /// That the reader is too short. The first read reports it, after any fault of the shape itself.
    shortfall: Option<Cause>,
}

impl<R: Read> Stream<R> {
    /// The samples of `stack`, from a reader that has at most `available` bytes left.
    pub fn new(reader: R, stack: &Stack, available: u64) -> Self {
        let is_short = stack.bytes().is_none_or(|bytes| bytes as u64 > available);
        let shortfall =
            || Cause::Damaged(format!("it is too short for the shape {:?}", stack.shape));
        Self {
            reader,
            sample_bytes: stack.number.bytes,
            position: 0,
            shortfall: is_short.then(shortfall),
        }
    }
}

impl<R: Read> Store for Stream<R> {
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause> {
        if let Some(cause) = self.shortfall.take() {
            return Err(cause);
        }
        let skipped = (samples.start - self.position) * self.sample_bytes;
        skip(&mut self.reader, skipped as u64)?;
        let mut bytes = zeroed(samples.len() * self.sample_bytes)?;
        self.reader.read_exact(&mut bytes)?;
        self.position = samples.end;
        Ok(bytes.into())
    }
}

/// Samples that a decoder gives a page at a time. All pages but the last are of one length.
pub(crate) struct Paged<F> {
    decode: F,
    page_samples: usize,
    sample_bytes: usize,
    /// The page of which a part was last read, and its index.
    page: Slab<'static>,
    index: Option<usize>,
}

impl<F: FnMut(usize) -> Result<Slab<'static>, Cause>> Paged<F> {
    /// Pages of `page_samples` samples, which `decode` gives by their index.
    pub fn new(stack: &Stack, page_samples: usize, decode: F) -> Self {
        Self {
            decode,
            page_samples,
            sample_bytes: stack.number.bytes,
            page: Slab::default(),
            index: None,
        }
    }

    /// The page at `index`, which must have at least `samples` samples.
    fn decoded(&mut self, index: usize, samples: usize) -> Result<Slab<'static>, Cause> {
        let page = (self.decode)(index)?;
        match page.bytes.len() >= samples * self.sample_bytes {
            true => Ok(page),
            false => Err(Cause::damaged("its samples do not fill its size")),
        }
    }

    /// Those of `samples` that lie in the page at `index`.
    fn within_page(&mut self, index: usize, samples: &Range<usize>) -> Result<Slab<'_>, Cause> {
        let first = index * self.page_samples;
        let part =
            samples.start.saturating_sub(first)..(samples.end - first).min(self.page_samples);
        if self.index != Some(index) {
            self.page = Slab::default();
            self.page = self.decoded(index, part.end)?;
            self.index = Some(index);
        }
        Ok(self.page.part(part, self.sample_bytes))
    }
}

impl<F: FnMut(usize) -> Result<Slab<'static>, Cause>> Store for Paged<F> {
    fn read(&mut self, samples: Range<usize>) -> Result<Slab<'_>, Cause> {
        let pages = samples.start / self.page_samples..samples.end.div_ceil(self.page_samples);
        if pages.len() == 1 && samples.len() == self.page_samples {
            return self.decoded(pages.start, self.page_samples);
        }
        if pages.len() == 1 {
            return self.within_page(pages.start, &samples);
        }
        let size = self.sample_bytes;
        let mut slab = Slab::from(with_capacity(samples.len() * size)?);
        for index in pages {
            slab.append(&self.within_page(index, &samples)?, size);
        }
        Ok(slab)
    }
}

/// A buffer whose size came from a file, and so may be more than the machine has.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>, Cause> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| out_of_memory())
}

/// Like [`zeroed`], but empty.
pub(crate) fn with_capacity<T>(length: usize) -> Result<Vec<T>, Cause> {
    let mut buffer = Vec::new();
    buffer
        .try_reserve_exact(length)
        .map_err(|_| out_of_memory())?;
    Ok(buffer)
}

fn out_of_memory() -> Cause {
    Cause::TooLarge("the image is too large for the memory".into())
}
