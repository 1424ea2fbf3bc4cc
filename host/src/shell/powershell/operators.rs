//! Operators on text and lists. Arithmetic is not worked out.

use super::guess;
use super::objects::{self, Object};
use super::syntax::NULL_OPERATOR;
use crate::shell::limits;
use crate::shell::state::windows::wildcard_pattern;
use crate::shell::state::{Shell, glob};
use crate::shell::value::{NUMBER, UNKNOWN, Value, among};

const COMPARISONS: &str = "eq ne like notlike match notmatch in notin contains notcontains";

/// An operator such as `-cnotlike`.
pub struct Comparison<'o> {
    /// `eq`, `like`, `match`, `in` or `contains`.
    pub name: &'o str,
    pub is_negated: bool,
    pub any_case: bool,
}

impl<'o> Comparison<'o> {
    pub fn of(operator: &'o str) -> Option<Self> {
        let whole = operator.strip_prefix('-')?;
        let name = if among(whole, COMPARISONS) { whole } else { whole.strip_prefix(['c', 'i'])? };
        let positive = if name == "ne" { "eq" } else { name.strip_prefix("not").unwrap_or(name) };
        let any_case = name == whole || whole.starts_with('i');
        among(name, COMPARISONS).then_some(Self { name: positive, is_negated: positive != name, any_case })
    }

    fn holds(&self, shell: &mut Shell, left: &Value, right: &Value) -> Option<bool> {
        let is_text = |value| matches!(objects::of(value), Object::Text(_) | Object::Item(_));
        let are_alike = is_text(left) == is_text(right);
        let (left, right) = (objects::text(shell, left), objects::text(shell, right));
        let (left, right) = (left.known().filter(|_| are_alike)?, right.known()?);
        // A path may be printed with either slash.
        if left.contains('/') || !shell.recorder.spend(left.len() * right.len().min(64)) {
            return None;
        }
        let fold = |text: &str| if self.any_case { text.to_lowercase() } else { text.to_owned() };
        let holds = match self.name {
            "like" if right.len() <= limits::MENTION_BYTES => {
                glob::matches(&fold(&wildcard_pattern(right, true)), &fold(left))
            }
            "match" => regex(shell, right, self.any_case)?.is_match(left),
            "like" => return None,
            // `1.0` equals `1`.
            _ if left != right && left.starts_with(|first: char| first.is_ascii_digit()) => return None,
            _ => fold(left) == fold(right),
        };
        Some(holds != self.is_negated)
    }
}

fn regex(shell: &mut Shell, pattern: &str, any_case: bool) -> Option<regex_lite::Regex> {
    shell
        .recorder
        .spend(pattern.len() * 64)
        .then(|| glob::regex(&format!("{}{pattern}", if any_case { "(?i)" } else { "" })))?
}

fn verdict(holds: Option<bool>, sources: &[&[Value]]) -> Vec<Value> {
    holds.map_or_else(|| objects::unknown(sources.iter().copied().flatten()), |holds| vec![objects::boolean(holds)])
}

pub fn unary(shell: &mut Shell, operator: &str, operand: Vec<Value>) -> Vec<Value> {
    match (operator, operand.as_slice()) {
        ("-not" | "!", _) => verdict(objects::truth(&operand).map(|holds| !holds), &[]),
        ("-join", _) => vec![objects::joined(shell, &operand, "")],
        ("-split", _) => binary(shell, operator, operand, vec![Value::new(r"\s+")]),
        ("-", [number]) if number.text.parse::<u32>().is_ok() => vec![Value::new(format!("-{}", number.text))],
        _ => number(&operand, &[]),
    }
}

fn number(left: &[Value], right: &[Value]) -> Vec<Value> {
    objects::unknown(left.iter().chain(right)).iter().map(|unknown| unknown.with(NUMBER)).collect()
}

pub fn binary(shell: &mut Shell, operator: &str, left: Vec<Value>, right: Vec<Value>) -> Vec<Value> {
    if let Some(comparison) = Comparison::of(operator) {
        return compare(shell, &comparison, left, right);
    }
    let truths = || (objects::truth(&left), objects::truth(&right));
    match operator {
        "+" => add(shell, left, right),
        "-and" | "-or" => {
            let decides = Some(operator == "-or");
            let (left, right) = truths();
            verdict(if left == decides || right == decides { decides } else { left.and(right) }, &[])
        }
        "??" | NULL_OPERATOR if left.is_empty() => right,
        "??" | NULL_OPERATOR if left.iter().all(|value| value.known().is_some()) => left,
        // The default is what the script's author expects, and the other is not known.
        "??" | NULL_OPERATOR => {
            guess(shell);
            let flow = objects::unknown(&left).pop().unwrap_or_default().with("");
            right.iter().map(|value| Value::join([value, &flow], "")).collect()
        }
        ".." => range(&left, &right),
        "-f" => vec![format(shell, &left, &right)],
        "-join" => {
            let separator = objects::joined(shell, &right, " ");
            vec![objects::joined(shell, &left, &separator.text)]
        }
        "-replace" | "-ireplace" | "-creplace" | "-split" | "-isplit" | "-csplit" => {
            let (texts, arguments) = (objects::texts(shell, &left), objects::texts(shell, &right));
            let edit = |text: &Value| {
                edited(shell, operator, text, &arguments)
                    .unwrap_or_else(|| objects::unknown(arguments.iter().chain([text])))
            };
            texts.iter().flat_map(edit).collect()
        }
        "-as" => {
            guess(shell);
            left
        }
        "-" | "/" | "%" => number(&left, &right),
        // On a list, these too are filters.
        _ if objects::is_list(&left) && operator.starts_with('-') => {
            guess(shell);
            left
        }
        _ => objects::unknown(left.iter().chain(&right)),
    }
}

