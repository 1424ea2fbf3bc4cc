//! The programs that come with Windows. Their switches start with a slash, so each reads its own words.

use super::Request;
use crate::model::{Action, Node, attribute};
use crate::shell::resource::Operation;
use crate::shell::state::files::Write;
use crate::shell::state::options::Options;
use crate::shell::state::selection::Test;
use crate::shell::state::transfer::Transfer;
use crate::shell::state::windows::{Listing, Switched, split_command_line, switches};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{UNKNOWN, Value, among_any_case, base_name};

pub const PROGRAMS: &[Program] = &[
    program("robocopy").custom(|run| with_windows_paths(run, robocopy)),
    program("xcopy").custom(|run| with_windows_paths(run, xcopy)),
    program("forfiles").custom(|run| with_windows_paths(run, for_files)),
    program("findstr").custom(|run| with_windows_paths(run, find_text)),
    program("format").custom(format),
    program("diskpart").custom(partition),
    program("vssadmin wbadmin").custom(|run| match run.args.word(0) {
        verb if verb.eq_ignore_ascii_case("delete") => run.destroy("volume", "shadow copies"),
        verb if among_any_case(verb, "list get") => {}
        _ => run.unknown(),
    }),
    program("icacls cacls takeown attrib").custom(|run| with_windows_paths(run, change_rights)),
    program("reg").custom(registry),
    program("setx").custom(store_variable),
    program("certutil").custom(certificate_tool),
    program("ipconfig systeminfo getmac driverquery chcp clip"),
];

/// Has the paths of one program read as on Windows, even if a POSIX shell starts it.
fn with_windows_paths(run: &mut Run, handler: fn(&mut Run)) {
    let outer = run.shell.scope.options;
    run.shell.scope.options = Options::of("cmd");
    handler(run);
    run.shell.scope.options = outer;
}

fn store_variable(run: &mut Run) {
    run.opaque("program", "it sets a variable for later sessions", &[]);
    let mut operands = run.words.iter().filter(|word| !among_any_case(&word.text, "/m -m"));
    let (Some(name), Some(value)) = (operands.next(), operands.next()) else { return };
    // A value that was made from the old one has a part that is not known, or as many folders.
    let is_new =
        value.flow.is_empty() && value.known().is_some_and(|text| !text.contains('%') && text.split(';').count() < 3);
    if name.text.eq_ignore_ascii_case("path") && is_new {
        let location = run.here();
        run.operate(Operation::Overwrite, &location, "setting", "PATH", &[]);
    }
}

fn given(run: &mut Run) -> Switched {
    run.shell.switched(run.words)
}

/// The word after a switch such as `/p`.
fn value_of(run: &Run, switch: &str) -> Option<Value> {
    let is_switch = |word: &Value| {
        word.text.starts_with(['/', '-']) && word.text.trim_start_matches(['/', '-']).eq_ignore_ascii_case(switch)
    };
    run.words.iter().skip_while(|word| !is_switch(word)).nth(1).cloned()
}

/// `SOURCE DESTINATION [FILE…]`. The names after `/XD` and `/XF` are left out.
fn robocopy(run: &mut Run) {
    let all = given(run);
    let excludes = |word: &Value| switches(&word.text).is_some_and(|switches| switches == ["xd"] || switches == ["xf"]);
    let (named, excluded) = run.words.split_at(run.words.iter().position(excludes).unwrap_or(run.words.len()));
    let (paths, excluded) = (run.shell.switched(named).paths, run.shell.switched(excluded).paths);
    let ([source, destination, names @ ..], false) = (paths.as_slice(), all.has("l ?")) else { return };
    let (is_deep, is_whole) = (all.has("e s mir"), names.iter().all(|name| among_any_case(&name.text, "* *.*")));
    let first = run.shell.recorder.effects.len();
    if all.has("mir purge") {
        let targets = if is_whole { vec![destination.clone()] } else { chosen(run, destination, names, is_deep) };
        targets
            .iter()
            .for_each(|target| run.shell.change(Action::Delete, target, true, &[(attribute::MIRROR, "true")]));
    }
    let sources = if is_whole && is_deep { vec![source.clone()] } else { chosen(run, source, names, is_deep) };
    if is_whole && is_deep {
        run.shell.transfer(source, destination, Transfer::Copy { recursive: true });
    } else {
        run.shell.transfer_all(sources.clone(), &destination.child(""), Transfer::Copy { recursive: false });
    }
    if all.has("mov move") {
        let to = run.shell.logical(&destination.text);
        sources.iter().for_each(|source| run.shell.change(Action::Move, source, is_deep, &[(attribute::TO, &to)]));
    }
    run.shell.recorder.exclude(first, &excluded);
}

/// The files in a folder that have one of these names, or all if there are none.
fn chosen(run: &mut Run, folder: &Value, names: &[Value], is_deep: bool) -> Vec<Value> {
    let all = [Value::new("*")];
    let files = || Listing { tests: vec![Test::IsFolder(false)], ..Listing::default() };
    let one = |name: &Value| match is_deep || name.text.contains(['*', '?']) {
        true => run.shell.matching(&folder.child(&name.text), files(), 1..=if is_deep { usize::MAX } else { 1 }),
        false => folder.child(&name.text),
    };
    if names.is_empty() { &all } else { names }.iter().map(one).collect()
}

