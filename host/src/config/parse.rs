//! From a config file's text to its keys: all of them, or all that are free of errors.

use super::scope::{GLOB_BYTES, is_plain_glob};
use super::spelling::{UnknownWord, to_json};
use super::{Condition, ConfigError, ConfigFile, Document, LayerKind, Mode, RuleControls};

/// Entries in one file. Loading more could outlast a hook call's deadline, and so weaken the other layers.
const ENTRY_LIMIT: usize = 100;

/// Of one file: its `[[program]]` entries with their options and variables, and its globs in `[targets]`. Each call
/// may be compared with all of them.
const PROGRAM_WORD_LIMIT: usize = 1000;
const TARGET_LIMIT: usize = 200;

/// Errors that are each left out on their own. From the next one on, the rest of the file is.
pub(crate) const ERROR_LIMIT: usize = 10;

/// Refuses the managed keys in any other file, and in the managed one a path that a user's variable would move.
pub fn parse_config(kind: LayerKind, document: &Document) -> Result<ConfigFile, ConfigError> {
    let file = document.parse().map_err(|error| with_suggestion(error, document))?;
    check_programs(document, &file)?;
    check_targets(document, &file)?;
    check_scopes(document, &file)?;
    check_keys(kind, document, &file).map(|()| file)
}

/// [`parse_config`], and no more entries than a file may have.
pub(super) fn parse_whole(kind: LayerKind, document: &Document) -> Result<ConfigFile, ConfigError> {
    let file = parse_config(kind, document)?;
    if file.policy.len() > ENTRY_LIMIT { Err(too_many_entries(document)) } else { Ok(file) }
}

/// Takes each entry, rule or top-level key that has an error out of the document, and returns the rest with the
/// errors. Lines keep their numbers.
pub(super) fn parse_partly(kind: LayerKind, document: &mut Document) -> (Option<ConfigFile>, Vec<ConfigError>) {
    let mut errors = Vec::new();
    while errors.len() <= 2 * ERROR_LIMIT {
        match parse_config(kind, document) {
            Ok(mut file) => {
                if let Some(first_extra) = file.policy.keys().nth(ENTRY_LIMIT).cloned() {
                    errors.push(too_many_entries(document));
                    file.policy.split_off(&first_extra);
                }
                return (Some(file), errors);
            }
            Err(error) => {
                let rest = error.line().map(|line| without_part(&document.text, line - 1, errors.len() >= ERROR_LIMIT));
                errors.push(error);
                let Some(rest) = rest.filter(|rest| *rest != document.text) else { break };
                document.text = rest;
            }
        }
    }
    (None, errors)
}

fn too_many_entries(document: &Document) -> ConfigError {
    document.mistake(&["policy"], format!("a file may have at most {ENTRY_LIMIT} policies"))
}

/// Empties the table that holds a line, with the tables below it, or above the first table that line alone. Leaving
/// out less could turn a rule into a wider one, or hand an entry's keys to the entry before it.
fn without_part(text: &str, at_fault: usize, and_the_rest: bool) -> String {
    let mut lines: Vec<_> = text.split('\n').collect();
    let mut table: Option<(usize, String)> = None;
    let mut end = lines.len();
    for (index, name) in lines.iter().enumerate().filter_map(|(index, line)| Some((index, table_name(line)?))) {
        if table.as_ref().is_some_and(|(_, outer)| outer != "policy." && name.starts_with(outer) && name != *outer) {
            continue;
        }
        if index > at_fault {
            end = index;
            break;
        }
        table = Some((index, name));
    }
    let (start, end) = table.map_or((at_fault, at_fault + 1), |(start, _)| (start, end));
    let end = if and_the_rest { lines.len() } else { end };
    lines.get_mut(start..end).unwrap_or_default().fill("");
    lines.join("\n")
}

/// The name in a table's header, even a mistyped one, followed by a dot.
fn table_name(line: &str) -> Option<String> {
    let name = line.trim_start().strip_prefix('[')?.trim_start_matches('[').split(']').next()?.replace(' ', "");
    name.starts_with(|first: char| first.is_ascii_alphabetic()).then(|| format!("{}.", name.trim_end()))
}

/// Puts the nearest known word in place of the parser's list of all of them.
fn with_suggestion(error: ConfigError, document: &Document) -> ConfigError {
    let suggest = || {
        let written = to_json(&toml::Value::Table(document.parse().ok()?));
        let unknown = UnknownWord::find(schemars::schema_for!(ConfigFile).as_value(), &written)?;
        let located = document.index().error(&unknown.keys, unknown.suggestion()?);
        // For a value, the parser's own location is the more exact.
        let mut error = if located.line() == error.line() { error.clone() } else { located.clone() };
        error.message = located.message;
        Some(error)
    };
    suggest().unwrap_or(error)
}

