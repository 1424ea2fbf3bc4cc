//! Finds a command's entry in the table, and turns the entry into effects.

use super::args::Args;
use super::reading::{Level, Reading, readings};
use super::{Act, Program, Role, Run};
use crate::model::{Action, Effect, Target, TargetKind, attribute};
use crate::shell::programs;
use crate::shell::state::files::Write;
use crate::shell::state::scope::{CWD, Machine};
use crate::shell::state::{Completion, Shell, recorder};
use crate::shell::value::{Value, among, base_name, is_known, merge};

/// The options with which a formatter leaves files alone.
const EXCLUDING: &str = "--exclude --extend-exclude --ignore-pattern --skip";

/// Records what the command at `index` does.
pub fn run(shell: &mut Shell, argv: &[Value], index: u32) -> Completion {
    let Some(first) = argv.first() else {
        return Completion::default();
    };
    // A program may pair each word with the longest, as `cp` does with its destination, and with each option.
    let longest = argv.iter().chain(&shell.stdin).map(Value::size).max().unwrap_or_default();
    let options: usize =
        argv.iter().filter(|word| word.text.starts_with('-')).map(|word| word.text.len().min(128)).sum();
    if !shell.recorder.spend(argv.len() * (longest / 8 + options)) {
        return Completion::default();
    }
    let name = table_name(&first.text);
    let mut run = Run::new(shell, &name, argv, index);
    let environment = run.shell.environment;
    let configured = environment.wrappers.iter().filter(|wrapper| starts_with(argv, wrapper)).map(Vec::len).max();
    let configured = configured.and_then(|length| argv.get(length..)).map(configured_command);
    let is_taught = run.interpret_taught(base_name(&first.text), true);
    match (configured, programs::find(&name)) {
        (Some(command), None) => run.wrap(command),
        // Calling a known program a wrapper must not hide what it does.
        (Some(command), Some(program)) => {
            run.interpret(program);
            if run.shell.recorder.commands.len() == index as usize + 1 && run.completion.succeeded == [index] {
                let completion = run.start(|shell| shell.run_with_variables(command));
                run.end_as(completion);
            }
        }
        (_, Some(program)) if !run.shell.is_own_script(&first.text) => run.interpret(program),
        _ if first.text.contains('/') && is_known(base_name(&first.text)) => programs::run_file(&mut run, first),
        _ if is_taught => {}
        _ if is_known(&name) => programs::unlisted::run(&mut run),
        _ => programs::run_computed(&mut run, argv),
    }
    run.leave_folder();
    // An entry that is not trusted comes last, and passes nothing on to the rest of the line.
    let input = run.input.clone();
    run.interpret_taught(base_name(&first.text), false);
    run.input = input;
    run.finish()
}

/// Has `handler` record what the command at `index` does.
pub fn run_builtin(shell: &mut Shell, argv: &[Value], index: u32, handler: impl FnOnce(&mut Run)) -> Completion {
    let mut run = Run::new(shell, argv.first().map_or("", |name| &name.text), argv, index);
    handler(&mut run);
    run.leave_folder();
    run.finish()
}

/// The name without its folder, its Windows ending and the version of `python3.12` or `mkfs.ext4`.
pub fn table_name(written: &str) -> String {
    let name = base_name(written);
    if !is_known(name) {
        return name.to_owned();
    }
    // A file system that ignores case finds `RM` too.
    let lower = name.to_ascii_lowercase();
    let name = [".exe", ".com", ".cmd", ".bat"].iter().find_map(|ending| lower.strip_suffix(ending)).unwrap_or(&lower);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    match name.split_once(['.', '_']) {
        Some((family @ ("mkfs" | "newfs"), _)) => family,
        _ if among(stem, "python pypy pip ruby perl php lua gcc g++ clang clang++ clang-format") => stem,
        _ => name,
    }
    .to_owned()
}

/// Go's tools write a folder with all below it as `folder/...`.
fn without_ellipsis(path: &Value) -> Value {
    path.with(path.text.strip_suffix("/...").unwrap_or(&path.text))
}

fn starts_with(argv: &[Value], wrapper: &[String]) -> bool {
    let same = |(position, (word, given)): (usize, (&String, &Value))| {
        *word == given.text || (position == 0 && word == base_name(&given.text))
    };
    (1..argv.len()).contains(&wrapper.len()) && wrapper.iter().zip(argv).enumerate().all(same)
}

