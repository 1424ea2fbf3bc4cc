//! The shell's own commands for folders, options and the flow of control.

use std::rc::Rc;

use crate::model::{Dialect, Node};
use crate::shell::state::ExitStatus;
use crate::shell::state::options::Options;
use crate::shell::state::place::Last;
use crate::shell::state::scope::{ARGUMENTS, CWD};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{HOLE, Value, among};

/// The variable that holds the folders of `pushd`.
const STACK: &str = "DIRSTACK";

pub const PROGRAMS: &[Program] = &[
    program(": true wait sleep usleep ulimit umask disown unalias zmodload autoload sync complete rehash").silent(),
    program("type help jobs times dirs history fg bg whence"),
    program("hash").silent().custom(|run| not_followed_with(run, "-p -d")),
    program("compgen").custom(|run| not_followed_with(run, "-C -F")),
    program("alias").custom(alias),
    program("false").silent().custom(|run| run.completion.fails = true),
    program("test [ [[ let").silent().custom(test),
    program("cd chdir pushd").silent().custom(change_folder),
    program("popd").silent().custom(pop_folder),
    program("pwd").custom(print_folder),
    program("exit return logout").silent().custom(exit),
    program("break continue").silent().custom(|run| run.completion.leaves = true),
    program("set").silent().custom(set),
    program("shopt").silent().custom(|run| {
        if run.has("-s -u") {
            set_named_options(run, run.has("-s"));
        }
    }),
    program("setopt unsetopt").silent().custom(|run| set_named_options(run, run.name == "setopt")),
    program("emulate").valued("-c -o").silent().custom(emulate),
    program("trap").silent().options_first().custom(trap),
];

/// These options change which program or folder a later word names.
fn not_followed_with(run: &mut Run, options: &str) {
    if run.has(options) {
        not_followed(run);
    }
}

pub fn not_followed(run: &mut Run) {
    run.opaque("dynamic", &format!("what this `{}` changes in the shell is not followed", run.name), run.words);
}

/// Whether a word such as `+2` chooses a folder by its place on the stack.
fn names_stack_entry(run: &Run) -> bool {
    run.words.iter().any(|word| word.text.strip_prefix(['+', '-']).is_some_and(|place| place.parse::<u8>().is_ok()))
}

fn change_folder(run: &mut Run) {
    let before = Value::new(run.shell.scope.cwd());
    let mut stack = run.shell.scope.items(STACK).filter(|_| run.name == "pushd").unwrap_or_default().to_vec();
    let folder = match run.args.rest(0).as_slice() {
        _ if names_stack_entry(run) => {
            not_followed(run);
            Value::unknown(Vec::new())
        }
        [] if run.name == "pushd" && !stack.is_empty() => stack.pop().unwrap_or_default(),
        [] if run.name == "pushd" && !run.shell.scope.options.zsh => before.clone(),
        [] => run.shell.variable("HOME"),
        [old, new] if run.shell.scope.options.zsh => new.with(before.text.replacen(&old.text, &new.text, 1)),
        [folder, ..] if folder.text == "-" => run.shell.variable("OLDPWD"),
        [folder, ..] => on_cdpath(run, folder).unwrap_or_else(|| folder.clone()),
    };
    if run.name == "pushd" {
        run.shell.recorder.spend(stack.iter().map(Value::size).sum());
        run.shell.scope.set_items(STACK, stack.into_iter().chain([before.clone()]).collect());
    }
    let physical = run.has("-P") || (run.shell.scope.options.physical && !run.has("-L"));
    let mut after = run.shell.logical(&folder.text);
    if let Some(place) = run.shell.place(if physical { &folder.text } else { &after }, Last::Followed) {
        if matches!(place.node, Node::Missing | Node::File) {
            run.shell.control.cwd_if_cd_fails = Some(before.text.clone());
        }
        after = place.exact().filter(|_| physical).map_or(after, str::to_owned);
    }
    run.shell.scope.set("OLDPWD", before);
    run.shell.scope.set(CWD, Value::new(after));
}

/// The folder of this name in the first entry of `CDPATH` that may have one.
fn on_cdpath(run: &mut Run, folder: &Value) -> Option<Value> {
    if among(folder.text.split('/').next()?, " . ..") || folder.text.starts_with(HOLE) {
        return None;
    }
    let shell = &mut *run.shell;
    let as_array = shell.scope.items("cdpath").filter(|_| shell.scope.options.zsh);
    let list = as_array.map(|items| Value::join(items.iter(), ":")).or_else(|| shell.scope.value("CDPATH"));
    let list = list.map(|list| list.text).or_else(|| shell.disk.variable("CDPATH").filter(|_| shell.sees_disk()))?;
    // zsh looks in the working folder first, unless the list gives that a place.
    let first = (shell.scope.options.zsh && !list.split(':').any(|entry| entry == ".")).then_some(".");
    first.into_iter().chain(list.split(':')).find_map(|entry| {
        let path = folder.with(shell.with_home(entry)).child(&folder.text);
        matches!(shell.place(&path.text, Last::Followed)?.node, Node::Folder | Node::Unknown).then_some(path)
    })
}

