//! The git commands that make, move and delete branches, tags and stashes.

use super::reading::print_branch;
use super::work_tree::WorkTree;
use crate::git::ObjectId;
use crate::model::{Action, Effect, TargetKind, attribute};
use crate::shell::state::git::{Head, Tip};
use crate::shell::state::recorder::named;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, is_known};

const STASH: &str = "refs/stash";

pub fn on_ref(action: Action, name: &str, force: bool) -> Effect {
    let name = if name == STASH { "stash" } else { name.strip_prefix("refs/heads/").unwrap_or(name) };
    let effect = named(action, TargetKind::Ref, name);
    if force { effect.with(attribute::FORCE, "true") } else { effect }
}

/// What becomes of the changes in the commits that a ref leaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Changes {
    /// They are in the work tree, or in new commits.
    Stay,
    Go,
}

/// Forces a ref, by its full name or as `HEAD`, to another commit or deletes it. One that is new loses nothing.
pub fn force(run: &mut Run, work_tree: &WorkTree, name: &str, to: Tip, changes: Changes) {
    change(run, work_tree, name, to, changes, true);
}

/// Replaces the commits of a ref by ones that are yet to be made.
pub fn rewrite(run: &mut Run, work_tree: &WorkTree, name: &str) {
    force(run, work_tree, name, Tip::Unknown, Changes::Stay);
}

fn change(run: &mut Run, work_tree: &WorkTree, name: &str, to: Tip, changes: Changes, is_forced: bool) {
    let head = (name == "HEAD").then(|| work_tree.head(run));
    let name = match &head {
        Some(Head::Branch(branch)) => &format!("refs/heads/{branch}"),
        _ => name,
    };
    let from = work_tree.tip(run, name);
    match head {
        Some(Head::Detached(_)) => work_tree.state(run).head = Some(Head::Detached(to)),
        Some(Head::Unknown) => {}
        _ => _ = work_tree.state(run).refs.insert(name.into(), to),
    }
    if (from == Tip::Absent && to != Tip::Absent) || (from == to && from.id().is_some()) {
        return;
    }
    let mut effect = on_ref(if to == Tip::Absent { Action::Delete } else { Action::Modify }, name, is_forced);
    effect.certain &= head != Some(Head::Unknown);
    let unpushed =
        from.id().filter(|_| changes == Changes::Go).map_or(0, |from| count_unpushed(run, work_tree, from, to));
    run.add(with_commits(effect, work_tree, from.id(), unpushed));
}

/// Notes what `HEAD` becomes. Commits that were made while it was detached are then on no branch.
pub fn set_head(run: &mut Run, work_tree: &WorkTree, head: Head) {
    let before = work_tree.head(run);
    work_tree.state(run).head = Some(head);
    if let Head::Detached(Tip::At(from)) = before {
        let to = work_tree.tip(run, "HEAD");
        let unpushed = count_unpushed(run, work_tree, from, to);
        if unpushed > 0 {
            run.add(with_commits(on_ref(Action::Modify, "HEAD", true), work_tree, [from], unpushed));
        }
    }
}

/// The commits up to `from` that neither `to` nor any ref holds, as the line has left them.
fn count_unpushed(run: &mut Run, work_tree: &WorkTree, from: ObjectId, to: Tip) -> usize {
    let Some(repository) = &work_tree.repository else { return 0 };
    let state = work_tree.state(run);
    let mut holders = Vec::from_iter(to.id());
    holders.extend(state.refs.values().filter_map(|tip| tip.id()).chain(state.kept_commits.iter().copied()));
    holders.extend(repository.ref_tips(|name| state.refs.contains_key(name)).unwrap_or_default());
    repository.count_unheld(&[from], &holders, &mut run.shell.git.allowance).unwrap_or_default()
}

fn with_commits(
    mut effect: Effect,
    work_tree: &WorkTree,
    commits: impl IntoIterator<Item = ObjectId>,
    unpushed: usize,
) -> Effect {
    if work_tree.repository.is_some() {
        effect = effect.with(attribute::REPOSITORY, &work_tree.top.text);
    }
    effect = commits.into_iter().fold(effect, |effect, commit| effect.with(attribute::COMMIT, commit.to_string()));
    if unpushed > 0 { effect.with(attribute::UNPUSHED, unpushed.to_string()) } else { effect }
}

/// Makes a ref at `start`, or else at `HEAD`. Unless it is forced, git leaves one that exists as it is.
pub fn create(run: &mut Run, work_tree: &WorkTree, name: &str, start: Option<&Value>, is_forced: bool) {
    let to = work_tree.commit_of(run, start.map_or("HEAD", |start| &start.text)).into();
    if is_forced {
        force(run, work_tree, name, to, Changes::Go);
    } else if !work_tree.has_ref(run, name) {
        work_tree.state(run).refs.insert(name.into(), to);
    }
}

pub fn create_branch(run: &mut Run, work_tree: &WorkTree, branch: &str, start: Option<&Value>, is_forced: bool) {
    create(run, work_tree, &format!("refs/heads/{branch}"), start, is_forced);
    if let Some(start) = start.filter(|_| !run.has("--no-track")) {
        track(run, work_tree, branch, &start.text);
    }
}

/// Notes a branch's upstream, if `upstream` is the branch of a remote.
fn track(run: &mut Run, work_tree: &WorkTree, branch: &str, upstream: &str) {
    let upstream = upstream.trim_start_matches("refs/").trim_start_matches("remotes/");
    if let Some((remote, name)) = upstream.split_once('/')
        && work_tree.has_ref(run, &format!("refs/remotes/{upstream}"))
    {
        let settings = [("remote", remote.to_owned()), ("merge", format!("refs/heads/{name}"))];
        work_tree
            .state(run)
            .settings
            .extend(settings.map(|(key, value)| (format!("branch.{branch}.{key}"), Some(value))));
    }
}

