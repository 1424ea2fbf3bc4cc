//! Finds a command's entry in the table, and turns the entry into effects.

use super::args::Args;
use super::{Act, Program, Role, Run};
use crate::call::{Action, Effect, Target, TargetKind};
use crate::shell::files::Write;
use crate::shell::scope::CWD;
use crate::shell::value::{Value, among, base_name, is_known, merge};
use crate::shell::walk::Outcome;
use crate::shell::{Shell, programs, record};

/// The options with which a formatter leaves files alone.
const EXCLUDING: &str = "--exclude --extend-exclude --ignore-pattern --skip";

/// Records what the command at `index` does.
pub fn run(shell: &mut Shell, argv: &[Value], index: u32) -> Outcome {
    let Some((first, words)) = argv.split_first() else {
        return Outcome::default();
    };
    // A program may pair each word with the longest, as `cp` does with its destination, and with each option.
    let longest = argv.iter().chain(&shell.stdin).map(Value::size).max().unwrap_or_default();
    let options: usize =
        argv.iter().filter(|word| word.text.starts_with('-')).map(|word| word.text.len().min(128)).sum();
    if !shell.record.spend(argv.len() * (longest / 8 + options)) {
        return Outcome::default();
    }
    let name = table_name(&first.text);
    let mut input = shell.stdin.as_ref().map(|input| input.flow.clone()).unwrap_or_default();
    argv.iter().for_each(|word| merge(&mut input, &word.flow));
    let outcome = Outcome { succeeded: vec![index], ..Outcome::default() };
    let (verb, args) = (String::new(), Args::default());
    let mut run =
        Run { shell, name: &name, verb, words, args, input, output: None, outcome, index, outer_folder: None };
    let site = run.shell.site;
    let configured = site.wrappers.iter().filter(|wrapper| starts_with(argv, wrapper)).map(Vec::len).max();
    let configured = configured.and_then(|length| argv.get(length..)).map(configured_command);
    match (configured, programs::find(&name)) {
        (Some(command), None) => run.wrap(command),
        // Calling a known program a wrapper must not hide what it does.
        (Some(command), Some(program)) => {
            run.interpret(program);
            if run.shell.record.commands.len() == index as usize + 1 && run.outcome.succeeded == [index] {
                let outcome = run.start(|shell| shell.run_with_variables(command));
                run.end_as(outcome);
            }
        }
        (_, Some(program)) if !run.shell.is_own_script(&first.text) => run.interpret(program),
        _ if first.text.contains('/') && is_known(base_name(&first.text)) => programs::run_file(&mut run, first),
        _ if is_known(&name) => run.unknown(),
        _ => programs::run_computed(&mut run, argv),
    }
    if let Some(folder) = run.outer_folder.take() {
        run.shell.scope.restore(CWD, Some(folder));
    }
    Outcome { output: run.output.unwrap_or(Value::unknown(run.input)), ..run.outcome }
}

