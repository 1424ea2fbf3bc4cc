//! VS Code's hooks. It reads the folders that Copilot CLI reads, and hookrein has a file for it there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::wire;
use crate::client::folders::{EDITOR_STATE, config_home, editor_folder};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, deciding, guarded_keys, guarded_tree,
    read_json,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "VS Code",
    launcher: Launcher { programs: &["code", "code-insiders"], options: &[], overrides: &[], variables: &[] },
    events: wire::EVENTS,
    turn_events: &[wire::END_OF_TURN, wire::PROMPT],
    format: HookFormat::List(HookList {
        timeout: Some(("timeout", Duration::from_secs(1))),
        allows_comments: true,
        ..HookList::COMMANDS_ONLY
    }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "COPILOT_AGENT",
    project_variable: None,
    next_step: "Start a new chat. VS Code runs hooks only in a workspace that you trust.",
    managed_caveat: None,
    has_been_used: |home| editor_folder(home, PRODUCT).join("globalStorage/github.copilot-chat").is_dir(),
    files,
    project_files: &[PROJECT_FILE],
    session_files: files,
    is_profile,
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| vec![editor_folder(home, PRODUCT).join(EDITOR_STATE), config_home(home).join("github-copilot")],
    guarded_paths,
};

const PRODUCT: &str = "Code";

const USER_FOLDER: &str = ".copilot/hooks";
const PROJECT_FOLDER: &str = ".github/hooks";
const PROJECT_FILE: &str = ".github/hooks/hookrein-vscode.json";
const WORKSPACE_SETTINGS: &str = ".vscode/settings.json";

/// The settings that register the hook or switch it off, or that take away the client's own prompts. A `?` stands for
/// a dot within a name.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "disableAllHooks",
    "chat?useHooks",
    "chat?useClaudeHooks",
    "chat?hookFilesLocations",
    "chat?tools?global?autoApprove",
];

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, home.join(USER_FOLDER).join("hookrein-vscode.json")),
        (InstallScope::Project, root.join(PROJECT_FILE)),
    ]
}

fn user_settings(home: &Path) -> PathBuf {
    editor_folder(home, PRODUCT).join("settings.json")
}

/// The editor's settings are edited often, so they count only where it has a hook of hookrein's to run.
fn is_profile(home: &Path, file: &Path) -> bool {
    let project = file.ancestors().nth(2).filter(|_| file.ends_with(WORKSPACE_SETTINGS));
    let has_hook =
        |folder: PathBuf| ["hookrein-vscode.json", "hookrein.json"].iter().any(|name| folder.join(name).exists());
    let is_settings = project.is_some() || (file.ends_with("User/settings.json") && file == user_settings(home));
    is_settings && (has_hook(home.join(USER_FOLDER)) || project.is_some_and(|root| has_hook(root.join(PROJECT_FOLDER))))
}

fn blockers(hook: &HookEntry, start: &Path, _files: &[Settings]) -> Vec<HookBlocker> {
    let home = std::env::home_dir().unwrap_or_default();
    let read = |(scope, path): (_, PathBuf)| Settings { scope, value: read_json(&path), path };
    let settings =
        [(InstallScope::User, user_settings(&home)), (InstallScope::Project, start.join(WORKSPACE_SETTINGS))].map(read);
    let folder = if hook.file.scope == InstallScope::User { format!("~/{USER_FOLDER}") } else { PROJECT_FOLDER.into() };
    let location = format!("/chat.hookFilesLocations/{}", folder.replace('~', "~0").replace('/', "~1"));
    let switch = |(key, pointer): (&str, &str)| {
        let (file, _) = deciding(&settings, pointer).filter(|(_, on)| **on == Value::Bool(false))?;
        Some(HookBlocker::switched_off(key, file))
    };
    [("chat.useHooks", "/chat.useHooks"), ("chat.hookFilesLocations", &location)]
        .into_iter()
        .filter_map(switch)
        .collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    vec![guarded_tree(home.join(USER_FOLDER), Role::Registration), guarded_keys(root.join(PROJECT_FILE), HOOK_KEYS)]
}
