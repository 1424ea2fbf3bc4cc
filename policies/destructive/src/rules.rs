//! The rules, with their levels in each profile.

use hookrein_sdk::Level::{Ask, Deny};
use hookrein_sdk::Rule;

pub const HOME: Rule = Rule::deny("delete-home", "Deleting the home folder, a folder above it or a system folder.");
pub const PROJECT: Rule = Rule::deny("delete-project", "Deleting the project or a folder above it.").flow(Some(Ask));
pub const HISTORY: Rule =
    Rule::ask("delete-history", "Deleting a repository's `.git`, its objects, its refs or its reflog.")
        .strict(Some(Deny));
pub const OUTSIDE: Rule =
    Rule::ask("delete-outside", "Deleting or wiping something outside the project that is not scratch.")
        .strict(Some(Deny));
pub const WORK: Rule = Rule::ask("discard-work", "Losing changes or files that no commit holds.").strict(Some(Deny));
pub const FILE: Rule =
    Rule::ask("delete-file", "Deleting one named file of the project whose content no commit holds.").flow(None);
pub const STASH: Rule = Rule::ask("drop-stash", "Dropping a stash that has not been applied, or all stashes.")
    .flow(None)
    .strict(Some(Deny));
pub const SHARED_BRANCH: Rule =
    Rule::ask("shared-branch", "Force-pushing or deleting a branch that others build on.").strict(Some(Deny));
pub const OTHER_BRANCH: Rule =
    Rule::off("other-branch", "Force-pushing or deleting any other branch or tag.").strict(Some(Ask));
pub const DEVICE: Rule = Rule::deny("write-device", "Writing to a disk or another raw device.");
pub const PERMISSIONS: Rule =
    Rule::ask("mass-permissions", "Changing the owner or mode of everything in the home or a system folder.")
        .strict(Some(Deny));
pub const RESOURCE: Rule =
    Rule::ask("drop-resource", "Dropping a database or a table, or tearing down infrastructure.").strict(Some(Deny));
pub const EMPTY_VARIABLE: Rule =
    Rule::ask("empty-variable", "A deletion that starts at `/` if a variable is empty.").flow(None).strict(Some(Deny));
pub const UNKNOWN_TREE: Rule =
    Rule::off("unknown-tree", "Deleting a tree whose place is only known when the command runs.").strict(Some(Ask));
pub const UNSEEN: Rule =
    Rule::ask("unseen", "A command past a limit of the analysis, or a shell that takes its input later.")
        .strict(Some(Deny));

pub const ALL: &[Rule] = &[
    HOME,
    PROJECT,
    HISTORY,
    OUTSIDE,
    WORK,
    FILE,
    STASH,
    SHARED_BRANCH,
    OTHER_BRANCH,
    DEVICE,
    PERMISSIONS,
    RESOURCE,
    EMPTY_VARIABLE,
    UNKNOWN_TREE,
    UNSEEN,
];
