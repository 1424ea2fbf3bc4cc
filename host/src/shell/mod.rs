//! Works out what a shell line would do, without running it.
//!
//! `posix`, `powershell` and `cmd` walk a script over the `state` that all dialects share. `dispatch` hands each command
//! to the `table` interpreter, which looks it up in `programs`; `code` reads Python and JavaScript, `tasks` the recipes
//! of task runners, and `sql` SQL. `resource` says where a database or a cluster lies.

mod cache;
mod cmd;
mod code;
mod dispatch;
pub mod limits;
mod posix;
mod powershell;
mod programs;
pub(crate) mod resource;
pub(crate) mod sql;
mod state;
mod table;
mod tasks;
#[cfg(test)]
mod tests;
mod value;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::state::options::Options;
use self::state::scope::ARGUMENTS;
use self::state::{Completion, Shell};
#[doc(hidden)]
pub use self::table::{OptionUse, option_use};
use self::value::{HOLE, base_name};
use crate::model::{Command, Dialect, Effect, Environment};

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

/// Never fails: what cannot be understood is an `opaque` effect. A POSIX line is read as bash would.
pub fn analyse(script: &str, dialect: Dialect, cwd: &str, environment: &Environment) -> Analysis {
    analyse_in(Shell::new(cwd, environment), script, dialect)
}

/// Like [`analyse`], for a line that the client hands to the person's own shell, which may be zsh.
pub(crate) fn analyse_in_login_shell(script: &str, dialect: Dialect, cwd: &str, environment: &Environment) -> Analysis {
    let mut shell = Shell::new(cwd, environment);
    let program = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().find_map(|name| shell.disk.variable(name));
    if dialect == Dialect::Posix && program.is_some_and(|program| base_name(&program).starts_with("zsh")) {
        shell.scope.options = Options::of("zsh");
    }
    analyse_in(shell, script, dialect)
}

fn analyse_in(mut shell: Shell, script: &str, dialect: Dialect) -> Analysis {
    // After a panic the recorder still holds whole effects, and nothing else is used again.
    let walked = catch_unwind(AssertUnwindSafe(|| walk(&mut shell, script, dialect)));
    if walked.is_err() {
        shell.recorder.exceed("it could not be analysed");
    }
    let completion = walked.unwrap_or_default();
    shell.recorder.mark_printed(&completion.output.flow);
    shell.recorder.finish(&completion.succeeded)
}

fn walk(shell: &mut Shell, script: &str, dialect: Dialect) -> Completion {
    let within_limit = script.get(..script.floor_char_boundary(limits::LINE_BYTES)).unwrap_or_default();
    if dialect == Dialect::Posix {
        // A client gives its shell no arguments, so `$1` is empty.
        shell.scope.set_items(ARGUMENTS, [].into());
    }
    let completion = shell.process(|shell| shell.script(dialect, &within_limit.replace(HOLE, "")));
    if within_limit.len() < script.len() {
        shell.recorder.exceed("it is too long");
    }
    completion
}
