//! The flow of control: processes, branches, and what has succeeded so far. Every branch is taken, since any may run.

use std::rc::Rc;

use super::Shell;
use super::scope::{CWD, ShellScope};
use crate::shell::limits;
use crate::shell::value::Value;

/// How a piece of the line ends.
#[derive(Clone, Default)]
pub struct Completion {
    pub output: Value,
    /// The commands that ran and succeeded if this piece succeeded.
    pub succeeded: Vec<u32>,
    /// It never succeeds.
    pub fails: bool,
    /// It leaves the shell, the function or the turn of the loop, so what follows does not run.
    pub leaves: bool,
    /// It asks a question, so failing is as likely as succeeding.
    pub asks: bool,
}

impl Completion {
    pub fn status(&self) -> ExitStatus {
        ExitStatus { succeeded: self.succeeded.clone(), fails: self.fails }
    }
}

/// What is known of how the last pipeline ended. The fields are those of [`Completion`].
#[derive(Clone, Default)]
pub struct ExitStatus {
    pub succeeded: Vec<u32>,
    pub fails: bool,
}

/// Code that runs later, in whatever dialect it was written: a function, a trap, or the reader of a pipe.
pub type Block = Rc<dyn Fn(&mut Shell) -> Completion>;

/// The item that a subscript which is not known stands for, while a command is walked for each.
pub struct PickedItem {
    pub array: String,
    pub position: usize,
    pub item: Value,
}

#[derive(Default)]
pub struct Control {
    /// The commands that must have succeeded for the walk to be here.
    pub requires: Vec<u32>,
    /// The programs that the walk is running under, outermost first.
    pub wrappers: Vec<String>,
    pub status: ExitStatus,
    /// The status before the command that is being expanded, which is what `$?` stands for.
    pub previous: ExitStatus,
    /// Each status that `$?` has stood for.
    pub statuses: Vec<ExitStatus>,
    /// The commands that had succeeded at every early exit that may count as success.
    pub at_exit: Option<Vec<u32>>,
    /// The folder that stays current if a `cd` to a missing one fails.
    pub cwd_if_cd_fails: Option<String>,
    /// What is being walked may well not run.
    pub conditional: bool,
    /// One turn of a loop is being walked in the place of many.
    pub repeats: bool,
    /// What is being walked prints into a pipe.
    pub piped: bool,
    pub picked: Option<PickedItem>,
    /// The sources of the holes in the text that is being run.
    pub hole_flow: Vec<u32>,
    /// The scripts that run when their shell ends.
    pub traps: Vec<Block>,
    /// A status is being tested, which suspends `set -e`.
    pub testing: bool,
    pub depth: usize,
}

impl Shell<'_> {
    /// Walks one level deeper, if the limit allows.
    pub fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        if self.control.depth >= limits::DEPTH {
            self.recorder.exceed("it is nested too deeply");
            return Completion::default();
        }
        self.control.depth += 1;
        let completion = walk(self);
        self.control.depth -= 1;
        completion
    }

    /// Walks something whose changes to the scope, and whose exit, end with it.
    pub fn process(&mut self, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let (scope, mark) = (self.scope.clone(), self.control.requires.len());
        let (at_exit, cwd_if_cd_fails) = (self.control.at_exit.take(), self.control.cwd_if_cd_fails.take());
        let traps = self.control.traps.len();
        let mut completion = walk(self);
        completion.succeeded.extend(self.control.requires.drain(mark.min(self.control.requires.len())..));
        if let Some(at_exit) = std::mem::replace(&mut self.control.at_exit, at_exit) {
            completion.succeeded.retain(|command| at_exit.contains(command));
            completion.fails = false;
        }
        self.run_traps(traps);
        (self.scope, self.control.cwd_if_cd_fails) = (scope, cwd_if_cd_fails);
        Completion { leaves: false, ..completion }
    }

    /// Walks something that may not run at all, and keeps both possibilities.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let mut scopes = vec![self.scope.clone()];
        let completion = self.branch(&mut scopes, walk);
        self.join(scopes);
        completion
    }

    /// Walks one of several branches. The scope that it leaves goes to `scopes`, and the current one stays.
    pub fn branch(&mut self, scopes: &mut Vec<ShellScope>, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let (before, mark) = (self.scope.clone(), self.control.requires.len());
        let conditional = std::mem::replace(&mut self.control.conditional, true);
        let completion = walk(self);
        self.control.conditional = conditional;
        self.control.requires.truncate(mark);
        let after = std::mem::replace(&mut self.scope, before);
        // `break` and `return` carry their variables on; only a failing exit surely takes them away.
        if !(completion.leaves && completion.fails) {
            scopes.push(after);
        }
        completion
    }

    pub fn join(&mut self, scopes: Vec<ShellScope>) {
        let joined = scopes.into_iter().reduce(|mut joined, scope| {
            if self.recorder.spend(scope.size()) {
                joined.join(&scope);
            }
            joined
        });
        if let Some(joined) = joined {
            self.scope = joined;
        }
    }

    /// After a `cd` that may have failed, either folder may be current, unless a failure ends the script.
    pub fn settle_folder(&mut self, ends_on_failure: bool) {
        if let Some(folder) = self.control.cwd_if_cd_fails.take().filter(|_| !ends_on_failure) {
            let mut unmoved = self.scope.clone();
            unmoved.set(CWD, Value::new(folder));
            self.scope.join(&unmoved);
        }
    }

    pub fn tested(&mut self, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let testing = std::mem::replace(&mut self.control.testing, true);
        let completion = walk(self);
        self.control.testing = testing;
        completion
    }

    /// Walks the script of a new shell, whose `set -e` counts even if its own status is tested.
    pub fn untested(&mut self, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let testing = std::mem::take(&mut self.control.testing);
        let completion = walk(self);
        self.control.testing = testing;
        completion
    }

    /// Runs what `trap` has put off since there were `earlier` traps.
    fn run_traps(&mut self, earlier: usize) {
        for trap in self.control.traps.split_off(earlier.min(self.control.traps.len())) {
            self.nested(|shell| shell.perhaps(|shell| trap(shell)));
        }
    }
}
