//! The paths that the guard depends on.

use std::cell::OnceCell;

use hookrein_sdk::details::{self, GuardedPath};
use hookrein_sdk::{Role, paths};

/// A project's config and locks. They count in any folder, since locks are found from each target upward.
pub const PROJECT_FOLDER: &str = ".hookrein";

/// The host is asked only once a call could touch one.
#[derive(Default)]
pub struct Guarded(OnceCell<Vec<GuardedPath>>);

impl Guarded {
    pub fn paths(&self) -> &[GuardedPath] {
        self.0.get_or_init(details::guarded_paths)
    }

    pub fn is_binary(&self, path: &str) -> bool {
        self.paths().iter().any(|guarded| guarded.role == Role::Binary && guarded.path == path)
    }

    /// The entry that this path is, or lies in.
    pub fn holding(&self, path: &str) -> Option<GuardedPath> {
        let holds = |guarded: &&GuardedPath| {
            paths::relative(path, &guarded.path).is_some_and(|rest| rest.is_empty() || guarded.tree)
        };
        let project = || paths::ancestors(path).find(|folder| paths::name(folder) == PROJECT_FOLDER);
        let entry = |path: &str| GuardedPath { path: path.into(), tree: true, role: Role::Config, keys: Vec::new() };
        self.paths().iter().find(holds).cloned().or_else(|| project().map(entry))
    }
}
