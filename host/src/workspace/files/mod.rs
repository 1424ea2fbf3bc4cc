//! Read-only access to the project's files. `wit/files.wit` documents each function.

mod digests;
mod folder;

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

pub use digests::Digests;
pub use folder::{EntryKind, Fingerprint, Folder, FolderEntry};

use crate::base::dirs::{Dirs, PROJECT_DIR};
use crate::model::{Call, Environment, Problem, ProblemKind, TargetKind};
#[doc(hidden)]
pub use crate::released::workspace::files::*;

/// The most that one read returns, in bytes.
pub const MAX_READ: u64 = 16 << 20;

/// The most entries that one listing returns.
pub const MAX_LISTED: u32 = 200_000;

/// The most that one request hashes, in bytes. Digests that are already known do not count.
pub const MAX_HASHED: u64 = 256 << 20;

pub struct Files {
    live: bool,
    project: String,
    /// The call's folders and path targets, above which further roots are looked for.
    places: Vec<String>,
    project_folder: OnceLock<Result<Folder, Problem>>,
    others: OnceLock<Vec<Root>>,
    digests: Digests,
}

struct Root {
    path: String,
    folder: OnceLock<Result<Folder, Problem>>,
}

impl Files {
    /// Touches no file: most calls never ask.
    pub fn new(call: &Call, environment: &Environment, dirs: &Dirs) -> Self {
        let targets = call.effects.iter().map(|effect| &effect.target).filter(|target| target.kind == TargetKind::Path);
        let folders = call.commands.iter().map(|command| &command.cwd);
        let mut places: Vec<String> =
            [&call.cwd].into_iter().chain(folders).chain(targets.map(|target| &target.resolved)).cloned().collect();
        places.dedup();
        Self {
            live: environment.live,
            project: environment.root.clone(),
            places,
            project_folder: OnceLock::new(),
            others: OnceLock::new(),
            digests: Digests::cached(dirs),
        }
    }

    pub fn roots(&self) -> Result<Vec<String>, Problem> {
        self.require_disk()?;
        Ok([&self.project].into_iter().chain(self.others().iter().map(|root| &root.path)).cloned().collect())
    }

    /// Whether any root holds this relative path.
    pub fn any_root_has(&self, path: &str) -> bool {
        let has = |root: &String| Path::new(root).join(path).symlink_metadata().is_ok();
        self.live && (has(&self.project) || self.others().iter().any(|root| has(&root.path)))
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>, Problem> {
        self.within(path, |folder, rest| folder.read(rest, MAX_READ))
    }

    pub fn read_range(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, Problem> {
        self.within(path, |folder, rest| folder.read_range(rest, offset, MAX_READ.min(length.into())))
    }

    pub fn list(&self, path: &str) -> Result<Vec<FolderEntry>, Problem> {
        self.within(path, |folder, rest| folder.list(rest, MAX_LISTED))
    }

    pub fn names(&self, path: &str, limit: u32) -> Result<Vec<(String, EntryKind)>, Problem> {
        self.within(path, |folder, rest| folder.names(rest, limit.min(MAX_LISTED)))
    }

    pub fn stat(&self, path: &str) -> Result<FolderEntry, Problem> {
        self.within(path, Folder::stat)
    }

    /// What has to be hashed anew is taken from `allowance`, in bytes.
    pub fn digest(&self, path: &str, allowance: &mut u64) -> Result<String, Problem> {
        self.within(path, |folder, rest| folder.digest(rest, &self.digests, allowance))
    }

    pub fn fingerprints(
        &self,
        folder: &str,
        wanted: &[(&str, Option<u64>)],
        allowance: &mut u64,
    ) -> Result<Vec<Result<Fingerprint, Problem>>, Problem> {
        self.within(folder, |root, rest| Ok(root.fingerprints(rest, wanted, &self.digests, allowance)))
    }

    fn require_disk(&self) -> Result<(), Problem> {
        if self.live { Ok(()) } else { Err(ProblemKind::Unavailable.because("a recording has no files")) }
    }

    /// Acts on a path through the root that holds it.
    fn within<T>(&self, path: &str, act: impl FnOnce(&Folder, &Path) -> Result<T, Problem>) -> Result<T, Problem> {
        self.require_disk()?;
        let whole = Path::new(&self.project).join(path);
        let (root, opened, rest) = match whole.strip_prefix(&self.project) {
            Ok(rest) => (&self.project, &self.project_folder, rest),
            Err(_) => (self.others().iter())
                .find_map(|root| Some((&root.path, &root.folder, whole.strip_prefix(&root.path).ok()?)))
                .ok_or_else(|| ProblemKind::Denied.because(format!("{path} is outside the project")))?,
        };
        let folder = opened.get_or_init(|| Folder::open(Path::new(root))).as_ref().map_err(Clone::clone)?;
        act(folder, rest).map_err(|problem| problem.kind.because(format!("{path}: {problem}")))
    }

    fn others(&self) -> &[Root] {
        self.others.get_or_init(|| {
            let mut seen = HashSet::from([Path::new(&self.project)]);
            let places = self.places.iter().map(Path::new).filter(|place| place.is_absolute());
            let folders = places.flat_map(Path::ancestors).filter(|folder| seen.insert(*folder));
            let others = folders.filter(|folder| folder.join(PROJECT_DIR).is_dir()).filter_map(Path::to_str);
            others.map(|path| Root { path: path.into(), folder: OnceLock::new() }).collect()
        })
    }
}

#[cfg(test)]
mod tests;
