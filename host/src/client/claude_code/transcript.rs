//! The rows of a Claude Code transcript. A first call may have to read 100 MB of them, so each is parsed in one pass.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::tools;
use crate::call::Agent;
use crate::client::Reader;
use crate::client::json::{self, Object, Text};
use crate::clock;
use crate::history::{Entry, Outcome, ToolResult};

/// How user-role text opens when the client wrote it and set no flag.
const GENERATED: &[&str] = &[
    "<bash-",
    "<local-command-",
    "<task-notification>",
    "<teammate-message",
    "<ide_",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Stop hook feedback:",
];

/// How the result of a call that never ran opens, in releases that set no flag.
const REFUSALS: &[&str] = &[
    "The user doesn't want to",
    "Permission to use ",
    "Permission for this ",
    "PreToolUse:",
    "Hook PreToolUse:",
    "[Request interrupted",
    "<tool_use_error>PreToolUse:",
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    r#type: &'a str,
    timestamp: Option<&'a str>,
    cwd: Option<String>,
    agent_id: Option<String>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    message: Message<'a>,
    origin: Option<&'a RawValue>,
    attachment: Option<&'a RawValue>,
    compact_metadata: Option<&'a RawValue>,
    permission_decision: Option<&'a RawValue>,
    tool_denial_kind: Option<&'a RawValue>,
    tool_use_result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    content: Blocks<'a>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
}

/// A list of blocks, or a string that stands for one block of text.
#[derive(Default)]
struct Blocks<'a>(Vec<Block<'a>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    r#type: &'a str,
    text: Option<String>,
    id: String,
    name: String,
    input: Option<&'a RawValue>,
    tool_use_id: String,
    content: Option<Text>,
    is_error: Option<bool>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Blocks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Blocks<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("text or a list of blocks")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Blocks(vec![Block { r#type: "text", text: Some(text.into()), ..Block::default() }]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Blocks)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

pub fn read_row(row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
    // Bookkeeping rows, which are the largest, name their type first.
    let wanted: [&[u8]; 4] = [b"user\"", b"assistant\"", b"attachment\"", b"system\""];
    if row.strip_prefix(b"{\"type\":\"").is_some_and(|rest| !wanted.iter().any(|kind| rest.starts_with(kind))) {
        return;
    }
    json::with_row(row, |row| read(row, reader, entries));
}

fn read(row: &str, reader: &mut Reader, entries: &mut Vec<Entry>) {
    let Ok(mut row) = serde_json::from_str::<Row>(row) else { return };
    if let Some(cwd) = row.cwd.take() {
        reader.cwd = cwd;
    }
    let agent = match row.agent_id.take() {
        Some(id) if id != reader.agent.id => Agent { id, kind: String::new() },
        // Early releases kept a subagent's rows in the main file, with no id.
        None if row.is_sidechain == Some(true) && reader.agent.id.is_empty() => {
            Agent { id: "sidechain".into(), kind: String::new() }
        }
        _ => reader.agent.clone(),
    };
    let time = row.timestamp.and_then(clock::parse).unwrap_or_default();
    match row.r#type {
        "assistant" => read_calls(row.message, &reader.cwd, time, &agent, entries),
        "user" => read_user(row, time, &agent, entries),
        "attachment" if row.attachment.is_some_and(|attachment| attachment.get().contains("\"queued_command\"")) => {
            entries.extend(queued_prompt(&object(row.attachment), time, &agent));
        }
        "system" if row.compact_metadata.is_some() => {
            let context_tokens = object(row.compact_metadata).get("postTokens").unwrap_or_default();
            entries.push(Entry::Usage { agent: agent.id, context_tokens });
        }
        _ => {}
    }
}

fn object(raw: Option<&RawValue>) -> Object<'_> {
    raw.map(|raw| Object::of(raw.get())).unwrap_or_default()
}

fn read_calls(message: Message, cwd: &str, time: u64, agent: &Agent, entries: &mut Vec<Entry>) {
    let parts = |usage: Usage| [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    let context_tokens = message.usage.into_iter().flat_map(parts).flatten().fold(0, u64::saturating_add);
    // A message that the client made up, such as an error, counts no tokens.
    if context_tokens > 0 {
        entries.push(Entry::Usage { agent: agent.id.clone(), context_tokens });
    }
    for block in message.content.0.into_iter().filter(|block| block.r#type == "tool_use") {
        let input = block.input.map_or("{}", RawValue::get);
        let tool = tools::translate(block.name, &Object::of(input));
        entries.push(Entry::Call(tool.request(block.id, input, cwd, time, agent.clone())));
    }
}

fn read_user(row: Row, time: u64, agent: &Agent, entries: &mut Vec<Entry>) {
    let mut texts = Vec::new();
    let mut generated = row.is_meta == Some(true) || row.is_compact_summary == Some(true);
    for block in row.message.content.0 {
        if block.r#type != "tool_result" {
            texts.extend(block.text);
            continue;
        }
        // Text beside a result came with the tool, unless the row says otherwise.
        generated |= row.origin.is_none();
        let text = block.content.unwrap_or_default().0;
        let outcome = if block.is_error != Some(true) {
            if row.tool_use_result.is_some_and(|details| is_in_background(details.get())) {
                Outcome::Pending
            } else {
                Outcome::Ok
            }
        } else if row.tool_denial_kind.is_some()
            || object(row.permission_decision).is("decision", "reject")
            || REFUSALS.iter().any(|opening| text.starts_with(opening))
        {
            Outcome::Refused
        } else {
            Outcome::Failed
        };
        entries.push(Entry::Result { id: block.tool_use_id, result: ToolResult { outcome: Some(outcome), text } });
    }
    if !generated {
        entries.extend(prompt(&texts, row.origin.map(RawValue::get), time, agent));
    }
}

/// Looked for as text, which is quicker than parsing the details; inside a string its quotes would be escaped.
fn is_in_background(details: &str) -> bool {
    details.contains("\"backgroundTaskId\":")
}

/// A prompt typed while the agent was at work.
fn queued_prompt(attachment: &Object, time: u64, agent: &Agent) -> Option<Entry> {
    if !attachment.is("type", "queued_command") || !attachment.is("commandMode", "prompt") || attachment.flag("isMeta")
    {
        return None;
    }
    prompt(&[json::text_of(attachment.raw("prompt")?)], attachment.raw("origin"), time, agent)
}

fn prompt(texts: &[String], origin: Option<&str>, time: u64, agent: &Agent) -> Option<Entry> {
    let human = origin.is_some_and(|origin| Object::of(origin).is("kind", "human"));
    // What a subagent is told comes from another agent.
    if !agent.id.is_empty() || (origin.is_some() && !human) {
        return None;
    }
    let text = texts.iter().filter_map(|text| typed_part(text)).collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then(|| Entry::Prompt { agent: agent.id.clone(), time, text, human })
}

fn typed_part(text: &str) -> Option<&str> {
    let mut text = text.trim();
    while text.starts_with("<system-reminder>") {
        text = text.split_once("</system-reminder>")?.1.trim_start();
    }
    if text.starts_with("<command-") {
        return Some(text.split_once("<command-args>")?.1.split_once("</command-args>")?.0);
    }
    Some(text).filter(|text| !text.is_empty() && !GENERATED.iter().any(|opening| text.starts_with(opening)))
}
