//! A security team's side of a test: keys, and bundles to hand to a machine.

#![allow(dead_code, reason = "each test target uses its own part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Output;

use sha2::{Digest, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use crate::support::{Sandbox, checkout};

/// A house rule that denies running `program`.
pub fn rule(program: &str) -> String {
    format!("[[rule]]\n{}", rule_body(program))
}

/// The same rule, enforced by the component that [`Team::describe`] puts beside `bundle.toml`.
pub fn component_entry(program: &str) -> String {
    format!("[policy.house]\nsource = 'policies/house.wasm'\n[[policy.house.settings.rule]]\n{}", rule_body(program))
}

fn rule_body(program: &str) -> String {
    format!("id = 'no-{program}'\nlevel = 'deny'\ncommand = '{program}'\nmessage = 'Leave {program} to CI.'\n")
}

pub fn component() -> Vec<u8> {
    fs::read(checkout("host/builtins/rules.wasm")).unwrap()
}

pub fn key(name: &str) -> PrivateKey {
    PrivateKey::new(Ed25519Keypair::from_seed(&Sha256::digest(name).into()).into(), name).unwrap()
}

pub fn public(name: &str) -> String {
    key(name).public_key().to_openssh().unwrap()
}

pub fn fingerprint(name: &str) -> String {
    key(name).fingerprint(HashAlg::Sha256).to_string()
}

pub fn signature(name: &str, namespace: &str, message: &[u8]) -> Vec<u8> {
    key(name).sign(namespace, HashAlg::Sha512, message).unwrap().to_pem(LineEnding::LF).unwrap().into()
}

pub trait Team {
    /// Writes the keys `a`, `b` and `c`, with their `.pub` files.
    fn with_keys(self) -> Self;
    /// Writes the folder `src`.
    fn describe(&self, name: &str, serial: u64, rest: &str);
    /// Packs and signs `NAME.bundle`.
    fn publish(&self, name: &str, serial: u64, rest: &str, keys: &[&str]) -> PathBuf;
    /// Every file of the person's bundle store.
    fn stored(&self) -> BTreeMap<PathBuf, Vec<u8>>;
    /// Asserts that the command is refused for `reason`, and leaves the store as it was. Returns the error.
    fn refuses(&self, args: &[&str], reason: &str) -> String;
    /// The error of a command that must fail with exit code 2.
    fn fails(&self, args: &[&str]) -> String;
}

impl Team for Sandbox {
    fn with_keys(self) -> Self {
        for name in ["a", "b", "c"] {
            self.write(name, key(name).to_openssh(LineEnding::LF).unwrap());
            self.write(&format!("{name}.pub"), public(name) + "\n");
        }
        self
    }

    fn describe(&self, name: &str, serial: u64, rest: &str) {
        self.write("src/bundle.toml", format!("name = '{name}'\nserial = {serial}\n{rest}"));
        self.write("src/policies/house.wasm", component());
    }

    fn publish(&self, name: &str, serial: u64, rest: &str, keys: &[&str]) -> PathBuf {
        self.describe(name, serial, rest);
        let keys = keys.iter().flat_map(|key| ["--key", key]);
        self.ok(&["bundle", "pack", "src"].into_iter().chain(keys).collect::<Vec<_>>());
        self.path(&format!("{name}.bundle"))
    }

    fn stored(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(self.path("~/.config/hookrein/bundles")).into_iter().flatten();
        let files = files.map(|file| file.path().to_owned()).filter(|path| path.is_file());
        files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], reason: &str) -> String {
        let before = self.stored();
        let error = refusal(self.hookrein(args).output().unwrap(), reason);
        assert!(self.stored() == before, "the store changed: {error}");
        error
    }

    #[track_caller]
    fn fails(&self, args: &[&str]) -> String {
        failure(self.hookrein(args).output().unwrap(), 2)
    }
}

#[track_caller]
pub fn failure(output: Output, code: i32) -> String {
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
pub fn refusal(output: Output, reason: &str) -> String {
    let error = failure(output, 1);
    assert!(error.contains(&format!("refused ({reason})")), "expected {reason}: {error}");
    error
}

pub fn json_lines(printed: &str) -> Vec<serde_json::Value> {
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A file that this version of hookrein stored, which every later one must read.
pub fn fleet_fixture(name: &str) -> PathBuf {
    checkout("tests/fixtures/fleet-1").join(name)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// A machine on which serial 2 of `corp`, signed by `a`, denies `terraform`.
pub fn machine() -> Sandbox {
    let sandbox = Sandbox::new().with_keys();
    sandbox.publish("corp", 2, &component_entry("terraform"), &["a"]);
    sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "a.pub"]);
    sandbox
}

/// Asserts that the bundle of [`machine`] is still the active one.
#[track_caller]
pub fn assert_still_enforced(sandbox: &Sandbox) {
    sandbox.bash("terraform apply").is("deny", "Leave terraform to CI.");
    sandbox.bash("helm list").is_silent();
}
