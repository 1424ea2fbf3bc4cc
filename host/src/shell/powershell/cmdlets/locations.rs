//! Cmdlets for the working folder, and for putting paths together.

use super::{Call, Cmdlet, PATH, cmdlet};
use crate::shell::powershell::paths::{self, Location};
use crate::shell::powershell::{members, objects, variables};
use crate::shell::value::{UNKNOWN, Value, hole, is_name};

/// The variable that holds the folder for `cd -`.
const PREVIOUS: &str = "$previous folder";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Set-Location cd sl chdir", |call| enter(call, false))
        .positional(PATH, "")
        .valued("StackName")
        .switches("PassThru"),
    cmdlet("Push-Location pushd", |call| enter(call, true))
        .positional(PATH, "")
        .valued("StackName")
        .switches("PassThru"),
    cmdlet("Pop-Location popd", |call| call.run.shell.pop_folder()).valued("StackName").switches("PassThru"),
    cmdlet("cd..", |call| call.run.shell.enter_folder(&Value::new(".."), false)),
    cmdlet("cd\\", |call| call.run.shell.enter_folder(&Value::new("/"), false)),
    cmdlet("Get-Location gl pwd", |call| call.output = vec![objects::item(call.run.shell, &Value::new("."))]),
    cmdlet("Join-Path", join).positional("Path|PSPath", "ChildPath AdditionalChildPath").switches("Resolve"),
    cmdlet("Split-Path", split)
        .positional(PATH, "")
        .switches("Parent Leaf LeafBase Extension Qualifier NoQualifier IsAbsolute Resolve"),
    cmdlet("New-PSDrive ndr", |call| {
        let (name, root) = (call.text("Name").unwrap_or_default(), call.file("Root").unwrap_or_default());
        let root = root.with(call.run.shell.logical(&root.text));
        variables::set(call.run.shell, &format!("$drive:{}", name.text.to_lowercase()), vec![root], true);
    })
    .positional("Name", "PSProvider Root")
    .valued("Description Scope Credential")
    .switches("Persist"),
];

fn enter(call: &mut Call, pushes: bool) {
    let is_given = call.bound.get("Path").is_some() || call.input.is_some();
    let subject = call.subjects().pop().unwrap_or_default();
    let ends_on_failure = call.text("ErrorAction").is_some_and(|action| action.text.eq_ignore_ascii_case("stop"));
    let shell = &mut *call.run.shell;
    let subject = objects::text(shell, &subject);
    let folder = match subject.text.as_str() {
        "" if pushes || is_given => Value::new("."),
        "" => shell.variable("HOME"),
        "-" | "+" => {
            variables::get(shell, PREVIOUS).and_then(|mut folders| folders.pop()).unwrap_or(Value::new(UNKNOWN))
        }
        _ => match paths::locate(shell, &subject) {
            Location::File(folder) => shell.wildcards(&folder, true).pop().unwrap_or_default(),
            _ => Value::new(UNKNOWN),
        },
    };
    variables::set(shell, PREVIOUS, vec![Value::new(shell.scope.cwd())], true);
    shell.enter_folder(&folder, pushes);
    shell.control.cwd_if_cd_fails.take_if(|_| ends_on_failure);
}

fn join(call: &mut Call) {
    let subjects = call.subjects();
    let rest = objects::texts(call.run.shell, &call.bound.rest);
    let names = [call.texts("ChildPath"), call.texts("AdditionalChildPath"), rest].concat();
    // It refuses an empty folder, so a variable that is not known cannot lead to the top.
    for mut path in objects::texts(call.run.shell, &subjects).into_iter().filter(|folder| !folder.text.is_empty()) {
        if let Some(name) =
            path.text.strip_prefix("\0${").and_then(|rest| rest.strip_suffix('}')).filter(|name| is_name(name))
        {
            path.text = hole(&format!("{name}:set"));
        }
        for name in &names {
            path.text = format!("{}/", path.text.trim_end_matches(['/', '\\']));
            path.push(&name.with(name.text.trim_start_matches(['/', '\\'])));
        }
        call.run.shell.recorder.spend(path.size());
        call.output.push(path);
    }
}

fn split(call: &mut Call) {
    let subjects = call.subjects();
    let parts = [
        ("Leaf", "name"),
        ("LeafBase", "basename"),
        ("Extension", "extension"),
        ("Qualifier", ""),
        ("NoQualifier", ""),
        ("IsAbsolute", ""),
    ];
    let part = parts.into_iter().find(|(switch, _)| call.bound.has(switch)).map_or("directoryname", |(_, part)| part);
    for path in objects::texts(call.run.shell, &subjects) {
        call.output.push(members::item_property(call.run.shell, &path.with(path.text.replace('\\', "/")), part));
    }
}
