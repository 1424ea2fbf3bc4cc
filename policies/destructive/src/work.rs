//! Work that no commit holds.

use hookrein_sdk::git::{self, Saved, Unsaved};
use hookrein_sdk::{Action, Effect, FileKind, Finding, GitState, ProblemKind, Result};
use hookrein_sdk::{files, glob_match, optional, paths};

use crate::{Scene, places, rules};

/// Files named in a message.
const NAMED: usize = 3;

/// Folders entered for one effect. What lies in the rest is taken for work.
const FOLDER_LIMIT: usize = 500;

/// Files looked up in the history for one effect. For the rest, only the time of creation counts.
const LOOKUP_LIMIT: usize = 100;

pub fn in_project(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    let path = &effect.target.resolved;
    if !effect.certain && !effect.tree {
        return Ok(None);
    }
    if git::branches(path)?.is_some() {
        return Loss::of(scene, effect).finding();
    }
    let is_output = scene.call.display_path(path).split('/').any(places::is_output);
    if !effect.tree || is_output {
        return Ok(None);
    }
    Loss { is_versioned: false, ..Loss::of(scene, effect) }.finding()
}

pub fn history_finding(scene: &Scene, path: &str) -> Finding {
    let shown = scene.call.display_path(path);
    let message = format!("This would delete {shown}, and with it every commit and stash that was not pushed.");
    rules::HISTORY.finding(path, message)
}

/// The search for what one effect would lose.
pub struct Loss<'a> {
    scene: &'a Scene<'a>,
    effect: &'a Effect,
    is_versioned: bool,
    saved: Saved,
    found: Vec<Unsaved>,
    folders: usize,
    lookups: usize,
}

impl<'a> Loss<'a> {
    pub fn of(scene: &'a Scene, effect: &'a Effect) -> Self {
        let saved = Saved::before(scene.call, effect);
        Self { scene, effect, is_versioned: true, saved, found: Vec::new(), folders: 0, lookups: 0 }
    }

    pub fn finding(mut self) -> Result<Option<Finding>> {
        let (call, effect) = (self.scene.call, self.effect);
        let path = effect.target.resolved.as_str();
        self.search(path)?;
        if let Some(history) = self.found.iter().find(|entry| entry.state == GitState::History) {
            return Ok(Some(history_finding(self.scene, &history.path)));
        }
        if self.found.is_empty() {
            return Ok(None);
        }
        let names: Vec<_> = self.found.iter().take(NAMED).map(|entry| call.display_path(&entry.path)).collect();
        let more = if self.found.len() > NAMED { " and more" } else { "" };
        let advice = if self.is_versioned { "Commit or stash it first" } else { "Move it aside instead" };
        let message = format!("This would lose work that no commit holds, in {}{more}. {advice}.", names.join(", "));
        if effect.tree || effect.attributes.flag("discards") {
            return Ok(Some(rules::WORK.finding(path, message)));
        }
        let is_in_play = self.scene.own.changed(path) || self.scene.own.was_asked_about(path);
        Ok((!is_in_play).then(|| rules::FILE.finding(path, message)))
    }

    fn search(&mut self, path: &str) -> Result {
        self.folders += 1;
        let entries = match self.entries(path) {
            Ok(entries) if self.folders <= FOLDER_LIMIT => entries,
            Err(problem) if problem.kind != ProblemKind::TooLarge => return Err(problem),
            _ => {
                self.found.push(Unsaved { path: path.into(), ..Unsaved::default() });
                return Ok(());
            }
        };
        for entry in entries {
            if self.found.len() > NAMED {
                break;
            }
            if !self.is_covered(entry.state) || self.is_expendable(&entry) || self.has_name(&entry.path, "except") {
                continue;
            }
            if entry.folder && entry.state != GitState::History {
                if self.effect.tree && !self.is_own(&entry) {
                    self.search(&entry.path)?;
                }
            } else if self.is_selected(&entry.path) && (entry.state == GitState::Dirty || !self.is_own(&entry)) {
                self.found.push(entry);
            }
        }
        Ok(())
    }

    fn entries(&self, path: &str) -> Result<Vec<Unsaved>> {
        if self.is_versioned {
            return Ok(git::unsaved(path)?.unwrap_or_default());
        }
        let listed = optional(files::list(path))?.unwrap_or_default().into_iter().map(|entry| Unsaved {
            path: paths::join(path, &entry.name),
            state: GitState::Untracked,
            folder: entry.kind == FileKind::Folder,
            created: Some(entry.modified).filter(|_| entry.kind == FileKind::File),
        });
        Ok(listed.collect())
    }

    fn is_covered(&self, state: GitState) -> bool {
        let attributes = &self.effect.attributes;
        let takes = |class| attributes.get("only").is_none() || attributes.all("only").any(|only| only == class);
        match state {
            GitState::Dirty => takes("tracked") && !self.saved.tracked,
            // Restoring a file only replaces what git has.
            _ if self.effect.action == Action::Modify && attributes.flag("discards") => false,
            GitState::Untracked => takes("untracked") && !self.saved.untracked,
            GitState::Ignored => takes("ignored"),
            _ => attributes.get("only").is_none(),
        }
    }

    fn is_expendable(&self, entry: &Unsaved) -> bool {
        let name = paths::name(&entry.path);
        let is_in_output = || self.scene.call.display_path(&entry.path).split('/').any(places::is_output);
        self.scene.places.is_disposable(&entry.path)
            || match entry.state {
                GitState::Ignored => entry.folder || !places::is_irreplaceable(name) || is_in_output(),
                GitState::Untracked | GitState::Nested => places::is_output(name),
                _ => false,
            }
    }

    fn is_selected(&self, path: &str) -> bool {
        self.effect.attributes.get("matching").is_none() || self.has_name(path, "matching")
    }

    /// Whether the entry, or a folder between it and the target, matches a glob in this attribute.
    fn has_name(&self, path: &str, attribute: &str) -> bool {
        let below = paths::relative(path, &self.effect.target.resolved).unwrap_or(path);
        let mut patterns = self.effect.attributes.all(attribute).map(|pattern| pattern.trim_matches('/'));
        patterns.any(|pattern| glob_match(pattern, below) || below.split('/').any(|name| glob_match(pattern, name)))
    }

    fn is_own(&mut self, entry: &Unsaved) -> bool {
        let own = &self.scene.own;
        self.lookups += 1;
        let looks_up = self.lookups <= LOOKUP_LIMIT;
        // An edit may replace the person's file with a new one, which makes it no more the agent's.
        let appeared =
            || entry.created.is_some_and(|time| own.was_running_at(time)) && !(looks_up && own.changed(&entry.path));
        (looks_up && own.made(&entry.path, self.effect)) || appeared()
    }
}
