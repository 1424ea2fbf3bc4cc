//! What a command's name stands for: a function, a cmdlet, a script or a program.

use super::binding::{Given, Parameter, bind};
use super::expressions::value;
use super::syntax::tree::{Argument, Block, Command, Expr};
use super::{cmdlets, control, emit, guess, objects, parse, statements, variables, watching};
use crate::base::paths;
use crate::shell::programs::script_text;
use crate::shell::state::scope::Kind;
use crate::shell::state::windows::split_command_line;
use crate::shell::state::{Completion, Shell};
use crate::shell::table::table_name;
use crate::shell::value::{UNKNOWN, Value, base_name, folder_name};

/// The variable that names the parameter which takes a function's input.
const PIPED_PARAMETER: &str = "$piped parameter";

/// A command's arguments, as PowerShell's own commands get them and as a program does.
#[derive(Default)]
pub struct Arguments {
    pub given: Vec<Given>,
    /// Each with whether it had no quotes.
    pub words: Vec<(Value, bool)>,
}

impl Arguments {
    pub fn plain_words(&self) -> impl Iterator<Item = Value> {
        self.words.iter().map(|(word, _)| word.clone())
    }

    fn add_named(&mut self, shell: &mut Shell, name: &str, mut values: Vec<Value>, is_guess: bool) {
        let text = objects::joined(shell, &values, ",");
        self.words.push((text.with(format!("-{name}:{}", text.text)), false));
        // `-WhatIf:$dry` must surely hold.
        if is_guess && matches!(values.as_slice(), [only] if matches!(objects::of(only), objects::Object::Bool(_))) {
            values = objects::unknown(&values);
        }
        self.given.push(Given::Named(name.into(), values));
    }

    fn add(&mut self, shell: &mut Shell, argument: &Argument) {
        let (values, is_guess) =
            watching(shell, |shell| argument.value().map(|expr| value(shell, expr)).unwrap_or_default());
        match argument {
            Argument::Name(name, None) => {
                self.words.push((Value::new(format!("-{name}")), false));
                self.given.push(Given::Name(name.clone()));
            }
            Argument::Name(name, Some(_)) => self.add_named(shell, name, values, is_guess),
            Argument::Verbatim(line) => {
                let line = shell.with_percent_variables(line);
                self.words.extend(split_command_line(&line.text).into_iter().map(|word| (line.with(word), false)));
            }
            Argument::Splat(_) => {
                for item in objects::items(values) {
                    match objects::as_table(shell, &item) {
                        Some(table) => table
                            .entries
                            .iter()
                            .for_each(|(name, values)| self.add_named(shell, name, values.clone(), is_guess)),
                        None => {
                            self.words.push((objects::text(shell, &item), false));
                            self.given.push(Given::from_word(&item));
                        }
                    }
                }
            }
            Argument::Tight(_) => {
                self.words.push((objects::joined(shell, &values, ","), false));
                self.given.push(Given::Value(values));
            }
            Argument::Bare(_) | Argument::Value(_) => {
                let is_bare = matches!(argument, Argument::Bare(_));
                self.words.extend(objects::texts(shell, &values).into_iter().map(|word| (word, is_bare)));
                self.given.push(Given::Value(values));
            }
        }
    }
}

/// How a block is called.
#[derive(Default)]
pub struct Invocation {
    pub given: Vec<Given>,
    pub input: Option<Vec<Value>>,
    /// The script file that the block is.
    pub file: Option<Value>,
    /// It runs in its caller's scope.
    pub is_sourced: bool,
    /// The arguments may be more than they will be.
    pub is_guess: bool,
}

pub fn command(shell: &mut Shell, command: &Command, input: Option<Vec<Value>>) -> Completion {
    let (outer, first_effect) = (shell.recorder.current.take(), shell.recorder.effects.len());
    let name = objects::items(value(shell, &command.name)).pop().unwrap_or_default();
    let mut arguments = Arguments::default();
    let ((), is_guess) =
        watching(shell, |shell| command.arguments.iter().for_each(|argument| arguments.add(shell, argument)));
    let first_command = shell.recorder.commands.len();
    let stdin = input.as_ref().map(|input| objects::lines(shell, input)).map(|text| shell.stdin.replace(text));
    let invocation = Invocation { input, is_sourced: command.is_sourced, is_guess, ..Invocation::default() };
    let completion = call(shell, &name, arguments, invocation);
    stdin.into_iter().for_each(|stdin| shell.stdin = stdin);
    let own = u32::try_from(first_command).ok().filter(|_| first_command < shell.recorder.commands.len());
    shell.recorder.assign_to_command(first_effect, own);
    shell.recorder.current = outer;
    completion
}

