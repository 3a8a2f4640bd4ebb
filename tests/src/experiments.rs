//! The experiment runner: known answers, the store and configs.

mod sweeps;

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mirate_analysis::{Interrupted, Progress, Raster, Silent, Warning};
use mirate_experiment::{Config, Estimator, Results, Row, Run, run};
use mirate_test_support::snapshot::texts_agree;

use crate::simulate::*;

const FIELD: &str = "[data.field]\nside = 24\ncount = 1500\ncorrelation = [0.7, 0.6]\n";

const SMALL: &str = r#"
repeats = 2
train = 5000
test = 5000
[data]
paths = "images"
transform = "none"
[[sweep]]
model = ["gsm", "conditional-gsm"]
components = [2, 3]
causal = [1, 2]
passes = 5
"#;

/// The config of a text, or its error without the folder's name.
pub fn config(folder: &Path, text: &str) -> Result<Config, String> {
    let path = folder.join("test.toml");
    fs::write(&path, text).unwrap();
    let folder = folder.display().to_string();
    Config::load(&path).map_err(|error| error.to_string().replace(&folder, "").replace('\\', "/"))
}

fn run_text(folder: &Path, text: &str) -> Run {
    let config = config(folder, text).unwrap();
    run(&config, &folder.join("store"), None, &Silent).unwrap()
}

fn results(text: &str) -> Results {
    let folder = tempfile::tempdir().unwrap();
    run_text(folder.path(), text).results.unwrap()
}

/// Writes `0.npy`, `1.npy` and so on.
pub fn write_squares(folder: &Path, images: &[Square]) {
    fs::create_dir_all(folder).unwrap();
    for (index, values) in images.iter().cloned().enumerate() {
        let width = values.len().isqrt();
        let content = mirate_report::npy(&Raster::grey(width, values)).unwrap();
        fs::write(folder.join(format!("{index}.npy")), content).unwrap();
    }
}

fn write_images(folder: &Path, seed: u64) {
    write_squares(&folder.join("images"), &markov(4, 64, [0.7, 0.6], seed));
}

/// Stops a run after some reports of progress.
struct Fuse(AtomicUsize);

impl Progress for Fuse {
    fn advance(&self, _: f64) -> Result<(), Interrupted> {
        let count_down = |left: usize| left.checked_sub(1);
        self.0
            .try_update(Relaxed, Relaxed, count_down)
            .or(Err(Interrupted))?;
        Ok(())
    }
}

#[test]
fn estimates_on_a_gaussian_field_meet_its_analytic_values_raw_and_pre_whitened() {
    let sweeps = "
        [[sweep]]
        model = ['analytic', 'gaussian']
        causal = 2
        square = 4
        [[sweep]]
        model = 'gaussian'
        causal = 1
        square = 3
        prewhiten = 1";
    let rate = markov_rate([0.7, 0.6]);
    for split in ["patches", "images"] {
        let text = format!("split = '{split}'\ntrain = 1e5\ntest = 2e5\n{FIELD}{sweeps}");
        let rows = results(&text).rows;
        assert_eq!(rows.len(), 9);
        for row in rows {
            let truth = match (row.estimator, row.job.prewhiten) {
                (Estimator::Cumulative, 0) => rate * 3.0 / 4.0,
                (Estimator::CumulativeStar, 0) => rate * 4.0 / 5.0,
                _ => rate,
            };
            let is_exact = row.job.model() == "analytic";
            let tolerance = if is_exact { 1e-9 } else { 0.02 };
            assert!((row.total.bits.0 - truth).abs() < tolerance, "{row:?}");
            if row.job.prewhiten > 0 {
                assert!(row.residual.bits.0.abs() < 0.01, "{row:?}");
            }
        }
    }
}

