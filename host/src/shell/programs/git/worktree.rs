//! The git commands that read, stage, replace or remove the files of the working tree.

use super::pathspec;
use super::repository::{remember, top};
use crate::call::{Action, Node};
use crate::shell::files::{Write, with_data};
use crate::shell::place::Last;
use crate::shell::selection::Selection;
use crate::shell::table::Run;
use crate::shell::value::{HOLE, Value, among, base_name, merge};

/// The paths that pathspecs stand for. One that excludes is left out, so the rest cover too much and not too little.
fn paths(run: &mut Run, specs: &[Value]) -> Vec<Value> {
    let included =
        specs.iter().filter(|spec| ![":!", ":^", ":(exclude"].iter().any(|magic| spec.text.starts_with(magic)));
    let path = |spec: &Value| {
        let from_top = spec.text.strip_prefix(":/").or(spec.text.strip_prefix(":(top)"));
        let spec =
            from_top.map_or_else(|| spec.clone(), |rest| top(run).child(if rest.is_empty() { "." } else { rest }));
        match pathspec(&spec.text) {
            (_, names) if names.is_empty() => spec,
            (folder, names) => spec.with(run.shell.select(&folder, Selection { names, ..Selection::default() })),
        }
    };
    included.map(path).collect()
}

fn paths_or_top(run: &mut Run, specs: &[Value]) -> Vec<Value> {
    Some(paths(run, specs)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![top(run)])
}

/// Has git replace tracked files, so that their uncommitted changes are lost.
fn discard(run: &mut Run, specs: &[Value], revision: Option<&Value>) {
    let mut attributes = vec![("discards", "true"), ("only", "tracked")];
    attributes.extend(
        revision
            .filter(|revision| !among(&revision.text, "HEAD @"))
            .map(|revision| ("revision", revision.text.as_str())),
    );
    for mut path in paths_or_top(run, specs) {
        // Whatever an unknown path is, it lies in the working tree.
        if path.text.starts_with(HOLE) && run.shell.selected(&path.text).is_none() {
            path = top(run).child(&path.text);
        }
        run.shell.change(Action::Modify, &path, true, &attributes);
    }
}

/// `git diff | git apply -R` takes back the uncommitted changes, as `git restore` does.
pub fn reverse_own_changes(run: &mut Run) {
    let [.., before, _] = run.shell.record.commands.as_slice() else { return };
    let [program, verb, words @ ..] = before.argv.as_slice() else { return };
    if program != "git" || verb != "diff" || run.shell.stdin.is_none() || !run.has("-R --reverse") {
        return;
    }
    let specs: Vec<_> = words.iter().filter(|word| !word.starts_with('-') && *word != "HEAD").map(Value::new).collect();
    if specs.iter().all(|spec| is_path(run, spec)) {
        discard(run, &specs, None);
    }
}

/// Prints the content of the paths after `--`, and of each `REVISION:PATH`.
pub fn show(run: &mut Run) {
    if run.has("--name-only") && run.verb == "diff" || (run.verb == "grep" && run.has("-l --files-with-matches")) {
        let selection = Selection { only: vec!["tracked"], ..Selection::default() };
        let folder = run.args.dashes.map_or(".", |at| run.args.word(at));
        let (folder, names) = pathspec(folder);
        let changed = run.shell.select(&folder, Selection { names, ..selection });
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
            Some((_, path)) if path.starts_with("./") => word.with(path),
            Some((_, path)) => top(run).child(path),
            None if position >= first_path || is_path(run, word) => word.clone(),
            None => continue,
        };
        let paths = paths(run, &[path]);
        run.read_all(&paths, false);
    }
}

pub fn read_last(run: &mut Run) {
    run.read_all(&run.args.rest(run.args.operands.len().saturating_sub(1)), false);
}

/// Whether a word that may be a revision is a path.
fn is_path(run: &mut Run, word: &Value) -> bool {
    let extension = base_name(&word.text)
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.len() > 1 && end.len() < 6 && end.chars().all(char::is_alphabetic));
    match run.shell.place(&word.text, Last::Itself) {
        _ if word.text.starts_with(['.', ':', '/']) || word.text.ends_with('/') || word.text.contains('*') => true,
        Some(place) if place.spread => true,
        Some(place) if matches!(place.node, Node::Unknown | Node::Missing) => extension && !word.text.contains(".."),
        place => place.is_some(),
    }
}

/// Reads what is to be staged. Unless it is forced, git leaves out what is ignored.
fn read_for_index(run: &mut Run, specs: &[Value], only: &[&str]) {
    for path in paths_or_top(run, specs) {
        let first = run.shell.record.effects.len();
        run.read(&path, false);
        for effect in run.shell.record.effects.iter_mut().skip(first).filter(|effect| effect.tree) {
            effect.attributes.extend(only.iter().map(|class| ("only".into(), (*class).into())));
        }
    }
}

/// Sends the input to the repository, from which a later commit or push of the line takes it on.
fn store(run: &mut Run, via: &str, text: &str) {
    let top = top(run);
    let Some(place) = run.shell.place(&top.text, Last::Followed) else {
        return;
    };
    let earlier = super::repository::remembered(run, "").unwrap_or_default();
    merge(&mut run.input, &earlier.flow);
    let effect = with_data(place.effect(Action::Send, false).with("via", via), text);
    let stored = run.shell.record.add(effect, &std::mem::take(&mut run.input));
    remember(run, "", Value::unknown(stored));
}

