//! Binds the arguments of a command to its parameters: by name, by the start of a name, and by position.

use super::objects;
use crate::shell::value::Value;

/// An argument, with its value worked out.
#[derive(Clone)]
pub enum Given {
    /// `-Name`, which may take the next argument.
    Name(String),
    /// `-Name:value`, or an entry of a splatted table.
    Named(String, Vec<Value>),
    Value(Vec<Value>),
}

impl Given {
    /// An argument that comes as text, from another shell or through `@args`.
    pub fn from_word(word: &Value) -> Self {
        let name =
            word.text.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic) && !name.contains(' '));
        match name.map(|name| (name, name.split_once(':'))) {
            Some((_, Some((name, "$true")))) => Self::Named(name.into(), vec![objects::boolean(true)]),
            Some((_, Some((name, "$false")))) => Self::Named(name.into(), vec![objects::boolean(false)]),
            Some((_, Some((name, value)))) => Self::Named(name.into(), vec![word.with(value)]),
            Some((name, None)) => Self::Name(name.into()),
            None => Self::Value(vec![word.clone()]),
        }
    }
}

pub struct Parameter<'p> {
    /// Its name and its aliases, with `|` between them.
    pub names: &'p str,
    pub is_switch: bool,
    pub is_positional: bool,
    /// Every cmdlet has it. The start of a name goes to a cmdlet's own parameter first.
    pub is_common: bool,
}

impl<'p> Parameter<'p> {
    fn name(&self) -> &'p str {
        self.names.split('|').next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Bound<'p> {
    /// Each parameter's name, the alias that it was given by, and its value.
    pub values: Vec<(&'p str, &'p str, Vec<Value>)>,
    /// The arguments that no parameter takes.
    pub rest: Vec<Value>,
    /// A name is not known, or could mean several.
    pub has_strange_name: bool,
}

impl Bound<'_> {
    pub fn get(&self, name: &str) -> Option<&[Value]> {
        self.values.iter().rfind(|(own, ..)| *own == name).map(|(.., values)| values.as_slice())
    }

    /// Whether a switch may be on.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|values| objects::truth(values) != Some(false))
    }

    pub fn surely_has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|values| objects::truth(values) == Some(true))
    }

    /// Whether the path was given as `-LiteralPath`.
    pub fn is_literal(&self) -> bool {
        self.values.iter().any(|(_, alias, _)| ["LiteralPath", "PSPath", "LP"].contains(alias))
    }
}

/// The parameter and the alias that a name stands for, and whether no other could be meant.
fn find<'l, 'p>(parameters: &'l [Parameter<'p>], name: &str) -> Option<(&'l Parameter<'p>, &'p str, bool)> {
    let starts = |alias: &&str| alias.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let best = |parameter: &'l Parameter<'p>| {
        Some((parameter, parameter.names.split('|').filter(starts).min_by_key(|alias| alias.len())?))
    };
    let mut found: Vec<_> = parameters.iter().filter_map(best).collect();
    found.sort_by_key(|(parameter, alias)| (alias.len() != name.len(), parameter.is_common, !parameter.is_switch));
    let (parameter, alias) = *found.first()?;
    let has_rival = found.get(1).is_some_and(|(other, _)| other.is_common == parameter.is_common);
    Some((parameter, alias, alias.len() == name.len() || !has_rival))
}

pub fn bind<'p>(parameters: &[Parameter<'p>], given: Vec<Given>) -> Bound<'p> {
    let (mut bound, mut unnamed) = (Bound::default(), Vec::new());
    let mut given = given.into_iter().peekable();
    while let Some(argument) = given.next() {
        let (name, value) = match argument {
            Given::Name(name) => (name, None),
            Given::Named(name, value) => (name, Some(value)),
            Given::Value(values) if matches!(values.as_slice(), [only] if only.text == "--") => continue,
            Given::Value(values) => {
                unnamed.push((true, values));
                continue;
            }
        };
        let Some((parameter, alias, is_clear)) = find(parameters, &name) else {
            bound.has_strange_name = true;
            unnamed.push((false, [vec![Value::new(format!("-{name}"))], value.unwrap_or_default()].concat()));
            continue;
        };
        bound.has_strange_name |= !is_clear;
        let value = value.unwrap_or_else(|| {
            match given.next_if(|next| !parameter.is_switch && matches!(next, Given::Value(_))) {
                Some(Given::Value(values)) => values,
                _ => vec![objects::boolean(true)],
            }
        });
        bound.values.push((parameter.name(), alias, value));
    }
    let mut open = parameters.iter().filter(|parameter| parameter.is_positional);
    for (is_value, values) in unnamed {
        match is_value.then(|| open.find(|parameter| bound.get(parameter.name()).is_none())).flatten() {
            Some(parameter) => bound.values.push((parameter.name(), parameter.name(), values)),
            None => bound.rest.extend(objects::items(values)),
        }
    }
    bound
}
