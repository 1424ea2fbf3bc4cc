//! The temporary home and project of one case.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::file::{Files, Layout};
use crate::authoring::toolchain;
use crate::dirs::Dirs;
use crate::{disk, prereg};

pub struct Stage {
    pub home: String,
    pub root: String,
    pub dirs: Dirs,
    _folder: TempDir,
}

impl Stage {
    /// It lies in the cache if it can, since policies rightly go easy on the system's temp folder.
    pub fn new(real: &Dirs) -> Result<Self> {
        let cases = real.cache.with_file_name("hookrein-cases");
        let named = || tempfile::Builder::new().prefix("case-").clone();
        let folder = disk::create_private_dir(&cases).and_then(|()| named().tempdir_in(&cases));
        let folder = folder.or_else(|_| named().tempdir()).context("cannot make a temporary folder")?;
        let home = folder.path().canonicalize()?;
        let root = home.join("project");
        fs::create_dir(&root)?;
        let own = |folder: &str| home.join(folder).join("hookrein");
        let dirs =
            Dirs { config: own(".config"), state: own(".local/state"), cache: own(".cache"), home: home.clone() };
        Ok(Self { home: home.display().to_string(), root: root.display().to_string(), dirs, _folder: folder })
    }

    /// A path that a call names.
    pub fn absolute(&self, cwd: &str, path: &str) -> String {
        let path = Path::new(path);
        let joined =
            path.strip_prefix("~").map_or_else(|_| Path::new(cwd).join(path), |rest| self.dirs.home.join(rest));
        joined.components().collect::<PathBuf>().display().to_string()
    }

    pub fn lay_out(&self, layout: &Layout) -> Result<()> {
        if !layout.committed.is_empty() {
            self.write(&layout.committed)?;
            self.commit().context("`committed` needs git")?;
        }
        self.write(&layout.files)?;
        for (path, target) in &layout.links {
            let target = if target.starts_with("~/") { self.absolute("", target) } else { target.clone() };
            std::os::unix::fs::symlink(target, self.place(path)?).with_context(|| format!("cannot link {path}"))?;
        }
        if !layout.freeze.is_empty() {
            self.freeze(layout.freeze.clone())?;
        }
        self.write(&layout.drifted)
    }

    /// A path that ends in `/` is an empty folder.
    fn write(&self, files: &Files) -> Result<()> {
        files.iter().try_for_each(|(path, text)| {
            let place = self.place(path)?;
            let written = if path.ends_with('/') { fs::create_dir_all(place) } else { fs::write(place, text) };
            written.with_context(|| format!("cannot write {path}"))
        })
    }

    /// Where a file of the case goes, with its folder made. A cases file writes nothing outside its stage.
    fn place(&self, path: &str) -> Result<PathBuf> {
        let place = PathBuf::from(self.absolute(&self.root, path));
        let inside = place.starts_with(&self.home) && !place.components().any(|part| part == Component::ParentDir);
        ensure!(inside, "`{path}` is outside the case's project and home; use a relative path or `~/`, without `..`");
        let through_link = place.ancestors().any(Path::is_symlink);
        ensure!(!through_link, "`{path}` leads through one of the case's `links`; name the real file");
        fs::create_dir_all(place.parent().unwrap_or(&place)).with_context(|| format!("cannot write {path}"))?;
        Ok(place)
    }

    fn freeze(&self, paths: Vec<String>) -> Result<()> {
        // A folder above the stage may be a repository, where the lock would go unless this looks like one too.
        let marker = Path::new(&self.root).join(".git");
        let marked = fs::create_dir(&marker).is_ok();
        let name = prereg::lock::DEFAULT_LOCK.into();
        let request = prereg::Freeze { paths, name, reason: None, append_only: false, use_ignores: !marked };
        prereg::Project::around(Path::new(&self.root), &self.dirs)?.freeze(&request)?;
        Ok(if marked { fs::remove_dir(marker) } else { Ok(()) }?)
    }

    fn commit(&self) -> Result<()> {
        // git runs programs that its config and hooks name, and a cases file is only data.
        ensure!(!Path::new(&self.root).join(".git").exists(), "it cannot hold files under .git/");
        let steps: [&[&str]; 3] = [
            &["init", "--quiet", "--template=", "--initial-branch=main"],
            &["add", "--all", "--force"],
            &[
                "-c",
                "user.name=case",
                "-c",
                "user.email=case@example.com",
                "commit",
                "--quiet",
                "--allow-empty",
                "-mCase",
            ],
        ];
        steps.into_iter().try_for_each(|step| {
            let mut git = Command::new("git");
            // With no HOME and no system file, it reads nobody's config.
            git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
            toolchain::run(git.current_dir(&self.root).args(["-c", "maintenance.auto=false"]).args(step)).map(drop)
        })
    }
}
