//! What git's commands do inside submodules, each of which has a status of its own.

use std::collections::VecDeque;

use super::checkout::DISCARDS_TRACKED;
use super::work_tree::WorkTree;
use super::{pathspec, refs, settings};
use crate::base::{os_text, paths};
use crate::model::{Action, attribute};
use crate::shell::state::git::{Head, Tip};
use crate::shell::state::scope::CWD;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among};

/// What goes when git removes a work tree by force. Its history lies elsewhere, and stays.
pub const REMOVES_ALL: [(&str, &str); 4] = [
    (attribute::ONLY, "tracked"),
    (attribute::ONLY, "untracked"),
    (attribute::ONLY, "ignored"),
    (attribute::DISCARDS, "true"),
];

/// The submodules at or below a path that are checked out, outermost first.
fn below(run: &mut Run, work_tree: &WorkTree, relative: &[u8], recursive: bool) -> Vec<WorkTree> {
    let tops_in = |work_tree: &WorkTree, relative: &[u8]| -> Vec<Value> {
        let tops =
            work_tree.repository.iter().flat_map(|repository| repository.submodules(relative).unwrap_or_default());
        tops.map(|top| Value::new(os_text::from_os(top.as_os_str()))).collect()
    };
    let (mut pending, mut found) = (VecDeque::from(tops_in(work_tree, relative)), Vec::new());
    while let Some(top) = pending.pop_front().filter(|_| run.shell.recorder.step()) {
        let submodule = WorkTree::at(run, top);
        if recursive {
            pending.extend(tops_in(&submodule, b""));
        }
        found.push(submodule);
    }
    found
}

pub fn is_submodule(work_tree: &WorkTree, relative: Option<&[u8]>) -> bool {
    work_tree.repository.as_ref().zip(relative.filter(|relative| !relative.is_empty())).is_some_and(
        |(repository, relative)| {
            repository.submodules(relative).is_ok_and(|tops| tops.contains(&repository.absolute(relative)))
        },
    )
}

/// Whether the command also works inside submodules.
pub fn recurses(run: &mut Run, work_tree: &WorkTree) -> bool {
    if run.has("--recurse-submodules --no-recurse-submodules") {
        return run.args.is_on("--recurse-submodules");
    }
    work_tree.repository.is_some() && settings::in_force(run, work_tree).flag("submodule.recurse") == Some(true)
}

pub fn discard(run: &mut Run, work_tree: &WorkTree, folders: &[Vec<u8>]) {
    for folder in folders {
        for submodule in below(run, work_tree, folder, true) {
            run.shell.change(Action::Modify, &submodule.top, true, &DISCARDS_TRACKED);
            check_out_recorded(run, work_tree, &submodule);
        }
    }
}

/// Moves a submodule to the commit that the index has for it.
fn check_out_recorded(run: &mut Run, work_tree: &WorkTree, submodule: &WorkTree) {
    let path = work_tree.relative(run, &submodule.top);
    if let Some(commit) = work_tree.repository.as_ref().zip(path).and_then(|(outer, path)| outer.staged_id(&path)) {
        refs::set_head(run, submodule, Head::Detached(Tip::At(commit)));
    }
}

/// Without force, git only removes a submodule that has nothing but ignored files to lose.
pub fn remove(run: &mut Run, work_tree: &WorkTree, relative: &[u8], is_forced: bool) {
    for submodule in below(run, work_tree, relative, true) {
        let attributes: &[_] = if is_forced { &REMOVES_ALL } else { &[(attribute::ONLY, "ignored")] };
        run.shell.change(Action::Delete, &submodule.top, true, attributes);
    }
}

pub fn deinit(run: &mut Run) {
    let (work_tree, is_forced) = (WorkTree::of(run), run.has("-f --force"));
    for path in pathspec::paths_or_top(run, &run.args.rest(0)) {
        match work_tree.repository.as_ref().and_then(|_| work_tree.relative(run, &path)) {
            Some(relative) => remove(run, &work_tree, &relative, is_forced),
            None if is_forced => run.shell.change(Action::Modify, &path, true, &DISCARDS_TRACKED),
            None => {}
        }
    }
}

pub fn update(run: &mut Run) {
    let (work_tree, is_forced) = (WorkTree::of(run), run.has("-f --force"));
    for path in pathspec::paths_or_top(run, &run.args.rest(0)) {
        let Some(relative) = work_tree.repository.as_ref().and_then(|_| work_tree.relative(run, &path)) else {
            if is_forced {
                run.shell.change(Action::Modify, &path, true, &DISCARDS_TRACKED);
            }
            continue;
        };
        for submodule in below(run, &work_tree, &relative, run.has("--recursive")) {
            if is_forced {
                run.shell.change(Action::Modify, &submodule.top, true, &DISCARDS_TRACKED);
            }
            if !run.has("--merge --rebase") {
                check_out_recorded(run, &work_tree, &submodule);
            }
        }
    }
}

pub fn for_each(run: &mut Run) {
    let (work_tree, words) = (WorkTree::of(run), run.args.rest(0));
    let found = below(run, &work_tree, b"", run.has("--recursive"));
    let mut folders: Vec<_> = found.into_iter().map(|submodule| submodule.top).collect();
    // The line may have checked out some that the disk does not show.
    let mut earlier = run.shell.recorder.commands.iter().rev().skip(1);
    let adds_some = earlier.any(|command| command.argv.iter().any(|word| among(word, "--init add")));
    if folders.is_empty() && (adds_some || work_tree.repository.is_none()) {
        folders.push(work_tree.top.child(UNKNOWN));
    }
    for folder in folders {
        let inside = Value::new(paths::relative(&folder.text, &work_tree.top.text).unwrap_or(UNKNOWN));
        run.start(|shell| {
            shell.scope.export(CWD, folder.clone());
            // Only a command that is one word is a script.
            let [script] = words.as_slice() else { return shell.run(&words) };
            shell.scope.export("toplevel", work_tree.top.clone());
            ["name", "path", "sm_path", "displaypath"].iter().for_each(|name| shell.scope.export(name, inside.clone()));
            shell.child_shell(script, &[])
        });
    }
}
