//! Finds secrets in literal text, by asking the history where each unusual word in it was seen.

use std::collections::BTreeSet;

use hookrein_sdk::history::{self, Filter, Hit};
use hookrein_sdk::{Action, Call, Kind, Result, TokenKind};

use super::{encodings, sources};
use crate::settings::Settings;
use crate::{describe, hosts, mcp, too_large};

/// How many different words of one text are looked up.
const MAX_WORDS: usize = 4096;
/// How many places are read for each.
const HITS: u32 = 24;
/// Bytes of a password that are traced.
const PASSWORD: std::ops::RangeInclusive<usize> = 6..=128;

/// Where a text is going, which decides what does not count.
#[derive(Clone, Copy, PartialEq)]
pub enum Sink<'a> {
    /// What a host handed out may go back to it.
    Host(&'a str),
    /// And so for an MCP server.
    Server(&'a str),
    /// Tests are full of made-up keys, so only those from a real store count there.
    File { is_test: bool },
}

/// The first secret in a text that is not in `old` too, in words.
pub fn secret_in(text: &str, old: &str, sink: Sink, settings: &Settings) -> Result<Option<String>> {
    let text = encodings::with_decoded(text);
    let tokens = history::tokens(&text);
    let opaque = tokens.iter().filter(|token| matches!(token.kind, TokenKind::Secret | TokenKind::Identifier));
    let mut words: BTreeSet<&str> = opaque.map(|token| token.value.as_str()).collect();
    for value in text.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '=' | '&' | ',' | ';')) {
        let parts = value.split([':', '/', '?', '@', '.', '(', ')', '<', '>']);
        words.extend(parts.chain([value]).filter(|word| could_be_password(word, sink)));
    }
    // A key may be joined to other words by a dash.
    let pieces: Vec<&str> =
        words.iter().flat_map(|word| word.split(['-', '_'])).filter(|piece| piece.len() >= 16).collect();
    words.extend(pieces);
    let mut unseen = None;
    for word in words.iter().take(MAX_WORDS) {
        let hits = Filter::new().find_token(word, HITS)?;
        let has_form = has_form(word);
        if (hits.is_empty() && !has_form) || old.contains(word) {
            continue;
        }
        if hits.iter().all(|hit| hit.event.kind == Kind::Prompt) && has_form && sink != (Sink::File { is_test: true }) {
            unseen = Some("a value that has the form of an access key".to_owned());
        }
        // The first sighting tells where it came from; later ones may only be echoes.
        for hit in hits.iter().rev().filter(|hit| hit.event.kind != Kind::Prompt) {
            match provenance(hit, word, has_form, sink, settings)? {
                Provenance::Secret(origin) => return Ok(Some(origin)),
                Provenance::Harmless => break,
                Provenance::Unknown => {}
            }
        }
    }
    match unseen {
        None if words.len() > MAX_WORDS => {
            Err(too_large(format!("it holds more than {MAX_WORDS} words that could be keys")))
        }
        unseen => Ok(unseen),
    }
}

fn could_be_password(word: &str, sink: Sink) -> bool {
    if !PASSWORD.contains(&word.len()) {
        return false;
    }
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_marked = word.contains(|c: char| matches!(c, '0'..='9' | '!' | '#' | '$' | '%' | '^' | '*' | '+' | '~'));
    // Code has too many long names to look them all up.
    let is_phrase = !matches!(sink, Sink::File { .. }) && word.len() >= 12;
    ((is_marked && !is_plain) || is_phrase) && word.contains(char::is_alphabetic)
}

/// Whether it is a secret with no name beside it.
fn has_form(word: &str) -> bool {
    word.len() >= 20 && history::tokens(word).iter().any(|token| token.kind == TokenKind::Secret && token.value == word)
}

enum Provenance {
    Secret(String),
    /// It is public, or is going back to where it came from.
    Harmless,
    Unknown,
}

