//! The value of a condition: one pattern or several, of which those that start with `!` are exceptions.

use hookrein_sdk::{Call, Glob, details, glob_match, paths};

#[derive(Default)]
pub struct Patterns<'a> {
    pub wanted: Vec<&'a str>,
    pub exceptions: Vec<&'a str>,
}

impl<'a> Patterns<'a> {
    pub fn add(&mut self, pattern: &'a str) {
        match pattern.strip_prefix('!') {
            Some(exception) => self.exceptions.push(exception),
            None => self.wanted.push(pattern),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.wanted.iter().chain(&self.exceptions).copied()
    }

    pub fn is_set(&self) -> bool {
        !self.wanted.is_empty() || !self.exceptions.is_empty()
    }

    /// With only exceptions, everything else is wanted. So a condition that is not set always holds.
    pub fn hold(&self, fits: &dyn Fn(&str) -> bool) -> bool {
        (self.wanted.is_empty() || self.wanted.iter().any(|pattern| fits(pattern)))
            && !self.exceptions.iter().any(|pattern| fits(pattern))
    }

    pub fn match_name(&self, name: &str) -> bool {
        self.hold(&|pattern| name_matches(pattern, name))
    }

    pub fn match_path(&self, call: &Call, path: &str) -> bool {
        self.hold(&|pattern| path_matches(pattern, call, path))
    }
}

/// A glob over a name, in which a slash is a character like any other.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    glob_match(&pattern.replace('/', "\u{1}"), &name.replace('/', "\u{1}"))
}

pub fn path_matches(pattern: &str, call: &Call, path: &str) -> bool {
    Glob::try_from(pattern.to_owned()).is_ok_and(|glob| glob.matches_path(call, path))
}

/// The absolute path that a pattern with a slash spells out before its first wildcard.
pub fn fixed_folder(pattern: &str, call: &Call) -> String {
    let fixed: Vec<_> = pattern.trim_start_matches("./").split('/').take_while(|part| is_literal(part)).collect();
    paths::normalise(&match fixed.split_first() {
        Some((&"~", rest)) => paths::join(&details::home().unwrap_or_default(), &rest.join("/")),
        _ => paths::join(&call.root, &fixed.join("/")),
    })
}

pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(['*', '?', '[', '{', '\\'])
}
