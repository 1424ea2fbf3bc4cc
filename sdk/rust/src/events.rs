//! What a policy is given after a call, and at the end of a turn.

use crate::{Action, Outcome};

/// How a call ended. See [`Policy::after_call`](crate::Policy::after_call).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallResult {
    /// Its number in the [`history`](crate::history), which has the call by now.
    pub number: u32,
    /// `Ok`, `Failed`, or `Pending` for a job that goes on.
    pub outcome: Outcome,
    /// What the agent was shown.
    pub text: String,
    /// None if it is not known: in a recording, or if saving for undo is off or has failed.
    /// [`details::changes`](crate::details::changes) has their text before and after.
    pub changed: Option<Vec<ChangedFile>>,
}

/// A file that a call really changed, whatever its effects had said.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChangedFile {
    /// Resolved, like an effect's target.
    pub path: String,
    /// `Create`, `Modify` or `Delete`.
    pub action: Action,
}

/// The moment when the main agent is about to hand back. See [`Policy::end_of_turn`](crate::Policy::end_of_turn).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub cwd: String,
    /// The project's folder.
    pub root: String,
    /// Milliseconds since 1970, UTC.
    pub time: u64,
    /// What the agent said last. Empty if the client does not tell.
    pub message: String,
}

impl Turn {
    /// A call that does nothing, at the turn's place and time, for helpers such as [`Glob`](crate::Glob) that need one.
    pub fn as_call(&self) -> crate::Call {
        crate::Call { cwd: self.cwd.clone(), root: self.root.clone(), time: self.time, ..crate::Call::default() }
    }
}
