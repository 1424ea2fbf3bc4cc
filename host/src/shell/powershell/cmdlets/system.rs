//! Cmdlets for processes, disks, the machine, databases and clouds.

use super::{Call, Cmdlet, cmdlet};
use crate::model::Action;
use crate::shell::powershell::calls::run_program;
use crate::shell::powershell::capture;
use crate::shell::powershell::objects::{self, Object};
use crate::shell::resource::Location;
use crate::shell::state::files::Write;
use crate::shell::state::windows::split_command_line;
use crate::shell::value::{UNKNOWN, Value};

/// What a cmdlet with the verb `Remove` destroys, by its noun in lower case. Its first word may be the cloud's own.
const RESOURCES: &[(&str, &str)] = &[
    ("resourcegroup resource cfnstack ekscluster akscluster webapp functionapp keyvault", "infrastructure"),
    ("s3bucket gcsbucket storageaccount storagecontainer storageshare", "bucket"),
    ("database sqlserver rdsdbinstance rdsdbcluster cosmosdbaccount flexibleserver gcsqlinstance", "database"),
    ("ddbtable", "table"),
    ("vm ec2instance gceinstance", "instance"),
    ("disk ec2volume snapshot vhd", "volume"),
    ("localuser aduser iamuser mguser", "account"),
];

pub const REMOVE_RESOURCE: Cmdlet = cmdlet("", remove_resource)
    .positional(
        "Name|BucketName|TableName|StackName|DBInstanceIdentifier|InstanceId|Identity|Database|DatabaseName",
        "",
    )
    .valued("ResourceGroupName Region ServerName")
    .switches("Force WhatIf|wi");

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Start-Process saps start", start)
        .positional("FilePath|Path|PSPath", "ArgumentList|Args")
        .valued(
            "WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput|RSI Verb \
             WindowStyle Credential Environment",
        )
        .switches("Wait NoNewWindow|nnw PassThru LoadUserProfile UseNewEnvironment WhatIf|wi"),
    cmdlet("Get-Process gps ps", |call| {
        let names = call.texts("Name");
        call.output = match call.bound.get("Id") {
            Some(_) => objects::unknown([]),
            None if names.is_empty() => vec![objects::process("*")],
            None => names.iter().map(|name| objects::process(&name.text)).collect(),
        };
    })
    .positional("Name|ProcessName", "")
    .valued("Id|PID")
    .switches("IncludeUserName Module FileVersionInfo"),
    cmdlet("Stop-Process spps kill", stop)
        .positional("Id", "")
        .valued("Name|ProcessName InputObject")
        .switches("Force PassThru WhatIf|wi"),
    cmdlet("Stop-Computer", |call| call.act_as("poweroff", [])).switches("Force WhatIf|wi"),
    cmdlet("Restart-Computer", |call| call.act_as("reboot", [])).switches("Force WhatIf|wi"),
    cmdlet("Format-Volume", erase).positional("DriveLetter", "").switches("Force Full WhatIf|wi"),
    cmdlet("Clear-Disk", erase).positional("Number|DiskNumber", "").switches("RemoveData RemoveOEM WhatIf|wi"),
    cmdlet("Initialize-Disk", erase).positional("Number|DiskNumber", "").switches("PassThru WhatIf|wi"),
    cmdlet("Remove-Partition", erase)
        .positional("Number|DiskNumber", "")
        .valued("DriveLetter PartitionNumber")
        .switches("WhatIf|wi"),
    cmdlet("Clear-RecycleBin", |call| {
        call.run.affect(Action::Delete, &call.run.here(), "recycle-bin", "all deleted files")
    })
    .switches("Force WhatIf|wi"),
    cmdlet("Invoke-Sqlcmd Invoke-DbaQuery", |call| {
        let options = [("ServerInstance", "-S"), ("Database", "-d"), ("Query", "-Q"), ("InputFile", "-i")];
        let given = options.map(|(name, option)| call.text(name).map(|value| [Value::new(option), value]));
        call.act_as("sqlcmd", given.into_iter().flatten().flatten());
        call.put_unknown();
    })
    .positional("Query", "")
    .valued(
        "ServerInstance|SqlInstance Database InputFile|File Username Password ConnectionString QueryTimeout Variable",
    ),
];

fn start(call: &mut Call) {
    let program = call.text("FilePath").unwrap_or_default();
    if program.text.contains("://") {
        call.run.fetch(&program);
        return;
    }
    // The arguments are joined without quotes, and the program splits them again.
    let line = call.text("ArgumentList").unwrap_or_default();
    let words = split_command_line(&line.text).into_iter().map(|word| line.with(word));
    let argv: Vec<_> = [program.with(program.text.replace('\\', "/"))].into_iter().chain(words).collect();
    let files = ["RedirectStandardOutput", "RedirectStandardError"].map(|name| call.file(name));
    let files = files.map(|file| file.map(|file| file.with(call.run.shell.absolute(&file.text))));
    let input = call.file("RedirectStandardInput").map(|file| call.run.read(&file, false));
    call.file("WorkingDirectory").iter().for_each(|folder| call.run.enter(folder));
    let outer = std::mem::replace(&mut call.run.shell.stdin, input);
    let mut output = Vec::new();
    call.run.within(|shell| {
        output = capture(shell, |shell| run_program(shell, &argv)).0;
        Default::default()
    });
    call.run.shell.stdin = outer;
    let output = Value::join(&objects::unknown(&output), "");
    files.iter().flatten().for_each(|file| call.run.shell.write(file, &output, Write::Replace));
    call.output = objects::unknown([]);
}

fn stop(call: &mut Call) {
    let processes = [call.take_input(), call.values("Id")].concat();
    let listed = processes.iter().filter_map(|process| {
        if let Object::Process(name) = objects::of(process) { Some(Value::new(name)) } else { None }
    });
    for name in listed.chain(call.texts("Name")).collect::<Vec<_>>() {
        call.act_as("taskkill /im", [name]);
    }
}

fn erase(call: &mut Call) {
    let drives = call
        .texts("DriveLetter")
        .into_iter()
        .map(|letter| format!("{}:", letter.text.trim_end_matches(':').to_uppercase()));
    let mut devices: Vec<_> =
        drives.chain(call.texts("Number").iter().map(|number| format!("PhysicalDrive{}", number.text))).collect();
    devices.extend(devices.is_empty().then(|| UNKNOWN.into()));
    devices.iter().for_each(|device| call.run.shell.erase_device(device));
}

/// The type of resource that a cmdlet of this name destroys.
pub fn resource_type(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let noun = name.strip_prefix("remove-")?;
    let has_cloud = ["az", "dba", "sql"].iter().any(|cloud| noun.starts_with(cloud));
    let is_noun = |known: &str| noun == known || (has_cloud && noun.ends_with(known));
    RESOURCES.iter().find(|(nouns, _)| nouns.split(' ').any(is_noun)).map(|(_, kind)| *kind)
}

fn remove_resource(call: &mut Call) {
    let kind = resource_type(call.run.name).unwrap_or("resource");
    let group = call.text("ResourceGroupName").unwrap_or_default();
    let name = call.text("Name").unwrap_or_else(|| Value::new(call.run.name));
    call.run.affect(Action::Delete, &Location::elsewhere().within(&group.text), kind, &name.text);
}
