//! Every number in the paper's text, beside ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mirate_analysis::{Inputs, Output};
use mirate_experiment::Estimator::{Cumulative, Incremental};
use mirate_experiment::{Estimator, Results, Row};

/// The experiments that the numbers come from.
pub const CONFIGS: [&str; 5] = ["figure-2", "figure-4", "figure-5", "figure-6", "table"];

/// Scales are enough once more of them gain less than this many bits.
const SATURATED: f64 = 0.01;

/// Writes `table.csv` and `table.md`, from the results of [`CONFIGS`].
pub fn write(results: &[Results], out: &Path) -> Result<Vec<PathBuf>> {
    let lines = lines(results).context("a config lacks a result that the table needs")?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["quantity", "paper", "ours"])?;
    let mut text = "| quantity (bits per pixel unless stated) | paper | ours |\n".to_owned();
    text += "|---|---|---|\n";
    for Line {
        quantity,
        paper,
        ours,
    } in lines
    {
        writer.write_record([quantity, paper, &ours])?;
        text += &format!("| {quantity} | {paper} | {ours} |\n");
    }
    // The first config is of a simulated field, and the others are of the images.
    text += &format!("\n{}\n", results[1].caption.join(" "));
    eprint!("{text}");
    let files = [out.join("table.csv"), out.join("table.md")];
    Output::new(&files[0], &Inputs::default())?.write(writer.into_inner()?)?;
    Output::new(&files[1], &Inputs::default())?.write(text)?;
    Ok(files.into())
}

struct Line {
    quantity: &'static str,
    paper: &'static str,
    ours: String,
}

/// A quantity, the paper's value and ours.
fn line(quantity: &'static str, paper: &'static str, ours: impl ToString) -> Line {
    Line {
        quantity,
        paper,
        ours: ours.to_string(),
    }
}

/// The same, for a value in bits.
fn bits_line(quantity: &'static str, paper: &'static str, ours: f64) -> Line {
    line(quantity, paper, format!("{ours:.3}"))
}

fn lines(results: &[Results]) -> Option<Vec<Line>> {
    let [field, raw, whitened, conditional, others] = results else {
        return None;
    };
    let field_shortfall =
        bound_of(field, Incremental, "analytic")? - bound_of(field, Cumulative, "analytic")?;

    let gaussian = bits(best_gsm(raw, Incremental, 1)?);
    let gsm_incremental = best_gsm(raw, Incremental, 10)?;
    let gsm_cumulative = best_gsm(raw, Cumulative, 10)?;
    let saturating_scales = saturating_scales(raw, bits(gsm_incremental))?;

    let whitened_incremental = best(whitened, Incremental, |_| true)?;
    let whitened_cumulative = best(whitened, Cumulative, |_| true)?;
    let entropy_fall = bits(whitened_incremental) - whitened_incremental.residual.bits.0;

    let record = bits(best(conditional, Incremental, |row| {
        row.sweep == "conditional"
    })?);
    let ica = bound_of(others, Cumulative, "ica")?;
    let gsm = bound_of(others, Cumulative, "gsm")?;
    let lp = bound_of(others, Cumulative, "lp-spherical")?;
    let nearest_neighbour = bound_of(others, Cumulative, "nearest-neighbour")?;
    let seven_pixels = bound_of(others, Incremental, "gaussian")?;
    let seven_conditional = bound_of(others, Incremental, "conditional-gsm")?;
    let percent_over_seven = format!("{:.0}", 100.0 * (record / seven_pixels - 1.0));

    Some(vec![
        bits_line("pixel entropy", "1.57", gsm_incremental.entropy.0),
        bits_line(
            "fall in pixel entropy by pre-whitening",
            "2.9",
            entropy_fall,
        ),
        bits_line(
            "Gaussian field: shortfall of the cumulative method at 60×60",
            "0.02",
            field_shortfall,
        ),
        bits_line("Gaussian (K = 1): second-order redundancy", "2.7", gaussian),
        line(
            "scales at which the bound saturates",
            "7",
            saturating_scales,
        ),
        line("best n, incremental (pixels)", "25", gsm_incremental.size()),
        line("best n, cumulative (pixels)", "144", gsm_cumulative.size()),
        line(
            "best n, incremental, pre-whitened (pixels)",
            "13",
            whitened_incremental.size(),
        ),
        line(
            "best n, cumulative, pre-whitened (pixels)",
            "49",
            whitened_cumulative.size(),
        ),
        bits_line("best bound: the conditional GSM", "3.26", record),
        bits_line("higher-order redundancy", "0.6", record - gaussian),
        bits_line(
            "Petrov and Zhaoping's 7 pixels \
             (our stand-in: Gaussian on the 6 nearest causal neighbours)",
            "2.7",
            seven_pixels,
        ),
        bits_line("conditional GSM on that stand-in", "", seven_conditional),
        line(
            "best bound over that of 7 pixels (percent)",
            "over 20",
            percent_over_seven,
        ),
        bits_line("ICA, 12×12", "2.92", ica),
        bits_line("GSM, 12×12", "3.05", gsm),
        bits_line("Lp-spherical, 12×12", "3.17", lp),
        bits_line("Lp-spherical over ICA", "0.25", lp - ica),
        bits_line("best bound over Lp-spherical", "0.1", record - lp),
        line(
            "quoted from other data: ICA, Lp-spherical and their gap on Bristol Hyperspectral",
            "3.41, 3.62, 0.21",
            "",
        ),
        bits_line(
            "Chandler and Field's nearest-neighbour estimate, 8×8, N = 2¹⁸ (an estimate, not a bound)",
            "3.1 to 3.3",
            nearest_neighbour,
        ),
        line("quoted: their extrapolation of that estimate", "3.7", ""),
    ])
}

/// The fewest scales that come close to the `highest` bound.
fn saturating_scales(results: &Results, highest: f64) -> Option<usize> {
    [1, 4, 7, 10].into_iter().find(|&scales| {
        let row = best_gsm(results, Incremental, scales);
        row.is_some_and(|row| highest - bits(row) < SATURATED)
    })
}

fn best_gsm(results: &Results, estimator: Estimator, scales: usize) -> Option<&Row> {
    best(results, estimator, |row| row.job.components() == scales)
}

fn bound_of(results: &Results, estimator: Estimator, model: &str) -> Option<f64> {
    best(results, estimator, |row| row.job.model() == model).map(bits)
}

/// The highest bound of an estimator among some rows.
fn best(results: &Results, estimator: Estimator, wanted: impl Fn(&Row) -> bool) -> Option<&Row> {
    results
        .rows
        .iter()
        .filter(|row| row.estimator == estimator && wanted(row))
        .max_by(|a, b| bits(a).total_cmp(&bits(b)))
}

fn bits(row: &Row) -> f64 {
    row.total.bits.0
}

#[cfg(test)]
mod tests {
    use mirate_analysis::Silent;
    use mirate_experiment::run;

    use super::*;
    use crate::figures::load_config;

    /// The table picks rows by the names of models and sweeps, which nothing else checks.
    #[test]
    fn the_configs_give_every_number() {
        let store = tempfile::tempdir().unwrap();
        let results = CONFIGS.map(|name| {
            let config = load_config(name).unwrap().shrunk(2000, 150);
            let run = run(&config, store.path(), None, &Silent).unwrap();
            run.results.unwrap()
        });
        assert!(lines(&results).is_some());
    }
}
