//! Who may sign a bundle: pins, thresholds, rotation and revocation.

use hookrein::bundle::NAMESPACE;
use sha2::{Digest, Sha256};
use ssh_key::public::{KeyData, SkEd25519};
use ssh_key::{Algorithm, HashAlg, LineEnding, PublicKey, SigningKey, SshSig};

use super::kit::*;
use crate::support::Sandbox;

const UPDATE: &[&str] = &["bundle", "update"];

#[test]
fn an_unknown_signer_is_refused_even_when_add_names_it() {
    let sandbox = machine();
    sandbox.publish("corp", 3, &rule("helm"), &["b"]);
    assert_has(&sandbox.refuses(UPDATE, "unknown-signer"), &fingerprint("b"));
    sandbox.refuses(&["bundle", "add", "corp.bundle", "--signer", "b.pub"], "already-pinned");
    sandbox.refuses(&["bundle", "verify", "corp.bundle", "--signer", "a.pub"], "unknown-signer");
    assert_has(&sandbox.ok(&["bundle", "verify", "corp.bundle", "--signer", "b.pub"]), "Verified corp serial 3");
    assert_still_enforced(&sandbox);
}

#[test]
fn another_bundles_signer_is_refused() {
    let sandbox = machine();
    let other = sandbox.publish("team", 9, &rule("kubectl"), &["b"]);
    sandbox.ok(&["bundle", "add", "team.bundle", "--signer", "b.pub"]);
    let corp = sandbox.publish("corp", 3, &rule("helm"), &["b"]);
    sandbox.refuses(&["bundle", "add", "corp.bundle"], "unknown-signer");
    std::fs::copy(other, corp).unwrap();
    sandbox.refuses(&["bundle", "update", "corp"], "wrong-name");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_threshold_counts_different_pinned_keys() {
    let sandbox = Sandbox::new().with_keys();
    sandbox.write("team.pub", format!("\u{feff}# The team\r\n{}\r\n\r\n{} (laptop)", public("a"), public("b")));
    sandbox.publish("corp", 1, &rule("terraform"), &["a"]);
    let twice = ["bundle", "add", "corp.bundle", "--signer", "a.pub", "--signer", "a.pub", "--threshold", "2"];
    assert_has(&sandbox.fails(&twice), "different signers");
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "b"]);
    sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "team.pub", "--threshold", "2"]);
    for keys in [&[][..], &["a"], &["a", "a"], &["a", "c"]] {
        sandbox.publish("corp", 2, &rule("helm"), keys);
        sandbox.refuses(UPDATE, "too-few-signers");
    }
    sandbox.refuses(&["bundle", "add", "corp.bundle", "--signer", "a.pub"], "too-few-signers");
    sandbox.refuses(&["bundle", "add", "corp.bundle", "--signer", "a.pub", "--threshold", "1"], "already-pinned");
    assert_still_enforced(&sandbox);
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "b"]);
    assert_has(&sandbox.ok(UPDATE), "to 2");
}

#[test]
fn the_person_rotates_and_revokes_signers() {
    let sandbox = machine();
    assert_has(&sandbox.fails(&["bundle", "signers", "corp", "--remove", "a.pub"]), "at least one signer");
    assert_has(&sandbox.fails(&["bundle", "signers", "corp", "--threshold", "2"]), "different signers");
    let shown = sandbox.ok(&["bundle", "signers", "corp", "--add", "b.pub", "--revoke", &fingerprint("a")]);
    assert_eq!(
        shown,
        format!("corp needs 1 of these signers:\n  {} b\nRevoked: {}\n", fingerprint("b"), fingerprint("a"))
    );
    assert_has(&sandbox.fails(&["bundle", "signers", "corp", "--add", "a.pub"]), "revoked");

    sandbox.publish("corp", 3, &rule("helm"), &["a"]);
    sandbox.refuses(UPDATE, "revoked-signer");
    assert_has(&sandbox.bash("terraform apply").is("deny", "terraform").notice, "revoked");
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "b"]);
    sandbox.ok(UPDATE);
    assert_eq!(sandbox.bash("helm list").is("deny", "helm").notice, "");
}

