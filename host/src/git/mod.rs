//! Reads git repositories. It never runs git, which would run whatever programs a repository's config names, and it
//! never writes.

mod allowance;
mod ancestry;
mod commits;
mod config;
mod ignores;
mod index;
mod nested;
mod overwrites;
mod refs;
mod reftable;
mod remotes;
mod repository;
mod revision;
mod scan;
mod sparse;
#[cfg(test)]
pub(crate) mod tests;
mod tracked;

pub(crate) use allowance::Allowance;
pub use commits::CommitInfo;
pub(crate) use config::{Config, expires_early};
pub(crate) use gix_index::hash::ObjectId;
pub(crate) use ignores::IGNORE_FILE_LIMIT;
pub(crate) use remotes::{remote_name, without_user};
pub(crate) use repository::{Repository, is_work_tree, work_tree_of};
pub use scan::GitState;
pub(crate) use scan::{Depth, scan};
pub(crate) use sparse::left_out_files;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum GitError {
    #[error("{0}")]
    TooLarge(String),
    #[error("cannot read git's {part}: {cause}")]
    Unreadable { part: &'static str, cause: String },
}

type Result<T, E = GitError> = std::result::Result<T, E>;

fn unreadable(part: &'static str, cause: impl std::fmt::Display) -> GitError {
    GitError::Unreadable { part, cause: format!("{cause:#}") }
}
