//! What a subshell inherits and cannot change for its parent: variables, functions, options and the folder.

use std::collections::BTreeMap;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::limits;
use super::syntax::is_name;
use super::value::{Value, merge, shown};

/// The variable that holds the working folder. It is kept apart from `PWD`, which a line may assign to.
pub const CWD: &str = ".";
/// The variable that holds `$1` and the rest.
pub const ARGUMENTS: &str = "@";

/// The items of an array. Any other variable has one.
pub type Items = Rc<[Value]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// More than one after branches that disagree.
    pub alternatives: Vec<Items>,
    pub exported: bool,
}

impl Variable {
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
    /// A container whose files vanish with it, but for its mounts: each a folder inside and the local one behind it.
    Container {
        name: String,
        mounts: Vec<(String, String)>,
    },
}

impl Machine {
    pub fn host(&self) -> Option<&str> {
        match self {
            Self::Local => None,
            Self::Remote(name) | Self::Container { name, .. } => Some(name),
        }
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    variables: Rc<BTreeMap<Rc<str>, Rc<Variable>>>,
    pub functions: Rc<BTreeMap<Rc<str>, Rc<FunctionBody>>>,
    /// The files that `exec` has opened.
    pub descriptors: Rc<BTreeMap<i32, Rc<Value>>>,
    pub machine: Rc<Machine>,
    pub errexit: bool,
    pub pipefail: bool,
    pub dotglob: bool,
    /// The variables that the running function made its own.
    pub locals: Rc<Vec<Rc<str>>>,
}

impl Scope {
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

    pub fn restore(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        let variables = Rc::make_mut(&mut self.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    pub fn items(&self, name: &str) -> Option<Items> {
        match self.variables.get(name)?.alternatives.as_slice() {
            [items] => Some(items.clone()),
            several => Some(Rc::new([blur(several)])),
        }
    }

    pub fn value(&self, name: &str) -> Option<Value> {
        self.items(name)?.first().cloned()
    }

    pub fn cwd(&self) -> &str {
        let first = self.variables.get(CWD).and_then(|variable| variable.alternatives.first()?.first());
        first.map_or("/", |value| &value.text)
    }

    pub fn set_items(&mut self, name: &str, items: Items) {
        let exported = self.variables.get(name).map_or(name == "HOME" || name == "PATH", |variable| variable.exported);
        self.restore(name, Some(Rc::new(Variable { alternatives: vec![items], exported })));
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.set_items(name, Rc::new([value]));
    }

    pub fn export(&mut self, name: &str, value: Value) {
        self.restore(name, Some(Rc::new(Variable { alternatives: vec![Rc::new([value])], exported: true })));
    }

    /// What the line has changed of the environment, as the attributes of a command.
    pub fn environment(&self) -> impl Iterator<Item = (String, String)> {
        self.variables.iter().filter(|(name, _)| is_name(name)).filter_map(|(name, variable)| {
            match variable.alternatives.first()?.first() {
                None => Some(("unset".into(), name.to_string())),
                Some(value) => variable.exported.then(|| ("env".into(), format!("{name}={}", shown(&value.text)))),
            }
        })
    }

    /// A rough count of the bytes that copying or joining this scope takes.
    pub fn size(&self) -> usize {
        32 * (self.variables.len() + self.functions.len())
    }

    /// Takes in what another branch may have left.
    pub fn join(&mut self, other: &Self) {
        self.errexit &= other.errexit;
        self.pipefail &= other.pipefail;
        self.dotglob |= other.dotglob;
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
                None => Variable { alternatives: Vec::new(), exported: theirs.exported },
            };
            for items in &theirs.alternatives {
                if !joined.alternatives.contains(items) {
                    joined.alternatives.push(items.clone());
                }
            }
            if joined.alternatives.len() > limits::ALTERNATIVES {
                joined.alternatives = vec![Rc::new([blur(&joined.alternatives)])];
            }
            self.restore(name, Some(Rc::new(joined)));
        }
    }
}

/// One unknown value that stands for all of these.
fn blur(alternatives: &[Items]) -> Value {
    let mut blurred = Value::unknown(Vec::new());
    alternatives.iter().flat_map(|items| items.iter()).for_each(|item| merge(&mut blurred.flow, &item.flow));
    blurred
}
