//! The effects of an MCP call, worked out from the tool's name and its input.
//!
//! A hook is told nothing else about a tool. So each kind of argument goes to the reader that the same thing has on a
//! command line, and a call is judged alike whichever way it comes.

mod commands;
mod data;
mod files;
#[cfg(test)]
mod tests;
mod tool;

use self::tool::Tool;
use super::intent::Intent;
use crate::model::{Edit, Effect, Environment, Request};
use crate::shell::Analysis;

/// `send` is the request to the server itself. It stands before all but the files that it takes along.
pub(super) fn analyse(request: &Request, name: (&str, &str), mut send: Effect, environment: &Environment) -> Analysis {
    let (cwd, mut tool) = (&request.cwd, Tool::new(name, &request.input));
    // A client's own tool for one of its services is known better by the client.
    if !request.tool.starts_with("mcp__") {
        tool.purpose.mark(&mut send);
        return Analysis { effects: vec![send], ..Analysis::default() };
    }
    let mut analysis = Analysis { effects: files::attached(&tool, cwd, environment), ..Analysis::default() };
    send.sources.extend(0..analysis.effects.len() as u32);
    let own = if tool.is_dry_run() { Analysis::default() } else { own_effects(&mut tool, cwd, environment) };
    tool.purpose.mark(&mut send);
    analysis.effects.push(send);
    let earlier = analysis.effects.len() as u32;
    for mut effect in own.effects {
        effect.sources.iter_mut().for_each(|source| *source += earlier);
        analysis.effects.push(effect);
    }
    Analysis { commands: own.commands, ..analysis }
}

/// What the tool would write to local files.
pub(super) fn edits(request: &Request, name: (&str, &str), environment: &Environment) -> Vec<Edit> {
    let tool = Tool::new(name, &request.input);
    if tool.is_dry_run() { Vec::new() } else { files::edits(&tool, &request.cwd, environment) }
}

/// The first reader that knows the input decides. SQL also says what the call is for, better than the name does.
fn own_effects(tool: &mut Tool, cwd: &str, environment: &Environment) -> Analysis {
    let only = |effects| Analysis { effects, ..Analysis::default() };
    if let Some(analysis) = commands::analyse(tool, cwd, environment) {
        return analysis;
    }
    if let Some((effects, intent)) = data::of_sql(tool, environment) {
        tool.purpose.intent = intent;
        return only(effects);
    }
    if let Some(effects) = commands::of_http_request(tool, cwd, environment) {
        return only(effects);
    }
    match files::effects(tool, cwd, environment) {
        Some(effects) => only(effects),
        None if tool.purpose.intent == Intent::Destroy => only(data::destroyed(tool, environment)),
        None => only(data::overwritten(tool, environment).into_iter().collect()),
    }
}
