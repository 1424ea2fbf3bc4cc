//! What policies may learn about the disk.

pub mod files;
mod git;
mod guarded;

pub use files::Files;
pub use git::Git;
pub use guarded::{GuardedPath, Role, guarded_paths};
