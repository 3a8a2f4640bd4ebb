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
    /// Those, by each image's own Gaussian, or by its histogram if that is shorter.
    OwnGaussian,
    /// Those, by a model of each pixel given its neighbours.
    Model(ModelKind),
    /// Those, by a model that reads no other channel.
    Apart,
    /// Those, by somebody else's model.
    Outside,
    /// All pixels by a model, with every table that a decoder needs.
    Lossless(ModelKind),
    /// Those, given the scene: the noise alone.
    Noise,
    /// The same, but as a density in stored units where the values are continuous.
    StoredNoise,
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
    /// The entropy of one pixel's stored value.
    pub const PIXEL_ENTROPY: Self = Self::length(Code::PooledHistogram);

    /// The entropy of the noise.
    pub(crate) const NOISE_ENTROPY: Self = Self::length(Code::StoredNoise);

    /// What the noise does not explain of the code by each image's own Gaussian.
    pub(crate) const OWN_INFORMATION: Self = Self {
        longer: Code::OwnGaussian,
        shorter: Code::Noise,
    };

    /// The length of somebody else's code.
    pub(crate) const OUTSIDE_LENGTH: Self = Self::length(Code::Outside);

    /// What a channel's own earlier pixels save.
    pub(crate) const OWN_CHANNEL: Self = Self {
        longer: Code::PooledHistogram,
        shorter: Code::Apart,
    };

    /// What a model saves by reading the other channels too.
    pub(crate) fn across_channels(model: ModelKind) -> Self {
        Self {
            longer: Code::Apart,
            ..Self::redundancy(model)
        }
    }

    /// What a model saves against the collection's histogram: the paper's quantity.
    pub fn redundancy(model: ModelKind) -> Self {
        Self::saving(Code::PooledHistogram, model)
    }

    /// What it saves against each image's own histogram.
    pub fn within_image(model: ModelKind) -> Self {
        Self::saving(Code::OwnHistogram, model)
    }

    /// What it saves against another model.
    pub fn margin(model: ModelKind, over: ModelKind) -> Self {
        Self {
            longer: Self::redundancy(over).shorter,
            ..Self::redundancy(model)
        }
    }

    /// What it saves against each image's own Gaussian.
    pub fn within_image_higher_order(model: ModelKind) -> Self {
        Self {
            longer: Code::OwnGaussian,
            ..Self::within_image(model)
        }
    }

    /// What it leaves of the entropy of a pixel.
    pub fn entropy_rate(model: ModelKind) -> Self {
        Self::length(Self::redundancy(model).shorter)
    }

    /// What the noise does not explain of that.
    pub fn information(model: ModelKind) -> Self {
        Self {
            shorter: Code::Noise,
            ..Self::entropy_rate(model)
        }
    }

    /// The length of its lossless code.
    pub fn code_length(model: ModelKind) -> Self {
        Self::length(Code::Lossless(model))
    }

    /// The same saving, by somebody else's model.
    pub(crate) fn by_outside_model(self) -> Self {
        Self {
            shorter: Code::Outside,
            ..self
        }
    }

    /// The same, with a histogram in place of each of some codes.
    pub(super) fn by_histogram_for(self, withdrawn: &[Code]) -> Self {
        let replaced = |code| match (code, self.longer) {
            _ if !withdrawn.contains(&code) => code,
            (Code::Lossless(_), _) => Code::Lossless(ModelKind::Marginal),
            (_, Code::OwnHistogram | Code::OwnGaussian) => Code::OwnHistogram,
            _ => Code::PooledHistogram,
        };
        Self {
            longer: replaced(self.longer),
            shorter: replaced(self.shorter),
        }
    }

    /// No code is shorter than the entropy. So a model's code bounds the entropy rate from above,
    /// and what it saves against a histogram bounds the redundancy from below.
    pub fn bound(self) -> Bound {
        match (self.longer, self.shorter) {
            (Code::PooledHistogram | Code::OwnHistogram | Code::StoredNoise, Code::Empty) => {
                Bound::Neither
            }
            (_, Code::Empty | Code::Noise) => Bound::Upper,
            (Code::PooledHistogram | Code::OwnHistogram, _) => Bound::Lower,
            _ => Bound::Neither,
        }
    }

    /// How the statistic moves when the log score of each fitted model moves by `shift`.
    pub(crate) fn response(self, shift: impl Fn(ModelKind) -> f64) -> f64 {
        let of_code = |code| match code {
            Code::Model(kind) | Code::Lossless(kind) if kind != ModelKind::Marginal => shift(kind),
            _ => 0.0,
        };
        of_code(self.shorter) - of_code(self.longer)
    }

    const fn length(code: Code) -> Self {
        Self {
            longer: code,
            shorter: Code::Empty,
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
