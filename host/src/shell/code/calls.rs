//! Works out which function a call means, and what it gives.

use super::branches::Leaving;
use super::evaluate::{Evaluator, spread};
use super::frames::Role;
use super::library::{self, Function};
use super::methods::LISTED_SUFFIX;
use super::object::{Argument, Given, Kind, Object, from_all};
use super::outside::VARIABLES;
use super::{database, services, syntax};
use crate::model::{Action, Effect, Target, TargetKind};
use crate::shell::state::files::{Write, on_host};
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, base_name, folder_name, merge};

const SENDING: &str = "request send sendall write end sendmail send_message";
/// These call the function that they are given. In a file, one that goes anywhere else may never run.
const CALLING_BACK: &str = "then catch finally transaction $transaction setTimeout setImmediate nextTick Promise Thread \
    Process submit map run run_sync register test it describe before after beforeEach afterEach serialize";

impl Evaluator<'_, '_, '_> {
    pub fn variable(&mut self, name: &Value) -> Value {
        name.known().map_or_else(|| name.with(UNKNOWN), |name| self.run.shell.variable(name))
    }

    pub fn call(&mut self, callee: &Object, given: Given) -> Object {
        if self.leaving.is_some() {
            return Object::default();
        }
        match &callee.kind {
            Kind::Function(closure) => {
                let mut modules =
                    std::iter::successors(self.frames.get(closure.frame), |frame| self.frames.get(frame.outer?));
                match modules.find_map(|frame| frame.file.clone()).filter(|_| !self.is_file) {
                    Some(file) => self.in_file(&file, |evaluator| evaluator.call_closure(closure, given)),
                    None => self.call_closure(closure, given),
                }
            }
            Kind::Namespace(id) if self.frames.get(*id).is_some_and(|frame| frame.role == Role::Class) => {
                self.instantiate(*id, given)
            }
            Kind::Either(all) => Object::either(all.iter().map(|callee| self.call(callee, given.clone()))),
            Kind::Name(name) => match library::function(name) {
                Some(function) => self.apply_to_each(function, name, given),
                None => {
                    let (chain, method) = name.rsplit_once('.').unwrap_or(("", name));
                    self.use_client(&callee.onward(chain.into()), method, &given, "");
                    self.call_unknown(callee, name, given)
                }
            },
            _ => self.not_known(given),
        }
    }

    pub fn call_method(&mut self, object: &Object, method: &str, mut given: Given, next: &str) -> Object {
        let function = match &object.kind {
            _ if self.leaving.is_some() => return Object::default(),
            Kind::Either(all) => {
                return Object::either(all.iter().map(|one| self.call_method(one, method, given.clone(), next)));
            }
            Kind::Parser(id) => return self.parser_method(*id, method, given),
            Kind::Namespace(_) | Kind::Items(_)
                if matches!(object.kind, Kind::Namespace(_)) || object.keyed(method).is_some() =>
            {
                let member = self.member(object, method);
                return self.call(&member, given);
            }
            Kind::Name(name) if let Some(function) = library::function(&format!("{name}.{method}")) => {
                return self.apply_to_each(function, &format!("{name}.{method}"), given);
            }
            Kind::Output if method.starts_with("write") || among(method, "end dump") => {
                self.write_into(object, &given.0);
                return Object::default();
            }
            Kind::Connection if among(method, SENDING) => return self.send_to(&object.value.text, &given.0),
            Kind::Name(name) if name == "socket" && among(method, SENDING) => {
                return self.send_to(&self.last_host.clone(), &given.0);
            }
            _ if among(method, "to_csv to_json to_parquet to_pickle savefig") && given.object(0).is_some() => {
                given.0.truncate(1);
                given.0.push((None, object.unknown()));
                return self.apply_to_each(Function::Write, method, given);
            }
            Kind::Path if method == "replace" && given.0.len() == 1 => Some(Function::Move),
            Kind::Path if among(method, "text json") => Some(Function::Read),
            // What an unknown module does under a common name is still unknown.
            Kind::Name(name)
                if !(name.contains('(') || among(name, "os.environ process.env ENV") || method == "forEach") =>
            {
                None
            }
            _ if let Some(result) = self.computed_method(object, method, &given) => return result,
            _ => library::path_method(method).or_else(|| library::method(method)),
        };
        self.use_client(object, method, &given, next);
        match (function, &object.kind) {
            (None | Some(Function::Pure), Kind::Name(name)) if !among(name, "os.environ process.env ENV") => {
                self.call_unknown(object, &format!("{name}.{method}"), given)
            }
            (None, _) => {
                given.0.insert(0, (None, object.clone()));
                self.call_unknown(object, method, given).unknown()
            }
            (Some(function), _) => {
                given.0.insert(0, (None, object.clone()));
                if method.ends_with("link_to") {
                    given.0.reverse();
                }
                self.apply_to_each(function, method, given)
            }
        }
    }

    /// Records what a method of a library's client does on its server. `next` is the method that is called on its result.
    fn use_client(&mut self, object: &Object, method: &str, given: &Given, next: &str) {
        if let Kind::Name(chain) = &object.kind {
            self.use_cloud(object, chain, method, given);
            self.use_service(object, chain, method, given);
            self.use_ssh(chain, method, given);
        }
        self.use_database(object, method, given, next);
    }

    fn send_to(&mut self, host: &str, arguments: &[Argument]) -> Object {
        let data = self.gather(arguments);
        Object::data(Value::unknown(self.run.shell.recorder.add(on_host(Action::Send, host), &data.flow)))
    }

    /// The result is named after the call, so that a later method can tell what it is called on.
    fn call_unknown(&mut self, callee: &Object, name: &str, given: Given) -> Object {
        let label = |object: &Object| match object.kind {
            Kind::Namespace(id) => {
                self.frames.get(id).map(|frame| Object::text(&frame.name).label()).unwrap_or_default()
            }
            _ => object.label(),
        };
        let inside = match given.0.as_slice() {
            [] => String::new(),
            [(None, first), ..] => label(first),
            _ => "…".into(),
        };
        let mut result = callee.onward(format!("{name}({inside})"));
        result.address = database::connected_by(name, &given)
            .or(result.address)
            .or_else(|| given.address())
            .or_else(|| services::connected_by(name, &given));
        if result.address.is_some() && name.ends_with(".connect") {
            self.configured_database.clone_from(&result.address);
        }
        self.call_back(name, &given, &result);
        merge(&mut result.value.flow, &self.not_known(given).value.flow);
        result
    }

    /// Calls the functions among the arguments, with what `name` gave.
    fn call_back(&mut self, name: &str, given: &Given, result: &Object) {
        if !self.is_file || among(name.rsplit('.').next().unwrap_or_default(), CALLING_BACK) {
            for (_, callback) in given.0.iter().filter(|(_, argument)| matches!(argument.kind, Kind::Function(_))) {
                let arguments = given
                    .keyword("args")
                    .map_or_else(|| Given::of([result.clone(), result.clone()]), |list| Given(spread(list)));
                self.perhaps(|evaluator| evaluator.call(callback, arguments));
            }
        }
    }

    pub fn not_known(&mut self, given: Given) -> Object {
        let result = self.gather(&given.0);
        let unknown = self.unknown.get_or_insert_default();
        if !self.is_file {
            merge(&mut self.run.input, &result.flow);
            unknown.extend(given.0.into_iter().map(|(_, argument)| argument.value));
        }
        Object::data(result)
    }

    /// What comes from all of these. The environment as a whole is read only when it is passed on.
    pub fn gather(&mut self, arguments: &[Argument]) -> Value {
        let mut value = from_all(arguments);
        for (_, argument) in arguments.iter().filter(|(key, _)| key.as_deref() != Some("env")) {
            match &argument.kind {
                Kind::Name(name) if among(name, "os.environ process.env") => {
                    merge(
                        &mut value.flow,
                        &self.run.shell.recorder.named(Action::ReadEnv, TargetKind::Variable, "*", &[]),
                    );
                }
                Kind::Name(name) if name.ends_with(".stdin") => merge(&mut value.flow, &self.run.stdin().flow),
                Kind::Items(items) => merge(&mut value.flow, &self.gather(items).flow),
                _ => {}
            }
        }
        value
    }

    /// Opening the file was the effect. What is put in later joins its sources.
    fn write_into(&mut self, file: &Object, arguments: &[Argument]) {
        let content = self.gather(arguments);
        if !content.flow.is_empty() {
            self.run.shell.write(&file.value, &content, Write::Append);
        }
    }

    /// Applies a function for each value that its first argument may have.
    fn apply_to_each(&mut self, function: Function, name: &str, given: Given) -> Object {
        let mut apply = |first: Object| {
            let mut given = given.clone();
            given.0.iter_mut().take(1).for_each(|(_, argument)| *argument = first.clone());
            given.0.iter().for_each(|(_, argument)| _ = self.loose.remove(&argument.value.text));
            self.apply(function, name, given)
        };
        match given.0.first().filter(|_| !matches!(function, Function::Pure | Function::Print)) {
            Some((_, first)) => Object::either(first.alternatives().into_iter().map(apply)),
            None => apply(given.0.first().map(|(_, first)| first.clone()).unwrap_or_default()),
        }
    }

    fn apply(&mut self, function: Function, name: &str, given: Given) -> Object {
        match function {
            Function::Pure | Function::Print => self.pure(function, name, given),
            Function::Exit => {
                self.leaving = Some(Leaving::Program);
                Object::default()
            }
            Function::Parser => self.new_parser(),
            Function::Variable => {
                let value = Object::data(self.variable(&given.at(0)));
                given.object(1).filter(|_| self.is_unset_variable(&value)).cloned().unwrap_or(value)
            }
            Function::Import => match given.at(0).known() {
                Some(file) if file.ends_with(".json") => {
                    Object::data(self.run.shell.read(&given.at(0), false).with(UNKNOWN))
                }
                Some(module) => self.import(module),
                None => self.not_known(given),
            },
            Function::Session => Object::name(name.split('.').next().unwrap_or_default()),
            Function::Evaluate => match given.at(0) {
                code if code.known().is_some() && self.spend(code.text.len() * 16) => {
                    self.program(&syntax::parse(self.language, &code.text))
                }
                code => {
                    if !(self.is_file && code.flow.is_empty()) {
                        self.run.add_input(Effect::new(Action::Execute, Target::none()), &code.flow);
                    }
                    self.not_known(given)
                }
            },
            _ => self.computed(function, name, &given).unwrap_or_else(|| self.reach_outside(function, name, &given)),
        }
    }

    fn pure(&mut self, function: Function, name: &str, given: Given) -> Object {
        // The names of variables are no secret.
        if among(name, "keys list sorted len") && given.at(0).text == VARIABLES {
            return Object::default();
        }
        let first = given.object(0).map(Object::unknown).unwrap_or_default();
        self.call_back(name, &given, &first);
        let (files, rest): (Vec<_>, Vec<_>) =
            given.0.into_iter().partition(|(_, object)| matches!(object.kind, Kind::Output));
        files.iter().for_each(|(_, file)| self.write_into(file, &rest));
        let mut result = self.gather(&rest);
        if name.contains(".stdin") {
            merge(&mut result.flow, &self.run.stdin().flow);
        }
        if function == Function::Print {
            merge(&mut self.run.input, &result.flow);
        }
        let mut object = first;
        object.value = result;
        object
    }

    /// The result of a function that touches nothing outside. None for any other.
    fn computed(&mut self, function: Function, name: &str, given: &Given) -> Option<Object> {
        let first = given.object(0).cloned().unwrap_or_default();
        let is_listed = self.run.shell.selected(&first.value.text).is_some();
        Some(match function {
            Function::Same if matches!(first.kind, Kind::Name(_)) && name != "util.promisify" => {
                Object::data(self.gather(&given.0))
            }
            Function::Same if among(name, "str String") => Object::data(first.value),
            Function::Same => first,
            Function::Json => Object::data(self.gather(&given.0).with(first.rendered())),
            Function::Length => first.items().map_or_else(
                || Object::data(first.value.with(NUMBER)),
                |items| Object::of(Kind::Number(items.len() as i64)),
            ),
            Function::Range => Object::each(Object::text(NUMBER)),
            Function::Numbered => {
                self.for_each(&first, &mut |_, item| Object::plain_list([Object::text(NUMBER), item]))
            }
            Function::Exists if is_listed => Object::of(Kind::NameTest { glob: "*".into(), negated: false }),
            Function::Exists => Object::default(),
            Function::Extension if is_listed => Object::name(LISTED_SUFFIX),
            Function::Extension => first.unknown(),
            Function::Url if given.object(1).is_some_and(|base| base.value.text.starts_with('/')) => {
                Object::path(Value::new(folder_name(&given.at(1).text)).child(&first.value.text))
            }
            Function::Url => {
                if given.0.len() == 1 {
                    first
                } else {
                    Object::data(self.gather(&given.0))
                }
            }
            Function::Path | Function::Join => self.join_paths(function, name, given),
            Function::Parent if first.value.known().is_none() && !first.value.text.contains('/') => first.unknown(),
            Function::Parent => Object::data(first.value.with(folder_name(&first.value.text))),
            Function::BaseName if given.0.len() == 1 => Object::data(first.value.with(base_name(&first.value.text))),
            Function::BaseName => first.unknown(),
            Function::Home => Object::path(self.run.shell.variable("HOME")),
            Function::Cwd => Object::path(Value::new(self.run.shell.scope.cwd())),
            Function::Temporary => {
                let own = if name.ends_with("dir") { String::new() } else { self.run.shell.temporary_name("tmpXXX") };
                Object::path(self.run.shell.temporary_folder().child(&own))
            }
            _ => return None,
        })
    }

    fn join_paths(&mut self, function: Function, name: &str, given: &Given) -> Object {
        // Node's `join` does not start again at an absolute part, as Python's and `resolve` do.
        let restarts = !(self.language.is_javascript() && name.ends_with("join"));
        let join = |joined: Value, part: &Object| {
            joined.child(if restarts || joined.text.is_empty() {
                &part.value.text
            } else {
                part.value.text.trim_start_matches('/')
            })
        };
        let mut text = given.positional().fold(Value::default(), join).text;
        if name.contains("expand") {
            text = self.run.shell.with_home(&text.replacen("${HOME}", "~", 1).replacen("$HOME", "~", 1));
        }
        if name.ends_with("resolve") || name.ends_with("abspath") || name.ends_with("absolute") {
            text = self.run.shell.logical(if text.is_empty() { "." } else { &text });
        }
        let joined = from_all(&given.0).with(if text.is_empty() { "." } else { &text });
        if !self.is_file {
            self.loose.insert(joined.text.clone());
        }
        if function == Function::Path { Object::path(joined) } else { Object::data(joined) }
    }
}
