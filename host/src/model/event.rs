//! The moments at which policies are asked.

use super::{CallOutcome, ChangedFile};
use crate::base::vocabulary;

/// How the reason opens with which the agent is sent back. Clients record that reason as if the person had typed it.
pub const HOLD_OPENING: &str = "hookrein: the turn is not over yet.";

vocabulary! {
    #[derive(Default)]
    pub enum PolicyEvent {
        #[default]
        BeforeCall = "before-call",
        AfterCall = "after-call",
        EndOfTurn = "end-of-turn",
    }
}

/// A [`PolicyEvent`] with what is known at it.
#[derive(Clone, Debug, Default)]
pub enum EventDetails {
    #[default]
    BeforeCall,
    AfterCall(CallResult),
    EndOfTurn(EndOfTurn),
}

/// `wit/types.wit` documents these.
#[derive(Clone, Debug)]
pub struct CallResult {
    pub number: u32,
    pub outcome: CallOutcome,
    pub changed: Option<Vec<ChangedFile>>,
}

/// The moment when the main agent is about to hand back to the person.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EndOfTurn {
    pub cwd: String,
    /// Milliseconds since 1970.
    pub time: u64,
    /// What the agent said last, where the client tells.
    pub message: String,
    /// Some hook has already sent the agent back in this turn.
    pub continued: bool,
}

impl PolicyEvent {
    pub fn is_before_call(&self) -> bool {
        *self == Self::BeforeCall
    }
}

impl EventDetails {
    pub fn event(&self) -> PolicyEvent {
        match self {
            Self::BeforeCall => PolicyEvent::BeforeCall,
            Self::AfterCall(_) => PolicyEvent::AfterCall,
            Self::EndOfTurn(_) => PolicyEvent::EndOfTurn,
        }
    }

    /// The files that the call really changed, if it has run and they are known.
    pub fn changed(&self) -> Option<&[ChangedFile]> {
        if let Self::AfterCall(result) = self { result.changed.as_deref() } else { None }
    }
}

impl EndOfTurn {
    /// A request that does nothing, at the turn's place and time.
    pub fn request(&self) -> super::Request {
        super::Request { input: "{}".into(), cwd: self.cwd.clone(), time: self.time, ..Default::default() }
    }
}
