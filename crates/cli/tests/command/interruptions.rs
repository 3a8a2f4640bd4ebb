//! Runs that are stopped halfway.

use std::thread;
use std::time::{Duration, Instant};

use crate::workplace::Workplace;

const JOBS: usize = 18;
const CONFIG: &str = "
    repeats = 6
    train = 2e4
    test = 2e4
    data.paths = 'photos'
    [[sweep]]
    model = 'conditional-gsm'
    causal = [1, 2, 3]";

#[test]
fn a_killed_run_reuses_its_finished_jobs_and_gives_the_same_results() {
    let place = Workplace::with_photos();
    place.write("a.toml", CONFIG);
    let finished_jobs = || {
        let mut files = place.list("killed/jobs");
        files.retain(|file| file.extension() == Some("json".as_ref()));
        files.len()
    };
    let mut child = place.command("run a.toml --out killed").spawn().unwrap();
    wait_until(|| finished_jobs() >= 3);
    child.kill().unwrap();
    child.wait().unwrap();
    let finished = finished_jobs();
    assert!(finished < JOBS, "the run ended before it was killed");

    let resumed = place.output("run a.toml --out killed");
    let log = String::from_utf8(resumed.stderr).unwrap();
    let left = JOBS - finished;
    let expected = format!("{left} jobs computed, {finished} found in the store");
    assert!(log.lines().any(|line| line == expected), "{log}");
    let plain = place.output("run a.toml --out plain");
    assert_eq!(resumed.stdout, plain.stdout);
    assert_eq!(place.read("killed/a.csv"), place.read("plain/a.csv"));
}

#[test]
fn a_dry_run_lists_the_jobs_of_a_shard() {
    let place = Workplace::with_photos();
    place.write("a.toml", CONFIG);
    let listing = place.run("run a.toml --dry-run --shard 2/3");
    assert!(listing.ends_with("\n6 jobs\n"), "{listing}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_status_130_and_leaves_nothing_behind() {
    use std::fs::File;
    use std::process::Command;
    use std::time::UNIX_EPOCH;

    let place = Workplace::empty();
    let folder = File::open(place.root()).unwrap();
    folder.set_modified(UNIX_EPOCH).unwrap();
    let line = "estimate --demo --effort thorough --report a.html --csv a.csv";
    let mut child = place.command(line).spawn().unwrap();
    // The command tries out its outputs first, which touches the folder.
    wait_until(|| folder.metadata().unwrap().modified().unwrap() != UNIX_EPOCH);
    let kill = format!("kill -INT {}", child.id());
    let sent = Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert!(sent.success());
    // A process that the signal itself ends has no status.
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(place.list(".").is_empty());
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() && start.elapsed() < Duration::from_secs(120) {
        thread::sleep(Duration::from_millis(2));
    }
}
