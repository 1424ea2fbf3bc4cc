//! Tracked files, staging, commits, and the push that would publish them.

use hookrein_sdk::history::{self, Filter};
use hookrein_sdk::{
    Action, Call, Effect, Kind, Outcome, Result, Target, TargetKind, TokenKind, Via, details, files, git, paths,
};

use super::values::{Sink, secret_in};
use super::{contents, origin_of, outbound, sources};
use crate::settings::Settings;
use crate::trail::Trail;
use crate::{describe, if_visible};

/// The secret that a write puts into a file which git tracks or would add.
pub fn in_tracked_file(call: &Call, write: &Effect, path: &str, settings: &Settings) -> Result<Option<String>> {
    match written(call, write, path, settings) {
        Ok(None) => Ok(None),
        // What goes into an ignored file need not be judged, however much it is.
        _ if !is_tracked(call, path, settings)? => Ok(None),
        secret => secret,
    }
}

/// The first secret that these effects of the proposed call stage or commit.
pub fn in_commit(call: &Call, effects: &[Effect], settings: &Settings) -> Result<Option<String>> {
    for send in effects.iter().filter(|effect| effect.action == Action::Send) {
        let (Some(via @ (Via::Stage | Via::Commit)), Some(folder)) = (send.via(), send.path()) else { continue };
        let secret = match recorded_by(call, send, settings)? {
            None if via == Via::Commit => staged(call, folder, settings)?,
            secret => secret,
        };
        if secret.is_some() {
            return Ok(secret);
        }
    }
    Ok(None)
}

/// A secret in the push itself, or one that this call or an earlier one committed.
pub fn in_push(call: &Call, push: &Effect, settings: &Settings) -> Result<Option<String>> {
    let earlier = call.effects.split(|effect| std::ptr::eq(effect, push)).next().unwrap_or_default();
    if push.path().is_none()
        && let Some(secret) = outbound::in_request(call, push, settings)?
    {
        return Ok(Some(secret));
    }
    in_commit(call, earlier, settings)?.map_or_else(|| unpushed(&call.root, settings), |secret| Ok(Some(secret)))
}

fn written(call: &Call, write: &Effect, path: &str, settings: &Settings) -> Result<Option<String>> {
    let is_new = |file: &str| !git::status_of(file).is_ok_and(|status| status.is_some_and(|status| status.clean));
    let test = |reader: &Call, source: &Effect| sources::read_from(reader, source, settings, &is_new);
    // What an unknown program makes of a secret that it is given, such as a log, seldom holds the secret.
    let is_derived = call
        .sources_of(write)
        .iter()
        .any(|source| matches!(source.action, Action::Opaque | Action::Execute | Action::Fetch | Action::Send));
    if !is_derived && let Some(found) = Trail::new(&test).shell_only().reaching(call, write)? {
        return Ok(Some(origin_of(found)));
    }
    let sink = Sink::File { is_test: contents::is_made_up(call.display_path(path)) };
    let data = write.data().unwrap_or_default();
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

/// The secret that a `git add` or a `git commit` of the proposed call records.
fn recorded_by(call: &Call, send: &Effect, settings: &Settings) -> Result<Option<String>> {
    let test = |reader: &Call, source: &Effect| read_for_git(reader, source, settings);
    match Trail::new(&test).shell_only().reaching(call, send)? {
        Some(found) => Ok(Some(origin_of(found))),
        None => in_message(send, settings),
    }
}

fn read_for_git(call: &Call, source: &Effect, settings: &Settings) -> Result<Option<String>> {
    match sources::read_from(call, source, settings, &|file| !is_shared_defaults(file))? {
        None => contents::key_read_by(call, source, settings),
        secret => Ok(secret),
    }
}

fn in_message(commit: &Effect, settings: &Settings) -> Result<Option<String>> {
    secret_in(commit.data().unwrap_or_default(), "", Sink::File { is_test: false }, settings)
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
    for path in staged {
        let target = Target { kind: TargetKind::Path, resolved: path, ..Target::default() };
        let read = Effect { action: Action::Read, target, certain: true, ..Effect::default() };
        if let Some(secret) = contents::key_read_by(call, &read, settings)? {
            return Ok(Some(secret));
        }
    }
    Ok(None)
}

/// A secret that the session has committed since its last push. One trail serves all of the commits.
fn unpushed(root: &str, settings: &Settings) -> Result<Option<String>> {
    let test = |reader: &Call, source: &Effect| read_for_git(reader, source, settings);
    let mut trail = Trail::new(&test).shell_only();
    let recorded =
        |secret: String, by: &str| Some(format!("{}, recorded earlier by {by},", secret.trim_end_matches(',')));
    let (mut is_committed, mut recorder, mut before) = (false, String::new(), None);
    for event in Filter::new().program("git").action(Action::Send).outcome(Outcome::Ok).iter() {
        let event = event?;
        if let Some(found) = trail.through_history(root, before, event.number)? {
            return Ok(recorded(origin_of(found), &recorder));
        }
        let (call, mut sources, mut is_pushed) = (event.call()?, Vec::new(), false);
        for send in call.effects.iter().rev().filter(|effect| effect.action == Action::Send) {
            is_pushed |= send.via() == Some(Via::Push);
            is_committed |= send.via() == Some(Via::Commit);
            if is_committed && !is_pushed {
                recorder = describe::call(&call);
                sources.extend(call.sources_of(send));
                if let Some(secret) = in_message(send, settings)? {
                    return Ok(recorded(secret, &recorder));
                }
            }
        }
        if let Some(found) = trail.through_call(&call, Some(&event), &sources)? {
            return Ok(recorded(origin_of(found), &recorder));
        }
        before = Some(event.number);
        if is_pushed {
            break;
        }
    }
    Ok(trail.through_history(root, before, 0)?.and_then(|found| recorded(origin_of(found), &recorder)))
}
