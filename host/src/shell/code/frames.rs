//! Variables, and the functions and classes that the code defines.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Language;
use super::branches::Leaving;
use super::evaluate::{Evaluator, spread};
use super::object::{Closure, FrameId, Given, Kind, Object};
use super::syntax::tree::{Expr, Function, Target};
use crate::shell::value::among;

/// Calls of one function that are followed. Helpers that call helpers would otherwise use up all the work.
const CALLS: usize = 256;
/// Classes that a member is looked for in.
const BASES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Function,
    Module,
    Class,
    Instance,
}

/// The variables of a function's call or of a module, or the members of a class or an instance.
#[derive(Default)]
pub struct Frame {
    pub role: Role,
    pub name: String,
    /// A module's file.
    pub file: Option<String>,
    /// Where a name is looked for next.
    pub outer: Option<FrameId>,
    /// The class of an instance, or the base of a class.
    pub base: Option<FrameId>,
    pub variables: BTreeMap<String, Object>,
    /// The modules of which every name was imported.
    pub imported: Vec<Object>,
}

#[derive(Default)]
pub struct Frames {
    all: Vec<Frame>,
    pub current: FrameId,
    /// While a branch is walked, each variable that it sets, with the value that it had.
    pub changes: Option<Vec<(FrameId, String, Option<Object>)>>,
    running: Vec<*const Function>,
    calls: BTreeMap<*const Function, usize>,
}

impl Frames {
    pub fn add(&mut self, frame: Frame) -> FrameId {
        self.all.push(frame);
        self.all.len() - 1
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: FrameId) -> Option<&Frame> {
        self.all.get(id)
    }

    pub fn variable(&self, id: FrameId, name: &str) -> Option<&Object> {
        self.get(id)?.variables.get(name)
    }

    pub fn set(&mut self, id: FrameId, name: &str, value: Object) {
        let earlier = self.put(id, name, Some(value));
        self.changes.iter_mut().for_each(|changes| changes.push((id, name.into(), earlier.clone())));
    }

    /// Sets or removes a variable without noting the change, and gives its earlier value.
    pub fn put(&mut self, id: FrameId, name: &str, value: Option<Object>) -> Option<Object> {
        let variables = &mut self.all.get_mut(id)?.variables;
        match value {
            Some(value) => variables.insert(name.into(), value),
            None => variables.remove(name),
        }
    }

    /// The current frame and those around it.
    pub fn visible(&self) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(self.current), |id| self.get(*id)?.outer)
    }

    fn holder(&self, name: &str) -> Option<FrameId> {
        self.visible().find(|id| self.variable(*id, name).is_some())
    }

    pub fn module(&self) -> Option<&Frame> {
        self.get(self.visible().last()?)
    }

    pub fn is_in_function(&self) -> bool {
        !self.running.is_empty()
    }
}

