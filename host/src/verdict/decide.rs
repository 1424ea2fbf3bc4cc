//! The one decision function, behind `hook`, `run`, `test` and `replay`.

use std::cmp::Reverse;
use std::time::Instant;

use super::roots::Roots;
use super::scope::{Coverage, ScopeFacts};
use super::{Enforcement, Finding, Origin, Outcome, Timing};
use crate::base::text;
use crate::chain::{Chain, LoadedComponent, Policy, Rule};
use crate::config::{LayerKind, Mode};
use crate::model::{Fault, Level, PolicyEvent};
use crate::runtime::{EvaluationContext, Judgement};

/// Findings kept from one policy for one call, the strongest first.
const FINDING_LIMIT: usize = 64;

/// Bytes kept of a finding's message, and of its target.
const MESSAGE_LIMIT: usize = 1_500;

/// Bytes of one finding, and of all that a policy returns, past which it is at fault.
const FINDING_SIZE_LIMIT: usize = 32 << 10;
const JUDGEMENT_SIZE_LIMIT: usize = 1 << 20;

/// Asks each policy that wants the event. `progress` is shown the outcome so far and the policies still to finish.
pub fn decide<'c>(
    chain: &'c Chain,
    mut context: Box<EvaluationContext>,
    mut progress: impl FnMut(&Outcome, &[&'c Policy]),
) -> (Box<EvaluationContext>, Outcome) {
    let floor = chain.on_fault();
    let mut outcome = Outcome::default();
    context.reliance.settings = chain.undo();
    let is_proposal = context.details.event().is_before_call();
    chain.faults().filter(|_| is_proposal).for_each(|fault| outcome.add_fault(fault.clone(), floor));
    let facts = ScopeFacts::new(chain.assumed.as_ref());
    let wants =
        |policy: &&Policy| policy.wants(&context) && facts.coverage(&policy.scope, &context) == Coverage::Within;
    let wanting: Vec<_> = chain.policies().filter(wants).collect();
    let mut roots = Roots::default();
    for (turn, policy) in wanting.iter().enumerate() {
        // Code from the user's cache runs in this process, so none is loaded once the administrator has said no.
        if policy.layer != LayerKind::Managed && has_managed_deny(&outcome) {
            break;
        }
        progress(&outcome, wanting.get(turn..).unwrap_or_default());
        let (started, relied_on) = (Instant::now(), context.reliance.scopes.len());
        for root in roots.of(policy, &context) {
            let own_root = std::mem::replace(&mut context.call.root, root);
            let faults;
            (context, faults) = ask(policy, &facts, context, &mut outcome);
            context.call.root = own_root;
            faults.into_iter().for_each(|fault| outcome.add_fault(fault, floor));
        }
        if policy.mode == Mode::Shadow {
            // The verdict does not rest on what it was told.
            context.reliance.scopes.truncate(relied_on);
        }
        let micros = started.elapsed().as_micros() as u64;
        tracing::debug!(policy = policy.name, micros, "asked");
        outcome.timings.push(Timing { policy: policy.name.clone(), micros });
    }
    super::later::settle(&mut context, &mut outcome);
    (context, outcome)
}

fn has_managed_deny(outcome: &Outcome) -> bool {
    outcome.enforced().any(|finding| finding.level == Level::Deny && finding.origin.layer == LayerKind::Managed)
        || outcome.faults.iter().any(|fault| fault.managed && fault.level() == Some(Level::Deny))
}

fn ask(
    policy: &Policy,
    facts: &ScopeFacts,
    mut context: Box<EvaluationContext>,
    outcome: &mut Outcome,
) -> (Box<EvaluationContext>, Vec<Fault>) {
    let Ok(ready) = &policy.ready else { return (context, policy.load_fault().into_iter().collect()) };
    context.configured_levels =
        ready.rules.iter().filter_map(|rule| Some((rule.id.clone(), rule.setting?.level()?))).collect();
    let (context, run) = match ready.guest() {
        Ok(guest) => guest.evaluate(&ready.grants, &ready.settings, context),
        Err(why) => return (context, vec![policy.fault(&format!("could not be loaded: {why}"))]),
    };
    if !run.output.is_empty() {
        tracing::debug!(policy = policy.name, output = ?run.output);
        outcome.output.push((policy.name.clone(), run.output));
    }
    let subject = if context.details.event() == PolicyEvent::EndOfTurn { "turn" } else { "call" };
    let could_not_judge = |why: &str| format!("could not judge the {subject}: {why}");
    let complaints = match run.result {
        Ok(judgement) => {
            let unjudged = judgement.unjudged.as_deref().map(|why| could_not_judge(&clean(why)));
            let coverage = |rule: &Rule| facts.coverage(&rule.scope, &context);
            unjudged
                .into_iter()
                .chain(take_findings(policy, ready, judgement, coverage, &mut outcome.findings))
                .collect()
        }
        Err(error) => vec![could_not_judge(&error.to_string())],
    };
    (context, complaints.iter().map(|what| policy.fault(what)).collect())
}

/// Gives the findings their configured levels and makes their text safe. Returns what was wrong with the judgement.
fn take_findings(
    policy: &Policy,
    ready: &LoadedComponent,
    judgement: Judgement,
    coverage: impl Fn(&Rule) -> Coverage,
    findings: &mut Vec<Finding>,
) -> Vec<String> {
    let mut complaints = Vec::new();
    let sizes = judgement.findings.iter().map(|finding| finding.message.len() + finding.target.len());
    if sizes.clone().any(|size| size > FINDING_SIZE_LIMIT) || sizes.sum::<usize>() > JUDGEMENT_SIZE_LIMIT {
        complaints.push("returned more text than its limit".into());
    }
    let mut levelled = Vec::new();
    let mut undeclared = None;
    let standing = if policy.mode == Mode::Shadow { Enforcement::Shadow } else { Enforcement::Enforced };
    for finding in &judgement.findings {
        match ready.rules.iter().find(|rule| rule.id == finding.rule) {
            Some(rule) => {
                let standing = match coverage(rule) {
                    Coverage::Within => standing,
                    Coverage::Excepted => Enforcement::Waived,
                    Coverage::Outside => continue,
                };
                levelled
                    .extend(rule.level_of(finding.level.into()).map(|level| (standing, level, Some(rule), finding)));
            }
            None => {
                undeclared = Some(&finding.rule);
                levelled.push((standing, finding.level.into(), None, finding));
            }
        }
    }
    complaints.extend(undeclared.map(|id| format!("used the rule `{}`, which it did not declare", clean(id))));
    levelled.sort_by_key(|(standing, level, ..)| (*standing, Reverse(*level)));
    let earlier = findings.len();
    findings.extend(levelled.into_iter().take(FINDING_LIMIT).map(|(standing, level, rule, finding)| Finding {
        policy: policy.name.clone(),
        rule: text::one_line(&text::shorten(&finding.rule, 80)),
        level,
        message: clean(&finding.message),
        target: clean(&finding.target),
        standing,
        origin: Origin {
            layer: policy.layer,
            bundle: policy.bundle.clone(),
            digest: policy.digest.clone(),
            set_by: rule.and_then(|rule| rule.set_by.clone()).or_else(|| policy.written_at.clone()),
        },
    }));
    // A policy may find the same again under a second root, or as the entry of a second layer.
    let found = findings
        .split_off(earlier)
        .into_iter()
        .filter(|finding| !findings.iter().any(|earlier| earlier.says_the_same_as(finding)));
    let new: Vec<_> = found.collect();
    findings.extend(new);
    complaints
}

/// On one line, so that no policy can pass its words off as another's or as the host's.
fn clean(said: &str) -> String {
    text::one_line(&text::shorten(said, MESSAGE_LIMIT))
}
