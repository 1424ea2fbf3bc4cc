//! The format of `apply_patch`, which began in Codex. Other clients offer it to the same models.

use crate::client::tool;
use crate::model::{Command, Edit, Hunk, HunkLine, attribute};

/// The edits of a shell command that applies a patch; empty if the patch's text is not known.
pub fn edits_by(command: &Command) -> Option<Vec<Edit>> {
    let is_remote = || command.attributes.iter().any(|(name, _)| name == attribute::HOST);
    if !matches!(command.program(), "apply_patch" | "applypatch") || is_remote() {
        return None;
    }
    Some(command.argv.get(1).or(command.stdin.as_ref()).map(|patch| parse(patch)).unwrap_or_default())
}

/// A patch that Codex would reject still names its files, since a later release may accept it. It has no result.
pub fn parse(patch: &str) -> Vec<Edit> {
    let mut lines: Vec<&str> = patch.trim().lines().collect();
    // Some models wrap it in a here-document even where no shell reads it.
    if lines.first().is_some_and(|first| first.starts_with("<<")) && lines.pop_if(|end| end.ends_with("EOF")).is_some()
    {
        lines.remove(0);
    }
    let well_formed = match lines.as_slice() {
        [first, body @ .., last] if first.trim() == "*** Begin Patch" && last.trim() == "*** End Patch" => edits(body),
        _ => None,
    };
    well_formed.unwrap_or_else(|| {
        let named =
            lines.iter().filter_map(|line| header(line).or_else(|| Some(Edit::Unknown { path: moved_to(line)? })));
        let unknown = |edit: Edit| match edit {
            Edit::Delete { .. } => edit,
            _ => Edit::Unknown { path: edit.path().into() },
        };
        named.map(unknown).collect()
    })
}

/// The hunks of one file's unified diff, without their line numbers.
pub fn unified(diff: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for line in diff.lines().skip_while(|line| !line.starts_with("@@")) {
        extend(&mut hunks, if line.starts_with("@@") { "@@" } else { line });
    }
    hunks
}

fn header(line: &str) -> Option<Edit> {
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(" File: ")?;
    let path = tool::collapsed(path);
    match verb {
        "Add" => Some(Edit::Write { path, content: String::new() }),
        "Update" => Some(Edit::Patch { path, hunks: Vec::new(), to: None }),
        "Delete" => Some(Edit::Delete { path }),
        _ => None,
    }
}

fn moved_to(line: &str) -> Option<String> {
    line.trim_end().strip_prefix("*** Move to: ").map(tool::collapsed)
}

fn edits(body: &[&str]) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for line in body {
        match edits.last_mut() {
            Some(Edit::Write { content, .. }) if line.starts_with('+') => content.extend([line.get(1..)?, "\n"]),
            Some(Edit::Patch { hunks, to: to @ None, .. }) if hunks.is_empty() && moved_to(line).is_some() => {
                *to = moved_to(line);
            }
            // Within an update, a header that is indented is a line of the file.
            Some(Edit::Patch { hunks, .. }) if !line.starts_with('*') || header(line).is_none() => extend(hunks, line)?,
            None if line.starts_with("*** Environment ID: ") => {}
            _ => edits.push(header(line)?),
        }
    }
    let is_empty = |hunks: &[Hunk]| hunks.last().is_none_or(|hunk| hunk.lines.is_empty());
    (!edits.iter().any(|edit| matches!(edit, Edit::Patch { hunks, .. } if is_empty(hunks)))).then_some(edits)
}

fn extend(hunks: &mut Vec<Hunk>, line: &str) -> Option<()> {
    let is_open = hunks.last().is_some_and(|hunk| !hunk.at_end);
    if !is_open && !hunks.is_empty() && line.trim().is_empty() {
        return Some(());
    }
    let starts_another = line.starts_with("@@") && hunks.last().is_some_and(|hunk| !hunk.lines.is_empty());
    if !is_open || starts_another {
        hunks.push(Hunk::default());
    }
    let hunk = hunks.last_mut()?;
    match (line.trim_end(), line.split_at_checked(1)) {
        _ if is_open && !starts_another && line.starts_with("@@") => return None,
        ("@@", _) => {}
        ("*** End of File", _) => hunk.at_end = true,
        (_, Some(("@", _))) => hunk.landmark = Some(line.strip_prefix("@@ ")?.into()),
        (_, Some((" ", text))) => hunk.lines.push(HunkLine::Kept(text.into())),
        (_, Some(("-", text))) => hunk.lines.push(HunkLine::Removed(text.into())),
        (_, Some(("+", text))) => hunk.lines.push(HunkLine::Added(text.into())),
        ("", _) => hunk.lines.push(HunkLine::Kept(String::new())),
        _ => return None,
    }
    Some(())
}
