//! The promises, tested on the real binary. These need only Rust, git and bash.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod authoring;
mod budget;
mod bundle;
mod clients;
mod config;
mod containment;
mod daily;
mod guards;
mod history;
mod hook;
mod loops;
mod prereg;
mod rules;
mod shell;
mod taint;

#[path = "../support.rs"]
mod support;
