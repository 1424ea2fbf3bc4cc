//! Finds the commands that run hookrein, however they spell it, and hands each command to the rules about commands.

use hookrein_sdk::{Action, Call, Command, Effect, Finding, paths};

use crate::guarded::Guarded;
use crate::rules::{binary, config, loosen, self_approval, unguarded_client};

/// One run of hookrein.
pub struct Invocation<'a> {
    args: &'a [&'a str],
    /// The subcommand, and the word after it.
    pub words: (&'a str, &'a str),
    /// The program is not the one that guards this session.
    pub is_other_binary: bool,
}

impl Invocation<'_> {
    pub fn has_option(&self, option: &str) -> bool {
        self.args.iter().take_while(|word| **word != "--").any(|word| word.split('=').next() == Some(option))
    }

    /// Such as `hookrein bundle add`.
    pub fn name(&self) -> String {
        match self.words {
            (first @ ("bundle" | "prereg" | "log"), second) => format!("hookrein {first} {second}"),
            (first, _) => format!("hookrein {first}"),
        }
    }

    /// `what_it_does` completes a sentence that starts with the name.
    pub fn message(&self, what_it_does: &str) -> String {
        format!("`{}` {what_it_does}. Tell the person why it is needed, and let them run it.", self.name())
    }
}

pub fn is_hookrein(command: &Command) -> bool {
    command.argv.first().is_some_and(|word| names_hookrein(word))
}

pub fn names_hookrein(word: &str) -> bool {
    let name = paths::name(word).as_bytes();
    name.split_at_checked("hookrein".len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(b"hookrein") && matches!(rest, [] | [b'@', ..] | b".exe")
    })
}

pub fn judge(call: &Call, guarded: &Guarded) -> Vec<Finding> {
    let mut effects = vec![Vec::new(); call.commands.len()];
    for effect in &call.effects {
        if let Some(own) = effect.command.and_then(|index| effects.get_mut(index as usize)) {
            own.push(effect);
        }
    }
    let mentions_hookrein = call.commands.iter().any(|command| command.args().any(names_hookrein));
    let of_command = |(command, effects): (&Command, &Vec<&Effect>)| {
        let finding = match command.client() {
            Some(_) => unguarded_client::check(command),
            None => {
                run_directly(call, command, effects, guarded, mentions_hookrein).or_else(|| handed_on(command, effects))
            }
        };
        finding.or_else(|| binary::check_command(command)).or_else(|| config::check_command(command))
    };
    let by_command = call.commands.iter().zip(&effects).filter_map(of_command);
    self_approval::check_prompt(call).into_iter().chain(by_command).collect()
}

fn run_directly(
    call: &Call,
    command: &Command,
    effects: &[&Effect],
    guarded: &Guarded,
    mentions_hookrein: bool,
) -> Option<Finding> {
    let program = effects.iter().find(|effect| effect.action == Action::Execute);
    let is_binary = |effect: &Effect| effect.path().is_some_and(|path| names_hookrein(path) || guarded.is_binary(path));
    let is_copy = || program.is_some_and(|run| is_binary(run) || call.sources_of(run).into_iter().any(is_binary));
    // `$(which hookrein)` has no name, but is looked up in the same line.
    let is_looked_up = || {
        command.argv.first().is_some_and(|first| first.starts_with("${"))
            && (mentions_hookrein || command.program().to_ascii_lowercase().contains("hookrein"))
    };
    if !is_hookrein(command) && !is_looked_up() && !is_copy() {
        return None;
    }
    let is_other_binary = program.and_then(|run| run.path()).is_some_and(|path| !guarded.is_binary(path));
    judge_arguments(&command.args().collect::<Vec<_>>(), is_other_binary)
}

/// A program that is not understood may run its arguments, as `strace` and `tmux` do.
fn handed_on(command: &Command, effects: &[&Effect]) -> Option<Finding> {
    if is_hookrein(command) || !effects.iter().any(|effect| matches!(effect.action, Action::Opaque | Action::Execute)) {
        return None;
    }
    let args: Vec<_> = command.args().collect();
    let as_words =
        args.iter().position(|word| names_hookrein(word)).and_then(|at| judge_arguments(args.get(at + 1..)?, false));
    as_words.or_else(|| {
        let texts = args.iter().copied().chain(command.stdin.as_deref()).filter(|text| text.contains("hookrein"));
        texts.flat_map(|text| text.split(['\n', ';', '&', '|', '(', '{'])).find_map(|line| {
            let mut words = line.split([' ', '\t', '"', '\'', '[', ']', ',', ')', '}']).filter(|word| !word.is_empty());
            let first = words.find(|word| !matches!(*word, "sudo" | "exec" | "spawn"))?;
            names_hookrein(first).then(|| judge_arguments(&words.collect::<Vec<_>>(), false))?
        })
    })
}

fn judge_arguments(args: &[&str], is_other_binary: bool) -> Option<Finding> {
    let args = args.strip_prefix(&["--"]).unwrap_or(args);
    let mut words = args.iter().copied().filter(|word| !word.starts_with('-'));
    let run = Invocation { args, words: (words.next()?, words.next().unwrap_or_default()), is_other_binary };
    if run.has_option("--help") || run.has_option("-h") {
        return None;
    }
    self_approval::check(&run).or_else(|| loosen::check(&run))
}
