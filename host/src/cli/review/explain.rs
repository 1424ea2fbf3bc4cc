//! `hookrein explain`.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::base::dirs::Dirs;
use crate::base::{clock, text};
use crate::cli::output::{self, STRONG};
use crate::config::{self, LayerKind};
use crate::log::{self, DecisionRecord};
use crate::model::Level;
use crate::verdict::{Enforcement, Finding};

#[derive(clap::Args)]
pub struct Args {
    /// The decision's id; if left out, the latest stop, or else the latest call
    id: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let record = match &self.id {
            Some(id) => log::find(&dirs, id)?,
            None => latest(&dirs)?.context("no call has been judged yet; `hookrein doctor` checks the set-up")?,
        };
        let out = &mut anstream::stdout().lock();
        show_call(out, &record)?;
        show_policies(out, &record)?;
        Ok(show_ways_forward(out, &record, &dirs)?)
    }
}

fn latest(dirs: &Dirs) -> io::Result<Option<DecisionRecord>> {
    log::decisions(dirs).follow()?.try_fold(None, |best: Option<DecisionRecord>, record| {
        let record = record?;
        Ok(best.filter(|best| best.row.is_stop() && !record.row.is_stop()).or(Some(record)))
    })
}

fn show_call(out: &mut impl Write, record: &DecisionRecord) -> io::Result<()> {
    let row = &record.row;
    let (id, decision) = (text::one_line(&record.decision_id), output::level(&row.decision).to_string());
    writeln!(out, "{STRONG}Decision {id}:{STRONG:#} {}", decision.trim_end())?;
    let agent = if record.agent.is_empty() { String::new() } else { format!(", subagent {}", record.agent) };
    output::paragraph(out, "  time     ", &clock::local(&record.time, "%Y-%m-%d %H:%M:%S %Z"))?;
    output::paragraph(out, "  session  ", &format!("{} {}{agent}", record.client, record.session))?;
    if !record.bundles.is_empty() {
        let bundles: Vec<_> =
            record.bundles.iter().map(|bundle| format!("{} serial {}", bundle.name, bundle.serial)).collect();
        output::paragraph(out, "  bundles  ", &bundles.join(", "))?;
    }
    output::paragraph(out, "  project  ", &record.root)?;
    output::paragraph(out, "  call     ", &row.title())?;
    record.effects.iter().try_for_each(|effect| output::paragraph(out, "  effect   ", effect))
}

fn show_policies(out: &mut impl Write, DecisionRecord { row, timings, .. }: &DecisionRecord) -> io::Result<()> {
    writeln!(out, "\n{STRONG}Policies that were asked{STRONG:#}{}", if timings.is_empty() { ": none" } else { "" })?;
    for timing in timings {
        output::line(out, &format!("  {:>8.2} ms  ", timing.micros as f64 / 1e3), &timing.policy)?;
    }
    if row.is_notable() {
        writeln!(out, "\n{STRONG}Findings{STRONG:#}")?;
    }
    for (standing, finding) in row.all_findings() {
        let aside = if standing == Enforcement::Enforced { String::new() } else { format!("({standing}) ") };
        output::paragraph(out, &format!("  {} ", output::level(finding.level.as_str())), &(aside + &finding.line()))?;
        if !finding.target.is_empty() {
            output::paragraph(out, "          target: ", &finding.target)?;
        }
        output::paragraph(out, "          set by: ", &origin(finding))?;
    }
    for fault in &row.faults {
        let draws = fault.level().map_or("warn", Level::as_str);
        output::paragraph(out, &format!("  {} ", output::level(draws)), &fault.line())?;
    }
    Ok(())
}

fn origin(Finding { origin, .. }: &Finding) -> String {
    let line = origin.set_by.as_deref().unwrap_or("the policy's default");
    let bundle = origin.bundle.as_ref().map(|bundle| format!(" {}, serial {}", bundle.name, bundle.serial));
    format!(
        "{line} (layer {}{}, component {})",
        origin.layer,
        bundle.unwrap_or_default(),
        output::digest(&origin.digest)
    )
}

fn show_ways_forward(out: &mut impl Write, record: &DecisionRecord, dirs: &Dirs) -> io::Result<()> {
    let DecisionRecord { row, decision_id: id, .. } = record;
    if !row.is_stop() {
        return Ok(());
    }
    writeln!(out, "\n{STRONG}Ways forward{STRONG:#}")?;
    let mut stops: Vec<_> = row.findings.iter().filter(|finding| finding.level > Level::Context).collect();
    if !row.faults.is_empty() {
        output::paragraph(out, "  - ", "Mend the fault: `hookrein doctor` says how.")?;
    }
    if crate::log::waiver::subjects(row).is_ok() {
        output::paragraph(out, "  - ", "For now: run this in your terminal, or type it as a whole prompt.")?;
        output::line(out, "      ", &format!("hookrein waive {id} --for 10m"))?;
    }
    if log::lasting::subjects(record).is_ok() {
        output::paragraph(out, "  - ", "For good, for this target in this project: in the same way.")?;
        output::line(out, "      ", &format!("hookrein waive {id} --always"))?;
    }
    stops.dedup_by_key(|finding| (&finding.policy, &finding.rule));
    for finding in stops {
        show_lasting_change(out, finding, dirs)?;
    }
    Ok(())
}

/// How the person makes this rule give context in place of a stop.
pub fn show_lasting_change(out: &mut impl Write, finding: &Finding, dirs: &Dirs) -> io::Result<()> {
    let Finding { policy, rule, origin, .. } = finding;
    let file = match origin.layer {
        LayerKind::Managed | LayerKind::Bundle => {
            return output::paragraph(out, "  - ", &format!("Only your organisation can change {policy}/{rule}."));
        }
        LayerKind::Project => "the project's .hookrein/config.toml".into(),
        LayerKind::Default | LayerKind::User => config::user_file(dirs).display().to_string(),
    };
    output::paragraph(out, "  - ", &format!("For every target: have {policy}/{rule} only remark, in {file}"))?;
    let key = |name: &str| text::one_line(&toml_edit::Key::new(name).to_string());
    writeln!(out, "      [policy.{}]\n      levels.{} = \"context\"", key(policy), key(rule))
}