/// The options of a wrapper from the config are not known, so its command starts after `--` or after them.
fn configured_command(rest: &[Value]) -> &[Value] {
    let has_options = rest.first().is_some_and(|word| word.text.starts_with('-'));
    let after_dashes = rest.iter().position(|word| word.text == "--").filter(|_| has_options).map(|at| at + 1);
    let start = after_dashes.or_else(|| rest.iter().position(|word| !word.text.starts_with('-')));
    start.and_then(|start| rest.get(start..)).unwrap_or_default()
}

impl Run<'_, '_> {
    /// Has the effects of another program, for a command that does the same under its own name.
    pub fn act_as(&mut self, argv: &[Value]) {
        let output = run(self.shell, argv, self.index).output;
        merge(&mut self.input, &output.flow);
    }

    fn interpret(&mut self, program: &'static Program) {
        let (readings, complete) = readings(program, self.words);
        let mut readings = readings.into_iter();
        let Some(plain) = readings.next() else { return };
        let (input, stdin) = (self.input.clone(), (readings.len() > 0).then(|| self.shell.stdin.clone()));
        self.may_drop_command = readings.len() == 0;
        self.follow(plain);
        for other in readings {
            self.leave_folder();
            self.shell.stdin = stdin.clone().flatten();
            let (mut flow, completion) = (std::mem::replace(&mut self.input, input.clone()), self.completion.clone());
            let conditional = std::mem::replace(&mut self.shell.control.conditional, true);
            self.follow(other);
            self.shell.control.conditional = conditional;
            merge(&mut flow, &self.input);
            merge(&mut flow, &self.output.take().unwrap_or_default().flow);
            (self.input, self.completion) = (flow, completion);
        }
        if !complete {
            self.opaque("program", "too many of its options are not known", self.words);
        }
    }

    fn leave_folder(&mut self) {
        if let Some(folder) = self.outer_folder.take() {
            self.shell.scope.restore(CWD, Some(folder));
        }
    }

    /// Whether GNU's programs take options after their operands here. BSD's and BusyBox's take those for files.
    fn permutes(&self) -> bool {
        cfg!(target_os = "linux")
            && *self.shell.scope.machine == Machine::Local
            && self.shell.scope.variable("POSIXLY_CORRECT").is_none()
            && !self.shell.control.wrappers.iter().any(|wrapper| among(wrapper, "busybox toybox"))
    }

    /// Records the effects of one reading of the words.
    fn follow(&mut self, reading: Reading) {
        if reading.asks_for_help(|| self.permutes()) {
            return;
        }
        let dry = reading.is_dry();
        let Reading { parents, last: Level { program, shared, args }, unknown_verb, .. } = reading;
        let mut inherited = Vec::new();
        (self.verb, self.outer) = (String::new(), Args::default());
        for level in parents {
            (self.verb, self.args) = (level.args.word(0).to_owned(), level.args);
            self.apply_options(&level.shared, false);
            self.outer.operands.push(Value::new(&self.verb));
            self.outer.options.extend_from_slice(&self.args.options);
            if level.program.options_after_subcommand {
                inherited.append(&mut self.args.options);
            }
        }
        if unknown_verb {
            self.verb = args.word(0).to_owned();
            return programs::unlisted::run(self);
        }
        self.args = args;
        if program.silent {
            self.output = Some(Value::default());
        }
        self.apply_options(&shared, true);
        self.args.options.splice(..0, inherited);
        if self.has(program.unknown_with) {
            self.unknown();
        }
        self.apply_operands(program, dry);
        if !dry {
            self.apply_outputs(&shared);
            program.act.inspect(|act| self.act(*act));
        }
    }

    /// Applies the options that give the program its folder and, at the last subcommand, its input.
    fn apply_options(&mut self, programs: &[&Program], last: bool) {
        for program in programs {
            for (names, role) in program
                .options
                .iter()
                .filter(|(_, role)| !role.is_output() || !(last || program.options_after_subcommand))
            {
                self.args.values(names).iter().for_each(|value| self.apply(*role, value, program));
            }
        }
    }

    fn apply_outputs(&mut self, programs: &[&Program]) {
        for program in programs {
            for (names, role) in program.options.iter().filter(|(_, role)| role.is_output()) {
                self.args.values(names).iter().for_each(|value| self.apply(*role, value, program));
            }
        }
    }

