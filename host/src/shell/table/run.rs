//! One run of a known program: its arguments, and the effects that many programs share.

use std::rc::Rc;

use super::args::Args;
use crate::model::{Action, Effect, Node, TargetKind, attribute};
use crate::shell::resource::Location;
use crate::shell::state::files::{Write, with_data};
use crate::shell::state::mention::{carried, url_effect};
use crate::shell::state::place::Last;
use crate::shell::state::scope::{CWD, Variable};
use crate::shell::state::{Completion, Shell, recorder};
use crate::shell::value::{Flow, UNKNOWN, Value, among, merge};

/// How many commands may lie between a list and its use.
const PIPELINE: usize = 8;

pub struct Run<'r, 'a> {
    pub shell: &'r mut Shell<'a>,
    /// The program's name in the table.
    pub name: &'r str,
    /// The innermost subcommand, or the empty text.
    pub verb: String,
    /// The words after the name, as they were given.
    pub words: &'r [Value],
    pub args: Args,
    /// The options before each subcommand, and as its operands the subcommands.
    pub outer: Args,
    /// Everything that has gone into the program so far.
    pub input: Flow,
    /// What it prints, if more is known than that it depends on its input.
    pub output: Option<Value>,
    pub completion: Completion,
    pub(super) index: u32,
    /// The command at `index` is still the program's own, and nothing else needs it.
    pub(super) may_drop_command: bool,
    /// The working folder to go back to.
    pub(super) outer_folder: Option<Rc<Variable>>,
}

impl<'r, 'a> Run<'r, 'a> {
    pub(super) fn new(shell: &'r mut Shell<'a>, name: &'r str, argv: &'r [Value], index: u32) -> Self {
        let mut input = shell.stdin.as_ref().map(|input| input.flow.clone()).unwrap_or_default();
        argv.iter().for_each(|word| merge(&mut input, &word.flow));
        Self {
            shell,
            name,
            verb: String::new(),
            words: argv.get(1..).unwrap_or_default(),
            args: Args::default(),
            outer: Args::default(),
            input,
            output: None,
            completion: Completion { succeeded: vec![index], ..Completion::default() },
            index,
            may_drop_command: true,
            outer_folder: None,
        }
    }

    pub(super) fn finish(self) -> Completion {
        Completion { output: self.output.unwrap_or(Value::unknown(self.input)), ..self.completion }
    }

    pub fn has(&self, options: &str) -> bool {
        self.args.has(options)
    }

    /// The program with its innermost subcommand.
    pub fn title(&self) -> String {
        format!("{} {}", self.name, self.verb).trim_end().to_owned()
    }

    /// The command that has probably listed this one's unknown operands, with the patterns that narrowed the list.
    pub fn listed_by(&self) -> Option<(&[String], Vec<&str>)> {
        let mut patterns = Vec::new();
        for command in self.shell.recorder.commands.iter().take(self.index as usize).rev().take(PIPELINE) {
            let mut operands = command.argv.iter().skip(1).map(String::as_str);
            match command.program() {
                "grep" | "egrep" | "rg" if command.argv.iter().any(|word| word == "-v") => {}
                "grep" | "egrep" | "rg" => patterns.extend(operands.find(|word| !word.starts_with('-'))),
                "awk" => patterns.extend(operands.find_map(|script| script.split('/').nth(1))),
                "head" => patterns.push("head"),
                name if among(name, "xargs cut tr tail sort uniq sed read echo") => {}
                // An earlier user of the same list.
                _ if operands.any(|word| word.contains("${…}")) => {}
                _ => return Some((&command.argv, patterns)),
            }
        }
        None
    }

    pub fn print(&mut self, text: impl Into<String>) {
        self.output = Some(Value { text: text.into(), flow: self.input.clone() });
    }

    /// Unknown text that depends on the input.
    pub fn unknown_output(&self) -> Value {
        Value::unknown(self.input.clone())
    }

    pub fn stdin(&self) -> Value {
        self.shell.stdin.clone().unwrap_or_default()
    }

    pub fn read(&mut self, path: &Value, recursive: bool) -> Value {
        let content = self.shell.read(path, recursive);
        merge(&mut self.input, &content.flow);
        content
    }

    pub fn read_all(&mut self, paths: &[Value], recursive: bool) {
        paths.iter().for_each(|path| _ = self.read(path, recursive));
    }

    /// Writes what the program has made of its input.
    pub fn write(&mut self, path: &Value, how: Write) {
        self.shell.write(path, &self.unknown_output(), how);
    }

    /// Rewrites a file, or the files below a folder whose names match one of `globs`.
    pub fn edit(&mut self, path: &Value, globs: &str) {
        self.edit_by(path, globs, UNKNOWN);
    }

    /// Like [`Self::edit`], where `script` holds whatever text is put in.
    pub fn edit_by(&mut self, path: &Value, globs: &str, script: &str) {
        let mut content = self.shell.read(path, false).with(script);
        merge(&mut content.flow, &self.input);
        // Each file of a folder is made from itself alone, so nothing flows from one of them to another.
        let apart = Value { text: content.text.clone(), flow: self.input.clone() };
        for mut place in self.shell.places(&path.text, Last::Followed).into_iter().filter(|_| path.text != "-") {
            let no_extension = || !crate::shell::value::base_name(&path.text).trim_start_matches('.').contains('.');
            if place.node == Node::Folder || (place.node == Node::Unknown && !globs.is_empty() && no_extension()) {
                place.spread = true;
                place
                    .attributes
                    .extend(globs.split_terminator(' ').map(|glob| (attribute::MATCHING.into(), glob.into())));
            }
            self.shell.write_at(&place, if place.spread { &apart } else { &content }, Write::Edit);
        }
        self.replace_link(path);
    }

