//! `bundle pack` and `inspect`.

use std::fs;

use serde_json::{Value, json};

use super::kit::*;
use crate::support::Sandbox;

const PACK: &[&str] = &["bundle", "pack", "src", "--key", "a"];

#[test]
fn the_same_folder_packs_to_the_same_bytes_anywhere() {
    let (here, there) = (Sandbox::new().with_keys(), Sandbox::new().with_keys());
    let first = fs::read(here.publish("corp", 1, &component_entry("helm"), &["a", "b"])).unwrap();

    let saved = format!("\u{feff}# Café\n{}", here.read("src/bundle.toml").trim_end()).replace('\n', "\r\n");
    there.write("our policies/bundle.toml", saved);
    there.write("our policies/policies/house.wasm", component());
    there.write("our policies/notes.md", "No entry names this file.");
    let mut pack =
        there.hookrein(&["bundle", "pack", "our policies", "--key", "b", "--key", "/dev/stdin", "-o", "out/x"]);
    pack.write_stdin(there.read("a").replace('\n', "\r\n")).env("TZ", "Asia/Tokyo").assert().success();
    assert!(fs::read(there.path("out/x")).unwrap() == first);
}

#[test]
fn inspect_shows_the_manifest_and_the_signers() {
    let sandbox = Sandbox::new().with_keys();
    sandbox.describe("corp", 1, &component_entry("helm"));
    sandbox.ok(&[PACK, &["--serial", "41", "--expires", "2999-01-01"]].concat());
    let digest = hookrein::base::disk::sha256(&component());
    let shown: Value = serde_json::from_str(&sandbox.ok(&["bundle", "inspect", "--json", "corp.bundle"])).unwrap();
    assert_eq!((&shown["serial"], &shown["expires"]), (&json!(41), &json!("2999-01-01T00:00:00Z")));
    assert_eq!((&shown["signed_by"], &shown["components"]), (&json!([fingerprint("a")]), &json!([digest])));
    assert_eq!(shown["config"]["policy"]["house"]["source"], format!("components/{digest}.wasm"));
    let text = sandbox.ok(&["bundle", "inspect", "corp.bundle"]);
    for part in ["serial      41", &fingerprint("a"), &digest, "Leave helm to CI."] {
        assert_has(&text, part);
    }
}

#[test]
fn a_mistake_is_reported_at_its_line_and_nothing_is_packed() {
    let sandbox = Sandbox::new().with_keys();
    for (rest, line, words) in [
        ("expires = 'soon'", 3, "a date or a time"),
        ("expiers = 2999-01-01", 3, "did you mean `expires`"),
        ("threshold = 2", 3, "needs `signers`"),
        ("signers = ['a.pub']", 3, "OpenSSH public key"),
        ("components = []", 3, "unknown field"),
        ("forbid_unsigned_components = true", 3, "managed config"),
        ("[policy.loops]\nmdoe = 'off'", 4, "did you mean `mode`"),
        ("[policy.tiant]", 3, "taint"),
        ("[policy.loops.levels]\nnone = 'deny'", 4, "none"),
        ("[policy.a]\nsource = 'absent.wasm'", 4, "absent.wasm"),
        ("[policy.a]\nsource = '../outside.wasm'", 4, "outside the bundle's folder"),
        ("[policy.a]\nsource = 'text.wasm'", 4, "not a WebAssembly component"),
    ] {
        sandbox.describe("corp", 1, rest);
        sandbox.write("outside.wasm", component());
        sandbox.write("src/text.wasm", "(component)");
        let error = sandbox.fails(PACK);
        assert_has(&error, &format!("bundle.toml:{line}"));
        assert_has(&error, words);
        assert!(!sandbox.path("corp.bundle").exists());
    }
    assert_has(&sandbox.fails(&["bundle", "pack", "."]), "bundle.toml");
}