fn call(shell: &mut Shell, name: &Value, arguments: Arguments, mut invocation: Invocation) -> Completion {
    if let Some(block) = objects::as_script(shell, name) {
        return invoke(shell, &block, Invocation { given: arguments.given, ..invocation });
    }
    // What `Get-Command` has found.
    let found = objects::as_table(shell, name).and_then(|table| table.get("source")?.first().cloned());
    let mut name = objects::text(shell, found.as_ref().unwrap_or(name));
    if let Some(target) =
        variables::get(shell, &format!("$alias:{}", name.text.to_lowercase())).and_then(|mut all| all.pop())
    {
        name = objects::text(shell, &target);
    }
    if let Some(function) = shell.scope.variable(&format!("$function:{}", name.text.to_lowercase())) {
        let mut completion = Completion::default();
        for block in
            function.alternatives.concat().iter().filter_map(|body| objects::as_script(shell, body)).collect::<Vec<_>>()
        {
            let own = Invocation {
                given: arguments.given.clone(),
                input: invocation.input.clone(),
                file: None,
                ..invocation
            };
            completion = invoke(shell, &block, own);
        }
        // A function that may not have been defined leaves the name to a cmdlet of that name.
        if function.kind != Kind::Guessed || cmdlets::find(&name.text).is_none() {
            return completion;
        }
    }
    guess(shell);
    if let Some(completion) = cmdlets::run(shell, &name, &arguments, &mut invocation.input) {
        return completion;
    }
    let path = name.with(shell.with_home(&name.text.replace('\\', "/")));
    if path.text.to_lowercase().ends_with(".ps1") {
        let words: Vec<_> = arguments.plain_words().collect();
        return run_script(shell, &path, &words, Invocation { given: arguments.given, ..invocation });
    }
    let (program, mut argv) = (table_name(&path.text), vec![path]);
    for (word, is_bare) in arguments.words {
        let is_home = word.text == "~" || word.text.starts_with("~/") || word.text.starts_with("~\\");
        match is_bare {
            true if is_home => {
                let word = word.with(shell.with_home(&word.text.replace('\\', "/")));
                argv.extend(shell.program_wildcards(&program, &word));
            }
            true => argv.extend(shell.program_wildcards(&program, &word)),
            false => argv.push(word),
        }
    }
    run_program(shell, &argv)
}

pub fn run_program(shell: &mut Shell, argv: &[Value]) -> Completion {
    let mut completion = shell.process(|shell| shell.run(argv));
    shell.control.status = completion.status();
    let output = objects::from_lines(shell, std::mem::take(&mut completion.output));
    emit(shell, output);
    completion
}

/// Runs a `.ps1` file in this PowerShell.
pub fn run_script(shell: &mut Shell, path: &Value, words: &[Value], invocation: Invocation) -> Completion {
    let argv = [std::slice::from_ref(path), words].concat();
    let mut ended = Completion::default();
    let completion = shell.run_builtin(&argv, |run| {
        let Some(content) = script_text(run, path, words) else { return };
        run.output = Some(Value::default());
        let invocation = Invocation { file: Some(path.clone()), ..invocation };
        let walk = |shell: &mut Shell, text: &str| {
            let block = parse(shell, text);
            invoke(shell, &block, invocation)
        };
        ended = run.within(|shell| shell.reading(&path.text, |shell| shell.evaluate_with(&content, walk)));
    });
    let output = objects::from_lines(shell, completion.output);
    emit(shell, output);
    // `exit` ends only the file.
    Completion { succeeded: [completion.succeeded, ended.succeeded].concat(), ..Completion::default() }
}

pub fn invoke(shell: &mut Shell, block: &Block, invocation: Invocation) -> Completion {
    let (is_sourced, mark) = (invocation.is_sourced, shell.control.requires.len());
    let walk = |shell: &mut Shell| {
        let own = ["$args", "$input", "$psscriptroot", "$pscommandpath", PIPED_PARAMETER]
            .map(|name| (name, shell.scope.variable(name)));
        let is_file = invocation.file.is_some();
        set_parameters(shell, block, invocation);
        let completion = statements::block(shell, block);
        // The functions of a file that was sourced still know where it lies.
        if is_sourced && !is_file {
            own.into_iter().for_each(|(name, variable)| shell.scope.restore(name, variable));
        }
        completion
    };
    let mut completion = shell.nested(|shell| if is_sourced { walk(shell) } else { variables::in_frame(shell, walk) });
    completion.succeeded.extend(shell.control.requires.drain(mark.min(shell.control.requires.len())..));
    Completion { leaves: completion.leaves && completion.fails, ..completion }
}

