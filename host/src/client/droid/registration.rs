//! Droid's settings. In one folder, each event in `hooks.json` takes the place of that event in `settings.json`.

use std::path::{Path, PathBuf};

use super::wire;
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, guarded_keys, guarded_tree,
    in_folders, read_json, repository,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Droid",
    launcher: Launcher {
        programs: &["droid"],
        options: &[],
        overrides: &["--settings"],
        variables: &[HOME_VARIABLE, "FACTORY_RUNTIME_SETTINGS_PATH", "FACTORY_ORG_MANAGED_SETTINGS_"],
    },
    events: wire::EVENTS,
    turn_events: &[wire::END_OF_TURN],
    format: HookFormat::List(HookList { bare_file: Some(HOOKS), allows_comments: true, ..HookList::GROUPED }),
    windows_shell: WindowsShell::Cmd,
    shell_variable: "FACTORY_EXEC_TARGET_AUTONOMY",
    project_variable: Some("FACTORY_PROJECT_DIR"),
    next_step: "Restart any session that is open.",
    managed_caveat: None,
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: PROJECT_FILES,
    session_files,
    is_profile: |_, _| false,
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers,
    substitute,
    conflict,
    credentials: |home| CREDENTIALS.iter().map(|file| user_folder(home).join(file)).collect(),
    guarded_paths,
};

const MANAGED_FOLDER: &str =
    on_this_system("/etc/factory", "/Library/Application Support/Factory", "C:/Program Files/Factory");

const HOME_VARIABLE: &str = "FACTORY_HOME_OVERRIDE";

const HOOKS: &str = "hooks.json";
const SETTINGS: &str = "settings.json";

/// It is read only where there is no [`HOOKS`].
const OLD_HOOKS: &str = "hooks/hooks.json";

const PROJECT_FILES: &[&str] =
    &[".factory/hooks.json", ".factory/settings.json", ".factory/settings.local.json", ".factory/hooks/hooks.json"];

const CREDENTIALS: &[&str] = &["auth.json", "auth.encrypted", "auth.v2.file", "auth.v2.key", "auth.v2.keyring"];

/// The settings that register the hook or switch it off, or that take away the client's own prompts.
const HOOK_KEYS: &[&str] =
    &["hooks", "PreToolUse", "PostToolUse", "Stop", "hooksDisabled", "autonomy*", "sessionDefaultSettings.autonomy*"];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env(HOME_VARIABLE).as_deref().unwrap_or(home).join(".factory")
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = Vec::from([HOOKS, SETTINGS].map(|file| (InstallScope::User, user_folder(home).join(file))));
    files.extend([HOOKS, SETTINGS].map(|file| (InstallScope::Project, root.join(".factory").join(file))));
    files.push((InstallScope::Managed, Path::new(MANAGED_FOLDER).join(SETTINGS)));
    files
}

fn session_files(home: &Path, start: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = files(home, repository(start));
    files.push((InstallScope::User, user_folder(home).join(OLD_HOOKS)));
    files.extend(in_folders([repository(start), start], PROJECT_FILES));
    files
}

/// The folder of settings that a file of hooks belongs to.
fn folder_of(file: &Path) -> Option<&Path> {
    file.ancestors().nth(if file.ends_with(OLD_HOOKS) { 2 } else { 1 })
}

/// The file of hooks that is read in a folder of settings.
fn hooks_file(folder: &Path) -> Option<PathBuf> {
    [HOOKS, OLD_HOOKS].map(|file| folder.join(file)).into_iter().find(|file| file.exists())
}

/// Of hookrein's events, those for which a folder's settings have hooks.
fn events_in_settings(folder: &Path) -> impl Iterator<Item = &'static str> {
    let settings = read_json(&folder.join(SETTINGS));
    let has_hooks = move |event: &&str| settings.pointer(&format!("/hooks/{event}/0")).is_some();
    REGISTRATION.all_events().filter(has_hooks)
}

fn substitute(file: &Path) -> Option<PathBuf> {
    let folder = file.parent().filter(|_| file.ends_with(HOOKS))?;
    hooks_file(folder).or_else(|| events_in_settings(folder).next().map(|_| folder.join(SETTINGS)))
}

fn conflict(file: &Path) -> Option<String> {
    let (folder, hooks) = (folder_of(file).filter(|_| file.ends_with(HOOKS))?, read_json(file));
    let event = events_in_settings(folder).find(|event| hooks.get(event).is_none())?;
    let (file, settings) = (file.display(), folder.join(SETTINGS));
    Some(format!(
        "a hook on {event} in {file} would switch off yours in {}; move yours to the first file",
        settings.display()
    ))
}

fn blockers(hook: &HookEntry, _start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    let is_managed = hook.file.scope == InstallScope::Managed;
    let switch =
        HookBlocker::if_setting("hooksDisabled", files).or(HookBlocker::if_setting("hooks.hooksDisabled", files));
    let only_managed = HookBlocker::if_setting("allowManagedHooksOnly", files).filter(|_| !is_managed);
    let is_hidden_by = |other: &PathBuf| {
        *other != hook.file.path && (hook.file.path.ends_with(OLD_HOOKS) || read_json(other).get(hook.event).is_some())
    };
    let hiding = folder_of(&hook.file.path).and_then(hooks_file).filter(|other| !is_managed && is_hidden_by(other));
    let hidden = hiding.map(|other| HookBlocker {
        problem: format!("the hooks in {} take the place of those in {}", other.display(), hook.file.path.display()),
        fix: "move hookrein's entries to the first file".into(),
    });
    [switch, only_managed, hidden].into_iter().flatten().collect()
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    let own = [HOOKS, SETTINGS, "settings.local.json", OLD_HOOKS].map(|file| user.join(file));
    let files = own.into_iter().chain(PROJECT_FILES.iter().map(|file| root.join(file)));
    let trees = [
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(user.join("sessions"), Role::Transcript),
    ];
    files.map(|file| guarded_keys(file, HOOK_KEYS)).chain(trees).collect()
}
