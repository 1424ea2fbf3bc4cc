use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

use crate::context::Context;
use crate::unsaved::Loss;

pub const RULE: Rule =
    Rule::ask("discard-work", "Losing changes or files that no commit holds.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`git reset --hard`, `git restore`, `git clean`, `rm -r` and the like, where they would take changed \
        or untracked files. Files that were moved into a folder which the agent made still count. Committed files, \
        build output, what the agent made and its own saved edits may go.",
    why: "Git cannot bring back what was never committed, and some of it may be the person's own work.",
    instead: "Commit or stash the work first. `git stash -u && git reset --hard` passes.",
};

pub fn finding(context: &Context, effect: &Effect, loss: &Loss) -> Finding {
    RULE.finding(&effect.target.resolved, loss.work_message(context))
}

/// For a folder that may otherwise go, into which an earlier call moved the person's files from `origin`.
pub fn moved_finding(context: &Context, effect: &Effect, origin: &str) -> Finding {
    let origin = context.call.display_path(origin);
    let message = format!("This would lose {origin}, which an earlier call moved here. Move it back first.");
    RULE.finding(&effect.target.resolved, message)
}
