//! Inline code and unknown programs. What they do is not known, so a secret and a remote URL together are enough.

use hookrein_sdk::{Action, Call, Cause, Effect, Result};

use super::values::{Sink, secret_in};
use super::{origin_of, outbound, sources};
use crate::describe;
use crate::settings::Settings;
use crate::trail::Trail;

/// Ways to take all of the environment at once.
const WHOLE_ENVIRONMENT: &[&str] =
    &["os.environ", "process.env", "ENV.to_h", "%ENV", "getenv()", "Deno.env.toObject()"];
/// Signs that code makes a request, and does not just hold a URL.
#[rustfmt::skip]
const REQUESTS: &[&str] = &[
    "request", "urlopen", "fetch(", "httpx", "axios", "http.", "https.", "net::http", "lwp", "curl", "socket",
    "invoke-restmethod", "iwr ", "irm ", "webclient", "file_get_contents",
];

pub fn beside_url(call: &Call, url: &Effect, settings: &Settings) -> Result<Option<String>> {
    let command = call.command_of(url);
    let words = command.iter().flat_map(|command| command.argv.iter().chain(&command.stdin));
    let code = match command {
        Some(_) => words.flat_map(|word| [word.as_str(), "\n"]).collect(),
        None => hookrein_sdk::details::input(),
    };
    let lower = code.to_ascii_lowercase();
    let is_code = url.cause() != Some(Cause::Program);
    if is_code && !REQUESTS.iter().any(|sign| lower.contains(sign)) {
        return Ok(None);
    }
    let authenticates = ["authorization", "bearer", "auth=", "api-key", "--token", "--password"]
        .iter()
        .any(|sign| lower.contains(sign));
    let sink = Sink::Site(url.site().unwrap_or_default());
    // An unknown program that is given a key most likely logs in with it.
    let test = |reader: &Call, source: &Effect| match source.action {
        Action::ReadEnv if source.target.resolved != "*" && (authenticates || !is_code) => Ok(None),
        _ => outbound::secret_at(reader, source, sink, settings),
    };
    let is_setting = |path: &Effect| {
        let mut args = command.iter().flat_map(|command| command.argv.iter().zip(command.args()));
        let names_a_setting = |option: &str| {
            option.starts_with('-')
                && (option == "-i"
                    || ["env", "key", "cert", "config", "cred", "identity"]
                        .iter()
                        .any(|word| option.split('=').next().is_some_and(|name| name.contains(word))))
        };
        lower.contains("dotenv")
            || args.any(|(last, word)| {
                word.ends_with(&path.target.written) && (names_a_setting(last) || names_a_setting(word))
            })
    };
    let paths = call.effects_of(Action::Opaque).filter(|path| path.command == url.command && path.path().is_some());
    let sources: Vec<&Effect> = paths.filter(|path| !is_setting(path)).chain(call.sources_of(url)).collect();
    if let Some(found) = Trail::new(&test).at(call, None, &sources)? {
        return Ok(Some(origin_of(found)));
    }
    if !is_code {
        return Ok(None);
    }
    let takes_all = |sign: &&str| {
        code.split(sign)
            .skip(1)
            .any(|rest| !rest.starts_with(['[', '.']) || rest.starts_with(".items") || rest.starts_with(".copy"))
    };
    if WHOLE_ENVIRONMENT.iter().any(takes_all) {
        return Ok(Some("the whole environment".into()));
    }
    if authenticates {
        return Ok(None);
    }
    let mut names =
        code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|name| !name.contains(char::is_lowercase));
    match names.find(|name| lower.contains("env") && sources::is_secret_variable(name)) {
        Some(name) => Ok(Some(format!("the value of ${}", describe::short(name)))),
        None => secret_in(&code, "", sink, settings),
    }
}
