//! The paths that git's pathspecs stand for. Where that is not exact, they cover too much and never too little.

use super::work_tree::{WorkTree, top};
use crate::model::Node;
use crate::shell::state::place::Last;
use crate::shell::state::selection::Selection;
use crate::shell::table::Run;
use crate::shell::value::{Value, base_name, is_known};

/// The operands from this position on, and the lines of `--pathspec-from-file`.
pub fn given(run: &mut Run, position: usize) -> Vec<Value> {
    let mut specs = run.args.rest(position);
    if let Some(file) = run.args.value("--pathspec-from-file") {
        let content = run.read(&file, false);
        let list = run.shell.load(&content);
        match list.known().filter(|text| !text.contains('"')) {
            Some(text) => specs.extend(text.lines().filter(|line| !line.is_empty()).map(Value::new)),
            None => specs.push(Value::new(":/")),
        }
    }
    specs
}

/// One that excludes is left out. If all do, they exclude from the whole work tree.
pub fn paths(run: &mut Run, specs: &[Value]) -> Vec<Value> {
    let paths: Vec<_> = specs.iter().filter(|spec| !excludes(spec)).map(|spec| path(run, spec)).collect();
    if paths.is_empty() && !specs.is_empty() { vec![top(run)] } else { paths }
}

pub fn paths_or_top(run: &mut Run, specs: &[Value]) -> Vec<Value> {
    if specs.is_empty() { vec![top(run)] } else { paths(run, specs) }
}

pub fn excludes(spec: &Value) -> bool {
    split_magic(&spec.text).0.iter().any(|word| matches!(*word, "!" | "^" | "exclude"))
}

fn path(run: &mut Run, spec: &Value) -> Value {
    let (magic, pattern) = split_magic(&spec.text);
    let pattern =
        if (pattern.is_empty() && spec.text.starts_with(':')) || magic.contains(&"icase") { "." } else { pattern };
    let from_top = magic.iter().any(|word| matches!(*word, "/" | "top"));
    let path = if from_top { top(run).child(pattern) } else { spec.with(pattern) };
    // Many projects have brackets in the names of files.
    let is_missing =
        |run: &mut Run| run.shell.place(&path.text, Last::Itself).is_some_and(|at| at.node == Node::Missing);
    let wildcards: &[char] = if pattern.contains('[') && is_missing(run) { &['*', '?', '['] } else { &['*', '?'] };
    match split_at_wildcard(&path.text, wildcards) {
        (folder, names) if !names.is_empty() && !magic.contains(&"literal") => {
            path.with(run.shell.select(&folder, Selection { names, ..Selection::default() }))
        }
        _ => path,
    }
}

/// The words of `:(top,icase)PATTERN` or the signs of `:/!PATTERN`, and the pattern.
fn split_magic(spec: &str) -> (Vec<&str>, &str) {
    if let Some((words, pattern)) = spec.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
        return (words.split(',').collect(), pattern);
    }
    let Some(rest) = spec.strip_prefix(':') else { return (Vec::new(), spec) };
    let (signs, pattern) = rest.split_at(rest.find(|sign| !"/!^".contains(sign)).unwrap_or(rest.len()));
    (signs.split_inclusive(|_| true).collect(), pattern.strip_prefix(':').unwrap_or(pattern))
}

/// The folder that a pattern starts in, and the glob that names in it must match.
pub fn split(pattern: &str) -> (String, Vec<String>) {
    split_at_wildcard(pattern, &['*', '?'])
}

fn split_at_wildcard(pattern: &str, wildcards: &[char]) -> (String, Vec<String>) {
    let Some(wild) = pattern.find(wildcards).filter(|_| is_known(pattern)) else {
        return (pattern.into(), Vec::new());
    };
    let folder = pattern.get(..wild).and_then(|start| start.rsplit_once('/')).map_or(".", |(folder, _)| folder);
    // A star matches slashes too, so what stands before the last one may be the name of a folder.
    let name = base_name(pattern);
    let name = name.rfind('*').filter(|at| at + 1 < name.len()).and_then(|at| name.get(at..)).unwrap_or(name);
    (folder.into(), vec![name.into()])
}

/// Whether a word that may be a revision is a path. To git it is a revision if it can be one.
pub fn is_path_in(run: &mut Run, work_tree: &WorkTree, word: &Value) -> bool {
    if work_tree.has_ref(run, &format!("refs/heads/{}", word.text)) || work_tree.commit_of(run, &word.text).is_some() {
        return false;
    }
    let relative = word.known().and_then(|_| work_tree.relative(run, word));
    let is_tracked = work_tree.repository.as_ref().zip(relative).map(|(repository, path)| repository.tracks(&path));
    is_tracked == Some(Ok(true)) || looks_like_path(run, word)
}

/// The same, judged without reading the repository.
pub fn looks_like_path(run: &mut Run, word: &Value) -> bool {
    let extension = base_name(&word.text)
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.len() > 1 && end.len() < 6 && end.chars().all(char::is_alphabetic));
    match run.shell.place(&word.text, Last::Itself) {
        _ if word.text.starts_with(['.', ':', '/'])
            || word.text.ends_with('/')
            || word.text.contains(['*', '?', '[']) =>
        {
            true
        }
        Some(place) if place.spread => true,
        Some(place) if matches!(place.node, Node::Unknown | Node::Missing) => extension && !word.text.contains(".."),
        place => place.is_some(),
    }
}
