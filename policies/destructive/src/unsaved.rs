//! The search for what one effect would lose and no commit holds.

use hookrein_sdk::git::{self, Saved, Unsaved};
use hookrein_sdk::{Action, Effect, FileClass, FileKind, GitState, ProblemKind, Result};
use hookrein_sdk::{files, glob_match, optional, paths, places};

use crate::context::Context;
use crate::rules::not_saved::{self, Copy};
use crate::rules::{delete_data, delete_file};
use crate::zones;

/// Files named in a message.
const NAMED_FILES: usize = 3;

/// Folders entered for one effect. What lies in the rest is taken for work.
const FOLDER_LIMIT: usize = 500;

/// Entries of one folder that git does not list.
const LISTING_LIMIT: u32 = 5_000;

/// Files whose copy is asked about one by one. For the rest, one question about the whole target serves.
const SINGLE_COPIES: usize = 32;

/// How a path outside any repository is judged.
#[derive(Clone, Copy, PartialEq)]
pub enum WithoutGit {
    NothingIsLost,
    /// Every file of a folder is work. One file alone is judged as an ignored one is.
    ListFolders,
}

/// The first few things that would be lost.
#[derive(Default)]
pub struct Loss {
    /// The `.git` folder among them.
    pub history: Option<String>,
    /// The person's changed and untracked files.
    pub work: Vec<String>,
    /// Ignored files that cannot be made again.
    pub data: Vec<String>,
    /// Something that could go if it were saved, and why it is not.
    pub without_copy: Option<(String, String)>,
    is_outside_git: bool,
    /// The search met a limit, so the work may be safe.
    is_assumed: bool,
}

impl Loss {
    pub fn work_message(&self, context: &Context) -> String {
        let start = if self.is_assumed { "This takes too many files to check, and may" } else { "This would" };
        let has_secret = self.work.iter().any(|path| zones::is_irreplaceable(paths::name(path)));
        let advice = match (has_secret, self.is_outside_git) {
            (true, _) => "Keys do not belong in a commit, so move them aside or ask the person",
            (_, true) => "Move it aside instead",
            _ => "Commit or stash it first",
        };
        format!("{start} lose work that no commit holds, in {}. {advice}.", some_names(context, &self.work))
    }
}

pub fn some_names(context: &Context, paths: &[String]) -> String {
    let shown: Vec<_> = paths.iter().take(NAMED_FILES).map(|path| context.call.display_path(path)).collect();
    shown.join(", ") + if paths.len() > NAMED_FILES { " and more" } else { "" }
}

/// What `effect` would lose at or below `path`.
pub fn search(context: &Context, effect: &Effect, path: &str, without_git: WithoutGit) -> Result<Loss> {
    let mut search = Search {
        context,
        effect,
        top: path,
        saved: context.saved_before(effect),
        lists: without_git == WithoutGit::ListFolders && !context.zones.is_only_output(path),
        folders: 0,
        copies: 0,
        copy_of_all: None,
        loss: Loss::default(),
    };
    let top = Unsaved { path: path.into(), state: GitState::Untracked, folder: true, created: None };
    search.enter(&top, &|| context.agent_files.made(path, effect))?;
    Ok(search.loss)
}

struct Search<'a> {
    context: &'a Context<'a>,
    effect: &'a Effect,
    top: &'a str,
    saved: Saved,
    /// A folder outside any repository is listed.
    lists: bool,
    folders: usize,
    copies: usize,
    copy_of_all: Option<Copy>,
    loss: Loss,
}

