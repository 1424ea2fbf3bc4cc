//! Qwen Code.

mod registration;
mod tools;
mod transcript;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct QwenCode;

impl Client for QwenCode {
    fn name(&self) -> &'static str {
        "qwen-code"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
