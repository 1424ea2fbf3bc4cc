//! What every dialect shares: variables, the flow of control, the files that the line has touched, and its effects.

mod control;
pub mod files;
pub mod git;
pub mod glob;
mod groups;
pub mod mention;
pub mod options;
pub mod place;
pub mod readings;
pub mod recorder;
pub mod scope;
pub mod selection;
pub mod transfer;
mod variables;
pub mod windows;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::control::Control;
pub use self::control::{Block, Completion, ExitStatus, PickedItem};
use self::recorder::Recorder;
use self::scope::{Machine, ShellScope};
use self::selection::Selection;
use super::dispatch::Parsers;
use super::limits;
use super::resource::Choices;
use super::value::Value;
use crate::model::{Disk, Environment};

/// The state of a walk through one line.
pub struct Shell<'a> {
    pub environment: &'a Environment,
    /// The only way to the files and the variables of the machine.
    pub disk: Disk<'a>,
    pub parsers: Parsers,
    pub scope: ShellScope,
    pub control: Control,
    pub recorder: Recorder,
    /// The standard input of what is being walked, unless that is the terminal.
    pub stdin: Option<Value>,
    /// What the line has written, by resolved path.
    pub written: BTreeMap<String, Value>,
    /// The paths that the line may or may not have removed.
    pub perhaps_gone: BTreeSet<String>,
    /// The files whose content a hole stands for.
    pub unread: Vec<String>,
    /// The commands behind each `>(…)` that have not run yet, by the path that stands for it.
    pub consumers: Vec<(String, Block)>,
    /// The files of code that are being walked. In them, a path that is not known has no effect.
    pub running_files: Vec<String>,
    /// `$_`
    pub last_argument: Value,
    /// A variable that may be unset has been read as empty too, which makes up paths that nobody meant.
    pub reads_unset_as_empty: bool,
    pub selections: Vec<Rc<Selection>>,
    pub git: git::Repositories,
    pub choices: Choices,
    /// How many more folder entries may be listed.
    pub listing_allowance: usize,
    /// Numbers the temporary files and pipes that the line makes.
    pub temporaries: usize,
}

impl<'a> Shell<'a> {
    pub fn new(cwd: &str, environment: &'a Environment) -> Self {
        Self {
            environment,
            disk: Disk::new(environment),
            parsers: Parsers::default(),
            scope: ShellScope::new(&environment.normalise(&environment.join(cwd, ".")), Machine::Local),
            control: Control::default(),
            recorder: Recorder::default(),
            stdin: None,
            written: BTreeMap::new(),
            perhaps_gone: BTreeSet::new(),
            unread: Vec::new(),
            consumers: Vec::new(),
            running_files: Vec::new(),
            last_argument: Value::unknown(Vec::new()),
            reads_unset_as_empty: false,
            selections: Vec::new(),
            git: git::Repositories::default(),
            choices: Choices::default(),
            listing_allowance: limits::LISTED_ENTRIES,
            temporaries: 0,
        }
    }

    /// Moves the walk to another machine. The caller has started a process.
    pub fn move_to(&mut self, machine: Machine, cwd: &str) {
        self.scope = ShellScope::new(cwd, machine);
    }

    /// Whether the disk can tell about the files of what is being walked.
    pub fn sees_disk(&self) -> bool {
        self.environment.live && *self.scope.machine == Machine::Local
    }
}
