//! The commands that print files for other programs: a schema, completions and man pages.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;
use crate::base::dirs::Dirs;
use crate::chain;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the config's JSON Schema, for editors
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Schema => writeln!(io::stdout(), "{:#}", chain::schema(&Dirs::from_env())?)?,
            Self::Completions { shell } => {
                // The generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hookrein", &mut script);
                io::stdout().write_all(&script)?;
            }
            Self::Man { folder } => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .with_context(|| format!("cannot write into {}", folder.display()))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
