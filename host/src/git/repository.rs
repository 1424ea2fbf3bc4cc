//! One work tree: where its git folders are, its config, its refs and its objects.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use gix_index::hash::Kind;
use gix_object::FindExt;

use super::config::{Config, ConfigContext};
use super::index::Differences;
use super::refs::Refs;
use super::{ObjectId, Result, unreadable};
use crate::base::disk;
use crate::base::platform;
use crate::base::project::GitFolders;

/// Bytes of an index, and of any one thing that the index or the object store says to allocate.
pub(super) const ALLOCATION_LIMIT: usize = 128 << 20;

/// Bytes of a file that holds an id.
const ID_FILE_LIMIT: u64 = 128;

pub(crate) struct Repository {
    pub top: PathBuf,
    pub config: Config,
    pub refs: Refs,
    pub folders: GitFolders,
    pub(super) home: PathBuf,
    pub(super) hash: Kind,
    pub(super) index: OnceCell<Result<gix_index::File>>,
    pub(super) staged: OnceCell<Differences>,
}

/// Whether the folder is the top of a work tree. Like git, it passes over a `.git` folder that is no repository.
pub(crate) fn is_work_tree(folder: &Path) -> bool {
    let git = folder.join(".git");
    fs::metadata(&git).is_ok_and(|found| found.is_file() || git.join("HEAD").is_file())
}

/// The top of the innermost work tree that holds the path. A symlink lies where it is, not where it leads.
pub(crate) fn work_tree_of<'a>(path: &'a Path, home: &Path) -> Option<&'a Path> {
    // A home that was made inside some repository, as a test's is, is no part of it.
    let is_in_reach = |folder: &&Path| folder.starts_with(home) || !path.starts_with(home);
    path.ancestors().skip(path.is_symlink().into()).take_while(is_in_reach).find(|folder| is_work_tree(folder))
}

impl Repository {
    pub(crate) fn open(top: &Path, home: &Path) -> Result<Self> {
        let missing = || unreadable("folder", format_args!("the one that {}/.git names is missing", top.display()));
        let folders = GitFolders::of(top).ok_or_else(missing)?;
        let (formats, own_file) = Config::read_own(&folders.common)?;
        let hash = match formats.value("extensions.objectFormat") {
            Some("sha256") => Kind::Sha256,
            _ => Kind::Sha1,
        };
        let refs = Refs::open(&folders.own, &folders.common, hash, formats.value("extensions.refStorage"))?;
        let branch = refs.symbolic("HEAD").ok().flatten().and_then(|name| name.try_into().ok());
        let config = Config::read_all(own_file, &ConfigContext { home, git_folder: &folders.own, branch })?;
        let (top, home, index, staged) = (top.to_owned(), home.to_owned(), OnceCell::new(), OnceCell::new());
        Ok(Self { top, config, refs, home, folders, hash, index, staged })
    }

    pub(crate) fn absolute(&self, relative: &[u8]) -> PathBuf {
        if relative.is_empty() { self.top.clone() } else { self.top.join(platform::path_from_bytes(relative.into())) }
    }

    /// A path of the work tree as the index spells it.
    pub(crate) fn relative<'a>(&self, path: &'a Path) -> Cow<'a, [u8]> {
        platform::path_bytes(path.strip_prefix(&self.top).unwrap_or(path).as_os_str())
    }

    /// None before the first commit.
    pub(crate) fn head(&self) -> Result<Option<ObjectId>> {
        self.refs.id("HEAD")
    }

    /// The branch that is checked out, without `refs/heads/`.
    pub(crate) fn current_branch(&self) -> Result<Option<String>> {
        Ok(self.refs.symbolic("HEAD")?.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)))
    }

    /// The default branch of each remote that has named one.
    pub(crate) fn default_branches(&self) -> Result<Vec<String>> {
        let remote_refs = self.refs.below("refs/remotes/")?;
        let defaults = remote_refs
            .iter()
            .filter_map(|(name, target)| target.symbolic()?.strip_prefix(name.strip_suffix("HEAD")?).map(String::from));
        Ok(defaults.collect())
    }

    /// Whether a merge, a rebase or the like has stopped halfway.
    pub(crate) fn is_merging(&self) -> bool {
        let has_file = |name: &&str| self.folders.own.join(name).exists();
        let has_ref = |name: &&str| self.refs.id(name).is_ok_and(|id| id.is_some());
        ["MERGE_HEAD", "rebase-merge", "rebase-apply", "sequencer"].iter().any(has_file)
            || ["CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(has_ref)
    }

    /// The commit that giving up the rebase in progress goes back to.
    pub(crate) fn rebase_start(&self) -> Option<ObjectId> {
        let read = |folder| disk::read_limited(&self.folders.own.join(folder).join("orig-head"), ID_FILE_LIMIT).ok();
        ObjectId::from_hex(["rebase-merge", "rebase-apply"].into_iter().find_map(read)?.trim_ascii()).ok()
    }

    pub(super) fn objects(&self) -> Result<gix_odb::Handle> {
        let options = gix_odb::store::init::Options { alloc_limit_bytes: Some(ALLOCATION_LIMIT), ..Default::default() };
        gix_odb::at_opts(self.folders.common.join("objects"), self.hash, None, options)
            .map_err(|error| unreadable("objects", error))
    }

    pub(super) fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut buffer = Vec::new();
        Ok(self.objects()?.find_blob(&id, &mut buffer).map_err(|error| unreadable("objects", error))?.data.to_vec())
    }
}
