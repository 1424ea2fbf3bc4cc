//! `wit/files.wit`.

use crate::problem::ProblemKind;
use crate::runtime::Need;
use crate::runtime::bindings::files::{self, Entry, Fingerprint};
use crate::runtime::bindings::types::Problem;
use crate::runtime::state::{Served, State};

impl State {
    fn no_files<T>(&mut self) -> Served<T> {
        self.serve(Need::Files, |_, _| Err(ProblemKind::Unavailable.because("there are no files")))
    }
}

impl files::Host for State {
    fn roots(&mut self) -> Served<Vec<String>> {
        self.no_files()
    }

    fn read(&mut self, _: String) -> Served<Vec<u8>> {
        self.no_files()
    }

    fn read_range(&mut self, _: String, _: u64, _: u32) -> Served<Vec<u8>> {
        self.no_files()
    }

    fn list(&mut self, _: String) -> Served<Vec<Entry>> {
        self.no_files()
    }

    fn names(&mut self, _: String, _: u32) -> Served<Vec<(String, String)>> {
        self.no_files()
    }

    fn stat(&mut self, _: String) -> Served<Entry> {
        self.no_files()
    }

    fn digest(&mut self, _: String) -> Served<String> {
        self.no_files()
    }

    fn fingerprints(&mut self, _: String, _: Vec<(String, Option<u64>)>) -> Served<Vec<Result<Fingerprint, Problem>>> {
        self.no_files()
    }
}
