//! OpenCode's plugins and settings.

use std::path::{Path, PathBuf};

use super::wire;
use crate::base::project;
use crate::client::folders::{config_home, folder_from_env};
use crate::client::hook_list::HookEntry;
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, guarded_keys, guarded_tree, in_folders,
};
use crate::client::script;
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "OpenCode",
    launcher: Launcher {
        programs: &["opencode", "opencode-ai"],
        options: &["--pure"],
        overrides: &[],
        variables: &[PURE_VARIABLE, PROJECT_SWITCH, "OPENCODE_CONFIG", "OPENCODE_TEST_HOME"],
    },
    events: script::EVENTS,
    turn_events: wire::TURN_EVENTS,
    format: HookFormat::Script(concat!(include_str!("../script.js"), include_str!("plugin.js"))),
    windows_shell: WindowsShell::Cmd,
    shell_variable: "OPENCODE",
    project_variable: None,
    next_step: "Restart any session that is open.",
    managed_caveat: None,
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: &[PROJECT_FILE],
    session_files,
    is_profile,
    hook_keys: &[],
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials,
    guarded_paths,
};

const PROJECT_FILE: &str = ".opencode/plugins/hookrein.js";

const PURE_VARIABLE: &str = "OPENCODE_PURE";
const PROJECT_SWITCH: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";

/// The settings that load other plugins, or take away the client's own prompts.
const SETTINGS_KEYS: &[&str] = &["plugin", "plugins", "permission"];

fn user_folder(home: &Path) -> PathBuf {
    config_home(home).join("opencode")
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, user_folder(home).join("plugins/hookrein.js")),
        (InstallScope::Project, root.join(PROJECT_FILE)),
    ]
}

/// Every folder counts, from the top of the repository down to where the session starts.
fn session_files(home: &Path, start: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = files(home, start);
    files.extend(in_folders(project::config_folders(start), &[PROJECT_FILE]));
    files
}

/// Any plugin can change a call after hookrein's has seen it.
fn is_profile(_home: &Path, file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with(".opencode/plugins") || folder.ends_with(".opencode/plugin"))
}

fn blockers(hook: &HookEntry, _start: &Path, _files: &[Settings]) -> Vec<HookBlocker> {
    let project = HookBlocker::if_variable(PROJECT_SWITCH).filter(|_| hook.file.scope == InstallScope::Project);
    HookBlocker::if_variable(PURE_VARIABLE).into_iter().chain(project).collect()
}

fn credentials(home: &Path) -> Vec<PathBuf> {
    let data = folder_from_env("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share")).join("opencode");
    ["auth.json", "mcp-auth.json"].map(|file| data.join(file)).into()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    let folders = [user.as_path(), root, &root.join(".opencode")];
    let settings = folders.iter().flat_map(|folder| ["opencode.json", "opencode.jsonc"].map(|file| folder.join(file)));
    let mut paths: Vec<_> = settings.map(|file| guarded_keys(file, SETTINGS_KEYS)).collect();
    paths.extend(["plugins", "plugin"].map(|folder| guarded_tree(user.join(folder), Role::Registration)));
    paths.push(guarded_keys(root.join(PROJECT_FILE), &[]));
    paths
}
