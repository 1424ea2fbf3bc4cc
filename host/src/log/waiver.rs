//! Waivers: the person silences one rule for one target, in one session for a while or in
//! one project for good. A waiver never allows a call.

use std::io;

use anyhow::{Context, Result, ensure};

use super::answers::{self, Answered, Reply, Subject};
use super::{DecisionRecord, Row, lasting};
use crate::base::clock;
use crate::base::dirs::Dirs;
use crate::history::History;
use crate::model::{Fault, Level, OnFault};
use crate::verdict::{Enforcement, Finding, Outcome};

pub const DEFAULT_TERM: &str = "10m";

/// Milliseconds.
const LONGEST_TERM: u64 = 24 * 60 * 60 * 1_000;

/// The latest prompts among which a typed waiver is looked for.
const PROMPTS_READ: usize = 50;

/// Milliseconds, from text such as `90s`, `10m` or `1h30m`.
pub fn parse_term(text: &str) -> Result<u64> {
    let term = text.parse::<jiff::SignedDuration>().ok().and_then(|term| u64::try_from(term.as_millis()).ok());
    let term = term.filter(|term| (1..=LONGEST_TERM).contains(term));
    term.ok_or_else(|| anyhow::anyhow!("`{text}` is not a time of at most 24 hours, such as 90s, 10m or 2h"))
}

/// Waives what stopped a logged call, from `since` on, and says what that covers.
pub fn grant(dirs: &Dirs, record: &DecisionRecord, since: u64, term: u64) -> Result<Vec<Subject>> {
    let id = &record.decision_id;
    let covers = subjects(&record.row).with_context(|| format!("decision {id} cannot be waived"))?;
    let (session, until) = (record.session.clone(), clock::format(since + term));
    answers::add(dirs, id, since, Reply::Waived { session, until, covers: covers.clone() })?;
    Ok(covers)
}

/// What a waiver of this call would cover, or why there can be none.
pub fn subjects(row: &Row) -> Result<Vec<Subject>> {
    ensure!(row.is_stop(), "it stopped nothing");
    let stops = || row.findings.iter().filter(|finding| finding.level > Level::Context);
    ensure!(stops().all(Finding::is_waivable), "it is a deny of the managed layer");
    let denies = |fault: &Fault| fault.level() == Some(Level::Deny);
    ensure!(!row.faults.iter().any(denies), "it is a fault that the config denies; see `hookrein doctor`");
    let mut covers: Vec<_> = stops().map(Subject::of).chain(row.faults.iter().filter_map(fault_subject)).collect();
    covers.dedup();
    Ok(covers)
}

/// Sets aside the stops that a waiver in force covers. Typed ones are found in the history. With no stop, it reads
/// nothing.
pub fn apply(dirs: &Dirs, session: &str, history: Option<&History>, outcome: &mut Outcome) {
    if outcome.level() < Some(Level::Ask) {
        return;
    }
    let covered = in_force(dirs, session, history, clock::now());
    set_aside(outcome, |finding| covered.contains(&Subject::of(finding)));
    for fault in &mut outcome.faults {
        if fault_subject(fault).is_some_and(|subject| covered.contains(&subject)) {
            fault.draws = None;
        }
    }
}

/// `is_covered` is shown each finding as the log has it.
pub(super) fn set_aside(outcome: &mut Outcome, is_covered: impl Fn(&Finding) -> bool) {
    for finding in outcome.findings.iter_mut().filter(|finding| finding.standing == Enforcement::Enforced) {
        if finding.is_waivable() && is_covered(&finding.masked()) {
            finding.standing = Enforcement::Waived;
        }
    }
}

/// A waiver for one session.
pub(crate) struct TimedWaiver {
    pub decision_id: String,
    /// RFC 3339, as is `until`.
    pub time: String,
    pub session: String,
    pub until: String,
    pub covers: Vec<Subject>,
}

/// The waivers of every session that have not expired.
pub(crate) fn unexpired(dirs: &Dirs) -> io::Result<Vec<TimedWaiver>> {
    Ok(unexpired_among(answers::log(dirs).follow()?.collect::<io::Result<_>>()?, clock::now()))
}

