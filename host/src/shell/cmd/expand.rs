//! Fills in `%NAME%`, `!NAME!`, `%1`, and the variables of loops.

use super::Script;
use crate::base::paths;
use crate::shell::state::Shell;
use crate::shell::state::scope::ARGUMENTS;
use crate::shell::value::{NUMBER, UNKNOWN, Value, among_any_case, base_name, folder_name, hole, is_known};

const MODIFIERS: &str = "fdpnxsatz";

fn is_plausible(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_alphanumeric() || "_-.()".contains(character))
}

/// The names that a statement may read.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(['%', '!']).skip(1).filter_map(|piece| piece.split(':').next()).filter(|name| is_plausible(name))
}

/// `text` with what `fill` makes of the text after each `sign`: a value, and the length that it stands for.
fn filled(
    shell: &mut Shell,
    text: &Value,
    sign: char,
    fill: impl Fn(&mut Shell, &str) -> Option<(Value, usize)>,
) -> Value {
    let (mut result, mut rest) = (text.with(""), text.text.as_str());
    while let Some((before, after)) = rest.split_once(sign) {
        result.text.push_str(before);
        let (value, length) = fill(shell, after).unwrap_or_else(|| (Value::new(sign), 0));
        if !shell.recorder.spend(value.size()) {
            return Value::default();
        }
        result.push(&value);
        rest = after.get(length..).unwrap_or_default();
    }
    result.text.push_str(rest);
    result
}

/// `NAME`, `NAME:old=new` or `NAME:~1,2`, up to the closing `sign`.
fn variable(shell: &mut Shell, text: &str, sign: char) -> Option<(Value, usize)> {
    let (reference, _) = text.split_once(sign)?;
    let (name, edit) = reference.split_once(':').unwrap_or((reference, ""));
    let value = match name {
        _ if !is_plausible(name) => return None,
        _ if name.eq_ignore_ascii_case("cd") => Value::new(shell.scope.cwd()),
        _ if among_any_case(name, "random errorlevel date time") => {
            return Some((Value::new(NUMBER), reference.len() + 1));
        }
        _ => shell.environment_variable(name),
    };
    let edited = match (value.known(), edit.split_once('=')) {
        _ if edit.is_empty() => value.text.clone(),
        (Some(known), Some((old, new)))
            if !old.is_empty() && !old.starts_with('*') && shell.recorder.spend(known.len() * new.len()) =>
        {
            known.replace(old, new)
        }
        (known, _) => {
            known.zip(edit.strip_prefix('~')).and_then(|(known, range)| part(known, range)).unwrap_or(UNKNOWN).into()
        }
    };
    Some((value.with(edited), reference.len() + 1))
}

/// `start,length`, either of which counts from the end if it is negative.
fn part<'t>(text: &'t str, range: &str) -> Option<&'t str> {
    let position = |number: &str, text: &str| {
        let number = number.trim().parse::<isize>().ok()?;
        Some(usize::try_from(number).unwrap_or(text.len().saturating_add_signed(number)).min(text.len()))
    };
    let (start, length) = range.split_once(',').map_or((range, None), |(start, length)| (start, Some(length)));
    let rest = text.get(position(start, text)?..)?;
    length.map_or(Some(rest), |length| rest.get(..position(length, rest)?))
}

/// `i` or `~dpi`, where `value_of` knows the name.
fn modified(shell: &mut Shell, text: &str, value_of: impl Fn(&Shell, char) -> Option<Value>) -> Option<(Value, usize)> {
    let Some(after) = text.strip_prefix('~') else {
        let name = text.chars().next()?;
        return Some((value_of(shell, name)?, name.len_utf8()));
    };
    let longest = after
        .chars()
        .take(MODIFIERS.len())
        .take_while(|letter| MODIFIERS.contains(letter.to_ascii_lowercase()))
        .count();
    let named_at = |at| Some((at, value_of(shell, after.get(at..)?.chars().next().filter(char::is_ascii)?)?));
    let (length, value) = (0..=longest).rev().find_map(named_at)?;
    let (letters, bare) = (after.get(..length)?.to_ascii_lowercase(), value.text.trim_matches('"'));
    if letters.is_empty() || bare.is_empty() {
        return Some((value.with(bare), length + 2));
    }
    let path = shell.logical(bare);
    let (drive, name) = (paths::volume(&path).unwrap_or_default(), base_name(&path));
    let (stem, extension) = name.split_at(name.rfind('.').filter(|_| is_known(name)).unwrap_or(name.len()));
    let folder = format!("{}/", folder_name(&path).trim_start_matches(drive).trim_end_matches('/'));
    let any_name = hole("#name");
    let parts = [('d', drive), ('p', &folder), ('n', if is_known(name) { stem } else { &any_name }), ('x', extension)];
    let text = match () {
        () if letters.contains(['a', 't', 'z']) => NUMBER.into(),
        () if letters.contains(['d', 'p', 'n', 'x']) => {
            parts.iter().filter(|(letter, _)| letters.contains(*letter)).map(|(_, part)| *part).collect()
        }
        () => path.clone(),
    };
    Some((value.with(text), length + 2))
}

impl Script<'_> {
    /// What cmd does to a whole statement before it parses it.
    pub(super) fn expand_early(&self, shell: &mut Shell, text: &Value) -> Value {
        let argument = |shell: &Shell, digit: char| match digit.to_digit(10)? {
            0 => self.file.clone(),
            position => Some(shell.scope.items(ARGUMENTS)?.get(position as usize - 1).cloned().unwrap_or_default()),
        };
        filled(shell, text, '%', |shell, after| match after.chars().next()? {
            _ if self.file.is_none() => variable(shell, after, '%'),
            '%' => Some((Value::new("%"), 1)),
            '*' => Some((Value::join(shell.scope.items(ARGUMENTS).unwrap_or_default().iter(), " "), 1)),
            '~' | '0'..='9' => modified(shell, after, argument),
            _ => variable(shell, after, '%'),
        })
    }

    /// What it does to each command as that runs.
    pub(super) fn expand_late(&self, shell: &mut Shell, text: &str) -> Value {
        let flow = if is_known(text) { Vec::new() } else { shell.control.hole_flow.clone() };
        let in_loop =
            |_: &Shell, name| self.loop_variables.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.clone());
        let text =
            filled(shell, &Value { text: text.into(), flow }, '%', |shell, after| modified(shell, after, in_loop));
        if shell.scope.variable(super::DELAYED_EXPANSION).is_none() {
            return text;
        }
        filled(shell, &text, '!', |shell, after| variable(shell, after, '!'))
    }
}
