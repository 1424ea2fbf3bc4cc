//! Follows blocks, pipelines and redirections.

use super::expressions::{text, value};
use super::syntax::tree::{Block, Expr, Leave, Redirect, Statement};
use super::{calls, capture, control, emit, guess, objects, paths, session, variables};
use crate::shell::state::files::Write;
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{Value, among_any_case};

/// Readings of one statement. Past that, a variable with several values is the list of them all.
const READINGS: usize = 32;

pub fn block(shell: &mut Shell, block: &Block) -> Completion {
    let mut completion = Completion::default();
    for each in &block.statements {
        completion = statement(shell, each);
        shell.settle_folder(variables::prefers(shell, "$erroractionpreference", "stop"));
        if completion.leaves {
            break;
        }
    }
    completion
}

/// The variables of a statement that may have several values.
pub fn undecided(shell: &Shell, statement: &Statement) -> Vec<String> {
    let (mut names, mut readings) = (Vec::new(), 1);
    for name in statement.variables.iter().map(|variable| variables::key(shell, variable)) {
        let count = shell.scope.variable(&name).map_or(1, |variable| variable.alternatives.len());
        if count > 1 && readings * count <= READINGS && !names.contains(&name) {
            readings *= count;
            names.push(name);
        }
    }
    names
}

fn statement(shell: &mut Shell, statement: &Statement) -> Completion {
    if !(shell.recorder.step() && shell.recorder.spend(statement.variables.len() * shell.scope.size() / 32)) {
        return Completion { leaves: true, ..Completion::default() };
    }
    let names = undecided(shell, statement);
    let mut readings = 0;
    let completion = shell.for_each_value(&names.iter().map(String::as_str).collect::<Vec<_>>(), &mut |shell| {
        readings += 1;
        run(shell, &statement.expr)
    });
    if readings > 1 {
        guess(shell);
    }
    completion
}

/// Walks an expression as a statement, which puts out its value.
pub fn run(shell: &mut Shell, expr: &Expr) -> Completion {
    match expr {
        Expr::Command(_) | Expr::Redirected(..) => stage(shell, expr, None),
        Expr::Pipeline(stages) => pipeline(shell, stages),
        Expr::Chain(first, links) => chain(shell, first, links),
        Expr::Group(inner) => shell.nested(|shell| block(shell, inner)),
        Expr::If(branches, otherwise) => control::branches(shell, branches, otherwise),
        Expr::Switch(subject, clauses) => control::switch(shell, subject, clauses),
        Expr::ForEach { variable, items, body } => control::for_each(shell, variable, items, body),
        Expr::While(condition, body) => control::repeat(shell, condition, body),
        Expr::Try { body, handlers, finally } => control::attempt(shell, body, handlers, finally),
        Expr::Process(body) => calls::process_input(shell, body),
        Expr::Leave(how, result) => leave(shell, *how, result),
        Expr::Trap(body) => {
            session(shell).process.has_trap = true;
            shell.perhaps(|shell| run(shell, body));
            Completion::default()
        }
        Expr::Function(name, body) => {
            let script = objects::script(shell, body);
            variables::set(shell, &format!("$function:{name}"), vec![script], shell.control.conditional);
            Completion::default()
        }
        _ => {
            let values = value(shell, expr);
            if !matches!(expr, Expr::Assign { .. }) {
                emit(shell, values);
            }
            Completion::default()
        }
    }
}

fn pipeline(shell: &mut Shell, stages: &[Expr]) -> Completion {
    let (mut input, mut completion) = (None, Completion::default());
    for each in stages {
        let (output, ended) = capture(shell, |shell| stage(shell, each, input.take()));
        (input, completion) = (Some(output), ended);
    }
    emit(shell, input.unwrap_or_default());
    completion
}

fn stage(shell: &mut Shell, expr: &Expr, input: Option<Vec<Value>>) -> Completion {
    match expr {
        Expr::Command(command) => calls::command(shell, command, input),
        Expr::Redirected(inner, redirects) => redirected(shell, inner, redirects, input),
        _ => run(shell, expr),
    }
}

fn redirected(shell: &mut Shell, expr: &Expr, redirects: &[Redirect], input: Option<Vec<Value>>) -> Completion {
    // The files are opened before the command can change the folder.
    let mut files = Vec::new();
    for redirect in redirects {
        let path = Some(text(shell, &redirect.path)).filter(|path| !among_any_case(&path.text, "nul con /dev/null"));
        let paths = paths::files(shell, path.as_slice(), false);
        files.push(paths.iter().map(|path| path.with(shell.absolute(&path.text))).collect::<Vec<_>>());
    }
    let (first_command, first_effect) = (shell.recorder.commands.len(), shell.recorder.effects.len());
    let (mut output, completion) = capture(shell, |shell| stage(shell, expr, input));
    for (redirect, paths) in redirects.iter().zip(files) {
        let content = match redirect.takes_output {
            true => objects::lines(shell, &std::mem::take(&mut output)),
            false => Value::unknown(Vec::new()),
        };
        let how = if redirect.appends { Write::Append } else { Write::Replace };
        for path in &paths {
            if first_command == shell.recorder.commands.len() {
                // An expression is no command, and PowerShell hands its value to this one.
                let outer = shell.recorder.current;
                shell.run_builtin(&[Value::new("Out-File"), path.clone()], |run| run.shell.write(path, &content, how));
                shell.recorder.current = outer;
            } else {
                shell.write(path, &content, how);
            }
        }
    }
    let command = u32::try_from(first_command).ok().filter(|_| first_command < shell.recorder.commands.len());
    shell.recorder.assign_to_command(first_effect, command);
    emit(shell, output);
    completion
}

fn chain(shell: &mut Shell, first: &Expr, links: &[(bool, Expr)]) -> Completion {
    let mut left = run(shell, first);
    for (on_success, pipeline) in links {
        guess(shell);
        if *on_success {
            let mark = shell.control.requires.len();
            shell.control.requires.extend(&left.succeeded);
            let right = run(shell, pipeline);
            left.succeeded = shell.control.requires.split_off(mark.min(shell.control.requires.len()));
            left.succeeded.extend(right.succeeded);
        } else {
            let cwd_if_cd_fails = shell.control.cwd_if_cd_fails.take();
            let succeeded = std::mem::take(&mut left.succeeded);
            if shell.perhaps(|shell| run(shell, pipeline)).leaves {
                shell.control.requires.extend(succeeded);
            } else {
                shell.control.cwd_if_cd_fails = cwd_if_cd_fails;
            }
        }
    }
    left
}

fn leave(shell: &mut Shell, how: Leave, result: &Expr) -> Completion {
    if how == Leave::Return {
        return Completion { leaves: true, ..run(shell, result) };
    }
    let code = value(shell, result);
    match how {
        Leave::Throw => {
            let is_silenced = shell.scope.variable("$erroractionpreference").is_some()
                && !variables::prefers(shell, "$erroractionpreference", "stop continue");
            let leaves = !(is_silenced || session(shell).process.has_trap);
            Completion { leaves, fails: true, ..Completion::default() }
        }
        Leave::Exit if control::names_status(result) => {
            Completion { leaves: true, succeeded: shell.control.status.succeeded.clone(), ..Completion::default() }
        }
        Leave::Exit => {
            let fails = code.iter().any(|code| code.text.parse::<i64>().is_ok_and(|code| code != 0));
            if !fails {
                shell.control.at_exit = Some(Vec::new());
            }
            Completion { leaves: true, fails, ..Completion::default() }
        }
        _ => Completion { leaves: true, ..Completion::default() },
    }
}
