//! Follows lists, pipelines, branches and loops. Every branch is taken, since any may run.

use std::rc::Rc;

use brush_parser::ast::{self, CompoundCommand, CompoundList, SeparatorOperator};

use super::syntax::{Failure, Line};
use crate::shell::state::{Block, Completion, ExitStatus, Shell};
use crate::shell::value::{UNKNOWN, Value, merge};

impl Shell<'_> {
    pub(super) fn lines(&mut self, lines: &[Line]) -> Completion {
        let mut completion = Completion::default();
        for line in lines {
            let mark = self.control.requires.len();
            for list in &line.program.complete_commands {
                self.extend_list(&mut completion, list);
            }
            let Some((failure, text)) = &line.failure else {
                continue;
            };
            self.control.requires.truncate(mark);
            completion.succeeded.clear();
            match failure {
                Failure::Syntax => {
                    let flow = self.opaque_text("syntax", "it does not parse as a shell command", &Value::new(text));
                    completion.output.push(&Value::unknown(flow));
                }
                Failure::Limit => self.recorder.exceed("it is nested too deeply or has too many words"),
            }
        }
        completion
    }

    pub(super) fn list(&mut self, list: &CompoundList) -> Completion {
        let mut completion = Completion::default();
        self.extend_list(&mut completion, list);
        completion
    }

    fn extend_list(&mut self, so_far: &mut Completion, list: &CompoundList) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let mut completion = match separator {
                SeparatorOperator::Sequence => self.chain(chain),
                SeparatorOperator::Async => {
                    Completion { output: self.process(|shell| shell.chain(chain)).output, ..Completion::default() }
                }
            };
            let ends_on_failure = self.scope.options.errexit && !self.control.testing;
            // A failure before the last `&&` does not end the shell, even under `set -e`.
            let only_or = chain.additional.iter().all(|link| matches!(link, ast::AndOr::Or(_)));
            if ends_on_failure && only_or {
                self.control.requires.append(&mut completion.succeeded);
            }
            self.settle_folder(ends_on_failure && only_or);
            self.control.status = completion.status();
            so_far.output.push(&completion.output);
            let output = std::mem::take(&mut so_far.output);
            *so_far = if so_far.leaves {
                Completion { output, ..so_far.clone() }
            } else {
                Completion { output, ..completion }
            };
        }
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &ast::AndOrList) -> Completion {
        let count = chain.additional.len();
        let link = |shell: &mut Self, pipeline, position: usize| {
            if position < count { shell.tested(|shell| shell.pipeline(pipeline)) } else { shell.pipeline(pipeline) }
        };
        let mut left = link(self, &chain.first, 0);
        // The scopes in which a question was answered with no, so that the rest was skipped.
        let mut skipped = Vec::new();
        let conditional = self.control.conditional;
        for (position, next) in (1..).zip(&chain.additional) {
            let mark = self.control.requires.len();
            let right = match next {
                ast::AndOr::And(pipeline) => {
                    if left.asks || left.fails {
                        skipped.push(self.scope.clone());
                        self.control.conditional = true;
                    }
                    self.control.requires.extend(&left.succeeded);
                    self.control.status = ExitStatus { succeeded: left.succeeded.clone(), fails: false };
                    let right = link(self, pipeline, position);
                    left.succeeded = self.control.requires.split_off(mark.min(self.control.requires.len()));
                    left.succeeded.extend(&right.succeeded);
                    (left.fails, left.asks) = (left.fails || right.fails, right.asks);
                    right
                }
                ast::AndOr::Or(pipeline) => {
                    self.control.status = ExitStatus { succeeded: Vec::new(), fails: true };
                    let mut scopes = vec![self.scope.clone()];
                    skipped.push(self.scope.clone());
                    self.join(std::mem::take(&mut skipped));
                    let cwd_if_cd_fails = self.control.cwd_if_cd_fails.take();
                    let right = self.branch(&mut scopes, |shell| link(shell, pipeline, position));
                    self.join(scopes);
                    if right.leaves {
                        self.control.requires.append(&mut left.succeeded);
                    } else {
                        self.control.cwd_if_cd_fails = cwd_if_cd_fails;
                    }
                    if !right.fails {
                        (left.succeeded, left.fails) = (Vec::new(), false);
                    }
                    right
                }
            };
            // What is printed only on failure says nothing about what is printed otherwise.
            if matches!(next, ast::AndOr::Or(_)) && !right.output.text.is_empty() {
                merge(&mut left.output.flow, &right.output.flow);
                left.output.text = UNKNOWN.into();
            } else {
                left.output.push(&right.output);
            }
        }
        self.control.conditional = conditional;
        skipped.insert(0, self.scope.clone());
        self.join(skipped);
        left
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Completion {
        let stages = |shell: &mut Self| match pipeline.seq.as_slice() {
            [command] => shell.command(command),
            commands => shell.stages(commands),
        };
        if !pipeline.bang {
            return stages(self);
        }
        Completion { output: self.tested(stages).output, asks: true, ..Completion::default() }
    }

    fn stages(&mut self, commands: &[ast::Command]) -> Completion {
        let (outer, piped) = (self.stdin.clone(), self.control.piped);
        let mut last = Completion::default();
        for (position, command) in commands.iter().enumerate() {
            if position > 0 {
                self.stdin = Some(std::mem::take(&mut last.output));
            }
            let earlier = if self.scope.options.pipefail { last.succeeded } else { Vec::new() };
            let is_last = position + 1 == commands.len();
            self.control.piped = piped || !is_last;
            last = if is_last && self.scope.options.lastpipe {
                self.command(command)
            } else {
                self.process(|shell| shell.command(command))
            };
            last.succeeded.extend(earlier);
        }
        self.stdin = outer;
        last
    }

    fn command(&mut self, command: &ast::Command) -> Completion {
        let held = self.stdin.as_ref().map_or(0, Value::size) + self.scope.size();
        if !(self.recorder.step() && self.recorder.spend(held)) {
            return Completion::default();
        }
        let (earlier_consumers, first_effect) = (self.consumers.len(), self.recorder.effects.len());
        let completion = match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => self.compound(compound, redirects.as_ref()),
            ast::Command::Function(function) => {
                let name = self.word_text(&function.fname).text;
                self.recorder.spend(function.body.to_string().len() * size_of::<ast::Word>());
                let ast::FunctionBody(body, redirects) = function.body.clone();
                let block: Block = Rc::new(move |shell| shell.compound(&body, redirects.as_ref()));
                Rc::make_mut(&mut self.scope.functions).insert(name.into(), block);
                Completion::default()
            }
            // The lexer makes a simple command of `[[ … ]]`.
            ast::Command::ExtendedTest(..) => Completion::default(),
        };
        // The commands of a `>(…)` run even if nothing is seen to write to it, and may get whatever was read.
        for (_, consumer) in self.consumers.split_off(earlier_consumers.min(self.consumers.len())) {
            let mut input =
                Value::unknown((first_effect..self.recorder.effects.len()).flat_map(u32::try_from).collect());
            merge(&mut input.flow, &completion.output.flow);
            self.consume(&consumer, &input);
        }
        completion
    }

    pub(super) fn compound(&mut self, compound: &CompoundCommand, redirects: Option<&ast::RedirectList>) -> Completion {
        let redirects = self.open(redirects.iter().flat_map(|list| &list.0));
        self.redirected(redirects, |shell| {
            shell.nested(|shell| match compound {
                CompoundCommand::BraceGroup(group) => shell.list(&group.list),
                CompoundCommand::Subshell(subshell) => shell.process(|shell| shell.list(&subshell.list)),
                CompoundCommand::IfClause(clause) => shell.if_clause(clause),
                CompoundCommand::CaseClause(clause) => shell.case_clause(clause),
                CompoundCommand::ForClause(clause) => shell.for_loop(clause),
                CompoundCommand::WhileClause(clause) => shell.while_loop(clause, true),
                CompoundCommand::UntilClause(clause) => shell.while_loop(clause, false),
                // The lexer rewrites these.
                CompoundCommand::Arithmetic(_)
                | CompoundCommand::ArithmeticForClause(_)
                | CompoundCommand::Coprocess(_) => Completion {
                    output: Value::unknown(shell.opaque("syntax", "an unusual group", &[])),
                    ..Completion::default()
                },
            })
        })
    }
}
