use hookrein_sdk::{Effect, Explanation, Finding, Level, Operation, Rule};

use crate::resources::plans::Review;
use crate::resources::whereabouts;

pub const RULE: Rule =
    Rule::ask("destroying-apply", "An apply that destroys or replaces infrastructure, or a push of its state.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "An apply whose latest plan in this session destroys or replaces something, an apply that is told to \
        replace or prune, and pushing a state file. A test target passes.",
    why: "A resource that is replaced is first destroyed, with its data. A state that is pushed makes the next apply \
        destroy what it lacks.",
    instead: "Change the configuration until the plan destroys nothing, or show the plan to the person.",
};

pub fn check(apply: &Effect, review: &Review) -> Option<Finding> {
    let Review::Destroys(words) = review else { return None };
    let message = format!(
        "This would carry out a plan{} that says {words}, and what is destroyed cannot be brought back. Show the plan \
         to the person first.",
        whereabouts(apply)
    );
    Some(RULE.finding(&apply.target.resolved, message))
}

/// The command itself says to replace something.
pub fn forced(effect: &Effect) -> Finding {
    let (name, at) = (&effect.target.written, whereabouts(effect));
    let message = if effect.operation() == Some(Operation::PushState) {
        format!("This would replace the record of the infrastructure{at}. Leave that to the person.")
    } else {
        format!(
            "This would destroy what {name}{at} holds in order to make it anew. Change it in place, or leave it to the person."
        )
    };
    RULE.finding(&effect.target.resolved, message)
}
