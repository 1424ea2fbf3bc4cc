//! OpenCode. It keeps its sessions in SQLite, so the history comes from its plugin's events.

mod registration;
mod tools;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct OpenCode;

impl Client for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        None
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
