//! Refs and their logs, in either of git's two formats.

use std::path::{Path, PathBuf};

use gix_index::hash::Kind;

use super::reftable::Stack;
use super::{ObjectId, Result, unreadable};

/// Symbolic refs followed in a row, as in git.
const SYMBOLIC_DEPTH: usize = 5;

/// Beside `HEAD` and its like, each work tree has these for itself.
const PER_WORK_TREE: [&str; 3] = ["refs/bisect/", "refs/rewritten/", "refs/worktree/"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RefTarget {
    Object(ObjectId),
    Symbolic(String),
}

impl RefTarget {
    pub(super) fn symbolic(&self) -> Option<&str> {
        match self {
            Self::Object(_) => None,
            Self::Symbolic(name) => Some(name),
        }
    }

    pub(super) fn id(&self) -> Option<ObjectId> {
        match self {
            Self::Object(id) => Some(*id),
            Self::Symbolic(_) => None,
        }
    }
}

impl From<gix_ref::Target> for RefTarget {
    fn from(target: gix_ref::Target) -> Self {
        match target {
            gix_ref::Target::Object(id) => Self::Object(id),
            gix_ref::Target::Symbolic(name) => Self::Symbolic(name.as_bstr().to_string()),
        }
    }
}

/// One change of a ref.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ReflogEntry {
    /// What the ref became.
    pub id: ObjectId,
    pub message: String,
}

/// Every name here is a full one, such as `refs/heads/main` or `HEAD`.
pub(crate) enum Refs {
    Files {
        git_folder: PathBuf,
        common_folder: PathBuf,
        hash: Kind,
    },
    /// gix does not read this format. Only a linked work tree has a stack of its own.
    Reftable {
        shared: Stack,
        own: Option<Stack>,
    },
}

impl Refs {
    pub(super) fn open(git_folder: &Path, common_folder: &Path, hash: Kind, format: Option<&str>) -> Result<Self> {
        match format {
            None | Some("files") => {
                Ok(Self::Files { git_folder: git_folder.into(), common_folder: common_folder.into(), hash })
            }
            Some("reftable") => {
                let own = (git_folder != common_folder).then(|| Stack::read(git_folder, hash)).transpose()?;
                Ok(Self::Reftable { shared: Stack::read(common_folder, hash)?, own })
            }
            Some(other) => Err(unreadable("refs", format_args!("the format `{other}` is not known"))),
        }
    }

    /// The object that a ref leads to.
    pub(crate) fn id(&self, name: &str) -> Result<Option<ObjectId>> {
        let mut name = name.to_owned();
        for _ in 0..=SYMBOLIC_DEPTH {
            match self.target(&name)? {
                Some(RefTarget::Symbolic(next)) => name = next,
                target => return Ok(target.and_then(|target| target.id())),
            }
        }
        Err(unreadable("refs", "they form a loop"))
    }

    /// The name that a symbolic ref holds.
    pub(crate) fn symbolic(&self, name: &str) -> Result<Option<String>> {
        Ok(self.target(name)?.and_then(|target| target.symbolic().map(String::from)))
    }

    fn target(&self, name: &str) -> Result<Option<RefTarget>> {
        match self {
            Self::Reftable { shared, own } => stack_of(name, shared, own.as_ref()).find(name),
            Self::Files { .. } if <&gix_ref::FullNameRef>::try_from(name).is_err() => Ok(None),
            Self::Files { git_folder, common_folder, hash } => {
                let store = file_store(git_folder, common_folder, *hash);
                let found = store.try_find(name).map_err(|error| unreadable("refs", error))?;
                Ok(found.filter(|found| found.name.as_bstr() == name).map(|found| found.target.into()))
            }
        }
    }

    /// The refs in a folder such as `refs/heads/`, by name.
    pub(crate) fn below(&self, folder: &str) -> Result<Vec<(String, RefTarget)>> {
        match self {
            Self::Reftable { shared, .. } => shared.below(folder),
            Self::Files { git_folder, common_folder, hash } => {
                let store = file_store(git_folder, common_folder, *hash);
                let refs = store.iter().map_err(|error| unreadable("refs", error))?;
                let folder = folder.try_into().map_err(|error| unreadable("refs", error))?;
                // Like git, it passes over a damaged ref.
                let found = refs.prefixed(folder).map_err(|error| unreadable("refs", error))?.flatten();
                Ok(found.map(|found| (found.name.as_bstr().to_string(), found.target.into())).collect())
            }
        }
    }

    /// Newest first, so that `NAME@{N}` is at N.
    pub(crate) fn log(&self, name: &str) -> Result<Vec<ReflogEntry>> {
        match self {
            Self::Reftable { shared, own } => stack_of(name, shared, own.as_ref()).log(name),
            Self::Files { git_folder, common_folder, hash } => {
                let (store, mut buffer) = (file_store(git_folder, common_folder, *hash), Vec::new());
                let lines = store.reflog_iter(name, &mut buffer).map_err(|error| unreadable("reflog", error))?;
                let lines = lines.into_iter().flatten().flatten();
                let mut entries: Vec<_> =
                    lines.map(|line| ReflogEntry { id: line.new_oid(), message: line.message.to_string() }).collect();
                entries.reverse();
                Ok(entries)
            }
        }
    }
}

/// It is made for each question, since it cannot move between threads. That touches no file.
fn file_store(git_folder: &Path, common_folder: &Path, hash: Kind) -> gix_ref::file::Store {
    if git_folder == common_folder {
        gix_ref::file::Store::at(git_folder.into(), hash)
    } else {
        gix_ref::file::Store::for_linked_worktree(git_folder.into(), common_folder.into(), hash)
    }
}

fn stack_of<'a>(name: &str, shared: &'a Stack, own: Option<&'a Stack>) -> &'a Stack {
    let is_own = !name.starts_with("refs/") || PER_WORK_TREE.iter().any(|folder| name.starts_with(folder));
    own.filter(|_| is_own).unwrap_or(shared)
}
