//! Where and how a client is told to run the hook, and what could keep it from doing so.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::hook_list::{HookEntry, HookList};
use super::launch::Launcher;
use crate::base::{disk, project, vocabulary};
use crate::model::{GuardedPath, Role};

/// Bytes of a client's settings file.
pub(crate) const SETTINGS_LIMIT: u64 = 16 << 20;

vocabulary! {
    pub enum InstallScope {
        User = "user",
        Project = "project",
        Managed = "managed",
    }
}

/// What `install`, `doctor` and `protect` need to know of a client.
pub struct Registration {
    /// Its name in a sentence.
    pub title: &'static str,
    /// Its command, and the ways to start that without hooks.
    pub(super) launcher: Launcher,
    /// The events about a call that the hook is registered for, the one before it first.
    pub(crate) events: &'static [&'static str],
    /// Its other events, which take no matcher. The end of a turn is the first.
    pub(crate) turn_events: &'static [&'static str],
    pub format: HookFormat,
    /// What runs the hook's command on Windows.
    pub(crate) windows_shell: WindowsShell,
    /// A variable that it sets for the commands which its agent runs.
    pub(crate) shell_variable: &'static str,
    /// The variable in which it gives hooks the project's folder.
    pub(crate) project_variable: Option<&'static str>,
    /// What the person must still do after registering the hook, unless it is managed.
    pub(crate) next_step: &'static str,
    /// What can take the place of managed settings that are in a file.
    pub(crate) managed_caveat: Option<&'static str>,
    /// Whether the person has used it, given the home.
    pub(crate) has_been_used: fn(&Path) -> bool,
    /// The files that can register hooks, given the home and the project. `install` writes the first of each scope.
    pub(crate) files: fn(&Path, &Path) -> Vec<(InstallScope, PathBuf)>,
    /// Those of the files that belong to a project, from the folder that holds them. Any folder may have them.
    pub(crate) project_files: &'static [&'static str],
    /// The files that a session reads, given the home and the folder where it starts. Later ones override earlier ones.
    pub(crate) session_files: fn(&Path, &Path) -> Vec<(InstallScope, PathBuf)>,
    /// Whether a file that is in no list holds settings that a session can choose, given the home and the file.
    pub(crate) is_profile: fn(&Path, &Path) -> bool,
    /// The settings that register the hook, switch it off or change how it finds its files, as dotted globs.
    pub(crate) hook_keys: &'static [&'static str],
    /// The hooks of hookrein's plugin, where it is switched on, given the home and the files that exist.
    pub(crate) plugins: fn(&Path, &[Settings]) -> Vec<Settings>,
    /// Why the client would not run this entry, given the folder where it starts and the files that exist.
    pub(crate) blockers: fn(&HookEntry, &Path, &[Settings]) -> Vec<HookBlocker>,
    /// The file that `install` writes in place of this one, where this one would hide the person's hooks in that.
    pub(crate) substitute: fn(&Path) -> Option<PathBuf>,
    /// Why registering in this file would switch off hooks of the person's, and what to do about it.
    pub(crate) conflict: fn(&Path) -> Option<String>,
    /// The files and folders in which it keeps its sign-ins, given the home.
    pub(crate) credentials: fn(&Path) -> Vec<PathBuf>,
    /// The files that register hooks or hold transcripts, given the home and the project. No symlink is resolved.
    pub(crate) guarded_paths: fn(&Path, &Path) -> Vec<GuardedPath>,
}

/// What a client's file holds so that the hook runs.
#[derive(Clone, Copy)]
pub enum HookFormat {
    /// An entry under each event, in a JSON or TOML file that may hold other settings too.
    List(HookList),
    /// A script that the client loads and that runs the hook. This is its source, which has one line that starts with
    /// `const COMMAND = `. `install` writes the whole file, and completes that line.
    Script(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum WindowsShell {
    Cmd,
    /// PowerShell, or Git's bash where the client prefers that.
    PowerShell,
}

impl WindowsShell {
    /// A program's path as the first word of a line. None if it has a character that cannot be quoted.
    pub fn program_word(self, path: &str) -> Option<String> {
        let path = match path.strip_prefix(r"\\?\") {
            Some(path) => path.strip_prefix(r"UNC\").map_or_else(|| path.into(), |share| format!("//{share}")),
            None => path.to_owned(),
        };
        let path = path.replace('\\', "/");
        let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "/:._-~".contains(c));
        let quoted = |text: &str| if is_plain(text) { text.to_owned() } else { format!("\"{text}\"") };
        (!path.contains(['"', '$', '`', '%', '“', '”', '„'])).then(|| match self {
            Self::Cmd => quoted(&path),
            // PowerShell takes a word that opens with a quote for a string, and would only print it.
            Self::PowerShell => path.split('/').map(quoted).collect::<Vec<_>>().join("/"),
        })
    }
}

/// One of a client's files, as read.
pub struct Settings {
    pub scope: InstallScope,
    pub path: PathBuf,
    pub value: Value,
}

#[derive(PartialEq)]
pub struct HookBlocker {
    pub problem: String,
    pub fix: String,
}

impl Registration {
    /// The client's command.
    pub(crate) fn program(&self) -> &'static str {
        self.launcher.programs.first().copied().unwrap_or_default()
    }

    /// Every event that the hook is registered for.
    pub fn all_events(&self) -> impl Iterator<Item = &'static str> {
        self.events.iter().chain(self.turn_events).copied()
    }

