//! Conditions and loops. A condition that the code and its arguments settle picks its branch; otherwise all count.

use std::collections::BTreeMap;

use super::evaluate::Evaluator;
use super::object::{FrameId, Kind, Object};
use super::syntax::tree::{Expr, Operator};
use crate::shell::state::selection::{Search, Selection, Test};
use crate::shell::value::{UNKNOWN, Value, hole, is_name};

/// What the walk is on its way out of.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Leaving {
    Turn,
    Function,
    Program,
}

/// Which of the listed files have got past the conditions on the way here.
#[derive(Clone)]
pub enum Narrowing {
    None,
    Names(String),
    Unknown,
}

/// How one branch ended.
struct Ending {
    value: Object,
    leaving: Option<Leaving>,
    narrowing: Narrowing,
    variables: BTreeMap<(FrameId, String), Object>,
}

impl Evaluator<'_, '_, '_> {
    pub fn control(&mut self, expr: &Expr) -> Object {
        match expr {
            Expr::For { target, items, body } => {
                let items = self.evaluate(items);
                return self.for_each(&items, &mut |evaluator, item| {
                    evaluator.assign(target, Some(item), true);
                    evaluator.evaluate(body)
                });
            }
            Expr::While(condition, body) => {
                if self.evaluate(condition).truth() != Some(false) {
                    self.for_each(&Object::default(), &mut |evaluator, _| evaluator.evaluate(body));
                }
            }
            Expr::Try { body, handlers, finally } => {
                self.evaluate(body);
                let leaving = self.leaving.take().filter(|leaving| *leaving != Leaving::Program || handlers.is_empty());
                handlers.iter().for_each(|handler| _ = self.perhaps(|evaluator| evaluator.evaluate(handler)));
                self.evaluate(finally);
                self.leaving = self.leaving.or(leaving);
            }
            Expr::Return(value) => {
                let value = self.evaluate(value);
                self.returns.push(value);
                self.leaving.get_or_insert(Leaving::Function);
            }
            Expr::Throw(value) => {
                self.evaluate(value);
                self.leaving = Some(Leaving::Program);
            }
            _ => self.leaving = Some(Leaving::Turn),
        }
        Object::default()
    }

    pub fn choose(&mut self, branches: &[(Expr, Expr)]) -> Object {
        let (mut endings, mut is_exhaustive, outer) = (Vec::new(), false, self.narrowing.clone());
        for (condition, body) in branches {
            let uses = self.listed_uses;
            let condition = self.evaluate(condition);
            let (holding, failing) = self.narrowings(&condition, self.listed_uses > uses);
            match condition.truth() {
                Some(false) => continue,
                Some(true) if endings.is_empty() => return self.evaluate(body),
                Some(true) => is_exhaustive = true,
                // `if (require.main === module)` has many spellings, and is false in a module that is imported.
                None if self.is_loading_javascript() => continue,
                None => {}
            }
            self.narrowing = holding;
            endings.push(self.branch(|evaluator| evaluator.evaluate(body)));
            self.narrowing = failing;
            if is_exhaustive {
                break;
            }
        }
        if !is_exhaustive {
            endings.push(self.branch(|_| Object::default()));
        }
        self.narrowing = outer;
        self.join(endings)
    }

    /// The narrowing where a condition holds, and where it fails.
    fn narrowings(&self, condition: &Object, is_about_files: bool) -> (Narrowing, Narrowing) {
        let so_far = self.narrowing.clone();
        match &condition.kind {
            Kind::NameTest { glob, .. } if glob == "*" => (so_far.clone(), so_far),
            Kind::NameTest { glob, negated: false } => (Narrowing::Names(glob.clone()), Narrowing::Unknown),
            Kind::NameTest { glob, negated: true } => (Narrowing::Unknown, Narrowing::Names(glob.clone())),
            _ if is_about_files && matches!(so_far, Narrowing::None) => (Narrowing::Unknown, Narrowing::Unknown),
            _ => (so_far.clone(), so_far),
        }
    }

    /// The listed files that `path` stands for, less those that the conditions on the way have kept out.
    pub fn narrowed(&mut self, path: &Value) -> Value {
        let Some((folder, selection)) = self.run.shell.selected(&path.text) else {
            return path.clone();
        };
        match &self.narrowing {
            Narrowing::Names(glob) => {
                let name = Test::Name { pattern: glob.clone(), any_case: false };
                let search = selection.search.clone().filter(|search| search.test.size() < crate::shell::limits::TURNS);
                let search = search.map(|search| Search { test: Test::All(vec![name, search.test]), ..search });
                path.with(
                    self.run
                        .shell
                        .select(folder, Selection { names: vec![glob.clone()], search, ..Selection::default() }),
                )
            }
            Narrowing::Unknown if self.is_file => path.with(format!("{folder}{UNKNOWN}")),
            _ => path.clone(),
        }
    }

    /// Keeps the items of a list for which a test holds.
    pub fn filtered(&mut self, item: Object, test: &Object) -> Object {
        let holding = self.narrowings(test, true).0;
        let outer = std::mem::replace(&mut self.narrowing, holding);
        let item = self.narrowed_object(item);
        self.narrowing = outer;
        item
    }

    fn narrowed_object(&mut self, mut object: Object) -> Object {
        object.value = self.narrowed(&object.value);
        object
    }

    pub fn logical(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Object {
        let left = self.evaluate(left);
        let is_or = operator == Operator::Or;
        match left.truth().or((is_or && self.is_unset_variable(&left)).then_some(false)) {
            Some(holds) if holds == is_or => return left,
            Some(_) => return self.evaluate(right),
            None => {}
        }
        let right = self.perhaps(|evaluator| evaluator.evaluate(right));
        // Of two tests that must both hold, either one narrows the files.
        let narrows =
            |test: &&Object| matches!(&test.kind, Kind::NameTest { glob, negated } if glob != "*" && *negated == is_or);
        let test = [&left, &right].into_iter().find(narrows).cloned();
        match (test, right.truth()) {
            (Some(test), _) => test,
            (_, Some(holds)) if holds == is_or && matches!(right.kind, Kind::Bool(_)) => right,
            _ if is_or => Object::either([left, right]),
            _ => Object::plain_list([left, right]).unknown(),
        }
    }

    /// Whether this is the value of a variable of the environment that is set nowhere, so that its default counts.
    pub fn is_unset_variable(&mut self, object: &Object) -> bool {
        let name = object.value.text.get(3..object.value.text.len().saturating_sub(1)).unwrap_or_default();
        if !(is_name(name) && object.value.text == hole(name) && self.run.variable(name).is_none()) {
            return false;
        }
        // Many programs load `.env` for themselves.
        let file = self.env_file.get_or_insert_with(|| self.run.settings_file(".env").unwrap_or_default());
        !file
            .lines()
            .any(|line| line.split('=').next().unwrap_or_default().trim_start_matches("export ").trim() == name)
    }

    /// Walks a turn for each item, or one for all if they are not known. The result is a list of the turns' values.
    pub fn for_each(&mut self, items: &Object, turn: &mut dyn FnMut(&mut Self, Object) -> Object) -> Object {
        let outer = self.narrowing.clone();
        let mut walk = |evaluator: &mut Self, item| {
            let value = turn(evaluator, item);
            let value = evaluator.narrowed_object(value);
            evaluator.narrowing = outer.clone();
            let is_skipped = evaluator.leaving.take_if(|leaving| *leaving == Leaving::Turn).is_some();
            (!is_skipped).then_some(value)
        };
        match &items.kind {
            Kind::Items(items) if !items.is_empty() => {
                let mut values = Vec::new();
                for (key, item) in items.iter() {
                    if self.leaving.is_none() && self.spend(item.size()) {
                        values.extend(walk(self, key.as_ref().map_or_else(|| item.clone(), Object::text)));
                    }
                }
                Object::plain_list(values)
            }
            // A list that branches have added to: the longest has the items of the others.
            Kind::Either(lists) => {
                let longest = lists.iter().max_by_key(|list| list.items().map_or(usize::MAX, <[_]>::len));
                longest.map(|list| self.for_each(list, turn)).unwrap_or_default()
            }
            kind => {
                let item = if let Kind::Each(item) = kind { Object::clone(item) } else { items.unknown() };
                Object::each(self.perhaps(|evaluator| walk(evaluator, item).unwrap_or_default()))
            }
        }
    }

    /// Walks something that may not run at all, and gives its value.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Object) -> Object {
        let (taken, outer) = (self.branch(walk), self.narrowing.clone());
        let (value, skipped) = (taken.value.clone(), self.branch(|_| Object::default()));
        self.join(vec![taken, skipped]);
        self.narrowing = outer;
        value
    }

    /// Walks one branch, and takes back what it did to the variables that were there before.
    fn branch(&mut self, walk: impl FnOnce(&mut Self) -> Object) -> Ending {
        let (outer, older, narrowing) =
            (self.frames.changes.replace(Vec::new()), self.frames.count(), self.narrowing.clone());
        let conditional = std::mem::replace(&mut self.run.shell.control.conditional, true);
        let value = walk(self);
        self.run.shell.control.conditional = conditional;
        let mut variables = BTreeMap::new();
        let changes = std::mem::replace(&mut self.frames.changes, outer).unwrap_or_default();
        for (frame, name, earlier) in changes.into_iter().rev().filter(|(frame, ..)| *frame < older) {
            if let Some(last) = self.frames.put(frame, &name, earlier) {
                variables.entry((frame, name)).or_insert(last);
            }
        }
        Ending {
            value,
            leaving: self.leaving.take(),
            narrowing: std::mem::replace(&mut self.narrowing, narrowing),
            variables,
        }
    }

    fn join(&mut self, endings: Vec<Ending>) -> Object {
        let going_on: Vec<_> = endings.iter().filter(|ending| ending.leaving.is_none()).collect();
        match going_on.as_slice() {
            [] => {
                self.leaving =
                    endings.iter().filter_map(|ending| ending.leaving).reduce(|a, b| if b < a { b } else { a })
            }
            [only] => self.narrowing = only.narrowing.clone(),
            _ => {}
        }
        let lasting: Vec<_> = endings.iter().filter(|ending| ending.leaving != Some(Leaving::Program)).collect();
        let changed: std::collections::BTreeSet<_> =
            lasting.iter().flat_map(|ending| ending.variables.keys()).collect();
        for key @ (frame, name) in changed {
            let earlier = self.frames.variable(*frame, name);
            let value =
                Object::either(lasting.iter().filter_map(|ending| ending.variables.get(key).or(earlier)).cloned());
            if self.spend(value.size() + lasting.len()) {
                self.frames.set(*frame, name, value);
            }
        }
        Object::either(going_on.iter().map(|ending| ending.value.clone()))
    }
}
