//! Finds secrets in literal text, by asking the history where each unusual word in it was seen.

use std::collections::BTreeSet;

use hookrein_sdk::history::{self, Filter, Hit};
use hookrein_sdk::{Action, Call, Kind, Result, TokenKind, names};

use super::{encodings, issuers, sources};
use crate::injection::normalise;
use crate::settings::Settings;
use crate::{describe, hosts, mcp, too_large, wording};

/// How many different words of one text are looked up.
const MAX_WORDS: usize = 100_000;
/// How many of the first places in which a word stands are read, and how many of the last.
const HITS: u32 = 24;
/// Bytes of a password that are traced.
const PASSWORD: std::ops::RangeInclusive<usize> = 6..=128;

/// Bytes on each side of a value in a prompt in which a word for a key counts.
const KEY_WORD_REACH: usize = 48;

/// Development setups come with these, so they are nobody's secret.
pub const DEFAULT_PASSWORDS: &[&str] =
    &["postgres", "postgresql", "mariadb", "mongodb", "minioadmin", "rabbitmq", "docker"];

/// Where a text is going, which decides what does not count.
#[derive(Clone, Copy, PartialEq)]
pub enum Sink<'a> {
    /// What a site handed out may go back to it.
    Site(&'a str),
    /// And so for an MCP server.
    Server(&'a str),
    /// Tests are full of made-up keys, so only those from a real store count there.
    File { is_test: bool },
}

/// The first secret in a text that is not in `old` too, in words.
pub fn secret_in(text: &str, old: &str, sink: Sink, settings: &Settings) -> Result<Option<String>> {
    // A plain key is looked for first, so that no amount of other text keeps it from being found.
    let tokens = history::tokens(text);
    let keys = tokens.iter().filter(|token| token.kind == TokenKind::Secret).map(|token| token.value.as_str());
    let keys: BTreeSet<&str> = keys.collect();
    if let Some(secret) = secret_among(&keys, old, sink, settings)? {
        return Ok(Some(secret));
    }
    let decoded = encodings::decoded_layers(text);
    let hidden = history::tokens(&decoded);
    let opaque = tokens.iter().chain(&hidden);
    let opaque = opaque.filter(|token| matches!(token.kind, TokenKind::Secret | TokenKind::Identifier));
    let mut words: BTreeSet<&str> = opaque.map(|token| token.value.as_str()).collect();
    let values = [text, &decoded].into_iter().flat_map(|text| text.split_ascii_whitespace());
    let values = values.filter(|value| value.len() >= *PASSWORD.start());
    for value in values.flat_map(|value| value.split(['"', '\'', '`', '=', '&', ',', ';'])) {
        let parts = value.split([':', '/', '?', '@', '.', '(', ')', '<', '>']);
        words.extend(parts.chain([value]).filter(|word| could_be_password(word, sink)));
    }
    // A key may be joined to other words by a dash.
    let pieces: Vec<&str> =
        words.iter().flat_map(|word| word.split(['-', '_'])).filter(|piece| piece.len() >= 16).collect();
    words.extend(pieces);
    words.retain(|word| !keys.contains(word));
    secret_among(&words, old, sink, settings)
}

fn secret_among(words: &BTreeSet<&str>, old: &str, sink: Sink, settings: &Settings) -> Result<Option<String>> {
    let mut unseen = None;
    for word in words.iter().take(MAX_WORDS).filter(|word| !DEFAULT_PASSWORDS.contains(word)) {
        let hits = sightings(word)?;
        let has_form = has_form(word);
        if (hits.is_empty() && !has_form) || old.contains(word) {
            continue;
        }
        if hits.iter().all(|hit| hit.event.kind == Kind::Prompt) && has_form && sink != (Sink::File { is_test: true }) {
            unseen = Some("a value that has the form of an access key".to_owned());
        }
        if hits.first().is_some_and(|hit| is_pasted(hit, word, has_form)) && !is_meant_for(sink)? {
            return Ok(Some("a key from a prompt".into()));
        }
        // The first sighting tells where it came from; later ones may only be echoes.
        for hit in hits.iter().filter(|hit| hit.event.kind != Kind::Prompt) {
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

/// Where a word stands, oldest first. However often it is echoed, its first sightings are among them.
fn sightings(word: &str) -> Result<Vec<Hit>> {
    let mut hits = Filter::new().find_token(word, HITS)?;
    if hits.len() == HITS as usize {
        hits.extend(Filter::new().oldest_first().find_token(word, HITS)?);
    }
    hits.sort_by_key(|hit| hit.event.number);
    Ok(hits)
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

/// Whether it has a long run of letters and digits that changes between them more often than a name does.
pub fn is_random(value: &str) -> bool {
    let is_random_run = |run: &[u8]| {
        let changes = |pair: &&[u8]| match pair {
            [a, b] => a.is_ascii_digit() != b.is_ascii_digit() || (a.is_ascii_lowercase() && b.is_ascii_uppercase()),
            _ => false,
        };
        run.len() >= 16 && run.iter().any(u8::is_ascii_digit) && run.windows(2).filter(changes).count() * 4 >= run.len()
    };
    !value.contains("://") && value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(is_random_run)
}

/// Whether the person gave it as a key: by its form, under such a name, or near a word for one.
fn is_pasted(hit: &Hit, word: &str, has_form: bool) -> bool {
    if hit.event.kind != Kind::Prompt {
        return false;
    }
    let (before, after) =
        (hit.before.rsplit('\n').next().unwrap_or_default(), hit.after.split('\n').next().unwrap_or_default());
    let is_named = history::tokens(&[before, &hit.matched, after].concat())
        .iter()
        .any(|token| token.kind == TokenKind::Secret && token.value == word);
    let lead = hit.before.get(hit.before.floor_char_boundary(hit.before.len().saturating_sub(KEY_WORD_REACH))..);
    let near = normalise(
        &[lead.unwrap_or_default(), " ", after.get(..after.floor_char_boundary(KEY_WORD_REACH)).unwrap_or_default()]
            .concat(),
    );
    let is_public =
        near.contains("public") || near.contains("publishable") || word.starts_with("pk_") || word.starts_with("AAAA");
    let is_commit = word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_called_key =
        is_random(word) && !is_commit && !before.ends_with('/') && wording::has_stem(wording::KEYS, &near);
    has_form || (!is_public && (is_named || is_called_key))
}

/// A key is pasted to be used with some service: one that issues keys, or one that a prompt names.
fn is_meant_for(sink: Sink) -> Result<bool> {
    let (Sink::Site(name) | Sink::Server(name)) = sink else { return Ok(false) };
    let label = name.split('.').next().unwrap_or_default();
    let is_issuer = issuers::is_site(name) && (!hosts::is_shared(name) || name == "googleapis.com");
    // A forge's server is named in many prompts, and what goes there is published.
    let is_public = hosts::is_shared(name) || label.starts_with("git");
    Ok(is_issuer || (!is_public && !Filter::new().kind(Kind::Prompt).find_text(label, 1)?.is_empty()))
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
    let label = names::words(line_before);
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
    let mut contacted = call.effects.iter().filter_map(|effect| effect.site());
    let is_project_text = matches!(call.kind, Kind::Read | Kind::Search | Kind::Edit | Kind::Write)
        || call.effects_of(Action::Read).next().is_some()
        || call.commands_of("git").next().is_some();
    let is_harmless = hit.event.input()?.contains(word)
        || match sink {
            Sink::Site(site) => contacted.any(|issuer| issuer == site),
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
