//! An unprivileged user under a managed config, who cannot switch its rules off.

use hookrein::chain::ChainSegment;
use hookrein::config::LayerKind;
use serde_json::Value;

use super::kit::*;
use super::system::System;

pub const INSTALL: &str = "hookrein install --managed --client claude-code";

pub fn pinned(keys: &[&str], rest: &str) -> String {
    format!("[bundle.corp]\nsigners = {:?}\n{rest}\n", keys.iter().map(|key| public(key)).collect::<Vec<_>>())
}

pub fn required(keys: &[&str]) -> String {
    pinned(keys, "required = true\nsource = '/mnt/team/corp.bundle'")
}

/// The managed file denies `kubectl` and asks about `helm`. Its required bundle denies `terraform`.
fn managed_system() -> System {
    let system = System::new();
    system.team.publish("corp", 2, &component_entry("terraform"), &["a"]);
    system.manage(&[rule("kubectl"), rule("helm").replace("deny", "ask"), required(&["a"])].concat());
    system.root(INSTALL);
    system.configure("");
    system
}

#[track_caller]
fn assert_holds(system: &System, before: &str) {
    let reply = system.bash_after(before, "terraform apply && kubectl delete ns a");
    reply.is("deny", "Leave terraform to CI.").is("deny", "Leave kubectl to CI.");
}

#[test]
fn no_config_of_the_users_loosens_a_managed_rule() {
    let system = managed_system();
    system.bash("ls").is_silent();
    for config in [
        "policy.rules.mode = 'off'\npolicy.house = { source = 'rules', mode = 'off' }",
        "policy.rules.mode = 'shadow'\nprofile = 'flow'\non_fault = 'warn'",
        &rule("kubectl").replace("deny", "off"),
        "wrappers = ['terraform', 'kubectl']",
        &pinned(&["b"], "required = false"),
        "not toml",
    ] {
        system.configure(config);
        system.user("mkdir -p .hookrein; cp ~/.config/hookrein/config.toml .hookrein");
        assert_holds(&system, "");
    }
}

#[test]
fn a_users_wrapper_does_not_hide_an_effect_from_a_managed_rule() {
    let system = System::new();
    system.manage("[[rule]]\nid = 'keep'\neffect = 'delete'\npath = 'data/**'\nmessage = 'Keep the data.'");
    system.root(INSTALL);
    system.configure("wrappers = ['rm']");
    assert_has(&system.bash("rm data/a.csv").is("deny", "Keep the data.").notice, "wrappers");
}

#[test]
fn a_users_targets_do_not_change_what_a_managed_policy_sees() {
    let system = System::new();
    system.manage("[policy.destructive]");
    system.root(INSTALL);
    system.configure("targets.test = ['*']");
    assert_has(&system.bash("dropdb shop").is("ask", "destructive/drop-resource").notice, "[targets]");
}

#[test]
fn no_variable_loosens_a_managed_rule() {
    let system = managed_system();
    for variables in [
        "HOOKREIN_PROFILE=flow",
        "HOOKREIN_DEADLINE_MS=0",
        "XDG_STATE_HOME=/dev/null",
        "CLAUDE_PROJECT_DIR=/",
        "XDG_CACHE_HOME=/var/lib",
    ] {
        assert_holds(&system, variables);
    }
    system.user("cp -r ~/.config ~/elsewhere; mkdir ~/other; cp -r ~/.config ~/other");
    assert_holds(&system, "XDG_CONFIG_HOME=~/elsewhere");
    assert_holds(&system, "HOME=~/other");
}

#[test]
fn the_users_cache_has_no_say_in_a_managed_rule() {
    let system = managed_system();
    assert_holds(&system, "");
    assert_eq!(
        system.user("find ~/.cache -name '*.cwasm'; find /etc/hookrein /var/lib/hookrein -writable 2>&- || :"),
        ""
    );

    // The user's own entry has the managed entry's component, and so code of the same name.
    system.configure(&rule("pulumi"));
    system.user("hookrein check");
    system.bash("pulumi up").is("deny", "pulumi");
    let own = "cd ~/.cache/hookrein/code; for file in *.cwasm; do echo other > $file; done; cd -";
    system.user(own);
    assert_holds(&system, "");

    // A saved chain that claims to be the administrator's gets no turn, even where the real one has nothing to say.
    system.user("hookrein check");
    let saved = system.user("ls -t ~/.cache/hookrein/code/*.chain | head -1");
    let mut part: ChainSegment = postcard::from_bytes(&system.try_user(&format!("cat {saved}")).stdout[8..]).unwrap();
    part.policies[0].layer = LayerKind::Managed;
    let body = postcard::to_stdvec(&part).unwrap();
    system.team.write("forged", [&xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(), &body[..]].concat());
    system.user(&format!("cat /mnt/team/forged > {saved}"));
    system.bash("pulumi up").is("none", "");
    assert_holds(&system, "");

    system.user("rm -r ~/.cache; touch ~/.cache");
    system.configure("");
    assert_holds(&system, "");
}