fn xcopy(run: &mut Run) {
    let given = given(run);
    let ([source, rest @ ..], false) = (given.paths.as_slice(), given.has("l ?")) else { return };
    let destination = rest.first().map_or_else(|| Value::new("."), |path| path.with(path.text.trim_end_matches('*')));
    let how = Transfer::Copy { recursive: given.has("e s") };
    let sources = match run.shell.node(source) {
        Node::Folder | Node::Unknown if given.has("e s") && !source.text.contains(['*', '?']) => {
            return run.shell.transfer(source, &destination, how);
        }
        Node::Folder => chosen(run, source, &[], false),
        _ => run.shell.wildcards(source, false),
    };
    let destination = if sources.len() > 1 || given.has("i") { destination.child("") } else { destination };
    run.shell.transfer_all(sources, &destination, how);
}

fn for_files(run: &mut Run) {
    let Some(line) = value_of(run, "c") else { return };
    let folder = value_of(run, "p").unwrap_or_else(|| Value::new("."));
    let pattern = folder
        .with(run.shell.logical(&run.shell.windows_path(&folder.text)))
        .child(&value_of(run, "m").map_or("*".into(), |mask| mask.text));
    let listing = Listing { tests: Vec::from_iter(value_of(run, "d").map(|_| Test::Measure)), ..Listing::default() };
    let depth = if given(run).has("s") { usize::MAX } else { 1 };
    let found = run.shell.matching(&pattern, listing, 1..=depth);
    let names = ["@path", "@PATH", "@file", "@FILE", "@relpath"];
    let line = names
        .iter()
        .fold(line.text.replace("0x22", "\""), |line, name| line.replace(name, &format!("\"{}\"", found.text)));
    let line = line.replace("@isdir", UNKNOWN).replace("@ISDIR", UNKNOWN);
    let argv: Vec<_> = split_command_line(&line).into_iter().map(|word| found.with(word)).collect();
    run.start(|shell| shell.run(&argv));
}

fn find_text(run: &mut Run) {
    let given = given(run);
    let has_pattern = given.switches.iter().any(|switch| switch.starts_with("c:") || switch.starts_with("g:"));
    for pattern in given.paths.iter().skip(usize::from(!has_pattern)) {
        let files = match given.has("s") {
            true => vec![run.shell.matching(pattern, Listing::default(), 1..=usize::MAX)],
            false => run.shell.wildcards(pattern, false),
        };
        run.read_all(&files, false);
    }
}

/// Other programs have this name too, but none of them is given a bare drive.
fn format(run: &mut Run) {
    let mut words = run.words.iter().map(|word| word.text.trim_end_matches(['\\', '/']).to_uppercase());
    match words.find(|word| word.len() == 2 && word.ends_with(':')) {
        Some(drive) => run.shell.erase_device(&drive),
        None => run.unknown(),
    }
}

fn partition(run: &mut Run) {
    let script = value_of(run, "s").map(|file| run.read(&file, false)).or_else(|| run.shell.stdin.clone());
    let Some(script) = script.map(|script| run.shell.load(&script)) else {
        return run.opaque("interactive", "it starts a program whose commands come later", &[]);
    };
    let mut selected = UNKNOWN.to_owned();
    for line in script.text.to_lowercase().lines() {
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["select" | "sel", "disk", number] => selected = format!("PhysicalDrive{number}"),
            [verb, ..] if among_any_case(verb, "clean format delete convert") || verb.contains('\0') => {
                run.shell.erase_device(&selected)
            }
            _ => {}
        }
    }
}

fn change_rights(run: &mut Run) {
    let given = given(run);
    let is_flag = |word: &&Value| word.text.len() == 2 && word.text.starts_with(['+', '-']);
    let sets = |switch: &String| {
        ["grant", "deny", "remove", "reset", "set", "inheritance", "restore"]
            .iter()
            .any(|start| switch.starts_with(start))
    };
    let (changes, is_deep) = match run.name {
        "takeown" => (true, given.has("r")),
        "attrib" => (given.paths.iter().any(|word| is_flag(&word)), given.has("s")),
        _ => (given.switches.iter().any(sets) || given.has("g p d r"), given.has("t")),
    };
    if let Some(pattern) = given.paths.iter().find(|word| !is_flag(word)).filter(|_| changes) {
        run.shell.wildcards(pattern, false).iter().for_each(|path| run.shell.change(Action::Chmod, path, is_deep, &[]));
    }
}

fn registry(run: &mut Run) {
    match run.args.word(0).to_lowercase().as_str() {
        "query" | "compare" => {}
        // One value is a setting, and a key holds all that a program has stored.
        "delete" if value_of(run, "v").is_none() && !given(run).has("ve") => {
            let key = run.args.word(1).to_owned();
            run.affect(Action::Delete, &run.here(), "registry-key", &key);
        }
        _ => run.unknown(),
    }
}

/// It also downloads and encodes files.
fn certificate_tool(run: &mut Run) {
    let operands: Vec<_> =
        run.words.iter().filter(|word| !word.text.starts_with('-') && switches(&word.text).is_none()).collect();
    let verb = run.words.first().map_or(String::new(), |verb| verb.text.trim_start_matches(['-', '/']).to_lowercase());
    match (verb.as_str(), operands.as_slice()) {
        ("hashfile", [file, ..]) => {
            run.output = Some(Value::unknown(Vec::new())).inspect(|_| _ = run.shell.read(file, false))
        }
        ("encode" | "decode" | "encodehex" | "decodehex", [from, to, ..]) => {
            run.read(from, false);
            run.write(to, Write::Replace);
        }
        (_, [url, rest @ ..]) if url.text.contains("://") => {
            let reply = Request::default().make(run, url);
            let file = rest.first().map_or_else(|| Value::new(base_name(&url.text)), |file| (*file).clone());
            run.shell.write(&file, &reply, Write::Replace);
        }
        _ => run.unknown(),
    }
}
