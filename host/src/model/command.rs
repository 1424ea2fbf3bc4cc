//! The commands of a shell call. `wit/types.wit` documents each field.

use serde::{Deserialize, Serialize};

use super::Attributes;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// One simple command of a shell line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    pub cwd: String,
    pub stdin: Option<String>,
    pub requires: Vec<u32>,
    pub decisive: bool,
    pub attributes: Attributes,
}

impl Command {
    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        self.argv.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    }
}
