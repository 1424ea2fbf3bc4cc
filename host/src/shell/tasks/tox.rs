//! tox: the commands of the environments that are chosen, from `tox.ini` or its TOML form.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::{Runner, Setting, quoted, scripts};
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value};

/// The lines of each key, by section and key. The sections have the names of `tox.ini`.
type Config = BTreeMap<(String, String), Vec<String>>;

pub fn tox(run: &mut Run) {
    let (file, chosen) = (run.args.value("-c --conf"), run.args.values("-e"));
    let passed = quoted(&run.args.rest(run.args.dashes.unwrap_or(usize::MAX)));
    let Some((mut runner, text)) = Runner::open(run, file, "tox.ini tox.toml pyproject.toml", true) else {
        return;
    };
    let config = if runner.file.ends_with(".toml") { from_toml(&runner.file, &text) } else { from_ini(&text) };
    let get = |section: &str, key: &str| config.get(&(section.into(), key.into()));
    let listed = get("tox", "envlist").or(get("tox", "env_list")).cloned().unwrap_or_else(|| vec!["py".into()]);
    let lists = if chosen.is_empty() { listed } else { chosen.into_iter().map(|list| list.text).collect() };
    let mut done = Vec::new();
    for name in lists.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty()) {
        let of = |key| get(&format!("testenv:{name}"), key).or(get("testenv", key)).into_iter().flatten();
        let folder =
            of("changedir").chain(of("change_dir")).next().map(|folder| substituted(&mut runner, folder, &passed).text);
        let setting = Setting {
            folder: Value::new(runner.folder()).child(folder.as_deref().unwrap_or(".")).text,
            ..Setting::default()
        };
        let lines = ["commands_pre", "commands", "commands_post"].into_iter().flat_map(of);
        // `{[testenv]commands}` stands for the lines of another section.
        let lines = lines.flat_map(|line| {
            let other = line.strip_prefix("{[").and_then(|rest| rest.strip_suffix('}')?.split_once(']'));
            other.and_then(|(section, key)| get(section, key)).map_or(std::slice::from_ref(line), Vec::as_slice)
        });
        // Most environments differ only in their Python.
        for line in lines.filter_map(|line| for_environment(line, name)) {
            if !done.contains(&line) && runner.has_room(done.len()) {
                done.push(line);
                let command = substituted(&mut runner, line.trim_start_matches(['-', '!', ' ']), &passed);
                runner.line(&setting, &command, line.starts_with(['-', '!']));
            }
        }
    }
    runner.finish();
}

/// A line such as `py312,lint: command` holds only for environments with such a factor.
fn for_environment<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    let is_condition = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || ",-!_.".contains(c));
    let Some((condition, command)) = line.split_once(": ").filter(|(condition, _)| is_condition(condition)) else {
        return Some(line);
    };
    let has =
        |factor: &str| name.split('-').any(|own| own == factor.trim_start_matches('!')) != factor.starts_with('!');
    condition.split(',').any(|factors| factors.split('-').all(has)).then_some(command)
}

fn substituted(runner: &mut Runner, mut text: &str, passed: &Value) -> Value {
    let mut filled = Value::default();
    while let Some((before, (inside, after))) =
        text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        filled.text.push_str(before);
        let (name, rest) = inside.split_once(':').unwrap_or((inside, ""));
        let (variable, default) = rest.split_once(':').unwrap_or((rest, ""));
        filled.push(&match name.replace('_', "").as_str() {
            _ if !runner.has_room(passed.size()) => Value::new(UNKNOWN),
            "" => Value::new("{}"),
            "/" => Value::new("/"),
            "posargs" if passed.text.is_empty() => Value::new(rest),
            "posargs" => passed.clone(),
            "toxinidir" | "toxroot" => Value::new(runner.folder()),
            "envpython" => Value::new("python"),
            "toxworkdir" | "workdir" | "envdir" | "envtmpdir" | "envbindir" | "envlogdir" => {
                Value::new(format!("{}/.tox/env", runner.folder()))
            }
            "env" => runner.inherited(variable).unwrap_or_else(|| Value::new(default)),
            _ => Value::new(UNKNOWN),
        });
        text = after;
    }
    filled.text.push_str(text);
    filled
}

fn from_ini(text: &str) -> Config {
    let (mut config, mut section, mut key) = (Config::new(), String::new(), String::new());
    for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let value = match (line.strip_prefix('['), line.split_once('=')) {
            (Some(name), _) => {
                section = name.trim_end().trim_end_matches(']').into();
                continue;
            }
            (_, Some((name, value))) if !line.starts_with([' ', '\t']) => {
                key = name.trim().into();
                value
            }
            _ => line,
        };
        if section.len() + key.len() < 256 {
            config
                .entry((section.clone(), key.clone()))
                .or_default()
                .extend(Some(value.trim().to_owned()).filter(|value| !value.is_empty()));
        }
    }
    config
}

fn from_toml(path: &str, text: &str) -> Config {
    let document = scripts::parse(path, text).unwrap_or_default();
    let top = document.pointer("/tool/tox").unwrap_or(&document);
    if let Some(ini) = top.get("legacy_tox_ini").and_then(Json::as_str) {
        return from_ini(&ini.replace('\0', ""));
    }
    let named = top
        .get("env")
        .and_then(Json::as_object)
        .into_iter()
        .flatten()
        .map(|(name, table)| (format!("testenv:{name}"), table));
    let tables = [("tox".to_owned(), top)]
        .into_iter()
        .chain(top.get("env_run_base").map(|table| ("testenv".into(), table)))
        .chain(named);
    // A command is a list of words.
    let word = |word: &Json| match word.as_str() {
        Some(text) => shlex::try_quote(text)
            .map_or_else(|_| String::new(), |quoted| if text.contains('{') { text.into() } else { quoted.into() }),
        None => "{posargs}".into(),
    };
    let line = |item: &Json| {
        item.as_array().map_or_else(|| word(item), |words| words.iter().map(word).collect::<Vec<_>>().join(" "))
    };
    let mut config = Config::new();
    for (section, table) in tables {
        for (key, value) in table.as_object().into_iter().flatten() {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            config.insert((section.clone(), key.clone()), items.iter().map(line).collect());
        }
    }
    config
}
