use hookrein_sdk::{Action, Effect, Explanation, Finding, Level, Rule, details};

use super::with_host;
use crate::context::Context;
use crate::zones;

pub const RULE: Rule = Rule::deny("delete-home", "Deleting the home folder, a folder above it or a system folder.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting the home folder, a folder above it, a drive, a system folder such as /etc or C:/Windows, \
        or everything in one of them. A system folder counts even where it is a link, as /bin and /lib often are. Moving or \
        relinking one gets ask.",
    why: "It takes the person's files or leaves a machine that cannot start, and it is nearly always a mistyped \
        path.",
    instead: "Name only the files that should go. No setting makes these folders disposable.",
};

pub fn finding(context: &Context, effect: &Effect) -> Finding {
    let path = &effect.target.resolved;
    let what = if effect.certain && !effect.is_mirror() { "" } else { "files in " };
    RULE.finding(path, format!("This would delete {what}{}. Name only what should go.", context.zones.describe(path)))
}

/// A move of such a folder, or a link in its place. Either may take away the programs that could undo it.
pub fn check_displaced(context: &Context, effect: &Effect) -> Option<Finding> {
    let place = context.zones.home_or_system_of(effect).filter(|_| effect.certain)?;
    let verb = match effect.action {
        Action::Move => "move",
        // A recording does not tell a link that replaces a folder from one that is made inside it.
        Action::Link if zones::is_system_folder(&effect.target.resolved) && !details::is_recording() => "replace",
        _ => return None,
    };
    Some(RULE.finding(with_host(effect), format!("This would {verb} {place}. Leave it in its place.")).at(Level::Ask))
}
