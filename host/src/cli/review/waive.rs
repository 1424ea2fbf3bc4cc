//! `hookrein waive`.

use std::io::{self, Write};

use anyhow::Result;

use crate::base::clock;
use crate::base::dirs::Dirs;
use crate::cli::output;
use crate::log::answers::Subject;
use crate::log::{self, lasting, waiver};

#[derive(clap::Args)]
pub struct Args {
    /// The decision's id, which every stop prints
    id: String,
    /// How long, up to 24h
    #[arg(long = "for", value_name = "TIME", default_value = waiver::DEFAULT_TERM, value_parser = waiver::parse_term)]
    term: u64,
    /// Keep the exception for that project, in every session, until you revoke it
    #[arg(long, conflicts_with = "term")]
    always: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        super::require_person(true, "run it in your own terminal, or type it to the agent as a whole prompt")?;
        let (dirs, now) = (Dirs::from_env(), clock::now());
        let record = log::find(&dirs, &self.id)?;
        let (reach, covers) = if self.always {
            let waiver = lasting::grant(&dirs, &record, now)?;
            (format!("in {} until you revoke it", waiver.project.display()), waiver.covers)
        } else {
            let until = clock::local(&clock::format(now + self.term), "%H:%M:%S");
            (format!("in that session until {until}"), waiver::grant(&dirs, &record, now, self.term)?)
        };
        let out = &mut anstream::stdout().lock();
        output::paragraph(out, "Stopped: ", &format!("{} {}", record.row.tool, record.row.summary))?;
        output::paragraph(out, "", &format!("Waived {reach}:"))?;
        show_subjects(out, &covers)?;
        Ok(writeln!(out, "The agent may now repeat the call. `hookrein waivers` lists and revokes waivers.")?)
    }
}

pub fn show_subjects(out: &mut impl Write, subjects: &[Subject]) -> io::Result<()> {
    subjects.iter().try_for_each(|Subject { policy, rule, target }| {
        output::paragraph(out, "  ", &format!("{policy}/{rule} {target}"))
    })
}
