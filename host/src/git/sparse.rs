//! What a sparse checkout leaves out of the work tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix_index::entry::Flags;
use gix_object::FindExt;
use gix_object::bstr::ByteSlice;

use super::index::{entries_at, folder_prefix};
use super::{ObjectId, Repository, Result, unreadable, work_tree_of};
use crate::base::disk::Watched;
use crate::base::os_text;
use crate::base::project::GitFolders;

/// The content of each file directly in `folder` that is tracked, and that a sparse checkout keeps off the disk.
pub(crate) fn left_out_files(folder: &Path, home: &Path, watched: &mut Watched) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let sparse = work_tree_of(folder, home).and_then(|top| Some((top, GitFolders::of(top)?.own)));
    let Some((top, own)) = sparse.filter(|(_, own)| own.join("info/sparse-checkout").exists()) else {
        return Ok(BTreeMap::new());
    };
    watched.add(&own.join("index"));
    let repository = Repository::open(top, home)?;
    let files = repository.skipped_in(&repository.relative(folder))?.into_iter();
    let files = files.map(|(name, id)| (folder.join(os_text::to_path(&os_text::from_bytes(&name))), id));
    files
        .filter(|(path, _)| path.symlink_metadata().is_err())
        .map(|(path, id)| Ok((path, repository.blob(id)?)))
        .collect()
}

impl Repository {
    /// The names and blobs of the files in a folder that git does not check out.
    fn skipped_in(&self, folder: &[u8]) -> Result<Vec<(Vec<u8>, ObjectId)>> {
        let (index, prefix) = (self.index()?, folder_prefix(folder));
        // A sparse index has one entry for a whole folder that is left out.
        let mut folders = prefix.find_iter("/").filter_map(|end| prefix.split_at_checked(end + 1));
        if let Some((tree, below)) = folders.find_map(|(above, below)| Some((self.staged_id(above)?, below))) {
            return self.files_in_tree(tree, below);
        }
        let skipped = entries_at(index, folder).iter().filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        let files = skipped.filter(|entry| !entry.mode.is_submodule());
        let named =
            files.filter_map(|entry| Some((entry.path(index).strip_prefix(prefix.as_slice())?.to_vec(), entry.id)));
        Ok(named.filter(|(name, _)| !name.contains(&b'/')).collect())
    }

    fn files_in_tree(&self, mut id: ObjectId, folder: &[u8]) -> Result<Vec<(Vec<u8>, ObjectId)>> {
        let (objects, mut buffer) = (self.objects()?, Vec::new());
        let mut steps = folder.split_str("/").filter(|step| !step.is_empty());
        loop {
            let tree = objects.find_tree(&id, &mut buffer).map_err(|error| unreadable("objects", error))?;
            let mut entries = tree.entries.iter();
            let Some(step) = steps.next() else {
                let files = entries.filter(|entry| entry.mode.is_blob());
                return Ok(files.map(|entry| (entry.filename.to_vec(), entry.oid.into())).collect());
            };
            let Some(next) = entries.find(|entry| entry.filename == step && entry.mode.is_tree()) else {
                return Ok(Vec::new());
            };
            id = next.oid.into();
        }
    }
}
