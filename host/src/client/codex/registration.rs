//! Codex's settings.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::platform::RealPath;
use crate::base::{disk, project};
use crate::client::folders::{folder_from_env, on_this_system};
use crate::client::hook_list::{HookEntry, HookList};
use crate::client::launch::Launcher;
use crate::client::registration::{
    HookBlocker, HookFormat, InstallScope, Registration, Settings, WindowsShell, deciding, guarded_keys, guarded_tree,
    in_folders, repository,
};
use crate::model::{GuardedPath, Role};

pub static REGISTRATION: Registration = Registration {
    title: "Codex",
    launcher: Launcher {
        programs: &["codex"],
        options: &["--ignore-user-config"],
        overrides: &["-c", "--config", "--disable"],
        variables: &["CODEX_HOME"],
    },
    events: super::wire::EVENTS,
    turn_events: &[super::wire::END_OF_TURN],
    format: HookFormat::List(HookList { can_block_on_failure: true, ..HookList::GROUPED }),
    windows_shell: WindowsShell::PowerShell,
    shell_variable: "CODEX_THREAD_ID",
    project_variable: None,
    next_step: "Start `codex` once and trust the new hooks when it asks. Until then `codex exec` skips them without \
                a word.",
    managed_caveat: None,
    has_been_used: |home| user_folder(home).is_dir(),
    files,
    project_files: PROJECT_FILES,
    session_files,
    is_profile,
    hook_keys: HOOK_KEYS,
    plugins: |_, _| Vec::new(),
    blockers,
    substitute: |_| None,
    conflict: |_| None,
    credentials: |home| vec![user_folder(home).join("auth.json")],
    guarded_paths,
};

const MANAGED_FOLDER: &str = on_this_system("/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex");

const PROJECT_FILES: &[&str] = &[".codex/hooks.json", ".codex/config.toml"];

/// The settings that register the hook, record the trust in it, or switch it off.
const HOOK_KEYS: &[&str] = &[
    "hooks",
    "features.hooks",
    "features.codex_hooks",
    "profiles.*.features.*hooks",
    "approval_policy",
    "sandbox_mode",
    "profiles.*.approval_policy",
    "profiles.*.sandbox_mode",
];

pub fn user_folder(home: &Path) -> PathBuf {
    folder_from_env("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))
}

fn files(home: &Path, root: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files =
        Vec::from(["hooks.json", "config.toml"].map(|file| (InstallScope::User, user_folder(home).join(file))));
    files.extend(in_folders([root], PROJECT_FILES));
    files.push((InstallScope::Managed, Path::new(MANAGED_FOLDER).join("requirements.toml")));
    files
}

/// Every folder counts, from the top of the repository down to where the session starts.
fn session_files(home: &Path, start: &Path) -> Vec<(InstallScope, PathBuf)> {
    let mut files = files(home, repository(start));
    files.extend(in_folders(project::config_folders(start).into_iter().skip(1), PROJECT_FILES));
    files.push((InstallScope::Managed, Path::new(MANAGED_FOLDER).join("managed_config.toml")));
    files
}

/// `--profile NAME` lays `NAME.config.toml` in the user's folder over their settings.
fn is_profile(home: &Path, file: &Path) -> bool {
    let is_user_folder = |folder: &Path| {
        let user = user_folder(home);
        folder == user || user.real_path().is_ok_and(|real| folder == real)
    };
    file.as_os_str().as_encoded_bytes().ends_with(b".config.toml") && file.parent().is_some_and(is_user_folder)
}

fn blockers(hook: &HookEntry, start: &Path, files: &[Settings]) -> Vec<HookBlocker> {
    let switch = |key: &str, off: bool| {
        let (file, _) = deciding(files, &format!("/{}", key.replace('.', "/"))).filter(|(_, value)| *value == off)?;
        Some(HookBlocker::switched_off(key, file))
    };
    let mut blockers: Vec<_> = switch("features.hooks", false).into_iter().collect();
    if hook.file.scope == InstallScope::Managed {
        return blockers;
    }
    blockers.extend(switch("allow_managed_hooks_only", true));
    let of_user = |table: &str, key: &str| {
        files
            .iter()
            .filter(|file| file.scope == InstallScope::User)
            .find_map(|file| file.value.pointer(table)?.get(key))
    };
    let mut distrust =
        |problem: &str, fix: &str| blockers.push(HookBlocker { problem: problem.into(), fix: fix.into() });
    let main = project::main_worktree(repository(start));
    let mut folders = [start, repository(start)].into_iter().chain(main.as_deref());
    let level = folders.find_map(|folder| of_user("/projects", &folder.to_string_lossy())?.get("trust_level"));
    if hook.file.scope == InstallScope::Project && level.is_none_or(|level| level != "trusted") {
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
    blockers
}

fn snake_case(event: &str) -> String {
    let letters = event.char_indices().flat_map(|(at, c)| [(at > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
    letters.flatten().collect::<String>().to_lowercase()
}

/// What Codex saves when the person trusts a hook. None if the entry is not of the kind that `install` writes.
fn fingerprint(hook: &HookEntry) -> Option<String> {
    let entry = hook
        .entry
        .as_object()
        .filter(|entry| entry.keys().all(|key| ["type", "command", "timeout"].contains(&&**key)))?;
    // The keys are hashed in alphabetical order.
    let handler =
        json!({"async": false, "command": entry.get("command")?, "timeout": entry.get("timeout")?, "type": "command"});
    let mut identity = json!({"event_name": snake_case(hook.event), "hooks": [handler]});
    // Codex drops the matcher of an event that takes none.
    let matcher = hook.matcher.filter(|_| REGISTRATION.events.contains(&hook.event));
    identity.as_object_mut()?.extend(matcher.map(|matcher| ("matcher".into(), matcher.into())));
    Some(format!("sha256:{}", disk::sha256(identity.to_string().as_bytes())))
}

fn guarded_paths(home: &Path, root: &Path) -> Vec<GuardedPath> {
    let own = files(home, root).into_iter().filter(|(scope, _)| *scope != InstallScope::Managed);
    let others = [
        guarded_tree(MANAGED_FOLDER.into(), Role::Registration),
        guarded_tree(user_folder(home).join("sessions"), Role::Transcript),
    ];
    own.map(|(_, path)| guarded_keys(path, HOOK_KEYS)).chain(others).collect()
}
