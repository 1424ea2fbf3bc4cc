//! make's first phase: it reads the files, sets variables and collects rules.

use std::rc::Rc;

use super::syntax::{self, Assignment, Condition, Statement};
use super::{Make, Rule, Variable};
use crate::model::Node;
use crate::shell::state::place::Last;
use crate::shell::tasks::{DEPTH, text_of};
use crate::shell::value::{UNKNOWN, Value, is_known};

/// Files that are included. The rest are mostly lists of a compiler's dependencies.
const INCLUDES: usize = 32;

impl Make<'_, '_, '_> {
    pub(super) fn read_file(&mut self, path: &str, text: &str) {
        self.files.push(path.to_owned());
        let statements = syntax::parse_file(&self.runner.run.shell.disk, text);
        self.read(&statements, true);
    }

    /// Unless it `is_sure`, the statements are in a branch that may not be the one that counts.
    pub(super) fn read(&mut self, statements: &[Statement], is_sure: bool) {
        self.depth += 1;
        self.runner.is_partial |= self.depth > DEPTH;
        for statement in statements {
            if self.depth > DEPTH || !self.runner.has_room(0) {
                break;
            }
            match statement {
                Statement::Assign(assignment) => self.assign(assignment, is_sure),
                Statement::Rule { targets, pattern, prerequisites, order_only, is_double } => {
                    let (targets, order_only) = (self.words(targets), self.words(order_only));
                    let (prerequisites, pattern) =
                        (self.words(prerequisites), pattern.as_ref().map(|text| self.expand(text).text));
                    self.add_rule(
                        &targets,
                        Rule { pattern, prerequisites, order_only, is_double: *is_double, ..Rule::default() },
                    );
                }
                Statement::TargetAssign(targets, assignment) => {
                    let targets = self.words(targets);
                    self.target_variables.extend(targets.into_iter().map(|target| (target, assignment.clone())));
                }
                Statement::Recipe(line) => {
                    self.rules.last_mut().into_iter().for_each(|rule| Rc::make_mut(rule).recipe.push(line.clone()))
                }
                Statement::Include(paths) => self.words(paths).iter().for_each(|path| self.include(path)),
                Statement::Expand(text) => _ = self.expand(text),
                Statement::Branches(branches) => self.branches(branches, is_sure),
                Statement::NotUnderstood => self.runner.is_partial = true,
            }
        }
        self.depth -= 1;
    }

    fn branches(&mut self, branches: &[(Condition, Vec<Statement>)], mut is_sure: bool) {
        for (condition, body) in branches {
            let holds = match condition {
                Condition::Always => Some(true),
                Condition::Equal { left, right, holds } => {
                    let (left, right) = (self.expand(left).text, self.expand(right).text);
                    (is_known(&left) && is_known(&right)).then(|| (left.trim() == right.trim()) == *holds)
                }
                Condition::Defined { name, holds } => {
                    let name = self.expand(name).text;
                    let text = self.variable(name.trim()).map(|variable| variable.value.text).unwrap_or_default();
                    is_known(&text).then_some(text.is_empty() != *holds)
                }
            };
            is_sure &= holds.is_some();
            if holds != Some(false) {
                self.read(body, is_sure);
            }
            if holds == Some(true) {
                break;
            }
        }
    }

    fn add_rule(&mut self, targets: &[String], rule: Rule) {
        let position = self.rules.len();
        for target in targets {
            match target.as_str() {
                ".PHONY" => self.phony.extend(rule.prerequisites.iter().cloned()),
                ".ONESHELL" => self.is_one_shell = true,
                ".EXPORT_ALL_VARIABLES" => self.exports_all = true,
                _ if target.contains('%') => self.patterns.push((target.clone(), position)),
                _ => {
                    if !target.starts_with('.') || target.contains('/') {
                        self.first_target.get_or_insert_with(|| target.clone());
                    }
                    self.targets.entry(target.trim_start_matches("./").into()).or_default().push(position);
                }
            }
        }
        self.rules.push(Rc::new(rule));
    }

    fn include(&mut self, pattern: &str) {
        for path in self.wildcard(pattern) {
            let shell = &mut *self.runner.run.shell;
            if path.ends_with(".d")
                || shell.place(&path, Last::Followed).is_none_or(|place| place.node == Node::Missing)
            {
                continue;
            }
            match (self.files.len() < INCLUDES).then(|| text_of(shell, &path)).flatten() {
                Some(text) => self.read_file(&path, &text),
                None => self.has_unread_file = true,
            }
        }
    }

    pub(super) fn assign(&mut self, assignment: &Assignment, is_sure: bool) {
        let name = self.expand(&assignment.name).text.trim().to_owned();
        if assignment.exports {
            self.exports_all |= name.is_empty();
            self.exported.extend(name.split_whitespace().map(str::to_owned));
        }
        if assignment.operator.is_empty() || (self.overrides.contains_key(&name) && !assignment.overrides) {
            return;
        }
        let earlier = if assignment.operator.starts_with(['?', '+']) || !is_sure { self.variable(&name) } else { None };
        let lazy = |text: String| Variable { value: Value::new(text), is_lazy: true };
        let mut variable = match (assignment.operator.as_str(), &earlier) {
            ("?=", Some(earlier)) if self.variables.contains_key(&name) || !self.is_guessed(&name) => earlier.clone(),
            ("+=", Some(earlier)) if earlier.is_lazy => lazy(format!("{} {}", earlier.value.text, assignment.value)),
            ("+=", Some(earlier)) => {
                Variable::simple(Value::join([&earlier.value, &self.expand(&assignment.value)], " "))
            }
            ("=" | "?=" | "+=", _) => lazy(assignment.value.clone()),
            ("!=", _) => {
                let script = self.expand(&assignment.value);
                Variable::simple(self.shell_output(&script))
            }
            _ => Variable::simple(self.expand(&assignment.value)),
        };
        let replaces = !assignment.operator.starts_with(['?', '+']) && self.variables.contains_key(&name);
        if replaces && earlier.is_some_and(|earlier| earlier.value != variable.value) {
            variable = Variable::simple(variable.value.with(UNKNOWN));
        }
        if self.runner.has_room(variable.value.size()) {
            self.overrides.remove(&name);
            self.variables.insert(name, variable);
        }
    }

    /// Whether a variable is only taken for set because a file that was not read might set it.
    fn is_guessed(&mut self, name: &str) -> bool {
        self.has_unread_file && self.runner.inherited_or_loaded(name).is_none()
    }
}
