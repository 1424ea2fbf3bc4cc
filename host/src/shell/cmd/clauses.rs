//! `if` and `for`.

use super::syntax::{Sequence, words};
use super::{Script, expand, walk_line};
use crate::shell::state::selection::Test;
use crate::shell::state::windows::Listing;
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{NUMBER, UNKNOWN, Value, among_any_case, base_name, is_known};

/// Members of a listing that a loop takes one by one.
const SPELLED_MEMBERS: usize = 64;

/// Notes the variable in `if defined X` or `if "%X%"==""`, before the statement's own uses of it are filled in.
pub fn mark_tested(shell: &mut Shell, statement: &str) {
    let mut words = statement.trim_start_matches([' ', '\t', '@']).split_whitespace();
    if !words.next().is_some_and(|first| first.eq_ignore_ascii_case("if")) {
        return;
    }
    let name = match words.find(|word| !among_any_case(word, "/i not")) {
        Some(word) if word.eq_ignore_ascii_case("defined") => words.next(),
        word => word.and_then(|word| expand::names_in(word).next()),
    };
    if let Some(name) = name.map(|name| shell.environment_name(name)) {
        let value = shell.environment_variable(&name);
        shell.mark_tested(&name, &value);
    }
}

impl Script<'_> {
    fn holds(&self, shell: &mut Shell, condition: &[String]) -> Option<bool> {
        let has = |option: &str| condition.iter().take(2).any(|word| word.eq_ignore_ascii_case(option));
        let operands = condition.iter().skip_while(|word| among_any_case(word, "/i not"));
        let operands: Vec<_> = operands.map(|word| self.expand_late(shell, word).text).collect();
        let holds = match operands.as_slice() {
            [test, name] if test.eq_ignore_ascii_case("defined") => shell
                .scope
                .items(&shell.environment_name(name))?
                .first()
                .map_or(Some(false), |value| value.known().map(|_| true))?,
            [left, test, right] if among_any_case(test, "equ neq") && is_known(left) && is_known(right) => {
                let are_equal = if has("/i") { left.eq_ignore_ascii_case(right) } else { left == right };
                if !are_equal && left.parse::<i64>().is_ok() {
                    return None;
                }
                are_equal == test.eq_ignore_ascii_case("equ")
            }
            _ => return None,
        };
        (!shell.control.repeats).then_some(holds != has("not"))
    }

    pub(super) fn branches(
        &mut self,
        shell: &mut Shell,
        condition: &[String],
        then: &Sequence,
        otherwise: &Sequence,
    ) -> Completion {
        if let Some(holds) = self.holds(shell, condition) {
            return self.sequence(shell, if holds { then } else { otherwise });
        }
        let (mut scopes, mut whole) = (Vec::new(), Completion { leaves: true, fails: true, ..Completion::default() });
        let missing = match condition {
            [not, exist, file] if not.eq_ignore_ascii_case("not") && exist.eq_ignore_ascii_case("exist") => {
                Some(Value::new(self.expand_late(shell, file).text.replace('"', "")))
            }
            _ => None,
        };
        for (commands, missing) in [(then, missing), (otherwise, None)] {
            let completion =
                shell.branch(&mut scopes, |shell| shell.if_missing(missing, |shell| self.sequence(shell, commands)));
            whole.output.push(&Value::unknown(completion.output.flow));
            whole.leaves &= completion.leaves;
        }
        shell.join(scopes);
        Completion { fails: whole.leaves, ..whole }
    }

    pub(super) fn for_each(
        &mut self,
        shell: &mut Shell,
        options: &[String],
        variable: char,
        set: &str,
        body: &Sequence,
    ) -> Completion {
        let options: Vec<_> =
            options.iter().map(|option| self.expand_late(shell, option).text.replace('"', "")).collect();
        let has = |switch: &str| options.iter().any(|option| option.eq_ignore_ascii_case(switch));
        let given =
            options.iter().find(|option| option.len() != 2 || !option.starts_with('/')).map_or("", String::as_str);
        let set = self.expand_late(shell, set.trim());
        let items = match () {
            () if has("/l") => vec![set.with(NUMBER)],
            () if has("/f") => lines(shell, &set, given.to_lowercase().contains("usebackq")),
            () => entries(shell, &set, has("/d"), has("/r").then_some(given)),
        };
        let mut output = Value::default();
        shell.for_each_item(items, |shell, _, item| {
            let (mark, repeats) = (self.loop_variables.len(), shell.control.repeats);
            shell.control.repeats |= item.known().is_none();
            let fields = if has("/f") { fields(&item, given) } else { vec![item] };
            self.loop_variables.extend((variable..='~').zip(fields));
            output.push(&shell.perhaps(|shell| self.sequence(shell, body)).output);
            self.loop_variables.truncate(mark);
            shell.control.repeats = repeats;
        });
        Completion { output, ..Completion::default() }
    }
}

