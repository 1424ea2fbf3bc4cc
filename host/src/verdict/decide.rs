//! The one decision function, behind `hook`, `run`, `test` and `replay`.

use std::cmp::Reverse;
use std::time::Instant;

use super::{Fault, Finding, Level, Origin, Outcome, Standing, Timing};
use crate::chain::{Chain, Policy, Ready};
use crate::config::{LayerKind, Mode};
use crate::runtime::{Judgement, Scene};
use crate::text;

/// Findings kept from one policy for one call, the strongest first.
const FINDING_LIMIT: usize = 64;

/// Bytes kept of a finding's message, and of its target.
const MESSAGE_LIMIT: usize = 1_500;

/// Bytes in one message, and in all of a policy's messages, past which it is flooding.
const FLOOD_LIMITS: (usize, usize) = (32 << 10, 1 << 20);

/// Asks each policy that wants the call. `progress` is shown the outcome so far and the policies still to finish.
pub fn decide<'c>(
    chain: &'c Chain,
    mut scene: Box<Scene>,
    mut progress: impl FnMut(&Outcome, &[&'c Policy]),
) -> (Box<Scene>, Outcome) {
    let floor = chain.on_fault();
    let mut outcome = Outcome::default();
    chain.faults().for_each(|fault| outcome.add_fault(fault.clone(), floor));
    let wanting: Vec<_> = chain.policies().filter(|policy| policy.wants(&scene)).collect();
    for (turn, policy) in wanting.iter().enumerate() {
        // Code from the user's cache runs in this process, so none is loaded once the administrator has said no.
        if policy.layer != LayerKind::Managed && has_managed_deny(&outcome) {
            break;
        }
        progress(&outcome, wanting.get(turn..).unwrap_or_default());
        let started = Instant::now();
        let faults;
        (scene, faults) = ask(policy, scene, &mut outcome);
        faults.into_iter().for_each(|fault| outcome.add_fault(fault, floor));
        let micros = started.elapsed().as_micros() as u64;
        tracing::debug!(policy = policy.name, micros, "asked");
        outcome.timings.push(Timing { policy: policy.name.clone(), micros });
    }
    (scene, outcome)
}

fn has_managed_deny(outcome: &Outcome) -> bool {
    outcome.enforced().any(|finding| finding.level == Level::Deny && finding.origin.layer == LayerKind::Managed)
        || outcome.faults.iter().any(|fault| fault.managed && fault.level() == Some(Level::Deny))
}

fn ask(policy: &Policy, scene: Box<Scene>, outcome: &mut Outcome) -> (Box<Scene>, Vec<Fault>) {
    let Ok(ready) = &policy.ready else { return (scene, policy.load_fault().into_iter().collect()) };
    let (scene, run) = match ready.guest() {
        Ok(guest) => guest.evaluate(&ready.grants, &ready.settings, scene),
        Err(why) => return (scene, vec![Fault::of(policy, &format!("could not be loaded: {why}"))]),
    };
    if !run.output.is_empty() {
        tracing::debug!(policy = policy.name, output = ?run.output);
        outcome.output.push((policy.name.clone(), run.output));
    }
    let troubles = match run.result {
        Ok(judgement) => take_findings(policy, ready, judgement, &mut outcome.findings),
        Err(error) => vec![format!("could not judge the call: {error}")],
    };
    (scene, troubles.iter().map(|what| Fault::of(policy, what)).collect())
}

/// Gives the findings their configured levels and makes their text safe. Returns what was wrong with the judgement.
fn take_findings(policy: &Policy, ready: &Ready, judgement: Judgement, findings: &mut Vec<Finding>) -> Vec<String> {
    let mut troubles =
        Vec::from_iter(judgement.unjudged.map(|why| format!("could not judge the call: {}", clean(&why))));
    let sizes = judgement.findings.iter().map(|finding| finding.message.len() + finding.target.len());
    if sizes.clone().any(|size| size > FLOOD_LIMITS.0) || sizes.sum::<usize>() > FLOOD_LIMITS.1 {
        troubles.push("returned more text than its limit".into());
    }
    let mut levelled = Vec::new();
    let mut undeclared = None;
    for finding in &judgement.findings {
        match ready.rules.iter().find(|rule| rule.id == finding.rule) {
            Some(rule) => {
                levelled.extend(rule.level_of(finding.level.into()).map(|level| (level, Some(rule), finding)))
            }
            None => {
                undeclared = Some(&finding.rule);
                levelled.push((finding.level.into(), None, finding));
            }
        }
    }
    troubles.extend(undeclared.map(|id| format!("used the rule `{}`, which it did not declare", clean(id))));
    levelled.sort_by_key(|(level, ..)| Reverse(*level));
    findings.extend(levelled.into_iter().take(FINDING_LIMIT).map(|(level, rule, finding)| Finding {
        policy: policy.name.clone(),
        rule: text::one_line(&text::shorten(&finding.rule, 80)),
        level,
        message: clean(&finding.message),
        target: clean(&finding.target),
        standing: if policy.mode == Mode::Shadow { Standing::Shadow } else { Standing::Enforced },
        origin: Origin {
            layer: policy.layer,
            bundle: policy.bundle.clone(),
            digest: policy.digest.clone(),
            set_by: rule.and_then(|rule| rule.set_by.clone()).or_else(|| policy.written_at.clone()),
        },
    }));
    troubles
}

/// On one line, so that no policy can pass its words off as another's or as the host's.
fn clean(said: &str) -> String {
    text::one_line(&text::shorten(said, MESSAGE_LIMIT))
}
