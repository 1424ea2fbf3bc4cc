//! What each built-in says: its whole messages, its rules' explanations, and the table of rules on its page.
//!
//! After a change, `INSTA_UPDATE=always cargo test builtins::` writes the snapshots and the tables anew.

use std::fmt::Write;
use std::{env, fs};

use hookrein::authoring::cases::{CasesFile, Runner};
use hookrein::base::dirs::Dirs;
use hookrein::config::BUILTINS;
use regex_lite::Regex;
use serde_json::Value;

use crate::support::{Sandbox, checkout};

macro_rules! built_ins {
    ($($name:ident)+) => {
        $(
            #[test]
            fn $name() {
                let rules = rules_of(stringify!($name));
                passes_its_cases_with_these_messages(stringify!($name), &rules);
                has_its_rules_on_its_page(stringify!($name), &rules);
            }
        )+

        #[test]
        fn every_one_is_tested() {
            assert_eq!(BUILTINS.iter().map(|builtin| builtin.name).collect::<Vec<_>>(), [$(stringify!($name)),+]);
        }
    };
}

built_ins!(budget destructive integrity loops prereg protect rules taint);

fn rules_of(policy: &str) -> Vec<Value> {
    let described: Value = serde_json::from_str(&Sandbox::new().ok(&["inspect", policy, "--json"])).unwrap();
    let rules = described["rules"].as_array().unwrap().clone();
    assert!(rules.iter().all(|rule| rule["explanation"].is_string()), "a rule of {policy} has no explanation");
    rules
}

fn passes_its_cases_with_these_messages(policy: &str, rules: &[Value]) {
    let folder = checkout("policies").join(policy);
    let file = CasesFile::read(&folder.join("cases.toml")).unwrap();
    let mut runner =
        Runner::new(Dirs { cache: Sandbox::new().cache.join("hookrein"), ..Dirs::default() }, policy.into());
    let (mut messages, mut failures) = (String::new(), Vec::new());
    for index in 0..file.count() {
        let trial = runner.run(&file, index).unwrap();
        if !trial.passed() {
            failures.push(format!("{} {}: {:#?}", trial.case.written_at, trial.case.name, trial.outcome));
        }
        for finding in &trial.outcome.findings {
            writeln!(messages, "# {}\n{} {}\n", trial.case.name, finding.level, finding.line()).unwrap();
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    for id in rules.iter().map(|rule| rule["id"].as_str().unwrap()) {
        assert!(messages.contains(&format!(" {policy}/{id}: ")), "no case shows the message of {policy}/{id}");
    }
    let home = Regex::new(r"[^\s`(]*/case-\w+").unwrap();
    let messages = home.replace_all(&messages, "/home/you");
    let commit = Regex::new(r"\b[0-9a-f]{40,64}\b").unwrap();
    let messages = commit.replace_all(&messages, "COMMIT");
    insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("messages", messages);
    });
}

fn has_its_rules_on_its_page(policy: &str, rules: &[Value]) {
    if rules.is_empty() {
        return;
    }
    let mut table = String::from("| Rule | Catches | `flow` | `balanced` | `strict` |\n|---|---|---|---|---|\n");
    for rule in rules {
        let level = |profile: &str| rule["profiles"].get(profile).unwrap_or(&rule["level"]).as_str().unwrap();
        let (id, meaning) = (rule["id"].as_str().unwrap(), rule["meaning"].as_str().unwrap().replace('|', "\\|"));
        writeln!(table, "| `{id}` | {meaning} | {} | {} | {} |", level("flow"), level("balanced"), level("strict"))
            .unwrap();
    }
    let path = checkout(&format!("docs/policies/{policy}.md"));
    let page = fs::read_to_string(&path).unwrap();
    let (above, rest) = page.split_once("<!-- rules -->\n").unwrap();
    let (written, below) = rest.split_once("<!-- /rules -->").unwrap();
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(path, format!("{above}<!-- rules -->\n{table}<!-- /rules -->{below}")).unwrap();
    }
    assert!(written == table, "{} should have this table:\n{table}", path.display());
}

#[test]
fn a_rule_is_explained_by_its_name() {
    let sandbox = Sandbox::new();
    let flat = hookrein::base::text::one_line;
    let explanation =
        flat(rules_of("loops").iter().find(|rule| rule["id"] == "repeat").unwrap()["explanation"].as_str().unwrap());
    assert!(flat(&sandbox.ok(&["rule", "loops/repeat:"])).ends_with(&format!("{explanation} Level here: context")));

    sandbox.configure("policy.loops.mode = 'off'\n[[rule]]\nid = 'no-npm'\ncommand = 'npm'\nmessage = 'Use pnpm.'");
    assert!(flat(&sandbox.ok(&["rule", "loops/repeat"])).ends_with(&format!("{explanation} Level here: off")));
    let house_rule = flat(&sandbox.ok(&["rule", "rules/no-npm"]));
    assert!(house_rule.contains("Use pnpm.") && house_rule.contains("Level here: deny ("), "{house_rule}");
    for (typed, meant) in [("rules/no-nmp", "rules/no-npm"), ("no-npm", "rules/no-npm")] {
        let refused = sandbox.hookrein(&["rule", typed]).assert().code(2).get_output().stderr.clone();
        assert!(String::from_utf8(refused).unwrap().contains(&format!("did you mean `{meant}`?")), "{typed}");
    }
}
