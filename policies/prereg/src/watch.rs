//! Looks for drift. A small lock is checked whole on every call, and a large one a slice at a time.

use std::cell::Cell;

use hookrein_sdk::{FileKind, ProblemKind, Result, details, files, optional};

use crate::lock::drift::{self, Disk, Drift, Found};
use crate::locks::{Locks, Part};

/// How many bytes of one lock's lines a call checks: some 120 files.
const SLICE_BYTES: u64 = 12 << 10;

/// How many names a call lists in its search for added files. A folder counts as `FOLDER_COST` more.
const QUICK_NAMES: u32 = 1000;
const FOLDER_COST: u32 = 25;

/// The fewest calls in a round. Each round has one search for added files with no such limit.
const SHORTEST_ROUND: u64 = 17;

/// The drift of each lock that has any.
pub type Drifted<'a> = Vec<(&'a str, Vec<Drift>)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    /// This call's share.
    Slice,
    Everything,
}

impl Watch {
    pub fn drift(self, locks: &Locks) -> Result<Drifted<'_>> {
        let mut drifted = Vec::new();
        for part in locks.parts.iter().filter(|_| locks.damage.is_none()) {
            if self == Self::Everything || differs_this_turn(locks, part)? {
                let drift = drift::compare(&Tree::whole(locks), &part.name, &locks.scopes, locks.entries(part)?);
                drifted.extend((!drift.is_empty()).then_some((part.name.as_str(), drift)));
            }
        }
        Ok(drifted)
    }
}

fn differs_this_turn(locks: &Locks, part: &Part) -> Result<bool> {
    let slices = (part.bytes.end - part.bytes.start).div_ceil(SLICE_BYTES);
    let round = prime_from(SHORTEST_ROUND.max(slices + 1));
    let turn = call_number() % round;
    let is_last = turn == round - 1;
    let tree = if is_last { Tree::whole(locks) } else { Tree { locks, names: Cell::new(Some(QUICK_NAMES)) } };
    if slices <= 1 {
        return Ok(!drift::compare(&tree, &part.name, &locks.scopes, locks.entries(part)?).is_empty());
    }
    if is_last {
        return Ok(!drift::additions(&tree, &part.name, &locks.scopes, locks.entries(part)?).is_empty());
    }
    let start = part.bytes.start + turn % slices * SLICE_BYTES;
    Ok(!drift::compare_entries(&tree, &locks.entries_within(part, start..start + SLICE_BYTES)?).is_empty())
}

/// Sessions start at different turns, or short ones would never reach the last slices.
fn call_number() -> u64 {
    let session = details::session().unwrap_or_default();
    let start = session.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    u64::from(start) + details::calls().unwrap_or_default()
}

/// Calls that only read take a turn and check nothing. With a prime round, no rhythm of them hides a slice.
fn prime_from(least: u64) -> u64 {
    (least..).find(|number| (2..=number.isqrt()).all(|divisor| number % divisor != 0)).unwrap_or(least)
}

pub struct Tree<'a> {
    locks: &'a Locks,
    /// How many more names may be listed, if that is limited. Past it, folders look empty.
    names: Cell<Option<u32>>,
}

impl<'a> Tree<'a> {
    pub fn whole(locks: &'a Locks) -> Self {
        Self { locks, names: Cell::new(None) }
    }
}

impl Disk for Tree<'_> {
    fn inspect(&self, wanted: &[(&str, Option<u64>)]) -> Vec<Result<Option<Found>, String>> {
        let paths: Vec<_> = wanted.iter().map(|(path, length)| ((*path).to_owned(), *length)).collect();
        let prints =
            files::fingerprints(&self.locks.root, &paths).unwrap_or_else(|problem| vec![Err(problem); paths.len()]);
        let found =
            |print: files::Fingerprint| Found { is_link: print.kind == FileKind::Symlink, digest: print.digest };
        prints.into_iter().map(|print| optional(print.map(found)).map_err(|problem| problem.message)).collect()
    }

    fn names(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let left = self.names.get();
        if left == Some(0) {
            return Ok(Vec::new());
        }
        let (names, cost) = match optional(files::names(&self.locks.absolute(folder), left.unwrap_or(u32::MAX))) {
            Err(problem) if problem.kind == ProblemKind::TooLarge && left.is_some() => (Vec::new(), QUICK_NAMES),
            names => (names.map_err(|problem| problem.message)?.unwrap_or_default(), FOLDER_COST),
        };
        self.names.set(left.map(|left| left.saturating_sub(cost + names.len() as u32)));
        Ok(names.into_iter().map(|(name, kind)| (name, kind == FileKind::Folder)).collect())
    }
}
