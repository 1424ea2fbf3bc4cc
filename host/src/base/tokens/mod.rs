//! Finds the values worth tracing in a text, and normalises them the same way for the index and for queries.
//!
//! Every result of a session passes through [`scan`], so it walks the text once with a table of byte classes and looks
//! closer only at the words that could hold a token.

mod account;
mod disguise;
mod mask;
mod network;
mod secret;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use disguise::undisguised;
pub use mask::mask_secrets;
use network::Likelihood;
pub(crate) use network::site_of;

use super::vocabulary;

/// The shortest run of letters, digits, `_` and `-` that is an identifier, in bytes.
const MIN_IDENTIFIER: usize = 12;

vocabulary! {
    pub enum TokenKind {
        /// Without its scheme, user, default port, `www.`, fragment or final slash. With no path it is only a host.
        Url = "url",
        Host = "host",
        Address = "address",
        /// An IBAN or a long number, without its spaces and dashes.
        Account = "account",
        Identifier = "identifier",
        /// A credential, by its own form or by the name that it is given.
        Secret = "secret",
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

impl<'a> Token<'a> {
    fn verbatim(kind: TokenKind, text: &'a str, span: Range<usize>) -> Self {
        Self { kind, value: part(text, &span).into(), span }
    }
}

/// Calls `found` for each token, word by word. A URL also gives its host, and the identifiers in its path and query.
///
/// Every name that could be a host counts, since a later call may well connect to `get-tools.sh`.
pub fn scan<'a>(text: &'a str, found: impl FnMut(Token<'a>)) {
    scan_from(Likelihood::Possible, text, found);
}

/// Like [`scan`], without the hosts that are more likely files or code.
pub(crate) fn scan_likely<'a>(text: &'a str, found: impl FnMut(Token<'a>)) {
    scan_from(Likelihood::Likely, text, found);
}

fn scan_from<'a>(least: Likelihood, text: &'a str, mut found: impl FnMut(Token<'a>)) {
    let mut secrets = secret::by_context(text).into_iter().peekable();
    let mut last_secret = 0..0;
    let mut report = |token: Token<'a>| {
        while let Some(span) = secrets.next_if(|span| span.start <= token.span.start) {
            last_secret = span.clone();
            found(Token::verbatim(TokenKind::Secret, text, span));
        }
        if token.span != last_secret {
            found(token);
        }
    };
    words::each_notable(text, |word| {
        if word.dotted_or_url {
            network::scan(text, word.span.clone(), least, &mut report);
        }
        if word.has_digit || word.span.len() >= MIN_IDENTIFIER {
            words::runs(text, word.span, words::is_name)
                .filter_map(|run| opaque_value(text, run))
                .for_each(&mut report);
        }
    });
    secrets.for_each(|span| found(Token::verbatim(TokenKind::Secret, text, span)));
}

/// The form under which [`scan`] reports this value.
pub fn normalise(value: &str) -> Cow<'_, str> {
    let value = value.trim();
    network::whole(value).or_else(|| account::whole(value)).unwrap_or(value.into())
}

/// The account number, key or identifier that starts with this run.
fn opaque_value(text: &str, run: Range<usize>) -> Option<Token<'_>> {
    if let Some(account) = account::at(text, run.clone()) {
        return Some(account);
    }
    if run.len() < MIN_IDENTIFIER {
        return None;
    }
    if let Some(span) = secret::by_form(text, run.clone()) {
        return Some(Token::verbatim(TokenKind::Secret, text, span));
    }
    let name = part(text, &run);
    let numbered = name.bytes().any(|b| b.is_ascii_digit());
    (numbered || secret::looks_random(name)).then(|| Token::verbatim(TokenKind::Identifier, text, run))
}

/// Spans start and end beside ASCII bytes, so they always lie on character boundaries.
fn part<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    text.get(span.clone()).unwrap_or_default()
}
