use hookrein_sdk::{Action, CoverageState, Effect, Explanation, Finding, Level, Rule, paths, undo};

use super::with_host;
use crate::context::Context;
use crate::listed;

pub const RULE: Rule =
    Rule::ask("delete-outside", "Deleting, emptying or replacing something outside the project that is not scratch.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Deleting or emptying a file outside the project, and deleting a folder on another machine. Also \
        replacing a start-up file such as ~/.bashrc, or a document in the home from a shell line, and deleting or \
        replacing a database, a key or a login file on another machine. Temporary folders, \
        caches, what the agent made, the committed files of other repositories, and a tool's saved markers, locks and \
        logs may go, and so may a folder on another machine that this session has already deleted and made again.",
    why: "No commit holds these files, and they are seldom part of the task.",
    instead: "Leave the file, or move it aside. If a folder is always safe to delete, list it in the setting \
        `disposable`.",
};

/// Words that end the name of a file which a tool keeps only for itself.
const TOOL_FILE_WORDS: &str = "lock lck lockfile pid log stamp timestamp marker flag done check checked";

/// Folders of such files.
const TOOL_FOLDERS: &str = "log logs lock locks tmp temp cache caches markers";

/// It is a marker, a lock or a log among a tool's files in the home, and the host will save it.
pub fn is_saved_tool_state(context: &Context, effect: &Effect) -> bool {
    let Some(inside) = context.zones.among_tool_files(&effect.target.resolved) else { return false };
    let is_tool_file = |name: &str| {
        let name = name.to_ascii_lowercase();
        name.rsplit(|c: char| !c.is_ascii_alphabetic())
            .find(|word| !word.is_empty())
            .is_some_and(|word| listed(TOOL_FILE_WORDS, word))
    };
    let is_by_name = inside.split('/').skip(1).any(|name| listed(TOOL_FOLDERS, &name.to_ascii_lowercase()))
        || (effect.certain && !effect.tree && is_tool_file(paths::name(inside)))
        || (effect.has_matching() && effect.matching().all(is_tool_file));
    // Any file that is empty is a marker.
    context.may_ask()
        && undo::coverage_of(&effect.target.resolved).is_ok_and(|coverage| {
            coverage.state == CoverageState::Covered && (is_by_name || (coverage.files > 0 && coverage.bytes == 0))
        })
}

pub fn finding(effect: &Effect) -> Finding {
    let path = &effect.target.resolved;
    let verb = if effect.action == Action::Modify { "overwrite" } else { "delete" };
    let what = if effect.certain { "" } else { "files in " };
    let message = format!(
        "This would {verb} {what}{path}, which is outside the project and in no commit. Leave it, or move it aside."
    );
    RULE.finding(path, message)
}

pub fn remote_deletion(effect: &Effect) -> Finding {
    let is_whole = effect.certain && !effect.is_mirror() && !effect.has_only();
    let (what, target) = (if is_whole { "" } else { "files in " }, with_host(effect));
    RULE.finding(
        &target,
        format!(
            "This would delete {what}{target}, on another machine, where no copy is kept. Rename it there instead."
        ),
    )
}

pub fn remote_replacement(effect: &Effect) -> Finding {
    let file = with_host(effect);
    let message = format!(
        "This would replace {file} if it exists, on another machine, where no copy is kept. Add to it, or write a new \
         file beside it."
    );
    RULE.finding(&file, message)
}
