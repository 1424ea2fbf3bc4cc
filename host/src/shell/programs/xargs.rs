//! Programs that run a command on the items of their input.

use super::variables::listed_input;
use crate::shell::state::{Completion, Shell};
use crate::shell::table::Role::Read;
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{Value, is_known};

pub const PROGRAMS: &[Program] = &[
    gnu("xargs gxargs")
        .valued("-I -J -n --max-args -P --max-procs -L -s --max-chars -d --delimiter -E -a --arg-file -R -S")
        .switches("-0 --null -o --open-tty -p --interactive -r -t -x --exit --replace --eof")
        .joined("-i -l -e")
        .options_first()
        .custom(xargs),
    program("parallel")
        .valued("-j --jobs -n -N -I")
        .options(&[("-a --arg-file", Read)])
        .dry("--dry-run")
        .options_first()
        .custom(parallel),
];

/// `argv` with `item` in place of each `mark`.
pub fn replaced(run: &mut Run, argv: &[Value], mark: &str, item: &Value) -> Vec<Value> {
    with_item(run.shell, argv, mark, item)
}

fn with_item(shell: &mut Shell, argv: &[Value], mark: &str, item: &Value) -> Vec<Value> {
    let mut replace = |word: &Value| {
        let count = if mark.is_empty() { 0 } else { word.text.matches(mark).count() };
        if count == 0 || !shell.recorder.spend(count * item.size()) {
            return word.clone();
        }
        Value::join([&word.with(word.text.replace(mark, &item.text)), &item.with("")], "")
    };
    argv.iter().map(&mut replace).collect()
}

fn xargs(run: &mut Run) {
    let argv = run.args.rest(0);
    if argv.is_empty() {
        return super::text::pass_some_lines(run);
    }
    let from_file = run.args.value("-a --arg-file").map(|file| run.read(&file, false));
    let outer = from_file.map(|list| run.shell.stdin.replace(list));
    let input = listed_input(run);
    let mark = run.args.value("-I -J -i --replace").map(|mark| mark.text).filter(|mark| !mark.is_empty());
    let mark = mark.or_else(|| run.has("-i --replace").then(|| "{}".into()));
    let by_line = mark.is_some() || run.has("-0 --null -d --delimiter");
    let items: Vec<String> = match shlex::split(&input.text).filter(|_| !by_line && is_known(&input.text)) {
        Some(items) => items,
        None => input
            .text
            .split(|c: char| c == '\n' || (!by_line && c.is_whitespace()))
            .filter(|item| !item.is_empty())
            .map(Into::into)
            .collect(),
    };
    if run.shell.recorder.spend(items.len() * input.with("").size()) {
        run.drop_own_command();
        let one_each = run.args.value("-n --max-args -L").is_some_and(|count| count.text == "1");
        run_each(run, &argv, items.iter().map(|item| input.with(item)).collect(), mark.as_deref(), one_each);
    }
    if let Some(outer) = outer {
        run.shell.stdin = outer;
    }
}

fn run_each(run: &mut Run, argv: &[Value], items: Vec<Value>, mark: Option<&str>, one_each: bool) {
    let (stdin, mut output) = (run.shell.stdin.take(), Value::default());
    if mark.is_none() && (!one_each || items.is_empty()) {
        let argv = [argv, &run.shell.shortened(items)].concat();
        output = run.start(|shell| shell.run(&argv)).output;
    } else {
        let each = run.start(|shell| {
            shell.for_each_item(items, |shell, _, item| {
                let argv = mark.map_or_else(
                    || [argv, std::slice::from_ref(&item)].concat(),
                    |mark| with_item(shell, argv, mark, &item),
                );
                output.push(&shell.process(|shell| shell.run(&argv)).output);
            });
            Completion { output: std::mem::take(&mut output), ..Completion::default() }
        });
        output = each.output;
    }
    run.shell.stdin = stdin;
    run.output = Some(output);
}

fn parallel(run: &mut Run) {
    let operands = run.args.rest(0);
    let mut parts = operands.split(|word| word.text == ":::");
    let (command, mut items) =
        (Value::join(parts.next().unwrap_or_default(), " "), parts.flatten().cloned().collect::<Vec<_>>());
    if items.is_empty() {
        let input = listed_input(run);
        if !run.shell.recorder.spend(input.text.lines().count() * input.with("").size()) {
            return;
        }
        items = input.text.lines().map(|line| input.with(line)).collect();
    }
    let script = if command.text.contains("{}") { command } else { command.with(format!("{} {{}}", command.text)) };
    run_each(run, &[Value::new("sh"), Value::new("-c"), script], items, Some("{}"), true);
}
