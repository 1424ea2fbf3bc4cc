//! The one glob dialect: `*`, `?`, `**`, `[a-z]`, `{a,b}`, `\` to escape, and a leading `!` to negate.

use crate::{Call, details, paths};

/// Whether all of `text` matches. `*` stops at a `/`, and `**` as a whole segment does not.
///
/// ```
/// assert!(hookrein_sdk::glob_match("*.corp.example", "git.corp.example"));
/// assert!(!hookrein_sdk::glob_match("src/*.rs", "src/cli/mod.rs"));
/// ```
pub fn glob_match(pattern: &str, text: &str) -> bool {
    fast_glob::glob_match(pattern, text)
}

/// A well-formed glob. Use it in settings, so that a malformed one is an error when the config is loaded.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(String);

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        match fast_glob::validate(&pattern) {
            Ok(()) => Ok(Self(pattern)),
            Err(error) => Err(format!("`{pattern}` is not a glob: {error}")),
        }
    }
}

impl Glob {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether all of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        glob_match(&self.0, text)
    }

    /// Whether an absolute path, or a folder above it, matches.
    ///
    /// | Pattern | Is matched against |
    /// |---|---|
    /// | `/etc/**` | the absolute path |
    /// | `~/.ssh` | the path below the home folder |
    /// | `src/*.rs`, `./dist` | the path below the project root |
    /// | `*.pem`, `vendor/` | each name below the project root; outside it, the last name |
    pub fn matches_path(&self, call: &Call, path: &str) -> bool {
        let pattern = self.0.trim_start_matches('!');
        let negated = (self.0.len() - pattern.len()) % 2 == 1;
        path_matches(pattern, &call.root, path) != negated
    }
}

fn path_matches(pattern: &str, root: &str, path: &str) -> bool {
    let pattern = pattern.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(pattern);
    let at_or_above = |pattern, path| paths::ancestors(path).any(|part| glob_match(pattern, part));
    if pattern.starts_with('/') {
        return at_or_above(pattern, path);
    }
    if let Some(pattern) = pattern.strip_prefix("~/") {
        let below_home = details::home().and_then(|home| paths::relative(path, &home));
        return below_home.is_some_and(|path| at_or_above(pattern, path));
    }
    match (pattern.contains('/'), paths::relative(path, root)) {
        (true, Some(inside)) => at_or_above(pattern.trim_start_matches("./"), inside),
        (true, None) => pattern.starts_with("**/") && at_or_above(pattern, path),
        (false, Some(inside)) => inside.split('/').any(|name| glob_match(pattern, name)),
        (false, None) => glob_match(pattern, paths::name(path)),
    }
}

impl std::fmt::Display for Glob {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}
