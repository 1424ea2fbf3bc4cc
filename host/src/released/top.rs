//! Modules that stood at the top of the crate.

pub use crate::base::{clock, dirs, disk, text, tokens};
#[cfg(feature = "runtime")]
pub use crate::log::waiver;

pub mod call {
    pub use crate::base::paths::normalise as tidy;
    pub use crate::effects::{change, understand};
    pub use crate::model::{
        Action, Agent, Attributes, Call, Command, Dialect, Disk, Edit, Effect, Environment as Site, Hunk,
        HunkLine as Line, Kind, Node, Operation, Replacement, Request, Target, TargetKind,
    };

    pub fn is_within(path: &str, folder: &str) -> bool {
        !path.is_empty() && crate::base::paths::within(path, folder)
    }
}

pub mod managed {
    pub use crate::config::{Controls, Pinned, WrittenPinned, parse_config};
    #[cfg(feature = "runtime")]
    pub use crate::deploy::{compile_store, create_store, exposed_paths, is_root, prepare_store};
}

pub mod problem {
    pub use crate::model::{Problem, ProblemKind};
}
