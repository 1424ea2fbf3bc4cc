//! The rows of a Claude Code transcript. A first call may have to read 100 MB of them, so each is parsed in one pass.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{ClaudeCode, answers, registration, tools};
use crate::base::clock;
use crate::client::json::{self, ContentText, JsonObject};
use crate::client::transcript::{began_in, newest_first, with_subagents};
use crate::client::{CLIENTS, Client, ReaderState, Session, Transcript, TranscriptReader};
use crate::model::{Agent, CallOutcome, HistoryEntry, ToolResult};

/// Characters of a project's path that the name of its folder keeps.
const SLUG_LIMIT: usize = 200;

const QUESTION_TOOL: &str = "AskUserQuestion";

/// What the reader's state holds: the question that awaits its answer, and the latest calls of skills.
const QUESTION_ID: &str = "question id";
const QUESTION_INPUT: &str = "question input";
const SKILL_IDS: &str = "skill ids";
const SKILL_LIMIT: usize = 16;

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
struct SessionRow<'a> {
    r#type: &'a str,
    timestamp: Option<&'a str>,
    cwd: Option<String>,
    agent_id: Option<String>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    #[serde(rename = "sourceToolUseID")]
    source_tool_use_id: Option<String>,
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
    usage: Option<TokenCounts>,
}

#[derive(Deserialize)]
struct TokenCounts {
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
    content: Option<ContentText>,
    is_error: Option<bool>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Blocks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct BlocksVisitor;
        impl<'de> Visitor<'de> for BlocksVisitor {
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
        deserializer.deserialize_any(BlocksVisitor)
    }
}

impl TranscriptReader for ClaudeCode {
    fn session_files(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        let Some(main) = &session.transcript else { return Vec::new() };
        with_subagents(main, &main.with_extension("").join("subagents"), "agent-", agent)
    }

    fn recognises(&self, opening: &str) -> bool {
        // The opening may end in the middle of a row, so keys are looked for as text where no row is whole.
        let marks = ["\"parentUuid\":", "\"leafUuid\":"];
        let is_row = |row: JsonObject| {
            row.raw("type").is_some() && ["sessionId", "uuid", "message"].iter().any(|key| row.raw(key).is_some())
        };
        let opens_a_message = |row: &str| row.replace(' ', "").starts_with("{\"type\":\"user\"");
        // Other clients have copied the form of these rows, and added marks of their own.
        let others = CLIENTS.iter().filter(|client| client.name() != self.name());
        opening.lines().any(|row| {
            is_row(JsonObject::of(row)) || opens_a_message(row) || marks.iter().any(|mark| row.contains(mark))
        }) && !others.filter_map(|client| client.transcript_reader()).any(|reader| reader.recognises(opening))
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        // Bookkeeping rows, which are the largest, name their type first.
        let wanted: [&[u8]; 4] = [b"user\"", b"assistant\"", b"attachment\"", b"system\""];
        if row.strip_prefix(b"{\"type\":\"").is_some_and(|rest| !wanted.iter().any(|kind| rest.starts_with(kind))) {
            return;
        }
        read(&json::decode(row), state, entries);
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        // A project's folder is named after its path. One that extends the name may be a subfolder or a neighbour.
        let slug = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let slug = slug.get(..SLUG_LIMIT).unwrap_or(&slug);
        let folders =
            std::fs::read_dir(registration::user_folder(home).join("projects")).into_iter().flatten().flatten();
        let folders = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(slug));
        let mut sessions = newest_first(folders.map(|folder| folder.path()), 1);
        sessions.retain(|session| began_in(self, session, root));
        sessions
    }
}

fn read(row: &str, state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
    let Ok(mut row) = serde_json::from_str::<SessionRow>(row) else { return };
    if let Some(cwd) = row.cwd.take() {
        state.cwd = cwd;
    }
    let agent = match row.agent_id.take() {
        Some(id) if id != state.agent.id => Agent { id, kind: String::new() },
        // Early releases kept a subagent's rows in the main file, with no id.
        None if row.is_sidechain == Some(true) && state.agent.id.is_empty() => {
            Agent { id: "sidechain".into(), kind: String::new() }
        }
        _ => state.agent.clone(),
    };
    let time = row.timestamp.and_then(clock::parse).unwrap_or_default();
    match row.r#type {
        "assistant" => read_calls(row.message, state, time, &agent, entries),
        "user" => read_user(row, state, time, &agent, entries),
        "attachment" if row.attachment.is_some_and(|attachment| attachment.get().contains("\"queued_command\"")) => {
            entries.extend(queued_prompt(&object(row.attachment), time, &agent));
        }
        "system" if row.compact_metadata.is_some() => {
            let context_tokens = object(row.compact_metadata).get("postTokens").unwrap_or_default();
            entries.push(HistoryEntry::Usage { agent: agent.id, context_tokens });
        }
        _ => {}
    }
}

