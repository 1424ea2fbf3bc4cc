//! git's config as a command sees it, and the aliases that it defines.

use super::work_tree::{WorkTree, state_of, top};
use super::{FOLDER_OPTIONS, GLOBAL_OPTIONS};
use crate::git::Config;
use crate::shell::limits;
use crate::shell::state::files::Write;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among};

/// The values of an option that stands before the subcommand.
pub fn global_values(run: &Run, name: &str) -> Vec<Value> {
    let (mut words, mut values) = (run.words.iter(), Vec::new());
    while let Some(word) = words.next().filter(|word| word.text.starts_with('-')) {
        let (option, value) = match word.text.split_once('=') {
            Some((option, value)) => (option, Some(word.with(value))),
            None if among(&word.text, GLOBAL_OPTIONS) || among(&word.text, FOLDER_OPTIONS) => {
                (word.text.as_str(), words.next().cloned())
            }
            None => continue,
        };
        values.extend(value.filter(|_| option == name));
    }
    values
}

/// The files' settings, then those of the line's `git config`, of its variables and of `-c`.
pub fn in_force(run: &mut Run, work_tree: &WorkTree) -> Config {
    let mut config = work_tree.repository.as_ref().map(|repository| repository.config.clone()).unwrap_or_default();
    for (key, value) in &work_tree.state(run).settings {
        match value {
            Some(value) => config.add(key, value),
            None => config.remove(key),
        }
    }
    let variable = |name: &str| run.shell.scope.value(name).map(|value| value.text);
    let numbered = |n| variable(&format!("GIT_CONFIG_KEY_{n}")).zip(variable(&format!("GIT_CONFIG_VALUE_{n}")));
    (0..).map_while(numbered).for_each(|(key, value)| config.add(&key, &value));
    for setting in global_values(run, "-c") {
        let (key, value) = setting.text.split_once('=').unwrap_or((&setting.text, "true"));
        config.add(key, value);
    }
    for setting in global_values(run, "--config-env") {
        if let Some((key, name)) = setting.text.rsplit_once('=') {
            config.add(key, variable(name).as_deref().unwrap_or(UNKNOWN));
        }
    }
    run.shell.recorder.spend(limits::READ_COST);
    config
}

/// A subcommand that is not in the table may be an alias.
pub fn alias(run: &mut Run) {
    let operands = run.args.rest(0);
    let Some(verb) = operands.first() else { return };
    let work_tree = WorkTree::of(run);
    let definition = in_force(run, &work_tree).value(&format!("alias.{}", verb.text)).map(String::from);
    let given = Value::join(&global_values(run, "-c"), "");
    let arguments: Vec<_> = run.words.iter().skip_while(|word| word.text != verb.text).skip(1).cloned().collect();
    if let Some(script) = definition.as_deref().and_then(|definition| definition.strip_prefix('!')) {
        let script = given.with(if arguments.is_empty() { script.into() } else { format!("{script} \"$@\"") });
        run.enter(&work_tree.top);
        let completion = run.start(|shell| shell.child_shell(&script, &arguments));
        run.end_as(completion);
    } else if let Some(words) = definition.as_deref().and_then(shlex::split) {
        let mut argv = vec![Value::new("git")];
        for option in GLOBAL_OPTIONS.split(' ') {
            argv.extend(global_values(run, option).into_iter().flat_map(|value| [Value::new(option), value]));
        }
        argv.extend(words.into_iter().map(|word| given.with(word)).chain(arguments));
        let completion = run.start(|shell| shell.run(&argv));
        run.end_as(completion);
    } else {
        run.verb = verb.text.clone();
        run.unknown();
    }
}

pub fn config(run: &mut Run) {
    let verb = run.args.word(0).to_owned();
    let asks = run.has("--get --get-all --get-regexp --get-urlmatch -l --list") || among(&verb, "get list");
    let unsets = run.has("--unset --unset-all") || verb == "unset";
    let sets =
        !asks && (run.args.operands.len() > 1 || unsets || run.has("--remove-section -e --edit") || verb == "edit");
    let global = run.has("--global").then(|| Value::new(run.shell.with_home("~/.gitconfig")));
    match run.args.value("-f --file").or(global) {
        Some(file) if sets => run.write(&file, Write::Edit),
        Some(file) if !run.has("--global") => _ = run.read(&file, false),
        _ => {}
    }
    if sets && !run.has("-f --file") {
        let first = usize::from(among(&verb, "set unset"));
        let [key, value] = [first, first + 1].map(|position| run.args.word(position).to_owned());
        let (top, adds) = (top(run), run.has("--add --append"));
        let state = state_of(run, &top);
        state.ignores_less |= key.eq_ignore_ascii_case("core.excludesFile");
        state.settings.extend((!adds).then(|| (key.clone(), None)));
        state.settings.extend((!unsets).then_some((key, Some(value))));
    }
}
