use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

use super::with_host;
use crate::listed;

pub const RULE: Rule = Rule::deny("write-device", "Writing to a disk or another raw device.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "Writing to a disk, a partition or another device that stores something, as `dd`, `mkfs`, `format` and \
        `Clear-Disk` do. Handing a disk to a program that hookrein does not know gets ask. Terminals and /dev/null pass.",
    why: "One wrong letter in the device's name destroys a whole file system.",
    instead: "Write to an image file, and let the person copy it to the device.",
};

/// What is in `/dev` and stores nothing, or only what the session put there.
const HARMLESS_DEVICES: &str = "null zero full random urandom std* fd tty* pts ptmx console cu.* serial* kmsg log shm \
    mqueue tcp udp loop* fuse video* snd dsp input uinput gpio* i2c* spidev* clipboard";

const DISKS: &str = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* md* dm-* mapper/*";

pub fn is_device(path: &str) -> bool {
    if let Some(name) = path.strip_prefix("//./") {
        return !listed("pipe* nul con* com* lpt*", &name.to_ascii_lowercase());
    }
    let name = path.strip_prefix("/dev/").and_then(|inside| inside.split('/').next());
    name.is_some_and(|name| !listed(HARMLESS_DEVICES, name)) || path == "/proc/sysrq-trigger"
}

pub fn finding(effect: &Effect) -> Finding {
    let device = with_host(effect);
    RULE.finding(&device, format!("This would write over the device {device}. Write to an image file instead."))
}

/// A program that is not known is given a disk.
pub fn check_unknown_program(effect: &Effect) -> Option<Finding> {
    let is_disk = listed(DISKS, effect.target.resolved.strip_prefix("/dev/")?);
    let (disk, why) = (with_host(effect), effect.reason.as_deref()?);
    is_disk.then(|| {
        RULE.finding(&disk, format!("This may write over the disk {disk}: {why}. Give it an image file instead."))
            .at(Level::Ask)
    })
}
