//! Lifts a lock, or takes paths out of it. Its history stays.

use anyhow::{Result, ensure};

use super::lock::{LockFile, Pattern, Shape, below, covering, escape_glob};
use super::{Project, chosen_names};

impl Project {
    /// Returns each lock that changed, with the number of files that it let go.
    pub fn release(&self, name: Option<&str>, paths: &[String], reason: &str) -> Result<Vec<(String, usize)>> {
        self.update(|file| {
            let names: Vec<String> = chosen_names(file, name)?.into_iter().map(String::from).collect();
            ensure!(!names.is_empty(), "nothing is frozen");
            ensure!(names.len() == 1 || !paths.is_empty(), "say which lock with --name: {}", names.join(", "));
            let mut wanted = paths.iter().map(|typed| self.select(typed)).collect::<Result<Vec<_>>>()?;
            for (pattern, typed) in wanted.iter().zip(paths) {
                ensure!(names.iter().any(|name| holds(file, name, pattern)), "{typed} is not frozen");
            }
            if wanted.is_empty() {
                wanted.push(Pattern { text: String::new(), shape: Shape::Folder, append_only: false });
            }
            let mut released = Vec::new();
            for name in names {
                let held: Vec<&Pattern> = wanted.iter().filter(|pattern| holds(file, &name, pattern)).collect();
                if held.is_empty() {
                    continue;
                }
                let count = file.entries.len();
                held.iter().for_each(|pattern| take_out(file, &name, pattern));
                let touched = held.iter().map(|pattern| ("released".into(), pattern.to_string())).collect();
                self.record(file, "release", &name, Some(reason), touched);
                released.push((name, count - file.entries.len()));
            }
            Ok(released)
        })
    }
}

fn holds(file: &LockFile, name: &str, released: &Pattern) -> bool {
    let mut patterns = file.scopes.iter().filter(|scope| scope.lock == name).flat_map(|scope| &scope.patterns);
    patterns.any(|pattern| is_within(pattern, released))
        || covering(&file.scopes, name, &released.text, released.shape == Shape::Folder).is_some()
        || file.entries_of(name).iter().any(|entry| released.matches(&entry.path))
}

fn is_within(pattern: &Pattern, released: &Pattern) -> bool {
    pattern.text == released.text || released.matches(pattern.base())
}

/// Patterns that lie within the released one go. A wider one stays, and ignores it from now on.
fn take_out(file: &mut LockFile, name: &str, released: &Pattern) {
    for scope in file.scopes.iter_mut().filter(|scope| scope.lock == name) {
        scope.patterns.retain(|pattern| !is_within(pattern, released));
        let overlaps = |pattern: &Pattern| {
            let [wide, narrow] = [pattern.base(), released.base()];
            pattern.shape != Shape::File && (below(wide, narrow).is_some() || below(narrow, wide).is_some())
        };
        if scope.patterns.iter().any(overlaps) {
            scope.ignores.push(if released.shape == Shape::Glob {
                released.text.clone()
            } else {
                escape_glob(&released.text)
            });
        }
    }
    file.scopes.retain(|scope| !scope.patterns.is_empty());
    file.entries.retain(|entry| entry.lock != name || covering(&file.scopes, name, &entry.path, false).is_some());
}
