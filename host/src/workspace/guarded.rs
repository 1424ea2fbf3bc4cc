//! The paths that the guard itself depends on.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::hook_scripts;
use crate::base::dirs::{self, Dirs};
use crate::base::platform::RealPath;
use crate::base::{os_text, paths, places, project};
use crate::client::CLIENTS;
use crate::client::registration::guarded_keys;
use crate::model::{Action, Call, Effect, Environment, GuardedPath, Role, TargetKind, attribute};

/// hookrein's own paths, the chain's `components`, and those of every client.
///
/// A path that is reached through a symlink is listed under each of its names, since replacing the link is as good as
/// changing what it points to.
pub fn guarded_paths(environment: &Environment, dirs: &Dirs, components: &[PathBuf]) -> Vec<GuardedPath> {
    guarded_paths_near(None, environment, dirs, components)
}

/// Also the settings files that a call comes near, of the kinds that can lie anywhere or have any name.
pub(crate) fn guarded_paths_near(
    call: Option<&Call>,
    environment: &Environment,
    dirs: &Dirs,
    components: &[PathBuf],
) -> Vec<GuardedPath> {
    let (home, root) = (Path::new(&environment.home), Path::new(&environment.root));
    // A recording was made in another home, where only the usual places can be assumed.
    let usual;
    let dirs = if environment.live {
        dirs
    } else {
        usual = Dirs::under(home.to_owned(), |_| None);
        &usual
    };
    let own = |path: &Path, tree, role| GuardedPath { path: path.to_owned(), tree, role, keys: &[] };
    let project = root.join(dirs::PROJECT_DIR);
    let configs = [&project, &dirs.config, Path::new(dirs::MANAGED_CONFIG_DIR)];
    let mut paths = Vec::from(configs.map(|folder| own(folder, true, Role::Config)));
    paths.push(own(&dirs.state, true, Role::State));
    paths.extend([&dirs.cache, Path::new(dirs::MANAGED_STORE_DIR)].map(|folder| own(folder, true, Role::Cache)));
    paths.extend(components.iter().map(|component| own(component, false, Role::Config)));
    paths.extend(CLIENTS.iter().flat_map(|client| (client.registration().guarded_paths)(home, root)));
    let mut folders = BTreeSet::new();
    let changed = call.map(|call| changed_paths(call, environment)).unwrap_or_default();
    for target in &changed {
        for client in CLIENTS.iter().map(|client| client.registration()) {
            folders.extend(client.project_files.iter().filter_map(|file| folder_holding(file, target)));
            if (client.is_profile)(home, target) {
                paths.push(guarded_keys(target.clone(), client.hook_keys));
            }
        }
    }
    if environment.live {
        folders.extend(session_folders(root));
        paths.extend(
            hook_scripts::near(&changed, environment).iter().map(|script| own(script, false, Role::Registration)),
        );
    }
    for folder in folders.iter().filter(|folder| *folder != root) {
        for client in CLIENTS.iter().map(|client| client.registration()) {
            paths.extend(client.project_files.iter().map(|file| guarded_keys(folder.join(file), client.hook_keys)));
        }
        paths.push(own(&folder.join(dirs::PROJECT_DIR), true, Role::Config));
        paths.push(own(&project::config_file(folder), false, Role::Config));
    }
    let new_files =
        call.iter().flat_map(|call| &call.effects).filter(|effect| effect.attribute(attribute::IGNORES_CASE).is_some());
    for target in new_files.map(|effect| &effect.target.resolved) {
        paths.extend(paths.iter().filter_map(|guarded| respelled(guarded, target)).collect::<Vec<_>>());
    }
    if !environment.live {
        return paths;
    }
    // Dotfile managers link single files into a folder that is real.
    paths.extend(configs.map(|folder| own(&folder.join("config.toml"), false, Role::Config)));
    let started_as = env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
    paths.extend(started_as.map(|binary| own(&binary, false, Role::Binary)));

    let mut links = Links::knowing([home, root]);
    let mut resolved = Vec::with_capacity(paths.len() + 1);
    for guarded in paths {
        if let Some(real) = links.resolve(&guarded.path).filter(|real| *real != guarded.path) {
            resolved.push(GuardedPath { path: real, ..guarded });
        }
        resolved.push(guarded);
    }
    let binary = env::current_exe().ok().map(|binary| own(&binary, false, Role::Binary));
    resolved.extend(binary.filter(|binary| !resolved.contains(binary)));
    resolved
}

/// The guarded path with the letters of `target`, if one lies in the other but for their case.
fn respelled(guarded: &GuardedPath, target: &str) -> Option<GuardedPath> {
    let own = os_text::from_path(&guarded.path);
    let shared = own.len().min(target.len());
    let ((start, rest), (spelled, below)) = (own.split_at_checked(shared)?, target.split_at_checked(shared)?);
    let ends_name = |rest: &str| rest.is_empty() || rest.starts_with('/');
    let is_respelled = start != spelled && start.eq_ignore_ascii_case(spelled) && ends_name(rest) && ends_name(below);
    is_respelled.then(|| GuardedPath { path: format!("{spelled}{rest}").into(), ..*guarded })
}

