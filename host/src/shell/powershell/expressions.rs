//! Works out the value of an expression, as far as it is known.

use super::objects::{self, Object};
use super::syntax::tree::{Expr, Variable};
use super::{capture, dotnet, guess, members, operators, session, statements, unparsed, variables, watching};
use crate::shell::state::Shell;
use crate::shell::value::{NUMBER, Value, among, is_known};

/// Levels of expressions, through all the functions that they call.
const DEPTH: usize = 150;

pub fn value(shell: &mut Shell, expr: &Expr) -> Vec<Value> {
    if session(shell).depth >= DEPTH {
        shell.recorder.exceed("it is nested too deeply");
    }
    if session(shell).depth >= DEPTH || !shell.recorder.spend(size_of::<Expr>()) {
        return Vec::new();
    }
    session(shell).depth += 1;
    let values = work_out(shell, expr);
    session(shell).depth -= 1;
    values
}

pub fn text(shell: &mut Shell, expr: &Expr) -> Value {
    let values = value(shell, expr);
    objects::joined(shell, &values, " ")
}

fn work_out(shell: &mut Shell, expr: &Expr) -> Vec<Value> {
    match expr {
        Expr::Null => Vec::new(),
        Expr::Text(text) => {
            shell.recorder.spend(text.len());
            let flow = if is_known(text) { Vec::new() } else { shell.control.hole_flow.clone() };
            vec![Value { text: text.clone(), flow }]
        }
        Expr::Template(parts) => vec![Value::join(&parts.iter().map(|part| text(shell, part)).collect::<Vec<_>>(), "")],
        Expr::Variable(variable) => variables::read(shell, variable),
        Expr::Type(name) => vec![objects::type_named(name)],
        Expr::List(items) => objects::list(items.iter().flat_map(|item| value(shell, item)).collect()),
        Expr::Table(entries) => {
            let entries = entries.iter().map(|(key, entry)| (text(shell, key).text, value(shell, entry))).collect();
            vec![objects::table(shell, entries)]
        }
        Expr::Script(block) => vec![objects::script(shell, block)],
        Expr::Group(block) => match block.statements.as_slice() {
            [only] if statements::undecided(shell, only).is_empty() => value(shell, &only.expr),
            _ => capture(shell, |shell| statements::run(shell, expr)).0,
        },
        Expr::Member(target, name) => {
            let (target, name) = (value(shell, target), text(shell, name));
            members::property(shell, target, &name.text.to_lowercase())
        }
        Expr::Index(target, index) => {
            let (target, index) = (value(shell, target), text(shell, index));
            members::index(shell, target, &index)
        }
        Expr::Call(target, name, arguments) => call(shell, target, name, arguments),
        Expr::Cast(name, inner) => cast(shell, name, inner),
        Expr::Unary(operator, inner) => {
            let operand = value(shell, inner);
            operators::unary(shell, operator, operand)
        }
        Expr::Binary(operator, left, right) => {
            let (left, right) = (value(shell, left), value(shell, right));
            operators::binary(shell, operator, left, right)
        }
        Expr::Assign { target, operator, value } => assign(shell, target, operator, value),
        Expr::Unparsed(source, parts) => {
            guess(shell);
            let mut sources = vec![unparsed(shell, source)];
            shell.perhaps(|shell| {
                sources.extend(parts.iter().flat_map(|part| value(shell, part)));
                Default::default()
            });
            objects::unknown(&sources)
        }
        _ => capture(shell, |shell| statements::run(shell, expr)).0,
    }
}

fn call(shell: &mut Shell, target: &Expr, name: &Expr, arguments: &[Expr]) -> Vec<Value> {
    let (receiver, name) = (value(shell, target), text(shell, name));
    let arguments: Vec<_> = arguments.iter().map(|argument| value(shell, argument)).collect();
    let method = name.text.to_lowercase();
    if let Some(changed) = members::changed(shell, &receiver, &method, &arguments) {
        store(shell, target, changed, true, true);
        return Vec::new();
    }
    members::call(shell, receiver, &name.text, &arguments)
}

fn cast(shell: &mut Shell, name: &str, inner: &Expr) -> Vec<Value> {
    let values = value(shell, inner);
    match name {
        "void" => Vec::new(),
        "ref" => {
            store(shell, inner, objects::unknown(&values), true, false);
            values
        }
        "string" => vec![objects::joined(shell, &values, " ")],
        "bool" | "switch" => {
            objects::truth(&values).map_or_else(|| objects::unknown(&values), |holds| vec![objects::boolean(holds)])
        }
        "io.fileinfo" | "io.directoryinfo" => dotnet::construct(shell, name, &[values]),
        _ if among(name, "char char[] byte byte[]") => objects::unknown(&values),
        _ if name.ends_with("[]") || name == "array" || name.contains("list") => objects::list(values),
        _ => {
            guess(shell);
            values
        }
    }
}

fn assign(shell: &mut Shell, target: &Expr, operator: &str, source: &Expr) -> Vec<Value> {
    let (values, is_guess) = watching(shell, |shell| {
        let right = value(shell, source);
        if operator.is_empty() {
            return right;
        }
        // A variable that was never set starts out empty.
        let is_new = matches!(target, Expr::Variable(Variable::Local(name)) if shell.scope.variable(name).is_none());
        let left = if is_new { Vec::new() } else { value(shell, target) };
        operators::binary(shell, operator, left, right)
    });
    let is_guess = is_guess || shell.control.repeats;
    store(shell, target, values.clone(), is_guess, false);
    values
}

/// With `in_place`, the object itself has changed, and so has for the caller too.
fn store(shell: &mut Shell, target: &Expr, values: Vec<Value>, is_guess: bool, in_place: bool) {
    match target.bare() {
        Expr::Variable(Variable::Local(name)) if in_place => {
            variables::write(shell, &Variable::Outer(name.clone()), values, is_guess)
        }
        Expr::Variable(variable) => variables::write(shell, variable, values, is_guess),
        Expr::Cast(name, inner) => {
            let values = if name.ends_with("[]") || name == "array" { objects::list(values) } else { values };
            store(shell, inner, values, is_guess, in_place)
        }
        Expr::List(targets) => {
            let mut items = objects::items(values).into_iter().peekable();
            for (position, each) in (1..).zip(targets) {
                // One unknown value may stand for any number.
                let own = match items.peek() {
                    Some(item) if matches!(objects::of(item), Object::Text(text) if !is_known(text) && text != NUMBER) => {
                        objects::unknown([item])
                    }
                    _ if position == targets.len() => items.by_ref().collect(),
                    _ => items.next().into_iter().collect(),
                };
                store(shell, each, own, true, in_place);
            }
        }
        Expr::Member(owner, key) | Expr::Index(owner, key) => {
            let (old, key) = (value(shell, owner), text(shell, key));
            if let Some(changed) = members::with_member(shell, old, &key, values) {
                store(shell, owner, changed, true, true);
            }
        }
        _ => {}
    }
}