#[test]
fn every_model_runs_from_a_config_and_none_passes_the_truth() {
    let sweeps = "
        [[sweep]]
        model = ['mcgsm', 'network']
        effort = 'quick'
        half_disc = 2
        patches = 2e5
        [[sweep]]
        model = 'conditional-gsm'
        optimizer = ['cem', 'qn2', 'lbfgs']
        passes = 10
        custom = [[-1, -1], [-1, 0], [0, -1]]
        [[sweep]]
        model = ['ica', 'lp-spherical']
        square = 3
        patches = 2e5
        batch = 512
        estimator = 'cumulative'";
    let rate = markov_rate([0.7, 0.6]);
    for row in results(&format!("train = 3e4\ntest = 2e5\n{FIELD}{sweeps}")).rows {
        let is_joint = row.estimator == Estimator::Cumulative;
        let truth = if is_joint { rate * 2.0 / 3.0 } else { rate };
        // Setting the DC apart gives up its correlation with the rest.
        let max_shortfall = if is_joint { 0.05 } else { 0.08 };
        let error = row.total.bits.0 - truth;
        assert!((-max_shortfall..0.02).contains(&error), "{row:?}");
    }
}

#[test]
fn resumed_and_sharded_runs_equal_a_plain_one() {
    let folder = tempfile::tempdir().unwrap();
    write_images(folder.path(), 1);
    let config = config(folder.path(), SMALL).unwrap();
    let go = |store: &str, shard: Option<&str>| {
        let shard = shard.map(|shard| shard.parse().unwrap());
        run(&config, &folder.path().join(store), shard, &Silent).unwrap()
    };
    let plain = go("plain", None);
    assert_eq!((plain.computed, plain.reused), (16, 0));

    let store = folder.path().join("resumed");
    assert!(run(&config, &store, None, &Fuse(60.into())).is_err());
    let damaged = fs::read_dir(store).unwrap().next().unwrap().unwrap();
    fs::write(damaged.path(), "{\"format\":1,").unwrap();
    let resumed = go("resumed", None);
    assert!(resumed.reused > 0);
    assert!(resumed.computed > 1);
    assert_eq!(resumed.results, plain.results);

    assert_eq!(go("shards", Some("2/2")).computed, 8);
    assert_eq!(go("shards", Some("1/2")).computed, 8);
    let gathered = go("shards", None);
    assert_eq!(gathered.computed, 0);
    assert_eq!(gathered.results, plain.results);
}

#[test]
fn a_changed_setting_or_image_is_never_answered_from_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let go = |text: &str| run_text(folder.path(), text);
    write_images(folder.path(), 1);
    go(SMALL);
    assert_eq!(go(SMALL).computed, 0);
    assert_eq!(go(&SMALL.replace("passes = 5", "passes = 6")).computed, 8);
    for changed in [
        format!("seed = 1{SMALL}"),
        format!("split = 'patches'{SMALL}"),
        format!("marginal = 'jackknife'{SMALL}"),
        format!("{SMALL}downsample = 2"),
        SMALL.replace("[1, 2]", "[1, 3]"),
        SMALL.replace("[data]", "[data]\ngroup_by = '([0-3]).npy'"),
        SMALL.replace("[data]", "[data]\ngroup_by = '(npy)'"),
        SMALL.replace("none", "log"),
        SMALL.replace("test = 5000", "test = 6000"),
    ] {
        assert_eq!(go(&changed).reused, 0, "{changed}");
    }
    write_images(folder.path(), 2);
    assert_eq!(go(SMALL).reused, 0);
}

