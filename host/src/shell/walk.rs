//! Follows lists, pipelines, branches and loops. Every branch is taken, since any may run.

use std::rc::Rc;

use brush_parser::ast::{self, CompoundCommand, CompoundList, SeparatorOperator};

use super::scope::{CWD, Scope};
use super::syntax::{self, Failure, Line};
use super::value::{UNKNOWN, Value, merge};
use super::{Shell, limits};

/// How a piece of the line ends.
#[derive(Clone, Default)]
pub struct Outcome {
    pub output: Value,
    /// The commands that ran and succeeded if this piece succeeded.
    pub succeeded: Vec<u32>,
    /// It never succeeds.
    pub fails: bool,
    /// It leaves the shell, the function or the turn of the loop, so what follows does not run.
    pub leaves: bool,
    /// It asks a question, so failing is as likely as succeeding.
    pub asks: bool,
}

/// The `succeeded` and `fails` of the last pipeline.
pub type Status = (Vec<u32>, bool);

#[derive(Default)]
pub struct Control {
    /// The commands that must have succeeded for the walk to be here.
    pub requires: Vec<u32>,
    /// The programs that the walk is running under, outermost first.
    pub wrappers: Vec<String>,
    pub status: Status,
    /// The status before the command that is being expanded, which is what `$?` stands for.
    pub previous: Status,
    /// Each status that `$?` has stood for.
    pub statuses: Vec<Status>,
    /// The commands that had succeeded at every early exit that may count as success.
    pub at_exit: Option<Vec<u32>>,
    /// The folder that stays current if a `cd` to a missing one fails.
    pub stranded_in: Option<String>,
    /// What is being walked may well not run.
    pub doubtful: bool,
    /// The sources of the holes in the text that is being run.
    pub hole_flow: Vec<u32>,
    /// The scripts that run when their shell ends.
    pub traps: Vec<Rc<Value>>,
    /// A status is being tested, which suspends `set -e`.
    testing: bool,
    depth: usize,
}

