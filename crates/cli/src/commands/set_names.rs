//! Short and distinct names for the sets of a comparison.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The last part of each path. If those repeat, the paths without the parts that all have in
/// common at either end. If those repeat too, they are numbered.
pub fn set_names(paths: &[PathBuf]) -> Vec<String> {
    let mut parts: Vec<Vec<String>> = without_common_extension(paths)
        .iter()
        .map(parts_of)
        .collect();
    let last_parts: Vec<String> = parts
        .iter()
        .filter_map(|parts| parts.last().cloned())
        .collect();
    let distinct: HashSet<&String> = last_parts.iter().collect();
    if distinct.len() == paths.len() {
        return last_parts;
    }
    while all_share(&parts, <[String]>::first) {
        for path in &mut parts {
            path.remove(0);
        }
    }
    while all_share(&parts, <[String]>::last) {
        for path in &mut parts {
            path.pop();
        }
    }
    numbered(parts.iter().map(|path| path.join("/")))
}

/// Folders keep theirs: those of `T1.5` and `T2.5` are no file types.
fn without_common_extension(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_like_first = |path: &PathBuf| path.is_file() && path.extension() == paths[0].extension();
    if paths.iter().all(is_like_first) {
        paths.iter().map(|path| path.with_extension("")).collect()
    } else {
        paths.to_vec()
    }
}

fn parts_of(path: impl AsRef<Path>) -> Vec<String> {
    let parts = path.as_ref().iter().map(|part| part.to_string_lossy());
    // The root becomes an empty part, so that joining gives it one slash.
    parts
        .map(|part| part.trim_matches(['/', '\\']).into())
        .collect()
}

/// Whether all paths have the same part at one end, and some other part beside it.
fn all_share(paths: &[Vec<String>], end: fn(&[String]) -> Option<&String>) -> bool {
    paths
        .iter()
        .all(|path| path.len() > 1 && end(path) == end(&paths[0]))
}

fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for name in names {
        let mut candidate = name.clone();
        let mut number = 1;
        while distinct.contains(&candidate) {
            number += 1;
            candidate = format!("{name} ({number})");
        }
        distinct.push(candidate);
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &str) -> String {
        let paths: Vec<PathBuf> = paths.split(' ').map(PathBuf::from).collect();
        set_names(&paths).join(", ")
    }

    #[test]
    fn names_are_short_and_distinct() {
        assert_eq!(names("/data/jpeg/q90/ other/q50"), "q90, q50");
        assert_eq!(names("runs/T1.5 runs/T2.5"), "T1.5, T2.5");
        assert_eq!(names("/data/day/png /data/night/png"), "day, night");
        assert_eq!(names("x/a/raw x/b/raw x/b/flat"), "a/raw, b/raw, b/flat");
        assert_eq!(names("/a/raw b/raw"), "/a, b");
        assert_eq!(names("x/a x/a x/b x/a"), "a, a (2), b, a (3)");
    }

    #[test]
    fn files_of_one_type_lose_its_extension() {
        assert_eq!(names("src/lib.rs src/main.rs"), "lib, main");
        assert_eq!(names("src/lib.rs Cargo.toml"), "lib.rs, Cargo.toml");
    }
}
