//! The git commands that change branches, tags and stashes, or that talk to a remote.

use super::repository::{SOME_BRANCH, current_branch, print_branch, remember, remembered, remote_url};
use super::worktree::check_out_into;
use crate::call::{Action, Effect, TargetKind};
use crate::shell::mention::{carried, url_effect};
use crate::shell::record::named;
use crate::shell::table::Run;
use crate::shell::value::{Value, among, base_name, merge};

fn on_ref(action: Action, name: &str, force: bool) -> Effect {
    let effect = named(action, TargetKind::Ref, name.strip_prefix("refs/heads/").unwrap_or(name));
    if force { effect.with("force", "true") } else { effect }
}

/// An effect on a URL, on `user@host:path`, or on a remote by its name.
fn on_remote(run: &mut Run, action: Action, remote: &Value) -> Effect {
    let remote = remembered(run, &format!("remote {}", remote.text)).unwrap_or_else(|| remote.clone());
    run.input.retain(|source| !remote.flow.contains(source));
    merge(&mut run.input, carried(&remote));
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

pub fn push(run: &mut Run) {
    let remote =
        run.args.operands.first().cloned().or(run.args.value("--repo")).unwrap_or_else(|| Value::new("origin"));
    let mut effect = on_remote(run, Action::Send, &remote).with("via", "push");
    if let Some(url) = (effect.target.kind == TargetKind::Remote).then(|| remote_url(run, &remote.text)).flatten() {
        effect = effect.with("url", url);
    }
    let stored = remembered(run, "").unwrap_or_default();
    merge(&mut run.input, &stored.flow);
    run.send(effect, "");
    let everything = run.has("--all --branches --mirror");
    let mut specs = run.args.rest_or(
        1,
        if everything {
            "*"
        } else if run.has("--tags") {
            "refs/tags/*"
        } else {
            "HEAD"
        },
    );
    if let [word, name] = specs.as_slice()
        && word.text == "tag"
    {
        specs = vec![name.with(format!("refs/tags/{}", name.text))];
    }
    let leased = run.args.is_on("--force-with-lease");
    for spec in specs {
        let forced = run.args.is_on("-f --force") || run.has("--mirror") || spec.text.starts_with('+');
        let spec = spec.text.trim_start_matches('+');
        let (source, name) = spec.split_once(':').unwrap_or((spec, spec));
        let deletes = run.has("-d --delete") || (source.is_empty() && !name.is_empty());
        let name = if name == SOME_BRANCH { "HEAD" } else { name };
        let current = among(name, "HEAD @").then(|| current_branch(run));
        let name = current.as_ref().and_then(Option::as_deref).unwrap_or(if name.is_empty() { "*" } else { name });
        let mut effect = on_ref(if deletes { Action::Delete } else { Action::Modify }, name, forced || leased)
            .with("remote", &remote.text);
        effect.certain &= current != Some(None);
        run.add(if leased && !forced { effect.with("lease", "true") } else { effect });
        if run.has("--prune") && name.contains('*') {
            run.add(on_ref(Action::Delete, name, false).with("remote", &remote.text));
        }
    }
}

pub fn fetch(run: &mut Run) {
    let remote = run.args.operands.first().cloned().unwrap_or_else(|| Value::new("origin"));
    let effect = on_remote(run, Action::Fetch, &remote);
    run.send(effect, "");
}

pub fn clone(run: &mut Run) {
    let Some(source) = run.args.operands.first().cloned() else {
        return;
    };
    if source.text.contains(':') {
        fetch(run)
    } else {
        _ = run.read(&source, true)
    }
    let named = base_name(&source.text).rsplit(':').next().unwrap_or_default().trim_end_matches(".git");
    check_out_into(run, &run.args.operands.get(1).cloned().unwrap_or_else(|| Value::new(named)));
}

pub fn name_remote(run: &mut Run) {
    if let [name, url, ..] = run.args.rest(0).as_slice() {
        remember(run, &format!("remote {}", name.text), url.clone());
    }
}

pub fn branch(run: &mut Run) {
    let forced = run.has("-D -M -C -f --force");
    if run.has("--show-current") {
        print_branch(run);
    } else if run.has("-d -D --delete") && !run.has("-r --remotes") {
        run.args.rest(0).iter().for_each(|name| run.add(on_ref(Action::Delete, &name.text, forced)));
    } else if let Some(name) =
        run.args.operands.last().cloned().filter(|_| run.has("-m -M --move") && run.args.operands.len() == 1)
    {
        remember(run, "HEAD", name);
    } else if run.has("-f --force") && !run.args.operands.is_empty() {
        run.add(on_ref(Action::Modify, run.args.word(0), true));
    }
}

pub fn delete_tags(run: &mut Run) {
    run.args
        .rest(0)
        .iter()
        .for_each(|name| run.add(on_ref(Action::Delete, &format!("refs/tags/{}", name.text), false)));
}

pub fn update(run: &mut Run) {
    let name = run.args.word(0);
    let name = if name == "refs/stash" { "stash" } else { name };
    run.add(on_ref(if run.has("-d") { Action::Delete } else { Action::Modify }, name, true));
}

pub fn drop_stash(run: &mut Run) {
    run.add(Effect { tree: run.verb == "clear", ..on_ref(Action::Delete, "stash", false) });
}

pub fn expire(run: &mut Run) {
    run.add(on_ref(Action::Delete, "reflog", true));
}

pub fn collect_garbage(run: &mut Run) {
    if run.args.value("--prune").is_some_and(|age| among(&age.text, "now all")) {
        expire(run);
    }
}

pub fn rewrite(run: &mut Run) {
    run.add(on_ref(Action::Modify, "*", true));
}
