//! The command line: parses, dispatches, and turns errors into exit codes.

mod authoring;
mod prereg;
mod setup;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::text;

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
    Setup(setup::Command),
    /// Freeze a plan or its tests, and check that they stay as registered
    #[command(subcommand)]
    Prereg(prereg::Command),
    #[command(flatten)]
    Authoring(authoring::Command),
}

pub fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Setup(command) => command.run(),
        Command::Prereg(command) => command.run(),
        Command::Authoring(command) => command.run(),
    };
    done.unwrap_or_else(|error| {
        let closed = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
        if error.chain().any(|cause| cause.downcast_ref().is_some_and(closed)) {
            return ExitCode::SUCCESS;
        }
        anstream::eprintln!("error: {}", text::printable(&format!("{error:#}")));
        ExitCode::from(2)
    })
}
