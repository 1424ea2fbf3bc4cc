//! The commands that judge calls. They differ only in input and output.

mod effects;
pub mod hook;
mod replay;
mod run;

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::client::{self, CLIENTS, Client};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answer one payload on stdin; this is what a client runs
    Hook(hook::Args),
    /// Judge one call and show the verdict, without running or recording it
    Run(run::Args),
    /// Show what would have been said about recorded sessions
    Replay(replay::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Hook(args) => args.run(),
            Self::Run(args) => args.run()?,
            Self::Replay(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) fn client_parser() -> impl TypedValueParser<Value = &'static dyn Client> {
    let names = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.name()));
    names.try_map(|name| client::by_name(&name).ok_or("there is no such client"))
}
