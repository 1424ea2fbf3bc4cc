//! One work tree: where its git folders are, its index and its refs.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix_index::hash::{Kind, ObjectId};

use super::config::{Config, read_small};
use super::{Allowance, Branches, staged, unreadable};
use crate::disk;
use crate::problem::{Problem, ProblemKind};

/// Bytes of an index, and of any one thing that the index or the object store says to allocate.
pub const INDEX_LIMIT: usize = 128 << 20;

/// Symbolic refs followed in a row, as in git.
const REF_DEPTH: usize = 5;

pub struct Repository {
    pub top: PathBuf,
    /// This work tree's own: its index and `HEAD`.
    folder: PathBuf,
    /// Shared by all work trees: objects, refs and config.
    pub common: PathBuf,
    pub config: Config,
    pub hash: Kind,
    index: OnceCell<Result<gix_index::File, Problem>>,
    staged: OnceCell<Result<BTreeSet<Vec<u8>>, Problem>>,
}

/// Whether the folder is the top of a work tree. Like git, it passes over a `.git` folder that is no repository.
pub fn is_top(folder: &Path) -> bool {
    let git = folder.join(".git");
    fs::metadata(&git).is_ok_and(|found| found.is_file() || git.join("HEAD").exists())
}

impl Repository {
    pub fn open(top: &Path, home: &Path) -> Result<Self, Problem> {
        let mut folder = top.join(".git");
        if let Some(pointer) = read_small(&folder) {
            folder = top.join(pointer.trim_start_matches("gitdir:").trim());
            if !folder.is_dir() {
                return Err(unreadable("folder", format_args!("{} is missing", folder.display())));
            }
        }
        let common = read_small(&folder.join("commondir")).map_or_else(|| folder.clone(), |to| folder.join(to.trim()));
        let config = Config::read(home, &common);
        let hash = if config.value("extensions", "objectFormat") == Some("sha256") { Kind::Sha256 } else { Kind::Sha1 };
        Ok(Self { top: top.to_owned(), folder, common, config, hash, index: OnceCell::new(), staged: OnceCell::new() })
    }

    pub fn absolute(&self, relative: &[u8]) -> PathBuf {
        self.top.join(OsStr::from_bytes(relative))
    }

    pub fn index(&self) -> Result<&gix_index::File, Problem> {
        self.index.get_or_init(|| self.read_index()).as_ref().map_err(Clone::clone)
    }

    fn read_index(&self) -> Result<gix_index::File, Problem> {
        let path = self.folder.join("index");
        match disk::open_regular(&path) {
            Ok((_, file)) if file.len() > INDEX_LIMIT as u64 => {
                return Err(ProblemKind::TooLarge.because(format!("git's index is over {INDEX_LIMIT} bytes")));
            }
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(unreadable("index", error)),
            _ => {}
        }
        let options = gix_index::decode::Options {
            thread_limit: Some(1),
            alloc_limit_bytes: Some(INDEX_LIMIT),
            ..Default::default()
        };
        gix_index::File::at_or_default(path, self.hash, true, options).map_err(|error| unreadable("index", error))
    }

    /// The paths in which the index differs from `HEAD`.
    pub fn staged(&self, allowance: &mut Allowance) -> Result<&BTreeSet<Vec<u8>>, Problem> {
        self.staged.get_or_init(|| staged::paths(self, allowance)).as_ref().map_err(Clone::clone)
    }

    pub fn has_reftable(&self) -> bool {
        self.config.value("extensions", "refStorage") == Some("reftable")
    }

    /// None before the first commit.
    pub fn head(&self) -> Result<Option<ObjectId>, Problem> {
        let mut value = read_small(&self.folder.join("HEAD"));
        for _ in 0..REF_DEPTH {
            let Some(text) = value else { return Ok(None) };
            let Some(name) = text.strip_prefix("ref:").map(str::trim) else {
                return ObjectId::from_hex(text.trim().as_bytes()).map(Some).map_err(|_| unreadable("HEAD", "no id"));
            };
            value = read_small(&self.common.join(name)).or_else(|| self.packed_ref(name));
        }
        Err(unreadable("HEAD", "its refs form a loop"))
    }

    fn packed_ref(&self, name: &str) -> Option<String> {
        let refs = read_small(&self.common.join("packed-refs"))?;
        refs.lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, packed)| *packed == name)
            .map(|(id, _)| id.into())
    }

    pub fn branches(&self) -> Branches {
        let named = |file: PathBuf, prefix: &str| Some(read_small(&file)?.trim().strip_prefix(prefix)?.to_owned());
        let remotes = fs::read_dir(self.common.join("refs/remotes")).into_iter().flatten().flatten();
        let defaults = remotes.filter_map(|remote| {
            named(remote.path().join("HEAD"), &format!("ref: refs/remotes/{}/", remote.file_name().to_str()?))
        });
        Branches {
            current: named(self.folder.join("HEAD"), "ref: refs/heads/").filter(|_| !self.has_reftable()),
            defaults: defaults.collect(),
        }
    }
}
