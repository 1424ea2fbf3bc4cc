//! What the line has done to each git repository, on top of what the disk holds.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::selection::Selection;
use crate::git::{Allowance, ObjectId, Repository};
use crate::shell::value::{Flow, Value};

#[derive(Default)]
pub struct Repositories {
    /// By the top of the work tree.
    pub by_top: BTreeMap<String, RepositoryState>,
    /// The printed lists that hold only files in conflict.
    pub conflict_lists: Vec<Rc<Selection>>,
    /// One for the whole line.
    pub allowance: Allowance,
}

#[derive(Default)]
pub struct RepositoryState {
    /// Set when it is first needed. It then holds none if the repository cannot be read.
    pub on_disk: Option<Option<Rc<Repository>>>,
    pub head: Option<Head>,
    /// By full name.
    pub refs: BTreeMap<String, Tip>,
    /// Commits that were merged or pushed, and so outlast their branch.
    pub kept_commits: Vec<ObjectId>,
    /// Keys and values, in order. One without a value is unset.
    pub settings: Vec<(String, Option<String>)>,
    pub remote_urls: BTreeMap<String, Value>,
    /// Paths whose files were replaced, each with the commit that they came from, or else none for the index.
    pub checkouts: Vec<(Vec<u8>, Option<ObjectId>)>,
    /// Rules were removed, so files that are ignored now may no longer be.
    pub ignores_less: bool,
    /// What was staged or committed, which a push takes on.
    pub stored: Flow,
}

#[derive(Clone, PartialEq)]
pub enum Head {
    Branch(String),
    Detached(Tip),
    Unknown,
}

/// Where a ref points.
#[derive(Clone, Copy, PartialEq)]
pub enum Tip {
    At(ObjectId),
    Unknown,
    Absent,
}

impl Tip {
    pub fn id(self) -> Option<ObjectId> {
        match self {
            Self::At(id) => Some(id),
            Self::Unknown | Self::Absent => None,
        }
    }
}

impl From<Option<ObjectId>> for Tip {
    fn from(id: Option<ObjectId>) -> Self {
        id.map_or(Self::Unknown, Self::At)
    }
}