pub fn branch(run: &mut Run) {
    if run.has("--show-current") {
        return print_branch(run);
    }
    let (operands, upstream) = (run.args.rest(0), run.args.value("-u --set-upstream-to"));
    let deletes = run.has("-d -D --delete");
    let lists = run.has("-l --list -a --all -r --remotes --merged --no-merged --contains --no-contains --points-at");
    if (operands.is_empty() && upstream.is_none()) || run.has("-r --remotes") || (lists && !deletes) {
        return;
    }
    let (work_tree, is_forced) = (WorkTree::of(run), run.has("-D -M -C -f --force"));
    let full_name = |name: &Value| format!("refs/heads/{}", name.text);
    match (operands.as_slice(), upstream) {
        (names, _) if deletes => {
            // Without force, git deletes only a branch that is merged.
            let changes = if is_forced { Changes::Go } else { Changes::Stay };
            names.iter().for_each(|name| change(run, &work_tree, &full_name(name), Tip::Absent, changes, is_forced));
        }
        (names, Some(upstream)) => {
            if let Some(branch) = names.first().map(|name| name.text.clone()).or_else(|| work_tree.current_branch(run))
            {
                track(run, &work_tree, &branch, &upstream.text);
            }
        }
        ([old @ .., new], _) if run.has("-m -M --move -c -C --copy") => {
            let current = work_tree.current_branch(run).map(Value::new);
            let old = old.first().or(current.as_ref());
            create(run, &work_tree, &full_name(new), old, is_forced);
            if run.has("-m -M --move") && old != Some(new) {
                let state = work_tree.state(run);
                state.refs.extend(old.map(|old| (full_name(old), Tip::Absent)));
                if old == current.as_ref() {
                    state.head = Some(on_branch(&new.text));
                }
            }
        }
        ([name, start @ ..], _) => create_branch(run, &work_tree, &name.text, start.first(), is_forced),
        ([], None) => {}
    }
}

pub fn on_branch(name: &str) -> Head {
    if is_known(name) { Head::Branch(name.into()) } else { Head::Unknown }
}

pub fn tag(run: &mut Run) {
    let operands = run.args.rest(0);
    let Some((first, rest)) = operands.split_first().filter(|_| !run.has("-l --list -v --verify")) else { return };
    let (work_tree, full_name) = (WorkTree::of(run), |name: &Value| format!("refs/tags/{}", name.text));
    if run.has("-d --delete") {
        operands.iter().for_each(|name| change(run, &work_tree, &full_name(name), Tip::Absent, Changes::Go, false));
    } else {
        create(run, &work_tree, &full_name(first), rest.first(), run.has("-f --force"));
    }
}

pub fn update(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let update = |run: &mut Run, name: &str, to: Option<&str>| {
        let to = to.filter(|id| id.bytes().any(|digit| digit != b'0'));
        let to = to.map_or(Tip::Absent, |revision| work_tree.commit_of(run, revision).into());
        if name == STASH && to == Tip::Absent {
            drop_stashes(run, &work_tree, None);
        } else {
            force(run, &work_tree, name, to, Changes::Go);
        }
    };
    if !run.has("--stdin") {
        let [name, to] = [0, 1].map(|position| run.args.word(position).to_owned());
        return update(run, &name, (!run.has("-d")).then_some(&to));
    }
    let orders = run.shell.load(&run.stdin());
    for order in orders.text.lines() {
        match order.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["update", name, to, ..] => update(run, name, Some(to)),
            ["delete", name, ..] => update(run, name, None),
            [verb, ..] if !is_known(verb) => update(run, UNKNOWN, None),
            _ => {}
        }
    }
}

pub fn point_head(run: &mut Run) {
    match [0, 1].map(|position| run.args.word(position).to_owned()) {
        [name, to] if name == "HEAD" && !to.is_empty() => {
            let work_tree = WorkTree::of(run);
            set_head(run, &work_tree, to.strip_prefix("refs/heads/").map_or(Head::Unknown, on_branch));
        }
        [name, _] if name == "HEAD" && run.has("--short") => print_branch(run),
        _ => {}
    }
}

pub fn drop_stash(run: &mut Run) {
    let (work_tree, stash) = (WorkTree::of(run), stash_revision(run.args.word(0)));
    drop_stashes(run, &work_tree, (run.verb != "clear").then_some(&stash));
}

/// Drops one stash, or else all.
fn drop_stashes(run: &mut Run, work_tree: &WorkTree, stash: Option<&str>) {
    let one = stash.and_then(|stash| work_tree.commit_of(run, stash));
    let all = || work_tree.repository.iter().flat_map(|repository| repository.refs.log(STASH).unwrap_or_default());
    let commits: Vec<_> = one.map_or_else(|| all().map(|entry| entry.id).collect(), |commit| vec![commit]);
    let effect = Effect { tree: stash.is_none(), ..on_ref(Action::Delete, STASH, false) };
    run.add(with_commits(effect, work_tree, commits, 0));
}

/// The revision of a stash that is given by its number, by its name, or not at all.
pub fn stash_revision(word: &str) -> String {
    match word {
        "" => STASH.into(),
        _ if word.parse::<usize>().is_ok() => format!("{STASH}@{{{word}}}"),
        _ => word.into(),
    }
}