/// The files or folders of a set. With `below`, each member is looked for in that folder and in all below it.
fn entries(shell: &mut Shell, set: &Value, are_folders: bool, below: Option<&str>) -> Vec<Value> {
    let mut items = Vec::new();
    for word in words(&set.text) {
        let pattern = set.with(shell.windows_path(&word.replace('"', "")));
        let is_pattern = base_name(&pattern.text).contains(['*', '?']);
        let listing =
            Listing { tests: Vec::from_iter(is_pattern.then_some(Test::IsFolder(are_folders))), ..Listing::default() };
        let found = match below {
            Some(folder) => {
                let name = if pattern.text == "." { "*" } else { &pattern.text };
                let folder = set.with(shell.logical(if folder.is_empty() { "." } else { folder }));
                shell.matching(&folder.child(name), listing, 1..=usize::MAX)
            }
            None if is_pattern => shell.matching(&pattern, listing, 1..=1),
            None => set.with(word),
        };
        items.extend(shell.spelled_out(&found, SPELLED_MEMBERS).unwrap_or_else(|| vec![found]));
    }
    items
}

/// The lines that `for /f` goes through: of a command's output, of a string, or of files.
fn lines(shell: &mut Shell, set: &Value, uses_backquotes: bool) -> Vec<Value> {
    let (command, string) = if uses_backquotes { ('`', '\'') } else { ('\'', '"') };
    let within = |quote| set.text.strip_prefix(quote).and_then(|inner| inner.strip_suffix(quote));
    let text = match (within(command), within(string)) {
        (Some(line), _) => {
            let line = set.with(line.replace("^|", "|").replace("^>", ">").replace("^&", "&"));
            shell.process(|shell| shell.evaluate_with(&line, walk_line)).output.candidates()
        }
        (_, Some(text)) => set.with(text),
        _ => {
            let files: Vec<_> =
                words(&set.text).iter().map(|file| shell.read(&set.with(file.replace('"', "")), false)).collect();
            shell.load_start(&Value::join(&files, "\n"))
        }
    };
    let is_affordable = shell.recorder.spend(text.text.lines().count() * text.with("").size());
    text.text.lines().filter(|line| is_affordable && !line.is_empty()).map(|line| text.with(line)).collect()
}

/// What `tokens=` and `delims=` take of a line.
fn fields(line: &Value, options: &str) -> Vec<Value> {
    let option = |name: &str| options.split_once(name).map(|(_, value)| value);
    let tokens = option("tokens=").and_then(|tokens| tokens.split(' ').next()).unwrap_or("1");
    let delimiters = option("delims=")
        .map_or(" \t", |rest| rest.split_once(' ').filter(|(_, more)| !more.is_empty()).map_or(rest, |(own, _)| own));
    match (tokens, line.known()) {
        ("*", _) | ("1", None) => vec![line.clone()],
        (_, Some(known)) if !tokens.contains(['-', '*']) => {
            let all: Vec<_> =
                known.split(|character| delimiters.contains(character)).filter(|field| !field.is_empty()).collect();
            let field = |number: &str| all.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied();
            tokens.split(',').map(|number| line.with(field(number).unwrap_or_default())).collect()
        }
        _ => vec![line.with(UNKNOWN); 8],
    }
}
