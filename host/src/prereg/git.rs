//! What the `prereg` commands ask of git. A project needs no repository, so every answer may be missing.

use std::path::PathBuf;
use std::process::Command;

use crate::base::text;
use crate::git::{self, Repository};

/// How many of a file's commits are searched for its registered content.
const VERSION_LIMIT: usize = 200;

/// Runs git. The hook never does, but a command takes any revision that the person types.
pub struct GitRunner {
    pub root: PathBuf,
    /// A repository at or above this folder is not the project's.
    pub home: PathBuf,
}

impl GitRunner {
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    pub fn fork_point(&self, commit: &str) -> Option<String> {
        self.line(&["merge-base", commit, "HEAD"])
    }

    /// A file's content in a commit, or in the index if `commit` is empty.
    pub fn file(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.run(&["cat-file", "blob", &format!("{commit}:./{path}")])
    }

    /// The commits that changed a path, newest first.
    pub fn versions(&self, path: &str) -> Vec<String> {
        let (limit, pathspec) = (format!("--max-count={VERSION_LIMIT}"), format!(":(literal){path}"));
        let commits = self.line(&["rev-list", "--all", &limit, "--", &pathspec]).unwrap_or_default();
        commits.lines().map(String::from).collect()
    }

    pub fn tracked(&self) -> Vec<String> {
        self.paths(&["ls-files", "-z"])
    }

    pub fn committed(&self, commit: &str) -> Vec<String> {
        self.paths(&["ls-tree", "-r", "-z", "--name-only", commit])
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.run(&["check-ignore", "-q", "--", path]).is_some()
    }

    /// The files of ignore patterns that lie outside the work tree, weakest first.
    pub fn exclude_files(&self) -> Vec<PathBuf> {
        let repository =
            git::work_tree_of(&self.root, &self.home).and_then(|top| Repository::open(top, &self.home).ok());
        repository.iter().flat_map(Repository::exclude_files).collect()
    }

    fn paths(&self, args: &[&str]) -> Vec<String> {
        self.line(args).unwrap_or_default().split_terminator('\0').map(String::from).collect()
    }

    fn line(&self, args: &[&str]) -> Option<String> {
        Some(text::decode(&self.run(args)?).trim_end_matches('\n').to_owned())
    }

    fn run(&self, args: &[&str]) -> Option<Vec<u8>> {
        let mut git = Command::new("git");
        git.current_dir(&self.root).env("GIT_CEILING_DIRECTORIES", &self.home);
        // A repository's config can name a file monitor, which is any program.
        let output = git.args(["-c", "core.fsmonitor=false"]).args(args).output();
        output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }
}