    /// Many programs put a new file in the place of a symlink, and do not write through it.
    pub fn replace_link(&mut self, path: &Value) {
        if let Some(place) =
            self.shell.place(&path.text, Last::Itself).filter(|place| matches!(place.node, Node::Link(_)))
        {
            self.add(place.effect(Action::Modify, false));
        }
    }

    /// Makes files with unknown names in a folder.
    pub fn create_in(&mut self, folder: &Value) {
        self.write(&folder.child(UNKNOWN), Write::Replace);
    }

    /// Records an effect whose result goes into the program.
    pub fn add_input(&mut self, effect: Effect, sources: &[u32]) -> Flow {
        let flow = self.shell.recorder.add(effect, sources);
        merge(&mut self.input, &flow);
        flow
    }

    pub fn add(&mut self, effect: Effect) {
        self.shell.recorder.add(effect, &[]);
    }

    pub fn fetch(&mut self, url: &Value) -> Flow {
        self.add_input(url_effect(Action::Fetch, &url.text), carried(url))
    }

    pub fn package(&mut self, name: &Value) {
        if name.text.contains("://") {
            self.fetch(&name.with(name.text.trim_start_matches("git+")));
        } else if !name.text.starts_with(['.', '/']) {
            self.add_input(recorder::named(Action::Fetch, TargetKind::Package, &name.text), &name.flow);
        }
    }

    pub fn credential(&mut self, path: &Value) {
        let path = self.shell.with_home(&path.text);
        if let Some(place) = self.shell.place(&path, Last::Followed) {
            self.add(place.effect(Action::UseCredential, false));
        }
    }

    pub fn read_environment(&mut self, name: &str) {
        self.add_input(recorder::named(Action::ReadEnv, TargetKind::Variable, name), &[]);
    }

    pub fn query(&mut self, service: &str) {
        let sources = std::mem::take(&mut self.input);
        self.add_input(recorder::named(Action::Fetch, TargetKind::Service, service), &sources);
    }

    /// Sends the input, of which `text` is spelled out. What is printed is the reply.
    pub fn send(&mut self, effect: Effect, text: &str) {
        let sources = std::mem::take(&mut self.input);
        self.add_input(with_data(effect, text), &sources);
    }

    /// Sends the arguments and the input to a service.
    pub fn post(&mut self, service: &str) {
        let values = self.args.options.iter().filter_map(|flag| flag.value.as_ref());
        let text = Value::join(self.args.operands.iter().chain(values).chain(&self.shell.stdin), "\n").text;
        self.send(recorder::named(Action::Send, TargetKind::Service, service), &text);
    }

    /// Destroys a resource of the machine or of a service. With no name, it goes by the command's own words.
    pub fn destroy(&mut self, kind: &str, name: &str) {
        let location = if among(kind, "volume account schedule") { self.here() } else { Location::elsewhere() };
        self.affect(Action::Delete, &location, kind, name);
    }

    pub fn unknown(&mut self) {
        let flow = self.shell.opaque("program", &format!("what `{}` does is not known", self.title()), self.words);
        merge(&mut self.input, &flow);
    }

    /// Records something opaque that mentions these words.
    pub fn opaque(&mut self, cause: &str, reason: &str, words: &[Value]) {
        let flow = self.shell.opaque(cause, reason, words);
        merge(&mut self.input, &flow);
    }

    /// Works in another folder until the program ends.
    pub fn enter(&mut self, folder: &Value) {
        if self.outer_folder.is_none() {
            self.outer_folder = self.shell.scope.variable(CWD);
        }
        let folder = self.shell.logical(&folder.text);
        if let Some(command) = self.shell.recorder.commands.get_mut(self.index as usize) {
            command.cwd = crate::shell::value::shown(&folder);
        }
        self.shell.scope.set(CWD, Value::new(folder));
    }

    /// Walks what the program runs, in the shell's own process.
    pub fn within(&mut self, walk: impl FnOnce(&mut Shell<'a>) -> Completion) -> Completion {
        let current = self.shell.recorder.current;
        self.shell.control.wrappers.push(self.name.to_owned());
        let completion = self.shell.nested(walk);
        self.shell.control.wrappers.pop();
        self.shell.recorder.current = current;
        merge(&mut self.input, &completion.output.flow);
        completion
    }

    /// Walks something that the program starts on the side. Its success is not the program's.
    pub fn start(&mut self, walk: impl FnOnce(&mut Shell<'a>) -> Completion) -> Completion {
        self.within(|shell| shell.process(walk))
    }

    /// Has a new shell run `script` on the side.
    pub fn start_script(&mut self, script: &Value) -> Completion {
        self.start(|shell| shell.child_shell(script, &[]))
    }

    /// The program ends as what it ran did.
    pub fn end_as(&mut self, mut completion: Completion) {
        self.output = Some(std::mem::take(&mut completion.output));
        completion.succeeded.append(&mut self.completion.succeeded);
        self.completion = completion;
    }

    /// Takes the program's own command off the record, so that what it wraps stands in its place.
    pub fn drop_own_command(&mut self) {
        if std::mem::take(&mut self.may_drop_command) && self.shell.recorder.commands.len() == self.index as usize + 1 {
            self.shell.recorder.commands.pop();
            self.completion.succeeded.clear();
        }
    }

    /// Runs a command in the program's place.
    pub fn wrap(&mut self, argv: &[Value]) {
        if !argv.is_empty() {
            self.drop_own_command();
            let completion = self.start(|shell| shell.run_with_variables(argv));
            self.end_as(completion);
        }
    }

    /// Has a new shell run `script` in the program's place.
    pub fn wrap_script(&mut self, script: &Value) {
        let completion = self.start_script(script);
        self.end_as(completion);
    }
}
