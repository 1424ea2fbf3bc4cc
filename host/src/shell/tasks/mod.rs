//! Task runners. The recipes that a call would run are read from the project's file, and walked as shell lines.
//!
//! No runner is ever started to find out: even `make -n` runs `$(shell …)`.

mod just;
mod make;
mod packages;
mod scripts;
mod taskfile;
mod tox;

pub use self::just::just;
pub use self::make::make;
pub use self::packages::{run_all, run_in_packages};
pub use self::scripts::{ENTRY_POINTS, run_script};
pub use self::taskfile::task;
pub use self::tox::tox;
use super::limits;
use super::state::place::Last;
use super::state::scope::CWD;
use super::state::{Completion, Shell};
use super::table::Run;
use super::value::{Value, folder_name, hole, is_known, is_name, merge};
use crate::base::{paths, places};
use crate::model::{Action, Node};

/// Bytes of a task file that is read.
const FILE_BYTES: usize = 512 << 10;
/// Levels of tasks that need tasks, of files that include files, and of expressions.
const DEPTH: usize = 24;
/// The share of the line's limits, in percent, at which a runner stops. A large build must not pass a limit.
const LOAD: usize = 50;

const OS: &str = if cfg!(target_os = "macos") {
    "macos"
} else if cfg!(windows) {
    "windows"
} else {
    "linux"
};

/// The first of these files in the working folder or, if the runner looks `upwards`, in the nearest that has one.
fn find_file(shell: &mut Shell, names: &str, upwards: bool) -> Option<String> {
    let cwd = shell.scope.cwd().to_owned();
    let folders = paths::ancestors(&cwd).take(if upwards { DEPTH } else { 1 }).filter(|_| is_known(&cwd));
    let mut paths = folders.flat_map(|folder| names.split(' ').map(move |name| paths::join(folder, name)));
    paths.find(|path| shell.place(path, Last::Followed).is_some_and(|place| place.node == Node::File))
}

/// The text of a task file or of one that it includes.
fn text_of(shell: &mut Shell, path: &str) -> Option<String> {
    let text = match shell.written_text(path) {
        Some(written) => written.text,
        None if places::may_hold_secrets(paths::name(path)) && !path.ends_with(".mk") => return None,
        None => {
            let place = shell.place(path, Last::Followed)?;
            shell.small_file(place.exact()?)?
        }
    };
    (text.len() <= FILE_BYTES && is_known(&text)).then(|| text.replace("\r\n", "\n"))
}

/// One run of a task runner.
struct Runner<'t, 'r, 'a> {
    run: &'t mut Run<'r, 'a>,
    /// The task file, from the top.
    file: String,
    output: Value,
    /// Something that would run was not read.
    is_partial: bool,
}

/// Where a recipe's line runs.
#[derive(Clone, Default)]
struct Setting {
    folder: String,
    variables: Vec<(String, Value)>,
    /// `$1` and the rest.
    arguments: Vec<Value>,
}

impl<'t, 'r, 'a> Runner<'t, 'r, 'a> {
    /// Records that a file is executed: the one that an option names, or else one of `names`. None if it is not read.
    fn open(run: &'t mut Run<'r, 'a>, given: Option<Value>, names: &str, upwards: bool) -> Option<(Self, String)> {
        let found = given.or_else(|| find_file(run.shell, names, upwards).map(Value::new));
        let path = found.unwrap_or_else(|| Value::new(names.split(' ').next().unwrap_or_default()));
        let relative =
            paths::relative(&path.text, run.shell.scope.cwd()).map_or_else(|| path.clone(), |rest| path.with(rest));
        let executed = run.shell.use_file(Action::Execute, &relative, false);
        merge(&mut run.input, &executed.flow);
        let file = run.shell.logical(&path.text);
        let Some(text) = text_of(run.shell, &file) else {
            if run.shell.sees_disk() && run.shell.disk.size(&file).is_some_and(|size| size > 0) {
                run.opaque("program", &format!("`{}` is too long, or is not text", paths::name(&file)), &[]);
            }
            return None;
        };
        Some((Self { run, file, output: Value::default(), is_partial: false }, text))
    }

