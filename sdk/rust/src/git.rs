//! What git knows of the call's targets. It needs [`Need::Files`](crate::Need::Files). A path is absolute.

use crate::{Call, Command, Effect, GitState, Result, host};

/// What lies at or below a path. All are false if nothing is there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// The top folder of the work tree.
    pub repository: String,
    /// Tracked files that are as they were committed.
    pub clean: bool,
    /// Tracked files with changes that are not committed.
    pub dirty: bool,
    pub untracked: bool,
    /// The path itself is ignored, or something below it is. For a path that does not exist: it would be.
    pub ignored: bool,
}

/// Something on the disk that no commit holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unsaved {
    pub path: String,
    pub state: GitState,
    /// A folder is not entered. Ask about an `Untracked` or `Nested` one to see into it.
    pub folder: bool,
    /// Milliseconds since 1970, UTC, where the file system records it.
    pub created: Option<u64>,
}

/// A repository's branches of note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branches {
    /// The branch that is checked out, if one is.
    pub current: Option<String>,
    /// The default branch of each remote that has named one.
    pub defaults: Vec<String>,
}

/// A commit, without its files. [`paths_of_commit`] names those.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commit {
    /// In lower-case hex.
    pub id: String,
    pub parents: Vec<String>,
    /// `NAME <ADDRESS>`.
    pub author: String,
    /// When it was committed, in milliseconds since 1970, UTC.
    pub time: u64,
    pub message: String,
}

/// The status of a target of the call, or of a path under the project root. None outside a repository.
pub fn status_of(path: &str) -> Result<Option<Status>> {
    host::status_of(path)
}

/// The absolute paths that a commit made in this folder would record.
pub fn staged_paths(folder: &str) -> Result<Vec<String>> {
    host::staged_paths(folder)
}

/// What git could not bring back if the path were deleted. None outside a repository.
pub fn unsaved(path: &str) -> Result<Option<Vec<Unsaved>>> {
    host::unsaved(path)
}

/// None outside a repository.
pub fn branches(folder: &str) -> Result<Option<Branches>> {
    host::branches(folder)
}

/// The name and the URL of each remote, without a user or password.
pub fn remotes(folder: &str) -> Result<Vec<(String, String)>> {
    host::remotes(folder)
}

/// The commit that is checked out. None outside a repository, and before its first commit.
pub fn head(folder: &str) -> Result<Option<Commit>> {
    host::head(folder)
}

/// A file as `HEAD` has it. None if it has no such file.
pub fn committed_content(path: &str) -> Result<Option<Vec<u8>>> {
    host::committed_content(path)
}

/// The commits that a push of `revision`, such as `HEAD` or a branch, would send to `remote`, newest first.
pub fn commits_to_push(folder: &str, remote: &str, revision: &str) -> Result<Vec<Commit>> {
    host::commits_to_push(folder, remote, revision)
}

/// The absolute paths at which a commit differs from its first parent.
pub fn paths_of_commit(folder: &str, id: &str) -> Result<Vec<String>> {
    host::paths_of_commit(folder, id)
}

/// The branch that the call's own commands check out before the one with this index.
pub fn switched_to(call: &Call, index: u32) -> Option<&str> {
    let earlier = call.commands.iter().take(index as usize).rev();
    earlier.filter(|command| command.program() == "git" && !command.has_arg("--")).find_map(|git| {
        let verb = ["checkout", "switch"].into_iter().find(|verb| git.has_subcommand(&[verb]))?;
        git.operands()
            .skip_while(|word| *word != verb)
            .nth(1)
            .filter(|name| !name.contains('.') || git.has_option("-b") || verb == "switch")
    })
}

/// What the commands that must succeed first have put into a commit or a stash.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Saved {
    pub tracked: bool,
    pub untracked: bool,
}

impl Saved {
    /// For `git stash && git reset --hard`, the tracked files are saved before the reset's effect.
    pub fn before(call: &Call, effect: &Effect) -> Self {
        let Some(doomed) = call.command_of(effect) else { return Self::default() };
        let required = doomed.requires.iter().filter_map(|index| call.commands.get(*index as usize));
        let (mut saved, mut staged) = (Self::default(), Self::default());
        for git in required.filter(|command| command.program() == "git" && command.cwd == doomed.cwd) {
            let has = |options: &[&str]| options.iter().any(|option| git.has_option(option));
            if has(&["-C", "--", "-p", "--patch", "--dry-run"]) {
                continue;
            }
            if is_stashing(git) && !has(&["-k", "--keep-index", "-S", "--staged"]) {
                saved.tracked = true;
                saved.untracked |= has(&["-u", "--include-untracked", "-a", "--all"]);
            } else if git.has_subcommand(&["add"]) {
                staged.untracked |= has(&["-A", "--all"]) || (git.has_arg(".") && git.cwd == call.root);
                staged.tracked |= staged.untracked || has(&["-u", "--update"]);
            } else if git.has_subcommand(&["commit"]) {
                saved.tracked |= staged.tracked || has(&["-a", "--all"]);
                saved.untracked |= staged.untracked;
            }
        }
        saved
    }
}

/// Whether the command makes a stash.
pub fn is_stashing(command: &Command) -> bool {
    let verb = command.args().skip_while(|word| *word != "stash").nth(1);
    command.has_subcommand(&["stash"])
        && verb.is_none_or(|verb| verb.starts_with('-') || matches!(verb, "push" | "save"))
}
