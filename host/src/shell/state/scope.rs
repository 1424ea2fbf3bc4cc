//! What a subshell inherits and cannot change for its parent: variables, functions, options and the folder.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Block;
use super::options::Options;
use crate::base::paths;
use crate::model::Effect;
use crate::model::attribute;
use crate::shell::limits;
use crate::shell::value::{NUMBER, Value, is_name, merge, shown};

/// The variable that holds the working folder. It is kept apart from `PWD`, which a line may assign to.
pub const CWD: &str = ".";
/// The variable that holds `$1` and the rest.
pub const ARGUMENTS: &str = "@";

/// The items of an array. Any other variable has one.
pub type Items = Rc<[Value]>;

/// What `declare` has made of a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Lower,
    Upper,
    Integer,
    Indexed,
    Associative,
    /// It holds the name of the variable that it stands for.
    Reference,
    /// PowerShell's: it covers what the variable may hold, but decides no condition.
    Guessed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    /// More than one after branches that disagree.
    pub alternatives: Vec<Items>,
    pub exported: bool,
    pub kind: Kind,
    /// The key of each item, unless they are numbered in order.
    keys: Option<Rc<[String]>>,
}

impl Variable {
    pub fn with_items(&self, items: Items) -> Self {
        Self { alternatives: vec![items], exported: self.exported, kind: self.kind, keys: self.keys.clone() }
    }

    fn is_unset(&self) -> bool {
        self.alternatives.iter().all(|items| items.is_empty())
    }
}

/// Where commands run.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Machine {
    #[default]
    Local,
    Remote(String),
    /// A container that was running before, and whose files outlast the command.
    RunningContainer(String),
    /// A container whose files vanish with it, but for its mounts: each a folder inside and the local one behind it.
    Container {
        name: String,
        mounts: Vec<(String, String)>,
        /// The folders that hold a named volume, each with the effect of emptying it.
        volumes: Vec<(String, Effect)>,
    },
}

impl Machine {
    pub fn host(&self) -> Option<&str> {
        match self {
            Self::Local => None,
            Self::Remote(name) | Self::RunningContainer(name) | Self::Container { name, .. } => Some(name),
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::RunningContainer(_) | Self::Container { .. })
    }
}

#[derive(Clone, Default)]
pub struct ShellScope {
    variables: Rc<BTreeMap<Rc<str>, Rc<Variable>>>,
    pub functions: Rc<BTreeMap<Rc<str>, Block>>,
    /// The files that `exec` has opened.
    pub descriptors: Rc<BTreeMap<i32, Rc<Value>>>,
    pub machine: Rc<Machine>,
    pub options: Options,
    /// The variables that the running function made its own.
    pub locals: Rc<Vec<Rc<str>>>,
}

impl ShellScope {
    pub fn new(cwd: &str, machine: Machine) -> Self {
        let mut scope = Self { machine: Rc::new(machine), ..Self::default() };
        scope.export(CWD, Value::new(cwd));
        scope
    }

    /// What a new shell process starts with.
    pub fn for_child(&self) -> Self {
        let exported = self
            .variables
            .iter()
            .filter(|(name, variable)| variable.exported || (is_name(name) && variable.is_unset()));
        let variables = Rc::new(exported.map(|(name, variable)| (name.clone(), variable.clone())).collect());
        let Self { functions, descriptors, machine, .. } = self.clone();
        Self { variables, functions, descriptors, machine, ..Self::default() }
    }

    pub fn variable(&self, name: &str) -> Option<Rc<Variable>> {
        self.variables.get(name).cloned()
    }

    /// The name under which the line has set a variable, where upper and lower case are the same.
    pub fn name_in_any_case(&self, name: &str) -> Option<&str> {
        self.variables.keys().map(|known| &**known).find(|known| known.eq_ignore_ascii_case(name))
    }

