//! The paths that the guard itself depends on.

use std::path::PathBuf;

use crate::call::Site;
use crate::dirs::Dirs;
use crate::vocabulary;

vocabulary! {
    pub enum Role {
        Config = "config",
        State = "state",
        Cache = "cache",
        Binary = "binary",
        Registration = "registration",
        Transcript = "transcript",
    }
}

/// `wit/details.wit` documents each field.
#[derive(Clone, Debug, PartialEq)]
pub struct GuardedPath {
    pub path: PathBuf,
    pub tree: bool,
    pub role: Role,
    pub keys: &'static [&'static str],
}

/// hookrein's own paths, the chain's `components`, and those of every client.
pub fn guarded_paths(_site: &Site, _dirs: &Dirs, _components: &[PathBuf]) -> Vec<GuardedPath> {
    Vec::new()
}
