//! GNU make: the recipes of the goals and of their prerequisites, unless a target is up to date.

mod expand;
mod read;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::SystemTime;

use self::expand::stem;
use self::syntax::Assignment;
use super::{DEPTH, Runner, Setting};
use crate::model::Node;
use crate::shell::state::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{Value, is_name};

/// Files that are made by one rule and are looked at. A build has thousands, whose recipes differ only in a name.
const FILES_OF_A_RULE: usize = 4;

#[derive(Clone)]
struct Variable {
    value: Value,
    /// Its text is expanded where it is used.
    is_lazy: bool,
}

impl Variable {
    fn simple(value: Value) -> Self {
        Self { value, is_lazy: false }
    }
}

#[derive(Clone, Default)]
struct Rule {
    /// The pattern of `targets: pattern: prerequisites`.
    pattern: Option<String>,
    prerequisites: Vec<String>,
    order_only: Vec<String>,
    recipe: Vec<String>,
    is_double: bool,
}

/// A rule as it applies to one target.
struct Match {
    position: usize,
    rule: Rc<Rule>,
    stem: Option<String>,
}

impl Match {
    fn filled(&self, words: &[String]) -> Vec<String> {
        words
            .iter()
            .map(|word| self.stem.as_ref().map_or_else(|| word.clone(), |stem| word.replacen('%', stem, 1)))
            .collect()
    }
}

struct Make<'t, 'r, 'a> {
    runner: Runner<'t, 'r, 'a>,
    goals: Vec<String>,
    files: Vec<String>,
    /// A file such as `.env` is included and not read, so any variable may be set.
    has_unread_file: bool,
    /// The variables of the command line.
    overrides: BTreeMap<String, Variable>,
    variables: BTreeMap<String, Variable>,
    /// `$@` and its kin, and the variables of `foreach` and `call`. The last of a name counts.
    locals: Vec<(String, Value)>,
    expanding: Vec<String>,
    target_variables: Vec<(String, Assignment)>,
    exported: BTreeSet<String>,
    exports_all: bool,
    is_one_shell: bool,
    rules: Vec<Rc<Rule>>,
    /// The positions of each target's rules.
    targets: BTreeMap<String, Vec<usize>>,
    patterns: Vec<(String, usize)>,
    first_target: Option<String>,
    phony: BTreeSet<String>,
    /// Each target that was visited, and whether it is made anew.
    visited: BTreeMap<String, bool>,
    /// How many files each rule has been looked at for.
    uses: BTreeMap<usize, usize>,
    depth: usize,
}

pub fn make(run: &mut Run) {
    let (settings, mut goals): (Vec<_>, Vec<_>) =
        run.args.rest(0).into_iter().partition(|word| word.text.contains('='));
    // The number of `-j 4`.
    goals.retain(|goal| goal.text.parse::<f32>().is_err());
    let file = run.args.value("-f --file --makefile");
    let Some((runner, text)) = Runner::open(run, file, "Makefile makefile GNUmakefile", false) else {
        return;
    };
    let setting = |word: &Value| {
        let (name, text) = word.text.split_once('=')?;
        Some((
            name.trim_end_matches([':', '+', '?']).to_owned(),
            Variable { value: word.with(text), is_lazy: word.flow.is_empty() },
        ))
    };
    let overrides: BTreeMap<_, _> = settings.iter().filter_map(setting).collect();
    let mut make = Make {
        runner,
        goals: goals.into_iter().map(|goal| goal.text).collect(),
        files: Vec::new(),
        has_unread_file: false,
        exported: overrides.keys().cloned().collect(),
        overrides,
        variables: BTreeMap::new(),
        locals: Vec::new(),
        expanding: Vec::new(),
        target_variables: Vec::new(),
        exports_all: false,
        is_one_shell: false,
        rules: Vec::new(),
        targets: BTreeMap::new(),
        patterns: Vec::new(),
        first_target: None,
        phony: BTreeSet::new(),
        visited: BTreeMap::new(),
        uses: BTreeMap::new(),
        depth: 0,
    };
    make.read_file(&make.runner.file.clone(), &text);
    let mut goals = make.goals.clone();
    if goals.is_empty() {
        goals = Some(make.words("$(.DEFAULT_GOAL)"))
            .filter(|goal| !goal.is_empty())
            .unwrap_or(Vec::from_iter(make.first_target.clone()));
    }
    for goal in &goals {
        make.runner.is_partial |= make.matches(goal).is_empty();
        make.build(goal);
    }
    make.runner.finish();
}

