//! The command that a program is given to run, where no entry says so but the shape of the line does.

use super::containers::run_on;
use super::remote::run_remotely;
use crate::shell::resource::Location;
use crate::shell::state::scope::Machine;
use crate::shell::table::{Run, table_name};
use crate::shell::value::{Value, among, without_option};

/// Subcommands that run a command on another machine, as in `gcloud compute ssh` and `lxc exec`.
pub const RUNNING_ELSEWHERE: &str = "ssh exec run-command send-command execute-command";
/// Those of them that enter a container.
const ENTERING_CONTAINERS: &str = "exec execute-command";
/// Options that take a line, as in `nodemon --exec`.
const RUNNING_HERE: &str = "--exec --run --cmd --command";
/// These follow such a subcommand, and name no machine.
const NO_MACHINES: &str = "console invoke";

/// Walks what follows `--`, or the line after such a subcommand or option. It must start with a known program.
pub fn walk(run: &mut Run, location: &Location) {
    let (own, rest) =
        run.words.split_at(run.words.iter().position(|word| word.text == "--").unwrap_or(run.words.len()));
    let argv = rest.get(1..).filter(|argv| argv.first().is_some_and(starts_with_program));
    let Some(after_verb) = own.splitn(2, |word| among(&word.text, RUNNING_ELSEWHERE)).nth(1) else {
        argv.inspect(|argv| _ = run.start(|shell| shell.run(argv)));
        let given = own.iter().zip(own.iter().skip(1)).filter(|(option, _)| among(&option.text, RUNNING_HERE));
        given.filter(|(_, line)| starts_with_program(line)).for_each(|(_, line)| _ = run.start_script(line));
        return;
    };
    let is_name =
        |word: &&Value| !word.text.starts_with('-') && !word.text.contains(' ') && !among(&word.text, NO_MACHINES);
    let name = after_verb.first().filter(is_name).map_or(run.name, |word| &word.text).to_owned();
    let location = if location.is_here() { Location::elsewhere() } else { location.clone() }.within(&name);
    let is_container = own.iter().any(|word| among(&word.text, ENTERING_CONTAINERS));
    let machine = if is_container { Machine::RunningContainer(name) } else { Machine::Remote(name) };
    let quoted = || after_verb.iter().filter(|word| word.text.contains(' ')).map(script_in).find(starts_with_program);
    match argv {
        Some([script]) => run_remotely(run, machine, location, script),
        Some(argv) => run_on(run, machine, location, argv),
        None => quoted().iter().for_each(|script| run_remotely(run, machine.clone(), location.clone(), script)),
    }
}

fn starts_with_program(line: &Value) -> bool {
    line.text.split_whitespace().next().is_some_and(|word| super::find(&table_name(word)).is_some())
}

/// The word may be `--command=LINE`, or hold a JSON list of lines, as AWS's `commands=["LINE"]` does.
fn script_in(word: &Value) -> Value {
    let value = without_option(&word.text);
    let list = value.find('[').zip(value.rfind(']')).and_then(|(start, end)| value.get(start..=end));
    let lines = list
        .filter(|_| !starts_with_program(&word.with(value)))
        .and_then(|list| serde_json::from_str::<Vec<String>>(list).ok());
    word.with(lines.map_or_else(|| value.to_owned(), |lines| lines.join("\n")))
}
