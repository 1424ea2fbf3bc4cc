//! The git commands that replace files of the work tree by those of the index or of a commit.

use std::rc::Rc;

use super::refs::{self, Changes, on_branch};
use super::work_tree::{WorkTree, is_untouched};
use super::{merge, pathspec, staging, submodules};
use crate::git::{GitState, ObjectId};
use crate::model::{Action, attribute};
use crate::shell::state::git::{Head, Tip};
use crate::shell::table::Run;
use crate::shell::value::{HOLE, Value, among};

pub const DISCARDS_TRACKED: [(&str, &str); 2] = [(attribute::DISCARDS, "true"), (attribute::ONLY, "tracked")];

pub const NOT_TRACKED: [&str; 2] = ["untracked", "ignored"];

/// Has git replace tracked files, so that their uncommitted changes are lost. They come from `source`, or else from
/// the index.
fn discard(run: &mut Run, work_tree: &WorkTree, specs: &[Value], source: Option<&Value>) {
    let mut attributes = DISCARDS_TRACKED.to_vec();
    let revision = source.filter(|revision| !among(&revision.text, "HEAD @"));
    attributes.extend(revision.map(|revision| (attribute::REVISION, revision.text.as_str())));
    let commit = source.and_then(|source| work_tree.commit_of(run, &source.text));
    let (recurses, mut folders) = (submodules::recurses(run, work_tree), Vec::new());
    for mut path in pathspec::paths_or_top(run, specs) {
        // Whatever an unknown path is, it lies in the working tree.
        if path.text.starts_with(HOLE) && run.shell.selected(&path.text).is_none() {
            path = work_tree.top.child(&path.text);
        }
        let relative = work_tree.relative(run, &path);
        if let Some(files) =
            relative.as_ref().filter(|_| source.is_none()).and_then(|at| only_unstaged(run, work_tree, &path, at))
        {
            work_tree.change_files(run, Ok(files), Action::Modify, &attributes);
        } else if !submodules::is_submodule(work_tree, relative.as_deref()) {
            run.shell.change(Action::Modify, &path, true, &attributes);
        }
        folders.extend(relative);
    }
    for folder in &folders {
        if clear_tracked_places(run, work_tree, folder, &NOT_TRACKED) && source.is_some() {
            staging::unstage(run);
        }
    }
    if recurses {
        submodules::discard(run, work_tree, &folders);
    }
    if let Some(commit) = commit {
        replace_untracked(run, work_tree, commit, |path| folders.iter().any(|folder| overlap(path, folder)));
    }
    work_tree.state(run).checkouts.extend(folders.into_iter().map(|folder| (folder, commit)));
}

/// Files that come from the index keep what is staged. So if anything is, the files that lose something are named.
fn only_unstaged(run: &mut Run, work_tree: &WorkTree, path: &Value, relative: &[u8]) -> Option<Vec<Vec<u8>>> {
    let repository = work_tree.repository.as_ref().filter(|_| path.known().is_some() && is_untouched(run))?;
    let allowance = &mut run.shell.git.allowance;
    let has_staged = repository.staged(allowance).ok()?.keys().any(|staged| overlap(staged, relative));
    (has_staged && !repository.has_conflict(relative).ok()?).then(|| repository.unstaged(relative, allowance).ok())?
}

/// Whether one path of the index is the other, or lies below it.
pub fn overlap(first: &[u8], second: &[u8]) -> bool {
    let steps = |path| <[u8]>::split(path, |byte| *byte == b'/').filter(|step| !step.is_empty());
    steps(first).zip(steps(second)).all(|(first, second)| first == second)
}

/// Removes the files of these classes that have taken the place of tracked ones. True if there are any.
pub fn clear_tracked_places(run: &mut Run, work_tree: &WorkTree, relative: &[u8], classes: &[&str]) -> bool {
    let Some(repository) = work_tree.repository.as_ref().filter(|_| !classes.is_empty()) else { return false };
    // A work tree that is too large for this is also too large for the status, which then counts as unsaved work.
    let found = repository.in_place_of_tracked(relative, &mut run.shell.git.allowance).unwrap_or_default();
    let (has_any, only) = (!found.is_empty(), classes.iter().map(|class| (attribute::ONLY, *class)));
    let attributes: Vec<_> = [(attribute::DISCARDS, "true")].into_iter().chain(only).collect();
    work_tree.change_files(run, Ok(found), Action::Delete, &attributes);
    has_any
}

/// A forced checkout removes whatever lies where the commit has a file.
pub fn replace_untracked(run: &mut Run, work_tree: &WorkTree, commit: ObjectId, is_wanted: impl Fn(&[u8]) -> bool) {
    let Some(repository) = &work_tree.repository else { return };
    let obstacles = repository.in_the_way_of(commit, &mut run.shell.git.allowance);
    let files = obstacles.map(|obstacles| obstacles.into_keys().filter(|path| is_wanted(path)).collect());
    let attributes = [(attribute::DISCARDS, "true"), (attribute::ONLY, "untracked"), (attribute::ONLY, "ignored")];
    work_tree.change_files(run, files, Action::Delete, &attributes);
}

