//! What makes a value a credential: the form that its issuer gives it, or the name that it stands under.

use std::ops::Range;

use memchr::{memchr2_iter, memmem};

use super::part;
use super::words::{is_name, leading, runs, tail};

/// A shorter value is too common a string to trace or to mask, in bytes.
const MIN_VALUE: usize = 6;
/// A longer value is known by its first bytes and by the identifiers in it.
const MAX_VALUE: usize = 4096;
const MAX_NAME: usize = 64;
/// A shorter run of letters and digits cannot be told from a name.
const MIN_RANDOM: usize = 16;

/// How issuers mark their keys.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "sk-", "sk_live_", "sk_test_",
    "rk_live_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-", "npm_", "pypi-", "hf_", "gsk_", "xai-",
    "AIza", "GOCSPX-", "dop_v1_", "doo_v1_", "dckr_pat_", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "tskey-",
    "glsa_", "sntrys_", "dapi", "ATATT", "AGE-SECRET-KEY-",
];

/// The key that starts with this run, if its form alone gives it away.
pub fn by_form(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let name = part(text, &run);
    if name.starts_with("eyJ") && !text.get(..run.start)?.ends_with('.') {
        let rest = text.get(run.start..)?;
        let token = part(rest, &(0..leading(rest, |byte| is_name(byte) || byte == b'.'))).trim_end_matches('.');
        return (token.matches('.').count() >= 2).then_some(run.start..run.start + token.len());
    }
    if name.len() < 20 || !name.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
        return None;
    }
    let is_aws = name.len() == 20
        && (name.starts_with("AKIA") || name.starts_with("ASIA"))
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let has_body = |body: &str| body.split(['-', '_']).any(|piece| piece.len() >= 12 && switches(piece) > 0);
    let is_marked = PREFIXES.iter().any(|prefix| name.strip_prefix(prefix).is_some_and(has_body));
    ((is_aws || is_marked) && !is_placeholder(name)).then_some(run)
}

/// The values that their surroundings call secret, in order: after such a name, in a URL, or in a private key.
pub fn by_context(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut examined = 0;
    for at in memchr2_iter(b'=', b':', text.as_bytes()) {
        spans.extend(url_password(text, at));
        // No value is read twice, or a long line of names would take quadratic time.
        if at >= examined {
            spans.extend(named_value(text, at, &mut examined));
        }
    }
    let mut covered = 0;
    for at in memmem::find_iter(text.as_bytes(), "PRIVATE KEY") {
        if at >= covered && tail(part(text, &(0..at)), 24, |byte| byte != b'-' && byte.is_ascii()).starts_with("BEGIN")
        {
            covered = at + key_body_length(part(text, &(at..text.len())));
            let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
            spans.extend(runs(text, at..covered, is_base64).filter(|line| line.len() >= MIN_RANDOM));
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// Whether a run of letters and digits changes between capitals, small letters and digits more often than names do.
pub fn looks_random(name: &str) -> bool {
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let share = if run.bytes().any(|byte| byte.is_ascii_digit()) { 4 } else { 3 };
        run.len() >= MIN_RANDOM && switches(run) * share >= run.len()
    })
}

/// A capital before small letters is how any word starts, so it does not count.
fn switches(run: &str) -> usize {
    let differs = |(a, b): &(u8, u8)| {
        a.is_ascii_digit() != b.is_ascii_digit() || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    run.bytes().zip(run.bytes().skip(1)).filter(differs).count()
}

/// A key ends at its closing line or, cut short, where text that is not base64 resumes.
fn key_body_length(rest: &str) -> usize {
    let body = leading(rest, |byte| byte.is_ascii_alphanumeric() || b"+/=-:,\\\r\n\t ".contains(&byte));
    part(rest, &(0..body)).find("-----END").unwrap_or(body)
}

/// The password of `scheme://user:password@host`, from the first colon.
fn url_password(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text.get(at..)?.strip_prefix("://")?;
    let authority = part(rest, &(0..leading(rest, |byte| byte.is_ascii_graphic() && !b"/\"'<>".contains(&byte))));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = at + "://".len() + user.len() + 1;
    (password.len() >= MIN_VALUE && !is_placeholder(password)).then_some(start..start + password.len())
}

/// The value after the `=` or `:` at this place, if the name before it says that it is secret.
fn named_value(text: &str, at: usize, examined: &mut usize) -> Option<Range<usize>> {
    let (before, after) = (text.get(..at)?, text.get(at + 1..)?);
    let name = tail(before.trim_end_matches([' ', '"', '\'', '\\']), MAX_NAME, is_name);
    let certainty = ends_like_a_secret(name).then(|| certainty(name))??;
    let opened = after.trim_start_matches([' ', '\t', '=', '>', '\\']);
    let quote = opened.bytes().next().filter(|byte| matches!(byte, b'"' | b'\''));
    let rest = opened.get(usize::from(quote.is_some())..)?;
    let scheme = ["Bearer ", "bearer ", "Basic ", "Token ", "token "].iter().find_map(|word| rest.strip_prefix(word));
    let rest = scheme.unwrap_or(rest);
    let ends: &[u8] = if quote.is_some() { b"\"'\\" } else { b"\"'\\`&,;<>)]}" };
    let length = rest.bytes().take(MAX_VALUE).take_while(|b| b.is_ascii_graphic() && !ends.contains(b)).count();
    let (value, start) = (rest.get(..length)?, text.len() - rest.len());
    *examined = start + length;
    if length < MIN_VALUE || is_placeholder(value) || value.contains("://") {
        return None;
    }
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    // In source code the value is as likely a variable, a type or a word of a sentence.
    let is_setting = before.ends_with(name) && text.get(at..)?.starts_with('=') && !after.starts_with([' ', '=']);
    let is_literal = (is_setting && !name.bytes().any(|byte| byte.is_ascii_lowercase()))
        || (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) && (quote.is_some() || !is_field_path(value)));
    let is_secret = looks_random(value) || (certainty == Certainty::Sure && is_literal);
    is_secret.then_some(start..start + length)
}

fn is_field_path(value: &str) -> bool {
    value.contains(['.', '[', ':']) && value.bytes().all(|byte| is_name(byte) || b".[:?".contains(&byte))
}

#[derive(Clone, Copy, PartialEq)]
enum Certainty {
    Sure,
    /// Only if the value looks random too.
    Perhaps,
}

/// Source code is full of names before a colon, and three letters rule out nearly all that [`certainty`] would.
#[rustfmt::skip]
fn ends_like_a_secret(name: &str) -> bool {
    let mut letters = name.bytes().rev().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase());
    let (Some(c), Some(b), Some(a)) = (letters.next(), letters.next(), letters.next()) else { return false };
    matches!(
        &[a, b, c],
        b"key" | b"ken" | b"ret" | b"ord" | b"swd" | b"ase" | b"ion" | b"ass" | b"uth" | b"ial" | b"als" | b"kie" | b"ata"
            | b"rod" | b"ing" | b"dev" | b"ive"
    )
}

