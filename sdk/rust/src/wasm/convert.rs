//! Between the generated records and the SDK's.

use super::bindings::hookrein::policy::{details, files, git, history, types};
use super::bindings::{self as world};
use crate::{Attributes, Level, Rule, Trigger};

pub fn each<A, B: From<A>>(list: Vec<A>) -> Vec<B> {
    // Not `collect`, whose reuse of the allocation adds code for every pair of types.
    let mut converted = Vec::with_capacity(list.len());
    converted.extend(list.into_iter().map(B::from));
    converted
}

pub fn word<W: for<'a> From<&'a str>>(word: String) -> W {
    W::from(&word)
}

/// Implements `From` for records with the same field names. A field goes through `into`, or the function given.
macro_rules! records {
    ($($from:ty => $to:ty { $($field:ident $(: $convert:ident)?),+ })+) => {$(
        impl From<$from> for $to {
            fn from(record: $from) -> Self {
                Self { $($field: records!(@field record.$field $(, $convert)?)),+ }
            }
        }
    )+};
    (@field $value:expr) => { $value.into() };
    (@field $value:expr, $convert:ident) => { $convert($value) };
}

records! {
    types::Call => crate::Call { id, kind: word, tool, cwd, root, time, commands: each, effects: each }
    types::Command => crate::Command { argv, cwd, stdin, requires, decisive, attributes }
    types::Effect => crate::Effect { action: word, target, tree, certain, reason, command, sources, attributes }
    types::Target => crate::Target { kind: word, written, resolved, host }
    types::Problem => crate::Problem { kind: word, message }
    details::Change => crate::details::Change { path, before, after, replacements }
    details::GuardedPath => crate::details::GuardedPath { path, tree, role: word, keys }
    history::Event => crate::history::Event {
        number, kind: word, agent, time, human, tool, outcome: word, input_digest, result_digest, attributes
    }
    history::PastFinding => crate::history::PastFinding { policy, rule, level, target }
    history::Token => crate::history::Token { kind: word, value }
    history::Hit => crate::history::Hit { event, before, matched, after }
    files::Entry => crate::files::Entry { name, kind: word, size, modified }
    files::Fingerprint => crate::files::Fingerprint { kind: word, size, changed, digest }
    git::Status => crate::git::Status { repository, clean, dirty, untracked, ignored }
    git::UnsavedEntry => crate::git::Unsaved { path, state: word, folder, created }
    git::BranchNames => crate::git::Branches { current, defaults }
    crate::Finding => world::Finding { rule, level, target, message }
}

impl From<Vec<types::Attribute>> for Attributes {
    fn from(attributes: Vec<types::Attribute>) -> Self {
        Self(attributes.into_iter().map(|attribute| (attribute.name, attribute.value)).collect())
    }
}

impl From<details::Content> for crate::details::Content {
    fn from(content: details::Content) -> Self {
        match content {
            details::Content::Absent => Self::Absent,
            details::Content::Text(text) => Self::Text(text),
            details::Content::Unknown => Self::Unknown,
        }
    }
}

impl From<types::Level> for Level {
    fn from(level: types::Level) -> Self {
        match level {
            types::Level::Context => Self::Context,
            types::Level::Ask => Self::Ask,
            types::Level::Deny => Self::Deny,
        }
    }
}

impl From<Level> for types::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Context => Self::Context,
            Level::Ask => Self::Ask,
            Level::Deny => Self::Deny,
        }
    }
}

impl From<Rule> for world::Rule {
    fn from(rule: Rule) -> Self {
        let preset = |(profile, level): (&str, Option<Option<Level>>)| {
            Some(types::Attribute { name: profile.into(), value: level?.map_or("off", Level::as_str).into() })
        };
        let attributes = [("flow", rule.flow), ("strict", rule.strict)].into_iter().filter_map(preset).collect();
        Self { id: rule.id.into(), meaning: rule.meaning.into(), level: rule.level.map(Into::into), attributes }
    }
}

impl From<Trigger> for String {
    fn from(trigger: Trigger) -> Self {
        match &trigger {
            Trigger::Kind(kind) => ["kind:", kind.as_str()],
            Trigger::Action(action) => ["action:", action.as_str()],
            Trigger::Program(name) => ["program:", name],
            Trigger::Subagent => ["agent:", "subagent"],
            Trigger::File(path) => ["file:", path],
            Trigger::Attribute(name, value) => return ["attribute:", name, "=", value].concat(),
            Trigger::Target(prefix) => ["target:", prefix],
            Trigger::Word(prefix) => ["word:", prefix],
            Trigger::Text(part) => ["text:", part],
            Trigger::Guarded => ["path:", "guarded"],
            Trigger::All(parts) => return each::<_, String>(parts.to_vec()).join(" & "),
        }
        .concat()
    }
}
