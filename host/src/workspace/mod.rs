//! What policies may learn about the disk.

pub mod files;
mod git;
mod guarded;
mod hook_scripts;

pub(crate) use crate::git::{GitState, is_work_tree};
#[doc(hidden)]
pub use crate::released::workspace::*;
pub use files::Files;
pub(crate) use git::unsaved_work;
pub use git::{Branches, Git, GitStatus, Unsaved};
pub use guarded::guarded_paths;
pub(crate) use guarded::guarded_paths_near;
