//! A TOML file's text, and mistakes that point into it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Renderer, Snippet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

use crate::{disk, text};

/// Bytes in a config file.
const SIZE_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

/// What is wrong in a file, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub path: PathBuf,
    pub message: String,
    place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Place {
    /// Counted from 1.
    number: usize,
    line: String,
    /// Bytes of the line.
    span: Range<usize>,
}

impl Document {
    pub fn new(path: &Path, text: &str) -> Self {
        Self { path: path.into(), text: text::without_bom(text).into() }
    }

    /// None if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Mistake> {
        let unreadable =
            |cause: &dyn fmt::Display| Self::new(path, "").mistake_at(None, format!("cannot read it: {cause}"));
        match disk::read_limited(path, SIZE_LIMIT) {
            Ok(bytes) => Ok(Some(Self::new(path, str::from_utf8(&bytes).map_err(|error| unreadable(&error))?))),
            Err(error) if disk::is_absent(&error) => Ok(None),
            Err(error) => Err(unreadable(&error)),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        toml::from_str(&self.text).map_err(|error| self.mistake_at(error.span(), with_suggestion(error.message())))
    }

    /// A top-level string, as far as it can be made out in a file that does not parse.
    pub fn salvage(&self, key: &str) -> Option<String> {
        let (table, _) = DeTable::parse_recoverable(&self.text);
        table.get_ref().get(key)?.get_ref().as_str().map(Into::into)
    }

    /// A mistake at the deepest of these nested keys that the file has. A number picks an array's member.
    pub fn mistake(&self, keys: &[&str], message: impl Into<String>) -> Mistake {
        self.mistake_at(self.span_of(keys), message.into())
    }

    /// `FILE:LINE` of the deepest of these nested keys that the file has.
    pub fn locate(&self, keys: &[&str]) -> Option<String> {
        Some(format!("{}:{}", self.path.display(), self.place(self.span_of(keys)?)?.number))
    }

    pub fn mistake_at(&self, span: Option<Range<usize>>, message: String) -> Mistake {
        Mistake { path: self.path.clone(), message, place: span.and_then(|span| self.place(span)) }
    }

    pub fn span_of(&self, keys: &[&str]) -> Option<Range<usize>> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let (mut value, mut span) = (&root, None);
        for key in keys {
            let found = match value {
                DeValue::Table(table) => table.get_key_value(*key).map(|(key, inner)| (key.span(), inner)),
                _ => key.parse().ok().and_then(|index: usize| value.get(index)).map(|inner| (inner.span(), inner)),
            };
            let Some((found, inner)) = found else { break };
            (value, span) = (inner.get_ref(), Some(found));
        }
        span
    }

    fn place(&self, span: Range<usize>) -> Option<Place> {
        let before = self.text.get(..span.start)?;
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = self.text.get(start..)?.lines().next().unwrap_or_default();
        let within = |offset: usize| line.floor_char_boundary(offset - start);
        Some(Place {
            number: before.matches('\n').count() + 1,
            line: line.into(),
            span: within(span.start)..within(span.end),
        })
    }
}

/// Puts the nearest word in place of the list in a message such as "unknown field `x`, expected one of `a`, `b`".
pub fn with_suggestion(message: &str) -> String {
    let suggest = || {
        let (complaint, list) = message.split_once(" expected ").filter(|_| message.contains("unknown "))?;
        let typed = complaint.rsplit('`').nth(1)?;
        let meant = text::nearest(typed, list.trim_start_matches("one of").split([' ', ',', '`']))?;
        Some(format!("{}; did you mean `{meant}`?", complaint.trim_end_matches([',', ';'])))
    };
    suggest().unwrap_or_else(|| message.into())
}

impl Mistake {
    /// The message above the line that it is about, for a terminal.
    pub fn render(&self) -> String {
        let title = annotate_snippets::Level::ERROR.primary_title(text::one_line(&self.message));
        let path = text::one_line(&self.path.to_string_lossy());
        let group = match &self.place {
            Some(Place { number, line, span }) => title.element(
                Snippet::source(line)
                    .line_start(*number)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
            None => title.element(annotate_snippets::Origin::path(path)),
        };
        Renderer::styled().term_width(80).render(&[group])
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(Place { number, line, span }) = &self.place {
            write!(out, ":{number}:{}", line.get(..span.start).unwrap_or_default().chars().count() + 1)?;
        }
        write!(out, ": {}", self.message)
    }
}

impl std::error::Error for Mistake {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::ConfigFile;

    fn mistake(text: &str) -> String {
        Document::new(Path::new("c.toml"), text).parse::<ConfigFile>().unwrap_err().to_string()
    }

    #[test]
    fn a_mistyped_key_or_word_is_located_and_the_nearest_suggested() {
        assert_eq!(
            mistake("\u{feff}# é\r\n[policy.a]\r\n  mdoe = 1"),
            "c.toml:3:3: unknown field `mdoe`; did you mean `mode`?"
        );
        assert_eq!(mistake("profile = 'stric'"), "c.toml:1:11: unknown variant `stric`; did you mean `strict`?");
    }

    #[test]
    fn the_deepest_key_present_is_located() {
        let document = Document::new(Path::new("c.toml"), "[[rule]]\n[[rule]]\nid = 1\n[policy.a]\n");
        assert_eq!(document.locate(&["rule", "1", "id"]).unwrap(), "c.toml:3");
        assert_eq!(document.locate(&["policy", "a", "levels"]).unwrap(), "c.toml:4");
        assert_eq!(document.locate(&["profile"]), None);
    }
}
