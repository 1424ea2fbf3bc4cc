//! Gemini CLI.

mod paths;
mod registration;
mod tools;
mod transcript;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct GeminiCli;

impl Client for GeminiCli {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
