//! The values of code.

use std::rc::Rc;

use super::syntax::tree::Function;
use crate::shell::value::{UNKNOWN, Value, among, merge};

/// Values that a variable may have after branches. Past that it is unknown.
const ALTERNATIVES: usize = 8;
/// Levels of lists in lists.
const NESTING: u8 = 12;

/// The number of a [`super::frames::Frame`].
pub type FrameId = usize;

#[derive(Clone, Default)]
pub enum Kind {
    /// Text, or something of which only the sources are known.
    #[default]
    Data,
    Null,
    Bool(bool),
    Number(i64),
    /// Something that the code has not defined, by the way to it: `os.path`, or `Order.objects.filter(…)`.
    Name(String),
    Path,
    /// A file that is open for writing. Its value is its path.
    Output,
    /// A connection. Its value is its host.
    Connection,
    /// The items of a list or an object, each with its key if it has one.
    Items(Rc<[Argument]>),
    /// Any number of items that are like this one.
    Each(Rc<Object>),
    /// One of these, as branches went.
    Either(Rc<[Object]>),
    /// Whether the name of a listed file matches this glob, or if it is `negated`, does not.
    NameTest {
        glob: String,
        negated: bool,
    },
    Function(Closure),
    /// A module, a class or an instance.
    Namespace(FrameId),
    /// A parser of `argparse`, by its number.
    Parser(usize),
}

#[derive(Clone)]
pub struct Closure {
    pub function: Rc<Function>,
    pub frame: FrameId,
    /// The instance that it is a method of.
    pub receiver: Option<FrameId>,
}

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub value: Value,
    /// The URL or the file of the database or the service that it came from.
    pub address: Option<Rc<Value>>,
    nesting: u8,
    /// Bytes that visiting all of it would touch, beyond its own value.
    inner_size: usize,
}

impl Default for Object {
    fn default() -> Self {
        Self::of(Kind::Data)
    }
}

pub type Argument = (Option<String>, Object);

impl Object {
    pub fn new(kind: Kind, value: Value) -> Self {
        Self { kind, value, address: None, nesting: 0, inner_size: 0 }
    }

    pub fn of(kind: Kind) -> Self {
        let text = if let Kind::Number(number) = kind { number.to_string() } else { UNKNOWN.into() };
        Self::new(kind, Value::new(text))
    }

    pub fn data(value: Value) -> Self {
        Self::new(Kind::Data, value)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::data(Value::new(text))
    }

    pub fn path(value: Value) -> Self {
        Self::new(Kind::Path, value)
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::of(Kind::Name(name.into()))
    }

    pub fn bool(holds: Option<bool>) -> Self {
        Self::of(holds.map_or(Kind::Data, Kind::Bool))
    }

    /// Something unknown from the same sources.
    pub fn unknown(&self) -> Self {
        Self { address: self.address.clone(), ..Self::data(self.value.with(UNKNOWN)) }
    }