fn certainty(name: &str) -> Option<Certainty> {
    let mut letters = [0; MAX_NAME];
    let kept = name.bytes().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase());
    let length = letters.iter_mut().zip(kept).map(|(slot, letter)| *slot = letter).count();
    let letters = letters.get(..length)?;
    let ends_in = |stem: &[u8], endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending.as_bytes()));
    let stages = ["prod", "production", "staging", "dev", "live", "base"];
    let letters = stages.iter().find_map(|stage| letters.strip_suffix(stage.as_bytes())).unwrap_or(letters);
    if let Some(stem) = letters.strip_suffix(b"key") {
        let public = ["public", "pub", "publishable", "cache", "idempotency", "object", "partition", "primary", "row"];
        let private = ["api", "access", "secret", "private", "signing", "encryption", "master", "auth", "account"];
        return (!ends_in(stem, &public))
            .then(|| if ends_in(stem, &private) { Certainty::Sure } else { Certainty::Perhaps });
    }
    if let Some(stem) = letters.strip_suffix(b"token") {
        return (!ends_in(stem, &["page", "next", "continuation", "sync", "cursor", "pagination"]))
            .then_some(Certainty::Sure);
    }
    if ends_in(letters, &["secret", "password", "passwd", "passphrase", "authorization"]) || name.ends_with("_PASS") {
        return Some(Certainty::Sure);
    }
    ends_in(letters, &["auth", "pass", "credential", "credentials", "cookie", "keydata"]).then_some(Certainty::Perhaps)
}

/// A reference to a secret, or a stand-in for one.
fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    value.starts_with(['$', '<', '{', '[', '~', '.', '@'])
        || (value.starts_with(['/', '%']) && !looks_random(value))
        || has(&["example", "xxxx", "changeme", "redacted", "placeholder", "dummy", "...", "***", "(", "${", "{{"])
        || (switches(value) == 0 && has(&["your", "change", "fake", "test", "password", "secret", "token", "key"]))
}
