//! Every number in the paper's text, beside ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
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
    lines
        .iter()
        .try_for_each(|line| writer.write_record(line))?;
    let rows = lines
        .iter()
        .map(|line| format!("| {} |", line.join(" | ")))
        .join("\n");
    let text = format!(
        "| quantity (bits per pixel unless stated) | paper | ours |\n|---|---|---|\n{rows}\n\nData: {}.\n",
        results[1].data
    );
    eprint!("{text}");
    let files = [out.join("table.csv"), out.join("table.md")];
    Output::new(&files[0], &Inputs::default())?.write(writer.into_inner()?)?;
    Output::new(&files[1], &Inputs::default())?.write(text)?;
    Ok(files.into())
}

fn lines(results: &[Results]) -> Option<Vec<[String; 3]>> {
    let [field, raw, whitened, conditional, joint] = results else {
        return None;
    };
    let bits = |row: &Row| row.total.bits.0;
    let gsm = |estimator, scales| best(raw, estimator, move |row| row.job.components() == scales);
    let (gaussian, best_joint) = (gsm(Incremental, 1)?, gsm(Incremental, 10)?);
    let enough = [1, 4, 7, 10].into_iter().find(|&scales| {
        gsm(Incremental, scales).is_some_and(|row| bits(best_joint) - bits(row) < SATURATED)
    })?;
    let best_whitened = best(whitened, Incremental, |_| true)?;
    let record = best(conditional, Incremental, |row| row.sweep == "conditional")?;
    let analytic =
        |estimator| best(field, estimator, |row| row.job.model() == "analytic").map(bits);
    let model = |name: &'static str, estimator| {
        best(joint, estimator, move |row| row.job.model() == name).map(bits)
    };
    let (ica, lp, seven) = (
        model("ica", Cumulative)?,
        model("lp-spherical", Cumulative)?,
        model("gsm", Incremental)?,
    );

    let figure = |value: f64| format!("{value:.3}");
    let lines = [
        ("pixel entropy", "1.57", figure(best_joint.entropy.0)),
        (
            "fall in pixel entropy by pre-whitening",
            "2.9",
            figure(bits(best_whitened) - best_whitened.residual.bits.0),
        ),
        (
            "Gaussian field: shortfall of the cumulative method at 60×60",
            "0.02",
            figure(analytic(Incremental)? - analytic(Cumulative)?),
        ),
        (
            "Gaussian (K = 1): second-order redundancy",
            "2.7",
            figure(bits(gaussian)),
        ),
        (
            "scales at which the bound saturates",
            "7",
            enough.to_string(),
        ),
        (
            "best n, incremental (pixels)",
            "25",
            best_joint.size().to_string(),
        ),
        (
            "best n, cumulative (pixels)",
            "144",
            gsm(Cumulative, 10)?.size().to_string(),
        ),
        (
            "best n, incremental, pre-whitened (pixels)",
            "13",
            best_whitened.size().to_string(),
        ),
        (
            "best n, cumulative, pre-whitened (pixels)",
            "49",
            best(whitened, Cumulative, |_| true)?.size().to_string(),
        ),
        (
            "best bound: the conditional GSM",
            "3.26",
            figure(bits(record)),
        ),
        (
            "higher-order redundancy",
            "0.6",
            figure(bits(record) - bits(gaussian)),
        ),
        (
            "Petrov and Zhaoping's 7 pixels (our stand-in: Gaussian on the 6 nearest causal neighbours)",
            "2.7",
            figure(seven),
        ),
        (
            "conditional GSM on that stand-in",
            "",
            figure(model("conditional-gsm", Incremental)?),
        ),
        (
            "best bound over that of 7 pixels (percent)",
            "over 20",
            format!("{:.0}", 100.0 * (bits(record) / seven - 1.0)),
        ),
        ("ICA, 12×12", "2.92", figure(ica)),
        ("GSM, 12×12", "3.05", figure(model("gsm", Cumulative)?)),
        ("Lp-spherical, 12×12", "3.17", figure(lp)),
        ("Lp-spherical over ICA", "0.25", figure(lp - ica)),
        (
            "best bound over Lp-spherical",
            "0.1",
            figure(bits(record) - lp),
        ),
        (
            "quoted from other data: ICA, Lp-spherical and their gap on Bristol Hyperspectral",
            "3.41, 3.62, 0.21",
            String::new(),
        ),
        (
            "quoted from another method: Chandler and Field, and their extrapolation",
            "3.1 to 3.3, 3.7",
            String::new(),
        ),
    ];
    Some(
        lines
            .map(|(quantity, paper, ours)| [quantity.into(), paper.into(), ours])
            .into(),
    )
}

/// The highest bound of an estimator among some rows.
fn best(results: &Results, estimator: Estimator, wanted: impl Fn(&Row) -> bool) -> Option<&Row> {
    results
        .rows
        .iter()
        .filter(|row| row.estimator == estimator && wanted(row))
        .max_by(|a, b| a.total.bits.0.total_cmp(&b.total.bits.0))
}
