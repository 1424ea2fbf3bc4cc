//! The purpose of a request that a command sends to a service: `gh pr comment`, `aws s3api put-bucket-acl`.

use super::intent::{Intent, Purpose};
use crate::base::names;
use crate::model::{Action, Command, TargetKind, attribute};
use crate::shell::Analysis;

/// How many leading operands can be part of a subcommand.
const SUBCOMMAND_WORDS: usize = 3;

pub(super) fn mark_purposes(analysis: &mut Analysis) {
    for effect in &mut analysis.effects {
        let is_request =
            effect.action == Action::Send && matches!(effect.target.kind, TargetKind::Service | TargetKind::Resource);
        let is_unknown =
            effect.target.kind == TargetKind::None && effect.attribute(attribute::CAUSE) == Some("program");
        let command = effect.command.filter(|_| is_request || is_unknown);
        let Some(command) = command.and_then(|index| analysis.commands.get(index as usize)) else { continue };
        // An unknown program may be the client of a service too. That is worth saying only where much is at stake.
        let purpose = purpose_of(command);
        if is_request || (purpose.intent >= Intent::Grant && !purpose.verb.is_empty()) {
            purpose.mark(effect);
        }
    }
}

fn purpose_of(command: &Command) -> Purpose {
    let args = || command.argv.iter().skip(1).map(String::as_str);
    let is_word = |arg: &&str| arg.bytes().all(|byte| byte.is_ascii_lowercase() || matches!(byte, b'-' | b'0'..=b'9'));
    let subcommand = args().take_while(|arg| !arg.starts_with('-')).take_while(is_word).take(SUBCOMMAND_WORDS);
    let mut words: Vec<String> = subcommand.flat_map(names::words).collect();
    // `gh api -X PUT repos/OWNER/NAME/collaborators/USER` names its object in a path.
    if words.first().is_some_and(|first| first == "api") {
        let path = args().find(|arg| arg.contains('/') && !arg.contains('=')).unwrap_or_default();
        let parts = path.split('/').skip(if path.trim_start_matches('/').starts_with("repos/") { 3 } else { 0 });
        words = ["create"].into_iter().chain(parts.filter(|part| part.ends_with('s'))).flat_map(names::words).collect();
    }
    let options = args().filter(|arg| matches!(arg.split('=').next(), Some("--visibility" | "--acl" | "--role")));
    let options: Vec<String> = options.flat_map(names::words).collect();
    let purpose = Purpose::of(&words);
    // The table of programs has said that it writes.
    Purpose { intent: purpose.intent.max(Intent::Post), ..purpose }.touching(&words).touching(&options)
}
