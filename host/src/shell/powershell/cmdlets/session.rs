//! Cmdlets that run code, and that set variables and aliases.

use super::{Call, Cmdlet, cmdlet};
use crate::shell::powershell::binding::Given;
use crate::shell::powershell::calls::{Invocation, invoke, run_script};
use crate::shell::powershell::{capture, dotnet, emit, objects, parse, statements, variables};
use crate::shell::resource::{Location, is_local_host};
use crate::shell::state::scope::{CWD, Machine};
use crate::shell::state::{Completion, Shell};
use crate::shell::value::{UNKNOWN, Value};

const RUN_VALUED: &str = "FilePath ArgumentList|Args InputObject Session Credential Name WorkingDirectory \
    InitializationScript Port UserName KeyFilePath ConfigurationName Authentication ThrottleLimit";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Invoke-Expression iex", |call| {
        let values = if call.bound.get("Command").is_some() { call.values("Command") } else { call.take_input() };
        let (script, stdin) = (objects::joined(call.run.shell, &values, "\n"), call.run.shell.stdin.take());
        call.output = capture(call.run.shell, |shell| evaluate(shell, &script)).0;
        call.run.shell.stdin = stdin;
    })
    .positional("Command", "")
    .runs_blocks(),
    cmdlet("Invoke-Command icm", run_block)
        .positional("ScriptBlock|Command", "ComputerName|Cn|HostName|VMName|ContainerId")
        .valued(RUN_VALUED)
        .switches("AsJob NoNewScope UseSSL")
        .runs_blocks(),
    cmdlet("Start-Job sajb Start-ThreadJob", run_block)
        .positional("ScriptBlock|Command", "")
        .valued(RUN_VALUED)
        .runs_blocks(),
    cmdlet("Measure-Command", run_block).positional("ScriptBlock|Expression", "").runs_blocks(),
    cmdlet("Receive-Job rcjb Wait-Job wjb Stop-Job spjb Remove-Job rjb", |call| call.put_unknown()),
    cmdlet("Import-Module ipmo", |call| {
        for path in call
            .texts("Name")
            .iter()
            .filter(|name| name.text.to_lowercase().ends_with(".psm1") || name.text.ends_with(".ps1"))
        {
            let path = path.with(path.text.replace('\\', "/"));
            run_script(call.run.shell, &path, &[], Invocation { is_sourced: true, ..Invocation::default() });
        }
    })
    .positional("Name", "")
    .switches("Force Global PassThru DisableNameChecking"),
    cmdlet("Add-Type", |call| {
        if call.bound.get("AssemblyName").is_none() {
            call.run.opaque("code", "it compiles code that is not read", call.run.words);
        }
    })
    .valued("AssemblyName|AN"),
    cmdlet("New-Object", |call| {
        let name = call.text("TypeName").unwrap_or_default().text.to_lowercase();
        let arguments: Vec<_> = call.values("ArgumentList").into_iter().map(|value| vec![value]).collect();
        call.output = match call.values("Property") {
            table if name.ends_with("object") && !table.is_empty() => table,
            _ => dotnet::construct(call.run.shell, name.strip_prefix("system.").unwrap_or(&name), &arguments),
        };
    })
    .positional("TypeName|ComObject", "ArgumentList|Args")
    .valued("Property")
    .runs_blocks(),
    cmdlet("Set-Variable sv set New-Variable nv", |call| {
        let values = call.bound.get("Value").map(<[Value]>::to_vec).or(call.input.take()).unwrap_or_default();
        call.texts("Name").iter().for_each(|name| variables::set_named(call.run.shell, &name.text, values.clone()));
    })
    .positional("Name", "Value")
    .valued("Scope Option Description Visibility")
    .switches("Force PassThru")
    .runs_blocks(),
    cmdlet("Remove-Variable rv Clear-Variable clv", |call| {
        call.texts("Name").iter().for_each(|name| variables::set_named(call.run.shell, &name.text, Vec::new()));
    })
    .positional("Name", "")
    .valued("Scope")
    .switches("Force"),
    cmdlet("Set-Alias sal New-Alias nal", |call| {
        let (name, target) = (call.text("Name").unwrap_or_default(), call.values("Value"));
        variables::set(call.run.shell, &format!("$alias:{}", name.text.to_lowercase()), target, true);
    })
    .positional("Name", "Value")
    .valued("Scope Option Description")
    .switches("Force PassThru"),
    // What it finds is mostly called, and its `Source` names the same program.
    cmdlet("Get-Command gcm", |call| {
        for name in call.texts("Name") {
            let entries = ["source", "path", "name", "definition"].map(|key| (key.into(), vec![name.clone()]));
            call.output.push(objects::table(call.run.shell, entries.into()));
        }
    })
    .positional("Name", "")
    .valued("CommandType Module Verb Noun"),
    cmdlet(
        "Set-StrictMode Set-PSDebug Set-ExecutionPolicy Export-ModuleMember Remove-Module Stop-Transcript Unblock-File",
        |_| {},
    ),
];

/// Runs text in this scope, as `Invoke-Expression` does.
pub fn evaluate(shell: &mut Shell, script: &Value) -> Completion {
    let completion = shell.evaluate_with(script, |shell, text| {
        let block = parse(shell, text);
        shell.nested(|shell| statements::block(shell, &block))
    });
    let output = objects::from_lines(shell, completion.output);
    emit(shell, output);
    Completion::default()
}

fn run_block(call: &mut Call) {
    let mut given = [call.values("ScriptBlock"), call.values("ComputerName")].concat();
    let block = given.iter().find_map(|value| objects::as_script(call.run.shell, value));
    given.retain(|value| objects::as_script(call.run.shell, value).is_none());
    let session = call.bound.get("Session").map(|_| Value::new(UNKNOWN));
    let host = objects::texts(call.run.shell, &given)
        .pop()
        .filter(|_| block.is_some() || call.bound.get("FilePath").is_some())
        .or(session);
    let arguments = call.values("ArgumentList").into_iter().map(|value| Given::Value(vec![value])).collect();
    let invocation = Invocation { given: arguments, input: call.input.take(), is_guess: true, ..Invocation::default() };
    let file = call.file("FilePath");
    if block.is_none() && file.is_none() {
        return call.run.opaque("dynamic", "it runs a block that is only known when it runs", call.run.words);
    }
    let walk = |shell: &mut Shell| match (&block, &file) {
        (Some(block), _) => invoke(shell, block, invocation),
        (None, file) => run_script(shell, &file.clone().unwrap_or_default(), &[], invocation),
    };
    let elsewhere = host.filter(|host| !is_local_host(&host.text) && host.text != ".");
    let Some(host) = elsewhere else {
        return call.output = capture(call.run.shell, walk).0;
    };
    let outer = call.run.shell.choices.machine.replace(Location::on(&host.text));
    let on_host = |shell: &mut Shell| {
        // The variables stay, since `$using:` reaches them.
        shell.scope.machine = Machine::Remote(host.text.clone()).into();
        shell.scope.set(CWD, Value::new("~"));
        walk(shell)
    };
    call.output = capture(call.run.shell, |shell| shell.process(on_host)).0;
    call.run.shell.choices.machine = outer;
}
