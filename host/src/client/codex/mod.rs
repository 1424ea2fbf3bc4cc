//! Codex.

mod output;
mod patch;
mod setup;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

pub use patch::edits_by;

use super::json;
use super::payload::{self, Payload};
use super::setup::Setup;
use super::{Client, HookEvent, Reader, Session, Transcript};
use crate::call::Agent;
use crate::history::Entry;
use crate::verdict::{Answer, Stop};
use crate::workspace::GuardedPath;

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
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
        let mut session = Session { takes_context_before: true, ..payload.session(self.setup().project_variable) };
        // The payload's folder is the call's own, which the model chooses. The transcript has the session's.
        let began = session.transcript.as_deref().and_then(transcript::first_folder);
        session.project = began.map(|folder| crate::dirs::project_root(&folder).to_owned());
        let request = payload.request(tools::translate)?;
        if payload.event == "PreToolUse" {
            return Ok(HookEvent::Before { session, request });
        }
        let result = output::of_event(&request.operation, payload.fields.raw("tool_response").unwrap_or_default());
        Ok(HookEvent::After { session, request, result })
    }

    fn answer_before(&self, answer: &Answer) -> String {
        let stop = payload::denial(answer).cloned().map(Stop::Deny);
        payload::specific_answer("PreToolUse", &Answer { stop, ..answer.clone() })
    }

    fn answer_after(&self, context: &str) -> String {
        payload::context_answer("PostToolUse", context)
    }

    fn transcripts(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        // Each agent's payloads name its own file, and all of them the same session.
        session.transcript.iter().map(|path| Transcript { path: path.clone(), agent: agent.clone() }).collect()
    }

    fn recognises(&self, opening: &str) -> bool {
        opening.lines().find(|row| !row.trim().is_empty()).is_some_and(transcript::opens_a_rollout)
    }

    fn read_row(&self, row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
        transcript::read_row(row, reader, entries);
    }

    fn recent_transcripts(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        let mut sessions = super::newest_first([setup::user_folder(home).join("sessions")], 4);
        sessions.retain(|session| super::began_in(self, session, root));
        sessions
    }

    fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath> {
        setup::guarded_paths(home, root)
    }
}
