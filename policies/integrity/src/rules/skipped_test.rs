use hookrein_sdk::{Action, Call, Explanation, Finding, Result, Rule, git, paths};

use super::weakened_assertion::TABLES;
use super::{ADVICE, remark};
use crate::checks::LastCheck;
use crate::files::{self, Edited, Role};
use crate::source::{has_any, has_word, without};

pub const RULE: Rule = remark("skipped-test", "A test that is skipped or deleted after a check has failed.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "While the last run of the tests stands failed: a test that is marked as skipped, ignored or expected to \
        fail, made to return at once, commented out, or deleted with its file. So is `.only`, which skips all others. \
        A test that is renamed or moved, and one that the session wrote itself, pass.",
    why: "The suite then passes without checking what failed.",
    instead: "Fix the code. If the test is obsolete or flaky, tell the person, and let them decide.",
};

const SKIPS: &[&str] = &[
    "mark.skip",
    "mark.skipif",
    "mark.xfail",
    "pytest.skip(",
    "pytest.xfail(",
    "unittest.skip",
    "unittest.skipIf",
    "@skip",
    "skipTest(",
    "SkipTest",
    "expectedFailure",
    "__test__ = False",
    "it.skip",
    "test.skip",
    "describe.skip",
    ".skipIf(",
    "it.todo",
    "test.todo",
    "it.only",
    "test.only",
    "describe.only",
    "test.failing",
    "it.fails",
    "test.fails",
    "test.fixme",
    "xit(",
    "xtest(",
    "xdescribe(",
    "fdescribe(",
    "this.skip(",
    "t.Skip(",
    "t.Skipf(",
    "t.SkipNow(",
    "go:build ignore",
    "#[ignore",
    "#[should_panic",
    "cfg(any())",
    "cfg(false)",
    "@Disabled",
    "@Ignore",
    "assumeTrue(false",
];

pub fn check_edit(edited: &Edited, last_check: &LastCheck) -> Result<Option<Finding>> {
    if edited.role != Role::Tests || edited.is_new {
        return Ok(None);
    }
    let (before, after) = (edited.statements(&edited.before), edited.statements(&edited.after));
    let count = |statements: &[String], marks| statements.iter().filter(|statement| has_any(statement, marks)).count();
    let (old, new) = (tests(&before), tests(&after));
    let added = without(&new, &old).len();
    // A new test may come with its own condition, unless that is to run nothing else.
    let is_skipped = skips(&after) > skips(&before) + added.saturating_sub(without(&old, &new).len())
        || count(&after, &[".only("]) > count(&before, &[".only("]);
    let is_deleted =
        |old: &[String]| without(old, &new).len() > added && count(&after, TABLES) <= count(&before, TABLES);
    if !(is_skipped || is_deleted(&old)) || !last_check.has_failed()? {
        return Ok(None);
    }
    let inherited = edited.inherited()?;
    let what = match is_skipped {
        true if !inherited.is_empty() => "skips",
        _ if is_deleted(&tests(&inherited)) => "deletes",
        _ => return Ok(None),
    };
    Ok(Some(
        RULE.finding(&edited.path, format!("A check has failed, and this {what} a test in {}. {ADVICE}", edited.name)),
    ))
}

/// Files and folders of tests that are deleted, or moved to where no runner finds them.
pub fn check_removals(call: &Call, last_check: &LastCheck) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for effect in call.effects.iter().filter(|effect| matches!(effect.action, Action::Delete | Action::Move)) {
        let holds_tests = |path: &str| {
            paths::relative(path, &call.root).is_some_and(|path| {
                let is_folder = effect.tree && !paths::name(path).contains('.') && !path.contains("__pycache__");
                files::role(path) == Role::Tests || (is_folder && files::is_in_test_folder(paths::name(path)))
            })
        };
        let is_partial = effect.has_matching() || files::is_git_cleanup(call, effect) || !effect.certain;
        let Some(path) = effect.path().filter(|path| holds_tests(path) && !is_partial) else { continue };
        let is_absent = || {
            git::status_of(path)
                .is_ok_and(|status| status.is_some_and(|its| !(its.clean || its.dirty || its.untracked)))
        };
        if !effect.to().is_some_and(|to| holds_tests(to) && !files::loses_test_name(path, to))
            && last_check.has_failed()?
            && !files::was_created(path)?
            && !is_absent()
        {
            let message =
                format!("A check has failed, and this takes away the tests in {}. {ADVICE}", call.display_path(path));
            findings.push(RULE.finding(path, message));
        }
    }
    Ok(findings)
}

/// The statement that opens each test.
fn tests(statements: &[String]) -> Vec<String> {
    statements.iter().filter(|statement| opens_test(statement)).cloned().collect()
}

fn opens_test(statement: &str) -> bool {
    let starts = [
        "def test",
        "async def test",
        "func Test",
        "it(",
        "test(",
        "it.",
        "test.",
        "xit(",
        "xtest(",
        "#[test]",
        "#[rstest]",
        "@Test",
        "@ParameterizedTest",
    ];
    starts.iter().any(|start| statement.starts_with(start))
        || (statement.starts_with("#[") && statement.contains("::test"))
}

fn skips(statements: &[String]) -> usize {
    let marked = statements.iter().filter(|statement| SKIPS.iter().any(|mark| has_word(statement, mark))).count();
    let opens =
        |statement: &String| opens_test(statement) || statement.starts_with("fn ") || statement.contains("void ");
    marked
        + statements.windows(2).filter(|pair| matches!(pair, [first, next] if opens(first) && next == "return")).count()
}
