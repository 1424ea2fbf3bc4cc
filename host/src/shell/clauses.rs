//! `if`, `case` and the loops.

use brush_parser::ast::{self, CompoundList};

use super::scope::ARGUMENTS;
use super::value::{UNKNOWN, Value, folder_name, merge};
use super::walk::Outcome;
use super::{Shell, limits};

impl Shell<'_> {
    pub fn if_clause(&mut self, clause: &ast::IfClauseCommand) -> Outcome {
        let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let (mut scopes, mut flow, mut exhaustive) = (Vec::new(), Vec::new(), false);
        // For each branch that can end in success: what holds on entering it, and what its success shows.
        let mut ways_on = Vec::new();
        let (mut only_exits, mut otherwise) = (true, Vec::new());
        for (condition, body) in std::iter::once((Some(&clause.condition), &clause.then)).chain(others) {
            exhaustive = condition.is_none();
            let first = self.record.commands.len();
            let test = condition.map(|list| self.tested(|shell| shell.list(list))).unwrap_or_default();
            let mut holds = otherwise.clone();
            holds.extend(test.succeeded);
            // Past `if ! command`, the command has succeeded.
            if condition.is_some_and(is_one_negated_command) && self.record.commands.len() == first + 1 {
                otherwise.extend(u32::try_from(first));
            }
            let outcome = self.branch(&mut scopes, |shell| {
                shell.control.requires.extend(&holds);
                shell.list(body)
            });
            merge(&mut flow, &test.output.flow);
            merge(&mut flow, &outcome.output.flow);
            if !outcome.leaves {
                only_exits &= !outcome.fails;
                ways_on.extend((!outcome.fails).then_some((holds, outcome.succeeded)));
            }
        }
        if !exhaustive {
            scopes.push(self.scope.clone());
            ways_on.push((otherwise, Vec::new()));
        }
        self.join(scopes);
        let (mut holds, mut succeeded) = ways_on.pop().filter(|_| ways_on.is_empty()).unwrap_or_default();
        let shown = if only_exits { &mut self.control.requires } else { &mut succeeded };
        shown.append(&mut holds);
        Outcome { output: Value::unknown(flow), succeeded, ..Outcome::default() }
    }

    pub fn case_clause(&mut self, clause: &ast::CaseClauseCommand) -> Outcome {
        self.word_text(&clause.value);
        let (mut scopes, mut flow) = (Vec::new(), Vec::new());
        for case in &clause.cases {
            case.patterns.iter().for_each(|pattern| _ = self.word_text(pattern));
            let outcome =
                self.branch(&mut scopes, |shell| case.cmd.as_ref().map(|list| shell.list(list)).unwrap_or_default());
            merge(&mut flow, &outcome.output.flow);
        }
        if !clause.cases.iter().flat_map(|case| &case.patterns).any(|pattern| pattern.value == "*") {
            scopes.push(self.scope.clone());
        }
        self.join(scopes);
        Outcome { output: Value::unknown(flow), ..Outcome::default() }
    }

    pub fn for_loop(&mut self, clause: &ast::ForClauseCommand) -> Outcome {
        let items = match &clause.values {
            Some(words) => words.iter().flat_map(|word| self.fields(&self.words.get(&word.value))).collect(),
            None => {
                self.scope.items(ARGUMENTS).map_or_else(|| vec![Value::unknown(Vec::new())], |items| items.to_vec())
            }
        };
        let (mut output, mark) = (Value::default(), self.control.requires.len());
        for item in summarise(items) {
            self.scope.set(&clause.variable_name, item);
            output.push(&self.list(&clause.body.list).output);
            self.control.requires.truncate(mark);
            if !self.record.step() {
                break;
            }
        }
        Outcome { output, ..Outcome::default() }
    }

    /// Takes one turn, or one for each line of known input that the condition reads.
    pub fn while_loop(&mut self, clause: &ast::WhileOrUntilClauseCommand, on_success: bool) -> Outcome {
        let unread = |shell: &Self| shell.stdin.as_ref().map_or(0, |input| input.text.len());
        let mut output = Value::default();
        loop {
            let before = unread(self);
            let test = self.tested(|shell| shell.list(&clause.0));
            let reads_on = (1..before).contains(&unread(self));
            let turn = self.perhaps(|shell| {
                shell.control.requires.extend(test.succeeded.iter().filter(|_| on_success));
                shell.list(&clause.1.list)
            });
            output.push(&turn.output);
            if !(reads_on && self.record.step()) {
                return Outcome { output, ..Outcome::default() };
            }
        }
    }
}

fn is_one_negated_command(list: &CompoundList) -> bool {
    let [ast::CompoundListItem(chain, _)] = list.0.as_slice() else { return false };
    chain.additional.is_empty() && chain.first.bang && chain.first.seq.len() == 1
}

/// One item that stands for many numbers, or for many entries of one folder.
pub fn summarise(items: Vec<Value>) -> Vec<Value> {
    let Some(first) = items.first().filter(|_| items.len() > limits::TURNS) else {
        return items;
    };
    if items.iter().all(|item| item.text.parse::<i64>().is_ok()) {
        return vec![first.with(super::value::NUMBER)];
    }
    let (folder, extension) = (folder_name(&first.text), first.text.rsplit_once('.').map_or("", |(_, last)| last));
    let alike = |item: &Value| folder_name(&item.text) == folder && item.text.ends_with(&format!(".{extension}"));
    if items.len() > limits::MATCHES / 2 && items.iter().all(alike) {
        return vec![Value::join(&items, "").with(format!("{folder}/{UNKNOWN}.{extension}"))];
    }
    items
}
