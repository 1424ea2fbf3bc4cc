//! Where clients keep their files on each system.

use std::path::{Path, PathBuf};

pub fn folder_from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// Of a folder's three usual places, the one on this system.
pub const fn on_this_system(linux: &'static str, macos: &'static str, windows: &'static str) -> &'static str {
    if cfg!(windows) {
        windows
    } else if cfg!(target_os = "macos") {
        macos
    } else {
        linux
    }
}

/// The folder for settings by the XDG convention, which some clients follow on every system.
pub fn config_home(home: &Path) -> PathBuf {
    folder_from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))
}

/// Where an editor that is built on VS Code keeps a person's settings and state.
pub fn editor_folder(home: &Path, product: &str) -> PathBuf {
    let applications = if cfg!(windows) {
        folder_from_env("APPDATA").unwrap_or_else(|| home.join("AppData/Roaming"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        config_home(home)
    };
    applications.join(product).join("User")
}

/// In an [`editor_folder`]: the database that holds the editor's sign-ins.
pub const EDITOR_STATE: &str = "globalStorage/state.vscdb";
