//! The promises, tested on the real binary. These need only Rust, git and bash.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod authoring;
mod budget;
mod bundle;
mod cache;
mod clients;
mod components;
mod config;
mod containment;
mod daily;
mod docs;
mod guards;
mod history;
mod hook;
mod loops;
mod prereg;
mod released;
mod rules;
mod shell;
mod taint;
mod waivers;

#[path = "../support.rs"]
mod support;
