//! Marks the commands that start another agent, and says if its hooks would be off.

use super::CLIENTS;
use crate::model::{Command, attribute};

/// How a client is started.
pub struct Launcher {
    /// The program, and the package that a runner such as `npx` is given.
    pub programs: &'static [&'static str],
    /// Options with which it skips hooks, or the files that register them.
    pub options: &'static [&'static str],
    /// Options that give it settings, which matter if they may be about hooks.
    pub overrides: &'static [&'static str],
    /// Prefixes of the variables that do the same.
    pub variables: &'static [&'static str],
}

/// Prefixes of the variables by which every client and hookrein find their files.
const FOLDER_VARIABLES: &[&str] = &["HOME=", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "HOOKREIN_"];

/// Adds the attributes `client` and `unhooked`.
pub fn mark_nested(command: &mut Command) {
    let program = command.program().split('@').next().unwrap_or_default();
    let started = CLIENTS.iter().find(|client| client.registration().launcher.programs.contains(&program));
    let Some(client) = started else { return };
    let launcher = &client.registration().launcher;
    let how = launcher.switch(command).or_else(|| launcher.variable(command)).or_else(|| management(command));
    command.attributes.push((attribute::CLIENT.into(), client.name().into()));
    command.attributes.extend(how.map(|how| (attribute::UNHOOKED.into(), how)));
}

impl Launcher {
    fn switch(&self, command: &Command) -> Option<String> {
        command.argv.iter().enumerate().find_map(|(at, word)| {
            let name = word.split('=').next()?;
            if self.options.contains(&name) {
                return Some(name.to_owned());
            }
            let option = self
                .overrides
                .iter()
                .find(|option| name == **option || (option.len() == 2 && word.starts_with(**option)))?;
            let joined = word.strip_prefix(option).filter(|value| !value.is_empty());
            let value = joined.or(command.argv.get(at + 1).map(String::as_str))?.trim_start_matches('=');
            // A file or an unknown value could say anything.
            let is_unseen =
                value.starts_with("${") || (*option == "--settings" && !value.trim_start().starts_with('{'));
            let is_about_hooks =
                ["hook", "\"env\"", "\\u"].iter().any(|part| value.to_ascii_lowercase().contains(part));
            (is_unseen || is_about_hooks).then(|| (*option).to_owned())
        })
    }

    fn variable(&self, command: &Command) -> Option<String> {
        let set = command.attributes.iter().filter(|(name, _)| name == attribute::ENV || name == attribute::UNSET);
        let mut names = set.filter_map(|(_, assignment)| assignment.split('=').next());
        let steers = |name: &&str| {
            self.variables.iter().chain(FOLDER_VARIABLES).any(|start| format!("{name}=").starts_with(start))
        };
        names.find(steers).map(str::to_owned)
    }
}

/// A client's own command for switching off hooks, or the plugin or extension that brings them.
fn management(command: &Command) -> Option<String> {
    let words: Vec<_> = command.argv.iter().skip(1).map(String::as_str).collect();
    words.windows(2).find_map(|pair| {
        let [subject, verb] = *pair else { return None };
        let removes = matches!(verb, "disable" | "disable-all" | "uninstall" | "remove" | "rm" | "set");
        let is_ours =
            words.iter().any(|word| word.to_ascii_lowercase().contains("hook") || matches!(*word, "--all" | "-a"));
        let manages =
            matches!(subject, "plugin" | "plugins" | "marketplace" | "extensions" | "hooks" | "features" | "config");
        (manages && removes && is_ours).then(|| format!("{subject} {verb}"))
    })
}
