//! The git commands that name a remote or take from one.

use super::refs::{self, Changes, on_ref};
use super::work_tree::{WorkTree, state_of, top};
use super::{merge, push};
use crate::model::{Action, Effect, Node, TargetKind};
use crate::shell::state::files::Write;
use crate::shell::state::git::Tip;
use crate::shell::state::mention::{carried, url_effect};
use crate::shell::state::place::{Last, Place};
use crate::shell::state::recorder::named;
use crate::shell::table::Run;
use crate::shell::value::{self, Value, base_name};

/// An effect on a URL, on `user@host:path`, or on a remote by its name.
pub fn on_remote(run: &mut Run, action: Action, remote: &Value) -> Effect {
    let top = top(run);
    let remote = state_of(run, &top).remote_urls.get(&remote.text).unwrap_or(remote).clone();
    run.input.retain(|source| !remote.flow.contains(source));
    value::merge(&mut run.input, carried(&remote));
    match remote.text.split_once(':') {
        Some((_, path)) if path.starts_with("//") => url_effect(action, &remote.text),
        Some((host, path)) if host.len() > 1 && !host.contains('/') => {
            let mut effect = url_effect(action, &format!("ssh://{host}/{}", path.trim_start_matches('/')));
            effect.target.written = remote.text;
            effect
        }
        _ => named(action, TargetKind::Remote, &remote.text),
    }
}

fn ask(run: &mut Run) {
    let remote = run.args.operands.first().cloned().unwrap_or_else(|| Value::new("origin"));
    let effect = on_remote(run, Action::Fetch, &remote);
    run.send(effect, "");
}

pub fn fetch(run: &mut Run) {
    ask(run);
    if run.verb == "ls-remote" || run.has("--dry-run") {
        return;
    }
    let prunes = run.has("-p --prune");
    for spec in run.args.rest(1) {
        let is_forced = run.has("-f --force") || spec.text.starts_with('+');
        let name = spec.text.split_once(':').map(|(_, name)| push::full_name(name));
        let Some(name) = name.filter(|name| !name.starts_with("refs/remotes/")) else { continue };
        if is_forced && name.contains('*') {
            run.add(on_ref(Action::Modify, &name, false));
        } else if is_forced {
            let work_tree = WorkTree::of(run);
            refs::force(run, &work_tree, &name, Tip::Unknown, Changes::Go);
        }
        if prunes && name.contains('*') {
            run.add(on_ref(Action::Delete, &name, false));
        }
    }
    if run.has("-P --prune-tags") {
        run.add(on_ref(Action::Delete, "refs/tags/*", false));
    } else if run.has("-t --tags") && run.has("-f --force") {
        run.add(on_ref(Action::Modify, "refs/tags/*", false));
    }
    if run.verb == "pull" {
        merge::pull(run);
    }
}

pub fn clone(run: &mut Run) {
    let Some(source) = run.args.operands.first().cloned() else {
        return;
    };
    if source.text.contains(':') {
        ask(run)
    } else {
        _ = run.read(&source, true)
    }
    let named = base_name(&source.text).rsplit(':').next().unwrap_or_default().trim_end_matches(".git");
    check_out_into(run, &run.args.operands.get(1).cloned().unwrap_or_else(|| Value::new(named)));
}

/// Makes a folder with files from elsewhere.
pub fn check_out_into(run: &mut Run, folder: &Value) {
    // git only clones into a folder that is empty.
    let Some(place) = run.shell.place(&folder.text, Last::Followed).filter(|place| place.node != Node::Folder) else {
        return;
    };
    let git_folder = place.exact().map(|path| format!("{path}/.git"));
    run.shell.write_at(&Place { node: Node::Missing, ..place }, &run.unknown_output(), Write::Tree);
    if let Some(git_folder) = git_folder {
        run.shell.disk.assume(&git_folder, Node::Folder);
    }
}

pub fn name(run: &mut Run) {
    if let [name, url, ..] = run.args.rest(0).as_slice() {
        let top = top(run);
        state_of(run, &top).remote_urls.insert(name.text.clone(), url.clone());
    }
}
