//! The figures of an estimate, and the budget that they make up.

use mirate_analysis::{Bits, Estimate, Interval};

pub(super) struct Figure {
    pub name: &'static str,
    pub value: String,
    /// Empty if it has none.
    pub interval: String,
}

/// The entropy of one pixel, in the parts that are saved and the part that is left.
pub(super) struct Budget {
    pub sentence: String,
    pub parts: [BudgetPart; 3],
}

pub(super) struct BudgetPart {
    /// Its name, which is also its class in the style sheet.
    pub name: &'static str,
    pub bits: String,
}

/// The figures that exist for these images.
pub(super) fn figures(estimate: &Estimate) -> Vec<Figure> {
    let all = [
        figure(
            "pooled redundancy",
            Some(estimate.redundancy),
            Some(estimate.interval),
        ),
        figure(
            "second-order",
            Some(estimate.second_order),
            estimate.second_order_interval,
        ),
        figure(
            "higher-order",
            Some(estimate.higher_order),
            estimate.higher_order_interval,
        ),
        figure(
            "across channels",
            estimate.across_channels,
            estimate.across_channels_interval,
        ),
        figure(
            "within-image redundancy",
            estimate.within_image_redundancy,
            estimate.within_image_interval,
        ),
        figure(
            "within-image higher-order",
            estimate.within_image_higher_order,
            estimate.within_image_higher_order_interval,
        ),
        figure("pixel entropy", estimate.pixel_entropy, None),
        figure(
            "entropy rate, at most",
            estimate.entropy_rate,
            estimate.entropy_rate_interval,
        ),
        figure("noise entropy", estimate.noise_entropy, None),
        figure(
            "information about the scene, at most",
            estimate.information,
            estimate.information_interval,
        ),
        figure("redundancy, at most", estimate.redundancy_ceiling, None),
        figure("code length", estimate.bits_per_pixel, None),
        figure(
            "code length of a sample",
            estimate
                .bits_per_sample
                .filter(|_| !estimate.channels.is_empty()),
            None,
        ),
    ];
    all.into_iter().flatten().collect()
}

fn figure(name: &'static str, value: Option<Bits>, interval: Option<Interval>) -> Option<Figure> {
    let value = value?;
    let interval = match interval {
        Some([_, high]) if high.0 == 0.0 => "none found".into(),
        Some([low, high]) => format!("{low:.3} to {high:.3}"),
        None => String::new(),
    };
    Some(Figure {
        name,
        value: format!("{value:.3}"),
        interval,
    })
}

impl Budget {
    /// Continuous data have none.
    pub fn new(estimate: &Estimate) -> Option<Self> {
        let part = |name, bits: Bits| BudgetPart {
            name,
            bits: format!("{bits:.2}"),
        };
        Some(Self {
            sentence: estimate.budget()?,
            parts: [
                part("second-order", estimate.second_order),
                part("higher-order", estimate.higher_order),
                part("left", estimate.entropy_rate?),
            ],
        })
    }
}