#[test]
fn a_version_hands_over_to_new_signers() {
    let sandbox = machine();
    let handover = format!("signers = ['{}']\nrevoked = ['{}']\n{}", public("b"), fingerprint("a"), rule("helm"));
    // It takes the old key to approve the change, and the new one to show that it works.
    sandbox.publish("corp", 3, &handover, &["b"]);
    sandbox.refuses(UPDATE, "unknown-signer");
    sandbox.publish("corp", 3, &handover, &["a"]);
    assert_has(&sandbox.refuses(UPDATE, "revoked-signer"), "under the signers that it sets");
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "b"]);
    sandbox.ok(UPDATE);
    assert_has(&sandbox.ok(UPDATE), "up to date");

    sandbox.publish("corp", 4, &rule("helm"), &["a"]);
    sandbox.refuses(UPDATE, "revoked-signer");
    sandbox.publish("corp", 4, &format!("signers = ['{}']\n{}", public("a"), rule("helm")), &["a", "b"]);
    sandbox.refuses(UPDATE, "revoked-signer");
    sandbox.publish("corp", 4, &rule("helm"), &["b"]);
    assert_has(&sandbox.ok(UPDATE), "to 4");
}

/// Signs as `PROTOCOL.u2f` in OpenSSH says that a security key does.
fn sign_as_token(inner: &impl SigningKey, manifest: &[u8]) -> (PublicKey, SshSig) {
    let key = KeyData::SkEd25519(SkEd25519::new(*inner.public_key().ed25519().unwrap(), "ssh:"));
    let touched_and_counter = [1, 0, 0, 0, 7];
    let message = SshSig::signed_data(NAMESPACE, HashAlg::Sha512, manifest).unwrap();
    let signed = [&Sha256::digest("ssh:")[..], &touched_and_counter, &Sha256::digest(message)].concat();
    let bytes = [inner.try_sign(&signed).unwrap().as_bytes(), &touched_and_counter].concat();
    let signature = ssh_key::Signature::new(Algorithm::SkEd25519, bytes).unwrap();
    (key.clone().into(), SshSig::new(key, NAMESPACE, HashAlg::Sha512, signature).unwrap())
}

#[test]
fn a_hardware_keys_signature_is_attached() {
    let sandbox = Sandbox::new();
    sandbox.publish("corp", 1, &rule("terraform"), &[]);
    let manifest = sandbox.ok(&["bundle", "inspect", "--manifest", "corp.bundle"]);
    let (public, signature) = sign_as_token(&key("token"), manifest.as_bytes());
    sandbox.write("token.pub", public.to_openssh().unwrap());
    sandbox.write("token.sig", signature.to_pem(LineEnding::CRLF).unwrap());
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--signature", "token.sig"]);
    sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "token.pub"]);
    assert_still_enforced(&sandbox);
}

#[test]
fn a_wrong_key_file_is_named_and_never_shown() {
    let sandbox = machine();
    let error = sandbox.fails(&["bundle", "add", "corp.bundle", "--signer", "a"]);
    assert_eq!(error, "error: a is a private key; name its .pub file\n");
    assert_has(&sandbox.fails(&["bundle", "add", "corp.bundle", "--signer", "src/bundle.toml"]), "OpenSSH public key");
    assert_has(&sandbox.fails(&["bundle", "pack", "src", "--key", "src/bundle.toml"]), "not an OpenSSH key");
    assert_has(&sandbox.fails(&["bundle", "pack", "src", "--key", "/dev/zero"]), "is over");
}

#[test]
fn an_allowed_signers_file_pins_the_keys_that_it_allows_for_bundles() {
    let sandbox = Sandbox::new().with_keys();
    let lines = [
        "\u{feff}# The release team".into(),
        format!("release@corp.example namespaces=\"git,hookrein-*\" {}", public("a")),
        format!("commits@corp.example namespaces=\"git\" {}", public("b")),
        format!("former@corp.example valid-before=\"20200101Z\" {}", public("c")),
    ];
    sandbox.write("allowed_signers", lines.join("\r\n"));
    let add = ["bundle", "add", "corp.bundle", "--signer", "allowed_signers"];
    sandbox.publish("corp", 1, &rule("terraform"), &["b", "c"]);
    assert_has(&sandbox.refuses(&add, "unknown-signer"), "allowed_signers:4: left out, since it expired");
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "a"]);
    sandbox.ok(&add);
    let pinned = format!("corp needs 1 of these signers:\n  {} release@corp.example\n", fingerprint("a"));
    assert_eq!(sandbox.ok(&["bundle", "signers", "corp"]), pinned);

    sandbox.write("allowed_signers", &lines[3]);
    assert_has(&sandbox.fails(&add), "no key may sign a bundle");
    assert_has(&sandbox.ok(&["bundle", "signers", "corp", "--revoke", "allowed_signers"]), &fingerprint("c"));
}
