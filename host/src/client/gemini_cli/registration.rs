//! Gemini CLI's settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::base::disk;
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::json::JsonObject;
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, SETTINGS_LIMIT, Settings, WindowsShell, deciding,
    guarded_keys, guarded_tree,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Gemini CLI",
    launcher: Launcher {
        programs: &["gemini", "gemini-cli"],
        options: &[],
        overrides: &[],
        variables: &["GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_"],
    },
    events: super::wire::EVENTS,
    turn_events: &[super::wire::END_OF_TURN],
    format: HookFormat::List(HookList {
        timeout: Some(("timeout", Duration::from_millis(1))),
        allows_comments: true,
        ..HookList::GROUPED
    }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "GEMINI_CLI",
    project_variable: Some("GEMINI_PROJECT_DIR"),
    next_step: "Restart any session that is open. Gemini CLI runs hooks only in folders that you trust.",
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
    on_this_system("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli");

const PROJECT_FILE: &str = ".gemini/settings.json";

/// It names a file that is read in place of the managed settings.
const MANAGED_VARIABLE: &str = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";

const TRUST_FILE: &str = "trustedFolders.json";

/// The settings that register the hook or switch it off.
const HOOK_KEYS: &[&str] = &["hooks", "hooksConfig", "general.defaultApprovalMode", "security.disableYoloMode"];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini")
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    vec![
        (InstallScope::User, user_folder(home).join("settings.json")),
        (InstallScope::User, user_folder(home).join(TRUST_FILE)),
        (InstallScope::Project, root.join(PROJECT_FILE)),
        (InstallScope::Managed, Path::new(MANAGED_FOLDER).join("settings.json")),
    ]
}

/// The person has said no to the project. A folder that no rule covers is asked about before a session starts.
fn distrust(start: &Path, files: &[Settings]) -> Option<HookBlocker> {
    let file = files.iter().find(|file| file.path.ends_with(TRUST_FILE))?;
    let covers = |(folder, level): &(&String, &Value)| {
        let parent = Path::new(folder).parent().filter(|_| *level == "TRUST_PARENT");
        start.starts_with(parent.unwrap_or(Path::new(folder)))
    };
    let (folder, level) = file.value.as_object()?.iter().filter(covers).max_by_key(|(folder, _)| folder.len())?;
    let is_checked = deciding(files, "/security/folderTrust/enabled").is_none_or(|(_, enabled)| enabled != false);
    (is_checked && level == "DO_NOT_TRUST").then(|| HookBlocker {
        problem: format!("{folder} is not trusted, so no hook runs there"),
        fix: "start `gemini` there and trust the folder with /permissions".into(),
    })
}

fn blockers(hook: &HookEntry, start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    let all = deciding(files, "/hooksConfig/enabled").filter(|(_, enabled)| *enabled == false);
    // Every file's list counts, and names a hook by its command if it has no name.
    let name = hook.entry.get("name").or_else(|| hook.entry.get("command"));
    let lists_it = |file: &&Settings| {
        let disabled = file.value.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        disabled.zip(name).is_some_and(|(disabled, name)| disabled.contains(name))
    };
    let listed = files.iter().filter(lists_it).map(|file| HookBlocker::switched_off("hooksConfig.disabled", file));
    let is_displaced = hook.file.scope == InstallScope::Managed
        && folder_from_env(MANAGED_VARIABLE).is_some_and(|other| other != hook.file.path);
    all.map(|(file, _)| HookBlocker::switched_off("hooksConfig.enabled", file))
        .into_iter()
        .chain(listed)
        .chain(distrust(start, files))
        .chain(is_displaced.then(|| HookBlocker::by_variable(MANAGED_VARIABLE)))
        .collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != InstallScope::Managed);
    let keys = |path: &Path| if path.ends_with(TRUST_FILE) { &[] } else { HOOK_KEYS };
    let mut paths: Vec<_> = own.map(|(_, path)| guarded_keys(path.clone(), keys(&path))).collect();
    paths.push(guarded_tree(MANAGED_FOLDER.into(), Role::Registration));
    // Not the folder above, where the agent keeps its plans and scratch files.
    paths.extend(chat_folders(home, root).map(|chats| guarded_tree(chats, Role::Transcript)));
    paths
}

/// Where the sessions that began in the project or below it are kept.
pub fn chat_folders(home: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    let user = user_folder(home);
    let listing = disk::read_text(&user.join("projects.json"), SETTINGS_LIMIT).unwrap_or_default();
    let names: BTreeMap<PathBuf, String> = JsonObject::of(&listing).get("projects").unwrap_or_default();
    let ours = names.into_iter().filter(move |(project, _)| project.starts_with(root));
    ours.map(move |(_, name)| user.join("tmp").join(name).join("chats"))
}
