//! Something that kept hookrein from judging a call, and what happens to the call then.

use serde::{Deserialize, Serialize};

use super::Level;
use crate::base::{text, vocabulary};

/// Bytes of a fault's message.
const FAULT_LIMIT: usize = 900;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// None for a fault of the host or the config.
    pub policy: Option<String>,
    pub message: String,
    /// What happens to the call. None where the call is judged as well as ever, so that no `on_fault` makes it a stop.
    pub draws: Option<OnFault>,
    pub managed: bool,
}

vocabulary! {
    pub enum OnFault {
        Warn = "warn",
        Ask = "ask",
        Deny = "deny",
    }
}

impl OnFault {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Warn => None,
            Self::Ask => Some(Level::Ask),
            Self::Deny => Some(Level::Deny),
        }
    }
}

impl Fault {
    /// The rule under which a policy's fault is waived.
    pub const RULE: &str = "fault";

    /// Something that keeps the call from being judged in full.
    pub fn of_host(message: String) -> Self {
        Self { draws: Some(OnFault::Warn), ..Self::notice(message) }
    }

    /// Something that the person should mend, though the call is judged in full.
    pub fn notice(message: String) -> Self {
        let message = text::one_line(&text::shorten(&message, FAULT_LIMIT));
        Self { policy: None, message, draws: None, managed: false }
    }

    pub fn level(&self) -> Option<Level> {
        self.draws.and_then(OnFault::level)
    }

    /// As the person and the agent read it.
    pub fn line(&self) -> String {
        format!("hookrein fault: {}", self.message)
    }
}
