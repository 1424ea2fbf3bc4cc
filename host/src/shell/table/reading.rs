//! The ways in which a command's words can be read. An option that the table does not list may or may not take the
//! next word, so there can be more than one.

use super::args::{ALL_UNLISTED, Args, Flag, Syntax};
use super::{Program, Role, table_name};
use crate::shell::programs;
use crate::shell::value::{Value, among};

/// How many ways of reading one command are tried.
const READINGS: usize = 16;

/// The program or one of its subcommands, with the words that belong to it.
pub(super) struct Level {
    pub program: &'static Program,
    /// `program`, after those above it whose options it shares.
    pub shared: Vec<&'static Program>,
    pub args: Args,
}

pub(super) struct Reading {
    /// The levels that have a subcommand, which is their first operand.
    pub parents: Vec<Level>,
    pub last: Level,
    /// The last level's first operand stands where a subcommand must, and is none that the table lists.
    pub unknown_verb: bool,
    doubts: Vec<usize>,
}

/// The readings that deserve to be judged, the plain one first, and whether those are all.
pub(super) fn readings(program: &'static Program, words: &[Value]) -> (Vec<Reading>, bool) {
    explore(|flipped| {
        let mut reading = Reading::new(program, words, flipped);
        (std::mem::take(&mut reading.doubts), (flipped.is_empty() || reading.is_plausible()).then_some(reading))
    })
}

/// Tries each way of settling the doubts that `read` reports. False if there are too many, and then only the
/// first few and the opposite of the plain one are tried.
pub(super) fn explore<T>(mut read: impl FnMut(&[usize]) -> (Vec<usize>, Option<T>)) -> (Vec<T>, bool) {
    let (mut found, mut choices) = (Vec::new(), vec![Vec::new()]);
    for index in 0..READINGS {
        let Some(flipped) = choices.get(index).cloned() else { break };
        let (mut doubts, reading) = read(&flipped);
        found.extend(reading);
        doubts.retain(|doubt| flipped.last().is_none_or(|last| doubt < last));
        doubts.sort_unstable_by(|a, b| b.cmp(a));
        doubts.dedup();
        choices.extend(doubts.into_iter().take(READINGS).map(|doubt| [flipped.as_slice(), &[doubt]].concat()));
    }
    let complete = choices.len() <= READINGS;
    if !complete {
        found.extend(read(ALL_UNLISTED).1);
    }
    (found, complete)
}

impl Reading {
    fn new(mut program: &'static Program, mut words: &[Value], flipped: &[usize]) -> Self {
        let (mut parents, mut shared, mut doubts) = (Vec::<Level>::new(), vec![program], Vec::new());
        let mut help = program.help;
        while !program.verbs.is_empty() {
            // `cargo +nightly test`
            if words.first().is_some_and(|word| word.text.starts_with('+')) {
                words.split_off_first();
            }
            let syntax = Syntax { options_first: true, doubts_unlisted: true, ..syntax(&shared, help) };
            let args = syntax.parse(words, flipped);
            doubts.extend(&args.doubts);
            let Some(verb) = program.verbs.iter().find(|verb| among(args.word(0), verb.names)) else {
                if !args.operands.is_empty() && program.operands.is_empty() && program.act.is_none() {
                    return Self { parents, last: Level { program, shared, args }, unknown_verb: true, doubts };
                }
                break;
            };
            words = words.get(words.len() + 1 - args.operands.len()..).unwrap_or_default();
            parents.push(Level { program, shared: shared.clone(), args });
            if !program.options_after_subcommand {
                shared.pop();
            }
            shared.push(verb);
            program = verb;
            help = if verb.help.is_empty() { help } else { verb.help };
        }
        let args = syntax(&shared, help).parse(words, flipped);
        doubts.extend(&args.doubts);
        Self { parents, last: Level { program, shared, args }, unknown_verb: false, doubts }
    }

    /// A guess counts if it leads to a subcommand or a program that is known, or if the entry lists its switches, so
    /// that an unlisted option is rare.
    fn is_plausible(&self) -> bool {
        let Level { program, args, .. } = &self.last;
        let wraps_known = || {
            let position = program.operands.iter().position(|role| *role == Role::Command);
            let command =
                position.and_then(|from| args.operands.iter().skip(from).find(|word| !word.text.contains('=')));
            let find = |name: &str| programs::find(&table_name(name));
            // If the guess only skips another wrapper, the plain reading has come to the same command.
            let is_wrapper =
                |word: &String| find(word).is_some_and(|program| program.operands.contains(&Role::Command));
            command.is_some_and(|name| find(&name.text).is_some()) && !args.guessed.iter().any(is_wrapper)
        };
        !self.unknown_verb && (args.guessed.is_empty() || program.switches.is_some() || wraps_known())
    }

