//! Which files a command takes when it is given a folder, a glob or a name that is not known.

use std::collections::VecDeque;

use hookrein_sdk::{
    Call, Command, Effect, FileClass, FileKind, GitState, ProblemKind, Result, files, git, glob_match, paths,
};

use crate::{if_visible, too_large};

/// How many names are looked at in search of a file.
const MAX_NAMES: u32 = 100_000;
/// Large, and full of other people's test keys.
const NOT_SEARCHED: &[&str] = &[".git", "node_modules", "vendor", "target", ".venv", "venv", "testdata", "fixtures"];

/// The files that one read takes in.
#[derive(PartialEq)]
pub struct Selection {
    read: Effect,
    /// The patterns that the command is told to leave out.
    excluded: Vec<String>,
    /// Empty if it takes every class.
    classes: Vec<FileClass>,
    /// Git does not record again what is committed and unchanged.
    only_changes: bool,
}

impl Selection {
    pub fn of(call: &Call, read: &Effect) -> Self {
        let command = call.command_of(read).filter(|_| read.tree);
        let mut classes: Vec<FileClass> = read.only().collect();
        if classes.is_empty() {
            classes = command.map_or(&[][..], classes_taken_by).to_vec();
        }
        Self {
            read: Effect { command: None, sources: Vec::new(), ..read.clone() },
            excluded: command.map(excluded_by).unwrap_or_default(),
            only_changes: !classes.is_empty() && command.is_some_and(|command| command.program() == "git"),
            classes,
        }
    }

    /// The file, or the folder that holds the files.
    pub fn top(&self) -> &str {
        &self.read.target.resolved
    }

    pub fn is_many(&self) -> bool {
        self.read.tree || !self.read.certain
    }

    /// Whether it takes in this file.
    pub fn includes(&self, path: &str) -> Result<bool> {
        Ok(self.read.may_cover(path) && self.overlaps(path)?)
    }

    /// Whether it may take in something at or below a path within its top.
    pub fn overlaps(&self, path: &str) -> Result<bool> {
        if path == self.top() {
            return Ok(true);
        }
        if !self.is_many() || self.excludes(path) {
            return Ok(false);
        }
        if self.classes.is_empty() {
            return Ok(true);
        }
        let Some(status) = if_visible(git::status_of(path))?.flatten() else { return Ok(false) };
        // The same line may be about to make it.
        let is_absent = !(status.clean || status.dirty || status.ignored || status.untracked);
        Ok(self.classes.iter().any(|class| match class {
            FileClass::Tracked => status.dirty || (status.clean && !self.only_changes),
            FileClass::Untracked => status.untracked || is_absent,
            FileClass::Ignored => status.ignored,
            _ => false,
        }))
    }

    fn excludes(&self, path: &str) -> bool {
        let inside = paths::relative(path, self.top()).unwrap_or(path);
        self.excluded.iter().any(|pattern| {
            paths::ancestors(inside).any(|part| glob_match(pattern, part) || glob_match(pattern, paths::name(part)))
        })
    }

    /// A file on the disk that it takes in and that passes the test, nearest first.
    pub fn find(&self, wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let (mut folders, mut left) = (VecDeque::from([self.top().to_owned()]), MAX_NAMES);
        let ignored = self.ignored_folders();
        while let Some(folder) = folders.pop_front() {
            for (path, is_folder) in self.entries(&folder, &mut left)? {
                let below = paths::relative(&path, &folder).unwrap_or_default();
                if below.split('/').any(|name| NOT_SEARCHED.contains(&name)) {
                    continue;
                }
                if !is_folder && wanted(&path) && self.includes(&path)? {
                    return Ok(Some(path));
                }
                if is_folder && self.read.tree && !self.excludes(&path) && !ignored.contains(&path) {
                    folders.push_back(path);
                }
            }
        }
        Ok(None)
    }

    /// The folders that need no search because git ignores them, as far as that can be told at once.
    fn ignored_folders(&self) -> Vec<String> {
        if self.classes.is_empty() || self.classes.contains(&FileClass::Ignored) || self.only_changes {
            return Vec::new();
        }
        let unsaved = git::unsaved(self.top()).ok().flatten().unwrap_or_default().into_iter();
        unsaved.filter(|entry| entry.folder && entry.state == GitState::Ignored).map(|entry| entry.path).collect()
    }

    /// The paths in a folder that are worth a look, each with whether it is a folder. They are counted off `left`.
    fn entries(&self, folder: &str, left: &mut u32) -> Result<Vec<(String, bool)>> {
        let is_taken = |entry: &git::Unsaved| match entry.state {
            GitState::Dirty => true,
            GitState::Untracked => self.classes.contains(&FileClass::Untracked),
            GitState::Ignored => self.classes.contains(&FileClass::Ignored),
            _ => false,
        };
        // Git knows what has changed, however large the repository is.
        if self.only_changes
            && let Ok(unsaved) = git::unsaved(folder)
        {
            let taken: Vec<_> = unsaved.into_iter().flatten().filter(is_taken).collect();
            if !taken.iter().any(|entry| entry.folder && entry.path == folder) {
                return Ok(taken.into_iter().map(|entry| (entry.path, entry.folder)).collect());
            }
        }
        let names = match files::names(folder, *left) {
            Err(problem) if problem.kind == ProblemKind::TooLarge => {
                return Err(too_large(format!(
                    "it reads a folder of more than {MAX_NAMES} files, which may hold keys"
                )));
            }
            // A file, or a folder that is out of reach, is judged by its own name.
            names => names.unwrap_or_default(),
        };
        *left -= names.len() as u32;
        Ok(names.into_iter().map(|(name, kind)| (paths::join(folder, &name), kind == FileKind::Folder)).collect())
    }
}

fn classes_taken_by(command: &Command) -> &'static [FileClass] {
    match command.program() {
        "git" if command.has_arg("-f") || command.has_arg("--force") => &[],
        "git" if !command.has_arg("add") || command.has_arg("-u") => &[FileClass::Tracked],
        // The others pack a list of their own, and honour the ignore files.
        "git" | "rg" | "npm" | "pnpm" | "yarn" | "cargo" | "bun" => &[FileClass::Tracked, FileClass::Untracked],
        _ => &[],
    }
}

fn excluded_by(command: &Command) -> Vec<String> {
    let patterns = command.args().scan("", |option, word| {
        let pattern = match word.split_once('=') {
            Some(("--exclude" | "--exclude-dir", pattern)) => Some(pattern),
            _ if word.starts_with(":!") || word.starts_with(":^") => word.get(2..),
            _ if word.starts_with('-') => None,
            _ => matches!(*option, "--exclude" | "-x").then_some(word),
        };
        if word.starts_with('-') || *option != "-x" {
            *option = word;
        }
        Some(pattern)
    });
    let tidy = |pattern: &str| pattern.trim_start_matches("./").trim_start_matches("*/").trim_matches('/').to_owned();
    patterns.flatten().map(tidy).collect()
}
