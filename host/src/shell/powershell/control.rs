//! Branches and loops. A branch is left out only if its condition is surely false.

use super::expressions::value;
use super::objects::Object;
use super::statements::run;
use super::syntax::tree::{Expr, Variable};
use super::{filters, guess, objects, paths, variables, watching};
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{UNKNOWN, Value, among};

/// Members of a listing that a loop takes one by one.
const SPELLED_MEMBERS: usize = 64;

/// Whether a condition holds, if that is known.
pub fn holds(shell: &mut Shell, condition: &Expr) -> Option<bool> {
    let (values, is_guess) = watching(shell, |shell| value(shell, condition));
    // One turn of a loop stands for others, in which the variables may differ.
    objects::truth(&values).filter(|_| !is_guess && !shell.control.repeats)
}

pub fn branches(shell: &mut Shell, branches: &[(Expr, Expr)], otherwise: &Expr) -> Completion {
    let (mut scopes, mut is_decided, mut last) = (Vec::new(), true, otherwise);
    let (mut all_leave, mut all_fail, mark) = (true, true, shell.control.requires.len());
    for (condition, body) in branches {
        let succeeded = shell.control.status.succeeded.clone();
        match holds(shell, condition) {
            Some(false) => continue,
            Some(true) => {
                last = body;
                break;
            }
            None => is_decided = false,
        }
        mark_tested(shell, condition);
        let on_success = tests_status(condition);
        let missing = missing_file(shell, condition);
        let completion = shell.branch(&mut scopes, |shell| {
            shell.control.requires.extend(succeeded.iter().filter(|_| on_success == Some(true)));
            shell.if_missing(missing, |shell| run(shell, body))
        });
        (all_leave, all_fail) = (all_leave && completion.leaves, all_fail && completion.fails);
        shell.control.requires.extend(succeeded.iter().filter(|_| on_success == Some(false)));
    }
    if is_decided {
        return run(shell, last);
    }
    guess(shell);
    let completion = shell.branch(&mut scopes, |shell| run(shell, last));
    shell.join(scopes);
    if !all_leave {
        shell.control.requires.truncate(mark);
    }
    let leaves = all_leave && completion.leaves;
    Completion { leaves, fails: leaves && all_fail && completion.fails, ..Completion::default() }
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(expr.bare(), Expr::Variable(Variable::Local(own) | Variable::Outer(own)) if own == name)
}

pub fn names_status(expr: &Expr) -> bool {
    is_named(expr, "$lastexitcode")
}

/// If a condition asks how the last program ended, whether it holds on success.
fn tests_status(condition: &Expr) -> Option<bool> {
    match condition.bare() {
        Expr::Unary(not, inner) if not == "-not" || not == "!" => tests_status(inner).map(|holds| !holds),
        Expr::Binary(operator, left, right)
            if names_status(left) && matches!(&**right, Expr::Text(zero) if zero == "0") =>
        {
            ["-eq", "-ne"].contains(&operator.as_str()).then(|| operator == "-eq")
        }
        status if names_status(status) => Some(false),
        status => is_named(status, "$?").then_some(true),
    }
}

/// The file in `-not (Test-Path FILE)`.
fn missing_file(shell: &mut Shell, condition: &Expr) -> Option<Value> {
    let Expr::Unary(not, test) = condition.bare() else { return None };
    let Expr::Command(command) = test.bare() else { return None };
    let is_test = matches!(&command.name, Expr::Text(name) if name.eq_ignore_ascii_case("Test-Path"));
    let [path] = command.values().collect::<Vec<_>>()[..] else { return None };
    let is_plain = is_test && among(not, "-not !") && filters::is_constant(path);
    let values = is_plain.then(|| value(shell, path))?;
    // Several values would come from branches, or make the result a list.
    paths::files(shell, &values, true).pop().filter(|_| values.len() == 1)
}

/// Notes the variables that a condition looks at as a whole.
fn mark_tested(shell: &mut Shell, condition: &Expr) {
    match condition.bare() {
        Expr::Variable(variable) => {
            let key = variables::key(shell, variable);
            let value = match (shell.scope.value(&key), variable) {
                (Some(value), _) => value,
                (None, Variable::Environment(_)) if shell.has_usual_value(&key) => return,
                (None, _) => variables::read(shell, variable).pop().unwrap_or_default(),
            };
            shell.mark_tested(&key, &value);
        }
        Expr::Unary(_, inner) => mark_tested(shell, inner),
        Expr::Binary(_, left, right) => [left, right].into_iter().for_each(|side| mark_tested(shell, side)),
        Expr::Call(_, _, arguments) => arguments.iter().for_each(|argument| mark_tested(shell, argument)),
        Expr::Command(command) => command.values().for_each(|argument| mark_tested(shell, argument)),
        _ => {}
    }
}

