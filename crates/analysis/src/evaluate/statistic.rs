//! A statistic is the difference of two code lengths on one selection.

use crate::ModelKind;

/// The bits a pixel that one code takes more than another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistic {
    pub(super) longer: Code,
    pub(super) shorter: Code,
}

/// A way to send pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Code {
    /// The complete pixels, by the collection's histogram.
    PooledHistogram,
    /// Those, by each image's own histogram.
    OwnHistogram,
    /// Those, by a model of each pixel given its neighbours.
    Model(ModelKind),
    /// All pixels by a model, with every table that a decoder needs.
    Lossless(ModelKind),
    /// No bits at all.
    Empty,
}

/// How a statistic stands to the true quantity, beyond chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The truth is at least this.
    Lower,
    /// The truth is at most this.
    Upper,
    /// It is an estimate, or a fact about models.
    Neither,
}

impl Statistic {
    /// What a model saves against the collection's histogram: the paper's quantity.
    pub fn redundancy(model: ModelKind) -> Self {
        Self::saving(Code::PooledHistogram, model)
    }

    /// What it saves against each image's own histogram.
    pub fn within_image(model: ModelKind) -> Self {
        Self::saving(Code::OwnHistogram, model)
    }

    /// What a model saves against another.
    pub fn margin(model: ModelKind, over: ModelKind) -> Self {
        Self {
            longer: Self::redundancy(over).shorter,
            shorter: Self::redundancy(model).shorter,
        }
    }

    /// The length of its lossless code.
    pub fn code_length(model: ModelKind) -> Self {
        Self {
            longer: Code::Lossless(model),
            shorter: Code::Empty,
        }
    }

    /// No code is shorter than the entropy. So a model's code bounds the entropy rate from above,
    /// and what it saves against a histogram bounds the redundancy from below.
    pub fn bound(self) -> Bound {
        match (self.longer, self.shorter) {
            (Code::Model(_) | Code::Lossless(_), Code::Empty) => Bound::Upper,
            (Code::PooledHistogram | Code::OwnHistogram, shorter) if shorter != Code::Empty => {
                Bound::Lower
            }
            _ => Bound::Neither,
        }
    }

    fn saving(histogram: Code, model: ModelKind) -> Self {
        let shorter = if model == ModelKind::Marginal {
            histogram
        } else {
            Code::Model(model)
        };
        Self {
            longer: histogram,
            shorter,
        }
    }
}

impl Bound {
    /// The words that go before a figure, with a space after them.
    pub fn words(self) -> &'static str {
        match self {
            Self::Lower => "at least ",
            Self::Upper => "at most ",
            Self::Neither => "",
        }
    }
}
