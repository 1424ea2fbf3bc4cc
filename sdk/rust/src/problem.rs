//! Why the host has no answer.

use crate::ProblemKind;

/// The answer of an import, or of [`Policy::evaluate`](crate::Policy::evaluate).
pub type Result<T = (), E = Problem> = std::result::Result<T, E>;

/// Why an import has no answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
}

impl Problem {
    /// A problem of the policy's own, such as a file that does not parse.
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// Turns the problem `NotFound` into none: `optional(files::read_text("notes.md"))?`.
pub fn optional<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(problem) if problem.kind == ProblemKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
