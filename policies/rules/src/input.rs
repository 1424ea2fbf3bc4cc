//! The key `input`: globs for the arguments of a tool, by name.

use std::cell::OnceCell;

use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Glob, Problem, ProblemKind, Result, details, glob_match};

/// One argument, and the patterns for its value.
pub struct Condition<'a> {
    /// A name at any depth, or several with dots between them.
    name: &'a str,
    patterns: Vec<String>,
}

impl<'a> Condition<'a> {
    pub fn parse_all(table: &'a Value) -> Result<Vec<Self>, String> {
        let fields = table.as_object().filter(|fields| !fields.is_empty());
        let fields = fields.ok_or("`input` must be a table of arguments, such as { project_id = \"prod*\" }")?;
        fields.iter().map(|(name, value)| Self::parse(name, value)).collect()
    }

    fn parse(name: &'a str, value: &Value) -> Result<Self, String> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let patterns: Option<Vec<String>> = items.iter().map(text_of).collect();
        let patterns = patterns.filter(|patterns| !patterns.is_empty()).ok_or_else(|| {
            format!(
                "`input.{name}` must be a glob, a number, true, false or a list of them; write a nested name as \"a.b\""
            )
        })?;
        for pattern in &patterns {
            Glob::try_from(pattern.clone()).map_err(|error| format!("in `input.{name}`, {error}"))?;
        }
        Ok(Self { name, patterns })
    }

    /// One of its values must match. An argument that is not given has the empty value.
    fn holds(&self, input: &Value) -> bool {
        let mut values = Vec::new();
        collect(input, &mut Vec::new(), &self.name.split('.').collect::<Vec<_>>(), &mut values);
        values.extend(values.is_empty().then(String::new));
        let (exceptions, wanted): (Vec<_>, Vec<_>) = self.patterns.iter().partition(|pattern| pattern.starts_with('!'));
        // SQL and most ids are the same in either case, and a slash is a character like any other.
        let plain = |text: &str| text.to_lowercase().replace('/', "\u{1}");
        values.iter().map(|value| plain(value)).any(|value| {
            let fits = |pattern: &&String| glob_match(&plain(pattern.trim_start_matches('!')), &value);
            (wanted.is_empty() || wanted.iter().any(fits)) && !exceptions.iter().any(fits)
        })
    }
}

/// The call's input, parsed once and only if a rule needs it.
#[derive(Default)]
pub struct Input(OnceCell<Option<Value>>);

impl Input {
    pub fn meets(&self, conditions: &[Condition]) -> Result<bool> {
        if conditions.is_empty() {
            return Ok(true);
        }
        let input = self.0.get_or_init(|| serde_json::from_str(&details::input()).ok()).as_ref();
        let input = input.ok_or_else(|| Problem::new(ProblemKind::Invalid, "the tool's input is nested too deeply"))?;
        Ok(conditions.iter().all(|condition| condition.holds(input)))
    }
}

fn collect<'v>(value: &'v Value, path: &mut Vec<&'v str>, name: &[&str], found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, path, name, found)),
        Value::Object(fields) => {
            for (key, field) in fields {
                path.push(key);
                collect(field, path, name, found);
                path.pop();
            }
        }
        _ => found.extend(text_of(value).filter(|_| path.ends_with(name))),
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
