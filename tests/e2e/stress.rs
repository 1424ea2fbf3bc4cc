//! A machine under limits, and configs that are broken or huge: the guard stays on, and says what is wrong.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::cache::denying;
use crate::components::saying;
use crate::support::{BINARY, Reply, Sandbox};

const PROJECT: &str = ".hookrein/config.toml";

fn rule(program: &str) -> String {
    format!("[[rule]]\nid = 'no-{program}'\ncommand = '{program}'\nmessage = 'Not here.'\n")
}

fn under(sandbox: &Sandbox, limit: &str) -> Reply {
    let mut shell = assert_cmd::Command::from_std(sandbox.program("bash"));
    shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" hook"), BINARY]);
    Reply::from(shell.write_stdin(sandbox.payload("Bash", json!({"command": "ls"})).to_string()).output().unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn policies_run_in_little_address_space() {
    let sandbox = denying(&saying("deny").build());
    for limit in ["-v 2097152", "-v unlimited", "-v 1048576", "-v 2097152"] {
        assert_eq!(under(&sandbox, limit).is("deny", "own/rule").notice, "", "{limit}");
    }
}

#[test]
fn the_answer_comes_though_no_file_may_grow() {
    let sandbox = denying(&saying("deny").build());
    assert!(under(&sandbox, "-f 0").is("deny", "own/rule").notice.contains("cannot write the log"));
    assert_eq!(sandbox.bash("ls").is("deny", "own/rule").notice, "");
    under(&sandbox, "-f 0").is("deny", "own/rule");
}

#[test]
fn a_load_that_failed_is_tried_again() {
    let sandbox = denying(&saying("deny").build());
    let chains = || fs::read_dir(sandbox.cache.join("hookrein/code")).into_iter().flatten().flatten();
    let cached = || chains().filter(|file| file.path().extension().is_some_and(|end| end == "chain")).count();
    sandbox.write("~/.config/hookrein/own.wasm", "no component");
    assert!(sandbox.bash("ls").notice.contains("could not be loaded"));
    assert_eq!(cached(), 0);
    sandbox.write("~/.config/hookrein/own.wasm", saying("deny").build());
    sandbox.bash("ls").is("deny", "own/rule");
    assert_eq!(cached(), 1);
}

#[test]
fn a_held_lock_on_the_log_holds_no_call_up() {
    let sandbox = Sandbox::new();
    sandbox.bash("ls").is_silent();
    let log = File::open(sandbox.path("~/.local/state/hookrein/decisions.jsonl")).unwrap();
    log.lock().unwrap();
    sandbox.bash("pwd").is_silent();
    assert_eq!(sandbox.log().len(), 2);
}

#[test]
fn the_log_shows_where_a_scripts_lines_end() {
    let sandbox = Sandbox::new();
    sandbox.bash("ls # only looking\r\n\n  touch made");
    assert!(sandbox.ok(&["log"]).contains("ls # only looking ↵ touch made"));
}

#[test]
fn a_config_link_that_leads_nowhere_is_a_fault_and_the_last_good_version_stays() {
    for (link, to, file) in
        [(PROJECT, "../../kept/config.toml", "config.toml"), (".hookrein", "../kept", "config.toml")]
    {
        let sandbox = Sandbox::new();
        fs::create_dir_all(sandbox.path(link).parent().unwrap()).unwrap();
        symlink(to, sandbox.path(link)).unwrap();
        assert!(sandbox.bash("npm ci").notice.contains("does not exist"), "{link}");
        sandbox.write(&format!("~/kept/{file}"), rule("npm"));
        sandbox.bash("npm ci").is("deny", "rules/no-npm");
        fs::rename(sandbox.path("~/kept"), sandbox.path("~/moved")).unwrap();
        assert!(sandbox.bash("npm ci").is("deny", "rules/no-npm").notice.contains("last good version"), "{link}");
    }
}

#[test]
fn one_error_costs_only_the_rule_that_has_it() {
    let broken = [
        "[[rule]]\nid = 'typo'\ncomand = 'x'\nmessage = 'm'\n",
        "[[rule]]\nid = 'unclosed\n",
        "[[rule]]\nid = 'no-npm'\ncommand = 'x'\nmessage = 'The same id.'\n",
        "[[rule]]\nid = 'level'\ncommand = 'x'\nlevel = 'dney'\nmessage = 'm'\n",
        "[policy.loops]\nmdoe = 'off'\n",
    ];
    for part in broken {
        let sandbox = Sandbox::new();
        sandbox.write(PROJECT, [&rule("npm"), part, &rule("yarn")].concat());
        let reply = sandbox.bash("npm ci");
        assert!(reply.is("deny", "rules/no-npm: Not here.").notice.contains("that part is left out"), "{reply:#?}");
        sandbox.bash("yarn").is("deny", "rules/no-yarn");
        sandbox.hookrein(&["check"]).assert().code(1);
    }
}

#[test]
fn every_rule_of_a_large_file_holds_and_the_other_layers_too() {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, (0..3_000).map(|number| rule(&format!("tool{number}"))).collect::<String>());
    assert_eq!(sandbox.bash("tool0").is("deny", "rules/no-tool0").notice, "");
    sandbox.bash("tool2999").is("deny", "rules/no-tool2999");
    sandbox.bash("rm -rf ~").is("deny", "destructive/");
}

#[test]
fn a_project_that_is_not_trusted_cannot_raise_its_budgets() {
    let dirs = |sandbox: &Sandbox| hookrein::base::dirs::Dirs::under(sandbox.home.clone(), |_| None);
    let sandbox = Sandbox::new();
    let entry = |name| format!("[policy.{name}]\nsource = 'loops'\nlimits.fuel = 9_000_000_000_000\n");
    sandbox.write(PROJECT, ["a", "b", "c", "d"].map(entry).concat());
    let layers = hookrein::config::LoadedLayers::personal(&dirs(&sandbox), &sandbox.root, None).layers;
    let entries = hookrein::config::resolve(&layers, None, None).entries;
    let fuel: u64 = entries.iter().map(|resolved| resolved.entry.limits.unwrap().fuel).sum();
    assert_eq!(fuel, hookrein::model::Limits::default().fuel);
}

#[test]
fn a_config_that_is_not_utf8_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, "\u{feff}profile = 'strict'".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(sandbox.bash("ls").notice.contains("not UTF-8"));
}

#[test]
fn the_person_is_told_when_the_variable_loosens_the_profile() {
    let sandbox = Sandbox::new();
    let notice = |profile: &str| {
        let payload = sandbox.payload("Bash", json!({"command": format!("echo {profile}")})).to_string();
        Reply::from(sandbox.hookrein(&["hook"]).env("HOOKREIN_PROFILE", profile).write_stdin(payload).output().unwrap())
            .notice
    };
    assert_eq!((notice("strict"), notice("balanced")), (String::new(), String::new()));
    assert!(notice("flow").contains("from balanced to flow"));
    sandbox.configure("profile = 'strict'");
    assert!(notice("balanced").contains("from strict to balanced"));
}
