//! One lock file, read no further than the call needs.

use std::cell::OnceCell;
use std::ops::Range;

use hookrein_sdk::{Action, Call, FileKind, Kind, Problem, ProblemKind, Result, files, optional, paths};

use crate::lock::format::{self, Damage, Head, SEAL};
use crate::lock::{self, LOCK_PATH, Pattern, RegisteredFile, Scope};

/// A lock file of up to this many bytes, some 120 files, is checked even on a call that only reads.
pub const SMALL_LOCK_BYTES: u64 = 16 << 10;

/// The seal's line: its word, a digest and a line break.
const SEAL_SIZE: u64 = SEAL.len() as u64 + 65;

pub struct Locks {
    /// The folder that holds `.hookrein/`.
    pub root: String,
    /// Less the single files that the call has no bearing on. If the file is damaged: those that can be made out.
    pub scopes: Vec<Scope>,
    pub damage: Option<Damage>,
    pub parts: Vec<Part>,
    file: String,
}

/// One lock's files.
pub struct Part {
    pub name: String,
    /// Where its lines lie. Empty if the entries were read with the rest.
    pub bytes: Range<u64>,
    entries: OnceCell<Vec<RegisteredFile>>,
}

impl Locks {
    /// None if the folder has no lock file, or one of more than `limit` bytes.
    pub fn open(call: &Call, root: String, limit: u64) -> Result<Option<Self>> {
        let file = paths::join(&root, LOCK_PATH);
        let Some(found) = optional(files::stat(&file))?.filter(|found| found.size <= limit) else { return Ok(None) };
        if found.kind == FileKind::File
            && let Some(Head { scopes, parts }) = sealed_head(call, &root, &file, found.size)
        {
            let parts = parts.into_iter().map(|(name, bytes)| Part { name, bytes, entries: OnceCell::new() }).collect();
            return Ok(Some(Self { root, scopes, damage: None, parts, file }));
        }
        // Damaged, or saved with other line endings.
        let (whole, damage) = match files::read(&file) {
            Ok(bytes) => format::salvage(&bytes),
            Err(problem) => (lock::LockFile::default(), Some(Damage::Unreadable(problem.message))),
        };
        let part =
            |name: &str| Part { name: name.into(), bytes: 0..0, entries: whole.entries_of(name).to_vec().into() };
        let parts = lock::names(&whole.scopes).into_iter().map(part).collect();
        Ok(Some(Self { root, scopes: whole.scopes, damage, parts, file }))
    }

    pub fn entries<'a>(&self, part: &'a Part) -> Result<&'a [RegisteredFile]> {
        if let Some(entries) = part.entries.get() {
            return Ok(entries);
        }
        let entries = self.entries_within(part, part.bytes.clone())?;
        Ok(part.entries.get_or_init(|| entries))
    }

    /// The entries whose lines start in a range of the file.
    pub fn entries_within(&self, part: &Part, range: Range<u64>) -> Result<Vec<RegisteredFile>> {
        /// More than any line: a path has at most 4,096 bytes, and each may be escaped.
        const LINE: u64 = 13_000;
        // From one byte earlier, so that what precedes the first line break is never a line of the range.
        let (start, end) = (range.start.saturating_sub(1), range.end.saturating_add(LINE).min(part.bytes.end));
        let bytes = files::read_range(&self.file, start, u32::try_from(end.saturating_sub(start)).unwrap_or(u32::MAX))?;
        let mut lines = bytes.split(|byte| *byte == b'\n');
        let mut offset = start + lines.next().map_or(0, |rest| rest.len() as u64) + 1;
        let mut entries = Vec::new();
        while let Some(line) = lines.next().filter(|_| offset < range.end.min(end)) {
            offset += line.len() as u64 + 1;
            let entry = str::from_utf8(line).ok().and_then(format::parse_entry);
            entries.push(
                entry.ok_or_else(|| Problem::new(ProblemKind::Invalid, format!("{} {}", self.file, Damage::Edited)))?,
            );
        }
        Ok(entries)
    }

    pub fn patterns<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Pattern> {
        self.scopes.iter().filter(|scope| scope.lock == part.name).flat_map(|scope| &scope.patterns)
    }

    /// A lock that holds this path, and how. A frozen path wins over an append-only one.
    pub fn holder(&self, path: &str, is_folder: bool) -> Option<(&str, &Pattern)> {
        let holders = self
            .parts
            .iter()
            .filter_map(|part| Some((part.name.as_str(), lock::covering(&self.scopes, &part.name, path, is_folder)?)));
        holders.min_by_key(|(_, pattern)| pattern.append_only)
    }

    /// A lock that would hold this path if the case of letters did not matter, though it does not hold it as spelled.
    pub fn holder_in_any_case(&self, path: &str) -> Option<(&str, &Pattern)> {
        let lower = path.to_lowercase();
        let holds = |scope: &Scope, pattern: &Pattern| {
            !pattern.matches(path)
                && scope.covers(&Pattern { text: pattern.text.to_lowercase(), ..*pattern }, &lower, false)
        };
        self.scopes
            .iter()
            .find_map(|scope| Some((scope.lock.as_str(), scope.patterns.iter().find(|pattern| holds(scope, pattern))?)))
    }

    pub fn absolute(&self, path: &str) -> String {
        lock::join(&self.root, path)
    }
}

