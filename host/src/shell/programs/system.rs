//! Processes, disks and the state of the machine, and the programs that policies know by their arguments.

use crate::model::Action;
use crate::shell::resource::Operation;
use crate::shell::state::files::Write;
use crate::shell::table::Act::Destroy;
use crate::shell::table::Role::{Read, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

pub const PROGRAMS: &[Program] = &[
    program("ps").valued("-o -O -p -u -U -g -G -t -C --sort --format --pid --ppid --user").custom(list_processes),
    program("pgrep pidof pstree top htop lsof free uptime vmstat iostat w who last id groups whoami logname tty"),
    program("uname lscpu lsblk lsusb lspci lsmod blkid findmnt locale sw_vers lsb_release netstat getent"),
    program("tldr apropos whatis whereis where cygpath wslpath renice tasklist say notify-send"),
    // These only report, unless they are told to set something.
    program("date").unknown_with("-s --set"),
    program("dmesg").unknown_with("-c -C --clear --read-clear"),
    program("journalctl").unknown_with("--vacuum-size --vacuum-time --vacuum-files --rotate"),
    program("man info").unknown_with("-P --pager -H --html"),
    program("ss").unknown_with("-K --kill"),
    program("logger").unknown_with("-n --server"),
    program("nvidia-smi").single_dash().unknown_with("-r -gpu-reset -pl -power-limit -pm"),
    program("hostname").custom(|run| unknown_if(run, !run.args.operands.is_empty())),
    program("sysctl")
        .custom(|run| unknown_if(run, run.has("-w -p --write --load --system") || run.args.word(0).contains('='))),
    program("ifconfig route arp").custom(|run| unknown_if(run, run.args.operands.len() > 1 || run.has("-d -s"))),
    program("which").custom(locate),
    program("hookrein"),
    program("mkfs newfs mke2fs mkswap mkdosfs mkntfs blkdiscard")
        .help("--help")
        .dry("--dry-run")
        .custom(make_file_system),
    program("wipefs").help("-h").only_with("-a --all -o --offset").dry("-n --no-act").custom(write_devices),
    program("fdisk cfdisk gdisk parted").help("--help").dry("-l --list -x --list-details").custom(write_devices),
    program("sfdisk")
        .valued("-N --partno -X --label -Y -O -w --wipe -W")
        .help("-h")
        .dry("-n --no-act -l --list -d --dump -J --json -F --list-free -s --show-size -V --verify -g")
        .custom(write_devices),
    program("sgdisk").help("--help").dry("-P --pretend").custom(|run| {
        if !run
            .args
            .options
            .iter()
            .all(|flag| flag.is("-p --print -v --verify -O --print-mbr") || flag.name.starts_with("--info"))
        {
            write_devices(run);
        }
    }),
    program("badblocks").only_with("-w").custom(write_devices),
    program("hdparm")
        .only_with("--security-erase --security-erase-enhanced --trim-sector-ranges")
        .custom(write_devices),
    program("cryptsetup nvme").verbs(&[
        program("luksFormat luksErase erase format sanitize").custom(write_devices),
        program("status luksDump list"),
    ]),
    program("diskutil").verbs(&[
        program("eraseDisk eraseVolume zeroDisk randomDisk secureErase partitionDisk reformat").custom(erase_disk),
        program("apfs")
            .verbs(&[program("deleteVolume deleteContainer eraseVolume").custom(erase_disk), program("list")]),
        program("list info"),
    ]),
    program("lvremove vgremove pvremove").help("-h").dry("-t --test").act(Destroy("volume")),
    program("zfs zpool")
        .verbs(&[program("destroy rollback").dry("-n").act(Destroy("volume")), program("list status get")]),
    program("crontab").valued("-u").operands(&[Read]).custom(crontab),
    program("userdel deluser").help("-h").operands(&[Text]).act(Destroy("account")),
    program("security").verbs(&[
        program("find-generic-password find-internet-password dump-keychain")
            .custom(|run| run.read_environment("KEYCHAIN_PASSWORD")),
        program("delete-generic-password delete-internet-password").valued("-a -s -l").custom(|run| {
            let name = run.args.value("-s -l").unwrap_or_default();
            run.affect(Action::Delete, &run.here(), "password", &name.text)
        }),
    ]),
    program("convert magick").custom(convert),
    program("ffprobe identify pdfinfo").operands(&[Text]),
    program("exiftool").custom(|run| unknown_if(run, run.words.iter().any(|word| word.text.contains(['=', '<'])))),
];

/// Prints where a program lies. The hook has the same `PATH` as the client's shell.
pub fn locate(run: &mut Run) {
    let name = run.args.word(0).to_owned();
    let path = run.shell.program_path(&name);
    run.print(path + "\n");
    run.completion.asks = true;
}

/// Among options without a dash, `e` adds each process's environment.
fn list_processes(run: &mut Run) {
    let letters = run.words.first().map_or("", |word| &word.text);
    if run.has("-E") || (!letters.starts_with('-') && letters.contains('e')) {
        run.read_environment("*");
    }
}

fn unknown_if(run: &mut Run, changes: bool) {
    if changes {
        run.unknown();
    }
}

/// The options for a trial differ from one file system to the next, and elsewhere `-n` gives a label.
fn make_file_system(run: &mut Run) {
    let recorder = &run.shell.recorder;
    let program = recorder
        .current
        .and_then(|index| recorder.commands.get(index as usize))
        .map_or("", |command| command.program());
    let is_dry = match program {
        _ if program == "mke2fs" || program.starts_with("mkfs.ext") => {
            run.words.iter().any(|word| among(&word.text, "-n -nv -vn"))
        }
        "mkfs.xfs" | "newfs" => run.words.iter().any(|word| word.text == "-N"),
        "mkntfs" | "mkfs.ntfs" => run.has("-n --no-action"),
        _ => false,
    };
    if !is_dry {
        write_devices(run);
    }
}

fn write_devices(run: &mut Run) {
    if run.args.operands.last().is_some_and(|word| among(&word.text, "print p")) {
        return;
    }
    let devices: Vec<_> = run.args.operands.iter().filter(|word| word.text.starts_with("/dev/")).cloned().collect();
    for device in if devices.is_empty() { run.args.rest(run.args.operands.len().saturating_sub(1)) } else { devices } {
        run.shell.change(Action::Modify, &device, false, &[]);
    }
}

/// The disk may be named without `/dev/`.
fn erase_disk(run: &mut Run) {
    run.args
        .operands
        .iter_mut()
        .filter(|word| word.text.starts_with("disk"))
        .for_each(|word| word.text.insert_str(0, "/dev/"));
    write_devices(run);
}

fn crontab(run: &mut Run) {
    if run.has("-r") {
        run.destroy("schedule", "crontab");
    } else if !run.has("-l") {
        // A table that is made from the old one keeps its entries.
        let lists = |command: &crate::model::Command| {
            command.program() == "crontab" && command.argv.iter().any(|word| word == "-l")
        };
        if !run.has("-e") && !run.shell.recorder.commands.iter().any(lists) {
            run.operate(Operation::Overwrite, &run.here(), "schedule", "crontab", &[]);
        }
        run.opaque("program", "it sets commands to run later", &[]);
    }
}

fn convert(run: &mut Run) {
    let files: Vec<Value> = run
        .args
        .operands
        .iter()
        .filter(|word| crate::shell::state::mention::looks_like_path(&word.text))
        .cloned()
        .collect();
    if let Some((output, inputs)) = files.split_last() {
        run.read_all(inputs, false);
        run.write(output, Write::Replace);
    }
}