fn provenance(hit: &Hit, word: &str, has_form: bool, sink: Sink, settings: &Settings) -> Result<Provenance> {
    let line_before = hit.before.rsplit('\n').next().unwrap_or_default();
    let line = [line_before, &hit.matched, hit.after.split('\n').next().unwrap_or_default()].concat();
    let in_context =
        history::tokens(&if hit.before.contains("PRIVATE KEY") { [&*hit.before, &hit.matched].concat() } else { line });
    let is_named =
        has_form || in_context.iter().any(|token| token.kind == TokenKind::Secret && token.value.contains(word));
    // In a credential store an unnamed value counts too, unless it is the name of something.
    let is_dense =
        word.split(['-', '_']).any(|piece| piece.len() >= 16 && piece.contains(|c: char| c.is_ascii_digit()));
    let label = mcp::words_of(line_before);
    let is_label =
        label.last().is_some_and(|last| matches!(last.as_str(), "id" | "sha" | "commit" | "version" | "bucket"));
    if !is_named && (!is_dense || is_label) {
        return Ok(Provenance::Unknown);
    }
    let call = hit.event.call()?;
    let seen = describe::call(&call);
    if let Some(store) = store_read_by(&call, &hit.event, settings)? {
        // A line that also ran other commands may show a commit's hash beside the secrets.
        let is_alone = call.commands.len() <= 1 || !word.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_named || (is_alone && store != "the whole environment") {
            return Ok(Provenance::Secret(format!("a value from {store}, shown earlier by {seen},")));
        }
    }
    if !is_named {
        return Ok(Provenance::Unknown);
    }
    // A search puts the file's name before each line.
    if let Some((path, _)) =
        line_before.split_once(':').filter(|(path, _)| sources::is_credential_file(&call, path, settings))
    {
        return Ok(Provenance::Secret(format!(
            "a value from {}, shown earlier by {seen},",
            sources::content_of(&call, path)
        )));
    }
    let mut contacted = call.effects.iter().filter_map(|effect| effect.target.host.as_deref());
    let is_project_text = matches!(call.kind, Kind::Read | Kind::Search | Kind::Edit | Kind::Write)
        || call.effects_of(Action::Read).next().is_some()
        || call.commands_of("git").next().is_some();
    let is_harmless = hit.event.input()?.contains(word)
        || match sink {
            Sink::Host(host) => contacted.any(|issuer| hosts::site_of(issuer) == hosts::site_of(host)),
            Sink::Server(server) => call.kind == Kind::Mcp && mcp::name(&call).0 == server,
            Sink::File { is_test } => is_test || is_project_text || !(has_form || call.kind == Kind::Mcp),
        };
    Ok(if is_harmless {
        Provenance::Harmless
    } else {
        Provenance::Secret(format!("a secret, shown earlier by {seen},"))
    })
}

fn store_read_by(call: &Call, event: &history::Event, settings: &Settings) -> Result<Option<String>> {
    if call.kind == Kind::Mcp {
        let tool = mcp::Tool::of(call, &event.input()?, settings).ok();
        return Ok(tool.and_then(|tool| credential_argument(call, &tool, settings)));
    }
    for effect in call.effects.iter().filter(|effect| !effect.tree) {
        if let Some(store) = sources::read_by(call, effect, settings)? {
            // What went into a request or a file is not what the result shows.
            let is_consumed = |sink: &hookrein_sdk::Effect| {
                matches!(sink.action, Action::Send | Action::Fetch) && call.sources_of(sink).contains(&effect)
            };
            if effect.action != Action::Opaque && !call.effects.iter().any(is_consumed) {
                return Ok(Some(store));
            }
        }
    }
    Ok(None)
}

/// The credential file that one of a tool's arguments names, in words.
pub fn credential_argument(call: &Call, tool: &mcp::Tool, settings: &Settings) -> Option<String> {
    let is_path =
        |name: &str| ["path", "file", "attach", "source", "src", "uri"].iter().any(|word| name.contains(word));
    let paths = tool.arguments.iter().filter(|argument| is_path(&argument.name) && !argument.value.contains('\n'));
    let mut paths = paths.map(|argument| argument.value.trim_start_matches("file://"));
    paths.find(|path| sources::is_credential_file(call, path, settings)).map(|path| sources::content_of(call, path))
}
