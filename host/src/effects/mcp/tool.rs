//! One call of an MCP tool: the words of its name, and its arguments under plain keys.

use serde_json::Value;

use crate::base::names;
use crate::effects::intent::{self, Intent, Purpose};

/// Arguments whose first word says what a tool with many uses does this time.
const OPERATION_KEYS: &[&str] = &["action", "operation", "op", "method", "subcommand", "verb"];

/// Arguments that show a write to be about access or money, whatever the tool's name.
const TELLING_KEYS: &[&str] = &["role", "permission", "permissions", "password", "visibility", "webhook", "acl"];
/// Servers that drive a program on the person's screen, whose own undo covers all but [`DOCUMENTS`].
const EDITORS: &[&str] =
    &["figma", "sketch", "penpot", "excalidraw", "blender", "unity", "unreal", "godot", "chrome", "devtools"];
const DOCUMENTS: &[&str] = &["file", "folder", "project", "asset", "script", "scene", "team"];

pub struct Tool {
    pub server: String,
    /// Its words in lower case, joined by `_`.
    pub name: String,
    pub purpose: Purpose,
    /// Of the server's name and the tool's.
    words: Vec<String>,
    /// The top-level arguments. A key is in lower case with no separators, so `repoPath` is `repo_path`.
    arguments: Vec<(String, Value)>,
}

impl Tool {
    pub fn new((server, name): (&str, &str), input: &str) -> Self {
        let arguments = arguments_of(serde_json::from_str(input).unwrap_or_default());
        let own = names::words(name);
        let (purpose, words) = (Purpose::of(&own), [names::words(server), own.clone()].concat());
        let mut tool = Self { server: server.into(), name: own.join("_"), purpose, words, arguments };
        tool.purpose = tool.purpose_by_arguments(own);
        tool
    }

    fn purpose_by_arguments(&self, mut words: Vec<String>) -> Purpose {
        let operation = self.text(OPERATION_KEYS).map(names::words).unwrap_or_default();
        let by_operation = operation.iter().find_map(|word| intent::of_verb(word));
        let is_general = matches!(self.purpose.verb.as_str(), "" | "manage" | "call" | "run" | "execute" | "invoke");
        let mut purpose = self.purpose.clone();
        if by_operation.is_some_and(|intent| is_general || intent > purpose.intent) {
            words.retain(|word| *word != purpose.verb && word != "management");
            purpose = Purpose::of(&[words, operation].concat());
        }
        // Dropping a file on a page is no deletion.
        if self.has_word(&["browser", "playwright", "puppeteer"]) && purpose.intent > Intent::Post {
            purpose.intent = Intent::Post;
        }
        if purpose.intent == Intent::Destroy && self.has_word(EDITORS) && !DOCUMENTS.contains(&purpose.object.as_str())
        {
            purpose.intent = Intent::Change;
        }
        let keys = self.arguments.iter().filter(|(_, value)| !value.is_null()).map(|(key, _)| key);
        let telling = keys.filter_map(|key| match key.as_str() {
            _ if key.ends_with("amount") || key == "iban" => Some("payment".into()),
            key => TELLING_KEYS.contains(&key).then(|| key.into()),
        });
        purpose.touching(&telling.collect::<Vec<String>>())
    }

    /// Whether the server's name or the tool's has one of these words.
    pub fn has_word(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// The value of the first of these keys that is given.
    pub fn value(&self, keys: &[&str]) -> Option<&Value> {
        let given = |key: &&str| self.arguments.iter().find(|(own, value)| own == key && !value.is_null());
        keys.iter().find_map(given).map(|(_, value)| value)
    }

    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.value(&[key])?.as_str())
    }

    /// A string or a number, or each one in a list.
    pub fn texts(&self, keys: &[&str]) -> Vec<String> {
        self.value(keys).map(texts_of).unwrap_or_default()
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.value(&[key]).is_some_and(|value| *value == true || *value == "true")
    }

    pub fn is_dry_run(&self) -> bool {
        self.is_set("dryrun")
    }

    pub fn arguments(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.arguments.iter().map(|(key, value)| (key.as_str(), value))
    }
}

pub fn texts_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().filter(|item| !item.is_array()).flat_map(texts_of).collect(),
        _ => Vec::new(),
    }
}

/// Many servers wrap all their arguments in one object.
pub fn arguments_of(input: Value) -> Vec<(String, Value)> {
    let Value::Object(fields) = input else { return Vec::new() };
    let mut arguments = Vec::new();
    for (key, value) in fields {
        let key = names::words(&key).concat();
        match key.as_str() {
            "params" | "parameters" | "arguments" | "args" | "input" | "request" if value.is_object() => {
                arguments.extend(arguments_of(value));
            }
            _ => arguments.push((key, value)),
        }
    }
    arguments
}
