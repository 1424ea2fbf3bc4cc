//! A command whose variables may have several values is walked once for each reading.

use std::rc::Rc;

use super::scope::CWD;
use super::{Completion, Shell};
use crate::shell::value::{UNKNOWN, merge};

pub type Walk<'w, 'a> = &'w mut dyn FnMut(&mut Shell<'a>) -> Completion;

impl<'a> Shell<'a> {
    /// Takes each value that branches may have left in these variables, and each working folder.
    pub fn for_each_value(&mut self, names: &[&str], walk: Walk<'_, 'a>) -> Completion {
        let all = names.iter().flat_map(|name| [*name, self.scope.referent(name)]);
        let undecided = all.chain([CWD]).find_map(|name| {
            let variable = self.scope.variable(name).filter(|variable| variable.alternatives.len() > 1)?;
            Some((name.to_owned(), variable))
        });
        let Some((name, variable)) = undecided else {
            return walk(self);
        };
        self.either(&variable.alternatives, |shell, items| {
            shell.scope.restore(&name, Some(Rc::new(variable.with_items(items.clone()))));
            shell.nested(|shell| shell.for_each_value(names, walk))
        })
    }

    /// Walks each reading from the same scope, and keeps what any of them may leave.
    pub fn either<T>(&mut self, readings: &[T], mut walk: impl FnMut(&mut Self, &T) -> Completion) -> Completion {
        let (before, mut scopes, mut completions) = (self.scope.clone(), Vec::new(), Vec::new());
        for reading in readings {
            if self.recorder.step() {
                self.scope = before.clone();
                completions.push(walk(self, reading));
                scopes.push(self.scope.clone());
            }
        }
        self.join(scopes);
        any_completion(completions)
    }
}

pub fn any_completion(completions: Vec<Completion>) -> Completion {
    let either = |mut first: Completion, other: Completion| {
        if first.output.text != other.output.text {
            first.output.text = UNKNOWN.into();
        }
        merge(&mut first.output.flow, &other.output.flow);
        first.leaves &= other.leaves;
        first
    };
    completions.into_iter().reduce(either).unwrap_or_default()
}
