//! `new`, `test`, `inspect`, `add` and `remove`, as far as they need no other toolchain.

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, checkout};

const CONFIG: &str = "~/.config/hookrein/config.toml";

/// The exit status, and both streams on one line, so that wrapping does not matter.
fn outcome(sandbox: &Sandbox, args: &[&str]) -> (i32, String) {
    let output = sandbox.hookrein(args).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), hookrein::base::text::one_line(&text))
}

#[track_caller]
fn ends(sandbox: &Sandbox, args: &[&str], status: i32, parts: &[&str]) {
    let (actual, said) = outcome(sandbox, args);
    assert!(actual == status && parts.iter().all(|part| said.contains(part)), "{args:?} gave {actual}: {said}");
}

/// A sandbox with the `rules` built-in as a file, which stands for anyone's component.
fn with_component() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("x.wasm", fs::read(checkout("host/builtins/rules.wasm")).unwrap());
    sandbox
}

const NO_PUBLISH: &str = r#"rule=[{ id = "publish", command = "npm", level = "deny", message = "Not from here." }]"#;

#[test]
fn a_case_fails_on_the_wrong_level_rule_message_or_fault() {
    let sandbox = with_component();
    let case = |keys: &str| format!("[[case]]\r\nname = 'é'\r\nbash = 'npm publish'\r\n{keys}");
    let write = |keys| sandbox.write("cases.toml", format!("\u{feff}settings.{NO_PUBLISH}\r\n{}", case(keys)));
    for (keys, status, said) in [
        ("expect = 'deny'\nrule = 'publish'\nmessage = 'from here'", 0, "ok é 1 passed, 0 failed"),
        ("expect = 'ask'\nlevels.publish = 'ask'", 0, "1 passed"),
        ("expect = 'none'", 1, "cases.toml:2 expected none actual deny by publish: Not from here."),
        ("expect = 'deny'\nrule = 'other'", 1, "expected deny by other actual deny by publish"),
        ("expect = 'deny'\nmessage = 'there'", 1, "0 passed, 1 failed"),
        ("expect = 'deny'\nfault = 'fuel'", 1, "a fault saying \"fuel\""),
        ("expect = 'none'\nsettings.colour = 1", 1, "actual none fault"),
        ("expect = 'none'\nsettings.colour = 1\nfault = 'colour'", 0, "1 passed"),
    ] {
        write(keys);
        ends(&sandbox, &["test", "--policy", "x.wasm"], status, &[said]);
    }
}

#[test]
fn a_mistake_in_the_cases_is_located_and_nothing_is_written_outside() {
    let sandbox = with_component();
    let outside = sandbox.path("outside");
    let case = "[[case]]\nname = 'a'\nexpect = 'none'\n";
    for (text, said) in [
        (String::new(), "it has no `[[case]]`"),
        (format!("{case}bsah = 'ls'"), "did you mean `bash`? --> ./cases.toml:4:1"),
        (case.into(), "give exactly one of"),
        (format!("{case}bash = 'ls'\nread = 'a'"), "give exactly one of"),
        (format!("{case}bash = 'ls'\nhistory = [{{ bash = 'ls', outcome = 'fialed' }}]"), "did you mean `failed`?"),
        (format!("{case}bash = 'ls'\nhistory = [{{ bash = 'ls', times = 10001 }}]"), "at most 10000 events"),
        (format!("{case}bash = 'ls'\nfiles.{outside:?} = ''"), "is outside the case's project"),
        (format!("{case}bash = 'ls'\nfiles.'../../outside' = ''"), "is outside the case's project"),
        (format!("{case}bash = 'ls'\nlinks.a = {outside:?}\ndrifted.a = ''"), "leads through one of"),
        (format!("{case}bash = 'ls'\ncommitted.'.git/config' = ''"), "cannot hold files under .git/"),
    ] {
        sandbox.write("cases.toml", text);
        ends(&sandbox, &["test", "--policy", "x.wasm"], 2, &[said]);
    }
    assert!(!outside.exists());
}

