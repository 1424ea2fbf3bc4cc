//! More about the proposed call. Every policy may use it.

use crate::{Level, Role, host};

/// A file at one moment.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// There is no such file.
    Absent,
    Text(String),
    /// It is not text, is too large or cannot be read; or the client would reject the edit, so there is no result.
    Unknown,
}

impl Content {
    /// The text, if there is a file and it is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Absent | Self::Unknown => None,
        }
    }
}

/// A file that the call would write, computed without touching the disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// Resolved, like an effect's target.
    pub path: String,
    pub before: Content,
    pub after: Content,
    /// The passages that the call replaces and what it puts there, in order, known even where the file is not.
    pub replacements: Vec<(String, String)>,
}

/// A path that the guard depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct GuardedPath {
    pub path: String,
    /// Everything below it is guarded too.
    pub tree: bool,
    pub role: Role,
    /// For a settings file that holds other things too: the dotted keys that matter, as globs. Empty if all of it does.
    pub keys: Vec<String>,
}

/// The tool's input as the client sent it, as JSON text. Its shape differs between clients.
pub fn input() -> String {
    host::input()
}

/// Each file that a write, an edit or a patch would change. After a call: the first 64 that it really changed.
pub fn changes() -> Vec<Change> {
    host::changes()
}

/// A fact about the call's circumstances by its name in the contract, if it is known. Each has its own function below.
pub fn attribute(name: &str) -> Option<String> {
    host::attribute(name)
}

/// An [`attribute`] that is a number.
pub fn count(name: &str) -> Option<u64> {
    attribute(name)?.parse().ok()
}

/// The agent that makes the call. Empty for the main agent.
pub fn agent() -> String {
    attribute("agent").unwrap_or_default()
}

/// The kind of the subagent that makes the call. None for the main agent.
pub fn agent_kind() -> Option<String> {
    attribute("agent-kind")
}

/// The name of the client that makes the call.
pub fn client() -> Option<String> {
    attribute("client")
}

/// The client's id for the session.
pub fn session() -> Option<String> {
    attribute("session")
}

/// The client's own word for how it asks for permission.
pub fn permission_mode() -> Option<String> {
    attribute("permission-mode")
}

/// The person's home folder, resolved.
pub fn home() -> Option<String> {
    attribute("home")
}

/// The size of this agent's context at its latest reply.
pub fn context_tokens() -> Option<u64> {
    count("context-tokens")
}

/// The calls that this agent has made so far.
pub fn calls() -> Option<u64> {
    count("calls")
}

/// The subagents that this agent has started so far.
pub fn spawns() -> Option<u64> {
    count("spawns")
}

/// The level that the config or the profile gives one of this policy's rules. None if they give it none, or switch it off.
pub fn configured_level(rule: &str) -> Option<Level> {
    let word = attribute(&["level:", rule].concat())?;
    [Level::Context, Level::Ask, Level::Deny].into_iter().find(|level| level.as_str() == word)
}

/// Whether the call is replayed from a recording, which has no files.
pub fn is_recording() -> bool {
    attribute("recording").is_some_and(|value| value == "true")
}

/// The guard's own config, state and registration, and the clients' transcripts.
pub fn guarded_paths() -> Vec<GuardedPath> {
    host::guarded_paths()
}
