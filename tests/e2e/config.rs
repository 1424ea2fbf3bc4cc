//! Config files: their keys, their mistakes, and what each layer may do.

use serde_json::{Value, json};

use crate::components::saying;
use crate::support::{Reply, Sandbox};

const OWN: &str = "[policy.own]\nsource = 'own.wasm'\n";
const PROJECT: &str = ".hookrein/config.toml";
const RUINOUS: &str = "rm -rf ~";

fn with_own(level: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    saying(level).install(&sandbox, "own");
    sandbox
}

fn check_errors(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.hookrein(&["check"]).assert().code(1).get_output().stderr.clone()).unwrap()
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.ok(&["list", "--json"]).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn with_no_config_the_six_defaults_run() {
    let names: Vec<_> = listed(&Sandbox::new()).iter().map(|policy| policy["name"].clone()).collect();
    assert_eq!(names, ["protect", "prereg", "destructive", "taint", "integrity", "loops", "budget"]);
}

#[test]
fn levels_and_modes_change_what_a_finding_draws() {
    let sandbox = with_own("ask");
    let keys = [
        ("", "ask"),
        ("levels = { rule = 'deny' }", "deny"),
        ("levels = { rule = 'context' }", "context"),
        ("levels = { rule = 'off' }", "none"),
        ("mode = 'off'", "none"),
        ("mode = 'shadow'", "none"),
    ];
    for (number, (key, decision)) in keys.iter().enumerate() {
        sandbox.configure(&format!("{OWN}{key}"));
        assert_eq!(sandbox.bash(&format!("echo {number}")).decision, *decision, "{key}");
    }
    assert_eq!(sandbox.log().last().unwrap()["shadow"][0]["level"], "ask");
}

#[test]
fn a_profile_presets_levels_and_the_variable_overrides_the_file() {
    let sandbox = Sandbox::new();
    let strength = |profile: &str| {
        let output = sandbox.hookrein(&["list", "--rules"]).env("HOOKREIN_PROFILE", profile).output().unwrap();
        let listing = String::from_utf8(output.stdout).unwrap();
        let count = |level| listing.matches(&format!("\n  {level} ")).count();
        count("context") + 2 * count("ask") + 3 * count("deny")
    };
    let (flow, balanced, strict) = (strength("flow"), strength("balanced"), strength("strict"));
    assert!(flow < balanced && balanced < strict && strength("") == balanced);
    sandbox.configure("profile = 'strict'");
    assert_eq!((strength(""), strength("flow"), strength("lax")), (strict, flow, strict));
}

#[test]
fn a_file_as_people_save_it_is_read_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.config/hookrein/mes règles/à moi.wasm", saying("deny").build());
    sandbox.configure("\u{feff}# Règles\r\n[policy.own]\r\nsource = \"mes règles/à moi.wasm\"");
    assert_eq!(sandbox.bash("ls").is("deny", "own/rule").notice, "");
}

#[test]
fn mistakes_are_located_and_the_nearest_name_suggested() {
    let sandbox = with_own("ask");
    let mistakes = [
        ("\nprofil = 'flow'", "config.toml:2:1", "did you mean `profile`?"),
        ("[policy.taint]\nmode = 'shadw'", "config.toml:2:8", "did you mean `shadow`?"),
        ("\n\n[policy.tiant]", "config.toml:3:9", "did you mean `taint`?"),
        ("[policy.taint.levels]\ninjected-targt = 'off'", "config.toml:2:1", "did you mean `injected-target`?"),
        ("[policy.taint.settings]\n\ntrusted_host = []", "config.toml:3:1", "`trusted_hosts`"),
        ("[policy.taint\n", "config.toml:1:14", "]"),
    ];
    for (text, place, help) in mistakes {
        sandbox.configure(text);
        let said = check_errors(&sandbox);
        assert!(said.contains(place) && said.contains(help), "{text}\n{said}");
    }
}

#[test]
fn the_last_good_version_stays_in_force() {
    let sandbox = with_own("deny");
    sandbox.configure(OWN);
    sandbox.bash("ls").is("deny", "own/rule");
    for broken in ["[policy.own", "[policy.taint]\nsettings = { no_such = 1 }", "[policy.tiant]"] {
        sandbox.configure(broken);
        let reply = sandbox.bash("ls");
        assert!(reply.is("deny", "own/rule").notice.contains("last good version stays in force"), "{reply:#?}");
    }
}

#[test]
fn with_no_good_version_the_defaults_run_or_all_is_denied() {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.own");
    assert!(sandbox.bash(RUINOUS).is("deny", "destructive/").notice.starts_with("hookrein fault"));
    sandbox.bash("ls").is_silent();
    sandbox.configure("on_fault = 'deny'\n[policy.own");
    sandbox.bash("pwd").is("deny", "hookrein fault");
}

