//! Which items of a variable an expansion stands for.

use super::syntax::{Parameter, Part};
use crate::shell::state::Shell;
use crate::shell::state::scope::Kind;
use crate::shell::value::{UNKNOWN, Value, is_known, is_name};

pub enum Subscript {
    /// Every item, each as a word.
    All,
    /// Every item, as one word.
    Joined,
    Key(String),
    /// Counted from 0, or back from the end if it is negative.
    Position(i64),
    /// zsh's `[first,last]`, as positions.
    Range(i64, i64),
    Unknown,
}

impl Shell<'_> {
    pub(super) fn first_index(&self) -> i64 {
        self.scope.options.zsh_arrays.into()
    }

    /// The key of each of the `count` items of an array.
    pub(super) fn keys(&self, name: &str, count: usize) -> Vec<String> {
        match self.scope.keys(name).filter(|keys| keys.len() == count) {
            Some(keys) => keys.to_vec(),
            None if self.scope.kind(name) == Kind::Associative => vec![UNKNOWN.into(); count],
            None => (self.first_index()..).take(count).map(|index| index.to_string()).collect(),
        }
    }

    /// A number, or the name of a variable that surely holds one. Other arithmetic is not worked out.
    pub(super) fn integer(&self, text: &str) -> Option<i64> {
        let text = text.trim().trim_start_matches('(').trim_end_matches(')');
        if is_name(text) { self.settled(text)?.parse().ok() } else { text.parse().ok() }
    }

    /// The text of a variable, unless it may be another in a turn of the loop that is not walked.
    fn settled(&self, name: &str) -> Option<String> {
        self.scope.value(name).map(|value| value.text).filter(|text| is_known(text) && !self.control.repeats)
    }

    /// The text of a word that needs nothing to be run or read.
    pub(super) fn plain_text(&self, word: &[Part]) -> Option<String> {
        let text = |part: &Part| match part {
            Part::Bare(text) | Part::Quoted(text) => Some(text.clone()).filter(|text| is_known(text)),
            Part::Parameter(parameter) if parameter.is_plain() => self.settled(&parameter.name),
            _ => None,
        };
        word.iter().map(text).collect()
    }

    pub(super) fn subscript(&self, parameter: &Parameter) -> Subscript {
        let (name, zsh) = (parameter.name.as_str(), self.scope.options.zsh_arrays);
        let whole = if parameter.quoted && !parameter.flags.contains('@') { Subscript::Joined } else { Subscript::All };
        let Some(index) = &parameter.index else {
            return match name {
                // zsh's `${^array}` makes a word of each item, as a command for each would.
                _ if parameter.flags.contains('^') && parameter.inner.is_none() => Subscript::Unknown,
                "@" => Subscript::All,
                _ if name == "*" || zsh || parameter.inner.is_some() => whole,
                _ => Subscript::Position(0),
            };
        };
        let Some(text) = self.plain_text(index) else {
            return Subscript::Unknown;
        };
        let (kind, keys) = (self.scope.kind(name), self.scope.keys(name));
        // zsh has no item 0.
        let position = |text: &str| match self.integer(text)? {
            0 if zsh => Some(i64::MAX),
            number => Some(if number > 0 { number - self.first_index() } else { number }),
        };
        let known = match (text.as_str(), text.split_once(',')) {
            ("@", _) => return Subscript::All,
            ("*", _) => return whole,
            _ if keys.as_ref().is_some_and(|keys| !keys.iter().all(|key| is_known(key))) => None,
            _ if kind == Kind::Associative => keys.map(|_| Subscript::Key(text.clone())),
            (_, Some((first, last))) if zsh => position(first).zip(position(last)).map(|(a, b)| Subscript::Range(a, b)),
            _ => match self.integer(&text) {
                Some(number) if number >= 0 && keys.is_some() => Some(Subscript::Key(number.to_string())),
                _ => position(&text).map(Subscript::Position),
            },
        };
        known.unwrap_or(Subscript::Unknown)
    }

    pub(super) fn is_any_item(&self, parameter: &Parameter) -> bool {
        parameter.prefix != Some('#') && matches!(self.subscript(parameter), Subscript::Unknown)
    }

    /// The items that a subscript chooses. Empty if there is no such item.
    pub(super) fn chosen(&self, parameter: &Parameter, subscript: &Subscript, items: Vec<Value>) -> Vec<Value> {
        let name = parameter.name.as_str();
        let is_scalar = items.len() == 1 && !self.scope.is_array(name);
        let range = match subscript {
            Subscript::All | Subscript::Joined => return items,
            Subscript::Position(0) if parameter.index.is_none() && self.scope.keys(name).is_none() => {
                return items.into_iter().take(1).collect();
            }
            Subscript::Key(key) => {
                let mut entries = self.keys(name, items.len()).into_iter().zip(items);
                return entries.find(|(other, _)| other == key).map(|(_, item)| item).into_iter().collect();
            }
            Subscript::Position(position) => Some((*position, *position)),
            Subscript::Range(first, last) => Some((*first, *last)),
            Subscript::Unknown => None,
        };
        let unknown = || vec![Value::join(&items, "").with(UNKNOWN)];
        let of_characters = is_scalar && self.scope.options.zsh_arrays && parameter.index.is_some();
        match (range, items.as_slice()) {
            (Some((first, last)), [scalar]) if of_characters && is_known(&scalar.text) => {
                let characters: Vec<_> = scalar.text.chars().collect();
                vec![scalar.with(String::from_iter(between(&characters, first, last)))]
            }
            _ if of_characters => unknown(),
            (Some((first, last)), _) => match between(&items, first, last) {
                // An unknown item may stand for any number of them.
                [] if items.iter().any(|item| item.known().is_none()) => unknown(),
                chosen => chosen.to_vec(),
            },
            (None, [] | [_]) => items,
            (None, _) => match &self.control.picked {
                Some(picked) if picked.array == name => vec![picked.item.clone()],
                Some(picked) => items.get(picked.position).map_or_else(unknown, |item| vec![item.clone()]),
                None => unknown(),
            },
        }
    }
}

/// The members from one position to another, both included. A negative position counts back from the end.
pub fn between<T>(members: &[T], first: i64, last: i64) -> &[T] {
    let count = i64::try_from(members.len()).unwrap_or(i64::MAX);
    let from_start = |position: i64| if position < 0 { position.saturating_add(count) } else { position };
    let within = |position: i64| usize::try_from(position.clamp(0, count)).unwrap_or_default();
    members.get(within(from_start(first))..within(from_start(last).saturating_add(1))).unwrap_or_default()
}
