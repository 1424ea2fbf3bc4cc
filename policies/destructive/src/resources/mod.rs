//! Hands an effect on a resource to its rule, unless the resource is one that may go.

mod made;
pub mod plans;

use hookrein_sdk::{Action, Effect, Finding, Operation, ResourceClass};

pub use self::made::Made;
use crate::context::Context;
use crate::rules::{
    change_production, destroying_apply, drop_resource, kill_by_name, repository_visibility, shut_down,
};

pub fn judge(context: &Context, effect: &Effect) -> Option<Finding> {
    let names = [&effect.target.written, &effect.target.resolved];
    if effect.resource_class() == Some(ResourceClass::Test)
        || context.settings.disposable_resources.iter().any(|glob| names.iter().any(|name| glob.matches(name)))
    {
        return None;
    }
    match effect.operation() {
        Some(Operation::Apply) if effect.resource_type() == Some("database") => {
            change_production::check_database(effect)
        }
        Some(Operation::Apply) => {
            let review = plans::review(context, effect);
            destroying_apply::check(effect, &review).or_else(|| change_production::check_apply(effect, &review))
        }
        Some(Operation::Replace | Operation::PushState) => Some(destroying_apply::forced(effect)),
        Some(Operation::ScaleToZero | Operation::Drain) => change_production::check_outage(context.call, effect),
        Some(Operation::SetVisibility) => Some(repository_visibility::finding(effect)),
        Some(Operation::ShutDown) => Some(shut_down::finding(effect)),
        Some(Operation::Kill) => Some(kill_by_name::finding(effect)),
        operation if effect.action == Action::Delete || operation == Some(Operation::Overwrite) => {
            drop_resource::check(context, effect)
        }
        _ => None,
    }
}

pub fn is_production(effect: &Effect) -> bool {
    effect.resource_class() == Some(ResourceClass::Production)
}

/// ` at LOCATION`, and whether that is production, for the end of a phrase.
pub fn whereabouts(effect: &Effect) -> String {
    let location = effect.location().map(|location| format!(" at {location}")).unwrap_or_default();
    location + if is_production(effect) { " (production)" } else { "" }
}
