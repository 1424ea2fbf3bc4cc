//! Compares the keys that matter in a client's settings, before and after an edit.

use hookrein_sdk::details::{self, Content, GuardedPath};
use hookrein_sdk::serde_json::{self, Map, Value};
use hookrein_sdk::{Action, Call, Effect, files, glob_match};
use toml::de::{DeTable, DeValue};

/// Why the keys cannot be compared.
pub enum Unknown {
    /// The file is deleted, moved or the like.
    NotAWrite,
    /// Its new text is not known in advance.
    Result,
    /// It does not parse, before or after.
    Syntax,
}

/// The first guarded key whose value would differ.
pub fn changed_key(call: &Call, effect: &Effect, entry: &GuardedPath) -> Result<Option<String>, Unknown> {
    // The computed result leaves out whatever else the line does to the file.
    let is_plain_write = |other: &Effect| matches!(other.action, Action::Create | Action::Modify) && !other.tree;
    let mut changes = call.path_changes().filter(|other| other.path() == effect.path());
    if !changes.all(is_plain_write) {
        return Err(Unknown::NotAWrite);
    }
    let change = details::changes().into_iter().find(|change| change.path == entry.path).ok_or(Unknown::Result)?;
    let is_toml = entry.path.ends_with(".toml");
    let (before, after) = (parse(&change.before, is_toml)?, parse(&change.after, is_toml)?);
    Ok(entry.keys.iter().find_map(|key| difference(key, Some(&before), Some(&after))))
}

fn parse(content: &Content, is_toml: bool) -> Result<Value, Unknown> {
    let text = match content {
        Content::Text(text) => files::without_bom(text),
        Content::Absent => "",
        Content::Unknown => return Err(Unknown::Result),
    };
    if text.trim().is_empty() {
        Ok(Value::Null)
    } else if is_toml {
        DeTable::parse(text).map(|table| from_table(table.get_ref())).map_err(|_| Unknown::Syntax)
    } else {
        serde_json::from_str(text).map_err(|_| Unknown::Syntax)
    }
}

fn from_table(table: &DeTable) -> Value {
    let mut object = Map::new();
    for (key, value) in table {
        object.insert(key.get_ref().to_string(), from_toml(value.get_ref()));
    }
    object.into()
}

fn from_toml(value: &DeValue) -> Value {
    match value {
        DeValue::Table(table) => from_table(table),
        DeValue::Array(items) => items.iter().map(|item| from_toml(item.get_ref())).collect(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(number) => vec![number.as_str()].into(),
        DeValue::Float(number) => vec![number.as_str()].into(),
        DeValue::Datetime(time) => vec![time.to_string()].into(),
    }
}

/// The dotted name of a key that matches `pattern` and differs.
fn difference(pattern: &str, before: Option<&Value>, after: Option<&Value>) -> Option<String> {
    if before == after {
        return None;
    }
    let (first, rest) = pattern.split_once('.').map_or((pattern, None), |(first, rest)| (first, Some(rest)));
    let names = [before, after].into_iter().flatten().filter_map(Value::as_object).flat_map(Map::keys);
    // A name may be a path, in which a glob's `*` would stop at each slash.
    names.filter(|name| glob_match(first, &name.replace('/', " "))).find_map(|name| {
        let (before, after) = (before.and_then(|table| table.get(name)), after.and_then(|table| table.get(name)));
        match rest {
            Some(rest) => difference(rest, before, after).map(|inner| format!("{name}.{inner}")),
            None => (before != after).then(|| name.clone()),
        }
    })
}
