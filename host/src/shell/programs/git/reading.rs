//! The git commands that only print.

use super::pathspec::{self, looks_like_path};
use super::work_tree::{WorkTree, top};
use crate::shell::state::selection::Selection;
use crate::shell::table::Run;

/// The current branch, where its name is not known.
pub const SOME_BRANCH: &str = "\0${HEAD}";

/// Prints the content of the paths after `--`, and of each `REVISION:PATH`.
pub fn show(run: &mut Run) {
    if run.has("--name-only") && run.verb == "diff" || (run.verb == "grep" && run.has("-l --files-with-matches")) {
        let selection = Selection { only: vec!["tracked"], ..Selection::default() };
        let (folder, names) = pathspec::split(run.args.dashes.map_or(".", |at| run.args.word(at)));
        let changed = run.shell.select(&folder, Selection { names, ..selection });
        if run.args.value("--diff-filter").is_some_and(|states| states.text == "U") {
            run.shell.git.conflict_lists.extend(run.shell.selections.last().cloned());
        }
        return run.print(changed + "\n");
    }
    if run.has("--stat --shortstat --numstat --name-only --name-status --quiet -s --check -e -t")
        || (run.verb == "log" && !run.has("-p -u --patch"))
    {
        return;
    }
    let first_path = run.args.dashes.unwrap_or(usize::MAX);
    for (position, word) in run.args.rest(0).iter().enumerate().skip(usize::from(run.verb == "grep" && first_path > 0))
    {
        let path = match word.text.split_once(':').filter(|_| position < first_path) {
            _ if pathspec::excludes(word) => continue,
            Some((_, path)) if path.starts_with("./") => word.with(path),
            Some((_, path)) => top(run).child(path),
            None if position >= first_path || looks_like_path(run, word) => word.clone(),
            None => continue,
        };
        let paths = pathspec::paths(run, &[path]);
        run.read_all(&paths, false);
    }
}

pub fn read_last(run: &mut Run) {
    run.read_all(&run.args.rest(run.args.operands.len().saturating_sub(1)), false);
}

pub fn list_files(run: &mut Run) {
    let only = match (run.has("-o --others"), run.has("-i --ignored"), run.has("--exclude-standard")) {
        (false, ..) => vec!["tracked"],
        (true, true, _) => vec!["ignored"],
        (true, false, true) => vec!["untracked"],
        (true, false, false) => vec!["untracked", "ignored"],
    };
    let mut lines = String::new();
    for path in run.args.rest_or(0, ".") {
        let (folder, names) = pathspec::split(&run.shell.spelled(&path.text));
        let selection = Selection { names, only: only.clone(), ..Selection::default() };
        lines.extend([&run.shell.select(&folder, selection), "\n"]);
    }
    run.print(lines);
}

pub fn rev_parse(run: &mut Run) {
    if run.has("--show-toplevel") {
        let top = top(run);
        run.print(top.text + "\n");
    } else if run.has("--git-dir --absolute-git-dir --git-common-dir") {
        let top = top(run);
        run.print(top.text + "/.git\n");
    } else if run.has("--abbrev-ref") && run.args.word(0) == "HEAD" {
        print_branch(run);
    }
}

pub fn print_branch(run: &mut Run) {
    let branch = WorkTree::of(run).current_branch(run).unwrap_or_else(|| SOME_BRANCH.into());
    run.print(branch + "\n");
}
