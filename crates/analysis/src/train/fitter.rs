//! The one step from a recipe to a fitted model, for estimates and experiments alike.

use mirate_core::{
    Conditional, Interrupted, Joint, PatchSource, Progress, Samples, Seed, Silent, Stencil,
};
use mirate_models::{
    ConditionalGsm, DcApart, DcSplit, Fitted, Gsm, HeldPatches, JointRecipe, PatchSupply, Schedule,
    TrainingSet, Unmixed, Whitened,
};
use serde::{Deserialize, Serialize};

use crate::settings::models::Density;
use crate::train::recipe::Recipe;

type JointFit = Result<Fitted<Box<dyn Joint>>, Interrupted>;

/// Fits models to one source of patches.
///
/// Models on one stencil share their samples and starting points. A model comes out the same
/// whichever others were fitted before it.
pub struct Fitter<'a> {
    supply: PatchSupply<'a>,
    /// That of the latest stencil.
    training_set: Option<TrainingSet<'a>>,
    /// The Lp-spherical model starts from it.
    latest_ica: Option<IcaFit>,
}

struct IcaFit {
    stencil: Stencil,
    schedule: Schedule,
    fit: Fitted<Unmixed>,
}

impl<'a> Fitter<'a> {
    /// A fitter whose fits, where they pass over the same patches many times, hold `held_patches`.
    pub fn new(
        training: &'a dyn PatchSource,
        validation: &'a dyn PatchSource,
        held_patches: impl Into<HeldPatches>,
        seed: Seed,
    ) -> Self {
        Self {
            supply: PatchSupply {
                training,
                with_borders: training,
                validation,
                held_patches: held_patches.into(),
                seed,
            },
            training_set: None,
            latest_ica: None,
        }
    }

    /// The same, with other patches for the models that learn what to do where neighbours are missing.
    pub fn with_borders(mut self, patches: &'a dyn PatchSource) -> Self {
        self.supply.with_borders = patches;
        self
    }

    /// Fits a conditional model, and reports one unit of work.
    pub fn conditional(
        &mut self,
        stencil: &Stencil,
        recipe: &Recipe,
        progress: &dyn Progress,
    ) -> Result<Fitted<PixelModel>, Interrupted> {
        let fit = recipe.fit(self.training_set(stencil), progress)?;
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
    ) -> JointFit {
        match recipe {
            JointRecipe::Gaussian { dc_apart } => self.gsm(stencil, 1, dc_apart, progress),
            JointRecipe::Gsm { scales, dc_apart } => self.gsm(stencil, scales, dc_apart, progress),
            JointRecipe::NearestNeighbour { whiten } => {
                let model = self.training_set(stencil).nearest_neighbour(whiten);
                progress.advance(1.0)?;
                Ok(Fitted {
                    model: Box::new(model),
                    trace: Vec::new(),
                })
            }
            JointRecipe::Ica(schedule) => {
                let patches = WithoutDc::new(self.training_set(stencil));
                let ica = self.ica(stencil, &patches, schedule)?;
                progress.advance(1.0)?;
                Ok(patches.add_dc(ica))
            }
            JointRecipe::LpSpherical(schedule) => {
                let patches = WithoutDc::new(self.training_set(stencil));
                let ica = self.ica(stencil, &patches, schedule)?.model;
                let fit = ica.fit_lp_spherical(
                    &patches.training,
                    &patches.validation,
                    schedule,
                    patches.seed.child("lp"),
                    progress,
                )?;
                Ok(patches.add_dc(fit))
            }
        }
    }

    fn gsm(
        &mut self,
        stencil: &Stencil,
        scales: usize,
        dc_apart: bool,
        progress: &dyn Progress,
    ) -> JointFit {
        let training_set = self.training_set(stencil);
        if dc_apart {
            let patches = WithoutDc::new(training_set);
            let fit = Gsm::fit(&patches.training, scales, progress)?;
            Ok(patches.add_dc(fit))
        } else {
            let fit = training_set.joint_gsm(scales, progress)?;
            Ok(fit.map(|model| Box::new(model) as _))
        }
    }

    fn ica(
        &mut self,
        stencil: &Stencil,
        patches: &WithoutDc,
        schedule: Schedule,
    ) -> Result<Fitted<Unmixed>, Interrupted> {
        if let Some(latest) = &self.latest_ica
            && latest.stencil == *stencil
            && latest.schedule == schedule
        {
            return Ok(latest.fit.clone());
        }
        let fit = Unmixed::fit_ica(
            &patches.training,
            &patches.validation,
            schedule,
            patches.seed,
            &Silent,
        )?;
        self.latest_ica = Some(IcaFit {
            stencil: stencil.clone(),
            schedule,
            fit: fit.clone(),
        });
        Ok(fit)
    }

    fn training_set(&mut self, stencil: &Stencil) -> &mut TrainingSet<'a> {
        self.training_set.take_if(|set| set.stencil() != stencil);
        self.training_set
            .get_or_insert_with(|| TrainingSet::new(self.supply, stencil))
    }
}

/// Held patches without their constant component, and the density of that.
struct WithoutDc {
    split: DcSplit,
    training: Whitened,
    validation: Samples,
    seed: Seed,
}

impl WithoutDc {
    fn new(training_set: &TrainingSet) -> Self {
        let samples = training_set.draw_training();
        let split = DcSplit::fit(&samples);
        Self {
            training: Whitened::new(split.rest(&samples)),
            validation: split.rest(&training_set.draw_validation()),
            seed: training_set.minibatches().seed,
            split,
        }
    }

    /// The model of whole patches, from that of these.
    fn add_dc<M: Joint + 'static>(self, fit: Fitted<M>) -> Fitted<Box<dyn Joint>> {
        let split = self.split;
        fit.map(|rest| Box::new(DcApart { split, rest }) as _)
    }
}

/// A fitted conditional model and the patches that it reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PixelModel {
    /// The neighbourhood.
    pub stencil: Stencil,
    density: Density,
}

impl PixelModel {
    /// The same model, without any learning while it scores.
    pub(crate) fn frozen(&self) -> Self {
        let density = match self.density.clone() {
            Density::Network(network) => Density::Network(network.with_adaptation(0.0)),
            other => other,
        };
        Self {
            stencil: self.stencil.clone(),
            density,
        }
    }

    /// Gives the Gaussians of several folds the mean of their variances.
    ///
    /// Contrast differs much between images, so one fold's variance misfits the other, by an amount
    /// that depends on the split. Like the mean and scale of the values, it is one number for all.
    pub(crate) fn share_variance(models: &mut [Self]) {
        let gaussians = models
            .iter_mut()
            .filter_map(|model| match &mut model.density {
                Density::Gsm(gaussian) => Some(gaussian),
                _ => None,
            });
        ConditionalGsm::share_variance(gaussians.collect());
    }

    /// How many slices back it reads.
    pub(crate) fn slices_read(&self) -> usize {
        let planes = self.stencil.planes();
        planes
            .iter()
            .map(|plane| plane.slices.into())
            .max()
            .unwrap_or(0)
    }

    /// The model.
    pub fn conditional(&self) -> &dyn Conditional {
        self.density.model()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.density.model().is_valid(&self.stencil)
    }
}
