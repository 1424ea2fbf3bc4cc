//! Each bad bundle is refused by name, and the active one goes on working.

use std::fs;

use hookrein::bundle::archive::{self, MAX_BUNDLE_BYTES, MAX_MEMBERS};
use hookrein::bundle::{Bundle, NAMESPACE};
use tar::EntryType;

use super::kit::*;
use crate::support::Sandbox;

const ADD: &[&str] = &["bundle", "add", "corp.bundle"];

type Members = Vec<(String, Vec<u8>)>;

/// The members of a good next version, in order: the manifest, a signature and a component.
fn next_version(sandbox: &Sandbox) -> Members {
    let bytes = fs::read(sandbox.publish("corp", 3, &component_entry("helm"), &["a"])).unwrap();
    let mut members: Members = archive::read(&bytes).unwrap().into_iter().map(|(k, v)| (k, v.into())).collect();
    members.rotate_left(1);
    assert_eq!(archived(&members), bytes);
    members
}

fn archived(members: &[(String, Vec<u8>)]) -> Vec<u8> {
    archive::write(members.iter().map(|(path, content)| (path.clone(), content.as_slice()))).unwrap()
}

/// A bundle that `pack` would not make, properly signed.
fn signed(manifest: &str, components: &[(String, Vec<u8>)]) -> Vec<u8> {
    let signature = ("signatures/1.sig".into(), signature("a", NAMESPACE, manifest.as_bytes()));
    archived(&[&[("manifest.toml".into(), manifest.into()), signature], components].concat())
}

/// A header with no content after it, written without the library's own checks on the path.
fn header(path: &str, kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_ustar();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_link_name("../../a.pub").unwrap();
    header.set_cksum();
    header.as_bytes().into()
}

#[track_caller]
fn refuses_file(sandbox: &Sandbox, bytes: Vec<u8>, reason: &str) -> String {
    sandbox.write("corp.bundle", bytes);
    sandbox.refuses(ADD, reason)
}

#[test]
fn a_changed_byte_in_any_part_is_refused() {
    let sandbox = machine();
    let members = next_version(&sandbox);
    for (part, reason) in ["bad-signature", "bad-signature", "wrong-digest"].into_iter().enumerate() {
        let mut changed = members.clone();
        let content = &mut changed[part].1;
        let at = content.len() - 50;
        content[at] = if content[at] == b'A' { b'B' } else { b'A' };
        refuses_file(&sandbox, archived(&changed), reason);
    }
    let good = archived(&members);
    let (in_header, in_padding, in_trailer) = (140, 512 + members[0].1.len(), good.len() - 1);
    for at in [in_header, in_padding, in_trailer] {
        let mut changed = good.clone();
        changed[at] ^= 1;
        refuses_file(&sandbox, changed, "malformed");
    }
    refuses_file(&sandbox, [good.as_slice(), &[0]].concat(), "malformed");
    assert_still_enforced(&sandbox);
    sandbox.write("corp.bundle", good);
    assert_has(&sandbox.ok(ADD), "Updated corp from serial 2 to 3");
}

#[test]
fn no_byte_of_the_file_is_unchecked() {
    let component = (format!("components/{}.wasm", hookrein::base::disk::sha256(b"x")), b"x".to_vec());
    let manifest =
        format!("format = 1\nname = 'a'\nserial = 1\ncomponents = ['{}']", hookrein::base::disk::sha256(b"x"));
    let good = signed(&manifest, &[component]);
    Bundle::decode(&good).unwrap();
    // Checking a signature is slow in a debug build, so long runs of zeros are tried only at their ends.
    let in_zeros = |at: usize| good.get(at.wrapping_sub(1)..at + 2).is_some_and(|around| around == [0; 3]);
    for at in (0..good.len()).filter(|at| !in_zeros(*at)) {
        let mut changed = good.clone();
        changed[at] ^= 1 << (at % 7);
        assert!(Bundle::decode(&changed).is_err(), "byte {at}");
    }
}

#[test]
fn extra_missing_and_duplicate_members_are_refused() {
    let sandbox = machine();
    let members = next_version(&sandbox);
    for extra in ["README", "components/house.cwasm", "signatures/7.sig"] {
        let error =
            refuses_file(&sandbox, archived(&[&members[..], &[(extra.into(), vec![1])]].concat()), "extra-member");
        assert_has(&error, extra);
    }
    for (part, reason) in ["missing-member", "too-few-signers", "missing-member"].into_iter().enumerate() {
        let mut fewer = members.clone();
        let member = fewer.remove(part);
        refuses_file(&sandbox, archived(&fewer), reason);
        refuses_file(&sandbox, archived(&[&members[..], &[member]].concat()), "duplicate-member");
    }
    let mut signed_twice = members.clone();
    signed_twice.insert(2, ("signatures/2.sig".into(), members[1].1.clone()));
    refuses_file(&sandbox, archived(&signed_twice), "duplicate-member");
    assert_still_enforced(&sandbox);
}

#[test]
fn members_that_could_land_elsewhere_are_refused() {
    let sandbox = machine();
    let good = archived(&next_version(&sandbox));
    for (path, kind, words) in [
        ("../escaped", EntryType::Regular, "`..`"),
        ("components/../../escaped", EntryType::Regular, "`..`"),
        ("/proc/escaped", EntryType::Regular, "absolute"),
        ("components/link.wasm", EntryType::Symlink, "symlink"),
        ("components/link.wasm", EntryType::Link, "hard link"),
        ("pipe", EntryType::Fifo, "not a regular file"),
        ("renames-the-next", EntryType::XHeader, "not a regular file"),
        ("renames-the-next", EntryType::GNULongName, "not a regular file"),
    ] {
        assert_has(&refuses_file(&sandbox, [header(path, kind, 0), good.clone()].concat(), "unsafe-member"), words);
    }
    assert_still_enforced(&sandbox);
}

