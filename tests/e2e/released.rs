//! What release 1.0 made and stored, and what was built for contract 1.1, which every later release must run and read.
//! The fixtures are never regenerated.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Sandbox, checkout};

/// The home in which the fixtures were made.
const THEN: &str = "/tmp/demo";

fn fixture(path: &str) -> PathBuf {
    checkout("tests/fixtures/1.0").join(path)
}

/// The same fixture for each version of the contract.
fn of_each_contract(path: &str) -> [PathBuf; 2] {
    ["1.0", "1.1"].map(|version| checkout("tests/fixtures").join(version).join(path))
}

fn text(path: &str) -> String {
    fs::read_to_string(fixture(path)).unwrap()
}

/// Each declaration of a WIT file, without comments or layout.
fn declarations(wit: &str) -> Vec<String> {
    let code: String =
        wit.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::split_whitespace).collect();
    let declaration = regex_lite::Regex::new(r"(record|variant|enum)[\w-]+\{[^}]*\}|[%\w-]+:func\([^;]*;").unwrap();
    declaration.find_iter(&code).map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn the_contract_has_only_grown() {
    for file in of_each_contract("wit").iter().flat_map(|wit| fs::read_dir(wit).unwrap()).map(Result::unwrap) {
        let then = declarations(&fs::read_to_string(file.path()).unwrap());
        let now = declarations(&fs::read_to_string(checkout("wit").join(file.file_name())).unwrap());
        assert!(then.len() >= 3);
        assert_eq!(
            then.iter().filter(|declaration| !now.contains(declaration)).collect::<Vec<_>>(),
            [] as [&String; 0]
        );
    }
}

#[test]
fn the_components_pass_their_cases() {
    for component in of_each_contract("component") {
        Sandbox::new().ok(&["test", component.to_str().unwrap()]);
    }
}

#[test]
fn the_config_is_in_force() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    sandbox.configure(&text("config.toml"));
    sandbox.write("~/.config/hookrein/policy.wasm", fs::read(fixture("component/policy.wasm")).unwrap());
    assert!(sandbox.ok(&["check"]).contains("Policies in force: 8"));
    sandbox.bash("secrets run -- npm ci").is("ask", "rules/use-pnpm");
}

#[test]
fn the_lock_holds_and_can_be_amended() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookrein/prereg.lock", text("prereg.lock"));
    sandbox.write("plan é.md", "n = 300\n");
    sandbox.write("lab.log", "day 1\nday 2\n");
    sandbox.commit();
    assert!(sandbox.ok(&["prereg", "check"]).contains("intact"));
    sandbox.bash("rm 'plan é.md'").is("deny", "prereg/");
    sandbox.write("plan é.md", "n = 5\n");
    sandbox.hookrein(&["prereg", "check"]).assert().code(1);
    sandbox.ok(&["prereg", "amend", "--name", "plan", "--reason", "Fewer"]);
    sandbox.ok(&["prereg", "check"]);
}

#[test]
fn the_trust_record_still_covers_its_project() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(".hookrein/config.toml", "policy.destructive.mode = \"off\"\n");
    let name = hookrein::base::disk::sha256(file.as_os_str().as_encoded_bytes());
    let record = text("trust.json").replace(THEN, sandbox.home.to_str().unwrap());
    sandbox.write(&format!("~/.local/state/hookrein/trust/{name}.json"), record);
    assert!(!sandbox.bash("rm -rf ~").reason.contains("destructive/"));
}

/// Whether `now` has everything that `then` has.
fn holds(now: &Value, then: &Value) -> bool {
    match then {
        Value::Object(fields) => fields.iter().all(|(key, value)| holds(&now[key], value)),
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| holds(&now[index], item)),
        _ => now == then,
    }
}

#[test]
fn the_log_and_the_answers_open_whole() {
    let sandbox = Sandbox::new();
    for file in ["decisions.jsonl", "answers.jsonl"] {
        sandbox.write(&format!("~/.local/state/hookrein/{file}"), text(file));
    }
    let then: Vec<Value> = text("decisions.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(holds(&json!(sandbox.log()), &json!(then)));
    assert!(sandbox.ok(&["explain", then[1]["decision_id"].as_str().unwrap()]).contains("rules/use-pnpm"));
    let stats: Value = serde_json::from_str(sandbox.ok(&["stats", "--json"]).lines().next().unwrap()).unwrap();
    assert!(holds(&stats, &json!({"rule": "use-pnpm", "fired": 3, "approved": 1, "waived": 1})), "{stats}");
}
