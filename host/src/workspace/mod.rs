//! What policies may learn about the disk.

pub mod files;
mod git;
mod guarded;

pub use files::Files;
pub use git::{Branches, Git, Status, Unsaved};
pub use guarded::{GuardedPath, Role, guarded_paths};
