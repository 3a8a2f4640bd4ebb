//! The lengths of several codes for the pixels of one selection.

use std::collections::BTreeMap;

use mirate_core::{Bits, Interrupted, Progress, Stencil};
use mirate_data::{Region, Selection};
use mirate_estimators::{Mean, Total};
use rayon::prelude::*;

use super::statistic::Code;
use super::strip_codes::{StripCodes, StripNoise};
use super::walker::{LogScores, chains};
use super::{Marginal, Statistic, Walker, mean_by_group, own_gaussian};
use crate::ModelKind;
use crate::noise::ChannelNoise;
use crate::train::PixelModel;

/// A selection, with what histograms and models spend on each of its strips.
#[derive(Clone, Debug)]
pub struct Evaluation<'a> {
    /// The pixels.
    pub selection: Selection<'a>,
    /// Whether the cap on own tables binds. [`Marginal`]'s source file explains it.
    pub is_capped: bool,
    /// The nats that somebody else's model spends on the complete pixels of each strip.
    pub(crate) outside_lengths: Option<Vec<f64>>,
    own_gaussian_scores: Option<Vec<f64>>,
    apart_scores: Option<Vec<f64>>,
    noise: Option<Vec<StripNoise>>,
    /// The codes for which a histogram stands in.
    withdrawn: Vec<Code>,
    knows_each_image: bool,
    strips: Vec<StripCodes>,
    /// For each model, the log scores of each strip.
    scores: BTreeMap<ModelKind, Vec<LogScores>>,
}

impl<'a> Evaluation<'a> {
    /// Codes the pixels with the histograms.
    pub fn new(selection: Selection<'a>, marginal: &Marginal) -> Self {
        let codes = |strip| StripCodes::new(&selection, strip, marginal);
        let strips: Vec<StripCodes> = selection.strips().par_iter().map(codes).collect();
        let excess = strips
            .iter()
            .map(|strip| strip.histograms.pooled - strip.histograms.stored);
        Self {
            is_capped: marginal.has_own_tables() && excess.sum::<f64>() > 0.0,
            knows_each_image: marginal.knows_each_image(),
            selection,
            outside_lengths: None,
            own_gaussian_scores: None,
            apart_scores: None,
            noise: None,
            withdrawn: Vec::new(),
            strips,
            scores: BTreeMap::new(),
        }
    }

