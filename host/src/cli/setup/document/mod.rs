//! A client's settings file as text that is edited in place, so that its comments and layout stay.

mod json;
mod toml;

use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use serde_json::Value;

use crate::client::setup::{Registered, Scope, Settings};
use crate::{disk, text};

/// Bytes of a settings file.
const SIZE_LIMIT: u64 = 16 << 20;

/// The names and values of a hook's entry, in order.
pub type Fields = [(&'static str, Value)];

/// The edits that registering needs. Each gives None if the file has something else where hooks belong.
pub trait Syntax: std::fmt::Display {
    fn value(&self) -> Value;
    fn has_json_comments(&self) -> bool;
    /// Adds a group that matches every tool and holds this one hook.
    fn append(&mut self, event: &str, fields: &Fields) -> Option<()>;
    fn update(&mut self, hook: &Registered, fields: &Fields) -> Option<()>;
    /// Also removes the lists and tables that this leaves empty.
    fn remove(&mut self, hook: &Registered) -> Option<()>;
}

pub struct Document {
    pub syntax: Box<dyn Syntax>,
    /// As the file was before any edit.
    pub settings: Settings,
    has_bom: bool,
}

/// None if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    let text = match disk::read_limited(path, SIZE_LIMIT) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(anyhow::Error::from).and_then(|bytes| Ok(String::from_utf8(bytes)?)),
    };
    text.map(Some).with_context(|| format!("cannot read {}", path.display()))
}

impl Document {
    pub fn parse(path: &Path, scope: Scope, whole: &str) -> anyhow::Result<Self> {
        let text = text::without_bom(whole);
        let is_toml = path.extension().is_some_and(|end| end == "toml");
        let syntax = if is_toml { toml::parse(text) } else { json::parse(text) };
        let syntax = syntax.with_context(|| format!("{} does not parse", path.display()))?;
        let settings = Settings { scope, path: path.into(), value: syntax.value() };
        Ok(Self { syntax, settings, has_bom: text.len() < whole.len() })
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom { "\u{feff}" } else { "" }, self.syntax)
    }
}
