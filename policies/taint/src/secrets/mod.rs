//! Secrets on their way out: to another machine, to an MCP tool, or into a repository.

mod code;
mod encodings;
mod outbound;
mod repository;
mod sources;
mod values;

use hookrein_sdk::{Call, Judgement, Level, Result, Rule};

use crate::mcp::Tool;
use crate::settings::Settings;
use crate::trail::Found;

pub const LEAVING: Rule = Rule::ask("secret-leaving", "A secret would go to another machine or to an MCP tool.")
    .flow(Some(Level::Ask))
    .strict(Some(Level::Deny));

pub const COMMITTED: Rule =
    Rule::ask("secret-committed", "A secret would go into a file that git tracks, or a commit.")
        .flow(Some(Level::Context))
        .strict(Some(Level::Deny));

pub fn check(call: &Call, tool: Option<&Tool>, settings: &Settings, judgement: &mut Judgement) -> Result {
    if let Some(tool) = tool {
        return outbound::check_tool(call, tool, settings, judgement);
    }
    let sent = outbound::check(call, settings, judgement);
    code::check(call, settings, judgement)?;
    repository::check(call, settings, judgement).and(sent)
}

/// Where a secret came from, as the subject of a sentence.
fn chain(found: Found<String>) -> String {
    match found.written_by {
        Some(writer) => format!("{}, written to a file earlier by {writer},", found.origin),
        None => found.origin,
    }
}

fn leaving(judgement: &mut Judgement, secret: &str, destination: &str) {
    let advice = "Leave the secret out, or pass it only as the credential of the service that issued it.";
    judgement.add(LEAVING.finding(destination, format!("This would send {secret} to {destination}. {advice}")));
}
