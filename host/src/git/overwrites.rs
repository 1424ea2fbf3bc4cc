//! What stands in the way of a commit's files, although git does not track it.

use std::collections::BTreeMap;
use std::fs;

use gix_object::bstr::ByteSlice;

use super::index::Committed;
use super::{Allowance, GitState, ObjectId, Repository, Result};

impl Repository {
    /// The untracked and the ignored files and folders that checking out this commit would replace, by their paths
    /// in the work tree. Git replaces an ignored one without a word, and an untracked one when it is forced.
    pub(crate) fn in_the_way_of(
        &self,
        commit: ObjectId,
        allowance: &mut Allowance,
    ) -> Result<BTreeMap<Vec<u8>, GitState>> {
        let index = self.index()?;
        let is_tracked = |path: &[u8]| index.entry_range(path.into()).is_some();
        let metadata = |path: &[u8]| fs::symlink_metadata(self.absolute(path)).ok();
        let mut found = BTreeMap::new();
        for (path, committed) in self.differences(Some(commit), allowance)? {
            if committed == Committed::Nothing || is_tracked(&path) {
                continue;
            }
            let above = path.find_iter("/").filter_map(|end| path.get(..end));
            let mut existing = above.chain([path.as_slice()]).map_while(|step| Some((step, metadata(step)?)));
            let Some((obstacle, file)) = existing.find(|(step, file)| *step == path || !file.is_dir()) else {
                continue;
            };
            let is_kept = match committed {
                _ if obstacle != path => is_tracked(obstacle),
                Committed::File(id) => !file.is_dir() && self.file_is_blob(&self.absolute(obstacle), id, allowance),
                _ => file.is_dir(),
            };
            if !is_kept && !found.contains_key(obstacle) {
                let state = if self.ignores(obstacle, file.is_dir()) { GitState::Ignored } else { GitState::Untracked };
                found.insert(obstacle.to_vec(), state);
            }
        }
        Ok(found)
    }
}
