//! Asks the policies about a call, and merges what they found into one answer.

mod answer;
mod decide;
mod outcome;

pub use answer::{Answer, Stop, Voice};
pub use decide::decide;
pub use outcome::{Fault, Finding, Origin, Outcome, Standing, Timing};

use crate::vocabulary;

vocabulary! {
    /// How strongly a finding objects, weakest first. No level allows.
    pub enum Level {
        Context = "context",
        Ask = "ask",
        Deny = "deny",
    }
}

/// A merged level as rows and people have it.
pub fn decision(level: Option<Level>) -> &'static str {
    level.map_or("none", Level::as_str)
}
