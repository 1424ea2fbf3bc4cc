//! URLs, hosts and mail addresses.

use std::borrow::Cow;
use std::net::Ipv4Addr;
use std::ops::Range;

use super::words::{is_name, is_word, leading, runs, tail};
use super::{Token, TokenKind, part};

/// The longest part before the `@` of an address (RFC 5321), in bytes.
const MAX_MAILBOX: usize = 64;
/// A longer URL is traced by this many bytes of its path and query.
const MAX_PATH: usize = 512;

/// How much doubt a name without a scheme may leave, and still count as a host.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Likelihood {
    /// It has a real domain ending, but is more often a file or a member of an object: `setup.sh`, `user.email`.
    Possible,
    Likely,
}

/// The name that someone registered, by the public suffix list: `example.co.uk`, `someone.github.io`. An address, or
/// a name with no such part, is its own site.
pub(crate) fn site_of(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    psl::domain_str(host).filter(|_| !host.starts_with('[') && host.parse::<Ipv4Addr>().is_err()).unwrap_or(host)
}

/// Reports the hosts in one word, each with the URL or address that it is part of.
pub fn scan<'a>(text: &'a str, word: Range<usize>, least: Likelihood, found: &mut impl FnMut(Token<'a>)) {
    for run in runs(text, word.clone(), |byte| is_name(byte) || byte == b'.') {
        let dotted = part(text, &run).trim_start_matches(['.', '-', '_']);
        let start = run.end - dotted.len();
        let name = without_next_sentence(dotted.trim_end_matches(['.', '-', '_']));
        let span = start..start + name.len();
        let (before, after) = (part(text, &(word.start..start)), part(text, &(span.end..word.end)));
        if name.is_empty() || after.starts_with('@') || !(name.contains('.') || before.ends_with("://")) {
            continue;
        }
        let scheme = scheme_length(before);
        let mailbox = before.strip_suffix('@').map(mailbox).filter(|mailbox| !mailbox.is_empty());
        let likelihood = match (scheme, mailbox) {
            (Some(_), _) => (!is_user(after)).then_some(Likelihood::Likely),
            (None, Some(_)) => (is_domain(name) || name.parse::<Ipv4Addr>().is_ok()).then_some(Likelihood::Likely),
            (None, None) => bare_host(name, before, part(text, &(span.end..text.len()))),
        };
        let Some(likelihood) = likelihood.filter(|likelihood| *likelihood >= least) else { continue };
        let host = host_value(name);
        let path =
            if likelihood == Likelihood::Likely { path_of(after, scheme.is_none() && mailbox.is_some()) } else { "" };
        if let Some(value) = url_value(&host, path) {
            let from = start - scheme.unwrap_or_default();
            found(Token { kind: TokenKind::Url, value: value.into(), span: from..span.end + path.len() });
        } else if let (None, Some(mailbox)) = (scheme, mailbox) {
            let span = start - 1 - mailbox.len()..span.end;
            found(Token { kind: TokenKind::Address, value: lower(part(text, &span)), span });
        }
        found(Token { kind: TokenKind::Host, value: host, span });
    }
}

/// The normal form of a value that is one URL, address or host.
pub fn whole(value: &str) -> Option<Cow<'_, str>> {
    let mut first = None;
    let word = leading(value, is_word);
    scan(value, 0..word, Likelihood::Likely, &mut |token| {
        first.get_or_insert(token);
    });
    match first {
        Some(token) if token.span.start == 0 || value.contains("://") || value.starts_with("mailto:") => {
            Some(token.value)
        }
        // A host with an unusual ending is indexed wherever a scheme marks it as one.
        _ => (value.bytes().all(|b| is_name(b) || b == b'.') && is_domain(value)).then(|| host_value(value)),
    }
}

/// Scraped text often lacks the space after a full stop: `example.com.Then`.
fn without_next_sentence(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((host, word))
            if matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', _, ..])
                && host.rsplit_once('.').is_some_and(|(_, ending)| {
                    ending.len() > 2 && is_domain_ending(ending) && !is_member_name(ending)
                }) =>
        {
            host
        }
        _ => name,
    }
}

/// The length of the `scheme://` and `user:password@` that the text ends with.
fn scheme_length(before: &str) -> Option<usize> {
    let user = if before.ends_with('@') { tail(before, MAX_PATH, |byte| byte != b'/').len() } else { 0 };
    let scheme = before.get(..before.len() - user)?.strip_suffix("://")?;
    Some(tail(scheme, 16, |byte| byte.is_ascii_alphanumeric() || byte == b'+').len() + "://".len() + user)
}

