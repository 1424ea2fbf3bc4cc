//! Files before and after a call, computed without touching the disk.

use std::io::ErrorKind;
use std::path::Path;

use super::hunks;
use crate::base::disk;
use crate::client;
use crate::git::{ObjectId, Repository};
use crate::model::attribute;
use crate::model::{Action, Call, Edit, Effect, Environment, Operation, Replacement, Request, TargetKind};
use crate::model::{ChangedFile, EarlierContent};
#[doc(hidden)]
pub use crate::released::effects::change::*;

/// Bytes. A file that is larger, before or after, is unknown, unless the call spells out all of it.
pub const FILE_LIMIT: usize = 4 << 20;

/// Files whose text is given after a call.
const CHANGED_LIMIT: usize = 64;

/// `wit/details.wit` documents these.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Absent,
    Text(String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    pub before: Content,
    pub after: Content,
    pub replacements: Vec<(String, String)>,
}

/// Each file that the call would write.
pub fn changes(request: &Request, call: &Call, environment: &Environment) -> Vec<FileChange> {
    let mut files = EditedFiles { environment, changes: Vec::new() };
    if let Operation::Change { edits } = &request.operation {
        edits.iter().for_each(|edit| files.apply(edit, &request.cwd));
    }
    if let Operation::Mcp { server, tool } = &request.operation {
        super::mcp::edits(request, (server, tool), environment).iter().for_each(|edit| files.apply(edit, &request.cwd));
    }
    for command in &call.commands {
        client::edits_by(command).iter().flatten().for_each(|edit| files.apply(edit, &command.cwd));
    }
    call.effects
        .iter()
        .filter(|effect| effect.command.is_some())
        .for_each(|effect| files.write_literally(effect, call));
    files.changes
}

/// The files that a call really changed, as they were and as they are.
pub(crate) fn real_changes(changed: &[ChangedFile], environment: &Environment) -> Vec<FileChange> {
    let mut opened: Option<Repository> = None;
    let mut committed = |top: &Path, commit: &str, path: &str| {
        if opened.as_ref().is_none_or(|repository| repository.top != top) {
            opened = Repository::open(top, Path::new(&environment.home)).ok();
        }
        let (repository, commit) = (opened.as_ref()?, ObjectId::from_hex(commit.as_bytes()).ok()?);
        let found = repository.file_in(commit, &repository.relative(Path::new(path)), FILE_LIMIT as u64).ok()?;
        Some(found.map_or(Content::Absent, as_text))
    };
    let change = |file: &ChangedFile| {
        let before = match &file.earlier {
            EarlierContent::Absent => Content::Absent,
            EarlierContent::Saved(copy) => {
                disk::read_limited(copy, FILE_LIMIT as u64).map_or(Content::Unknown, as_text)
            }
            EarlierContent::Committed { top, commit } => committed(top, commit, &file.path).unwrap_or(Content::Unknown),
            EarlierContent::Text(text) => Content::Text(text.clone()),
            EarlierContent::Unknown => Content::Unknown,
        };
        FileChange { path: file.path.clone(), before, after: read(&file.path), replacements: Vec::new() }
    };
    changed.iter().take(CHANGED_LIMIT).map(change).collect()
}

fn as_text(bytes: Vec<u8>) -> Content {
    String::from_utf8(bytes).map_or(Content::Unknown, Content::Text)
}

/// The files as the edits so far leave them.
struct EditedFiles<'a> {
    environment: &'a Environment,
    changes: Vec<FileChange>,
}

