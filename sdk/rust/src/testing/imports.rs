//! The stand-in's answers. `wasm::imports` has the same functions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use sha2::{Digest, Sha256};

use super::{Host, Past, ROOT};
use crate::details::{Change, GuardedPath};
use crate::files::{Entry, Fingerprint};
use crate::git::{Branches, Commit, Status, Unsaved};
use crate::history::{Event, Filter, Hit, PastFinding, Token};
use crate::undo::Coverage;
use crate::{Call, CoverageState, FileKind, Problem, ProblemKind, Result, paths};

thread_local! {
    static HOST: RefCell<Host> = RefCell::new(Host::new());
}

pub(super) fn with_host<T>(host: Host, code: impl FnOnce() -> T) -> T {
    let outer = HOST.replace(host);
    let answer = code();
    HOST.set(outer);
    answer
}

pub(super) fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn from_history<T>(answer: impl FnOnce(&Host) -> Result<T>) -> Result<T> {
    HOST.with_borrow(|host| host.history_problem.clone().map_or_else(|| answer(host), Err))
}

fn from_files<T>(answer: impl FnOnce(&Host) -> Result<T>) -> Result<T> {
    HOST.with_borrow(|host| host.files_problem.clone().map_or_else(|| answer(host), Err))
}

fn not_found(what: &str) -> Problem {
    Problem::new(ProblemKind::NotFound, format!("{what} does not exist"))
}

pub fn log(message: &str) {
    eprintln!("{message}");
}

pub fn input() -> String {
    HOST.with_borrow(|host| host.input.clone())
}

pub fn changes() -> Vec<Change> {
    HOST.with_borrow(|host| host.changes.clone())
}

pub fn attribute(name: &str) -> Option<String> {
    HOST.with_borrow(|host| host.attributes.get(name).cloned())
}

pub fn guarded_paths() -> Vec<GuardedPath> {
    HOST.with_borrow(|host| host.guarded_paths.clone())
}

fn has(past: &Past, name: &str, value: &str) -> bool {
    match name {
        "kind" => past.event.kind.as_str() == value,
        "agent" => past.event.agent == value,
        "outcome" => past.event.outcome.as_str() == value,
        "action" => past.call.effects.iter().any(|effect| effect.action.as_str() == value),
        "program" => past.call.commands_of(value).next().is_some(),
        "changed" => past.call.path_changes().any(|effect| effect.covers(value)),
        "rule" => past.findings.iter().any(|finding| finding.rule == value),
        "after" => value.parse().is_ok_and(|number: u32| past.event.number > number),
        "order" => true,
        _ => panic!("the stand-in does not know the filter `{name}`"),
    }
}

fn matching<'a>(host: &'a Host, Filter(terms): &'a Filter) -> impl Iterator<Item = &'a Past> {
    let passes = |past: &&Past| terms.0.iter().all(|(name, _)| terms.all(name).any(|value| has(past, name, value)));
    let mut events: Vec<_> = host.history.iter().filter(passes).collect();
    if terms.get("order") != Some("oldest") {
        events.reverse();
    }
    events.into_iter()
}

pub fn events(filter: &Filter, before: Option<u32>, limit: u32) -> Result<Vec<Event>> {
    from_history(|host| {
        let earlier = matching(host, filter).filter(|past| before.is_none_or(|before| past.event.number < before));
        Ok(earlier.take(limit as usize).map(|past| past.event.clone()).collect())
    })
}

pub fn proposed_digest() -> u64 {
    HOST.with_borrow(|host| host.proposed_digest)
}

fn past(number: u32) -> Result<Past> {
    let found = |host: &Host| host.history.iter().find(|past| past.event.number == number).cloned();
    from_history(|host| found(host).ok_or_else(|| not_found("the event")))
}

pub fn call_of(number: u32) -> Result<Call> {
    Ok(past(number)?.call)
}

pub fn input_of(number: u32) -> Result<String> {
    Ok(past(number)?.input)
}

pub fn text_of(number: u32) -> Result<String> {
    Ok(past(number)?.text)
}

pub fn findings_of(number: u32) -> Result<Vec<PastFinding>> {
    Ok(past(number)?.findings)
}

pub fn tokens(text: &str) -> Vec<Token> {
    HOST.with_borrow(|host| host.tokens.iter().filter(|token| text.contains(&token.value)).cloned().collect())
}

pub use find_text as find_token;

pub fn find_text(text: &str, filter: &Filter, limit: u32) -> Result<Vec<Hit>> {
    let hit = |past: &Past| {
        past.text.to_ascii_lowercase().match_indices(&text.to_ascii_lowercase()).find_map(|(start, _)| {
            let (before, rest) = past.text.split_at(start);
            let (matched, after) = rest.split_at(text.len());
            let whole = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
            let event = past.event.clone();
            whole.then(|| Hit { event, before: before.into(), matched: matched.into(), after: after.into() })
        })
    };
    from_history(|host| Ok(matching(host, filter).filter_map(hit).take(limit as usize).collect()))
}

