//! Works out what a shell line would do, without running it.
//!
//! `syntax` parses the line. `walk` follows every branch of it, with `expand` for words and `files` for the disk.
//! Each simple command is looked up in `programs`, whose entries `table` interprets; `code` reads inline scripts.

mod braces;
mod clauses;
mod code;
mod expand;
mod files;
mod glob;
pub mod limits;
mod mention;
mod parameter;
mod place;
mod programs;
mod record;
mod redirect;
mod scope;
mod script;
mod selection;
mod simple;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod transfer;
mod value;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use self::record::Record;
use self::scope::{Machine, Scope};
use self::selection::Selection;
use self::syntax::{Line, Words};
use self::value::{HOLE, Value};
use self::walk::{Control, Outcome};
use crate::call::{Command, Dialect, Disk, Effect, Site};

#[derive(Debug, Default)]
pub struct Analysis {
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
}

impl Analysis {
    /// A promise of the record that does not hold, for the property test and the fuzzer.
    pub fn flaw(&self) -> Option<&'static str> {
        let looks_back = |(at, earlier): (u32, &Vec<u32>)| earlier.iter().all(|index| *index < at);
        let known_command = |effect: &Effect| effect.command.is_none_or(|index| (index as usize) < self.commands.len());
        let texts = self.commands.iter().flat_map(|command| command.argv.iter().chain([&command.cwd]));
        let mut texts =
            texts.chain(self.effects.iter().flat_map(|effect| [&effect.target.written, &effect.target.resolved]));
        [
            (
                self.effects.iter().any(|effect| effect.reason.as_ref().is_some_and(|why| why.ends_with(PANICKED))),
                "a panic",
            ),
            (
                !(0..).zip(self.effects.iter().map(|effect| &effect.sources)).all(looks_back),
                "a source that is not earlier",
            ),
            (!(0..).zip(self.commands.iter().map(|command| &command.requires)).all(looks_back), "a later requirement"),
            (!self.effects.iter().all(known_command), "an effect of no command"),
            (texts.any(|text| text.contains(HOLE)), "a hole that is not spelled out"),
            (self.commands.len() > limits::COMMANDS || self.effects.len() > limits::EFFECTS + 1, "too large a record"),
        ]
        .into_iter()
        .find_map(|(broken, flaw)| broken.then_some(flaw))
    }
}

const PANICKED: &str = "it could not be analysed";

/// Never fails: what cannot be understood is an `opaque` effect.
pub fn analyse(script: &str, dialect: Dialect, cwd: &str, site: &Site) -> Analysis {
    let mut shell = Shell::new(cwd, site);
    let within_limit = script.get(..script.floor_char_boundary(limits::LINE_BYTES)).unwrap_or_default();
    let text = within_limit.replace(HOLE, "");
    // After a panic the record still holds whole effects, and nothing else is used again.
    let walked = catch_unwind(AssertUnwindSafe(|| match dialect {
        Dialect::Posix => shell.process(|shell| shell.script(&text)),
        Dialect::PowerShell => {
            shell.foreign_script(&Value::new(text));
            Outcome::default()
        }
    }));
    if walked.is_err() {
        shell.record.exceed(PANICKED);
    }
    if within_limit.len() < script.len() {
        shell.record.exceed("it is too long");
    }
    shell.record.finish(&walked.unwrap_or_default().succeeded)
}

/// The state of a walk through one line.
struct Shell<'a> {
    site: &'a Site,
    disk: Disk<'a>,
    words: Words,
    scope: Scope,
    control: Control,
    record: Record,
    /// The standard input of what is being walked, unless that is the terminal.
    stdin: Option<Value>,
    /// What the line has written, by resolved path.
    written: BTreeMap<String, Value>,
    /// The paths that the line may or may not have removed.
    perhaps_gone: BTreeSet<String>,
    /// The files whose content a hole stands for.
    unread: Vec<String>,
    /// The commands behind each `>(…)`, by the path that stands for it.
    consumers: BTreeMap<String, Rc<[Line]>>,
    selections: Vec<Rc<Selection>>,
    /// What the line has told git, by repository and then by `HEAD` or the name of a remote.
    git: BTreeMap<(String, String), Value>,
    /// How many more folder entries may be listed.
    listing_allowance: usize,
    /// Numbers the temporary files and pipes that the line makes.
    temporaries: usize,
}

impl<'a> Shell<'a> {
    fn new(cwd: &str, site: &'a Site) -> Self {
        Self {
            site,
            disk: Disk::new(site),
            words: Words::default(),
            scope: Scope::new(&crate::call::tidy(&site.join(cwd, ".")), Machine::Local),
            control: Control::default(),
            record: Record::default(),
            stdin: None,
            written: BTreeMap::new(),
            perhaps_gone: BTreeSet::new(),
            unread: Vec::new(),
            consumers: BTreeMap::new(),
            selections: Vec::new(),
            git: BTreeMap::new(),
            listing_allowance: limits::LISTED_ENTRIES,
            temporaries: 0,
        }
    }

    /// Whether the disk can tell about the files of what is being walked.
    fn sees_disk(&self) -> bool {
        self.site.live && *self.scope.machine == Machine::Local
    }
}