#[test]
fn oversized_and_expanding_files_are_refused() {
    let sandbox = machine();
    fs::File::create(sandbox.path("corp.bundle")).unwrap().set_len(MAX_BUNDLE_BYTES + 1).unwrap();
    sandbox.refuses(ADD, "too-large");
    refuses_file(&sandbox, header("manifest.toml", EntryType::Regular, u64::MAX >> 2), "too-large");
    refuses_file(&sandbox, header("holes", EntryType::GNUSparse, 0), "unsafe-member");
    assert_has(&refuses_file(&sandbox, b"\x1f\x8b\x08".repeat(999), "malformed"), "compressed");
    let many: Members = (0..=MAX_MEMBERS).map(|index| (index.to_string(), Vec::new())).collect();
    refuses_file(&sandbox, archived(&many), "too-large");
    refuses_file(&sandbox, signed(&"#".repeat((1 << 20) + 1), &[]), "too-large");
    assert_has(&sandbox.fails(&["bundle", "add", "/dev/zero"]), "not a regular file");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_file_cut_short_or_of_another_kind_is_refused() {
    let sandbox = machine();
    let good = archived(&next_version(&sandbox));
    for length in [0, 600, 1100, good.len() / 2, good.len() - 1024, good.len() - 1] {
        refuses_file(&sandbox, good[..length].into(), "cut-short");
    }
    for page in ["<html>Sign in</html>".into(), "<p>Sign in</p>".repeat(99)] {
        assert_has(&refuses_file(&sandbox, page.into(), "malformed"), "not a bundle");
    }
    assert_still_enforced(&sandbox);
}

#[test]
fn a_signature_for_another_namespace_is_refused() {
    let sandbox = machine();
    let mut members = next_version(&sandbox);
    members[1].1 = signature("a", "git", &members[0].1);
    sandbox.write("git.sig", &members[1].1);
    sandbox.refuses(&["bundle", "sign", "corp.bundle", "--signature", "git.sig"], "wrong-namespace");
    refuses_file(&sandbox, archived(&members), "wrong-namespace");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_rollback_is_refused() {
    let sandbox = machine();
    for serial in [1, 2] {
        sandbox.publish("corp", serial, &rule("helm"), &["a"]);
        sandbox.refuses(ADD, "rollback");
        sandbox.refuses(&["bundle", "add", "corp.bundle", "--signer", "a.pub"], "rollback");
        sandbox.refuses(&["bundle", "update"], "rollback");
        sandbox.refuses(&["bundle", "verify", "corp.bundle"], "rollback");
    }
    assert_still_enforced(&sandbox);
}

#[test]
fn an_expired_bundle_is_refused() {
    let sandbox = machine();
    sandbox.publish("corp", 3, &format!("expires = 2001-02-03\n{}", rule("helm")), &["a"]);
    assert_has(&sandbox.refuses(ADD, "expired"), "2001-02-03");
    sandbox.refuses(&["bundle", "verify", "corp.bundle", "--signer", "a.pub"], "expired");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_signed_bundle_that_cannot_work_here_is_refused() {
    let sandbox = machine();
    let head = "format = 1\nname = 'corp'\nserial = 3\n";
    refuses_file(&sandbox, signed("format = 2\nname = ['corp']", &[]), "newer-format");
    refuses_file(&sandbox, signed("format = 1\nname = '../corp'\nserial = 3", &[]), "malformed");
    let outside = format!("[policy.a]\nsource = {:?}", sandbox.path("src/policies/house.wasm"));
    for entries in ["[policy.tiant]", "[policy.loops]\nlevels = { none = 'deny' }", "a_later_key = 1", &outside] {
        refuses_file(&sandbox, signed(&format!("{head}{entries}"), &[]), "bad-entry");
    }
    let (precompiled, broken) = (b"\x7fELF\x02\x01\x01\0".as_slice(), b"\0asm\x0d\0\x01\0\xff".as_slice());
    for (content, reason) in [(precompiled, "not-a-component"), (broken, "bad-entry")] {
        let digest = hookrein::base::disk::sha256(content);
        let path = format!("components/{digest}.wasm");
        let manifest = format!("{head}components = ['{digest}']\n[policy.a]\nsource = '{path}'");
        refuses_file(&sandbox, signed(&manifest, &[(path, content.into())]), reason);
    }
    assert_still_enforced(&sandbox);
}

#[test]
fn nothing_is_written_or_compiled_for_a_bundle_that_is_not_verified() {
    let (team, laptop) = (Sandbox::new().with_keys(), Sandbox::with_own_cache().with_keys());
    fs::copy(team.publish("corp", 1, &component_entry("helm"), &["b"]), laptop.path("corp.bundle")).unwrap();
    laptop.refuses(&["bundle", "add", "corp.bundle", "--signer", "a.pub"], "unknown-signer");
    assert_has(&laptop.fails(ADD), "pass --signer");
    laptop.ok(&["bundle", "inspect", "corp.bundle"]);
    let made: Vec<_> = fs::read_dir(&laptop.home).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(made, ["project"]);
}
