//! `hookrein stats`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;

use super::log::{LogFiles, LogFilter};
use crate::base::dirs::Dirs;
use crate::base::text;
use crate::cli::output::{self, STRONG};
use crate::log::DecisionRecord;
use crate::log::answers::Subject;
use crate::log::lasting::{self, LastingWaiver};
use crate::report::{Machines, RuleTallies, RuleTally};

/// Stops that were all let through before it is worth saying so.
const ENOUGH_TO_SUGGEST: usize = 3;

/// Targets of one rule for which a waiver is suggested.
const TARGETS_SUGGESTED: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: LogFiles,
    #[command(flatten)]
    scope: LogFilter,
    /// Print one line of JSON for each rule
    #[arg(long)]
    json: bool,
}

/// By policy and rule, and then by project and target: those that could be waived for good, and have not been.
type Targets = BTreeMap<(String, String), BTreeMap<(String, String), TargetTally>>;

#[derive(Default)]
struct TargetTally {
    root: String,
    target: String,
    let_through: usize,
    was_refused: bool,
    latest_id: String,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (logs, in_scope) = (self.files.open()?, self.scope.test()?);
        let waivers: Vec<_> = logs.own().into_iter().flat_map(lasting::all).flatten().collect();
        let (mut rules, mut machines, mut targets, mut calls) =
            (RuleTallies::default(), Machines::default(), Targets::new(), 0);
        let read = logs.read(|record, answer| {
            if in_scope(&record) {
                calls += usize::from(record.row.event.is_before_call());
                let machine = logs.own().is_none().then(|| machines.add(&record)).flatten();
                rules.add(&record.row, answer, machine);
                if logs.own().is_some() {
                    count_targets(&mut targets, &record, answer.is_some(), &waivers);
                }
            }
        })?;
        if read.damaged > 0 {
            writeln!(anstream::stderr(), "note: left out {}", output::count(read.damaged, "damaged line"))?;
        }
        let mut tallies = rules.all();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.fired));
        let out = &mut anstream::stdout().lock();
        if self.json {
            return Ok(tallies.iter().try_for_each(|tally| output::json(out, tally))?);
        }
        let (calls, fired) = (output::count(calls, "call"), output::count(tallies.len(), "rule"));
        let Some(dirs) = logs.own() else {
            let more = if machines.is_full { " or more" } else { "" };
            writeln!(out, "{calls} judged on {}{more}; {fired} fired.", output::count(machines.count(), "machine"))?;
            show_rules(out, &tallies, read.answers > 0, true)?;
            return Ok(show_rollout(out, &machines)?);
        };
        writeln!(out, "{calls} judged; {fired} fired.")?;
        show_rules(out, &tallies, true, false)?;
        Ok(tallies.iter().try_for_each(|tally| suggest(out, tally, &targets, dirs))?)
    }
}

fn count_targets(targets: &mut Targets, record: &DecisionRecord, is_answered: bool, waivers: &[LastingWaiver]) {
    let Some(subjects) = record.row.is_stop().then(|| lasting::subjects(record).ok()).flatten() else { return };
    let project = lasting::project_of(record.root.as_ref());
    let is_waived =
        |subject: &Subject| waivers.iter().any(|waiver| waiver.project == project && waiver.covers.contains(subject));
    for Subject { policy, rule, target } in subjects.into_iter().filter(|subject| !is_waived(subject)) {
        let new = || TargetTally { root: record.root.clone(), target: target.clone(), ..TargetTally::default() };
        let of_rule = targets.entry((policy, rule)).or_default();
        let counted = of_rule.entry((record.root.clone(), target.clone())).or_insert_with(new);
        counted.let_through += usize::from(is_answered);
        counted.was_refused |= !is_answered;
        counted.latest_id.clone_from(&record.decision_id);
    }
}

/// Leaves out the columns that these logs have nothing to say in.
fn show_rules(out: &mut impl Write, tallies: &[&RuleTally], has_answers: bool, has_machines: bool) -> io::Result<()> {
    type Column = (&'static str, bool, fn(&RuleTally) -> usize);
    let columns: [Column; 7] = [
        ("fired", true, |tally| tally.fired),
        ("stopped", true, |tally| tally.stopped),
        ("approved", has_answers, |tally| tally.approved),
        ("refused", has_answers, |tally| tally.refused),
        ("waived", has_answers, |tally| tally.waived),
        ("shadow", tallies.iter().any(|tally| tally.shadow > 0), |tally| tally.shadow),
        ("machines", has_machines, |tally| tally.machines.len()),
    ];
    let shown = columns.iter().filter(|(_, is_shown, _)| *is_shown).map(|(name, _, figure)| {
        let widest = tallies.iter().map(|tally| figure(tally).to_string().len()).fold(name.len(), Ord::max);
        (name, widest, figure)
    });
    let shown: Vec<_> = shown.collect();
    if !tallies.is_empty() {
        let names: String = shown.iter().map(|(name, width, _)| format!("{name:>width$}  ")).collect();
        writeln!(out, "\n{STRONG}{names}rule{STRONG:#}")?;
    }
    tallies.iter().try_for_each(|tally| {
        let figures: String = shown.iter().map(|(_, width, figure)| format!("{:>width$}  ", figure(tally))).collect();
        writeln!(out, "{figures}{}", text::one_line(&format!("{}/{}", tally.policy, tally.rule)))
    })
}

fn show_rollout(out: &mut impl Write, machines: &Machines) -> io::Result<()> {
    if machines.count() > 0 {
        writeln!(out, "\n{STRONG}machines  last seen running{STRONG:#}")?;
    }
    machines.rollout().iter().try_for_each(|(runs, count)| output::line(out, &format!("{count:>8}  "), runs))
}

/// The narrowest fix first: a waiver for each target that is always let through, and only then the whole rule.
fn suggest(out: &mut impl Write, tally: &RuleTally, targets: &Targets, dirs: &Dirs) -> io::Result<()> {
    let is_overruled = tally.stopped >= ENOUGH_TO_SUGGEST && tally.approved + tally.waived == tally.stopped;
    let is_worth_it =
        |target: &&TargetTally| !target.was_refused && (is_overruled || target.let_through >= ENOUGH_TO_SUGGEST);
    let own = targets.get(&(tally.policy.clone(), tally.rule.clone()));
    let mut targets: Vec<_> = own.into_iter().flat_map(BTreeMap::values).filter(is_worth_it).collect();
    targets.sort_by_key(|target| std::cmp::Reverse(target.let_through));
    if targets.is_empty() && !is_overruled {
        return Ok(());
    }
    let which = if is_overruled { "every stop" } else { "some stops" };
    writeln!(out)?;
    output::paragraph(out, "", &format!("You let {which} by {}/{} through.", tally.policy, tally.rule))?;
    for TargetTally { target, root, let_through, latest_id, .. } in targets.into_iter().take(TARGETS_SUGGESTED) {
        output::paragraph(out, "  - ", &format!("For {target} in {root} ({}):", output::count(*let_through, "time")))?;
        output::line(out, "      ", &format!("hookrein waive {latest_id} --always"))?;
    }
    let mut whole_rule = tally.latest_stop.iter().filter(|_| is_overruled);
    whole_rule.try_for_each(|finding| super::explain::show_lasting_change(out, finding, dirs))
}
