//! Asks the policies about a call or a turn, and merges what they found into one answer.

mod answer;
mod decide;
mod later;
mod outcome;
mod roots;
mod scope;

pub use answer::AnswerOptions;
pub use decide::decide;
pub use outcome::{Enforcement, Finding, Origin, Outcome, Timing};

use crate::model;
#[doc(hidden)]
pub use crate::released::verdict::*;

/// A merged level as rows and people have it.
pub fn decision(level: Option<model::Level>) -> &'static str {
    level.map_or("none", model::Level::as_str)
}
