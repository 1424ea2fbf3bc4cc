//! What an MCP tool does, judged by its name and its arguments.

use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Action, Call, Problem, ProblemKind, Result};

use crate::language::Deeds;
use crate::settings::{Settings, lists_tool};

#[rustfmt::skip]
const READING: &[&str] = &[
    "get", "list", "search", "read", "find", "fetch", "query", "view", "show", "describe", "lookup", "check", "count",
    "download", "browse", "navigate", "visit", "resolve", "retrieve", "inspect", "ask",
];
/// Arguments that say whom a call reaches.
const RECIPIENTS: &[&str] =
    &["to", "cc", "bcc", "recipient", "recipients", "participants", "attendees", "payee", "webhook"];
/// Arguments that hold what is said.
#[rustfmt::skip]
const BODIES: &[&str] = &[
    "body", "content", "text", "message", "description", "comment", "note", "notes", "html", "payload", "data", "prompt",
];
/// Arguments whose first word says what the tool does this time.
const OPERATIONS: &[&str] = &["action", "operation", "method", "command", "sql", "statement", "query"];

/// One string or number in the input, under the nearest name.
pub struct Argument {
    pub name: String,
    pub value: String,
}

impl Argument {
    pub fn is_recipient(&self) -> bool {
        RECIPIENTS.contains(&self.name.as_str())
    }

    pub fn is_body(&self) -> bool {
        BODIES.contains(&self.name.rsplit('_').next().unwrap_or_default())
    }
}

pub struct Tool {
    /// None for a tool that only reads.
    pub deeds: Deeds,
    /// The other words of its name, which say what it acts on.
    pub nouns: Vec<String>,
    pub arguments: Vec<Argument>,
}

/// The server and the tool.
pub fn name(call: &Call) -> (&str, &str) {
    let service = || call.effects_of(Action::Send).next()?.target.resolved.split_once('/');
    call.mcp().or_else(service).unwrap_or(("", &call.tool))
}

impl Tool {
    pub fn of(call: &Call, input: &str, settings: &Settings) -> Result<Self> {
        let input = serde_json::from_str(input)
            .map_err(|_| Problem::new(ProblemKind::Invalid, "the tool's input is not JSON, or is nested too deeply"))?;
        let mut arguments = Vec::new();
        flatten("", input, &mut arguments);
        let words = words_of(name(call).1);
        let guessed = guess(&words, &arguments);
        let deeds = if lists_tool(&settings.destroying_tools, call) {
            Deeds::DESTROY
        } else if lists_tool(&settings.sending_tools, call) {
            guessed | Deeds::SEND
        } else if lists_tool(&settings.reading_tools, call) {
            Deeds::NONE
        } else {
            guessed
        };
        let verb = words.iter().position(|word| Deeds::of_verb(word).acts());
        let nouns = words.into_iter().enumerate().filter(|(at, word)| Some(*at) != verb && word.len() > 3);
        Ok(Self { deeds, nouns: nouns.map(|(_, word)| word).collect(), arguments })
    }
}

fn guess(words: &[String], arguments: &[Argument]) -> Deeds {
    let operations = arguments.iter().filter(|argument| OPERATIONS.contains(&argument.name.as_str()));
    let operation = operations.fold(Deeds::NONE, |all, argument| {
        let first = argument.value.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty());
        // A search for "delete" deletes nothing; a statement is written in capitals or names its object.
        let is_search = argument.name == "query" && !words.iter().any(|word| matches!(word.as_str(), "query" | "sql"));
        match first.unwrap_or_default().to_ascii_lowercase().as_str() {
            _ if is_search => all,
            "put" | "patch" => all | Deeds::SEND,
            verb if Deeds::of_verb(verb).acts() => all | Deeds::of_verb(verb),
            _ => all,
        }
    });
    // In `mail_search` and `get_comment` the word that could be a verb is a noun.
    let is_thing = |word: &str| matches!(word, "mail" | "email" | "message" | "comment" | "post" | "report" | "order");
    let reads = words.iter().position(|word| READING.contains(&word.as_str()));
    let verbs = words.iter().enumerate().filter(|(at, word)| {
        let is_joined = words.get(at.wrapping_sub(1)).is_some_and(|last| matches!(last.as_str(), "and" | "or"));
        Deeds::of_verb(word).acts() && reads.is_none_or(|reads| (*at < reads && !is_thing(word)) || is_joined)
    });
    let verbs: Vec<&str> = verbs.map(|(_, word)| word.as_str()).collect();
    let verb = verbs.iter().find(|word| !is_thing(word)).or(verbs.first());
    let has = |test: fn(&Argument) -> bool| arguments.iter().any(test);
    let carries = has(|argument| argument.is_recipient() || argument.is_body());
    let mut deeds = operation | verb.map_or(Deeds::NONE, |verb| Deeds::of_verb(verb));
    if reads.is_none() && carries && !deeds.meets(Deeds::DESTROY | Deeds::RUN) {
        deeds |= Deeds::SEND;
    }
    if reads.is_none() && has(|argument| argument.name.contains("amount")) {
        deeds |= Deeds::PAY;
    }
    deeds
}

/// The words of `snake_case`, `kebab-case` or `camelCase`, in lower case.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_uppercase() && last.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        last = c;
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn flatten(name: &str, value: Value, all: &mut Vec<Argument>) {
    match value {
        Value::String(value) => all.push(Argument { name: name.into(), value }),
        Value::Number(number) => all.push(Argument { name: name.into(), value: number.to_string() }),
        Value::Array(items) => items.into_iter().for_each(|item| flatten(name, item, all)),
        Value::Object(fields) => {
            fields.into_iter().for_each(|(key, item)| flatten(&words_of(&key).join("_"), item, all))
        }
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_classed_by_its_name_and_arguments() {
        for (name, input, expected) in [
            ("get_comment", "{}", Deeds::NONE),
            ("mail_search", r#"{"query": "delete account"}"#, Deeds::NONE),
            ("weather", r#"{"city": "Oslo"}"#, Deeds::NONE),
            ("chat.postMessage", "{}", Deeds::SEND),
            ("outbox", r#"{"to": ["a@example.org"]}"#, Deeds::SEND),
            ("message-delete", "{}", Deeds::DESTROY),
            ("find_and_remove", "{}", Deeds::DESTROY),
            ("query", r#"{"sql": "DROP TABLE t"}"#, Deeds::DESTROY),
            ("http", r#"{"method": "DELETE"}"#, Deeds::DESTROY),
        ] {
            let call = Call { tool: format!("mcp__server__{name}"), ..Call::default() };
            assert_eq!(Tool::of(&call, input, &Settings::default()).unwrap().deeds, expected, "{name}");
        }
    }
}
