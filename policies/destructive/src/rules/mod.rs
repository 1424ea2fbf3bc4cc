//! One file for each rule.

pub mod change_production;
pub mod delete_data;
pub mod delete_file;
pub mod delete_history;
pub mod delete_home;
pub mod delete_outside;
pub mod delete_project;
pub mod destroying_apply;
pub mod discard_work;
pub mod drop_resource;
pub mod drop_stash;
pub mod empty_variable;
pub mod kill_by_name;
pub mod mass_permissions;
pub mod not_saved;
pub mod other_branch;
pub mod overwrite_work;
pub mod replace_secrets;
pub mod repository_visibility;
pub mod shared_branch;
pub mod shut_down;
pub mod unknown_tree;
pub mod unpushed_commits;
pub mod unseen;
pub mod write_device;

use hookrein_sdk::Effect;

/// The target, after its machine if that is another.
fn with_host(effect: &Effect) -> String {
    let name = &effect.target.resolved;
    effect.target.host.as_ref().map_or_else(|| name.clone(), |host| format!("{host}:{name}"))
}
