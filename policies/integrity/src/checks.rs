//! Commands that check the work, and how the last of them ended.

use std::cell::OnceCell;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Command, Kind, Outcome, Result, paths};

use crate::source::{has_any, is_listed};

const TEST_RUNNERS: &str =
    "pytest py.test unittest tox nox jest vitest mocha ava playwright nextest gotestsum ctest rspec phpunit";
const LINTERS: &str = "ruff mypy pyright flake8 pylint eslint tsc clippy golangci-lint shellcheck";

/// These take a verb or the name of a task, which says what is run.
const TASK_RUNNERS: &str = "make just task npm pnpm yarn bun deno node cargo go mvn mvnw gradle gradlew dotnet swift mix rake sbt bazel manage.py composer";
const LINT_TASKS: &str = "lint typecheck vet";

/// These only talk about other commands, or install them.
const NO_CHECKS: &str = "echo printf grep rg cat ls git install add name: uses: description: which";

/// Shell calls that are looked through for the last check.
const SEARCHED_CALLS: u32 = 40;

/// Bytes at the end of a result in which a runner sums up.
const SUMMARY_BYTES: usize = 4000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Check {
    Lint,
    Tests,
}

/// What a command of these words checks.
pub fn check_of<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Check> {
    let mut is_task = false;
    for word in words.into_iter().map(|word| word.trim_matches(['"', '\'', ',', '@', '[', ']', '(', ')'])) {
        let name = paths::name(word.trim_start_matches('-')).trim_end_matches(".cmd").trim_end_matches(".bat");
        let has_part = |list| name.split([':', '-', '_', '.']).any(|part| is_listed(list, part));
        if is_listed(NO_CHECKS, name) {
            return None;
        } else if is_listed(TEST_RUNNERS, name)
            || ((is_task || name.ends_with(".sh")) && has_part("test tests check verify ci"))
        {
            return (word != "ci").then_some(Check::Tests);
        } else if is_listed(LINTERS, name) || (is_task && has_part(LINT_TASKS)) {
            return Some(Check::Lint);
        }
        is_task |= is_listed(TASK_RUNNERS, name) || word == "$(MAKE";
    }
    None
}

/// Read from the history on first use.
#[derive(Default)]
pub struct LastCheck {
    /// Only events numbered below this count.
    before: Option<u32>,
    has_failed: OnceCell<Result<bool>>,
}

impl LastCheck {
    pub fn before(number: u32) -> Self {
        Self { before: Some(number), ..Self::default() }
    }

    /// Whether a check has failed, with no run of the tests passing since.
    pub fn has_failed(&self) -> Result<bool> {
        self.has_failed.get_or_init(|| self.search()).clone()
    }

    fn search(&self) -> Result<bool> {
        let ran = Filter::new().kind(Kind::Shell).outcome(Outcome::Ok).outcome(Outcome::Failed);
        for event in ran.page(self.before, SEARCHED_CALLS)? {
            let call = event.call()?;
            let runs_tests = call
                .commands
                .iter()
                .any(|command| check_of(command.argv.iter().map(String::as_str)) == Some(Check::Tests));
            if runs_tests {
                return Ok(event.outcome == Outcome::Failed || tells_of_failure(&event.text()?));
            }
            if call.commands.iter().any(shows_checks) && tells_of_failure(&event.text()?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// It runs the tests through a hook, or shows how they did elsewhere.
fn shows_checks(command: &Command) -> bool {
    let has = |words: &[&str]| command.has_subcommand(words);
    match command.program() {
        "git" => has(&["commit"]) || has(&["push"]),
        "gh" | "glab" => has(&["pr", "checks"]) || has(&["run"]) || has(&["ci"]),
        program => program == "pre-commit",
    }
}

/// A pipe hides the exit status, so the runners' own words count too.
fn tells_of_failure(result: &str) -> bool {
    let ending =
        result.get(result.ceil_char_boundary(result.len().saturating_sub(SUMMARY_BYTES))..).unwrap_or_default();
    let words = || ending.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    has_any(ending, &["FAIL", "AssertionError", "panicked at", "\tfail\t", "..Failed"])
        || words().zip(words().skip(1)).any(|(first, second)| {
            (is_count(first) && is_listed("failed failing failures", second))
                || (first == "Failures" && is_count(second))
        })
}
