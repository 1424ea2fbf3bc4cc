//! The files of a project, listed once for every reader.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::base::{disk, os_text, paths, places, text};
use crate::git::{self, Repository};
use crate::shell::resource::env_value;

/// Entries and levels of the project that are listed.
const ENTRY_LIMIT: usize = 50_000;
const DEPTH_LIMIT: usize = 6;

/// Bytes of a file that is read.
const SIZE_LIMIT: u64 = 1 << 20;

/// Variables of one env file.
const VARIABLE_LIMIT: usize = 1000;

/// Words in the name of an env file whose values are made up.
const TEMPLATE_WORDS: &[&str] = &["example", "sample", "template", "dist"];

pub(super) struct ProjectFiles {
    pub root: PathBuf,
    /// From the root, without what lies in ignored folders and in those that tools make.
    pub paths: Vec<String>,
    /// What git ignores, from the root. A folder stands for all that is in it.
    pub ignored: Vec<String>,
    pub repository: Option<Repository>,
}

/// A variable in an env file.
pub(super) struct EnvVariable<'a> {
    pub file: &'a str,
    pub name: String,
    pub value: String,
}

impl EnvVariable<'_> {
    pub fn source(&self) -> String {
        format!("{} in {}", self.name, self.file)
    }
}

impl ProjectFiles {
    pub fn list(root: &Path, home: &Path) -> Self {
        let relative = |path: &Path| path.strip_prefix(root).ok().map(os_text::from_path);
        let repository = git::work_tree_of(root, home).and_then(|top| Repository::open(top, home).ok());
        let mut ignored = Vec::new();
        if let Some(repository) = &repository {
            // In a repository that is too large to scan, what was found so far is still worth proposing.
            let _ = git::scan(
                repository,
                &mut git::Allowance::default(),
                root,
                git::Depth::Whole,
                &mut |path, state, _| {
                    ignored.extend(relative(path).filter(|_| state == git::GitState::Ignored));
                },
            );
        }
        ignored.sort();
        let is_listed = |entry: &DirEntry| {
            let is_ignored = || relative(entry.path()).is_some_and(|path| ignored.binary_search(&path).is_ok());
            entry.depth() == 0 || !entry.file_type().is_dir() || !(is_made_by_tools(entry) || is_ignored())
        };
        let entries = WalkDir::new(root).max_depth(DEPTH_LIMIT).sort_by_file_name().into_iter().filter_entry(is_listed);
        let files = entries.flatten().take(ENTRY_LIMIT).filter(|entry| !entry.file_type().is_dir());
        let paths = files.filter_map(|entry| relative(entry.path())).collect();
        Self { root: root.into(), paths, ignored, repository }
    }

    /// Each file whose name is `wanted`, with its text. Those of tests and examples describe no real system.
    pub fn read(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&str, String)> {
        let is_made_up = |path: &str| path.split('/').any(|name| matches!(name, "fixtures" | "testdata" | "examples"));
        let chosen = self.paths.iter().filter(move |path| wanted(paths::name(path)) && !is_made_up(path));
        chosen.filter_map(|path| Some((path.as_str(), read(&self.root.join(path))?)))
    }

    pub fn variables(&self) -> Vec<EnvVariable<'_>> {
        let is_env_file = |name: &str| {
            (name.starts_with(".env") || name.ends_with(".env"))
                && !name.split(['.', '-', '_']).any(|word| TEMPLATE_WORDS.contains(&word))
        };
        let mut variables = Vec::new();
        for (file, text) in self.read(is_env_file) {
            let names = text
                .lines()
                .filter_map(|line| Some(line.trim().trim_start_matches("export ").split_once('=')?.0.trim()));
            let is_name = |name: &&str| {
                name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
            };
            let variable = |name: &str| Some(EnvVariable { file, name: name.into(), value: env_value(&text, name)? });
            variables.extend(names.filter(is_name).take(VARIABLE_LIMIT).filter_map(variable));
        }
        variables
    }
}

/// None if it is no regular file, or is too large.
pub(super) fn read(path: &Path) -> Option<String> {
    disk::read_limited(path, SIZE_LIMIT).ok().map(|bytes| text::decode(&bytes).into_owned())
}

/// Whether it holds only dependencies, caches or another repository.
pub(super) fn is_made_by_tools(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let has_marker =
        || ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", ".git"].iter().any(|marker| entry.path().join(marker).exists());
    places::is_generated(&name)
        || (entry.file_type().is_dir()
            && (matches!(&*name, ".git" | "vendor" | "Pods" | "deps" | "site-packages") || has_marker()))
}
