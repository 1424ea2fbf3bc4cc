//! Edits a client's file in place, so that its comments and layout stay.

mod json;
mod script;
#[cfg(test)]
mod tests;
mod toml;

use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use serde_json::Value;

use crate::base::{disk, text};
use crate::client::hook_list::{EntryFields, HookEntry};
use crate::client::registration::{HookFormat, InstallScope, SETTINGS_LIMIT, Settings};

/// The edits that registering needs. Each gives None if the file has something else where hooks belong.
pub trait Editor: std::fmt::Display {
    fn value(&self) -> Value;
    fn has_json_comments(&self) -> bool {
        false
    }
    /// Adds a hook. The matcher goes on its group, where the list has groups.
    fn append(&mut self, event: &str, matcher: Option<&str>, fields: &EntryFields) -> Option<()>;
    fn update(&mut self, hook: &HookEntry, fields: &EntryFields) -> Option<()>;
    /// Also removes the lists and tables that this leaves empty.
    fn remove(&mut self, hook: &HookEntry) -> Option<()>;
}

/// A file that is open for editing.
pub struct SettingsDraft {
    pub editor: Box<dyn Editor>,
    /// As the file was before any edit.
    pub settings: Settings,
    /// The file's byte-order mark, if it has one.
    mark: String,
}

/// The file exactly as it is, with any byte-order mark. None if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    let text = match disk::read_limited(path, SETTINGS_LIMIT) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(anyhow::Error::from).and_then(|bytes| Ok(String::from_utf8(bytes)?)),
    };
    text.map(Some).with_context(|| format!("cannot read {}", path.display()))
}

impl SettingsDraft {
    pub fn parse(
        format: HookFormat,
        events: &[&str],
        path: &Path,
        scope: InstallScope,
        whole: &str,
    ) -> anyhow::Result<Self> {
        let text = text::decode(whole.as_bytes());
        let editor = match format {
            HookFormat::Script(source) => script::parse(&text, source, events),
            HookFormat::List(list) if path.extension().is_some_and(|end| end == "toml") => toml::parse(&text, list),
            HookFormat::List(list) => json::parse(&text, list.in_file(path)),
        };
        let editor = editor.with_context(|| format!("{} does not parse", path.display()))?;
        let settings = Settings { scope, path: path.into(), value: editor.value() };
        Ok(Self { editor, settings, mark: whole.strip_suffix(&*text).unwrap_or_default().into() })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.editor)
    }
}
