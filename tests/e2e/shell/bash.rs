//! The shell analysis against a real bash: whatever a generated line changes must have been predicted.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use hookrein::base::paths::within;
use hookrein::model::{Dialect, Effect, Environment};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// `HOOKREIN_SHELL_LINES` asks for another number.
const LINES: usize = 300;

/// None of these leads out of the folder that the line starts in, wherever a link or a `cd` has led within it.
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "a.txt", "b.log", "new", "d", "d/", "d/c.txt", "d/new", "d/e", "./a.txt",
    "link", "dlink", "dlink/c.txt", "'x y'", "x\\ y", "\"é\".txt", "*.txt", "d/*", "?.log",
    "{a,n}.txt", "d/{e,f}", "$v", "\"$v\"", "${v%.txt}.bak", "\"$PWD\"/b.log", "~/a.txt", "\"$HOME/d\"", "$(echo a.txt)",
    "`echo d`/c.txt", "[ab].*",
];

/// `@` stands for a path.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "echo x > @", "echo x >> @", ": > @", "cat @ > @", "ls missing 2> @", "echo x | tee @ @", "printf x &> @",
    "cat > @ <<E\nrm @\nE\n:", "exec 3> @", "rm @", "rm -rf @", "rm -f -- @ @", "rmdir @", "unlink @", "cp @ @", "cp -R @ @",
    "cp @ @ @", "mv @ @", "mv -f @ @ @", "ln -s a.txt @", "ln -sf d @", "ln -sfn b.log @", "mkdir -p @", "touch @",
    "chmod 700 @", "chmod -R go-r @", "sed -i.bak s/./y/ @", "sort -o @ @", "dd if=a.txt of=@", "install -m 600 @ @",
    "find . -name '*.txt' -delete", "find d -type f -exec rm {} +", "find . -name '*.log' | xargs rm -f",
    "echo @ | xargs touch", "ls | grep log | xargs rm -f", "for f in @ @; do echo y > \"$f\"; done", "v=b.log", "cd d",
    "tar cf @ b.log", "gzip -f @", "awk '{print > \"out\"}' @", "echo @ | while read -r f; do rm -f \"$f\"; done",
];

/// `@` stands for a command.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@", "@; @", "@ && @", "@ || @", "(@); @", "{ @; @; }", "if @; then @; else @; fi", "@ | cat; @", "f() { @; }; @; f",
    "o=$(@); @", "case x in x) @;; esac", "bash <<'S'\n@\nS", "eval \"$(cat <<'S'\n@\nS\n)\"; @", "@; @; @",
    "cat > s.sh <<'S'\n@\nS\nenv A=1 bash s.sh",
];

fn fill(form: &str, items: &[String]) -> String {
    form.split('@').zip([String::new()].iter().chain(items)).flat_map(|(text, item)| [item.as_str(), text]).collect()
}

fn lines() -> impl Strategy<Value = String> {
    let path = select(PATHS).prop_map(String::from);
    let command = (select(COMMANDS), prop::collection::vec(path, 3)).prop_map(|(form, paths)| fill(form, &paths));
    (select(FORMS), prop::collection::vec(command, 3))
        .prop_map(|(form, commands)| format!("export v=a.txt; {}", fill(form, &commands)))
}

/// What each path holds, without following links.
fn snapshot(folder: &Path, found: &mut BTreeMap<String, (u32, Vec<u8>)>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        let link = fs::read_link(&path).map(|to| to.into_os_string().into_encoded_bytes());
        found.insert(
            path.to_str().unwrap().into(),
            (metadata.permissions().mode(), link.or_else(|_| fs::read(&path)).unwrap_or_default()),
        );
        if metadata.is_dir() {
            snapshot(&path, found);
        }
    }
}

fn covers(effect: &Effect, path: &str, is_new_folder: bool) -> bool {
    let target = &effect.target.resolved;
    let below = (effect.tree || !effect.certain) && !target.is_empty() && within(path, target);
    effect.action.changes_target() && (path == target || below || (is_new_folder && within(target, path)))
}

/// Runs a line in a fresh folder. The result is how many paths it changed, and those that were not predicted.
fn compare(line: &str) -> (usize, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("d/e")).unwrap();
    for file in ["a.txt", "b.log", "x y", "d/c.txt", "d/e/g.log"] {
        fs::write(root.join(file), file).unwrap();
    }
    symlink("a.txt", root.join("link")).unwrap();
    symlink("d", root.join("dlink")).unwrap();
    let text = root.to_str().unwrap();
    let environment = Environment { root: text.into(), home: text.into(), live: true, ..Environment::default() };
    let effects = hookrein::shell::analyse(line, Dialect::Posix, text, &environment).effects;

    let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
    snapshot(&root, &mut before);
    let mut bash = Command::new("bash");
    bash.args(["-c", line])
        .current_dir(&root)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", &root);
    bash.stdin(Stdio::null()).output().unwrap();
    snapshot(&root, &mut after);

    let mut changed: Vec<_> =
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
    changed.sort();
    changed.dedup();
    let predicted = |path: &str| effects.iter().any(|effect| covers(effect, path, !before.contains_key(path)));
    (changed.len(), changed.iter().filter(|path| !predicted(path)).map(|path| path.replace(text, ".")).collect())
}

/// `opaque` would excuse anything, so here it covers nothing.
#[test]
fn every_path_that_bash_changes_was_predicted() {
    let count = std::env::var("HOOKREIN_SHELL_LINES").map_or(LINES, |count| count.parse().unwrap());
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let (mut changes, mut report) = (0, String::new());
    for line in (0..count).map(|_| lines().new_tree(&mut runner).unwrap().current()) {
        let (changed, missed) = compare(&line);
        changes += changed;
        if !missed.is_empty() {
            report += &format!("{line:?}\n    also changed {missed:?}\n");
        }
    }
    assert!(report.is_empty(), "\n{report}");
    assert!(changes > count, "only {changes} paths changed");
}

#[test]
fn the_comparison_notices_a_change_that_is_not_predicted() {
    assert_eq!(compare("rm $(echo A.TXT | tr A-Z a-z)"), (1, vec!["./a.txt".to_owned()]));
}
