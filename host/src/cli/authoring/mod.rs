//! The commands of someone who writes or adopts a policy.

mod entries;
mod inspect;
mod project;
pub(super) mod test;

use std::path::Path;
use std::process::ExitCode;

use crate::base::text;
use crate::config::{ComponentSource, PolicyEntry};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a policy in Rust, Python, JavaScript or TypeScript
    New(project::New),
    /// Build a policy's folder into policy.wasm
    Build(project::Build),
    /// Run a policy's cases through the real host
    Test(test::Test),
    /// Show a policy's rules, its settings and what it can read
    Inspect(inspect::Inspect),
    /// Check a component, compile it and put it in the config
    Add(entries::Add),
    /// Take a policy out of the config
    Remove(entries::Remove),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::New(command) => command.run()?,
            Self::Build(command) => command.run()?,
            Self::Test(command) => return command.run(),
            Self::Inspect(command) => command.run()?,
            Self::Add(command) => command.run()?,
            Self::Remove(command) => command.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A `.wasm` file or a built-in, told apart as in a config entry.
fn source_named(typed: &str) -> ComponentSource {
    ComponentSource::of(typed, &PolicyEntry { source: Some(typed.into()), ..PolicyEntry::default() }, Path::new(""))
}

/// A path as it can be shown, and pasted into a shell.
fn typed(path: &Path) -> String {
    let shown = text::printable(&path.to_string_lossy()).into_owned();
    shlex::try_quote(&shown).map_or_else(|_| shown.clone(), Into::into)
}

fn warn(warning: String) {
    anstream::eprintln!("warning: {warning}");
}