/// The folders whose settings this session may have read: where it began, those above the project in its repository,
/// and the main worktree.
fn session_folders(root: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<_> = project::config_folders(root).into_iter().map(PathBuf::from).collect();
    folders.extend(folders.first().and_then(|top| project::main_worktree(top)));
    let variables = CLIENTS.iter().filter_map(|client| client.registration().project_variable);
    folders.extend(variables.filter_map(env::var_os).map(PathBuf::from).filter(|folder| folder.starts_with(root)));
    folders
}

/// The paths that may change, both resolved and as written. A scratch folder outside the project is nobody's project.
fn changed_paths(call: &Call, environment: &Environment) -> Vec<PathBuf> {
    let may_change = |effect: &&Effect| {
        effect.target.kind == TargetKind::Path && (effect.action.changes_target() || effect.action == Action::Opaque)
    };
    let spellings = |effect: &Effect| {
        let command = effect.command.and_then(|index| call.commands.get(index as usize));
        let written = paths::join(command.map_or(&call.cwd, |command| &command.cwd), &effect.target.written);
        [effect.target.resolved.clone(), paths::normalise(&written)]
    };
    let matters =
        |path: &String| paths::within(path, &environment.root) || !places::is_scratch(path, Some(&environment.home));
    // A policy cannot look outside the project, and would take a missing folder for one that holds settings.
    let deletes_nothing = |effect: &&Effect| {
        environment.live && effect.action == Action::Delete && fs::symlink_metadata(&effect.target.resolved).is_err()
    };
    call.effects
        .iter()
        .filter(may_change)
        .filter(|effect| !deletes_nothing(effect))
        .flat_map(spellings)
        .filter(matters)
        .map(PathBuf::from)
        .collect()
}

/// For a `file` such as `.tool/settings.json`, the folder above the `.tool` that the target is or lies in.
fn folder_holding(file: &str, target: &Path) -> Option<PathBuf> {
    let (settings_folder, _) = file.split_once('/')?;
    let named = target
        .ancestors()
        .take(file.split('/').count())
        .find(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(settings_folder)))?;
    named.parent().map(Into::into)
}

/// Resolves many paths with one system call for each name that they do not share.
struct Links {
    /// Each path looked at, and where it leads if anything is there.
    known: HashMap<OsString, Resolved>,
}

#[derive(Clone)]
struct Resolved {
    path: PathBuf,
    exists: bool,
}

impl Links {
    /// The folders are already resolved.
    fn knowing(folders: [&Path; 2]) -> Self {
        let real = folders.into_iter().flat_map(Path::ancestors);
        Self { known: real.map(|path| (path.into(), Resolved { path: path.to_owned(), exists: true })).collect() }
    }

    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        self.place(path).map(|place| place.path)
    }

    fn place(&mut self, path: &Path) -> Option<Resolved> {
        if let Some(place) = self.known.get(path.as_os_str()) {
            return Some(place.clone());
        }
        let Some(name) = path.file_name() else {
            return Some(Resolved { path: path.real_path().ok()?, exists: true });
        };
        let folder = self.place(path.parent()?)?;
        let entry = folder.path.join(name);
        let place = match folder.exists.then(|| fs::read_link(&entry)) {
            Some(Ok(to)) => match entry.real_path() {
                Ok(path) => Resolved { path, exists: true },
                Err(_) => Resolved { path: folder.path.join(to), exists: false },
            },
            Some(Err(error)) => Resolved { path: entry, exists: error.kind() != ErrorKind::NotFound },
            None => Resolved { path: entry, exists: false },
        };
        self.known.insert(path.into(), place.clone());
        Some(place)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn role_of(paths: &[GuardedPath], path: impl AsRef<Path>) -> Option<Role> {
        paths.iter().find(|guarded| guarded.path == path.as_ref()).map(|guarded| guarded.role)
    }

    #[test]
    fn a_linked_path_is_guarded_under_both_names() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::create_dir_all(home.join("dotfiles/config")).unwrap();
        fs::create_dir_all(home.join("project/.hookrein")).unwrap();
        fs::write(home.join("shared.toml"), "").unwrap();
        symlink("dotfiles/config", home.join(".config")).unwrap();
        symlink("../../shared.toml", home.join("project/.hookrein/config.toml")).unwrap();
        let text = |path: &Path| path.to_str().unwrap().to_owned();
        let environment =
            Environment { root: text(&home.join("project")), home: text(&home), live: true, ..Environment::default() };

        let paths =
            guarded_paths(&environment, &Dirs::under(home.clone(), |_| None), &[home.join("project/../x.wasm")]);

        for path in [".config/hookrein", "dotfiles/config/hookrein", "shared.toml", "project/.hookrein", "x.wasm"] {
            assert_eq!(role_of(&paths, home.join(path)), Some(Role::Config), "{path}");
        }
        assert_eq!(role_of(&paths, home.join(".local/state/hookrein")), Some(Role::State));
        assert_eq!(role_of(&paths, env::current_exe().unwrap()), Some(Role::Binary));
    }

    #[test]
    fn a_recording_has_the_paths_of_its_own_home() {
        let environment =
            Environment { root: "/Users/dev/app".into(), home: "/Users/dev".into(), ..Environment::default() };
        let paths = guarded_paths(&environment, &Dirs::from_env(), &[]);
        assert_eq!(role_of(&paths, "/Users/dev/.cache/hookrein"), Some(Role::Cache));
        assert_eq!(role_of(&paths, env::current_exe().unwrap()), None);
    }
}
