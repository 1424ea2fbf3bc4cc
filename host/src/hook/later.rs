//! The steps that the event after a call and the end of a turn share.

use super::Invocation;
use crate::chain::Chain;
use crate::log::waiver;
use crate::model::{Fault, Level};
use crate::runtime::EvaluationContext;
use crate::verdict::{self, Outcome};

/// Asks the policies and records what they found. Also returns the faults that the person has not yet been shown.
pub(super) fn decide(
    invocation: &Invocation,
    chain: &Chain,
    context: Box<EvaluationContext>,
) -> (Outcome, Option<String>) {
    invocation.set_chain(chain);
    let (mut context, mut outcome) = verdict::decide(chain, context, |_, _| {});
    if outcome.level() == Some(Level::Deny) {
        waiver::apply(&invocation.dirs, &context.circumstances.session, Some(&context.history), &mut outcome);
    }
    context.keep_findings(outcome.enforced());
    // Nearly all of these events are silent, and would double the log.
    if !(outcome.findings.is_empty() && outcome.faults.is_empty()) {
        outcome.faults.extend(invocation.log(&outcome, |_| {}).err());
    }
    let new_faults = outcome.faults.iter().map(Fault::line).filter(|line| context.history.first_time(line));
    let notice = new_faults.fold(None, |all, line| joined(all, Some(line)));
    (outcome, notice)
}

pub(super) fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}\n{second}"))
}
