//! The commands that put the hook into a client's settings, take it out, and check on it.

mod doctor;
mod document;
mod hook_command;
mod install;
mod receipt;
mod registration;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::client::setup::Scope;
use crate::client::{self, CLIENTS, Client};
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register the hook with your coding agents
    Install(Options),
    /// Remove the hook, and leave every other setting as it is
    Uninstall(Options),
    /// Check that the hook is in force, and say how to fix what is not
    Doctor(doctor::Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// The client; may repeat [default: each one that is present]
    #[arg(long, value_parser = client_parser())]
    client: Vec<&'static dyn Client>,
    /// Use the current project's settings, not your own
    #[arg(long, conflicts_with_all = ["managed", "path"])]
    project: bool,
    /// Use the settings that an administrator sets for every user; needs root
    #[arg(long)]
    managed: bool,
    /// Use this settings file
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,
    /// The shell line that runs the hook [default: this binary, by its absolute path]
    #[arg(long, value_name = "CMD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    command: Option<String>,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Install(options) => install::install(&options),
            Self::Uninstall(options) => install::uninstall(&options),
            Self::Doctor(options) => doctor::run(&options),
        }
    }
}

impl Options {
    fn scope(&self) -> Scope {
        match (self.managed, self.project) {
            (true, _) => Scope::Managed,
            (_, true) => Scope::Project,
            _ => Scope::User,
        }
    }
}

fn client_parser() -> impl TypedValueParser<Value = &'static dyn Client> {
    let names = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.name()));
    names.try_map(|name| client::by_name(&name).ok_or("no such client"))
}

fn has_been_used(client: &dyn Client, home: &Path) -> bool {
    client.setup().file(Scope::User, home, home).as_deref().and_then(Path::parent).is_some_and(Path::is_dir)
}

fn is_present(client: &dyn Client, home: &Path) -> bool {
    has_been_used(client, home) || hook_command::on_path(client.setup().program).is_some()
}

/// A path for a person to read.
fn shown(path: &Path, home: &Path) -> String {
    let short = path.strip_prefix(home).map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest));
    text::printable(&short.to_string_lossy()).into_owned()
}