    /// A program's path as the first word of the hook's command. None if it cannot be quoted.
    pub(crate) fn program_word(&self, path: &str) -> Option<String> {
        if cfg!(windows) { self.windows_shell.program_word(path) } else { shlex::try_quote(path).ok().map(Into::into) }
    }

    /// The file that `install` writes for a scope.
    pub fn file(&self, scope: InstallScope, home: &Path, root: &Path) -> Option<PathBuf> {
        (self.files)(home, root).into_iter().find(|(its, _)| *its == scope).map(|(_, path)| path)
    }

    /// How the hooks stand in its [`Settings`]. A script is read as if it were a plain list.
    pub(crate) fn hook_list(&self) -> HookList {
        match self.format {
            HookFormat::List(list) => list,
            HookFormat::Script(_) => HookList::COMMANDS_ONLY,
        }
    }
}

impl HookBlocker {
    pub(super) fn by_variable(name: &str) -> Self {
        let problem = format!("{name} is set, and a session that inherits it does not run the hook");
        Self { problem, fix: format!("unset {name}") }
    }

    /// If the variable is set to a word for yes.
    pub(super) fn if_variable(name: &str) -> Option<Self> {
        let is_on = |value: String| matches!(value.trim().to_ascii_lowercase().as_str(), "1" | "true" | "yes" | "on");
        std::env::var(name).is_ok_and(is_on).then(|| Self::by_variable(name))
    }

    /// If the setting with this dotted key is true in the file that decides it.
    pub(super) fn if_setting(key: &str, files: &[Settings]) -> Option<Self> {
        let (file, _) = deciding(files, &format!("/{}", key.replace('.', "/"))).filter(|(_, on)| *on == true)?;
        Some(Self::switched_off(key, file))
    }

    pub(super) fn switched_off(key: &str, file: &Settings) -> Self {
        let problem = format!("`{key}` in {} switches the hook off", file.path.display());
        Self { problem, fix: "remove that setting".into() }
    }
}

/// The file that decides a setting, named by a JSON pointer, and its value there. Later files override earlier ones.
pub(super) fn deciding<'a>(files: &'a [Settings], pointer: &str) -> Option<(&'a Settings, &'a Value)> {
    files.iter().filter_map(|file| Some((file, file.value.pointer(pointer)?))).max_by_key(|(file, _)| file.scope)
}

/// A file's settings, with any comments left out. Null if it cannot be read.
pub(super) fn read_json(path: &Path) -> Value {
    let text = disk::read_text(path, SETTINGS_LIMIT).unwrap_or_default();
    let root = CstRootNode::parse(&text, &ParseOptions::default());
    root.ok().and_then(|root| root.to_serde_value()).unwrap_or_default()
}

/// The project's files that these folders may hold.
pub(super) fn in_folders<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    files: &[&str],
) -> Vec<(InstallScope, PathBuf)> {
    let held = |folder: &'a Path| files.iter().map(move |file| (InstallScope::Project, folder.join(file)));
    folders.into_iter().flat_map(held).collect()
}

/// The top of the repository that holds a folder, else the folder.
pub(super) fn repository(folder: &Path) -> &Path {
    project::config_folders(folder).first().copied().unwrap_or(folder)
}

pub(crate) fn guarded_keys(path: PathBuf, keys: &'static [&'static str]) -> GuardedPath {
    GuardedPath { path, tree: false, role: Role::Registration, keys }
}

pub(super) fn guarded_tree(path: PathBuf, role: Role) -> GuardedPath {
    GuardedPath { path, tree: true, role, keys: &[] }
}

#[cfg(test)]
mod tests {
    use super::WindowsShell::{Cmd, PowerShell};

    #[test]
    fn a_windows_path_is_one_word_in_each_shell() {
        for (path, in_cmd, in_powershell) in [
            (r"\\?\C:\Users\dev\hookrein.exe", "C:/Users/dev/hookrein.exe", "C:/Users/dev/hookrein.exe"),
            (r"C:\Program Files (x86)\h.exe", r#""C:/Program Files (x86)/h.exe""#, r#"C:/"Program Files (x86)"/h.exe"#),
            (r"\\?\UNC\host\o'neil\h.exe", r#""//host/o'neil/h.exe""#, r#"//host/"o'neil"/h.exe"#),
        ] {
            assert_eq!([Cmd, PowerShell].map(|shell| shell.program_word(path).unwrap()), [in_cmd, in_powershell]);
            assert_eq!(shlex::split(in_cmd), shlex::split(in_powershell));
        }
        assert_eq!(PowerShell.program_word(r"C:\$env\h.exe"), None);
    }
}