#[test]
fn a_case_can_freeze_commit_and_choose_a_profile() {
    let sandbox = Sandbox::new();
    let case = |keys: &str, expect: &str| format!("[[case]]\nname = 'a'\n{keys}\nexpect = '{expect}'\n");
    let frozen = "files.'plan.md' = 'a'\nbash = 'echo b > {{root}}/plan.md'";
    sandbox.write("frozen.toml", case(frozen, "none") + &case(&format!("{frozen}\nfreeze = ['plan.md']"), "deny"));
    ends(&sandbox, &["test", "frozen.toml", "--policy", "prereg"], 0, &["2 passed"]);

    let reset = "committed.'a.py' = 'a'\nbash = 'git reset --hard'";
    let dirty = format!("{reset}\nfiles.'a.py' = 'changed'");
    let strict = format!("{dirty}\nprofile = 'strict'");
    sandbox.write("git.toml", case(reset, "none") + &case(&dirty, "ask") + &case(&strict, "deny"));
    ends(&sandbox, &["test", "git.toml", "--policy", "destructive"], 0, &["3 passed"]);
}

#[test]
fn a_cases_files_are_older_than_its_history() {
    let sandbox = Sandbox::new();
    // A file that appeared while the agent's script ran would be the agent's own, and could go.
    let case = "[[case]]\nname = 'a'\ncommitted.'a.py' = 'a'\nfiles.'notes.md' = 'mine'\nundo.enabled = false
                history = [{ bash = './generate' }]\nbash = 'git clean -fd'\nexpect = 'ask'";
    sandbox.write("cases.toml", case);
    ends(&sandbox, &["test", "--policy", "destructive"], 0, &["1 passed"]);
}

#[test]
fn a_bare_preview_1_module_becomes_a_policy_whose_dead_trigger_is_told() {
    let sandbox = Sandbox::new();
    let module = r#"(module
        (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))
        (memory (export "memory") 16)
        (global $free (mut i32) (i32.const 1024))
        (data (i32.const 0) "bare{}program:git push")
        (data (i32.const 64) "\00\00\00\00\04\00\00\00\00\00\00\00\00\00\00\00\04\00\00\00\02")
        (data (i32.const 128) "\00\00\00\00\c0\00\00\00\01\00\00\00\a0\00\00\00\01")
        (data (i32.const 160) "\06\00\00\00\10")
        (data (i32.const 192) "\00\00\00\00\04")
        (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
          (global.get $free)
          (global.set $free (i32.and (i32.add (global.get $free) (i32.add (local.get 3) (i32.const 7))) (i32.const -8))))
        (func (export "describe") (result i32)
          (drop (call $clock (i32.const 1) (i64.const 0) (i32.const 512)))
          (if (i64.eqz (i64.load (i32.const 512))) (then unreachable))
          (i32.const 64))
        (func (export "configure") (param i32 i32) (result i32) (i32.const 128))
        (func (export "evaluate") (param i32) (result i32) (i32.const 256)))"#;
    sandbox.write("module.wasm", wat::parse_str(module).unwrap());
    sandbox.write("cases.toml", "[[case]]\nname = 'a'\nbash = 'git push'\nexpect = 'none'");
    sandbox.ok(&["build", "--module", "module.wasm"]);
    let warning = "the trigger `program:git push` can never match";
    for command in [&["inspect", "policy.wasm"][..], &["inspect", "policy.wasm", "--json"], &["test"]] {
        ends(&sandbox, command, 0, &[warning]);
    }
}

#[test]
fn no_built_in_has_a_flawed_trigger() {
    let sandbox = Sandbox::new();
    let files = fs::read_dir(checkout("host/builtins")).unwrap().map(|file| file.unwrap().path());
    for component in files.filter(|path| path.extension().is_some_and(|end| end == "wasm")) {
        let name = component.file_stem().unwrap().to_str().unwrap();
        let report: Value = serde_json::from_str(&sandbox.ok(&["inspect", name, "--json"])).unwrap();
        assert_eq!(report["warnings"], serde_json::json!([]), "{name}");
    }
}

