//! Patterns such as `git push --force`, matched against parsed commands.

use hookrein_sdk::{Command, paths};

use crate::patterns::{Patterns, name_matches};

/// These run a script with or without the word `run`.
const SCRIPT_RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];

/// A program, a short form of one of its verbs, and the verb.
const ALIASES: &[(&str, &str, &str)] = &[
    ("npm", "i", "install"),
    ("npm", "add", "install"),
    ("npm", "t", "test"),
    ("npm", "run-script", "run"),
    ("pnpm", "i", "install"),
    ("pnpm", "t", "test"),
    ("bun", "i", "install"),
    ("cargo", "b", "build"),
    ("cargo", "c", "check"),
    ("cargo", "r", "run"),
    ("cargo", "t", "test"),
];

pub fn matches(patterns: &Patterns, command: &Command) -> bool {
    if !patterns.is_set() {
        return true;
    }
    let forms = forms(command);
    patterns.hold(&|pattern| forms.iter().any(|form| fits(pattern, form)))
}

/// Whether an argument matches, and none matches an exception.
pub fn has_args(patterns: &Patterns, command: &Command) -> bool {
    patterns.hold(&|pattern| has_option(command, pattern) || command.args().any(|arg| name_matches(pattern, arg)))
}

/// The command, and the commands that it amounts to: each wrapper, and the module of `python -m`.
fn forms(command: &Command) -> Vec<Command> {
    let of = |argv: Vec<String>| Command { argv: plain(argv), ..Command::default() };
    let mut forms = vec![of(command.argv.clone())];
    if command.program().starts_with("python") && command.has_arg("-m") {
        forms.push(of(command.args().skip_while(|arg| *arg != "-m").skip(1).map(String::from).collect()));
    }
    for wrapper in command.wrappers() {
        forms.push(of(wrapper.split(' ').map(String::from).chain(command.argv.iter().cloned()).collect()));
    }
    forms
}

/// The words with the program's bare name, and its verb in full.
fn plain(mut argv: Vec<String>) -> Vec<String> {
    let Some((program, args)) = argv.split_first_mut() else { return argv };
    let name = paths::name(program);
    let name = name.split('@').next().unwrap_or(name);
    *program = name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned();
    let verb = args.iter_mut().enumerate().find(|(_, arg)| !arg.starts_with(['-', '+']));
    let Some((at, verb)) = verb else { return argv };
    if let Some((_, _, full)) = ALIASES.iter().find(|(owner, short, _)| owner == program && short == verb) {
        *verb = (*full).into();
    }
    if verb == "run" && SCRIPT_RUNNERS.contains(&program.as_str()) && at + 1 < args.len() {
        argv.remove(at + 1);
    }
    argv
}

fn fits(pattern: &str, command: &Command) -> bool {
    let words = plain(pattern.split_whitespace().map(String::from).collect());
    let Some((program, rest)) = words.split_first() else { return false };
    // `pip3` and `python3.12` are `pip` and `python`.
    let unversioned = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_versioned = matches!(unversioned, "pip" | "python") && program == unversioned;
    if !is_versioned && !name_matches(program, command.program()) {
        return false;
    }
    let is_option = |word: &&str| word.trim_start_matches('{').starts_with('-');
    let (options, operands): (Vec<_>, Vec<_>) = rest.iter().map(String::as_str).partition(is_option);
    let is_script_run = SCRIPT_RUNNERS.contains(&program.as_str()) && command.has_arg("run");
    options.iter().all(|option| has_option(command, option))
        && (command.has_subcommand(&operands)
            || (is_script_run && command.has_subcommand(&[&["run"], &*operands].concat())))
}

/// `option` may be `{-f,--force}`, or a glob such as `--force*`.
fn has_option(command: &Command, option: &str) -> bool {
    let choices = option.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'));
    let given = |option: &str| {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let mut pairs = command.args().zip(command.args().skip(1));
        option.starts_with('-')
            && (command.has_option(option)
                || command.args().any(|arg| name_matches(option, arg))
                || (!value.is_empty() && pairs.any(|(arg, next)| arg == name && name_matches(value, next))))
    };
    choices.map_or_else(|| given(option), |choices| choices.split(',').any(given))
}

/// The programs of which a matching line runs one, as its own command or as a wrapper. None if they cannot be listed.
pub fn programs(patterns: &Patterns) -> Option<Vec<String>> {
    let named = patterns.wanted.iter().map(|pattern| {
        let program = plain(pattern.split_whitespace().take(1).map(String::from).collect()).pop()?;
        crate::patterns::is_literal(&program).then_some(program)
    });
    named.collect::<Option<Vec<_>>>().filter(|programs| !programs.is_empty())
}
