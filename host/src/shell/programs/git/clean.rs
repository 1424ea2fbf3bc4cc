//! The git commands that take files out of the work tree.

use super::work_tree::{WorkTree, is_untouched};
use super::{checkout, pathspec, staging, submodules};
use crate::base::{os_text, paths};
use crate::git::{self, Depth, GitState, Repository};
use crate::model::{Action, Effect, attribute};
use crate::shell::state::glob;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value};

pub fn clean(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let classes: &[GitState] = match (run.has("-X"), run.has("-x")) {
        (true, _) => &[GitState::Ignored],
        (_, false) if !ignores_less(run, &work_tree) => &[GitState::Untracked],
        _ => &[GitState::Untracked, GitState::Ignored],
    };
    let mut attributes: Vec<_> = classes.iter().map(|class| (attribute::ONLY, class.as_str())).collect();
    let patterns = run.args.values("-e --exclude");
    // The patterns add to the ignored files. With -X those are what goes, so only a negated one keeps anything.
    let (negated, plain): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.text.starts_with('!'));
    let (kept, taken) = if run.has("-X") { (negated, plain) } else { (plain, negated) };
    let kept: Vec<_> = kept.iter().map(|pattern| pattern.text.trim_start_matches('!')).collect();
    attributes.extend(kept.iter().map(|pattern| (attribute::EXCEPT, *pattern)));
    let is_plain = classes == [GitState::Untracked] && patterns.is_empty() && run.args.operands.is_empty();
    if let Some(files) = (is_plain && !run.has("-d")).then(|| files_beside_folders(run, &work_tree)).flatten() {
        attributes.push((attribute::DISCARDS, "true"));
        return work_tree.change_files(run, Ok(files), Action::Delete, &attributes);
    }
    let specs = run.args.rest_or(0, ".");
    for path in pathspec::paths(run, &specs) {
        run.shell.change(Action::Delete, &path, true, &attributes);
        if !taken.is_empty() && classes.len() == 1 {
            let other = if run.has("-X") { GitState::Untracked } else { GitState::Ignored };
            let names = taken.iter().map(|pattern| (attribute::MATCHING, pattern.text.trim_start_matches('!')));
            let attributes: Vec<_> = [(attribute::ONLY, other.as_str())].into_iter().chain(names).collect();
            run.shell.change(Action::Delete, &path, true, &attributes);
        }
        if is_forced_twice(run) {
            remove_work_trees(run, &work_tree, &path, classes, &kept);
        }
    }
}

/// Without `-d` or a path, git leaves untracked folders alone. So if there are any, the files that go are named.
fn files_beside_folders(run: &mut Run, work_tree: &WorkTree) -> Option<Vec<Vec<u8>>> {
    let repository = work_tree.repository.as_ref().filter(|_| is_untouched(run))?;
    let folder = repository.absolute(&work_tree.relative(run, &Value::new("./"))?);
    let (mut files, mut has_folders) = (Vec::new(), false);
    git::scan(repository, &mut run.shell.git.allowance, &folder, Depth::Tracked, &mut |path, state, is_folder| {
        has_folders |= state == GitState::Untracked && is_folder;
        files.extend((state == GitState::Untracked && !is_folder).then(|| repository.relative(path).to_vec()));
    })
    .ok()?;
    files.sort();
    has_folders.then_some(files)
}

/// The parser keeps only one of `-ff`.
fn is_forced_twice(run: &Run) -> bool {
    let is_cluster = |word: &&Value| word.text.starts_with('-') && !word.text.starts_with("--");
    let short: usize = run.words.iter().filter(is_cluster).map(|word| word.text.matches('f').count()).sum();
    short + run.args.options.iter().filter(|flag| flag.is("--force")).count() > 1
}

/// Only a second force lets git delete another work tree, which then goes whole.
fn remove_work_trees(run: &mut Run, work_tree: &WorkTree, path: &Value, classes: &[GitState], kept: &[&str]) {
    let Some((repository, relative)) = work_tree.repository.as_ref().zip(work_tree.relative(run, path)) else { return };
    let Ok(found) = repository.foreign_work_trees(&repository.absolute(&relative), &mut run.shell.git.allowance) else {
        return run.shell.change(Action::Delete, &path.child(UNKNOWN), true, &[]);
    };
    for (top, _) in found.iter().filter(|(_, state)| classes.contains(state)) {
        let inside = os_text::from_bytes(&repository.relative(top)).into_owned();
        let is_kept = |pattern: &&str| inside.split('/').any(|name| glob::matches(pattern.trim_matches('/'), name));
        if !kept.iter().any(is_kept) {
            let holds_work = repository.nested_holds_work(top, &mut run.shell.git.allowance);
            let only: &[_] = if holds_work { &[] } else { &[(attribute::ONLY, "ignored")] };
            run.shell.change(Action::Delete, &work_tree.top.child(&inside), true, only);
        }
    }
}

