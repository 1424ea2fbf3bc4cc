//! What is wrong in a config file, and where.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use super::Document;
use crate::base::text;

/// Bytes of a line that are kept on either side of where the error starts.
const EXCERPT_RADIUS: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfigError {
    pub path: PathBuf,
    pub message: String,
    location: Option<ErrorLocation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ErrorLocation {
    /// Counted from 1, as is the column.
    line: usize,
    column: usize,
    /// The line, safe to print.
    excerpt: String,
    /// Bytes of the excerpt.
    span: Range<usize>,
}

impl ConfigError {
    pub(super) fn new(document: &Document, span: Option<Range<usize>>, message: String) -> Self {
        let location = span.and_then(|span| ErrorLocation::of(&document.text, span));
        Self { path: document.path.clone(), message, location }
    }

    /// Counted from 1.
    pub(crate) fn line(&self) -> Option<usize> {
        self.location.as_ref().map(|location| location.line)
    }

    /// The message above the line that it is about, for a terminal.
    pub fn render(&self) -> String {
        let title = annotate_snippets::Level::ERROR.primary_title(text::one_line(&self.message));
        let path = text::one_line(&self.path.to_string_lossy());
        let group = match &self.location {
            Some(ErrorLocation { line, excerpt, span, .. }) => title.element(
                Snippet::source(excerpt)
                    .line_start(*line)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
            None => title.element(annotate_snippets::Origin::path(path)),
        };
        Renderer::styled().term_width(80).render(&[group])
    }
}

impl ErrorLocation {
    fn of(whole: &str, span: Range<usize>) -> Option<Self> {
        let (above, below) = whole.split_at_checked(span.start)?;
        let (before, after) = (above.rsplit('\n').next()?, below.lines().next().unwrap_or_default());
        let column = before.chars().count() + 1;
        let before = before.get(before.ceil_char_boundary(before.len().saturating_sub(EXCERPT_RADIUS))..)?;
        let after = after.get(..after.floor_char_boundary(EXCERPT_RADIUS))?;
        let (marked, after) = after.split_at(after.floor_char_boundary(span.len()));
        let [before, marked, after] = [before, marked, after].map(|part| part.replace(text::steers, "\u{fffd}"));
        Some(Self {
            line: above.matches('\n').count() + 1,
            column,
            span: before.len()..before.len() + marked.len(),
            excerpt: [before, marked, after].concat(),
        })
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(ErrorLocation { line, column, .. }) = &self.location {
            write!(out, ":{line}:{column}")?;
        }
        write!(out, ": {}", self.message)
    }
}

impl std::error::Error for ConfigError {}
