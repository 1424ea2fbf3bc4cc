//! What `bundle diff` and `update` say of a new version.

use super::kit::*;
use crate::support::Sandbox;

/// Each change as `IMPACT SUBJECT`.
fn changes(sandbox: &Sandbox, old: &str, new: &str) -> Vec<String> {
    sandbox.write("old/bundle.toml", format!("name = 'corp'\nserial = 1\n{old}"));
    sandbox.write("new/bundle.toml", format!("name = 'corp'\nserial = 2\n{new}"));
    let found = json_lines(&sandbox.ok(&["bundle", "diff", "old", "new", "--json"]));
    found.iter().map(|it| format!("{} {}", it["impact"].as_str().unwrap(), it["subject"].as_str().unwrap())).collect()
}

#[test]
fn each_change_has_its_direction_and_going_back_has_the_other() {
    let (sandbox, helm) = (Sandbox::new(), rule("helm"));
    let with = |keys: &str| format!("{helm}{keys}");
    let wider = helm.replace("'helm'", "['helm', 'kubectl']");
    for (strong, weak, subject) in [
        (helm.clone(), String::new(), "rules/no-helm"),
        (helm.clone(), helm.replace("deny", "ask"), "rules/no-helm"),
        (helm.clone(), with("mode = 'shadow'"), "rules/no-helm"),
        (helm.clone(), format!("policy.rules.mode = 'shadow'\n{helm}"), "rules/no-helm"),
        (helm.clone(), format!("mode = 'shadow'\n{helm}"), "rules/no-helm"),
        (helm.clone(), with("when.ci = true"), "rules/no-helm"),
        (with("when.user = ['a', 'b']"), with("when.user = 'a'"), "rules/no-helm"),
        (with("unless.expires = 2998-01-01"), with("unless.expires = 2999-01-01"), "rules/no-helm"),
        (wider, helm.clone(), "rules/no-helm"),
        (helm.clone(), helm.replace("'helm'", "['helm', '!helm list']"), "rules/no-helm"),
        (with("requires = 'make'"), with("requires = ['make', 'true']"), "rules/no-helm"),
        ("on_fault = 'deny'".into(), String::new(), "on_fault"),
        ("targets.production = ['a']".into(), String::new(), "targets.production"),
        (String::new(), "policy.loops.mode = 'off'".into(), "loops"),
        (String::new(), "policy.loops.unless.ci = true".into(), "loops"),
        (String::new(), "policy.loops.levels.repeat = 'off'".into(), "loops/repeat"),
    ] {
        for (old, new, impact) in [(&strong, &weak, "weaker"), (&weak, &strong, "stronger")] {
            let mut found = changes(&sandbox, old, new);
            found.retain(|change| !change.starts_with("neutral"));
            assert_eq!(found, [format!("{impact} {subject}")], "{old}\n->\n{new}");
        }
    }
}

#[test]
fn what_changes_no_verdict_is_neutral_and_what_cannot_be_told_is_unknown() {
    let (sandbox, helm) = (Sandbox::new(), rule("helm"));
    let shadow = |rule: &str| format!("{rule}mode = 'shadow'\n");
    for (old, new, expected) in [
        (helm.clone(), format!("# Reviewed\n{}", helm.replace("level = 'deny'\n", "")), None),
        (helm.clone(), helm.replace("Leave", "Please leave"), Some("neutral rules/no-helm")),
        (helm.clone(), helm.clone() + &shadow(&rule("make")), Some("neutral rules/no-make")),
        (helm.clone(), helm.clone() + "unless.expires = 2020-01-01", Some("neutral rules/no-helm")),
        (shadow(&helm), shadow(&helm) + "unless.ci = true", Some("neutral rules/no-helm")),
        (String::new(), "policy.loops = { mode = 'shadow', levels.repeat = 'off' }".into(), Some("neutral loops")),
        (helm.clone(), helm.replace("'helm'", "'helm install'"), Some("unknown rules/no-helm")),
        (String::new(), "policy.taint.settings.trusted_hosts = ['a.example']".into(), Some("unknown taint")),
    ] {
        assert_eq!(changes(&sandbox, &old, &new), Vec::from_iter(expected), "{new}");
        let check = sandbox.hookrein(&["bundle", "diff", "old", "new", "--check"]).output().unwrap();
        assert_eq!(check.status.success(), expected.is_none_or(|change| change.starts_with("neutral")));
    }
}

#[test]
fn an_update_says_what_it_weakens_and_that_is_kept() {
    let sandbox = machine();
    let update = || failure(sandbox.hookrein(&["bundle", "update"]).output().unwrap(), 0);
    sandbox.publish("corp", 3, &(component_entry("terraform") + &rule("helm")), &["a"]);
    assert_eq!(update(), "");
    sandbox.publish("corp", 4, &(component_entry("terraform") + &rule("helm").replace("deny", "ask")), &["a"]);
    let shown = "corp serial 3 -> corp serial 4\nweaker   rules/no-helm: deny -> ask\n1 change: 1 weaker.\n";
    assert_eq!(sandbox.ok(&["bundle", "diff", "corp.bundle"]), shown);
    assert_eq!(update(), "warning: serial 4 of corp weakens rules/no-helm: deny -> ask\n");
    assert_eq!(update(), "");
    assert_has(&sandbox.ok(&["bundle", "list"]), "rules/no-helm: deny -> ask");
    sandbox.publish("corp", 5, &rule("helm"), &["a"]);
    assert_has(&update(), "weakens house: enforce -> off");
}