/// Any other checkout, and a merge, still removes an ignored file there. A merge brings only what `base` lacks.
pub fn replace_ignored(run: &mut Run, work_tree: &WorkTree, commit: ObjectId, base: Option<ObjectId>) {
    let Some(repository) = work_tree.repository.as_ref().filter(|_| !run.has("--no-overwrite-ignore")) else { return };
    if repository.head() == Ok(Some(commit)) || base == Some(commit) {
        return;
    }
    let allowance = &mut run.shell.git.allowance;
    let files = repository.in_the_way_of(commit, allowance).and_then(|mut obstacles| {
        obstacles.retain(|_, state| *state != GitState::Untracked);
        if let Some(base) = base.filter(|_| !obstacles.is_empty()) {
            let changed = repository.changed_between(base, commit, allowance)?;
            obstacles.retain(|obstacle, _| changed.iter().any(|path| overlap(path, obstacle)));
        }
        Ok(obstacles.into_keys().collect())
    });
    work_tree.change_files(run, files, Action::Delete, &[(attribute::DISCARDS, "true"), (attribute::ONLY, "ignored")]);
    work_tree.state(run).checkouts.extend(base.is_none().then_some((Vec::new(), Some(commit))));
}

/// `git diff | git apply -R` takes back the uncommitted changes, as `git restore` does.
pub fn reverse_own_changes(run: &mut Run) {
    let [.., before, _] = run.shell.recorder.commands.as_slice() else { return };
    let [program, verb, words @ ..] = before.argv.as_slice() else { return };
    if program != "git" || verb != "diff" || run.shell.stdin.is_none() || !run.has("-R --reverse") {
        return;
    }
    let specs: Vec<_> = words.iter().filter(|word| !word.starts_with('-') && *word != "HEAD").map(Value::new).collect();
    if specs.iter().all(|spec| pathspec::looks_like_path(run, spec)) {
        let work_tree = WorkTree::of(run);
        discard(run, &work_tree, &specs, None);
    }
}

pub fn reset(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let (revision, specs) = revision_and_specs(run, &work_tree, run.has("--hard --soft --keep --merge"));
    let source = revision.clone().unwrap_or_else(|| Value::new("HEAD"));
    let commit = work_tree.commit_of(run, &source.text);
    if run.has("--hard") {
        discard(run, &work_tree, &[], Some(&source));
    } else if run.has("--merge") {
        merge::discard_staged(run, &work_tree);
        commit.inspect(|commit| replace_ignored(run, &work_tree, *commit, None));
        if submodules::recurses(run, &work_tree) {
            submodules::discard(run, &work_tree, &[Vec::new()]);
        }
    } else if !run.has("--soft") {
        staging::unstage(run);
        commit.filter(|_| run.has("--keep")).inspect(|commit| replace_ignored(run, &work_tree, *commit, None));
    }
    if specs.is_empty() && !among(&source.text, "HEAD @") && !run.has("-p --patch") {
        let changes = if run.has("--hard --keep --merge") { Changes::Go } else { Changes::Stay };
        refs::force(run, &work_tree, "HEAD", commit.into(), changes);
    }
}

/// Without `--`, the first operand may be either.
fn revision_and_specs(run: &mut Run, work_tree: &WorkTree, takes_no_paths: bool) -> (Option<Value>, Vec<Value>) {
    let first = run.args.operands.first().cloned();
    let has_revision = |first: &Value| match run.args.dashes {
        Some(before) => before > 0,
        None => takes_no_paths || !pathspec::is_path_in(run, work_tree, first),
    };
    let revision = first.filter(has_revision);
    let specs = pathspec::given(run, usize::from(revision.is_some()));
    (revision, specs)
}

pub fn checkout(run: &mut Run) {
    let (work_tree, created) = (WorkTree::of(run), run.args.value("-b -B --orphan"));
    let (revision, specs) = revision_and_specs(run, &work_tree, created.is_some() || run.has("-d --detach -t --track"));
    if specs.is_empty() && !run.has("-p --patch") {
        change_branch(run, &work_tree, created, revision);
    } else {
        replace_files(run, &work_tree, &specs, revision.as_ref());
    }
}

pub fn restore(run: &mut Run) {
    let (specs, staged) = (pathspec::given(run, 0), run.has("-S --staged"));
    if staged && !run.has("-W --worktree") {
        return staging::unstage(run);
    }
    let (work_tree, source) = (WorkTree::of(run), run.args.value("-s --source").or(staged.then(|| Value::new("HEAD"))));
    replace_files(run, &work_tree, &specs, source.as_ref());
}