    /// Whether the program only prints help. With `permutes`, GNU's programs take options after their operands.
    pub fn asks_for_help(&self, permutes: impl FnOnce() -> bool) -> bool {
        let Level { program, args, .. } = &self.last;
        let counts = |(options, operands)| match operands {
            // After an option such as `python -cCODE`, the rest is the code's.
            0 => options == 0 || !program.ends_options_early() || program.switches.is_some(),
            _ => {
                !self.parents.is_empty() || !program.help.is_empty() || (program.abbreviations.is_some() && permutes())
            }
        };
        let asks_version = args.operands.is_empty()
            && matches!(args.options.as_slice(), [only] if only.name == "--version" && only.value.is_none());
        asks_version || args.help.is_some_and(counts) || self.parents.iter().any(|level| level.args.help.is_some())
    }

    /// Whether the program changes and sends nothing. What makes a program's run dry does so for its subcommands.
    pub fn is_dry(&self) -> bool {
        let Level { program, args, .. } = &self.last;
        let levels = || self.parents.iter().chain([&self.last]);
        let is_dry = |(depth, level): (usize, &Level)| {
            levels().skip(depth).any(|below| below.args.is_surely_on(level.program.dry))
        };
        let is_on_above = |names| {
            self.parents.iter().any(|level| level.program.options_after_subcommand && level.args.is_surely_on(names))
        };
        levels().enumerate().any(is_dry)
            || is_on_above(program.dry)
            || !(program.only_with.is_empty() || args.is_on(program.only_with) || is_on_above(program.only_with))
    }
}

impl Program {
    fn ends_options_early(&self) -> bool {
        self.options_first || self.operands.contains(&Role::Command)
    }
}

/// The syntax of the last of `shared`.
fn syntax(shared: &[&'static Program], help: &'static str) -> Syntax<'static> {
    let mut syntax = Syntax { help, ..Syntax::default() };
    let add = |lists: &mut Vec<&'static str>, names: &[&'static str]| {
        lists.extend(names.iter().filter(|names| !names.is_empty()));
    };
    for program in shared {
        add(&mut syntax.valued, &[program.valued, program.paired]);
        syntax.valued.extend(program.options.iter().map(|(names, _)| *names));
        add(&mut syntax.switches, &[program.switches.unwrap_or_default(), program.dry, program.only_with]);
        syntax.switches.extend(program.variants.iter().map(|(names, _)| *names));
        add(&mut syntax.joined, &[program.joined]);
        add(&mut syntax.paired, &[program.paired]);
        syntax.single_dash |= program.single_dash;
        syntax.abbreviations = program.abbreviations;
        syntax.options_first = program.ends_options_early();
        syntax.doubts_unlisted = program.switches.is_some() || program.operands.contains(&Role::Command);
    }
    syntax
}

/// How the table takes an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionUse {
    /// The next word is its value.
    Value,
    Switch,
    DryRun,
    /// It is not listed, and both readings are judged.
    Either,
}

/// How the table takes `option` after the words of `command`, for tests that hold it against the program's own help.
pub fn option_use(command: &[&str], option: &str) -> Option<OptionUse> {
    let (name, verbs) = command.split_first()?;
    let words: Vec<_> = verbs.iter().copied().map(Value::new).collect();
    let Reading { parents, last, unknown_verb: false, .. } = Reading::new(programs::find(name)?, &words, &[]) else {
        return None;
    };
    let (syntax, flag) = (syntax(&last.shared, ""), Flag::new(option));
    Some(match () {
        () if parents.iter().chain([&last]).any(|level| flag.is(level.program.dry)) => OptionUse::DryRun,
        () if flag.is_in(&syntax.valued) => OptionUse::Value,
        () if !syntax.lists(&flag) && (syntax.doubts_unlisted || !last.program.verbs.is_empty()) => OptionUse::Either,
        () => OptionUse::Switch,
    })
}