impl Shell<'_> {
    pub fn script(&mut self, text: &str) -> Outcome {
        if !self.record.spend(text.len()) {
            return Outcome::default();
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        let lines = syntax::parse(&text, &mut self.words, self.control.depth);
        self.lines(&lines)
    }

    pub fn lines(&mut self, lines: &[Line]) -> Outcome {
        let mut outcome = Outcome::default();
        for line in lines {
            let mark = self.control.requires.len();
            for list in &line.program.complete_commands {
                self.extend_list(&mut outcome, list);
            }
            let Some((failure, text)) = &line.failure else {
                continue;
            };
            self.control.requires.truncate(mark);
            outcome.succeeded.clear();
            match failure {
                Failure::Syntax => {
                    let flow = self.opaque_text("syntax", "it does not parse as a shell command", &Value::new(text));
                    outcome.output.push(&Value::unknown(flow));
                }
                Failure::Limit => self.record.exceed("it is nested too deeply or has too many words"),
            }
        }
        outcome
    }

    /// Walks one level deeper, if the limit allows.
    pub fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.control.depth >= limits::DEPTH {
            self.record.exceed("it is nested too deeply");
            return Outcome::default();
        }
        self.control.depth += 1;
        let outcome = walk(self);
        self.control.depth -= 1;
        outcome
    }

    /// Walks something whose changes to the scope, and whose exit, end with it.
    pub fn process(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (scope, mark) = (self.scope.clone(), self.control.requires.len());
        let (at_exit, stranded_in) = (self.control.at_exit.take(), self.control.stranded_in.take());
        let traps = self.control.traps.len();
        let mut outcome = walk(self);
        outcome.succeeded.extend(self.control.requires.drain(mark.min(self.control.requires.len())..));
        if let Some(at_exit) = std::mem::replace(&mut self.control.at_exit, at_exit) {
            outcome.succeeded.retain(|command| at_exit.contains(command));
            outcome.fails = false;
        }
        self.run_traps(traps);
        (self.scope, self.control.stranded_in) = (scope, stranded_in);
        Outcome { leaves: false, ..outcome }
    }

    /// Walks something that may not run at all, and keeps both possibilities.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let mut scopes = vec![self.scope.clone()];
        let outcome = self.branch(&mut scopes, walk);
        self.join(scopes);
        outcome
    }

    /// Walks one of several branches. The scope that it leaves goes to `scopes`, and the current one stays.
    pub fn branch(&mut self, scopes: &mut Vec<Scope>, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (before, mark) = (self.scope.clone(), self.control.requires.len());
        let doubtful = std::mem::replace(&mut self.control.doubtful, true);
        let outcome = walk(self);
        self.control.doubtful = doubtful;
        self.control.requires.truncate(mark);
        let after = std::mem::replace(&mut self.scope, before);
        // `break` and `return` carry their variables on; only a failing exit surely takes them away.
        if !(outcome.leaves && outcome.fails) {
            scopes.push(after);
        }
        outcome
    }

    pub fn join(&mut self, scopes: Vec<Scope>) {
        let joined = scopes.into_iter().reduce(|mut joined, scope| {
            if self.record.spend(scope.size()) {
                joined.join(&scope);
            }
            joined
        });
        if let Some(joined) = joined {
            self.scope = joined;
        }
    }

    pub fn tested(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let testing = std::mem::replace(&mut self.control.testing, true);
        let outcome = walk(self);
        self.control.testing = testing;
        outcome
    }

    /// Walks the script of a new shell, whose `set -e` counts even if its own status is tested.
    pub fn untested(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let testing = std::mem::take(&mut self.control.testing);
        let outcome = walk(self);
        self.control.testing = testing;
        outcome
    }

    pub fn list(&mut self, list: &CompoundList) -> Outcome {
        let mut outcome = Outcome::default();
        self.extend_list(&mut outcome, list);
        outcome
    }

    fn extend_list(&mut self, so_far: &mut Outcome, list: &CompoundList) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let mut outcome = match separator {
                SeparatorOperator::Sequence => self.chain(chain),
                SeparatorOperator::Async => {
                    Outcome { output: self.process(|shell| shell.chain(chain)).output, ..Outcome::default() }
                }
            };
            let ends_on_failure = self.scope.errexit && !self.control.testing;
            // A failure before the last `&&` does not end the shell, even under `set -e`.
            let only_or = chain.additional.iter().all(|link| matches!(link, ast::AndOr::Or(_)));
            if ends_on_failure && only_or {
                self.control.requires.append(&mut outcome.succeeded);
            }
            if let Some(folder) = self.control.stranded_in.take().filter(|_| !(ends_on_failure && only_or)) {
                let mut stranded = self.scope.clone();
                stranded.set(CWD, Value::new(folder));
                self.scope.join(&stranded);
            }
            self.control.status = (outcome.succeeded.clone(), outcome.fails);
            so_far.output.push(&outcome.output);
            let output = std::mem::take(&mut so_far.output);
            *so_far = if so_far.leaves { Outcome { output, ..so_far.clone() } } else { Outcome { output, ..outcome } };
        }
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &ast::AndOrList) -> Outcome {
        let count = chain.additional.len();
        let link = |shell: &mut Self, pipeline, position: usize| {
            if position < count { shell.tested(|shell| shell.pipeline(pipeline)) } else { shell.pipeline(pipeline) }
        };
        let mut left = link(self, &chain.first, 0);
        // The scopes in which a question was answered with no, so that the rest was skipped.
        let mut skipped = Vec::new();
        let doubtful = self.control.doubtful;
        for (position, next) in (1..).zip(&chain.additional) {
            let mark = self.control.requires.len();
            let right = match next {
                ast::AndOr::And(pipeline) => {
                    if left.asks || left.fails {
                        skipped.push(self.scope.clone());
                        self.control.doubtful = true;
                    }
                    self.control.requires.extend(&left.succeeded);
                    self.control.status = (left.succeeded.clone(), false);
                    let right = link(self, pipeline, position);
                    left.succeeded = self.control.requires.split_off(mark.min(self.control.requires.len()));
                    left.succeeded.extend(&right.succeeded);
                    (left.fails, left.asks) = (left.fails || right.fails, right.asks);
                    right
                }
                ast::AndOr::Or(pipeline) => {
                    self.control.status = (Vec::new(), true);
                    let mut scopes = vec![self.scope.clone()];
                    skipped.push(self.scope.clone());
                    self.join(std::mem::take(&mut skipped));
                    let stranded_in = self.control.stranded_in.take();
                    let right = self.branch(&mut scopes, |shell| link(shell, pipeline, position));
                    self.join(scopes);
                    if right.leaves {
                        self.control.requires.append(&mut left.succeeded);
                    } else {
                        self.control.stranded_in = stranded_in;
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
        self.control.doubtful = doubtful;
        skipped.insert(0, self.scope.clone());
        self.join(skipped);
        left
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Outcome {
        let stages = |shell: &mut Self| match pipeline.seq.as_slice() {
            [command] => shell.command(command),
            commands => shell.stages(commands),
        };
        if !pipeline.bang {
            return stages(self);
        }
        Outcome { output: self.tested(stages).output, asks: true, ..Outcome::default() }
    }

    fn stages(&mut self, commands: &[ast::Command]) -> Outcome {
        let outer = self.stdin.clone();
        let mut last = Outcome::default();
        for (position, command) in commands.iter().enumerate() {
            if position > 0 {
                self.stdin = Some(std::mem::take(&mut last.output));
            }
            let earlier = if self.scope.pipefail { last.succeeded } else { Vec::new() };
            last = self.process(|shell| shell.command(command));
            last.succeeded.extend(earlier);
        }
        self.stdin = outer;
        last
    }

    fn command(&mut self, command: &ast::Command) -> Outcome {
        let held = self.stdin.as_ref().map_or(0, Value::size) + self.scope.size();
        if !(self.record.step() && self.record.spend(held)) {
            return Outcome::default();
        }
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => self.compound(compound, redirects.as_ref()),
            ast::Command::Function(function) => {
                let name = self.word_text(&function.fname).text;
                self.record.spend(function.body.to_string().len() * size_of::<ast::Word>());
                Rc::make_mut(&mut self.scope.functions).insert(name.into(), Rc::new(function.body.clone()));
                Outcome::default()
            }
            // The lexer makes a simple command of `[[ … ]]`.
            ast::Command::ExtendedTest(..) => Outcome::default(),
        }
    }

    pub fn compound(&mut self, compound: &CompoundCommand, redirects: Option<&ast::RedirectList>) -> Outcome {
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
                | CompoundCommand::Coprocess(_) => Outcome {
                    output: Value::unknown(shell.opaque("syntax", "an unusual group", &[])),
                    ..Outcome::default()
                },
            })
        })
    }
}
