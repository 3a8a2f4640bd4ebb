//! Experiments that compare: data sets, scales, paired errors, and the tables that show them.

use std::fs;
use std::path::Path;

use mirate_analysis::{Inputs, Silent};
use mirate_experiment::{Repeated, Results, Row, run};
use mirate_report::{publish, results_text};

use super::{config, run_text, write_squares};
use crate::simulate::*;

const HEAD: &str = "train = 2e4\ntest = 1e5\n[data]\ntransform = 'none'\n";

const TWO_SETS: &str = "
    [[data.set]]
    name = 'smooth'
    paths = 'a'
    [[data.set]]
    name = '=rough'
    paths = 'b'
";

/// The results of some top-level settings and sweeps on some images.
fn results_on(images: &[Square], settings: &str, sweeps: &str) -> Results {
    let folder = tempfile::tempdir().unwrap();
    write_squares(&folder.path().join("a"), images);
    let text = format!("{settings}\n{HEAD}paths = 'a'\n{sweeps}");
    run_text(folder.path(), &text).results.unwrap()
}

fn two_sets() -> [Vec<Square>; 2] {
    [markov(6, 96, [0.8; 2], 1), markov(5, 96, [0.4; 2], 2)]
}

fn write_two_sets(folder: &Path) {
    for (name, images) in ["a", "b"].into_iter().zip(two_sets()) {
        write_squares(&folder.join(name), &images);
    }
}

/// The redundancy of Markov fields, at the variance that these few happen to have.
fn sample_rate(images: &[Square], correlation: f64) -> f64 {
    let values = images.concat();
    let variance = values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
    markov_rate([correlation; 2]) + 0.5 * variance.log2()
}

fn assert_near(row: &Row, truth: f64, tolerance: f64) {
    assert!(
        (row.total.bits.0 - truth).abs() < tolerance,
        "{truth}: {row:?}"
    );
}

fn error(repeated: Repeated) -> f64 {
    repeated.error.unwrap().0
}

/// Fields that differ much in contrast, as photographs do.
fn varied_fields(count: usize, side: usize, seed: u64) -> Vec<Square> {
    let mut rng = rng(seed + 1000);
    let mut images = markov(count, side, [0.7, 0.6], seed);
    for image in &mut images {
        let contrast = (0.25 * normal(&mut rng)).exp();
        image.iter_mut().for_each(|value| *value *= contrast);
    }
    images
}

#[test]
fn each_data_set_gets_its_own_answer_and_the_store_keeps_them_apart() {
    let folder = tempfile::tempdir().unwrap();
    write_two_sets(folder.path());
    let text = format!("{HEAD}{TWO_SETS}[[sweep]]\nmodel = 'gaussian'\ncausal = 1\n");
    let rows = |text: &str| run_text(folder.path(), text).results.unwrap().rows;
    let [smooth, rough] = rows(&text).try_into().unwrap();
    let [smooth_images, rough_images] = two_sets();
    assert_near(&smooth, sample_rate(&smooth_images, 0.8), 0.02);
    assert_near(&rough, sample_rate(&rough_images, 0.4), 0.02);

    let one_set = run_text(folder.path(), &format!("{text}data = '=rough'"));
    assert_eq!((one_set.computed, one_set.reused), (0, 1));
    let swapped = text
        .replace("'a'", "'c'")
        .replace("'b'", "'a'")
        .replace("'c'", "'b'");
    assert_eq!(rows(&swapped)[0].total, rough.total);
}

#[test]
fn faults_of_data_sets_are_named_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    write_two_sets(folder.path());
    let store = folder.path().join("store");
    let text = format!("{HEAD}{TWO_SETS}[[sweep]]\nmodel = 'gaussian'\ncausal = 1\n");
    let load = |text: &str| config(folder.path(), text).unwrap();
    let fault = |config| run(&config, &store, None, &Silent).unwrap_err().to_string();
    assert!(fault(load(&text.replace("'a'", "'absent'"))).contains("absent"));
    assert!(fault(load(&text).with_data(vec!["a".into()])).contains("--data cannot"));
    assert!(!store.exists());

    write_squares(&folder.path().join("c"), &markov(4, 32, [0.5; 2], 3));
    let too_coarse = format!("{}downsample = 33", text.replace("'b'", "'c'"));
    assert_eq!(
        fault(load(&too_coarse)),
        "data==rough downsample=33: the images are smaller than 33×33 pixels; lower `downsample`"
    );
}

