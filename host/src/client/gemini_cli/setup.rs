//! Gemini CLI's settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::client::json::Object;
use crate::client::setup::{Obstacle, Registered, Scope, Settings, Setup, deciding};
use crate::client::{folder_from_env, guarded_keys, guarded_tree};
use crate::workspace::{GuardedPath, Role};

pub static SETUP: Setup = Setup {
    title: "Gemini CLI",
    program: "gemini",
    events: &["BeforeTool", "AfterTool"],
    timeout_unit: Duration::from_millis(1),
    can_block_on_failure: false,
    reads_comments: true,
    shell_tool: super::tools::SHELL,
    shell_variable: "GEMINI_CLI",
    project_variable: Some("GEMINI_PROJECT_DIR"),
    next_step: "Restart any session that is open. Gemini CLI runs hooks only in folders that you trust.",
    files,
    plugins: |_, _| Vec::new(),
    obstacles,
};

const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };

const TRUST_FILE: &str = "trustedFolders.json";

/// The settings that register the hook or switch it off.
const HOOK_KEYS: &[&str] = &["hooks", "hooksConfig"];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini")
}

fn files(home: &Path, root: &Path) -> Vec<(Scope, PathBuf)> {
    vec![
        (Scope::User, user_folder(home).join("settings.json")),
        (Scope::User, user_folder(home).join(TRUST_FILE)),
        (Scope::Project, root.join(".gemini/settings.json")),
        (Scope::Managed, Path::new(MANAGED_FOLDER).join("settings.json")),
    ]
}

/// The person has said no to the project. A folder that no rule covers is asked about before a session starts.
fn distrust(root: &Path, files: &[Settings]) -> Option<Obstacle> {
    let file = files.iter().find(|file| file.path.ends_with(TRUST_FILE))?;
    let covers = |(folder, level): &(&String, &Value)| {
        let parent = Path::new(folder).parent().filter(|_| *level == "TRUST_PARENT");
        root.starts_with(parent.unwrap_or(Path::new(folder)))
    };
    let (folder, level) = file.value.as_object()?.iter().filter(covers).max_by_key(|(folder, _)| folder.len())?;
    let is_checked = deciding(files, "/security/folderTrust/enabled").is_none_or(|(_, enabled)| enabled != false);
    (is_checked && level == "DO_NOT_TRUST").then(|| Obstacle {
        problem: format!("{folder} is not trusted, so no hook runs there"),
        fix: "start `gemini` there and trust the folder with /permissions".into(),
    })
}

fn obstacles(hook: &Registered, root: &Path, files: &[Settings]) -> Vec<Obstacle> {
    let all = deciding(files, "/hooksConfig/enabled").filter(|(_, enabled)| *enabled == false);
    // Every file's list counts, and names a hook by its command if it has no name.
    let name = hook.entry.get("name").or_else(|| hook.entry.get("command"));
    let lists_it = |file: &&Settings| {
        let disabled = file.value.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        disabled.zip(name).is_some_and(|(disabled, name)| disabled.contains(name))
    };
    let listed = files.iter().filter(lists_it).map(|file| Obstacle::switched_off("hooksConfig.disabled", file));
    all.map(|(file, _)| Obstacle::switched_off("hooksConfig.enabled", file))
        .into_iter()
        .chain(listed)
        .chain(distrust(root, files))
        .collect()
}

pub fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != Scope::Managed);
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
    let listing = std::fs::read_to_string(user.join("projects.json")).unwrap_or_default();
    let names: BTreeMap<PathBuf, String> = Object::of(&listing).get("projects").unwrap_or_default();
    let ours = names.into_iter().filter(move |(project, _)| project.starts_with(root));
    ours.map(move |(_, name)| user.join("tmp").join(name).join("chats"))
}
