//! The project's files, as the lock's comparisons see them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::lock::drift::{Disk, Found};
use super::lock::{Kind, RegisteredFile};
use crate::base::dirs::Dirs;
use crate::base::platform::MetadataExt;
use crate::model::{Problem, ProblemKind};
use crate::workspace::files::{Digests, EntryKind, Fingerprint, Folder, MAX_LISTED};

pub struct Tree {
    root: PathBuf,
    folder: Folder,
    digests: Digests,
}

impl Tree {
    pub fn open(root: &Path, dirs: &Dirs) -> Result<Self> {
        Ok(Self { root: root.to_owned(), folder: Folder::open(root)?, digests: Digests::fresh(dirs) })
    }

    /// The entry that registers a file as it is now.
    pub fn register(&self, lock: &str, path: &str, append_only: bool) -> Result<RegisteredFile> {
        let found = match self.fingerprints(&[(path, None)]).pop() {
            Some(Ok(found)) => found,
            _ if path.contains(char::REPLACEMENT_CHARACTER) => bail!("cannot register {path}: its name is not UTF-8"),
            Some(Err(problem)) => bail!("cannot read {path}: {problem}"),
            None => bail!("cannot read {path}"),
        };
        let kind = match found.kind {
            EntryKind::Symlink => Kind::Link,
            EntryKind::File if append_only => Kind::Log,
            EntryKind::File if self.root.join(path).metadata()?.mode() & 0o100 != 0 => Kind::Program,
            EntryKind::File => Kind::File,
            EntryKind::Folder | EntryKind::Other => bail!("cannot register {path}: it is not a regular file"),
        };
        Ok(RegisteredFile { lock: lock.into(), path: path.into(), kind, size: found.size, digest: found.digest })
    }

    fn fingerprints(&self, wanted: &[(&str, Option<u64>)]) -> Vec<Result<Fingerprint, Problem>> {
        let mut unlimited = u64::MAX;
        self.folder.fingerprints(Path::new(""), wanted, &self.digests, &mut unlimited)
    }
}

impl Disk for Tree {
    fn inspect(&self, wanted: &[(&str, Option<u64>)]) -> Vec<Result<Option<Found>, String>> {
        let found = |print: Fingerprint| Found { is_link: print.kind == EntryKind::Symlink, digest: print.digest };
        self.fingerprints(wanted).into_iter().map(|print| if_present(print.map(found))).collect()
    }

    fn names(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let names = if_present(self.folder.names(Path::new(folder), MAX_LISTED))?;
        Ok(names.into_iter().flatten().map(|(name, kind)| (name, kind == EntryKind::Folder)).collect())
    }
}

fn if_present<T>(answer: Result<T, Problem>) -> Result<Option<T>, String> {
    match answer {
        Err(problem) if problem.kind == ProblemKind::NotFound => Ok(None),
        answer => answer.map(Some).map_err(|problem| problem.message),
    }
}
