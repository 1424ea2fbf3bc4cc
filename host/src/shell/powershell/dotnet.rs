//! The common .NET calls for files, the web and processes.

use base64::Engine;

use super::cmdlets::web::send;
use super::objects::{self, Object};
use super::{calls, capture, guess, members, operators, parse, paths, session, variables};
use crate::base::text;
use crate::model::{Action, Node, attribute};
use crate::shell::programs::Request;
use crate::shell::state::Shell;
use crate::shell::state::files::Write;
use crate::shell::state::selection::Test;
use crate::shell::state::transfer::Transfer;
use crate::shell::state::windows::{Listing, split_command_line, wildcard_pattern};
use crate::shell::table::Run;
use crate::shell::value::{UNKNOWN, Value, among, is_known};

/// Types whose methods only work on what is in memory. A name that ends in a dot stands for all below it.
const PLAIN_TYPES: &str = "math string char int int32 int64 long double decimal byte bool array enum datetime \
    datetimeoffset timespan timezoneinfo guid version regex convert bitconverter uri uribuilder random console object \
    pscustomobject psobject pscredential xml ipaddress environment io.path io.memorystream io.driveinfo linq.enumerable \
    diagnostics.stopwatch diagnostics.fileversioninfo threading.thread net.servicepointmanager net.webutility \
    net.networkcredential web.httputility text. collections. globalization. security.principal. security.cryptography. \
    runtime.interopservices.runtimeinformation management.automation.language. net.http.";

const SPECIAL_FOLDERS: &[(&str, &str)] = &[
    ("userprofile", "~"),
    ("desktop desktopdirectory", "~/Desktop"),
    ("mydocuments personal", "~/Documents"),
    ("mypictures", "~/Pictures"),
    ("mymusic", "~/Music"),
    ("myvideos", "~/Videos"),
    ("applicationdata", "~/AppData/Roaming"),
    ("localapplicationdata", "~/AppData/Local"),
    ("startup", "~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"),
    ("commonapplicationdata", "C:/ProgramData"),
    ("programfiles", "C:/Program Files"),
    ("windows", "C:/Windows"),
    ("system", "C:/Windows/System32"),
];

fn is_plain(name: &str) -> bool {
    PLAIN_TYPES.split(' ').any(|plain| plain == name || (plain.ends_with('.') && name.starts_with(plain)))
}

/// The arguments of a method, each as text.
fn texts(shell: &mut Shell, arguments: &[Vec<Value>]) -> Vec<Value> {
    arguments.iter().map(|values| objects::joined(shell, values, "\n")).collect()
}

/// Records a call as a command, and gives what `handler` makes of it.
fn record(
    shell: &mut Shell,
    name: String,
    words: &[Value],
    handler: impl FnOnce(&mut Run) -> Vec<Value>,
) -> Vec<Value> {
    guess(shell);
    let (outer, mut result) = (shell.recorder.current, Vec::new());
    shell.run_builtin(&[&[Value::new(name)], words].concat(), |run| result = handler(run));
    shell.recorder.current = outer;
    result
}

fn unknown_call(shell: &mut Shell, name: String, words: &[Value]) -> Vec<Value> {
    record(shell, name, words, |run| {
        run.opaque("code", &format!("what `{}` does is not known", run.name), words);
        vec![run.unknown_output()]
    })
}

/// A path as .NET reads it: without `~` and wildcards, and from the folder that the process started in.
fn path(shell: &mut Shell, written: &Value) -> Value {
    let path = shell.windows_path(&written.text);
    let folder = session(shell).process.folder.clone();
    let is_here = folder == shell.scope.cwd() || path.is_empty() || path.starts_with('\0');
    written.with(if is_here { path } else { Value::new(folder).child(&path).text })
}

pub fn constant(shell: &mut Shell, owner: &str, name: &str) -> Value {
    Value::new(match (owner, name) {
        ("environment", "currentdirectory") => session(shell).process.folder.clone(),
        ("environment", "newline") => "\n".into(),
        ("string", "empty") => String::new(),
        ("io.path", "directoryseparatorchar") => "/".into(),
        ("environment+specialfolder" | "io.searchoption" | "io.filemode" | "io.fileaccess", _) => name.into(),
        _ => UNKNOWN.into(),
    })
}