#[test]
fn downsampling_finds_a_field_under_detail_that_averages_out() {
    let mut rng = rng(5);
    let mut images = Vec::new();
    for coarse in markov(6, 64, [0.7, 0.6], 4) {
        // The last row and column belong to no square.
        let mut fine = vec![9.0; 129 * 129];
        for (at, mean) in coarse.into_iter().enumerate() {
            let corner = at / 64 * 2 * 129 + at % 64 * 2;
            let detail = [(); 3].map(|()| 3.0 * normal(&mut rng));
            fine[corner] = mean - detail.iter().sum::<f64>();
            for (offset, detail) in [1, 129, 130].into_iter().zip(detail) {
                fine[corner + offset] = mean + detail;
            }
        }
        fine[5000] = f64::NAN;
        // A region of fill, whose edge runs through squares.
        fine[..3 * 129].fill(-9999.0);
        images.push(fine);
    }
    let sweep = "[[sweep]]\nmodel = 'gaussian'\ncausal = 1\ndownsample = 2";
    let rows = results_on(&images, "", sweep).rows;
    assert_near(&rows[0], markov_rate([0.7, 0.6]), 0.04);
}

#[test]
fn noise_has_no_redundancy_at_any_scale_although_its_means_form_combs() {
    // Rare odd values give the means thin teeth between thick ones.
    let draw = |rng: &mut Rng| 16.0 * normal(rng).round() + f64::from(normal(rng) > 1.8);
    let sweep = "[[sweep]]\nmodel = 'conditional-gsm'\ncausal = 1\ndownsample = [1, 2, 3]";
    for row in results_on(&independent(6, 192, 6, draw), "", sweep).rows {
        assert!((-0.15..0.01).contains(&row.total.bits.0), "{row:?}");
    }
}

#[test]
fn the_settings_of_a_sweep_score_the_same_pixels() {
    // A rim of noise, which only a small stencil could reach. Inside it every radius does as well.
    let mut images = markov(400, 14, [0.9; 2], 7);
    let mut rng = rng(8);
    for image in &mut images {
        image[..28].fill_with(|| normal(&mut rng));
    }
    let alone = "[[sweep]]\nmodel = 'gaussian'\ncausal = 1";
    let together = "[[sweep]]\nmodel = 'gaussian'\ncausal = 1\ncustom = [[-3, 0]]";
    let in_one_panel = format!("{alone}\n[[sweep]]\nmodel = 'gsm'\ncustom = [[-3, 0]]\n[[panel]]");
    for split in ["split = 'images'", "split = 'patches'"] {
        let first = |sweeps: &str| results_on(&images, split, sweeps).rows[0].total.bits.0;
        assert!(first(together) > first(alone) + 0.3, "{split}");
        assert_eq!(first(together), first(&in_one_panel), "{split}");
    }
}

#[test]
fn a_sample_of_the_pixels_is_the_same_for_every_stencil_and_filter() {
    let sweep = "[[sweep]]\nmodel = 'gaussian'\ncausal = [1, 2]\nprewhiten = [0, 1]\ntest = 4000";
    for split in ["images", "patches"] {
        let settings = format!("split = '{split}'\nrepeats = 6");
        let rows = results_on(&varied_fields(8, 128, 9), &settings, sweep).rows;
        let deviation = |repeated: Repeated| repeated.deviation.unwrap().0;
        for row in &rows[1..] {
            let paired = deviation(row.difference.unwrap());
            assert!(paired < 0.3 * deviation(row.total), "{row:?}");
        }
    }
}

#[test]
fn standard_errors_match_the_spread_over_fresh_images() {
    const TRIALS: usize = 24;
    let sweep = "[[sweep]]\nmodel = 'gaussian'\nnearest = [2, 4]\ntrain = 1e4\ntest = 2e4";
    let settings = ["", "split = 'patches'\nmarginal = 'jackknife'"];
    for settings in settings {
        let mut totals = Vec::new();
        let mut differences = Vec::new();
        for trial in 0..TRIALS as u64 {
            let images = unequally_smooth_fields(trial);
            let row = results_on(&images, settings, sweep).rows.remove(1);
            totals.push(row.total);
            differences.push(row.difference.unwrap());
        }
        for found in [totals, differences] {
            let mean = |value: &dyn Fn(&Repeated) -> f64| {
                found.iter().map(value).sum::<f64>() / TRIALS as f64
            };
            let centre = mean(&|found| found.bits.0);
            let spread = mean(&|found| (found.bits.0 - centre).powi(2)).sqrt();
            let stated = mean(&|&found| error(found).powi(2)).sqrt();
            assert!(
                (0.6..1.6).contains(&(stated / spread)),
                "{settings}: {stated} {spread}"
            );
        }
    }
}

