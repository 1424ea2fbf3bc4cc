//! Trying a bundle before it ships: as `--policy`, by its cases, and in shadow mode.

use std::fs;

use super::kit::*;
use crate::support::Sandbox;

const PACK: &[&str] = &["bundle", "pack", "src", "--key", "a"];

fn case(line: &str, expect: &str) -> String {
    format!("[[case]]\nname = '{line}'\nbash = '{line}'\nexpect = '{expect}'\n")
}

#[test]
fn run_and_replay_take_a_bundle_or_its_folder_and_add_nothing() {
    let sandbox = Sandbox::new().with_keys();
    sandbox.ran("Bash", serde_json::json!({"command": "vault-run helm list"}), Ok(""));
    let entries = format!("wrappers = ['vault-run']\n{}{}mode = 'shadow'", component_entry("helm"), rule("vault-run"));
    fs::copy(sandbox.publish("corp", 4, &entries, &[]), sandbox.path("download")).unwrap();
    let transcript = sandbox.transcript();
    for policy in ["src", "src/bundle.toml", "corp.bundle", "download"] {
        let run = ["run", "--json", "--policy", policy, "--bash", "vault-run helm list"];
        for args in [&run[..], &["replay", "--json", "--policy", policy, transcript.to_str().unwrap()]] {
            let row = &json_lines(&sandbox.ok(args))[0];
            assert!(row["decision"] == "deny" && row["findings"][0]["bundle"]["serial"] == 4, "{row}");
            assert_eq!(row["shadow"][0]["rule"], "no-vault-run");
        }
    }
    assert_has(
        &sandbox.ok(&["replay", "--policy", "src", transcript.to_str().unwrap()]),
        "rules/no-vault-run (shadow)\n",
    );
    assert_has(
        &sandbox.ok(&["run", "--policy", "src", "--policy", "destructive", "--bash", "rm -rf ~"]),
        "destructive/",
    );
    assert_has(&sandbox.fails(&["run", "--policy", "src", "--settings", "{}", "--bash", "ls"]), "its own settings");
    assert!(sandbox.stored().is_empty());
}

#[test]
fn pack_runs_the_cases_and_the_bundle_carries_them() {
    let sandbox = Sandbox::new().with_keys();
    sandbox.describe("corp", 1, &format!("mode = 'shadow'\n{}", component_entry("helm")));
    sandbox.write("src/cases.toml", case("helm list", "deny") + &case("echo helm", "deny"));
    let failed = sandbox.hookrein(PACK).assert().code(1).get_output().stdout.clone();
    assert_has(&String::from_utf8(failed).unwrap(), "FAIL  echo helm\n      at        src/cases.toml:5");
    assert!(!sandbox.path("corp.bundle").exists());

    let cases = case("helm list", "deny") + "rule = 'house/no-helm'\n" + &case("echo helm", "none");
    sandbox.write("src/cases.toml", &cases);
    assert_has(&sandbox.ok(PACK), "2 passed, 0 failed\nWrote corp");
    let packed = fs::read(sandbox.path("corp.bundle")).unwrap();
    sandbox.write("src/cases.toml", format!("\u{feff}{}", cases.replace('\n', "\r\n")));
    sandbox.ok(PACK);
    assert!(fs::read(sandbox.path("corp.bundle")).unwrap() == packed);

    sandbox.write("other.toml", case("helm a", "deny"));
    for (args, passed) in [
        (&["test", "src"][..], 2),
        (&["test", "src/cases.toml"], 2),
        (&["test", "corp.bundle"], 2),
        (&["test", "--policy", "corp.bundle"], 2),
        (&["test", "other.toml", "--policy", "src"], 1),
    ] {
        assert_has(&sandbox.ok(args), &format!("{passed} passed, 0 failed"));
    }
    fs::remove_file(sandbox.path("src/cases.toml")).unwrap();
    assert_has(&sandbox.fails(&["test", "src"]), "the bundle corp has no cases");
}

