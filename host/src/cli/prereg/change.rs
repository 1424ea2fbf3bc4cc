//! The commands that write: each returns whether it did all that was asked.

use anyhow::Result;

use super::show::{Page, files, some_of};
use super::{Choice, Decision};
use crate::prereg::lock::LOCK_PATH;
use crate::prereg::{Freeze, MAX_COPY_SIZE, NewFiles, Project};

pub(super) fn freeze(project: &Project, request: &Freeze, new_files: NewFiles, page: &mut Page) -> Result<bool> {
    let frozen = project.freeze_with(request, new_files)?;
    let name = &request.name;
    if frozen.patterns.is_empty() {
        page.line(&format!("Already frozen in the lock `{name}`."));
        return Ok(true);
    }
    let mode = if request.append_only { " as append-only" } else { "" };
    page.line(&format!("Froze {}{mode} in the lock `{name}`.", files(frozen.entries.len())));
    if !frozen.ignored.is_empty() {
        page.paragraph("", &format!("Left out as ignored: {}.", some_of(&frozen.ignored)));
    }
    if !frozen.loose_links.is_empty() {
        let links = some_of(&frozen.loose_links);
        page.paragraph("", &format!("Only the symlink is frozen where its target is not in the project: {links}."));
    }
    if frozen.not_copied > 0 {
        let (count, limit) = (files(frozen.not_copied), MAX_COPY_SIZE >> 20);
        let cause = format!("over {limit} MiB, too many, or the state folder cannot be written");
        page.paragraph("", &format!("No copy was kept of {count} ({cause}), so `restore` will need git."));
    }
    if !frozen.runner_configs.is_empty() {
        page.line("These are not frozen, and could switch the tests off. Consider freezing them:");
        frozen.runner_configs.iter().for_each(|path| page.line(&format!("  {}", super::show::escaped(path))));
    }
    let but = if frozen.git_ignores_lock { " Git ignores it here, so add it with `git add -f`." } else { "" };
    page.paragraph("", &format!("Commit {LOCK_PATH}.{but}"));
    Ok(true)
}

pub fn amend(project: &Project, decision: &Decision, page: &mut Page) -> Result<bool> {
    let locks = project.amend(decision.choice.name.as_deref(), &decision.choice.paths, &decision.reason)?;
    for lock in &locks {
        page.line(&format!("Amended the lock `{}`:", lock.name));
        page.drift(&lock.drift);
    }
    if locks.is_empty() {
        page.line("Nothing has changed. Edit the files first, then amend.");
    }
    Ok(true)
}

pub fn release(project: &Project, decision: &Decision, page: &mut Page) -> Result<bool> {
    for (name, count) in project.release(decision.choice.name.as_deref(), &decision.choice.paths, &decision.reason)? {
        page.line(&format!("Released {} from the lock `{name}`.", files(count)));
    }
    Ok(true)
}

pub fn restore(project: &Project, choice: &Choice, page: &mut Page) -> Result<bool> {
    let done = project.restore(choice.name.as_deref(), &choice.paths)?;
    let rows = [("restored", &done.restored), ("taken away", &done.removed), ("not found", &done.lost)];
    for (word, paths) in rows {
        paths.iter().for_each(|path| page.row(word, path));
    }
    if rows.iter().all(|(_, paths)| paths.is_empty()) {
        page.line("Nothing to restore.");
    }
    if let Some(shelf) = &done.shelf {
        page.line(&format!("What was there is kept in\n  {}", shelf.display()));
    }
    if !done.lost.is_empty() {
        let count = files(done.lost.len());
        page.paragraph("", &format!("Neither git nor this machine has the registered content of {count}."));
    }
    Ok(done.lost.is_empty())
}
