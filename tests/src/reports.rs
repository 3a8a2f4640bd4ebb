//! Users' text stays text in pages, plots and tables.

use mirate_analysis::{Inputs, Options, Silent, Source, compare, estimate};
use mirate_experiment::{Config, run};
use mirate_report::{comparison_page, estimate_page, images_csv, publish};

use crate::simulate::*;

const HOSTILE: &str = "=1+1,\"<script>alert(1)</script>";

#[test]
fn file_names_stay_text_in_pages_and_tables() {
    let rename = |source| match source {
        Source::Array(name, array) => Source::Array(format!("{HOSTILE}{name}"), array),
        other => other,
    };
    let images: Vec<Source> = sources(&mapped(&markov(5, 48, [0.6; 2], 1), |value| {
        (9.0 * value).round()
    }))
    .into_iter()
    .map(rename)
    .collect();
    let options = Options {
        gallery: true,
        ..gaussian_only()
    };
    let result = estimate(&images, &options, &Silent).unwrap();
    for page in [
        estimate_page(&result),
        comparison_page(&compare(&images, &images, true, &options, &Silent).unwrap()),
    ]
    .map(Result::unwrap)
    {
        assert!(
            page.contains("alert(1)")
                && page.contains("Least predictable")
                && page.contains("data:image/png")
        );
        assert!(!page.contains("<script") && !page.contains("http"));
    }
    let table = String::from_utf8(images_csv(&[&result]).unwrap()).unwrap();
    assert!(
        table
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("\"'=1+1,\"\"<script>alert(1)</script>0.npy\",2162,0."),
        "{table}"
    );
}

#[test]
fn labels_stay_text_in_plots() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "train = 2000\ntest = 2000\n[[sweep]]\nname = '''{HOSTILE}'''\nlabel = '<b>&'\nmodel = 'gaussian'\ncausal = 1\n[[panel]]\ntitle = '<i>$1 or $2'"
    );
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    let config = Config::load(&folder.path().join("a.toml")).unwrap();
    let results = run(&config, folder.path(), None, &Silent).unwrap().results;
    let files = publish(&config, results.as_ref(), folder.path(), &Inputs::default()).unwrap();
    let [table, plot] = [0, 1].map(|index| std::fs::read_to_string(&files[index]).unwrap());
    assert!(
        table.contains(",\"'=1+1")
            && plot.contains("&lt;i&gt;$1 or $2")
            && plot.contains("&lt;b&gt;&amp;")
    );
}
