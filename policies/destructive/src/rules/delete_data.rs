use hookrein_sdk::git::Unsaved;
use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule, places};

use crate::context::Context;
use crate::unsaved::{Loss, some_names};

pub const RULE: Rule =
    Rule::ask("delete-data", "Deleting a database, dataset, checkpoint, upload or backup that git ignores.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting or emptying an ignored file that is data, by its ending or by a folder above it, or that the \
        setting `precious` lists. Caches, logs, test databases and what the agent made may go.",
    why: "Such files are ignored because they are large or private, not because they can be made again.",
    instead: "Move it aside, or ask the person. If it is always safe to delete, list it in the setting \
        `disposable`.",
};

pub fn is_data(context: &Context, file: &Unsaved) -> bool {
    places::is_data(context.zones.below_project_or_home(&file.path), file.folder)
}

pub fn finding(context: &Context, effect: &Effect, loss: &Loss) -> Finding {
    let names = some_names(context, &loss.data);
    let message = format!("This would lose data that no commit holds, in {names}. Move it aside, or ask the person.");
    RULE.finding(&effect.target.resolved, message)
}
