//! `hookrein waive`.

use std::io::Write;

use anyhow::Result;

use crate::cli::output;
use crate::dirs::Dirs;
use crate::{clock, log, waiver};

#[derive(clap::Args)]
pub struct Args {
    /// The decision's id, which every stop prints
    id: String,
    /// How long, up to 24h
    #[arg(long = "for", value_name = "TIME", default_value = waiver::DEFAULT_TERM, value_parser = waiver::parse_term)]
    term: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        super::require_person(true, "run it in your own terminal, or type it to the agent as a whole prompt")?;
        let (dirs, now) = (Dirs::from_env(), clock::now());
        let record = log::find(&dirs, &self.id)?;
        let covered = waiver::grant(&dirs, &record, now, self.term)?;
        let out = &mut anstream::stdout().lock();
        output::paragraph(out, "Stopped: ", &format!("{} {}", record.row.tool, record.row.summary))?;
        writeln!(out, "Waived in that session until {}:", clock::local(&clock::format(now + self.term), "%H:%M:%S"))?;
        for subject in covered {
            output::paragraph(out, "  ", &format!("{}/{} {}", subject.policy, subject.rule, subject.target))?;
        }
        Ok(writeln!(out, "The agent may now repeat the call.")?)
    }
}
