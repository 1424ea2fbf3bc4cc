//! The walk that tells the host itself what to save. It has no bounds but a deadline.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::git::{self, Allowance, Depth, GitState, Repository};
use crate::model::Problem;

pub(crate) struct WorkTree {
    pub top: PathBuf,
    /// The id of the commit that is checked out, in hex.
    pub head: Option<String>,
    /// The path, mode and blob id of each staged version that neither that commit nor the disk has.
    pub only_staged: Vec<(PathBuf, u32, String)>,
}

/// Reports all at or below a path that is not clean, with whether it is a folder. None outside a repository.
///
/// A folder that holds no tracked file is one report, and is not entered. But a linked work tree in an ignored folder
/// is reported too.
pub(crate) fn unsaved_work(
    path: &Path,
    home: &Path,
    deadline: Instant,
    report: &mut dyn FnMut(&Path, GitState, bool),
) -> Result<Option<WorkTree>, Problem> {
    let Some(top) = git::work_tree_of(path, home) else { return Ok(None) };
    let repository = Repository::open(top, home)?;
    let (mut ignored, mut changed, mut allowance) = (Vec::new(), Vec::new(), Allowance::until(deadline));
    git::scan(&repository, &mut allowance, path, Depth::Tracked, &mut |found, state, is_folder| {
        if state == GitState::Ignored && is_folder {
            ignored.push(found.to_owned());
        }
        if matches!(state, GitState::Dirty | GitState::Missing) {
            changed.push((found.to_owned(), state));
        }
        if state != GitState::Clean {
            report(found, state, is_folder);
        }
    })?;
    repository.linked_work_trees_in(&ignored).iter().for_each(|top| report(top, GitState::Nested, true));
    let head = repository.head()?.map(|id| id.to_string());
    let mut only_staged = Vec::new();
    for (path, state) in changed {
        let relative = &*repository.relative(&path);
        if let Some((mode, blob)) = repository.staged_file(relative)
            && repository.staged(&mut allowance)?.contains_key(relative)
            && (state == GitState::Missing || !repository.unstaged(relative, &mut allowance)?.is_empty())
        {
            only_staged.push((path, mode, blob.to_string()));
        }
    }
    Ok(Some(WorkTree { top: repository.top, head, only_staged }))
}
