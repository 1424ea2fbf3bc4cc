//! Walks a PowerShell script. Only [`walk`] and [`walk_file`] are visible outside.
//!
//! A value is a list of [`objects`]. What a statement puts out is collected in the [`Session`], until a pipe, an
//! assignment or the end of the script takes it.

mod binding;
mod calls;
mod cmdlets;
mod control;
mod dotnet;
mod expressions;
mod filters;
mod members;
mod objects;
mod operators;
mod paths;
mod statements;
mod syntax;
mod variables;

use std::rc::Rc;

use self::binding::Given;
use self::objects::Table;
use self::syntax::tree::Block;
use super::state::options::Options;
use super::state::{Completion, Shell};
use super::value::{Flow, Value, merge};

/// What the walk keeps for the length of a line.
#[derive(Default)]
pub struct Session {
    grammar: syntax::Grammar,
    tables: Vec<Rc<Table>>,
    scripts: Vec<Rc<Block>>,
    /// Counts the values that may be more than they will be. A condition that leaves it as it was is decided.
    guesses: usize,
    /// Levels of the expressions that are being worked out.
    depth: usize,
    process: Process,
}

/// What belongs to one run of PowerShell.
#[derive(Default)]
struct Process {
    output: Vec<Value>,
    /// The sources of what goes straight to the terminal.
    printed: Flow,
    /// For each function that is running, what its own variables hide.
    frames: Vec<variables::Frame>,
    /// The folder that it started in. `Set-Location` does not change it, and .NET's relative paths start there.
    folder: String,
    /// After a `trap`, the script may go on past a `throw`.
    has_trap: bool,
}

fn session<'s>(shell: &'s mut Shell) -> &'s mut Session {
    &mut shell.parsers.powershell
}

/// Walks the commands of a new PowerShell.
pub fn walk(shell: &mut Shell, text: &str) -> Completion {
    start(shell, |shell| {
        let block = parse(shell, text);
        calls::invoke(shell, &block, calls::Invocation::default())
    })
}

/// Walks a script file in a new PowerShell.
pub fn walk_file(shell: &mut Shell, text: &str, path: &Value, arguments: &[Value]) -> Completion {
    start(shell, |shell| {
        let (block, given) = (parse(shell, text), arguments.iter().map(Given::from_word).collect());
        calls::invoke(shell, &block, calls::Invocation { given, file: Some(path.clone()), ..Default::default() })
    })
}

fn start(shell: &mut Shell, walk: impl FnOnce(&mut Shell) -> Completion) -> Completion {
    shell.scope.options = Options::of("powershell");
    let process = Process { folder: shell.scope.cwd().to_owned(), ..Process::default() };
    let outer = std::mem::replace(&mut session(shell).process, process);
    let completion = walk(shell);
    let Process { output, printed, .. } = std::mem::replace(&mut session(shell).process, outer);
    let mut output = objects::lines(shell, &output);
    if !printed.is_empty() {
        output.push(&Value::unknown(Flow::new()));
        merge(&mut output.flow, &printed);
    }
    Completion { output, ..completion }
}

fn parse(shell: &mut Shell, text: &str) -> Rc<Block> {
    if !shell.recorder.spend(text.len()) {
        return Rc::default();
    }
    let depth = shell.control.depth;
    let parsed = syntax::parse(text, &mut session(shell).grammar, depth);
    if parsed.is_cut {
        shell.recorder.exceed("it is nested too deeply or has too many words");
    } else if parsed.is_broken {
        unparsed(shell, text);
    }
    Rc::new(parsed.block)
}

fn unparsed(shell: &mut Shell, text: &str) -> Value {
    let text = Value { text: text.replace('\\', "/"), flow: shell.control.hole_flow.clone() };
    Value::unknown(shell.opaque_text("syntax", "it does not parse as PowerShell", &text))
}

/// Notes that a value may be more than it will be: an item may be filtered out, or a branch not be taken.
fn guess(shell: &mut Shell) {
    session(shell).guesses += 1;
}

/// What `work` gives, and whether that involved a [`guess`].
fn watching<T>(shell: &mut Shell, work: impl FnOnce(&mut Shell) -> T) -> (T, bool) {
    let before = session(shell).guesses;
    let result = work(shell);
    (result, session(shell).guesses != before)
}

fn emit(shell: &mut Shell, values: Vec<Value>) {
    if shell.recorder.spend(values.iter().map(Value::size).sum()) {
        session(shell).process.output.extend(objects::items(values));
    }
}

/// What `walk` puts out, and how it ends.
fn capture(shell: &mut Shell, walk: impl FnOnce(&mut Shell) -> Completion) -> (Vec<Value>, Completion) {
    let outer = std::mem::take(&mut session(shell).process.output);
    let completion = walk(shell);
    (std::mem::replace(&mut session(shell).process.output, outer), completion)
}
