//! The text of a lock file, version 1.
//!
//! It has one fact a line, in four parts: the scopes, the files, the history and a seal. The seal is the SHA-256 of all
//! that precedes it, and the files' heading says how many bytes each lock's lines take. So a reader that has checked the
//! seal may read only the scopes and the lines that it needs.

use std::fmt::{self, Write};
use std::ops::Range;

use super::{Event, Kind, LockFile, Pattern, RegisteredFile, Scope, Shape, is_name, names, sha256};

const MAGIC: &str = "hookrein-prereg-lock";
const VERSION: u32 = 1;
const NOTE: &str = "# Commit this file. Change it only with `hookrein prereg`.";
const FILES_HEADING: &str = "files";
const HISTORY_HEADING: &str = "history";
pub const SEAL: &str = "seal ";

const KINDS: [(Kind, &str); 4] =
    [(Kind::File, "file"), (Kind::Program, "program"), (Kind::Link, "link"), (Kind::Log, "log")];
const SHAPES: [(Shape, &str); 3] = [(Shape::File, "file"), (Shape::Folder, "folder"), (Shape::Glob, "glob")];
const MODES: [(bool, &str); 2] = [(false, "frozen"), (true, "append-only")];

/// Why a lock file cannot be relied on. It reads as the rest of a sentence that starts with the file's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Damage {
    Conflict { line: usize },
    Newer { version: u32 },
    NotALock,
    BadLine { line: usize },
    CutOff,
    Edited,
    Unreadable(String),
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict { line } => write!(out, "has merge-conflict markers at line {line}"),
            Self::Newer { version } => {
                write!(out, "comes from a newer version of hookrein (format {version}; this one reads {VERSION})")
            }
            Self::NotALock => write!(out, "is damaged: it does not start with `{MAGIC}`"),
            Self::BadLine { line } => write!(out, "is damaged at line {line}"),
            Self::CutOff => out.write_str("is damaged: its end is cut off"),
            Self::Edited => out.write_str("is damaged: it was edited, and no longer matches its own digests"),
            Self::Unreadable(cause) => write!(out, "cannot be read: {cause}"),
        }
    }
}

impl Damage {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Conflict { .. } => {
                "Take the main branch's side whole (`git checkout main -- .hookrein/prereg.lock`), then repeat the \
                 other side's freezes and amendments."
            }
            Self::Newer { .. } => "Upgrade hookrein.",
            _ => "Bring back the last good version with `hookrein prereg restore .hookrein/prereg.lock`.",
        }
    }
}

pub fn parse(bytes: &[u8]) -> Result<LockFile, Damage> {
    let (file, damage) = salvage(bytes);
    damage.map_or(Ok(file), Err)
}

/// All that can still be made out, and what is wrong, if anything.
pub fn salvage(bytes: &[u8]) -> (LockFile, Option<Damage>) {
    let text = String::from_utf8_lossy(bytes);
    let lines = || text.trim_start_matches('\u{feff}').trim_end().lines();
    let mut file = LockFile::default();
    let (mut sealed, mut seal) = (String::with_capacity(text.len()), None);
    let (mut conflict, mut bad) = (None, None);
    let mut in_history = false;
    for (line, text) in (1..).zip(lines()) {
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| text.starts_with(marker)) {
            conflict = conflict.or(Some(Damage::Conflict { line }));
        } else if let Some(digest) = text.strip_prefix(SEAL) {
            seal = Some(digest);
        } else {
            sealed.extend([text, "\n"]);
            in_history |= text == HISTORY_HEADING;
            let read = if in_history { read_history(&mut file.history, text) } else { read_state(&mut file, text) };
            if read.is_none() && line > 1 {
                bad = bad.or(Some(Damage::BadLine { line }));
            }
        }
    }
    let damage = conflict.or(check_version(lines().next().unwrap_or_default()).err()).or(match seal {
        None => Some(Damage::CutOff),
        Some(_) if bad.is_some() => bad,
        Some(seal) => (seal != sha256(sealed.as_bytes())).then_some(Damage::Edited),
    });
    file.sort();
    (file, damage)
}

/// What precedes the files' lines.
pub struct Head {
    pub scopes: Vec<Scope>,
    /// Each lock's name, and where its lines lie in the file.
    pub parts: Vec<(String, Range<u64>)>,
}

/// From the start of a file whose seal has been checked. None if these bytes do not hold all of the head.
///
/// A shell's wildcard can name thousands of files one by one, so only those that `matter` are taken in.
pub fn parse_head(start: &[u8], matters: &dyn Fn(&str) -> bool) -> Option<Head> {
    let mut lines = start.utf8_chunks().next()?.valid().split_inclusive('\n');
    let first = lines.next()?;
    check_version(first).ok()?;
    let (mut file, mut offset) = (LockFile::default(), first.len() as u64);
    let sizes = loop {
        let line = lines.next()?.strip_suffix('\n')?;
        offset += line.len() as u64 + 1;
        match line.strip_prefix(FILES_HEADING) {
            Some(sizes) => break sizes,
            None if line.strip_prefix("  frozen file ").is_some_and(|path| !path.contains('%') && !matters(path)) => {}
            None => read_state(&mut file, line)?,
        }
    };
    let part = |word: &str| {
        let (lock, size) = word.split_once(':')?;
        let start = offset;
        offset = offset.checked_add(size.parse().ok()?)?;
        Some((lock.to_owned(), start..offset))
    };
    let parts: Vec<_> = sizes.split(' ').skip(1).map(part).collect::<Option<_>>()?;
    parts.iter().map(|(lock, _)| lock).eq(names(&file.scopes)).then_some(Head { scopes: file.scopes, parts })
}

