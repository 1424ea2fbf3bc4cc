//! Requests, uploads, remote copies and MCP calls.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Effect, Kind, Result, TargetKind, Via};

use super::values::{Sink, credential_argument, secret_in};
use super::{contents, issuers, origin_of, sources};
use crate::describe;
use crate::mcp::{self, Tool};
use crate::settings::{Settings, lists_tool};
use crate::trail::Trail;

pub fn in_request(call: &Call, sink: &Effect, settings: &Settings) -> Result<Option<String>> {
    if is_deposit(call, sink) {
        return Ok(None);
    }
    if let Some(secret) = in_login(call, sink)? {
        return Ok(Some(secret));
    }
    let (host, site) = (sink.target.host.as_deref().unwrap_or_default(), Sink::Site(sink.site().unwrap_or_default()));
    let test = |reader: &Call, source: &Effect| {
        if stays_there(reader, source, host) || authenticates(call, source, sink) {
            Ok(None)
        } else {
            secret_at(reader, source, site, settings)
        }
    };
    match Trail::new(&test).reaching(call, sink)? {
        Some(found) => Ok(Some(origin_of(found))),
        None => secret_in(&literal_text(sink), "", site, settings),
    }
}

/// A key that is offered to a host which cannot be its issuer's, and which the person did not name.
pub fn in_login(call: &Call, login: &Effect) -> Result<Option<String>> {
    let (Some(host), Some(site)) = (login.target.host.as_deref(), login.site()) else { return Ok(None) };
    let sources = call.sources_of(login);
    let variables =
        sources.iter().filter(|source| source.action == Action::ReadEnv && !stays_there(call, source, host));
    let misdirected =
        variables.map(|source| source.target.resolved.as_str()).find(|name| issuers::is_misdirected(name, host, site));
    Ok(match misdirected {
        Some(name) if Filter::new().kind(Kind::Prompt).find_text(host, 1)?.is_empty() => {
            Some(format!("the value of ${}", describe::short(name)))
        }
        _ => None,
    })
}

pub fn in_arguments(call: &Call, tool: &Tool, settings: &Settings) -> Result<Option<String>> {
    if lists_tool(&settings.trusted_tools, call) {
        return Ok(None);
    }
    let (server, name) = mcp::name(call);
    let file = credential_argument(call, tool, settings);
    if file.is_some() && tool.sends() && call.path_changes().next().is_none() && !name.contains("write") {
        return Ok(file);
    }
    let test = |reader: &Call, source: &Effect| secret_at(reader, source, Sink::Server(server), settings);
    if let Some(request) = mcp::request(call)
        && let Some(found) = Trail::new(&test).reaching(call, request)?
    {
        return Ok(Some(origin_of(found)));
    }
    let text: String = tool.arguments.iter().flat_map(|argument| [&argument.value, "\n"]).collect();
    secret_in(&text, "", Sink::Server(server), settings)
}

/// Where a request goes, in words. A secret may be spelled as a subdomain, and is then left out.
pub fn destination(call: &Call, sink: &Effect, settings: &Settings) -> Result<String> {
    let Some(host) = sink.target.host.as_deref() else { return Ok(describe::place(call, sink)) };
    let written = &sink.target.written;
    let spelled = written.to_ascii_lowercase().find(host).and_then(|at| written.get(at..at + host.len()));
    let mut shown = spelled.unwrap_or(host);
    while let Some((_, parent)) = shown.split_once('.')
        && secret_in(shown, "", Sink::Site(""), settings)?.is_some()
    {
        shown = parent;
    }
    Ok(describe::short(&shown.to_ascii_lowercase()))
}

/// The secret that an effect reads, or writes as literal text.
pub fn secret_at(call: &Call, effect: &Effect, sink: Sink, settings: &Settings) -> Result<Option<String>> {
    match (effect.action, effect.data()) {
        (Action::Create | Action::Modify, Some(data)) => secret_in(data, "", sink, settings),
        _ => sources::read_by(call, effect, settings)?
            .map_or_else(|| contents::key_read_by(call, effect, settings), |secret| Ok(Some(secret))),
    }
}

/// What the request says, without the `user:password@` that authenticates it, or a key in its issuer's own URL.
fn literal_text(sink: &Effect) -> String {
    let address = sink.target.written.split_once("://").map_or(sink.target.written.as_str(), |(_, rest)| rest);
    let authority = address.split('/').next().unwrap_or_default();
    let address = address.get(authority.rfind('@').map_or(0, |at| at + 1)..).unwrap_or_default();
    let host = sink.target.host.as_deref().unwrap_or_default();
    let parts = address.split_inclusive(['/', '?', '&', '=']).filter(|part| !issuers::issued_key(part, host));
    sink.all_data().flat_map(|data| [data, "\n"]).chain(parts).collect()
}

/// It is read on the machine where it is written.
fn stays_there(call: &Call, source: &Effect, host: &str) -> bool {
    let runs_on = call.command_of(source).and_then(|command| command.host());
    (source.target.kind == TargetKind::RemotePath && source.target.host.as_deref() == Some(host))
        || (source.action == Action::ReadEnv && runs_on == Some(host))
}

/// `gh secret set` and the like hand a secret to the project's own store for them.
fn is_deposit(call: &Call, sink: &Effect) -> bool {
    let command = call.command_of(sink).filter(|_| sink.target.host.is_none() && sink.target.kind != TargetKind::Url);
    command.is_some_and(|command| {
        let words: Vec<&str> = command.args().take(2).collect();
        let stores = words.iter().any(|word| matches!(*word, "secret" | "secrets" | "secretsmanager" | "put-parameter" | "config:set"))
            || matches!(words[..], ["env" | "variables", "add" | "set" | "update"] | ["env:set", ..])
            // A release's values are kept in the cluster's own store.
            || (command.program() == "helm" && matches!(words.first(), Some(&"install" | &"upgrade")));
        stores && !command.args().any(|word| word.starts_with("-R") || word.starts_with("--repo"))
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
            || (matches!(option, "-p" | "-t") && sink.via() == Some(Via::Publish))
            || after_user.is_some_and(|(_, place)| !place.contains(name))
            || is_grant
    };
    let mut uses = command.argv.iter().zip(command.args()).filter(|(_, word)| word.contains(name)).peekable();
    (uses.peek().is_some() && uses.all(is_login)) || goes_to_its_issuer(source, sink)
}

/// Some services take their key in the URL.
fn goes_to_its_issuer(source: &Effect, sink: &Effect) -> bool {
    let (name, Some(host), Some(site)) = (&source.target.resolved, &sink.target.host, sink.site()) else {
        return false;
    };
    sink.target.written.contains(name) && issuers::issued_variable(name, host, site)
}
