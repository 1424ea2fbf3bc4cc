//! One call or prompt of a case, and the request that it stands for.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::file::{Files, Keys};
use super::stage::Stage;
use crate::model::{Agent, CallOutcome, Dialect, Edit, Operation, Replacement, Request, ToolResult};

#[derive(Clone, Debug)]
pub struct Step {
    pub act: Act,
    /// A subagent's name, which is also its kind. Empty for the main agent.
    pub agent: String,
    cwd: String,
    pub context_tokens: Option<u64>,
    pub result: ToolResult,
}

#[derive(Clone, Debug)]
pub enum Act {
    Prompt {
        text: String,
        human: bool,
    },
    Bash(String),
    Read(String),
    Search(String),
    Write(Write),
    Edit(Replace),
    Fetch(String),
    Mcp(Mcp),
    Spawn(String),
    /// With what the agent said last.
    EndOfTurn(String),
}

/// How a case's call ended, if the case is about the event after it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct After {
    pub result: String,
    pub outcome: Option<CallOutcome>,
    /// The new text of each file that it wrote.
    pub changed: Files,
    pub deleted: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    path: String,
    content: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    path: String,
    old: String,
    new: String,
    #[serde(default)]
    all: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mcp {
    server: String,
    tool: String,
    #[serde(default)]
    input: serde_json::Map<String, Value>,
}

impl Step {
    pub const CALL_KEYS: &[&str] = &[
        "bash",
        "read",
        "search",
        "write",
        "edit",
        "fetch",
        "mcp",
        "spawn",
        "end_of_turn",
        "agent",
        "cwd",
        "context_tokens",
    ];
    pub const HISTORY_KEYS: &[&str] = &["prompt", "human", "result", "outcome", "times"];

    pub fn read(keys: &Keys) -> Result<Self> {
        let human = keys.get("human")?.unwrap_or(!keys.has("agent"));
        let acts = [
            keys.get("prompt")?.map(|text| Act::Prompt { text, human }),
            keys.get("bash")?.map(Act::Bash),
            keys.get("read")?.map(Act::Read),
            keys.get("search")?.map(Act::Search),
            keys.get("write")?.map(Act::Write),
            keys.get("edit")?.map(Act::Edit),
            keys.get("fetch")?.map(Act::Fetch),
            keys.get("mcp")?.map(Act::Mcp),
            keys.get("spawn")?.map(Act::Spawn),
            keys.get("end_of_turn")?.map(Act::EndOfTurn),
        ];
        let Ok([act]) = <[Act; 1]>::try_from(Vec::from_iter(acts.into_iter().flatten())) else {
            let message = "give exactly one of bash, read, search, write, edit, fetch, mcp, spawn, end_of_turn or (in a history) prompt";
            return Err(keys.mistake("", message.into()));
        };
        let outcome = Some(keys.words("outcome")?.unwrap_or(CallOutcome::Ok));
        Ok(Self {
            act,
            agent: keys.get("agent")?.unwrap_or_default(),
            cwd: keys.get("cwd")?.unwrap_or_default(),
            context_tokens: keys.get("context_tokens")?,
            result: ToolResult { outcome, text: keys.get("result")?.unwrap_or_default() },
        })
    }

    /// None for a prompt or the end of a turn. The tool and its input are in no client's words: they are the case's own.
    pub fn request(&self, stage: &Stage, number: usize, time: u64) -> Option<Request> {
        let cwd = stage.absolute(&stage.root, &self.cwd);
        let absolute = |path| stage.absolute(&cwd, path);
        let change = |edit| Operation::Change { edits: vec![edit] };
        let (input, operation) = match &self.act {
            Act::Prompt { .. } | Act::EndOfTurn(_) => return None,
            Act::Bash(line) => {
                (json!({"command": line}), Operation::Shell { script: line.clone(), dialect: Dialect::Posix })
            }
            Act::Read(path) => (json!({"path": absolute(path)}), Operation::Read { paths: vec![absolute(path)] }),
            Act::Search(path) => (json!({"path": absolute(path)}), Operation::Search { path: absolute(path) }),
            Act::Write(Write { path, content }) => (
                json!({"path": absolute(path), "content": content}),
                change(Edit::Write { path: absolute(path), content: content.clone() }),
            ),
            Act::Edit(Replace { path, old, new, all }) => {
                let replacements = vec![Replacement { old: old.clone(), new: new.clone(), all: *all }];
                let input = json!({"path": absolute(path), "old": old, "new": new, "all": all});
                (input, change(Edit::Replace { path: absolute(path), replacements }))
            }
            Act::Fetch(url) => (json!({"url": url}), Operation::Fetch { urls: vec![url.clone()] }),
            Act::Mcp(Mcp { server, tool, input }) => {
                (input.clone().into(), Operation::Mcp { server: server.clone(), tool: tool.clone() })
            }
            Act::Spawn(kind) => (json!({"kind": kind}), Operation::Spawn { kind: kind.clone() }),
        };
        let tool = match &operation {
            Operation::Mcp { server, tool } => format!("mcp__{server}__{tool}"),
            other => other.kind().to_string(),
        };
        let agent = Agent { id: self.agent.clone(), kind: self.agent.clone() };
        let (id, input) = (format!("call-{number}"), input.to_string());
        Some(Request { id, tool, input, cwd, time, agent, operation, parent: None })
    }
}
