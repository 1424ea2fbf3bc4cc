//! Claude Code.

mod tools;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use super::json::{self, Object};
use super::payload::{self, Payload};
use super::{Client, HookEvent, Reader, Session, Transcript};
use crate::call::Agent;
use crate::history::{Entry, Outcome, ToolResult};
use crate::verdict::Answer;
use crate::workspace::{GuardedPath, Role};

pub struct ClaudeCode;

const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

/// The settings that register the hook, switch it off, or change the environment that it finds its files by.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "disableAllHooks",
    "allowManagedHooksOnly",
    "enabledPlugins.hookrein*",
    "env.HOOKREIN_*",
    "env.XDG_*",
    "env.HOME",
    "env.CLAUDE_PROJECT_DIR",
    "env.CLAUDE_CONFIG_DIR",
];

fn user_folder(home: &Path) -> PathBuf {
    super::folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

impl Client for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::well_formed(payload);
        let payload = Payload::parse(&payload)?;
        if !matches!(payload.event.as_str(), "PreToolUse" | "PostToolUse" | "PostToolUseFailure") {
            return Ok(HookEvent::Unused);
        }
        let mut session = payload.session(Some("CLAUDE_PROJECT_DIR"));
        // In this mode an ask would put to the person a call that the client was going to refuse.
        session.can_ask = session.permission_mode.as_deref() != Some("dontAsk");
        session.takes_context_before = true;
        let request = payload.request(tools::translate)?;
        let (outcome, text) = match payload.event.as_str() {
            "PreToolUse" => return Ok(HookEvent::Before { session, request }),
            "PostToolUse" => (Outcome::Ok, tools::shown(&request.operation, payload.fields.raw("tool_response"))),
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
        let files = fs::read_dir(main.with_extension("").join("subagents")).into_iter().flatten().flatten();
        let subagents = files.filter_map(|file| {
            let id = file.file_name().to_str()?.strip_prefix("agent-")?.strip_suffix(".jsonl")?.to_owned();
            let agent = if id == agent.id { agent.clone() } else { Agent { id, kind: String::new() } };
            Some(Transcript { path: file.path(), agent })
        });
        std::iter::once(Transcript { path: main.clone(), agent: Agent::default() }).chain(subagents).collect()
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
        let slug = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        super::newest_first(&user_folder(home).join("projects").join(slug), 1)
    }

    fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath> {
        let (user, project) = (user_folder(home), root.join(".claude"));
        let file = |path, keys| GuardedPath { path, tree: false, role: Role::Registration, keys };
        let tree = |path, role| GuardedPath { path, tree: true, role, keys: &[] };
        vec![
            file(user.join("settings.json"), HOOK_KEYS),
            file(project.join("settings.json"), HOOK_KEYS),
            file(project.join("settings.local.json"), HOOK_KEYS),
            file(user.join("plugins/installed_plugins.json"), &["plugins.hookrein*"]),
            tree(user.join("plugins/cache/hookrein"), Role::Registration),
            tree(MANAGED_FOLDER.into(), Role::Registration),
            tree(user.join("projects"), Role::Transcript),
        ]
    }
}
