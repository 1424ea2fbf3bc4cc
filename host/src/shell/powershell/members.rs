//! The properties and methods of objects.

use super::binding::Given;
use super::calls::{self, Invocation};
use super::objects::{self, Object};
use super::{capture, control, dotnet, filters, guess, variables};
use crate::model::Node;
use crate::shell::state::Shell;
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, base_name, folder_name, hole, is_known};

/// `name` is in lower case.
pub fn property(shell: &mut Shell, target: Vec<Value>, name: &str) -> Vec<Value> {
    if among(name, "count length") {
        return vec![Value::new(NUMBER)];
    }
    objects::items(target).iter().flat_map(|object| property_of(shell, object, name)).collect()
}

fn property_of(shell: &mut Shell, object: &Value, name: &str) -> Vec<Value> {
    if let Some(table) = objects::as_table(shell, object).filter(|_| is_known(name)) {
        shell.recorder.spend(table.entries.iter().flat_map(|(_, values)| values).map(Value::size).sum());
        return match (table.get(name), name) {
            (Some(values), _) => values.clone(),
            (None, "keys") => objects::list(table.entries.iter().map(|(key, _)| Value::new(key)).collect()),
            (None, "values") => objects::list(table.entries.iter().flat_map(|(_, values)| values.clone()).collect()),
            _ => vec![Value::new(UNKNOWN)],
        };
    }
    match objects::of(object) {
        Object::Item(path) => vec![item_property(shell, &object.with(path), name)],
        Object::Process(process) if among(name, "name processname") && !process.contains(['*', '?']) => {
            vec![Value::new(process)]
        }
        Object::Process(_) if name == "id" => vec![object.clone()],
        Object::Bool(_) if name == "ispresent" => vec![object.clone()],
        Object::Type(owner) => vec![dotnet::constant(shell, owner, name)],
        Object::Text(text) if name == "path" && is_known(text) => vec![object.clone()],
        _ => objects::unknown([object]),
    }
}

pub fn item_property(shell: &mut Shell, path: &Value, name: &str) -> Value {
    let own = base_name(&path.text);
    // Unlike other holes, a name that is not known cannot lead to another folder.
    let any_name = hole("#name");
    let (stem, extension) = own.split_at(own.rfind('.').unwrap_or(own.len()));
    match name {
        "fullname" | "pspath" | "path" | "providerpath" => path.clone(),
        "name" | "pschildname" | "basename" | "extension" if !is_known(own) => path.with(any_name),
        "name" | "pschildname" => path.with(own),
        "basename" if shell.node(path) == Node::Folder => path.with(own),
        "basename" => path.with(stem),
        "extension" => path.with(extension),
        "directoryname" | "psparentpath" | "directory" | "parent" => {
            let search = shell.selected(&path.text).and_then(|(_, selection)| selection.search.clone());
            let mut folder = path.with(parent(&path.text));
            if search.is_some_and(|search| *search.depths.end() > 1) {
                folder = folder.child(&any_name);
            }
            if among(name, "directory parent") { objects::item(shell, &folder) } else { folder }
        }
        "psiscontainer" => match shell.node(path) {
            node @ (Node::Folder | Node::File) => objects::boolean(node == Node::Folder),
            _ => Value::new(UNKNOWN),
        },
        _ => Value::new(UNKNOWN),
    }
}

/// The folder of a path with forward slashes. A drive keeps its slash, without which it means a working folder.
pub fn parent(path: &str) -> String {
    match folder_name(path) {
        "." if !is_known(path) => UNKNOWN.into(),
        drive if drive.ends_with(':') => format!("{drive}/"),
        folder => folder.into(),
    }
}

pub fn index(shell: &mut Shell, target: Vec<Value>, key: &Value) -> Vec<Value> {
    if let [only] = target.as_slice()
        && matches!(objects::of(only), Object::Table(_))
    {
        guess(shell);
        return property_of(shell, only, &key.known().map_or("values".into(), str::to_lowercase));
    }
    let is_list = objects::is_list(&target);
    let items = objects::items(target);
    let is_counted = items.iter().all(|item| item.known().is_some() || matches!(objects::of(item), Object::Table(_)));
    let position = key.text.parse::<isize>().ok().filter(|_| is_list && is_counted);
    guess(shell);
    match position {
        Some(position) => {
            let position = usize::try_from(position).ok().or(items.len().checked_add_signed(position));
            position.and_then(|position| items.get(position)).cloned().into_iter().collect()
        }
        // It is a character of the text.
        None if !is_list && is_counted => objects::unknown(&items),
        None => items,
    }
}

/// What an object becomes when a member is assigned to. None if it stays as it is known.
pub fn with_member(shell: &mut Shell, owner: Vec<Value>, key: &Value, values: Vec<Value>) -> Option<Vec<Value>> {
    if objects::is_list(&owner) && key.text.parse::<isize>().is_ok() {
        return Some([owner, objects::items(values)].concat());
    }
    let [object] = owner.as_slice() else { return None };
    if let Some(table) = objects::as_table(shell, object) {
        let others = table.entries.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(&key.text)).cloned();
        return Some(vec![objects::table(shell, others.chain([(key.text.clone(), values)]).collect())]);
    }
    if matches!(objects::of(object), Object::Item(_)) {
        dotnet::call_on_item(shell, object, &format!("set_{}", key.text), &[]);
        return None;
    }
    Some(vec![Value { text: object.text.clone(), ..objects::unknown(values.iter().chain([object])).pop()? }])
}

