//! Text that is run as a script: by `sh -c`, by `eval`, from a pipe or from a file.

use std::rc::Rc;

use super::Shell;
use super::place::Last;
use super::scope::{ARGUMENTS, Machine, Scope};
use super::syntax::is_name;
use super::value::{HOLE, Value, is_blank, is_known, merge};
use super::walk::Outcome;
use crate::call::{Action, Effect, Target, tidy};

impl Shell<'_> {
    /// Runs text in this shell.
    pub fn evaluate(&mut self, script: &Value) -> Outcome {
        let script = self.load(script);
        if !script.flow.is_empty() && !is_known(&script.text) && is_blank(&script.text) {
            self.record.add(Effect::new(Action::Execute, Target::none()), &script.flow);
        }
        if is_blank(&script.text) && !is_known(&script.text) {
            let flow = self.opaque("dynamic", "it runs text that is only known when it runs", &[script.with("")]);
            return Outcome { output: Value::unknown(flow), ..Outcome::default() };
        }
        // The holes in the text lose their sources in the parser, so every hole gets them all back.
        let mut flow = self.control.hole_flow.clone();
        merge(&mut flow, &script.flow);
        let outer = std::mem::replace(&mut self.control.hole_flow, flow);
        let outcome = self.script(&script.text);
        self.control.hole_flow = outer;
        outcome
    }

    /// Runs text as a new shell would. The caller has started a process.
    pub fn child_shell(&mut self, script: &Value, arguments: &[Value]) -> Outcome {
        self.scope = self.scope.for_child();
        self.scope.set_items(ARGUMENTS, arguments.into());
        self.untested(|shell| shell.evaluate(script))
    }

    /// Moves the walk to another machine. The caller has started a process.
    pub fn move_to(&mut self, machine: Machine, cwd: &str) {
        self.scope = Scope::new(cwd, machine);
    }

    /// Runs a command whose first words may set variables, as after `env` or `sudo`.
    pub fn run_with_variables(&mut self, argv: &[Value]) -> Outcome {
        let settings =
            argv.iter().map_while(|word| Some((word, word.text.split_once('=').filter(|(name, _)| is_name(name))?)));
        let count = settings.map(|(word, (name, value))| self.scope.export(name, word.with(value))).count();
        self.run(argv.get(count..).unwrap_or_default())
    }

    /// Whether a path with the name of a known program is instead a script of the line or of the working folder.
    pub fn is_own_script(&mut self, path: &str) -> bool {
        if !path.contains('/') {
            return false;
        }
        let installed =
            path.contains("bin/") || path.contains("Scripts/") || path.contains("target/") || path.contains(HOLE);
        let launcher = ["/gradlew", "/mvnw", "/manage.py", "/artisan"].iter().any(|name| path.ends_with(name));
        let place = self.place(path, Last::Followed);
        place.is_some_and(|place| self.written.contains_key(&place.target.resolved))
            || !(installed || launcher || path.ends_with(".exe"))
    }

    /// The folder that `cd` would reach: a `..` takes back a name, even that of a symlink.
    pub fn logical(&self, folder: &str) -> String {
        let absolute = self.absolute(folder);
        if is_known(&absolute) && !absolute.starts_with('~') { tidy(&absolute) } else { absolute }
    }

    /// Runs what `trap` has put off since there were `earlier` traps.
    pub fn run_traps(&mut self, earlier: usize) {
        let traps: Vec<Rc<Value>> = self.control.traps.drain(earlier.min(self.control.traps.len())..).collect();
        for script in traps {
            self.nested(|shell| shell.perhaps(|shell| shell.evaluate(&script)));
        }
    }
}
