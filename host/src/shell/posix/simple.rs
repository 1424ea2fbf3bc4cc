//! One simple command: its assignments, its words, and what its name stands for.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::assign::DECLARATIONS;
use super::syntax::{Word, assigned_name};
use crate::shell::state::files::Write;
use crate::shell::state::scope::ARGUMENTS;
use crate::shell::state::{Completion, ExitStatus, Shell};
use crate::shell::value::{Value, among};

#[derive(Default)]
struct Simple<'c> {
    assignments: Vec<Rc<Word>>,
    words: Vec<Rc<Word>>,
    redirects: Vec<&'c ast::IoRedirect>,
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, command: &ast::SimpleCommand) -> Completion {
        let mut simple = Simple::default();
        simple.words.extend(command.word_or_name.iter().map(|word| self.parsers.posix.get(&word.value)));
        let before = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        for (item, leads) in before.chain(command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false)))
        {
            match item {
                Item::IoRedirect(redirect) => simple.redirects.push(redirect),
                Item::AssignmentWord(_, word) if leads => simple.assignments.push(self.parsers.posix.get(&word.value)),
                Item::AssignmentWord(_, word) | Item::Word(word) => {
                    simple.words.push(self.parsers.posix.get(&word.value))
                }
                Item::ProcessSubstitution(..) => _ = self.opaque("syntax", "an unusual substitution", &[]),
            }
        }
        let targets = simple.redirects.iter().filter_map(|redirect| match redirect {
            ast::IoRedirect::File(_, _, ast::IoFileRedirectTarget::Filename(word))
            | ast::IoRedirect::OutputAndError(word, _) => Some(self.parsers.posix.get(&word.value)),
            _ => None,
        });
        let words: Vec<_> = simple.words.iter().chain(&simple.assignments).cloned().chain(targets).collect();
        self.for_each_reading(&words, &mut |shell| shell.decided(&simple))
    }

    fn decided(&mut self, simple: &Simple) -> Completion {
        let (outer, first_effect) = (self.recorder.current.take(), self.recorder.effects.len());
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
        let mut completion = self.redirected(redirects, |shell| {
            if argv.is_empty() {
                let ExitStatus { succeeded, fails } = std::mem::take(&mut shell.control.status);
                return Completion { succeeded, fails, ..Completion::default() };
            }
            shell.control.status = status;
            let first_command = shell.recorder.commands.len();
            let completion = shell.call(&argv);
            if first_command < shell.recorder.commands.len() {
                shell.recorder.current = u32::try_from(first_command).ok();
            }
            saved.into_iter().rev().for_each(|(name, variable)| shell.scope.restore(name, variable));
            completion
        });
        if let Some(file) = self.scope.descriptors.get(&1).cloned().filter(|_| !completion.output.flow.is_empty()) {
            self.write(&file, &completion.output, Write::Append);
        }
        // `$(< file)` is the content of the file.
        if let ([], [], [redirect]) = (argv.as_slice(), names.as_slice(), simple.redirects.as_slice())
            && matches!(redirect, ast::IoRedirect::File(_, ast::IoFileRedirectKind::Read, _))
        {
            completion.output =
                Value::unknown((first_effect..self.recorder.effects.len()).flat_map(u32::try_from).collect());
        }
        self.last_argument = argv.last().cloned().unwrap_or_default();
        let command = std::mem::replace(&mut self.recorder.current, outer);
        self.recorder.assign_to_command(first_effect, command);
        completion
    }

    fn arguments(&mut self, words: &[Rc<Word>]) -> Vec<Value> {
        let mut argv: Vec<Value> = Vec::with_capacity(words.len());
        for word in words {
            let declares = argv.first().is_some_and(|builtin| among(&builtin.text, DECLARATIONS));
            match declares.then(|| self.declare(&argv, word)).flatten() {
                Some(declared) => argv.push(declared),
                None => argv.extend(self.fields(word)),
            }
        }
        argv
    }

    /// Runs a function, or else a program.
    fn call(&mut self, argv: &[Value]) -> Completion {
        let Some((name, arguments)) = argv.split_first() else {
            return Completion::default();
        };
        let Some(body) = self.scope.functions.get(name.text.as_str()).cloned() else {
            return self.run(argv);
        };
        let (before, at_exit) = (self.scope.clone(), self.control.at_exit.clone());
        let mark = self.control.requires.len();
        self.scope.locals = Rc::new(vec![ARGUMENTS.into()]);
        self.scope.set_items(ARGUMENTS, arguments.into());
        let mut completion = body(self);
        for name in std::mem::replace(&mut self.scope.locals, before.locals.clone()).iter() {
            self.scope.restore(name, before.variable(name));
        }
        // A `return` may have skipped the rest, and a failing one does not end the caller.
        completion.succeeded.extend(self.control.requires.drain(mark.min(self.control.requires.len())..));
        if let Some(early) = self.control.at_exit.as_ref().filter(|now| Some(*now) != at_exit.as_ref()) {
            completion.succeeded.retain(|command| early.contains(command));
        }
        let exits = self.recorder.commands.last().is_some_and(|last| last.program() == "exit");
        Completion { leaves: completion.leaves && exits, ..completion }
    }
}
