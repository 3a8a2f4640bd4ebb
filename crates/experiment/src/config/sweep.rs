//! A `[[sweep]]` table, and the jobs that its lists multiply into.

use itertools::{Itertools, iproduct};
use mirate_analysis::steps::{JointRecipe, PAPER_SCALES, Recipe};
use mirate_analysis::{Effort, ModelKind};
use mirate_core::Stencil;
use mirate_estimators::Estimator;
use mirate_models::{ConditionalOptions, McgsmShape, NetworkShape, Optimizer, Schedule};
use serde::Deserialize;

use super::values::{Count, List, Rate};
use super::{Config, Patches, Split};
use crate::job::{Method, Series};
use crate::{Job, Shape};

/// Training and test patches are held in memory, up to this many pixels of each.
const MAX_HELD_VALUES: usize = 1 << 30;

/// Beyond this side, only analytic values can be had.
const MAX_FITTED_SIDE: usize = 32;

/// How ICA and the Lp-spherical model are fitted unless a sweep says otherwise.
const UNMIXING: Schedule = Schedule {
    patches: 12_000_000,
    batch: 2048,
    rate: 0.01,
};

type Radius = Count<1, 31>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sweep {
    name: String,
    label: Option<String>,
    model: List<Model>,
    estimator: List<Estimator>,
    causal: List<Radius>,
    square: List<Count<2, 64>>,
    half_disc: List<Radius>,
    nearest: List<Count<1, 1024>>,
    custom: Option<Stencil>,
    prewhiten: List<Count<0, 8>>,
    train: List<Patches>,
    test: List<Patches>,
    components: List<Count<1, 128>>,
    dc_apart: List<bool>,
    optimizer: List<Optimizer>,
    passes: List<Count<1, 1_000_000>>,
    effort: List<Effort>,
    scales: List<Count<1, 32>>,
    features: List<Count<1, 2048>>,
    width: List<Count<1, 1024>>,
    depth: List<Count<1, 32>>,
    adaptation: List<Rate>,
    patches: List<Count<1000, 100_000_000_000>>,
    batch: List<Count<1, 16_384>>,
    rate: List<Rate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Model {
    Analytic,
    Gaussian,
    Gsm,
    ConditionalGsm,
    Mcgsm,
    Network,
    Ica,
    LpSpherical,
}

impl Sweep {
    /// At most `room` series, or what is wrong with the sweep. `sizes` are the default train and test.
    pub fn expand(
        &self,
        config: &Config,
        sizes: [usize; 2],
        room: usize,
    ) -> Result<Vec<Series>, String> {
        let (shapes, models) = (self.shapes(), &self.model.0);
        if models.is_empty() {
            return Err("the sweep names no model; add one, such as model = \"gsm\"".into());
        }
        if shapes.is_empty() {
            return Err(
                "the sweep names no stencil; add causal, square, half_disc, nearest or custom"
                    .into(),
            );
        }
        let too_many = || {
            format!(
                "the lists multiply into more than {} jobs; shorten them",
                super::MAX_JOBS
            )
        };
        if self.combinations()? > room {
            return Err(too_many());
        }
        let mut series = Vec::new();
        let (trains, tests) = (
            self.train.counts_or(sizes[0]),
            self.test.counts_or(sizes[1]),
        );
        for (&model, shape, prewhiten, train, test) in
            iproduct!(models, &shapes, self.prewhiten.counts_or(0), trains, tests)
        {
            let joint_only =
                matches!(model, Model::Ica | Model::LpSpherical) || self.dc_apart.0.contains(&true);
            let conditional_only =
                matches!(model, Model::ConditionalGsm | Model::Mcgsm | Model::Network);
            let estimators = match (self.estimator.0.as_slice(), shape) {
                ([], Shape::Square(_)) if !conditional_only => {
                    &[Estimator::Cumulative, Estimator::CumulativeStar][..]
                }
                ([], _) if joint_only => &[Estimator::Cumulative, Estimator::CumulativeStar],
                ([], _) => &[Estimator::Incremental],
                (chosen, _) => chosen,
            };
            for &estimator in estimators {
                for method in
                    self.methods(model, &shape.stencil(), estimator != Estimator::Incremental)?
                {
                    let job = Job {
                        prewhiten,
                        shape: shape.clone(),
                        train,
                        test,
                        repeat: 0,
                        method,
                    };
                    check(&job, config)?;
                    series.push(Series {
                        sweep: self.name.clone(),
                        label: self.label.clone(),
                        estimator,
                        job,
                    });
                }
            }
        }
        Ok(series)
    }

    fn shapes(&self) -> Vec<Shape> {
        (self.causal.0.iter().map(|radius| Shape::Causal(radius.0)))
            .chain(self.square.0.iter().map(|side| Shape::Square(side.0)))
            .chain(
                self.half_disc
                    .0
                    .iter()
                    .map(|radius| Shape::HalfDisc(radius.0)),
            )
            .chain(self.nearest.0.iter().map(|count| Shape::Nearest(count.0)))
            .chain(
                self.custom
                    .iter()
                    .map(|stencil| Shape::Custom(stencil.neighbours().to_vec())),
            )
            .collect()
    }

    /// The product of the lists' lengths, unless a key suits none of the models.
    fn combinations(&self) -> Result<usize, String> {
        use Model::{ConditionalGsm, Gaussian, Gsm, Ica, LpSpherical, Mcgsm, Network};
        let minibatch = &[Mcgsm, Network, Ica, LpSpherical][..];
        let keys: [(&str, usize, &[Model]); 13] = [
            (
                "components",
                self.components.0.len(),
                &[Gsm, ConditionalGsm, Mcgsm, Network],
            ),
            ("dc_apart", self.dc_apart.0.len(), &[Gaussian, Gsm]),
            ("optimizer", self.optimizer.0.len(), &[ConditionalGsm]),
            ("passes", self.passes.0.len(), &[ConditionalGsm]),
            ("effort", self.effort.0.len(), &[Mcgsm, Network]),
            ("scales", self.scales.0.len(), &[Mcgsm]),
            ("features", self.features.0.len(), &[Mcgsm]),
            ("width", self.width.0.len(), &[Network]),
            ("depth", self.depth.0.len(), &[Network]),
            ("adaptation", self.adaptation.0.len(), &[Network]),
            ("patches", self.patches.0.len(), minibatch),
            ("batch", self.batch.0.len(), minibatch),
            ("rate", self.rate.0.len(), minibatch),
        ];
        let is_stray = |(_, length, models): &&(&str, usize, &[Model])| {
            *length > 0 && !models.iter().any(|model| self.model.0.contains(model))
        };
        if let Some((key, ..)) = keys.iter().find(is_stray) {
            return Err(format!(
                "`{key}` is not a setting of this sweep's model; remove it, or change `model`"
            ));
        }
        let general = [
            self.model.0.len(),
            self.shapes().len(),
            self.estimator.0.len(),
            self.prewhiten.0.len(),
            self.train.0.len(),
            self.test.0.len(),
        ];
        Ok(keys
            .iter()
            .map(|key| key.1)
            .chain(general)
            .fold(1, |product, length| length.max(1).saturating_mul(product)))
    }

    fn methods(&self, model: Model, stencil: &Stencil, joint: bool) -> Result<Vec<Method>, String> {
        let scales = if model == Model::Gaussian {
            vec![1]
        } else {
            self.components.counts_or(PAPER_SCALES)
        };
        let of_efforts = |kind| {
            let efforts = self
                .effort
                .or(Effort::Standard, |effort| *effort)
                .into_iter();
            efforts
                .flat_map(|effort| self.variants(effort.recipe(kind, stencil, 1 << 40)))
                .collect()
        };
        let unmixing = |recipe: fn(Schedule) -> JointRecipe| {
            self.schedules(UNMIXING)
                .map(recipe)
                .map(Method::Joint)
                .collect()
        };
        Ok(match (model, joint) {
            (Model::Analytic, _) => vec![Method::Analytic { joint }],
            (Model::Gaussian | Model::Gsm, true) => {
                iproduct!(scales, self.dc_apart.or(false, |apart| *apart))
                    .map(|(scales, dc_apart)| Method::Joint(JointRecipe::Gsm { scales, dc_apart }))
                    .collect()
            }
            (Model::Ica, true) => unmixing(|schedule| JointRecipe::Ica { schedule }),
            (Model::LpSpherical, true) => {
                unmixing(|schedule| JointRecipe::LpSpherical { schedule })
            }
            (Model::Gaussian | Model::Gsm, false) if !self.dc_apart.0.contains(&true) => scales
                .into_iter()
                .map(|scales| Method::Conditional(Recipe::Gsm { scales }))
                .collect(),
            (Model::ConditionalGsm, false) => {
                self.variants(Effort::Standard.recipe(ModelKind::ConditionalGsm, stencil, 1 << 40))
            }
            (Model::Mcgsm, false) => of_efforts(ModelKind::Mcgsm),
            (Model::Network, false) => of_efforts(ModelKind::Network),
            (_, true) => {
                return Err(
                    "a conditional model gives only the incremental bound; remove `estimator`"
                        .into(),
                );
            }
            (_, false) => {
                return Err(
                    "a model with the DC apart gives only the cumulative bounds; remove `estimator`".into()
                );
            }
        })
    }

    /// An effort's recipe, with each combination of the settings that the sweep overrides.
    fn variants(&self, recipe: Recipe) -> Vec<Method> {
        let recipes = match recipe {
            Recipe::ConditionalGsm { scales, options } => {
                let optimizers = self.optimizer.or(options.optimizer, |chosen| *chosen);
                iproduct!(
                    self.components.counts_or(scales),
                    optimizers,
                    self.passes.counts_or(options.max_passes)
                )
                .map(|(scales, optimizer, max_passes)| Recipe::ConditionalGsm {
                    scales,
                    options: ConditionalOptions {
                        optimizer,
                        max_passes,
                    },
                })
                .collect_vec()
            }
            Recipe::Mcgsm { shape, schedule } => {
                let sizes = (
                    self.components.counts_or(shape.components),
                    self.scales.counts_or(shape.scales),
                );
                iproduct!(
                    sizes.0,
                    sizes.1,
                    self.features.counts_or(shape.features),
                    self.schedules(schedule)
                )
                .map(|(components, scales, features, schedule)| Recipe::Mcgsm {
                    shape: McgsmShape {
                        components,
                        scales,
                        features,
                    },
                    schedule,
                })
                .collect_vec()
            }
            Recipe::Network {
                shape,
                schedule,
                adaptation,
            } => {
                let sizes = iproduct!(
                    self.width.counts_or(shape.width),
                    self.depth.counts_or(shape.depth),
                    self.components.counts_or(shape.components)
                );
                let shapes = sizes.map(|(width, depth, components)| NetworkShape {
                    width,
                    depth,
                    components,
                });
                iproduct!(
                    shapes,
                    self.schedules(schedule),
                    self.adaptation.or(adaptation, |rate| rate.0)
                )
                .map(|(shape, schedule, adaptation)| Recipe::Network {
                    shape,
                    schedule,
                    adaptation,
                })
                .collect_vec()
            }
            _ => vec![recipe],
        };
        recipes.into_iter().map(Method::Conditional).collect()
    }

    fn schedules(&self, default: Schedule) -> impl Iterator<Item = Schedule> + Clone + use<> {
        iproduct!(
            self.patches.counts_or(default.patches),
            self.batch.counts_or(default.batch),
            self.rate.or(default.rate, |rate| rate.0)
        )
        .map(|(patches, batch, rate)| Schedule {
            patches,
            batch,
            rate,
        })
    }
}

/// Refuses a job that could not run.
fn check(job: &Job, config: &Config) -> Result<(), String> {
    let (stencil, side) = (
        job.shape.stencil(),
        config.field().map(|field| field.side.0),
    );
    let span = (stencil.extent().left + stencil.extent().right).max(stencil.extent().up)
        + 1
        + 2 * job.prewhiten;
    if side.is_some_and(|side| span > side) {
        return Err(format!(
            "the stencil {} does not fit in the field; raise the field's `side`",
            job.shape
        ));
    }
    match (&job.method, &job.shape) {
        (Method::Analytic { .. }, _) if side.is_none() || job.prewhiten > 0 => Err(
            "analytic values are those of a Gaussian field; add [data.field], and no `prewhiten`"
                .into(),
        ),
        (Method::Analytic { joint: true }, Shape::Square(_))
        | (Method::Analytic { joint: false }, Shape::Causal(_)) => Ok(()),
        (Method::Analytic { .. }, _) => Err(
            "analytic values are cumulative for `square` and incremental for `causal`; use those"
                .into(),
        ),
        _ if stencil.size() > MAX_FITTED_SIDE.pow(2) + 1 => Err(format!(
            "the stencil {} is too large to fit a model to; use at most 1,025 pixels",
            job.shape
        )),
        _ if stencil.size() * job.held_patches() > MAX_HELD_VALUES => Err(format!(
            "{} patches of {} pixels are too many to hold; lower `train` and `test`",
            job.held_patches(),
            stencil.size()
        )),
        (Method::Conditional(Recipe::Network { .. }), _) if config.split == Split::Patches => Err(
            "the network could memorise the images that it is tested on; use split = \"images\""
                .into(),
        ),
        (Method::Conditional(Recipe::Network { .. }), _) if job.prewhiten > 0 => Err(
            "the network predicts grey levels, which pre-whitening removes; remove `prewhiten`"
                .into(),
        ),
        _ => Ok(()),
    }
}
