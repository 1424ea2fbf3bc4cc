//! Task (`Taskfile.yml`): the tasks that are named, their `deps`, and the tasks that their commands call.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use super::{DEPTH, OS, Runner, Setting, find_file, quoted, scripts, text_of};
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among, folder_name};

const NAMES: &str = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml";
/// Nodes of a document, counting each alias as what it stands for.
const NODES: usize = 100_000;

type Variables = BTreeMap<String, Value>;

/// The root file, or one that it includes.
struct Taskfile {
    document: Yaml,
    /// The folder that holds the file.
    own_folder: String,
    /// The folder that its tasks run in.
    folder: String,
    variables: Variables,
}

struct Task<'t, 'r, 'a> {
    runner: Runner<'t, 'r, 'a>,
    /// The variables of the command line, which replace those at the top of a file.
    given: Variables,
    depth: usize,
}

pub fn task(run: &mut Run) {
    let file = run.args.value("-t --taskfile");
    let mut words = run.args.rest(0);
    // taskipy's program has the same name.
    if file.is_none() && find_file(run.shell, NAMES, true).is_none() && scripts::run_script(run, "taskipy", &words) {
        return;
    }
    let passed = words.split_off(run.args.dashes.unwrap_or(words.len()).min(words.len()));
    let (settings, mut names): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.text.contains('='));
    let setting = |word: &Value| word.text.split_once('=').map(|(name, text)| (name.to_owned(), word.with(text)));
    let mut given: Variables = settings.iter().filter_map(setting).collect();
    given.insert("CLI_ARGS".into(), quoted(&passed));
    given.insert("USER_WORKING_DIR".into(), Value::new(run.shell.scope.cwd()));
    let Some((runner, text)) = Runner::open(run, file, NAMES, true) else {
        return;
    };
    given.insert("ROOT_DIR".into(), Value::new(runner.folder()));
    let mut task = Task { runner, given, depth: 0 };
    let folder = task.runner.folder();
    if let Some(root) = task.load(&text, folder.clone(), folder, Variables::new()) {
        names.extend(names.is_empty().then(|| Value::new("default")));
        names.iter().for_each(|name| task.call(&root, &root, &name.text, &Variables::new()));
    }
    task.runner.finish();
}

/// None for a document that is broken, or so deep or so full of aliases that loading it would run out of memory.
pub fn parse(text: &str) -> Option<Yaml> {
    let (mut parser, mut sizes, mut open, mut nodes) = (Parser::new_from_str(text), BTreeMap::new(), Vec::new(), 0);
    while nodes <= NODES && open.len() <= DEPTH {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return YamlLoader::load_from_str(text).ok()?.into_iter().next(),
            Event::Alias(anchor) => nodes += sizes.get(&anchor).unwrap_or(&1),
            Event::Scalar(text, _, anchor, _) => {
                nodes += 1 + text.len() / 64;
                sizes.insert(anchor, 1 + text.len() / 64);
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => open.push((anchor, nodes)),
            Event::SequenceEnd | Event::MappingEnd => {
                nodes += 1;
                sizes.extend(open.pop().map(|(anchor, before)| (anchor, nodes - before)));
            }
            _ => {}
        }
    }
    None
}

/// A member of a mapping, or of one that `<<` merges into it.
pub fn member<'y>(mapping: &'y Yaml, key: &str) -> &'y Yaml {
    let own = |mapping: &'y Yaml, key: &str| mapping.as_hash()?.get(&Yaml::String(key.into()));
    own(mapping, key).or_else(|| own(own(mapping, "<<")?, key)).unwrap_or(&Yaml::BadValue)
}

fn members(mapping: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    mapping.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

/// The items of a list, or else the one value.
fn items(list: &Yaml) -> &[Yaml] {
    match list {
        Yaml::Array(items) => items,
        Yaml::BadValue | Yaml::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.replace('\0', "")),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(holds) => Some(holds.to_string()),
        _ => None,
    }
}

fn is_for_this_system(item: &Yaml) -> bool {
    let platforms = items(member(item, "platforms"));
    let is_other =
        |name: &str| among(name, "windows linux darwin") && name != if OS == "macos" { "darwin" } else { OS };
    platforms.is_empty()
        || platforms.iter().filter_map(Yaml::as_str).any(|name| !is_other(name.split('/').next().unwrap_or(name)))
}

