//! Figures with their intervals, and the axis that holds them.

use kuva::render::render_utils::compute_tick_step;
use mirate_analysis::{Bits, Interval};

use crate::range::Range;

/// Space beside the outermost whiskers, as a share of the length between them.
const PADDING: f64 = 0.05;

/// The least length of an axis, so that equal figures have one too.
const MIN_LENGTH: f64 = 0.002;

const ROUGH_TICK_COUNT: usize = 4;

/// A figure and its interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whisker {
    pub value: Bits,
    pub interval: Interval,
}

/// A linear axis in bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis(Range);

pub(crate) struct Tick {
    /// How far along the axis it lies, from 0 to 1.
    pub share: f64,
    pub label: String,
}

impl Axis {
    /// The axis that holds all the whiskers.
    pub fn around(whiskers: impl IntoIterator<Item = Whisker>) -> Self {
        let ends = whiskers.into_iter().flat_map(|whisker| whisker.interval);
        let range = Range::of(ends.map(|end| end.0));
        let padding = (PADDING * range.length()).max((MIN_LENGTH - range.length()) / 2.0);
        Self(Range {
            low: range.low - padding,
            high: range.high + padding,
        })
    }

    /// The axis that holds zero too.
    pub fn with_zero(whiskers: impl IntoIterator<Item = Whisker>) -> Self {
        let zero = Whisker {
            value: Bits(0.0),
            interval: [Bits(0.0); 2],
        };
        Self::around(whiskers.into_iter().chain([zero]))
    }

    /// How far along the axis a figure lies, from 0 to 1.
    pub fn share(self, bits: Bits) -> f64 {
        (bits.0 - self.0.low) / self.0.length()
    }

    /// Round figures, all with the same number of decimals.
    pub fn ticks(self) -> Vec<Tick> {
        let Range { low, high } = self.0;
        let step = compute_tick_step(low, high, ROUGH_TICK_COUNT);
        let decimals = decimals_of(step);
        let mut ticks = Vec::new();
        for multiple in (low / step).ceil() as i64..=(high / step).floor() as i64 {
            let value = multiple as f64 * step;
            ticks.push(Tick {
                share: self.share(Bits(value)),
                label: format!("{value:.decimals$}").replace('-', "−"),
            });
        }
        ticks
    }
}

fn decimals_of(step: f64) -> usize {
    let text = format!("{step:.8}");
    let (_, fraction) = text.split_once('.').unwrap_or_default();
    fraction.trim_end_matches('0').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> String {
        let whisker = Whisker {
            value: Bits(low),
            interval: [Bits(low), Bits(high)],
        };
        let ticks = Axis::around([whisker]).ticks();
        let labels: Vec<String> = ticks.into_iter().map(|tick| tick.label).collect();
        labels.join(" ")
    }

    #[test]
    fn ticks_are_round_and_differ_at_any_scale() {
        assert_eq!(labels(0.0, 4.0), "0 1 2 3 4");
        assert_eq!(labels(-0.5, 0.5), "−0.50 −0.25 0.00 0.25 0.50");
        assert_eq!(labels(3.0, 3.004), "3.000 3.001 3.002 3.003 3.004");
        assert!(labels(0.0, 0.0).contains(" 0.0000 "));
    }
}