pub fn switch(shell: &mut Shell, subject: &Expr, clauses: &[(Expr, Expr)]) -> Completion {
    let (subjects, is_guess) = watching(shell, |shell| objects::items(value(shell, subject)));
    let is_certain = !is_guess && !shell.control.repeats;
    let is_word =
        |label: &str| label.chars().all(|c| c.is_alphabetic() || c == '-') && !label.eq_ignore_ascii_case("default");
    guess(shell);
    for_each_item(shell, if subjects.is_empty() { vec![Value::default()] } else { subjects }, true, |shell, subject| {
        let known = subject.known().filter(|_| is_certain).map(str::to_lowercase);
        variables::with_item(shell, subject, |shell| {
            for (label, body) in clauses {
                match (label, &known) {
                    // Under `-Regex`, a label need only be a part of the subject.
                    (Expr::Text(label), Some(known)) if is_word(label) && !known.contains(&label.to_lowercase()) => {
                        continue;
                    }
                    (Expr::Script(test), _) => _ = value(shell, &Expr::Group(test.clone())),
                    _ => _ = value(shell, label),
                }
                shell.perhaps(|shell| run(shell, body));
            }
        });
        Completion::default()
    })
}

pub fn for_each(shell: &mut Shell, variable: &Expr, items: &Expr, body: &Expr) -> Completion {
    let (items, is_guess) = watching(shell, |shell| objects::items(value(shell, items)));
    let before = is_guess.then(|| shell.scope.clone());
    for_each_item(shell, items, matches!(body, Expr::Group(block) if block.acts), |shell, item| {
        if let Expr::Variable(Variable::Local(name)) = variable {
            variables::set_local(shell, name, vec![item], false);
        }
        run(shell, body)
    });
    // There may have been no turn at all.
    shell.join([shell.scope.clone()].into_iter().chain(before).collect());
    Completion::default()
}

/// Takes a turn for each item. If the turn `acts`, a short listing is spelled out first.
pub fn for_each_item(
    shell: &mut Shell,
    items: Vec<Value>,
    acts: bool,
    mut turn: impl FnMut(&mut Shell, Value) -> Completion,
) -> Completion {
    let mut spelled = Vec::new();
    for item in items {
        let members = match objects::of(&item) {
            Object::Item(path) if acts && shell.recorder.load() < 10 => {
                shell.spelled_out(&item.with(path), SPELLED_MEMBERS)
            }
            _ => None,
        };
        match members.filter(|members| !members.is_empty()) {
            Some(members) => spelled.extend(members.iter().map(|member| objects::item(shell, member))),
            None => spelled.push(item),
        }
    }
    // Only plain paths are grouped when they are many.
    if spelled.len() > SPELLED_MEMBERS && spelled.iter().all(|item| matches!(objects::of(item), Object::Item(_))) {
        let paths = objects::texts(shell, &spelled);
        spelled = shell.shortened(paths).iter().map(|path| objects::item(shell, path)).collect();
    }
    let (mut scopes, mark) = (Vec::new(), shell.control.requires.len());
    shell.for_each_item(spelled, |shell, _, item| {
        let stands_for_many =
            matches!(objects::of(&item), Object::Text(text) | Object::Item(text) if text.contains('\0'));
        if repeating(shell, stands_for_many, |shell| turn(shell, item)).leaves {
            guess(shell);
            scopes.push(shell.scope.clone());
        }
        shell.control.requires.truncate(mark);
    });
    scopes.insert(0, shell.scope.clone());
    shell.join(scopes);
    Completion::default()
}

fn repeating(shell: &mut Shell, repeats: bool, walk: impl FnOnce(&mut Shell) -> Completion) -> Completion {
    let outer = shell.control.repeats;
    shell.control.repeats |= repeats;
    let completion = walk(shell);
    shell.control.repeats = outer;
    completion
}

/// Takes one turn in the place of all.
pub fn repeat(shell: &mut Shell, condition: &Expr, body: &Expr) -> Completion {
    guess(shell);
    repeating(shell, true, |shell| {
        value(shell, condition);
        shell.perhaps(|shell| run(shell, body))
    });
    Completion::default()
}

pub fn attempt(shell: &mut Shell, body: &Expr, handlers: &[Expr], finally: &Expr) -> Completion {
    let (before, mark) = (shell.scope.clone(), shell.control.requires.len());
    let mut completion = run(shell, body);
    if !handlers.is_empty() {
        guess(shell);
        shell.control.requires.truncate(mark);
        let mut scopes = vec![shell.scope.clone()];
        // A handler may start from any point of the body.
        shell.join(vec![shell.scope.clone(), before]);
        for handler in handlers {
            variables::with_item(shell, Value::new(UNKNOWN), |shell| {
                shell.branch(&mut scopes, |shell| run(shell, handler))
            });
        }
        shell.join(scopes);
        completion = Completion::default();
    }
    run(shell, finally);
    completion
}
