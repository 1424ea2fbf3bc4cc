//! The coding agents that call hookrein. Only the folders below know a client's own words.
//!
//! A client has three parts: a [`WireFormat`] for payloads and answers, a [`TranscriptReader`] if it keeps a transcript
//! that can be read, and a [`Registration`] that says how it is told to run the hook.

mod answers;
mod claude_code;
mod codex;
mod copilot;
mod credentials;
mod cursor;
mod droid;
mod folders;
mod gemini_cli;
pub mod hook_list;
mod json;
mod launch;
mod opencode;
mod patch;
mod payload;
mod pi;
mod qwen_code;
pub mod registration;
mod script;
mod sender;
mod tool;
mod transcript;
mod vscode;
mod wire;

pub(crate) use claude_code::add_transfers;
pub(crate) use credentials::mark_credentials;
use folders::folder_from_env;
pub use launch::mark_nested;
pub use patch::edits_by;
use registration::Registration;
pub use sender::{Received, receive};
pub(crate) use tool::with_home;
pub use transcript::{ReaderState, Transcript, TranscriptReader};
pub use wire::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat};

use crate::model::Request;
#[doc(hidden)]
pub use crate::released::client::*;

/// The client that a payload is from, unless `--client` names another or the payload shows that another sent it.
pub const DEFAULT: &dyn Client = &claude_code::ClaudeCode;

/// Every client.
pub const CLIENTS: &[&dyn Client] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &gemini_cli::GeminiCli,
    &copilot::Copilot,
    &opencode::OpenCode,
    &qwen_code::QwenCode,
    &pi::Pi,
    &droid::Droid,
    &cursor::Cursor,
    &vscode::VsCode,
];

pub fn by_name(name: &str) -> Option<&'static dyn Client> {
    CLIENTS.iter().copied().find(|client| client.name() == name)
}

pub trait Client: WireFormat + Sync {
    /// As given to `--client`.
    fn name(&self) -> &'static str;

    /// With none, the history holds only what the hook's own events report.
    fn transcript_reader(&self) -> Option<&'static dyn TranscriptReader>;

    fn registration(&self) -> &'static Registration;

    /// Whether this process runs in a shell of the client's, by the variable that it sets there.
    fn started_this_process(&self) -> bool {
        is_set(self.registration().shell_variable)
    }
}

/// Whether the client hands a shell call to the person's own shell, which may be zsh. Otherwise it uses bash.
pub(crate) fn runs_in_login_shell(request: &Request) -> bool {
    CLIENTS.iter().any(|client| client.runs_in_login_shell(request))
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