#[test]
fn new_overwrites_nothing_and_test_asks_for_a_build() {
    let sandbox = Sandbox::new();
    ends(&sandbox, &["new", "My Policy", "--lang", "python"], 0, &["`my-policy`", "hookrein build 'My Policy'"]);
    assert_eq!(sandbox.read("My Policy/wit/policy.wit"), fs::read_to_string(checkout("wit/policy.wit")).unwrap());
    ends(&sandbox, &["test", "My Policy"], 2, &["run `hookrein build 'My Policy'` first"]);

    sandbox.write("taken/cases.toml", "mine");
    ends(&sandbox, &["new", "taken"], 2, &["taken/cases.toml already exists"]);
    assert_eq!(fs::read_dir(sandbox.path("taken")).unwrap().count(), 1);

    sandbox.ok(&["new", "loops"]);
    ends(&sandbox, &["test", "loops"], 2, &["run `hookrein build loops` first"]);
}

#[test]
fn a_missing_toolchain_gives_its_install_command() {
    let sandbox = Sandbox::new();
    for (language, command) in [
        ("rust", "--target wasm32-unknown-unknown"),
        ("python", "python3 -m venv python/.venv && python/.venv/bin/pip install componentize-py==0."),
        ("js", "npm install --prefix js --save-dev --save-exact @bytecodealliance/jco@1."),
        ("ts", "npm install --prefix ts --save-dev --save-exact @bytecodealliance/jco@1."),
    ] {
        sandbox.ok(&["new", language, "--lang", language]);
        let failed = sandbox.hookrein(&["build", language]).env("PATH", sandbox.path("empty")).assert().code(2);
        let said = String::from_utf8_lossy(&failed.get_output().stderr);
        assert!(said.contains(command), "{said}");
    }
}