fn check_version(first_line: &str) -> Result<(), Damage> {
    match first_line.strip_prefix(MAGIC).and_then(|rest| rest.trim().parse().ok()) {
        Some(VERSION) => Ok(()),
        Some(version) if version > VERSION => Err(Damage::Newer { version }),
        _ => Err(Damage::NotALock),
    }
}

fn read_state(file: &mut LockFile, line: &str) -> Option<()> {
    if let Some(fact) = line.strip_prefix("  ") {
        let scope = file.scopes.last_mut()?;
        match fact.split_once(' ')? {
            ("ignore", glob) => scope.ignores.push(unescape(glob)?),
            (mode, rest) => {
                let (shape, text) = rest.split_once(' ')?;
                let text = if text == "." { String::new() } else { parse_path(text)? };
                scope.patterns.push(Pattern { text, shape: value(&SHAPES, shape)?, append_only: value(&MODES, mode)? });
            }
        }
    } else if let Some(name) = line.strip_prefix("lock ") {
        file.scopes.push(Scope { lock: is_name(name).then(|| name.into())?, ..Scope::default() });
    } else if !(line.is_empty() || line.starts_with('#') || line.starts_with(FILES_HEADING)) {
        file.entries.push(parse_entry(line)?);
    }
    Some(())
}

fn read_history(history: &mut Vec<Event>, line: &str) -> Option<()> {
    if let Some(fact) = line.strip_prefix("  ") {
        let (name, value) = fact.split_once(' ')?;
        history.last_mut()?.facts.push((name.into(), unescape(value)?));
    } else if !(line.is_empty() || line == HISTORY_HEADING) {
        let (action, lock) = line.split_once(' ')?;
        history.push(Event { action: action.into(), lock: lock.into(), facts: Vec::new() });
    }
    Some(())
}

/// None for any line that is not one of the files.
pub fn parse_entry(line: &str) -> Option<RegisteredFile> {
    let (digest, rest) = line.split_at_checked(64)?;
    let mut words = rest.strip_prefix(' ')?.splitn(4, ' ');
    Some(RegisteredFile {
        lock: words.next()?.into(),
        kind: value(&KINDS, words.next()?)?,
        size: words.next()?.parse().ok()?,
        path: parse_path(words.next()?)?,
        digest: digest.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| digest.into())?,
    })
}

/// A lock comes with a repository, so its paths must not lead `restore` out of the project or into git's own files.
fn parse_path(text: &str) -> Option<String> {
    let strays = |part: &str| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git");
    unescape(text).filter(|path| !path.split('/').any(strays))
}

pub fn render(file: &LockFile) -> String {
    let events: String = file.history.iter().map(render_event).collect();
    let text = format!("{MAGIC} {VERSION}\n{NOTE}\n\n{}\n{HISTORY_HEADING}\n{events}\n", render_state(file));
    format!("{text}{SEAL}{}\n", sha256(text.as_bytes()))
}

/// The scopes and the files: what an event's `state` is the digest of.
pub fn render_state(file: &LockFile) -> String {
    let mut text = String::new();
    for scope in &file.scopes {
        text += &format!("lock {}\n", scope.lock);
        for Pattern { text: path, shape, append_only } in &scope.patterns {
            let path = if path.is_empty() { ".".into() } else { escape(path) };
            text += &format!("  {} {} {path}\n", word(&MODES, append_only), word(&SHAPES, shape));
        }
        text.extend(scope.ignores.iter().map(|glob| format!("  ignore {}\n", escape(glob))));
        text.push('\n');
    }
    let mut lines = String::new();
    text += FILES_HEADING;
    for name in names(&file.scopes) {
        let start = lines.len();
        for RegisteredFile { lock, path, kind, size, digest } in file.entries_of(name) {
            lines += &format!("{digest} {lock} {} {size} {}\n", word(&KINDS, kind), escape(path));
        }
        text += &format!(" {name}:{}", lines.len() - start);
    }
    text + "\n" + &lines
}

pub fn render_event(event: &Event) -> String {
    let facts: String = event.facts.iter().map(|(name, value)| format!("  {name} {}\n", escape(value))).collect();
    format!("{} {}\n{facts}", event.action, event.lock)
}

fn word<T: PartialEq>(table: &[(T, &'static str)], value: &T) -> &'static str {
    table.iter().find(|(known, _)| known == value).map_or("", |(_, word)| word)
}

fn value<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|(_, known)| *known == word).map(|(value, _)| *value)
}

/// Writes `%`, control characters and a final space, which editors trim, as `%XX`.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c == '%' || c.is_control() || (c == ' ' && at + 1 == text.len()) {
            // Writing to a string cannot fail.
            let _ = write!(escaped, "%{:02X}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn unescape(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut plain = pieces.next()?.to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        plain.push(char::from(u8::from_str_radix(code, 16).ok()?));
        plain.push_str(rest);
    }
    Some(plain)
}
