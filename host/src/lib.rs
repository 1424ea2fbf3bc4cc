//! hookrein: a guard that a coding agent runs before each tool call.
//!
//! The modules are layers, and `ARCHITECTURE.md` gives their order. The default feature `runtime` builds Wasmtime and
//! the layers that rest on it; without it, calls can be read and understood but not judged.

// Much of the lower layers serves only the upper ones.
#![cfg_attr(not(feature = "runtime"), allow(dead_code, unused_imports))]

pub mod base;
pub mod bundle;
pub mod client;
pub mod config;
pub mod effects;
mod git;
pub mod history;
pub mod model;
pub mod prereg;
pub mod shell;
mod snapshot;
pub mod workspace;

#[cfg(feature = "runtime")]
pub mod authoring;
#[cfg(feature = "runtime")]
pub mod chain;
#[cfg(feature = "runtime")]
pub mod cli;
#[cfg(feature = "runtime")]
pub mod deploy;
#[cfg(feature = "runtime")]
pub mod hook;
#[cfg(feature = "runtime")]
mod init;
#[cfg(feature = "runtime")]
mod install;
#[cfg(feature = "runtime")]
pub mod log;
#[cfg(feature = "runtime")]
pub mod replay;
#[cfg(feature = "runtime")]
mod report;
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "runtime")]
mod undo;
#[cfg(feature = "runtime")]
pub mod verdict;

mod released;

#[doc(hidden)]
pub use released::top::*;
