//! The calls of code that reach files, programs and the network.

use super::Language;
use super::evaluate::Evaluator;
use super::library::Function;
use super::object::{Given, Kind, Object};
use crate::model::{Action, Node};
use crate::shell::programs::Request;
use crate::shell::state::files::{Write, on_host};
use crate::shell::state::mention::url_effect;
use crate::shell::state::scope::CWD;
use crate::shell::state::selection::{Search, Selection, Test};
use crate::shell::state::transfer::Transfer;
use crate::shell::value::{HOLE, UNKNOWN, Value, among, base_name, merge};

/// Stands for the names and values of an env file, as a mapping.
pub const VARIABLES: &str = "\0${#variables}";

impl Evaluator<'_, '_, '_> {
    pub fn reach_outside(&mut self, function: Function, name: &str, given: &Given) -> Object {
        match function {
            Function::List => self.list(name, given),
            Function::Open => self.open(given),
            Function::Read if matches!(given.object(0).map(|file| &file.kind), Some(Kind::Number(0))) => {
                Object::data(self.run.stdin().with(UNKNOWN))
            }
            Function::ReadVariables => {
                let file = given.object(0).map_or_else(|| Value::new(".env"), |file| file.value.clone());
                Object::data(self.read(&file).with(VARIABLES))
            }
            Function::Read => {
                let contents: Vec<_> = given.each(0).iter().map(|path| self.read(path)).collect();
                Object::data(Value::join(&contents, "").with(UNKNOWN))
            }
            Function::Words => {
                self.run_command(function, &Given::of([Object::plain_list(given.positional().cloned())]))
            }
            Function::Shell | Function::Spawn => self.run_command(function, given),
            Function::Fetch | Function::Send | Function::Download => self.request(function, name, given),
            Function::Connect => {
                let host = given.each(0).into_iter().next().unwrap_or_default();
                if self.is_file && host.known().is_none() {
                    return Object::default();
                }
                self.run.add_input(on_host(Action::Fetch, &host.text), &host.flow);
                self.loose.remove(&host.text);
                self.last_host.clone_from(&host.text);
                Object::new(Kind::Connection, host)
            }
            _ => {
                given.each(0).iter().for_each(|path| self.change(function, name, path, given));
                if name.contains("Stream") { Object::new(Kind::Output, given.at(0)) } else { Object::default() }
            }
        }
    }

    fn read(&mut self, path: &Value) -> Value {
        let path = self.narrowed(path);
        self.run.shell.read(&path, false)
    }

    fn take_path(&mut self, path: &Value) {
        self.loose.remove(&path.text);
        self.vague |= path.text.starts_with(HOLE) && self.run.shell.selected(&path.text).is_none();
    }

    fn change(&mut self, function: Function, name: &str, path: &Value, given: &Given) {
        self.take_path(path);
        let path = &self.narrowed(path);
        let (second, recursive) = (given.at(1), given.is_on("recursive"));
        let content = self.gather(given.0.get(1..).unwrap_or_default()).with(&second.text);
        let shell = &mut *self.run.shell;
        let into_folder = name.starts_with("shutil") && function != Function::CopyTree && shell.is_folder(&second);
        let destination = if into_folder { shell.destination_in(path, &second) } else { second };
        match function {
            Function::Write => shell.write(path, &content, Write::Replace),
            Function::Append => shell.write(path, &content, Write::Append),
            Function::Make => shell.make(path, if name == "touch" { &Node::File } else { &Node::Folder }),
            Function::Delete | Function::DeleteTree => {
                shell.delete(path, recursive || function == Function::DeleteTree || name.starts_with("fs-extra"))
            }
            Function::Chmod => shell.change(Action::Chmod, path, false, &[]),
            Function::Copy | Function::CopyTree => shell.transfer(
                path,
                &destination,
                Transfer::Copy { recursive: recursive || function == Function::CopyTree },
            ),
            Function::Move => shell.transfer(path, &destination, Transfer::Move),
            Function::Symlink => shell.transfer(path, &destination, Transfer::Symlink),
            _ => shell.scope.set(CWD, Value::new(shell.logical(&path.text))),
        }
    }

    fn open(&mut self, given: &Given) -> Object {
        let mut mode = given.object(1).or(given.keyword("mode")).map_or("r", |mode| &mode.value.text).to_owned();
        let mut paths: Vec<_> = given.each(0).iter().map(|path| self.narrowed(path)).collect();
        // Perl's has a handle, then the mode, with the path joined to it or after it.
        if self.language == Language::Other && mode.starts_with(['<', '>', '+']) {
            let joined = mode.split_off(mode.len() - mode.trim_start_matches(['<', '>', '+']).len());
            paths = vec![if joined.is_empty() { given.at(2) } else { Value::new(joined.trim()) }];
        }
        let writes = mode.contains(['w', 'a', 'x', '+', '>']) && !mode.contains(HOLE) || given.is_on("inplace");
        let how = if mode.contains('a') || mode == ">>" { Write::Append } else { Write::Replace };
        let mut content = Value::unknown(Vec::new());
        for path in &paths {
            self.loose.remove(&path.text);
            if writes {
                self.take_path(path);
                self.run.shell.write(path, &Value::unknown(Vec::new()), how);
            } else {
                merge(&mut content.flow, &self.run.shell.read(path, false).flow);
            }
        }
        if writes { Object::new(Kind::Output, paths.pop().unwrap_or_default()) } else { Object::data(content) }
    }

    /// The files of a folder or of a glob. The disk is searched only if they are then changed.
    fn list(&mut self, name: &str, given: &Given) -> Object {
        let folder = given.object(0).map_or_else(|| Value::new("."), |folder| folder.value.clone());
        let glob = match name {
            "rglob" => folder.child("**").child(&given.at(1).text),
            "glob" if given.object(1).is_some() => folder.child(&given.at(1).text),
            _ if name.contains("glob") => folder,
            "iterdir" | "os.scandir" => folder.child("*"),
            "os.walk" => {
                let names = Object::each(Object::data(self.select("", "**/*", Some(false))));
                return Object::each(Object::plain_list([Object::path(folder), Object::default(), names]));
            }
            // These give names without their folder.
            _ => return Object::each(Object::data(self.select("", "*", None))),
        };
        let fixed = glob.text.split_inclusive('/').take_while(|part| !part.contains(['*', '?'])).map(str::len).sum();
        let (folder, rest) = glob.text.split_at(fixed);
        Object::each(Object::path(if rest.is_empty() { glob.clone() } else { self.select(folder, rest, None) }))
    }

    fn select(&mut self, folder: &str, glob: &str, is_folder: Option<bool>) -> Value {
        let (name, levels) = (base_name(glob), glob.matches('/').count() + 1);
        let tests =
            [Test::Name { pattern: name.into(), any_case: false }].into_iter().chain(is_folder.map(Test::IsFolder));
        let test = Test::All(tests.chain([Test::Chosen]).collect());
        let depths = if glob.contains("**") { 1..=usize::MAX } else { levels..=levels };
        let search = Some(Search { start: folder.into(), test, depths });
        Value::new(
            self.run.shell.select(folder, Selection { names: vec![name.into()], search, ..Selection::default() }),
        )
    }

    fn run_command(&mut self, function: Function, given: &Given) -> Object {
        let is_list = |position| match given.object(position) {
            Some(Object { kind: Kind::Items(items), .. }) => items.iter().all(|(key, _)| key.is_none()),
            _ => false,
        };
        let mut argv = given.each(0);
        if function == Function::Spawn && !is_list(0) && is_list(1) {
            argv.extend(given.each(1));
        }
        argv.iter().for_each(|word| _ = self.loose.remove(&word.text));
        if self.is_file && argv.first().is_none_or(|program| program.text.starts_with(HOLE)) {
            return Object::default();
        }
        let argv: Vec<_> = argv.iter().map(|word| self.narrowed(word)).collect();
        let folder = given.keyword("cwd").map(|folder| self.run.shell.logical(&folder.value.text));
        let stdin =
            std::mem::replace(&mut self.run.shell.stdin, given.keyword("input stdin").map(|input| input.value.clone()));
        let completion = self.run.start(|shell| {
            folder.into_iter().for_each(|folder| shell.scope.set(CWD, Value::new(folder)));
            match argv.as_slice() {
                [script] => shell.child_shell(script, &[]),
                argv => shell.run(argv),
            }
        });
        self.run.shell.stdin = stdin;
        Object::data(completion.output.with(UNKNOWN))
    }

    fn request(&mut self, function: Function, name: &str, given: &Given) -> Object {
        // `urlopen` is given a request that is already on record, and `requests.request` its method first.
        if matches!(given.object(0), Some(Object { kind: Kind::Connection, .. })) {
            return Object::data(given.at(0).with(UNKNOWN));
        }
        let first = usize::from(among(name, "requests.request httpx.request"));
        let url = given.keyword("hostname host url").map_or_else(|| given.at(first), |host| host.value.clone());
        let host = url_effect(Action::Send, &url.text).target.host;
        // A path alone belongs to a client whose base is not known.
        if self.is_file && (host.is_none() || url.text.starts_with('/')) {
            return Object::default();
        }
        let mut request = Request::default();
        let named = name.rsplit('.').next().filter(|_| function == Function::Send).map(Value::new);
        request.method(
            (first == 1).then(|| given.at(0)).or(named).or(given.keyword("method").map(|method| method.value.clone())),
        );
        let positional = given
            .object(first + 1)
            .filter(|_| function == Function::Send || name.starts_with("urllib") && function == Function::Fetch)
            .filter(|_| name != "axios.delete");
        let named = ["data body", "json", "files content"].into_iter().filter_map(|names| given.keyword(names));
        for body in named.chain(positional).filter(|body| !matches!(body.kind, Kind::Null)) {
            request.body(self.gather(&[(None, body.clone())]).with(body.rendered()));
        }
        request.data.extend(given.keyword("params").map(|query| query.value.clone()));
        request.credentials.extend(given.keyword("auth").map(|login| login.value.clone()));
        if let Some(Object { kind: Kind::Items(headers), .. }) = given.keyword("headers") {
            headers.iter().for_each(|(name, header)| {
                request.header(header.value.with(format!(
                    "{}: {}",
                    name.as_deref().unwrap_or_default(),
                    header.value.text
                )))
            });
        }
        let reply = request.make(self.run, &url);
        if function == Function::Download {
            self.run.shell.write(&given.at(1), &reply, Write::Replace);
        }
        if name.ends_with(".Request") || (name.starts_with("http") && name.ends_with(".request")) {
            return Object::new(Kind::Connection, reply.with(host.as_deref().unwrap_or(UNKNOWN)));
        }
        Object::data(reply)
    }
}
