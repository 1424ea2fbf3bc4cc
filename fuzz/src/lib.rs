//! The host's shell analysis on its own, so that fuzzing it does not build Wasmtime.

#![allow(dead_code, reason = "the rest of the host is left out")]

#[path = "../../host/src/shell/mod.rs"]
pub mod shell;
#[path = "../../host/src/text.rs"]
mod text;
#[path = "../../host/src/vocabulary.rs"]
mod vocabulary;

pub(crate) use vocabulary::vocabulary;

#[path = "../../host/src/call"]
pub mod call {
    mod command;
    mod effect;
    mod site;

    pub use command::{Command, Dialect};
    pub use effect::{Action, Attributes, Effect, Target, TargetKind};
    pub use site::{Disk, Node, Site, is_within, tidy};
}
