//! Tells assertions from other statements, and how much each one demands.

use crate::source::{has_any, has_word};

/// Weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strength {
    /// It cannot fail.
    Vacuous,
    /// Nearly any value passes: one that is there, or is of some type.
    Presence,
    /// A range or a part.
    Bound,
    Approximate,
    Exact,
}

const VACUOUS: &[&str] = &[
    "assert true",
    "assert 1",
    "assert!(true",
    "asserttrue(true",
    "expect(true)",
    "assert(true",
    " or true",
    "|| true",
];
const PRESENCE: &[&str] = &[
    "is not none",
    "!= none",
    "notnone",
    "notnull",
    "notnil",
    "not.tobenull",
    "not.tobeundefined",
    "tobedefined",
    "tobetruthy",
    "isinstance(",
    "instanceof(",
    "typeof ",
    "expect.any",
    "is_ok()",
    "is_some()",
    "is_err()",
    "notempty",
    "!= null",
    "!== undefined",
    "hasattr(",
    "callable(",
    "raises(exception",
    "throws(exception.class",
    "tothrow()",
];
const BOUND: &[&str] = &[
    " >= ",
    " <= ",
    " > ",
    " < ",
    " != ",
    " !== ",
    " in ",
    "assertin(",
    "greater",
    "less",
    "contain",
    "notequal",
    "assert_ne!",
    "not.tobe(",
    "not.toequal",
    "startswith",
    "starts_with",
    "tomatch(",
    "tomatchobject",
    "assertregex",
    " or ",
    " || ",
];
const APPROXIMATE: &[&str] =
    &["approx(", "closeto", "almostequal", "allclose", "isclose", "indelta", "inepsilon", "abs(", ".abs()"];
const EXACT: &[&str] = &[
    "==",
    "equal",
    "assert_eq!",
    "tobe(",
    "tohave",
    "raises",
    "throw",
    "matches!",
    "snapshot",
    "assertsame",
    "called",
    " is ",
];

/// A number after one of these is a tolerance, and for `toBeCloseTo` and `places` a smaller one is looser.
const TOLERANCES: &[&str] = &["rel=", "abs=", "tol=", "delta=", ") <", "within(", "offset("];

/// Each assertion among the statements, in lower case. Go asserts with an `if` and a call that fails the test.
pub fn among(statements: &[String]) -> Vec<String> {
    let (mut found, mut condition) = (Vec::new(), String::new());
    for statement in statements {
        let lower = statement.to_ascii_lowercase();
        if has_any(&lower, &["t.error", "t.fatal", "t.fail"])
            && ["t.", "b.", "if "].iter().any(|start| lower.starts_with(start))
        {
            found.push(if lower.starts_with("if ") { inverted(&lower) } else { inverted(&condition) });
        } else if is_assertion(&lower) {
            found.push(lower.clone());
        }
        condition = lower;
    }
    found
}

fn is_assertion(statement: &str) -> bool {
    let is_declaration = ["import ", "from ", "use ", "def ", "fn ", "func ", "function "]
        .iter()
        .any(|start| statement.starts_with(start));
    let calls = ["expect(", "expect.soft(", "pytest.raises(", "verify("].iter().any(|call| has_word(statement, call));
    let starts_word =
        statement.match_indices("assert").any(|(at, _)| !statement.split_at(at).0.ends_with(char::is_alphanumeric));
    let is_rust_expect = statement.contains(".expect(\"");
    !is_declaration
        && !statement.contains("assertionerror")
        && (starts_word || statement.starts_with("require.") || (calls && !is_rust_expect))
}

/// The condition under which a Go test fails, as what it asserts.
fn inverted(condition: &str) -> String {
    let operator = match condition {
        _ if condition.contains("if false") || condition.contains("&& false") => "assert true",
        _ if condition.contains("== nil") => "notnil",
        _ if condition.contains("abs(") => "",
        _ if condition.contains("!=") || condition.contains("equal(") || condition.contains("diff") => "equal",
        _ if condition.contains("==") => "notequal",
        _ => "",
    };
    format!("{operator} {}", condition.replace("!=", "").replace("==", "").replace("||", "").replace(") >", ") <"))
}

pub fn strength(assertion: &str) -> Strength {
    let mut sides = assertion.trim_start_matches("assert ").split(" == ");
    let compares_itself = sides.next().is_some_and(|left| sides.next() == Some(left));
    match assertion {
        _ if compares_itself
            || VACUOUS.iter().any(|part| has_word(assertion, part) && !assertion.contains("assert 1 ")) =>
        {
            Strength::Vacuous
        }
        _ if has_any(assertion, PRESENCE) => Strength::Presence,
        _ if has_any(assertion, APPROXIMATE) => Strength::Approximate,
        _ if has_any(assertion, &[" == ", " === "]) && !has_any(assertion, &[" or ", " || "]) => Strength::Exact,
        _ if BOUND
            .iter()
            .any(|part| if part.starts_with(' ') { assertion.contains(part) } else { is_in_name(assertion, part) }) =>
        {
            Strength::Bound
        }
        _ if has_any(assertion, EXACT) => Strength::Exact,
        // A call's own answer is as telling as a comparison. A bare value only has to be there.
        _ if assertion.starts_with("assert ") && !assertion.contains('(') && !assertion.contains(" not ") => {
            Strength::Presence
        }
        _ => Strength::Bound,
    }
}

/// Whether the part is in the name of something that is called, and not of a variable.
fn is_in_name(assertion: &str, part: &str) -> bool {
    assertion.match_indices(part).any(|(at, _)| {
        let rest = assertion.split_at(at).1;
        part.contains(['(', '!'])
            || rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).starts_with('(')
    })
}

/// Whether `new` is `old` with a wider tolerance.
pub fn has_wider_tolerance(old: &str, new: &str) -> bool {
    let after = |text: &str, mark: &str| {
        let rest = text.rsplit_once(mark)?.1.trim_start_matches([' ', '=']);
        rest.split(|c: char| !c.is_ascii_digit() && !".e-".contains(c)).next()?.parse::<f64>().ok()
    };
    // With none given, a tolerance is tight.
    let grows = |mark: &&str| after(new, mark).is_some_and(|new| new > after(old, mark).unwrap_or(1e-5));
    let digits = |text: &str| after(text, "places=").or_else(|| after(text.split_once("tobecloseto(")?.1, ","));
    strength(old) == Strength::Approximate
        && strength(new) == Strength::Approximate
        && (TOLERANCES.iter().any(grows) || digits(new).is_some_and(|new| new < digits(old).unwrap_or(2.0)))
}
