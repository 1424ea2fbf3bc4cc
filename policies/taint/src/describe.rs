//! Names calls and destinations in messages. Arguments, queries and results stay out, since they may hold secrets.

use hookrein_sdk::{Action, Call, Command, Effect, Kind, TargetKind, details, paths};

/// Characters of a value that a message shows.
const SHOWN: usize = 80;

/// A call, in a few words.
pub fn call(call: &Call) -> String {
    let first = |action| call.effects_of(action).next();
    let program = |effect: Option<&Effect>| {
        let last = effect.and_then(|effect| call.command_of(effect)).or(call.commands.last());
        last.map_or_else(|| format!("`{}`", call.tool), command)
    };
    if call.kind == Kind::Mcp {
        let (server, tool) = crate::mcp::name(call);
        return format!("`{server}/{tool}`");
    }
    let effect = first(Action::Fetch).or_else(|| first(Action::Read)).or_else(|| call.path_changes().next());
    let name = if call.kind == Kind::Shell { program(effect) } else { format!("`{}`", call.tool) };
    match effect.filter(|effect| effect.target.kind != TargetKind::Service) {
        Some(effect) => format!("{name} on {}", place(call, effect)),
        None => name,
    }
}

/// A program with its subcommand.
pub fn command(command: &Command) -> String {
    let is_subcommand = |word: &&str| word.len() < 10 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let has_subcommands =
        matches!(command.program(), "git" | "gh" | "glab" | "aws" | "gcloud" | "az" | "kubectl" | "npm");
    let words = command.args().take_while(is_subcommand).take(if has_subcommands { 2 } else { 0 });
    format!("`{}`", std::iter::once(command.program()).chain(words).collect::<Vec<_>>().join(" "))
}

/// Where an effect acts: a host, a path or a name.
pub fn place(call: &Call, effect: &Effect) -> String {
    match (&effect.target.host, effect.target.kind) {
        (_, TargetKind::Path) => path(call, &effect.target.resolved),
        (Some(host), _) => short(host),
        (None, TargetKind::Url | TargetKind::None) => "a host that is not known yet".into(),
        (None, _) => short(&effect.target.resolved),
    }
}

/// A path from the project or the home. A long one loses its start, since its end names the file.
pub fn path(call: &Call, path: &str) -> String {
    let shown = without_query(call.display_path(path));
    let from_home = details::home().and_then(|home| paths::relative(shown, &home).map(|tail| paths::join("~", tail)));
    let shown = from_home.unwrap_or_else(|| shown.into());
    match shown.chars().count().saturating_sub(SHOWN) {
        0 => shown,
        excess => ['…'].into_iter().chain(shown.chars().skip(excess)).collect(),
    }
}

/// A value without any query, cut to a length that reads well.
pub fn short(value: &str) -> String {
    let value = without_query(value);
    value.chars().take(SHOWN).chain((value.chars().count() > SHOWN).then_some('…')).collect()
}

fn without_query(value: &str) -> &str {
    value.split('?').next().unwrap_or_default()
}