pub fn construct(shell: &mut Shell, name: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    let words = texts(shell, arguments);
    match (name, words.as_slice()) {
        ("io.fileinfo" | "io.directoryinfo", [written]) => {
            let path = path(shell, written);
            vec![objects::item(shell, &path)]
        }
        ("io.streamreader", [first, ..]) if first.text != UNKNOWN => {
            call_static(shell, "io.file", "OpenText", arguments)
        }
        ("io.streamwriter", [first, rest @ ..]) if first.text != UNKNOWN => {
            let appends = rest.first().is_some_and(|appends| appends.text == "True");
            call_static(shell, "io.file", if appends { "AppendText" } else { "CreateText" }, arguments)
        }
        ("io.filestream", _) => call_static(shell, "io.file", "Open", arguments),
        ("uri", [address]) => vec![address.clone()],
        _ if name.starts_with("collections.") && (name.contains("dictionary") || name.contains("hashtable")) => {
            vec![objects::table(shell, Vec::new())]
        }
        _ if name.starts_with("collections.") => objects::list(arguments.concat()),
        _ if is_plain(name) && !name.ends_with("client") => objects::unknown(&words),
        _ => vec![Value { text: objects::instance(name).text, ..Value::join(&words, "") }],
    }
}

pub fn call_static(shell: &mut Shell, owner: &str, name: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    let (method, words) = (name.to_lowercase(), texts(shell, arguments));
    let title = format!("[{owner}]::{name}");
    match (owner, method.as_str(), words.as_slice()) {
        (_, "new", _) => construct(shell, owner, arguments),
        (
            "io.file" | "io.directory" | "io.compression.zipfile" | "microsoft.visualbasic.fileio.filesystem",
            _,
            [first, rest @ ..],
        ) => {
            let first = path(shell, first);
            record(shell, title, &words, |run| on_path(run, &method, &first, rest, owner == "io.directory"))
        }
        ("scriptblock" | "management.automation.scriptblock", "create", [source]) => {
            let mut script = objects::unknown([source]);
            shell.evaluate_with(source, |shell, text| {
                let block = parse(shell, text);
                script = vec![objects::script(shell, &block)];
                Default::default()
            });
            script
        }
        ("diagnostics.process", "start", [program, line @ ..]) => {
            let line = Value::join(line, " ");
            let words = split_command_line(&line.text).into_iter().map(|word| line.with(word));
            let argv: Vec<_> = [program.with(program.text.replace('\\', "/"))].into_iter().chain(words).collect();
            objects::unknown(&capture(shell, |shell| calls::run_program(shell, &argv)).0)
        }
        ("environment", "setenvironmentvariable", [variable, value, scope @ ..]) => {
            variables::set_environment(shell, &variable.text, std::slice::from_ref(value));
            if scope.iter().any(|scope| !scope.text.eq_ignore_ascii_case("process")) {
                record(shell, title, &words, |run| {
                    run.act_as(&[Value::new("setx"), variable.clone(), value.clone()]);
                    Vec::new()
                });
            }
            Vec::new()
        }
        ("environment", "getenvironmentvariables", _) => record(shell, title, &words, |run| {
            run.read_environment("*");
            vec![run.unknown_output()]
        }),
        _ => match computed(shell, owner, &method, arguments, &words) {
            Some(value) => vec![value],
            None if is_plain(owner) => objects::unknown(&words),
            None => unknown_call(shell, title, &words),
        },
    }
}

/// The result of a method that has no effect.
fn computed(shell: &mut Shell, owner: &str, method: &str, arguments: &[Vec<Value>], words: &[Value]) -> Option<Value> {
    let with_slashes = |word: &Value| word.with(word.text.replace('\\', "/"));
    Some(match (owner, method, words) {
        ("io.path", "combine" | "join", _) => {
            let parts = objects::texts(shell, &arguments.concat());
            let trimmed =
                |part: Value| if method == "join" { part.with(part.text.trim_start_matches('/')) } else { part };
            let mut parts = parts.iter().map(with_slashes);
            let first = parts.next()?;
            parts.map(trimmed).fold(first, |path, part| Value::join([&path.child(&part.text), &part.with("")], ""))
        }
        ("io.path", "getfullpath", [written]) => {
            let path = path(shell, written);
            path.with(shell.logical(&path.text))
        }
        ("io.path", "getdirectoryname", [path]) => path.with(members::parent(&with_slashes(path).text)),
        ("io.path", "getfilename", [path]) => members::item_property(shell, &with_slashes(path), "name"),
        ("io.path", "getfilenamewithoutextension", [path]) => {
            members::item_property(shell, &with_slashes(path), "basename")
        }
        ("io.path", "getextension", [path]) => members::item_property(shell, &with_slashes(path), "extension"),
        ("io.path", "gettemppath", []) => paths::temporary_folder(shell).child(""),
        ("io.path", "gettempfilename", []) => temporary_file(shell),
        ("io.path", "getrandomfilename", []) | ("guid", "newguid", []) => Value::new(shell.temporary_name("XXXXXXXX")),
        ("io.directory", "getcurrentdirectory", []) => constant(shell, "environment", "currentdirectory"),
        ("environment", "getenvironmentvariable", [name, ..]) => shell.environment_variable(&name.text),
        ("environment", "expandenvironmentvariables", [text]) => shell.with_percent_variables(&text.text),
        ("environment", "getfolderpath", [name, ..]) => {
            let (_, folder) = SPECIAL_FOLDERS.iter().find(|(names, _)| among(&name.text.to_lowercase(), names))?;
            Value::new(shell.with_home(folder))
        }
        ("string", "isnullorempty" | "isnullorwhitespace", [text]) => objects::boolean(text.known()?.trim().is_empty()),
        ("string", "concat", _) => Value::join(words, ""),
        ("string", "join", [separator, ..]) => objects::joined(shell, &arguments.get(1..)?.concat(), &separator.text),
        ("string", "format", [template, ..]) => {
            operators::format(shell, std::slice::from_ref(template), &arguments.get(1..)?.concat())
        }
        // The bytes are kept as the text that they spell.
        ("convert", "frombase64string", [digits]) => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(digits.known()?.trim()).ok()?;
            let text = if bytes.contains(&0) { text::decode_wide(&bytes) } else { String::from_utf8(bytes).ok()? };
            digits.with(Some(text).filter(|text| is_known(text))?)
        }
        _ => return None,
    })
}