#[test]
fn config_errors_give_the_line_and_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let sweep = "[[sweep]]\nmodel = 'gsm'\ncausal = 1\n";
    let set = "[[data.set]]\nname = 'a'\npaths = 'a'\n";
    let texts = [
        String::new(),
        format!("repeat = 3\n{sweep}"),
        format!("repeats = 0\n{sweep}"),
        format!("train = '1000'\n{sweep}"),
        format!("{sweep}components = [4, -1]"),
        format!("{sweep}components = []"),
        format!("{sweep}width = 8"),
        format!("{sweep}custom = [[0, 1]]"),
        format!("{sweep}square = 32\ntrain = 1e8"),
        format!("{sweep}[[panel]]\nsweep = 'other'"),
        format!("{sweep}[[panel]]\ny = 'margin'"),
        format!("\n\n{}", sweep.replace("gsm", "gms")),
        format!("\n\n{}", sweep.replace("gsm", "analytic")),
        format!("{}estimator = 'cumulative'", sweep.replace("gsm", "mcgsm")),
        format!("{}{sweep}", FIELD.replace("0.7", "1.0")),
        format!(
            "repeats = 1000\n{sweep}components = {:?}",
            (1..=101).collect::<Vec<_>>()
        ),
        format!("{set}{set}{sweep}"),
        format!("{}{sweep}", set.replace("name = 'a'", "name = ''")),
        format!("[data]\npaths = 'b'\n{set}{sweep}"),
        format!("{FIELD}{set}{sweep}"),
        format!("{set}{sweep}data = ['a', 'b']"),
        format!("{set}{sweep}[[panel]]\ndata = 'b'"),
        format!("{set}{sweep}[[panel]]\nx = 'data'\nlog_x = true"),
        format!("{sweep}[[panel]]\nx = 'data'"),
        format!("{sweep}[[panel]]\nbars = 'sd'"),
        format!("{sweep}downsample = [1, 0]"),
        format!("{FIELD}{sweep}downsample = 9"),
        format!("{FIELD}{}downsample = 2", sweep.replace("gsm", "analytic")),
        format!(
            "{sweep}downsample = 2\n{}[[panel]]\ny = 'margin'",
            sweep.replace("gsm", "conditional-gsm")
        ),
        format!("[data]\ngroup_by = 'a.*'\n{sweep}"),
        format!("[data]\ngroup_by = '(a'\n{sweep}"),
        format!("[data]\ngroup_by = '(a)'\n{FIELD}{sweep}"),
        "[[sweep]]\nmodel = 'gsm'".into(),
        "[[sweep]\nmodel = 'gsm'".into(),
    ];
    let errors = texts.map(|text| config(folder.path(), &text).unwrap_err());
    insta::assert_snapshot!(errors.join("\n"));
}

/// The bounds of a config's sweep on some images, and its warnings.
fn bounds_on(images: &[Square], settings: &str, sweep: &str) -> (Vec<f64>, Vec<Warning>) {
    let folder = tempfile::tempdir().unwrap();
    write_squares(folder.path(), images);
    let data = "[data]\npaths = '.'\ntransform = 'none'";
    let text = format!("train = 2e4\ntest = 1e5\n{settings}\n{data}\n[[sweep]]\n{sweep}");
    let run = run_text(folder.path(), &text);
    let rows = run.results.unwrap().rows;
    (
        rows.iter().map(|row| row.total.bits.0).collect(),
        run.warnings,
    )
}

#[test]
fn only_the_papers_marginal_finds_redundancy_in_peaked_noise() {
    let draw = |rng: &mut Rng| (normal(rng) * if normal(rng) > 1.6 { 9000.0 } else { 3.0 }).round();
    let images = independent(6, 96, 1, draw);
    let sweep = "model = 'gsm'\ncausal = 1\nsquare = 2\nprewhiten = [0, 1]";
    for split in ["split = 'images'", "split = 'patches'"] {
        let (bounds, _) = bounds_on(&images, split, sweep);
        assert!(bounds.iter().all(|&bound| bound < 0.02), "{bounds:?}");
    }
    let (bounds, _) = bounds_on(
        &images,
        "marginal = 'jackknife'",
        "model = 'conditional-gsm'\ncausal = 1",
    );
    assert!(bounds[0] > 0.3, "{bounds:?}");
}

#[test]
fn a_joint_model_is_held_against_every_pixel_of_its_patches() {
    // The last pixel, which is the target of these patches, has four times the contrast.
    let mut images = independent(3000, 6, 2, normal);
    for image in &mut images {
        image[35] *= 4.0;
    }
    let (bounds, _) = bounds_on(
        &images,
        "",
        "model = 'gaussian'\nsquare = 6\nestimator = 'cumulative'",
    );
    // Against the pooled histogram, knowing which pixel that is saves a little. Against that of the
    // targets alone, the model would seem to save nearly two bits.
    assert!((0.03..0.15).contains(&bounds[0]), "{bounds:?}");
}

