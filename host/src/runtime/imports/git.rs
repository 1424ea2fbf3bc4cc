//! `wit/git.wit`.

use crate::problem::Problem;
use crate::runtime::Need;
use crate::runtime::bindings::git;
use crate::runtime::state::{Served, State};
use crate::workspace::{Branches, Git, Status, Unsaved};

/// Units of work for finding a path's repository, and for each entry that is looked at or handed over.
const QUESTION_COST: usize = 50_000;
const ENTRY_COST: usize = 500;

impl State {
    fn ask_git<T>(&mut self, question: impl FnOnce(&mut Git) -> Result<T, Problem>) -> Served<T> {
        self.serve(Need::Files, |scene, work| {
            scene.git.renew_allowance();
            let answer = question(&mut scene.git);
            work.add(QUESTION_COST + scene.git.entries_spent() * ENTRY_COST + scene.git.bytes_hashed());
            answer
        })
    }
}

impl git::Host for State {
    fn status_of(&mut self, path: String) -> Served<Option<git::Status>> {
        let convert = |Status { repository, clean, dirty, untracked, ignored }| git::Status {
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
}
