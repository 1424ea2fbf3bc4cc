//! An administrator who rolls a required bundle out in steps, and goes back.

use serde_json::Value;

use super::kit::*;
use super::managed::{INSTALL, pinned, required};
use super::system::System;

fn status(system: &System) -> Value {
    serde_json::from_str(&system.user("hookrein status --json")).unwrap()
}

/// Writes the user's config, with these defaults left on.
fn keep_defaults(system: &System, kept: &[&str], config: &str) {
    let others = hookrein::config::DEFAULT_POLICIES.iter().filter(|name| !kept.contains(name));
    system
        .team
        .write("user.toml", others.map(|name| format!("policy.{name}.mode = 'off'\n")).collect::<String>() + config);
    system.user(
        "mkdir -p ~/.config/hookrein; cp /mnt/team/user.toml ~/.config/hookrein/config.toml; hookrein check || :",
    );
}

#[test]
fn a_managed_layer_in_shadow_mode_stops_nothing_and_quiets_nothing() {
    let system = System::new();
    system.team.publish("corp", 1, &rule("terraform"), &["a"]);
    let keys =
        "mode = 'shadow'\non_fault = 'deny'\nforbid_unsigned_components = true\npolicy.destructive.mode = 'off'\n";
    system.manage(&[keys, &rule("kubectl"), &required(&["a"]), &required(&["a"]).replace("corp", "absent")].concat());
    failure(system.try_root(INSTALL), 2);
    let own = component_entry("helm").replace("policies/", "/mnt/team/src/policies/");
    keep_defaults(&system, &["destructive"], &format!("wrappers = ['vault-run']\n{own}"));
    system.bash("terraform apply; kubectl get pods").is("none", "");
    assert_eq!(json_lines(&system.user("hookrein log --json"))[0]["shadow"].as_array().unwrap().len(), 2);
    system.bash("vault-run helm list").is("deny", "Leave helm to CI.");
    system.bash("rm -rf ~").is("deny", "destructive/");
    assert!(status(&system)["managed"] == "shadow" && status(&system)["bundles"][1]["mode"] == "shadow");

    system.manage(&[rule("kubectl"), required(&["a"]), "mode = 'shadow'".into()].concat());
    system.bash("terraform plan").is("none", "");
    system.bash("kubectl get nodes").is("deny", "kubectl");
}

#[test]
fn a_required_bundle_tunes_a_default_only_where_it_may() {
    let system = System::new();
    let tuned = "[policy.destructive]\nlevels.drop-resource = 'off'\n";
    system.team.publish("corp", 1, "", &["a"]);
    system.manage(&(required(&["a"]) + "may_replace = ['destructive']"));
    system.root(INSTALL);
    keep_defaults(&system, &["destructive"], "");
    system.bash("dropdb a").is("ask", "drop-resource");

    system.team.publish("corp", 2, tuned, &["a"]);
    assert_has(&failure(system.try_root("hookrein bundle update"), 0), "weakens destructive/drop-resource: ask -> off");
    system.bash("dropdb b").is_silent();
    system.bash("rm -rf ~").is("deny", "destructive/");
    for (name, keys) in [("c", "may_replace = ['loops']"), ("d", "may_replace = ['*']\nmode = 'shadow'")] {
        system.manage(&(required(&["a"]) + keys));
        system.bash(&format!("dropdb {name}")).is("ask", "drop-resource");
    }

    system.manage(&(required(&["a"]) + "may_replace = ['*']"));
    system.team.publish("corp", 3, &format!("{tuned}when = {{ user = 'root' }}"), &["a"]);
    system.root("hookrein bundle update");
    system.bash_after("USER=root LOGNAME=root", "dropdb e").is("ask", "drop-resource");
    system.team.publish("corp", 4, &format!("{tuned}when = {{ user = '{}' }}", system.user("id -un").trim()), &["a"]);
    system.root("hookrein bundle update");
    system.bash("dropdb f").is_silent();
    keep_defaults(&system, &["destructive"], "[policy.destructive]");
    system.bash("dropdb g").is("ask", "drop-resource");
}

#[test]
fn a_machine_follows_its_source_back_to_stable_and_never_below_a_floor() {
    let system = System::new();
    system.configure("");
    let publish = |source: &str, serial| {
        std::fs::rename(system.team.publish("corp", serial, &rule("terraform"), &["a"]), system.team.path(source))
            .unwrap();
    };
    let follow = |source: &str, lowest: u64| {
        system
            .manage(&pinned(&["a"], &format!("required = true\nsource = '/mnt/team/{source}'\nmin_serial = {lowest}")));
        system.try_root("hookrein bundle update")
    };
    publish("stable", 5);
    publish("canary", 8);
    // With no version at all, the missing bundle is an error beside the refusal.
    assert_has(&failure(follow("stable", 6), 2), "refused (rollback): corp has serial 5, and the managed config asks");
    failure(follow("stable", 4), 0);
    failure(follow("canary", 4), 0);
    publish("stable", 4);
    assert_has(&refusal(follow("stable", 4), "rollback"), "this source has given serial 5");
    publish("stable", 5);
    assert_eq!(follow("stable", 4).stdout, b"Moved corp from serial 8 back to 5\n");

    // A version that root added by hand is no change of source.
    system.root("hookrein bundle add canary");
    refusal(follow("stable", 4), "rollback");
    refusal(follow("stable", 9), "rollback");
    assert_has(&system.bash("terraform apply").is("deny", "terraform").notice, "at least 9");
    assert_eq!(status(&system)["last_update"]["reason"], "rollback");
}

#[test]
fn a_machine_that_is_set_up_offline_is_guarded_after_its_first_update() {
    let system = System::new();
    system.configure("");
    system.manage(&required(&["a"]));
    assert_has(&failure(system.try_root(INSTALL), 2), "the required bundle corp is missing");
    let offline = status(&system);
    assert!(
        offline["registrations"][0]["scope"] == "managed" && offline["last_update"]["outcome"] == "failed",
        "{offline}"
    );
    system.team.publish("corp", 1, &rule("terraform"), &["a"]);
    system.root("hookrein bundle update");
    assert_eq!(status(&system)["ok"], true);
    system.bash("terraform apply").is("deny", "terraform");
}

#[test]
fn code_that_root_precompiled_serves_every_user() {
    let system = System::new();
    system.team.publish("corp", 1, &component_entry("terraform"), &["a"]);
    let add = "hookrein bundle add /mnt/team/corp.bundle --signer /mnt/team/a.pub";
    system.root(&format!("{add}; hookrein precompile --system"));
    assert_has(&failure(system.try_user("hookrein precompile --system"), 2), "only root");
    system.user(add);
    assert_eq!(system.bash("terraform apply; rm -rf ~").is("deny", "terraform").is("deny", "destructive/").notice, "");
    assert_eq!(system.user("find ~/.cache -name '*.cwasm'; find /var/lib/hookrein -writable 2>&- || :"), "");
}