    fn holding<'o>(kind: Kind, members: impl Iterator<Item = &'o Self>) -> Self {
        let mut whole = Self::of(kind);
        for member in members {
            merge(&mut whole.value.flow, &member.value.flow);
            whole.nesting = whole.nesting.max(member.nesting + 1);
            whole.inner_size = whole.inner_size.saturating_add(member.size());
            whole.address = whole.address.or_else(|| member.address.clone());
        }
        if whole.nesting > NESTING { whole.unknown() } else { whole }
    }

    pub fn list(items: Vec<Argument>) -> Self {
        let items: Rc<[Argument]> = items.into();
        Self::holding(Kind::Items(items.clone()), items.iter().map(|(_, item)| item))
    }

    pub fn plain_list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::list(items.into_iter().map(|item| (None, item)).collect())
    }

    /// A list of listed files is also a path that stands for them.
    pub fn each(item: Self) -> Self {
        Self { value: item.value.clone(), ..Self::holding(Kind::Each(Rc::new(item.clone())), [&item].into_iter()) }
    }

    pub fn either(objects: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        for object in objects.into_iter().flat_map(|object| object.alternatives()) {
            if distinct.len() <= ALTERNATIVES && !distinct.iter().any(|other| other.is_same(&object)) {
                distinct.push(object);
            }
        }
        match distinct.as_slice() {
            [] => Self::of(Kind::Null),
            [only] => only.clone(),
            all if all.len() > ALTERNATIVES => Self::holding(Kind::Data, all.iter()).unknown(),
            all => Self::holding(Kind::Either(all.into()), all.iter()),
        }
    }

    pub fn alternatives(&self) -> Vec<Self> {
        if let Kind::Either(all) = &self.kind { all.to_vec() } else { vec![self.clone()] }
    }

    fn is_same(&self, other: &Self) -> bool {
        let same_kind = match (&self.kind, &other.kind) {
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Name(a), Kind::Name(b)) => a == b,
            (Kind::Items(a), Kind::Items(b)) => Rc::ptr_eq(a, b),
            (Kind::Function(a), Kind::Function(b)) => Rc::ptr_eq(&a.function, &b.function),
            (Kind::Namespace(a), Kind::Namespace(b)) | (Kind::Parser(a), Kind::Parser(b)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        same_kind && self.value == other.value
    }

    /// Whether it counts as true, if that is known.
    pub fn truth(&self) -> Option<bool> {
        match &self.kind {
            Kind::Null => Some(false),
            Kind::Bool(holds) => Some(*holds),
            Kind::Number(number) => Some(*number != 0),
            Kind::Data => self.value.known().map(|text| !text.is_empty()),
            Kind::Path | Kind::Function(_) => Some(true),
            // An empty list may have been filled in a way that is not followed.
            Kind::Items(items) => (!items.is_empty()).then_some(true),
            Kind::Either(all) => all.iter().map(Self::truth).reduce(|a, b| a.filter(|_| a == b)).flatten(),
            _ => None,
        }
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        let is_definite =
            |object: &Self| matches!(object.kind, Kind::Null | Kind::Bool(_)) || object.value.known().is_some();
        let differs = || {
            matches!((&self.kind, &other.kind), (Kind::Bool(a), Kind::Bool(b)) if a != b)
                || matches!(self.kind, Kind::Null) != matches!(other.kind, Kind::Null)
        };
        (is_definite(self) && is_definite(other)).then(|| self.value.text == other.value.text && !differs())
    }

    pub fn items(&self) -> Option<&[Argument]> {
        if let Kind::Items(items) = &self.kind { Some(items) } else { None }
    }

    pub fn keyed(&self, name: &str) -> Option<&Self> {
        self.items()?.iter().rfind(|(key, _)| key.as_deref() == Some(name)).map(|(_, item)| item)
    }

    /// Its text, with a list or an object written as JSON.
    pub fn rendered(&self) -> String {
        let Some(items) = self.items() else {
            return self.value.text.clone();
        };
        let member = |(key, item): &Argument| {
            let escaped =
                || format!("\"{}\"", item.value.text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
            let text = if item.items().is_some() { item.rendered() } else { escaped() };
            key.as_ref().map_or_else(|| text.clone(), |key| format!("\"{key}\": {text}"))
        };
        let members = items.iter().map(member).collect::<Vec<_>>().join(", ");
        if items.iter().any(|(key, _)| key.is_some()) { format!("{{{members}}}") } else { format!("[{members}]") }
    }

    pub fn size(&self) -> usize {
        self.inner_size.saturating_add(self.value.size())
    }
}

/// Unknown text that comes from all of these.
pub fn from_all(arguments: &[Argument]) -> Value {
    let mut value = Value::unknown(Vec::new());
    arguments.iter().for_each(|(_, argument)| merge(&mut value.flow, &argument.value.flow));
    value
}

/// A call's arguments.
#[derive(Clone, Default)]
pub struct Given(pub Vec<Argument>);

impl Given {
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        Self(objects.into_iter().map(|object| (None, object)).collect())
    }

    pub fn positional(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().filter(|(key, _)| key.is_none()).map(|(_, object)| object)
    }

    pub fn object(&self, position: usize) -> Option<&Object> {
        self.positional().nth(position)
    }

    pub fn at(&self, position: usize) -> Value {
        let found = self
            .object(position)
            .or_else(|| self.keyword(if position == 0 { "path file url src name args" } else { "dst target" }));
        found.map_or_else(|| Value::unknown(Vec::new()), |object| object.value.clone())
    }

    /// The items of a list, or else the one value.
    pub fn each(&self, position: usize) -> Vec<Value> {
        match self.object(position).or(self.keyword("args")).and_then(Object::items) {
            Some(items) => items.iter().map(|(_, item)| item.value.clone()).collect(),
            None => vec![self.at(position)],
        }
    }

    /// A keyword argument, or a member of an object of options.
    pub fn keyword(&self, names: &str) -> Option<&Object> {
        let mut all = self.0.iter().chain(self.positional().filter_map(Object::items).flatten());
        all.find(|(key, _)| key.as_ref().is_some_and(|key| among(key, names))).map(|(_, object)| object)
    }

    /// The address of the first argument that has one.
    pub fn address(&self) -> Option<Rc<Value>> {
        self.0.iter().find_map(|(_, argument)| argument.address.clone())
    }

    /// Whether an option is given, and is not known to be off.
    pub fn is_on(&self, names: &str) -> bool {
        self.keyword(names).is_some_and(|option| option.truth() != Some(false))
    }
}
