//! Claude Code.

mod answers;
mod registration;
mod skill;
mod tools;
mod transcript;
mod transfers;
mod wire;
mod worktree;

pub use transfers::add_transfers;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct ClaudeCode;

impl Client for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
