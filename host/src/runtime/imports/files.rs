//! `wit/files.wit`.

use crate::model::{Need, Problem, ProblemKind};
use crate::runtime::bindings::files::{self, Entry, Fingerprint};
use crate::runtime::bindings::types;
use crate::runtime::budget::Work;
use crate::runtime::state::{Served, State};
use crate::workspace::files::{self as disk, Files, MAX_HASHED, MAX_LISTED};

/// Units of work for each path that is opened or examined, and for each name of a listing.
const PATH_COST: usize = 2_500;
const NAME_COST: usize = 300;

impl State {
    fn with_files<T>(&mut self, path: &str, answer: impl FnOnce(&Files, &mut Work) -> Result<T, Problem>) -> Served<T> {
        self.serve(Need::Files, |context, work| {
            work.add(PATH_COST + path.len());
            answer(&context.files, work)
        })
    }
}

impl files::Host for State {
    fn roots(&mut self) -> Served<Vec<String>> {
        self.with_files("", |files, work| files.roots().inspect(|roots| work.add(roots.iter().map(String::len).sum())))
    }

    fn read(&mut self, path: String) -> Served<Vec<u8>> {
        self.with_files(&path, |files, work| files.read(&path).inspect(|bytes| work.add(bytes.len())))
    }

    fn read_range(&mut self, path: String, offset: u64, length: u32) -> Served<Vec<u8>> {
        self.with_files(&path, |files, work| {
            files.read_range(&path, offset, length).inspect(|bytes| work.add(bytes.len()))
        })
    }

    fn list(&mut self, path: String) -> Served<Vec<Entry>> {
        self.with_files(&path, |files, work| {
            let entries = listed(files.list(&path), MAX_LISTED, work)?;
            work.add(entries.len() * PATH_COST);
            Ok(entries.into_iter().map(Into::into).collect())
        })
    }

    fn names(&mut self, path: String, limit: u32) -> Served<Vec<(String, String)>> {
        self.with_files(&path, |files, work| {
            let names = listed(files.names(&path, limit), limit, work)?;
            Ok(names.into_iter().map(|(name, kind)| (name, kind.as_str().into())).collect())
        })
    }

    fn stat(&mut self, path: String) -> Served<Entry> {
        self.with_files(&path, |files, _| files.stat(&path).map(Into::into))
    }

    fn digest(&mut self, path: String) -> Served<String> {
        self.with_files(&path, |files, work| hashing(work, |allowance| files.digest(&path, allowance)))
    }

    fn fingerprints(
        &mut self,
        folder: String,
        paths: Vec<(String, Option<u64>)>,
    ) -> Served<Vec<Result<Fingerprint, types::Problem>>> {
        // Charged first, so that a request which the budget cannot cover is never started.
        self.work.add(paths.iter().map(|(path, _)| PATH_COST + folder.len() + path.len()).sum());
        self.with_files(&folder, |files, work| {
            let wanted: Vec<_> = paths.iter().map(|(path, length)| (path.as_str(), *length)).collect();
            let prints = hashing(work, |allowance| files.fingerprints(&folder, &wanted, allowance))?;
            Ok(prints.into_iter().map(|print| print.map(Into::into).map_err(Into::into)).collect())
        })
    }
}

/// Charges for a listing, also for one that was read up to its limit and then refused.
fn listed<T>(listing: Result<Vec<T>, Problem>, limit: u32, work: &mut Work) -> Result<Vec<T>, Problem> {
    let count = match &listing {
        Ok(entries) => entries.len(),
        Err(problem) if problem.kind == ProblemKind::TooLarge => limit.min(MAX_LISTED) as usize,
        Err(_) => 0,
    };
    work.add(count * NAME_COST);
    listing
}

/// Charges for the bytes that are hashed anew.
fn hashing<T>(work: &mut Work, hash: impl FnOnce(&mut u64) -> T) -> T {
    let mut allowance = MAX_HASHED;
    let answer = hash(&mut allowance);
    work.add((MAX_HASHED - allowance) as usize);
    answer
}

impl From<disk::Entry> for Entry {
    fn from(disk::Entry { name, kind, size, modified }: disk::Entry) -> Self {
        Self { name, kind: kind.as_str().into(), size, modified }
    }
}

impl From<disk::Fingerprint> for Fingerprint {
    fn from(disk::Fingerprint { kind, size, changed, digest }: disk::Fingerprint) -> Self {
        Self { kind: kind.as_str().into(), size, changed, digest }
    }
}
