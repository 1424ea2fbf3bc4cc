//! Applies the operators of `${…}`.

use super::subscript::{Subscript, between};
use super::syntax::{Parameter, Part};
use crate::shell::state::scope::Kind;
use crate::shell::state::{Shell, glob};
use crate::shell::value::{HOLE, NUMBER, UNKNOWN, Value, among, hole, is_known, is_name};

/// Patterns are tried at each position of a value, so a longer one is left unknown.
const TRIMMED_BYTES: usize = 512;

impl Shell<'_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter) -> Vec<Value> {
        let mut items = match &parameter.inner {
            Some(word) => self.unsplit_fields(word),
            None if parameter.name.is_empty() => Vec::new(),
            None => self.items(&parameter.name),
        };
        let subscript = self.subscript(parameter);
        parameter.index.iter().for_each(|index| _ = self.text(index));
        let is_list = matches!(subscript, Subscript::All | Subscript::Joined | Subscript::Range(..));
        let wants_keys = (parameter.prefix == Some('!') && parameter.index.is_some()) || parameter.has_flag('k');
        if wants_keys && is_list && self.scope.is_array(&parameter.name) {
            items = self.keys(&parameter.name, items.len()).into_iter().map(Value::new).collect();
        } else {
            items = self.chosen(parameter, &subscript, items);
            if parameter.prefix == Some('!') || parameter.has_flag('P') {
                items = self.indirect(&parameter.name, &items);
            }
        }
        if parameter.prefix == Some('#') {
            return vec![Value::new(NUMBER)];
        }
        items = self.operate(parameter, items, is_list);
        let is_range = matches!(subscript, Subscript::Range(..)) && parameter.quoted && !parameter.flags.contains('@');
        if (matches!(subscript, Subscript::Joined) || is_range) && !parameter.has_flag('j') {
            let separator: String = self.separators().chars().take(1).collect();
            items = vec![Value::join(&items, &separator)];
        }
        if !is_list && items.is_empty() && !parameter.operator.ends_with('+') {
            items.push(Value::default());
        }
        self.apply_flags(parameter, items)
    }

    /// `${!name}`: the variable that another one names.
    fn indirect(&mut self, name: &str, items: &[Value]) -> Vec<Value> {
        match items {
            _ if self.scope.variable(name).is_some_and(|variable| variable.kind == Kind::Reference) => {
                vec![Value::new(self.scope.referent(name))]
            }
            [other] if is_name(&other.text) => self.items(&other.text).into_iter().take(1).collect(),
            [other] if other.text.ends_with("[@]") => self.items(other.text.trim_end_matches("[@]")),
            _ => self.not_followed(items),
        }
    }

    /// What an expansion gives that is not followed. It is `opaque`, unless nothing was known anyway.
    pub(super) fn not_followed(&mut self, items: &[Value]) -> Vec<Value> {
        let mut result = Value::join(items, "");
        if result.known().is_some() {
            result.flow = self.opaque("dynamic", "it uses an expansion that is not followed", items);
        }
        vec![result.with(UNKNOWN)]
    }

    fn operate(&mut self, parameter: &Parameter, items: Vec<Value>, is_list: bool) -> Vec<Value> {
        // With a colon, an empty variable counts as unset.
        let counts_empty = parameter.operator.starts_with(':');
        let is_missing = items.iter().all(|item| counts_empty && item.text.is_empty());
        let zsh_argument = match parameter.argument.first() {
            Some(Part::Bare(text)) if self.scope.options.zsh => text.chars().next(),
            _ => None,
        };
        match parameter.operator {
            "" if parameter.argument.is_empty() => items,
            ":?" | "?" => {
                self.text(&parameter.argument);
                items
            }
            ":-" | "-" | ":=" | "=" => {
                let mut default = self.text(&parameter.argument);
                // A variable that is given a default is mostly unset.
                let inherited = matches!(items.as_slice(), [item] if item.text == hole(&parameter.name))
                    || self.may_be_unset(&parameter.name);
                if !(is_missing || (inherited && !default.text.is_empty())) {
                    return items;
                }
                default.push(&Value::join(&items, "").with(""));
                if parameter.operator.ends_with('=') {
                    self.scope.set(&parameter.name, default.clone());
                }
                vec![default]
            }
            ":+" | "+" => {
                let other = self.unsplit_fields(&parameter.argument);
                if is_missing {
                    // Unquoted, it makes no word at all.
                    return Vec::from_iter(parameter.quoted.then(Value::default).filter(|_| !is_list));
                }
                other
            }
            ":" if zsh_argument.is_some_and(|first| first.is_ascii_alphabetic()) => {
                let modifiers = self.text(&parameter.argument).text;
                self.apply_modifiers(items, &modifiers)
            }
            ":" if zsh_argument == Some('#') => {
                let pattern = self.pattern(&parameter.argument);
                let pattern = pattern.get(1..).unwrap_or_default();
                let stays = |item: &Value| {
                    item.known().is_none() || glob::matches(pattern, &item.text) == parameter.has_flag('M')
                };
                items.into_iter().filter(stays).collect()
            }
            ":" => self.slice(parameter, items, is_list),
            operator => {
                let argument = self.pattern(&parameter.argument);
                let replacement = self.text(&parameter.replacement).text;
                let edit = |item: &Value| {
                    let cost =
                        item.text.len().min(TRIMMED_BYTES).pow(2) * (1 + (argument.len() + replacement.len()) / 8) / 4;
                    let edited = self
                        .recorder
                        .spend(cost)
                        .then(|| edit(&item.text, operator, &argument, &replacement))
                        .flatten();
                    edited.map_or_else(|| self.not_followed(std::slice::from_ref(item)), |text| vec![item.with(text)])
                };
                items.iter().flat_map(edit).collect()
            }
        }
    }

    /// `${name:offset:length}`, of an array's items or of a text's characters.
    fn slice(&mut self, parameter: &Parameter, items: Vec<Value>, is_list: bool) -> Vec<Value> {
        self.text(&parameter.argument);
        let is_arguments = among(&parameter.name, "@ *");
        let bounds = self.plain_text(&parameter.argument).and_then(|text| {
            let (offset, length) = text.split_once(':').map_or((text.as_str(), None), |(a, b)| (a, Some(b)));
            let offset = if offset.is_empty() { 0 } else { self.integer(offset)? };
            // The arguments start at 1.
            let first = offset - i64::from(is_arguments && offset > 0);
            let last = match length.map(|length| self.integer(length)) {
                None => -1,
                Some(None) => return None,
                Some(Some(0)) => return Some((1, 0)),
                Some(Some(length @ ..0)) => length.saturating_sub(1),
                Some(Some(length)) if first < 0 => first.saturating_add(length - 1).min(-1),
                Some(Some(length)) => first.saturating_add(length - 1),
            };
            Some((first, last))
        });
        let all_known = items.iter().all(|item| item.known().is_some());
        let is_array = is_list && (is_arguments || self.scope.is_array(&parameter.name) || items.len() != 1);
        match (bounds, items.as_slice()) {
            (Some((first, last)), _) if is_array && self.scope.keys(&parameter.name).is_none() => {
                match between(&items, first, last) {
                    [] if !all_known => vec![Value::join(&items, "").with(UNKNOWN)],
                    chosen => chosen.to_vec(),
                }
            }
            // Any of the items may be in it.
            _ if is_array => items,
            (_, []) => items,
            (Some((first, last)), [item]) if all_known => {
                let characters: Vec<_> = item.text.chars().collect();
                vec![item.with(String::from_iter(between(&characters, first, last)))]
            }
            _ => self.not_followed(&items),
        }
    }
}

