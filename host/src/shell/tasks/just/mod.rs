//! just: the recipes that are named, each with its arguments and its dependencies.

mod expression;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::expression::{Bindings, Cursor};
use super::{DEPTH, Runner, Setting};
use crate::model::Node;
use crate::shell::state::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among, base_name};

#[derive(Default)]
struct Recipe {
    /// The lines in brackets above it.
    attributes: String,
    parameters: Vec<Parameter>,
    dependencies: Vec<Dependency>,
    body: String,
}

impl Recipe {
    fn has(&self, attribute: &str) -> bool {
        self.attributes.split(['[', ']', ',']).any(|given| given.trim().split(['(', ':']).next() == Some(attribute))
    }

    fn argument_of(&self, attribute: &str) -> Option<&str> {
        self.attributes.split_once(attribute)?.1.split(']').next()?.split(['\'', '"']).nth(1)
    }
}

struct Parameter {
    name: String,
    /// The source of an expression.
    default: Option<String>,
    takes_rest: bool,
    is_exported: bool,
}

struct Dependency {
    /// A recipe, after the modules that it is in.
    path: Vec<String>,
    /// The sources of expressions.
    arguments: Vec<String>,
    is_after: bool,
}

struct Just<'t, 'r, 'a> {
    runner: Runner<'t, 'r, 'a>,
    settings: BTreeMap<String, Vec<String>>,
    /// The source of each variable that has not been evaluated yet.
    assignments: BTreeMap<String, String>,
    variables: BTreeMap<String, Value>,
    exported: Vec<String>,
    aliases: BTreeMap<String, String>,
    /// Each module's folder, and its path if one is given.
    modules: BTreeMap<String, (String, Option<String>)>,
    recipes: BTreeMap<String, Rc<Recipe>>,
    default: Option<String>,
    /// A recipe runs once for the same arguments.
    done: BTreeSet<Vec<String>>,
    depth: usize,
}

pub fn just(run: &mut Run) {
    let file = run.args.value("-f --justfile");
    let mut words = run.args.rest(0);
    let mut variables = BTreeMap::new();
    while let Some((name, value)) =
        words.first().and_then(|word| word.text.split_once('=').map(|(name, text)| (name.to_owned(), word.with(text))))
    {
        variables.insert(name, value);
        words.remove(0);
    }
    for set in run.words.windows(3) {
        if let [option, name, value] = set
            && option.text == "--set"
        {
            variables.insert(name.text.clone(), value.clone());
        }
    }
    // `just api/test` runs a recipe of another folder's file.
    if let Some((folder, name)) = words
        .first()
        .and_then(|word| word.text.rsplit_once('/'))
        .map(|(folder, name)| (Value::new(folder), Value::new(name)))
    {
        run.enter(&folder);
        words.splice(..1, Some(name).filter(|name| !name.text.is_empty()));
    }
    let Some((runner, text)) = Runner::open(run, file, "justfile Justfile .justfile", true) else {
        return;
    };
    let mut just = Just {
        runner,
        settings: BTreeMap::new(),
        assignments: BTreeMap::new(),
        variables,
        exported: Vec::new(),
        aliases: BTreeMap::new(),
        modules: BTreeMap::new(),
        recipes: BTreeMap::new(),
        default: None,
        done: BTreeSet::new(),
        depth: 0,
    };
    just.read(&just.runner.file.clone(), &text);
    // Every variable is evaluated, and so every backtick runs.
    just.assignments.keys().cloned().collect::<Vec<_>>().iter().for_each(|name| _ = just.variable(name));
    if words.is_empty() {
        words.extend(just.default.iter().map(Value::new));
    }
    let mut rest = words.as_slice();
    while !rest.is_empty() {
        rest = just.run_first(rest);
    }
    just.runner.finish();
}

