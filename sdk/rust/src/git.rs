//! What git knows of the call's targets. It needs [`Need::Files`](crate::Need::Files). A path is absolute.

use crate::{Result, host};

/// What lies at or below a path. All are false if nothing is there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// The top folder of the work tree.
    pub repository: String,
    /// Tracked files that are as they were committed.
    pub clean: bool,
    /// Tracked files with changes that are not committed.
    pub dirty: bool,
    pub untracked: bool,
    /// The path itself is ignored, or something below it is. For a path that does not exist: it would be.
    pub ignored: bool,
}

/// The status of a target of the call, or of a path under the project root. None outside a repository.
pub fn status_of(path: &str) -> Result<Option<Status>> {
    host::status_of(path)
}

/// The absolute paths that a commit made in this folder would record.
pub fn staged_paths(folder: &str) -> Result<Vec<String>> {
    host::staged_paths(folder)
}
