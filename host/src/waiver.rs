//! Waivers: the person silences one rule for one target in one session, for a while. A waiver never allows a call.

use anyhow::{Context, Result, ensure};

use crate::clock;
use crate::config::OnFault;
use crate::dirs::Dirs;
use crate::history::History;
use crate::log::answers::{self, Answer, Answered, Subject};
use crate::log::{self, Record, Row};
use crate::verdict::{Fault, Finding, Level, Outcome, Standing};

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
pub fn grant(dirs: &Dirs, record: &Record, since: u64, term: u64) -> Result<Vec<Subject>> {
    let id = &record.decision_id;
    let covers = subjects(&record.row).with_context(|| format!("decision {id} cannot be waived"))?;
    let (session, until) = (record.session.clone(), clock::format(since + term));
    answers::add(dirs, id, since, Answer::Waived { session, until, covers: covers.clone() })?;
    Ok(covers)
}

/// What a waiver of this call would cover, or why there can be none.
pub fn subjects(row: &Row) -> Result<Vec<Subject>> {
    ensure!(row.is_stop(), "it stopped nothing");
    let stops = || row.findings.iter().filter(|finding| finding.level > Level::Context);
    ensure!(stops().all(Finding::is_waivable), "it is a deny of the managed layer");
    let denies = |fault: &Fault| fault.level() == Some(Level::Deny);
    ensure!(!row.faults.iter().any(denies), "it is a fault that the config denies; see `hookrein doctor`");
    let mut covers: Vec<_> = stops().map(subject).chain(row.faults.iter().filter_map(fault_subject)).collect();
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
    for finding in outcome.findings.iter_mut().filter(|finding| finding.standing == Standing::Enforced) {
        if finding.is_waivable() && covered.contains(&subject(&finding.masked())) {
            finding.standing = Standing::Waived;
        }
    }
    for fault in &mut outcome.faults {
        if fault_subject(fault).is_some_and(|subject| covered.contains(&subject)) {
            fault.draws = None;
        }
    }
}

fn in_force(dirs: &Dirs, session: &str, history: Option<&History>, now: u64) -> Vec<Subject> {
    // Where these cannot be read, nothing is waived.
    let stored: Vec<Answered> = answers::roll(dirs).follow().into_iter().flatten().map_while(Result::ok).collect();
    let mut covered = Vec::new();
    for Answered { answer, .. } in &stored {
        if let Answer::Waived { session: own, until, covers } = answer
            && own == session
            && clock::parse(until) > Some(now)
        {
            covered.extend(covers.iter().cloned());
        }
    }
    for (time, prompt) in history.into_iter().flat_map(|history| history.human_prompts(PROMPTS_READ)) {
        let Some((id, term)) = typed(&prompt).filter(|(_, term)| time + term > now) else { continue };
        let is_this = |known: &Answered| known.decision_id == id && clock::parse(&known.time) == Some(time);
        if !stored.iter().any(is_this) {
            let record = log::find(dirs, &id).ok().filter(|record| record.session == session);
            covered.extend(record.and_then(|record| grant(dirs, &record, time, term).ok()).unwrap_or_default());
        }
    }
    covered
}

/// The decision id and the term, if the whole prompt is the waive command.
fn typed(prompt: &str) -> Option<(String, u64)> {
    let words: Vec<_> =
        prompt.trim().trim_matches('`').split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
    let (id, term) = match words.as_slice() {
        ["hookrein", "waive", id] => (id, DEFAULT_TERM),
        ["hookrein", "waive", id, "--for", term] | ["hookrein", "waive", "--for", term, id] => (id, *term),
        _ => return None,
    };
    Some((id.to_ascii_lowercase(), parse_term(term).ok()?))
}

fn subject(finding: &Finding) -> Subject {
    Subject { policy: finding.policy.clone(), rule: finding.rule.clone(), target: finding.target.clone() }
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
        assert_eq!(typed(" hookrein waive 1A2b\r\n"), Some(("1a2b".into(), 600_000)));
        assert_eq!(typed("`hookrein waive 1a --for=1h30m`"), Some(("1a".into(), 5_400_000)));
        for other in ["do not run hookrein waive 1a", "hookrein waive 1a please", "hookrein waive 1a --for 25h"] {
            assert_eq!(typed(other), None, "{other}");
        }
    }
}
