//! What pages, plots and tables show, and that users' text stays text in them.

use std::fs;

use mirate_analysis::{
    Design, Estimate, Groups, ImageSet, Inputs, Options, SetComparison, Silent, Source,
    compare_sets, estimate,
};
use mirate_experiment::{Config, run};
use mirate_report::{
    PlotFormat, comparison_csv, comparison_page, comparison_plot, estimate_csv, estimate_page,
    publish,
};

use crate::simulate::*;

const HOSTILE: &str = "=1+1,\"<script>alert(1)</script>";

#[test]
fn file_names_stay_text_in_pages_and_tables() {
    let mut images = fields(0.6, 9.0, 1);
    for image in &mut images {
        if let Source::Array(name, _) = image {
            name.insert_str(0, HOSTILE);
        }
    }
    let options = Options {
        gallery: true,
        groups: Groups::Pattern(r"<script>.*(\d)\.npy".into()),
        ..gaussian_only()
    };
    let result = estimate(&images, &options, &Silent).unwrap();
    let comparison = compared(HOSTILE, &[images.clone(), images.clone(), images], &options);
    for page in [estimate_page(&result), comparison_page(&comparison)] {
        let page = page.unwrap();
        for present in ["alert(1)", "Least predictable", "data:image/png"] {
            assert!(page.contains(present), "{present}");
        }
        for absent in ["<script", "http"] {
            assert!(!page.contains(absent), "{absent}");
        }
    }
    let table = String::from_utf8(estimate_csv(&result).unwrap()).unwrap();
    let first_record = table.lines().nth(1).unwrap();
    let expected = r#""'=1+1,""<script>alert(1)</script>0.npy",2162,0."#;
    assert!(first_record.starts_with(expected), "{table}");
    let table = String::from_utf8(comparison_csv(&comparison).unwrap()).unwrap();
    assert_eq!(table.matches("\"'=1+1").count(), 3 * 15, "{table}");
    let plot = svg(&comparison);
    assert!(plot.contains("=1+1,&quot;&lt;script&gt;") && !plot.contains("<script"));
}

#[test]
fn the_plot_and_the_page_put_each_difference_where_it_lies() {
    let sets = [
        fields(0.6, 9.0, 1),
        fields(0.9, 9.0, 2),
        fields(0.2, 9.0, 3),
    ];
    let comparison = compared("set ", &sets, &gaussian_only());
    let [lower, higher] = [0, 1].map(|test| comparison.differences[test].difference.0);
    assert!(lower < 0.0 && higher > 0.0);

    // The dots of the three values come first.
    let dots = numbers_after("<circle cx=\"", &svg(&comparison));
    assert_eq!(dots.len(), 5);
    let page = comparison_page(&comparison).unwrap();
    let page_dots = numbers_after("class=\"dot\" style=\"left: ", &page);
    for dots in [&dots, &page_dots] {
        let ratio = (dots[0] - dots[1]) / (dots[0] - dots[2]);
        assert!((ratio / (lower / higher) - 1.0).abs() < 0.02, "{dots:?}");
        assert!(dots[2] < dots[0] && dots[3] < dots[4], "{dots:?}");
    }
    let zero = numbers_after("class=\"zero\" style=\"left: ", &page)[0];
    let ratio = (page_dots[3] - zero) / (page_dots[4] - zero);
    assert!((ratio / (lower / higher) - 1.0).abs() < 0.02, "{ratio}");
    assert!(page.contains("Bonferroni") && page.contains("noise of fitting"));
}

#[test]
fn the_most_predictable_image_is_the_cheapest_and_not_the_most_redundant() {
    let mut images = markov(4, 48, [0.8; 2], 1);
    images.extend(mapped(&markov(1, 48, [0.3; 2], 2), |value| value / 8.0));
    let result = with_gallery(&sources(&mapped(&images, |value| (9.0 * value).round())));
    let redundancies = result
        .per_image
        .iter()
        .map(|image| image.own_redundancy().unwrap().0);
    assert!(redundancies.fold(0.0, f64::max) > result.per_image[4].own_redundancy().unwrap().0);
    let page = estimate_page(&result).unwrap();
    assert!(page.contains("Most predictable: 4.npy, which costs"));
    assert!(page.contains(&result.budget().unwrap()));
    assert!(page.contains("pair enlarged"));
}

#[test]
fn a_page_about_noise_says_that_nothing_was_found() {
    let page = estimate_page(&with_gallery(&fields(0.0, 2.0, 1))).unwrap();
    assert!(page.contains("No redundancy was found") && page.contains("did not help"));
    let figures = page.split("Ladder of models").next().unwrap();
    assert!(!figures.contains("0.000 to 0.000") && !page.contains("NaN%"));
}

#[test]
fn labels_stay_text_in_plots() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let text = format!(
        "train = 2000
        test = 2000
        [[sweep]]
        name = '''{HOSTILE}'''
        label = '<b>&'
        model = 'gaussian'
        causal = 1
        [[panel]]
        title = '<i>$1 or $2'"
    );
    fs::write(folder.join("a.toml"), text).unwrap();
    let config = Config::load(&folder.join("a.toml")).unwrap();
    let results = run(&config, folder, None, &Silent).unwrap().results;
    publish(&config, results.as_ref(), folder, &Inputs::default()).unwrap();
    let table = fs::read_to_string(folder.join("a.csv")).unwrap();
    assert!(table.contains(",\"'=1+1"), "{table}");
    let plot = fs::read_to_string(folder.join("a.svg")).unwrap();
    assert!(plot.contains("&lt;i&gt;$1 or $2"));
    assert!(plot.contains("&lt;b&gt;&amp;"));
}

/// Five Markov fields of whole numbers.
fn fields(correlation: f64, deviation: f64, seed: u64) -> Vec<Source> {
    let images = markov(5, 48, [correlation; 2], seed);
    sources(&mapped(&images, |value| (deviation * value).round()))
}

fn with_gallery(images: &[Source]) -> Estimate {
    let options = Options {
        gallery: true,
        ..gaussian_only()
    };
    estimate(images, &options, &Silent).unwrap()
}

/// The sets are named by `prefix` and their numbers.
fn compared(prefix: &str, sets: &[Vec<Source>], options: &Options) -> SetComparison {
    let named = |(number, sources): (usize, &Vec<Source>)| ImageSet {
        name: format!("{prefix}{number}"),
        sources: sources.clone(),
    };
    let sets: Vec<ImageSet> = sets.iter().enumerate().map(named).collect();
    compare_sets(&sets, Design::default(), options, &Silent).unwrap()
}

fn svg(comparison: &SetComparison) -> String {
    String::from_utf8(comparison_plot(comparison, PlotFormat::Svg).unwrap()).unwrap()
}

fn numbers_after(marker: &str, text: &str) -> Vec<f64> {
    let number = |rest: &str| rest.split(['"', '%']).next().unwrap().parse().unwrap();
    text.split(marker).skip(1).map(number).collect()
}
