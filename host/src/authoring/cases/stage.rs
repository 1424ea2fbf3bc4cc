//! The temporary home and project of one case.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::file::{Files, Layout};
use super::step::After;
use crate::authoring::toolchain;
use crate::base::dirs::Dirs;
use crate::base::disk;
use crate::base::os_text;
use crate::base::platform::{self, RealPath};
use crate::model::{Action, ChangedFile, EarlierContent};
use crate::prereg;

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
        let home = folder.path().real_path()?;
        let root = home.join("project");
        fs::create_dir(&root)?;
        let own = |folder: &str| home.join(folder).join("hookrein");
        let dirs =
            Dirs { config: own(".config"), state: own(".local/state"), cache: own(".cache"), home: home.clone() };
        Ok(Self { home: os_text::from_path(&home), root: os_text::from_path(&root), dirs, _folder: folder })
    }

    /// A path that a call names.
    pub fn absolute(&self, cwd: &str, path: &str) -> String {
        let path = Path::new(path);
        let joined =
            path.strip_prefix("~").map_or_else(|_| Path::new(cwd).join(path), |rest| self.dirs.home.join(rest));
        os_text::from_path(&joined.components().collect::<PathBuf>())
    }

    pub fn lay_out(&self, layout: &Layout) -> Result<()> {
        if !layout.committed.is_empty() {
            self.write(&layout.committed)?;
            self.commit().context("`committed` needs git")?;
        }
        self.write(&layout.files)?;
        for (path, target) in &layout.links {
            let target = if target.starts_with("~/") { self.absolute("", target) } else { target.clone() };
            platform::symlink(target, self.place(path)?).with_context(|| format!("cannot link {path}"))?;
        }
        for (paths, append_only) in [(&layout.freeze, false), (&layout.append_only, true)] {
            if !paths.is_empty() {
                self.freeze(paths.clone(), append_only)?;
            }
        }
        self.write(&layout.drifted)
    }

    /// Leaves the files as the case's call would have at that time.
    pub(super) fn carry_out(&self, after: &After, time: u64) -> Result<Vec<ChangedFile>> {
        let writes = after.changed.iter().map(|(path, text)| (path, Some(text)));
        let write = |place: &Path, text: &String| {
            fs::write(place, text)?;
            fs::File::options().write(true).open(place)?.set_modified(UNIX_EPOCH + Duration::from_millis(time))
        };
        let change = |(path, text): (&String, Option<&String>)| {
            let place = self.place(path)?;
            let earlier = fs::read_to_string(&place).map_or(EarlierContent::Absent, EarlierContent::Text);
            let (action, done) = match text {
                Some(text) if earlier == EarlierContent::Absent => (Action::Create, write(&place, text)),
                Some(text) => (Action::Modify, write(&place, text)),
                None => (Action::Delete, fs::remove_file(&place)),
            };
            done.with_context(|| format!("cannot {action} {path}"))?;
            Ok(ChangedFile { path: self.absolute(&self.root, path), action, earlier })
        };
        writes.chain(after.deleted.iter().map(|path| (path, None))).map(change).collect()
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

    fn freeze(&self, paths: Vec<String>, append_only: bool) -> Result<()> {
        // A folder above the stage may be a repository, where the lock would go unless this looks like one too.
        let marker = Path::new(&self.root).join(".git");
        let marked = fs::create_dir(&marker).is_ok();
        let name = prereg::lock::DEFAULT_LOCK.into();
        let request = prereg::Freeze { paths, name, reason: None, append_only, use_ignores: !marked };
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
