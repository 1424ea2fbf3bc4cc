//! The shell's own commands for folders, options and the flow of control.

use std::rc::Rc;

use crate::call::Node;
use crate::shell::place::Last;
use crate::shell::scope::{ARGUMENTS, CWD};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

/// The variable that holds the folders of `pushd`.
const STACK: &str = "DIRSTACK";

pub const PROGRAMS: &[Program] = &[
    program(
        ": true wait sleep usleep hash ulimit umask disown unalias setopt unsetopt zmodload autoload \
             emulate sync complete",
    )
    .silent(),
    program("type help jobs times dirs history fg bg compgen"),
    program("alias").custom(alias),
    program("false").silent().custom(|run| run.outcome.fails = true),
    program("test [ [[ let").silent().custom(test),
    program("cd chdir pushd").silent().custom(change_folder),
    program("popd").silent().custom(pop_folder),
    program("pwd").custom(print_folder),
    program("exit return logout").silent().custom(exit),
    program("break continue").silent().custom(|run| run.outcome.leaves = true),
    program("set").silent().custom(set),
    program("shopt")
        .silent()
        .custom(|run| run.shell.scope.dotglob |= run.has("-s") && run.words.iter().any(|word| word.text == "dotglob")),
    program("trap").silent().ordered().custom(trap),
];

fn change_folder(run: &mut Run) {
    let folder = match run.args.operands.first() {
        None => run.shell.variable("HOME"),
        Some(folder) if folder.text == "-" => run.shell.variable("OLDPWD"),
        Some(folder) => folder.clone(),
    };
    let before = Value::new(run.shell.scope.cwd());
    if run.name == "pushd" {
        let stack = run.shell.scope.items(STACK).unwrap_or_default();
        run.shell.record.spend(stack.iter().map(Value::size).sum());
        run.shell.scope.set_items(STACK, stack.iter().cloned().chain([before.clone()]).collect());
    }
    let mut after = run.shell.logical(&folder.text);
    if let Some(place) = run.shell.place(if run.has("-P") { &folder.text } else { &after }, Last::Followed) {
        if matches!(place.node, Node::Missing | Node::File) {
            run.shell.control.stranded_in = Some(before.text.clone());
        }
        after = place.exact().filter(|_| run.has("-P")).map_or(after, str::to_owned);
    }
    run.shell.scope.set("OLDPWD", before);
    run.shell.scope.set(CWD, Value::new(after));
}

fn pop_folder(run: &mut Run) {
    if let Some((last, rest)) = run.shell.scope.items(STACK).unwrap_or_default().split_last() {
        run.shell.scope.set(CWD, last.clone());
        run.shell.scope.set_items(STACK, rest.into());
    }
}

fn print_folder(run: &mut Run) {
    let physical = run.has("-P").then(|| run.shell.place(".", Last::Followed)).flatten();
    let folder = physical.as_ref().and_then(|place| place.exact()).unwrap_or(run.shell.scope.cwd());
    run.print(format!("{folder}\n"));
}

fn test(run: &mut Run) {
    run.outcome.asks = true;
    // `[ $? -eq 0 ]`
    if let [status, equals, zero, end @ ..] = run.words
        && among(&equals.text, "-eq = ==")
        && zero.text == "0"
        && end.len() <= 1
    {
        run.outcome.succeeded.extend(run.shell.status_in(&status.text).unwrap_or_default().0);
    }
}

/// An alias is taken for a function.
fn alias(run: &mut Run) {
    for definition in run.args.rest(0) {
        if let Some((name, text)) = definition.text.split_once('=') {
            run.within(|shell| shell.script(&format!("{name}() {{ command {text} \"$@\"\n}}")));
        }
    }
}

fn exit(run: &mut Run) {
    let (succeeded, fails) = match run.words.first() {
        None => run.shell.control.status.clone(),
        Some(code) => run
            .shell
            .status_in(&code.text)
            .unwrap_or((Vec::new(), code.text.parse::<i64>().is_ok_and(|code| code % 256 != 0))),
    };
    let affordable = run.shell.record.spend(run.shell.control.requires.len().pow(2) / 16);
    let control = &mut run.shell.control;
    if !fails && affordable {
        run.outcome.succeeded.extend(&succeeded);
        let mut shown = [control.requires.as_slice(), &run.outcome.succeeded].concat();
        shown.retain(|command| control.at_exit.as_ref().is_none_or(|earlier| earlier.contains(command)));
        control.at_exit = Some(shown);
    }
    (run.outcome.leaves, run.outcome.fails) = (true, fails);
}

fn set(run: &mut Run) {
    if run.words.is_empty() {
        run.read_environment("*");
        run.output = None;
    }
    let arguments = set_options(run, run.words);
    if !arguments.is_empty() || run.args.dashes.is_some() {
        run.shell.scope.set_items(ARGUMENTS, arguments.into());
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
        if (short && word.text.contains('e')) || name == "errexit" {
            run.shell.scope.errexit = on;
        }
        if name == "pipefail" {
            run.shell.scope.pipefail = on;
        }
        run.shell.scope.dotglob |= name == "dotglob";
    }
    words
}

fn trap(run: &mut Run) {
    if let [script, _, ..] = run.args.operands.as_slice()
        && script.text != "-"
    {
        run.shell.control.traps.push(Rc::new(script.clone()));
    }
}
