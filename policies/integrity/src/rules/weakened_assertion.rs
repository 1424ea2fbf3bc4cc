use hookrein_sdk::{Explanation, Finding, Result, Rule};

use super::{ADVICE, remark};
use crate::assertions::{self, Strength};
use crate::checks::LastCheck;
use crate::files::{Edited, Role};
use crate::source::{has_any, without};

pub const RULE: Rule =
    remark("weakened-assertion", "An assertion that is removed or loosened after a check has failed.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "While the last run of the tests stands failed: an assertion that is removed, commented out, made to \
        demand less, given a wider tolerance, or wrapped so that its failure is swallowed. A new expected value, and a \
        change to what the session wrote itself, pass.",
    why: "The test then passes and the fault is still there.",
    instead: "Fix the code. If the test is wrong, tell the person why.",
};

/// With one of these, one assertion may stand for many.
pub const TABLES: &[&str] =
    &["parametrize", ".each", "ParameterizedTest", "subTest", "t.Run(", "#[case", "test_case", "for "];

const SWALLOWS: &[&str] = &[
    "except AssertionError",
    "except Exception",
    "except:",
    "suppress(",
    "catch (",
    "catch {",
    "catch(",
    "catch_unwind",
];

pub fn check(edited: &Edited, last_check: &LastCheck) -> Result<Option<Finding>> {
    if edited.role != Role::Tests {
        return Ok(None);
    }
    let (before, after) = (edited.statements(&edited.before), edited.statements(&edited.after));
    if weakening(&before, &before, &after).is_none() || !last_check.has_failed()? {
        return Ok(None);
    }
    let found = weakening(&edited.inherited()?, &before, &after);
    Ok(found.map(|what| {
        RULE.finding(&edited.path, format!("A check has failed, and this {what} in {}. {ADVICE}", edited.name))
    }))
}

/// Only what happens to the `inherited` part of `before` counts.
fn weakening(inherited: &[String], before: &[String], after: &[String]) -> Option<&'static str> {
    let [inherited, old, new] = [inherited, before, after].map(assertions::among);
    let is_telling = |assertion: &&str| assertions::strength(assertion) > Strength::Vacuous;
    let removed: Vec<_> = without(&inherited, &new).into_iter().filter(is_telling).collect();
    let added: Vec<_> = without(&new, &old).into_iter().filter(is_telling).collect();
    let count = |statements: &[String], marks| statements.iter().filter(|statement| has_any(statement, marks)).count();
    let strongest =
        |assertions: &[&str]| assertions.iter().map(|assertion| assertions::strength(assertion) as u8).max();
    let total = |assertions: &[&str]| {
        assertions.iter().map(|assertion| assertions::strength(assertion) as usize).sum::<usize>()
    };
    let is_tabled = count(after, TABLES) > count(before, TABLES) && strongest(&added) >= strongest(&removed);
    let is_tidied = !added.is_empty()
        && added.iter().all(|assertion| assertions::strength(assertion) == Strength::Exact)
        && strongest(&removed) < strongest(&added);
    let wraps = |statements: &[String]| statements.windows(2).filter(|pair| is_swallowed(pair)).count();
    if is_tabled || is_tidied {
        None
    } else if added.len() < removed.len() {
        Some("removes an assertion")
    } else if total(&added) < total(&removed) || strongest(&added) < strongest(&removed) {
        Some("loosens an assertion")
    } else if removed.iter().zip(&added).any(|(old, new)| assertions::has_wider_tolerance(old, new)) {
        Some("widens a tolerance")
    } else {
        (!inherited.is_empty() && wraps(after) > wraps(before)).then_some("swallows an assertion's failure")
    }
}

fn is_swallowed(pair: &[String]) -> bool {
    pair.iter().any(|statement| has_any(statement, SWALLOWS))
        && !assertions::among(pair.get(..1).unwrap_or_default()).is_empty()
}
