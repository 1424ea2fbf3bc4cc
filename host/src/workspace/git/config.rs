//! The few settings of git's that change what its status is. Includes are not followed.

use std::path::{Path, PathBuf};

use crate::{disk, text};

/// Bytes of a config, ignore or ref file.
const SMALL_FILE_LIMIT: u64 = 16 << 20;

pub fn read_small(path: &Path) -> Option<String> {
    let bytes = disk::read_limited(path, SMALL_FILE_LIMIT).ok()?;
    Some(text::without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

pub struct Config {
    /// The user's files and then the repository's, so that the last value holds.
    text: String,
    home: PathBuf,
    user_folder: PathBuf,
}

impl Config {
    pub fn read(home: &Path, common_folder: &Path) -> Self {
        let base = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
        let user_folder = base.unwrap_or_else(|| home.join(".config")).join("git");
        let files = [user_folder.join("config"), home.join(".gitconfig"), common_folder.join("config")];
        let text = files.iter().filter_map(|file| read_small(file)).collect::<Vec<_>>().join("\n");
        Self { text, home: home.to_owned(), user_folder }
    }

    pub fn value(&self, section: &str, key: &str) -> Option<&str> {
        let mut inside = false;
        let values = self.text.lines().filter_map(|line| {
            let mut line = line.trim();
            if let Some((name, rest)) = line.strip_prefix('[').and_then(|header| header.split_once(']')) {
                inside = name.eq_ignore_ascii_case(section);
                line = rest;
            }
            let (name, value) = line.split_once('=')?;
            (inside && name.trim().eq_ignore_ascii_case(key)).then(|| unquoted(value.trim()))
        });
        values.last()
    }

    pub fn excludes_file(&self) -> PathBuf {
        match self.value("core", "excludesFile") {
            Some(path) => self.home.join(path.strip_prefix("~/").unwrap_or(path)),
            None => self.user_folder.join("ignore"),
        }
    }
}

fn unquoted(value: &str) -> &str {
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default(),
        None => value.split(['#', ';']).next().unwrap_or_default().trim_end(),
    }
}
