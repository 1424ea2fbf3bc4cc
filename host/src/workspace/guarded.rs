//! The paths that the guard itself depends on.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::call::Site;
use crate::client::CLIENTS;
use crate::dirs::{self, Dirs};
use crate::vocabulary;

vocabulary! {
    pub enum Role {
        Config = "config",
        State = "state",
        Cache = "cache",
        Binary = "binary",
        Registration = "registration",
        Transcript = "transcript",
    }
}

/// `wit/details.wit` documents each field.
#[derive(Clone, Debug, PartialEq)]
pub struct GuardedPath {
    pub path: PathBuf,
    pub tree: bool,
    pub role: Role,
    pub keys: &'static [&'static str],
}

/// hookrein's own paths, the chain's `components`, and those of every client.
///
/// A path that is reached through a symlink is listed under each of its names, since replacing the link is as good as
/// changing what it points to.
pub fn guarded_paths(site: &Site, dirs: &Dirs, components: &[PathBuf]) -> Vec<GuardedPath> {
    let (home, root) = (Path::new(&site.home), Path::new(&site.root));
    // A recording was made in another home, where only the usual places can be assumed.
    let usual;
    let dirs = if site.live {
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
    paths.extend(CLIENTS.iter().flat_map(|client| client.guarded_paths(home, root)));
    if !site.live {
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

/// Resolves many paths with one system call for each name that they do not share.
struct Links {
    /// Each path looked at, and where it leads if anything is there.
    known: Vec<(PathBuf, Place)>,
}

#[derive(Clone)]
struct Place {
    path: PathBuf,
    exists: bool,
}

impl Links {
    /// The folders are already resolved.
    fn knowing(folders: [&Path; 2]) -> Self {
        let real = folders.into_iter().flat_map(Path::ancestors);
        Self { known: real.map(|path| (path.to_owned(), Place { path: path.to_owned(), exists: true })).collect() }
    }

    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        self.place(path).map(|place| place.path)
    }

    fn place(&mut self, path: &Path) -> Option<Place> {
        if let Some((_, place)) = self.known.iter().find(|(known, _)| known.as_os_str() == path.as_os_str()) {
            return Some(place.clone());
        }
        let Some(name) = path.file_name() else {
            return Some(Place { path: path.canonicalize().ok()?, exists: true });
        };
        let folder = self.place(path.parent()?)?;
        let entry = folder.path.join(name);
        let place = match folder.exists.then(|| fs::read_link(&entry)) {
            Some(Ok(to)) => match entry.canonicalize() {
                Ok(path) => Place { path, exists: true },
                Err(_) => Place { path: folder.path.join(to), exists: false },
            },
            Some(Err(error)) => Place { path: entry, exists: error.kind() == ErrorKind::InvalidInput },
            None => Place { path: entry, exists: false },
        };
        self.known.push((path.to_owned(), place.clone()));
        Some(place)
    }
}

#[cfg(test)]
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
        let site = Site { root: text(&home.join("project")), home: text(&home), live: true, ..Site::default() };

        let paths = guarded_paths(&site, &Dirs::under(home.clone(), |_| None), &[home.join("project/../x.wasm")]);

        for path in [".config/hookrein", "dotfiles/config/hookrein", "shared.toml", "project/.hookrein", "x.wasm"] {
            assert_eq!(role_of(&paths, home.join(path)), Some(Role::Config), "{path}");
        }
        assert_eq!(role_of(&paths, home.join(".local/state/hookrein")), Some(Role::State));
        assert_eq!(role_of(&paths, env::current_exe().unwrap()), Some(Role::Binary));
    }

    #[test]
    fn a_recording_has_the_paths_of_its_own_home() {
        let site = Site { root: "/Users/dev/app".into(), home: "/Users/dev".into(), ..Site::default() };
        let paths = guarded_paths(&site, &Dirs::from_env(), &[]);
        assert_eq!(role_of(&paths, "/Users/dev/.cache/hookrein"), Some(Role::Cache));
        assert_eq!(role_of(&paths, env::current_exe().unwrap()), None);
    }
}