pub fn add(run: &mut Run) {
    let only: &[&str] = match () {
        () if run.has("-u --update") => &["tracked"],
        () if run.has("-f --force") => &[],
        () => &["tracked", "untracked"],
    };
    read_for_index(run, &run.args.rest(0), only);
    store(run, "stage", "");
}

pub fn commit(run: &mut Run) {
    let mut message = run.args.values("-m --message --trailer");
    for file in run.args.values("-F --file") {
        message.push(run.read(&file, false));
    }
    if run.has("-a --all") || !run.args.operands.is_empty() {
        read_for_index(run, &run.args.rest(0), &["tracked"]);
    }
    store(run, "commit", &Value::join(&message, "\n").text);
}

pub fn reset(run: &mut Run) {
    if run.has("--hard") {
        discard(run, &[], run.args.operands.first().cloned().as_ref());
    }
}

pub fn checkout(run: &mut Run) {
    let operands = run.args.rest(0);
    let created = run.args.value("-b -B --orphan");
    let first_is_path = created.is_none() && operands.first().is_some_and(|first| is_path(run, first));
    let revisions = run.args.dashes.unwrap_or(usize::from(!first_is_path)).min(operands.len());
    let (revision, specs) = operands.split_at(revisions);
    if specs.is_empty() {
        return change_branch(run, created, revision.first());
    }
    // Taking one side of a conflict loses nothing that is not committed.
    if run.has("--ours --theirs -m --merge") {
        return paths(run, specs)
            .iter()
            .for_each(|path| run.shell.change(Action::Modify, path, true, &[("only", "tracked")]));
    }
    discard(run, specs, revision.first());
}

pub fn switch(run: &mut Run) {
    let created = run.args.value("-c -C --create --force-create --orphan");
    change_branch(run, created, run.args.operands.first().cloned().as_ref());
}

fn change_branch(run: &mut Run, created: Option<Value>, start: Option<&Value>) {
    if run.has("-f --force --discard-changes") {
        discard(run, &[], start);
    }
    if let Some(branch) = created.as_ref().or(start) {
        remember(run, "HEAD", if branch.text == "-" { Value::unknown(Vec::new()) } else { branch.clone() });
    }
}

pub fn restore(run: &mut Run) {
    if run.has("-W --worktree") || !run.has("-S --staged") {
        discard(run, &run.args.rest(0), run.args.value("-s --source").as_ref());
    }
}

pub fn restore_all(run: &mut Run) {
    let specs = if run.verb == "read-tree" { Vec::new() } else { run.args.rest(0) };
    discard(run, &specs, None);
}

pub fn clean(run: &mut Run) {
    let mut attributes = match (run.has("-X"), run.has("-x")) {
        (true, _) => vec![("only", "ignored")],
        (_, true) => vec![("only", "untracked"), ("only", "ignored")],
        _ => vec![("only", "untracked")],
    };
    let kept = run.args.values("-e --exclude");
    // The patterns add to the ignored files. With -X those are what goes, so only a negated one keeps anything.
    let mark = if run.has("-X") { "!" } else { "" };
    attributes.extend(kept.iter().filter_map(|glob| Some(("except", glob.text.strip_prefix(mark)?))));
    for path in paths(run, &run.args.rest_or(0, ".")) {
        run.shell.change(Action::Delete, &path, true, &attributes);
    }
}

pub fn remove(run: &mut Run) {
    for path in paths(run, &run.args.rest(0)) {
        run.shell.change(
            Action::Delete,
            &path,
            run.has("-r"),
            &[("only", if run.has("-f --force") { "tracked" } else { "clean" })],
        );
    }
}

/// A stash keeps what it takes away, so this is no discarding.
pub fn stash(run: &mut Run) {
    let mut attributes = Vec::new();
    if run.has("-u --include-untracked -a --all") {
        attributes.push(("only", "untracked"));
    }
    if run.has("-a --all") {
        attributes.push(("only", "ignored"));
    }
    if !run.args.operands.is_empty() {
        attributes.push(("only", "tracked"));
    }
    for path in paths_or_top(run, &run.args.rest(0)).iter().filter(|_| !attributes.is_empty()) {
        run.shell.change(Action::Modify, path, true, &attributes);
    }
}

pub fn add_worktree(run: &mut Run) {
    if let Some(folder) = run.args.operands.first().cloned() {
        run.shell.make(&folder, &Node::Folder);
        if let Some(place) = run.shell.place(&folder.child(".git").text, Last::Itself) {
            place.exact().iter().for_each(|path| run.shell.disk.assume(path, Node::File));
        }
    }
}

/// Without force, git only removes a worktree that has nothing to lose.
pub fn remove_worktree(run: &mut Run) {
    for folder in run.args.rest(0) {
        let forced = [("only", "tracked"), ("only", "untracked"), ("discards", "true")];
        run.shell.change(
            Action::Delete,
            &folder,
            true,
            if run.has("-f --force") { &forced } else { &[("only", "clean")] },
        );
    }
}

/// Makes a folder with files from elsewhere.
pub fn check_out_into(run: &mut Run, folder: &Value) {
    let exists = run.shell.place(&folder.text, Last::Followed).is_some_and(|place| place.node == Node::Folder);
    // git only clones into a folder that is empty.
    if !exists {
        let Some(place) = run.shell.place(&folder.text, Last::Followed) else {
            return;
        };
        run.shell.write_at(&crate::shell::place::Place { node: Node::Missing, ..place }, &run.product(), Write::Tree);
        if let Some(path) = run.shell.place(&folder.text, Last::Followed).as_ref().and_then(|place| place.exact()) {
            run.shell.disk.assume(&format!("{path}/.git"), Node::Folder);
        }
    }
}
