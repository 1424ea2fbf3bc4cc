//! `Where-Object`. A condition on the members of a listing becomes part of the listing's own search.

use super::expressions::value;
use super::objects::{self, Object};
use super::operators::Comparison;
use super::syntax::tree::{Block, Expr, Variable};
use super::{control, guess, statements, variables};
use crate::shell::state::selection::{Search, Selection, Test};
use crate::shell::state::windows::wildcard_pattern;
use crate::shell::state::{Shell, glob};
use crate::shell::value::{UNKNOWN, Value, among};

pub enum Filter<'f> {
    Block(&'f Block),
    Condition(&'f Expr),
    /// It goes by something that is not looked at, as `Select-Object -First 3` does.
    Unknown,
}

/// The items that may pass.
pub fn keep_where(shell: &mut Shell, items: Vec<Value>, filter: &Filter) -> Vec<Value> {
    let condition = match filter {
        Filter::Block(block) => block.only(),
        Filter::Condition(condition) => Some(*condition),
        Filter::Unknown => None,
    };
    let mut kept = Vec::new();
    for item in items {
        let holds = variables::with_item(shell, item.clone(), |shell| match (condition, filter) {
            (Some(condition), _) => control::holds(shell, condition),
            (None, Filter::Block(block)) => {
                super::capture(shell, |shell| statements::block(shell, block));
                None
            }
            _ => None,
        });
        match (holds, objects::of(&item)) {
            (Some(false), _) => {}
            (None, Object::Item(path)) => kept.push(narrowed(shell, &item.with(path), condition).unwrap_or(item)),
            (None, Object::Process(name)) => kept.extend(processes(shell, name, condition)),
            _ => kept.push(item),
        }
    }
    guess(shell);
    kept
}

/// Processes that are chosen by anything but their names are only some of those with a name.
fn processes(shell: &mut Shell, name: &str, condition: Option<&Expr>) -> Vec<Value> {
    let test = condition.map_or(Test::Measure, |condition| test_of(shell, condition, false));
    match test.names() {
        _ if test.contains(&|test| matches!(test, Test::Measure)) => vec![Value::new(UNKNOWN)],
        Some(names) => names.iter().map(|name| objects::process(name)).collect(),
        None => vec![objects::process(name)],
    }
}

fn narrowed(shell: &mut Shell, path: &Value, condition: Option<&Expr>) -> Option<Value> {
    let (folder, selection) = shell.selected(&path.text)?;
    let mut test = |any_case| condition.map_or(Test::Measure, |condition| test_of(shell, condition, any_case));
    let names =
        if selection.names.is_empty() { test(false).names().unwrap_or_default() } else { selection.names.clone() };
    let filter = test(true);
    let search = selection.search.clone().map(|search| Search { test: before_choice(search.test, &filter), ..search });
    shell.recorder.spend(search.as_ref().map_or(0, |search| search.test.size() * 1024)).then_some(())?;
    let listing =
        path.with(shell.select(folder, Selection { names, search, spelled: None, ..Selection::clone(&selection) }));
    Some(objects::item(shell, &listing))
}

fn before_choice(test: Test, filter: &Test) -> Test {
    let each = |tests: Vec<Test>| tests.into_iter().map(|test| before_choice(test, filter)).collect();
    match test {
        Test::All(mut tests) if matches!(tests.last(), Some(Test::Chosen)) => {
            tests.insert(tests.len() - 1, filter.clone());
            Test::All(tests)
        }
        Test::All(tests) => Test::All(each(tests)),
        Test::Any(tests) => Test::Any(each(tests)),
        other => other,
    }
}

/// The property of `$_` that an expression reads, in lower case.
fn own_property(expr: &Expr) -> Option<String> {
    let Expr::Member(owner, name) = expr.bare() else { return None };
    match (&**owner, &**name) {
        (Expr::Variable(Variable::Local(owner)), Expr::Text(name)) if owner == "$_" => Some(name.to_lowercase()),
        _ => None,
    }
}

fn test_of(shell: &mut Shell, condition: &Expr, any_case: bool) -> Test {
    match condition.bare() {
        Expr::Unary(not, inner) if among(not, "-not !") => Test::Not(Box::new(test_of(shell, inner, any_case))),
        Expr::Binary(operator, left, right) if among(operator, "-and -or") => {
            let tests = vec![test_of(shell, left, any_case), test_of(shell, right, any_case)];
            if operator == "-and" { Test::All(tests) } else { Test::Any(tests) }
        }
        Expr::Binary(operator, left, right) => {
            comparison(shell, operator, left, right, any_case).unwrap_or(Test::Measure)
        }
        other if own_property(other).is_some_and(|name| name == "psiscontainer") => Test::IsFolder(true),
        _ => Test::Measure,
    }
}

/// Whether working it out once more has no effect, and gives the same for each item.
pub fn is_constant(expr: &Expr) -> bool {
    match expr.bare() {
        Expr::Text(_) => true,
        Expr::Variable(Variable::Local(name)) => name != "$_",
        Expr::List(parts) | Expr::Template(parts) => parts.iter().all(is_constant),
        _ => false,
    }
}

fn comparison(shell: &mut Shell, operator: &str, left: &Expr, right: &Expr, any_case: bool) -> Option<Test> {
    let comparison = Comparison::of(operator)?;
    let (subject, other) = if comparison.name == "contains" { (right, left) } else { (left, right) };
    let property = own_property(subject).filter(|_| is_constant(other))?;
    let values = value(shell, other);
    let any_case = any_case && comparison.any_case;
    let one = |text: &Value| {
        let text = text.known()?;
        if comparison.name == "match" {
            return matched(&property, text, comparison.any_case);
        }
        let (text, mut pattern) = (text.replace('\\', "/"), String::new());
        if comparison.name == "like" {
            pattern = wildcard_pattern(&text, true)
        } else {
            glob::push_escaped(&mut pattern, &text)
        }
        match property.as_str() {
            "name" | "processname" => Some(Test::Name { pattern, any_case }),
            "extension" if text.starts_with('.') => Some(Test::Name { pattern: format!("*{pattern}"), any_case }),
            "fullname" => Some(Test::Path { pattern, any_case }),
            "psiscontainer" => Some(Test::IsFolder(text == "True")),
            _ => None,
        }
    };
    let test = Test::Any(objects::texts(shell, &values).iter().map(one).collect::<Option<_>>()?);
    Some(if comparison.is_negated { Test::Not(Box::new(test)) } else { test })
}

/// A regular expression for a name or a whole path, as one for a path with forward slashes.
fn matched(property: &str, pattern: &str, any_case: bool) -> Option<Test> {
    let flags = if any_case { "(?i)" } else { "" };
    let expression = match property {
        "fullname" => format!("{flags}{}", pattern.replace(r"\\", "/")),
        "name" | "processname" if pattern.chars().all(char::is_alphanumeric) => {
            return Some(Test::Name { pattern: format!("*{pattern}*"), any_case: any_case && property == "name" });
        }
        // With these, a match could reach into the names of folders.
        "name" if pattern.contains("[^") || pattern.contains(".*") || pattern.contains(".+") => return None,
        "name" => format!("{flags}(?:{})[^/]*$", pattern.replace('^', "/")),
        _ => return None,
    };
    Some(Test::Line(Default::default(), expression))
}