impl Make<'_, '_, '_> {
    fn exists(&mut self, path: &str) -> bool {
        self.runner.run.shell.place(path, Last::Followed).is_some_and(|place| place.node != Node::Missing)
    }

    /// None for a file that is missing, or that the line has written.
    fn modified(&mut self, path: &str) -> Option<SystemTime> {
        let shell = &mut *self.runner.run.shell;
        let place = shell.place(path, Last::Followed).filter(|place| place.node != Node::Missing)?;
        shell.disk.modified(place.exact().filter(|path| !shell.written.contains_key(*path))?)
    }

    /// The rules of a target. If none has a recipe, the pattern with the shortest stem that can be made gives it one.
    fn matches(&mut self, target: &str) -> Vec<Match> {
        let matched = |position: usize, pattern: Option<&String>| {
            let rule = self.rules.get(position)?.clone();
            let stem =
                pattern.or(rule.pattern.as_ref()).and_then(|pattern| stem(pattern.trim(), target)).map(str::to_owned);
            (stem.is_some() || pattern.is_none()).then_some(Match { position, rule, stem })
        };
        let own = self.targets.get(target).into_iter().flatten();
        let mut matches: Vec<_> = own.filter_map(|position| matched(*position, None)).collect();
        if matches.iter().all(|found| found.rule.recipe.is_empty()) && !self.phony.contains(target) {
            let mut fitting: Vec<_> =
                self.patterns.iter().filter_map(|(pattern, position)| matched(*position, Some(pattern))).collect();
            fitting.sort_by_key(|found| found.stem.as_ref().map(String::len));
            let can_be_made = |found: &Match| {
                let is_there =
                    |path: &String| self.targets.contains_key(path) || self.phony.contains(path) || self.exists(path);
                !found.rule.recipe.is_empty() && found.filled(&found.rule.prerequisites).iter().all(is_there)
            };
            matches.splice(..0, fitting.into_iter().find(can_be_made));
        }
        matches
    }

    /// Walks what making a target takes. True if it is made anew.
    fn build(&mut self, target: &str) -> bool {
        let target = target.trim_start_matches("./");
        if let Some(is_new) = self.visited.get(target) {
            return *is_new;
        }
        self.runner.is_partial |= self.depth >= DEPTH;
        if self.depth >= DEPTH
            || !self.runner.has_room(target.len() * (1 + self.patterns.len() + self.target_variables.len()))
        {
            return true;
        }
        self.visited.insert(target.into(), false);
        let matches = self.matches(target);
        let is_phony = self.phony.contains(target);
        if let Some(found) =
            matches.iter().find(|found| !found.rule.recipe.is_empty() && !is_phony && target.contains('.'))
        {
            let uses = self.uses.entry(found.position).or_default();
            *uses += 1;
            if *uses > FILES_OF_A_RULE && !self.goals.iter().any(|goal| goal == target) {
                return true;
            }
        }
        let outer = self.set_target_variables(target);
        self.depth += 1;
        let is_new = self.build_by(target, matches, is_phony);
        self.depth -= 1;
        for (name, variable) in outer.into_iter().rev() {
            match variable {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(&name),
            };
        }
        self.visited.insert(target.into(), is_new);
        is_new
    }

    /// The result is each variable as it was.
    fn set_target_variables(&mut self, target: &str) -> Vec<(String, Option<Variable>)> {
        let own = self.target_variables.iter().filter(|(pattern, _)| stem(pattern, target).is_some());
        let assignments: Vec<_> = own.map(|(_, assignment)| assignment.clone()).collect();
        let set = |assignment: Assignment| {
            let earlier = self.variables.get(&assignment.name).cloned();
            self.assign(&assignment, true);
            (assignment.name, earlier)
        };
        assignments.into_iter().map(set).collect()
    }

    fn build_by(&mut self, target: &str, mut matches: Vec<Match>, is_phony: bool) -> bool {
        if matches.is_empty() {
            return is_phony;
        }
        // The last recipe counts, and its prerequisites come first. Every `::` rule has one of its own.
        if let Some(last) = matches.iter().rposition(|found| !found.rule.recipe.is_empty() && !found.rule.is_double) {
            let found = matches.remove(last);
            matches.insert(0, found);
        }
        let time = self.modified(target).filter(|_| !is_phony && !self.runner.run.has("-B --always-make"));
        let groups = matches.chunks(if matches.iter().any(|found| found.rule.is_double) { 1 } else { matches.len() });
        let mut is_any_new = false;
        for group in groups {
            let listed: Vec<_> = group.iter().flat_map(|found| found.filled(&found.rule.prerequisites)).collect();
            let mut needed: Vec<_> = listed.iter().flat_map(|word| self.wildcard(word)).collect();
            let mut seen = BTreeSet::new();
            needed.retain(|path| seen.insert(path.clone()));
            let mut is_new = time.is_none();
            for path in &needed {
                is_new |= self.build(path) || (!is_new && self.modified(path).is_none_or(|other| Some(other) > time));
            }
            group.iter().flat_map(|found| found.filled(&found.rule.order_only)).for_each(|path| _ = self.build(&path));
            group.iter().take(usize::from(is_new)).for_each(|found| self.run_recipe(target, found, &needed));
            is_any_new |= is_new;
        }
        is_any_new
    }

    fn run_recipe(&mut self, target: &str, found: &Match, needed: &[String]) {
        let (first, all) = (needed.first().map_or("", String::as_str), needed.join(" "));
        let automatic = [
            ("@", target),
            ("<", first),
            ("^", &all),
            ("+", &all),
            ("?", &all),
            ("*", found.stem.as_deref().unwrap_or_default()),
        ];
        let outer = self.locals.len();
        self.locals.extend(automatic.map(|(name, text)| (name.to_owned(), Value::new(text))));
        let expanded: Vec<_> = found.rule.recipe.iter().map(|line| self.expand(line)).collect();
        let lines: Vec<_> = expanded
            .iter()
            .flat_map(|text| command_lines(&text.text).into_iter().map(|line| text.with(line)))
            .collect();
        let setting = Setting {
            folder: ".".into(),
            variables: if lines.is_empty() { Vec::new() } else { self.exports(&lines) },
            ..Setting::default()
        };
        self.locals.truncate(outer);
        let is_prefix = |c| matches!(c, '@' | '-' | '+' | ' ' | '\t');
        let command = |line: &Value| line.with(line.text.trim_start_matches(is_prefix));
        if self.is_one_shell {
            return self.runner.line(
                &setting,
                &Value::join(&lines.iter().map(command).collect::<Vec<_>>(), "\n"),
                false,
            );
        }
        for line in &lines {
            let ignores = line.text.chars().take_while(|c| is_prefix(*c)).any(|c| c == '-')
                || self.runner.run.has("-i --ignore-errors");
            self.runner.line(&setting, &command(line), ignores);
        }
    }

    /// The variables that recipes get. Where all are exported, only those that these lines name are expanded.
    fn exports(&mut self, lines: &[Value]) -> Vec<(String, Value)> {
        let is_named = |name: &&String| self.exports_all && lines.iter().any(|line| line.text.contains(name.as_str()));
        let own = self
            .exported
            .iter()
            .filter(|name| self.variables.contains_key(*name) || self.overrides.contains_key(*name));
        let names: BTreeSet<_> =
            own.chain(self.variables.keys().filter(is_named)).filter(|name| is_name(name)).cloned().collect();
        names.into_iter().map(|name| (name.clone(), self.expand(&format!("$({name})")))).collect()
    }
}

/// A variable that `define` made may hold several lines, each of which gets a shell of its own.
fn command_lines(text: &str) -> Vec<&str> {
    let mut previous = ' ';
    text.split(|c| (c == '\n' && previous != '\\', previous = c).0).collect()
}
