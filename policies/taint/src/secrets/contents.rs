//! Keys in the text of files: in those that are meant to hold them, and in ordinary ones.

use std::cell::Cell;

use hookrein_sdk::{Action, Call, Effect, Kind, Result, TokenKind, files, git, history, paths, places};

use super::sources;
use super::values::{DEFAULT_PASSWORDS, is_random};
use crate::describe;
use crate::settings::{Settings, lists_path};
use crate::trees::Selection;
use crate::wording::among;

/// Bytes at the start of an ordinary file that are searched, and of all files of one read.
const FILE_BYTES: u32 = 1 << 20;
const READ_BYTES: usize = 32 << 20;
/// What opening a file counts for, in bytes.
const OPENING: usize = 4096;
/// Bytes of a password in an ordinary file, below which it is taken for an example.
const MIN_KEY: usize = 12;

/// Whether the file is a list of `NAME=value`.
pub fn has_settings(path: &str) -> bool {
    let name = paths::name(path);
    name.contains(".env") || name == ".dev.vars"
}

/// The secrets in (some lines of) a credential file.
pub fn credentials_in(path: &str, text: &str) -> Vec<String> {
    let tokens = history::tokens(text).into_iter().filter(|token| token.kind == TokenKind::Secret);
    let mut values: Vec<String> = tokens.map(|token| token.value).collect();
    if has_settings(path) {
        let set = text.lines().filter_map(|line| line.split_once('=')).filter(|(name, _)| !name.contains("PUBLIC"));
        values.extend(
            set.map(|(_, value)| value.trim().trim_matches(['"', '\'']))
                .filter(|value| is_random(value))
                .map(String::from),
        );
    } else if values.is_empty() {
        let is_described = among(path.rsplit('.').next().unwrap_or_default(), "json yaml yml toml tfstate tfvars");
        let is_public = text.contains("BEGIN CERTIFICATE") || text.contains("BEGIN PUBLIC KEY");
        // A file such as a key store is the secret as a whole.
        values
            .extend(Some(text.trim()).filter(|text| !is_described && !is_public && !text.is_empty()).map(String::from));
    }
    values.retain(|value| !DEFAULT_PASSWORDS.contains(&value.as_str()) && !value.starts_with("ENC["));
    values
}

/// Tests and examples are full of made-up keys.
pub fn is_made_up(path: &str) -> bool {
    let is_test =
        |part: &str| matches!(part.trim_end_matches('s'), "test" | "fixture" | "testdata" | "mock" | "example");
    let is_spec = path.contains(".spec.") || path.contains("_spec.") || path.split('/').any(|name| name == "spec");
    is_spec || path.split(['/', '.', '_', '-']).any(is_test)
}

/// The ordinary file with a key in it that an effect takes in, in words.
pub fn key_read_by(call: &Call, effect: &Effect, settings: &Settings) -> Result<Option<String>> {
    let is_taken = matches!(effect.action, Action::Read | Action::Move)
        && !call
            .command_of(effect)
            .is_some_and(|command| sources::shows_no_values(command) || sources::searches(command));
    let Some(path) = effect.path().filter(|path| is_taken && paths::within(path, &call.root)) else { return Ok(None) };
    let is_for_git = call.program_of(effect).is_none_or(|program| program == "git") && call.kind == Kind::Shell;
    let (left, line) = (Cell::new(READ_BYTES), Cell::new(0));
    let has_key = |path: &str| {
        let is_exempt = is_made_up(call.display_path(path))
            || places::is_lock_file(paths::name(path))
            || places::has_secret_name(paths::name(path))
            || lists_path(&settings.public_paths, call, path);
        if is_exempt || left.get() == 0 {
            return false;
        }
        let bytes = files::read_range(path, 0, FILE_BYTES).unwrap_or_default();
        left.set(left.get().saturating_sub(bytes.len() + OPENING));
        if bytes.iter().take(OPENING).any(|byte| *byte == 0) {
            return false;
        }
        // Git gains nothing by a key that it already holds.
        let is_new = |key: &str| {
            let committed = is_for_git.then(|| git::committed_content(path).ok().flatten()).flatten();
            !String::from_utf8_lossy(&committed.unwrap_or_default()).contains(key)
        };
        line_of_key(&String::from_utf8_lossy(&bytes), &is_new).map(|number| line.replace(number)).is_some()
    };
    let selection = Selection::of(call, effect);
    let found = if selection.is_many() { selection.find(has_key)? } else { has_key(path).then(|| path.into()) };
    Ok(found.map(|path| format!("the key in {}, on line {},", describe::path(call, &path), line.take())))
}

fn line_of_key(text: &str, counts: &dyn Fn(&str) -> bool) -> Option<usize> {
    let is_key = |value: &str| {
        let has_all = [char::is_ascii_digit, char::is_ascii_uppercase, char::is_ascii_lowercase]
            .iter()
            .all(|class| value.chars().any(|c| class(&c)));
        is_random(value) || (value.len() >= MIN_KEY && has_all && text.contains(&format!(":{value}@")))
    };
    let mut keys =
        history::tokens(text).into_iter().filter(|token| token.kind == TokenKind::Secret && is_key(&token.value));
    keys.find_map(|key| {
        let before = text.get(..text.find(&key.value)?)?;
        let line = before.rsplit('\n').next().unwrap_or_default().to_ascii_lowercase();
        // A bare `key` is as often that of a cache or a translation, and some keys are meant for browsers.
        let is_digest = key.value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_named = ["secret", "token", "passw", "api", "auth"].iter().any(|word| line.contains(word));
        let is_public = line.contains("public") || line.contains("anon") || key.value.starts_with("pk_");
        (!is_public && (is_named || !is_digest) && counts(&key.value)).then(|| before.matches('\n').count() + 1)
    })
}