impl Task<'_, '_, '_> {
    fn load(&mut self, text: &str, own_folder: String, folder: String, mut variables: Variables) -> Option<Taskfile> {
        let document = self.runner.has_room(text.len() * 4).then(|| parse(text)).flatten();
        self.runner.is_partial |= document.is_none();
        let document = document?;
        // The file's own variables see those of the command line only if they declare them.
        let is_seen = |name: &str| {
            among(name, "ROOT_DIR USER_WORKING_DIR") || !member(member(&document, "vars"), name).is_badvalue()
        };
        variables.extend(self.given.clone().into_iter().filter(|(name, _)| is_seen(name)));
        variables.insert("TASKFILE_DIR".into(), Value::new(&own_folder));
        for section in ["env", "vars"] {
            self.define(member(&document, section), &folder, &mut variables, false);
        }
        variables.extend(self.given.clone());
        Some(Taskfile { document, own_folder, folder, variables })
    }

    /// Adds the variables of a mapping. Unless it `overrides` them, those of the command line stay.
    fn define(&mut self, mapping: &Yaml, folder: &str, variables: &mut Variables, overrides: bool) {
        for (name, value) in members(mapping) {
            if !overrides && self.given.contains_key(name) {
                continue;
            }
            let value = match (self.text(member(value, "sh"), variables), value) {
                (Some(script), _) => {
                    self.runner.capture(&Setting { folder: folder.into(), ..Setting::default() }, &script)
                }
                (None, Yaml::Hash(_)) => Value::new(UNKNOWN),
                (None, _) => Value::join(
                    &items(value).iter().filter_map(|item| self.text(item, variables)).collect::<Vec<_>>(),
                    " ",
                ),
            };
            variables.insert(name.into(), value);
        }
    }

    /// A scalar with its templates filled in. The text of both sides of an `{{if}}` stays.
    fn text(&mut self, value: &Yaml, variables: &Variables) -> Option<Value> {
        let (text, mut filled) = (scalar(value)?, Value::default());
        let mut rest = text.as_str();
        while let Some((before, (action, after))) =
            rest.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
        {
            filled.text.push_str(before);
            let value = self.action(action.trim_matches(['-', ' ']), variables);
            filled.push(&if self.runner.has_room(value.size()) { value } else { Value::new(UNKNOWN) });
            rest = after;
        }
        filled.text.push_str(rest);
        Some(filled)
    }

    /// `.NAME`, with a `default` before or after it.
    fn action(&mut self, action: &str, variables: &Variables) -> Value {
        let words = shlex::split(action).unwrap_or_default();
        let mut operand = |word: &str| match word.strip_prefix('.') {
            Some(name) if !name.is_empty() && !name.starts_with(['.', '/']) => {
                variables.get(name).cloned().or_else(|| self.runner.inherited_or_loaded(name)).unwrap_or_default()
            }
            _ => Value::new(word),
        };
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["if" | "end" | "range" | "with", ..] => Value::default(),
            ["else", ..] => Value::new(" "),
            ["OS"] => Value::new(if OS == "macos" { "darwin" } else { OS }),
            ["exeExt"] => Value::default(),
            [name] if name.starts_with('.') => operand(name),
            [name, "|", "default", other] | ["default", other, name] | ["or", name, other] => {
                Some(operand(name)).filter(|value| !value.text.is_empty()).unwrap_or_else(|| operand(other))
            }
            [name, "|", "quote" | "shellQuote" | "q"] | ["shellQuote" | "q", name] => quoted(&[operand(name)]),
            _ => Value::new(UNKNOWN),
        }
    }

    fn call(&mut self, root: &Taskfile, file: &Taskfile, name: &str, passed: &Variables) {
        let (file, name) = name.strip_prefix(':').map_or((file, name), |name| (root, name));
        let has_alias = |task: &Yaml| items(member(task, "aliases")).iter().any(|alias| alias.as_str() == Some(name));
        let task = members(member(&file.document, "tasks")).find(|(own, task)| *own == name || has_alias(task));
        self.depth += 1;
        match task {
            _ if self.depth > DEPTH || !self.runner.has_room(1024 + 64 * file.variables.len()) => {
                self.runner.is_partial = true
            }
            Some((name, task)) => self.run_task(root, file, name, task, passed),
            None => self.runner.is_partial |= self.call_included(root, file, name, passed).is_none(),
        }
        self.depth -= 1;
    }

    fn call_included(&mut self, root: &Taskfile, file: &Taskfile, name: &str, passed: &Variables) -> Option<()> {
        let (namespace, rest) = name.split_once(':').unwrap_or((name, "default"));
        let is_named = |(own, include): &(&str, &Yaml)| {
            *own == namespace || items(member(include, "aliases")).iter().any(|alias| alias.as_str() == Some(namespace))
        };
        let includes = member(&file.document, "includes");
        let flattened = || members(includes).find(|(_, include)| member(include, "flatten").as_bool() == Some(true));
        let (include, rest) = members(includes)
            .find(is_named)
            .map(|(_, include)| (include, rest))
            .or_else(|| Some((flattened()?.1, name)))?;
        let path =
            self.text(include, &file.variables).or_else(|| self.text(member(include, "taskfile"), &file.variables))?;
        let start = Value::new(&file.own_folder).child(&self.runner.run.shell.with_home(&path.text));
        let mut paths = [start.text.clone()].into_iter().chain(NAMES.split(' ').map(|name| start.child(name).text));
        let (path, text) = paths.find_map(|path| text_of(self.runner.run.shell, &path).map(|text| (path, text)))?;
        let folder = self
            .text(member(include, "dir"), &file.variables)
            .map_or_else(|| file.folder.clone(), |folder| Value::new(&file.own_folder).child(&folder.text).text);
        let mut included = self.load(&text, folder_name(&path).into(), folder, file.variables.clone())?;
        self.define(member(include, "vars"), &file.folder, &mut included.variables, true);
        self.call(root, &included, rest, passed);
        Some(())
    }

    fn run_task(&mut self, root: &Taskfile, file: &Taskfile, name: &str, task: &Yaml, passed: &Variables) {
        if !is_for_this_system(task) {
            return;
        }
        let mut variables = file.variables.clone();
        variables.extend(passed.clone());
        variables.insert("TASK".into(), Value::new(name));
        self.define(member(task, "vars"), &file.folder, &mut variables, true);
        let folder = self
            .text(member(task, "dir"), &variables)
            .map_or_else(|| ".".into(), |folder| self.runner.run.shell.with_home(&folder.text));
        let mut setting = Setting { folder: Value::new(&file.folder).child(&folder).text, ..Setting::default() };
        for environment in [member(&file.document, "env"), member(task, "env")] {
            let mut defined = variables.clone();
            self.define(environment, &setting.folder, &mut defined, true);
            setting.variables.extend(members(environment).filter_map(|(name, _)| defined.remove_entry(name)));
        }
        let own = if task.as_hash().is_some() {
            [member(task, "cmds"), member(task, "cmd")]
        } else {
            [task, &Yaml::BadValue]
        };
        let (deferred, commands): (Vec<_>, Vec<_>) =
            own.into_iter().flat_map(items).partition(|item| !member(item, "defer").is_badvalue());
        let commands = commands.into_iter().chain(deferred.into_iter().rev().map(|item| member(item, "defer")));
        let steps =
            items(member(task, "deps")).iter().map(|item| (item, true)).chain(commands.map(|item| (item, false)));
        for (step, is_task) in steps.filter(|(step, _)| is_for_this_system(step)) {
            let (item_name, turns) = self.turns(member(step, "for"), &variables);
            for turn in turns {
                variables.insert(item_name.clone(), turn);
                let (text, called) = (self.text(step, &variables), self.text(member(step, "task"), &variables));
                if let Some(called) = called.or(text.clone().filter(|_| is_task)) {
                    let mut defined = variables.clone();
                    self.define(member(step, "vars"), &setting.folder, &mut defined, true);
                    let passed =
                        members(member(step, "vars")).filter_map(|(name, _)| defined.remove_entry(name)).collect();
                    self.call(root, file, &called.text, &passed);
                } else if let Some(script) = text.or_else(|| self.text(member(step, "cmd"), &variables)) {
                    let ignores =
                        [step, task].into_iter().any(|item| member(item, "ignore_error").as_bool() == Some(true));
                    self.runner.line(&setting, &script, ignores);
                }
            }
        }
    }

    /// The variable of a step's `for` and its values. A step without one has a single turn.
    fn turns(&mut self, list: &Yaml, variables: &Variables) -> (String, Vec<Value>) {
        let name = member(list, "as").as_str().unwrap_or("ITEM").to_owned();
        let listed = member(list, "var").as_str().and_then(|name| variables.get(name));
        let turns = match (list, listed) {
            (Yaml::Array(items), _) => items.iter().filter_map(|item| self.text(item, variables)).collect(),
            (_, Some(listed)) => {
                let separator = member(list, "split").as_str();
                let divides = |c: char| separator.map_or(c.is_whitespace(), |separator| separator.contains(c));
                listed.text.split(divides).filter(|item| !item.is_empty()).map(|item| listed.with(item)).collect()
            }
            _ => vec![variables.get(&name).cloned().unwrap_or_else(|| Value::new(UNKNOWN))],
        };
        (name, self.runner.run.shell.shortened(turns))
    }
}
