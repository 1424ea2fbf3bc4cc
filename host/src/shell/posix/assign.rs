//! Assignments to variables, arrays and their items, also as the arguments of `declare` and its kin.

use std::rc::Rc;

use super::syntax::{Part, Word, assigned_name};
use crate::shell::state::Shell;
use crate::shell::state::scope::Kind;
use crate::shell::value::{UNKNOWN, Value, among, is_known, is_name};

/// Builtins whose arguments are assignments, and so are not split.
pub const DECLARATIONS: &str = "export local declare typeset readonly integer";

impl Shell<'_> {
    /// Carries out one argument of a declaration whose words so far are `argv`, and gives its text.
    pub(super) fn declare(&mut self, argv: &[Value], word: &Word) -> Option<Value> {
        let name = match word.as_slice() {
            [Part::Bare(name)] if is_name(name) => name,
            _ => assigned_name(word)?,
        };
        let (builtin, rest) = argv.split_first()?;
        let options = rest.iter().map_while(|word| word.text.strip_prefix('-'));
        let has = |letter| options.clone().any(|letters| letters.contains(letter));
        let exports = builtin.text == "export" || has('x');
        if among(&builtin.text, "local declare typeset integer") && !has('g') && !has('p') {
            Rc::make_mut(&mut self.scope.locals).push(name.into());
        }
        let kinds = [('n', Kind::Reference), ('A', Kind::Associative), ('a', Kind::Indexed)];
        let kinds = kinds.into_iter().chain([('l', Kind::Lower), ('u', Kind::Upper), ('i', Kind::Integer)]);
        let mut kinds = kinds.filter(|(letter, _)| has(*letter) && builtin.text != "export").map(|(_, kind)| kind);
        let kind = if builtin.text == "integer" { Some(Kind::Integer) } else { kinds.next() };
        match kind {
            Some(Kind::Reference) => self.scope.restore(name, None),
            Some(kind) => self.scope.declare(name, kind),
            None => {}
        }
        let text = if assigned_name(word).is_some() { self.assign(word, exports) } else { Value::new(name) };
        if kind == Some(Kind::Reference) {
            self.scope.declare(name, Kind::Reference);
        }
        Some(text)
    }

    /// Carries out `NAME=value`, and gives its text.
    pub(super) fn assign(&mut self, word: &Word, exports: bool) -> Value {
        let (Some(name), Some(Part::Bare(start))) = (assigned_name(word), word.first()) else {
            return Value::default();
        };
        let operator = start.get(name.len()..).unwrap_or_default();
        if let Some(Part::Array(words)) = word.last() {
            let earlier = if operator.starts_with('=') { Vec::new() } else { self.entries(name) };
            self.assign_array(name, earlier, words);
            return Value::new(format!("{name}=(…)"));
        }
        let whole = self.text(word);
        if let Some((subscript, appends, text)) = whole.text.get(name.len()..).and_then(keyed) {
            let mut entries = self.entries(name);
            self.put(name, &mut entries, subscript, appends, whole.with(text));
            self.set_entries(name, entries);
            return whole;
        }
        let mut value = whole.with(whole.text.split_once('=').map_or("", |(_, value)| value));
        let appends = operator.starts_with('+');
        if self.scope.kind(name) == Kind::Indexed && (appends || !self.scope.options.zsh_arrays) {
            // bash changes the first item, and zsh adds one.
            let mut entries = self.entries(name);
            let subscript = if self.scope.options.zsh_arrays { self.next_key(&entries) } else { "0".into() };
            self.put(name, &mut entries, &subscript, appends, value);
            self.set_entries(name, entries);
            return whole;
        }
        if appends {
            let sum = self.scope.kind(name) == Kind::Integer;
            value = Value::join([&self.variable(name), &value], if sum { "+" } else { "" });
        }
        if exports {
            self.scope.export(name, value)
        } else {
            self.scope.set(name, value)
        }
        whole
    }

    fn assign_array(&mut self, name: &str, mut entries: Vec<(String, Value)>, words: &[Word]) {
        let is_associative = self.scope.kind(name) == Kind::Associative;
        let mut pending_key = None;
        for word in words {
            let is_keyed = matches!(word.first(), Some(Part::Bare(start)) if start.starts_with('['))
                && word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains("]=")));
            if is_keyed {
                let whole = self.text(word);
                if let Some((subscript, appends, text)) = keyed(&whole.text) {
                    self.put(name, &mut entries, subscript, appends, whole.with(text));
                }
                continue;
            }
            for item in self.fields(word) {
                // Without subscripts, an associative array is given keys and values in turn.
                match pending_key.take() {
                    Some(key) => entries.push((key, item)),
                    None if is_associative => pending_key = Some(item.text),
                    None => entries.push((self.next_key(&entries), item)),
                }
            }
        }
        self.set_entries(name, entries);
    }

    /// Sets one item. If its subscript is not known, all the others stay.
    fn put(&mut self, name: &str, entries: &mut Vec<(String, Value)>, subscript: &str, appends: bool, item: Value) {
        let key = match self.scope.kind(name) {
            Kind::Associative => Some(subscript.to_owned()),
            _ => self.integer(subscript).filter(|number| *number >= 0).map(|number| number.to_string()),
        };
        let key = key.unwrap_or_else(|| UNKNOWN.into());
        self.recorder.spend(entries.len());
        match entries.iter_mut().find(|(other, _)| *other == key && is_known(other)) {
            Some((_, earlier)) if appends => earlier.push(&item),
            Some((_, earlier)) => *earlier = item,
            None => entries.push((key, item)),
        }
    }

    fn next_key(&self, entries: &[(String, Value)]) -> String {
        match entries.last().map(|(key, _)| key.parse::<u32>()) {
            None => self.first_index().to_string(),
            Some(Ok(last)) => last.saturating_add(1).to_string(),
            Some(Err(_)) => UNKNOWN.into(),
        }
    }

    /// The keys and items that the line has given an array.
    fn entries(&mut self, name: &str) -> Vec<(String, Value)> {
        let items = self.scope.items(name).unwrap_or_default();
        if !self.recorder.spend(items.iter().map(Value::size).sum()) {
            return Vec::new();
        }
        self.keys(name, items.len()).into_iter().zip(items.iter().cloned()).collect()
    }

    fn set_entries(&mut self, name: &str, mut entries: Vec<(String, Value)>) {
        let is_indexed = self.scope.kind(name) != Kind::Associative;
        if is_indexed {
            entries.sort_by_cached_key(|(key, _)| key.parse().unwrap_or(u64::MAX));
        }
        let is_dense = is_indexed && (self.first_index()..).zip(&entries).all(|(at, (key, _))| key.parse() == Ok(at));
        let (keys, items): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        self.scope.set_array(name, items.into(), (!is_dense).then(|| keys.into()));
    }
}

/// The subscript of `[subscript]=text`, whether it is written with `+=`, and the text.
fn keyed(assignment: &str) -> Option<(&str, bool, &str)> {
    let (target, text) = assignment.strip_prefix('[')?.split_once('=')?;
    let appended = target.strip_suffix("]+");
    Some((appended.or(target.strip_suffix(']'))?, appended.is_some(), text))
}
