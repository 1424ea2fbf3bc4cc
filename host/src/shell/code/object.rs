//! The values of inline code.

use crate::shell::value::{Value, among, merge};

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Data,
    /// A dotted name that the code has not defined: a module, or something in one.
    Name(String),
    Path,
    /// A file that is open for writing. Its value is its path.
    Output,
    /// A connection. Its value is its host.
    Connection,
    /// The items of a list or an object, each with its key if it has one.
    Items(Vec<Argument>),
}

#[derive(Clone, Default)]
pub struct Object {
    pub kind: Kind,
    pub value: Value,
}

pub type Argument = (Option<String>, Object);

impl Object {
    pub fn data(value: Value) -> Self {
        Self { kind: Kind::Data, value }
    }

    pub fn name(name: String) -> Self {
        Self { kind: Kind::Name(name), value: Value::unknown(Vec::new()) }
    }

    pub fn list(items: Vec<Argument>) -> Self {
        Self { value: from_all(&items), kind: Kind::Items(items) }
    }

    pub fn size(&self) -> usize {
        let inner =
            if let Kind::Items(items) = &self.kind { items.iter().map(|(_, item)| item.size()).sum() } else { 0 };
        self.value.size() + inner + if let Kind::Name(name) = &self.kind { name.len() } else { 0 }
    }
}

/// Unknown text that comes from all of these.
pub fn from_all(arguments: &[Argument]) -> Value {
    let mut value = Value::unknown(Vec::new());
    arguments.iter().for_each(|(_, argument)| merge(&mut value.flow, &argument.value.flow));
    value
}

/// A call's arguments.
pub struct Given(pub Vec<Argument>);

impl Given {
    pub fn object(&self, position: usize) -> Option<&Object> {
        self.0.iter().filter(|(key, _)| key.is_none()).nth(position).map(|(_, object)| object)
    }

    pub fn at(&self, position: usize) -> Value {
        let found = self
            .object(position)
            .or_else(|| self.keyword(if position == 0 { "path file url src" } else { "dst target" }));
        found.map_or_else(|| Value::unknown(Vec::new()), |object| object.value.clone())
    }

    /// The items of a list, or else the one value.
    pub fn each(&self, position: usize) -> Vec<Value> {
        match self.object(position).map(|object| &object.kind) {
            Some(Kind::Items(items)) => items.iter().map(|(_, item)| item.value.clone()).collect(),
            _ => vec![self.at(position)],
        }
    }

    /// A keyword argument, or a member of an object of options.
    pub fn keyword(&self, names: &str) -> Option<&Object> {
        let options = self.0.iter().filter_map(|(key, object)| {
            if let (None, Kind::Items(items)) = (key, &object.kind) { Some(items) } else { None }
        });
        let mut all = self.0.iter().chain(options.flatten());
        all.find(|(key, _)| key.as_ref().is_some_and(|key| among(key, names))).map(|(_, object)| object)
    }
}
