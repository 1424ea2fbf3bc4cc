use hookrein_sdk::{Effect, Explanation, Finding, Rule};

use crate::context::Context;
use crate::unsaved::Loss;

pub const RULE: Rule =
    Rule::ask("delete-file", "Deleting or emptying one file of the project whose content no commit holds.").flow(None);

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting or emptying a single file that is untracked or has uncommitted changes. Where part of its \
        name is not known, every file that it could be counts. A file that the agent changed may go, unless it holds \
        keys or data.",
    why: "The file may be the person's own work, and git cannot bring it back.",
    instead: "Commit or stash the file first, or move it aside.",
};

/// Whether the effect takes one file, and not a folder or whatever git picks.
pub fn applies(effect: &Effect) -> bool {
    !effect.tree && !effect.discards()
}

pub fn finding(context: &Context, effect: &Effect, loss: &Loss) -> Finding {
    RULE.finding(&effect.target.resolved, loss.work_message(context))
}
