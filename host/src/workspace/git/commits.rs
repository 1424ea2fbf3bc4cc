//! What policies may learn of a repository's commits.

use super::Git;
use crate::base::os_text;
use crate::git::{CommitInfo, ObjectId, Repository};
use crate::model::{Problem, ProblemKind};

/// Bytes of a committed file.
const CONTENT_LIMIT: u64 = 16 << 20;

/// Commits in one answer.
const COMMIT_LIMIT: usize = 1_000;

impl Git {
    pub fn head(&mut self, folder: &str) -> Result<Option<CommitInfo>, Problem> {
        let Some((repository, _)) = self.repository_of(folder)? else { return Ok(None) };
        Ok(repository.describe_commits(repository.head()?.as_slice())?.pop())
    }

    pub fn committed_content(&mut self, path: &str) -> Result<Option<Vec<u8>>, Problem> {
        let Some((repository, _)) = self.repository_of(path)? else { return Ok(None) };
        let Some(head) = repository.head()? else { return Ok(None) };
        Ok(repository.file_in(head, &repository.relative(&os_text::to_path(path)), CONTENT_LIMIT)?)
    }

    pub fn commits_to_push(&mut self, folder: &str, remote: &str, revision: &str) -> Result<Vec<CommitInfo>, Problem> {
        let Some((repository, allowance)) = self.repository_of(folder)? else { return Ok(Vec::new()) };
        let its_branches = format!("refs/remotes/{remote}/");
        let held = repository.ref_tips(|name| !name.starts_with(&its_branches))?;
        let unheld = repository.unheld(&[commit_of(repository, revision)?], &held, allowance)?;
        if unheld.len() > COMMIT_LIMIT {
            return Err(ProblemKind::TooLarge.because(format!("{remote} lacks more than {COMMIT_LIMIT} commits")));
        }
        Ok(repository.describe_commits(&unheld)?)
    }

    pub fn paths_of_commit(&mut self, folder: &str, id: &str) -> Result<Vec<String>, Problem> {
        let Some((repository, allowance)) = self.repository_of(folder)? else { return Ok(Vec::new()) };
        let paths = repository.paths_of_commit(commit_of(repository, id)?, allowance)?;
        Ok(paths.iter().map(|path| os_text::from_path(&repository.absolute(path))).collect())
    }
}

fn commit_of(repository: &Repository, revision: &str) -> Result<ObjectId, Problem> {
    repository.commit_of(revision).ok_or_else(|| ProblemKind::NotFound.because(format!("`{revision}` names no commit")))
}
