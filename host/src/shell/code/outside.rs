//! The calls of inline code that reach files, programs and the network.

use super::Language;
use super::evaluate::Evaluator;
use super::library::Function;
use super::object::{Given, Kind, Object};
use crate::call::{Action, Node};
use crate::shell::files::Write;
use crate::shell::programs::Request;
use crate::shell::scope::CWD;
use crate::shell::selection::Selection;
use crate::shell::transfer::Transfer;
use crate::shell::value::{HOLE, UNKNOWN, Value, among, base_name, merge};

impl Evaluator<'_, '_, '_> {
    fn take_path(&mut self, path: &Value) {
        self.loose.remove(&path.text);
        self.vague |= path.text.starts_with(HOLE) && self.run.shell.selected(&path.text).is_none();
    }

    pub fn change(&mut self, function: Function, name: &str, path: &Value, given: &Given) {
        self.take_path(path);
        let (second, recursive) = (given.at(1), given.keyword("recursive").is_some());
        let content = self.gather(given.0.get(1..).unwrap_or_default()).with(&second.text);
        let shell = &mut *self.run.shell;
        let into_folder = name.starts_with("shutil") && function != Function::CopyTree && shell.is_folder(&second);
        let destination = if into_folder { shell.landing(path, &second) } else { second };
        match function {
            Function::Write => shell.write(path, &content, Write::Replace),
            Function::Append => shell.write(path, &content, Write::Append),
            Function::Make => shell.make(path, if name == "touch" { &Node::File } else { &Node::Folder }),
            Function::Delete | Function::Purge => {
                shell.delete(path, recursive || function == Function::Purge || name.starts_with("fs-extra"))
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

    pub fn open(&mut self, given: &Given) -> Object {
        let mut mode = given.object(1).or(given.keyword("mode")).map_or("r", |mode| &mode.value.text).to_owned();
        let mut paths = given.each(0);
        // Perl's has a handle, then the mode, with the path joined to it or after it.
        if self.language == Language::Other && mode.starts_with(['<', '>', '+']) {
            let joined = mode.split_off(mode.len() - mode.trim_start_matches(['<', '>', '+']).len());
            paths = vec![if joined.is_empty() { given.at(2) } else { Value::new(joined.trim()) }];
        }
        let writes = mode.contains(['w', 'a', 'x', '+', '>']) || given.keyword("inplace").is_some();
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
        if writes {
            Object { kind: Kind::Output, value: paths.pop().unwrap_or_default() }
        } else {
            Object::data(content)
        }
    }

    pub fn list(&mut self, name: &str, given: &Given) -> Object {
        let (folder, glob) = match name {
            "glob" | "rglob" if given.object(1).is_some() => (given.at(0), given.at(1).text),
            _ if name.contains("glob") => (Value::default(), given.at(0).text),
            "iterdir" | "os.scandir" | "os.walk" => (given.at(0), "*".into()),
            // These give names without their folder.
            _ => return Object::data(Value::new(self.run.shell.select("", Selection::default()))),
        };
        let whole = folder.child(&glob);
        let fixed: String = whole.text.split_inclusive('/').take_while(|part| !part.contains(['*', '?'])).collect();
        let names = vec![base_name(&glob).to_owned()];
        let found = if glob.contains(['*', '?']) || name == "rglob" {
            self.run.shell.select(
                if name == "rglob" { &folder.text } else { &fixed },
                Selection { names, ..Selection::default() },
            )
        } else {
            whole.text
        };
        Object { kind: Kind::Path, value: Value::new(found) }
    }

    pub fn run_command(&mut self, function: Function, given: &Given) -> Object {
        let is_list = |position| match given.object(position) {
            Some(Object { kind: Kind::Items(items), .. }) => items.iter().all(|(key, _)| key.is_none()),
            _ => false,
        };
        let mut argv = given.each(0);
        if function == Function::Spawn && !is_list(0) && is_list(1) {
            argv.extend(given.each(1));
        }
        argv.iter().for_each(|word| _ = self.loose.remove(&word.text));
        let folder = given.keyword("cwd").map(|folder| self.run.shell.logical(&folder.value.text));
        let stdin =
            std::mem::replace(&mut self.run.shell.stdin, given.keyword("input stdin").map(|input| input.value.clone()));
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

    pub fn request(&mut self, function: Function, name: &str, given: &Given) -> Object {
        // `urlopen` is given a request that is already on record, and `requests.request` its method first.
        if matches!(given.object(0), Some(Object { kind: Kind::Connection, .. })) {
            return Object::data(given.at(0).with(UNKNOWN));
        }
        let first = usize::from(among(name, "requests.request httpx.request"));
        let mut request = Request { sends: function == Function::Send, ..Request::default() };
        request
            .method((first == 1).then(|| given.at(0)).or(given.keyword("method").map(|method| method.value.clone())));
        let positional = given
            .object(first + 1)
            .filter(|_| function == Function::Send || name.starts_with("urllib") && function == Function::Fetch);
        for body in ["data body", "json", "files content"]
            .into_iter()
            .filter_map(|names| given.keyword(names))
            .chain(positional)
        {
            request.body(self.gather(&[(None, body.clone())]).with(&body.value.text));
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
        let url = given.keyword("hostname host").map_or_else(|| given.at(first), |host| host.value.clone());
        let reply = request.make(self.run, &url);
        if function == Function::Download {
            self.run.shell.write(&given.at(1), &reply, Write::Replace);
        }
        if name.ends_with(".Request") || (name.starts_with("http") && name.ends_with(".request")) {
            let host = crate::shell::mention::url_effect(Action::Send, &url.text).target.host;
            return Object { kind: Kind::Connection, value: reply.with(host.as_deref().unwrap_or(UNKNOWN)) };
        }
        Object::data(reply)
    }
}
