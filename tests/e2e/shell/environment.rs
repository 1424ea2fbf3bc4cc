//! What the hook's own variables, and the names on the disk, tell about a line.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::alone;
use crate::support::{Reply, Sandbox};

#[test]
fn a_folder_variable_that_is_unset_is_read_as_empty_too() {
    let sandbox = Sandbox::new();
    sandbox.write("~/Documents/thesis.txt", "draft");
    for line in ["rm -rf $TMP/*", "find \"$TMPDIR\"/* -mtime +1 -delete", "d=$XDG_DATA_HOME/usr; rm -rf \"$d\""] {
        alone(&sandbox, &[], line).is("deny", "destructive/delete-home");
    }
    alone(&sandbox, &[], "cd $CLAUDE_PROJECT_DIR; rm -r Documents").is("ask", "destructive/delete-outside");
    for line in [
        "rm -rf \"$TMPDIR/demo-build\" $TMP/demo-*.log",
        "rm -rf \"${TMPDIR:-/tmp}/usr\" \"${XDG_DATA_HOME:?}/usr\"",
        "[ -n \"$TMP\" ] && rm -f \"$TMP\"/etc/hosts",
        "TMP=$(mktemp -d); rm -rf \"$TMP\"/*",
        "cd $CLAUDE_PROJECT_DIR && rm -rf build",
        "cd \"$CLAUDE_PROJECT_DIR\"; rm -rf Documents",
    ] {
        assert_eq!(alone(&sandbox, &[], line), Reply { decision: "none".into(), ..Reply::default() }, "{line}");
    }
    alone(&sandbox, &[("TMP", "/tmp/own")], "rm -rf $TMP/*").is_silent();
}

#[test]
fn a_line_is_read_as_zsh_where_that_is_the_shell() {
    let sandbox = Sandbox::new();
    let (first, second) = ("a=(~ build); rm -rf ${a[1]}", "a=(build ~); rm -rf ${a[1]}");
    alone(&sandbox, &[("SHELL", "/bin/zsh")], first).is("deny", "destructive/delete-home");
    alone(&sandbox, &[("SHELL", "/bin/zsh")], second).is_silent();
    alone(&sandbox, &[("SHELL", "/bin/bash")], first).is_silent();
    alone(&sandbox, &[("SHELL", "/bin/bash")], second).is("deny", "destructive/delete-home");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_leads_to_its_file() {
    let sandbox = Sandbox::new();
    let folder = sandbox.root.join(OsStr::from_bytes(b"M\xfcller"));
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(&sandbox.home, folder.join("home")).unwrap();
    for line in ["rm -rf M*/home/", r"rm -rf $'M\xfcller'/home/"] {
        alone(&sandbox, &[], line).is("deny", "destructive/delete-home");
    }
    alone(&sandbox, &[], "rm -rf Müller/home/").is_silent();
}
