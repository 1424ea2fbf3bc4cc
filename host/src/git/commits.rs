//! What a commit says, and what it holds.

use std::collections::{BTreeMap, BTreeSet};

use gix_object::tree::EntryMode;
use gix_object::{FindExt, FindHeader};

use super::revision::Commit;
use super::{Allowance, GitError, ObjectId, Repository, Result, unreadable};
use crate::base::text;

/// `wit/git.wit` documents these.
#[derive(Clone, Debug, PartialEq)]
pub struct CommitInfo {
    pub id: String,
    pub parents: Vec<String>,
    pub author: String,
    pub time: u64,
    pub message: String,
}

type TreeEntries = BTreeMap<Vec<u8>, (EntryMode, ObjectId)>;

impl Repository {
    pub(crate) fn describe_commits(&self, ids: &[ObjectId]) -> Result<Vec<CommitInfo>> {
        let (objects, mut buffer) = (self.objects()?, Vec::new());
        let describe = |id: &ObjectId| {
            let commit = objects.find_commit(id, &mut buffer).map_err(|error| unreadable("objects", error))?;
            let seconds = commit.committer().map_or(0, |committer| committer.seconds());
            Ok(CommitInfo {
                id: id.to_string(),
                parents: commit.parents().map(|parent| parent.to_string()).collect(),
                author: commit.author().map(|author| format!("{} <{}>", author.name, author.email)).unwrap_or_default(),
                time: u64::try_from(seconds).unwrap_or_default().saturating_mul(1000),
                message: text::decode(commit.message).into(),
            })
        };
        ids.iter().map(describe).collect()
    }

    /// The content of a commit's file, of at most `limit` bytes. None if it has no such file.
    pub(crate) fn file_in(&self, commit: ObjectId, relative: &[u8], limit: u64) -> Result<Option<Vec<u8>>> {
        let objects = self.objects()?;
        let (mut id, mut is_folder, mut is_file) = (read_commit(&objects, commit)?.tree, true, false);
        for name in relative.split(|byte| *byte == b'/') {
            let Some((mode, found)) = entries(&objects, is_folder.then_some(id))?.remove(name) else { return Ok(None) };
            (id, is_folder, is_file) = (found, mode.is_tree(), mode.is_blob_or_symlink());
        }
        if is_file && objects.try_header(&id).ok().flatten().is_some_and(|header| header.size > limit) {
            return Err(GitError::TooLarge(format!("the committed file is over {limit} bytes")));
        }
        is_file.then(|| self.blob(id)).transpose()
    }

    /// The paths at which a commit differs from its first parent, in order.
    pub(crate) fn paths_of_commit(&self, id: ObjectId, allowance: &mut Allowance) -> Result<BTreeSet<Vec<u8>>> {
        let objects = self.objects()?;
        let commit = read_commit(&objects, id)?;
        // At the edge of a shallow clone there is no parent to read, and all of the commit is new.
        let parent = commit.parents.first().and_then(|parent| Commit::read(&objects, *parent));
        let mut folders = vec![(Vec::new(), [parent.map(|parent| parent.tree), Some(commit.tree)], 0)];
        let mut paths = BTreeSet::new();
        while let Some((prefix, [old, new], depth)) = folders.pop() {
            let (old, new) = (entries(&objects, old)?, entries(&objects, new)?);
            allowance.spend(old.len() + new.len(), depth)?;
            for name in
                old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect::<BTreeSet<_>>()
            {
                let (path, sides) = ([prefix.as_slice(), name].concat(), [old.get(name), new.get(name)]);
                let trees = sides.map(|side| side.filter(|(mode, _)| mode.is_tree()).map(|(_, id)| *id));
                if trees != [None, None] {
                    folders.push(([path.as_slice(), b"/"].concat(), trees, depth + 1));
                }
                paths.extend(sides.iter().flatten().any(|(mode, _)| !mode.is_tree()).then_some(path));
            }
        }
        Ok(paths)
    }
}

fn read_commit(objects: &gix_odb::Handle, id: ObjectId) -> Result<Commit> {
    Commit::read(objects, id)
        .ok_or_else(|| unreadable("objects", format_args!("the commit {id} is missing or damaged")))
}

fn entries(objects: &gix_odb::Handle, tree: Option<ObjectId>) -> Result<TreeEntries> {
    let (Some(tree), mut buffer) = (tree, Vec::new()) else { return Ok(TreeEntries::new()) };
    let tree = objects.find_tree(&tree, &mut buffer).map_err(|error| unreadable("objects", error))?;
    Ok(tree.entries.iter().map(|entry| (entry.filename.to_vec(), (entry.mode, entry.oid.into()))).collect())
}
