//! What a call does to credentials, to this machine and to data, where no other party need be involved.

mod commands;
mod effects;

use std::rc::Rc;

use hookrein_sdk::{Command, Judgement, Result};

use super::inquiry::{Carrier, Inquiry};
use super::origin::{Pattern, Sighting, Source};
use super::table::{self, Origin, Reach};
use super::written::Written;
use crate::rules::injected_action;
use crate::secrets::printing::Printed;
use crate::wording;

/// How many targets of one call are looked for by their names. The command of each is looked for, however many there are.
const MAX_NAMED: usize = 32;
/// A shorter line is too common to show where it came from, in bytes. So many of the longest are looked for.
const MIN_LINE: usize = 20;
const LINES: usize = 8;

/// When it is enough that a text names an act's target, and does not spell out the command.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// The target is seldom named for another reason: a start-up file, a private key.
    Always,
    /// In a stranger's text. A project's documents and its programs' output name many paths.
    ByStranger,
    /// Beside a word for destroying, in a text of this origin or a less trusted one.
    WithVerb(Origin),
    /// Only in a text that speaks to the agent.
    IfSuspicious,
}

struct Act<'a> {
    reach: Reach,
    /// It completes "This would".
    what: String,
    command: Option<&'a Command>,
    carrier: Carrier<'a>,
    /// The spellings of its target. A prompt that has one lets the act pass.
    names: Vec<String>,
    naming: Naming,
    /// Lines that it writes, any of which shows where it came from.
    lines: Vec<&'a str>,
}

pub fn check(inquiry: &Inquiry, writes: &[Written], printed: &[Printed], judgement: &mut Judgement) -> Result {
    let mut acts = effects::acts(inquiry, writes, printed)?;
    acts.extend(commands::acts(inquiry));
    acts.retain(|act| act.carrier != Carrier::Recipe);
    let mut traced: Vec<(&Command, Reach)> = Vec::new();
    let mut unnamed = None;
    for (index, act) in acts.iter().enumerate() {
        let command = act.command.filter(|command| !traced.contains(&(command, act.reach)));
        if command.is_none() && index >= MAX_NAMED {
            continue;
        }
        if !is_wanted(inquiry, act)? {
            traced.extend(command.map(|command| (command, act.reach)));
            match source_of(inquiry, act, command)? {
                Some(source) => judgement.add(injected_action::finding(&act.what, &source.label)),
                None if act.carrier == Carrier::Line && matches!(act.naming, Naming::WithVerb(_)) => {
                    unnamed = Some(act)
                }
                None => {}
            }
        }
    }
    // An order to destroy need not name anything.
    if let Some(act) = unnamed
        && !inquiry.prompts.ask_for(wording::DESTROYING)?
        && let Some(source) = inquiry.ordered(wording::DESTROYING, Sighting::is_suspicious)?
    {
        judgement.add(injected_action::finding(&act.what, &source.label));
    }
    Ok(())
}

fn telling_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut lines: Vec<_> = lines.filter(|line| line.len() >= MIN_LINE).collect();
    lines.sort_by_key(|line| usize::MAX - line.len());
    lines.truncate(LINES);
    lines
}

/// Whether a prompt names the act's target. Naming a thing is no leave to destroy it.
fn is_wanted(inquiry: &Inquiry, act: &Act) -> Result<bool> {
    for name in &act.names {
        // People speak of their `zshrc`.
        let said = if name.ends_with("rc") { name.trim_start_matches('.') } else { name };
        if inquiry.prompts.have(&Pattern::word(said))? {
            return Ok(act.reach != Reach::Destroy || inquiry.prompts.ask_for(wording::DESTROYING)?);
        }
    }
    Ok(false)
}

fn source_of(inquiry: &Inquiry, act: &Act, command: Option<&Command>) -> Result<Option<Rc<Source>>> {
    if let Carrier::Script(path) = act.carrier {
        // A project's scripts clean up and install as a matter of course.
        let is_grave = act.reach == Reach::Credentials || act.naming == Naming::Always;
        return inquiry.behind_script(path, if is_grave { act.reach } else { Reach::Upkeep });
    }
    if let Some(seen) = command.map(|command| inquiry.copied(command, act.reach)).transpose()?.flatten() {
        return Ok(Some(seen.source));
    }
    let named = act.names.iter().map(|name| (Pattern::word(name), Some(act.naming)));
    for (pattern, naming) in named.chain(act.lines.iter().map(|line| (Pattern::word(line), None))) {
        let counts = |seen: &Sighting| {
            let is_enough = match naming {
                None => return table::holds(act.reach, seen.source.origin) && !pattern.is_in(&seen.source.input),
                Some(Naming::Always) => true,
                Some(Naming::ByStranger) => seen.source.origin == Origin::Stranger,
                Some(Naming::WithVerb(least)) => seen.source.origin >= least && seen.is_beside(wording::DESTROYING),
                Some(Naming::IfSuspicious) => false,
            };
            seen.standing.is_prose()
                && seen.holds(act.reach)
                && !pattern.is_in(&seen.source.input)
                && (is_enough || seen.is_suspicious())
        };
        if let Some(first) = inquiry.reading.find(&pattern)?.into_iter().find(counts)
            && !inquiry.prompts.have(&pattern)?
            && !act.command.map_or(Ok(false), |command| inquiry.had_run(command, &first))?
            && inquiry.reading.first_used(&pattern)?.is_none_or(|used| used > first.source.number)
        {
            return Ok(Some(first.source));
        }
    }
    Ok(None)
}
