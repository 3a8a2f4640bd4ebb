//! Users' text stays text in pages, plots and tables.

use std::fs;

use mirate_analysis::{Inputs, Options, Silent, Source, compare, estimate};
use mirate_experiment::{Config, run};
use mirate_report::{comparison_page, estimate_page, images_csv, publish};

use crate::simulate::*;

const HOSTILE: &str = "=1+1,\"<script>alert(1)</script>";

#[test]
fn file_names_stay_text_in_pages_and_tables() {
    let fields = markov(5, 48, [0.6; 2], 1);
    let mut images = sources(&mapped(&fields, |value| (9.0 * value).round()));
    for image in &mut images {
        if let Source::Array(name, _) = image {
            name.insert_str(0, HOSTILE);
        }
    }
    let options = Options {
        gallery: true,
        ..gaussian_only()
    };
    let result = estimate(&images, &options, &Silent).unwrap();
    let comparison = compare(&images, &images, true, &options, &Silent).unwrap();
    for page in [estimate_page(&result), comparison_page(&comparison)] {
        let page = page.unwrap();
        for present in ["alert(1)", "Least predictable", "data:image/png"] {
            assert!(page.contains(present), "{present}");
        }
        for absent in ["<script", "http"] {
            assert!(!page.contains(absent), "{absent}");
        }
    }
    let table = String::from_utf8(images_csv(&[&result]).unwrap()).unwrap();
    let first_record = table.lines().nth(1).unwrap();
    let expected = r#""'=1+1,""<script>alert(1)</script>0.npy",2162,0."#;
    assert!(first_record.starts_with(expected), "{table}");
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
