use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule, paths};

use crate::context::Context;
use crate::listed;

pub const RULE: Rule = Rule::ask(
    "delete-history",
    "Deleting a repository's `.git`, its objects or its reflog, or rewriting all its commits.",
)
.strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting a .git folder or the objects, refs or logs in it. Also expiring the reflog, pruning, and \
        rewriting all commits, as `git filter-repo` does. Lock files, hooks and the repositories of dependencies may \
        go.",
    why: "Commits and stashes that were not pushed exist nowhere else.",
    instead: "Repair the repository with git's own commands, or clone it into a new folder and keep the old one.",
};

/// The parts of a `.git` folder that hold history. Locks, hooks and the state of a merge do not.
const HISTORY_PARTS: &str = "objects refs logs packed-refs reftable modules HEAD";

pub fn is_history(effect: &Effect) -> bool {
    let takes_only_locks = effect.has_matching() && effect.matching().all(|glob| glob.ends_with(".lock"));
    work_tree_of(&effect.target.resolved).is_some() && !takes_only_locks
}

/// The work tree whose history is at this path.
fn work_tree_of(path: &str) -> Option<&str> {
    let folder = paths::ancestors(path).find(|folder| paths::name(folder) == ".git")?;
    let part = paths::relative(path, folder)?.split('/').next()?;
    paths::parent(folder).filter(|_| (part.is_empty() || listed(HISTORY_PARTS, part)) && !path.ends_with(".lock"))
}

pub fn check_in_project(context: &Context, path: &str) -> Option<Finding> {
    let work_tree = work_tree_of(path)?;
    let is_dependency = work_tree != context.call.root && context.zones.is_in_output(work_tree);
    (!is_dependency).then(|| finding(context, path))
}

pub fn finding(context: &Context, path: &str) -> Finding {
    let shown = context.call.display_path(path);
    let message = format!(
        "This would delete {shown}, and with it every commit and stash that was not pushed. To start afresh, clone into \
         a new folder."
    );
    RULE.finding(path, message)
}

pub fn reflog_finding() -> Finding {
    let message = "This would remove the last way back to commits that were reset, amended or rebased. A plain `git gc` keeps \
                   recent ones.";
    RULE.finding("reflog", message)
}

pub fn rewrite_finding(repository: &str) -> Finding {
    RULE.finding(repository, "This would rewrite every commit of the repository's history. Do it in a fresh clone.")
}
