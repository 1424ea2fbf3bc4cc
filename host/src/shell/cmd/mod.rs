//! Walks a line of cmd, or a batch file. Only [`walk_line`] and [`walk_file`] are visible outside.

mod builtins;
mod clauses;
mod commands;
mod expand;
mod syntax;

use std::collections::BTreeMap;

use self::syntax::{Link, Node, Sequence};
use super::state::options::Options;
use super::state::scope::{ARGUMENTS, ShellScope};
use super::state::windows::DELAYED_EXPANSION;
use super::state::{Completion, Shell};
use super::value::{Value, merge};

/// How often a label is walked. The last time stands for all the rest.
const VISITS: usize = 8;

struct Script<'t> {
    text: &'t str,
    /// The batch file, unless the text is a command line.
    file: Option<Value>,
    /// Where each label's line starts, by its name in lower case.
    labels: BTreeMap<String, usize>,
    /// Where `goto` has led and the walk has not followed yet, with the scopes that arrive there.
    pending: BTreeMap<usize, Vec<ShellScope>>,
    loop_variables: Vec<(char, Value)>,
    /// What each `setlocal` has put aside.
    saved: Vec<ShellScope>,
}

pub fn walk_line(shell: &mut Shell, text: &str) -> Completion {
    walk(shell, text, None)
}

pub fn walk_file(shell: &mut Shell, text: &str, path: &Value, arguments: &[Value]) -> Completion {
    shell.scope.options = Options::of("cmd");
    let file = path.with(shell.logical(&path.text));
    with_arguments(shell, arguments, |shell| walk(shell, text, Some(file)))
}

fn with_arguments(shell: &mut Shell, arguments: &[Value], walk: impl FnOnce(&mut Shell) -> Completion) -> Completion {
    let outer = shell.scope.variable(ARGUMENTS);
    shell.scope.set_items(ARGUMENTS, arguments.into());
    let completion = shell.nested(walk);
    shell.scope.restore(ARGUMENTS, outer);
    completion
}

fn walk(shell: &mut Shell, text: &str, file: Option<Value>) -> Completion {
    if !shell.recorder.spend(text.len()) {
        return Completion::default();
    }
    shell.scope.options = Options::of("cmd");
    let text = &text.replace('\r', "");
    let (mut labels, mut start) = (BTreeMap::new(), 0);
    for line in text.split_inclusive('\n') {
        label_of(line).map(|name| labels.entry(name).or_insert(start));
        start += line.len();
    }
    Script { text, file, labels, pending: BTreeMap::new(), loop_variables: Vec::new(), saved: Vec::new() }
        .run_from(shell, 0)
}

fn label_of(line: &str) -> Option<String> {
    let name = line.trim_start_matches([' ', '\t']).strip_prefix(':')?.split(char::is_whitespace).next()?;
    (!name.is_empty() && !name.starts_with(':')).then(|| name.to_lowercase())
}

