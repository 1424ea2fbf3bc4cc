use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

use super::with_host;
use crate::context::Context;

pub const RULE: Rule =
    Rule::ask("mass-permissions", "Changing the owner or mode of everything in the home or a system folder.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`chmod -R` or `chown -R` of the home, a folder above it or a system folder, and of a system \
        folder on another machine.",
    why: "The old owners and modes are recorded nowhere, and programs such as ssh and sudo refuse to work with \
        wrong ones.",
    instead: "Change only the files that need it.",
};

pub fn check(context: &Context, effect: &Effect) -> Option<Finding> {
    let path = &effect.target.resolved;
    let covers_all = effect.tree && !effect.has_matching() && !path.is_empty();
    let place = context.zones.home_or_system_of(effect).filter(|_| covers_all)?;
    let message = format!("This would replace the owner or mode of everything in {place}. Name only what needs it.");
    Some(RULE.finding(with_host(effect), message))
}
