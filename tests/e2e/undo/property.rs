//! Generated projects and destructive lines. Each line is really run, and after an undo every byte and mode is back.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{last_id, propose, settings, state, unseen};
use crate::support::Sandbox;

const FOLDERS: &[&str] = &["src", "src/deep", "my docs", "private"];
const NAMES: &[&str] = &["a.txt", "b.txt", "é -x.md", "line\nbreak", "c.secret"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Committed,
    Changed,
    Staged,
    /// Or ignored, by its name or its folder.
    Untracked,
    Symlink,
}

#[derive(Clone, Debug)]
struct File {
    path: String,
    kind: Kind,
    mode: u32,
    /// Repeated `size` times.
    byte: u8,
    size: usize,
}

fn path() -> impl Strategy<Value = String> {
    (select(FOLDERS), select(NAMES)).prop_map(|(folder, name)| format!("{folder}/{name}"))
}

fn file() -> impl Strategy<Value = File> {
    let kinds = vec![Kind::Committed, Kind::Changed, Kind::Staged, Kind::Untracked, Kind::Untracked, Kind::Symlink];
    (path(), select(kinds), select(vec![0o644, 0o600, 0o755, 0o640]), any::<u8>(), select(vec![0, 1, 50, 50, 300_000]))
        .prop_map(|(path, kind, mode, byte, size)| File { path, kind, mode, byte, size })
}

/// `F` and `G` stand for files, and `D` for a folder.
const COMMANDS: &[&str] = &[
    "rm -f F G",
    "rm -rf D",
    "rm -f D/*.txt",
    "find D -name '*.txt' -delete",
    "find D -type f -print0 | xargs -0 rm -f",
    "echo replaced > F",
    ": > F",
    "cp -f F G",
    "mv -f F G",
    "mv D gone && rm -rf gone",
    "for f in D/*.txt; do mv \"$f\" pile; done",
    "ln -sf nowhere F",
    "truncate -s 3 F",
    "sed -i 's/./x/' F",
    "rm -f F; mkdir F; echo inside > F/file",
    "rm -rf D; echo file > D",
    "git checkout -q -- D",
    "git reset -q --hard",
    "git clean -qfdx",
];

/// The hook saves before these only when it cannot see them, since they destroy no content. The mode of a folder
/// that holds only committed files is not saved, and `my docs` always holds more.
const UNSEEN_COMMANDS: &[&str] = &["find D -type f -exec chmod 700 {} +", "chmod -R 700 'my docs'", "echo more >> F"];

fn line(commands: Vec<&'static str>) -> impl Strategy<Value = String> {
    let command = (select(commands), path(), path(), select(FOLDERS)).prop_map(|(command, f, g, d)| {
        let word = |c| match c {
            'F' => format!("'{f}'"),
            'G' => format!("'{g}'"),
            'D' => format!("'{d}'"),
            c => c.to_string(),
        };
        command.chars().map(word).collect::<String>()
    });
    vec(command, 1..4).prop_map(|commands| commands.join("; "))
}

fn furnish(sandbox: &Sandbox, files: &[File]) {
    sandbox.write(".gitignore", "private/\n*.secret\n");
    sandbox.git(&["init", "-q", "-b", "main"]);
    let files: std::collections::BTreeMap<_, _> = files.iter().map(|file| (&file.path, file)).collect();
    for file in files.values().filter(|file| matches!(file.kind, Kind::Committed | Kind::Changed)) {
        sandbox.write(&file.path, vec![file.byte; file.size + 1]);
        sandbox.git(&["add", "-f", "--", &file.path]);
    }
    sandbox.commit();
    for file in files.values().filter(|file| file.kind != Kind::Committed) {
        let path = sandbox.write(&file.path, vec![file.byte; file.size]);
        fs::set_permissions(&path, fs::Permissions::from_mode(file.mode)).unwrap();
        if file.kind == Kind::Staged {
            sandbox.git(&["add", "-f", "--", &file.path]);
        } else if file.kind == Kind::Symlink {
            fs::remove_file(&path).unwrap();
            symlink("../src/a.txt", &path).unwrap();
        }
    }
    fs::create_dir_all(sandbox.path("my docs/empty")).unwrap();
    fs::set_permissions(sandbox.path("my docs/empty"), fs::Permissions::from_mode(0o710)).unwrap();
    fs::write(sandbox.path("my docs").join(OsStr::from_bytes(b"not-utf8-\xff")), "bytes").unwrap();
}

fn comes_back(files: &[File], line: &str, is_unseen: bool) -> Result<(), TestCaseError> {
    let sandbox = Sandbox::new();
    settings(&sandbox, "");
    furnish(&sandbox, files);
    let before = state(&sandbox.root);
    propose(&sandbox, &if is_unseen { unseen(&sandbox, line) } else { line.to_owned() }).run().finish();
    let undo = sandbox.hookrein(&["undo", &last_id(&sandbox)]).output().unwrap();
    let after = state(&sandbox.root);
    let lost: Vec<_> =
        before.iter().filter(|(path, was)| after.get(*path) != Some(was)).map(|(path, _)| path).collect();
    prop_assert!(lost.is_empty(), "{lost:?} after {undo:?}");
    Ok(())
}

fn config() -> ProptestConfig {
    let cases = std::env::var("HOOKREIN_UNDO_LINES").map_or(24, |cases| cases.parse().unwrap());
    ProptestConfig {
        rng_seed: RngSeed::Fixed(15),
        cases,
        max_shrink_iters: 40,
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_a_line_destroys_comes_back(files in vec(file(), 10..20), line in line(COMMANDS.to_vec())) {
        comes_back(&files, &line, false)?;
    }

    #[test]
    fn what_a_program_destroys_comes_back(files in vec(file(), 10..20), line in line([COMMANDS, UNSEEN_COMMANDS].concat())) {
        comes_back(&files, &line, true)?;
    }
}
