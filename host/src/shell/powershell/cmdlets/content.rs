//! Cmdlets that read and write what files hold.

use super::items::get_from_providers;
use super::{Call, Cmdlet, PATH, cmdlet};
use crate::model::Node;
use crate::shell::powershell::objects::{self, Object};
use crate::shell::powershell::{paths, variables};
use crate::shell::state::files::Write;
use crate::shell::value::{UNKNOWN, Value, is_known};

const FILE_PATH: &str = "Path|FilePath|LiteralPath|PSPath|LP";
const CONTENT_VALUED: &str = "Encoding Filter Include Exclude Credential Stream";
const CONTENT_SWITCHES: &str = "Force NoNewline AsByteStream PassThru WhatIf|wi";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Get-Content gc cat type", get)
        .positional(PATH, "")
        .valued("ReadCount TotalCount|First|Head Tail|Last Delimiter Encoding Filter Include Exclude Credential Stream")
        .switches("Raw Force Wait AsByteStream"),
    cmdlet("Set-Content sc", |call| set(call, Write::Replace)).positional(PATH, "Value").valued(CONTENT_VALUED).switches(CONTENT_SWITCHES),
    cmdlet("Add-Content ac", |call| set(call, Write::Append)).positional(PATH, "Value").valued(CONTENT_VALUED).switches(CONTENT_SWITCHES),
    cmdlet("Clear-Content clc", |call| {
        call.files().iter().for_each(|path| call.run.shell.write(path, &Value::default(), Write::Replace));
    })
    .positional(PATH, "")
    .valued(CONTENT_VALUED)
    .switches("Force WhatIf|wi"),
    cmdlet("Out-File", |call| _ = save_input(call))
        .positional(FILE_PATH, "Encoding")
        .valued("Width InputObject")
        .switches("Append Force NoClobber|NoOverwrite NoNewline WhatIf|wi"),
    cmdlet("Tee-Object tee", |call| {
        call.output = save_input(call);
        call.text("Variable").iter().for_each(|name| variables::set_named(call.run.shell, &name.text, call.output.clone()));
    })
    .positional(FILE_PATH, "")
    .valued("Encoding Variable InputObject")
    .switches("Append"),
    cmdlet("Export-Csv epcsv", export)
        .positional(PATH, "Delimiter")
        .valued("Encoding InputObject QuoteFields|QF UseQuotes|UQ")
        .switches("Append Force NoClobber|NoOverwrite NoTypeInformation|NTI IncludeTypeInformation UseCulture NoHeader WhatIf|wi"),
    cmdlet("Export-Clixml", export).positional(PATH, "").valued("Depth Encoding InputObject").switches("Force NoClobber WhatIf|wi"),
    cmdlet("Start-Transcript", export).positional(PATH, "").switches("Append Force NoClobber WhatIf|wi"),
    cmdlet("Import-Csv ipcsv", read).positional(PATH, "Delimiter").valued("Header Encoding").switches("UseCulture"),
    cmdlet("Import-Clixml", read).positional(PATH, ""),
    cmdlet("Import-PowerShellDataFile", read).positional(PATH, ""),
    cmdlet("Format-Hex fhx", read).positional(PATH, "").valued("Count Offset Encoding"),
    cmdlet("Select-Xml", search).positional("XPath", "").valued("Path|LiteralPath Content Namespace"),
    cmdlet("Select-String sls", search)
        .positional("Pattern", PATH)
        .valued("Include Exclude Encoding Context Culture InputObject")
        .switches("Raw SimpleMatch CaseSensitive Quiet List NoEmphasis NotMatch AllMatches"),
    // A digest shows nothing of what was read.
    cmdlet("Get-FileHash", |call| {
        call.files().iter().for_each(|path| _ = call.run.shell.read(path, false));
        call.output = objects::unknown([]);
    })
    .positional(PATH, "Algorithm"),
];

fn get(call: &mut Call) {
    let subjects = call.subjects();
    get_from_providers(call, &subjects);
    for path in paths::files(call.run.shell, &subjects, call.bound.is_literal()) {
        let content = call.run.read(&path, false);
        if call.bound.has("Raw") || !is_known(&content.text) {
            call.output.push(content);
        } else {
            call.output.extend(objects::from_lines(call.run.shell, content));
        }
    }
}

fn read(call: &mut Call) {
    call.files().iter().for_each(|path| _ = call.run.read(path, false));
    call.put_unknown();
}

/// Text that comes through the pipe is searched itself, and a file's content is.
fn search(call: &mut Call) {
    call.input.iter_mut().for_each(|input| input.retain(|item| matches!(objects::of(item), Object::Item(_))));
    read(call);
    if call.bound.surely_has("Quiet") {
        call.output = objects::unknown([]);
    }
}

fn content(call: &mut Call, values: &[Value]) -> Value {
    let shell = &mut *call.run.shell;
    // Other objects are written as tables, in a form that is not known.
    let mut content =
        if call.bound.has("NoNewline") { objects::joined(shell, values, "") } else { objects::lines(shell, values) };
    if !values.iter().all(|value| matches!(objects::of(value), Object::Text(_) | Object::Bool(_))) {
        content.text.push_str(UNKNOWN);
    }
    content
}

fn set(call: &mut Call, how: Write) {
    let files = call.files();
    let values = if call.bound.get("Value").is_some() { call.values("Value") } else { call.take_input() };
    let content = content(call, &values);
    files.iter().for_each(|path| call.run.shell.write(path, &content, how));
}

fn save(call: &mut Call, content: &Value) {
    let how = if call.bound.surely_has("Append") { Write::Append } else { Write::Replace };
    for path in paths::files(call.run.shell, call.bound.get("Path").unwrap_or_default(), call.bound.is_literal()) {
        if !(call.bound.surely_has("NoClobber") && how == Write::Replace && call.run.shell.node(&path) == Node::File) {
            call.run.shell.write(&path, content, how);
        }
    }
}

fn save_input(call: &mut Call) -> Vec<Value> {
    let input = call.take_input();
    let content = content(call, &input);
    save(call, &content);
    input
}

fn export(call: &mut Call) {
    save(call, &call.run.unknown_output());
}