pub fn temporary_file(shell: &mut Shell) -> Value {
    let path = paths::temporary_folder(shell).child(&shell.temporary_name("tmpXXXX.tmp"));
    shell.make(&path, &Node::File);
    path
}

/// A method of `FileInfo` or `DirectoryInfo`.
pub fn call_on_item(shell: &mut Shell, item: &Value, name: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    let (path, rest) = (objects::text(shell, item), texts(shell, arguments));
    let (words, is_folder) = ([std::slice::from_ref(&path), &rest].concat(), shell.node(&path) == Node::Folder);
    record(shell, format!("[io.filesysteminfo]::{name}"), &words, |run| {
        on_path(run, &name.to_lowercase(), &path, &rest, is_folder)
    })
}

/// What a method does to the file or folder that it is given first. `method` is in lower case.
fn on_path(run: &mut Run, method: &str, first: &Value, rest: &[Value], is_folder: bool) -> Vec<Value> {
    let method = method.strip_suffix("async").unwrap_or(method);
    let second = rest.first().map(|second| path(run.shell, second)).unwrap_or_default();
    let has = |word: &str| rest.iter().any(|argument| argument.text.to_lowercase().contains(word));
    let mut content = rest.first().cloned().unwrap_or_else(|| Value::new(UNKNOWN));
    content.text.extend(method.ends_with("lines").then_some('\n'));
    match method {
        "deletedirectory" | "deletefile" if has("sendtorecyclebin") => {
            run.act_as(&[Value::new("trash"), first.clone()])
        }
        "delete" if rest.first().is_some_and(|recursive| recursive.text != "False") => {
            run.shell.change(Action::Delete, first, true, &[])
        }
        "delete" if is_folder => run.shell.change(Action::Delete, first, false, &[(attribute::ONLY, "empty")]),
        "delete" | "deletefile" | "deletedirectory" | "deletefolder" => {
            run.shell.change(Action::Delete, first, among(method, "deletedirectory deletefolder"), &[])
        }
        "writealltext" | "writealllines" | "writeallbytes" => run.shell.write(first, &content, Write::Replace),
        "appendalltext" | "appendalllines" | "appendallbytes" => run.shell.write(first, &content, Write::Append),
        "createdirectory" => {
            run.shell.make(first, &Node::Folder);
            return vec![objects::item(run.shell, first)];
        }
        "create" if is_folder => run.shell.make(first, &Node::Folder),
        "create" | "createtext" | "openwrite" => run.write(first, Write::Replace),
        "appendtext" => run.write(first, Write::Append),
        "readalltext" | "readalllines" | "readlines" => return vec![run.read(first, false)],
        "readallbytes" | "openread" | "opentext" => _ = run.read(first, false),
        "open" if rest.get(1).is_some_and(|access| access.text.eq_ignore_ascii_case("read")) => {
            _ = run.read(first, false)
        }
        "open" => run.edit(first, ""),
        "copy" | "copyto" | "copyfile" | "copydirectory" | "copyfolder" => {
            run.shell.transfer(first, &second, Transfer::Copy { recursive: among(method, "copydirectory copyfolder") })
        }
        "move" | "moveto" | "replace" | "movefile" | "movedirectory" | "movefolder" => {
            run.shell.transfer(first, &second, Transfer::Move)
        }
        "createsymboliclink" => run.shell.transfer(&content, first, Transfer::Symlink),
        "createfromdirectory" => {
            run.read(first, true);
            run.write(&second, Write::Replace);
        }
        "extracttodirectory" => {
            run.read(first, false);
            run.create_in(&second);
        }
        "getparent" => return vec![members::item_property(run.shell, first, "parent")],
        _ if ["get", "enumerate"].iter().any(|verb| {
            method
                .strip_prefix(verb)
                .is_some_and(|kind| among(kind, "files directories filesystementries filesysteminfos"))
        }) =>
        {
            let names = rest.first().map(|pattern| wildcard_pattern(&pattern.text, false)).into_iter().collect();
            let kind = (!method.contains("filesystem")).then(|| Test::IsFolder(method.ends_with("directories")));
            let listing = Listing { names, tests: kind.into_iter().collect(), skips_hidden: false };
            let is_deep = rest.get(1).is_some_and(|option| !option.text.to_lowercase().contains("topdirectory"));
            let folder = first.with(run.shell.logical(&first.text));
            let members = run.shell.listing(&folder, listing, 1..=if is_deep { usize::MAX } else { 1 });
            return vec![objects::item(run.shell, &members)];
        }
        _ if method.starts_with("set") => run.shell.change(Action::Chmod, first, false, &[]),
        _ if method.starts_with("get") || among(method, "exists refresh equals") => {}
        _ => run.opaque("code", &format!("what `{}` does is not known", run.name), run.words),
    }
    vec![run.unknown_output()]
}

