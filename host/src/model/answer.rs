//! What a client is told.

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
