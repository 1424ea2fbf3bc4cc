//! Between the generated records and the SDK's.

use super::bindings::hookrein::policy::{details, files, git, history, types, undo};
use super::bindings::{self as world};
use crate::{Attributes, Level, Policy, Rule, Trigger};

pub fn each<A, B: From<A>>(list: Vec<A>) -> Vec<B> {
    // Not `collect`, whose reuse of the allocation adds code for every pair of types.
    let mut converted = Vec::with_capacity(list.len());
    converted.extend(list.into_iter().map(B::from));
    converted
}

fn each_if_known<A, B: From<A>>(list: Option<Vec<A>>) -> Option<Vec<B>> {
    list.map(each)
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
    types::CallResult => crate::CallResult { number, outcome: word, text, changed: each_if_known }
    types::ChangedFile => crate::ChangedFile { path, action: word }
    types::Turn => crate::Turn { cwd, root, time, message }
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
    git::Commit => crate::git::Commit { id, parents, author, time, message }
    undo::Coverage => crate::undo::Coverage { state: word, files, bytes, reason }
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

pub fn rule<P: Policy>(rule: Rule) -> world::Rule {
    let preset = |level: Option<Option<Level>>| Some(level?.map_or("off", Level::as_str).to_owned());
    let explanation = P::EXPLANATIONS.iter().find(|(explained, _)| explained.id == rule.id).map(|(_, own)| own.text());
    let always_asks = P::ALWAYS_ASKS.iter().any(|listed| listed.id == rule.id).then(|| "true".into());
    let attributes = [
        ("flow", preset(rule.flow)),
        ("strict", preset(rule.strict)),
        ("explanation", explanation),
        ("always-asks", always_asks),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some(types::Attribute { name: name.into(), value: value? }))
    .collect();
    world::Rule { id: rule.id.into(), meaning: rule.meaning.into(), level: rule.level.map(Into::into), attributes }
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
            Trigger::BeforeCall => ["event:", "before-call"],
            Trigger::AfterCall => ["event:", "after-call"],
            Trigger::EndOfTurn => ["event:", "end-of-turn"],
            Trigger::Changed(part) => ["changed:", part],
            Trigger::All(parts) => return each::<_, String>(parts.to_vec()).join(" & "),
        }
        .concat()
    }
}
