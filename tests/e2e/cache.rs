//! The cache only ever makes a call quicker: whatever state it is in, the answer is the same.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use serde_json::json;

use crate::components::{Guest, saying};
use crate::support::{BINARY, Reply, Sandbox};

/// With only one small policy, so that compiling it anew is quick.
pub fn denying(guest: &[u8]) -> Sandbox {
    let sandbox = Sandbox::with_own_cache();
    sandbox.write("~/.config/hookrein/own.wasm", guest);
    let off = hookrein::config::DEFAULT_POLICIES.iter().map(|name| format!("policy.{name}.mode = 'off'\n"));
    sandbox.configure(&(off.collect::<String>() + "policy.own.source = 'own.wasm'"));
    sandbox
}

fn cached(sandbox: &Sandbox, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.cache.join("hookrein/code")).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == extension)).collect()
}

#[track_caller]
fn denies_without_a_fault(sandbox: &Sandbox) {
    assert_eq!(sandbox.bash("ls").is("deny", "own/rule").notice, "");
}

#[test]
fn a_second_call_compiles_nothing_and_a_changed_component_is_noticed() {
    let sandbox = denying(&saying("deny").build());
    let inodes = || ["cwasm", "chain"].map(|kind| cached(&sandbox, kind)[0].metadata().unwrap().ino());
    denies_without_a_fault(&sandbox);
    let first = inodes();
    denies_without_a_fault(&sandbox);
    assert_eq!(inodes(), first);
    Guest { message: "the guest differs", ..saying("deny") }.install(&sandbox, "own");
    sandbox.bash("ls").is("deny", "differs");
}

#[test]
fn a_damaged_entry_is_made_again() {
    let sandbox = denying(&saying("deny").build());
    denies_without_a_fault(&sandbox);
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            let middle = bytes.len() / 2;
            bytes[middle..].iter_mut().for_each(|byte| *byte ^= 1);
        },
    ];
    for (kind, damage) in ["cwasm", "chain"].into_iter().flat_map(|kind| damages.map(|damage| (kind, damage))) {
        let file = &cached(&sandbox, kind)[0];
        let mut bytes = fs::read(file).unwrap();
        damage(&mut bytes);
        fs::write(file, bytes).unwrap();
        denies_without_a_fault(&sandbox);
    }
}

#[test]
fn a_cache_that_others_can_write_is_not_used() {
    let (sandbox, other) = (denying(&saying("deny").build()), denying(&saying("context").build()));
    denies_without_a_fault(&sandbox);
    other.bash("ls");
    let folder = sandbox.cache.join("hookrein/code");
    assert_eq!(folder.metadata().unwrap().mode() & 0o077, 0);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    for kind in ["cwasm", "sum"] {
        fs::copy(&cached(&other, kind)[0], &cached(&sandbox, kind)[0]).unwrap();
    }
    assert!(sandbox.bash("ls").is("deny", "own/rule").notice.contains("others can write there"));
}

#[test]
fn a_cache_and_state_that_cannot_be_written_change_no_verdict() {
    let sandbox = denying(&saying("deny").build());
    sandbox.write("~/.cache", "a file");
    sandbox.write("~/.local", "a file");
    let reply = sandbox.bash("ls");
    assert!(reply.is("deny", "own/rule").notice.contains("cannot use the cache"), "{reply:#?}");
    assert!(reply.notice.contains("cannot write the log"), "{reply:#?}");
}

#[test]
fn a_binary_upgraded_in_mid_session_builds_its_own_chain() {
    let sandbox = denying(&saying("deny").build());
    denies_without_a_fault(&sandbox);
    let upgraded = sandbox.path("~/hookrein");
    assert!(sandbox.program("cp").arg(BINARY).arg(&upgraded).status().unwrap().success());
    let mut hook = assert_cmd::Command::from_std(sandbox.program(upgraded));
    let output = hook.arg("hook").write_stdin(sandbox.payload("Bash", json!({"command": "ls"})).to_string()).output();
    assert_eq!(Reply::from(output.unwrap()).is("deny", "own/rule").notice, "");
    assert_eq!((cached(&sandbox, "chain").len(), sandbox.log().len()), (2, 2));
}

#[test]
fn a_large_component_is_a_fault_until_another_process_has_compiled_it() {
    let mut large = saying("deny").build();
    // A custom section of 2 MiB, with an empty name.
    large.extend([0, 0x80, 0x80, 0x80, 0x01]);
    large.resize(large.len() + (2 << 20), 0);
    let sandbox = denying(&large);
    let first = sandbox.bash("ls");
    assert!(first.decision == "none" && first.notice.contains("being compiled in the background"), "{first:#?}");
    let compiled = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        sandbox.bash("ls").decision == "deny"
    });
    assert!(compiled);
}

#[test]
fn a_built_in_first_runs_as_baseline_code_which_another_process_then_replaces() {
    let sandbox = Sandbox::with_own_cache();
    let others = hookrein::config::DEFAULT_POLICIES.iter().filter(|name| **name != "loops");
    sandbox.configure(&others.map(|name| format!("policy.{name}.mode = 'off'\n")).collect::<String>());
    let fail = || sandbox.ran("Bash", json!({"command": "make"}), Err("no rule to make it"));
    fail().is_silent();
    let baseline =
        cached(&sandbox, "cwasm").into_iter().min_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap();
    let names_baseline = || {
        let chain = fs::read(&cached(&sandbox, "chain")[0]).unwrap();
        String::from_utf8_lossy(&chain).contains(baseline.file_name().unwrap().to_str().unwrap())
    };
    let is_replaced = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        !names_baseline()
    });
    assert!(is_replaced && cached(&sandbox, "cwasm").len() == 2);
    fail().is_silent();
    fail().is_silent();
    fail().is("context", "loops/repeat");
}

#[test]
fn with_no_cache_the_built_ins_still_judge() {
    let sandbox = Sandbox::with_own_cache();
    sandbox.write("~/.cache", "a file");
    assert!(sandbox.bash("rm -rf ~").is("deny", "destructive/delete-home").notice.contains("cannot use the cache"));
}
