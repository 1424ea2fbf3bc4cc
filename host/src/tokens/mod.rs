//! Finds the values worth tracing in a text, and normalises them the same way for the index and for queries.

use std::borrow::Cow;
use std::ops::Range;

use crate::vocabulary;

vocabulary! {
    pub enum TokenKind {
        Url = "url",
        Host = "host",
        Address = "address",
        Account = "account",
        Identifier = "identifier",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// Normalised.
    pub value: Cow<'a, str>,
    /// Where it stands in the text, in bytes.
    pub span: Range<usize>,
}

/// Calls `found` for each token, in order. A URL also gives its host.
pub fn scan<'a>(_text: &'a str, _found: impl FnMut(Token<'a>)) {}

/// The form under which [`scan`] reports this value.
pub fn normalise(value: &str) -> Cow<'_, str> {
    value.into()
}