/// Ends a waiver for one session, by giving it again with no time left. Whether there was one.
pub(crate) fn revoke(dirs: &Dirs, id: &str) -> io::Result<bool> {
    let Some(TimedWaiver { session, covers, .. }) =
        unexpired(dirs)?.into_iter().find(|waiver| waiver.decision_id == id)
    else {
        return Ok(false);
    };
    let now = clock::now();
    answers::add(dirs, id, now, Reply::Waived { session, until: clock::format(now), covers }).map(|()| true)
}

/// A later waiver of a decision takes the place of an earlier one.
fn unexpired_among(stored: Vec<Answered>, now: u64) -> Vec<TimedWaiver> {
    let mut waivers: Vec<TimedWaiver> = Vec::new();
    for Answered { decision_id, time, answer, .. } in stored {
        let Reply::Waived { session, until, covers } = answer else { continue };
        waivers.retain(|earlier| earlier.decision_id != decision_id);
        if clock::parse(&until) > Some(now) {
            waivers.push(TimedWaiver { decision_id, time, session, until, covers });
        }
    }
    waivers
}

fn in_force(dirs: &Dirs, session: &str, history: Option<&History>, now: u64) -> Vec<Subject> {
    // Where these cannot be read, nothing is waived.
    let stored: Vec<Answered> = answers::log(dirs).follow().into_iter().flatten().map_while(Result::ok).collect();
    let mut covered = Vec::new();
    for (time, prompt) in history.into_iter().flat_map(|history| history.human_prompts(PROMPTS_READ)).rev() {
        let Some((id, term)) = typed(&prompt).filter(|(_, term)| time + term.unwrap_or(LONGEST_TERM) > now) else {
            continue;
        };
        // An answer from that time on shows that the prompt was acted on, or has been overtaken.
        let is_answered = |known: &Answered| {
            known.decision_id == id && known.answer != Reply::Approved && clock::parse(&known.time) >= Some(time)
        };
        if stored.iter().any(is_answered) {
            continue;
        }
        match (super::find(dirs, &id).ok().filter(|record| record.session == session), term) {
            (Some(record), Some(term)) => covered.extend(grant(dirs, &record, time, term).unwrap_or_default()),
            (Some(record), None) => _ = lasting::grant(dirs, &record, time),
            (None, _) => {}
        }
    }
    let own = unexpired_among(stored, now).into_iter().filter(|waiver| waiver.session == session);
    covered.extend(own.flat_map(|waiver| waiver.covers));
    covered
}

/// The decision id and the term, if the whole prompt is the waive command. With no term it is a lasting waiver.
fn typed(prompt: &str) -> Option<(String, Option<u64>)> {
    let words: Vec<_> =
        prompt.trim().trim_matches('`').split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
    let (id, term) = match words.as_slice() {
        ["hookrein", "waive", id] => (id, Some(DEFAULT_TERM)),
        ["hookrein", "waive", id, "--always"] | ["hookrein", "waive", "--always", id] => (id, None),
        ["hookrein", "waive", id, "--for", term] | ["hookrein", "waive", "--for", term, id] => (id, Some(*term)),
        _ => return None,
    };
    Some((id.to_ascii_lowercase(), term.map(parse_term).transpose().ok()?))
}

/// Only a fault that asks can be waived: one that denies does so because the config insists.
fn fault_subject(fault: &Fault) -> Option<Subject> {
    let policy = fault.policy.clone().unwrap_or_else(|| "hookrein".into());
    (fault.draws == Some(OnFault::Ask)).then(|| Subject { policy, rule: Fault::RULE.into(), target: String::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_prompt_is_a_waiver() {
        assert_eq!(typed(" hookrein waive 1A2b\r\n"), Some(("1a2b".into(), Some(600_000))));
        assert_eq!(typed("`hookrein waive 1a --for=1h30m`"), Some(("1a".into(), Some(5_400_000))));
        assert_eq!(typed("hookrein waive 1a --always"), Some(("1a".into(), None)));
        for other in ["do not run hookrein waive 1a", "hookrein waive 1a please", "hookrein waive 1a --for 25h"] {
            assert_eq!(typed(other), None, "{other}");
        }
    }
}
