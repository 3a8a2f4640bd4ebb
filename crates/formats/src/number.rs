//! How a number is stored.

use std::fmt;
use std::str::FromStr;

use half::f16;

/// A real number type and its byte order, written as `u8`, `i16le` or `f32be`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub(super) kind: char,
    pub(super) bytes: usize,
    pub(super) big_endian: bool,
}

impl Number {
    /// The type of NumPy's kind `b`, `u`, `i` or `f` and the given size, in the machine's byte order.
    pub fn native(kind: char, bytes: usize) -> Result<Self, String> {
        match (kind, bytes) {
            ('b', 1) => Self::native('u', 1),
            ('u' | 'i', 1 | 2 | 4 | 8) | ('f', 2 | 4 | 8) => Ok(Self {
                kind,
                bytes,
                big_endian: cfg!(target_endian = "big"),
            }),
            _ => Err(format!(
                "values of type {kind}{bytes} are not real numbers of up to 64 bits"
            )),
        }
    }

    /// The value that `value` becomes when it is stored in this type, if the type is a float.
    pub(super) fn rounded(self, value: f64) -> f64 {
        match (self.kind, self.bytes) {
            ('f', 2) => f16::from_f64(value).to_f64(),
            ('f', 4) => f64::from(value as f32),
            _ => value,
        }
    }

    /// Decodes the first number of `bytes`, and those that follow at steps of `stride` numbers.
    pub(super) fn decode(self, bytes: &[u8], stride: usize, values: &mut [f64]) {
        macro_rules! decode {
            ($type:ty, $widen:expr) => {
                for (value, stored) in values
                    .iter_mut()
                    .zip(bytes.as_chunks().0.iter().step_by(stride))
                {
                    *value = $widen(match self.big_endian {
                        true => <$type>::from_be_bytes(*stored),
                        false => <$type>::from_le_bytes(*stored),
                    });
                }
            };
        }
        match (self.kind, self.bytes) {
            ('u', 1) => decode!(u8, f64::from),
            ('u', 2) => decode!(u16, f64::from),
            ('u', 4) => decode!(u32, f64::from),
            ('u', _) => decode!(u64, |value| value as f64),
            ('i', 1) => decode!(i8, f64::from),
            ('i', 2) => decode!(i16, f64::from),
            ('i', 4) => decode!(i32, f64::from),
            ('i', _) => decode!(i64, |value| value as f64),
            (_, 2) => decode!(f16, f64::from),
            (_, 4) => decode!(f32, f64::from),
            (_, _) => decode!(f64, f64::from),
        }
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let types = "uif"
            .chars()
            .flat_map(|kind| [1, 2, 4, 8].map(|bytes| Self::native(kind, bytes)))
            .flatten();
        let mut types = types.flat_map(|number| {
            [false, true].map(|big_endian| Self {
                big_endian,
                ..number
            })
        });
        types.find(|number| number.to_string() == text).ok_or_else(|| {
            "the type is u8, i8, or one of u16 i16 u32 i32 u64 i64 f16 f32 f64 followed by le or be".into()
        })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let order = match (self.bytes, self.big_endian) {
            (1, _) => "",
            (_, true) => "be",
            (_, false) => "le",
        };
        write!(formatter, "{}{}{order}", self.kind, 8 * self.bytes)
    }
}
