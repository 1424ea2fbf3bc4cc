//! Copilot CLI's settings. It reads every file in its folders of hooks, so hookrein has one of its own there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::wire;
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, guarded_keys, guarded_tree,
    in_folders, repository,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Copilot CLI",
    launcher: Launcher {
        programs: &["copilot"],
        options: &["--config-dir"],
        overrides: &[],
        variables: &["COPILOT_HOME"],
    },
    events: wire::EVENTS,
    turn_events: &[wire::END_OF_TURN],
    format: HookFormat::List(HookList {
        version: Some(1),
        timeout: Some(("timeoutSec", Duration::from_secs(1))),
        allows_comments: true,
        ..HookList::COMMANDS_ONLY
    }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "COPILOT_CLI",
    project_variable: Some("COPILOT_PROJECT_DIR"),
    next_step: "Restart any session that is open. Copilot CLI runs a project's hooks only in folders that you trust.",
    managed_caveat: None,
    has_been_used,
    files,
    project_files: PROJECT_FILES,
    session_files,
    is_profile: |_, file| {
        file.extension().is_some_and(|end| end == "json")
            && file.parent().is_some_and(|at| at.ends_with(".github/hooks"))
    },
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| [STATE_FILE, "mcp-oauth-config"].map(|file| user_folder(home).join(file)).into(),
    guarded_paths,
};

const MANAGED_FOLDER: &str =
    on_this_system("/etc/github-copilot", "/etc/github-copilot", "C:/ProgramData/GitHub/Copilot");

const HOOK_FILE: &str = ".github/hooks/hookrein.json";
const PROJECT_SETTINGS: &[&str] = &[".github/copilot/settings.json", ".github/copilot/settings.local.json"];
const PROJECT_FILES: &[&str] = &[HOOK_FILE, ".github/copilot/settings.json", ".github/copilot/settings.local.json"];

/// In the user's folder: what Copilot CLI notes for itself, with its token where there is no keychain.
const STATE_FILE: &str = "config.json";

/// The settings that register the hook or switch it off, or that take away the client's own prompts.
const HOOK_KEYS: &[&str] = &["hooks", "version", "disableAllHooks", "disabledHooks", "defaultPermissionMode"];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"))
}

pub fn sessions_folder(home: &Path) -> PathBuf {
    user_folder(home).join("session-state")
}

/// Registering the hook with VS Code also makes the folder.
fn has_been_used(home: &Path) -> bool {
    let folder = user_folder(home);
    folder.join(STATE_FILE).exists() || (folder.is_dir() && !folder.join("hooks/hookrein-vscode.json").exists())
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, user_folder(home).join("hooks/hookrein.json")),
        (InstallScope::User, user_folder(home).join("settings.json")),
        (InstallScope::Project, root.join(HOOK_FILE)),
        (InstallScope::Managed, Path::new(MANAGED_FOLDER).join("policy.d/hookrein.json")),
    ]
}

fn session_files(home: &Path, start: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = files(home, repository(start));
    files.extend(in_folders([repository(start)], PROJECT_SETTINGS));
    files
}

fn blockers(hook: &HookEntry, _start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    // In a file of hooks, the switch is for that file alone.
    let binds = |file: &&Settings| file.path == hook.file.path || !file.path.ends_with("hookrein.json");
    let switch = files.iter().filter(binds).filter_map(|file| Some((file, file.value.get("disableAllHooks")?)));
    let off = switch.max_by_key(|(file, _)| file.scope).filter(|(_, off)| *off == true);
    let off = off.filter(|_| hook.file.scope != InstallScope::Managed);
    off.map(|(file, _)| HookBlocker::switched_off("disableAllHooks", file)).into_iter().collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    let mut paths: Vec<_> = PROJECT_FILES.iter().map(|file| guarded_keys(root.join(file), HOOK_KEYS)).collect();
    paths.extend([
        guarded_keys(user.join("settings.json"), HOOK_KEYS),
        guarded_tree(user.join("hooks"), Role::Registration),
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(sessions_folder(home), Role::Transcript),
    ]);
    paths
}
