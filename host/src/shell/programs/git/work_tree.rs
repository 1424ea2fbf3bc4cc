//! The work tree that a command runs in, as the disk and the line before it tell.

use std::rc::Rc;

use super::settings;
use crate::base::{os_text, paths};
use crate::git::{GitError, ObjectId, Repository};
use crate::model::{Action, Node};
use crate::shell::state::git::{Head, RepositoryState, Tip};
use crate::shell::state::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{Value, is_known};

/// Files of one command that get an effect each. Past it, one effect covers the whole work tree.
const NAMED_FILE_LIMIT: usize = 64;

/// The top of the work tree that holds the working folder.
pub fn top(run: &mut Run) -> Value {
    let named = run.shell.scope.value("GIT_WORK_TREE");
    let Some(start) = resolved(run, named.as_ref().map_or(".", |folder| &folder.text)) else {
        return named.unwrap_or_else(|| Value::new(run.shell.scope.cwd()));
    };
    for folder in paths::ancestors(&start).take_while(|folder| *folder != "/") {
        if !run.shell.sees_disk() || !run.shell.recorder.spend(folder.len()) {
            break;
        }
        if matches!(run.shell.disk.resolve(folder, ".git", true).1, Node::Folder | Node::File) {
            return Value::new(folder);
        }
    }
    // A folder that is yet to be made, or one in a recording, may be a worktree of its own.
    let root = &run.shell.environment.root;
    Value::new(if paths::within(&start, root) && !start.contains("worktrees/") { root } else { &start })
}

pub fn resolved(run: &mut Run, path: &str) -> Option<String> {
    run.shell.place(path, Last::Followed)?.exact().map(String::from)
}

/// Whether the line has changed nothing so far, so that the status on the disk is the one that git will see.
pub fn is_untouched(run: &Run) -> bool {
    let may_change = |action: Action| action.changes_target() || matches!(action, Action::Execute | Action::Opaque);
    let mut earlier = run.shell.recorder.effects.iter().filter(|effect| effect.command != run.shell.recorder.current);
    !earlier.any(|effect| may_change(effect.action))
}

pub struct WorkTree {
    pub top: Value,
    /// None in a recording, on another machine, and where the repository cannot be read.
    pub repository: Option<Rc<Repository>>,
}

impl WorkTree {
    pub fn of(run: &mut Run) -> Self {
        let top = top(run);
        let git_folder = settings::global_values(run, "--git-dir").pop().or_else(|| run.shell.scope.value("GIT_DIR"));
        let Some(git_folder) = git_folder else { return Self::at(run, top) };
        // The refs and the index are then those of another folder.
        let owner = resolved(run, &git_folder.text).and_then(|folder| Some(folder.strip_suffix("/.git")?.to_owned()));
        Self { top, repository: owner.and_then(|owner| Self::at(run, Value::new(owner)).repository) }
    }

    pub fn at(run: &mut Run, top: Value) -> Self {
        let shell = &mut *run.shell;
        let repository = top.known().filter(|_| shell.sees_disk()).and_then(|top| {
            let state = shell.git.by_top.entry(top.into()).or_default();
            state.on_disk.get_or_insert_with(|| shell.disk.repository(top).map(Rc::new)).clone()
        });
        Self { top, repository }
    }

    pub fn state<'s>(&self, run: &'s mut Run) -> &'s mut RepositoryState {
        state_of(run, &self.top)
    }

    pub fn head(&self, run: &mut Run) -> Head {
        let on_disk = |repository: &Repository| match repository.current_branch().ok()? {
            Some(branch) => Some(Head::Branch(branch)),
            None => Some(Head::Detached(repository.head().ok()?.into())),
        };
        self.state(run).head.clone().or_else(|| on_disk(self.repository.as_deref()?)).unwrap_or(Head::Unknown)
    }

    pub fn current_branch(&self, run: &mut Run) -> Option<String> {
        match self.head(run) {
            Head::Branch(name) => Some(name),
            Head::Detached(_) | Head::Unknown => None,
        }
    }

    /// Where `HEAD`, or a ref by its full name, points.
    pub fn tip(&self, run: &mut Run, name: &str) -> Tip {
        if name == "HEAD" {
            return match self.head(run) {
                Head::Branch(branch) => self.tip(run, &format!("refs/heads/{branch}")),
                Head::Detached(tip) => tip,
                Head::Unknown => Tip::Unknown,
            };
        }
        let repository = self.repository.as_ref().filter(|_| is_known(name));
        let on_disk = || Some(repository?.refs.id(name).ok()?.map_or(Tip::Absent, Tip::At));
        self.state(run).refs.get(name).copied().or_else(on_disk).unwrap_or(Tip::Unknown)
    }

    /// Whether this ref is known to exist.
    pub fn has_ref(&self, run: &mut Run, name: &str) -> bool {
        match self.tip(run, name) {
            Tip::Unknown => self.state(run).refs.contains_key(name),
            tip => tip != Tip::Absent,
        }
    }

    pub fn commit_of(&self, run: &mut Run, revision: &str) -> Option<ObjectId> {
        let repository = self.repository.as_ref().filter(|_| is_known(revision))?;
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let branch = format!("refs/heads/{name}");
        let start = match name {
            "HEAD" | "@" => self.tip(run, "HEAD"),
            _ if self.state(run).refs.contains_key(&branch) => self.tip(run, &branch),
            _ => return repository.commit_of(revision),
        };
        repository.commit_of(&format!("{}{steps}", start.id()?))
    }

    /// A path as the index spells it. For one that is partly unknown, its folder.
    pub fn relative(&self, run: &mut Run, path: &Value) -> Option<Vec<u8>> {
        let place = run.shell.place(&path.text, Last::Itself)?;
        Some(os_text::to_bytes(paths::relative(&place.target.resolved, &self.top.text)?).into_owned())
    }

    pub fn absolute(&self, relative: &[u8]) -> Value {
        self.top.child(&os_text::from_bytes(relative))
    }

    /// Gives each of these files an effect. If they are too many, or too many to find, the whole tree gets it.
    pub fn change_files(
        &self,
        run: &mut Run,
        files: Result<Vec<Vec<u8>>, GitError>,
        action: Action,
        attributes: &[(&str, &str)],
    ) {
        match files {
            Ok(files) if files.len() <= NAMED_FILE_LIMIT => {
                files.iter().for_each(|file| run.shell.change(action, &self.absolute(file), true, attributes));
            }
            // Git cannot read it either, and stops.
            Err(GitError::Unreadable { .. }) => {}
            Ok(_) | Err(GitError::TooLarge(_)) => run.shell.change(action, &self.top, true, attributes),
        }
    }
}

/// It reads nothing from the disk.
pub fn state_of<'s>(run: &'s mut Run, top: &Value) -> &'s mut RepositoryState {
    run.shell.git.by_top.entry(top.text.clone()).or_default()
}
