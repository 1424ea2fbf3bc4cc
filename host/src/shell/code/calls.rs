//! Works out which function a call in inline code means, and what it gives.

use super::evaluate::Evaluator;
use super::library::{self, Function};
use super::object::{Argument, Given, Kind, Object, from_all};
use crate::call::{Action, Effect, Target};
use crate::shell::files::{Write, on_host};
use crate::shell::limits::MATCHES;
use crate::shell::programs::run_sql;
use crate::shell::value::{UNKNOWN, Value, among, folder_name, merge};

const SENDING: &str = "request send sendall write end sendmail send_message";

impl Evaluator<'_, '_, '_> {
    pub fn variable(&mut self, name: &Value) -> Value {
        self.run.shell.variable(name.known().unwrap_or("_"))
    }

    pub fn member(&mut self, object: Object, member: &str) -> Object {
        match object.kind {
            Kind::Name(name) if name == "process.env" => Object::data(self.variable(&Value::new(member))),
            Kind::Name(name) => Object::name(format!("{name}.{member}")),
            Kind::Path if member == "parent" => {
                Object { value: object.value.with(folder_name(&object.value.text)), ..object }
            }
            Kind::Path if member == "path" => object,
            _ => Object::data(object.value.with(UNKNOWN)),
        }
    }

    pub fn call(&mut self, callee: &Object, arguments: Vec<Argument>) -> Object {
        let function = if let Kind::Name(name) = &callee.kind {
            library::function(name).map(|function| (name.as_str(), function))
        } else {
            None
        };
        match function {
            Some((name, function)) => self.apply(function, name, arguments),
            None => self.not_known(arguments),
        }
    }

    pub fn call_method(&mut self, object: Object, method: &str, mut arguments: Vec<Argument>) -> Object {
        if let Kind::Name(name) = &object.kind
            && let Some(function) = library::function(&format!("{name}.{method}"))
        {
            return self.apply(function, &format!("{name}.{method}"), arguments);
        }
        let function = match &object.kind {
            Kind::Output if method.starts_with("write") || among(method, "end dump") => {
                self.write_into(&object, &arguments);
                return Object::default();
            }
            Kind::Connection if among(method, SENDING) => {
                return self.send_to(&object.value.text, &arguments);
            }
            Kind::Name(name) if name == "socket" && among(method, SENDING) => {
                return self.send_to(&self.last_host.clone(), &arguments);
            }
            Kind::Path if among(method, "with_name with_suffix") => {
                let (path, new) = (&object.value.text, arguments.first().map_or(UNKNOWN, |(_, new)| &new.value.text));
                let stem = path.rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem);
                let renamed =
                    if method == "with_name" { format!("{}/{new}", folder_name(path)) } else { format!("{stem}{new}") };
                return Object { kind: Kind::Path, value: object.value.with(renamed) };
            }
            Kind::Data if method == "split" && arguments.is_empty() && object.value.known().is_some() => {
                return Object::list(
                    object
                        .value
                        .text
                        .split_whitespace()
                        .take(MATCHES)
                        .map(|word| (None, Object::data(Value::new(word))))
                        .collect(),
                );
            }
            _ if among(method, "to_csv to_json to_parquet to_pickle savefig") && !arguments.is_empty() => {
                arguments.truncate(1);
                arguments.push((None, Object::data(object.value.with(UNKNOWN))));
                return self.apply(Function::Write, method, arguments);
            }
            Kind::Path if method == "replace" => Some(Function::Move),
            Kind::Path if among(method, "text json") => Some(Function::Read),
            // What an unknown module does under a common name is still unknown.
            Kind::Name(name)
                if !among(name, "os.environ process.env sys.argv process.argv") && self.is_module(name) =>
            {
                None
            }
            _ => library::path_method(method).or_else(|| library::method(method)),
        };
        arguments.insert(0, (None, object));
        if method.ends_with("link_to") {
            arguments.reverse();
        }
        match function {
            Some(function) => self.apply(function, method, arguments),
            None => self.not_known(arguments),
        }
    }

    fn send_to(&mut self, host: &str, arguments: &[Argument]) -> Object {
        let data = self.gather(arguments);
        Object::data(Value::unknown(self.run.shell.record.add(on_host(Action::Send, host), &data.flow)))
    }

    fn is_module(&self, name: &str) -> bool {
        let top = name.split('.').next().unwrap_or_default();
        self.variables.values().take(MATCHES).any(|known| matches!(&known.kind, Kind::Name(module) if module == top))
    }

    fn not_known(&mut self, arguments: Vec<Argument>) -> Object {
        let result = self.gather(&arguments);
        merge(&mut self.run.input, &result.flow);
        self.unknown.get_or_insert_default().extend(arguments.into_iter().map(|(_, argument)| argument.value));
        Object::data(result)
    }

    /// What comes from all of these. The environment as a whole is read only when it is passed on.
    pub fn gather(&mut self, arguments: &[Argument]) -> Value {
        let mut value = from_all(arguments);
        for (_, argument) in arguments.iter().filter(|(key, _)| key.as_deref() != Some("env")) {
            match &argument.kind {
                Kind::Name(name) if among(name, "os.environ process.env") => {
                    let read =
                        self.run.shell.record.named(Action::ReadEnv, crate::call::TargetKind::Variable, "*", &[]);
                    merge(&mut value.flow, &read);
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

    fn apply(&mut self, function: Function, name: &str, arguments: Vec<Argument>) -> Object {
        arguments.iter().for_each(|(_, argument)| _ = self.loose.remove(&argument.value.text));
        let given = Given(arguments);
        let path = |value| Object { kind: Kind::Path, value };
        match function {
            Function::Pure | Function::Print => {
                let (files, rest): (Vec<_>, Vec<_>) =
                    given.0.into_iter().partition(|(_, object)| matches!(object.kind, Kind::Output));
                files.iter().for_each(|(_, file)| self.write_into(file, &rest));
                let mut result = self.gather(&rest);
                merge(
                    &mut result.flow,
                    if name.contains(".stdin") {
                        self.run.shell.stdin.as_ref().map_or(&[], |input| &input.flow)
                    } else {
                        &[]
                    },
                );
                if function == Function::Print {
                    merge(&mut self.run.input, &result.flow);
                }
                Object::data(result)
            }
            Function::Same => match given.object(0).cloned().unwrap_or_default() {
                Object { kind: Kind::Name(_), .. } => Object::data(self.gather(&given.0)),
                same => same,
            },
            Function::Path | Function::Join => {
                let parts = given.0.iter().map(|(_, part)| &part.value);
                let mut joined = parts.fold(Value::default(), |joined, part| joined.child(&part.text));
                if name.contains("expand") {
                    joined.text =
                        self.run.shell.with_home(&joined.text.replacen("${HOME}", "~", 1).replacen("$HOME", "~", 1));
                }
                let joined = from_all(&given.0).with(if joined.text.is_empty() { "." } else { &joined.text });
                self.loose.insert(joined.text.clone());
                if function == Function::Path { path(joined) } else { Object::data(joined) }
            }
            Function::Parent => Object::data(given.at(0).with(folder_name(&given.at(0).text))),
            Function::Home => path(self.run.shell.variable("HOME")),
            Function::Cwd => path(Value::new(self.run.shell.scope.cwd())),
            Function::Temporary => {
                let own = if name.ends_with("dir") { String::new() } else { self.run.shell.temporary_name("tmpXXX") };
                path(self.run.shell.variable("TMPDIR").child(&own))
            }
            Function::Variable => Object::data(self.variable(&given.at(0))),
            Function::Import => match given.at(0).known() {
                Some(file) if file.ends_with(".json") => {
                    Object::data(self.run.shell.read(&given.at(0), false).with(UNKNOWN))
                }
                Some(file) if file.starts_with(['.', '/']) => self.not_known(given.0),
                module => Object::name(module.or(name.split('.').next()).unwrap_or_default().into()),
            },
            Function::Evaluate => match given.at(0) {
                code if code.known().is_some() => self.text(&code.text),
                code => {
                    self.run.gain(Effect::new(Action::Execute, Target::none()), &code.flow);
                    self.not_known(given.0)
                }
            },
            Function::List => self.list(name, &given),
            Function::Open => self.open(&given),
            Function::Read
                if name.contains("fs")
                    && matches!(given.object(0), Some(Object { kind: Kind::Name(number), .. }) if number == "0") =>
            {
                Object::data(self.run.stdin().with(UNKNOWN))
            }
            Function::Read => {
                let contents: Vec<_> = given.each(0).iter().map(|path| self.run.shell.read(path, false)).collect();
                Object::data(Value::join(&contents, "").with(UNKNOWN))
            }
            Function::Shell | Function::Spawn => self.run_command(function, &given),
            Function::Fetch | Function::Send | Function::Download => self.request(function, name, &given),
            Function::Connect => {
                let host = given.each(0).into_iter().next().unwrap_or_default();
                self.run.gain(on_host(Action::Fetch, &host.text), &host.flow);
                self.loose.remove(&host.text);
                self.last_host.clone_from(&host.text);
                Object { kind: Kind::Connection, value: host }
            }
            Function::Sql => {
                run_sql(self.run, &given.at(1).text);
                self.not_known(given.0)
            }
            _ => {
                given.each(0).iter().for_each(|path| self.change(function, name, path, &given));
                if name.contains("Stream") {
                    Object { kind: Kind::Output, value: given.at(0) }
                } else {
                    Object::default()
                }
            }
        }
    }
}