impl Script<'_> {
    /// Walks all that can be reached from a position, until the script or the subroutine ends.
    fn run_from(&mut self, shell: &mut Shell, start: usize) -> Completion {
        let outer = std::mem::replace(&mut self.pending, [(start, vec![shell.scope.clone()])].into());
        let (saved, conditional, repeats) = (self.saved.len(), shell.control.conditional, shell.control.repeats);
        let (mut visits, mut whole) = (BTreeMap::new(), Completion::default());
        while let Some((position, scopes)) = self.pending.pop_first() {
            let count: &mut usize = visits.entry(position).or_default();
            *count += 1;
            if *count > VISITS {
                continue;
            }
            shell.join(scopes);
            shell.control.repeats = repeats || *count == VISITS;
            let mut rest = self.text.get(position..).unwrap_or_default();
            while !rest.is_empty() && shell.recorder.step() {
                shell.control.conditional = conditional || !self.pending.is_empty();
                let completion = self.statement(shell, &mut rest);
                whole.output.push(&completion.output);
                whole.succeeded =
                    if self.pending.is_empty() && visits.len() == 1 { completion.succeeded } else { Vec::new() };
                if completion.leaves {
                    break;
                }
                if rest.is_empty() || label_of(rest).is_some() {
                    self.go_to(shell, self.text.len() - rest.len());
                    break;
                }
            }
        }
        (self.pending, shell.control.conditional, shell.control.repeats) = (outer, conditional, repeats);
        if let Some(first) = self.saved.drain(saved.min(self.saved.len())..).next() {
            shell.scope = first;
        }
        whole
    }

    fn go_to(&mut self, shell: &mut Shell, position: usize) {
        self.pending.entry(position).or_default().push(shell.scope.clone());
    }

    /// Walks the statement at the start of `rest`, and takes it off.
    fn statement(&mut self, shell: &mut Shell, rest: &mut &str) -> Completion {
        let (written, after) = rest.split_at(rest.len() - syntax::parse(rest).rest.len());
        *rest = after;
        if !shell.recorder.spend(written.len() * (1 + shell.scope.size() / 256)) {
            return Completion::default();
        }
        clauses::mark_tested(shell, written);
        let names: Vec<_> = expand::names_in(written).map(|name| shell.environment_name(name)).collect();
        let completion = shell.for_each_value(&names.iter().map(String::as_str).collect::<Vec<_>>(), &mut |shell| {
            let expanded = self.expand_early(shell, &Value::new(written));
            let statement = syntax::parse(&expanded.text);
            if statement.is_cut {
                shell.recorder.exceed("it is nested too deeply");
            }
            let outer = shell.control.hole_flow.clone();
            merge(&mut shell.control.hole_flow, &expanded.flow);
            let completion = self.sequence(shell, &statement.commands);
            shell.control.hole_flow = outer;
            completion
        });
        shell.settle_folder(false);
        completion
    }

    fn sequence(&mut self, shell: &mut Shell, commands: &Sequence) -> Completion {
        let (mut last, mut output) = (Completion::default(), Value::default());
        for (link, node) in commands {
            if !shell.recorder.step() || (last.leaves && *link == Link::Always) {
                break;
            }
            let (earlier, mark) = (std::mem::take(&mut last.output), shell.control.requires.len());
            if *link != Link::Pipe {
                output.push(&earlier);
            }
            last = match link {
                Link::Always => {
                    shell.settle_folder(false);
                    self.node(shell, node)
                }
                Link::OnSuccess => {
                    shell.control.requires.extend(&last.succeeded);
                    // The command before may have failed, so the script may also go on from here.
                    let before = shell.scope.clone();
                    let mut next = self.node(shell, node);
                    if std::mem::take(&mut next.leaves) {
                        shell.scope = before;
                    }
                    next.succeeded.extend(shell.control.requires.drain(mark.min(shell.control.requires.len())..));
                    next
                }
                Link::OnFailure => {
                    let cwd_if_cd_fails = shell.control.cwd_if_cd_fails.take();
                    let next = shell.perhaps(|shell| self.node(shell, node));
                    shell.control.cwd_if_cd_fails = cwd_if_cd_fails.filter(|_| !next.leaves);
                    Completion { output: next.output, ..Completion::default() }
                }
                Link::Pipe => {
                    let outer = shell.stdin.replace(earlier);
                    let next = shell.process(|shell| self.node(shell, node));
                    shell.stdin = outer;
                    next
                }
            };
        }
        output.push(&last.output);
        Completion { output, ..last }
    }

    fn node(&mut self, shell: &mut Shell, node: &Node) -> Completion {
        match node {
            Node::Simple(text) => self.redirected(shell, text, Self::command),
            Node::Group(commands, redirects) => self.redirected(shell, redirects, |script, shell, _| {
                shell.nested(|shell| script.sequence(shell, commands))
            }),
            Node::If { condition, then, otherwise } => {
                shell.nested(|shell| self.branches(shell, condition, then, otherwise))
            }
            Node::For { options, variable, set, body } => {
                shell.nested(|shell| self.for_each(shell, options, *variable, set, body))
            }
        }
    }
}