fn set_parameters(shell: &mut Shell, block: &Block, invocation: Invocation) {
    let Invocation { given, input, file, is_guess, .. } = invocation;
    if let Some(file) = file {
        set_file(shell, &file);
    }
    let is_switch = |attributes: &str| attributes.contains("[switch]") || attributes.contains(".switchparameter]");
    let own = block.parameters.iter().map(|parameter| {
        let is_switch = is_switch(&parameter.attributes);
        Parameter { names: &parameter.name, is_switch, is_positional: !is_switch, is_common: false }
    });
    let common = cmdlets::common_parameters().filter(|_| block.takes_what_if);
    shell.recorder.spend(block.parameters.len() * (given.len() + block.parameters.len()));
    let mut bound = bind(&own.chain(common).collect::<Vec<_>>(), given);
    if bound.surely_has("WhatIf") {
        variables::set_local(shell, "$whatifpreference", vec![objects::boolean(true)], false);
    }
    variables::set_local(shell, PIPED_PARAMETER, Vec::new(), false);
    for parameter in &block.parameters {
        let (name, has) = (format!("${}", parameter.name), |word| parameter.attributes.contains(word));
        let (mut values, is_guess) = match (bound.get(&parameter.name), &parameter.default) {
            (Some(values), _) => (values.to_vec(), is_guess),
            (None, Some(default)) => watching(shell, |shell| value(shell, default)),
            (None, None) if is_switch(&parameter.attributes) => (vec![objects::boolean(false)], bound.has_strange_name),
            // It may have been given under an alias.
            (None, None) if has("mandatory") || bound.has_strange_name => (vec![Value::new(UNKNOWN)], true),
            (None, None) => (Vec::new(), false),
        };
        if has("valuefromremainingarguments") {
            values.append(&mut bound.rest);
        }
        if has("valuefrompipeline") && input.is_some() {
            variables::set(shell, PIPED_PARAMETER, vec![Value::new(&name)], false);
            values = input.clone().unwrap_or_default();
        }
        variables::set_local(shell, &name, if has("[]]") { objects::list(values) } else { values }, is_guess);
    }
    if !block.parameters.is_empty() {
        let entries = bound.values.iter().map(|(name, _, values)| ((*name).to_owned(), values.clone())).collect();
        let table = objects::table(shell, entries);
        variables::set_local(shell, "$psboundparameters", vec![table], is_guess);
    }
    variables::set_local(shell, "$args", objects::list(bound.rest), is_guess);
    input.into_iter().for_each(|input| variables::set_local(shell, "$input", objects::list(input), true));
}

fn set_file(shell: &mut Shell, file: &Value) {
    let path = Value::new(shell.logical(&file.text));
    let folder = folder_name(&path.text);
    let folder = Value::new(if paths::volume(folder) == Some(folder) { format!("{folder}/") } else { folder.into() });
    let entries = [("path", &path), ("definition", &path), ("name", &Value::new(base_name(&path.text)))];
    let command = objects::table(shell, entries.map(|(key, value)| (key.into(), vec![value.clone()])).into());
    let invocation = objects::table(shell, vec![("mycommand".into(), vec![command])]);
    for (name, value) in [("$psscriptroot", folder), ("$pscommandpath", path), ("$myinvocation", invocation)] {
        variables::set_local(shell, name, vec![value], false);
    }
}

/// A function's `process` block.
pub fn process_input(shell: &mut Shell, body: &Expr) -> Completion {
    let Some(input) = variables::get(shell, "$input") else {
        return Completion { leaves: false, ..statements::run(shell, body) };
    };
    let parameter = variables::get(shell, PIPED_PARAMETER).and_then(|mut names| names.pop());
    control::for_each_item(shell, objects::items(input), true, |shell, item| {
        parameter.iter().for_each(|name| variables::set_local(shell, &name.text, vec![item.clone()], false));
        variables::with_item(shell, item, |shell| statements::run(shell, body))
    })
}