    fn apply_operands(&mut self, program: &Program, dry: bool) {
        let variant = program.variants.iter().find(|(names, _)| self.args.is_on(names));
        let roles = variant.map_or(program.operands, |(_, roles)| roles);
        let mut operands = self.args.rest(0);
        if operands.len() < roles.len() && !program.implied.is_empty() {
            operands.push(Value::new(program.implied));
        }
        for (position, operand) in operands.iter().enumerate() {
            match roles.get(position).or(roles.last()) {
                Some(Role::Command) if !dry => {
                    return self.wrap(operands.get(position..).unwrap_or_default());
                }
                Some(Role::Edit) if dry => self.check(&without_ellipsis(operand)),
                Some(role) if !(dry && (role.is_output() || *role == Role::Package)) => {
                    self.apply(*role, operand, program)
                }
                _ => {}
            }
        }
    }

    /// Reads what a linter checks. What it prints of a whole folder is no copy of each file below.
    fn check(&mut self, path: &Value) {
        let is_folder = among(&path.text, ". ..") || self.shell.is_folder(path);
        _ = if is_folder { self.shell.read(path, false) } else { self.read(path, false) };
    }

    fn apply(&mut self, role: Role, value: &Value, program: &Program) {
        match role {
            Role::Text | Role::Command => {}
            Role::Read | Role::Search => _ = self.read(value, role == Role::Search),
            Role::Write => self.write(value, Write::Replace),
            Role::Append => self.write(value, Write::Append),
            Role::Edit => {
                let first = self.shell.recorder.effects.len();
                self.edit(&without_ellipsis(value), program.files);
                let lists = self.args.values(EXCLUDING);
                let globs = lists.iter().flat_map(|list| list.text.split([',', '|']).map(|glob| list.with(glob)));
                let mut globs: Vec<_> = globs.collect();
                if self.shell.recorder.effects.iter().skip(first).any(|effect| effect.tree) {
                    // A glob with a slash in it starts at the working folder.
                    let applies =
                        |glob: &String| among(&value.text, ". ./") || !glob.trim_end_matches('/').contains('/');
                    globs.extend(super::ignore_files::left_out(self).into_iter().filter(applies).map(Value::new));
                }
                self.shell.recorder.exclude(first, &globs);
            }
            Role::CreateIn => self.create_in(value),
            Role::Delete | Role::DeleteTree => self.shell.delete(value, role == Role::DeleteTree),
            Role::Chmod => self.shell.change(Action::Chmod, value, self.has("-R --recursive"), &[]),
            Role::Execute => {
                let path = value.with(value.text.split("::").next().unwrap_or_default());
                programs::script_file(self, &without_ellipsis(&path));
            }
            Role::Credential => self.credential(value),
            Role::Password => {
                self.input.retain(|source| !value.flow.contains(source));
                self.args.options.retain(|flag| flag.value.as_ref() != Some(value));
                self.shell.recorder.add(Effect::new(Action::UseCredential, Target::none()), &value.flow);
            }
            Role::Url => _ = self.fetch(value),
            Role::Package => self.package(value),
            Role::Folder => self.enter(value),
            Role::Script => _ = self.start_script(value),
        }
    }

    pub fn act(&mut self, act: Act) {
        match act {
            Act::Query(service) => self.query(service),
            Act::Post(service) => self.post(service),
            Act::Publish(registry) => {
                let paths = self.args.rest_or(0, ".");
                let is_file = |path: &&Value| {
                    path.text.starts_with('.') || crate::shell::state::mention::looks_like_path(&path.text)
                };
                paths.iter().filter(is_file).for_each(|path| _ = self.read(path, false));
                let url = self.args.value("--registry --repository-url --index --publish-url --host --source");
                let effect = match url.filter(|url| url.text.contains("://")) {
                    Some(url) => crate::shell::state::mention::url_effect(Action::Send, &url.text),
                    None => recorder::named(Action::Send, TargetKind::Service, registry),
                };
                self.send(effect.with(attribute::VIA, "publish"), "");
            }
            Act::Destroy(kind) => self.destroy(kind, &Value::join(&self.args.operands, " ").text),
            Act::Tasks(file) => _ = programs::script_file(self, &Value::new(file)),
            Act::Declares(_) if self.args.operands.is_empty() || self.has("-g --global --no-save") => {}
            Act::Declares(file) => self.shell.change(Action::Modify, &Value::new(file), false, &[]),
            Act::Unknown => self.unknown(),
            Act::Custom(handler) => handler(self),
        }
    }
}

impl Role {
    /// Whether it changes something, and so comes after the reading and is left out of a dry run.
    fn is_output(self) -> bool {
        matches!(
            self,
            Self::Write
                | Self::Append
                | Self::Edit
                | Self::CreateIn
                | Self::Delete
                | Self::DeleteTree
                | Self::Chmod
                | Self::Script
        )
    }
}
