//! A command whose variables may have several values is walked once for each reading.

use std::rc::Rc;

use super::syntax::{Parameter, Part, Word, assigned_name};
use crate::shell::limits;
use crate::shell::state::readings::{Walk, any_completion};
use crate::shell::state::{Completion, PickedItem, Shell};
use crate::shell::value::{Value, among};

impl<'a> Shell<'a> {
    pub(super) fn for_each_reading(&mut self, words: &[Rc<Word>], walk: Walk<'_, 'a>) -> Completion {
        let mut used = Vec::new();
        words.iter().for_each(|word| collect_parameters(word, &mut used));
        // `list="$list,$item"` under a condition would double the values of `list` in each turn of a loop.
        used.retain(|used| {
            let is_many =
                self.scope.variable(&used.name).is_some_and(|all| all.alternatives.len() > limits::ALTERNATIVES);
            !(is_many && words.iter().any(|word| assigned_name(word) == Some(&used.name)))
        });
        let mut perhaps_unset = Vec::new();
        let is_test = matches!(words.first().map(|word| word.as_slice()),
            Some([Part::Bare(name) | Part::Quoted(name)]) if among(name, "[ [[ test"));
        for parameter in used.iter().filter(|used| self.may_be_unset(&used.name)).collect::<Vec<_>>() {
            if is_test || parameter.operator.ends_with('?') {
                // The line checks it, so from here on it has a value.
                let value = self.variable(&parameter.name);
                self.scope.set(&parameter.name, value);
            } else if !parameter.operator.ends_with(['-', '=', '+']) {
                perhaps_unset.push(parameter.name.as_str());
            }
        }
        if perhaps_unset.is_empty() || self.scope.options.nounset {
            return self.for_each_alternative(&used, walk);
        }
        self.reads_unset_as_empty = true;
        self.either(&[false, true], |shell, is_unset| {
            let names = perhaps_unset.iter().filter(|_| *is_unset);
            names.clone().for_each(|name| shell.scope.set(name, Value::default()));
            let completion = shell.for_each_alternative(&used, walk);
            for name in names.filter(|name| !words.iter().any(|word| assigned_name(word) == Some(name))) {
                shell.scope.restore(name, None);
            }
            completion
        })
    }

    fn for_each_alternative(&mut self, used: &[&Parameter], walk: Walk<'_, 'a>) -> Completion {
        let names: Vec<_> = used.iter().map(|used| used.name.as_str()).collect();
        self.for_each_value(&names, &mut |shell| shell.for_each_array_item(used, walk))
    }

    /// Takes each item of an array whose subscript is not known.
    fn for_each_array_item(&mut self, used: &[&Parameter], walk: Walk<'_, 'a>) -> Completion {
        let array = used
            .iter()
            .filter(|used| self.is_any_item(used))
            .find_map(|used| Some((&used.name, self.scope.items(&used.name).filter(|items| items.len() > 1)?)));
        let Some((name, items)) = array else {
            return walk(self);
        };
        let (before, outer) = (self.scope.clone(), self.control.picked.take());
        let (mut scopes, mut completions) = (Vec::new(), Vec::new());
        self.for_each_item(items.to_vec(), |shell, position, item| {
            shell.scope = before.clone();
            shell.control.picked = Some(PickedItem { array: name.clone(), position, item });
            completions.push(walk(shell));
            scopes.push(shell.scope.clone());
        });
        self.control.picked = outer;
        self.join(scopes);
        any_completion(completions)
    }
}

fn collect_parameters<'w>(word: &'w [Part], used: &mut Vec<&'w Parameter>) {
    for part in word {
        match part {
            Part::Parameter(parameter) => {
                used.push(parameter);
                parameter.inner.iter().for_each(|inner| collect_parameters(inner, used));
            }
            Part::Array(items) => items.iter().for_each(|item| collect_parameters(item, used)),
            _ => {}
        }
    }
}
