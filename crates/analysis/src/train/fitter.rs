//! The one step from a recipe to a fitted model, for estimates and experiments alike.

use std::collections::BTreeMap;

use mirate_core::{
    Conditional, Interrupted, Joint, PatchSource, Progress, Samples, Seed, Silent, Stencil,
};
use mirate_models::{
    ConditionalGsm, ConditionalOptions, DcApart, DcSplit, Fitted, Gsm, Mcgsm, McgsmShape, Network,
    NetworkShape, Schedule, Training, Unmixed, Whitened,
};
use serde::{Deserialize, Serialize};

/// Held validation patches are this part of the training patches.
const VALIDATION_PARTS: usize = 4;

/// A conditional model to fit, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(
    missing_docs,
    reason = "each field is the argument of that name to the model's fit"
)]
pub enum Recipe {
    /// The conditional of a joint GSM. One scale is the Gaussian.
    Gsm { scales: usize },
    /// A GSM fitted for the conditional likelihood.
    ConditionalGsm {
        scales: usize,
        options: ConditionalOptions,
    },
    /// A mixture of conditional GSMs.
    Mcgsm {
        shape: McgsmShape,
        schedule: Schedule,
    },
    /// The network.
    Network {
        shape: NetworkShape,
        schedule: Schedule,
        adaptation: f32,
    },
}

impl Recipe {
    /// The multiply-adds in the matrix products of one training patch of `size` pixels.
    pub fn multiply_adds(self, size: usize) -> f64 {
        let count = match self {
            Self::Gsm { .. } | Self::ConditionalGsm { .. } => size * size,
            Self::Mcgsm {
                shape:
                    McgsmShape {
                        components,
                        features,
                        ..
                    },
                ..
            } => size * size / 2 + 2 * size * (features + components) + 3 * features * components,
            Self::Network {
                shape:
                    NetworkShape {
                        width,
                        depth,
                        components,
                    },
                ..
            } => size * size / 2 + width * (2 * size + 6 * width * depth + 9 * components),
        };
        count as f64
    }
}

/// A joint model to fit, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(
    missing_docs,
    reason = "each field is the argument of that name to the model's fit"
)]
pub enum JointRecipe {
    /// A GSM, of the whole patch or with the constant component apart.
    Gsm { scales: usize, dc_apart: bool },
    /// ICA, with the constant component apart.
    Ica { schedule: Schedule },
    /// The Lp-spherical model, started from ICA.
    LpSpherical { schedule: Schedule },
}

/// A fitted conditional model and the patches that it reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PixelModel {
    /// The neighbourhood.
    pub stencil: Stencil,
    density: Density,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Density {
    Gsm(ConditionalGsm),
    Mcgsm(Mcgsm),
    Network(Network),
}

impl PixelModel {
    /// The model.
    pub fn conditional(&self) -> &dyn Conditional {
        match &self.density {
            Density::Gsm(model) => model,
            Density::Mcgsm(model) => model,
            Density::Network(model) => model,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let neighbours = self.stencil.neighbours().len();
        match &self.density {
            Density::Gsm(model) => model.is_valid(neighbours),
            Density::Mcgsm(model) => model.is_valid(neighbours),
            Density::Network(model) => model.is_valid(neighbours),
        }
    }
}

/// Fits models to one source of patches.
///
/// Models on one stencil share their samples and starting points. A model comes out the same
/// whichever others were fitted before it.
pub struct Fitter<'a> {
    patches: &'a dyn PatchSource,
    validation: &'a dyn PatchSource,
    held_patches: usize,
    seed: Seed,
    held: Option<Held>,
    /// The latest ICA, with what it was fitted for. The Lp-spherical model starts from it.
    ica: Option<(Stencil, Schedule, Fitted<Unmixed>)>,
}

/// What is shared between the models of one stencil.
struct Held {
    stencil: Stencil,
    data: Whitened,
    mixtures: BTreeMap<usize, Fitted<Gsm>>,
}

impl<'a> Fitter<'a> {
    /// A fitter whose fits, where they pass over the same patches many times, hold `held_patches`.
    pub fn new(
        patches: &'a dyn PatchSource,
        validation: &'a dyn PatchSource,
        held_patches: usize,
        seed: Seed,
    ) -> Self {
        Self {
            patches,
            validation,
            held_patches,
            seed,
            held: None,
            ica: None,
        }
    }

