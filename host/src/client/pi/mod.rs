//! Pi.

mod registration;
mod tools;
mod transcript;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct Pi;

impl Client for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        Some(&Self)
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
