//! Claude Code.

mod setup;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

use super::json::{self, Object};
use super::payload::{self, Payload};
use super::setup::Setup;
use super::{Client, HookEvent, Reader, Session, Transcript};
use crate::call::Agent;
use crate::history::{Entry, Outcome, ToolResult};
use crate::verdict::Answer;
use crate::workspace::GuardedPath;

pub struct ClaudeCode;

/// Characters of a project's path that the name of its folder keeps.
const SLUG_LIMIT: usize = 200;

impl Client for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::well_formed(payload);
        let payload = Payload::parse(&payload)?;
        if !self.setup().events.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let mut session = payload.session(self.setup().project_variable);
        // In this mode an ask would put to the person a call that the client was going to refuse.
        session.can_ask = session.permission_mode.as_deref() != Some("dontAsk");
        session.takes_context_before = true;
        let request = payload.request(tools::translate)?;
        let (outcome, text) = match payload.event.as_str() {
            "PreToolUse" => return Ok(HookEvent::Before { session, request }),
            "PostToolUse" => tools::shown(&request.operation, payload.fields.raw("tool_response")),
            _ => (Outcome::Failed, payload.fields.text("error").unwrap_or_default()),
        };
        Ok(HookEvent::After { session, request, result: ToolResult { outcome: Some(outcome), text } })
    }

    fn answer_before(&self, answer: &Answer) -> String {
        payload::specific_answer("PreToolUse", answer)
    }

    fn answer_after(&self, context: &str) -> String {
        payload::context_answer("PostToolUse", context)
    }

    fn transcripts(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        let Some(main) = &session.transcript else { return Vec::new() };
        super::with_subagents(main, &main.with_extension("").join("subagents"), "agent-", agent)
    }

    fn recognises(&self, opening: &str) -> bool {
        // The opening may end in the middle of a row, so keys are looked for as text where no row is whole.
        let marks = ["\"parentUuid\":", "\"leafUuid\":"];
        let is_row = |row: Object| {
            row.raw("type").is_some() && ["sessionId", "uuid", "message"].iter().any(|key| row.raw(key).is_some())
        };
        let opens_a_message = |row: &str| row.replace(' ', "").starts_with("{\"type\":\"user\"");
        opening
            .lines()
            .any(|row| is_row(Object::of(row)) || opens_a_message(row) || marks.iter().any(|mark| row.contains(mark)))
    }

    fn read_row(&self, row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
        transcript::read_row(row, reader, entries);
    }

    fn recent_transcripts(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        // A project's folder is named after its path. One that extends the name may be a subfolder or a neighbour.
        let slug = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let slug = slug.get(..SLUG_LIMIT).unwrap_or(&slug);
        let folders = std::fs::read_dir(setup::user_folder(home).join("projects")).into_iter().flatten().flatten();
        let folders = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(slug));
        let mut sessions = super::newest_first(folders.map(|folder| folder.path()), 1);
        sessions.retain(|session| super::began_in(self, session, root));
        sessions
    }

    fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath> {
        setup::guarded_paths(home, root)
    }
}
