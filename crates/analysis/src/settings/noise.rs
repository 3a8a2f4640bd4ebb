//! What a user says of the sensor's noise.

use std::fmt;
use std::str::FromStr;

use mirate_estimators::NoiseLaw;
use serde::{Deserialize, Serialize};

/// No parameter may be larger, and no noise smaller than its inverse, or variances would overflow.
const LARGEST: f64 = 1e100;

/// Noise that is independent from sample to sample, given the scene.
///
/// As text it is `gaussian:SIGMA`, `poisson[:GAIN[,OFFSET[,READ]]]` or `repeats`, in stored units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Noise {
    /// Of a known law.
    Stated(NoiseLaw),
    /// To be measured on repeated exposures, which follow each other.
    Repeats,
}

impl FromStr for Noise {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORMS: &str =
            "write the noise as gaussian:SIGMA, poisson[:GAIN[,OFFSET[,READ]]] or repeats";
        let (name, numbers) = match text.split_once(':') {
            Some((name, numbers)) => (name, numbers.split(',').map(number).collect()),
            None => (text, Some(Vec::new())),
        };
        let poisson = |gain, offset, read| NoiseLaw { gain, offset, read };
        let law = match (
            name.trim().to_lowercase().as_str(),
            &numbers.ok_or(FORMS)?[..],
        ) {
            ("repeats", []) => return Ok(Self::Repeats),
            ("gaussian", &[deviation]) if deviation >= LARGEST.recip() => {
                NoiseLaw::gaussian(deviation)
            }
            ("gaussian", [_]) => return Err("the noise's SIGMA must be above 0"),
            ("poisson", &[gain, ..]) if gain < LARGEST.recip() => {
                return Err("the noise's GAIN must be above 0");
            }
            ("poisson", &[_, _, read]) if read < 0.0 => {
                return Err("the noise's READ must not be negative");
            }
            ("poisson", []) => poisson(1.0, 0.0, 0.0),
            ("poisson", &[gain]) => poisson(gain, 0.0, 0.0),
            ("poisson", &[gain, offset]) => poisson(gain, offset, 0.0),
            ("poisson", &[gain, offset, read]) => poisson(gain, offset, read),
            _ => return Err(FORMS),
        };
        Ok(Self::Stated(law))
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() <= LARGEST)
}

impl fmt::Display for Noise {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Repeats => write!(out, "repeats"),
            Self::Stated(NoiseLaw {
                gain: 0.0, read, ..
            }) => write!(out, "gaussian:{read}"),
            Self::Stated(NoiseLaw { gain, offset, read }) => {
                write!(out, "poisson:{gain},{offset},{read}")
            }
        }
    }
}

impl TryFrom<String> for Noise {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Noise> for String {
    fn from(noise: Noise) -> Self {
        noise.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_as_people_type_it_and_written_back() {
        for (typed, written) in [
            ("repeats", "repeats"),
            ("Gaussian: 2.5", "gaussian:2.5"),
            ("poisson", "poisson:1,0,0"),
            ("poisson:.5, -1e2", "poisson:0.5,-100,0"),
            ("poisson:2,100,3", "poisson:2,100,3"),
        ] {
            let noise: Noise = typed.parse().unwrap();
            assert_eq!(noise.to_string(), written);
            assert_eq!(written.parse(), Ok(noise));
        }
        for wrong in [
            "",
            "gaussian",
            "gaussian:0",
            "gaussian:2,5",
            "gaussian:nan",
            "poisson:",
            "poisson:-1",
            "poisson:1,0,-1",
            "poisson:1,2,3,4",
            "repeats:2",
        ] {
            assert!(wrong.parse::<Noise>().is_err(), "{wrong}");
        }
    }
}
