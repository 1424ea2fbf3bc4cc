//! Where hookrein keeps things.

use std::env;
use std::path::{Path, PathBuf};

/// The administrator's config. No variable moves it, or a user could step out from under it.
pub const MANAGED_CONFIG_DIR: &str = "/etc/hookrein";

/// Compiled components and bundles of the managed layer, which only root can write.
pub const MANAGED_STORE_DIR: &str = "/var/lib/hookrein";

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
        let home = env::home_dir().filter(|home| home.is_absolute()).unwrap_or_else(|| "/dev/null".into());
        Self::under(home, |variable| env::var_os(variable))
    }

    /// The folders of this home, where `lookup` gives the variables that move them.
    pub fn under(home: PathBuf, lookup: impl Fn(&str) -> Option<std::ffi::OsString>) -> Self {
        let under = |variable: &str, default: &str| {
            let base = lookup(variable).map(PathBuf::from).filter(|base| base.is_absolute());
            base.unwrap_or_else(|| home.join(default)).join("hookrein")
        };
        Self {
            config: under("XDG_CONFIG_HOME", ".config"),
            state: under("XDG_STATE_HOME", ".local/state"),
            cache: under("XDG_CACHE_HOME", ".cache"),
            home,
        }
    }
}

/// The nearest folder at or above `cwd` with a `.git`, else `cwd`.
pub fn project_root(cwd: &Path) -> &Path {
    cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd)
}

/// The project that a command typed in the current folder is about, through symlinks.
pub fn current_project() -> std::io::Result<PathBuf> {
    Ok(project_root(&env::current_dir()?).to_owned())
}