/// The other work trees inside one that is removed go with it.
pub fn remove_all_work_trees(run: &mut Run, work_tree: &WorkTree) {
    remove_work_trees(run, work_tree, &work_tree.top, &[GitState::Untracked, GitState::Ignored], &[]);
}

/// Whether the line has taken away ignore rules, so that what the disk shows as ignored may be untracked by now.
fn ignores_less(run: &mut Run, work_tree: &WorkTree) -> bool {
    let state = work_tree.state(run);
    let (was_told, checkouts) = (state.ignores_less, state.checkouts.clone());
    let allowance = &mut run.shell.git.allowance;
    let mut replaces_rules = |repository: &Repository| {
        checkouts.iter().any(|(path, commit)| repository.would_ignore_less(path, *commit, allowance) != Ok(false))
    };
    let top = &work_tree.top.text;
    was_told
        || work_tree.repository.as_deref().is_some_and(&mut replaces_rules)
        || run.shell.recorder.effects.iter().any(|effect| removes_rules(effect, top))
}

fn removes_rules(effect: &Effect, top: &str) -> bool {
    let Some(path) = paths::relative(&effect.target.resolved, top) else { return false };
    let is_rules = paths::name(path) == ".gitignore" || matches!(path, ".git/info" | ".git/info/exclude");
    let negates =
        || effect.attribute(attribute::DATA).is_none_or(|text| text.lines().any(|line| line.starts_with('!')));
    is_rules
        && match effect.action {
            Action::Delete | Action::Move => true,
            Action::Create => negates(),
            Action::Modify if effect.attribute(attribute::APPEND).is_some() => negates(),
            // What git puts back is compared with what is there.
            Action::Modify => effect.attribute(attribute::DISCARDS).is_none(),
            _ => false,
        }
}

pub fn remove(run: &mut Run) {
    let is_forced = run.has("-f --force");
    if run.has("--cached") {
        // Without force, git keeps a staged version that is nowhere else.
        return if is_forced {
            staging::unstage(run)
        };
    }
    let (work_tree, specs) = (WorkTree::of(run), pathspec::given(run, 0));
    for path in pathspec::paths(run, &specs) {
        let only = if is_forced { "tracked" } else { "clean" };
        run.shell.change(Action::Delete, &path, run.has("-r"), &[(attribute::ONLY, only)]);
        let Some(relative) = work_tree.relative(run, &path) else { continue };
        submodules::remove(run, &work_tree, &relative, is_forced);
        // Even without force it takes a file in conflict, and the staged version of one that is gone.
        if let Some(repository) = work_tree.repository.as_ref().filter(|_| !is_forced) {
            let staged = repository.staged(&mut run.shell.git.allowance);
            if staged.is_ok_and(|staged| staged.keys().any(|staged| checkout::overlap(staged, &relative))) {
                staging::unstage(run);
            }
            if repository.has_conflict(&relative) == Ok(true) {
                run.shell.change(Action::Modify, &path, true, &[(attribute::ONLY, "tracked")]);
            }
        }
        let has_rules =
            |repository: &Repository| repository.ignore_files(&relative).is_ok_and(|files| !files.is_empty());
        let takes_rules = path.known().is_some() && work_tree.repository.as_deref().is_some_and(has_rules);
        work_tree.state(run).ignores_less |= takes_rules;
    }
}

/// A stash keeps what it takes away, so this is no discarding.
pub fn stash(run: &mut Run) {
    let specs = if run.verb == "save" { Vec::new() } else { pathspec::given(run, 0) };
    let classes = [
        ("untracked", run.has("-u --include-untracked -a --all")),
        ("ignored", run.has("-a --all")),
        ("tracked", !specs.is_empty()),
    ];
    let attributes: Vec<_> =
        classes.iter().filter(|(_, is_taken)| *is_taken).map(|(class, _)| (attribute::ONLY, *class)).collect();
    for path in pathspec::paths_or_top(run, &specs).iter().filter(|_| !attributes.is_empty()) {
        run.shell.change(Action::Modify, path, true, &attributes);
    }
    let work_tree = WorkTree::of(run);
    work_tree.state(run).checkouts.push((Vec::new(), None));
    // But it brings the tracked files back by a hard reset.
    let lost = classes.iter().filter(|(class, is_taken)| !is_taken && *class != "tracked");
    checkout::clear_tracked_places(run, &work_tree, b"", &lost.map(|(class, _)| *class).collect::<Vec<_>>());
}

/// A folder that leaves the cone of a sparse checkout is removed with its ignored files.
pub fn narrow_checkout(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let Some(repository) = work_tree.repository.as_ref().filter(|_| !run.has("--no-cone")) else { return };
    let kept: Vec<_> = run.args.rest(0).iter().filter_map(|folder| work_tree.relative(run, folder)).collect();
    let attributes = [(attribute::ONLY, "clean"), (attribute::ONLY, "ignored")];
    work_tree.change_files(run, repository.folders_outside(&kept), Action::Delete, &attributes);
}
