//! Which file a client is told to run. A hook whose binary has gone guards nothing, so the path must outlast an
//! upgrade, a cleared package cache and a rebuilt environment.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::base::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::base::disk;
use crate::base::platform::RealPath;
use crate::client::registration::InstallScope;

pub const PROGRAM: &str = "hookrein";

/// The running binary, under a path that lasts.
pub struct Binary {
    pub path: PathBuf,
    /// The running binary, if `path` is to be a copy of it.
    original: Option<PathBuf>,
    scope: InstallScope,
}

impl Binary {
    /// By way of a link where there is one, as a package manager's link outlives the version behind it.
    pub fn find(scope: InstallScope, dirs: &Dirs) -> Result<Self> {
        let (real, name) = (running()?, format!("{PROGRAM}{}", env::consts::EXE_SUFFIX));
        let folders = env::var_os("PATH").unwrap_or_default();
        let links = env::split_paths(&folders).map(|folder| folder.join(&name));
        let started_as = env::args_os().next().map(PathBuf::from).filter(|_| is_disposable(&real));
        let mut names = links.chain(started_as).chain([real.clone()]).filter(|path| path.is_absolute());
        if let Some(path) = names.find(|path| path.real_path().is_ok_and(|to| to == real) && !is_disposable(path)) {
            return Ok(Self { path, original: None, scope });
        }
        let store = if scope == InstallScope::Managed { Path::new(MANAGED_STORE_DIR) } else { &dirs.state };
        Ok(Self { path: store.join("bin").join(&name), original: Some(real), scope })
    }

    /// Makes or renews the copy, if there is to be one, and returns what the person should know of it. A hook that
    /// starts meanwhile runs the old or the new.
    pub fn put_in_place(&self) -> Result<Option<String>> {
        let (Some(original), Some(folder)) = (&self.original, self.path.parent()) else { return Ok(None) };
        let copy = || -> Result<()> {
            if self.scope == InstallScope::Managed {
                crate::deploy::create_store()?;
                fs::create_dir_all(folder)?;
            } else {
                disk::create_private_dir(folder)?;
            }
            Ok(disk::replace(&self.path, &fs::read(original)?, original.metadata()?.permissions(), true)?)
        };
        if !is_this(&self.path) {
            copy().with_context(|| format!("cannot copy this binary to {}", self.path.display()))?;
        }
        let note = "The hook runs a copy of this binary, since its package may be removed. After an upgrade, run \
                    `hookrein install` again.";
        Ok(Some(note.into()))
    }
}

/// Whether a file is the running binary, or a copy of it.
pub fn is_this(path: &Path) -> bool {
    let (Ok(own), Ok(other)) = (running(), path.real_path()) else { return false };
    let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
    own == other || (size(&own) == size(&other) && fs::read(own).is_ok_and(|own| fs::read(other).ok() == Some(own)))
}

fn running() -> Result<PathBuf> {
    env::current_exe().and_then(|path| path.real_path()).context("cannot find this binary")
}

/// Whether a path lies in a Python environment or in a tree of Node.js packages. `uvx`, `npx` and their kin make those
/// in a cache, and projects make them anew at will.
fn is_disposable(binary: &Path) -> bool {
    let in_python = binary.ancestors().nth(2).is_some_and(|environment| environment.join("pyvenv.cfg").is_file());
    let packages = binary.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    in_python || packages.is_some_and(|packages| !is_global_package(binary, packages))
}

/// `npm install --global` nests the platform's package in hookrein's, belongs to no `package.json`, and upgrades in
/// place. A version manager's prefix is named for one release of Node.js, and goes when that does.
fn is_global_package(binary: &Path, packages: &Path) -> bool {
    let has_version = |name: &[u8]| name.windows(3).any(|part| matches!(part, [b'0'..=b'9', b'.', b'0'..=b'9']));
    binary.starts_with(packages.join(PROGRAM))
        && !packages.with_file_name("package.json").exists()
        && !has_version(packages.as_os_str().as_encoded_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn caches_projects_and_versioned_prefixes_are_disposable() {
        let folder = tempfile::tempdir().unwrap();
        for marker in ["venv/pyvenv.cfg", "nested/package.json"] {
            disk::save(&folder.path().join(marker), b"").unwrap();
        }
        let platform = "node_modules/@hookrein/linux-x64/bin";
        for (place, expected) in [
            (".cargo/bin".into(), false),
            ("hookrein-0.1.0-x86_64-unknown-linux-gnu".into(), false),
            (format!("usr/lib/node_modules/hookrein/{platform}"), false),
            (format!("AppData/Roaming/npm/node_modules/hookrein/{platform}"), false),
            ("venv/bin".into(), true),
            ("venv/Scripts".into(), true),
            (format!(".npm/_npx/5d2f/{platform}"), true),
            (format!("nested/node_modules/hookrein/{platform}"), true),
            (format!(".nvm/versions/node/v22.14.0/lib/node_modules/hookrein/{platform}"), true),
            (format!("pnpm/global/5/.pnpm/@hookrein+linux-x64@0.1.0/{platform}"), true),
        ] {
            assert_eq!(is_disposable(&folder.path().join(&place).join(PROGRAM)), expected, "{place}");
        }
    }
}
