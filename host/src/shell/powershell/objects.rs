//! PowerShell's objects, spelled as values so that the shared state can hold them and join them after branches.
//!
//! Anything but text starts with a hole that names its kind. [`text`] takes that off before a value leaves this dialect.

use std::rc::Rc;

use super::session;
use super::syntax::tree::Block;
use crate::shell::state::Shell;
use crate::shell::value::{Flow, UNKNOWN, Value, merge};

/// Starts a list that may have fewer than two items, and so would pass for one value or none.
const LIST: &str = "\0${@list}";

pub enum Object<'v> {
    /// If it is not known, it may be an object of any kind.
    Text(&'v str),
    Bool(bool),
    /// A file or a folder, or the members of a listing, by the whole path.
    Item(&'v str),
    /// The processes whose names match.
    Process(&'v str),
    Type(&'v str),
    /// An object of this .NET type.
    Instance(&'v str),
    Table(usize),
    Script(usize),
}

/// A hash table or a custom object.
pub struct Table {
    pub entries: Vec<(String, Vec<Value>)>,
    text: String,
}

impl Table {
    pub fn get(&self, key: &str) -> Option<&Vec<Value>> {
        self.entries.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, values)| values)
    }
}

pub fn of(value: &Value) -> Object<'_> {
    match value.text.strip_prefix("\0${@").and_then(|rest| rest.split_once('}')) {
        Some(("bool", rest)) => Object::Bool(rest == "True"),
        Some(("item", path)) => Object::Item(path),
        Some(("process", name)) => Object::Process(name),
        Some(("type", name)) => Object::Type(name),
        Some(("instance", name)) => Object::Instance(name),
        Some(("table", index)) => Object::Table(index.parse().unwrap_or(usize::MAX)),
        Some(("script", index)) => Object::Script(index.parse().unwrap_or(usize::MAX)),
        _ => Object::Text(&value.text),
    }
}

fn make(kind: &str, text: &str) -> Value {
    Value::new(format!("\0${{@{kind}}}{text}"))
}

pub fn boolean(holds: bool) -> Value {
    make("bool", if holds { "True" } else { "False" })
}

pub fn item(shell: &Shell, path: &Value) -> Value {
    path.with(make("item", &shell.logical(&path.text)).text)
}

pub fn process(name: &str) -> Value {
    make("process", name)
}

pub fn type_named(name: &str) -> Value {
    make("type", name)
}

pub fn instance(name: &str) -> Value {
    make("instance", name)
}

pub fn script(shell: &mut Shell, block: &Rc<Block>) -> Value {
    let scripts = &mut session(shell).scripts;
    let index = scripts.iter().rposition(|known| Rc::ptr_eq(known, block)).unwrap_or_else(|| {
        scripts.push(block.clone());
        scripts.len() - 1
    });
    let distance = scripts.len() - index;
    shell.recorder.spend(distance);
    make("script", &index.to_string())
}

pub fn table(shell: &mut Shell, entries: Vec<(String, Vec<Value>)>) -> Value {
    // How it is written out is not known, but what is in it stands there in some form.
    let mut whole = Value::new(UNKNOWN);
    for (key, values) in &entries {
        let value = joined(shell, values, " ");
        whole.push(&value.with(format!("\n{key}={}", value.text)));
    }
    if !shell.recorder.spend(2 * whole.size()) {
        return Value::unknown(Flow::new());
    }
    let tables = &mut session(shell).tables;
    tables.push(Rc::new(Table { entries, text: whole.text }));
    Value { flow: whole.flow, ..make("table", &(tables.len() - 1).to_string()) }
}

pub fn as_table(shell: &Shell, value: &Value) -> Option<Rc<Table>> {
    if let Object::Table(index) = of(value) { shell.parsers.powershell.tables.get(index).cloned() } else { None }
}

pub fn as_script(shell: &Shell, value: &Value) -> Option<Rc<Block>> {
    if let Object::Script(index) = of(value) { shell.parsers.powershell.scripts.get(index).cloned() } else { None }
}

pub fn list(values: Vec<Value>) -> Vec<Value> {
    std::iter::once(Value::new(LIST)).chain(items(values)).collect()
}

pub fn is_list(values: &[Value]) -> bool {
    values.len() > 1 || values.iter().any(|value| value.text == LIST)
}

/// The items of a list, or the one value that is none.
pub fn items(mut values: Vec<Value>) -> Vec<Value> {
    values.retain(|value| value.text != LIST);
    values
}

/// An object as it turns into a string.
pub fn text(shell: &mut Shell, value: &Value) -> Value {
    let text = match of(value) {
        Object::Text(text) | Object::Item(text) | Object::Type(text) => text.to_owned(),
        Object::Bool(holds) => if holds { "True" } else { "False" }.into(),
        Object::Process(_) | Object::Instance(_) => UNKNOWN.into(),
        Object::Table(_) => as_table(shell, value).map(|table| table.text.clone()).unwrap_or_default(),
        Object::Script(_) => as_script(shell, value).map(|block| block.text.clone()).unwrap_or_default(),
    };
    if shell.recorder.spend(text.len() + size_of_val(value.flow.as_slice())) {
        value.with(text)
    } else {
        Value::default()
    }
}

pub fn texts(shell: &mut Shell, values: &[Value]) -> Vec<Value> {
    values.iter().filter(|value| value.text != LIST).map(|value| text(shell, value)).collect()
}

pub fn joined(shell: &mut Shell, values: &[Value], separator: &str) -> Value {
    let is_affordable = shell.recorder.spend(values.len() * separator.len());
    Value::join(&texts(shell, values), if is_affordable { separator } else { "" })
}

/// The objects as a file or a program gets them.
pub fn lines(shell: &mut Shell, values: &[Value]) -> Value {
    let mut lines = joined(shell, values, "\n");
    lines.text.extend(values.iter().any(|value| value.text != LIST).then_some('\n'));
    lines
}

/// The objects that a program's output becomes.
pub fn from_lines(shell: &mut Shell, output: Value) -> Vec<Value> {
    let output = output.candidates();
    if !shell.recorder.spend(output.text.lines().count() * output.with("").size()) {
        return Vec::new();
    }
    let lines: Vec<_> = output.text.lines().map(|line| output.with(line)).collect();
    if lines.is_empty() && !output.flow.is_empty() { vec![output] } else { lines }
}

/// An unknown value that is made from these.
pub fn unknown<'v>(sources: impl IntoIterator<Item = &'v Value>) -> Vec<Value> {
    let mut flow = Flow::new();
    sources.into_iter().for_each(|source| merge(&mut flow, &source.flow));
    vec![Value::unknown(flow)]
}

/// Whether a value counts as true, if that is known.
pub fn truth(values: &[Value]) -> Option<bool> {
    match values {
        [] => Some(false),
        [only] => match of(only) {
            Object::Bool(holds) => Some(holds),
            // The number 0 is false and the text "0" is true.
            Object::Text(text) => only.known().filter(|_| text.parse::<f64>().is_err()).map(|text| !text.is_empty()),
            _ => None,
        },
        _ => None,
    }
}
