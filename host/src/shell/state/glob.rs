//! Shell patterns, and the paths that they match.

use super::Shell;
use super::selection::Selection;
use crate::model::Node;
use crate::shell::value::{Value, fill_holes, is_known};

const SPECIAL: [char; 6] = ['*', '?', '[', ']', '(', '\\'];
/// No file name is this long, and matching takes time in proportion.
const PATTERN_BYTES: usize = 1024;
const CLASSES: &[(&str, &str)] = &[
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:space:]", " \t\n"),
];

pub fn push_escaped(pattern: &mut String, text: &str) {
    for piece in text.split_inclusive(SPECIAL) {
        let (plain, special) = piece.split_at(piece.strip_suffix(SPECIAL).unwrap_or(piece).len());
        pattern.extend([plain, if special.is_empty() { "" } else { "\\" }, special]);
    }
}

pub fn is_pattern(pattern: &str) -> bool {
    let (mut escaped, mut bracket) = (false, false);
    pattern.bytes().any(|byte| {
        let wild = !escaped && (matches!(byte, b'*' | b'?' | b'(') || (byte == b']' && bracket));
        bracket |= !escaped && byte == b'[';
        escaped = !escaped && byte == b'\\';
        wild
    })
}

pub fn unescaped(pattern: &str) -> String {
    pattern.split("\\\\").map(|piece| piece.replace('\\', "")).collect::<Vec<_>>().join("\\")
}

/// Whether `text` matches. A `*` also matches `/`, as in `case` and `find -path`.
pub fn matches(pattern: &str, text: &str) -> bool {
    if pattern.len() > PATTERN_BYTES {
        return true;
    }
    if let Some((before, rest)) =
        pattern.split_once('(').filter(|(before, _)| before.ends_with(['!', '@', '?', '+', '*']))
        && let Some((group, after)) = rest.split_once(')')
    {
        let (before, kind) = before.split_at(before.len() - 1);
        let with = |middle: &str| matches_plainly(&format!("{before}{middle}{after}"), text);
        return match kind {
            _ if after.contains('(') => matches_plainly(&format!("{before}*"), text),
            "@" => group.split('|').any(with),
            "!" => with("*") && !group.split('|').any(with),
            _ => with("*"),
        };
    }
    matches_plainly(pattern, text)
}

fn matches_plainly(pattern: &str, text: &str) -> bool {
    // The matcher gives a meaning to slashes, braces and a leading `!`, and takes a `?` for one byte.
    let plain = |text: &str| -> String {
        let stand_in = |c: char| match c {
            '/' => '\u{1}',
            '{' => '\u{2}',
            '}' => '\u{3}',
            _ if c.is_ascii() => c,
            _ => char::from(14 + (u32::from(c) % 18) as u8),
        };
        std::iter::once('.').chain(text.chars().map(stand_in)).collect()
    };
    let mut pattern = plain(pattern);
    if pattern.contains("[:") {
        pattern = CLASSES.iter().fold(pattern, |pattern, (class, members)| pattern.replace(class, members));
    }
    fast_glob::glob_match(pattern, plain(text))
}

/// None if the expression is unknown, too large, or in a syntax that is not read.
pub fn regex(pattern: &str) -> Option<regex_lite::Regex> {
    let usable = is_known(pattern) && pattern.len() <= PATTERN_BYTES;
    usable.then(|| regex_lite::RegexBuilder::new(pattern).size_limit(8 * PATTERN_BYTES).nest_limit(16).build().ok())?
}

