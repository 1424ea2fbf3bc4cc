//! One run of a known program: its arguments, and the effects that many programs share.

use std::rc::Rc;

use super::args::Args;
use crate::call::{Action, Effect, Node, TargetKind};
use crate::shell::files::{Write, with_data};
use crate::shell::mention::{carried, url_effect};
use crate::shell::place::Last;
use crate::shell::scope::{CWD, Variable};
use crate::shell::value::{Flow, UNKNOWN, Value, merge};
use crate::shell::walk::Outcome;
use crate::shell::{Shell, record};

pub struct Run<'r, 'a> {
    pub shell: &'r mut Shell<'a>,
    /// The program's name in the table.
    pub name: &'r str,
    /// The innermost subcommand, or the empty text.
    pub verb: String,
    /// The words after the name, as they were given.
    pub words: &'r [Value],
    pub args: Args,
    /// Everything that has gone into the program so far.
    pub input: Flow,
    /// What it prints, if more is known than that it draws on its input.
    pub output: Option<Value>,
    pub outcome: Outcome,
    pub(super) index: u32,
    /// The working folder to go back to.
    pub(super) outer_folder: Option<Rc<Variable>>,
}

impl<'a> Run<'_, 'a> {
    pub fn has(&self, options: &str) -> bool {
        self.args.has(options)
    }

    pub fn print(&mut self, text: impl Into<String>) {
        self.output = Some(Value { text: text.into(), flow: self.input.clone() });
    }

    /// Unknown text that draws on the input.
    pub fn product(&self) -> Value {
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
        self.shell.write(path, &self.product(), how);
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
                place.attributes.extend(globs.split_terminator(' ').map(|glob| ("matching".into(), glob.into())));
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
    pub fn fill(&mut self, folder: &Value) {
        self.write(&folder.child(UNKNOWN), Write::Replace);
    }

    /// Records an effect whose result goes into the program.
    pub fn gain(&mut self, effect: Effect, sources: &[u32]) -> Flow {
        let flow = self.shell.record.add(effect, sources);
        merge(&mut self.input, &flow);
        flow
    }

    pub fn add(&mut self, effect: Effect) {
        self.shell.record.add(effect, &[]);
    }

    pub fn fetch(&mut self, url: &Value) -> Flow {
        self.gain(url_effect(Action::Fetch, &url.text), carried(url))
    }

    pub fn package(&mut self, name: &Value) {
        if name.text.contains("://") {
            self.fetch(&name.with(name.text.trim_start_matches("git+")));
        } else if !name.text.starts_with(['.', '/']) {
            self.gain(record::named(Action::Fetch, TargetKind::Package, &name.text), &name.flow);
        }
    }

    pub fn credential(&mut self, path: &Value) {
        let path = self.shell.with_home(&path.text);
        if let Some(place) = self.shell.place(&path, Last::Followed) {
            self.add(place.effect(Action::UseCredential, false));
        }
    }

    pub fn read_environment(&mut self, name: &str) {
        self.gain(record::named(Action::ReadEnv, TargetKind::Variable, name), &[]);
    }

    pub fn query(&mut self, service: &str) {
        let sources = std::mem::take(&mut self.input);
        self.gain(record::named(Action::Fetch, TargetKind::Service, service), &sources);
    }

    /// Sends the input, of which `text` is spelled out. What is printed is the reply.
    pub fn send(&mut self, effect: Effect, text: &str) {
        let sources = std::mem::take(&mut self.input);
        self.gain(with_data(effect, text), &sources);
    }

    /// Sends the arguments and the input to a service.
    pub fn post(&mut self, service: &str) {
        let values = self.args.options.iter().filter_map(|flag| flag.value.as_ref());
        let text = Value::join(self.args.operands.iter().chain(values).chain(&self.shell.stdin), "\n").text;
        self.send(record::named(Action::Send, TargetKind::Service, service), &text);
    }

    /// Destroys a resource, which goes by the command's own words if it has no name.
    pub fn destroy(&mut self, kind: &str, name: &str) {
        let title = format!("{} {}", self.name, self.verb);
        let name = if name.is_empty() { title.trim_end() } else { name };
        self.add(record::named(Action::Delete, TargetKind::Resource, name).with("type", kind));
    }

    pub fn unknown(&mut self) {
        let title = format!("{} {}", self.name, self.verb);
        let flow = self.shell.opaque("program", &format!("what `{}` does is not known", title.trim_end()), self.words);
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
        if let Some(command) = self.shell.record.commands.get_mut(self.index as usize) {
            command.cwd = crate::shell::value::shown(&folder);
        }
        self.shell.scope.set(CWD, Value::new(folder));
    }

    /// Walks what the program runs, in the shell's own process.
    pub fn within(&mut self, walk: impl FnOnce(&mut Shell<'a>) -> Outcome) -> Outcome {
        let current = self.shell.record.current;
        self.shell.control.wrappers.push(self.name.to_owned());
        let outcome = self.shell.nested(walk);
        self.shell.control.wrappers.pop();
        self.shell.record.current = current;
        merge(&mut self.input, &outcome.output.flow);
        outcome
    }

    /// Walks something that the program starts on the side. Its success is not the program's.
    pub fn start(&mut self, walk: impl FnOnce(&mut Shell<'a>) -> Outcome) -> Outcome {
        self.within(|shell| shell.process(walk))
    }

    /// Has a new shell run `script` on the side.
    pub fn start_script(&mut self, script: &Value) -> Outcome {
        self.start(|shell| shell.child_shell(script, &[]))
    }

    /// The program ends as what it ran did.
    pub fn end_as(&mut self, mut outcome: Outcome) {
        self.output = Some(std::mem::take(&mut outcome.output));
        outcome.succeeded.append(&mut self.outcome.succeeded);
        self.outcome = outcome;
    }

    /// Takes the program's own command off the record, so that what it wraps stands in its place.
    pub fn step_aside(&mut self) {
        if self.shell.record.commands.len() == self.index as usize + 1 {
            self.shell.record.commands.pop();
            self.outcome.succeeded.clear();
        }
    }

    /// Runs a command in the program's place.
    pub fn wrap(&mut self, argv: &[Value]) {
        if !argv.is_empty() {
            self.step_aside();
            let outcome = self.start(|shell| shell.run_with_variables(argv));
            self.end_as(outcome);
        }
    }

    /// Has a new shell run `script` in the program's place.
    pub fn wrap_script(&mut self, script: &Value) {
        let outcome = self.start_script(script);
        self.end_as(outcome);
    }
}
