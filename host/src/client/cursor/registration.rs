//! Cursor's files of hooks.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::wire;
use crate::client::folders::{EDITOR_STATE, config_home, editor_folder, on_this_system};
use crate::client::hook_list::HookList;
use crate::client::launch::Launcher;
use crate::client::registration::{HookFormat, InstallScope, Registration, WindowsShell, guarded_keys, guarded_tree};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Cursor",
    launcher: Launcher {
        programs: &["cursor", "cursor-agent"],
        options: &[],
        overrides: &[],
        variables: &["CURSOR_CONFIG_DIR"],
    },
    events: wire::EVENTS,
    turn_events: &[wire::END_OF_TURN, wire::PROMPT],
    // `failClosed` would also block the calls that the hook has nothing to say about.
    format: HookFormat::List(HookList {
        version: Some(1),
        timeout: Some(("timeout", Duration::from_secs(1))),
        ..HookList::COMMANDS_ONLY
    }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "CURSOR_AGENT",
    project_variable: Some("CURSOR_PROJECT_DIR"),
    next_step: "Restart Cursor. It runs a project's hooks only in a workspace that you trust.",
    managed_caveat: None,
    has_been_used: |home| home.join(".cursor").is_dir(),
    files,
    project_files: &[HOOKS_FILE],
    session_files: files,
    is_profile: |_, _| false,
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers: |_, _, _| Vec::new(),
    substitute: |_| None,
    conflict: |_| None,
    credentials,
    guarded_paths,
};

const MANAGED_FOLDER: &str =
    on_this_system("/etc/cursor", "/Library/Application Support/Cursor", "C:/ProgramData/Cursor");

/// In the home, and in a project.
const HOOKS_FILE: &str = ".cursor/hooks.json";

const HOOK_KEYS: &[&str] = &["hooks", "version"];

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, home.join(HOOKS_FILE)),
        (InstallScope::Project, root.join(HOOKS_FILE)),
        (InstallScope::Managed, Path::new(MANAGED_FOLDER).join("hooks.json")),
    ]
}

fn credentials(home: &Path) -> Vec<PathBuf> {
    let editor = editor_folder(home, "Cursor").join(EDITOR_STATE);
    vec![editor, config_home(home).join("cursor/auth.json"), home.join(".cursor/auth.json")]
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    vec![
        guarded_keys(home.join(HOOKS_FILE), HOOK_KEYS),
        guarded_keys(root.join(HOOKS_FILE), HOOK_KEYS),
        guarded_keys(home.join(".cursor/cli-config.json"), &["approvalMode"]),
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
    ]
}