fn check_programs(document: &Document, file: &ConfigFile) -> Result<(), ConfigError> {
    let mut words = 0;
    for (index, entry) in file.program.iter().enumerate() {
        words += 1 + entry.options.len() + entry.dry_run.len() + entry.location_variables.len();
        let is_no_option =
            |option: &&String| option.len() < 2 || !option.starts_with('-') || option.contains([' ', '=']);
        let (key, why) = match entry.options.keys().chain(&entry.dry_run).find(is_no_option) {
            Some(word) => ("command", format!("`{word}` is no option: write one such as `-f` or `--file`")),
            None if entry.command.trim().is_empty() => ("command", "`command` needs the name of a program".into()),
            None if entry.command.split_whitespace().any(|word| word.starts_with('-')) => {
                ("command", "`command` takes a program and its subcommands, and no option".into())
            }
            None if entry.destroys.as_ref().is_some_and(|kind| kind.trim().is_empty()) => {
                ("destroys", "`destroys` needs a type of resource, such as \"database\"".into())
            }
            None if words > PROGRAM_WORD_LIMIT => {
                ("command", format!("a file may have at most {PROGRAM_WORD_LIMIT} programs, options and variables"))
            }
            None => continue,
        };
        return Err(document.mistake(&["program", &index.to_string(), key], why));
    }
    Ok(())
}

fn check_targets(document: &Document, file: &ConfigFile) -> Result<(), ConfigError> {
    let targets = &file.targets;
    for (key, globs) in [("production", &targets.production), ("local", &targets.local), ("test", &targets.test)] {
        if globs.len() > TARGET_LIMIT || !globs.iter().all(|glob| is_plain_glob(glob)) {
            let why = format!(
                "`{key}` takes at most {TARGET_LIMIT} globs, each of 1 to {GLOB_BYTES} bytes with at most one `{{`"
            );
            return Err(document.mistake(&["targets", key], why));
        }
    }
    Ok(())
}

fn check_scopes(document: &Document, file: &ConfigFile) -> Result<(), ConfigError> {
    let check_rule = |at: &[&str], index: usize, rule: &toml::Table| {
        let located = |(key, why): (String, String)| document.mistake(&[at, &[&index.to_string(), &key]].concat(), why);
        RuleControls::take(&mut rule.clone()).map(drop).map_err(located)
    };
    file.rule.iter().enumerate().try_for_each(|(index, rule)| check_rule(&["rule"], index, rule))?;
    for (name, entry) in &file.policy {
        for (key, conditions) in [("when", &entry.when), ("unless", &entry.unless)] {
            Condition::check_all(conditions, key == "unless")
                .map_err(|why| document.mistake(&["policy", name, key], why))?;
        }
        let rules =
            entry.settings.get("rule").and_then(toml::Value::as_array).filter(|_| entry.takes_house_rules(name));
        for (index, rule) in rules.into_iter().flatten().enumerate() {
            rule.as_table().map_or(Ok(()), |rule| check_rule(&["policy", name, "settings", "rule"], index, rule))?;
        }
    }
    Ok(())
}

