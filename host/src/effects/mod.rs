//! From a client's request to a call: its commands and effects, and the files before and after it.

mod case;
pub mod change;
mod edited;
mod hunks;
mod intent;
mod mcp;
mod package;
mod service;
mod understand;

pub use understand::understand;
