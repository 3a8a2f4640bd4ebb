//! Where a grey plane lies in its source.

/// The channel, page and slice of a [`StoredImage`](crate::StoredImage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Its channel.
    pub channel: Channel,
    /// The number of earlier planes of that channel in the source.
    pub page: usize,
    /// Its place in a volume or film.
    pub slice: Slice,
}

/// One of the channels that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    /// Its number in the source, or `None` if no channel was asked for.
    pub number: Option<usize>,
    /// Its place among those that are read.
    pub rank: usize,
    /// How many are read.
    pub count: usize,
}

/// What a source says about the slice before a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slice {
    /// The plane starts a stack.
    First,
    /// It follows another in its stack.
    Later,
    /// It is alone in its stack, and can follow another such plane of the same series.
    Alone {
        /// A hash of the name of the series, or 0 if the format has none.
        series: u64,
    },
}
