//! The command line: parses, dispatches, and turns errors into exit codes.

mod authoring;
mod bundle;
mod fleet;
mod init;
mod judge;
mod output;
mod prereg;
mod reference;
mod review;
mod setup;
mod undo;

use std::process::ExitCode;
use std::{env, io};

use clap::{Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::base::http::TransportError;
use crate::base::{platform, text};
use crate::config::ConfigError;

/// A guard for coding agents: sandboxed policies that can deny, ask or add context, and never allow.
#[derive(Parser)]
#[command(name = "hookrein", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Judge(judge::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Propose a config that fits this project
    Init(init::InitArgs),
    #[command(flatten)]
    Review(review::Command),
    /// Bring back the files that a call deleted or overwrote
    Undo(crate::snapshot::UndoRequest),
    /// Freeze a plan or its tests, and check that they stay as registered
    #[command(subcommand)]
    Prereg(prereg::Command),
    /// Pack, sign, distribute and enforce signed bundles of policies
    #[command(subcommand)]
    Bundle(bundle::Command),
    #[command(flatten)]
    Fleet(fleet::Command),
    #[command(flatten)]
    Authoring(authoring::Command),
    #[command(flatten)]
    Reference(reference::Command),
}

pub fn main() -> ExitCode {
    trace_if_asked();
    platform::survive_file_size_limit();
    let words: Vec<_> = env::args_os().skip(1).collect();
    if words.first().is_some_and(|word| word == "hook") {
        judge::hook::main(&words);
    }
    let done = match Cli::parse().command {
        Command::Judge(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Reference(command) => command.run(),
        Command::Setup(command) => command.run(),
        Command::Init(args) => args.run(),
        Command::Undo(request) => undo::run(&request),
        Command::Prereg(command) => command.run(),
        Command::Bundle(command) => command.run(),
        Command::Fleet(command) => command.run(),
        Command::Authoring(command) => command.run(),
    };
    done.unwrap_or_else(|error| {
        let closed = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
        // A connection can break in the same way as an output that nobody reads on.
        if error.chain().any(|cause| cause.downcast_ref().is_some_and(closed)) && !error.is::<TransportError>() {
            return ExitCode::SUCCESS;
        }
        print_error(&error);
        ExitCode::from(2)
    })
}

fn print_error(error: &anyhow::Error) {
    match error.downcast_ref::<ConfigError>() {
        Some(mistake) => anstream::eprintln!("{}", mistake.render()),
        None => anstream::eprintln!("error: {}", text::printable(&format!("{error:#}"))),
    }
}

/// `HOOKREIN_LOG=debug` traces to stderr.
fn trace_if_asked() {
    if let Some(level) = env::var("HOOKREIN_LOG").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        let tracer = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level);
        let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
        tracer.with_timer(tracing_subscriber::fmt::time::uptime()).finish().with(own).init();
    }
}