/// `${text<operator>argument}`, if that can be told.
fn edit(text: &str, operator: &str, argument: &str, replacement: &str) -> Option<String> {
    if text.len() > TRIMMED_BYTES || !is_known(argument) {
        return None;
    }
    if !is_known(text) {
        // Dropping an ending leaves the folder as it was.
        let (folder, _) = text.split_once(HOLE)?;
        return (operator == "%" && !argument.contains('/')).then(|| format!("{folder}{UNKNOWN}"));
    }
    let starts = |(start, _): &(&str, &str)| glob::matches(argument, start);
    let ends = |(_, end): &(&str, &str)| glob::matches(argument, end);
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    Some(match operator {
        "#" => cuts(text).find(starts).map_or(text, |(_, rest)| rest).to_owned(),
        "##" => cuts(text).rfind(starts).map_or(text, |(_, rest)| rest).to_owned(),
        "%" => cuts(text).rfind(ends).map_or(text, |(rest, _)| rest).to_owned(),
        "%%" => cuts(text).find(ends).map_or(text, |(rest, _)| rest).to_owned(),
        "/" | "//" => return substitute(text, argument, replacement, operator == "//"),
        _ => match (operator, argument) {
            ("^^", "") | ("@", "U") => text.to_uppercase(),
            (",,", "") | ("@", "L") => text.to_lowercase(),
            ("^", "") | ("@", "u") => first.to_uppercase() + rest,
            (",", "") => first.to_lowercase() + rest,
            ("@", "Q") => shlex::try_quote(text).ok()?.into_owned(),
            _ => return None,
        },
    })
}

/// Each way to cut a text in two.
fn cuts(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).map(|at| text.split_at(at))
}

/// `${text/pattern/replacement}`. Each match is the longest that starts there.
fn substitute(text: &str, pattern: &str, new: &str, everywhere: bool) -> Option<String> {
    // Since bash 5.2 an `&` stands for the match.
    let new = Some(new.to_owned()).filter(|new| is_known(new) && !new.contains('&'))?;
    if let Some(pattern) = pattern.strip_prefix('#') {
        let found = cuts(text).rfind(|(start, _)| glob::matches(pattern, start));
        return Some(found.map_or_else(|| text.to_owned(), |(_, rest)| new + rest));
    }
    if let Some(pattern) = pattern.strip_prefix('%') {
        let found = cuts(text).find(|(_, end)| glob::matches(pattern, end));
        return Some(found.map_or_else(|| text.to_owned(), |(rest, _)| format!("{rest}{new}")));
    }
    if !glob::is_pattern(pattern) {
        let count = if everywhere && !pattern.is_empty() { usize::MAX } else { usize::from(!pattern.is_empty()) };
        return Some(text.replacen(&glob::unescaped(pattern), &new, count));
    }
    // Every stretch of the text is tried.
    let (mut result, mut rest) = (String::new(), Some(text).filter(|text| text.len() <= TRIMMED_BYTES / 4)?);
    while let Some(first) = rest.chars().next() {
        match cuts(rest).skip(1).filter(|(start, _)| glob::matches(pattern, start)).last() {
            Some((_, after)) if !everywhere => return Some(result + &new + after),
            Some((_, after)) => (result, rest) = (result + &new, after),
            None => {
                result.push(first);
                rest = rest.get(first.len_utf8()..)?;
            }
        }
    }
    Some(result)
}
