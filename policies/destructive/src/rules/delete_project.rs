use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule, glob_match, paths};

use crate::context::Context;

pub const RULE: Rule =
    Rule::deny("delete-project", "Deleting the project or a folder above it.").flow(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting the project's folder or a folder above it, by name or by a pattern that could select it.",
    why: "The repository goes with it, so commits that were not pushed are lost as well as uncommitted work.",
    instead: "Name only the files that should go. To start afresh, clone into a new folder.",
};

/// For an effect on the project's folder or one above it: whether it may take the whole project.
pub fn applies(context: &Context, effect: &Effect) -> bool {
    if effect.certain {
        return !effect.is_mirror();
    }
    let on_the_way = paths::relative(&context.call.root, &effect.target.resolved).filter(|below| !below.is_empty());
    let selects = |name| !effect.has_matching() || effect.matching().any(|glob| glob_match(glob, name));
    effect.tree && !effect.is_filtered() && on_the_way.is_some_and(|below| below.split('/').any(selects))
}

pub fn finding(context: &Context, effect: &Effect) -> Finding {
    let verb = if effect.certain { "would" } else { "could" };
    let message = format!("This {verb} delete the whole project, {}. Name only what should go.", context.call.root);
    RULE.finding(&effect.target.resolved, message)
}
