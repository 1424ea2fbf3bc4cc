//! Runners whose tasks are a table in a JSON or TOML file. They differ little, so one reader takes all their shapes.

use serde_json::Value as Json;

use super::{DEPTH, Runner, Setting, find_file, quoted, text_of};
use crate::shell::table::Run;
use crate::shell::value::Value;

/// Each runner's files and the table in each. A `*` is the environment of `ENVIRONMENT:NAME`.
const TABLES: &[(&str, &[(&str, &str)])] = &[
    ("composer", &[("composer.json", "/scripts")]),
    ("deno", &[("deno.json deno.jsonc", "/tasks"), ("package.json", "/scripts")]),
    ("hatch", &[("hatch.toml", "/envs/*/scripts"), ("pyproject.toml", "/tool/hatch/envs/*/scripts")]),
    ("mise", &[("mise.toml .mise.toml .config/mise.toml", "/tasks")]),
    ("pdm", &[("pyproject.toml", "/tool/pdm/scripts")]),
    ("pipenv", &[("Pipfile", "/scripts")]),
    ("pixi", &[("pixi.toml", "/tasks"), ("pyproject.toml", "/tool/pixi/tasks")]),
    ("poe", &[("pyproject.toml", "/tool/poe/tasks"), ("poe_tasks.toml", "/tasks")]),
    ("rye", &[("pyproject.toml", "/tool/rye/scripts")]),
    ("taskipy", &[("pyproject.toml", "/tool/taskipy/tasks")]),
    (ENTRY_POINTS, &[("pyproject.toml", "/project/scripts"), ("pyproject.toml", "/tool/poetry/scripts")]),
];
/// Stands for a runner in [`TABLES`]: the programs that a Python project installs.
pub const ENTRY_POINTS: &str = "entry points";

/// The keys of a task that name the tasks to run first, those that list its steps, and those that hold its command.
const NEEDS: [&str; 5] = ["depends-on", "depends_on", "depends", "deps", "dependencies"];
const STEPS: [&str; 6] = ["composite", "sequence", "parallel", "chain", "ref", "run"];
const COMMAND: [&str; 3] = ["cmd", "shell", "command"];

pub fn parse(path: &str, text: &str) -> Option<Json> {
    if path.ends_with(".json") || path.ends_with(".jsonc") {
        // The strict parser is the faster, and bounds the depth.
        let lenient = || {
            (text.matches(['[', '{']).count() < 256)
                .then(|| jsonc_parser::parse_to_serde_value(text, &Default::default()).ok())?
        };
        serde_json::from_str(text).ok().or_else(lenient)
    } else {
        toml::from_str(text).ok()
    }
}

struct Scripts<'t, 'r, 'a> {
    runner: Runner<'t, 'r, 'a>,
    kind: &'static str,
    table: Json,
    running: Vec<String>,
}

/// Runs the task that the first word names, with the others as its arguments. False if the runner has no such task.
pub fn run_script(run: &mut Run, runner: &str, words: &[Value]) -> bool {
    let (Some((kind, files)), Some((name, arguments))) =
        (TABLES.iter().find(|(kind, _)| *kind == runner), words.split_first())
    else {
        return false;
    };
    let (environment, name) =
        name.text.split_once(':').filter(|_| runner == "hatch").unwrap_or(("default", &name.text));
    let found = files.iter().find_map(|(names, table)| {
        let path = find_file(run.shell, names, true)?;
        // Most words that reach this are programs, and are not in the file at all.
        let mut document = parse(&path, &text_of(run.shell, &path).filter(|text| text.contains(name))?)?;
        let table = document.pointer_mut(&table.replace('*', environment))?.take();
        table.get(name).is_some().then_some((path, table))
    });
    let Some((path, table)) = found else {
        return false;
    };
    if let Some((runner, _)) = Runner::open(run, Some(Value::new(path)), "", false) {
        let mut scripts = Scripts { runner, kind, table, running: Vec::new() };
        scripts.task(name, arguments);
        scripts.runner.finish();
    }
    true
}

fn text(json: &Json) -> Option<Value> {
    json.as_str().map(|text| Value::new(text.replace('\0', "")))
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice)
}

