//! What `hookrein undo` could bring back after the proposed call. It needs [`Need::Files`](crate::Need::Files).
//!
//! In a recording every answer is the problem `Unavailable`.

use crate::{CoverageState, Result, host};

/// What would become of the files at or below a path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    pub state: CoverageState,
    /// The files that would be copied. Past a cap, those that were seen so far.
    pub files: u32,
    /// Their size.
    pub bytes: u64,
    /// Unless it is covered: why, in words for a person.
    pub reason: String,
}

/// The path is absolute, and lies at or below a path that the call puts at risk.
///
/// The answer `Covered` binds the host: if the copy then fails, the call gets an ask. So ask only where the answer
/// decides your finding.
pub fn coverage_of(path: &str) -> Result<Coverage> {
    host::coverage_of(path)
}

/// Whether every uncommitted change of this file was made by the session's calls. False if that is not known.
pub fn has_only_agent_edits(path: &str) -> Result<bool> {
    host::has_only_agent_edits(path)
}
