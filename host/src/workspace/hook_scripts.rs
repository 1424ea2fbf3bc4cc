//! The scripts that the clients' other hooks run. Whoever can change one can switch that hook off.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::{disk, text};
use crate::client::CLIENTS;
use crate::client::registration::{Registration, SETTINGS_LIMIT, Settings};
use crate::model::{Action, Dialect, Effect, Environment, TargetKind};
use crate::shell;

/// Those that could be, or lie in, one of the changed paths. A settings file that names none of them is not parsed.
pub(super) fn near(changed: &[PathBuf], environment: &Environment) -> Vec<PathBuf> {
    let names: BTreeSet<_> = changed.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let mut scripts = Vec::new();
    for client in CLIENTS.iter().map(|client| client.registration()) {
        for (scope, path) in (client.files)(Path::new(&environment.home), Path::new(&environment.root)) {
            let Ok(bytes) = disk::read_limited(&path, SETTINGS_LIMIT) else { continue };
            let text = text::decode(&bytes);
            let Some(value) = names.iter().any(|name| text.contains(name)).then(|| parse(&path, &text)).flatten()
            else {
                continue;
            };
            let settings = Settings { scope, path, value };
            let hooks = client.hook_list().entries(&settings);
            scripts.extend(hooks.iter().flat_map(|hook| scripts_of(&hook.command(), client, environment)));
        }
    }
    scripts
}

fn parse(path: &Path, text: &str) -> Option<Value> {
    if path.extension().is_some_and(|extension| extension == "toml") {
        toml::from_str(text).ok()
    } else {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
    }
}

/// The files that the line names in order to run them. A task runner's own file is no script of the hook's.
fn scripts_of(line: &str, client: &Registration, environment: &Environment) -> Vec<PathBuf> {
    let root = shlex::try_quote(&environment.root).unwrap_or_default();
    let assignment = client.project_variable.map(|name| format!("{name}={root}\n")).unwrap_or_default();
    let analysis = shell::analyse(&(assignment + line), Dialect::Posix, &environment.root, environment);
    let is_script = |effect: &&Effect| {
        let Some(command) = effect.command.and_then(|index| analysis.commands.get(index as usize)) else {
            return false;
        };
        let name = Path::new(&effect.target.resolved).file_name();
        let is_it = |word: &String| Path::new(word).file_name() == name;
        let runs_it = match effect.action {
            Action::Execute => command.argv.iter().any(is_it),
            Action::Read => matches!(command.program(), "." | "source") || command.argv.first().is_some_and(is_it),
            _ => false,
        };
        runs_it && effect.target.kind == TargetKind::Path && effect.certain && !effect.tree
    };
    analysis.effects.iter().filter(is_script).map(|effect| PathBuf::from(&effect.target.resolved)).collect()
}
