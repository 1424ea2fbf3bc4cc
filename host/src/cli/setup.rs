//! The commands that put the hook into a client's settings, take it out, and check on it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::judge::client_parser;
use super::output::{self, paragraph};
use crate::base::dirs::Dirs;
use crate::base::project;
use crate::base::text;
use crate::client::Client;
use crate::client::registration::InstallScope;
use crate::install::doctor::{self, Check, Checklist};
use crate::install::{self, FileReport, InstallOptions, InstallReport};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register the hook with your coding agents
    Install(InstallArgs),
    /// Remove the hook, and leave every other setting as it is
    Uninstall(InstallArgs),
    /// Check that the hook is in force, and say how to fix what is not
    Doctor(DoctorArgs),
}

#[derive(clap::Args)]
pub struct InstallArgs {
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

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Check this client alone; may repeat
    #[arg(long, value_parser = client_parser())]
    client: Vec<&'static dyn Client>,
    /// Print one JSON object for each check
    #[arg(long)]
    json: bool,
}

/// What is said of a file.
struct Verbs {
    unchanged: &'static str,
    planned: &'static str,
    done: &'static str,
}

const REGISTER: Verbs =
    Verbs { unchanged: "already registered in", planned: "would register in", done: "registered in" };
const REMOVE: Verbs = Verbs { unchanged: "not registered in", planned: "would remove from", done: "removed from" };

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (dirs, root, out) = (Dirs::from_env(), project::current()?, &mut anstream::stdout().lock());
        match self {
            Self::Install(args) => {
                let options = InstallOptions::from(args);
                print_report(out, install::install(&options, &dirs, &root)?, &REGISTER, options.dry_run, &dirs.home)?;
                if !options.dry_run {
                    writeln!(out, "Check it with `hookrein doctor`.")?;
                }
            }
            Self::Uninstall(args) => {
                let options = InstallOptions::from(args);
                print_report(out, install::uninstall(&options, &dirs, &root)?, &REMOVE, options.dry_run, &dirs.home)?;
            }
            Self::Doctor(args) => {
                return print_checks(out, &doctor::examine(&args.client, &dirs, &std::env::current_dir()?), args.json);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl From<InstallArgs> for InstallOptions {
    fn from(args: InstallArgs) -> Self {
        let scope = match (args.managed, args.project) {
            (true, _) => InstallScope::Managed,
            (_, true) => InstallScope::Project,
            _ => InstallScope::User,
        };
        Self { clients: args.client, scope, path: args.path, command: args.command, dry_run: args.dry_run }
    }
}

fn print_report(
    out: &mut impl Write,
    report: InstallReport,
    verbs: &Verbs,
    dry_run: bool,
    home: &Path,
) -> anyhow::Result<()> {
    report.warnings.iter().try_for_each(|warning| paragraph(&mut anstream::stderr(), "warning: ", warning))?;
    for file in &report.files {
        let verb = match (file.is_changed(), dry_run) {
            (false, _) => verbs.unchanged,
            (true, true) => verbs.planned,
            (true, false) => verbs.done,
        };
        writeln!(out, "{}: {verb} {}", file.title, install::shown(&file.path, home))?;
        if dry_run {
            write!(out, "{}", text::printable(&diff(file)))?;
        }
        file.notes.iter().try_for_each(|note| paragraph(out, "  ", note))?;
    }
    report.failure.map_or(Ok(()), Err)
}

fn diff(file: &FileReport) -> String {
    let [before, after] = [&file.before, &file.after].map(|text| text.as_deref().unwrap_or_default());
    similar::TextDiff::from_lines(before, after).unified_diff().to_string()
}

#[derive(serde::Serialize)]
struct CheckJson<'a> {
    subject: &'a str,
    #[serde(flatten)]
    check: &'a Check,
}

fn print_checks(out: &mut impl Write, checklists: &[Checklist], as_json: bool) -> anyhow::Result<ExitCode> {
    for Checklist { subject, checks } in checklists {
        if as_json {
            checks.iter().try_for_each(|check| output::json(out, &CheckJson { subject, check }))?;
            continue;
        }
        writeln!(out, "{subject}")?;
        for check in checks {
            match check {
                Check::Ok { message } => paragraph(out, "  ok       ", message)?,
                Check::Note { message } => paragraph(out, "  note     ", message)?,
                Check::Problem { message, fix } => {
                    paragraph(out, "  PROBLEM  ", message)?;
                    paragraph(out, "           Fix: ", fix)?;
                }
            }
        }
    }
    let checks = checklists.iter().flat_map(|checklist| &checklist.checks);
    let problems = checks.filter(|check| matches!(check, Check::Problem { .. })).count();
    match problems {
        _ if as_json => {}
        0 => writeln!(out, "\nNo problems.")?,
        _ => writeln!(out, "\n{}.", output::count(problems, "problem"))?,
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