    /// Fits a conditional model, and reports one unit of work.
    pub fn conditional(
        &mut self,
        stencil: &Stencil,
        recipe: Recipe,
        progress: &dyn Progress,
    ) -> Result<Fitted<PixelModel>, Interrupted> {
        let training = Training {
            stencil,
            patches: self.patches,
            validation: self.validation,
            seed: self.seed.child("minibatches"),
        };
        let fit = match recipe {
            Recipe::Gsm { scales } => self
                .held(stencil)
                .mixture(scales, progress)?
                .map(|joint| Density::Gsm(joint.conditional())),
            Recipe::ConditionalGsm { scales, options } => {
                let (validation, held) = (self.validation_samples(stencil), self.held(stencil));
                let joint = held.mixture(scales, &Silent)?.model;
                ConditionalGsm::fit(&joint, &held.data, validation, options, progress)?
                    .map(Density::Gsm)
            }
            Recipe::Mcgsm { shape, schedule } => {
                Mcgsm::fit(training, shape, schedule, progress)?.map(Density::Mcgsm)
            }
            Recipe::Network {
                shape,
                schedule,
                adaptation,
            } => Network::fit(training, shape, schedule, progress)?
                .map(|network| Density::Network(network.with_adaptation(adaptation))),
        };
        Ok(fit.map(|density| PixelModel {
            stencil: stencil.clone(),
            density,
        }))
    }

    /// Fits a joint model, and reports one unit of work.
    pub fn joint(
        &mut self,
        stencil: &Stencil,
        recipe: JointRecipe,
        progress: &dyn Progress,
    ) -> Result<Fitted<Box<dyn Joint>>, Interrupted> {
        fn apart<M: Joint + 'static>(split: DcSplit, fit: Fitted<M>) -> Fitted<Box<dyn Joint>> {
            fit.map(|rest| Box::new(DcApart { split, rest }) as _)
        }
        if let JointRecipe::Gsm {
            scales,
            dc_apart: false,
        } = recipe
        {
            return Ok(self
                .held(stencil)
                .mixture(scales, progress)?
                .map(|model| Box::new(model) as _));
        }
        let samples = self.training_samples(stencil);
        let (split, seed) = (DcSplit::fit(&samples), self.seed.child("minibatches"));
        let (data, validation) = (
            Whitened::new(split.rest(&samples)),
            split.rest(&self.validation_samples(stencil)),
        );
        drop(samples);
        let schedule = match recipe {
            JointRecipe::Gsm { scales, .. } => {
                return Ok(apart(split, Gsm::fit(&data, scales, progress)?));
            }
            JointRecipe::Ica { schedule } | JointRecipe::LpSpherical { schedule } => schedule,
        };
        let ica = match self.ica.take() {
            Some((fitted_on, fitted_with, ica))
                if fitted_on == *stencil && fitted_with == schedule =>
            {
                ica
            }
            _ => Unmixed::fit_ica(&data, &validation, schedule, seed, &Silent)?,
        };
        self.ica = Some((stencil.clone(), schedule, ica.clone()));
        match recipe {
            JointRecipe::LpSpherical { .. } => Ok(apart(
                split,
                ica.model.fit_lp_spherical(
                    &data,
                    &validation,
                    schedule,
                    seed.child("lp"),
                    progress,
                )?,
            )),
            _ => progress.advance(1.0).map(|()| apart(split, ica)),
        }
    }

    fn held(&mut self, stencil: &Stencil) -> &mut Held {
        let held = self
            .held
            .take()
            .filter(|held| held.stencil == *stencil)
            .unwrap_or_else(|| {
                let data = Whitened::new(self.training_samples(stencil));
                Held {
                    stencil: stencil.clone(),
                    data,
                    mixtures: BTreeMap::new(),
                }
            });
        self.held.insert(held)
    }

    fn training_samples(&self, stencil: &Stencil) -> Samples {
        Samples::draw(
            self.patches,
            stencil,
            self.held_patches,
            self.seed.child("training"),
        )
    }

    fn validation_samples(&self, stencil: &Stencil) -> Samples {
        Samples::draw(
            self.validation,
            stencil,
            self.held_patches / VALIDATION_PARTS,
            self.seed.child("validation"),
        )
    }
}

impl Held {
    fn mixture(
        &mut self,
        scales: usize,
        progress: &dyn Progress,
    ) -> Result<Fitted<Gsm>, Interrupted> {
        if let Some(fit) = self.mixtures.get(&scales) {
            return progress.advance(1.0).map(|()| fit.clone());
        }
        let fit = Gsm::fit(&self.data, scales, progress)?;
        Ok(self.mixtures.entry(scales).or_insert(fit).clone())
    }
}
