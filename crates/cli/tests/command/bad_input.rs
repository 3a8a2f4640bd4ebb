//! Input that cannot be used.

use std::fs;

use crate::workplace::{Workplace, npy, png};

const REFUSED: [&str; 23] = [
    "estimate missing",
    "estimate empty",
    "estimate cut",
    "estimate short.iml",
    "estimate text.jpg",
    "estimate flat.png",
    "estimate void.npy",
    "estimate tiny.png",
    "estimate huge.pgm",
    "estimate photos --radius 99",
    "estimate photos --report nowhere/report.html",
    "estimate photos --csv photos/brick.png",
    "estimate photos --csv same --report ./same",
    "fit photos --out photos",
    "score model.json photos",
    "compare photos cut/b.png --paired",
    "compare photos blurred --plot plot.jpg",
    "compare photos blurred --plot nowhere/plot.svg",
    "compare blurred blurred photos --plot photos/brick.png",
    "compare photos blurred --plot same.svg --csv photos/../same.svg",
    "compare photos blurred --group-by brick",
    "estimate photos --group-by (brick)",
    "fit photos --group-by (brick) --out new.json",
];

#[test]
fn one_line_names_the_file_and_the_cause() {
    let place = with_bad_files();
    let input = place.read("photos/brick.png");
    let refusals = REFUSED.map(|line| format!("$ mirate {line}\n{}", refusal(&place, line)));
    insta::assert_snapshot!(refusals.join("\n"));
    assert_eq!(place.read("photos/brick.png"), input);
}

#[test]
fn it_is_skipped_with_a_warning_on_request() {
    let result = with_bad_files().json("estimate cut void.npy --skip-unreadable --model gaussian");
    assert_eq!(result["images"], 1);
    assert!(result["warnings"][0].as_str().unwrap().contains("a.png"));
}

fn with_bad_files() -> Workplace {
    let place = Workplace::with_photos();
    let good = place.read("photos/brick.png");
    fs::create_dir(place.path("empty")).unwrap();
    place.write("cut/a.png", &good[..900]);
    place.write("cut/b.png", &good);
    place.write("short.iml", [0; 5000]);
    place.write("text.jpg", "not found");
    place.write("flat.png", png(vec![7.0; 99 * 99]));
    place.write("void.npy", npy(vec![f64::NAN; 50 * 50]));
    place.write("tiny.png", png((0..9 * 9).map(f64::from).collect()));
    place.write("huge.pgm", "P5 900000 900000 255 ");
    place.write("model.json", "{\"format\": 7}");
    place
}

/// The message of a command that must fail.
fn refusal(place: &Workplace, line: &str) -> String {
    let output = place.command(line).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}: {message}");
    assert_eq!(message.lines().count(), 1, "{line}: {message}");
    assert!(output.stdout.is_empty(), "{line}");
    // What follows a bracket is the wording of the system or of a library.
    let own_words = message.split(" (").next().unwrap();
    own_words.trim_end().replace('\\', "/")
}
