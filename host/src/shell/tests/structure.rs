//! What the parts of `shell` may touch.

use std::fs;
use std::path::Path;

/// The source files, other than tests, that hold one of `words`.
fn files_with(words: &[&str]) -> Vec<String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/shell");
    let files = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let holds = |path: &Path| {
        let text = fs::read_to_string(path).unwrap();
        let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(char::is_alphanumeric);
        words.iter().any(|word| text.match_indices(word).any(starts_word))
    };
    files
        .filter(|path| path.is_file() && !path.starts_with(top.join("tests")) && holds(path))
        .map(|path| path.strip_prefix(&top).unwrap().to_str().unwrap().to_owned())
        .collect()
}

/// `Disk` knows what the line has changed, and that a recording has no disk. A read that went round it would not.
#[test]
fn the_machine_is_read_only_through_disk() {
    let ways =
        ["fs::", "env::", "std::fs", "std::env", "std::path", "std::process", "base::disk", "base::dirs", "walkdir"];
    assert_eq!(files_with(&ways), [""; 0]);
}

#[test]
fn only_dispatch_knows_the_walkers() {
    for (folder, words) in [
        ("posix/", ["posix::", "parsers.posix", "brush_parser"].as_slice()),
        ("powershell/", &["powershell::", "parsers.powershell", "tree_sitter_powershell"]),
        ("cmd/", &["cmd::"]),
    ] {
        let mut users = files_with(words);
        users.retain(|path| !path.starts_with(folder));
        assert_eq!(users, ["dispatch.rs"]);
    }
}