    fn folder(&self) -> String {
        folder_name(&self.file).to_owned()
    }

    /// Counts work on this much text. False once the runner must stop.
    fn has_room(&mut self, bytes: usize) -> bool {
        // A runner may start itself again.
        let is_shallow = self.run.shell.control.depth < limits::DEPTH / 2;
        let recorder = &mut self.run.shell.recorder;
        let has_room = is_shallow && recorder.load() < LOAD && bytes <= FILE_BYTES * 4 && recorder.spend(bytes + 64);
        self.is_partial |= !has_room;
        has_room
    }

    /// A variable of the environment. Its value stays unknown, as in a shell line. None if it is not set.
    fn inherited(&mut self, name: &str) -> Option<Value> {
        let shell = &mut *self.run.shell;
        let is_set = match shell.scope.variable(name) {
            Some(variable) => variable.exported,
            // A secret may well be in the agent's shell and not in the hook's.
            None => {
                name == "HOME" || name == "PWD" || shell.disk.variable(name).is_some() || places::may_hold_secrets(name)
            }
        };
        (is_set && is_name(name)).then(|| shell.variable(name))
    }

    /// The same for a runner that has loaded a file such as `.env`, whose values are not looked at.
    fn inherited_or_loaded(&mut self, name: &str) -> Option<Value> {
        self.inherited(name).or_else(|| self.run.variable(name).map(|_| self.run.shell.variable(name).with(hole(name))))
    }

    fn start(&mut self, setting: &Setting, walk: impl FnOnce(&mut Shell<'a>) -> Completion) -> Completion {
        let file = &self.file;
        self.run.start(|shell| {
            shell.scope.set(CWD, Value::new(shell.logical(&setting.folder)));
            setting.variables.iter().for_each(|(name, value)| shell.scope.export(name, value.clone()));
            shell.reading(file, walk)
        })
    }

    /// What a script prints, as a substitution gives it.
    fn capture(&mut self, setting: &Setting, script: &Value) -> Value {
        if !self.has_room(script.text.len()) {
            return Value::unknown(Vec::new());
        }
        let output = self.start(setting, |shell| shell.child_shell(script, &[])).output.candidates();
        output.with(output.text.trim_end_matches('\n'))
    }

    /// Runs one line of a recipe. Unless its failure is ignored, the runner succeeds only if it does.
    fn line(&mut self, setting: &Setting, script: &Value, ignores_failure: bool) {
        if !script.text.trim().is_empty() && self.has_room(script.text.len()) {
            let completion = self.start(setting, |shell| shell.child_shell(script, &setting.arguments));
            self.ended(completion, ignores_failure);
        }
    }

    /// Runs a command without a shell.
    fn command(&mut self, setting: &Setting, argv: &[Value], input: Option<Value>) {
        if self.has_room(argv.iter().chain(&input).map(Value::size).sum()) {
            let outer = std::mem::replace(&mut self.run.shell.stdin, input);
            let completion = self.start(setting, |shell| shell.run(argv));
            self.run.shell.stdin = outer;
            self.ended(completion, false);
        }
    }

    fn ended(&mut self, mut completion: Completion, ignores_failure: bool) {
        merge(&mut self.output.flow, &completion.output.flow);
        if !ignores_failure {
            self.run.completion.succeeded.append(&mut completion.succeeded);
        }
    }

    fn finish(self) {
        if self.is_partial {
            self.run.opaque("program", &format!("not all of `{}` is understood", paths::name(&self.file)), &[]);
        }
        self.run.output = Some(Value::unknown(self.output.flow));
    }
}

/// Words as a shell would need them written.
fn quoted(words: &[Value]) -> Value {
    let quote = |word: &Value| word.with(format!("'{}'", word.text.replace('\'', r"'\''")));
    Value::join(&words.iter().map(quote).collect::<Vec<_>>(), " ")
}