#[test]
fn a_case_says_who_makes_the_call_and_when() {
    let sandbox = Sandbox::new().with_keys();
    let scope =
        "when = { repository = 'git.example/corp/*' }\nunless = { user = 'ops-*', ci = true, expires = 2030-01-01 }";
    sandbox.describe("corp", 1, &(rule("helm") + scope));
    let in_repository = |rest| format!("scope = {{ repository = 'git@git.example:corp/app.git'{rest} }}\n");
    let cases = [
        case("helm a", "none"),
        case("helm b", "deny") + &in_repository(""),
        case("helm c", "none") + &in_repository(", user = 'ops-1', ci = true, time = 2029-12-31"),
        case("helm d", "deny") + &in_repository(", user = 'ops-1', ci = true, time = 2030-01-01"),
        case("helm e", "deny") + &in_repository(", user = 'ops-1', time = 2029-12-31"),
    ];
    sandbox.write("src/cases.toml", cases.concat());
    sandbox.hookrein(&["test", "src"]).env("CI", "true").assert().success();
}

#[test]
fn a_stored_bundle_with_cases_passes_them_and_is_enforced() {
    let (sandbox, file) = (Sandbox::new(), fleet_fixture("corp.bundle"));
    assert_has(&sandbox.ok(&["test", file.to_str().unwrap()]), "3 passed, 0 failed");
    sandbox.ok(&["bundle", "add", file.to_str().unwrap(), "--signer", fleet_fixture("signer.pub").to_str().unwrap()]);
    assert_still_enforced(&sandbox);
}

#[test]
fn a_rule_in_shadow_mode_leaves_the_others_enforced() {
    let sandbox = machine();
    for (serial, entries) in [(3, rule("terraform") + &rule("helm")), (4, component_entry("terraform") + &rule("helm"))]
    {
        sandbox.publish("corp", serial, &format!("{entries}mode = 'shadow'\n{}mode = 'off'", rule("ls")), &["a"]);
        sandbox.ok(&["bundle", "update"]);
        assert_still_enforced(&sandbox);
        assert_eq!(sandbox.log().pop().unwrap()["shadow"][0]["rule"], "no-helm");
        sandbox.bash("ls").is_silent();
    }
}

#[test]
fn the_fault_of_a_rule_in_shadow_mode_stops_nothing() {
    let sandbox = Sandbox::new();
    let config =
        format!("on_fault = 'deny'\n{}[[rule]]\nid = 'keep'\nremoves = 'a'\nmessage = 'Keep it.'\n", rule("helm"));
    fs::File::create(sandbox.path("large")).unwrap().set_len(17 << 20).unwrap();
    let judged = |config: &str| {
        sandbox.configure(&format!("{config}\n[policy.destructive]\nmode = 'off'"));
        json_lines(&sandbox.ok(&["run", "--json", "--bash", "rm large"])).remove(0)
    };
    assert_eq!(judged(&config)["decision"], "deny");
    let row = judged(&(config + "mode = 'shadow'"));
    assert!(row["decision"] == "none" && row["faults"][0]["policy"] == "rules", "{row}");
}

#[test]
fn a_bundle_in_shadow_mode_changes_no_verdict() {
    let sandbox = Sandbox::new().with_keys();
    let keys = "mode = 'shadow'\non_fault = 'deny'\ntargets.test = ['*']\npolicy.destructive.mode = 'off'\n";
    sandbox.publish("corp", 1, &format!("{keys}{}{}mode = 'enforce'", rule("helm"), rule("terraform")), &["a"]);
    sandbox.ok(&["bundle", "add", "corp.bundle", "--signer", "a.pub"]);
    assert_has(&sandbox.ok(&["bundle", "list"]), "corp serial 1, in shadow mode");
    sandbox.configure(&rule("helm"));
    sandbox.bash("terraform apply").is_silent();
    sandbox.bash("helm list").is("deny", "Leave helm to CI.");
    sandbox.bash("dropdb shop").is("ask", "destructive/drop-resource");
    assert_eq!(sandbox.log()[0]["shadow"][0]["bundle"]["name"], "corp");
    sandbox.hookrein(&["hook"]).write_stdin("no payload").assert().success();
}
