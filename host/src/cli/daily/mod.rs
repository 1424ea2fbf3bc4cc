//! The commands of daily use: seeing what is in force and what happened, and the person's say in it.

mod check;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the config, and compile its policies
    Check(check::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Check(args) => args.run(),
        }
    }
}