    /// Codes the pixels of each region with its model. Progress is reported in pixels.
    pub fn score<'m>(
        &mut self,
        kind: ModelKind,
        model_of: impl Fn(&Region) -> &'m PixelModel + Sync,
        progress: &dyn Progress,
    ) -> Result<(), Interrupted> {
        let scores = self.walk(model_of, progress)?;
        self.insert(kind, scores);
        Ok(())
    }

    /// The same with models that read no other channel, and are charged `optimism` nats a pixel.
    pub(crate) fn score_apart<'m>(
        &mut self,
        model_of: impl Fn(&Region) -> &'m PixelModel + Sync,
        optimism: f64,
        progress: &dyn Progress,
    ) -> Result<(), Interrupted> {
        let scores = self.walk(model_of, progress)?;
        let charged = |scores: &LogScores| scores.complete.nats - optimism * scores.complete.pixels;
        self.apart_scores = Some(scores.iter().map(charged).collect());
        Ok(())
    }

    /// Lets the histogram stand in for a model, in a channel where that model finds nothing.
    pub(crate) fn withdraw(&mut self, kind: ModelKind) {
        self.withdrawn
            .extend([Code::Model(kind), Code::Lossless(kind)]);
    }

    /// The same for the model that reads no other channel.
    pub(crate) fn withdraw_apart(&mut self) {
        self.withdrawn.push(Code::Apart);
    }

    /// Notes that a model which was scored reads no other channel.
    pub(crate) fn take_as_apart(&mut self, kind: ModelKind) {
        self.apart_scores = Some(
            self.scores[&kind]
                .iter()
                .map(|scores| scores.complete.nats)
                .collect(),
        );
    }

    fn walk<'m>(
        &self,
        model_of: impl Fn(&Region) -> &'m PixelModel + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<LogScores>, Interrupted> {
        let strips = self.selection.strips();
        let chains = chains(&self.selection);
        let walk = |chain: &Vec<usize>| {
            let model = model_of(&strips[chain[0]].region);
            let chain = chain.iter().map(|&number| &strips[number]);
            Walker::new(&self.selection, chain, model).walk(progress, |_, _| ())
        };
        let of_chains: Vec<_> = chains
            .par_iter()
            .with_max_len(1)
            .map(walk)
            .collect::<Result<_, _>>()?;
        let mut scores = vec![LogScores::default(); strips.len()];
        for (&number, sums) in chains.iter().flatten().zip(of_chains.into_iter().flatten()) {
            scores[number] = sums;
        }
        Ok(scores)
    }

    /// Takes a model's log scores of each strip from a walk that was made elsewhere.
    pub(crate) fn insert(&mut self, kind: ModelKind, scores: Vec<LogScores>) {
        self.scores.insert(kind, scores);
    }

    /// Codes each image with a Gaussian of its own, on the given stencil.
    pub(crate) fn score_own_gaussians(&mut self, stencil: &Stencil) {
        self.own_gaussian_scores = own_gaussian::log_scores(&self.selection, stencil);
    }

    /// Sums the entropy of the noise.
    pub fn count_noise(&mut self, noise: &ChannelNoise) {
        let of_strip = |strip| StripNoise::new(&self.selection, strip, noise);
        self.noise = Some(self.selection.strips().par_iter().map(of_strip).collect());
    }

    /// Adds some nats a pixel to the codes of a model that was scored.
    pub fn charge(&mut self, kind: ModelKind, nats: f64) {
        for scores in self.scores.get_mut(&kind).into_iter().flatten() {
            scores.complete.nats -= nats * scores.complete.pixels;
            scores.all.nats -= nats * scores.all.pixels;
        }
    }

    /// A statistic in nats a pixel, to rank models by. One that is not finite comes last.
    pub(crate) fn rank(&self, statistic: Statistic) -> f64 {
        let mean = self.total(statistic).and_then(Total::mean);
        mean.map(Bits::nats)
            .filter(|nats| nats.is_finite())
            .unwrap_or(f64::NEG_INFINITY)
    }

    /// A statistic with its error over the groups, or `None` if the data have no such figure.
    pub fn mean(&self, statistic: Statistic) -> Option<Mean> {
        mean_by_group(&self.parts(statistic)?)
    }

    /// The region of each strip, and its part of a statistic.
    pub fn parts(&self, statistic: Statistic) -> Option<Vec<(Region, Total)>> {
        let strips = self.selection.strips().iter().enumerate();
        strips
            .map(|(number, strip)| Some((strip.region.clone(), self.part(number, statistic)?)))
            .collect()
    }

    /// A statistic over all strips.
    pub fn total(&self, statistic: Statistic) -> Option<Total> {
        (0..self.strips.len())
            .map(|strip| self.part(strip, statistic))
            .sum()
    }

    /// The region of each strip, and the sum of a model's ln p over its complete pixels, as a
    /// density of the working variable.
    pub fn log_score_parts(&self, kind: ModelKind) -> Vec<(&Region, Total)> {
        let regions = self.selection.strips().iter().map(|strip| &strip.region);
        let log_scores = self.scores[&kind].iter().map(|scores| scores.complete);
        regions.zip(log_scores).collect()
    }

    /// The same for the entropy of a pixel: what must be added to those to give the redundancy.
    pub fn entropy_parts(&self) -> Vec<(&Region, Total)> {
        let regions = self.selection.strips().iter().map(|strip| &strip.region);
        let entropies = self.strips.iter().map(|codes| Total {
            nats: self.pooled_length(codes) - codes.model_overhead,
            pixels: codes.complete_pixels,
        });
        regions.zip(entropies).collect()
    }

    /// The same for the noise, once it is counted: the highest entropy rate that the scene has no part in.
    pub fn noise_parts(&self) -> Vec<(&Region, Total)> {
        let regions = self.selection.strips().iter().map(|strip| &strip.region);
        let strips = self.strips.iter().zip(self.noise.iter().flatten());
        let entropies = strips.map(|(codes, noise)| Total {
            nats: noise.of_levels - codes.merged - codes.model_overhead,
            pixels: codes.complete_pixels,
        });
        regions.zip(entropies).collect()
    }

    fn pooled_length(&self, codes: &StripCodes) -> f64 {
        match self.is_capped {
            true => codes.histograms.stored,
            false => codes.histograms.pooled,
        }
    }

    fn part(&self, strip: usize, statistic: Statistic) -> Option<Total> {
        let statistic = statistic.by_histogram_for(&self.withdrawn);
        let codes = &self.strips[strip];
        // Continuous values have no code. They have only differences between codes of their levels.
        if statistic.shorter == Code::Empty && statistic != Statistic::NOISE_ENTROPY {
            codes.lossless_overhead?;
        }
        Some(Total {
            nats: self.length(strip, statistic.longer)? - self.length(strip, statistic.shorter)?,
            pixels: match statistic.longer {
                Code::Lossless(_) => codes.all_pixels,
                _ => codes.complete_pixels,
            },
        })
    }

    fn length(&self, strip: usize, code: Code) -> Option<f64> {
        let codes = &self.strips[strip];
        let histograms = &codes.histograms;
        let of_levels = |nats: f64| Some(nats + codes.merged);
        let of_density = |log_score: f64| of_levels(codes.model_overhead - log_score);
        match code {
            Code::PooledHistogram => of_levels(self.pooled_length(codes)),
            Code::OwnHistogram => of_levels(histograms.own).filter(|_| self.knows_each_image),
            Code::OwnGaussian => {
                // What a histogram saves against a Gaussian, as on binary values, is no redundancy.
                let by_gaussian = of_density(self.own_gaussian_scores.as_ref()?[strip])?;
                Some(by_gaussian.min(self.length(strip, Code::OwnHistogram)?))
            }
            Code::Model(kind) => of_density(self.scores[&kind][strip].complete.nats),
            Code::Apart => of_density(self.apart_scores.as_ref()?[strip]),
            Code::Outside => Some(self.outside_lengths.as_ref()?[strip]),
            Code::Lossless(ModelKind::Marginal) => {
                Some(codes.lossless_overhead? + codes.all_log_widths + histograms.all_pixels)
            }
            Code::Lossless(kind) => {
                Some(codes.lossless_overhead? - self.scores[&kind][strip].all.nats)
            }
            Code::Noise => Some(self.noise.as_ref()?[strip].of_levels),
            Code::StoredNoise => Some(self.noise.as_ref()?[strip].of_stored_values),
            Code::Empty => Some(0.0),
        }
    }
}
