//! Cursor, by its documentation. Its transcripts have no documented format.

mod registration;
mod tools;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct Cursor;

impl Client for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        None
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
