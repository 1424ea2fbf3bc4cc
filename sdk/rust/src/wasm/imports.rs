//! The real host. `testing::imports` has the same functions.

pub use super::bindings::hookrein::policy::details::{attribute, input};
pub use super::bindings::hookrein::policy::diagnostics::log;
pub use super::bindings::hookrein::policy::history::proposed_digest;
use super::bindings::hookrein::policy::{details, files, git, history, types, undo};
use super::convert::{each, word};
use crate::details::{Change, GuardedPath};
use crate::files::{Entry, Fingerprint};
use crate::git::{Branches, Commit, Status, Unsaved};
use crate::history::{Event, Filter, Hit, PastFinding, Token};
use crate::undo::Coverage;
use crate::{Call, FileKind, Result};

fn terms(filter: &Filter) -> Vec<types::Attribute> {
    filter.0.0.iter().map(|(name, value)| types::Attribute { name: name.clone(), value: value.clone() }).collect()
}

pub fn changes() -> Vec<Change> {
    each(details::changes())
}

pub fn guarded_paths() -> Vec<GuardedPath> {
    each(details::guarded_paths())
}

pub fn events(filter: &Filter, before: Option<u32>, limit: u32) -> Result<Vec<Event>> {
    Ok(each(history::events(&terms(filter), before, limit)?))
}

pub fn call_of(number: u32) -> Result<Call> {
    Ok(history::call_of(number)?.into())
}

pub fn input_of(number: u32) -> Result<String> {
    Ok(history::input_of(number)?)
}

pub fn text_of(number: u32) -> Result<String> {
    Ok(history::text_of(number)?)
}

pub fn findings_of(number: u32) -> Result<Vec<PastFinding>> {
    Ok(each(history::findings_of(number)?))
}

pub fn tokens(text: &str) -> Vec<Token> {
    each(history::tokens(text))
}

pub fn find_token(value: &str, filter: &Filter, limit: u32) -> Result<Vec<Hit>> {
    Ok(each(history::find_token(value, &terms(filter), limit)?))
}

pub fn find_text(text: &str, filter: &Filter, limit: u32) -> Result<Vec<Hit>> {
    Ok(each(history::find_text(text, &terms(filter), limit)?))
}

pub fn roots() -> Result<Vec<String>> {
    Ok(files::roots()?)
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    Ok(files::read(path)?)
}

pub fn read_range(path: &str, offset: u64, length: u32) -> Result<Vec<u8>> {
    Ok(files::read_range(path, offset, length)?)
}

pub fn list(path: &str) -> Result<Vec<Entry>> {
    Ok(each(files::list(path)?))
}

pub fn names(path: &str, limit: u32) -> Result<Vec<(String, FileKind)>> {
    Ok(files::names(path, limit)?.into_iter().map(|(name, kind)| (name, word(kind))).collect())
}

pub fn stat(path: &str) -> Result<Entry> {
    Ok(files::stat(path)?.into())
}

pub fn digest(path: &str) -> Result<String> {
    Ok(files::digest(path)?)
}

pub fn fingerprints(folder: &str, paths: &[(String, Option<u64>)]) -> Result<Vec<Result<Fingerprint>>> {
    Ok(files::fingerprints(folder, paths)?.into_iter().map(|answer| Ok(answer?.into())).collect())
}

pub fn status_of(path: &str) -> Result<Option<Status>> {
    Ok(git::status_of(path)?.map(Into::into))
}

pub fn staged_paths(folder: &str) -> Result<Vec<String>> {
    Ok(git::staged_paths(folder)?)
}

pub fn unsaved(path: &str) -> Result<Option<Vec<Unsaved>>> {
    Ok(git::unsaved(path)?.map(each))
}

pub fn branches(folder: &str) -> Result<Option<Branches>> {
    Ok(git::branches(folder)?.map(Into::into))
}

pub fn remotes(folder: &str) -> Result<Vec<(String, String)>> {
    Ok(git::remotes(folder)?)
}

pub fn head(folder: &str) -> Result<Option<Commit>> {
    Ok(git::head(folder)?.map(Into::into))
}

pub fn committed_content(path: &str) -> Result<Option<Vec<u8>>> {
    Ok(git::committed_content(path)?)
}

pub fn commits_to_push(folder: &str, remote: &str, revision: &str) -> Result<Vec<Commit>> {
    Ok(each(git::commits_to_push(folder, remote, revision)?))
}

pub fn paths_of_commit(folder: &str, id: &str) -> Result<Vec<String>> {
    Ok(git::paths_of_commit(folder, id)?)
}

pub fn coverage_of(path: &str) -> Result<Coverage> {
    Ok(undo::coverage_of(path)?.into())
}

pub fn has_only_agent_edits(path: &str) -> Result<bool> {
    Ok(undo::has_only_agent_edits(path)?)
}
