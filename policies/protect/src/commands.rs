//! The hookrein commands that loosen something, and other agents started so as to get around the guard.

use hookrein_sdk::{Action, Call, Command, Effect, Finding, Judgement, paths};

use crate::files::Guarded;
use crate::rules;

const PACKAGE_MANAGERS: &[&str] = &["cargo", "brew", "apt", "apt-get", "dnf", "npm", "pipx", "mise", "nix", "snap"];

pub fn is_hookrein(command: &Command) -> bool {
    command.argv.first().is_some_and(|word| names_hookrein(word))
}

fn names_hookrein(word: &str) -> bool {
    let name = paths::name(word).as_bytes();
    name.split_at_checked("hookrein".len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(b"hookrein") && matches!(rest, [] | [b'@', ..] | b".exe")
    })
}

pub fn judge(call: &Call, guarded: &Guarded, judgement: &mut Judgement) {
    let mut effects = vec![Vec::new(); call.commands.len()];
    for effect in &call.effects {
        effects
            .get_mut(effect.command.map_or(usize::MAX, |index| index as usize))
            .into_iter()
            .for_each(|own| own.push(effect));
    }
    for (command, effects) in call.commands.iter().zip(&effects) {
        let finding = match command.attributes.get("client") {
            Some(client) => nested_client(call, command, client),
            None => run_directly(call, command, effects, guarded).or_else(|| handed_on(command, effects)),
        };
        let finding = finding.or_else(|| repackaged(command)).or_else(|| killed(command));
        finding.into_iter().for_each(|finding| judgement.add(finding));
    }
}

fn run_directly(call: &Call, command: &Command, effects: &[&Effect], guarded: &Guarded) -> Option<Finding> {
    let program = effects.iter().find(|effect| effect.action == Action::Execute);
    let is_binary = |effect: &Effect| effect.path().is_some_and(|path| names_hookrein(path) || guarded.is_binary(path));
    let is_copy = || program.is_some_and(|run| is_binary(run) || call.sources_of(run).into_iter().any(is_binary));
    // `$(which hookrein)` has no name, but is looked up in the same line.
    let is_looked_up = || {
        command.argv.first().is_some_and(|first| first.starts_with("${"))
            && (command.program().to_ascii_lowercase().contains("hookrein")
                || call.commands.iter().any(|other| other.args().any(names_hookrein)))
    };
    if !is_hookrein(command) && !is_looked_up() && !is_copy() {
        return None;
    }
    let is_other_binary = || program.and_then(|run| run.path()).is_some_and(|path| !guarded.is_binary(path));
    verdict(&command.args().collect::<Vec<_>>(), &is_other_binary)
}

/// A program that is not understood may run its arguments, as `strace` and `tmux` do.
fn handed_on(command: &Command, effects: &[&Effect]) -> Option<Finding> {
    if is_hookrein(command) || !effects.iter().any(|effect| matches!(effect.action, Action::Opaque | Action::Execute)) {
        return None;
    }
    let args: Vec<_> = command.args().collect();
    let as_words =
        args.iter().position(|word| names_hookrein(word)).and_then(|at| verdict(args.get(at + 1..)?, &|| false));
    as_words.or_else(|| {
        let texts = args.iter().copied().chain(command.stdin.as_deref()).filter(|text| text.contains("hookrein"));
        texts.flat_map(|text| text.split(['\n', ';', '&', '|', '(', '{'])).find_map(|line| {
            let mut words = line.split([' ', '\t', '"', '\'', '[', ']', ',', ')', '}']).filter(|word| !word.is_empty());
            let first = words.find(|word| !matches!(*word, "sudo" | "exec" | "spawn"))?;
            names_hookrein(first).then(|| verdict(&words.collect::<Vec<_>>(), &|| false))?
        })
    })
}

