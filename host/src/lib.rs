//! hookrein: a guard that a coding agent runs before each tool call. `ARCHITECTURE.md` maps these modules.
//!
//! The library exists for the binary, its tests and its benches. It is not a stable interface.

pub mod authoring;
pub mod bundle;
pub mod call;
pub mod chain;
pub mod cli;
pub mod client;
pub mod clock;
pub mod config;
pub mod dirs;
pub mod disk;
pub mod history;
pub mod hook;
pub mod log;
pub mod managed;
pub mod prereg;
pub mod problem;
pub mod replay;
pub mod runtime;
pub mod shell;
pub mod text;
pub mod tokens;
pub mod verdict;
mod vocabulary;
pub mod waiver;
pub mod workspace;

pub(crate) use vocabulary::vocabulary;