fn check_keys(kind: LayerKind, document: &Document, file: &ConfigFile) -> Result<(), ConfigError> {
    match (file.mode, kind) {
        (None, _) | (Some(Mode::Enforce | Mode::Shadow), LayerKind::Managed | LayerKind::Bundle) => {}
        (Some(_), LayerKind::Managed | LayerKind::Bundle) => {
            return Err(document.mistake(&["mode"], "the mode of a whole file is `enforce` or `shadow`"));
        }
        (Some(_), _) => {
            let why = "only the managed config and a bundle have a mode; put it in a `[policy.NAME]` or a `[[rule]]`";
            return Err(document.mistake(&["mode"], why));
        }
    }
    if kind == LayerKind::Managed {
        let in_home = file.policy.iter().find(|(_, entry)| entry.source.as_ref().is_some_and(|s| s.starts_with("~/")));
        let why = "a managed component cannot be in a user's home";
        return in_home.map_or(Ok(()), |(name, _)| Err(document.mistake(&["policy", name, "source"], why)));
    }
    let first_bundle = file.bundle.keys().next().map(|name| name.as_str());
    let keys = [
        ("forbid_unsigned_components", file.forbid_unsigned_components.then_some("")),
        ("revoked_signers", file.revoked_signers.first().map(|_| "")),
        ("bundle", first_bundle),
    ];
    match keys.into_iter().find_map(|(key, inner)| Some([key, inner?])) {
        Some(keys @ [key, _]) => Err(document.mistake(&keys, format!("only the managed config can set `{key}`"))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn document(text: &str) -> Document {
        Document::new(Path::new("c.toml"), text)
    }

    fn error(text: &str) -> ConfigError {
        parse_config(LayerKind::User, &document(text)).unwrap_err()
    }

    #[test]
    fn a_mistyped_key_or_word_is_located_and_the_nearest_suggested() {
        assert_eq!(
            error("\u{feff}# é\r\n[policy.a]\r\n  mdoe = 1").to_string(),
            "c.toml:3:3: unknown field `mdoe`; did you mean `mode`?"
        );
        assert_eq!(
            error("profile = 'stric'").to_string(),
            "c.toml:1:11: unknown variant `stric`; did you mean `strict`?"
        );
    }

    #[test]
    fn a_program_or_a_target_that_cannot_work_is_located() {
        let second = |keys| error(&format!("[[program]]\ncommand = 'a'\n[[program]]\n{keys}")).to_string();
        assert!(second("command = ' '").starts_with("c.toml:4:"), "{}", second("command = ' '"));
        assert!(second("command = 'a'\ndry_run = ['n']").contains("`n` is no option"));
        assert!(second("command = 'a'\noperands = ['raed']").contains("did you mean `read`?"));
        assert!(error("[targets]\ntest = ['{a,b}{c,d}']").to_string().starts_with("c.toml:2:"));
    }

    #[test]
    fn a_scope_or_a_mode_that_cannot_work_is_located() {
        for (text, line, words) in [
            ("mode = 'shadow'", 1, "only the managed config and a bundle"),
            ("[[rule]]\n[[rule]]\nmode = 'shadwo'", 3, "shadwo"),
            ("[[rule]]\nmdoe = 'shadow'", 2, "did you mean `mode`?"),
            ("[[rule]]\nuser = 'a'", 2, "when = { user"),
            ("[[rule]]\nunless = { usr = 'a' }", 2, "usr"),
            ("[[rule]]\nunless = { reason = 'a' }", 2, "a condition needs"),
            ("[[rule]]\nunless = { expires = 'soon' }", 2, "a date or a time"),
            ("[policy.taint]\nwhen = { rule = 'a' }", 2, "only for the `unless`"),
            ("[policy.taint]\nwhen = [{ host = '!a' }]", 2, "takes no `!`"),
            ("[policy.a]\nsource = 'rules'\n[[policy.a.settings.rule]]\nwhen = 'ci'", 4, "ci"),
        ] {
            let error = error(text);
            assert!(error.line() == Some(line) && error.message.contains(words), "{text}: {error}");
        }
    }

    #[test]
    fn the_quoted_line_cannot_steer_a_terminal() {
        let shown = error("profile = '\u{9b}2J\u{202e}' # \u{85}").render();
        assert!(!shown.contains(['\u{9b}', '\u{202e}', '\u{85}']) && shown.contains("profile = "), "{shown:?}");
    }

    #[test]
    fn only_the_part_with_an_error_is_left_out() {
        let around = |part| format!("on_fault = 'ask'\n[policy.a]\n[[rule]]\nid = 'a'\n{part}\n[[rule]]\nid = 'b'\n");
        let parts = [
            "[[rule]]\nid = 'c'\npath = 'unclosed\n[rule.inner]\nkey = 1",
            "[[rule]\nid = 'c'",
            "[[rules]]\nid = 'c'",
            "[policy.b\nmode = 'off'",
            "[policy.b]\nmdoe = 'off'\n[policy.b.settings]\nkey = 1",
            "[policy.b]\n[policy.b.levels]\nkey = 'dney'",
            "[policy.a]\nmode = 'off'",
        ];
        let whole = parse_config(LayerKind::User, &document(&around(""))).unwrap();
        for text in parts.map(around).into_iter().chain([format!("profil = 'flow'\n{}", around(""))]) {
            let (file, errors) = parse_partly(LayerKind::User, &mut document(&text));
            assert_eq!((format!("{:?}", file.unwrap()), errors.len()), (format!("{whole:?}"), 1), "{text}");
        }
    }

    #[test]
    fn what_stands_before_many_errors_is_kept() {
        let text = format!("[[rule]]\nid = 'a'\n{}", "[[rule]]\nid = \n".repeat(500));
        let (file, errors) = parse_partly(LayerKind::User, &mut document(&text));
        assert_eq!((file.unwrap().rule.len(), errors.len()), (1, ERROR_LIMIT + 1));
    }
}
