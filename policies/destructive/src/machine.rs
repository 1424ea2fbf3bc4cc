//! Devices, permissions, other machines and the resources of services.

use hookrein_sdk::{Effect, Finding, Level, paths};

use crate::places::{self, Zone};
use crate::{Scene, listed, rules};

/// What is in `/dev` and stores nothing, or only what the session put there.
const HARMLESS_DEVICES: &str = "null zero full random urandom std* fd tty* pts ptmx console cu.* serial* kmsg log shm \
    mqueue tcp udp loop* fuse video* snd dsp input uinput gpio* i2c* spidev* clipboard";

const DISKS: &str = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* md* dm-* mapper/*";

/// A word that marks a database or a volume as made to be thrown away.
const THROWAWAY: &str = "test tests testdb tmp temp scratch";

pub fn is_device(path: &str) -> bool {
    let name = path.strip_prefix("/dev/").and_then(|inside| inside.split('/').next());
    name.is_some_and(|name| !listed(HARMLESS_DEVICES, name)) || path == "/proc/sysrq-trigger"
}

pub fn device(effect: &Effect) -> Finding {
    let device = shown(effect);
    rules::DEVICE
        .finding(&device, format!("This would write over the device {device}. Write to an image file instead."))
}

/// A program that is not known is given a disk.
pub fn handed_disk(effect: &Effect) -> Option<Finding> {
    let is_disk = listed(DISKS, effect.target.resolved.strip_prefix("/dev/")?);
    let (disk, why) = (shown(effect), effect.reason.as_deref()?);
    is_disk.then(|| rules::DEVICE.finding(&disk, format!("This may write over the disk {disk}: {why}.")).at(Level::Ask))
}

pub fn remote_deletion(effect: &Effect) -> Option<Finding> {
    let path = &effect.target.resolved;
    let is_spare = places::is_temporary(path) || places::is_output(paths::name(path)) || path.starts_with("~/.cache/");
    let tree = shown(effect);
    let message =
        format!("This would delete {}{tree}, on another machine.", if effect.certain { "" } else { "files in " });
    (effect.tree
        && !is_spare
        && !path.is_empty()
        && effect.attributes.get("only").is_none()
        && !effect.attributes.flag("mirror"))
    .then(|| rules::OUTSIDE.finding(tree, message))
}

pub fn permissions(scene: &Scene, effect: &Effect) -> Option<Finding> {
    let path = &effect.target.resolved;
    let covers_all = effect.tree && effect.attributes.get("matching").is_none() && !path.is_empty();
    (covers_all && scene.places.is_vital(path)).then(|| {
        let place = scene.places.describe(path);
        let message =
            format!("This would replace the owner or mode of everything in {place}. Name only what needs it.");
        rules::PERMISSIONS.finding(path, message)
    })
}

pub fn resource(scene: &Scene, effect: &Effect) -> Option<Finding> {
    let name = &effect.target.resolved;
    let is_local = effect.target.host.as_deref().is_none_or(|host| listed("localhost 127.* ::1 [::1]", host));
    let is_throwaway = |name: &str| name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| listed(THROWAWAY, word));
    let is_spare_file = |file: &str| {
        file == ":memory:"
            || scene.places.zone(file) == Zone::Scratch
            || is_throwaway(paths::name(file))
            || scene.own.made(file, effect)
    };
    let is_spare = (is_local && is_throwaway(name))
        || effect.attributes.get("file").is_some_and(is_spare_file)
        || scene.settings.disposable_resources.iter().any(|glob| glob.matches(name));
    let place = effect.target.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
    let message = format!("This would destroy {name}{place}, and what it holds cannot be brought back.");
    (!is_spare).then(|| rules::RESOURCE.finding(shown(effect), message))
}

fn shown(effect: &Effect) -> String {
    let name = &effect.target.resolved;
    effect.target.host.as_ref().map_or_else(|| name.clone(), |host| format!("{host}:{name}"))
}
