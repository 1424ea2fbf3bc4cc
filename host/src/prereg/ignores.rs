//! The ignore patterns in force at a freeze, as globs over whole paths.

use std::collections::BTreeSet;
use std::path::Path;

use super::Project;
use super::lock::{Pattern, Scope, Shape, below, drift, escape_glob, join, parent, steps};
use crate::base::{disk, text};
use crate::git::IGNORE_FILE_LIMIT;

/// What running or viewing files leaves beside them, whether or not the project ignores it.
const CACHES: [&str; 3] = [
    "**/{__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.hypothesis}/",
    "**/{.ipynb_checkpoints,node_modules}/",
    "**/{.DS_Store,.coverage,.Rhistory,.*.swp}",
];

impl Project {
    /// Weakest first, as in git. Those that could match nothing under the patterns are left out.
    pub(super) fn ignores_in_force(&self, patterns: &[Pattern], with_git: bool) -> Vec<String> {
        let patterns: Vec<&Pattern> = patterns.iter().filter(|pattern| pattern.shape != Shape::File).collect();
        let mut scope = Scope { ignores: CACHES.map(String::from).into(), ..Scope::default() };
        if with_git {
            scope.ignores.extend(self.git.exclude_files().iter().flat_map(|file| globs_of(file, "")));
            let of_folder = |folder: &str| globs_of(&self.root.join(folder).join(".gitignore"), folder);
            let above: BTreeSet<&str> = patterns.iter().flat_map(|pattern| steps(pattern.base())).chain([""]).collect();
            scope.ignores.extend(above.iter().flat_map(|folder| of_folder(folder)));
            let mut within = BTreeSet::new();
            for pattern in &patterns {
                let all = Pattern { text: pattern.base().into(), shape: Shape::Folder, append_only: false };
                let wanted = |path: &str| path.ends_with("/.gitignore") && pattern.reaches_into(parent(path));
                let files = drift::walk(&self.tree, &scope, &all, &wanted).files;
                within.extend(files.iter().map(|file| parent(file).to_owned()));
            }
            let within = within.iter().filter(|folder| !above.contains(folder.as_str()));
            scope.ignores.extend(within.flat_map(|folder| of_folder(folder)));
        }
        scope.ignores.retain(|glob| patterns.iter().any(|pattern| may_meet(glob, pattern.base())));
        scope.ignores
    }
}

fn may_meet(glob: &str, folder: &str) -> bool {
    let glob = Pattern {
        text: glob.trim_start_matches('!').trim_end_matches('/').into(),
        shape: Shape::Glob,
        append_only: false,
    };
    let literal = !glob.text.contains(super::lock::GLOB_MARKS);
    below(folder, glob.base()).is_some() || (!literal && below(glob.base(), folder).is_some())
}

fn globs_of(file: &Path, folder: &str) -> Vec<String> {
    let bytes = disk::read_limited(file, IGNORE_FILE_LIMIT).unwrap_or_default();
    text::decode(&bytes).lines().filter_map(|line| glob_of(line, folder)).collect()
}

/// One line of the `.gitignore` in `folder`.
fn glob_of(line: &str, folder: &str) -> Option<String> {
    let trimmed = line.trim_end_matches(' ');
    let line = if trimmed.ends_with('\\') { line.get(..=trimmed.len())? } else { trimmed };
    let (sign, pattern) = line.strip_prefix('!').map_or(("", line), |pattern| ("!", pattern));
    let (pattern, end) = pattern.strip_suffix('/').map_or((pattern, ""), |pattern| (pattern, "/"));
    if pattern.is_empty() || line.starts_with('#') {
        return None;
    }
    let depth = if pattern.contains('/') { "" } else { "**/" };
    // Git has no braces, and only a `!` in the first place takes back.
    let pattern = pattern.trim_start_matches('/').replace('{', "\\{").replace('}', "\\}");
    let guard = if pattern.starts_with('!') { "\\" } else { "" };
    Some(format!("{sign}{}{end}", join(&escape_glob(folder), &format!("{depth}{guard}{pattern}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_ignore_what_they_do_in_git() {
        let rows = [
            ("*.log", "", "a/b/x.log", true),
            ("*.log", "", "x.log", true),
            ("*.log", "a", "b/x.log", false),
            ("/x.log", "a", "a/x.log", true),
            ("/x.log", "a", "a/b/x.log", false),
            ("b/*.log  ", "a [1]", "a [1]/b/x.log", true),
            ("out/", "", "a/out", false),
            ("{a,b}", "", "a", false),
            ("{a,b}", "", "{a,b}", true),
            ("\\#x", "", "#x", true),
            ("#x", "", "#x", false),
            ("/!x", "", "y", false),
            ("x\\ ", "", "x ", true),
        ];
        for (line, folder, path, ignored) in rows {
            let scope = Scope { ignores: glob_of(line, folder).into_iter().collect(), ..Scope::default() };
            assert_eq!(scope.ignores_entry(path, false), ignored, "{line} in {folder}: {path}");
        }
    }
}
