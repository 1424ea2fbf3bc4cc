//! `hookrein stats`.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use super::log::Scope;
use crate::cli::output::{self, STRONG};
use crate::dirs::Dirs;
use crate::log::answers::{self, Answer};
use crate::log::{self, Row};
use crate::verdict::{Finding, Level, Standing};

/// Stops that were all let through before it is worth saying so.
const ENOUGH_TO_SUGGEST: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Print one line of JSON for each rule
    #[arg(long)]
    json: bool,
}

/// Counts of calls, for one rule.
#[derive(Default, Serialize)]
struct Tally {
    policy: String,
    rule: String,
    /// At any level, also in shadow mode or under a waiver.
    fired: usize,
    stopped: usize,
    approved: usize,
    /// The person was asked, and the call did not run.
    refused: usize,
    waived: usize,
    #[serde(skip)]
    latest_stop: Option<Finding>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let answered = answers::roll(&dirs).follow()?.map(|it| it.map(|it| (it.decision_id, it.answer)));
        let answered: HashMap<_, _> = answered.collect::<io::Result<_>>()?;
        let (in_scope, mut tallies, mut calls) = (self.scope.test()?, BTreeMap::new(), 0);
        for record in log::decisions(&dirs).follow()? {
            let record = record?;
            if in_scope(&record) {
                calls += 1;
                count(&mut tallies, &record.row, answered.get(&record.decision_id));
            }
        }
        let mut tallies: Vec<_> = tallies.into_values().collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.fired));
        let out = &mut anstream::stdout().lock();
        if self.json {
            return Ok(tallies.iter().try_for_each(|tally| output::json(out, tally))?);
        }
        writeln!(out, "{} judged; {} fired.", output::count(calls, "call"), output::count(tallies.len(), "rule"))?;
        Ok(show(out, &tallies, &dirs)?)
    }
}

fn count(tallies: &mut BTreeMap<(String, String), Tally>, row: &Row, answer: Option<&Answer>) {
    let mut counted = Vec::new();
    for (standing, finding) in row.all_findings() {
        let key = (finding.policy.clone(), finding.rule.clone());
        if counted.contains(&key) {
            continue;
        }
        counted.push(key.clone());
        let (policy, rule) = key.clone();
        let tally = tallies.entry(key).or_insert_with(|| Tally { policy, rule, ..Tally::default() });
        tally.fired += 1;
        if standing == Standing::Enforced && finding.level > Level::Context {
            tally.stopped += 1;
            tally.latest_stop = Some(finding.clone());
            match answer {
                Some(Answer::Approved) => tally.approved += 1,
                Some(Answer::Waived { .. }) => tally.waived += 1,
                None => tally.refused += usize::from(row.decision == "ask"),
            }
        }
    }
}

fn show(out: &mut impl Write, tallies: &[Tally], dirs: &Dirs) -> io::Result<()> {
    if !tallies.is_empty() {
        writeln!(out, "\n{STRONG}fired  stopped  approved  refused  waived  rule{STRONG:#}")?;
    }
    for Tally { policy, rule, fired, stopped, approved, refused, waived, .. } in tallies {
        let figures = format!("{fired:>5}  {stopped:>7}  {approved:>8}  {refused:>7}  {waived:>6}  ");
        output::line(out, &figures, &format!("{policy}/{rule}"))?;
    }
    let overruled =
        |tally: &&Tally| tally.stopped >= ENOUGH_TO_SUGGEST && tally.approved + tally.waived == tally.stopped;
    for finding in tallies.iter().filter(overruled).filter_map(|tally| tally.latest_stop.as_ref()) {
        writeln!(out)?;
        output::paragraph(out, "", &format!("You let every stop by {}/{} through.", finding.policy, finding.rule))?;
        super::explain::show_lasting_change(out, finding, dirs)?;
    }
    Ok(())
}
