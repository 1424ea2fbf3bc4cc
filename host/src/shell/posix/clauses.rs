//! `if`, `case` and the loops.

use brush_parser::ast::{self, CompoundList};

use crate::shell::limits;
use crate::shell::state::scope::ARGUMENTS;
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{Value, merge};

impl Shell<'_> {
    pub(super) fn if_clause(&mut self, clause: &ast::IfClauseCommand) -> Completion {
        let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let (mut scopes, mut flow, mut exhaustive) = (Vec::new(), Vec::new(), false);
        // For each branch that can end in success: what holds on entering it, and what its success shows.
        let mut ways_on = Vec::new();
        let (mut only_exits, mut otherwise) = (true, Vec::new());
        for (condition, body) in std::iter::once((Some(&clause.condition), &clause.then)).chain(others) {
            exhaustive = condition.is_none();
            let first = self.recorder.commands.len();
            let test = condition.map(|list| self.tested(|shell| shell.list(list))).unwrap_or_default();
            let mut holds = otherwise.clone();
            holds.extend(test.succeeded);
            // Past `if ! command`, the command has succeeded.
            if condition.is_some_and(is_one_negated_command) && self.recorder.commands.len() == first + 1 {
                otherwise.extend(u32::try_from(first));
            }
            let completion = self.branch(&mut scopes, |shell| {
                shell.control.requires.extend(&holds);
                shell.list(body)
            });
            merge(&mut flow, &test.output.flow);
            merge(&mut flow, &completion.output.flow);
            if !completion.leaves {
                only_exits &= !completion.fails;
                ways_on.extend((!completion.fails).then_some((holds, completion.succeeded)));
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
        Completion { output: Value::unknown(flow), succeeded, ..Completion::default() }
    }

    pub(super) fn case_clause(&mut self, clause: &ast::CaseClauseCommand) -> Completion {
        self.word_text(&clause.value);
        let (mut scopes, mut flow) = (Vec::new(), Vec::new());
        for case in &clause.cases {
            case.patterns.iter().for_each(|pattern| _ = self.word_text(pattern));
            let completion =
                self.branch(&mut scopes, |shell| case.cmd.as_ref().map(|list| shell.list(list)).unwrap_or_default());
            merge(&mut flow, &completion.output.flow);
        }
        if !clause.cases.iter().flat_map(|case| &case.patterns).any(|pattern| pattern.value == "*") {
            scopes.push(self.scope.clone());
        }
        self.join(scopes);
        Completion { output: Value::unknown(flow), ..Completion::default() }
    }

    pub(super) fn for_loop(&mut self, clause: &ast::ForClauseCommand) -> Completion {
        let words: Vec<_> = clause.values.iter().flatten().map(|word| self.parsers.posix.get(&word.value)).collect();
        self.for_each_reading(&words, &mut |shell| {
            let items = match &clause.values {
                Some(_) => words.iter().flat_map(|word| shell.fields(word)).collect(),
                None => shell.items(ARGUMENTS),
            };
            let items = items.into_iter().flat_map(|item| shell.listed_words(&item).unwrap_or_else(|| vec![item]));
            let (items, mut output, mark) = (items.collect(), Value::default(), shell.control.requires.len());
            shell.for_each_item(items, |shell, _, item| {
                let stands_for_many = item.known().is_none();
                shell.scope.set(&clause.variable_name, item);
                output.push(&shell.repeating(stands_for_many, |shell| shell.list(&clause.body.list)).output);
                shell.control.requires.truncate(mark);
            });
            Completion { output, ..Completion::default() }
        })
    }

    fn repeating(&mut self, repeats: bool, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let outer = self.control.repeats;
        self.control.repeats |= repeats;
        let completion = walk(self);
        self.control.repeats = outer;
        completion
    }

    /// Takes one turn, or one for each line of known input that the condition reads.
    pub(super) fn while_loop(&mut self, clause: &ast::WhileOrUntilClauseCommand, on_success: bool) -> Completion {
        let unread = |shell: &Self| shell.stdin.as_ref().map_or(0, |input| input.text.len());
        let mut output = Value::default();
        let mut turn = |shell: &mut Self| {
            let before = unread(shell);
            let test = shell.tested(|shell| shell.list(&clause.0));
            let reads_on = (1..before).contains(&unread(shell));
            let body = |shell: &mut Self| {
                shell.control.requires.extend(test.succeeded.iter().filter(|_| on_success));
                shell.list(&clause.1.list)
            };
            output.push(&shell.repeating(true, |shell| shell.perhaps(body)).output);
            reads_on
        };
        let reads_lines = reads_lines(&clause.0);
        if reads_lines {
            self.stdin = self.stdin.take().map(|input| self.load_start(&input.candidates()));
        }
        match self.stdin.take_if(|input| reads_lines && input.text.lines().nth(limits::TURNS).is_some()) {
            // Handing each turn all the lines that are left would take quadratic time.
            Some(input) if self.recorder.spend(input.text.lines().count() * input.with("").size()) => {
                let lines = input.text.lines().map(|line| input.with(line)).collect();
                self.for_each_item(lines, |shell, _, line| {
                    shell.stdin = Some(line.with(format!("{}\n", line.text)));
                    turn(shell);
                });
                self.stdin = Some(input.with(""));
            }
            _ => while turn(self) && self.recorder.step() {},
        }
        Completion { output, ..Completion::default() }
    }
}

fn reads_lines(condition: &CompoundList) -> bool {
    let first = condition.0.first().and_then(|item| item.0.first.seq.first());
    matches!(first, Some(ast::Command::Simple(command)) if command.word_or_name.as_ref().is_some_and(|name| name.value == "read"))
}

fn is_one_negated_command(list: &CompoundList) -> bool {
    let [ast::CompoundListItem(chain, _)] = list.0.as_slice() else { return false };
    chain.additional.is_empty() && chain.first.bang && chain.first.seq.len() == 1
}