/// The host remembers digests by stat, so the seal of even a large file is checked without reading it.
fn sealed_head(call: &Call, root: &str, file: &str, size: u64) -> Option<Head> {
    let sealed = size.checked_sub(SEAL_SIZE)?;
    let digest = files::fingerprints(root, &[(LOCK_PATH.into(), Some(sealed))]).ok()?.pop()?.ok()?.digest;
    let seal = files::read_range(file, sealed, SEAL_SIZE as u32).ok()?;
    (seal == [SEAL, &digest, "\n"].concat().as_bytes()).then_some(())?;
    let touched = call.effects.iter().filter(|effect| effect.action.is_change() || effect.action == Action::Opaque);
    // A path that is unknown, or above the root, may lead to any file.
    let inside = |path| paths::relative(path, root).or(paths::within(root, path).then_some(""));
    let mut touched: Vec<&str> = touched.filter_map(|effect| inside(effect.path()?)).collect();
    touched.extend(matches!(call.kind, Kind::Mcp | Kind::Other).then_some(""));
    let matters =
        |path: &str| touched.iter().any(|other| lock::below(other, path).or(lock::below(path, other)).is_some());
    let lengths = [2 << 10, 16 << 10, 256 << 10, 4 << 20];
    lengths.into_iter().find_map(|length| format::parse_head(&files::read_range(file, 0, length).ok()?, &matters))
}

#[cfg(test)]
mod tests {
    use hookrein_sdk::{Judgement, Need, Policy, Rule, testing};

    use super::*;
    use crate::lock::{LockFile, Shape};

    fn file() -> LockFile {
        let pattern = Pattern { text: "données".into(), shape: Shape::Folder, append_only: false };
        let scope = |lock: &str| Scope { lock: lock.into(), patterns: vec![pattern.clone()], ignores: Vec::new() };
        let entry = |lock: &str, size: u64| RegisteredFile {
            lock: lock.into(),
            path: format!("données/{size:02}{}", "é".repeat(size as usize)),
            kind: lock::Kind::File,
            size,
            digest: lock::sha256(&[]),
        };
        let entries = ["a", "b"].into_iter().flat_map(|lock| (0..12).map(move |size| entry(lock, size))).collect();
        LockFile { scopes: vec![scope("a"), scope("b")], entries, history: Vec::new() }
    }

    const SLICED: Rule = Rule::context("sliced", "A lock was read in slices.");

    struct Slicer;

    impl Policy for Slicer {
        type Settings = ();
        const NAME: &str = "slicer";
        const RULES: &[Rule] = &[SLICED];
        const NEEDS: &[Need] = &[Need::Files];

        fn evaluate(call: &Call, _: &(), judgement: &mut Judgement) -> Result {
            let locks = Locks::open(call, call.root.clone(), u64::MAX)?.unwrap();
            for part in &locks.parts {
                for size in [1, 2, 87, 500, 5000] {
                    let slice = |start| locks.entries_within(part, start..start + size).unwrap();
                    let entries: Vec<_> = part.bytes.clone().step_by(size as usize).flat_map(slice).collect();
                    assert_eq!(entries, file().entries_of(&part.name), "slices of {size} bytes");
                }
                judgement.add(SLICED.finding(&part.name, ""));
            }
            Ok(())
        }
    }

    #[test]
    fn slices_of_any_size_hold_each_entry_once() {
        let host = testing::Host::new().file(LOCK_PATH, format::render(&file()).as_str());
        assert_eq!(host.judge::<Slicer>(&testing::shell(&["ls"])).findings.len(), 2);
    }
}
