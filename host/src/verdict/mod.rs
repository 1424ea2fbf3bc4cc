//! Merges what the policies found into one answer.

use crate::vocabulary;

vocabulary! {
    /// How strongly a finding objects, weakest first. No level allows.
    pub enum Level {
        Context = "context",
        Ask = "ask",
        Deny = "deny",
    }
}

/// What the client is told. It can stop a call or add to it, and nothing else.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub stop: Option<Stop>,
    /// For the agent.
    pub context: Option<String>,
    /// For the person.
    pub notice: Option<String>,
}

/// Each holds the reason.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Ask(String),
    Deny(String),
}
