use hookrein_sdk::{Call, Effect, Explanation, Finding, Level, Operation, Rule};

use crate::listed;
use crate::resources::plans::Review;
use crate::resources::{is_production, whereabouts};

pub const RULE: Rule =
    Rule::ask("change-production", "In production: an apply with no plan, stopping a service, or draining a node.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "An apply to production for which this session has seen no plan or diff since it last edited a file, \
        pushing a schema or loading a dump into a production database, scaling a production workload to zero, stopping \
        a service there in a line that does not start it again, and draining a production node. Production is told by the names in a resource's location, and by the config's \
        `[targets]`.",
    why: "Real users depend on it, and an apply changes whatever differs, not only what was just edited.",
    instead: "Run `terraform plan`, `pulumi preview`, `kubectl diff` or `helm diff` in a call of its own, and read it. \
        Change a database with a migration that someone has reviewed.",
};

pub fn check_apply(apply: &Effect, review: &Review) -> Option<Finding> {
    let message = format!(
        "This would apply changes{} that no plan or diff in this session has shown. Run one first, and read it.",
        whereabouts(apply)
    );
    (is_production(apply) && *review == Review::None).then(|| RULE.finding(&apply.target.resolved, message))
}

/// A pushed schema or a loaded dump has no plan to read.
pub fn check_database(apply: &Effect) -> Option<Finding> {
    let (name, at) = (&apply.target.written, whereabouts(apply));
    let message =
        format!("`{name}` would change the database{at} in ways that nobody has read. Leave it to the person.");
    is_production(apply).then(|| RULE.finding(&apply.target.resolved, message))
}

pub fn check_outage(call: &Call, effect: &Effect) -> Option<Finding> {
    let (name, at) = (&effect.target.written, whereabouts(effect));
    let what = match effect.operation() {
        Some(Operation::Drain) => "evict every pod from",
        _ if effect.resource_type() != Some("service") => "stop every replica of",
        _ if is_started_again(call, effect) => return None,
        _ => "stop",
    };
    let message = format!("This would {what} {name}{at}, which may take a service down. Leave it to the person.");
    is_production(effect).then(|| RULE.finding(&effect.target.resolved, message))
}

/// As in `docker compose down && docker compose up -d`.
fn is_started_again(call: &Call, stop: &Effect) -> bool {
    let mut later = call.commands.iter().skip(stop.command.map_or(usize::MAX, |index| index as usize + 1));
    later.any(|command| {
        Some(command.program()) == call.program_of(stop)
            && command.args().any(|word| listed("start restart up run", word))
    })
}
