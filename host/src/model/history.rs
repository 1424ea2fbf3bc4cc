//! What transcripts and hook events tell the history, in neutral words.

use serde::{Deserialize, Serialize};

use super::{Level, Request};
use crate::base::vocabulary;

vocabulary! {
    pub enum CallOutcome {
        Ok = "ok",
        Failed = "failed",
        /// A hook, the client or the person kept it from running.
        Refused = "refused",
        Pending = "pending",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum HistoryEntry {
    /// User-role text that the client did not generate. `human` only where the client says a person typed it.
    Prompt {
        agent: String,
        time: u64,
        text: String,
        human: bool,
    },
    /// A transcript may repeat a call; the history merges by id.
    Call(Request),
    Result {
        id: String,
        result: ToolResult,
    },
    /// The size of an agent's context at its latest request to the model.
    Usage {
        agent: String,
        context_tokens: u64,
    },
}

impl HistoryEntry {
    /// Whether it is the reason with which the agent was sent back, in whatever the client wrapped it.
    pub fn is_hold(&self) -> bool {
        matches!(self, Self::Prompt { text, human: false, .. } if text.contains(super::HOLD_OPENING))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    /// None where the source does not tell, so that another source decides.
    pub outcome: Option<CallOutcome>,
    /// What the agent was shown.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastFinding {
    pub policy: String,
    pub rule: String,
    pub level: Level,
    pub target: String,
}
