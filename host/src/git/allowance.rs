//! Bounds the work of reading a repository. Past a bound there is an error or a file counts as changed, so that no
//! limit makes work look saved.

use std::time::Instant;

use super::{GitError, Result};

/// Files, folders and tree entries looked at for one question.
const ENTRY_LIMIT: usize = 300_000;

/// Bytes hashed for one question. Past it, a file whose metadata has changed counts as changed.
const HASH_LIMIT: u64 = 64 << 20;

/// Levels of folders.
const DEPTH_LIMIT: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    entry_limit: usize,
    entries: usize,
    hashed: u64,
    deadline: Option<Instant>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self::of_entries(ENTRY_LIMIT)
    }
}

impl Allowance {
    pub(crate) fn of_entries(entry_limit: usize) -> Self {
        Self { entry_limit, entries: 0, hashed: 0, deadline: None }
    }

    /// Any number of entries, but only until then.
    pub(crate) fn until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::of_entries(usize::MAX) }
    }

    pub(crate) fn entries_spent(&self) -> usize {
        self.entries
    }

    pub(crate) fn bytes_hashed(&self) -> u64 {
        self.hashed
    }

    /// Counts entries that lie `depth` folders down.
    pub(crate) fn spend(&mut self, entries: usize, depth: usize) -> Result<()> {
        if entries > self.entry_limit - self.entries {
            return Err(GitError::TooLarge(format!("git status covers at most {} files", self.entry_limit)));
        }
        if depth > DEPTH_LIMIT {
            return Err(GitError::TooLarge(format!("git status goes at most {DEPTH_LIMIT} folders deep")));
        }
        self.entries += entries;
        self.check_deadline()
    }

    pub(super) fn check_deadline(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() > deadline => Err(GitError::TooLarge("git status took too long".into())),
            _ => Ok(()),
        }
    }

    /// Counts a file that is to be hashed, unless it is too large for what is left.
    pub(super) fn may_hash(&mut self, bytes: u64) -> bool {
        let fits = bytes <= HASH_LIMIT - self.hashed && self.check_deadline().is_ok();
        if fits {
            self.hashed += bytes;
        }
        fits
    }
}