impl EditedFiles<'_> {
    fn apply(&mut self, edit: &Edit, cwd: &str) {
        let mut change = self.take(edit.target(cwd, self.environment).resolved);
        change.replacements.extend(edit.replacements());
        let after = match (edit, std::mem::replace(&mut change.after, Content::Absent)) {
            (Edit::Write { content, .. }, _) => Some(Content::Text(content.clone())),
            (Edit::Replace { replacements, .. }, file) => replacements.iter().try_fold(file, replace),
            (Edit::Patch { hunks, .. }, Content::Text(text)) => hunks::apply(&text, hunks).map(Content::Text),
            (Edit::Delete { .. }, _) => Some(Content::Absent),
            (Edit::Patch { .. } | Edit::Unknown { .. }, _) => None,
        };
        if let Edit::Patch { to: Some(to), .. } = edit {
            let replacements = std::mem::take(&mut change.replacements);
            self.changes.push(change);
            change = FileChange { replacements, ..self.take(self.environment.path(cwd, to).resolved) };
        }
        // A whole file's text comes with the call, so the payload's limit bounds it.
        let is_given = matches!(edit, Edit::Write { .. });
        let too_large = |after: &Content| !is_given && matches!(after, Content::Text(text) if text.len() > FILE_LIMIT);
        change.after = after.filter(|after| !too_large(after)).unwrap_or(Content::Unknown);
        self.changes.push(change);
    }

    /// A shell line that writes or appends known text. With a second change to the file, the result would depend on
    /// which commands run.
    fn write_literally(&mut self, effect: &Effect, call: &Call) {
        let path = &effect.target.resolved;
        let writes = matches!(effect.action, Action::Create | Action::Modify) && effect.target.kind == TargetKind::Path;
        let is_whole = effect.certain && !effect.tree && effect.attribute(attribute::PARTIAL).is_none();
        let Some(data) = effect.attribute(attribute::DATA).filter(|_| writes && is_whole) else { return };
        let changing =
            call.effects.iter().filter(|other| other.action.changes_target() && other.action != Action::Chmod);
        let is_alone = changing.filter(|other| other.target.resolved == *path).count() == 1;
        if !is_alone || self.changes.iter().any(|change| change.path == *path) {
            return;
        }
        let mut change = self.take(path.clone());
        change.after = match (change.after, effect.attribute(attribute::APPEND)) {
            (Content::Text(text), Some(_)) => Content::Text(text + data),
            (Content::Unknown, Some(_)) => Content::Unknown,
            _ => Content::Text(data.into()),
        };
        self.changes.push(change);
    }

    fn take(&mut self, path: String) -> FileChange {
        if let Some(earlier) = self.changes.iter().position(|change| change.path == path) {
            return self.changes.remove(earlier);
        }
        let before = if self.environment.live { read(&path) } else { Content::Unknown };
        FileChange { path, after: before.clone(), before, replacements: Vec::new() }
    }
}

fn read(path: &str) -> Content {
    match disk::read_limited(Path::new(path), FILE_LIMIT as u64) {
        Ok(bytes) => as_text(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => Content::Absent,
        Err(_) => Content::Unknown,
    }
}

/// None where the client would reject the replacement.
fn replace(file: Content, Replacement { old, new, all }: &Replacement) -> Option<Content> {
    let text = match file {
        Content::Text(text) => text,
        Content::Absent => String::new(),
        Content::Unknown => return None,
    };
    if old.is_empty() {
        // Replacing nothing is how these tools fill a new file.
        return text.is_empty().then(|| Content::Text(new.clone()));
    }
    // Clients match whatever the line ends, and keep those of the file.
    let crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let fitted = |part: &str| if crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.to_owned() };
    // A file with both kinds of line end may hold the passage just as it was given.
    let (old, new) = match fitted(old) {
        fitting if text.contains(&fitting) => (fitting, fitted(new)),
        _ => (old.clone(), new.clone()),
    };
    let matches = text.matches(&old).count();
    let size = (text.len() - matches * old.len()).saturating_add(matches.saturating_mul(new.len()));
    let accepted = old != new && (matches == 1 || (*all && matches > 1));
    (accepted && size <= FILE_LIMIT).then(|| Content::Text(text.replace(&old, &new)))
}
