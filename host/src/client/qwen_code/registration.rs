//! Qwen Code's settings.

use std::path::{Path, PathBuf};

use super::wire;
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, guarded_keys, guarded_tree,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Qwen Code",
    launcher: Launcher {
        programs: &["qwen", "qwen-code"],
        options: &["--bare", "--safe-mode"],
        overrides: &[],
        variables: &["QWEN_HOME", "QWEN_CODE_SYSTEM_", SAFE_VARIABLE, BARE_VARIABLE],
    },
    events: wire::EVENTS,
    turn_events: &[wire::END_OF_TURN],
    format: HookFormat::List(HookList { allows_comments: true, ..HookList::GROUPED }),
    windows_shell: WindowsShell::Cmd,
    shell_variable: "QWEN_CODE",
    project_variable: Some("QWEN_PROJECT_DIR"),
    next_step: "Restart any session that is open.",
    managed_caveat: None,
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: &[PROJECT_FILE],
    session_files: files,
    is_profile: |_, _| false,
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| ["oauth_creds.json", "mcp-oauth-tokens.json"].map(|file| user_folder(home).join(file)).into(),
    guarded_paths,
};

const MANAGED_FOLDER: &str =
    on_this_system("/etc/qwen-code", "/Library/Application Support/QwenCode", "C:/ProgramData/qwen-code");

const PROJECT_FILE: &str = ".qwen/settings.json";

const SAFE_VARIABLE: &str = "QWEN_CODE_SAFE_MODE";
const BARE_VARIABLE: &str = "QWEN_CODE_SIMPLE";

/// It names a file that is read in place of the managed settings.
const MANAGED_VARIABLE: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";

/// The settings that register the hook, switch it off, change its environment, or take away the client's own prompts.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "disableAllHooks",
    "tools.approvalMode",
    "env.HOOKREIN_*",
    "env.XDG_*",
    "env.QWEN_HOME",
    "env.QWEN_CODE_S*",
    "env.LD_*",
    "env.DYLD_*",
    "env.BASH_ENV",
];

fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("QWEN_HOME").unwrap_or_else(|| home.join(".qwen"))
}

pub fn projects_folder(home: &Path) -> PathBuf {
    folder_from_env("QWEN_RUNTIME_DIR").unwrap_or_else(|| user_folder(home)).join("projects")
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, user_folder(home).join("settings.json")),
        (InstallScope::Project, root.join(PROJECT_FILE)),
        (InstallScope::Managed, Path::new(MANAGED_FOLDER).join("settings.json")),
    ]
}

fn blockers(hook: &HookEntry, _start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    let is_displaced = hook.file.scope == InstallScope::Managed
        && folder_from_env(MANAGED_VARIABLE).is_some_and(|other| other != hook.file.path);
    let blockers = [
        HookBlocker::if_setting("disableAllHooks", files),
        HookBlocker::if_variable(SAFE_VARIABLE),
        HookBlocker::if_variable(BARE_VARIABLE),
        is_displaced.then(|| HookBlocker::by_variable(MANAGED_VARIABLE)),
    ];
    blockers.into_iter().flatten().collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    vec![
        guarded_keys(user_folder(home).join("settings.json"), HOOK_KEYS),
        guarded_keys(root.join(PROJECT_FILE), HOOK_KEYS),
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(projects_folder(home), Role::Transcript),
    ]
}
