//! Pi's extensions and settings.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::client::folders::folder_from_env;
use crate::client::hook_list::HookEntry;
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, guarded_keys, guarded_tree, read_json,
};
use crate::client::script;
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Pi",
    launcher: Launcher {
        programs: &["pi", "pi-coding-agent"],
        options: &["--no-extensions", "-ne", "--agent-dir", "--no-approve", "-na"],
        overrides: &[],
        variables: &["PI_CODING_AGENT_DIR"],
    },
    events: script::EVENTS,
    turn_events: &[script::END_OF_TURN],
    format: HookFormat::Script(concat!(include_str!("../script.js"), include_str!("extension.js"))),
    windows_shell: WindowsShell::Cmd,
    shell_variable: "PI_CODING_AGENT",
    project_variable: None,
    next_step: "Type /reload in any session that is open. Pi loads a project's extensions only once you trust it.",
    managed_caveat: None,
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: &[PROJECT_FILE],
    session_files: files,
    is_profile: |_, _| false,
    hook_keys: &[],
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| ["auth.json", "mcp-auth.json"].map(|file| user_folder(home).join(file)).into(),
    guarded_paths,
};

const PROJECT_FILE: &str = ".pi/extensions/hookrein.js";
const PROJECT_SETTINGS: &str = ".pi/settings.json";

/// The settings that load or leave out extensions, move the transcripts, or run more than a call shows.
const SETTINGS_KEYS: &[&str] = &["extensions", "packages", "sessionDir", "shellPath", "shellCommandPrefix"];

fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("PI_CODING_AGENT_DIR").unwrap_or_else(|| home.join(".pi/agent"))
}

pub fn sessions_folder(home: &Path) -> PathBuf {
    folder_from_env("PI_CODING_AGENT_SESSION_DIR").unwrap_or_else(|| user_folder(home).join("sessions"))
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, user_folder(home).join("extensions/hookrein.js")),
        (InstallScope::Project, root.join(PROJECT_FILE)),
    ]
}

/// The settings beside the folder of extensions may leave one out, by a path or a glob after `-` or `!`.
fn blockers(hook: &HookEntry, _start: &Path, _files: &[Settings]) -> Vec<HookBlocker> {
    let Some(folder) = hook.file.path.ancestors().nth(2) else { return Vec::new() };
    let path = folder.join("settings.json");
    let settings = Settings { scope: hook.file.scope, value: read_json(&path), path };
    let names = [&hook.file.path.to_string_lossy(), "extensions/hookrein.js", "hookrein.js"];
    let leaves_it_out = |entry: &Value| {
        let pattern = entry.as_str().and_then(|entry| entry.strip_prefix(['-', '!']));
        pattern.is_some_and(|pattern| {
            names.iter().any(|name| fast_glob::glob_match(pattern.trim_start_matches("./"), name))
        })
    };
    let listed = settings.value.get("extensions").and_then(Value::as_array);
    let is_off = listed.is_some_and(|entries| entries.iter().any(leaves_it_out));
    is_off.then(|| HookBlocker::switched_off("extensions", &settings)).into_iter().collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    vec![
        // Any extension can change a call after hookrein's has seen it.
        guarded_tree(user.join("extensions"), Role::Registration),
        guarded_tree(root.join(".pi/extensions"), Role::Registration),
        guarded_keys(user.join("settings.json"), SETTINGS_KEYS),
        guarded_keys(root.join(PROJECT_SETTINGS), SETTINGS_KEYS),
        guarded_tree(sessions_folder(home), Role::Transcript),
    ]
}