impl Shell<'_> {
    /// The paths that an argument with wildcards stands for.
    pub fn glob(&mut self, argument: Value, pattern: &str) -> Vec<Value> {
        // An option or a URL hardly names a file, and a shell passes a pattern that matches nothing as it is.
        if pattern.starts_with('-') || pattern.contains("://") {
            return vec![argument];
        }
        let mut words = Vec::new();
        if self.sees_disk()
            && is_known(pattern)
            && self.is_on_this_disk(&argument)
            && is_known(self.scope.cwd())
            && let Some(mut paths) = self.matching_paths(pattern)
            && !self.may_all_be_gone(&paths)
        {
            if paths.is_empty() && !self.scope.options.nullglob {
                return vec![argument];
            }
            let is_complete = self.keep_unusual(&mut paths);
            words.extend(paths.into_iter().map(|path| argument.with(path)));
            if is_complete {
                return words;
            }
        }
        let fixed = pattern.split_inclusive('/').take_while(|name| !is_pattern(name)).map(str::len).sum();
        let (folder, rest) = pattern.split_at(fixed);
        let last = fill_holes(rest.trim_end_matches('/').rsplit('/').next().unwrap_or(rest), |_| "*".into());
        let names = if last.contains('(') { Vec::new() } else { vec![last] };
        let selection = Selection { names, spelled: Some(unescaped(rest)), ..Selection::default() };
        words.push(argument.with(self.select(&unescaped(folder), selection)));
        words
    }

    /// If so, the pattern may come to stand for itself.
    fn may_all_be_gone(&mut self, paths: &[String]) -> bool {
        let may_be_gone =
            |path: &String| self.perhaps_gone.contains(&self.disk.resolve(self.scope.cwd(), path, false).0);
        !paths.is_empty() && !self.perhaps_gone.is_empty() && paths.iter().all(may_be_gone)
    }

    /// None if there is too much to list.
    fn matching_paths(&mut self, pattern: &str) -> Option<Vec<String>> {
        let cwd = self.scope.cwd().to_owned();
        let mut paths = vec![String::new()];
        let (mut matched, options) = (false, self.scope.options);
        let ignored = self.scope.value("GLOBIGNORE").filter(|_| !options.zsh).unwrap_or_default();
        let dotglob = options.dotglob || !ignored.text.is_empty();
        for component in pattern.split_inclusive('/') {
            let name = component.trim_end_matches('/');
            let slash = component.get(name.len()..)?;
            // zsh, and bash with `globstar`, go down any number of folders.
            if name == "**" || name == "***" || name.len() > PATTERN_BYTES {
                return None;
            }
            if !is_pattern(name) {
                paths.iter_mut().for_each(|path| path.push_str(&unescaped(component)));
                if matched {
                    paths.retain(|path| self.disk.resolve(&cwd, path, false).1 != Node::Missing);
                }
                continue;
            }
            matched = true;
            let mut longer = Vec::new();
            for path in paths {
                let folder = self.disk.resolve(&cwd, &path, true).0;
                for (entry, is_folder) in self.list_folder(&folder)? {
                    let visible = !entry.starts_with('.') || name.starts_with('.') || dotglob;
                    if visible
                        && if options.nocaseglob {
                            matches(&name.to_lowercase(), &entry.to_lowercase())
                        } else {
                            matches(name, &entry)
                        }
                        && (slash.is_empty() || is_folder || self.disk.resolve(&folder, &entry, true).1 == Node::Folder)
                    {
                        longer.push(format!("{path}{entry}{slash}"));
                    }
                }
            }
            paths = longer;
        }
        // In `GLOBIGNORE` a wildcard does not match a slash.
        let depth = |text: &str| text.matches('/').count();
        let ignores =
            |glob: &str, path: &str| depth(glob) == depth(path) && glob.len() <= PATTERN_BYTES && matches(glob, path);
        if let Some(globs) = ignored.known().filter(|globs| self.recorder.spend(globs.len() * paths.len())) {
            paths.retain(|path| !globs.split_terminator(':').any(|glob| ignores(glob, path)));
        }
        Some(paths)
    }

    pub fn list_folder(&mut self, folder: &str) -> Option<std::collections::BTreeMap<String, bool>> {
        let entries = self.disk.list(folder, self.listing_allowance.checked_sub(1)?);
        self.listing_allowance = entries.as_ref().map_or(0, |entries| self.listing_allowance - 1 - entries.len());
        entries
    }
}
