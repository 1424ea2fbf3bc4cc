//! Python, JavaScript and TypeScript, inline or in a file. Calls of well-known functions become effects.
//!
//! `syntax` parses the code. `evaluate` walks what can be reached from its top level, with `frames` for variables and
//! functions, `branches` for conditions and loops, and `imports` for the project's own modules. `library` says what
//! each well-known function does, and `calls` applies that.

mod argparse;
mod branches;
mod calls;
mod cloud;
mod database;
mod evaluate;
mod frames;
mod imports;
mod library;
mod methods;
mod object;
mod outside;
mod services;
mod syntax;

use self::evaluate::Evaluator;
use self::object::{Closure, Given, Kind, Object};
use super::limits;
use super::state::scope::CWD;
use super::table::Run;
use super::value::{Value, base_name, is_blank, is_known, merge};
use crate::model::{Action, Effect, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    /// Perl, Ruby, PHP and others, whose calls look alike. It is never wholly understood.
    Other,
}

impl Language {
    pub fn of(interpreter: &str) -> Option<Self> {
        match interpreter {
            _ if interpreter.starts_with("python") || interpreter == "uv" => Some(Self::Python),
            "node" | "nodejs" | "zx" => Some(Self::JavaScript),
            "bun" | "deno" | "tsx" | "ts-node" => Some(Self::TypeScript),
            "perl" | "ruby" | "php" => Some(Self::Other),
            _ => None,
        }
    }

    /// The language of a file that this one's interpreter runs.
    pub fn for_file(self, path: &str) -> Self {
        match base_name(path).rsplit_once('.') {
            Some((_, "ts" | "mts" | "cts")) if self.is_javascript() => Self::TypeScript,
            Some((_, "js" | "mjs" | "cjs" | "jsx")) if self.is_javascript() => Self::JavaScript,
            _ => self,
        }
    }

    fn is_javascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript)
    }
}

/// Records the effects of code that the line itself holds. Any call that is not known makes it `opaque`.
pub fn run(run: &mut Run, language: Language, code: &Value, arguments: &[Value]) {
    if is_blank(&code.text) && !is_known(&code.text) {
        run.add_input(Effect::new(Action::Execute, Target::none()), &code.flow);
        let given: Vec<_> = arguments.iter().cloned().chain([code.with("")]).collect();
        return run.opaque("dynamic", "it runs code that is only known when it runs", &given);
    }
    merge(&mut run.input, &code.flow);
    if !run.shell.recorder.spend(code.text.len()) {
        return;
    }
    let outer = run.shell.scope.clone();
    let mut evaluator = Evaluator::new(run, language, code, arguments);
    evaluator.main(&syntax::parse(language, &code.text), None);
    let (is_cut, mentions) = (evaluator.is_cut, evaluator.mentions());
    run.shell.scope = outer;
    if is_cut {
        run.shell.recorder.exceed("its inline code is too long or nested too deeply");
    }
    if let Some(mentions) = mentions {
        let inputs = run.unknown_output().with("");
        run.opaque("code", "not all of the inline code is understood", &[vec![inputs], mentions].concat());
    }
}

/// Records what is sure about a program on the disk. The caller records it as `opaque` too, so nothing is guessed here.
pub fn run_file(run: &mut Run, language: Language, path: &Value, arguments: &[Value]) {
    walk_file(run, language.for_file(&path.text), path, arguments, |_| {});
}

/// Runs a Python file and then these of its functions, as nox and invoke do. Each gets the runner's `context`.
/// With no names, it is every function that takes a `session`.
pub fn run_functions(run: &mut Run, path: &Value, context: &str, names: &[Value]) {
    walk_file(run, Language::Python, path, &[], |evaluator| {
        let is_chosen = |name: &str, closure: &Closure| match names {
            [] => closure.function.parameters.first().and_then(|first| first.name()) == Some("session"),
            _ => names.iter().any(|chosen| chosen.text.replace('-', "_") == name),
        };
        let variables = evaluator.frames.get(0).into_iter().flat_map(|main| &main.variables);
        let chosen = variables
            .filter(|(name, function)| matches!(&function.kind, Kind::Function(closure) if is_chosen(name, closure)));
        for function in chosen.map(|(_, function)| function.clone()).collect::<Vec<_>>() {
            evaluator.leaving = None;
            evaluator.call(&function, Given::of([Object::name(context)]));
        }
    });
}

fn walk_file(run: &mut Run, language: Language, path: &Value, arguments: &[Value], then: impl FnOnce(&mut Evaluator)) {
    // One program may start another, but each level multiplies the work.
    if language == Language::Other || run.shell.control.depth > limits::DEPTH / 2 {
        return;
    }
    let Some((resolved, text)) =
        imports::source(run, &path.text).filter(|(path, _)| !run.shell.running_files.contains(path))
    else {
        return;
    };
    let program = syntax::parse_file(&run.shell.disk, language, &text);
    let (outer, file) = (run.shell.scope.clone(), run.shell.recorder.file.replace(path.text.clone()));
    run.shell.running_files.push(resolved.clone());
    let code = Value::default();
    let mut evaluator = Evaluator::new(run, language, &code, arguments);
    evaluator.main(&program, Some(&resolved));
    then(&mut evaluator);
    run.shell.running_files.pop();
    (run.shell.scope, run.shell.recorder.file) = (outer, file);
}

/// The file of the working folder that `python -m` runs for this module.
pub fn module_file(run: &mut Run, module: &str) -> Option<Value> {
    let (folder, stem) = (run.shell.scope.value(CWD)?.text, module.replace('.', "/"));
    let names = [
        format!("{stem}.py"),
        format!("{stem}/__main__.py"),
        format!("src/{stem}.py"),
        format!("src/{stem}/__main__.py"),
    ];
    imports::first_file(run, &folder, names).map(Value::new)
}
