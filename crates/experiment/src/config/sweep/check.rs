//! Refusing a job that could not run, before any work is done.

use mirate_analysis::Noise;

use crate::config::Data;
use crate::job::Method;
use crate::{Job, Shape};

/// Training and test patches are held in memory, up to this many pixels of each.
const MAX_HELD_VALUES: usize = 1 << 30;

/// Beyond this many pixels in a stencil, only analytic values can be had.
const MAX_FITTED_SIZE: usize = 1025;

pub(super) fn can_run(job: &Job, data: &Data) -> Result<(), String> {
    let extent = job.shape.stencil().extent();
    let span = (extent.left + extent.right).max(extent.up) + 1 + 2 * job.prewhiten;
    let stored_span = span * job.subject.downsample;
    if data.field().is_some_and(|field| stored_span > field.side.0) {
        return Err(format!(
            "the stencil {} does not fit in the field; raise the field's `side`",
            job.shape
        ));
    }
    match data.noise_of(&job.subject.data) {
Some(_) if data.field().is_some() => return Err("a field has no sensor; remove `noise`".into()),
Some(Noise::Stated(_)) if job.subject.downsample > 1 => return Err("a stated noise is that of the stored pixels; remove `downsample`, or use noise = \"repeats\"".into()),
_ => {}
}
    match job.method {
        Method::Analytic { joint } => has_analytic_value(job, joint, data).map_err(Into::into),
        _ => can_be_fitted(job),
    }
}

fn has_analytic_value(job: &Job, joint: bool, data: &Data) -> Result<(), &'static str> {
    if data.field().is_none() || job.prewhiten > 0 {
        return Err(
            "analytic values are those of a Gaussian field; add [data.field], and no `prewhiten`",
        );
    }
    if job.subject.downsample > 1 {
        return Err("analytic values are those of the field as drawn; remove `downsample`");
    }
    match job.shape {
        Shape::Square(_) if joint => Ok(()),
        Shape::Causal(_) if !joint => Ok(()),
        _ => Err(
            "analytic values are cumulative for `square` and incremental for `causal`; use those",
        ),
    }
}

fn can_be_fitted(job: &Job) -> Result<(), String> {
    let size = job.shape.stencil().size();
    let held = job.held_patches();
    let kind = job.method.kind();
    if size > MAX_FITTED_SIZE {
        Err(format!(
            "the stencil {} is too large to fit a model to; use at most 1,025 pixels",
            job.shape
        ))
    } else if size * held > MAX_HELD_VALUES {
        Err(format!(
            "{held} patches of {size} pixels are too many to hold; lower `train` and `test`"
        ))
    } else if job.prewhiten > 0 && kind.is_some_and(|kind| kind.facts().predicts_levels) {
        Err(format!(
            "the {} predicts grey levels, which pre-whitening removes; remove `prewhiten`",
            job.model()
        ))
    } else {
        Ok(())
    }
}
