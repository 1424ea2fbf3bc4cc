//! `wit/git.wit`.

use crate::git::CommitInfo;
use crate::model::{Need, Problem};
use crate::runtime::bindings::git;
use crate::runtime::state::{Served, State};
use crate::workspace::{Branches, Git, GitStatus, Unsaved};

/// Units of work for finding a path's repository, and for each entry that is looked at or handed over.
const QUESTION_COST: usize = 50_000;
const ENTRY_COST: usize = 500;

impl State {
    fn ask_git<T>(&mut self, question: impl FnOnce(&mut Git) -> Result<T, Problem>) -> Served<T> {
        self.serve(Need::Files, |context, work| {
            context.git.renew_allowance();
            let answer = question(&mut context.git);
            work.add(QUESTION_COST + context.git.entries_spent() * ENTRY_COST + context.git.bytes_hashed());
            answer
        })
    }
}

impl git::Host for State {
    fn status_of(&mut self, path: String) -> Served<Option<git::Status>> {
        let convert = |GitStatus { repository, clean, dirty, untracked, ignored }| git::Status {
            repository,
            clean,
            dirty,
            untracked,
            ignored,
        };
        self.ask_git(|git| Ok(git.status_of(&path)?.map(convert)))
    }

    fn staged_paths(&mut self, folder: String) -> Served<Vec<String>> {
        self.ask_git(|git| git.staged_paths(&folder))
    }

    fn unsaved(&mut self, path: String) -> Served<Option<Vec<git::UnsavedEntry>>> {
        let convert = |Unsaved { path, state, folder, created }| git::UnsavedEntry {
            path,
            state: state.as_str().into(),
            folder,
            created,
        };
        self.ask_git(|git| Ok(git.unsaved(&path)?.map(|entries| entries.into_iter().map(convert).collect())))
    }

    fn branches(&mut self, folder: String) -> Served<Option<git::BranchNames>> {
        let convert = |Branches { current, defaults }| git::BranchNames { current, defaults };
        self.ask_git(|git| Ok(git.branches(&folder)?.map(convert)))
    }

    fn remotes(&mut self, folder: String) -> Served<Vec<(String, String)>> {
        self.ask_git(|git| git.remotes(&folder))
    }

    fn head(&mut self, folder: String) -> Served<Option<git::Commit>> {
        self.ask_git(|git| Ok(git.head(&folder)?.map(Into::into)))
    }

    fn committed_content(&mut self, path: String) -> Served<Option<Vec<u8>>> {
        let answer = self.ask_git(|git| git.committed_content(&path))?;
        self.work.add(answer.iter().flatten().map(Vec::len).sum());
        Ok(answer)
    }

    fn commits_to_push(&mut self, folder: String, remote: String, revision: String) -> Served<Vec<git::Commit>> {
        self.ask_git(|git| Ok(git.commits_to_push(&folder, &remote, &revision)?.into_iter().map(Into::into).collect()))
    }

    fn paths_of_commit(&mut self, folder: String, id: String) -> Served<Vec<String>> {
        self.ask_git(|git| git.paths_of_commit(&folder, &id))
    }
}

impl From<CommitInfo> for git::Commit {
    fn from(CommitInfo { id, parents, author, time, message }: CommitInfo) -> Self {
        Self { id, parents, author, time, message }
    }
}
