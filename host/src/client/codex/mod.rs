//! Codex.

mod output;
mod registration;
mod tools;
mod transcript;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
