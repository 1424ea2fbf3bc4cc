//! Gemini CLI.

mod paths;
mod setup;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::json;
use super::payload::{self, Payload};
use super::setup::Setup;
use super::{Client, HookEvent, Reader, Session, Transcript};
use crate::call::Agent;
use crate::history::Entry;
use crate::verdict::Answer;
use crate::workspace::GuardedPath;

pub struct GeminiCli;

impl Client for GeminiCli {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::well_formed(payload);
        let payload = Payload::parse(&payload)?;
        if !self.setup().events.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let session = payload.session(self.setup().project_variable);
        let context = payload.fields.object("mcp_context");
        let mcp = context.text("server_name").zip(context.text("tool_name"));
        let cwd = payload.fields.text("cwd").map(PathBuf::from);
        let request = payload.request(|name, input| tools::translate(name, input, mcp, cwd.as_deref()))?;
        if payload.event == "BeforeTool" {
            return Ok(HookEvent::Before { session, request });
        }
        let response = payload.fields.object("tool_response");
        let error = response.object("error").text("message");
        let text = || response.raw("llmContent").map(json::text_of).unwrap_or_default();
        let result = tools::result(request.tool == tools::SHELL, error.is_some(), &error.unwrap_or_else(text));
        Ok(HookEvent::After { session, request, result })
    }

    fn answer_before(&self, answer: &Answer) -> String {
        let mut body = Map::new();
        if let Some(reason) = payload::denial(answer) {
            body.extend([("decision".into(), json!("deny")), ("reason".into(), json!(reason))]);
        }
        body.extend(answer.notice.iter().map(|notice| ("systemMessage".into(), json!(notice))));
        Value::from(body).to_string()
    }

    fn answer_after(&self, context: &str) -> String {
        payload::context_answer("AfterTool", context)
    }

    fn transcripts(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        let Some(main) = &session.transcript else { return Vec::new() };
        let name = Path::new(&session.id).file_name().unwrap_or("subagents".as_ref());
        super::with_subagents(main, &main.with_file_name(name), "", agent)
    }

    fn recognises(&self, opening: &str) -> bool {
        opening.lines().next().is_some_and(transcript::is_header)
    }

    fn read_row(&self, row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
        transcript::read_row(row, reader, entries);
    }

    fn recent_transcripts(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        super::newest_first(setup::chat_folders(home, root), 1)
    }

    fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath> {
        setup::guarded_paths(home, root)
    }
}
