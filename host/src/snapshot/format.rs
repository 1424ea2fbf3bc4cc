//! What the store keeps, as JSON. `docs/undo.md` describes it, and `tests/fixtures/undo-1` holds a sample.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::SaveScope;

/// The version of everything in the store. A later release reads every earlier one.
pub(super) const FORMAT: u32 = 1;

/// What was saved before one call, or before one undo.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedCall {
    pub format: u32,
    /// The call's decision id.
    pub id: String,
    /// Milliseconds since 1970.
    pub time: u64,
    #[serde(with = "raw_path")]
    pub root: PathBuf,
    pub session: String,
    /// The call in a line, with secrets masked.
    pub summary: String,
    /// The person was asked, so the call may never have run.
    pub asked: bool,
    /// The call has git put unsaved files away, so it is no surprise that they go.
    pub stashes: bool,
    /// For an undo: the record that it restored from.
    pub undoes: Option<String>,
    /// For an undo: it was limited to some paths.
    pub partial: bool,
    pub scopes: Vec<SaveScope>,
    pub repositories: Vec<SavedRepository>,
    pub orphans: Vec<Orphan>,
    /// Once the event after the call was seen, only those that may have left the index.
    pub staged: Vec<StagedVersion>,
    /// The objects that hold its [`SavedEntry`]s, in order of path.
    pub entries: Vec<String>,
    /// Set once the event after the call was seen.
    pub after: Option<After>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct After {
    pub time: u64,
    /// The object that holds the call's [`PathChange`]s, if it made any.
    pub changes: Option<String>,
}

/// A work tree whose committed files were left to git.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedRepository {
    #[serde(with = "raw_path")]
    pub top: PathBuf,
    pub head: Option<String>,
}

/// A commit that the call takes a ref away from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Orphan {
    #[serde(with = "raw_path")]
    pub repository: PathBuf,
    /// `refs/stash`, another ref in full, or `HEAD` where no branch is checked out.
    pub reference: String,
    pub tip: String,
    /// How many commits no other ref would hold, if that is known.
    pub unpushed: Option<u32>,
}

/// A version of a file that only git's index has. Its blob stays in the repository until `git gc` removes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StagedVersion {
    pub repository: SavedRepository,
    #[serde(with = "raw_path")]
    pub path: PathBuf,
    pub mode: u32,
    pub blob: String,
}

/// One path before the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedEntry {
    #[serde(with = "raw_path")]
    pub path: PathBuf,
    pub origin: FileOrigin,
    pub node: SavedNode,
    /// While the file has this stamp, it is as `node` says. None if it could have changed again within the same tick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<FileStamp>,
}

/// The inode, the size, and the times of the last write and the last status change in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileStamp(pub u64, pub u64, pub i64, pub i64);

/// One path that the call changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PathChange {
    #[serde(with = "raw_path")]
    pub path: PathBuf,
    pub before: SavedNode,
    pub after: SavedNode,
}

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SavedNode {
    Absent,
    File {
        digest: String,
        size: u64,
        mode: u32,
    },
    Link(#[serde(with = "raw_path")] PathBuf),
    Folder {
        mode: u32,
    },
    /// Whatever this work tree's commit has there.
    Committed(SavedRepository),
    /// Not known, and for a folder neither is all that lies below it.
    Skipped(SkipReason),
}

impl SavedNode {
    pub fn digest(&self) -> Option<&str> {
        if let Self::File { digest, .. } = self { Some(digest) } else { None }
    }

    /// Whether the store can put back what it holds.
    pub fn is_copy(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Link(_))
    }

    /// Why there is no copy of something that the person could miss.
    pub fn gap(&self) -> Option<SkipReason> {
        match self {
            Self::Skipped(SkipReason::Output | SkipReason::Special) => None,
            Self::Skipped(reason) => Some(*reason),
            _ => None,
        }
    }
}

/// What a file is to git, in the order in which files are copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FileOrigin {
    Changed,
    Untracked,
    Ignored,
    /// In a repository that the call deletes with its history.
    Committed,
    /// Named like output, or in a scratch folder.
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SkipReason {
    TooLarge,
    TooMany,
    NoRoom,
    OutOfTime,
    DiskFull,
    Unreadable,
    Unwritable,
    Home,
    Output,
    Special,
}

impl SkipReason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::TooLarge => "larger than `undo.max_file_mb`",
            Self::TooMany => "too many files",
            Self::NoRoom => "more than one call's share of `undo.max_store_mb`",
            Self::OutOfTime => "not reached within `undo.max_time_ms`",
            Self::DiskFull => "the store's disk is full",
            Self::Unreadable => "it cannot be read",
            Self::Unwritable => "the store cannot be written",
            Self::Home => "the home and system folders are never saved whole",
            Self::Output => "large output or scratch",
            Self::Special => "a FIFO, socket or device",
        }
    }
}

/// A path as text, or as an array of bytes where it is not UTF-8.
pub(super) mod raw_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::base::platform;

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        let bytes = platform::path_bytes(path.as_os_str());
        match str::from_utf8(&bytes) {
            Ok(text) => out.serialize_str(text),
            Err(_) => out.serialize_bytes(&bytes),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<PathBuf, D::Error> {
        let bytes = match Written::deserialize(input)? {
            Written::Text(text) => text.into_bytes(),
            Written::Bytes(bytes) => bytes,
        };
        Ok(platform::path_from_bytes(bytes.into()).into_owned())
    }
}
