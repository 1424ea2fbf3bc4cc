//! `diff`: drift as a unified diff.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use similar::TextDiff;

use super::Choice;
use super::show::{Page, escaped};
use crate::prereg::Project;
use crate::prereg::lock::drift::{Change, Drift};
use crate::prereg::lock::find;

/// After this long on one file, the diff is still right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn diff(project: &Project, choice: &Choice, page: &mut Page) -> Result<bool> {
    let file = project.load()?;
    for lock in project.chosen_drift(&file, choice.name.as_deref(), &choice.paths)? {
        for Drift { path, change } in &lock.drift {
            let before = find(file.entries_of(&lock.name), path)
                .map_or(Some(Vec::new()), |entry| project.registered(&file, entry));
            let after = if *change == Change::Removed { Some(Vec::new()) } else { project.present(path) };
            let (path, word) = (escaped(path), change.word());
            match (before.map(String::from_utf8), after.map(String::from_utf8)) {
                (None, _) => {
                    page.line(&format!("{path}: {word}; its registered content is not in git or on this machine"))
                }
                (Some(Ok(before)), Some(Ok(after))) if before == after => page.line(&format!("{path}: {word}")),
                (Some(Ok(before)), Some(Ok(after))) if before.lines().eq(after.lines()) => {
                    page.line(&format!("{path}: {word} in its line endings only"));
                }
                (Some(Ok(before)), Some(Ok(after))) => unified(&path, &before, &after, page),
                _ => page.line(&format!("{path}: {word}; it cannot be shown as text")),
            }
        }
    }
    Ok(true)
}

fn unified(path: &str, before: &str, after: &str, page: &mut Page) {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    for line in diff.unified_diff().header(&format!("registered/{path}"), &format!("now/{path}")).to_string().lines() {
        let style = match line.as_bytes().first() {
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        page.styled(style, line);
    }
}
