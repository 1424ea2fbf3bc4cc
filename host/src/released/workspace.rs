pub use crate::model::{GuardedPath, Role};
pub use crate::workspace::GitStatus as Status;

pub mod files {
    pub use crate::workspace::files::FolderEntry as Entry;
}
