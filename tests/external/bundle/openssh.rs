//! Signatures cross-checked with `ssh-keygen`, in both directions.

use super::kit::*;
use super::{Server, run};
use crate::support::Sandbox;

const KINDS: &[&str] = &["ed25519", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"];

fn team_with_key(kind: &str, passphrase: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    run(&sandbox, &format!("ssh-keygen -q -t {kind} -N '{passphrase}' -C 'the team' -f key"));
    sandbox.describe("corp", 1, &rule("terraform"));
    sandbox
}

#[track_caller]
fn assert_accepted(sandbox: &Sandbox) {
    let fingerprint = run(sandbox, "ssh-keygen -l -f key.pub | cut -d' ' -f2");
    assert_has(&sandbox.ok(&["bundle", "verify", "corp.bundle", "--signer", "key.pub"]), fingerprint.trim());
}

#[test]
fn ssh_keygen_accepts_our_signature() {
    for kind in KINDS {
        let sandbox = team_with_key(kind, "");
        // With no PATH it cannot have left the signing to ssh-keygen.
        let pack = |file| sandbox.hookrein(&["bundle", "pack", "src", "--key", "key", "-o", file]).env("PATH", "").ok();
        pack("corp.bundle").and(pack("again.bundle")).unwrap();
        run(&sandbox, "cmp corp.bundle again.bundle; tar -xf corp.bundle; echo \"team $(cat key.pub)\" > allowed");
        let verify = "ssh-keygen -Y verify -f allowed -I team -n hookrein-bundle -s signatures/1.sig < manifest.toml";
        assert_has(&run(&sandbox, verify), "Good \"hookrein-bundle\" signature");
        run(&sandbox, &format!("echo >> manifest.toml; ! {verify}"));
    }
}

#[test]
fn ssh_keygens_signature_is_attached() {
    for (kind, hash) in KINDS.iter().zip(["sha512", "sha256"].iter().cycle()) {
        let sandbox = team_with_key(kind, "");
        sandbox.ok(&["bundle", "pack", "src"]);
        sandbox.write("manifest", sandbox.ok(&["bundle", "inspect", "--manifest", "corp.bundle"]));
        run(&sandbox, "ssh-keygen -Y sign -f key -n file < manifest > other.sig");
        sandbox.refuses(&["bundle", "sign", "corp.bundle", "--signature", "other.sig"], "wrong-namespace");
        run(&sandbox, &format!("ssh-keygen -Y sign -f key -n hookrein-bundle -O hashalg={hash} manifest"));
        sandbox.ok(&["bundle", "sign", "corp.bundle", "--signature", "manifest.sig"]);
        assert_accepted(&sandbox);
    }
}

#[test]
fn a_key_in_an_agent_signs() {
    let sandbox = team_with_key("ed25519", "");
    // A socket's path must be short.
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("agent");
    let _agent = Server::start(sandbox.program("ssh-agent").args(["-D", "-a"]).arg(&socket), || socket.exists());
    run(&sandbox, &format!("SSH_AUTH_SOCK={socket:?} ssh-add key; rm key"));
    sandbox.hookrein(&["bundle", "pack", "src", "--key", "key.pub"]).env("SSH_AUTH_SOCK", &socket).assert().success();
    assert_accepted(&sandbox);
}

#[test]
fn a_key_with_a_passphrase_signs() {
    let sandbox = team_with_key("ed25519", "open sesame");
    run(&sandbox, "printf '#!/bin/sh\\necho \"$ANSWER\"' > ask; chmod +x ask");
    for (answer, code) in [("wrong", 2), ("open sesame", 0)] {
        let mut pack = sandbox.hookrein(&["bundle", "pack", "src", "--key", "key"]);
        pack.env("SSH_ASKPASS", sandbox.path("ask")).env("SSH_ASKPASS_REQUIRE", "force").env("ANSWER", answer);
        pack.assert().code(code);
    }
    assert_accepted(&sandbox);
}

#[test]
fn an_rsa_key_is_refused_by_name() {
    let sandbox = team_with_key("rsa -b 2048", "");
    assert_has(&sandbox.fails(&["bundle", "pack", "src", "--key", "key"]), "Ed25519 or ECDSA");
    sandbox.ok(&["bundle", "pack", "src"]);
    assert_has(&sandbox.fails(&["bundle", "add", "corp.bundle", "--signer", "key.pub"]), "Ed25519 or ECDSA");
}
