//! One simple command: its assignments, its words, and what its name stands for.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::files::Write;
use super::scope::{ARGUMENTS, CWD};
use super::syntax::{Part, Word, assigned_name};
use super::value::{Flow, UNKNOWN, Value, among, merge};
use super::walk::Outcome;
use super::{Shell, table};
use crate::call::Command;

/// Builtins whose arguments are assignments, and so are not split.
const DECLARATIONS: &str = "export local declare typeset readonly";

#[derive(Default)]
struct Simple<'c> {
    assignments: Vec<Rc<Word>>,
    words: Vec<Rc<Word>>,
    redirects: Vec<&'c ast::IoRedirect>,
}

impl Shell<'_> {
    pub fn simple(&mut self, command: &ast::SimpleCommand) -> Outcome {
        let mut simple = Simple::default();
        simple.words.extend(command.word_or_name.iter().map(|word| self.words.get(&word.value)));
        let before = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        for (item, leads) in before.chain(command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false)))
        {
            match item {
                Item::IoRedirect(redirect) => simple.redirects.push(redirect),
                Item::AssignmentWord(_, word) if leads => simple.assignments.push(self.words.get(&word.value)),
                Item::AssignmentWord(_, word) | Item::Word(word) => simple.words.push(self.words.get(&word.value)),
                Item::ProcessSubstitution(..) => _ = self.opaque("syntax", "an unusual substitution", &[]),
            }
        }
        self.for_each_alternative(&simple)
    }

    /// Walks the command once for each value that branches may have left in a variable that it uses.
    fn for_each_alternative(&mut self, simple: &Simple) -> Outcome {
        let targets = simple.redirects.iter().filter_map(|redirect| match redirect {
            ast::IoRedirect::File(_, _, ast::IoFileRedirectTarget::Filename(word)) => Some(self.words.get(&word.value)),
            _ => None,
        });
        let targets: Vec<_> = targets.collect();
        let parts = simple.assignments.iter().chain(&simple.words).chain(&targets).flat_map(|word| word.iter());
        let names =
            parts.filter_map(|part| if let Part::Parameter(used) = part { Some(used.name.as_str()) } else { None });
        let undecided = names.chain([CWD]).find_map(|name| {
            self.scope
                .variable(name)
                .filter(|variable| variable.alternatives.len() > 1)
                .map(|variable| (name, variable))
        });
        let Some((name, variable)) = undecided else {
            return self.decided(simple);
        };
        let (before, mut scopes, mut outcomes) = (self.scope.clone(), Vec::new(), Vec::new());
        for items in &variable.alternatives {
            if self.record.step() {
                self.scope = before.clone();
                self.scope.set_items(name, items.clone());
                outcomes.push(self.nested(|shell| shell.for_each_alternative(simple)));
                scopes.push(self.scope.clone());
            }
        }
        self.join(scopes);
        let either = |mut first: Outcome, other: Outcome| {
            if first.output.text != other.output.text {
                first.output.text = UNKNOWN.into();
            }
            merge(&mut first.output.flow, &other.output.flow);
            first
        };
        outcomes.into_iter().reduce(either).unwrap_or_default()
    }

    fn decided(&mut self, simple: &Simple) -> Outcome {
        let (outer, first_effect) = (self.record.current.take(), self.record.effects.len());
        let status = std::mem::take(&mut self.control.status);
        self.control.previous = status.clone();
        let argv = self.arguments(&simple.words);
        let redirects = self.open(simple.redirects.iter().copied());
        if matches!(argv.as_slice(), [only] if only.text == "exec") {
            self.keep_open(&redirects);
        }
        let names: Vec<_> = simple.assignments.iter().filter_map(|word| assigned_name(word)).collect();
        let saved: Vec<_> = names.iter().map(|name| (*name, self.scope.variable(name))).collect();
        simple.assignments.iter().for_each(|word| _ = self.assign(word, !argv.is_empty()));
        let mut outcome = self.redirected(redirects, |shell| {
            if argv.is_empty() {
                let (succeeded, fails) = std::mem::take(&mut shell.control.status);
                return Outcome { succeeded, fails, ..Outcome::default() };
            }
            shell.control.status = status;
            let first_command = shell.record.commands.len();
            let outcome = shell.call(&argv);
            if first_command < shell.record.commands.len() {
                shell.record.current = u32::try_from(first_command).ok();
            }
            saved.into_iter().rev().for_each(|(name, variable)| shell.scope.restore(name, variable));
            outcome
        });
        if let Some(file) = self.scope.descriptors.get(&1).cloned().filter(|_| !outcome.output.flow.is_empty()) {
            self.write(&file, &outcome.output, Write::Append);
        }
        // `$(< file)` is the content of the file.
        if let ([], [], [redirect]) = (argv.as_slice(), names.as_slice(), simple.redirects.as_slice())
            && matches!(redirect, ast::IoRedirect::File(_, ast::IoFileRedirectKind::Read, _))
        {
            outcome.output =
                Value::unknown((first_effect..self.record.effects.len()).flat_map(u32::try_from).collect());
        }
        let command = std::mem::replace(&mut self.record.current, outer);
        self.record.adopt(first_effect, command);
        outcome
    }

    fn arguments(&mut self, words: &[Rc<Word>]) -> Vec<Value> {
        let mut argv: Vec<Value> = Vec::with_capacity(words.len());
        for word in words {
            match (argv.first().map(|first| first.text.as_str()), assigned_name(word)) {
                (Some(builtin), Some(name)) if among(builtin, DECLARATIONS) => {
                    let exports = builtin == "export" || argv.iter().any(|word| word.text == "-x");
                    if among(builtin, "local declare typeset") {
                        Rc::make_mut(&mut self.scope.locals).push(name.into());
                    }
                    argv.push(self.assign(word, exports));
                }
                _ => argv.extend(self.fields(word)),
            }
        }
        argv
    }

    /// Carries out `NAME=value`, and gives its text.
    fn assign(&mut self, word: &Word, exports: bool) -> Value {
        let (Some(name), Some(Part::Bare(start))) = (assigned_name(word), word.first()) else {
            return Value::default();
        };
        let operator = start.get(name.len()..).unwrap_or_default();
        let earlier = self.scope.items(name).filter(|_| !operator.starts_with('=')).unwrap_or_default();
        self.record.spend(earlier.iter().map(Value::size).sum());
        if let Some(Part::Array(items)) = word.last() {
            let items: Vec<_> =
                earlier.iter().cloned().chain(items.iter().flat_map(|item| self.fields(item))).collect();
            self.scope.set_items(name, items.into());
            return Value::new(format!("{name}=(…)"));
        }
        let whole = self.text(word);
        let mut value = whole.with(whole.text.split_once('=').map_or("", |(_, value)| value));
        if operator.starts_with('[') {
            // Which item is replaced is not followed, so all stay.
            self.scope.set_items(name, earlier.iter().cloned().chain([value]).collect());
            return whole;
        }
        if operator.starts_with('+') {
            value = Value::join([&self.variable(name), &value], "");
        }
        if exports {
            self.scope.export(name, value)
        } else {
            self.scope.set(name, value)
        }
        whole
    }

    /// Runs a function, or else a program.
    fn call(&mut self, argv: &[Value]) -> Outcome {
        let Some((name, arguments)) = argv.split_first() else {
            return Outcome::default();
        };
        let Some(body) = self.scope.functions.get(name.text.as_str()).cloned() else {
            return self.run(argv);
        };
        let (before, at_exit) = (self.scope.clone(), self.control.at_exit.clone());
        let mark = self.control.requires.len();
        self.scope.locals = Rc::new(vec![ARGUMENTS.into()]);
        self.scope.set_items(ARGUMENTS, arguments.into());
        let mut outcome = self.compound(&body.0, body.1.as_ref());
        for name in std::mem::replace(&mut self.scope.locals, before.locals.clone()).iter() {
            self.scope.restore(name, before.variable(name));
        }
        // A `return` may have skipped the rest, and a failing one does not end the caller.
        outcome.succeeded.extend(self.control.requires.drain(mark.min(self.control.requires.len())..));
        if let Some(early) = self.control.at_exit.as_ref().filter(|now| Some(*now) != at_exit.as_ref()) {
            outcome.succeeded.retain(|command| early.contains(command));
        }
        let exits = self.record.commands.last().is_some_and(|last| last.program() == "exit");
        Outcome { leaves: outcome.leaves && exits, ..outcome }
    }

    /// Records a program's command, and what the table says that it does.
    pub fn run(&mut self, argv: &[Value]) -> Outcome {
        if argv.is_empty() || !self.record.step() {
            return Outcome::default();
        }
        let wrappers = self.control.wrappers.iter().map(|name| ("wrapper".to_owned(), name.clone()));
        let host = self.scope.machine.host().map(|host| ("host".to_owned(), self.spelled(host)));
        let mut requires: Flow = self.control.requires.clone();
        requires.sort_unstable();
        requires.dedup();
        let index = self.record.begin(Command {
            argv: argv.iter().map(|word| self.spelled(&word.text)).collect(),
            cwd: self.spelled(self.scope.cwd()),
            stdin: self.stdin.as_ref().and_then(Value::known).filter(|text| !text.is_empty()).map(str::to_owned),
            requires,
            decisive: false,
            attributes: wrappers.chain(host).chain(self.scope.environment()).collect(),
        });
        table::run(self, argv, index)
    }
}