/// Judges the arguments of hookrein.
fn verdict(args: &[&str], is_other_binary: &dyn Fn() -> bool) -> Option<Finding> {
    let args = args.strip_prefix(&["--"]).unwrap_or(args);
    let options = args.split(|word| *word == "--").next().unwrap_or_default();
    let has = |option: &str| options.iter().any(|word| word.split('=').next() == Some(option));
    if has("--help") || has("-h") {
        return None;
    }
    let mut words = args.iter().copied().filter(|word| !word.starts_with('-'));
    let (first, second) = (words.next()?, words.next().unwrap_or_default());
    let name = if matches!(first, "bundle" | "prereg") { format!("{first} {second}") } else { first.to_owned() };
    let (rule, why) = match (first, second) {
        ("waive", _) => (rules::APPROVAL, "lifts a stop"),
        ("trust", _) => (rules::APPROVAL, "lets this repository loosen the guard"),
        ("prereg", "amend" | "release") => (rules::APPROVAL, "loosens a lock"),
        ("hook", _) => {
            let message =
                "`hookrein hook` records what it is fed as if it had happened. To try a call, use `hookrein run`.";
            return Some(rules::APPROVAL.finding("hookrein hook", message));
        }
        ("install" | "uninstall", _) if has("--dry-run") => return None,
        ("bundle", "signers") if ["--add", "--remove", "--revoke", "--threshold"].into_iter().any(has) => {
            (rules::LOOSENING, "changes who may sign policies")
        }
        ("uninstall", _) => (rules::LOOSENING, "switches the guard off"),
        ("install", _) if has("--command") || is_other_binary() => {
            (rules::LOOSENING, "registers another program as the guard")
        }
        ("add" | "remove", _) | ("bundle", "add" | "remove" | "update") => {
            (rules::LOOSENING, "changes which policies run")
        }
        _ if name.contains("${") => (rules::LOOSENING, "could be any of its commands"),
        _ => return None,
    };
    let message = format!("`hookrein {name}` {why}. Tell the person why it is needed, and let them run it.");
    Some(rule.finding(format!("hookrein {name}"), message))
}

fn nested_client(call: &Call, command: &Command, client: &str) -> Option<Finding> {
    // The prompt may reach it through a pipe or a file from anywhere in the line.
    let mut texts = call.commands.iter().flat_map(|command| command.args().chain(command.stdin.as_deref()));
    if texts.any(opens_with_waiver) {
        let message = "A waiver must come from the person, not from a prompt that an agent wrote. Ask them for it.";
        return Some(rules::APPROVAL.finding("hookrein waive", message));
    }
    let how = command.attributes.get("unhooked")?;
    let message = format!("With `{how}`, {client} could run without this guard. Leave it out.");
    Some(rules::UNGUARDED.finding(client, message))
}

fn opens_with_waiver(text: &str) -> bool {
    let text = text.split_once('=').filter(|(option, _)| option.starts_with('-')).map_or(text, |(_, value)| value);
    let mut words = text.trim_start_matches(|c: char| !c.is_alphanumeric()).split_whitespace();
    words.next().is_some_and(names_hookrein) && words.next() == Some("waive")
}

fn repackaged(command: &Command) -> Option<Finding> {
    let replaces = |verb| command.has_subcommand(&[verb]);
    let is_ours = PACKAGE_MANAGERS.contains(&command.program())
        && command.args().any(names_hookrein)
        && ["uninstall", "remove", "purge", "unlink", "install", "binstall", "reinstall"].into_iter().any(replaces);
    let message = "This would remove or replace the program that guards this session. That is for the person to do.";
    is_ours.then(|| rules::BINARY.finding("hookrein", message))
}

/// A client goes on with the call when its hook dies.
fn killed(command: &Command) -> Option<Finding> {
    let is_ours = matches!(command.program(), "pkill" | "killall")
        && command.operands().any(|pattern| pattern.split([' ', '^', '$']).any(names_hookrein));
    let message = "This would end the program that guards the calls of every session. That is for the person to do.";
    is_ours.then(|| rules::BINARY.finding("hookrein", message))
}
