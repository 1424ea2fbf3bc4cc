//! Processes, disks and the state of the machine, and the programs that policies know by their arguments.

use std::path::Path;

use crate::call::Action;
use crate::shell::files::Write;
use crate::shell::limits::READ_COST;
use crate::shell::table::Act::Destroy;
use crate::shell::table::Role::{self, Read, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

pub const PROGRAMS: &[Program] = &[
    program(
        "ps pgrep pidof pstree top htop lsof fuser free uptime vmstat iostat w who last id groups whoami \
             logname tty",
    ),
    program(
        "uname hostname arch date lscpu lsblk lsusb lspci lsmod blkid findmnt dmesg journalctl locale \
             sw_vers lsb_release",
    ),
    program(
        "netstat ss ifconfig ip route arp nvidia-smi sysctl getent man info tldr apropos whatis whereis \
             where cygpath wslpath",
    ),
    program("kill pkill killall renice taskkill tasklist say notify-send logger"),
    program("which").custom(locate),
    program("systemctl service launchctl")
        .verbs(&[program("status show cat list-units list-timers list is-active is-enabled print")]),
    program("hookrein"),
    program("mkfs newfs mke2fs mkswap mkdosfs mkntfs blkdiscard").dry("--dry-run").custom(write_devices),
    program("wipefs").only_with("-a --all -o --offset").dry("-n --no-act").custom(write_devices),
    program("fdisk sfdisk cfdisk gdisk sgdisk parted").dry("-l --list -p --print -d --dump").custom(write_devices),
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
        program("list info"),
    ]),
    program("lvremove vgremove pvremove").dry("-t --test").act(Destroy("volume")),
    program("zfs zpool").verbs(&[program("destroy").dry("-n").act(Destroy("volume")), program("list status get")]),
    program("crontab").valued("-u").operands(&[Read]).custom(crontab),
    program("userdel deluser").operands(&[Text]).act(Destroy("account")),
    program("security").verbs(&[program("find-generic-password find-internet-password dump-keychain")
        .custom(|run| run.read_environment("KEYCHAIN_PASSWORD"))]),
    program("convert magick").custom(convert),
    program("ffprobe identify exiftool pdfinfo").operands(&[Role::Text]),
];

/// Prints where a program lies. The hook has the same `PATH` as the client's shell.
pub fn locate(run: &mut Run) {
    let name = run.args.word(0).to_owned();
    let folders = std::env::var("PATH")
        .ok()
        .filter(|_| run.shell.sees_disk() && run.shell.record.spend(READ_COST))
        .unwrap_or_default();
    let on_path =
        folders.split_terminator(':').map(|folder| format!("{folder}/{name}")).find(|path| Path::new(path).is_file());
    let this_program =
        || std::env::current_exe().ok().filter(|path| path.ends_with(&name))?.into_os_string().into_string().ok();
    let found = on_path.or_else(|| run.shell.sees_disk().then(this_program)?);
    run.print(found.unwrap_or_else(|| format!("/usr/bin/{name}")) + "\n");
    run.outcome.asks = true;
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
        run.opaque("program", "it sets commands to run later", &[]);
    }
}

fn convert(run: &mut Run) {
    let files: Vec<Value> =
        run.args.operands.iter().filter(|word| crate::shell::mention::looks_like_path(&word.text)).cloned().collect();
    if let Some((output, inputs)) = files.split_last() {
        run.read_all(inputs, false);
        run.write(output, Write::Replace);
    }
}
