//! `compare`, with its names, tables and plots.

use mirate_analysis::Quantity;
use serde_json::{Value, json};

use crate::workplace::Workplace;

#[test]
fn several_sets_are_named_tabled_and_plotted() {
    let place = Workplace::empty().with_jpegs();
    let sets = "jpeg/q90 jpeg/q50/ ./jpeg/q10";
    let result = place.json(&format!(
        "compare {sets} --paired --model gsm --effort quick --csv a.csv --plot a.SVG"
    ));
    let table = place.table("a.csv");
    let plot = String::from_utf8(place.read("a.SVG")).unwrap();
    assert_eq!(table.len(), 3 * 7);
    for (number, name) in ["q90", "q50", "q10"].into_iter().enumerate() {
        let set = &result["sets"][number];
        let row = &table[7 * number + 2];
        assert_eq!(set["name"], name);
        assert_eq!([&row["set"], &row["set_name"]], [name, name]);
        assert_eq!(row["redundancy"], shown(&set["per_image"][2]["redundancy"]));
        assert_eq!(row["set_value"], shown(&set["value"]));
        assert_eq!(row["set_high"], shown(&set["value_interval"][1]));
        assert!(plot.contains(&format!(">{name}<")));
    }
    let last_test = &result["differences"][1];
    assert_eq!(table[0]["difference"], "");
    assert_eq!(table[20]["difference"], shown(&last_test["difference"]));
    assert_eq!(
        table[20]["difference_low"],
        shown(&last_test["interval"][0])
    );
    assert_eq!(
        table[20]["significant"],
        last_test["significant"].to_string()
    );
}

#[test]
fn two_sets_are_a_and_b_in_json_and_csv() {
    let place = Workplace::with_photos();
    let result = place.json("compare photos blurred --model gaussian --csv a.csv --plot a.png");
    assert!(result["difference"].is_f64() && result["sets"].is_null());
    assert_eq!([&result["a"]["images"], &result["b"]["images"]], [7, 7]);
    let columns = b"set,name,pixels_scored,redundancy,within_image_redundancy,bits_per_pixel,";
    assert!(place.read("a.csv").starts_with(columns));
    let table = place.table("a.csv");
    assert_eq!([&table[0]["set"], &table[13]["set"]], ["A", "B"]);
    assert_eq!(table[13]["set_name"], "blurred");
    let plot = image::load_from_memory(&place.read("a.png")).unwrap();
    assert!(plot.width() > 2000);
}

#[test]
fn a_quantity_is_chosen_by_its_name_or_as_json_spells_it() {
    let place = Workplace::with_photos();
    for quantity in Quantity::ALL {
        let in_json = json!(quantity);
        for name in [quantity.name(), in_json.as_str().unwrap()] {
            let line = format!(
                "compare photos blurred --model gaussian --noise gaussian:0.2 --quantity {name}"
            );
            assert_eq!(place.json(&line)["quantity"], in_json);
        }
    }
    let unknown = place
        .command("compare photos blurred --quantity size")
        .output();
    assert_eq!(unknown.unwrap().status.code(), Some(2));
}

#[test]
fn groups_count_once() {
    let place = Workplace::with_photos();
    // The seven names begin with four letters.
    let options = r"--model gaussian --group-by [/\\](.)";
    let estimate = place.json(&format!("estimate photos {options}"));
    assert_eq!(estimate["data"]["scenes"], 4);
    let comparison = place.json(&format!("compare photos blurred {options}"));
    assert_eq!(comparison["b"]["data"]["scenes"], 4);
}

fn shown(figure: &Value) -> String {
    format!("{:.6}", figure.as_f64().unwrap())
}
