//! The commands that set, read and print variables.

use super::builtins::not_followed;
use crate::shell::state::scope::ARGUMENTS;
use crate::shell::table::{Program, Role, Run, gnu, program};
use crate::shell::value::{UNKNOWN, Value, is_known, is_name};

pub const PROGRAMS: &[Program] = &[
    program("export declare typeset local readonly integer").silent().custom(declare),
    program("unset").silent().custom(unset),
    program("shift").silent().custom(shift),
    program("read").valued("-a -d -i -n -N -p -t -u").silent().custom(read),
    program("mapfile readarray").valued("-d -n -O -s -u -C -c").silent().custom(read_lines),
    program("getopts").silent().options_first().custom(getopts),
    program("printenv").custom(print_variables),
    gnu("env")
        .valued("-u --unset -S --split-string -P -a --argv0")
        .switches("-i --ignore-environment -0 --null -v")
        .options(&[("-C --chdir", Role::Folder)])
        .options_first()
        .custom(env),
];

/// Assignments in so many words were made when they were expanded.
fn declare(run: &mut Run) {
    if run.args.operands.is_empty() && !run.has("-f -F") {
        run.read_environment("*");
        run.output = None;
    }
    for word in run.args.rest(0) {
        match word.text.split_once('=') {
            Some((name, value)) if is_name(name) && run.shell.scope.variable(name).is_none() => {
                run.shell.scope.export(name, word.with(value));
            }
            None if run.has("-p") => run.output = Some(run.shell.variable(&word.text).with(UNKNOWN)),
            None if run.name == "export" => {
                run.shell
                    .scope
                    .value(&word.text)
                    .into_iter()
                    .for_each(|value| run.shell.scope.export(&word.text, value));
            }
            _ => {}
        }
    }
}

fn unset(run: &mut Run) {
    for name in run.args.rest(0).iter().filter(|name| is_name(&name.text)) {
        if run.has("-f") {
            std::rc::Rc::make_mut(&mut run.shell.scope.functions).remove(name.text.as_str());
        } else {
            if run.has("-n") {
                run.shell.scope.restore(&name.text, None);
            }
            run.shell.scope.set_items(&name.text, [].into());
        }
    }
}

fn shift(run: &mut Run) {
    if let Some(arguments) =
        run.shell.scope.items(ARGUMENTS).filter(|all| all.last().is_none_or(|last| last.text != UNKNOWN))
    {
        run.shell.recorder.spend(arguments.iter().map(Value::size).sum());
        run.shell
            .scope
            .set_items(ARGUMENTS, arguments.iter().skip(run.args.word(0).parse().unwrap_or(1)).cloned().collect());
    }
}

/// The standard input, with what a list on the disk holds.
pub fn listed_input(run: &mut Run) -> Value {
    let input = run.shell.stdin.clone().unwrap_or_else(|| Value::unknown(Vec::new())).candidates();
    run.shell.load_start(&input)
}

fn read(run: &mut Run) {
    let input = listed_input(run);
    // The analysis writes a NUL as a line break.
    let end = run.args.value("-d").and_then(|end| end.known()?.chars().next()).unwrap_or('\n');
    let (mut line, rest) = input.text.split_once(end).unwrap_or((&input.text, ""));
    if let Some(stdin) = &mut run.shell.stdin {
        stdin.text = if rest.is_empty() && !is_known(line) { line.into() } else { rest.into() };
    }
    let separators = run.shell.separators();
    let separates = |c: char| separators.contains(c);
    if let Some(array) = run.args.value("-a").or_else(|| run.args.operands.first().filter(|_| run.has("-A")).cloned()) {
        let items = line.split(separates).filter(|item| !item.is_empty());
        if run.shell.recorder.spend(items.clone().count() * input.with("").size()) {
            run.shell.scope.set_array(&array.text, items.map(|item| input.with(item)).collect(), None);
        }
        return;
    }
    let names = run.args.rest_or(0, "REPLY");
    for (position, name) in (1..).zip(&names) {
        line = line.trim_matches(|c: char| c.is_whitespace() && separates(c));
        let split = line.split_once(separates).filter(|_| position < names.len());
        let (field, rest) = split.unwrap_or((line, if is_known(line) { "" } else { UNKNOWN }));
        if is_name(&name.text) {
            run.shell.scope.set(&name.text, input.with(field));
        }
        line = rest;
    }
    run.completion.asks = true;
}

fn read_lines(run: &mut Run) {
    if run.has("-C -O -s") || run.args.value("-d").is_some_and(|end| !end.text.is_empty()) {
        not_followed(run);
    }
    let input = listed_input(run);
    let name = Some(run.args.word(0)).filter(|name| is_name(name)).unwrap_or("MAPFILE");
    if run.shell.recorder.spend(input.text.lines().count() * input.with("").size()) {
        run.shell.scope.set_array(name, input.text.lines().map(|line| input.with(line)).collect(), None);
    }
}

fn getopts(run: &mut Run) {
    for name in [run.args.word(1), "OPTARG"].into_iter().filter(|name| is_name(name)) {
        run.shell.scope.set(name, Value::unknown(Vec::new()));
    }
}

fn print_variables(run: &mut Run) {
    if run.args.operands.is_empty() {
        return run.read_environment("*");
    }
    let values: Vec<_> = run.args.rest(0).iter().map(|name| run.shell.variable(&name.text)).collect();
    let mut output = Value::join(&values, "\n");
    output.text.push('\n');
    run.output = Some(output);
}

fn env(run: &mut Run) {
    let operands = run.args.rest(usize::from(run.args.word(0) == "-"));
    if let Some(line) = run.args.value("-S --split-string") {
        let words = shlex::split(&line.text).unwrap_or_default();
        return run.wrap(&words.iter().map(|word| line.with(word)).chain(operands).collect::<Vec<_>>());
    }
    if operands.iter().all(|word| word.text.contains('=')) {
        return run.read_environment("*");
    }
    let outer = run.shell.scope.clone();
    run.args.values("-u --unset").iter().for_each(|name| run.shell.scope.set_items(&name.text, [].into()));
    run.wrap(&operands);
    run.shell.scope = outer;
}
