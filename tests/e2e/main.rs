//! The promises, tested on the real binary. These need only Rust, git and bash.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod budget;
mod components;
mod containment;
mod events;
mod hook;
mod layers;
mod loops;
#[cfg(windows)]
mod windows;

// These rest on bash, file modes, symlinks or a terminal.
#[cfg(unix)]
mod authoring;
#[cfg(unix)]
mod builtins;
#[cfg(unix)]
mod bundle;
#[cfg(unix)]
mod cache;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
mod config;
#[cfg(unix)]
mod daily;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod git;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod history;
#[cfg(unix)]
mod init;
#[cfg(unix)]
mod prereg;
#[cfg(unix)]
mod projects;
#[cfg(unix)]
mod released;
#[cfg(unix)]
mod released_paths;
#[cfg(unix)]
mod remembering;
#[cfg(unix)]
mod resources;
#[cfg(unix)]
mod rules;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod stress;
#[cfg(unix)]
mod taint;
#[cfg(unix)]
mod undo;
#[cfg(unix)]
mod waivers;

#[path = "../support.rs"]
mod support;
