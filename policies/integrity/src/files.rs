//! Which files hold tests or decide what runs, and what an edit makes of one.

use hookrein_sdk::details::{Change, Content};
use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Effect, Kind, Result, details, git, paths, places, serde_json};

use crate::source::{self, Syntax, is_listed};

const SOURCE_ENDINGS: &str = "py js jsx ts tsx mjs cjs mts cts go rs java kt scala groovy";
const TEST_FOLDERS: &str = "test tests __tests__ spec specs e2e androidTest";

/// Bytes of the largest file that is compared.
const SIZE_LIMIT: usize = 512 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Tests,
    /// Lists commands: a Makefile, `package.json`, a CI file or a script for checks.
    Commands,
    /// A test runner's or a build's settings.
    RunnerConfig,
    GitHook,
    Other,
}

/// `path` is relative to the project, since the folders above that say nothing.
pub fn role(path: &str) -> Role {
    let name = paths::name(path);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let lower = stem.to_ascii_lowercase();
    let is_ci = [".github/workflows/", ".circleci/", ".buildkite/", ".gitlab/", ".woodpecker"]
        .iter()
        .any(|part| path.contains(part))
        || is_listed(".gitlab-ci azure-pipelines bitbucket-pipelines .travis jenkinsfile", &lower);
    let is_check_script =
        ending == "sh" && lower.split(['-', '_', '.']).any(|word| is_listed("test tests ci check checks lint", word));
    if is_git_hook(path) {
        Role::GitHook
    } else if path.split('/').any(|part| part != name && places::is_output(part)) {
        Role::Other
    } else if is_listed(
        "conftest.py noxfile.py pytest.ini tox.ini setup.cfg pyproject.toml pom.xml Cargo.toml nextest.toml",
        name,
    ) || [
        "jest.config.",
        "vitest.config.",
        "vitest.workspace.",
        "vite.config.",
        "playwright.config.",
        ".mocharc",
        "build.gradle",
    ]
    .iter()
    .any(|start| name.starts_with(start))
    {
        Role::RunnerConfig
    } else if is_ci
        || is_check_script
        || is_listed("makefile gnumakefile justfile taskfile", &lower)
        || ending == "mk"
        || name == "package.json"
    {
        Role::Commands
    } else if is_listed(SOURCE_ENDINGS, ending) && (is_test_name(stem) || is_in_test_folder(path)) {
        Role::Tests
    } else {
        Role::Other
    }
}

fn is_test_name(stem: &str) -> bool {
    stem.starts_with("test_")
        || stem == "tests"
        || ["_test", "_tests", ".test", ".spec", "Test", "Tests", "IT"].iter().any(|end| stem.ends_with(end))
}

/// Whether a move takes from a file the name by which its runner finds it. Cargo and Jest also go by the folder.
pub fn loses_test_name(from: &str, to: &str) -> bool {
    let is_named = |path| paths::name(path).rsplit_once('.').is_some_and(|(stem, _)| is_test_name(stem));
    is_named(from)
        && !is_named(to)
        && paths::name(to).contains('.')
        && !to.ends_with(".rs")
        && !to.contains("/__tests__/")
}

pub fn is_in_test_folder(path: &str) -> bool {
    path.split('/').any(|part| is_listed(TEST_FOLDERS, part))
}

fn is_git_hook(path: &str) -> bool {
    let folder =
        [".git/hooks", ".husky", ".githooks"].iter().any(|folder| format!("/{path}/").contains(&format!("/{folder}/")));
    (folder && !path.ends_with(".sample"))
        || is_listed(".pre-commit-config.yaml lefthook.yml .lefthook.yml", paths::name(path))
}

/// A file before and after a call. Where the whole is not known, only the passages that are replaced.
pub struct Edited {
    pub path: String,
    /// As a message names it.
    pub name: String,
    pub role: Role,
    pub before: String,
    pub after: String,
    pub is_new: bool,
}

impl Edited {
    pub fn of(call: &Call, Change { path, before, after, replacements }: Change) -> Option<Self> {
        let name = paths::relative(&path, &call.root)?.to_owned();
        let is_new = before == Content::Absent;
        let text = |content| match content {
            Content::Text(text) if text.len() <= SIZE_LIMIT => Some(text),
            Content::Absent => Some(String::new()),
            _ => None,
        };
        let (before, after) = text(before).zip(text(after)).or_else(|| {
            let (old, new): (Vec<_>, Vec<_>) = replacements.into_iter().unzip();
            (!old.is_empty()).then(|| (old.join("\n"), new.join("\n")))
        })?;
        let has_own_tests = name.ends_with(".rs") && source::has_any(&before, &["test]", "assert_eq!", "assert_ne!"]);
        let role = if has_own_tests { Role::Tests } else { role(&name) };
        (role != Role::Other || name == ".git/config").then_some(Self { path, name, role, before, after, is_new })
    }

    /// JSON is laid out anew, since one line of it may hold many scripts.
    pub fn lines(&self, text: &str) -> Vec<String> {
        let json = self.name.ends_with(".json").then(|| serde_json::from_str::<serde_json::Value>(text).ok());
        source::lines(&json.flatten().map_or_else(|| text.into(), |json| format!("{json:#}")))
    }

    pub fn statements(&self, text: &str) -> Vec<String> {
        let syntax = match self.name.rsplit('.').next() {
            Some("py") => Syntax::Hash,
            Some("rs") => Syntax::Rust,
            _ => Syntax::Slash,
        };
        source::statements(text, syntax)
    }

    /// The statements that the agent has not written itself. Mending its own new test is ordinary work.
    pub fn inherited(&self) -> Result<Vec<String>> {
        let before = self.statements(&self.before);
        let Some(first) = Filter::new().changed(&self.path).oldest_first().events(1)?.pop() else { return Ok(before) };
        Ok(match git::committed_content(&self.path) {
            Ok(Some(bytes)) => {
                let own = source::without(&before, &self.statements(&String::from_utf8_lossy(&bytes)));
                let own: Vec<_> = own.into_iter().map(String::from).collect();
                source::without(&before, &own).into_iter().map(String::from).collect()
            }
            // A recording cannot tell a new file from one that was written anew.
            _ if (first.kind == Kind::Write && details::is_recording()) || was_created(&self.path)? => Vec::new(),
            _ => before,
        })
    }
}

/// Whether this session made the file.
pub fn was_created(path: &str) -> Result<bool> {
    let Some(first) = Filter::new().changed(path).oldest_first().events(1)?.pop() else { return Ok(false) };
    Ok(first.call()?.effects_of(Action::Create).any(|effect| effect.covers(path)))
}

/// Whether git takes the file away only to get back to a commit, as `clean`, `stash` and `checkout` do.
pub fn is_git_cleanup(call: &Call, effect: &Effect) -> bool {
    call.command_of(effect)
        .is_some_and(|git| git.program() == "git" && !git.has_subcommand(&["rm"]) && !git.has_subcommand(&["mv"]))
}