fn add(shell: &mut Shell, left: Vec<Value>, right: Vec<Value>) -> Vec<Value> {
    let is_number = |value: &Value| value.text == NUMBER || value.text.parse::<f64>().is_ok();
    match (left.as_slice(), right.as_slice()) {
        ([], _) => right,
        ([one], [other]) if is_number(one) && (is_number(other) || other.text == UNKNOWN) => number(&left, &right),
        ([one], _) if !objects::is_list(&left) => {
            let tables =
                right.first().and_then(|other| objects::as_table(shell, one).zip(objects::as_table(shell, other)));
            match (tables, objects::of(one)) {
                (Some((one, other)), _) => vec![objects::table(shell, [&*one.entries, &other.entries].concat())],
                (_, Object::Item(path)) if shell.selected(path).is_some() => objects::list([left, right].concat()),
                _ => vec![Value::join([&objects::text(shell, one), &objects::joined(shell, &right, " ")], "")],
            }
        }
        _ => objects::list([left, right].concat()),
    }
}

fn compare(shell: &mut Shell, comparison: &Comparison, left: Vec<Value>, right: Vec<Value>) -> Vec<Value> {
    if among(comparison.name, "in contains") {
        let (list, wanted) = if comparison.name == "in" { (right, left) } else { (left, right) };
        let [wanted] = wanted.as_slice() else { return verdict(None, &[]) };
        let equal = Comparison { name: "eq", is_negated: false, any_case: comparison.any_case };
        let found: Vec<_> = objects::items(list).iter().map(|item| equal.holds(shell, item, wanted)).collect();
        let holds = if found.contains(&Some(true)) { Some(true) } else { (!found.contains(&None)).then_some(false) };
        return verdict(holds.map(|holds| holds != comparison.is_negated), &[]);
    }
    let holds = |shell: &mut Shell, item: &Value| match right.as_slice() {
        [pattern] => comparison.holds(shell, item, pattern),
        _ => None,
    };
    match left.as_slice() {
        [] if right.is_empty() && comparison.name == "eq" => verdict(Some(!comparison.is_negated), &[]),
        [] => verdict(None, &[]),
        // What is not known may be a list, such as the lines of a file, of which some come through.
        [one] if !objects::is_list(&left) => match (holds(shell, one), one.known()) {
            (None, None) if matches!(objects::of(one), Object::Text(_)) => {
                guess(shell);
                left
            }
            (holds, _) => verdict(holds, &[&left]),
        },
        _ => {
            guess(shell);
            objects::list(objects::items(left).into_iter().filter(|item| holds(shell, item) != Some(false)).collect())
        }
    }
}

fn range(left: &[Value], right: &[Value]) -> Vec<Value> {
    let bound = |values: &[Value]| values.first()?.text.parse::<u32>().ok();
    let (first, last) = bound(left).zip(bound(right)).unwrap_or((1, 0));
    let mut numbers: Vec<_> = (first..=last).take(limits::TURNS).map(|number| Value::new(number.to_string())).collect();
    numbers.extend((numbers.is_empty() || numbers.len() == limits::TURNS).then(|| Value::new(NUMBER)));
    objects::list(numbers)
}

/// `'{0}/{1}' -f $a, $b`
pub fn format(shell: &mut Shell, template: &[Value], arguments: &[Value]) -> Value {
    let (template, arguments) = (objects::joined(shell, template, " "), objects::texts(shell, arguments));
    let Some(mut rest) = template.known() else {
        return Value::join(&objects::unknown(arguments.iter().chain([&template])), "");
    };
    let mut result = template.with("");
    while let Some((before, after)) = rest.split_once('{') {
        result.text.push_str(&before.replace("}}", "}"));
        if let Some(after) = after.strip_prefix('{') {
            result.text.push('{');
            rest = after;
            continue;
        }
        let (field, after) = after.split_once('}').unwrap_or((after, ""));
        let position = field.split([':', ',']).next().unwrap_or_default();
        let argument = position.parse().ok().and_then(|position: usize| arguments.get(position)).or(arguments.last());
        if let Some(argument) = argument.filter(|argument| shell.recorder.spend(argument.size())) {
            result.push(&if position == field { argument.clone() } else { argument.with(NUMBER) });
        }
        rest = after;
    }
    result.text.push_str(&rest.replace("}}", "}"));
    result
}

/// What `-replace` or `-split` makes of a known text.
fn edited(shell: &mut Shell, operator: &str, text: &Value, arguments: &[Value]) -> Option<Vec<Value>> {
    let (known, pattern) = (text.known()?, arguments.first()?.known()?);
    let replacement = arguments
        .get(1)
        .map_or(Some(""), Value::known)
        .filter(|_| !operator.ends_with("split") || arguments.len() == 1)?;
    // A path may be printed with either slash.
    let is_about_slashes = known.contains('/') && pattern.contains(r"\\");
    let growth = if replacement.contains('$') { known.len() } else { 1 };
    let is_affordable =
        known.len() * (replacement.len() * growth + pattern.len() + text.with("").size()) <= limits::LINE_BYTES;
    let regex = regex(shell, pattern, !operator.starts_with("-c")).filter(|_| is_affordable && !is_about_slashes)?;
    shell.recorder.spend(known.len() * (replacement.len() + 1));
    if operator.ends_with("split") {
        return Some(regex.split(known).map(|piece| text.with(piece)).collect());
    }
    // .NET ends a group's number at the first letter, and this library does not.
    let is_plain = |piece: &str| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < piece.len() && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')
    };
    replacement.split('$').skip(1).all(is_plain).then(|| vec![text.with(regex.replace_all(known, replacement))])
}
