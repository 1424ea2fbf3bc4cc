//! Requests, uploads, remote copies and MCP calls.

use hookrein_sdk::{Action, Call, Effect, Judgement, Result, TargetKind};

use super::values::{Sink, credential_argument, secret_in};
use super::{chain, leaving, sources};
use crate::language::Deeds;
use crate::mcp::{self, Tool};
use crate::settings::{Settings, lists_tool};
use crate::trail::Trail;
use crate::{describe, hosts};

pub fn check(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
    for sink in call.effects.iter().filter(|effect| leaves(effect, settings) && !is_deposit(call, effect)) {
        let host = sink.target.host.as_deref().unwrap_or_default();
        let test = |reader: &Call, source: &Effect| {
            if stays_there(reader, source, host) || authenticates(call, source, sink) {
                Ok(None)
            } else {
                secret_at(reader, source, Sink::Host(host), settings)
            }
        };
        let secret = match Trail::new(&test).reaching(call, None, sink)? {
            Some(found) => Some(chain(found)),
            None => secret_in(&literal_text(sink), "", Sink::Host(host), settings)?,
        };
        if let Some(secret) = secret {
            leaving(judgement, &secret, &destination(call, sink, settings)?);
        }
    }
    Ok(())
}

pub fn check_tool(call: &Call, tool: &Tool, settings: &Settings, judgement: &mut Judgement) -> Result {
    if lists_tool(&settings.trusted_tools, call) {
        return Ok(());
    }
    let (server, name) = mcp::name(call);
    let file = credential_argument(call, tool, settings);
    let secret = if file.is_some() && tool.deeds.meets(Deeds::SEND) && !name.contains("write") {
        file
    } else {
        let text: String = tool.arguments.iter().flat_map(|argument| [&argument.value, "\n"]).collect();
        secret_in(&text, "", Sink::Server(server), settings)?
    };
    if let Some(secret) = secret {
        leaving(judgement, &secret, &format!("{server}/{name}"));
    }
    Ok(())
}

/// Where a request goes, in words. A secret may be spelled as a subdomain, so then only the site is shown.
pub fn destination(call: &Call, sink: &Effect, settings: &Settings) -> Result<String> {
    let Some(host) = sink.target.host.as_deref() else { return Ok(describe::place(call, sink)) };
    let written = &sink.target.written;
    let spelled = written.to_ascii_lowercase().find(host).and_then(|at| written.get(at..at + host.len()));
    let holds_secret = secret_in(spelled.unwrap_or(host), "", Sink::Host(host), settings)?.is_some();
    Ok(describe::short(if holds_secret { hosts::site_of(host) } else { host }))
}

/// The secret that an effect reads, or writes as literal text.
pub fn secret_at(call: &Call, effect: &Effect, sink: Sink, settings: &Settings) -> Result<Option<String>> {
    match (effect.action, effect.attributes.get("data")) {
        (Action::Create | Action::Modify, Some(data)) => secret_in(data, "", sink, settings),
        _ => sources::read_by(call, effect, settings),
    }
}

fn leaves(effect: &Effect, settings: &Settings) -> bool {
    let is_outbound = match effect.action {
        Action::Send | Action::Fetch => effect.target.kind != TargetKind::Path,
        Action::Create | Action::Modify => effect.target.kind == TargetKind::RemotePath,
        _ => false,
    };
    is_outbound && !effect.target.host.as_deref().is_some_and(|host| settings.trusts_host(host))
}

/// What the request says, without the `user:password@` that authenticates it.
fn literal_text(sink: &Effect) -> String {
    let address = sink.target.written.split_once("://").map_or(sink.target.written.as_str(), |(_, rest)| rest);
    let authority = address.split('/').next().unwrap_or_default();
    let address = address.get(authority.rfind('@').map_or(0, |at| at + 1)..).unwrap_or_default();
    sink.attributes.all("data").flat_map(|data| [data, "\n"]).chain([address]).collect()
}

/// It is read on the machine where it is written.
fn stays_there(call: &Call, source: &Effect, host: &str) -> bool {
    let runs_on = call.command_of(source).and_then(|command| command.attributes.get("host"));
    (source.target.kind == TargetKind::RemotePath && source.target.host.as_deref() == Some(host))
        || (source.action == Action::ReadEnv && runs_on == Some(host))
}

/// `gh secret set` and the like hand a secret to the project's own store for them.
fn is_deposit(call: &Call, sink: &Effect) -> bool {
    let command = call.command_of(sink).filter(|_| sink.target.host.is_none() && sink.target.kind != TargetKind::Url);
    command.is_some_and(|command| {
        command.args().take(2).any(|word| matches!(word, "secret" | "secrets" | "secretsmanager"))
            && !command.args().any(|word| word.starts_with("-R") || word.starts_with("--repo"))
    })
}

/// Whether a variable is used only to log in.
fn authenticates(call: &Call, source: &Effect, sink: &Effect) -> bool {
    let (Action::ReadEnv, Some(command)) = (source.action, call.command_of(sink)) else { return false };
    let name = source.target.resolved.as_str();
    let is_grant = sink.target.written.ends_with("/token") && command.args().any(|word| word.contains("grant_type="));
    let is_login = |(option, word): (&String, &str)| {
        let option = if word.starts_with("--") { word.split('=').next().unwrap_or_default() } else { option };
        let after_user =
            word.split_once("://").and_then(|(_, rest)| rest.split_once('@').filter(|(user, _)| !user.contains('/')));
        matches!(option, "--token" | "--password" | "--api-key" | "--auth" | "--otp")
            || (matches!(option, "-p" | "-t") && sink.attributes.get("via") == Some("publish"))
            || after_user.is_some_and(|(_, place)| !place.contains(name))
            || is_grant
    };
    let mut uses = command.argv.iter().zip(command.args()).filter(|(_, word)| word.contains(name)).peekable();
    (uses.peek().is_some() && uses.all(is_login)) || goes_to_its_issuer(source, sink)
}

/// Some services take their key in the URL: `$ACME_KEY` in a request to `api.acme.com`.
fn goes_to_its_issuer(source: &Effect, sink: &Effect) -> bool {
    let Some(host) = &sink.target.host else { return false };
    let owner = hosts::site_of(host).split('.').next().unwrap_or_default();
    let owner = ["apis", "api", "hq"].iter().find_map(|ending| owner.strip_suffix(ending)).unwrap_or(owner);
    let issuer = mcp::words_of(&source.target.resolved);
    let is_generic = matches!(owner, "api" | "key" | "token" | "secret" | "access" | "auth" | "my" | "app");
    !is_generic
        && issuer.first().is_some_and(|issuer| issuer == owner)
        && sink.target.written.contains(&source.target.resolved)
}
