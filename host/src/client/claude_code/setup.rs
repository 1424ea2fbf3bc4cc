//! Claude Code's settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::client::setup::{Obstacle, Registered, Scope, Settings, Setup, deciding};
use crate::client::{folder_from_env, guarded_keys, guarded_tree};
use crate::workspace::{GuardedPath, Role};

pub static SETUP: Setup = Setup {
    title: "Claude Code",
    program: "claude",
    events: &["PreToolUse", "PostToolUse", "PostToolUseFailure"],
    timeout_unit: Duration::from_secs(1),
    can_block_on_failure: true,
    reads_comments: false,
    shell_tool: "Bash",
    shell_variable: "CLAUDECODE",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    next_step: "Restart any session that is open.",
    files,
    plugins,
    obstacles,
};

const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

const INSTALLED_PLUGINS: &str = "plugins/installed_plugins.json";

/// The settings that register the hook, switch it off, or change the environment that it finds its files by.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "disableAllHooks",
    "allowManagedHooksOnly",
    "enabledPlugins.hookrein*",
    "extraKnownMarketplaces.hookrein*",
    "env.HOOKREIN_*",
    "env.XDG_*",
    "env.HOME",
    "env.CLAUDE_PROJECT_DIR",
    "env.CLAUDE_CONFIG_DIR",
    "env.CLAUDE_CODE_SHELL_PREFIX",
    "env.CLAUDE_CODE_SIMPLE",
    "env.CLAUDE_CODE_SAFE_MODE",
    "env.CLAUDE_CODE_MANAGED_SETTINGS_PATH",
    "env.PATH",
    "env.LD_*",
    "env.DYLD_*",
    "env.BASH_ENV",
];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

fn files(home: &Path, root: &Path) -> Vec<(Scope, PathBuf)> {
    vec![
        (Scope::User, user_folder(home).join("settings.json")),
        (Scope::Project, root.join(".claude/settings.json")),
        (Scope::Project, root.join(".claude/settings.local.json")),
        (Scope::Managed, Path::new(MANAGED_FOLDER).join("managed-settings.json")),
    ]
}

fn plugins(home: &Path, files: &[Settings]) -> Vec<Settings> {
    let listing = std::fs::read(user_folder(home).join(INSTALLED_PLUGINS)).unwrap_or_default();
    let listing: Value = serde_json::from_slice(&listing).unwrap_or_default();
    let is_on = |name: &str| deciding(files, &format!("/enabledPlugins/{name}")).is_some_and(|(_, on)| on == true);
    let plugins = listing.get("plugins").and_then(Value::as_object).into_iter().flatten();
    let ours = plugins.filter(|(name, _)| name.starts_with("hookrein@") && is_on(name));
    let folders = ours.filter_map(|(_, installs)| installs.pointer("/0/installPath")?.as_str());
    let hooks = |folder: &str| {
        let path = Path::new(folder).join("hooks/hooks.json");
        let text = std::fs::read_to_string(&path).ok()?.replace("${CLAUDE_PLUGIN_ROOT}", folder);
        Some(Settings { scope: Scope::User, value: serde_json::from_str(&text).ok()?, path })
    };
    folders.filter_map(hooks).collect()
}

fn obstacles(hook: &Registered, _root: &Path, files: &[Settings]) -> Vec<Obstacle> {
    let switch = |key: &str, binds: &dyn Fn(Scope) -> bool| {
        let (file, _) = deciding(files, &format!("/{key}")).filter(|(file, on)| *on == true && binds(file.scope))?;
        Some(Obstacle::switched_off(key, file))
    };
    let is_managed = hook.file.scope == Scope::Managed;
    let all = switch("disableAllHooks", &|scope| !is_managed || scope == Scope::Managed);
    let unmanaged = switch("allowManagedHooksOnly", &|scope| !is_managed && scope == Scope::Managed);
    all.into_iter().chain(unmanaged).collect()
}

pub fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let user = user_folder(home);
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != Scope::Managed);
    let others = [
        guarded_keys(user.join(INSTALLED_PLUGINS), &["plugins.hookrein*"]),
        guarded_keys(user.join("plugins/known_marketplaces.json"), &["hookrein*"]),
        guarded_tree(user.join("plugins/cache/hookrein"), Role::Registration),
        guarded_tree(user.join("plugins/marketplaces/hookrein"), Role::Registration),
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(user.join("projects"), Role::Transcript),
    ];
    own.map(|(_, path)| guarded_keys(path, HOOK_KEYS)).chain(others).collect()
}