fn object(raw: Option<&RawValue>) -> JsonObject<'_> {
    raw.map(|raw| JsonObject::of(raw.get())).unwrap_or_default()
}

fn read_calls(message: Message, state: &mut ReaderState, time: u64, agent: &Agent, entries: &mut Vec<HistoryEntry>) {
    let parts =
        |usage: TokenCounts| [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    let context_tokens = message.usage.into_iter().flat_map(parts).flatten().fold(0, u64::saturating_add);
    // A message that the client made up, such as an error, counts no tokens.
    if context_tokens > 0 {
        entries.push(HistoryEntry::Usage { agent: agent.id.clone(), context_tokens });
    }
    for block in message.content.0.into_iter().filter(|block| block.r#type == "tool_use") {
        let input = block.input.map_or("{}", RawValue::get);
        remember(&block, input, state);
        let tool = tools::translate(block.name, &JsonObject::of(input));
        entries.push(HistoryEntry::Call(tool.request(block.id, input, &state.cwd, time, agent.clone())));
    }
}

/// Notes the calls whose later rows hold more than a result.
fn remember(call: &Block, input: &str, state: &mut ReaderState) {
    if call.name == QUESTION_TOOL {
        state.open.extend([(QUESTION_ID.into(), call.id.clone()), (QUESTION_INPUT.into(), input.into())]);
    }
    if !state.open.contains_key(SKILL_IDS) {
        state.open.insert(SKILL_IDS.into(), String::new());
    }
    if let Some(ids) = state.open.get_mut(SKILL_IDS).filter(|_| call.name == tools::SKILL) {
        *ids = std::iter::once(call.id.as_str()).chain(ids.split(' ')).take(SKILL_LIMIT).collect::<Vec<_>>().join(" ");
    }
}

fn read_user(row: SessionRow, state: &mut ReaderState, time: u64, agent: &Agent, entries: &mut Vec<HistoryEntry>) {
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
                CallOutcome::Pending
            } else {
                CallOutcome::Ok
            }
        } else if row.tool_denial_kind.is_some()
            || object(row.permission_decision).is("decision", "reject")
            || REFUSALS.iter().any(|opening| text.starts_with(opening))
        {
            CallOutcome::Refused
        } else {
            CallOutcome::Failed
        };
        let is_answer = state.open.get(QUESTION_ID) == Some(&block.tool_use_id);
        let asked =
            is_answer.then(|| state.open.remove(QUESTION_INPUT)).flatten().filter(|_| outcome == CallOutcome::Ok);
        let answer = asked.and_then(|input| answers::prompt(&input, &text, &object(row.tool_use_result), agent, time));
        entries
            .push(HistoryEntry::Result { id: block.tool_use_id, result: ToolResult { outcome: Some(outcome), text } });
        entries.extend(answer);
    }
    // A state that knows of no call is reading the row again, which it does only for a skill's.
    let is_skill = |id: &String| state.open.get(SKILL_IDS).is_none_or(|ids| ids.split(' ').any(|skill| skill == id));
    if let Some(id) = row.source_tool_use_id.filter(is_skill).filter(|_| row.is_meta == Some(true)) {
        entries.push(HistoryEntry::Result { id, result: ToolResult { outcome: None, text: texts.join("\n") } });
    } else if !generated {
        entries.extend(prompt(&texts, row.origin.map(RawValue::get), time, agent));
    }
}

/// Looked for as text, which is quicker than parsing the details; inside a string its quotes would be escaped.
fn is_in_background(details: &str) -> bool {
    details.contains("\"backgroundTaskId\":")
}

/// A prompt typed while the agent was at work.
fn queued_prompt(attachment: &JsonObject, time: u64, agent: &Agent) -> Option<HistoryEntry> {
    if !attachment.is("type", "queued_command") || !attachment.is("commandMode", "prompt") || attachment.flag("isMeta")
    {
        return None;
    }
    prompt(&[json::text_of(attachment.raw("prompt")?)], attachment.raw("origin"), time, agent)
}

fn prompt(texts: &[String], origin: Option<&str>, time: u64, agent: &Agent) -> Option<HistoryEntry> {
    let human = origin.is_some_and(|origin| JsonObject::of(origin).is("kind", "human"));
    // What a subagent is told comes from another agent.
    if !agent.id.is_empty() || (origin.is_some() && !human) {
        return None;
    }
    let text = texts.iter().filter_map(|text| typed_part(text)).collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then(|| HistoryEntry::Prompt { agent: agent.id.clone(), time, text, human })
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
