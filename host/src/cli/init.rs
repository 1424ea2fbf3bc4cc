//! `hookrein init`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::output::{self, STRONG, count, paragraph};
use super::review::require_person;
use crate::base::dirs::Dirs;
use crate::base::{project, text};
use crate::config;
use crate::init::{self, ConfigProposal, Preview};

/// Calls that the preview lists.
const CALLS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Print the proposal, and write nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Write it without asking
    #[arg(long, short)]
    yes: bool,
}

impl InitArgs {
    pub fn run(self) -> Result<ExitCode> {
        let (dirs, root, out) = (Dirs::from_env(), project::current()?, &mut anstream::stdout().lock());
        let proposal = init::propose(&dirs, &root)?;
        let name = text::one_line(&proposal.path.strip_prefix(&root).unwrap_or(&proposal.path).to_string_lossy());
        print_proposal(out, &proposal, &name)?;
        if !proposal.is_change() {
            return Ok(ExitCode::SUCCESS);
        }
        print_preview(out, &proposal.preview(&dirs, &root)?)?;
        print_trust(out, &proposal)?;
        if self.dry_run || !(self.yes || confirm(out, &name)?) {
            writeln!(out, "Nothing was written. `hookrein init --yes` writes it.")?;
            return Ok(ExitCode::SUCCESS);
        }
        proposal.save()?;
        let needs_trust = proposal.was_trusted || !proposal.needing_trust.is_empty();
        writeln!(out, "Wrote {name}.{}", if needs_trust { " Now run `hookrein trust`." } else { "" })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn print_proposal(out: &mut impl Write, proposal: &ConfigProposal, name: &str) -> io::Result<()> {
    match &proposal.before {
        _ if !proposal.is_change() => writeln!(out, "There is nothing to add to {name}.")?,
        None => writeln!(out, "{STRONG}Proposed {name}{STRONG:#}\n\n{}", text::printable(proposal.after.trim_end()))?,
        Some(before) => {
            // Without the lines around a change, which are the person's own and may hold anything.
            let diff =
                similar::TextDiff::from_lines(before, &proposal.after).unified_diff().context_radius(0).to_string();
            writeln!(out, "{STRONG}Proposed changes to {name}{STRONG:#}\n\n{}", text::printable(diff.trim_end()))?;
        }
    }
    if !proposal.advice.is_empty() {
        writeln!(out, "\n{STRONG}Left for you to decide{STRONG:#}")?;
    }
    proposal.advice.iter().try_for_each(|advice| paragraph(out, "  - ", advice))
}

fn print_preview(out: &mut impl Write, preview: &Preview) -> io::Result<()> {
    writeln!(out, "\n{STRONG}In recent sessions{STRONG:#}")?;
    if preview.skipped > 0 {
        writeln!(out, "  {} could not be read.", count(preview.skipped, "transcript"))?;
    }
    if preview.sessions == 0 {
        return writeln!(out, "  No session of this project was found to try it on.\n");
    }
    let (sessions, calls) = (count(preview.sessions, "session"), count(preview.calls, "call"));
    writeln!(out, "  Of {calls} in {sessions}, {} would have got another decision.", preview.changes.len())?;
    for (before, row) in preview.changes.iter().take(CALLS_SHOWN) {
        output::line(out, &format!("  {before} -> {}  ", row.decision), &row.summary)?;
    }
    paragraph(out, "  ", "A replay sees no files, so it misses precious paths and targets that only a file names.")?;
    writeln!(out)
}

fn print_trust(out: &mut impl Write, proposal: &ConfigProposal) -> io::Result<()> {
    if !proposal.needing_trust.is_empty() {
        let keys = proposal.needing_trust.join("`, `");
        paragraph(out, "", &format!("These count only once you have run `hookrein trust`: `{keys}`."))?;
    }
    if proposal.was_trusted {
        paragraph(out, "", "The change ends your trust in this config, until you run `hookrein trust` again.")?;
    }
    if config::is_managed() {
        paragraph(out, "", "This machine has a managed config, so a project's `[targets]` do not apply here.")?;
    }
    Ok(())
}

fn confirm(out: &mut impl Write, name: &str) -> Result<bool> {
    // An agent must give --yes, which `protect` puts to the person.
    if require_person(false, "").is_err() {
        return Ok(false);
    }
    write!(out, "Write {name}? [y/N] ")?;
    out.flush()?;
    let typed = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(typed.trim().to_lowercase().as_str(), "y" | "yes"))
}
