//! `doctor`: whether calls really reach the policies, and what to do where they do not.

mod clients;
mod own;
mod self_test;

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;

use super::client_parser;
use crate::cli::output::{self, paragraph};
use crate::client::{CLIENTS, Client};
use crate::dirs::{self, Dirs};

#[derive(clap::Args)]
pub struct Options {
    /// Check this client alone; may repeat
    #[arg(long, value_parser = client_parser())]
    client: Vec<&'static dyn Client>,
    /// Print one JSON object for each check
    #[arg(long)]
    json: bool,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Check {
    Ok {
        message: String,
    },
    /// Worth knowing, and perhaps as the person wants it.
    Note {
        message: String,
    },
    Problem {
        message: String,
        fix: String,
    },
}

fn ok(message: impl Into<String>) -> Check {
    Check::Ok { message: message.into() }
}

fn note(message: impl Into<String>) -> Check {
    Check::Note { message: message.into() }
}

fn problem(message: impl Into<String>, fix: impl Into<String>) -> Check {
    Check::Problem { message: message.into(), fix: fix.into() }
}

#[derive(Serialize)]
struct Line<'a> {
    subject: &'a str,
    #[serde(flatten)]
    check: &'a Check,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let (dirs, root, mut out) = (Dirs::from_env(), dirs::current_project()?, anstream::stdout().lock());
    // First, since it compiles what the self-tests would otherwise wait for.
    let mut own = own::checks(&dirs, &root);
    let named = !options.client.is_empty();
    let chosen = if named { &options.client } else { CLIENTS };
    let surveys: Vec<_> = chosen.iter().map(|client| clients::Survey::of(*client, &dirs, &root)).collect();
    if !named && !surveys.iter().any(clients::Survey::is_registered) {
        own.push(problem("no client runs the hook", "run `hookrein install`"));
    }
    let mut sections: Vec<_> = surveys.iter().map(|survey| (survey.title(), survey.checks(named))).collect();
    sections.push(("hookrein", own));

    for (subject, checks) in &sections {
        if options.json {
            checks.iter().try_for_each(|check| output::json(&mut out, &Line { subject, check }))?;
            continue;
        }
        writeln!(out, "{subject}")?;
        for check in checks {
            match check {
                Check::Ok { message } => paragraph(&mut out, "  ok       ", message)?,
                Check::Note { message } => paragraph(&mut out, "  note     ", message)?,
                Check::Problem { message, fix } => {
                    paragraph(&mut out, "  PROBLEM  ", message)?;
                    paragraph(&mut out, "           Fix: ", fix)?;
                }
            }
        }
    }
    let checks = sections.iter().flat_map(|(_, checks)| checks);
    let problems = checks.filter(|check| matches!(check, Check::Problem { .. })).count();
    match problems {
        _ if options.json => {}
        0 => writeln!(out, "\nNo problems.")?,
        _ => writeln!(out, "\n{}.", output::count(problems, "problem"))?,
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