pub fn roots() -> Result<Vec<String>> {
    from_files(|_| Ok(vec![ROOT.into()]))
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    from_files(|host| host.files.get(&paths::join(ROOT, path)).cloned().ok_or_else(|| not_found(path)))
}

pub fn read_range(path: &str, offset: u64, length: u32) -> Result<Vec<u8>> {
    Ok(read(path)?.into_iter().skip(offset as usize).take(length as usize).collect())
}

pub fn list(path: &str) -> Result<Vec<Entry>> {
    let folder = if path == "." { ROOT.into() } else { paths::join(ROOT, path) };
    let entry = |(file, content): (&String, &Vec<u8>)| {
        let (name, kind, size) = match paths::relative(file, &folder)?.split_once('/') {
            Some((name, _)) => (name, FileKind::Folder, 0),
            None => (paths::name(file), FileKind::File, content.len() as u64),
        };
        Some((name.to_owned(), Entry { name: name.into(), kind, size, modified: 0 }))
    };
    let entries: BTreeMap<_, _> = from_files(|host| Ok(host.files.iter().filter_map(entry).collect()))?;
    if entries.is_empty() && folder != ROOT { Err(not_found(path)) } else { Ok(entries.into_values().collect()) }
}

pub fn names(path: &str, limit: u32) -> Result<Vec<(String, FileKind)>> {
    let entries = list(path)?;
    if entries.len() > limit as usize {
        return Err(Problem::new(ProblemKind::TooLarge, format!("{path} has more than {limit} entries")));
    }
    Ok(entries.into_iter().map(|entry| (entry.name, entry.kind)).collect())
}

pub fn stat(path: &str) -> Result<Entry> {
    let absolute = paths::join(ROOT, path);
    let siblings = list(paths::parent(&absolute).unwrap_or("/"))?;
    siblings.into_iter().find(|entry| entry.name == paths::name(&absolute)).ok_or_else(|| not_found(path))
}

pub fn digest(path: &str) -> Result<String> {
    Ok(hex::encode(Sha256::digest(read(path)?)))
}

pub fn fingerprints(folder: &str, paths: &[(String, Option<u64>)]) -> Result<Vec<Result<Fingerprint>>> {
    let fingerprint = |(path, length): &(String, Option<u64>)| {
        let path = paths::join(folder, path);
        let Entry { kind, size, modified, .. } = stat(&path)?;
        let digest = match kind {
            FileKind::File => hex::encode(Sha256::digest(read_range(&path, 0, length.unwrap_or(size) as u32)?)),
            _ => String::new(),
        };
        Ok(Fingerprint { kind, size, changed: modified, digest })
    };
    from_files(|_| Ok(paths.iter().map(fingerprint).collect()))
}

pub fn status_of(path: &str) -> Result<Option<Status>> {
    from_files(|host| Ok(host.statuses.get(path).cloned()))
}

pub fn staged_paths(_folder: &str) -> Result<Vec<String>> {
    from_files(|host| Ok(host.staged.clone()))
}

pub fn unsaved(path: &str) -> Result<Option<Vec<Unsaved>>> {
    let below =
        |entries: &Vec<Unsaved>| entries.iter().filter(|entry| paths::within(&entry.path, path)).cloned().collect();
    from_files(|host| Ok(host.unsaved.as_ref().map(below)))
}

pub fn branches(_folder: &str) -> Result<Option<Branches>> {
    from_files(|host| Ok(host.branches.clone()))
}

pub fn remotes(_folder: &str) -> Result<Vec<(String, String)>> {
    from_files(|host| Ok(host.remotes.clone()))
}

pub fn head(_folder: &str) -> Result<Option<Commit>> {
    from_files(|host| Ok(host.commits.last().map(|(commit, _)| commit.clone())))
}

pub fn committed_content(path: &str) -> Result<Option<Vec<u8>>> {
    from_files(|host| Ok(host.commits.iter().rev().find_map(|(_, files)| files.get(path)).cloned()))
}

pub fn commits_to_push(_folder: &str, _remote: &str, _revision: &str) -> Result<Vec<Commit>> {
    from_files(|host| Ok(host.commits.iter().skip(host.pushed).rev().map(|(commit, _)| commit.clone()).collect()))
}

pub fn paths_of_commit(_folder: &str, id: &str) -> Result<Vec<String>> {
    from_files(|host| {
        let (_, files) = host.commits.iter().find(|(commit, _)| commit.id == id).ok_or_else(|| not_found(id))?;
        Ok(files.keys().cloned().collect())
    })
}

pub fn coverage_of(path: &str) -> Result<Coverage> {
    let off = || Coverage { state: CoverageState::Off, ..Coverage::default() };
    from_files(|host| Ok(paths::ancestors(path).find_map(|path| host.coverage.get(path).cloned()).unwrap_or_else(off)))
}

pub fn has_only_agent_edits(path: &str) -> Result<bool> {
    from_files(|host| Ok(host.edited_by_agent.iter().any(|edited| edited == path)))
}
