//! The command lines of PowerShell, cmd and WSL, and the running of their script files.

use base64::Engine;

use super::shells::{is_set_up_script, script_file, unread};
use crate::base::{paths, text};
use crate::model::Dialect;
use crate::shell::state::scope::Machine;
use crate::shell::state::windows::{DELAYED_EXPANSION, SUBSYSTEM, switches};
use crate::shell::state::{Completion, Shell};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{UNKNOWN, Value, among, is_blank, is_known};

pub const PROGRAMS: &[Program] = &[
    program("pwsh powershell").custom(powershell),
    program("cmd").custom(cmd),
    program("wsl")
        .valued("-d --distribution -u --user --cd --shell-type --unregister -t --terminate -s --set-default")
        .options_first()
        .custom(subsystem),
];

/// PowerShell's own options that take a value. Each may be cut short after its `|`.
const VALUED: &str = "ex|ecutionpolicy ep| w|indowstyle inp|utformat if| o|utputformat of| config|urationname \
    configurationfile| custompipename| settings|file psconsolefile|";

fn is_option(name: &str, spellings: &str) -> bool {
    let is_spelling = |(start, rest): (&str, &str)| name.strip_prefix(start).is_some_and(|more| rest.starts_with(more));
    spellings.split_ascii_whitespace().filter_map(|spelling| spelling.split_once('|')).any(is_spelling)
}

/// Walks the script of a new shell, in the program's place.
fn in_new_shell(run: &mut Run, walk: impl FnOnce(&mut Shell) -> Completion) {
    let completion = run.start(|shell| {
        shell.scope = shell.scope.for_child();
        shell.untested(walk)
    });
    run.end_as(completion);
}