impl Just<'_, '_, '_> {
    fn setting(&self) -> Setting {
        let given = self.runner.run.args.value("-d --working-directory").map(|folder| folder.text);
        let set = self.settings.get("working-directory").and_then(|folder| folder.first()).map_or(".", String::as_str);
        Setting {
            folder: Value::new(given.unwrap_or_else(|| self.runner.folder())).child(set).text,
            ..Setting::default()
        }
    }

    fn variable(&mut self, name: &str) -> Value {
        if let Some(source) = self.assignments.remove(name).filter(|_| !self.variables.contains_key(name)) {
            let value = self.evaluate(&source, &[]);
            self.variables.insert(name.into(), value);
        }
        self.variables.get(name).cloned().unwrap_or_else(|| Value::unknown(Vec::new()))
    }

    fn evaluate(&mut self, source: &str, bindings: &Bindings) -> Value {
        let value = self.expression(&mut Cursor(source), Some(bindings));
        self.runner.is_partial |= value.is_none();
        value.unwrap_or_else(|| Value::unknown(Vec::new()))
    }

    /// Runs the recipe that the first word names, and gives the words that it leaves.
    fn run_first<'w>(&mut self, words: &'w [Value]) -> &'w [Value] {
        let Some((first, rest)) = words.split_first() else {
            return words;
        };
        let name = self.aliases.get(&first.text).unwrap_or(&first.text).clone();
        let Some(recipe) = self.recipes.get(&name).cloned() else {
            let path = first.text.split("::").map(Value::new);
            self.run_module(&path.chain(rest.iter().cloned()).collect::<Vec<_>>());
            return &[];
        };
        let takes_rest = recipe.parameters.iter().any(|parameter| parameter.takes_rest);
        let (arguments, rest) =
            rest.split_at(if takes_rest { rest.len() } else { rest.len().min(recipe.parameters.len()) });
        let key = [name].into_iter().chain(arguments.iter().map(|argument| argument.text.clone())).collect();
        if self.depth < DEPTH && self.runner.has_room(recipe.body.len()) && self.done.insert(key) {
            self.depth += 1;
            self.run_recipe(&recipe, arguments);
            self.depth -= 1;
        }
        rest
    }

    /// A module is a justfile of its own.
    fn run_module(&mut self, words: &[Value]) {
        let found = words.split_first().and_then(|(name, rest)| {
            let (name, (folder, given)) = self.modules.get_key_value(&name.text)?;
            let start = Value::new(folder).child(given.as_ref().unwrap_or(name)).text;
            let mut paths =
                ["", ".just", "/mod.just", "/justfile", "/.justfile"].into_iter().map(|end| format!("{start}{end}"));
            let shell = &mut *self.runner.run.shell;
            Some((
                paths.find(|path| shell.place(path, Last::Followed).is_some_and(|place| place.node == Node::File))?,
                rest,
            ))
        });
        let Some((file, rest)) = found else {
            return self.runner.is_partial = true;
        };
        self.runner.command(&self.setting(), &[&["just", "--justfile", &file].map(Value::new), rest].concat(), None);
    }

    fn run_recipe(&mut self, recipe: &Recipe, arguments: &[Value]) {
        let mut bindings = Vec::new();
        for (position, parameter) in recipe.parameters.iter().enumerate() {
            let value = match (arguments.get(position..).unwrap_or_default(), &parameter.default) {
                ([], Some(default)) => self.evaluate(default, &bindings),
                (rest, _) if parameter.takes_rest => Value::join(rest, " "),
                (rest, _) => rest.first().cloned().unwrap_or_else(|| Value::new(UNKNOWN)),
            };
            bindings.push((parameter.name.clone(), value));
        }
        for is_after in [false, true] {
            if is_after {
                self.run_body(recipe, &bindings, arguments);
            }
            for dependency in recipe.dependencies.iter().filter(|dependency| dependency.is_after == is_after) {
                let given = dependency.arguments.iter().map(|source| self.evaluate(source, &bindings));
                let words: Vec<_> = [Value::new(dependency.path.join("::"))].into_iter().chain(given).collect();
                if !self.runner.run.has("--no-deps") {
                    self.run_first(&words);
                }
            }
        }
    }

    fn run_body(&mut self, recipe: &Recipe, bindings: &Bindings, arguments: &[Value]) {
        let (mut setting, exports_all) = (self.setting(), self.settings.contains_key("export"));
        setting.folder = match recipe.argument_of("working-directory") {
            _ if recipe.has("no-cd") => ".".into(),
            own => Value::new(setting.folder).child(own.unwrap_or(".")).text,
        };
        let variables = self.variables.iter().filter(|(name, _)| exports_all || self.exported.contains(name));
        setting.variables.extend(variables.map(|(name, value)| (name.clone(), value.clone())));
        let parameters =
            recipe.parameters.iter().zip(bindings).filter(|(parameter, _)| exports_all || parameter.is_exported);
        setting.variables.extend(parameters.map(|(_, binding)| binding.clone()));
        if self.settings.contains_key("positional-arguments") || recipe.has("positional-arguments") {
            let defaults =
                bindings.iter().skip(arguments.len()).map(|(_, value)| value).filter(|value| !value.text.is_empty());
            setting.arguments = arguments.iter().chain(defaults).cloned().collect();
        }
        let shebang = recipe.body.strip_prefix("#!").and_then(|body| body.lines().next());
        if shebang.is_some() || recipe.has("script") {
            let is_program = |word: &&str| base_name(word) != "env" && !word.starts_with('-');
            let program =
                shebang.and_then(|line| line.split_whitespace().find(is_program)).or(recipe.argument_of("script"));
            let script = self.interpolated(&recipe.body, bindings);
            return match program.map(base_name).filter(|program| !among(program, "sh bash")) {
                Some(program) => self.runner.command(
                    &setting,
                    &[Value::new(if program == "uv" { "python3" } else { program })],
                    Some(script),
                ),
                None => self.runner.line(&setting, &script, false),
            };
        }
        let other_shell = self
            .settings
            .get("shell")
            .filter(|words| words.first().is_some_and(|shell| !among(base_name(shell), "sh bash")))
            .cloned();
        for line in joined_lines(&recipe.body) {
            let command = line.trim_start_matches(['@', '-']);
            let script = self.interpolated(command, bindings);
            match &other_shell {
                Some(words) => self.runner.command(
                    &setting,
                    &words.iter().map(Value::new).chain([script]).collect::<Vec<_>>(),
                    None,
                ),
                None => self.runner.line(&setting, &script, line.trim_start_matches('@').starts_with('-')),
            }
        }
    }

    /// Text with the value of each `{{…}}` in its place.
    fn interpolated(&mut self, mut text: &str, bindings: &Bindings) -> Value {
        let mut filled = Value::default();
        while let Some((before, after)) = text.split_once("{{") {
            filled.text.push_str(before);
            let mut inside = Cursor(after);
            let value = match after.strip_prefix("{{") {
                Some(rest) => {
                    inside.0 = rest;
                    Some(Value::new("{{"))
                }
                None => self.expression(&mut inside, Some(bindings)).filter(|_| inside.eat_later("}}")),
            };
            text = if value.is_some() { inside.0 } else { after.split_once("}}").map_or("", |(_, rest)| rest) };
            filled.push(&value.unwrap_or_else(|| Value::new(UNKNOWN)));
        }
        filled.text.push_str(text);
        filled
    }
}

/// The lines of a body, each with those that it is continued on.
fn joined_lines(body: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in body.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push_str(line.trim_start());
            }
            None => lines.push(line.into()),
        }
    }
    lines
}