#[test]
fn a_model_that_can_memorise_is_never_tested_on_its_own_images() {
    let sweep = "model = ['mcgsm', 'network', 'conditional-gsm']\neffort = 'quick'\npatches = 3e5\ncausal = 4";
    let (bounds, warnings) = bounds_on(&independent(4, 40, 3, normal), "split = 'patches'", sweep);
    assert!(bounds.iter().all(|&bound| bound < 0.02), "{bounds:?}");
    let notes: Vec<String> = warnings.iter().map(Warning::to_string).collect();
    assert_eq!(notes.len(), 3, "{notes:?}");
    assert!(
        notes.iter().all(|note| note.contains("by heart")),
        "{notes:?}"
    );
}

/// The store's keys hold a hash of `revision.csv`, so results of older models are never reused.
#[test]
fn the_stores_revision_has_the_results_of_todays_models() {
    const FILE: &str = "../crates/experiment/revision.csv";
    let text = "
        train = 2e4
        test = 2e4
        [[sweep]]
        model = ['gaussian', 'gsm', 'conditional-gsm']
        causal = 2
        prewhiten = [0, 1]
        [[sweep]]
        model = ['mcgsm', 'network']
        effort = ['quick', 'standard', 'thorough']
        patches = 2e4
        half_disc = 2
        [[sweep]]
        model = 'network'
        effort = 'quick'
        patches = 2e4
        half_disc = 4
        [[sweep]]
        model = 'network'
        effort = 'standard'
        patches = 2e4
        half_disc = 6
        [[sweep]]
        model = 'network'
        effort = 'thorough'
        patches = 2e4
        half_disc = 8
        [[sweep]]
        model = ['gsm', 'ica', 'lp-spherical', 'nearest-neighbour']
        patches = 2e4
        square = 3
        estimator = 'cumulative'
        [[sweep]]
        model = 'gsm'
        causal = 1
        downsample = 3";
    let line = |row: &Row| format!("{},{:.4}\n", row.job, row.total.bits);
    let today: String = results(text).rows.iter().map(line).collect();
    assert!(
        texts_agree(&fs::read_to_string(FILE).unwrap(), &today, 0.003),
        "A model has changed. Write this to {FILE}:\n{today}"
    );
}

#[test]
fn the_nearest_neighbour_estimate_meets_a_gaussian_field_and_is_called_an_estimate() {
    let sweep = "[[sweep]]\nmodel = ['analytic', 'nearest-neighbour']\nsquare = [2, 3]\nestimator = 'cumulative'";
    let found = results(&format!("split = 'patches'\ntrain = 4e4\n{FIELD}{sweep}"));
    let (exact, estimated) = found.rows.split_at(2);
    for (exact, estimated) in exact.iter().zip(estimated) {
        assert!(
            (estimated.total.bits - exact.total.bits).0.abs() < 0.03,
            "{estimated:?}"
        );
        assert_eq!(estimated.series, "cumulative (estimate, not a bound)");
    }
    assert!(found.caption.concat().contains("an estimate, not a bound"));
}

#[test]
fn a_config_with_a_noise_bounds_the_information_or_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    // Of unit variance: all is noise at a deviation of 1, and 1 bit is not at half of that.
    write_squares(
        &folder.path().join("images"),
        &independent(8, 128, 1, normal),
    );
    let text = |noise: &str| {
        format!(
            "train = 2e4\ntest = 1e5\n[data]\npaths = 'images'\ntransform = 'none'\nnoise = '{noise}'\n\
         [[sweep]]\nmodel = 'gaussian'\ncausal = 1\nsquare = 2\n[[panel]]\ny = 'information'"
        )
    };
    for (noise, bits) in [("gaussian:1", 0.0), ("gaussian:0.5", 1.0)] {
        for row in run_text(folder.path(), &text(noise)).results.unwrap().rows {
            assert!(
                (row.information.unwrap().bits.0 - bits).abs() < 0.02,
                "{row:?}"
            );
            assert!((row.ceiling.unwrap().bits.0 - bits).abs() < 0.02, "{row:?}");
        }
    }
    let overstated = config(folder.path(), &text("gaussian:1.2")).unwrap();
    let error = run(&overstated, &folder.path().join("store"), None, &Silent).unwrap_err();
    assert!(error.to_string().contains("shorter than the noise"));
    assert!(
        config(folder.path(), &text("gaussian"))
            .unwrap_err()
            .contains("gaussian:SIGMA")
    );
}
