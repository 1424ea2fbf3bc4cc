//! cmd's own commands for files, folders and variables.

use super::syntax::words;
use crate::base::paths;
use crate::model::{Action, Node, attribute};
use crate::shell::limits;
use crate::shell::state::files::Write;
use crate::shell::state::selection::Test;
use crate::shell::state::transfer::Transfer;
use crate::shell::state::windows::{Listing, Switched};
use crate::shell::state::{Completion, Shell};
use crate::shell::table::Run;
use crate::shell::value::{NUMBER, Value, among, among_any_case, base_name, folder_name, hole};

/// Gets the text after the command's name, and that text as switches and paths.
type Handler = fn(&mut Run, &Value, &Switched);

const COMMANDS: &[(&str, Handler)] = &[
    ("del erase", delete),
    ("rd rmdir", remove_folders),
    ("copy", copy),
    ("move", |run, _, given| transfer(run, &given.paths, Transfer::Move)),
    ("ren rename", rename),
    ("md mkdir", |run, _, given| given.paths.iter().for_each(|path| run.shell.make(path, &Node::Folder))),
    ("mklink", link),
    ("type", print_files),
    ("dir", list),
    ("cd chdir pushd", enter),
    ("popd", |run, _, _| run.shell.pop_folder()),
    ("echo", echo),
    ("set", set),
    ("cls color title pause ver vol prompt break chcp timeout choice path", |_, _, _| {}),
];

/// None if cmd has no command of this name.
pub fn run(shell: &mut Shell, name: &str, rest: &Value) -> Option<Completion> {
    let (_, handler) = COMMANDS.iter().find(|(names, _)| among(name, names))?;
    let own = |word: &str| {
        if word.contains('\0') { rest.with(word.replace('"', "")) } else { Value::new(word.replace('"', "")) }
    };
    let argv: Vec<_> = [Value::new(name)].into_iter().chain(words(&rest.text).into_iter().map(own)).collect();
    Some(shell.run_builtin(&argv, |run| {
        let given = run.shell.switched(run.words);
        run.output = Some(Value::default());
        if !given.has("?") {
            handler(run, rest, &given);
        }
    }))
}

fn expanded(run: &mut Run, paths: &[Value]) -> Vec<Value> {
    paths.iter().flat_map(|path| run.shell.wildcards(path, false)).collect()
}

/// It takes only files. A folder stands for those in it, and `/s` looks for the name in each folder below too.
fn delete(run: &mut Run, _: &Value, given: &Switched) {
    let shell = &mut *run.shell;
    for path in &given.paths {
        let is_folder = shell.is_folder(path) || among(base_name(&path.text), ". ..");
        let pattern = if is_folder { path.child("*") } else { path.clone() };
        let mut listing = Listing { tests: vec![Test::IsFolder(false)], ..Listing::default() };
        listing.tests.extend(
            given.switches.iter().any(|switch| switch.len() > 1 && switch.starts_with('a')).then_some(Test::Measure),
        );
        let files = match base_name(&pattern.text) {
            _ if shell.selected(&path.text).is_some() => vec![pattern],
            // In this form, a policy sees what becomes of an empty variable.
            "*" | "*.*" if path.text.starts_with('\0') => shell.wildcards(&pattern, false),
            name if name.contains('\0') => vec![pattern],
            _ if given.has("s") => vec![shell.matching(&pattern, listing, 1..=usize::MAX)],
            name if name.contains(['*', '?']) => vec![shell.matching(&pattern, listing, 1..=1)],
            _ => vec![pattern],
        };
        files.iter().for_each(|file| shell.change(Action::Delete, file, false, &[]));
    }
}

fn remove_folders(run: &mut Run, _: &Value, given: &Switched) {
    let only: &[_] = if given.has("s") { &[] } else { &[(attribute::ONLY, "empty")] };
    for path in expanded(run, &given.paths) {
        run.shell.change(Action::Delete, &path, given.has("s"), only);
    }
}

/// `SOURCE [DESTINATION]`
fn transfer(run: &mut Run, paths: &[Value], how: Transfer) {
    let (sources, destination) = paths.split_at(paths.len().saturating_sub(1).max(paths.len().min(1)));
    let mut destination = destination.first().cloned().unwrap_or_else(|| Value::new("."));
    if base_name(&destination.text).contains(['*', '?']) {
        destination = destination.with(folder_name(&destination.text)).child(&hole("#name"));
    }
    let sources = expanded(run, sources);
    run.shell.transfer_all(sources, &destination, how);
}

fn copy(run: &mut Run, _: &Value, given: &Switched) {
    // `copy a+b c` joins files.
    let parts = given
        .paths
        .iter()
        .flat_map(|path| path.text.split('+').filter(|part| !part.is_empty()).map(|part| path.with(part)));
    let paths: Vec<_> = parts.collect();
    match paths.as_slice() {
        [source, file] if among_any_case(&source.text, "nul con") => {
            run.shell.write(file, &Value::default(), Write::Replace)
        }
        [source] if run.shell.is_folder(source) => {
            transfer(run, &[source.child("*")], Transfer::Copy { recursive: false })
        }
        [source, file] if run.shell.is_folder(source) => {
            transfer(run, &[source.child("*"), file.clone()], Transfer::Copy { recursive: false })
        }
        _ => transfer(run, &paths, Transfer::Copy { recursive: false }),
    }
}

