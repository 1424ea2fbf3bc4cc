//! Why one of a policy's imports has no answer. `wit/types.wit` documents the kinds.

use std::io;

use crate::base::vocabulary;

vocabulary! {
    pub enum ProblemKind {
        Denied = "denied",
        NotFound = "not-found",
        Unavailable = "unavailable",
        TooLarge = "too-large",
        Unreadable = "unreadable",
        Invalid = "invalid",
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
}

impl ProblemKind {
    pub fn because(self, message: impl Into<String>) -> Problem {
        Problem { kind: self, message: message.into() }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ProblemKind::NotFound,
            io::ErrorKind::PermissionDenied => ProblemKind::Denied,
            _ => ProblemKind::Unreadable,
        };
        kind.because(error.to_string())
    }
}
