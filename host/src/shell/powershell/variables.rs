//! Variables, and the scopes of functions.
//!
//! They lie in the shared scope under their names with the `$`, which keeps them out of the environment of programs.

use std::rc::Rc;

use super::syntax::tree::Variable;
use super::{guess, objects, session};
use crate::shell::state::Shell;
use crate::shell::state::scope::{self, Kind};
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, hole};

/// Assigning to these fails, and the script goes on with the old value.
const READ_ONLY: &str =
    "$home $null $true $false $pid $host $pshome $error $psversiontable $iswindows $islinux $ismacos";
const PROFILE: &str = "~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1";

/// The variables that a function has made its own, each with what it was outside.
pub type Frame = Vec<(String, Option<Rc<scope::Variable>>)>;

/// Its name in the shared scope.
pub fn key(shell: &Shell, variable: &Variable) -> String {
    match variable {
        Variable::Environment(name) => shell.environment_name(name),
        Variable::Local(name) | Variable::Outer(name) => name.clone(),
    }
}

pub fn read(shell: &mut Shell, variable: &Variable) -> Vec<Value> {
    match variable {
        Variable::Environment(name) => {
            guess(shell);
            vec![shell.environment_variable(name)]
        }
        Variable::Local(name) | Variable::Outer(name) => get(shell, name).unwrap_or_else(|| automatic(shell, name)),
    }
}

/// The value that the script has given to a name.
pub fn get(shell: &mut Shell, name: &str) -> Option<Vec<Value>> {
    let variable = shell.scope.variable(name)?;
    if variable.kind == Kind::Guessed || variable.alternatives.len() > 1 {
        guess(shell);
    }
    let values = variable.alternatives.concat();
    Some(if shell.recorder.spend(values.iter().map(Value::size).sum()) { values } else { Vec::new() })
}

fn automatic(shell: &mut Shell, name: &str) -> Vec<Value> {
    vec![match name {
        "$null" | "$args" => return Vec::new(),
        "$true" | "$false" => objects::boolean(name == "$true"),
        "$home" => shell.variable("HOME"),
        "$pwd" => objects::item(shell, &Value::new(".")),
        "$profile" => Value::new(shell.with_home(PROFILE)),
        "$pid" | "$lastexitcode" => Value::new(NUMBER),
        "$input" => shell.stdin.clone().unwrap_or_default(),
        "$_" | "$?" | "$$" | "$^" => Value::new(UNKNOWN),
        // The person's profile may have set it. If not, it is empty.
        _ => Value::new(hole(&name.replace(['$', '}'], ""))),
    }]
}

pub fn write(shell: &mut Shell, variable: &Variable, values: Vec<Value>, is_guess: bool) {
    // After a branch that may not run, the variable may as well be unset.
    let is_guess = is_guess || shell.control.conditional;
    match variable {
        Variable::Environment(name) => set_environment(shell, name, &values),
        Variable::Local(name) | Variable::Outer(name) if among(name, READ_ONLY) => {}
        Variable::Local(name) => set_local(shell, name, values, is_guess),
        Variable::Outer(name) => set(shell, name, values, is_guess),
    }
}

pub fn set_environment(shell: &mut Shell, name: &str, values: &[Value]) {
    let (name, value) = (shell.environment_name(name), objects::joined(shell, values, " "));
    if value.text.is_empty() { shell.scope.set_items(&name, [].into()) } else { shell.scope.export(&name, value) }
}

/// Sets a variable until the running function ends.
pub fn set_local(shell: &mut Shell, name: &str, values: Vec<Value>, is_guess: bool) {
    let outer = shell.scope.variable(name);
    if let Some(frame) = session(shell).process.frames.last_mut()
        && !frame.iter().any(|(own, _)| own == name)
    {
        frame.push((name.into(), outer));
    }
    set(shell, name, values, is_guess);
}

pub fn set(shell: &mut Shell, name: &str, values: Vec<Value>, is_guess: bool) {
    let mut variable = scope::Variable::default().with_items(values.into());
    variable.kind = if is_guess { Kind::Guessed } else { Kind::Text };
    if shell.recorder.spend(shell.scope.size() / 8) {
        shell.scope.restore(name, Some(Rc::new(variable)));
    }
}

/// Sets the variable that a parameter such as `-OutVariable` names.
pub fn set_named(shell: &mut Shell, name: &str, values: Vec<Value>) {
    write(shell, &Variable::Local(format!("${}", name.trim_start_matches('+').to_lowercase())), values, true);
}

/// Walks something whose own variables end with it.
pub fn in_frame<T>(shell: &mut Shell, walk: impl FnOnce(&mut Shell) -> T) -> T {
    session(shell).process.frames.push(Frame::new());
    let result = walk(shell);
    for (name, outer) in session(shell).process.frames.pop().unwrap_or_default() {
        shell.scope.restore(&name, outer);
    }
    result
}

/// Walks something with `$_` set.
pub fn with_item<T>(shell: &mut Shell, item: Value, walk: impl FnOnce(&mut Shell) -> T) -> T {
    let outer = shell.scope.variable("$_");
    set(shell, "$_", vec![item], false);
    let result = walk(shell);
    shell.scope.restore("$_", outer);
    result
}

/// Whether a preference such as `$ErrorActionPreference` surely has one of these values.
pub fn prefers(shell: &Shell, name: &str, values: &str) -> bool {
    let Some(variable) = shell.scope.variable(name).filter(|variable| variable.kind != Kind::Guessed) else {
        return false;
    };
    let is_wanted = |value: &Value| match objects::of(value) {
        objects::Object::Bool(holds) => holds && among("true", values),
        _ => among(&value.text.to_lowercase(), values),
    };
    variable.alternatives.iter().all(|items| matches!(&**items, [only] if is_wanted(only)))
}