/// What a list or a table becomes under a method that changes it. `method` is in lower case.
pub fn changed(shell: &mut Shell, receiver: &[Value], method: &str, arguments: &[Vec<Value>]) -> Option<Vec<Value>> {
    match (method, arguments) {
        ("add" | "addrange" | "push" | "enqueue", [more]) if objects::is_list(receiver) => {
            Some(objects::list([receiver, more].concat()))
        }
        ("add" | "remove", [key, rest @ ..]) if matches!(receiver, [only] if matches!(objects::of(only), Object::Table(_))) =>
        {
            let key = objects::joined(shell, key, " ");
            with_member(shell, receiver.to_vec(), &key, rest.concat())
        }
        _ => None,
    }
}

pub fn call(shell: &mut Shell, receiver: Vec<Value>, name: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    let method = name.to_lowercase();
    let block = arguments.iter().flatten().next().and_then(|first| objects::as_script(shell, first));
    let is_list = objects::is_list(&receiver);
    let items = objects::items(receiver);
    match (method.as_str(), block) {
        ("where", Some(block)) => filters::keep_where(shell, items, &filters::Filter::Block(&block)),
        ("foreach", Some(block)) => {
            let each = |shell: &mut Shell, item| {
                variables::with_item(shell, item, |shell| super::statements::block(shell, &block))
            };
            capture(shell, |shell| control::for_each_item(shell, items, block.acts, each)).0
        }
        ("contains", _) if is_list => objects::unknown([]),
        ("toarray", _) => objects::list(items),
        _ => items.iter().flat_map(|object| call_on(shell, object, name, &method, arguments)).collect(),
    }
}

fn call_on(shell: &mut Shell, object: &Value, name: &str, method: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    if !shell.recorder.spend(arguments.iter().flatten().map(Value::size).sum()) {
        return Vec::new();
    }
    if let Some(block) = objects::as_script(shell, object) {
        if !method.starts_with("invoke") {
            return vec![object.clone()];
        }
        let given = arguments.iter().cloned().map(Given::Value).collect();
        let invocation = Invocation { given, is_guess: true, ..Invocation::default() };
        return capture(shell, |shell| calls::invoke(shell, &block, invocation)).0;
    }
    if let Some(table) = objects::as_table(shell, object).filter(|_| method == "getenumerator") {
        let pair = |(key, values): &(String, Vec<Value>)| {
            let key = vec![Value::new(key)];
            objects::table(
                shell,
                vec![("key".into(), key.clone()), ("name".into(), key), ("value".into(), values.clone())],
            )
        };
        return table.entries.iter().map(pair).collect();
    }
    match objects::of(object) {
        Object::Item(_) if method != "tostring" => dotnet::call_on_item(shell, object, name, arguments),
        Object::Type(owner) => dotnet::call_static(shell, owner, name, arguments),
        Object::Text(_) | Object::Item(_) => {
            let (text, words) = (objects::text(shell, object), objects::texts(shell, &arguments.concat()));
            on_text(shell, &text, method, &words)
                .unwrap_or_else(|| dotnet::call_on_instance(shell, object, name, arguments))
        }
        _ => dotnet::call_on_instance(shell, object, name, arguments),
    }
}

fn on_text(shell: &mut Shell, text: &Value, method: &str, arguments: &[Value]) -> Option<Vec<Value>> {
    let arguments: Vec<_> = arguments.iter().map(Value::known).collect::<Option<_>>()?;
    let is_trimmed =
        |c: char| if arguments.is_empty() { c.is_whitespace() } else { arguments.iter().any(|set| set.contains(c)) };
    let is_trimmed =
        |c: char| (is_trimmed(c) || (c == '/' && is_trimmed('\\'))) && (text.known().is_some() || !"\0}".contains(c));
    let result = match (method, arguments.as_slice(), text.known()) {
        ("tostring", [], _) => text.text.clone(),
        ("trim", ..) => text.text.trim_matches(is_trimmed).into(),
        ("trimend", ..) => text.text.trim_end_matches(is_trimmed).into(),
        ("trimstart", ..) => text.text.trim_start_matches(is_trimmed).into(),
        ("tolower" | "tolowerinvariant", [], Some(known)) => known.to_lowercase(),
        ("toupper" | "toupperinvariant", [], Some(known)) => known.to_uppercase(),
        ("replace", [old, new], Some(known))
            if !old.is_empty() && shell.recorder.spend(known.matches(old).count() * new.len()) =>
        {
            known.replace(old, new)
        }
        ("split", [separator], Some(known))
            if separator.len() == 1 && shell.recorder.spend(known.len() * text.with("").size()) =>
        {
            return Some(known.split(separator).map(|piece| text.with(piece)).collect());
        }
        ("startswith", [part], Some(known)) if !known.contains('/') => objects::boolean(known.starts_with(part)).text,
        ("endswith", [part], Some(known)) if !part.contains(['/', '\\']) => {
            objects::boolean(known.ends_with(part)).text
        }
        _ => return None,
    };
    Some(vec![text.with(result)])
}
