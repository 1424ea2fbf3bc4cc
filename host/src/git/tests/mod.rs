//! The reader against what git itself writes and says.

mod config;
mod history;
mod reftable;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::Repository;

/// A repository with one commit, in a home of its own.
pub(crate) struct Project {
    pub home: PathBuf,
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Project {
    pub(crate) fn new(init: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let project = Self { root: home.join("my projé"), home, _folder: folder };
        fs::create_dir(&project.root).unwrap();
        fs::write(project.home.join(".gitconfig"), "[user]\nname = dev\nemail = dev@example.com\n").unwrap();
        project.sh(&format!(
            "git init -q -b main {init}; mkdir -p src/deep build; printf 'build/\\n*.log\\n!keep.log\\n' > .gitignore
             for f in a src/b src/deep/c src.x build/out; do echo one > $f; done; git add -A; git commit -qm Start"
        ));
        project
    }

    pub(crate) fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear().env("HOME", &self.home);
        let output = shell.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn open(&self) -> Repository {
        Repository::open(&self.root, &self.home).unwrap()
    }
}
