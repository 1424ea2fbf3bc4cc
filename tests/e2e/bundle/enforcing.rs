//! What an active bundle does in the hook.

use serde_json::Value;

use super::kit::*;
use crate::support::{Sandbox, checkout};

#[test]
fn a_bundle_of_settings_alone_is_enforced_from_add_to_remove() {
    let sandbox = Sandbox::new().with_keys();
    sandbox.bash("terraform apply").is_silent();
    sandbox.publish("corp", 1, &rule("terraform"), &["a"]);
    assert_eq!(sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "a.pub"]), "Added corp serial 1\n");
    assert_still_enforced(&sandbox);
    assert_has(&sandbox.ok(&["bundle", "list"]), "corp serial 1");
    assert_has(&sandbox.fails(&["bundle", "remove", "crop"]), "did you mean corp?");
    sandbox.ok(&["bundle", "remove", "corp"]);
    sandbox.bash("terraform plan").is_silent();
    assert_eq!(sandbox.ok(&["bundle", "list", "--json"]), "");
}

#[test]
fn the_hook_needs_neither_the_source_nor_the_cache() {
    let mut sandbox = machine();
    sandbox.cache = "/dev/null".into();
    std::fs::remove_file(sandbox.path("corp.bundle")).unwrap();
    std::fs::remove_dir_all(sandbox.path("src")).unwrap();
    sandbox.configure("[policy]\nloops.mode = 'off'\ntaint.mode = 'off'\nprereg.mode = 'off'\nprotect.mode = 'off'\ndestructive.mode = 'off'\nbudget.mode = 'off'");
    sandbox.bash("terraform apply").is("deny", "Leave terraform to CI.");
}

#[test]
fn user_and_project_entries_do_not_change_a_bundles() {
    let sandbox = machine();
    let loosened = "profile = 'flow'\n[policy.house]\nsource = 'rules'\nmode = 'off'";
    sandbox.configure(loosened);
    sandbox.write(".hookrein/config.toml", loosened);
    sandbox.bash("terraform apply").is("deny", "Leave terraform to CI.");
}

#[test]
fn the_log_names_the_bundle_serial_and_digest_also_in_shadow_mode() {
    let sandbox = machine();
    sandbox.bash("terraform apply").is("deny", "terraform");
    sandbox.publish("corp", 3, &component_entry("terraform").replace("source", "mode = 'shadow'\nsource"), &["a"]);
    sandbox.ok(&["bundle", "update"]);
    sandbox.bash("terraform plan").is_silent();
    let log = sandbox.ok(&["log", "--json"]);
    let rows: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.len(), 2);
    for (row, serial) in rows.iter().zip([2, 3]) {
        assert_has(&row.to_string(), &format!(r#""bundle":{{"name":"corp","serial":{serial}}}"#));
        assert_has(&row.to_string(), &hookrein::base::disk::sha256(&component()));
    }
}

#[test]
fn a_bundle_that_expires_stays_in_force_and_the_person_is_told_once() {
    let sandbox = Sandbox::new().with_keys();
    // A busy machine may need longer to get as far as a loaded chain.
    for (serial, life) in (1..).map(|serial| (serial, 1000 << serial)) {
        let end = hookrein::base::clock::now() + life;
        sandbox.publish(
            "corp",
            serial,
            &format!("expires = {}\n{}", hookrein::base::clock::format(end), rule("terraform")),
            &["a"],
        );
        let added = sandbox.hookrein(&["bundle", "add", "corp.bundle", "--signer", "a.pub"]).output().unwrap();
        let mut payload = sandbox.payload("Bash", serde_json::json!({"command": "terraform plan"}));
        payload["session_id"] = serial.to_string().into();
        let reply = sandbox.send(&payload);
        if let Some(left) = end.checked_sub(hookrein::base::clock::now()) {
            assert!(added.status.success(), "{added:?}");
            assert_eq!(reply.is("deny", "terraform").notice, "");
            std::thread::sleep(std::time::Duration::from_millis(left + 1));
            break;
        }
    }
    assert_has(&sandbox.bash("terraform apply").is("deny", "terraform").notice, "corp expired");
    sandbox.bash("ls").is_silent();
    assert_has(&sandbox.ok(&["bundle", "list"]), "expired");
    sandbox.refuses(&["bundle", "update"], "expired");
}

#[test]
fn a_changed_store_is_a_fault_and_an_update_or_a_new_add_mends_it() {
    let sandbox = machine();
    assert_still_enforced(&sandbox);
    let stored = sandbox.stored();
    let file = |extension: &str| stored.keys().find(|path| path.extension().is_some_and(|e| e == extension)).unwrap();

    std::fs::copy(checkout("host/builtins/loops.wasm"), file("wasm")).unwrap();
    let notice = sandbox.bash("ls").notice;
    assert_has(&notice, "hookrein fault");
    assert_has(&notice, "wrong-digest");
    sandbox.ok(&["bundle", "update"]);
    assert_still_enforced(&sandbox);

    let record = String::from_utf8(stored[file("json")].clone()).unwrap();
    for (damaged, words) in [
        (record.replace("no-terraform", "no-terraforn"), "bad-signature"),
        (record.replace("\"format\": 1", "\"format\": 2"), "a later hookrein"),
        (String::new(), "corp.json"),
    ] {
        std::fs::write(file("json"), damaged).unwrap();
        sandbox.configure(&format!("# {words}"));
        assert_has(&sandbox.bash("ls").notice, words);
        let update = sandbox.hookrein(&["bundle", "update"]).assert().failure();
        assert_has(&String::from_utf8_lossy(&update.get_output().stderr), "remove it and add it again");
    }
    sandbox.ok(&["bundle", "remove", "corp"]);
    sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "a.pub"]);
    assert_still_enforced(&sandbox);
}

#[test]
fn a_bundle_made_by_1_0_is_added_and_enforced() {
    let sandbox = Sandbox::new();
    let fixture = |name: &str| checkout("tests/fixtures/1.0/bundle").join(name).to_str().unwrap().to_owned();
    sandbox.ok(&["bundle", "add", &fixture("corp.bundle"), "--signer", &fixture("signer.pub")]);
    assert_still_enforced(&sandbox);
    sandbox.bash("sudo make install").is("ask", "no-sudo/sudo");
}

#[test]
fn a_record_stored_by_1_0_is_enforced_and_keeps_its_pin() {
    let sandbox = Sandbox::new().with_keys();
    let record = std::fs::read(checkout("tests/fixtures/1.0/bundle/team.json")).unwrap();
    sandbox.write("~/.config/hookrein/bundles/team.json", record);
    assert_still_enforced(&sandbox);
    sandbox.publish("team", 9, &rule("helm"), &["c"]);
    sandbox.refuses(&["bundle", "add", "team.bundle"], "revoked-signer");
}
