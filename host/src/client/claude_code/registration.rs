//! Claude Code's settings.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::{disk, project};
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::json::JsonObject;
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, SETTINGS_LIMIT, Settings, WindowsShell, deciding,
    guarded_keys, guarded_tree, in_folders, repository,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Claude Code",
    launcher: Launcher {
        programs: &["claude", "claude-code"],
        options: &["--bare", "--safe-mode", "--setting-sources", "--restricted"],
        overrides: &["--settings"],
        variables: &[
            "CLAUDE_CONFIG_DIR",
            "CLAUDE_CODE_SIMPLE",
            "CLAUDE_CODE_SAFE_MODE",
            "CLAUDE_CODE_SHELL_PREFIX",
            COWORK_VARIABLE,
        ],
    },
    events: super::wire::EVENTS,
    turn_events: &[super::wire::END_OF_TURN],
    format: HookFormat::List(HookList { can_block_on_failure: true, ..HookList::GROUPED }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "CLAUDECODE",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    next_step: "Restart any session that is open.",
    managed_caveat: Some(
        "Claude Code ignores this file if your organisation delivers settings from its server or by device management \
         (MDM). Put the hook in those settings too, or set `managedSourcesBehavior` to `merge` there.",
    ),
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: PROJECT_FILES,
    session_files,
    is_profile: |_, _| false,
    hook_keys: HOOK_KEYS,
    plugins,
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| vec![user_folder(home).join(".credentials.json")],
    guarded_paths,
};

pub const MANAGED_FOLDER: &str =
    on_this_system("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode");

const LOCAL_FILE: &str = ".claude/settings.local.json";
const PROJECT_FILES: &[&str] = &[".claude/settings.json", LOCAL_FILE];

/// In the user's folder: the last managed settings that the organisation's server sent.
const SERVER_FILE: &str = "remote-settings.json";

/// With this variable, Claude Code reads this file in place of the user's settings.
const COWORK_VARIABLE: &str = "CLAUDE_CODE_USE_COWORK_PLUGINS";
const COWORK_FILE: &str = "cowork_settings.json";

const PLUGIN_HOOKS: &str = "hooks/hooks.json";
const INSTALLED_PLUGINS: &str = "plugins/installed_plugins.json";

/// The settings that register the hook, switch it off, change the environment that it finds its files by, or set the
/// permission mode.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "disableAllHooks",
    "allowManagedHooksOnly",
    "strictPluginOnlyCustomization",
    "enabledPlugins.hookrein*",
    "extraKnownMarketplaces.hookrein*",
    "permissions.defaultMode",
    "permissions.disable*Mode",
    "skipDangerousModePermissionPrompt",
    "env.HOOKREIN_*",
    "env.XDG_*",
    "env.HOME",
    "env.CLAUDE_PROJECT_DIR",
    "env.CLAUDE_CONFIG_DIR",
    "env.CLAUDE_CODE_SHELL_PREFIX",
    "env.CLAUDE_CODE_SIMPLE",
    "env.CLAUDE_CODE_SAFE_MODE",
    "env.CLAUDE_CODE_USE_COWORK_PLUGINS",
    "env.CLAUDE_CODE_MANAGED_SETTINGS_PATH",
    "env.PATH",
    "env.LD_*",
    "env.DYLD_*",
    "env.BASH_ENV",
];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = vec![(InstallScope::User, user_folder(home).join("settings.json"))];
    files.extend(in_folders([root], PROJECT_FILES));
    files.push((InstallScope::Managed, Path::new(MANAGED_FOLDER).join("managed-settings.json")));
    files
}

fn session_files(home: &Path, start: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = files(home, start);
    // The shared file counts only in the folder where a session starts, but the local one in the whole repository.
    let main = project::main_worktree(repository(start));
    files.extend(in_folders([repository(start)].into_iter().chain(main.as_deref()), &[LOCAL_FILE]));
    let entries = std::fs::read_dir(Path::new(MANAGED_FOLDER).join("managed-settings.d")).into_iter().flatten();
    let is_read = |name: &str| name.ends_with(".json") && !name.starts_with('.');
    let drop_ins = entries.flatten().filter(|entry| is_read(&entry.file_name().to_string_lossy()));
    let mut managed: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
    managed.sort();
    managed.push(user_folder(home).join(SERVER_FILE));
    files.extend(managed.into_iter().map(|path| (InstallScope::Managed, path)));
    files
}