impl Search<'_> {
    /// `is_agents` tells whether the agent made the folder, or one above it.
    fn enter(&mut self, folder: &Unsaved, is_agents: &dyn Fn() -> bool) -> Result {
        self.folders += 1;
        let may_look = self.folders <= FOLDER_LIMIT && self.context.may_ask();
        let entries = match may_look.then(|| self.entries(folder)) {
            Some(Ok(entries)) => entries,
            // An ignored folder of another repository cannot be listed, so its name has to do.
            Some(Err(problem)) if problem.kind == ProblemKind::Denied && folder.state == GitState::Ignored => {
                self.judge_file(folder);
                return Ok(());
            }
            Some(Err(problem)) if problem.kind != ProblemKind::TooLarge => return Err(problem),
            _ => {
                self.give_up(&folder.path, is_agents());
                return Ok(());
            }
        };
        self.context.count_entries(entries.len());
        // The unknown part of a path may hold slashes.
        let goes_down = self.effect.tree || !self.effect.certain;
        for entry in entries {
            if self.loss.work.len().max(self.loss.data.len()) > NAMED_FILES {
                break;
            }
            if !self.is_covered(&entry) || self.is_expendable(&entry) || self.matches(&entry, self.effect.except()) {
                continue;
            }
            if !entry.folder || entry.state == GitState::History {
                self.judge_file(&entry);
            } else if goes_down {
                let context = self.context;
                let is_own = || context.agent_files.owns(&entry);
                if entry.state == GitState::Nested && is_own() {
                    self.let_go(&entry.path);
                } else {
                    self.enter(&entry, &|| is_own() || is_agents())?;
                }
            }
        }
        Ok(())
    }

    /// A folder that is too large to look through is work, unless it is the agent's and nothing was moved into it.
    fn give_up(&mut self, folder: &str, is_agents: bool) {
        if is_agents && self.context.moved_in_from(folder).is_none() {
            return self.let_go(folder);
        }
        self.loss.is_assumed |= self.loss.work.is_empty();
        self.loss.work.push(folder.into());
    }

    fn entries(&mut self, folder: &Unsaved) -> Result<Vec<Unsaved>> {
        let entry = |path, state, kind, created| Unsaved { path, state, folder: kind == FileKind::Folder, created };
        let below = |name: &str| paths::join(&folder.path, name);
        if folder.state == GitState::Ignored && !self.loss.is_outside_git {
            let names = optional(files::names(&folder.path, LISTING_LIMIT))?.unwrap_or_default();
            if names.iter().any(|(name, _)| name == ".git") {
                return self.ignored_work_tree(&folder.path);
            }
            return Ok(names
                .into_iter()
                .map(|(name, kind)| entry(below(&name), GitState::Ignored, kind, None))
                .collect());
        }
        if !self.loss.is_outside_git {
            match git::unsaved(&folder.path)? {
                None if self.lists => self.loss.is_outside_git = true,
                entries => return Ok(entries.unwrap_or_default()),
            }
        }
        let state = if self.effect.tree { GitState::Untracked } else { GitState::Ignored };
        let of_listed = |path, file: files::Entry| {
            entry(path, state, file.kind, Some(file.modified).filter(|_| file.kind == FileKind::File))
        };
        if self.effect.certain && !self.effect.tree {
            // A link that leads out of the project is denied, and nothing is lost with it.
            return Ok(files::stat(&folder.path)
                .map(|file| of_listed(folder.path.clone(), file))
                .into_iter()
                .collect());
        }
        let listed = optional(files::list(&folder.path))?.unwrap_or_default().into_iter();
        Ok(listed.map(|file| of_listed(below(&file.name), file)).collect())
    }

    /// Its committed files lose nothing. If it holds work, the host lists it as nested too.
    fn ignored_work_tree(&self, top: &str) -> Result<Vec<Unsaved>> {
        // Git enters another work tree only by an effect on that one.
        if self.context.call.program_of(self.effect) == Some("git") && self.effect.has_only() {
            return Ok(Vec::new());
        }
        let unsaved = git::unsaved(top)?.unwrap_or_default().into_iter();
        let inside = unsaved.filter(|entry| entry.state != GitState::History && entry.path != top);
        Ok(inside.map(|entry| Unsaved { state: GitState::Ignored, ..entry }).collect())
    }

    fn judge_file(&mut self, file: &Unsaved) {
        if !self.is_selected(file) {
            return;
        }
        let (context, path) = (self.context, file.path.as_str());
        let is_listed = context.zones.is_listed_as_precious(path);
        let is_secret = zones::is_irreplaceable(paths::name(path));
        let is_data = is_listed || delete_data::is_data(context, file);
        let is_being_worked_on =
            || !is_secret && !is_data && delete_file::applies(self.effect) && context.agent_files.changed(path);
        let may_go = match file.state {
            _ if is_listed => false,
            GitState::History => context.agent_files.made(path, self.effect),
            GitState::Ignored if !is_secret && !is_data => true,
            GitState::Dirty if self.is_saved_edit_by_agent(path) => return,
            GitState::Dirty => self.is_agents_target() || is_being_worked_on(),
            _ => self.is_agents_file(file) || is_being_worked_on(),
        };
        match file.state {
            GitState::History if may_go => {}
            GitState::History => self.loss.history = Some(path.into()),
            _ if may_go => self.let_go(path),
            GitState::Ignored if is_data && !is_secret => self.loss.data.push(path.into()),
            _ => self.loss.work.push(path.into()),
        }
    }

    /// A tracked file may lose changes that are only the agent's, if they are saved.
    fn is_saved_edit_by_agent(&mut self, path: &str) -> bool {
        let is_in_own_checkout =
            || !paths::within(path, &self.context.call.root) && self.context.agent_files.made(path, self.effect);
        (self.context.has_only_agent_edits(path) || is_in_own_checkout()) && self.copy_of(path) == Copy::Made
    }

    /// The agent deletes the very file or folder that it made.
    fn is_agents_target(&self) -> bool {
        !self.effect.has_only()
            && !self.effect.discards()
            && self.context.agent_files.made(self.top, self.effect)
            && self.context.moved_in_from(self.top).is_none()
    }

    fn is_agents_file(&self, file: &Unsaved) -> bool {
        let agent_files = &self.context.agent_files;
        if self.loss.is_outside_git {
            // Only the time of the last change is known here, and an archive's files bring old ones with them.
            return agent_files.made(&file.path, self.effect) || agent_files.owns(file);
        }
        // The listing of an ignored folder has no times of creation.
        let from_git = || git::unsaved(&file.path).ok().flatten()?.pop();
        match file.created {
            None if file.state == GitState::Ignored && !file.folder => {
                self.context.may_ask() && from_git().is_some_and(|file| agent_files.owns(&file))
            }
            _ => agent_files.owns(file),
        }
    }

    /// The path may go, as long as the host does not fail to copy it.
    fn let_go(&mut self, path: &str) {
        if self.loss.without_copy.is_none()
            && let Copy::Impossible(why) = self.copy_of(path)
        {
            let path = if self.copy_of_all.is_some() { self.top } else { path };
            self.loss.without_copy = Some((path.into(), why));
        }
    }

    fn copy_of(&mut self, path: &str) -> Copy {
        self.copies += 1;
        let takes_some = self.effect.has_matching() || self.effect.glob().is_some();
        if (self.copies <= SINGLE_COPIES || takes_some) && self.context.may_ask() {
            return not_saved::copy_of(path);
        }
        self.copy_of_all.get_or_insert_with(|| not_saved::copy_of(self.top)).clone()
    }

    fn is_covered(&self, entry: &Unsaved) -> bool {
        let effect = self.effect;
        let takes = |class| !effect.has_only() || effect.only_includes(class);
        match entry.state {
            GitState::Dirty => takes(FileClass::Tracked) && !self.saved.tracked,
            // Restoring a file only replaces what git has.
            _ if effect.action == Action::Modify && effect.discards() => false,
            GitState::Untracked => takes(FileClass::Untracked) && !self.saved.untracked,
            GitState::Ignored => takes(FileClass::Ignored),
            GitState::History => !effect.has_only() && effect.tree,
            _ => !effect.has_only(),
        }
    }

    fn is_expendable(&self, entry: &Unsaved) -> bool {
        let (zones, path) = (&self.context.zones, entry.path.as_str());
        let takes_only_output = || self.effect.has_matching() && self.effect.matching().all(places::is_output);
        let is_output = match entry.state {
            GitState::Ignored if zones.is_in_output(path) || (entry.folder && takes_only_output()) => true,
            GitState::Ignored => !self.loss.is_outside_git && zones.is_in_ignored_output(path),
            GitState::Untracked | GitState::Nested => {
                places::is_output(paths::name(path))
                    || zones.below_project_or_home(path).split('/').any(places::is_generated)
            }
            _ => false,
        };
        (is_output || zones.is_disposable(path)) && !zones.may_hold_precious(path)
    }

    fn is_selected(&self, entry: &Unsaved) -> bool {
        let below = paths::relative(&entry.path, &self.effect.target.resolved).unwrap_or(&entry.path);
        let is_globbed = |glob: &str| paths::ancestors(below).any(|path| glob_match(glob.trim_end_matches('/'), path));
        self.effect.glob().is_none_or(is_globbed)
            && (!self.effect.has_matching() || self.matches(entry, self.effect.matching()))
    }

    /// Whether the entry, or a folder between it and the target, matches one of the globs.
    fn matches<'g>(&self, entry: &Unsaved, globs: impl Iterator<Item = &'g str>) -> bool {
        let below = paths::relative(&entry.path, &self.effect.target.resolved).unwrap_or(&entry.path);
        globs
            .map(|glob| glob.trim_matches('/'))
            .any(|glob| glob_match(glob, below) || below.split('/').any(|name| glob_match(glob, name)))
    }
}
