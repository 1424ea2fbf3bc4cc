//! The git commands that bring in other commits, and that give up doing so.

use super::checkout::{DISCARDS_TRACKED, NOT_TRACKED, clear_tracked_places, replace_ignored, replace_untracked};
use super::work_tree::WorkTree;
use super::{refs, settings};
use crate::git::ObjectId;
use crate::model::{Action, attribute};
use crate::shell::table::Run;

const ABORTS: [(&str, &str); 3] =
    [(attribute::DISCARDS, "true"), (attribute::ONLY, "tracked"), (attribute::ABORT, "true")];

/// `git merge`, `git cherry-pick` and `git revert`.
pub fn merge(run: &mut Run) {
    if run.has("--abort --skip") {
        return abort(run);
    }
    let work_tree = WorkTree::of(run);
    for revision in run.args.rest(0) {
        let Some(commit) = work_tree.commit_of(run, &revision.text) else { continue };
        let parent = work_tree.commit_of(run, &format!("{commit}^"));
        match (run.verb.as_str(), parent) {
            ("merge", _) => bring_in(run, &work_tree, commit),
            ("revert", Some(parent)) => replace_ignored(run, &work_tree, parent, Some(commit)),
            _ => replace_ignored(run, &work_tree, commit, parent),
        }
    }
}

fn bring_in(run: &mut Run, work_tree: &WorkTree, commit: ObjectId) {
    let head = work_tree.commit_of(run, "HEAD");
    let allowance = &mut run.shell.git.allowance;
    let base =
        work_tree.repository.as_ref().zip(head).and_then(|(found, head)| found.merge_base(head, commit, allowance));
    replace_ignored(run, work_tree, commit, base);
    // A true merge that cannot start puts the work tree back by a hard reset.
    if base != head && base != Some(commit) {
        clear_tracked_places(run, work_tree, b"", &NOT_TRACKED);
    }
    work_tree.state(run).kept_commits.push(commit);
}

/// Only what was fetched before is known.
pub fn pull(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let named = (run.args.operands.len() > 1).then(|| format!("{}/{}", run.args.word(0), run.args.word(1)));
    let upstream = work_tree.commit_of(run, named.as_deref().unwrap_or("@{upstream}"));
    let config = settings::in_force(run, &work_tree);
    let of_branch = work_tree.current_branch(run).map(|branch| format!("branch.{branch}.rebase"));
    let key = of_branch.iter().map(String::as_str).chain(["pull.rebase"]).find(|key| config.value(key).is_some());
    let rebases = key.is_some_and(|key| config.flag(key) != Some(false));
    if run.args.is_on("-r --rebase") || (rebases && !run.has("--no-rebase --rebase --ff-only")) {
        upstream.inspect(|upstream| replace_ignored(run, &work_tree, *upstream, None));
        refs::rewrite(run, &work_tree, "HEAD");
    } else if let Some(upstream) = upstream {
        bring_in(run, &work_tree, upstream);
    }
}

pub fn rebase(run: &mut Run) {
    if run.has("--quit --edit-todo --show-current-patch") {
        return;
    }
    let work_tree = WorkTree::of(run);
    if run.has("--abort --skip") {
        abort(run);
        // Unlike a merge, a rebase gives up with a hard reset.
        if let Some(repository) = work_tree.repository.as_ref().filter(|repository| repository.is_merging()) {
            let unstaged = repository.unstaged(b"", &mut run.shell.git.allowance);
            work_tree.change_files(run, unstaged, Action::Modify, &DISCARDS_TRACKED);
            let commit = if run.has("--abort") { repository.rebase_start() } else { work_tree.commit_of(run, "HEAD") };
            commit.inspect(|commit| replace_untracked(run, &work_tree, *commit, |_| true));
        }
    } else if !run.has("--continue") {
        let operands = run.args.rest(0);
        let onto = run.args.value("--onto").or(operands.first().cloned());
        let commit = work_tree.commit_of(run, onto.as_ref().map_or("@{upstream}", |onto| &onto.text));
        commit.inspect(|commit| replace_ignored(run, &work_tree, *commit, None));
        if let Some(branch) = operands.get(1).filter(|branch| branch.text != "HEAD") {
            refs::set_head(run, &work_tree, refs::on_branch(&branch.text));
        }
    }
    refs::rewrite(run, &work_tree, "HEAD");
}

/// Gives up a merge that has stopped halfway, with what was done to settle it.
pub fn abort(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    match &work_tree.repository {
        Some(repository) if repository.is_merging() => discard_staged(run, &work_tree),
        // Git refuses, or else the line itself has only just begun the merge.
        Some(_) => {}
        None => run.shell.change(Action::Modify, &work_tree.top, true, &ABORTS),
    }
}

/// What `git reset --merge` does: the files that are staged or in conflict go back to `HEAD`.
pub fn discard_staged(run: &mut Run, work_tree: &WorkTree) {
    let Some(repository) = &work_tree.repository else {
        return run.shell.change(Action::Modify, &work_tree.top, true, &DISCARDS_TRACKED);
    };
    let staged = repository.staged(&mut run.shell.git.allowance).map(|staged| staged.keys().cloned().collect());
    let is_merging = repository.is_merging() || repository.has_conflict(b"") == Ok(true);
    work_tree.change_files(run, staged, Action::Modify, if is_merging { &ABORTS } else { &DISCARDS_TRACKED });
}

pub fn apply_stash(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let stash = refs::stash_revision(run.args.word(usize::from(run.verb == "branch")));
    if let Some(commit) = work_tree.commit_of(run, &stash) {
        let base = work_tree.commit_of(run, &format!("{commit}^"));
        replace_ignored(run, &work_tree, commit, base);
    }
}
