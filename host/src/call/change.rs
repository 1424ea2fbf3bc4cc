//! Files before and after a call, computed without touching the disk.

use std::io::ErrorKind;
use std::path::Path;

use super::{Call, Edit, Operation, Replacement, Request, Site};
use crate::disk;

/// Bytes. A file that is larger, before or after, is unknown.
pub const FILE_LIMIT: usize = 4 << 20;

/// `wit/details.wit` documents these.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Absent,
    Text(String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub before: Content,
    pub after: Content,
    pub replacements: Vec<(String, String)>,
}

/// Each file that the call would write.
pub fn changes(request: &Request, _call: &Call, site: &Site) -> Vec<Change> {
    let mut files = Files { site, changes: Vec::new() };
    if let Operation::Change { edits } = &request.operation {
        edits.iter().for_each(|edit| files.apply(edit, &request.cwd));
    }
    files.changes
}

/// The files as the edits so far leave them.
struct Files<'a> {
    site: &'a Site,
    changes: Vec<Change>,
}

impl Files<'_> {
    fn apply(&mut self, edit: &Edit, cwd: &str) {
        let mut change = self.take(self.site.path(cwd, edit.path()).resolved);
        change.replacements.extend(edit.replacements());
        change.after = match edit {
            Edit::Write { content, .. } if content.len() <= FILE_LIMIT => Content::Text(content.clone()),
            Edit::Replace { replacements, .. } => {
                replacements.iter().try_fold(change.after, replace).unwrap_or(Content::Unknown)
            }
            Edit::Write { .. } | Edit::Unknown { .. } => Content::Unknown,
        };
        self.changes.push(change);
    }

    fn take(&mut self, path: String) -> Change {
        if let Some(earlier) = self.changes.iter().position(|change| change.path == path) {
            return self.changes.remove(earlier);
        }
        let before = if self.site.live { read(&path) } else { Content::Unknown };
        Change { path, after: before.clone(), before, replacements: Vec::new() }
    }
}

fn read(path: &str) -> Content {
    match disk::read_limited(Path::new(path), FILE_LIMIT as u64) {
        Ok(bytes) => String::from_utf8(bytes).map_or(Content::Unknown, Content::Text),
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
    let (old, new) = (fitted(old), fitted(new));
    let matches = text.matches(&old).count();
    let size = (text.len() - matches * old.len()).saturating_add(matches.saturating_mul(new.len()));
    let accepted = old != new && (matches == 1 || (*all && matches > 1));
    (accepted && size <= FILE_LIMIT).then(|| Content::Text(text.replace(&old, &new)))
}
