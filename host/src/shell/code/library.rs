//! What the functions of Python's and JavaScript's common libraries do.

use crate::shell::value::among;

/// A method of a path object is listed as a function whose first argument is the path.
#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    /// Its result is unknown, and comes from its arguments.
    Pure,
    Print,
    /// Gives its first argument.
    Same,
    /// Joins its arguments as a path object.
    Path,
    /// Joins its arguments as a path's text.
    Join,
    Parent,
    BaseName,
    Extension,
    /// Whether a file is there, or of which kind it is.
    Exists,
    Url,
    Json,
    Length,
    Range,
    /// Pairs each item with its position.
    Numbered,
    Exit,
    /// Makes a parser of `argparse`.
    Parser,
    Home,
    Cwd,
    Temporary,
    Variable,
    Import,
    /// Makes an object that has the functions of its module as methods.
    Session,
    Evaluate,
    /// The entries of a folder, or those that a glob matches.
    List,
    Open,
    Read,
    /// Reads an env file, which by default is `.env`.
    ReadVariables,
    Write,
    Append,
    Make,
    Delete,
    DeleteTree,
    Chmod,
    Copy,
    CopyTree,
    Move,
    Symlink,
    ChangeFolder,
    /// Runs a shell line, or a list of words.
    Shell,
    /// Runs a program with a list of arguments.
    Spawn,
    /// Runs its arguments as a command.
    Words,
    /// Makes a request, which sends if it has a body or such a method.
    Fetch,
    Send,
    Download,
    Connect,
}

use Function::*;

/// Each function by its module and name. Node's `Sync` endings, and `node:` and `promises` in a module, are left out.
const FUNCTIONS: &[(&str, &str, Function)] = &[
    ("", "print pprint puts say", Print),
    ("console", "log error warn info table dir", Print),
    ("sys.stdout sys.stderr process.stdout process.stderr pprint", "write pprint", Print),
    ("", "str String list sorted set tuple reversed iter", Same),
    ("os.path path os fs", "realpath normpath normalize fspath", Same),
    (
        "shlex url util tqdm sqlalchemy sqlalchemy.sql textwrap Array",
        "quote fileURLToPath promisify tqdm text dedent from",
        Same,
    ),
    ("json JSON", "dumps stringify", Json),
    ("", "len", Length),
    ("", "range", Range),
    ("", "enumerate", Numbered),
    (" url", "URL", Url),
    (" sys process os Deno", "exit quit _exit", Exit),
    ("argparse", "ArgumentParser", Parser),
    ("pathlib", "Path PurePath PosixPath", Path),
    ("", "Path", Path),
    ("Bun", "file", Path),
    ("os.path path File", "join resolve abspath expanduser expandvars expand_path", Join),
    ("os.path path", "dirname", Parent),
    ("os.path path", "basename", BaseName),
    ("path", "extname", Extension),
    ("os.path fs", "exists isfile isdir", Exists),
    ("pathlib.Path Path os Dir", "home homedir", Home),
    ("pathlib.Path Path os process Deno", "cwd getcwd", Cwd),
    ("tempfile os fs", "mkdtemp mkstemp mktemp gettempdir tmpdir TemporaryDirectory NamedTemporaryFile", Temporary),
    ("os os.environ Deno.env", "getenv get", Variable),
    ("", "exec eval", Evaluate),
    ("dotenv", "load_dotenv find_dotenv config", Pure),
    ("dotenv", "dotenv_values", ReadVariables),
    (" importlib", "require import __import__ import_module", Import),
    (" os fs glob Dir", "listdir scandir readdir glob iglob walk", List),
    (" io codecs gzip fs File", "open fopen", Open),
    ("fs Deno File IO", "readFile createReadStream readTextFile readJson read readlines", Read),
    ("", "file_get_contents", Read),
    ("pandas polars numpy", "read_csv read_json read_parquet read_excel load loadtxt", Read),
    ("fileinput", "input FileInput", Open),
    ("fs Deno Bun File IO os", "writeFile createWriteStream writeTextFile writeJson outputFile truncate", Write),
    ("Bun File IO", "write", Write),
    ("", "file_put_contents", Write),
    ("fs", "appendFile", Append),
    ("os fs Deno FileUtils", "mkdir makedirs ensureDir mkdir_p", Make),
    (" os File", "unlink rmdir removedirs", Delete),
    ("os File fs FileUtils Deno", "remove delete unlink rmdir rm rm_f", Delete),
    (" shutil fs FileUtils File.Path rimraf", "rmtree emptyDir rm_rf rm_r remove_dir remove_tree rimraf", DeleteTree),
    ("os fs shutil Deno", "chmod chown", Chmod),
    ("shutil fs Deno FileUtils", "copy copy2 copyfile copyFile cp", Copy),
    ("shutil FileUtils", "copytree cp_r", CopyTree),
    ("os shutil fs Deno File FileUtils", "rename renames replace move mv", Move),
    ("os fs Deno", "symlink link", Symlink),
    ("os process Dir Deno", "chdir", ChangeFolder),
    (
        "os subprocess child_process",
        "system popen run call check_call check_output Popen getoutput getstatusoutput exec",
        Shell,
    ),
    (" zx Bun bun execa", "system shell_exec passthru $ execaCommand", Shell),
    ("shelljs invoke.context", "exec run sudo", Shell),
    ("nox.session", "run run_always", Words),
    ("nox.session", "chdir cd", ChangeFolder),
    ("child_process Bun os execa", "spawn execa execFile execvp execv", Spawn),
    ("", "fetch get axios node-fetch got", Fetch),
    ("requests httpx aiohttp axios got ky http https urllib.request", "get head request urlopen Request", Fetch),
    ("requests httpx aiohttp axios got ky", "post put patch delete", Send),
    ("urllib.request", "urlretrieve", Download),
    (
        "http.client socket net smtplib",
        "HTTPConnection HTTPSConnection create_connection connect SMTP SMTP_SSL",
        Connect,
    ),
    ("requests httpx aiohttp axios socket", "Session session Client AsyncClient ClientSession create socket", Session),
    (
        "os.path path fs os",
        "islink splitext relpath relative getsize getmtime stat \
             lstat access getpid",
        Pure,
    ),
];

