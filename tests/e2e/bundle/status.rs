//! What device management learns of a machine, and how an image is prepared.

use std::fs;

use serde_json::{Value, json};

use super::kit::*;
use crate::components::saying;
use crate::support::Sandbox;

fn status(sandbox: &Sandbox) -> Value {
    let [status] = json_lines(&sandbox.ok(&["status", "--json"])).try_into().unwrap();
    status
}

#[test]
fn status_has_the_version_the_registrations_and_the_bundles() {
    let sandbox = machine();
    assert_eq!(status(&sandbox)["problems"], json!(["no client runs the hook"]));
    sandbox.ok(&["install", "--client", "claude-code"]);
    let status = status(&sandbox);
    assert_eq!((&status["ok"], &status["version"]), (&json!(true), &json!(env!("CARGO_PKG_VERSION"))));
    let registered =
        json!([{"client": "claude-code", "scope": "user", "path": sandbox.path("~/.claude/settings.json")}]);
    assert_eq!(status["registrations"], registered);
    assert_eq!(status["bundles"], json!(json_lines(&sandbox.ok(&["bundle", "list", "--json"]))));
    assert!(status["bundles"][0]["serial"] == 2 && status["last_update"]["outcome"] == "updated", "{status}");
}

#[test]
fn a_failed_update_is_shown_until_one_succeeds() {
    let sandbox = machine();
    sandbox.ok(&["install", "--client", "claude-code"]);
    let doctor = || String::from_utf8(sandbox.hookrein(&["doctor", "--json"]).output().unwrap().stdout).unwrap();
    fs::remove_file(sandbox.path("corp.bundle")).unwrap();
    sandbox.fails(&["bundle", "update", "corp", "absent"]);
    assert!(status(&sandbox)["ok"] == false && status(&sandbox)["last_update"]["outcome"] == "failed");
    assert_has(&sandbox.ok(&["bundle", "list"]), "! The update of corp at");
    assert_has(&doctor(), "failed: cannot get");
    assert_eq!(fs::read_dir(sandbox.path("~/.local/state/hookrein/updates")).unwrap().count(), 1);

    sandbox.publish("corp", 3, "", &["b"]);
    sandbox.refuses(&["bundle", "update"], "unknown-signer");
    let last = status(&sandbox)["bundles"][0]["last_update"].clone();
    assert!(last["outcome"] == "refused" && last["reason"] == "unknown-signer", "{last}");

    sandbox.publish("corp", 2, &component_entry("terraform"), &["a"]);
    sandbox.ok(&["bundle", "update"]);
    assert!(status(&sandbox)["ok"] == true && status(&sandbox)["last_update"]["outcome"] == "unchanged");
    assert!(!doctor().contains("The update of"));
}

#[test]
fn a_stored_outcome_of_an_update_opens_whole() {
    let (sandbox, stored) = (machine(), fs::read_to_string(fleet_fixture("update.json")).unwrap());
    sandbox.write("~/.local/state/hookrein/updates/corp.json", &stored);
    let (then, now) = (serde_json::from_str::<Value>(&stored).unwrap(), &status(&sandbox)["bundles"][0]);
    assert_eq!((&now["last_update"], &now["last_success"]), (&then["last"], &then["last_success"]));
    assert!(
        now["weakened"] == then["weakened"]
            && now["weakened"][0].is_string()
            && now["last_update"]["error"].is_string()
    );
}

#[test]
fn precompiled_code_judges_the_first_call_with_nothing_else_in_the_cache() {
    let sandbox = Sandbox::with_own_cache();
    let mut large = saying("deny").build();
    // A custom section of 2 MiB, with an empty name.
    large.extend([0, 0x80, 0x80, 0x80, 0x01]);
    large.resize(large.len() + (2 << 20), 0);
    sandbox.write("~/.config/hookrein/large.wasm", large);
    let defaults: String =
        hookrein::config::DEFAULT_POLICIES.iter().map(|name| format!("{name}.mode = 'off'\n")).collect();
    sandbox.configure(&format!("[policy]\n{defaults}large.source = 'large.wasm'"));
    assert_has(&sandbox.ok(&["precompile"]), "Compiled large\n");

    let code = || {
        let files = fs::read_dir(sandbox.cache.join("hookrein/code")).unwrap().map(|file| file.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|end| end == "cwasm")).count()
    };
    let prepared = code();
    assert_eq!(sandbox.bash("ls").is("deny", "large/").notice, "");
    assert_eq!(code(), prepared);
}
