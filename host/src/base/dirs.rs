//! Where hookrein keeps things.

use std::env;
use std::path::PathBuf;

use super::platform;
#[doc(hidden)]
pub use crate::released::base::dirs::*;

/// The administrator's config. No variable moves it, or a user could step out from under it.
pub const MANAGED_CONFIG_DIR: &str = platform::MANAGED_CONFIG_DIR;

/// Compiled components and bundles of the managed layer, which only root can write.
pub const MANAGED_STORE_DIR: &str = platform::MANAGED_STORE_DIR;

/// A project's config and locks, in its root.
pub const PROJECT_DIR: &str = ".hookrein";

/// The folders of the person who runs hookrein. They need not exist or be writable.
#[derive(Clone, Debug, Default)]
pub struct Dirs {
    pub home: PathBuf,
    pub config: PathBuf,
    /// Journals, the decision log, trust records and waivers.
    pub state: PathBuf,
    /// Compiled components and whatever else can be made again.
    pub cache: PathBuf,
}

impl Dirs {
    pub fn from_env() -> Self {
        // With no home, every folder falls under a path that cannot be created, so nothing lands in the cwd.
        let home = env::home_dir().filter(|home| home.is_absolute()).unwrap_or_else(|| platform::NO_HOME.into());
        Self::under(home, |variable| env::var_os(variable))
    }

    /// The folders of this home, where `lookup` gives the variables that move them.
    pub fn under(home: PathBuf, lookup: impl Fn(&str) -> Option<std::ffi::OsString>) -> Self {
        let folder = |variable: &str| lookup(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let moved =
            |variable, usual| platform::plain_path(folder(variable).map_or(usual, |base| base.join("hookrein")));
        let [config, state, cache] = platform::user_folders(&home, folder);
        Self {
            config: moved("XDG_CONFIG_HOME", config),
            state: moved("XDG_STATE_HOME", state),
            cache: moved("XDG_CACHE_HOME", cache),
            home: platform::plain_path(home),
        }
    }
}