impl Evaluator<'_, '_, '_> {
    pub fn look_up(&mut self, name: &str) -> Object {
        let own = self.frames.holder(name).and_then(|id| self.frames.variable(id, name));
        let Some(object) = own.cloned().or_else(|| self.imported(self.frames.module()?, name)) else {
            return Object::name(name);
        };
        self.listed_uses += usize::from(self.run.shell.selected(&object.value.text).is_some());
        object
    }

    /// A name that `from module import *` may have brought in.
    fn imported(&self, module: &Frame, name: &str) -> Option<Object> {
        module.imported.iter().find_map(|other| match &other.kind {
            Kind::Namespace(id) => self.frames.variable(*id, name).cloned(),
            Kind::Name(other) if name != "open" => {
                Some(format!("{other}.{name}")).filter(|whole| super::library::has_effect(whole)).map(Object::name)
            }
            _ => None,
        })
    }

    /// A member that the code has defined. A function becomes a method of the object.
    pub fn defined_member(&self, id: FrameId, name: &str) -> Option<Object> {
        let mut holders = std::iter::successors(Some(id), |id| self.frames.get(*id)?.base).take(BASES);
        let Some((holder, member)) = holders.find_map(|holder| Some((holder, self.frames.variable(holder, name)?)))
        else {
            return self.imported(self.frames.get(id)?, name);
        };
        match &member.kind {
            Kind::Function(closure) if self.frames.get(holder)?.role == Role::Class => {
                Some(Object::of(Kind::Function(Closure { receiver: Some(id), ..closure.clone() })))
            }
            _ => Some(member.clone()),
        }
    }

    /// `value` is None for an argument or a member that is not there.
    pub fn assign(&mut self, target: &Target, value: Option<Object>, declares: bool) {
        match (target, value) {
            (Target::Default(target, default), value) => {
                let value = value.unwrap_or_else(|| self.evaluate(default));
                self.assign(target, Some(value), declares);
            }
            (Target::Name(name), Some(module)) if name == "*" => {
                self.frames
                    .all
                    .get_mut(self.frames.current)
                    .into_iter()
                    .for_each(|frame| frame.imported.push(module.clone()));
            }
            (Target::Name(name) | Target::Rest(name), value) => {
                let id = self.frames.holder(name).filter(|_| !declares).unwrap_or(self.frames.current);
                let missing = || Object::of(if self.language.is_javascript() { Kind::Null } else { Kind::Data });
                self.frames.set(id, name, value.unwrap_or_else(missing));
            }
            (Target::Part(holder, key), value) => {
                let (object, key) = (self.evaluate(holder), self.evaluate(key));
                self.assign_part(holder, &object, &key.value.text, value.unwrap_or_default());
            }
            (Target::List(targets), value) => {
                let list = value.unwrap_or_default();
                for (position, target) in targets.iter().enumerate() {
                    let item = match (list.items(), target) {
                        (Some(items), Target::Rest(_)) => {
                            Some(Object::list(items.iter().skip(position).cloned().collect()))
                        }
                        (Some(items), _) => items.get(position).map(|(_, item)| item.clone()),
                        (None, _) => Some(list.unknown()),
                    };
                    self.assign(target, item, declares);
                }
            }
            (Target::Members(members), value) => {
                let object = value.unwrap_or_default();
                for (name, target) in members {
                    let is_missing = object
                        .items()
                        .is_some_and(|items| items.iter().all(|(key, _)| key.as_ref().is_some_and(|key| key != name)));
                    let member = (!is_missing).then(|| self.member(&object, name));
                    let member = member
                        .filter(|member| !(matches!(target, Target::Default(..)) && self.is_unset_variable(member)));
                    self.assign(target, member, declares);
                }
            }
            (Target::Nothing, _) => {}
        }
    }

    fn assign_part(&mut self, holder: &Expr, object: &Object, key: &str, value: Object) {
        match &object.kind {
            Kind::Namespace(id) => self.frames.set(*id, key, value),
            Kind::Name(name) if among(name, "os.environ process.env") && crate::shell::value::is_name(key) => {
                self.run.shell.scope.export(key, value.value);
            }
            Kind::Items(items) => {
                let mut items = items.to_vec();
                match key.parse().ok().and_then(|position: usize| items.get_mut(position)) {
                    Some((None, item)) => *item = value,
                    _ => {
                        items.retain(|(other, _)| other.as_deref() != Some(key));
                        items.push((Some(key.into()), value));
                    }
                }
                self.replace(holder, Object::list(items));
            }
            _ => {}
        }
    }

    /// Lists are values here, so one that is changed goes back to the variable or the member that held it.
    pub fn replace(&mut self, holder: &Expr, list: Object) {
        match holder {
            Expr::Name(name) => self.frames.set(self.frames.holder(name).unwrap_or(self.frames.current), name, list),
            Expr::Member(owner, key) if matches!(**owner, Expr::Name(_)) => {
                let object = self.evaluate(owner);
                self.assign_part(owner, &object, key, list);
            }
            _ => {}
        }
    }

    pub fn call_closure(&mut self, closure: &Closure, mut given: Given) -> Object {
        let (id, parameters) = (Rc::as_ptr(&closure.function), &closure.function.parameters);
        let calls = self.frames.calls.entry(id).or_default();
        *calls += 1;
        if *calls > CALLS || self.frames.running.contains(&id) {
            return self.not_known(given);
        }
        let frame = self.frames.add(Frame { outer: Some(closure.frame), ..Frame::default() });
        let caller = std::mem::replace(&mut self.frames.current, frame);
        if let Some(receiver) = closure.receiver.map(|id| Object::of(Kind::Namespace(id))) {
            if self.language != Language::Python {
                self.frames.set(frame, "this", receiver);
            } else if parameters.first().and_then(Target::name).is_some_and(|name| among(name, "self cls")) {
                given.0.insert(0, (None, receiver));
            }
        }
        let (mut positional, mut keywords): (Vec<_>, Vec<_>) = given.0.into_iter().partition(|(key, _)| key.is_none());
        positional.reverse();
        for (position, parameter) in (1..).zip(parameters) {
            let named = keywords.iter().position(|(key, _)| key.as_deref() == parameter.name());
            let value = match (parameter, named) {
                (Target::Rest(_), _) if position == parameters.len() => {
                    Some(Object::list(positional.drain(..).rev().chain(keywords.drain(..)).collect()))
                }
                (Target::Rest(_), _) => Some(Object::list(positional.drain(..).rev().collect())),
                (_, Some(at)) => Some(keywords.remove(at).1),
                _ => positional.pop().map(|(_, value)| value),
            };
            self.assign(parameter, value, true);
        }
        let (returns, narrowing) = (std::mem::take(&mut self.returns), self.narrowing.clone());
        self.frames.running.push(id);
        self.evaluate(&closure.function.body);
        self.frames.running.pop();
        (self.frames.current, self.narrowing) = (caller, narrowing);
        self.leaving = self.leaving.filter(|leaving| *leaving == Leaving::Program);
        let returned = std::mem::replace(&mut self.returns, returns);
        if returned.is_empty() { Object::default() } else { Object::either(returned) }
    }

    pub fn class(&mut self, name: &str, bases: &[Expr], body: &[Expr]) -> Object {
        let bases: Vec<_> = bases.iter().map(|base| self.evaluate(base)).collect();
        let base = bases.iter().find_map(|base| if let Kind::Namespace(id) = base.kind { Some(id) } else { None });
        let outer = self.frames.current;
        let id = self.frames.add(Frame {
            role: Role::Class,
            name: name.into(),
            outer: Some(outer),
            base,
            ..Frame::default()
        });
        self.frames.current = id;
        body.iter().for_each(|member| _ = self.evaluate(member));
        self.frames.current = outer;
        // A method does not see the other members by their bare names.
        for member in self.frames.all.get_mut(id).into_iter().flat_map(|class| class.variables.values_mut()) {
            if let Kind::Function(closure) = &mut member.kind
                && closure.frame == id
            {
                closure.frame = outer;
            }
        }
        Object::of(Kind::Namespace(id))
    }

    pub fn instantiate(&mut self, class: FrameId, given: Given) -> Object {
        let name = format!("{}()", self.frames.get(class).map_or("", |class| &class.name));
        let id = self.frames.add(Frame { role: Role::Instance, name, base: Some(class), ..Frame::default() });
        match ["__init__", "constructor"].into_iter().find_map(|name| self.defined_member(id, name)) {
            Some(constructor) => _ = self.call(&constructor, given),
            // A data class takes its members by name.
            None => {
                for (key, value) in spread(&Object::list(given.0)) {
                    key.into_iter().for_each(|key| self.frames.set(id, &key, value.clone()));
                }
            }
        }
        Object::of(Kind::Namespace(id))
    }
}