#[test]
fn what_is_no_policy_is_refused_by_name_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let exporting = |import: &str| {
        let export = |name| format!(r#"(func (export "{name}") (canon lift (core func $i "f")))"#);
        let exports = ["describe", "configure", "evaluate"].map(export).concat();
        format!(
            r#"(component {import} (core module $m (func (export "f"))) (core instance $i (instantiate $m)) {exports})"#
        )
    };
    let importing = |name| exporting(&format!(r#"(import "{name}" (instance (export "f" (func))))"#));
    sandbox.write("cases.toml", "[[case]]\nname = 'a'\nbash = 'ls'\nexpect = 'none'");
    for (wat, cause) in [
        ("(module)".into(), "a core WebAssembly module"),
        ("(component)".into(), "another world"),
        (importing("hookrein:policy/details@1.99.0"), "a newer contract, 1.99.0"),
        (importing("wasi:http/outgoing-handler@0.2.0"), "imports `wasi:http/outgoing-handler@0.2.0`"),
        (importing("hookrein:policy/details@1.0.0"), "`f`"),
        (exporting(""), "does not fit the contract"),
    ] {
        sandbox.write("x.wasm", wat::parse_str(wat).unwrap());
        for command in [&["inspect", "x.wasm"][..], &["add", "x.wasm"], &["test", "--policy", "x.wasm"]] {
            ends(&sandbox, command, 2, &["x.wasm is refused", cause]);
        }
    }
    assert!(!sandbox.path("~/.config").exists());
}

#[test]
fn inspect_tells_what_a_policy_is_and_reads() {
    let sandbox = Sandbox::new();
    let digest = hookrein::base::disk::sha256(&fs::read(checkout("host/builtins/taint.wasm")).unwrap());
    let parts = ["name taint", &digest, "contract 1.1.0", "the session's history", "trusted_hosts (list of string)"];
    ends(&sandbox, &["inspect", "taint"], 0, &parts);
    let report: Value = serde_json::from_str(&sandbox.ok(&["inspect", "taint", "--json"])).unwrap();
    assert_eq!(report["digest"], digest);
    assert!(report["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == "injected-target"));
}

#[test]
fn an_added_policy_runs_until_it_is_removed_and_the_config_is_as_it_was() {
    let sandbox = with_component();
    let written = "# Mine.\r\nprofile = \"balanced\"  # usual\r\n\r\n# Quiet.\r\n[policy.loops]\r\nmode = 'off'\r\n";
    sandbox.configure(written);
    ends(&sandbox, &["add", "x.wasm", "--name", "house", "--shadow", "--set", NO_PUBLISH], 0, &["Added `house`"]);
    assert!(sandbox.read(CONFIG).starts_with(written));
    assert!(!sandbox.bash("npm publish").reason.contains("house"));

    ends(&sandbox, &["add", "x.wasm", "--name", "house"], 0, &["Updated `house`", "is enforced"]);
    fs::remove_file(sandbox.path("x.wasm")).unwrap();
    sandbox.bash("npm publish").is("deny", "house/publish");

    ends(&sandbox, &["remove", "huose"], 2, &["did you mean `house`?"]);
    sandbox.ok(&["remove", "house"]);
    assert_eq!(sandbox.read(CONFIG), written);
    assert!(!sandbox.path("~/.config/hookrein/policies/house.wasm").exists());
    assert!(!sandbox.bash("npm publish").reason.contains("house"));
}

#[test]
fn a_projects_policy_waits_for_trust() {
    let sandbox = with_component();
    sandbox.commit();
    ends(&sandbox, &["add", "x.wasm", "--project", "--name", "house", "--set", NO_PUBLISH], 0, &["hookrein trust"]);
    assert!(sandbox.read(".hookrein/config.toml").contains("source = \"policies/house.wasm\""));
    let reply = sandbox.bash("npm publish");
    assert!(!reply.reason.contains("house") && reply.notice.contains("policy.house"), "{reply:?}");
}

#[test]
fn add_changes_nothing_when_it_refuses() {
    let sandbox = with_component();
    for (config, args, said) in [
        ("", &[][..], "would replace that built-in"),
        ("", &["--name", "../a"], "cannot name an entry"),
        ("", &["--name", "a", "--set", "colour=red"], "unknown setting `colour`"),
        ("[policy.a]\nsource = 'loops'\n", &["--name", "a"], "another policy named `a`"),
        ("\n[policy\n", &["--name", "a"], "config.toml:2"),
    ] {
        sandbox.configure(config);
        ends(&sandbox, &[&["add", "x.wasm"], args].concat(), 2, &[said]);
        assert_eq!(sandbox.read(CONFIG), config);
        assert!(!sandbox.path("~/.config/hookrein/policies").exists());
    }
}

#[test]
fn entries_are_edited_however_they_are_written() {
    let sandbox = with_component();
    for written in
        ["policy = { loops = { mode = 'off' } }\n", "policy.loops.mode = 'off'\n", "[policy]\nloops.mode = 'off'\n"]
    {
        sandbox.configure(written);
        sandbox.ok(&["add", "x.wasm", "--name", "house", "--set", NO_PUBLISH]);
        sandbox.bash("npm publish").is("deny", "house/publish");
        sandbox.ok(&["remove", "house"]);
        assert_eq!(sandbox.read(CONFIG).parse::<toml::Table>(), written.parse());
    }
    sandbox.configure("# Heading.\n[policy.a]\nsource = 'loops'\n# Quiet.\n[policy.loops]\nmode = 'off'\n");
    sandbox.ok(&["remove", "a"]);
    assert_eq!(sandbox.read(CONFIG), "# Heading.\n# Quiet.\n[policy.loops]\nmode = 'off'\n");
}

#[test]
fn the_tutorials_show_code_that_is_built_and_tested() {
    let read = |path: &str| fs::read_to_string(checkout(path)).unwrap().replace("{{name}}", "no-publish");
    let example = |file: &str| {
        ["keep-assertions", "clean-finish"].map(|name| read(&format!("policies/examples/{name}/{file}"))).concat()
    };
    for (page, fence, sources) in [
        ("rust", "rust", read("sdk/templates/rust/lib.rs") + &example("rust/src/lib.rs")),
        ("python", "python", read("sdk/templates/python/policy.py") + &example("python/policy.py")),
        ("javascript", "js", read("sdk/templates/js/policy.js") + &example("js/policy.js")),
        ("javascript", "ts", read("sdk/templates/js/policy.ts")),
        ("c", "c", read("policies/examples/no-sudo/policy.c")),
    ] {
        let text = read(&format!("docs/authoring/{page}.md"));
        let blocks: Vec<_> = text.split("```").filter_map(|block| block.strip_prefix(&format!("{fence}\n"))).collect();
        assert!(!blocks.is_empty(), "{page}.md shows no code");
        blocks.iter().for_each(|block| assert!(sources.contains(block), "{page}.md has drifted:\n{block}"));
    }
}
