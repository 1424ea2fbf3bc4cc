//! A file that a call really changed.

use std::path::PathBuf;

use super::Action;

#[derive(Clone, Debug, PartialEq)]
pub struct ChangedFile {
    pub path: String,
    /// `Create`, `Modify` or `Delete`.
    pub action: Action,
    pub earlier: EarlierContent,
}

/// Where to find what a file held before the call. It is read only if a policy asks.
#[derive(Clone, Debug, PartialEq)]
pub enum EarlierContent {
    Absent,
    /// In this copy.
    Saved(PathBuf),
    /// At the same path in a commit of the work tree with this top.
    Committed {
        top: PathBuf,
        commit: String,
    },
    Text(String),
    Unknown,
}