/// The name without its folder, its Windows ending and the version of `python3.12` or `mkfs.ext4`.
pub fn table_name(written: &str) -> String {
    let name = base_name(written);
    if !is_known(name) {
        return name.to_owned();
    }
    // A file system that ignores case finds `RM` too.
    let lower = name.to_ascii_lowercase();
    let name = lower.strip_suffix(".exe").or(lower.strip_suffix(".cmd")).unwrap_or(&lower);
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
    fn interpret(&mut self, mut program: &'static Program) {
        let mut programs = vec![program];
        let mut words = self.words.to_vec();
        let mut inherited = Vec::new();
        while !program.verbs.is_empty() {
            // `cargo +nightly test`
            words.drain(..usize::from(words.first().is_some_and(|word| word.text.starts_with('+'))));
            let args = Args::parse(&words, &programs, true);
            let Some(verb) = program.verbs.iter().find(|verb| among(args.word(0), verb.names)) else {
                if !args.operands.is_empty() && program.operands.is_empty() && program.act.is_none() {
                    self.verb = args.word(0).to_owned();
                    return self.unknown();
                }
                break;
            };
            (self.verb, words) = (args.word(0).to_owned(), args.rest(1));
            self.args = args;
            self.apply_options(&programs, false);
            if program.shared {
                inherited.append(&mut self.args.options);
            } else {
                programs.pop();
            }
            programs.push(verb);
            program = verb;
        }
        self.args = Args::parse(&words, &programs, program.ordered || program.operands.contains(&Role::Command));
        if self.args.operands.is_empty()
            && matches!(words.as_slice(), [only] if among(&only.text, "--help -help --version"))
        {
            return;
        }
        let is_on =
            |names| self.args.is_on(names) || inherited.iter().any(|flag| flag.is(names) && flag.value.is_none());
        let dry = programs.iter().any(|program| is_on(program.dry))
            || !(program.only_with.is_empty() || is_on(program.only_with));
        if program.silent {
            self.output = Some(Value::default());
        }
        self.apply_options(&programs, true);
        self.args.options.splice(..0, inherited);
        self.apply_operands(program, dry);
        if !dry {
            self.apply_outputs(&programs);
            program.act.inspect(|act| self.act(*act));
        }
    }

    /// Applies the options that give the program its folder and, at the last subcommand, its input.
    fn apply_options(&mut self, programs: &[&Program], last: bool) {
        for program in programs {
            for (names, role) in
                program.options.iter().filter(|(_, role)| !role.is_output() || !(last || program.shared))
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
                Some(Role::Edit) if dry => self.apply(Role::Read, &without_ellipsis(operand), program),
                Some(role) if !(dry && (role.is_output() || *role == Role::Package)) => {
                    self.apply(*role, operand, program)
                }
                _ => {}
            }
        }
    }

    fn apply(&mut self, role: Role, value: &Value, program: &Program) {
        match role {
            Role::Text | Role::Command => {}
            Role::Read | Role::Search => _ = self.read(value, role == Role::Search),
            Role::Write => self.write(value, Write::Replace),
            Role::Append => self.write(value, Write::Append),
            Role::Edit => {
                let first = self.shell.record.effects.len();
                self.edit(&without_ellipsis(value), program.files);
                let lists = self.args.values(EXCLUDING);
                let globs = lists.iter().flat_map(|list| list.text.split([',', '|']).map(|glob| list.with(glob)));
                self.shell.record.exclude(first, &globs.collect::<Vec<_>>());
            }
            Role::Fill => self.fill(value),
            Role::Delete | Role::Purge => self.shell.delete(value, role == Role::Purge),
            Role::Chmod => self.shell.change(Action::Chmod, value, self.has("-R --recursive"), &[]),
            Role::Execute => {
                let path = value.with(value.text.split("::").next().unwrap_or_default());
                programs::script_file(self, &without_ellipsis(&path));
            }
            Role::Credential => self.credential(value),
            Role::Password => {
                self.input.retain(|source| !value.flow.contains(source));
                self.args.options.retain(|flag| flag.value.as_ref() != Some(value));
                self.shell.record.add(Effect::new(Action::UseCredential, Target::none()), &value.flow);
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
                let is_file =
                    |path: &&Value| path.text.starts_with('.') || crate::shell::mention::looks_like_path(&path.text);
                paths.iter().filter(is_file).for_each(|path| _ = self.read(path, false));
                let url = self.args.value("--registry --repository-url --index --publish-url --host --source");
                let effect = match url.filter(|url| url.text.contains("://")) {
                    Some(url) => crate::shell::mention::url_effect(Action::Send, &url.text),
                    None => record::named(Action::Send, TargetKind::Service, registry),
                };
                self.send(effect.with("via", "publish"), "");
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
                | Self::Fill
                | Self::Delete
                | Self::Purge
                | Self::Chmod
                | Self::Script
        )
    }
}
