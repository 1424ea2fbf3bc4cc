//! What findings amount to after a call and at the end of a turn, where there is nothing left to stop or to ask.

use super::{Enforcement, Finding, Outcome};
use crate::model::{EventDetails, Level};
use crate::runtime::EvaluationContext;

/// Lowers each finding to context, but for a deny that may hold the turn. No fault draws an answer.
pub(super) fn settle(context: &mut EvaluationContext, outcome: &mut Outcome) {
    let key = |finding: &Finding| format!("{}/{} {}", finding.policy, finding.rule, finding.target);
    let may_hold = match &context.details {
        EventDetails::BeforeCall => return,
        EventDetails::AfterCall(_) => None,
        EventDetails::EndOfTurn(turn) => {
            let denies: Vec<_> = outcome.enforced().filter(|finding| finding.level == Level::Deny).map(key).collect();
            Some(if denies.is_empty() { denies } else { context.history.take_holds(&denies, turn.continued) })
        }
    };
    for finding in &mut outcome.findings {
        // A finding in shadow mode shows what it would have done.
        let holds = |keys: &Vec<String>| finding.standing == Enforcement::Shadow || keys.contains(&key(finding));
        if finding.level != Level::Deny || !may_hold.as_ref().is_some_and(holds) {
            finding.level = Level::Context;
        }
    }
    outcome.faults.iter_mut().for_each(|fault| fault.draws = None);
}
