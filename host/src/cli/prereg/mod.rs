//! `hookrein prereg`.

mod change;
mod diff;
mod report;
mod show;

use std::process::ExitCode;

use clap::{Args, Subcommand, ValueHint};

use crate::base::dirs::Dirs;
use crate::prereg::lock::DEFAULT_LOCK;
use crate::prereg::{Freeze, NewFiles, Project};

#[derive(Subcommand)]
pub enum Command {
    /// Register files, folders or globs in .hookrein/prereg.lock
    Freeze {
        /// A folder or a quoted glob also bars new files there
        #[arg(required = true, value_name = "PATH|GLOB", value_hint = ValueHint::AnyPath)]
        paths: Vec<String>,
        /// The lock to add them to; gates refer to it by this name
        #[arg(long, default_value = DEFAULT_LOCK)]
        name: String,
        /// Why, for the lock's history
        #[arg(long, value_parser = reason)]
        reason: Option<String>,
        /// Let the files grow, and only grow
        #[arg(long)]
        append_only: bool,
        /// Freeze only the files that a folder or a glob has now, so that new ones may be added
        #[arg(long)]
        existing: bool,
        /// Also freeze the files that git ignores
        #[arg(long)]
        no_ignore: bool,
    },
    /// Show each lock, what it holds, its history and its drift
    Status {
        /// Only this lock
        #[arg(long)]
        name: Option<String>,
        /// Print one JSON object for each lock
        #[arg(long)]
        json: bool,
    },
    /// Exit with 1 unless every frozen file is as registered
    Check {
        /// Only this lock, which must exist
        #[arg(long, conflicts_with = "base")]
        name: Option<String>,
        /// Also hold the files to the lock as it was where this branch left REF
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Accept the amendments and releases that were recorded since REF
        #[arg(long, requires = "base")]
        allow_amendments: bool,
    },
    /// Show how files differ from what was registered
    Diff(Choice),
    /// Put files back as registered, keeping a copy of what is replaced
    Restore(Choice),
    /// Register files as they are now, and record why
    Amend(Decision),
    /// Lift a lock or take paths out of it, and record why
    Release(Decision),
}

#[derive(Args)]
pub struct Choice {
    /// Only these
    #[arg(value_name = "PATH|GLOB", value_hint = ValueHint::AnyPath)]
    paths: Vec<String>,
    /// Only this lock
    #[arg(long)]
    name: Option<String>,
}

#[derive(Args)]
pub struct Decision {
    #[command(flatten)]
    choice: Choice,
    /// Why, for the lock's history
    #[arg(long, value_parser = reason)]
    reason: String,
}

fn reason(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a reason cannot be blank") } else { Ok(text.into()) }
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let project = Project::around(&std::env::current_dir()?, &Dirs::from_env())?;
        let mut page = show::Page::default();
        let passed = match self {
            Self::Freeze { paths, name, reason, append_only, existing, no_ignore } => change::freeze(
                &project,
                &Freeze { paths, name, reason, append_only, use_ignores: !no_ignore },
                if existing { NewFiles::Allowed } else { NewFiles::Barred },
                &mut page,
            ),
            Self::Status { name, json } => report::status(&project, name.as_deref(), json, &mut page),
            Self::Check { name, base, allow_amendments } => {
                report::check(&project, name.as_deref(), base.as_deref(), allow_amendments, &mut page)
            }
            Self::Diff(choice) => diff::diff(&project, &choice, &mut page),
            Self::Restore(choice) => change::restore(&project, &choice, &mut page),
            Self::Amend(decision) => change::amend(&project, &decision, &mut page),
            Self::Release(decision) => change::release(&project, &decision, &mut page),
        }?;
        page.print()?;
        Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
