//! Records what a call in inline code does.

use super::Language;
use super::evaluate::{Argument, Evaluator, Kind, Object, from_all};
use super::library::{self, Function};
use crate::call::{Action, Node};
use crate::shell::files::{Transfer, Write, on_host};
use crate::shell::programs::{Request, run_sql};
use crate::shell::scope::CWD;
use crate::shell::selection::Selection;
use crate::shell::value::{UNKNOWN, Value, among, base_name, folder_name, merge};

/// A call's arguments.
struct Given(Vec<Argument>);

impl Given {
    fn object(&self, position: usize) -> Option<&Object> {
        self.0.iter().filter(|(key, _)| key.is_none()).nth(position).map(|(_, object)| object)
    }

    fn at(&self, position: usize) -> Value {
        let found = self.object(position).or_else(|| self.keyword("path file url src").filter(|_| position == 0));
        found.map_or_else(|| Value::unknown(Vec::new()), |object| object.value.clone())
    }

    /// The items of a list, or else the one value.
    fn each(&self, position: usize) -> Vec<Value> {
        match self.object(position).map(|object| &object.kind) {
            Some(Kind::Items(items)) => items.iter().map(|(_, item)| item.value.clone()).collect(),
            _ => vec![self.at(position)],
        }
    }

    /// A keyword argument, or a member of an object of options.
    fn keyword(&self, names: &str) -> Option<&Object> {
        let options = self.0.iter().filter_map(|(key, object)| if let (None, Kind::Items(items)) = (key, &object.kind) { Some(items) } else { None });
        let mut all = self.0.iter().chain(options.flatten());
        all.find(|(key, _)| key.as_ref().is_some_and(|key| among(key, names))).map(|(_, object)| object)
    }
}