/// Each plugin's `NAME@MARKETPLACE` and folder, whether or not it is switched on.
pub fn installed_plugins(home: &Path) -> Vec<(String, PathBuf)> {
    let listing = disk::read_text(&user_folder(home).join(INSTALLED_PLUGINS), SETTINGS_LIMIT).unwrap_or_default();
    let mut plugins = Vec::new();
    let listed = JsonObject::of(&listing).object("plugins");
    for (id, _) in listed.members() {
        let folders = listed.objects(id).into_iter().filter_map(|install| install.get("installPath"));
        plugins.extend(folders.map(|folder| (id.to_owned(), folder)));
    }
    plugins
}

fn plugins(home: &Path, files: &[Settings]) -> Vec<Settings> {
    let is_on = |id: &str| deciding(files, &format!("/enabledPlugins/{id}")).is_some_and(|(_, on)| on == true);
    let mut ours = installed_plugins(home);
    ours.retain(|(id, _)| id.starts_with("hookrein@") && is_on(id));
    ours.dedup_by(|(a, _), (b, _)| a == b);
    let hooks = |(_, folder): (String, PathBuf)| {
        let path = folder.join(PLUGIN_HOOKS);
        let text = disk::read_text(&path, SETTINGS_LIMIT).ok()?.replace("${CLAUDE_PLUGIN_ROOT}", folder.to_str()?);
        Some(Settings { scope: InstallScope::User, value: serde_json::from_str(&text).ok()?, path })
    };
    ours.into_iter().filter_map(hooks).collect()
}

fn blockers(hook: &HookEntry, _start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    let switch = |key: &str, binds: &dyn Fn(InstallScope) -> bool| {
        let is_on =
            |value: &Value| value == true || value.as_array().is_some_and(|list| list.contains(&"hooks".into()));
        let (file, _) =
            deciding(files, &format!("/{key}")).filter(|(file, value)| is_on(value) && binds(file.scope))?;
        Some(HookBlocker::switched_off(key, file))
    };
    let by_managed = |scope| scope == InstallScope::Managed;
    let blockers = match hook.file.scope {
        InstallScope::Managed => vec![switch("disableAllHooks", &by_managed), displaced(hook, files)],
        scope => vec![
            switch("disableAllHooks", &|_| true),
            switch("allowManagedHooksOnly", &by_managed),
            switch("strictPluginOnlyCustomization", &by_managed).filter(|_| !hook.file.path.ends_with(PLUGIN_HOOKS)),
            HookBlocker::if_variable("CLAUDE_CODE_SAFE_MODE"),
            HookBlocker::if_variable("CLAUDE_CODE_SIMPLE"),
            HookBlocker::if_variable(COWORK_VARIABLE).filter(|_| scope == InstallScope::User),
        ],
    };
    blockers.into_iter().flatten().collect()
}

/// Settings from the server take the place of the managed files, unless they say otherwise.
fn displaced(hook: &HookEntry, files: &[Settings]) -> Option<HookBlocker> {
    let server = files.iter().find(|file| file.path.ends_with(SERVER_FILE) && file.path != hook.file.path)?;
    let settings = server.value.as_object().filter(|settings| !settings.is_empty())?;
    settings.get("managedSourcesBehavior").is_none_or(|behaviour| behaviour != "merge").then(|| HookBlocker {
        problem: format!(
            "the server-managed settings in {} displace {}",
            server.path.display(),
            hook.file.path.display()
        ),
        fix: "add the hook to the server-managed settings, or set `managedSourcesBehavior` to `merge` there".into(),
    })
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != InstallScope::Managed);
    let others = [
        guarded_keys(user.join(COWORK_FILE), HOOK_KEYS),
        guarded_keys(user.join(SERVER_FILE), HOOK_KEYS),
        guarded_keys(user.join(INSTALLED_PLUGINS), &["plugins.hookrein*"]),
        guarded_keys(user.join("plugins/known_marketplaces.json"), &["hookrein*"]),
        guarded_tree(user.join("plugins/cache/hookrein"), Role::Registration),
        guarded_tree(user.join("plugins/marketplaces/hookrein"), Role::Registration),
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(user.join("projects"), Role::Transcript),
    ];
    own.map(|(_, path)| guarded_keys(path, HOOK_KEYS)).chain(others).collect()
}
