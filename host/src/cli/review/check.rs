//! `hookrein check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{clock, project};
use crate::chain::{Chain, CompileMode};
use crate::cli::output;

#[derive(clap::Args)]
pub struct Args {
    /// A file to check in place of your own config
    file: Option<PathBuf>,
    /// The project's folder; if left out, the current project
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::from_env();
        let root = self
            .root
            .map_or_else(project::current, |folder| Ok(project::root(&folder.real_path()?).into()))
            .context("no such project")?;
        let chain = match &self.file {
            Some(file) => {
                file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
                Chain::with_user_file(&dirs, &root, file)
            }
            None => Chain::load(&dirs, &root, CompileMode::Patient),
        };
        let errors = &mut anstream::stderr().lock();
        let mistakes: Vec<_> = chain.mistakes().collect();
        for mistake in &mistakes {
            writeln!(errors, "{}\n", mistake.render())?;
        }
        let faults: Vec<_> = chain.other_faults().collect();
        for fault in &faults {
            output::paragraph(errors, "error: ", &fault.message)?;
        }
        let out = &mut anstream::stdout().lock();
        chain.notices(clock::now()).try_for_each(|notice| output::paragraph(out, "note: ", notice))?;
        if !(mistakes.is_empty() && faults.is_empty()) {
            return Ok(ExitCode::FAILURE);
        }
        writeln!(out, "The config is good. Policies in force: {}.", chain.policies().count())?;
        Ok(ExitCode::SUCCESS)
    }
}
