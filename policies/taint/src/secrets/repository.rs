//! Tracked files, staging, commits, and the push that would publish them.

use hookrein_sdk::history::{self, Filter};
use hookrein_sdk::{Action, Call, Effect, Judgement, Kind, Outcome, Result, TokenKind, details, files, git, paths};

use super::values::{Sink, secret_in};
use super::{COMMITTED, chain, leaving, sources};
use crate::settings::Settings;
use crate::trail::Trail;
use crate::{describe, if_visible};

/// How many git calls since the last push are searched for a secret that they recorded.
const UNPUSHED: u32 = 64;

pub fn check(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
    let mut recorded = None;
    for effect in &call.effects {
        match (effect.action, effect.attributes.get("via"), effect.path()) {
            (Action::Create | Action::Modify, _, Some(path)) if paths::within(path, &call.root) => {
                if let Some(secret) = written(call, effect, path, settings)?
                    && is_tracked(call, path, settings)?
                {
                    committed(judgement, &secret, call.display_path(path), "which git tracks or would add");
                }
            }
            (Action::Send, Some(via @ ("stage" | "commit")), Some(path)) => {
                let secret = match recorded_by(call, None, effect, settings)? {
                    None if via == "commit" => staged(call, path, settings)?,
                    secret => secret,
                };
                if let Some(secret) = secret.filter(|_| recorded.is_none()) {
                    committed(judgement, &secret, "the repository", "where it would stay in the history");
                    recorded = Some(secret);
                }
            }
            (Action::Send, Some("push"), _)
                if !effect.target.host.as_deref().is_some_and(|host| settings.trusts_host(host)) =>
            {
                if let Some(secret) = recorded.clone().map_or_else(|| unpushed(settings), |secret| Ok(Some(secret)))? {
                    leaving(judgement, &secret, &describe::place(call, effect));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn committed(judgement: &mut Judgement, secret: &str, place: &str, why: &str) {
    let advice = "Keep the secret in an ignored file or the environment, and refer to it by name.";
    judgement.add(COMMITTED.finding(place, format!("This would put {secret} into {place}, {why}. {advice}")));
}

fn written(call: &Call, write: &Effect, path: &str, settings: &Settings) -> Result<Option<String>> {
    let is_new = |file: &str| !git::status_of(file).is_ok_and(|status| status.is_some_and(|status| status.clean));
    let test = |reader: &Call, source: &Effect| sources::read_from(reader, source, settings, &is_new);
    // What an unknown program makes of a secret that it is given, such as a log, seldom holds the secret.
    let is_derived = call
        .sources_of(write)
        .iter()
        .any(|source| matches!(source.action, Action::Opaque | Action::Execute | Action::Fetch | Action::Send));
    if !is_derived && let Some(found) = Trail::new(&test).shell_only().reaching(call, None, write)? {
        return Ok(Some(chain(found)));
    }
    let is_test = call.display_path(path).split(['/', '.', '_', '-']).any(|part| {
        matches!(part.trim_end_matches('s'), "test" | "spec" | "fixture" | "testdata" | "mock" | "example")
    });
    let sink = Sink::File { is_test };
    let data = write.attributes.get("data").unwrap_or_default();
    let secret = secret_in(data, "", sink, settings)?;
    // The effect carries only the start of a long text, and does not say what the file held before.
    if call.kind == Kind::Shell || (secret.is_none() && !data.ends_with('…')) {
        return Ok(secret);
    }
    let Some(change) = details::changes().into_iter().find(|change| change.path == path) else { return Ok(secret) };
    let (old, new): (String, String) =
        change.replacements.iter().map(|(old, new)| ([old, "\n"].concat(), [new, "\n"].concat())).unzip();
    let new = if new.is_empty() { change.after.text().unwrap_or(data) } else { &new };
    secret_in(new, change.before.text().unwrap_or(&old), sink, settings)
}

fn is_tracked(call: &Call, path: &str, settings: &Settings) -> Result<bool> {
    let is_store = sources::is_credential_file(call, path, settings);
    Ok(match if_visible(git::status_of(path))? {
        Some(Some(status)) => status.clean || status.dirty || (!status.ignored && !is_store),
        Some(None) => false,
        None => !is_store,
    })
}

/// The secret that a `git add` or a `git commit` records.
fn recorded_by(call: &Call, number: Option<u32>, send: &Effect, settings: &Settings) -> Result<Option<String>> {
    let test = |reader: &Call, source: &Effect| {
        sources::read_from(reader, source, settings, &|file| !is_shared_defaults(file))
    };
    match Trail::new(&test).shell_only().reaching(call, number, send)? {
        Some(found) => Ok(Some(chain(found))),
        None => secret_in(send.attributes.get("data").unwrap_or_default(), "", Sink::File { is_test: false }, settings),
    }
}

/// Many projects commit a file such as `.env.development`, with settings that are no secrets.
fn is_shared_defaults(path: &str) -> bool {
    let is_tracked =
        || git::status_of(path).is_ok_and(|status| status.is_some_and(|status| status.clean || status.dirty));
    let sets_a_secret = |line: &str| {
        let (name, value) = line.split_once('=').unwrap_or_default();
        sources::is_secret_variable(name.trim()) && value.contains(char::is_alphanumeric)
    };
    let is_harmless = |text: String| {
        !text.lines().any(sets_a_secret) && history::tokens(&text).iter().all(|token| token.kind != TokenKind::Secret)
    };
    paths::name(path).contains(".env") && is_tracked() && files::read_text(path).is_ok_and(is_harmless)
}

fn staged(call: &Call, folder: &str, settings: &Settings) -> Result<Option<String>> {
    let staged = if_visible(git::staged_paths(folder))?.unwrap_or_default();
    // Taking the file out of the repository is staged too, and is the remedy.
    for path in staged.iter().filter(|path| sources::is_credential_file(call, path, settings)) {
        if !is_shared_defaults(path)
            && if_visible(git::status_of(path))?
                .flatten()
                .is_some_and(|status| status.dirty && !status.ignored && !status.untracked)
        {
            return Ok(Some(sources::content_of(call, path)));
        }
    }
    Ok(None)
}

fn unpushed(settings: &Settings) -> Result<Option<String>> {
    let mut is_committed = false;
    for event in Filter::new().program("git").action(Action::Send).outcome(Outcome::Ok).events(UNPUSHED)? {
        let call = event.call()?;
        for send in call.effects.iter().rev().filter(|effect| effect.action == Action::Send) {
            match send.attributes.get("via") {
                Some("push") => return Ok(None),
                via => is_committed |= via == Some("commit"),
            }
            if is_committed && let Some(secret) = recorded_by(&call, Some(event.number), send, settings)? {
                return Ok(Some(format!(
                    "{}, recorded earlier by {},",
                    secret.trim_end_matches(','),
                    describe::call(&call)
                )));
            }
        }
    }
    Ok(None)
}