impl Scripts<'_, '_, '_> {
    /// False if there is no such task, or it is already running.
    fn task(&mut self, name: &str, arguments: &[Value]) -> bool {
        let Some(task) = self.table.get(name).filter(|_| !self.running.iter().any(|running| running == name)).cloned()
        else {
            return false;
        };
        if self.running.len() >= DEPTH || !self.runner.has_room(1024) {
            self.runner.is_partial = true;
            return true;
        }
        self.running.push(name.into());
        let has_hooks = matches!(self.kind, "pdm" | "taskipy");
        _ = has_hooks && self.task(&format!("pre_{name}"), &[]);
        self.definition(&task, Setting { folder: self.runner.folder(), ..Setting::default() }, arguments);
        _ = has_hooks && self.task(&format!("post_{name}"), &[]);
        self.running.pop();
        true
    }

    fn definition(&mut self, task: &Json, mut setting: Setting, arguments: &[Value]) {
        let keys = |keys: &'static [&str]| keys.iter().filter_map(|key| task.get(key));
        if let Some(folder) = keys(&["cwd", "working_dir", "dir"]).find_map(text) {
            setting.folder = Value::new(&setting.folder).child(&folder.text.replace("{{config_root}}", ".")).text;
        }
        let variables = task.get("env").and_then(Json::as_object).into_iter().flatten();
        setting.variables.extend(variables.filter_map(|(name, value)| Some((name.clone(), text(value)?))));
        keys(&NEEDS).flat_map(items).for_each(|step| self.step(step.get("task").unwrap_or(step), &setting, &[]));
        match task {
            Json::String(_) if self.kind == ENTRY_POINTS => self.function(task, &setting, arguments),
            Json::String(_) if matches!(self.kind, "composer" | "hatch") => self.step(task, &setting, arguments),
            Json::String(_) => self.command(task, &setting, arguments),
            // rye writes one command as a list of words.
            Json::Array(_) if self.kind == "rye" => self.command(task, &setting, arguments),
            Json::Array(steps) => steps.iter().for_each(|step| self.step(step, &setting, arguments)),
            _ => {
                keys(&STEPS).flat_map(items).for_each(|step| self.step(step, &setting, arguments));
                keys(&COMMAND).for_each(|command| self.command(command, &setting, arguments));
                keys(&["call", "script"]).for_each(|function| self.function(function, &setting, arguments));
            }
        }
    }

    /// A step names another task, or else is a command.
    fn step(&mut self, step: &Json, setting: &Setting, arguments: &[Value]) {
        let Some(line) = text(step) else {
            return self.definition(step, setting.clone(), arguments);
        };
        let words: Vec<_> = shlex::split(&line.text).unwrap_or_default().iter().map(Value::new).collect();
        let name = words.first().map_or("", |name| &name.text);
        // Composer marks a task with `@`, and calls PHP's static methods too.
        let name = if self.kind == "composer" { name.strip_prefix('@').unwrap_or_default() } else { name };
        if self.kind == "composer" && words.len() == 1 && line.text.contains("::") {
            self.runner.is_partial = true;
        } else if name != "putenv" && !self.task(name, &[words.get(1..).unwrap_or_default(), arguments].concat()) {
            self.command(step, setting, arguments);
        }
    }

    fn command(&mut self, command: &Json, setting: &Setting, arguments: &[Value]) {
        let line = text(command).unwrap_or_else(|| quoted(&items(command).iter().filter_map(text).collect::<Vec<_>>()));
        let (ignores, line) =
            line.text.strip_prefix("- ").map_or((false, line.text.trim().trim_start_matches('@')), |rest| (true, rest));
        let given = quoted(arguments);
        let script = match line.split_once("{args").and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
            Some((before, (default, after))) if arguments.is_empty() => {
                format!("{before}{}{after}", default.trim_start_matches(':'))
            }
            Some((before, (_, after))) => format!("{before}{}{after}", given.text),
            None => format!("{line} {}", given.text),
        };
        self.runner.line(setting, &given.with(script), ignores);
    }

    /// `package.module:function`
    fn function(&mut self, function: &Json, setting: &Setting, arguments: &[Value]) {
        let Some((module, function)) = function.as_str().and_then(|text| text.split_once(':')) else {
            return self.runner.is_partial = true;
        };
        let call = if function.contains('(') { function.into() } else { format!("{function}()") };
        let code = format!("import {module} as module; module.{call}").replace('\0', "");
        self.runner.command(setting, &[&["python3", "-c", &code].map(Value::new), arguments].concat(), None);
    }
}