fn rename(run: &mut Run, _: &Value, given: &Switched) {
    let [pattern, name] = given.paths.as_slice() else { return };
    let name = if name.text.contains(['*', '?']) { hole("#name") } else { name.text.clone() };
    for path in run.shell.wildcards(pattern, false) {
        run.shell.transfer(&path, &path.with(folder_name(&path.text)).child(&name), Transfer::Move);
    }
}

fn link(run: &mut Run, _: &Value, given: &Switched) {
    if let [link, original] = given.paths.as_slice() {
        let original =
            if given.has("j") { original.with(run.shell.absolute(&original.text)) } else { original.clone() };
        run.shell.transfer(&original, link, if given.has("h") { Transfer::HardLink } else { Transfer::Symlink });
    }
}

fn print_files(run: &mut Run, _: &Value, given: &Switched) {
    let mut paths = expanded(run, &given.paths);
    paths.retain(|path| !among_any_case(&path.text, "nul"));
    let contents: Vec<_> = paths.iter().map(|path| run.read(path, false)).collect();
    run.output = Some(Value::join(&contents, ""));
}

/// With `/b` it prints a list, which a loop may take.
fn list(run: &mut Run, _: &Value, given: &Switched) {
    let path = given.paths.first().cloned().unwrap_or_else(|| Value::new("."));
    if !given.has("b") {
        return run.output = None;
    }
    let kind = |switch: &String| match switch.strip_prefix('a')?.trim_start_matches(':') {
        "" => None,
        "d" => Some(Test::IsFolder(true)),
        "-d" => Some(Test::IsFolder(false)),
        _ => Some(Test::Measure),
    };
    let listing =
        Listing { tests: given.switches.iter().filter_map(kind).collect(), skips_hidden: true, ..Listing::default() };
    let pattern = if run.shell.is_folder(&path) || path.text == "." { path.child("*") } else { path };
    let found = run.shell.matching(&pattern, listing, 1..=if given.has("s") { usize::MAX } else { 1 });
    // Without `/s` it prints bare names.
    let lines = match given.has("s") || folder_name(&pattern.text) == "." {
        true => found.text + "\n",
        false => match run.shell.spelled_out(&found, limits::MATCHES) {
            Some(members) => members.iter().flat_map(|member| [base_name(&member.text), "\n"]).collect(),
            None => hole("#name") + "\n",
        },
    };
    run.print(lines);
}

/// The folder needs no quotes, even if it has spaces.
fn enter(run: &mut Run, rest: &Value, given: &Switched) {
    let text = rest.text.trim();
    let text = text.get(2..).filter(|_| given.has("d")).unwrap_or(text).trim().replace('"', "");
    if text.is_empty() {
        return run.print(format!("{}\n", run.shell.scope.cwd()));
    }
    let folder = rest.with(run.shell.windows_path(&text));
    let is_other_drive = paths::volume(&folder.text)
        .is_some_and(|drive| run.shell.environment.is_windows() && drive != run.shell.volume());
    // Without `/d`, `cd` to another drive leaves the working folder as it is.
    if !is_other_drive || given.has("d") || run.name == "pushd" {
        run.shell.enter_folder(&folder, run.name == "pushd");
    }
}

fn echo(run: &mut Run, rest: &Value, _: &Switched) {
    if !among_any_case(rest.text.trim(), "on off") {
        run.output = Some(rest.with(format!("{}\n", rest.text.get(1..).unwrap_or_default())));
    }
}

fn set(run: &mut Run, rest: &Value, given: &Switched) {
    let text = rest.text.trim_start();
    let text = text.get(2..).filter(|_| text.starts_with('/')).unwrap_or(text).trim_start();
    let text = text.strip_prefix('"').map_or(text, |quoted| quoted.rsplit_once('"').map_or(quoted, |(inner, _)| inner));
    let Some((name, value)) = text.split_once('=') else {
        run.read_environment(if text.trim().is_empty() { "*" } else { text.trim() });
        return run.output = None;
    };
    let name = run.shell.environment_name(name.trim_end_matches(['+', '-', '*', '/', ' ']));
    match () {
        () if rest.text.trim_start().starts_with('/') && given.has("a") => {
            run.shell.scope.export(&name, rest.with(NUMBER))
        }
        () if rest.text.trim_start().starts_with('/') => run.shell.scope.export(&name, run.unknown_output()),
        () if value.is_empty() => run.shell.scope.set_items(&name, [].into()),
        () => {
            // After a branch that may not run, the variable may as well be as it was inherited.
            let is_new = run.shell.control.conditional && run.shell.scope.variable(&name).is_none();
            let mut scopes = Vec::new();
            if is_new {
                run.shell.scope.export(&name, Value::new(hole(&format!("{name}:set"))));
                scopes.push(run.shell.scope.clone());
            }
            run.shell.scope.export(&name, rest.with(value));
            run.shell.join([vec![run.shell.scope.clone()], scopes].concat());
        }
    }
}