    pub fn restore(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        let variables = Rc::make_mut(&mut self.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    /// The name of the variable that this one stands for, which is its own unless it is a reference.
    pub fn referent<'n>(&'n self, name: &'n str) -> &'n str {
        let next = |name: &&'n str| {
            let reference = self.variables.get(*name).filter(|variable| variable.kind == Kind::Reference)?;
            Some(reference.alternatives.first()?.first()?.text.as_str())
        };
        // References may form a circle.
        std::iter::successors(Some(name), next).take(8).last().unwrap_or(name)
    }

    pub fn kind(&self, name: &str) -> Kind {
        self.variables.get(self.referent(name)).map_or(Kind::Text, |variable| variable.kind)
    }

    pub fn is_array(&self, name: &str) -> bool {
        name == ARGUMENTS || matches!(self.kind(name), Kind::Indexed | Kind::Associative)
    }

    pub fn keys(&self, name: &str) -> Option<Rc<[String]>> {
        self.variables.get(self.referent(name))?.keys.clone()
    }

    pub fn declare(&mut self, name: &str, kind: Kind) {
        let is_array = matches!(kind, Kind::Indexed | Kind::Associative);
        let new = || Variable {
            alternatives: vec![if is_array { Rc::new([]) } else { Rc::new([Value::default()]) }],
            ..Variable::default()
        };
        let variable = self.variables.get(name).map_or_else(new, |variable| Variable::clone(variable));
        self.restore(name, Some(Rc::new(Variable { kind, ..variable })));
    }

    pub fn items(&self, name: &str) -> Option<Items> {
        match self.variables.get(self.referent(name))?.alternatives.as_slice() {
            [items] => Some(items.clone()),
            several => Some(Rc::new([any_of(several)])),
        }
    }

    pub fn value(&self, name: &str) -> Option<Value> {
        self.items(name)?.first().cloned()
    }

    pub fn cwd(&self) -> &str {
        let first = self.variables.get(CWD).and_then(|variable| variable.alternatives.first()?.first());
        first.map_or("/", |value| &value.text)
    }

    /// Sets the items of a variable that has no keys. No items unset it.
    pub fn set_items(&mut self, name: &str, items: Items) {
        let kind = if items.len() > 1 { Kind::Indexed } else { Kind::Text };
        self.store(name, Variable { alternatives: vec![items], kind, ..Variable::default() });
    }

    pub fn set_array(&mut self, name: &str, items: Items, keys: Option<Rc<[String]>>) {
        let kind = if self.kind(name) == Kind::Associative { Kind::Associative } else { Kind::Indexed };
        self.store(name, Variable { alternatives: vec![items], exported: false, kind, keys });
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.store(name, self.scalar(name, value, self.options.allexport));
    }

    pub fn export(&mut self, name: &str, value: Value) {
        self.store(name, self.scalar(name, value, true));
    }

    fn scalar(&self, name: &str, mut value: Value, exported: bool) -> Variable {
        let kind = Some(self.kind(name)).filter(|kind| matches!(kind, Kind::Lower | Kind::Upper | Kind::Integer));
        match kind {
            Some(Kind::Lower) if value.known().is_some() => value.text = value.text.to_lowercase(),
            Some(Kind::Upper) if value.known().is_some() => value.text = value.text.to_uppercase(),
            Some(Kind::Integer) if value.text.parse::<i64>().is_err() => value.text = NUMBER.into(),
            _ => {}
        }
        Variable { alternatives: vec![Rc::new([value])], exported, kind: kind.unwrap_or_default(), keys: None }
    }

    fn store(&mut self, name: &str, mut variable: Variable) {
        let name = self.referent(name).to_owned();
        let inherited = name == "HOME" || name == "PATH";
        variable.exported |= self.variables.get(name.as_str()).map_or(inherited, |earlier| earlier.exported);
        self.restore(&name, Some(Rc::new(variable)));
    }

    /// What the line has changed of the environment, as the attributes of a command.
    pub fn environment(&self) -> impl Iterator<Item = (String, String)> {
        self.variables.iter().filter(|(name, _)| is_name(name) && !self.is_array(name)).filter_map(
            |(name, variable)| match variable.alternatives.first()?.first() {
                None => Some((attribute::UNSET.into(), name.to_string())),
                Some(value) => {
                    variable.exported.then(|| (attribute::ENV.into(), format!("{name}={}", shown(&value.text))))
                }
            },
        )
    }

    /// A rough count of the bytes that copying or joining this scope takes.
    pub fn size(&self) -> usize {
        32 * (self.variables.len() + self.functions.len())
    }

    /// Takes in what another branch may have left.
    pub fn join(&mut self, other: &Self) {
        self.options.join(&other.options);
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            Rc::make_mut(&mut self.functions).extend(other.functions.iter().map(|(k, v)| (k.clone(), v.clone())));
        }
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        for (name, theirs) in other.variables.iter() {
            let mut joined = match self.variables.get(name) {
                Some(ours) if Rc::ptr_eq(ours, theirs) => continue,
                Some(ours) => Variable::clone(ours),
                None => Variable { alternatives: Vec::new(), ..Variable::clone(theirs) },
            };
            if joined.keys != theirs.keys {
                joined.keys = None;
            }
            for items in &theirs.alternatives {
                if !joined.alternatives.contains(items) {
                    joined.alternatives.push(items.clone());
                }
            }
            if joined.alternatives.len() > limits::ALTERNATIVES {
                joined.alternatives = longest_lists(&joined.alternatives);
            }
            if joined.alternatives.len() > limits::ALTERNATIVES {
                joined.alternatives = only_paths(joined.alternatives);
            }
            self.restore(name, Some(Rc::new(joined)));
        }
    }
}

/// A list that has only been added to stands for what it was before.
fn longest_lists(alternatives: &[Items]) -> Vec<Items> {
    let has_grown = |items: &Items| {
        !items.is_empty() && alternatives.iter().any(|other| other.len() > items.len() && other.starts_with(items))
    };
    alternatives.iter().filter(|items| !has_grown(items)).cloned().collect()
}

/// Keeps the values that may be paths, the broadest first if they are too many. One unknown value stands for the rest.
fn only_paths(alternatives: Vec<Items>) -> Vec<Items> {
    let is_path = |items: &Items| {
        let text = if let [item] = &**items { item.known() } else { None };
        text.is_some_and(|text| {
            paths::is_absolute(text) || !(text.starts_with('-') || text.contains(char::is_whitespace))
        })
    };
    let (mut paths, mut rest): (Vec<_>, Vec<_>) = alternatives.into_iter().partition(is_path);
    if paths.len() > limits::PATH_ALTERNATIVES {
        let breadth = |item: &Value| (!item.text.starts_with(['/', '.']), item.text.matches('/').count());
        paths.sort_by_key(|items| items.first().map(breadth));
        rest.extend(paths.split_off(limits::PATH_ALTERNATIVES));
    }
    if !rest.is_empty() {
        paths.push(Rc::new([any_of(&rest)]));
    }
    paths
}

/// One unknown value that stands for all of these.
fn any_of(alternatives: &[Items]) -> Value {
    let mut any = Value::unknown(Vec::new());
    alternatives.iter().flat_map(|items| items.iter()).for_each(|item| merge(&mut any.flow, &item.flow));
    any
}
