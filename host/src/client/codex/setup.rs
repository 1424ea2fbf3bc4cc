//! Codex's settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::setup::{Obstacle, Registered, Scope, Settings, Setup, deciding};
use crate::client::{folder_from_env, guarded_keys, guarded_tree};
use crate::disk;
use crate::workspace::{GuardedPath, Role};

pub static SETUP: Setup = Setup {
    title: "Codex",
    program: "codex",
    events: &["PreToolUse", "PostToolUse"],
    timeout_unit: Duration::from_secs(1),
    can_block_on_failure: true,
    reads_comments: false,
    shell_tool: super::tools::SHELL,
    shell_variable: "CODEX_THREAD_ID",
    project_variable: None,
    next_step: "Start `codex` once and trust the new hooks when it asks. Until then `codex exec` skips them without \
                a word.",
    files,
    plugins: |_, _| Vec::new(),
    obstacles,
};

const MANAGED_FOLDER: &str = "/etc/codex";

/// The settings that register the hook, record the trust in it, or switch it off.
const HOOK_KEYS: &[&str] = &["hooks", "features.hooks", "features.codex_hooks", "profiles.*.features.*hooks"];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))
}

fn files(home: &Path, root: &Path) -> Vec<(Scope, PathBuf)> {
    let folders = [(Scope::User, user_folder(home)), (Scope::Project, root.join(".codex"))];
    let own = folders
        .iter()
        .flat_map(|(scope, folder)| ["hooks.json", "config.toml"].map(|file| (*scope, folder.join(file))));
    own.chain([(Scope::Managed, Path::new(MANAGED_FOLDER).join("requirements.toml"))]).collect()
}

fn obstacles(hook: &Registered, root: &Path, files: &[Settings]) -> Vec<Obstacle> {
    let switch = |key: &str, off: bool| {
        let (file, _) = deciding(files, &format!("/{}", key.replace('.', "/"))).filter(|(_, value)| *value == off)?;
        Some(Obstacle::switched_off(key, file))
    };
    let mut obstacles: Vec<_> = switch("features.hooks", false).into_iter().collect();
    if hook.file.scope == Scope::Managed {
        return obstacles;
    }
    obstacles.extend(switch("allow_managed_hooks_only", true));
    let of_user = |table: &str, key: &str| {
        files.iter().filter(|file| file.scope == Scope::User).find_map(|file| file.value.pointer(table)?.get(key))
    };
    let mut distrust = |problem: &str, fix: &str| obstacles.push(Obstacle { problem: problem.into(), fix: fix.into() });
    let level = of_user("/projects", &root.to_string_lossy()).and_then(|project| project.get("trust_level"));
    if hook.file.scope == Scope::Project && level.is_none_or(|level| level != "trusted") {
        distrust("the project is not trusted, so Codex ignores its hooks", "start `codex` here and trust the project");
    }
    let (event, (group, index)) = (snake_case(hook.event), hook.place);
    let state = of_user("/hooks/state", &format!("{}:{event}:{group}:{index}", hook.file.path.display()));
    let field = |name: &str| state.and_then(|state| state.get(name));
    if field("enabled").is_some_and(|enabled| enabled == false) {
        distrust("the hook is switched off in Codex's list of hooks", "start `codex` and switch it on under /hooks");
    } else if field("trusted_hash").is_none_or(|trusted| fingerprint(hook).is_some_and(|now| *trusted != *now)) {
        let problem = "the hook is not trusted as it stands, and `codex exec` skips it without a word";
        distrust(problem, "start `codex` and trust the hooks when it asks");
    }
    obstacles
}

fn snake_case(event: &str) -> String {
    let letters = event.char_indices().flat_map(|(at, c)| [(at > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
    letters.flatten().collect::<String>().to_lowercase()
}

/// What Codex saves when the person trusts a hook. None if the entry is not of the kind that `install` writes.
fn fingerprint(hook: &Registered) -> Option<String> {
    let entry = hook
        .entry
        .as_object()
        .filter(|entry| entry.keys().all(|key| ["type", "command", "timeout"].contains(&&**key)))?;
    // The keys are hashed in alphabetical order.
    let handler =
        json!({"async": false, "command": entry.get("command")?, "timeout": entry.get("timeout")?, "type": "command"});
    let identity: Value = json!({"event_name": snake_case(hook.event), "hooks": [handler], "matcher": hook.matcher?});
    Some(format!("sha256:{}", disk::sha256(identity.to_string().as_bytes())))
}

pub fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != Scope::Managed);
    let others = [
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(user_folder(home).join("sessions"), Role::Transcript),
    ];
    own.map(|(_, path)| guarded_keys(path, HOOK_KEYS)).chain(others).collect()
}
