//! Which calls a policy wants to see. One that matches none costs nothing.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::attribute;
use crate::model::{Action, Command, Effect, Kind, PolicyEvent, TargetKind};
use crate::runtime::EvaluationContext;

/// `wit/types.wit` documents each form.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Trigger {
    Kind(Kind),
    Action(Action),
    Program(String),
    Subagent,
    Attribute(String, String),
    Target(String),
    File(String),
    Word(String),
    /// In lower case.
    Text(String),
    Guarded,
    Event(PolicyEvent),
    /// In lower case.
    Changed(String),
    All(Vec<Trigger>),
    Always,
}

impl Trigger {
    pub(crate) fn parse(text: &str) -> Self {
        if text.contains(" & ") {
            return Self::All(text.split(" & ").map(Self::parse).collect());
        }
        match text.split_once(':') {
            Some(("word", prefix)) => Self::Word(prefix.into()),
            Some(("kind", kind)) => kind.parse().map_or(Self::Always, Self::Kind),
            Some(("action", action)) => action.parse().map_or(Self::Always, Self::Action),
            Some(("program", program)) => Self::Program(program.into()),
            Some(("agent", "subagent")) => Self::Subagent,
            Some(("attribute", pair)) => {
                pair.split_once('=').map_or(Self::Always, |(name, value)| Self::Attribute(name.into(), value.into()))
            }
            Some(("target", prefix)) => Self::Target(prefix.into()),
            Some(("text", part)) => Self::Text(part.to_ascii_lowercase()),
            Some(("path", "guarded")) => Self::Guarded,
            Some(("file", path)) => Self::File(path.into()),
            Some(("event", event)) => event.parse().map_or(Self::Always, Self::Event),
            Some(("changed", part)) => Self::Changed(part.to_ascii_lowercase()),
            _ => Self::Always,
        }
    }

    /// The event that it is for.
    pub(crate) fn event(&self) -> PolicyEvent {
        match self {
            Self::Event(event) => *event,
            Self::All(parts) => parts.iter().map(Self::event).max().unwrap_or_default(),
            _ => PolicyEvent::BeforeCall,
        }
    }

    pub(super) fn matches(&self, context: &EvaluationContext) -> bool {
        let EvaluationContext { call, request, files, .. } = context;
        match self {
            Self::Kind(kind) => call.kind == *kind,
            Self::Action(action) => call.effects.iter().any(|effect| effect.action == *action),
            Self::Program(program) => call.commands.iter().any(|command| command.program() == program),
            Self::Subagent => !request.agent.id.is_empty(),
            Self::Attribute(name, value) => {
                call.effects.iter().flat_map(|effect| &effect.attributes).any(|own| (&own.0, &own.1) == (name, value))
            }
            Self::Target(prefix) => call.effects.iter().any(|effect| effect.target.resolved.starts_with(prefix)),
            Self::File(path) => files.any_root_has(path),
            Self::Word(prefix) => call.commands.iter().flat_map(words).any(|word| word.starts_with(prefix)),
            Self::Text(part) => {
                call.effects.iter().flat_map(texts).any(|text| text.to_ascii_lowercase().contains(part))
            }
            Self::Guarded => call.effects.iter().any(|effect| may_be_guarded(effect, context)),
            Self::Event(event) => context.details.event() == *event,
            Self::Changed(part) => context
                .details
                .changed()
                .is_none_or(|files| files.iter().any(|file| file.path.to_ascii_lowercase().contains(part))),
            Self::All(parts) => parts.iter().all(|part| part.matches(context)),
            Self::Always => true,
        }
    }
}

/// A command's wrappers and words, each without its folder.
fn words(command: &Command) -> impl Iterator<Item = &str> {
    let wrappers = command.attributes.iter().filter(|(name, _)| name == attribute::WRAPPER).map(|(_, wrapper)| wrapper);
    wrappers.chain(&command.argv).filter_map(|word| word.rsplit('/').next())
}

fn texts(effect: &Effect) -> impl Iterator<Item = &String> {
    effect.attributes.iter().map(|(_, value)| value).chain([&effect.target.written, &effect.target.resolved])
}

/// A path that is not known is empty, and so lies above every other.
fn may_be_guarded(effect: &Effect, context: &EvaluationContext) -> bool {
    let path = Path::new(&effect.target.resolved);
    effect.target.kind == TargetKind::Path
        && context
            .guarded_paths()
            .iter()
            .any(|guarded| path.starts_with(&guarded.path) || guarded.path.starts_with(path))
}