#[test]
fn a_policy_that_cannot_load_draws_its_on_fault() {
    let sandbox = Sandbox::new();
    sandbox.configure(OWN);
    assert!(sandbox.bash("ls").is("none", "").notice.contains("own.wasm"));
    sandbox.configure(&format!("{OWN}on_fault = 'ask'"));
    sandbox.bash("ls -a").is("ask", "hookrein fault: policy own could not be loaded");
    sandbox.configure(&format!("on_fault = 'deny'\n{OWN}on_fault = 'warn'"));
    sandbox.bash("ls -l").is("deny", "hookrein fault");
    sandbox.configure(&format!("on_fault = 'deny'\n{OWN}mode = 'shadow'"));
    sandbox.bash("ls -t").is("none", "");
}

#[test]
fn a_cloned_repository_can_switch_nothing_off() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    let loosenings = [
        "policy.destructive.mode = 'off'",
        "policy.destructive.mode = 'shadow'",
        "policy.destructive.source = 'loops'",
        "policy.destructive.limits.fuel = 1",
        "wrappers = ['rm -rf']",
        "[policy.destructive",
    ];
    for text in loosenings {
        sandbox.write(PROJECT, text);
        sandbox.bash(RUINOUS).is("deny", "destructive/");
    }
    sandbox.write(PROJECT, (0..101).map(|number| format!("policy.p{number}.source = 'loops'\n")).collect::<String>());
    assert!(sandbox.bash(RUINOUS).is("deny", "destructive/").notice.contains("at most 100 policies"));
    let before = listed(&Sandbox::new());
    sandbox.write(PROJECT, "profile = 'flow'");
    assert_eq!(listed(&sandbox), before);
}

#[test]
fn a_project_adds_rules_with_no_trust_and_a_cd_does_not_shed_them() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    sandbox.write(PROJECT, "[[rule]]\nid = 'no-npm'\nlevel = 'deny'\ncommand = 'npm'\nmessage = 'Use pnpm.'");
    let mut payload = sandbox.payload("Bash", json!({"command": "npm install"}));
    payload["cwd"] = json!(sandbox.home);
    assert_eq!(sandbox.send(&payload).is("deny", "rules/no-npm").notice, "");

    let mut payload = sandbox.payload("Bash", json!({"command": "npm ci"}));
    payload["cwd"] = json!(sandbox.write("src/a.js", "").parent());
    let unnamed =
        sandbox.hookrein(&["hook"]).env_remove("CLAUDE_PROJECT_DIR").write_stdin(payload.to_string()).output();
    Reply::from(unnamed.unwrap()).is("deny", "rules/no-npm");
}

#[test]
fn trust_covers_the_exact_text_and_components() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    let text = format!("{OWN}[policy.destructive]\nmode = 'off'\n");
    sandbox.write(PROJECT, &text);
    sandbox.write(".hookrein/own.wasm", saying("context").build());
    let is_trusted = || {
        let reply = sandbox.bash(RUINOUS);
        assert_eq!(reply.context.contains("own/rule"), !reply.reason.contains("destructive/"), "{reply:#?}");
        reply.context.contains("own/rule")
    };
    assert!(sandbox.bash("ls").is("none", "").notice.contains("hookrein trust"));
    sandbox.hookrein(&["trust"]).write_stdin("y\n").assert().failure();
    sandbox.hookrein(&["trust", "--yes"]).env("CLAUDECODE", "1").assert().failure();
    assert!(!sandbox.at_terminal(&["trust"], "n\n").status.success() && !is_trusted());

    let shown = String::from_utf8(sandbox.at_terminal(&["trust"], "y\n").stdout).unwrap();
    assert!(shown.contains("| mode = 'off'") && shown.contains("run the component `own`") && is_trusted(), "{shown}");
    sandbox.write(PROJECT, text.replace('\n', "\r\n"));
    assert!(is_trusted());
    sandbox.write(PROJECT, format!("{text}# more\n"));
    assert!(!is_trusted());

    sandbox.ok(&["trust", "--yes"]);
    sandbox.write(".hookrein/own.wasm", crate::components::Guest { message: "other", ..saying("context") }.build());
    assert!(!is_trusted());
    sandbox.ok(&["trust", "--yes"]);
    assert!(is_trusted());
    sandbox.ok(&["trust", "--revoke"]);
    assert!(!is_trusted());
}

#[test]
fn a_wrapper_named_in_the_config_is_seen_through() {
    let sandbox = Sandbox::new();
    sandbox.configure("wrappers = ['vaultish exec --']");
    sandbox.bash(&format!("vaultish exec -- {RUINOUS}")).is("deny", "destructive/");
}

#[test]
fn the_schema_has_the_keys_and_each_built_ins_own() {
    let schema: Value = serde_json::from_str(&Sandbox::new().ok(&["schema"])).unwrap();
    let taint = &schema["properties"]["policy"]["properties"]["taint"]["properties"];
    assert!(taint["settings"]["properties"]["trusted_hosts"].is_object());
    assert!(taint["levels"]["properties"]["injected-target"].is_object());
    assert!(schema["properties"]["rule"]["items"]["properties"]["message"].is_object());
    assert_eq!(schema["additionalProperties"], false);
}
