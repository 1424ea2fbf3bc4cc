//! The commands that show what is in force and what happened, and take the person's say in it.

mod check;
mod explain;
mod export;
mod list;
mod log;
mod report;
mod rule;
mod stats;
mod trust;
mod waive;
mod waivers;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::client::CLIENTS;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the calls that were judged, oldest first
    Log(log::Args),
    /// Show why a call got its decision, and the ways forward
    Explain(explain::Args),
    /// Silence the rule behind a stop, for that target: for a while, or for good in its project
    Waive(waive::Args),
    /// List the waivers in force, or revoke one
    Waivers(waivers::Args),
    /// Write the calls, the stops and what can be undone into one HTML page
    Report(report::Args),
    /// Show how often each rule fired, and what you then did
    Stats(stats::Args),
    /// Show the policies in force here
    List(list::Args),
    /// Explain a rule: what it catches, why, and what to do instead
    Rule(rule::Args),
    /// Check the config, and compile its policies
    Check(check::Args),
    /// Review this project's config, and let it add code and replace your entries
    Trust(trust::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Check(args) => return args.run(),
            Self::Log(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Waive(args) => args.run(),
            Self::Waivers(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Stats(args) => args.run(),
            Self::List(args) => args.run(),
            Self::Rule(args) => args.run(),
            Self::Trust(args) => args.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Refuses a shell that an agent started and, unless the command may be scripted, one with no terminal.
pub(super) fn require_person(needs_terminal: bool, instead: &str) -> Result<()> {
    if let Some(client) = CLIENTS.iter().find(|client| client.started_this_process()) {
        anyhow::bail!("only the person may do this, and this shell was started by {}; {instead}", client.name());
    }
    ensure!(!needs_terminal || io::stdin().is_terminal(), "only the person may do this, at a terminal; {instead}");
    Ok(())
}
