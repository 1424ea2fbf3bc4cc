//! The local agent of VS Code, by its documentation. Its transcripts have no stable format.

mod registration;
mod tools;
mod wire;

use super::registration::Registration;
use super::{Client, TranscriptReader};

pub struct VsCode;

impl Client for VsCode {
    fn name(&self) -> &'static str {
        "vscode"
    }

    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader> {
        None
    }

    fn registration(&self) -> &'static Registration {
        &registration::REGISTRATION
    }
}
