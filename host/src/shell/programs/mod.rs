//! What is known of programs: a file for each family, and in it an entry for each program.

mod archives;
mod backups;
mod builds;
mod builtins;
mod cloud;
mod clusters;
mod containers;
mod databases;
mod editors;
mod endpoints;
mod files;
mod find;
mod forges;
mod formatters;
mod git;
mod http;
mod infrastructure;
mod inner_command;
mod interpreters;
mod javascript;
mod listing;
mod migrations;
mod packages;
mod phones;
mod processes;
mod remote;
mod runners;
mod sed;
mod services;
mod shells;
mod storage;
mod suites;
mod system;
mod text;
pub mod unlisted;
mod variables;
mod windows;
mod windows_shells;
mod wrappers;
mod xargs;

pub use databases::{destroy_in_application, run_sql, run_sql_at, run_sql_in};
pub use http::Request;
pub use shells::{run_computed, run_file, script_file};
pub use windows_shells::{run_batch_file, script_text};

use super::table::Program;
use super::value::among;

pub static FAMILIES: &[&[Program]] = &[
    archives::PROGRAMS,
    backups::PROGRAMS,
    builds::PROGRAMS,
    builtins::PROGRAMS,
    cloud::PROGRAMS,
    clusters::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    editors::PROGRAMS,
    files::PROGRAMS,
    find::PROGRAMS,
    forges::PROGRAMS,
    formatters::PROGRAMS,
    git::PROGRAMS,
    http::PROGRAMS,
    infrastructure::PROGRAMS,
    interpreters::PROGRAMS,
    javascript::PROGRAMS,
    listing::PROGRAMS,
    migrations::PROGRAMS,
    packages::PROGRAMS,
    phones::PROGRAMS,
    processes::PROGRAMS,
    remote::PROGRAMS,
    runners::PROGRAMS,
    services::PROGRAMS,
    shells::PROGRAMS,
    storage::PROGRAMS,
    system::PROGRAMS,
    text::PROGRAMS,
    variables::PROGRAMS,
    windows::PROGRAMS,
    windows_shells::PROGRAMS,
    wrappers::PROGRAMS,
    xargs::PROGRAMS,
];

const SLOTS: usize = 4096;
const FREE: (u8, u8) = (u8::MAX, u8::MAX);

/// A hash table of each name's family and entry. The compiler fills it, so a look-up touches only a few pages.
static INDEX: [(u8, u8); SLOTS] = index();

pub fn find(name: &str) -> Option<&'static Program> {
    let slots = INDEX.iter().cycle().skip(name.bytes().fold(0, hash));
    let mut entries = slots.map_while(|(family, entry)| FAMILIES.get(usize::from(*family))?.get(usize::from(*entry)));
    entries.find(|program| among(name, program.names))
}

const fn hash(so_far: usize, byte: u8) -> usize {
    (so_far * 167 + byte as usize * 13) % SLOTS
}

#[expect(clippy::indexing_slicing, reason = "it runs in the compiler, where a bad index is an error")]
const fn index() -> [(u8, u8); SLOTS] {
    let mut slots = [FREE; SLOTS];
    let mut family = 0;
    while family < FAMILIES.len() {
        assert!(FAMILIES[family].len() < FREE.1 as usize, "split this family");
        let mut entry = 0;
        while entry < FAMILIES[family].len() {
            let names = FAMILIES[family][entry].names.as_bytes();
            let (mut at, mut slot) = (0, 0);
            while at <= names.len() {
                if at < names.len() && names[at] != b' ' {
                    slot = hash(slot, names[at]);
                } else {
                    while slots[slot].0 != FREE.0 {
                        slot = (slot + 1) % SLOTS;
                    }
                    slots[slot] = (family as u8, entry as u8);
                    slot = 0;
                }
                at += 1;
            }
            entry += 1;
        }
        family += 1;
    }
    slots
}