/// Modules of which no function touches a file or the network, unless it is given one that is open.
const PURE_MODULES: &str = "json JSON re math Math time datetime Date collections itertools functools string textwrap \
    base64 binascii hashlib random statistics decimal fractions uuid csv yaml toml tomllib ast struct html \
    unicodedata difflib platform operator copy typing dataclasses codecs zlib Object Array Number String Buffer \
    Promise util assert crypto performance Intl";
const PURE_FUNCTIONS: &str = "int float bool bytes dict zip map filter sum min max abs round any \
    all repr type isinstance hasattr dir next ord chr hex bin format divmod input frozenset parseInt parseFloat \
    Number Boolean Array Set Map Date Error RegExp TextDecoder TextEncoder atob btoa encodeURIComponent \
    decodeURIComponent isNaN setTimeout SystemExit Exception ValueError RuntimeError";
/// Methods of strings, collections, matches, replies and open files.
const PURE_METHODS: &str = "split rsplit splitlines strip lstrip rstrip trim trimEnd trimStart join lower upper \
    toLowerCase toUpperCase startswith endswith startsWith endsWith find rfind index indexOf lastIndexOf includes \
    count format replace replaceAll slice substring splice repeat padEnd padStart ljust rjust zfill partition match \
    matchAll search test exec sub findall finditer group groups start end get keys values items entries append extend \
    insert push pop shift add has set update setdefault sort reverse copy map filter forEach reduce some every flat \
    flatMap concat at toFixed json text then catch finally read readline readlines close flush seek hexdigest digest \
    isdigit most_common isoformat strftime total_seconds exists is_file is_dir stat relative_to raise_for_status \
    fetchall fetchone cursor commit charCodeAt on head tail describe mean sum";

/// `name` is dotted, with any alias already replaced.
pub fn function(name: &str) -> Option<Function> {
    let name =
        name.trim_start_matches("node:").replace("/promises", "").replace(".promises", "").replace("fs-extra", "fs");
    let name = if name == "rimraf.sync" { "rimraf" } else { &name };
    let (module, last) = name.trim_end_matches("Sync").rsplit_once('.').unwrap_or(("", name.trim_end_matches("Sync")));
    let listed = FUNCTIONS.iter().find(|(modules, names, _)| among(module, modules) && among(last, names));
    let is_pure = match module.split('.').next() {
        Some("") => among(last, PURE_FUNCTIONS),
        top => top.is_some_and(|top| among(top, PURE_MODULES)) || among(module, "sys.stdin urllib.parse process.stdin"),
    };
    listed.map(|(.., function)| *function).or(is_pure.then_some(Pure))
}

pub fn has_effect(name: &str) -> bool {
    function(name).is_some_and(|function| function != Pure)
}

/// Whether a module of Python is known to be no file of the project, which saves looking for one.
pub fn is_standard_module(name: &str) -> bool {
    let top = name.split('.').next().unwrap_or_default();
    among(top, PURE_MODULES)
        || among(
            top,
            "os sys io glob shutil pathlib subprocess tempfile argparse logging urllib sqlite3 asyncio requests numpy pandas",
        )
}

/// A method of a path object, or of something that may be one.
pub fn path_method(name: &str) -> Option<Function> {
    Some(match name {
        "open" => Open,
        "read_text" | "read_bytes" => Read,
        "write_text" | "write_bytes" => Write,
        "mkdir" | "touch" => Make,
        "unlink" | "rmdir" => Delete,
        "chmod" => Chmod,
        "rename" => Move,
        "symlink_to" | "hardlink_to" => Symlink,
        "glob" | "rglob" | "iterdir" => List,
        "joinpath" | "expanduser" | "resolve" | "absolute" => Path,
        _ => return None,
    })
}

pub fn method(name: &str) -> Option<Function> {
    match name {
        "encode" | "decode" | "toString" | "as_posix" => Some(Same),
        _ => among(name, PURE_METHODS).then_some(Pure),
    }
}
