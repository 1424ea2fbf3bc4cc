//! `when` and `unless` in the hook, where the chain comes from the cache.

use std::time::Duration;

use hookrein::base::clock;
use serde_json::json;

use super::kit::*;
use crate::support::{Reply, Sandbox};

fn said_by(sandbox: &Sandbox, program: &str, option: &str) -> String {
    String::from_utf8(sandbox.program(program).arg(option).output().unwrap().stdout).unwrap().trim().into()
}

fn bash_with(sandbox: &Sandbox, variable: (&str, &str), line: &str) -> Reply {
    let payload = sandbox.payload("Bash", json!({ "command": line })).to_string();
    sandbox.hookrein(&["hook"]).envs([variable]).write_stdin(payload).output().unwrap().into()
}

#[test]
fn a_rule_holds_for_the_account_and_the_machine_that_the_system_names() {
    let sandbox = Sandbox::new();
    let (user, host) = (said_by(&sandbox, "id", "-un"), said_by(&sandbox, "uname", "-n"));
    let scopes = [
        (format!("when = {{ user = ['other', '{user}'], host = '{}' }}", host.to_uppercase()), "deny"),
        (format!("when = {{ user = '{user}', host = 'other-*' }}"), "none"),
        (format!("when = [{{ user = 'other' }}, {{ host = '{}*' }}]", &host[..1]), "deny"),
        ("unless = { user = 'other' }".into(), "deny"),
        (format!("[[rule.unless]]\nuser = '{user}'\nreason = 'On call'"), "none"),
    ];
    for (number, (scope, decision)) in scopes.iter().enumerate() {
        sandbox.configure(&format!("policy.loops.mode = 'off'\n{}{scope}", rule("helm")));
        bash_with(&sandbox, ("USER", "other"), &format!("helm get {number}")).is(decision, "");
    }
    let log = sandbox.log();
    assert!(log[1]["waived"].is_null() && log[4]["waived"][0]["rule"] == "no-helm", "{log:?}");
    assert_has(&sandbox.ok(&["list", "--rules"]), &format!("unless user {user} (On call)"));
}

#[test]
fn ci_is_told_anew_on_each_call() {
    let sandbox = Sandbox::new();
    sandbox.configure(&(rule("helm") + "when = { ci = false }"));
    for (variable, decision) in
        [(("CI", ""), "deny"), (("CI", "true"), "none"), (("CI", "false"), "deny"), (("TF_BUILD", "True"), "none")]
    {
        bash_with(&sandbox, variable, &format!("helm get '{}'", variable.1)).is(decision, "");
    }
}

#[test]
fn a_rule_holds_wherever_the_call_reaches_its_repository_and_an_exception_only_within() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    for (folder, url) in [("app", "work:Corp/app.git"), ("blog", "https://git.example/me/blog")] {
        let folder = sandbox.path(&format!("~/{folder}")).display().to_string();
        sandbox.git(&["init", "-q", &folder]);
        sandbox.git(&["-C", &folder, "remote", "add", "upstream", url]);
    }
    sandbox.write("~/.gitconfig", "[url \"git@git.example:\"]\ninsteadOf = work:\n");
    let corp = "{ repository = 'git.example/corp/*' }";
    sandbox.configure(&format!("{}when = {corp}\n{}unless = {corp}", rule("helm"), rule("pulumi")));
    sandbox.bash("helm a; cd ../blog; helm b").is_silent();
    sandbox.bash("cd ../app && helm c").is("deny", "helm");
    sandbox.bash("pulumi a").is("deny", "pulumi");

    sandbox.git(&["remote", "add", "origin", "ssh://git@git.example:22/corp/tools/cli"]);
    sandbox.bash("helm d").is("deny", "helm");
    sandbox.bash("pulumi b > /dev/null").is_silent();
    sandbox.bash("cd ../blog && pulumi c").is("deny", "pulumi");
}

#[test]
fn an_exception_ends_on_time_though_no_file_changes() {
    let sandbox = Sandbox::new();
    // A busy machine may need longer to get through the first call.
    for life in (1..).map(|doublings| 500 << doublings) {
        let end = clock::now() + life;
        sandbox.configure(&format!("{}unless = {{ expires = {} }}", rule("helm"), clock::format(end)));
        let reply = sandbox.bash(&format!("helm get {life}"));
        if let Some(left) = end.checked_sub(clock::now()) {
            reply.is_silent();
            std::thread::sleep(Duration::from_millis(left + 1));
            break;
        }
    }
    sandbox.bash("helm list").is("deny", "helm");
}

#[test]
fn outside_its_when_an_entry_leaves_the_default_in_place() {
    let sandbox = Sandbox::new();
    for (keys, in_ci, elsewhere) in [
        ("when = { ci = true }\nlevels.drop-resource = 'deny'", "deny", "ask"),
        ("when = { ci = true }\nlevels.drop-resource = 'off'", "none", "ask"),
        ("when = { ci = true }\nmode = 'off'", "none", "ask"),
        ("unless = { ci = true }", "none", "ask"),
        ("unless = { ci = true, rule = 'drop-resource' }", "none", "ask"),
    ] {
        sandbox.configure(&format!("[policy.destructive]\n{keys}"));
        let decision = |ci| {
            let output = sandbox.hookrein(&["run", "--json", "--bash", "dropdb shop"]).env("CI", ci).output().unwrap();
            json_lines(&String::from_utf8(output.stdout).unwrap())[0]["decision"].clone()
        };
        assert_eq!((decision("1"), decision("")), (in_ci.into(), elsewhere.into()), "{keys}");
    }
    bash_with(&sandbox, ("CI", "1"), "rm -rf ~").is("deny", "destructive/");
    sandbox.configure("[policy.destructive]\nunless = { rule = 'drop-resorce' }");
    assert_has(&failure(sandbox.hookrein(&["check"]).output().unwrap(), 1), "did you mean `drop-resource`?");
}

#[test]
fn a_project_that_is_not_trusted_makes_no_exception() {
    let sandbox = Sandbox::new();
    sandbox.configure(&rule("helm"));
    let exceptions = "policy.destructive = { when.ci = false, mode = 'off' }\npolicy.rules.unless.ci = false\n";
    sandbox.write(".hookrein/config.toml", format!("{exceptions}{}unless.ci = false", rule("helm")));
    sandbox.bash("helm list; rm -rf ~").is("deny", "Leave helm to CI.").is("deny", "destructive/");
}

#[test]
fn the_schema_has_the_hosts_keys_of_a_rule() {
    let schema = &json_lines(&Sandbox::new().ok(&["schema"]).replace('\n', ""))[0];
    let keys = &schema["properties"]["rule"]["items"]["properties"];
    assert!(keys["command"].is_object() && keys["mode"].is_object());
    let condition = schema.pointer(&keys["unless"]["anyOf"][0]["$ref"].as_str().unwrap()[1..]).unwrap();
    assert!(condition["properties"]["expires"].is_object());
}