fn unequally_smooth_fields(seed: u64) -> Vec<Square> {
    let mut rng = rng(seed);
    let field = |number: u64| {
        let correlation = 0.6 + 0.15 * normal(&mut rng).tanh();
        markov(1, 32, [correlation; 2], 100 * seed + number).remove(0)
    };
    (0..20).map(field).collect()
}

#[test]
fn grouped_images_count_once_in_an_error() {
    // Twenty images of five scenes, each of which has its own smoothness.
    let folder = tempfile::tempdir().unwrap();
    for (scene, correlation) in [0.4, 0.5, 0.6, 0.7, 0.8].into_iter().enumerate() {
        let images = markov(4, 48, [correlation; 2], scene as u64);
        write_squares(&folder.path().join(format!("a/scene-{scene}")), &images);
    }
    let error_with = |key: &str| {
        let text = format!("{HEAD}paths = 'a'\n{key}\n[[sweep]]\nmodel = 'gaussian'\ncausal = 1");
        error(run_text(folder.path(), &text).results.unwrap().rows[0].total)
    };
    assert!(error_with(r"group_by = 'scene-(\d)'") > 1.7 * error_with(""));
}

#[test]
fn stencils_that_fit_only_one_at_a_time_keep_their_own_pixels() {
    let sweep = "[[sweep]]\nmodel = 'gaussian'\nsquare = 8\ncausal = 1";
    let results = results_on(&markov(1500, 8, [0.7, 0.6], 10), "", sweep);
    assert_near(&results.rows[0], markov_rate([0.7, 0.6]), 0.04);
    assert!(results.caption.last().unwrap().contains("too small"));
}

#[test]
fn tables_show_every_swept_key_and_margins_have_paired_errors() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_squares(&folder.join("a"), &varied_fields(6, 64, 11));
    write_squares(&folder.join("b"), &varied_fields(5, 64, 12));
    let sweeps = "
        [[sweep]]
        model = ['gaussian', 'conditional-gsm']
        passes = [2, 9]
        nearest = 4
        train = [4000, 5000]
        downsample = [1, 2]
        [[panel]]
        x = 'data'
        y = 'margin'
        downsample = 1";
    let text = format!("{HEAD}{TWO_SETS}{sweeps}");
    let results = run_text(folder, &text).results.unwrap();
    for subject in results.rows.chunk_by(|a, b| a.job.subject == b.job.subject) {
        let margins = subject.iter().map(|row| row.margin.unwrap());
        let of_baseline = margins.filter(|margin| margin.bits.0 == 0.0);
        assert_eq!(of_baseline.map(error).reduce(f64::max), Some(0.0));
        for row in &subject[2..] {
            assert!(
                error(row.margin.unwrap()) < 0.3 * error(row.total),
                "{row:?}"
            );
        }
    }

    let config = config(folder, &text).unwrap();
    publish(&config, Some(&results), folder, &Inputs::default()).unwrap();
    let csv = fs::read_to_string(folder.join("test.csv")).unwrap();
    let svg = fs::read_to_string(folder.join("test.svg")).unwrap();
    for words in [">smooth<", ">=rough<", "smooth (6 images)", "3 paired se"] {
        assert!(svg.contains(words), "{words}");
    }
    assert!(!svg.contains("--quick"));

    let text = results_text(&results);
    let lines: Vec<Vec<&str>> = text
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(
        lines[0].join(" "),
        "series model n K bits se difference difference_se data downsample train optimizer passes"
    );
    assert_eq!(lines[1][..4], ["incremental", "gaussian", "5", "1"]);
    assert_eq!(lines[24][8..], ["=rough", "2", "5000", "lbfgs", "9"]);

    // The panel's second point is the first set's Gaussian, on 5,000 patches.
    let records: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let column = |heading| records[0].iter().position(|name| *name == heading).unwrap();
    let row = &results.rows[1];
    let decimals = |bits: f64| format!("{bits:.6}");
    for (heading, expected) in [
        ("model", "gaussian"),
        ("data", "smooth"),
        ("downsample", "1"),
        ("train", "5000"),
        ("sd", "NaN"),
        ("bits", &decimals(row.margin.unwrap().bits.0)),
        ("se", &decimals(error(row.margin.unwrap()))),
        ("difference_se", &decimals(error(row.difference.unwrap()))),
    ] {
        assert_eq!(records[2][column(heading)], expected, "{heading}");
    }
    assert_eq!(records[24][column("data")], "'=rough");
}
