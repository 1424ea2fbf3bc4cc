//! Where the parts meet: a script goes to the walker of its dialect, and a command to the table of programs.

use super::state::scope::ARGUMENTS;
use super::state::{Completion, Shell};
use super::table::Run;
use super::value::{Flow, UNREAD, Value, is_blank, is_known, is_name, merge};
use super::{cmd, posix, powershell, table};
use crate::model::{Action, Command, Dialect, Effect, Target, attribute};

/// What each dialect's reader keeps for the length of a line.
#[derive(Default)]
pub struct Parsers {
    pub posix: posix::Words,
    pub powershell: powershell::Session,
}

impl Shell<'_> {
    /// Walks the text of a script.
    pub fn script(&mut self, dialect: Dialect, text: &str) -> Completion {
        match dialect {
            Dialect::Posix => posix::walk(self, text),
            Dialect::PowerShell => powershell::walk(self, text),
        }
    }

    /// Runs text in this shell, as `eval` does. Parts of the text may be unknown.
    pub fn evaluate(&mut self, dialect: Dialect, script: &Value) -> Completion {
        self.evaluate_with(script, |shell, text| shell.script(dialect, text))
    }

    /// Runs what follows `cmd /c`.
    pub fn cmd_line(&mut self, line: &Value) -> Completion {
        self.evaluate_with(line, cmd::walk_line)
    }

    /// Runs the text of a batch file.
    pub fn batch_file(&mut self, path: &Value, content: &Value, arguments: &[Value]) -> Completion {
        self.evaluate_with(content, |shell, text| cmd::walk_file(shell, text, path, arguments))
    }

    /// Runs the text of a `.ps1` file, with arguments that come from outside PowerShell.
    pub fn powershell_file(&mut self, path: &Value, content: &Value, arguments: &[Value]) -> Completion {
        self.evaluate_with(content, |shell, text| powershell::walk_file(shell, text, path, arguments))
    }

    /// Like [`Self::evaluate`], where `walk` takes whatever is known of the text.
    pub fn evaluate_with(&mut self, script: &Value, walk: impl FnOnce(&mut Self, &str) -> Completion) -> Completion {
        let script = self.load(script);
        if script.text.contains(UNREAD) || (is_blank(&script.text) && self.hides_commands(script.text.trim())) {
            self.recorder.exceed("it runs more text than can be read");
        }
        if !script.flow.is_empty() && !is_known(&script.text) && is_blank(&script.text) {
            self.recorder.add(Effect::new(Action::Execute, Target::none()), &script.flow);
        }
        if is_blank(&script.text) && !is_known(&script.text) {
            let flow = self.opaque("dynamic", "it runs text that is only known when it runs", &[script.with("")]);
            return Completion { output: Value::unknown(flow), ..Completion::default() };
        }
        // The holes in the text lose their sources in the parser, so every hole gets them all back.
        let mut flow = self.control.hole_flow.clone();
        merge(&mut flow, &script.flow);
        let outer = std::mem::replace(&mut self.control.hole_flow, flow);
        let completion = walk(self, &script.text);
        self.control.hole_flow = outer;
        completion
    }

    /// Runs text as a new POSIX shell would. The caller has started a process.
    pub fn child_shell(&mut self, script: &Value, arguments: &[Value]) -> Completion {
        self.scope = self.scope.for_child();
        self.scope.set_items(ARGUMENTS, arguments.into());
        self.untested(|shell| shell.evaluate(Dialect::Posix, script))
    }

    /// Runs a command whose first words may set variables, as after `env` or `sudo`.
    pub fn run_with_variables(&mut self, argv: &[Value]) -> Completion {
        let settings =
            argv.iter().map_while(|word| Some((word, word.text.split_once('=').filter(|(name, _)| is_name(name))?)));
        let count = settings.map(|(word, (name, value))| self.scope.export(name, word.with(value))).count();
        self.run(argv.get(count..).unwrap_or_default())
    }

    /// Records a program's command, and what the table says that it does.
    pub fn run(&mut self, argv: &[Value]) -> Completion {
        self.begin(argv).map(|index| table::run(self, argv, index)).unwrap_or_default()
    }

    /// Records a command that is part of a dialect, such as a cmdlet, and what `handler` says that it does.
    pub fn run_builtin(&mut self, argv: &[Value], handler: impl FnOnce(&mut Run)) -> Completion {
        self.begin(argv).map(|index| table::run_builtin(self, argv, index, handler)).unwrap_or_default()
    }

    /// Records a command, and gives its index. None if the walk must end.
    fn begin(&mut self, argv: &[Value]) -> Option<u32> {
        if argv.is_empty() || !self.recorder.step() {
            return None;
        }
        if argv.first().is_some_and(|name| self.hides_commands(&name.text)) {
            self.recorder.exceed("it runs more text than can be read");
        }
        let wrappers = self.control.wrappers.iter().map(|name| (attribute::WRAPPER.to_owned(), name.clone()));
        let host = self.scope.machine.host().map(|host| (attribute::HOST.to_owned(), self.spelled(host)));
        let mut requires: Flow = self.control.requires.clone();
        requires.sort_unstable();
        requires.dedup();
        Some(self.recorder.begin(Command {
            argv: argv.iter().map(|word| self.spelled(&word.text)).collect(),
            cwd: self.spelled(self.scope.cwd()),
            stdin: self.stdin.as_ref().and_then(Value::known).filter(|text| !text.is_empty()).map(str::to_owned),
            requires,
            decisive: false,
            attributes: wrappers.chain(host).chain(self.scope.environment()).collect(),
        }))
    }
}
