//! Android devices. An application's data is often on the phone alone, and goes when the application does.

use super::remote::run_remotely;
use crate::model::Action;
use crate::shell::resource::Location;
use crate::shell::state::scope::Machine;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

pub const PROGRAMS: &[Program] = &[
    program("adb").valued("-s -t -H -P").options_first().verbs(&[
        program("shell exec-out").options_first().custom(shell),
        program("uninstall").valued("--user").custom(|run| remove_application(run, &run.args.rest(0))),
    ]),
    program("fastboot").valued("-s --slot").help("-h").custom(|run| {
        run.unknown();
        if run.has("-w") || among(run.args.word(0), "erase format") {
            run.affect(Action::Delete, &Location::elsewhere().within("device"), "volume", "");
        }
    }),
];

/// None for an emulator, which holds nothing to lose.
fn device(run: &mut Run) -> Option<String> {
    let serial = run.outer.value("-s").map(|serial| serial.text).or_else(|| run.variable("ANDROID_SERIAL"));
    let serial = serial.unwrap_or_else(|| "device".into());
    (!run.outer.has("-e") && !serial.starts_with("emulator-")).then_some(serial)
}

fn shell(run: &mut Run) {
    let line = Value::join(&run.args.operands, " ");
    let words: Vec<_> = line.text.split_whitespace().map(|word| line.with(word)).collect();
    let script = match words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
        ["pm", "clear" | "uninstall", ..] | ["cmd", "package", "clear" | "uninstall", ..] => {
            return remove_application(run, &words);
        }
        // Android's `cmd` calls a service, and is no shell.
        [] | ["cmd", ..] => return run.unknown(),
        ["run-as", application, ref rest @ ..] => {
            line.with(format!("cd /data/data/{application} && {}", rest.join(" ")))
        }
        _ => line.clone(),
    };
    match device(run) {
        Some(device) => {
            run_remotely(run, Machine::Remote(device.clone()), Location::elsewhere().within(&device), &script)
        }
        None => run.unknown(),
    }
}

/// The application is the last of the words.
fn remove_application(run: &mut Run, words: &[Value]) {
    run.unknown();
    let keeps_data = run.has("-k") || words.iter().any(|word| among(&word.text, "-k --cache-only"));
    if let Some((device, application)) = device(run).zip(words.last()).filter(|_| !keeps_data) {
        run.affect(Action::Delete, &Location::elsewhere().within(&device), "application data", &application.text);
    }
}
