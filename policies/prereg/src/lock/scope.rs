//! Which paths a lock covers, whether or not they exist.

use fast_glob::glob_match;

use super::{below, parent};

/// Paths that were frozen under the same ignore patterns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub lock: String,
    pub patterns: Vec<Pattern>,
    /// Globs over whole paths. As in git the last match wins, `!` takes back, and a final `/` matches folders only.
    pub ignores: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    /// Empty for the whole project.
    pub text: String,
    pub shape: Shape,
    pub append_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    File,
    Folder,
    Glob,
}

pub const GLOB_MARKS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// A glob that matches this path alone.
pub fn escape_glob(path: &str) -> String {
    let marked = |c: char| GLOB_MARKS.contains(&c) || matches!(c, ']' | '}' | '!');
    path.chars().flat_map(|c| marked(c).then_some('\\').into_iter().chain([c])).collect()
}

/// The folders above a path, outermost first, then the path.
pub fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').filter_map(|(at, _)| path.get(..at)).chain([path])
}

impl Pattern {
    /// The deepest path that holds all that it matches.
    pub fn base(&self) -> &str {
        match self.text.split_once(GLOB_MARKS) {
            Some((literal, _)) if self.shape == Shape::Glob => parent(literal),
            _ => &self.text,
        }
    }

    /// Whether it names the path or a folder above it.
    pub fn matches(&self, path: &str) -> bool {
        match self.shape {
            Shape::File | Shape::Folder => below(&self.text, path).is_some(),
            Shape::Glob => !path.is_empty() && steps(path).any(|step| glob_match(&self.text, step)),
        }
    }

    /// Whether something in this folder, at or below the base, could match.
    pub fn reaches_into(&self, folder: &str) -> bool {
        let depth = |path: &str| path.split('/').count();
        self.matches(folder) || folder.is_empty() || self.text.contains("**") || depth(folder) < depth(&self.text)
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(if self.text.is_empty() { "." } else { &self.text })?;
        out.write_str(if self.shape == Shape::Folder { "/" } else { "" })
    }
}

impl Scope {
    /// Whether one of its patterns covers a path. Ignore patterns apply only below what was named.
    pub fn covers(&self, pattern: &Pattern, path: &str, is_folder: bool) -> bool {
        pattern.matches(path)
            && !steps(path)
                .filter(|step| step.len() > pattern.base().len())
                .any(|step| self.ignores_entry(step, is_folder || step.len() < path.len()))
    }

    /// Whether this very file or folder is left out, whatever holds for the folders above it.
    pub fn ignores_entry(&self, path: &str, is_folder: bool) -> bool {
        // The lock cannot hold its own digest, and git rewrites its own files.
        if matches!(path.rsplit('/').next(), Some(".git" | ".hookrein")) {
            return true;
        }
        let verdict = |line: &String| {
            let (glob, ignored) = line.strip_prefix('!').map_or((line.as_str(), true), |glob| (glob, false));
            let (glob, applies) = glob.strip_suffix('/').map_or((glob, true), |glob| (glob, is_folder));
            (applies && glob_match(glob, path)).then_some(ignored)
        };
        self.ignores.iter().rev().find_map(verdict).unwrap_or(false)
    }
}

/// The pattern that decides how a lock holds a path: the most specific that covers it, and of two such the stricter.
pub fn covering<'a>(scopes: &'a [Scope], lock: &str, path: &str, is_folder: bool) -> Option<&'a Pattern> {
    let own = scopes.iter().filter(|scope| scope.lock == lock);
    own.flat_map(|scope| scope.patterns.iter().filter(|pattern| scope.covers(pattern, path, is_folder)))
        .max_by_key(|pattern| (pattern.base().len(), pattern.shape == Shape::Glob, !pattern.append_only))
}