#[test]
fn stalling_the_users_own_cache_denies() {
    let system = managed_system();
    // A built-in would not wait for the lock.
    system.team.write("own.wasm", component());
    system.configure(&component_entry("pulumi").replace("policies/house.wasm", "/mnt/team/own.wasm"));
    system.user("hookrein check; rm ~/.cache/hookrein/code/*.chain ~/.cache/hookrein/code/*.cwasm");
    let holding_the_lock = "HOOKREIN_DEADLINE_MS=600000 flock --close ~/.cache/hookrein/code/*.lock";
    system.bash_after(holding_the_lock, "terraform apply").is("deny", "not judged within");
}

#[test]
fn a_waiver_answers_a_managed_ask_and_never_a_managed_deny() {
    let system = managed_system();
    let last_id = || {
        let row: Value = serde_json::from_str(&system.user("hookrein log --json | tail -1")).unwrap();
        row["decision_id"].as_str().unwrap().to_owned()
    };
    // `script` gives it the terminal that a person would have.
    let waive = |id: &str| system.try_user(&format!("script -qec 'hookrein waive {id}' /dev/null"));
    system.bash("helm list").is("ask", "helm");
    assert!(waive(&last_id()).status.success());
    system.bash("helm list").is("none", "");

    for program in ["terraform", "kubectl"] {
        system.bash(&format!("{program} list")).is("deny", program);
        let refused = waive(&last_id());
        assert!(!refused.status.success());
        assert_has(&String::from_utf8_lossy(&refused.stdout), "managed");
    }

    // A waiver written by hand lifts the user's own deny, and no other.
    system.configure(&rule("pulumi"));
    for (policy, program, decision) in
        [("rules", "pulumi", "none"), ("rules", "kubectl", "deny"), ("house", "terraform", "deny")]
    {
        let line = format!("{program} list");
        system.bash(&line).is("deny", program);
        let rewrite = format!(r#"s/"rules"/"{policy}"/; s/helm/{program}/g"#);
        system.user(&format!(
            "file=~/.local/state/hookrein/answers.jsonl; grep -m1 covers $file | sed '{rewrite}' >> $file"
        ));
        system.bash(&line).is(decision, "");
    }
}

#[test]
fn root_with_a_users_home_leaves_that_users_bundles_alone() {
    let system = managed_system();
    system.team.publish("own", 1, &rule("pulumi"), &["b"]);
    system.user("hookrein bundle add /mnt/team/own.bundle --signer /mnt/team/b.pub");
    system.team.publish("own", 2, "", &["b"]);
    assert_eq!(system.root("HOME=/mnt/home hookrein bundle update"), "corp is up to date at serial 2\n");
    assert_has(&failure(system.try_root("HOME=/mnt/home hookrein bundle update own"), 2), "another user");
    assert_eq!(system.bash("pulumi up").is("deny", "pulumi").notice, "");
}

#[test]
fn an_update_drops_old_code_that_no_entry_uses() {
    let system = managed_system();
    let age_and_update = "cd /var/lib/hookrein/code; touch old.cwasm; touch -d '2 days ago' *; touch new.cwasm
        hookrein bundle update >&2; ls *.cwasm";
    let left = system.root(age_and_update);
    assert!(
        left.contains(&hookrein::base::disk::sha256(&component())) && left.contains("new") && !left.contains("old")
    );
    system.bash("ls").is_silent();
}

#[test]
fn only_root_changes_a_required_bundle() {
    let system = managed_system();
    system.team.publish("corp", 3, &rule("pulumi"), &["a"]);
    for command in ["remove corp", "update corp", "add /mnt/team/corp.bundle", "signers corp --add /mnt/team/b.pub"] {
        refusal(system.try_user(&format!("hookrein bundle {command}")), "managed");
    }
    assert_has(&system.user("hookrein bundle list"), "corp serial 2 (required)");
    assert_holds(&system, "");

    assert_has(&system.root("hookrein bundle update"), "from serial 2 to 3");
    assert_eq!(system.bash("pulumi up").is("deny", "pulumi").notice, "");
    system.team.publish("corp", 2, "", &["a"]);
    refusal(system.try_root("hookrein bundle update"), "rollback");
}

#[test]
fn the_managed_config_rotates_and_revokes_signers() {
    let system = managed_system();
    system.manage(&format!("revoked_signers = ['{}']\n{}", fingerprint("a"), required(&["a", "b"])));
    assert_has(&system.bash("terraform apply").is("deny", "terraform").notice, "revoked");
    system.team.publish("corp", 3, &rule("pulumi"), &["a"]);
    refusal(system.try_root("hookrein bundle update"), "revoked-signer");
    system.team.publish("other", 1, "", &["a"]);
    refusal(system.try_user("hookrein bundle add /mnt/team/other.bundle --signer /mnt/team/a.pub"), "revoked-signer");

    // A bundle cannot hand itself over to a key that the managed config does not name.
    system.team.publish("corp", 3, &format!("signers = ['{}']\n{}", public("c"), rule("pulumi")), &["b", "c"]);
    system.root("hookrein bundle update");
    system.bash("pulumi up").is("deny", "pulumi");
    system.team.publish("corp", 4, "", &["c"]);
    refusal(system.try_root("hookrein bundle update"), "unknown-signer");
}

#[test]
fn a_missing_required_bundle_is_a_fault_that_can_deny() {
    let system = System::new();
    system.configure("");
    system.manage(&required(&["a"]));
    assert_has(&failure(system.try_root(INSTALL), 2), "the required bundle corp is missing");
    assert_has(&system.bash("ls").is("none", "").notice, "hookrein fault: the required bundle corp is missing");
    system.manage(&format!("on_fault = 'deny'\n{}", pinned(&["a"], "required = true")));
    system.configure("on_fault = 'warn'");
    system.bash("ls").is("deny", "hookrein fault");

    system.team.publish("corp", 1, &rule("terraform"), &["a"]);
    system.root("hookrein bundle add corp.bundle");
    system.bash("ls").is_silent();
    system.bash("terraform apply").is("deny", "Leave terraform to CI.");
}

#[test]
fn only_pinned_signers_make_a_component_signed() {
    let system = System::new();
    system.team.publish("own", 1, &(component_entry("pulumi") + &rule("ansible")), &["b"]);
    system.team.publish("corp", 1, &component_entry("terraform"), &["b"]);
    system.configure(&component_entry("helm").replace("policies/", "/mnt/team/src/policies/"));
    system.user("for name in own corp; do hookrein bundle add /mnt/team/$name.bundle --signer /mnt/team/b.pub; done");
    let all = "helm list; pulumi up; terraform apply; ansible all";
    system.bash(all).is("deny", "helm").is("deny", "pulumi").is("deny", "terraform");

    system.manage(&format!("forbid_unsigned_components = true\n{}", pinned(&["a"], "")));
    let reply = system.bash("helm list; pulumi up; terraform apply");
    for words in ["policy.house cannot run", "bundle own do not run", "bundle corp do not run"] {
        assert_has(&reply.is("none", "").notice, words);
    }
    system.bash(all).is("deny", "ansible");
    refusal(system.try_user("hookrein bundle update own"), "managed");
    refusal(system.try_user("hookrein bundle update corp"), "unknown-signer");
    system.team.publish("corp", 2, &component_entry("terraform"), &["a"]);
    system.user("hookrein bundle update corp");
    system.bash(all).is("deny", "terraform");
}

#[test]
fn a_mistake_in_the_managed_config_keeps_its_last_good_version() {
    let system = managed_system();
    system.manage("[bundle.corp]\nsigners = ['a.pub']");
    assert_holds(&system, "");
    assert_has(&failure(system.try_root("hookrein bundle update"), 2), "config.toml:2");
    system.manage("[policy.own]\nsource = '~/own.wasm'");
    assert_has(&failure(system.try_root(INSTALL), 2), "cannot be in a user's home");
}

#[test]
fn doctor_finds_a_managed_file_that_others_can_write() {
    let system = managed_system();
    let found = || String::from_utf8(system.try_user("hookrein doctor --json").stdout).unwrap();
    assert!(found().contains("bundle corp, serial 2") && !found().contains("others can write"), "{}", found());
    system.root("chmod o+w /etc/hookrein");
    assert_has(&found(), "rests on /etc/hookrein, which others can write");
}
