//! How a number is stored.

use std::fmt;
use std::str::FromStr;

use half::f16;

use crate::{Cause, Depth};

/// A real number type and its byte order, written as `u8`, `i16le` or `f32be`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// `u`, `i` or `f`, as in NumPy.
    pub(crate) kind: char,
    pub(crate) bytes: usize,
    pub(crate) big_endian: bool,
}

impl Number {
    pub(crate) const BYTE: Self = Self {
        kind: 'u',
        bytes: 1,
        big_endian: false,
    };

    /// The type of NumPy's kind `b`, `u`, `i` or `f` and the given size, in the machine's byte order.
    pub fn native(kind: char, bytes: usize) -> Result<Self, String> {
        match (kind, bytes) {
            ('b', 1) => Ok(Self::BYTE),
            ('u' | 'i', 1 | 2 | 4 | 8) | ('f', 2 | 4 | 8) => Ok(Self {
                kind,
                bytes,
                big_endian: cfg!(target_endian = "big"),
            }),
            ('c', _) => {
                Err("complex values are not real numbers; save their magnitude or real part".into())
            }
            _ => Err(format!(
                "values of type {kind}{bytes} are not real numbers of up to 64 bits"
            )),
        }
    }

    /// The type that a file declares.
    pub(crate) fn new(kind: char, bytes: usize, big_endian: bool) -> Result<Self, Cause> {
        let native = Self::native(kind, bytes).map_err(Cause::NoImages)?;
        Ok(Self {
            big_endian,
            ..native
        })
    }

    /// The type of a decoder's output, which is in the machine's byte order.
    pub(crate) fn decoded(kind: char, bytes: usize) -> Result<Self, Cause> {
        Self::native(kind, bytes).map_err(Cause::NoImages)
    }

    pub(crate) fn is_float(self) -> bool {
        self.kind == 'f'
    }

    pub(crate) fn depth(self) -> Depth {
        match self.kind {
            'f' => Depth::Float,
            kind => Depth::Integer {
                bits: 8 * self.bytes as u32,
                signed: kind == 'i',
            },
        }
    }

    /// The value that `value` becomes when it is stored in this type, if the type is a float.
    pub(crate) fn rounded(self, value: f64) -> f64 {
        match (self.kind, self.bytes) {
            ('f', 2) => f16::from_f64(value).to_f64(),
            ('f', 4) => f64::from(value as f32),
            _ => value,
        }
    }

    /// Decodes the first number of `bytes`, and those that follow at steps of `stride` numbers.
    pub(crate) fn decode(self, bytes: &[u8], stride: usize, values: &mut [f64]) {
        macro_rules! decode {
            ($type:ty, $widen:expr) => {
                match self.big_endian {
                    true => gather(bytes, stride, values, |b| $widen(<$type>::from_be_bytes(b))),
                    false => gather(bytes, stride, values, |b| $widen(<$type>::from_le_bytes(b))),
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

    /// The least value of an integer type of up to 16 bits. Other types have no codes.
    pub(crate) fn code_base(self) -> Option<i64> {
        match (self.kind, self.bytes) {
            ('u', 1 | 2) => Some(0),
            ('i', 1) => Some(i8::MIN.into()),
            ('i', 2) => Some(i16::MIN.into()),
            _ => None,
        }
    }

    /// Like [`Self::decode`], but gives each value less [`Self::code_base`].
    pub(crate) fn decode_codes(self, bytes: &[u8], stride: usize, codes: &mut [u16]) {
        let sign = u16::from(self.kind == 'i') << (8 * self.bytes - 1);
        match (self.bytes, self.big_endian) {
            (1, _) => gather(bytes, stride, codes, |[byte]| u16::from(byte) ^ sign),
            (_, true) => gather(bytes, stride, codes, |pair| u16::from_be_bytes(pair) ^ sign),
            (_, false) => gather(bytes, stride, codes, |pair| u16::from_le_bytes(pair) ^ sign),
        }
    }
}

fn gather<const N: usize, T>(
    bytes: &[u8],
    stride: usize,
    values: &mut [T],
    convert: impl Fn([u8; N]) -> T,
) {
    let stored = bytes.as_chunks().0;
    // The loop without a stride is vectorised.
    if stride == 1 {
        for (value, &stored) in values.iter_mut().zip(stored) {
            *value = convert(stored);
        }
    } else {
        for (index, value) in values.iter_mut().enumerate() {
            *value = convert(stored[index * stride]);
        }
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let sizes = |kind| [1, 2, 4, 8].map(|bytes| Self::native(kind, bytes));
        let orders = |number| {
            [false, true].map(|big_endian| Self {
                big_endian,
                ..number
            })
        };
        let mut types = "uif".chars().flat_map(sizes).flatten().flat_map(orders);
        let advice = "the type is u8, i8, or one of u16 i16 u32 i32 u64 i64 f16 f32 f64 \
                      followed by le or be";
        types
            .find(|number| number.to_string() == text)
            .ok_or_else(|| advice.into())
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
