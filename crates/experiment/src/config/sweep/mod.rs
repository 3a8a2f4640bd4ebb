//! A `[[sweep]]` table, and the jobs that its lists multiply into.

mod check;
mod model;
mod overrides;
mod parse;
#[cfg(test)]
mod tests;

use itertools::iproduct;
use mirate_analysis::Effort;
use mirate_core::{Extent, Stencil};
use mirate_estimators::Estimator;

use super::values::{Count, Downsample, List, Neighbours};
use super::{Data, MAX_JOBS, Patches};
use crate::job::{Method, Series};
use crate::{Job, Shape, Subject};
use model::Model;
use overrides::Overrides;

const CUMULATIVE: &[Estimator] = &[Estimator::Cumulative, Estimator::CumulativeStar];

/// Each test patch of the nearest-neighbour estimate is held against every training patch.
const MAX_SEARCHES: usize = 1 << 15;

/// The setting that leaves a model with only its joint form.
const DC_APART: &str = "dc_apart";

#[derive(Clone, Debug, Default)]
pub(crate) struct Sweep {
    name: String,
    label: Option<String>,
    data: List<String>,
    downsample: List<Downsample>,
    model: List<Model>,
    estimator: List<Estimator>,
    causal: List<Count<1, 31>>,
    square: List<Count<2, 64>>,
    half_disc: List<Count<1, 31>>,
    nearest: List<Count<1, 1024>>,
    custom: Option<Neighbours>,
    prewhiten: List<Count<0, 8>>,
    train: List<Patches>,
    test: List<Patches>,
    effort: List<Effort>,
    overrides: Overrides,
}

/// A method, and the effort that sized it if its model takes one.
struct Variant {
    effort: Option<Effort>,
    method: Method,
}

impl Sweep {
    /// At most `room` series, or what is wrong with the sweep, which is the config's `number`.
    pub fn expand(
        &self,
        number: usize,
        data: &Data,
        [default_train, default_test]: [usize; 2],
        room: usize,
    ) -> Result<Vec<Series>, String> {
        data.check_names(&self.data.0)?;
        self.check_lists(data, room)?;
        let subjects = self.subjects(data);
        let shapes = self.shapes();
        let combinations = iproduct!(
            &subjects,
            &self.model.0,
            &shapes,
            self.prewhiten.counts_or(0),
            self.train.counts_or(default_train),
            self.test.counts_or(default_test)
        );
        let mut series = Vec::new();
        for (subject, &model, shape, prewhiten, train, test) in combinations {
            for &estimator in self.estimators(model, shape) {
                for variant in self.variants(model, &shape.stencil(), estimator)? {
                    let mut job = Job {
                        subject: subject.clone(),
                        prewhiten,
                        shape: shape.clone(),
                        train,
                        test: if variant.method.is_bound() {
                            test
                        } else {
                            test.min(MAX_SEARCHES)
                        },
                        repeat: 0,
                        method: variant.method,
                        extent: Extent::default(),
                    };
                    job.extent = job.own_extent();
                    check::can_run(&job, data)?;
                    series.push(Series {
                        sweep: self.name.clone(),
                        sweep_number: number,
                        label: self.label.clone(),
                        effort: variant.effort,
                        estimator,
                        job,
                    });
                }
            }
        }
        Ok(series)
    }

    fn check_lists(&self, data: &Data, room: usize) -> Result<(), String> {
        if self.model.0.is_empty() {
            Err("the sweep names no model; add one, such as model = \"gsm\"".into())
        } else if self.shapes().is_empty() {
            let remedy = "add causal, square, half_disc, nearest or custom";
            Err(format!("the sweep names no stencil; {remedy}"))
        } else if let Some(key) = self.stray_key() {
            Err(format!(
                "`{key}` is not a setting of this sweep's model; remove it, or change `model`"
            ))
        } else if self.combinations(data) > room {
            Err(format!(
                "the lists multiply into more than {MAX_JOBS} jobs; shorten them"
            ))
        } else {
            Ok(())
        }
    }

    /// A key that suits none of the models.
    fn stray_key(&self) -> Option<&'static str> {
        let models = &self.model.0;
        if !self.effort.0.is_empty() && !models.iter().any(|model| model.takes_effort()) {
            return Some("effort");
        }
        let mut keys = self.overrides.0.keys().copied();
        keys.find(|key| !models.iter().any(|model| model.has_setting(key)))
    }

    /// The product of the lists' lengths.
    fn combinations(&self, data: &Data) -> usize {
        let lengths = [
            self.data_names(data).len(),
            self.downsample.0.len(),
            self.model.0.len(),
            self.shapes().len(),
            self.estimator.0.len(),
            self.prewhiten.0.len(),
            self.train.0.len(),
            self.test.0.len(),
            self.effort.0.len(),
        ];
        lengths
            .into_iter()
            .chain(self.overrides.0.values().map(Vec::len))
            .fold(1, |product, length| length.max(1).saturating_mul(product))
    }

    /// The data sets that it names, or else all.
    fn data_names<'a>(&'a self, data: &'a Data) -> Vec<&'a str> {
        match self.data.0.as_slice() {
            [] => data.names(),
            names => names.iter().map(String::as_str).collect(),
        }
    }

    fn subjects(&self, data: &Data) -> Vec<Subject> {
        iproduct!(self.data_names(data), self.downsample.counts_or(1))
            .map(|(name, downsample)| Subject {
                data: name.into(),
                downsample,
            })
            .collect()
    }

    fn shapes(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        shapes.extend(self.causal.counts().map(Shape::Causal));
        shapes.extend(self.square.counts().map(Shape::Square));
        shapes.extend(self.half_disc.counts().map(Shape::HalfDisc));
        shapes.extend(self.nearest.counts().map(Shape::Nearest));
        if let Some(Neighbours(lags)) = &self.custom {
            shapes.push(Shape::Custom(lags.clone()));
        }
        shapes
    }

    fn estimators(&self, model: Model, shape: &Shape) -> &[Estimator] {
        let suits_cumulative = matches!(shape, Shape::Square(_)) && model.has_form(true);
        let only_joint = !model.has_form(false) || self.overrides.turns_on(DC_APART);
        if !self.estimator.0.is_empty() {
            &self.estimator.0
        } else if suits_cumulative || only_joint {
            CUMULATIVE
        } else {
            &[Estimator::Incremental]
        }
    }

    /// The model's default at each effort, with each combination of the sweep's settings.
    fn variants(
        &self,
        model: Model,
        stencil: &Stencil,
        estimator: Estimator,
    ) -> Result<Vec<Variant>, String> {
        let joint = estimator != Estimator::Incremental;
        let refusal = match joint {
            true => "a conditional model gives only the incremental bound; remove `estimator`",
            false => {
                "a model with the DC apart gives only the cumulative bounds; remove `estimator`"
            }
        };
        if !joint && self.overrides.turns_on(DC_APART) && model.has_setting(DC_APART) {
            return Err(refusal.into());
        }
        let efforts = match self.effort.0.as_slice() {
            chosen @ [_, ..] if model.takes_effort() => chosen,
            _ => &[Effort::Standard],
        };
        let mut variants = Vec::new();
        for &effort in efforts {
            let default = model.method(joint, effort, stencil).ok_or(refusal)?;
            let effort = model.takes_effort().then_some(effort);
            for method in self.overrides.variants(default)? {
                variants.push(Variant { effort, method });
            }
        }
        Ok(variants)
    }
}