/// Taking a side settles the files in conflict, and restores all the others as usual.
fn replace_files(run: &mut Run, work_tree: &WorkTree, specs: &[Value], source: Option<&Value>) {
    if source.is_some() || !run.has("-2 --ours -3 --theirs -m --merge --conflict") {
        return discard(run, work_tree, specs, source);
    }
    for path in pathspec::paths_or_top(run, specs) {
        let relative = work_tree.relative(run, &path);
        if let Some(relative) = &relative {
            clear_tracked_places(run, work_tree, relative, &NOT_TRACKED);
            if submodules::recurses(run, work_tree) {
                submodules::discard(run, work_tree, std::slice::from_ref(relative));
            }
        }
        let found = work_tree.repository.as_ref().zip(relative);
        let Some((repository, relative)) = found.filter(|(repository, path)| repository.has_conflict(path) == Ok(true))
        else {
            run.shell.change(Action::Modify, &path, true, &DISCARDS_TRACKED);
            continue;
        };
        run.shell.change(Action::Modify, &path, true, &[(attribute::ONLY, "tracked")]);
        if !lists_conflicts(run, &path) {
            let unstaged = repository.unstaged(&relative, &mut run.shell.git.allowance);
            work_tree.change_files(run, unstaged, Action::Modify, &DISCARDS_TRACKED);
        }
    }
}

/// Whether the path stands for what `git diff --name-only --diff-filter=U` prints.
fn lists_conflicts(run: &Run, path: &Value) -> bool {
    run.shell
        .selected(&path.text)
        .is_some_and(|(_, selection)| run.shell.git.conflict_lists.iter().any(|list| Rc::ptr_eq(list, &selection)))
}

pub fn switch(run: &mut Run) {
    let (work_tree, created) = (WorkTree::of(run), run.args.value("-c -C --create --force-create --orphan"));
    work_tree.state(run).ignores_less |= run.has("--orphan");
    change_branch(run, &work_tree, created, run.args.operands.first().cloned());
}

fn change_branch(run: &mut Run, work_tree: &WorkTree, mut created: Option<Value>, start: Option<Value>) {
    let mut start = start.map(|start| spelled_out(run, work_tree, start));
    let is_branch = |run: &mut Run, name: &Value| work_tree.has_ref(run, &format!("refs/heads/{}", name.text));
    if let Some(name) = start.clone().filter(|name| created.is_none() && !is_branch(run, name)) {
        // Git makes a branch of the same name as a remote's.
        let remote = name.with(format!("origin/{}", name.text));
        if run.has("-t --track") {
            created = name.text.split_once('/').map(|(_, branch)| name.with(branch));
        } else if work_tree.commit_of(run, &name.text).is_none() && work_tree.commit_of(run, &remote.text).is_some() {
            (created, start) = (Some(name), Some(remote));
        }
    }
    let source = start.clone().unwrap_or_else(|| Value::new("HEAD"));
    let commit = work_tree.commit_of(run, &source.text);
    if run.has("-f --force --discard-changes") {
        discard(run, work_tree, &[], Some(&source));
    } else if let Some(commit) = commit {
        replace_ignored(run, work_tree, commit, None);
    }
    let head = match (created, start) {
        (Some(branch), start) => {
            if !run.has("--orphan") {
                refs::create_branch(run, work_tree, &branch.text, start.as_ref(), run.has("-B -C --force-create"));
            }
            on_branch(&branch.text)
        }
        _ if run.has("-d --detach") => Head::Detached(commit.into()),
        (None, Some(name)) if among(&name.text, "HEAD @") => return,
        (None, Some(name)) => match commit.filter(|_| !is_branch(run, &name)) {
            Some(commit) => Head::Detached(Tip::At(commit)),
            None => on_branch(&name.text),
        },
        (None, None) => return,
    };
    refs::set_head(run, work_tree, head);
}

/// The name behind `-` or `@{-N}`.
fn spelled_out(run: &mut Run, work_tree: &WorkTree, name: Value) -> Value {
    let numbered = || name.text.strip_prefix("@{-")?.strip_suffix('}')?.parse().ok();
    let Some(switches) = (name.text == "-").then_some(1).or_else(numbered) else { return name };
    let repository = work_tree.repository.as_ref().filter(|_| work_tree.state(run).head.is_none());
    repository
        .and_then(|repository| repository.earlier_checkout(switches))
        .map_or_else(|| Value::unknown(name.flow), Value::new)
}

pub fn from_index(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    discard(run, &work_tree, &run.args.rest_or(0, "."), None);
}

pub fn read_tree(run: &mut Run) {
    let (work_tree, source) = (WorkTree::of(run), run.args.operands.last().cloned());
    if run.has("-u") && run.has("--reset") {
        return discard(run, &work_tree, &[], source.as_ref());
    }
    if run.has("-u") {
        // A file that is staged and not changed since is replaced.
        merge::discard_staged(run, &work_tree);
        let commit = source.and_then(|source| work_tree.commit_of(run, &source.text));
        commit.inspect(|commit| replace_ignored(run, &work_tree, *commit, None));
    }
    staging::unstage(run);
}
