//! Backup tools and virtual machines, whose stores hold the only copy of what they keep. Their other subcommands are unknown.

use crate::shell::table::Act::Destroy;
use crate::shell::table::{Program, program};

const fn removes_backups(names: &'static str) -> Program {
    program(names).help("-h").dry("-n --dry-run").act(Destroy("backup"))
}

pub const PROGRAMS: &[Program] = &[
    program("restic rustic")
        .valued("-r --repo --repository-file -p --password-file --password-command --cache-dir -o --option")
        .verbs(&[removes_backups("forget")]),
    program("borg").valued("-r --repo --remote-path --rsh").verbs(&[removes_backups("delete prune repo-delete")]),
    program("kopia")
        .valued("--config-file")
        .verbs(&[program("snapshot").verbs(&[removes_backups("delete").only_with("--delete")])]),
    program("tmutil").verbs(&[removes_backups("delete deletelocalsnapshots")]),
    program("virsh").valued("-c --connect").verbs(&[
        program("vol-delete vol-wipe pool-delete").valued("--pool").act(Destroy("volume")),
        program("undefine").only_with("--remove-all-storage --storage").act(Destroy("volume")),
        removes_backups("snapshot-delete"),
    ]),
    program("vboxmanage").verbs(&[program("unregistervm").only_with("--delete --delete-all").act(Destroy("volume"))]),
    program("colima limactl multipass orb orbctl incus lxc ddev lando")
        .verbs(&[program("delete destroy purge").help("-h").act(Destroy("volume"))]),
    program("qm pct").verbs(&[program("destroy").act(Destroy("volume")), removes_backups("delsnapshot")]),
];
