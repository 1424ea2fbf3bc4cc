//! Something that hookrein cannot read is pointed at a frozen path.

use hookrein_sdk::{
    Action, Call, Cause, Command, Effect, Explanation, Finding, Judgement, Level, Rule, details, paths,
};

use super::REPORT;
use crate::locks::Locks;

pub const RULE: Rule = Rule::ask("unclear", "A call that may change a frozen path, though that cannot be told.")
    .flow(Some(Level::Context))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Inline code or an MCP tool that is given a frozen path, an unknown program whose name or options say \
        that it writes there, and a change whose files cannot be told in advance, such as `grep -rl old . | xargs sed \
        -i`. A program that is only given a frozen file passes, unless this rule is set to deny; `drift` catches what \
        it changes.",
    why: "The call may only read the file, or may not reach it at all, so the person decides.",
    instead: "Name the files to change one by one and leave the frozen ones out, or read them with a common tool.",
};

/// In a program's name, its subcommand or an option, these say that it changes the files that it is given.
const EDITING_WORDS: &str = "write fix autofix format fmt formatter fixer edit editor inplace overwrite rewrite update \
    replace modify patch delete remove rm clean move rename sort strip codemod upgrade";

/// In an option, these say that its value is written.
const OUTPUT_WORDS: &str = "o w out output outfile outdir dest destination save to log";

pub fn check(call: &Call, locks: &Locks, judgement: &mut Judgement) {
    for effect in call.effects_of(Action::Opaque) {
        let Some(path) = effect.path() else { continue };
        if let Some((lock, _)) = paths::relative(path, &locks.root).and_then(|inside| locks.holder(inside, effect.tree))
            && !is_only_given(call, effect)
        {
            let why = effect.reason.as_deref().unwrap_or("it is not understood");
            let doubt = format!("this command may change it, since {why}");
            judgement.add(finding(call, path, lock, &doubt));
        }
    }
}

/// An unknown program takes the path, and nothing in its words says that it writes there.
fn is_only_given(call: &Call, effect: &Effect) -> bool {
    effect.cause() == Some(Cause::Program)
        && call.command_of(effect).is_some_and(|command| !seems_to_write(command, &effect.target.written))
        && details::configured_level(&RULE.id) != Some(Level::Deny)
}

fn seems_to_write(command: &Command, path: &str) -> bool {
    let has_word =
        |text: &str, list: &str| text.split(['-', '_', '.']).any(|word| list.split(' ').any(|known| known == word));
    let options = || command.args().filter(|word| word.starts_with('-'));
    let subcommands = command.operands().take(2).filter(|word| !word.contains(['/', '.']));
    // An option with a value, such as `--format=json`, sets something and orders nothing.
    let takes_value = |option: &str| matches!(option, "--format" | "--sort") || option.contains('=');
    let is_output = |(before, word): (&String, &str)| match word.split_once('=') {
        Some((option, value)) => value == path && has_word(option, OUTPUT_WORDS),
        None => word == path && before.starts_with('-') && has_word(before, OUTPUT_WORDS),
    };
    let mut names = subcommands.chain([command.program()]).chain(options().filter(|option| !takes_value(option)));
    names.any(|name| has_word(name, EDITING_WORDS) || name.ends_with("fmt"))
        || options().any(|option| option.starts_with("--in-place"))
        || command.argv.iter().zip(command.args()).any(is_output)
}

pub fn finding(call: &Call, path: &str, lock: &str, doubt: &str) -> Finding {
    let shown = call.display_path(path);
    let advice = "Reading and running it are fine; changing it is not.";
    RULE.finding(path, format!("{shown} is held by the lock `{lock}`, and {doubt}. {advice} {REPORT}"))
}
