//! The files through which a test runner could be told to skip frozen tests.

use std::collections::BTreeSet;

use fast_glob::glob_match;

use super::Project;
use super::lock::drift::Disk;
use super::lock::{LockFile, RegisteredFile, covering, join, names, parent, steps};

/// The names of a language's source files, and those of its runners' config files.
const RUNNERS: [(&str, &str); 9] = [
    ("*.py", "{conftest.py,pytest.ini,.pytest.ini,pytest.toml,pyproject.toml,setup.cfg,tox.ini,noxfile.py}"),
    (
        "*.{js,jsx,mjs,cjs,ts,tsx}",
        "{package.json,.mocharc.*,jest.config.*,vitest.config.*,vite.config.*,playwright.config.*,cypress.config.*}",
    ),
    ("*.rs", "Cargo.toml"),
    ("*.rb", "{.rspec,Rakefile}"),
    ("*.php", "phpunit.xml*"),
    ("*.{java,kt}", "{pom.xml,build.gradle*}"),
    ("*.{c,cc,cpp}", "{CMakeLists.txt,meson.build}"),
    ("*.cs", "*.{csproj,runsettings}"),
    ("*", "{Makefile,justfile}"),
];

impl Project {
    /// Those beside or above the tests among `entries` that no lock holds.
    pub(super) fn loose_runner_configs(&self, file: &LockFile, entries: &[RegisteredFile]) -> Vec<String> {
        let tests: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).filter(|path| is_test(path)).collect();
        let in_use =
            |sources: &str| tests.iter().any(|path| glob_match(sources, path.rsplit('/').next().unwrap_or(path)));
        let configs: Vec<&str> =
            RUNNERS.iter().filter(|(sources, _)| in_use(sources)).map(|(_, configs)| *configs).collect();
        let folders: BTreeSet<&str> = tests.iter().flat_map(|path| steps(path).map(parent)).collect();
        let mut found = Vec::new();
        for folder in folders {
            let names = self.tree.names(folder).unwrap_or_default().into_iter().map(|(name, _)| name);
            found.extend(
                names.filter(|name| configs.iter().any(|glob| glob_match(glob, name))).map(|name| join(folder, &name)),
            );
        }
        found.retain(|path| names(&file.scopes).iter().all(|lock| covering(&file.scopes, lock, path, false).is_none()));
        found
    }
}

fn is_test(path: &str) -> bool {
    let mut words = path.split(['/', '_', '-', '.']);
    words.any(|word| {
        matches!(word, "test" | "tests" | "spec" | "specs" | "e2e") || word.ends_with("Test") || word.ends_with("Tests")
    })
}
