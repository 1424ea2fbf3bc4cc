//! GitHub Copilot CLI.

mod registration;
mod tools;
mod transcript;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct Copilot;

impl Client for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