fn powershell(run: &mut Run) {
    let mut words = run.words;
    while let Some((word, rest)) = words.split_first() {
        let is_dashed = word.text.starts_with(['-', '\u{2013}', '\u{2014}']) || switches(&word.text).is_some();
        let name = word.text.trim_start_matches(['-', '/', '\u{2013}', '\u{2014}']).to_lowercase();
        match name.as_str() {
            "" => break,
            // Only Windows PowerShell takes a first word for a command.
            _ if !is_dashed && run.name == "powershell" => return run_commands(run, &Value::join(words, " ")),
            _ if !is_dashed => return run_powershell_file(run, word, rest),
            _ if is_option(&name, "c|ommand") && rest.first().is_none_or(|first| first.text == "-") => break,
            _ if is_option(&name, "c|ommand") => return run_commands(run, &Value::join(rest, " ")),
            "cwa" | "commandwithargs" => return run_commands(run, &rest.first().cloned().unwrap_or_default()),
            _ if is_option(&name, "f|ile") => match rest.split_first().filter(|(path, _)| path.text != "-") {
                Some((path, arguments)) => return run_powershell_file(run, path, arguments),
                None => break,
            },
            _ if is_option(&name, "e|ncodedcommand ec|") => {
                return run_commands(run, &decoded(&rest.first().cloned().unwrap_or_default()));
            }
            _ if is_option(&name, "h|elp ?|") || (is_option(&name, "v|ersion") && run.name == "pwsh") => return,
            _ if is_option(&name, "wo|rkingdirectory wd|") => {
                rest.first().into_iter().for_each(|folder| run.enter(folder))
            }
            _ => {}
        }
        let takes_value = is_option(&name, VALUED) || is_option(&name, "v|ersion wo|rkingdirectory wd|");
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    run_input(run, run_commands);
}

fn run_input(run: &mut Run, run_text: fn(&mut Run, &Value)) {
    match run.shell.stdin.take() {
        Some(script) => {
            run_text(run, &script);
            run.shell.stdin = Some(script.with(""));
        }
        None => run.opaque("interactive", "it starts a shell whose commands come later", &[]),
    }
}

fn decoded(digits: &Value) -> Value {
    let bytes = base64::engine::general_purpose::STANDARD.decode(digits.text.split_whitespace().collect::<String>());
    digits.with(bytes.map_or(UNKNOWN.into(), |bytes| text::decode_wide(&bytes).replace('\0', " ")))
}

fn run_commands(run: &mut Run, script: &Value) {
    if !is_blank(&script.text) {
        run.drop_own_command();
    }
    in_new_shell(run, |shell| shell.evaluate(Dialect::PowerShell, script));
}

/// Records the running of a file. None, after an `opaque` effect if one is due, if its text is not to be walked.
pub fn script_text(run: &mut Run, path: &Value, arguments: &[Value]) -> Option<Value> {
    let content = script_file(run, path);
    if is_set_up_script(&path.text) && is_blank(&content.text) {
        run.output = Some(Value::default());
        return None;
    }
    let content = run.shell.load_start(&content);
    if is_blank(&content.text) && !is_known(&content.text) {
        unread(run, path, arguments);
        return None;
    }
    Some(content)
}

pub fn run_powershell_file(run: &mut Run, path: &Value, arguments: &[Value]) {
    let path = path.with(path.text.replace('\\', "/"));
    if let Some(content) = script_text(run, &path, arguments) {
        in_new_shell(run, |shell| shell.reading(&path.text, |shell| shell.powershell_file(&path, &content, arguments)));
    }
}

/// Runs a batch file in the cmd that is being walked.
pub fn run_batch_file(run: &mut Run, path: &Value, arguments: &[Value]) {
    if let Some(content) = script_text(run, path, arguments) {
        let completion =
            run.within(|shell| shell.reading(&path.text, |shell| shell.batch_file(path, &content, arguments)));
        run.end_as(completion);
    }
}

/// Runs a batch file from another shell, which starts a cmd for it.
pub fn start_batch_file(run: &mut Run, path: &Value) {
    let outer = run.shell.scope.clone();
    run.shell.scope = outer.for_child();
    run_batch_file(run, path, &run.words.iter().map(quoted).collect::<Vec<_>>());
    run.shell.scope = outer;
}

/// A word as shells put it on cmd's line. They do not escape the quotes in it, since cmd has no way to.
fn quoted(word: &Value) -> Value {
    if word.text.is_empty() || word.text.contains([' ', '\t']) {
        word.with(format!("\"{}\"", word.text))
    } else {
        word.clone()
    }
}

fn cmd(run: &mut Run) {
    let mut delays = false;
    for (position, word) in run.words.iter().enumerate() {
        let switches = switches(&word.text).unwrap_or_default();
        delays |= switches.iter().any(|switch| among(switch, "v v:on"));
        // The command may be joined to its switch.
        let joined = ["/c", "/C", "/k", "/K"]
            .iter()
            .find_map(|switch| word.text.strip_prefix(switch))
            .filter(|rest| !rest.starts_with('/'));
        if joined.is_none() && !switches.iter().any(|switch| among(switch, "c k r")) {
            continue;
        }
        let words = joined
            .filter(|rest| !rest.is_empty())
            .map(|rest| word.with(rest))
            .into_iter()
            .chain(run.words.iter().skip(position + 1).cloned());
        let line = Value::join(&words.map(|word| quoted(&word)).collect::<Vec<_>>(), " ");
        if !is_blank(&line.text) {
            run.drop_own_command();
        }
        return in_new_shell(run, |shell| {
            if delays {
                shell.scope.set(DELAYED_EXPANSION, Value::default());
            }
            shell.cmd_line(&line.with(without_outer_quotes(&line.text)))
        });
    }
    if !run.words.iter().any(|word| word.text.ends_with("/?")) {
        run_input(run, |run, script| in_new_shell(run, |shell| shell.cmd_line(script)));
    }
}

/// cmd drops the first and the last quote of its line, unless they are the only ones and enclose a program's name.
fn without_outer_quotes(line: &str) -> String {
    let Some(rest) = line.strip_prefix('"') else { return line.into() };
    let (inner, after) = rest.rsplit_once('"').unwrap_or((rest, ""));
    let is_program = [".exe", ".bat", ".cmd"].iter().any(|ending| inner.to_lowercase().ends_with(ending))
        && inner.split(' ').next().is_some_and(|start| start.contains(['\\', '/']))
        && !inner.contains(['"', '&', '<', '>', '|', '^']);
    if is_program { line.into() } else { format!("{inner}{after}") }
}

/// Linux under Windows has a home and a top folder of its own.
fn subsystem(run: &mut Run) {
    if let Some(name) = run.args.value("--unregister") {
        return run.destroy("volume", &name.text);
    }
    let mut words = run.args.rest(0);
    let starts_at_home =
        words.first().is_some_and(|first| first.text == "~" || first.text == run.shell.environment.home);
    words.drain(..usize::from(starts_at_home));
    if words.is_empty() && run.args.options.iter().any(|flag| !flag.is("-d --distribution -u --user --cd")) {
        return;
    }
    let outer = run.shell.scope.clone();
    let folder = run.args.value("--cd").map_or_else(
        || if starts_at_home { "~" } else { outer.cwd() }.into(),
        |folder| paths::from_windows(&folder.text),
    );
    let folder = match folder.split_once(':').filter(|_| paths::has_drive(&folder)) {
        Some((drive, rest)) => format!("/mnt/{}{rest}", drive.to_lowercase()),
        None => folder,
    };
    run.shell.move_to(Machine::Remote(SUBSYSTEM.into()), &folder);
    words.extend(words.is_empty().then(|| Value::new("sh")));
    // Without `--exec`, the line goes to a shell as Windows has quoted it.
    match words.as_slice() {
        [script] if !run.has("-e --exec") => run.wrap_script(script),
        _ if run.has("-e --exec") || words.iter().any(|word| word.text.contains(' ')) => run.wrap(&words),
        _ => run.wrap_script(&Value::join(&words, " ")),
    }
    run.shell.scope = outer;
}
