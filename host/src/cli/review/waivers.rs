//! `hookrein waivers`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::waive::show_subjects;
use crate::base::dirs::Dirs;
use crate::base::{clock, project, text};
use crate::cli::output::{self, STRONG};
use crate::log::answers::Subject;
use crate::log::{lasting, waiver};

#[derive(clap::Args)]
pub struct Args {
    /// End the waiver of this decision
    #[arg(long, value_name = "ID", conflicts_with_all = ["all", "json"])]
    revoke: Option<String>,
    /// Also show the lasting waivers of other projects
    #[arg(long)]
    all: bool,
    /// Print one line of JSON for each waiver
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ListedWaiver {
    decision_id: String,
    time: String,
    /// For a lasting one.
    project: Option<PathBuf>,
    /// For one that expires, as is `until`.
    session: Option<String>,
    until: Option<String>,
    covers: Vec<Subject>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (dirs, out) = (Dirs::from_env(), &mut anstream::stdout().lock());
        if let Some(id) = &self.revoke {
            let id = id.to_ascii_lowercase();
            let ended = [lasting::revoke(&dirs, &id)?, waiver::revoke(&dirs, &id)?];
            ensure!(ended.contains(&true), "no waiver in force has the id `{id}`; `hookrein waivers --all` lists them");
            return Ok(writeln!(out, "The waiver {id} is revoked.")?);
        }
        let listed = self.in_force(&dirs)?;
        if self.json {
            return Ok(listed.iter().try_for_each(|waiver| output::json(out, waiver))?);
        }
        for ListedWaiver { decision_id, project, session, until, covers, .. } in &listed {
            let reach = match (project, until.as_ref().zip(session.as_ref())) {
                (Some(project), _) => format!("always, in {}", project.display()),
                (None, Some((until, session))) => {
                    format!("until {}, in session {session}", clock::local(until, "%a %H:%M"))
                }
                (None, None) => String::new(),
            };
            output::paragraph(out, &format!("{STRONG}{}{STRONG:#}  ", text::one_line(decision_id)), &reach)?;
            show_subjects(out, covers)?;
        }
        let closing = if listed.is_empty() {
            "No waiver is in force here."
        } else {
            "\nTo end one: hookrein waivers --revoke ID"
        };
        Ok(writeln!(out, "{closing}")?)
    }

    fn in_force(&self, dirs: &Dirs) -> Result<Vec<ListedWaiver>> {
        let here = lasting::project_of(&project::current()?);
        let mut listed = Vec::new();
        for waiver in lasting::all(dirs) {
            match waiver {
                Ok(lasting::LastingWaiver { decision_id, time, project, covers, .. })
                    if self.all || project == here =>
                {
                    listed.push(ListedWaiver {
                        decision_id,
                        time,
                        project: Some(project),
                        session: None,
                        until: None,
                        covers,
                    });
                }
                Ok(_) => {}
                Err(error) => output::paragraph(&mut anstream::stderr(), "warning: ", &format!("{error:#}"))?,
            }
        }
        listed.extend(waiver::unexpired(dirs)?.into_iter().map(|waiver| ListedWaiver {
            decision_id: waiver.decision_id,
            time: waiver.time,
            project: None,
            session: Some(waiver.session),
            until: Some(waiver.until),
            covers: waiver.covers,
        }));
        Ok(listed)
    }
}
