//! The expansions that only zsh has: flags, modifiers, glob qualifiers and extended patterns.

use std::borrow::Cow;

use super::syntax::{Parameter, Part, Word};
use crate::model::{Dialect, Node};
use crate::shell::state::place::Last;
use crate::shell::state::{Shell, glob};
use crate::shell::value::{UNKNOWN, Value, base_name, folder_name, is_known};

impl Shell<'_> {
    /// `${(flags)name}`, `${=name}` and `${~name}`.
    pub(super) fn apply_flags(&mut self, parameter: &Parameter, mut items: Vec<Value>) -> Vec<Value> {
        for (flag, argument) in parameter.each_flag() {
            let split = |items: &[Value], by: &dyn Fn(&str) -> Vec<&str>| -> Vec<Value> {
                let pieces = items.iter().flat_map(|item| by(&item.text).into_iter().map(|piece| item.with(piece)));
                pieces.filter(|piece| !piece.text.is_empty()).collect()
            };
            let all_known = items.iter().all(|item| item.known().is_some());
            match flag {
                'f' | '0' => items = split(&items, &|text| text.lines().collect()),
                '=' | 'z' => items = split(&items, &|text| text.split_whitespace().collect()),
                's' if all_known => items = split(&items, &|text| text.split(argument).collect()),
                'j' => items = vec![Value::join(&items, argument)],
                'F' => items = vec![Value::join(&items, "\n")],
                'U' if all_known => items.iter_mut().for_each(|item| item.text = item.text.to_uppercase()),
                'L' if all_known => items.iter_mut().for_each(|item| item.text = item.text.to_lowercase()),
                '~' => items.iter_mut().for_each(|item| item.text = self.with_home(&item.text)),
                'o' => items.sort_by(|a, b| a.text.cmp(&b.text)),
                'O' => items.sort_by(|a, b| b.text.cmp(&a.text)),
                'v' if parameter.has_flag('k') => return self.not_followed(&items),
                // These were applied with the subscript, or leave the words as they are.
                '@' | '^' | 'k' | 'v' | 'P' | 'M' | 'u' | 'n' | 'i' | 'q' => {}
                _ => return self.not_followed(&items),
            }
            self.recorder.spend(items.iter().map(Value::size).sum());
        }
        items
    }

    /// `:h`, `:t` and the others, given without the first colon.
    pub(super) fn apply_modifiers(&mut self, items: Vec<Value>, modifiers: &str) -> Vec<Value> {
        let modify = |item: &Value| {
            let mut modifiers = modifiers.split(':');
            let text = modifiers.try_fold(item.text.clone(), |text, modifier| self.modified(&text, modifier));
            text.map_or_else(|| self.not_followed(std::slice::from_ref(item)), |text| vec![item.with(text)])
        };
        items.iter().flat_map(modify).collect()
    }

    fn modified(&mut self, text: &str, modifier: &str) -> Option<String> {
        if !(self.recorder.spend(text.len() * modifier.len()) && is_known(modifier)) {
            return None;
        }
        let name = base_name(text);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        Some(match modifier {
            "h" if is_known(text) || text.contains('/') => folder_name(text).into(),
            "a" => self.logical(text),
            "q" | "Q" => text.into(),
            _ if !is_known(name) => UNKNOWN.into(),
            "t" => name.into(),
            "r" => extension.and_then(|end| text.strip_suffix(end)?.strip_suffix('.')).unwrap_or(text).into(),
            "e" => extension.unwrap_or_default().into(),
            "A" | "P" => self.place(text, Last::Followed)?.exact()?.into(),
            "l" if is_known(text) => text.to_lowercase(),
            "u" if is_known(text) => text.to_uppercase(),
            _ => {
                let rest = modifier.trim_start_matches('g').strip_prefix('s').filter(|_| is_known(text))?;
                let mut sides = rest.split(rest.chars().next()?).skip(1);
                let (old, new) = (sides.next().filter(|old| !old.is_empty())?, sides.next()?);
                text.replacen(old, new, if modifier.starts_with('g') { usize::MAX } else { 1 })
            }
        })
    }

    /// The paths of a glob that ends in qualifiers, such as `*(.D)`. Most qualifiers only narrow it, and are left out.
    pub(super) fn qualified_glob(&mut self, argument: Value, pattern: &str, qualifiers: &Word) -> Vec<Value> {
        let letters: String = qualifiers
            .iter()
            .filter_map(|part| if let Part::Bare(text) = part { Some(text.as_str()) } else { None })
            .collect();
        let runs_code = letters.contains(['e', '+'])
            && !letters.trim_start_matches(['.', '/', 'D', 'N']).starts_with(['m', 'a', 'c', 'L', ':']);
        let (letters, modifiers) = letters.split_once(':').filter(|_| !runs_code).unwrap_or((&letters, ""));
        let outer = self.scope.options;
        self.scope.options.dotglob |= letters.contains('D');
        self.scope.options.nullglob |= letters.contains('N');
        let mut paths = self.glob(argument, pattern);
        self.scope.options = outer;
        let kind = letters.trim_start_matches(['D', 'N', '#', 'q']).chars().next();
        if matches!(kind, Some('.' | '/')) && !letters.contains(',') {
            let other = if kind == Some('.') { Node::Folder } else { Node::File };
            paths.retain(|path| self.place(&path.text, Last::Itself).is_none_or(|place| place.node != other));
        }
        if runs_code || letters.contains('P') {
            self.opaque("dynamic", "a glob qualifier runs code or adds words", &[]);
        }
        for part in qualifiers {
            match part {
                Part::Quoted(code) if runs_code => self.for_each_item(paths.clone(), |shell, _, path| {
                    shell.scope.set("REPLY", path);
                    shell.nested(|shell| shell.evaluate(Dialect::Posix, &Value::new(code)));
                }),
                _ => _ = self.text(std::slice::from_ref(part)),
            }
        }
        if modifiers.is_empty() { paths } else { self.apply_modifiers(paths, modifiers) }
    }

    /// Unquoted text under `extended_glob`, as a pattern of bash that matches the same paths or more.
    pub(super) fn extended_pattern<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        if !(self.scope.options.extendedglob && text.contains(['^', '~', '#'])) || text.contains("://") {
            return text.into();
        }
        if text.contains('#') {
            self.opaque("dynamic", "it uses a pattern that is not followed", &[]);
        }
        let exclusion = text.split_once('~').filter(|(wanted, _)| glob::is_pattern(wanted));
        let text = match exclusion {
            Some(("*", unwanted)) if !unwanted.contains(['/', '(']) => format!("!({})", unwanted.replace('~', "|")),
            Some((wanted, _)) => wanted.into(),
            None => text.into(),
        };
        let name = |name: &str| name.strip_prefix('^').map_or_else(|| name.to_owned(), |rest| format!("!({rest})"));
        text.split('/').map(name).collect::<Vec<_>>().join("/").into()
    }
}