fn pop_folder(run: &mut Run) {
    if names_stack_entry(run) {
        not_followed(run);
        run.shell.scope.set(CWD, Value::unknown(Vec::new()));
    } else if let Some((last, rest)) = run.shell.scope.items(STACK).unwrap_or_default().split_last() {
        if !run.has("-n") {
            run.shell.scope.set(CWD, last.clone());
        }
        run.shell.scope.set_items(STACK, rest.into());
    }
}

fn print_folder(run: &mut Run) {
    let physical = run.has("-P").then(|| run.shell.place(".", Last::Followed)).flatten();
    let folder = physical.as_ref().and_then(|place| place.exact()).unwrap_or(run.shell.scope.cwd());
    run.print(format!("{folder}\n"));
}

fn test(run: &mut Run) {
    run.completion.asks = true;
    if run.name == "let" {
        run.words.iter().for_each(|sum| run.shell.calculate(&sum.text));
    }
    // `[ $? -eq 0 ]`
    if let [status, equals, zero, end @ ..] = run.words
        && among(&equals.text, "-eq = ==")
        && zero.text == "0"
        && end.len() <= 1
    {
        run.completion.succeeded.extend(run.shell.status_in(&status.text).unwrap_or_default().succeeded);
    }
}

/// An alias is taken for a function.
fn alias(run: &mut Run) {
    not_followed_with(run, "-g -s");
    for definition in run.args.rest(0) {
        if let Some((name, text)) = definition.text.split_once('=') {
            run.within(|shell| shell.script(Dialect::Posix, &format!("{name}() {{ command {text} \"$@\"\n}}")));
        }
    }
}

fn exit(run: &mut Run) {
    let ExitStatus { succeeded, fails } = match run.words.first() {
        None => run.shell.control.status.clone(),
        Some(code) => run.shell.status_in(&code.text).unwrap_or(ExitStatus {
            succeeded: Vec::new(),
            fails: code.text.parse::<i64>().is_ok_and(|code| code % 256 != 0),
        }),
    };
    let affordable = run.shell.recorder.spend(run.shell.control.requires.len().pow(2) / 16);
    let control = &mut run.shell.control;
    if !fails && affordable {
        run.completion.succeeded.extend(&succeeded);
        let mut shown = [control.requires.as_slice(), &run.completion.succeeded].concat();
        shown.retain(|command| control.at_exit.as_ref().is_none_or(|earlier| earlier.contains(command)));
        control.at_exit = Some(shown);
    }
    (run.completion.leaves, run.completion.fails) = (true, fails);
}

fn set(run: &mut Run) {
    if run.words.is_empty() {
        run.read_environment("*");
        run.output = None;
    }
    if let [option, name, items @ ..] = run.words
        && option.text == "-A"
    {
        return run.shell.scope.set_array(&name.text, items.into(), None);
    }
    let arguments = set_options(run, run.words);
    if !arguments.is_empty() || run.args.dashes.is_some() {
        run.shell.scope.set_items(ARGUMENTS, arguments.into());
    }
}

fn set_named_options(run: &mut Run, on: bool) {
    run.args.rest(0).iter().for_each(|name| set_option(run, &name.text, on));
}

fn set_option(run: &mut Run, name: &str, on: bool) {
    if !run.shell.scope.options.set(name, on) {
        run.opaque("dynamic", &format!("the shell option `{name}` is not followed"), &[]);
    }
}

/// zsh takes on the ways of another shell, and keeps its own syntax.
fn emulate(run: &mut Run) {
    let outer = run.shell.scope.options;
    if !run.args.operands.is_empty() {
        run.shell.scope.options = Options { zsh: outer.zsh, lastpipe: outer.lastpipe, ..Options::of(run.args.word(0)) };
    }
    run.args.values("-o").iter().for_each(|name| set_option(run, &name.text, true));
    if let Some(script) = run.args.value("-c") {
        run.within(|shell| shell.evaluate(Dialect::Posix, &script));
        run.shell.scope.options = outer;
    }
}

/// Applies the options that `set` and `sh` share, and gives the words after them.
pub fn set_options<'w>(run: &mut Run, mut words: &'w [Value]) -> &'w [Value] {
    while let Some((word, rest)) = words.split_first().filter(|(word, _)| word.text.starts_with(['-', '+'])) {
        words = rest;
        if among(&word.text, "- --") {
            break;
        }
        let (on, short) = (word.text.starts_with('-'), !word.text.starts_with("--"));
        let takes_name = (short && word.text.contains(['o', 'O'])) || among(&word.text, "--rcfile --init-file");
        let name = if takes_name { words.split_off_first().map_or("", |name| &name.text) } else { "" };
        let letters = [
            ('e', "errexit"),
            ('u', "nounset"),
            ('a', "allexport"),
            ('P', "physical"),
            ('k', "keyword"),
            ('x', "xtrace"),
            ('v', "verbose"),
        ];
        let by_letter = letters.into_iter().filter(|(letter, _)| short && word.text.contains(*letter));
        for name in by_letter.map(|(_, name)| name).chain([name].into_iter().filter(|name| short && !name.is_empty())) {
            set_option(run, name, on);
        }
    }
    words
}

fn trap(run: &mut Run) {
    if let [script, _, ..] = run.args.operands.as_slice()
        && script.text != "-"
    {
        let script = script.clone();
        run.shell.control.traps.push(Rc::new(move |shell| shell.evaluate(Dialect::Posix, &script)));
    }
}