/// Whether this follows the user of `scheme://user:password@host`.
fn is_user(after: &str) -> bool {
    after.bytes().take(MAX_PATH).take_while(|byte| !matches!(byte, b'/' | b'?' | b'#')).any(|byte| byte == b'@')
}

fn mailbox(before: &str) -> &str {
    tail(before, MAX_MAILBOX, |byte| is_name(byte) || matches!(byte, b'.' | b'+')).trim_start_matches(['.', '-', '+'])
}

/// The port, path and query after a host, without the punctuation of the sentence around them.
fn path_of(after: &str, after_user: bool) -> &str {
    let continues = match after.as_bytes() {
        [b':', next, ..] => next.is_ascii_digit() || after_user,
        [b'/', ..] => true,
        [b'?', ..] => !after_user,
        _ => false,
    };
    let path = if continues { after.get(..after.len().min(MAX_PATH)).unwrap_or_default() } else { "" };
    path.trim_end_matches(['.', ':', '?'])
}

fn url_value(host: &str, path: &str) -> Option<String> {
    let path = path.split('#').next().unwrap_or_default();
    let (separator, path) = match path.strip_prefix(':') {
        Some(rest) => match rest.split_at_checked(leading(rest, |byte| byte.is_ascii_digit()))? {
            ("80" | "443", rest) => ("", rest),
            // `git@host:owner/name` is the same place as `https://host/owner/name`.
            ("", rest) => ("/", rest.trim_start_matches('/')),
            _ => ("", path),
        },
        None => ("", path),
    };
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    (!path.is_empty()).then(|| [host, separator, path].concat())
}

fn host_value(name: &str) -> Cow<'_, str> {
    match name.split_once('.') {
        Some((first, rest)) if first.eq_ignore_ascii_case("www") && rest.contains('.') => lower(rest),
        _ => lower(name),
    }
}

fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text.into() }
}

fn is_domain(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| {
        ending.len() >= 2 && (ending.bytes().all(|byte| byte.is_ascii_alphabetic()) || ending.starts_with("xn--"))
    })
}

/// Without a scheme, only its ending and what follows it tell a host from a file's name or a member of an object.
fn bare_host(name: &str, before: &str, after: &str) -> Option<Likelihood> {
    let (rest, ending) = name.rsplit_once('.')?;
    if ending.starts_with(|c: char| c.is_ascii_digit()) {
        return name.parse::<Ipv4Addr>().is_ok().then_some(Likelihood::Likely);
    }
    let is_in_path = before.ends_with('/') && !before.ends_with("//");
    if is_in_path || name.contains('_') || !is_domain(name) {
        return None;
    }
    if name.get(..4).is_some_and(|first| first.eq_ignore_ascii_case("www.")) {
        return Some(Likelihood::Likely);
    }
    let capitalised =
        !rest.starts_with(|c: char| c.is_ascii_uppercase()) && ending.bytes().any(|b| b.is_ascii_uppercase());
    let ending = lower(ending);
    if capitalised || !is_domain_ending(&ending) {
        return None;
    }
    let is_code = after.starts_with(['(', '[']) || after.starts_with(" =") || rest == "self" || rest == "this";
    let is_doubtful = is_code || ((is_file_ending(&ending) || is_member_name(&ending)) && !after.starts_with('/'));
    Some(if is_doubtful { Likelihood::Possible } else { Likelihood::Likely })
}

/// Whether the public suffix list has this top-level domain, or it is one that private networks and examples use.
fn is_domain_ending(ending: &str) -> bool {
    matches!(ending, "example" | "invalid" | "internal" | "corp" | "lan")
        // Some countries are listed only with a wildcard, or by their second level.
        || psl::suffix(["co.", ending].concat().as_bytes()).is_some_and(|suffix| suffix.is_known())
}

#[rustfmt::skip]
fn is_file_ending(ending: &str) -> bool {
    matches!(ending, "rs" | "py" | "md" | "sh" | "pl" | "ml" | "so" | "tf" | "ps" | "mk" | "mm" | "zip" | "mov" | "java")
}

/// Domain endings that are everyday names in code.
#[rustfmt::skip]
fn is_member_name(ending: &str) -> bool {
    matches!(
        ending,
        "id" | "is" | "as" | "name" | "data" | "email" | "map" | "run" | "next" | "read" | "new" | "now" | "open" | "save"
            | "search" | "select" | "call" | "build" | "date" | "day" | "host" | "link" | "page" | "post" | "style"
            | "target" | "group" | "total" | "number" | "phone" | "help" | "show" | "stream" | "storage" | "channel"
            | "events" | "final" | "foo" | "bar" | "int" | "prod" | "properties" | "report" | "review" | "security"
            | "support" | "video" | "watch" | "win" | "work" | "download" | "global" | "author" | "book" | "city"
    )
}