impl Evaluator<'_, '_, '_> {
    pub fn variable(&mut self, name: &Value) -> Value {
        self.run.shell.variable(name.known().unwrap_or("_"))
    }

    pub fn member(&mut self, object: Object, member: &str) -> Object {
        match object.kind {
            Kind::Name(name) if name == "process.env" => Object::data(self.variable(&Value::new(member))),
            Kind::Name(name) => Object::name(format!("{name}.{member}")),
            Kind::Path if member == "parent" => Object { value: object.value.with(folder_name(&object.value.text)), ..object },
            Kind::Path if member == "path" => object,
            _ => Object::data(object.value.with(UNKNOWN)),
        }
    }

    pub fn call(&mut self, callee: &Object, arguments: Vec<Argument>) -> Object {
        let function = if let Kind::Name(name) = &callee.kind { library::function(name).map(|function| (name.as_str(), function)) } else { None };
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
            Kind::Connection if among(method, "request send sendall write sendmail send_message") => {
                let data = from_all(&arguments);
                return Object::data(Value::unknown(self.run.shell.record.add(on_host(Action::Send, &object.value.text), &data.flow)));
            }
            Kind::Path if method == "replace" => Some(Function::Move),
            Kind::Path if among(method, "text json") => Some(Function::Read),
            // What an unknown module does under a common name is still unknown.
            Kind::Name(name) if !among(name, "os.environ process.env sys.argv process.argv") && self.is_module(name) => None,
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

    fn is_module(&self, name: &str) -> bool {
        let top = name.split('.').next().unwrap_or_default();
        self.variables.values().take(crate::shell::limits::MATCHES).any(|known| matches!(&known.kind, Kind::Name(module) if module == top))
    }

    fn not_known(&mut self, arguments: Vec<Argument>) -> Object {
        let result = self.gather(&arguments);
        merge(&mut self.run.input, &result.flow);
        self.unknown.get_or_insert_default().extend(arguments.into_iter().map(|(_, argument)| argument.value));
        Object::data(result)
    }

    /// What comes from all of these. The environment as a whole is read only when it is passed on.
    fn gather(&mut self, arguments: &[Argument]) -> Value {
        let mut value = from_all(arguments);
        for (_, argument) in arguments.iter().filter(|(key, _)| key.as_deref() != Some("env")) {
            match &argument.kind {
                Kind::Name(name) if among(name, "os.environ process.env") => {
                    let read = self.run.shell.record.named(Action::ReadEnv, crate::call::TargetKind::Variable, "*", &[]);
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
                let (files, rest): (Vec<_>, Vec<_>) = given.0.into_iter().partition(|(_, object)| matches!(object.kind, Kind::Output));
                files.iter().for_each(|(_, file)| self.write_into(file, &rest));
                let mut result = self.gather(&rest);
                merge(&mut result.flow, if name.contains(".stdin") { self.run.shell.stdin.as_ref().map_or(&[], |input| &input.flow) } else { &[] });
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
                if name.ends_with("expanduser") || name.ends_with("expand_path") {
                    joined.text = self.run.shell.with_home(&joined.text);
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
                Some(file) if file.ends_with(".json") => Object::data(self.run.shell.read(&given.at(0), false).with(UNKNOWN)),
                Some(file) if file.starts_with(['.', '/']) => self.not_known(given.0),
                module => Object::name(module.or(name.split('.').next()).unwrap_or_default().into()),
            },
            Function::List => self.list(name, &given),
            Function::Open => self.open(&given),
            Function::Read if name.contains("fs") && matches!(given.object(0), Some(Object { kind: Kind::Name(number), .. }) if number == "0") => {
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
                self.unknown.get_or_insert_default();
                Object { kind: Kind::Connection, value: host }
            }
            Function::Sql => {
                run_sql(self.run, &given.at(1).text);
                self.not_known(given.0)
            }
            _ => {
                given.each(0).iter().for_each(|path| self.change(function, name, path, &given));
                if name.contains("Stream") { Object { kind: Kind::Output, value: given.at(0) } } else { Object::default() }
            }
        }
    }

    fn change(&mut self, function: Function, name: &str, path: &Value, given: &Given) {
        self.loose.remove(&path.text);
        let (second, recursive) = (given.at(1), given.keyword("recursive").is_some());
        let content = self.gather(given.0.get(1..).unwrap_or_default()).with(&second.text);
        let shell = &mut *self.run.shell;
        let into_folder = name.starts_with("shutil") && function != Function::CopyTree && shell.is_folder(&second);
        let destination = if into_folder { shell.landing(path, &second) } else { second };
        match function {
            Function::Write => shell.write(path, &content, Write::Replace),
            Function::Append => shell.write(path, &content, Write::Append),
            Function::Make => shell.make(path, if name == "touch" { &Node::File } else { &Node::Folder }),
            Function::Delete | Function::Purge => shell.delete(path, recursive || function == Function::Purge || name.starts_with("fs-extra")),
            Function::Chmod => shell.change(Action::Chmod, path, false, &[]),
            Function::Copy | Function::CopyTree => shell.transfer(path, &destination, Transfer::Copy { recursive: recursive || function == Function::CopyTree }),
            Function::Move => shell.transfer(path, &destination, Transfer::Move),
            Function::Symlink => shell.transfer(path, &destination, Transfer::Symlink),
            _ => shell.scope.set(CWD, Value::new(shell.logical(&path.text))),
        }
    }

    fn open(&mut self, given: &Given) -> Object {
        let mode = given.object(1).or(given.keyword("mode")).map_or("r", |mode| &mode.value.text);
        let mut content = Value::unknown(Vec::new());
        let writes = mode.contains(['w', 'a', 'x', '+', '>']);
        for path in given.each(0) {
            self.loose.remove(&path.text);
            match writes {
                true if self.language == Language::Other && given.object(2).is_some() => self.run.write(&given.at(2), Write::Replace),
                true => self.run.shell.write(&path, &Value::unknown(Vec::new()), if mode.contains('a') { Write::Append } else { Write::Replace }),
                false => merge(&mut content.flow, &self.run.shell.read(&path, false).flow),
            }
        }
        if writes { Object { kind: Kind::Output, value: given.at(0) } } else { Object::data(content) }
    }

    fn list(&mut self, name: &str, given: &Given) -> Object {
        let (folder, glob) = match name {
            "glob" | "rglob" => (given.at(0), given.at(1).text),
            _ if name.contains("glob") => (Value::default(), given.at(0).text),
            "iterdir" | "os.scandir" | "os.walk" => (given.at(0), "*".into()),
            // These give names without their folder.
            _ => return Object::data(Value::new(self.run.shell.select("", Selection::default()))),
        };
        let whole = folder.child(&glob);
        let fixed: String = whole.text.split_inclusive('/').take_while(|part| !part.contains(['*', '?'])).collect();
        let names = vec![base_name(&glob).to_owned()];
        let found = if glob.contains(['*', '?']) || name == "rglob" {
            self.run.shell.select(if name == "rglob" { &folder.text } else { &fixed }, Selection { names, ..Selection::default() })
        } else {
            whole.text
        };
        Object { kind: Kind::Path, value: Value::new(found) }
    }

    fn run_command(&mut self, function: Function, given: &Given) -> Object {
        let is_list = |position| matches!(given.object(position), Some(Object { kind: Kind::Items(items), .. }) if items.iter().all(|(key, _)| key.is_none()));
        let mut argv = given.each(0);
        if function == Function::Spawn && !is_list(0) && is_list(1) {
            argv.extend(given.each(1));
        }
        argv.iter().for_each(|word| _ = self.loose.remove(&word.text));
        let folder = given.keyword("cwd").map(|folder| self.run.shell.logical(&folder.value.text));
        let stdin = std::mem::replace(&mut self.run.shell.stdin, given.keyword("input stdin").map(|input| input.value.clone()));
        let outcome = self.run.start(|shell| {
            folder.into_iter().for_each(|folder| shell.scope.set(CWD, Value::new(folder)));
            match argv.as_slice() {
                [script] => shell.child_shell(script, &[]),
                argv => shell.run(argv),
            }
        });
        self.run.shell.stdin = stdin;
        Object::data(outcome.output.with(UNKNOWN))
    }

    fn request(&mut self, function: Function, name: &str, given: &Given) -> Object {
        // `urlopen` is given a request that is already on record, and `requests.request` its method first.
        if matches!(given.object(0), Some(Object { kind: Kind::Connection, .. })) {
            return Object::data(given.at(0).with(UNKNOWN));
        }
        let first = usize::from(among(name, "requests.request httpx.request"));
        let mut request = Request { sends: function == Function::Send, ..Request::default() };
        request.method((first == 1).then(|| given.at(0)).or(given.keyword("method").map(|method| method.value.clone())));
        let positional = given.object(first + 1).filter(|_| function == Function::Send || name.starts_with("urllib") && function == Function::Fetch);
        for body in ["data body", "json", "files content"].into_iter().filter_map(|names| given.keyword(names)).chain(positional) {
            request.body(self.gather(&[(None, body.clone())]).with(&body.value.text));
        }
        request.data.extend(given.keyword("params").map(|query| query.value.clone()));
        request.credentials.extend(given.keyword("auth").map(|login| login.value.clone()));
        if let Some(Object { kind: Kind::Items(headers), .. }) = given.keyword("headers") {
            headers.iter().for_each(|(name, header)| request.header(header.value.with(format!("{}: {}", name.as_deref().unwrap_or_default(), header.value.text))));
        }
        let reply = request.make(self.run, &given.at(first));
        if function == Function::Download {
            self.run.shell.write(&given.at(1), &reply, Write::Replace);
        }
        if name.ends_with(".Request") || (name.starts_with("http") && name.ends_with(".request")) {
            let host = crate::shell::mention::url_effect(Action::Send, &given.at(0).text).target.host;
            return Object { kind: Kind::Connection, value: reply.with(host.as_deref().unwrap_or(UNKNOWN)) };
        }
        Object::data(reply)
    }
}