/// A method of any other object. The web clients are told by their methods, since their types are often not known.
pub fn call_on_instance(shell: &mut Shell, object: &Value, name: &str, arguments: &[Vec<Value>]) -> Vec<Value> {
    let (lower, words) = (name.to_lowercase(), texts(shell, arguments));
    let method = lower.trim_end_matches("async").trim_end_matches("task");
    let owner = if let Object::Instance(owner) = objects::of(object) { owner } else { "object" };
    let title = format!("[{owner}]::{name}");
    let is_web = owner.ends_with("client") || words.first().is_some_and(|first| first.text.contains("://"));
    match (objects::of(object), method, words.as_slice()) {
        (Object::Process(process), "kill" | "closemainwindow", _) => record(shell, title, &words, |run| {
            run.act_as(&["pkill", process].map(Value::new));
            Vec::new()
        }),
        (_, "getstring" | "getunresolvedproviderpathfrompspath", [text]) if !is_web => vec![text.clone()],
        (_, "shouldprocess", _) if variables::prefers(shell, "$whatifpreference", "true") => {
            vec![objects::boolean(false)]
        }
        (_, "invokescript", [script, ..]) => capture(shell, |shell| super::cmdlets::evaluate(shell, script)).0,
        (Object::Instance("scripting.filesystemobject"), _, [first, rest @ ..]) => {
            let first = path(shell, first);
            record(shell, title, &words, |run| on_path(run, method, &first, rest, false))
        }
        (_, _, [url, rest @ ..])
            if (is_web && among(method, "get getstring getbytearray getstream post put patch delete openread"))
                || method.starts_with("download")
                || method.starts_with("upload") =>
        {
            record(shell, title, &words, |run| request(run, method, url, rest))
        }
        (Object::Instance(_), ..) if !among(method, "dispose close tostring gettype") => {
            unknown_call(shell, title, &words)
        }
        (_, "delete" | "moveto" | "copyto" | "invoke", _) => {
            unknown_call(shell, title, &[objects::unknown([object]), words].concat())
        }
        _ => objects::unknown(words.iter().chain([object])),
    }
}

fn request(run: &mut Run, method: &str, url: &Value, rest: &[Value]) -> Vec<Value> {
    let (mut request, mut saved_as) = (Request::default(), None);
    match (method, rest) {
        ("downloadfile", [file]) => saved_as = Some(path(run.shell, file)),
        ("uploadfile", [.., file]) => {
            let file = path(run.shell, file);
            request.body(run.shell.read(&file, false));
        }
        (_, [.., body]) if method.starts_with("upload") || among(method, "post put patch") => {
            request.body(body.clone())
        }
        _ => {}
    }
    match rest {
        [verb, _] if method.starts_with("upload") => request.method(Some(verb.clone())),
        _ if among(method, "put patch delete") => request.method(Some(Value::new(method))),
        _ => {}
    }
    send(run, &request, url, saved_as.as_ref())
}
