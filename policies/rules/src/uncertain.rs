//! The files on the disk that an uncertain effect could cover, so that a large glob is judged like a small one.

use hookrein_sdk::{Call, Effect, FileKind, Problem, ProblemKind, Result, files, paths, places};

use crate::patterns::{Patterns, fixed_folder};

/// How many names are listed for one rule and one effect.
const MAX_NAMES: u32 = 200_000;

/// Whether the effect stands for files in a known folder that the host has not spelled out.
pub fn stands_for_files(call: &Call, effect: &Effect) -> bool {
    // What git changes when it moves between commits is not chosen by name.
    let is_gits_choice = call.program_of(effect) == Some("git") && effect.glob().is_none();
    !effect.certain && effect.path().is_some_and(|folder| !folder.is_empty()) && !is_gits_choice
}

/// Whether it acts on every file that it could cover, as a glob or a `find` by name does.
pub fn covers_all(effect: &Effect) -> bool {
    effect.glob().is_some() || (effect.tree && effect.has_matching() && !effect.is_filtered())
}

/// Up to `limit` files that the effect could cover, that match the patterns and that `counts` accepts.
pub fn files(
    patterns: &Patterns,
    call: &Call,
    effect: &Effect,
    limit: usize,
    counts: &dyn Fn(&str) -> Result<bool>,
) -> Result<Vec<String>> {
    let (mut pending, mut found, mut left) = (starts(patterns, call, &effect.target.resolved), Vec::new(), MAX_NAMES);
    while let Some((path, kind)) = pending.pop().filter(|_| found.len() < limit) {
        if kind != FileKind::Folder {
            if effect.may_cover(&path) && patterns.match_path(call, &path) && counts(&path)? {
                found.push(path);
            }
            continue;
        }
        let names = match files::names(&path, left) {
            Err(problem) if problem.kind == ProblemKind::TooLarge => {
                return Err(Problem::new(problem.kind, format!("the call may reach more than {MAX_NAMES} files")));
            }
            names => names.unwrap_or_default(),
        };
        left -= names.len() as u32;
        let is_entered = |name: &str| effect.tree && name != ".git" && !places::is_generated(name);
        let names = names.into_iter().rev().filter(|(name, kind)| *kind != FileKind::Folder || is_entered(name));
        pending.extend(names.map(|(name, kind)| (paths::join(&path, &name), kind)));
    }
    Ok(found)
}

/// The paths at or below `top` that hold all that the patterns can match there.
fn starts(patterns: &Patterns, call: &Call, top: &str) -> Vec<(String, FileKind)> {
    let folders: Vec<String> = patterns.wanted.iter().map(|pattern| fixed_folder(pattern, call)).collect();
    let is_anywhere = patterns.wanted.iter().any(|pattern| !pattern.trim_end_matches('/').contains('/'));
    if folders.is_empty() || is_anywhere || folders.iter().any(|folder| paths::within(top, folder)) {
        return vec![(top.into(), FileKind::Folder)];
    }
    let below = folders.into_iter().filter(|folder| paths::within(folder, top));
    below.filter_map(|path| files::stat(&path).ok().map(|entry| (path, entry.kind))).collect()
}
