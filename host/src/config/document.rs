//! A TOML file's text, and the places of its keys.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::ConfigError;
use crate::base::{disk, text};

/// Bytes in a config file.
const SIZE_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

/// Where a document's keys stand. It is parsed once, however many keys are looked up.
pub(crate) struct KeyIndex<'a> {
    document: &'a Document,
    root: Option<DeValue<'a>>,
    line_ends: Vec<usize>,
}

impl Document {
    pub fn new(path: &Path, text: &str) -> Self {
        Self { path: path.into(), text: text::decode(text.as_bytes()).into() }
    }

    /// None if there is no such file. A symlink that leads nowhere is an error: someone meant a file to be there.
    pub fn read(path: &Path) -> Result<Option<Self>, ConfigError> {
        let why = match disk::read_text(path, SIZE_LIMIT) {
            Ok(text) => return Ok(Some(Self { path: path.into(), text })),
            Err(error) if disk::is_absent(&error) => match disk::dangling_link(path) {
                Some(link) => format!("{} is a link to something that does not exist", link.display()),
                None => return Ok(None),
            },
            Err(error) => error.to_string(),
        };
        Err(Self::new(path, "").mistake_at(None, format!("cannot read it: {why}")))
    }

    /// A file whose content is not on the disk.
    pub(super) fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, ConfigError> {
        let why = match str::from_utf8(bytes) {
            Ok(text) if text.len() as u64 <= SIZE_LIMIT => return Ok(Self::new(path, text)),
            Ok(_) => format!("it is larger than the limit of {SIZE_LIMIT} bytes"),
            Err(_) => "it is not UTF-8 text; save it as UTF-8".into(),
        };
        Err(Self::new(path, "").mistake_at(None, format!("cannot read it: {why}")))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        toml::from_str(&self.text).map_err(|error| self.mistake_at(error.span(), error.message().into()))
    }

    /// A top-level string, as far as it can be made out in a file that does not parse.
    pub fn salvage(&self, key: &str) -> Option<String> {
        let (table, _) = DeTable::parse_recoverable(&self.text);
        table.get_ref().get(key)?.get_ref().as_str().map(Into::into)
    }

    pub(crate) fn index(&self) -> KeyIndex<'_> {
        let root = DeTable::parse(&self.text).ok().map(|table| DeValue::Table(table.into_inner()));
        KeyIndex { document: self, root, line_ends: memchr::memchr_iter(b'\n', self.text.as_bytes()).collect() }
    }

    /// An error at the deepest of these nested keys that the file has. A number picks an array's member.
    pub fn mistake(&self, keys: &[&str], message: impl Into<String>) -> ConfigError {
        self.index().error(keys, message.into())
    }

    /// `FILE:LINE` of the deepest of these nested keys that the file has.
    pub fn locate(&self, keys: &[&str]) -> Option<String> {
        self.index().locate(keys)
    }

    pub fn mistake_at(&self, span: Option<Range<usize>>, message: String) -> ConfigError {
        ConfigError::new(self, span, message)
    }

    pub fn span_of(&self, keys: &[&str]) -> Option<Range<usize>> {
        self.index().span_of(keys)
    }
}

impl KeyIndex<'_> {
    pub fn error(&self, keys: &[impl AsRef<str>], message: String) -> ConfigError {
        self.document.mistake_at(self.span_of(keys), message)
    }

    pub fn locate(&self, keys: &[impl AsRef<str>]) -> Option<String> {
        let start = self.span_of(keys)?.start;
        Some(format!("{}:{}", self.document.path.display(), self.line_ends.partition_point(|end| *end < start) + 1))
    }

    fn span_of(&self, keys: &[impl AsRef<str>]) -> Option<Range<usize>> {
        let (mut value, mut span) = (self.root.as_ref()?, None);
        for key in keys.iter().map(AsRef::as_ref) {
            let found = match value {
                DeValue::Table(table) => table.get_key_value(key).map(|(key, inner)| (key.span(), inner)),
                _ => key.parse().ok().and_then(|index: usize| value.get(index)).map(|inner| (inner.span(), inner)),
            };
            let Some((found, inner)) = found else { break };
            (value, span) = (inner.get_ref(), Some(found));
        }
        span
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_key_present_is_located() {
        let document = Document::new(Path::new("c.toml"), "[[rule]]\n[[rule]]\nid = 1\n[policy.a]\n");
        assert_eq!(document.locate(&["rule", "1", "id"]).unwrap(), "c.toml:3");
        assert_eq!(document.locate(&["policy", "a", "levels"]).unwrap(), "c.toml:4");
        assert_eq!(document.locate(&["profile"]), None);
    }
}
