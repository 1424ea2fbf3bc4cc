//! What passes between a client and the hook: payloads in, answers out.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json::JsonObject;
use crate::model::{Answer, EndOfTurn, HistoryEntry, Request, ToolResult};

pub trait WireFormat {
    fn capabilities(&self) -> Capabilities;

    /// Whether this client sent a payload, going by its fields.
    fn likeness(&self, payload: &JsonObject) -> Likeness;

    /// Reads a hook's payload.
    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent>;

    /// Reads a payload that [`Self::parse`] has no use for, since it is about no call.
    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>>;

    /// Whether an ask is safe in its usual modes. [`Session::can_ask`] has the answer for one session.
    fn can_ask(&self) -> bool {
        self.capabilities().asks.is_some()
    }

    /// Whether this is a call of a tool of the client's that hands its script to the person's own shell.
    fn runs_in_login_shell(&self, _request: &Request) -> bool {
        false
    }

    /// The JSON object that tells the client this before a call.
    fn answer_before(&self, answer: &Answer) -> String;

    /// The JSON object that gives the agent context, and the person a notice, after a call that ended in `result`.
    fn answer_after_call(&self, answer: &Answer, result: &ToolResult) -> String;

    /// The JSON object that sends the agent back with the reason of the answer's stop, and gives the person its notice.
    fn answer_end_of_turn(&self, answer: &Answer) -> String;

    /// What the client would send before running a shell line. `doctor` tests the hook with it.
    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value;

    /// Whether the client would take this output of a hook for a stop.
    fn is_stop(&self, answer: &Value) -> bool;
}

/// What a client's hooks can do. The manual's table of differences is made from these.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// When an ask prompts the person, in words. With none, every ask becomes a deny.
    pub asks: Option<&'static str>,
    /// Context given before a call reaches the agent.
    pub takes_context_before: bool,
    /// A call that fails has an event, whose context reaches the agent.
    pub answers_after_failure: bool,
    /// A notice reaches the person.
    pub shows_notices: bool,
    pub gives_call_ids: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Unlike,
    /// The client sends such payloads, but so do others.
    Possible,
    /// It has a field that is this client's alone.
    Certain,
}

impl Likeness {
    pub(super) fn of(is_possible: bool, is_marked: bool) -> Self {
        match (is_possible, is_marked) {
            (false, _) => Self::Unlike,
            (true, false) => Self::Possible,
            (true, true) => Self::Certain,
        }
    }
}

/// What a payload reports.
#[derive(Debug)]
pub enum HookEvent {
    Before {
        session: Session,
        request: Request,
    },
    After {
        session: Session,
        request: Request,
        result: ToolResult,
    },
    /// An event that hookrein has no use for.
    Unused,
}

/// What a payload reports of the turn as a whole.
#[derive(Debug)]
#[non_exhaustive]
pub enum TurnEvent {
    End {
        session: Session,
        turn: EndOfTurn,
    },
    /// What a transcript would hold, from a client that has none to read: a prompt, for example.
    Record {
        session: Session,
        cwd: String,
        entries: Vec<HistoryEntry>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: String,
    pub transcript: Option<PathBuf>,
    /// The folder in which the session began, where the client names one.
    pub project: Option<PathBuf>,
    pub permission_mode: Option<String>,
    /// An ask reaches the person, and neither lets the call run nor overrides the client's own refusal.
    pub can_ask: bool,
    /// Context given before a call reaches the agent.
    pub takes_context_before: bool,
}
