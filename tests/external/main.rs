//! Tests that need real clients, other toolchains or a registry. `.ci/run` installs those; without them these fail.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod authoring;
mod bundle;
mod clients;
mod mcp;
mod powershell;
mod prereg;
mod programs;
mod report;
mod shell;
mod tasks;
mod undo;

#[path = "../support.rs"]
mod support;
