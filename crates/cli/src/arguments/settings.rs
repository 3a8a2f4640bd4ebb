//! The options that say what is fitted.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mirate_analysis::{Effort, ModelKind, Noise, Options, TransformChoice};
use serde::de::value::StringDeserializer;
use serde::de::{DeserializeOwned, value};

use super::grouping::Grouping;
use super::reading::Reading;

#[derive(Debug, Args)]
pub struct Settings {
    /// The models to fit beside the Gaussian [default: conditional-gsm,network].
    #[arg(long = "model", value_name = "MODEL", value_delimiter = ',')]
    #[arg(value_parser = named::<ModelKind>(&ModelKind::FITTED.map(ModelKind::name)))]
    models: Vec<ModelKind>,
    /// How much work to do. More gives a tighter bound.
    #[arg(long, default_value = "standard", value_parser = named::<Effort>(&["quick", "standard", "thorough"]))]
    effort: Effort,
    /// The radius of every model's neighbourhood, from 1 to 16 [default: each model's own].
    #[arg(long, value_name = "N")]
    radius: Option<usize>,
    /// The curve that values go through first.
    #[arg(long, default_value = "auto", value_parser = named::<TransformChoice>(&["auto", "log", "rank", "none"]))]
    transform: TransformChoice,
    /// The root of all randomness.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    grouping: Grouping,
    #[command(flatten)]
    reading: Reading,
}

// Those, and the noise that some figures need.
#[derive(Debug, Args)]
pub struct MeasuringSettings {
    #[arg(long, value_name = "NOISE")]
    #[arg(
        help = "The sensor's noise in stored units, to bound the information about the scene: \
    gaussian:SIGMA, poisson[:GAIN[,OFFSET[,READ]]] or repeats. A comparison takes one, or one for each set"
    )]
    noise: Vec<Noise>,
    #[command(flatten)]
    settings: Settings,
}

impl From<MeasuringSettings> for Options {
    fn from(measuring: MeasuringSettings) -> Self {
        Self {
            noise: measuring.noise,
            ..measuring.settings.into()
        }
    }
}

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        Self {
            models: settings.models,
            effort: settings.effort,
            radius: settings.radius,
            transform: settings.transform,
            seed: settings.seed,
            read: settings.reading.into(),
            gallery: false,
            noise: Vec::new(),
            groups: settings.grouping.into(),
        }
    }
}

/// A choice among the names that a type has in JSON.
fn named<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names)
        .try_map(|name| T::deserialize(StringDeserializer::<value::Error>::new(name)))
}
