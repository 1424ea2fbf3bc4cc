//! What the log says of its machine, and `stats` and `report` over logs from many.

use std::fs;

use serde_json::{Value, json};

use super::kit::*;
use crate::support::{Sandbox, checkout};

#[test]
fn each_record_names_the_machine_the_account_the_version_and_the_bundles() {
    let sandbox = machine();
    sandbox.publish("empty", 7, "", &["a"]);
    sandbox.ok(&["bundle", "add", "empty.bundle", "--signer", "a.pub"]);
    sandbox.bash("ls");
    sandbox.publish("corp", 3, "", &["a"]);
    sandbox.ok(&["bundle", "update"]);
    sandbox.bash("pwd");
    sandbox.bash("date");
    sandbox.hookrein(&["hook"]).write_stdin("no payload").assert().success();
    let said =
        |program, option| String::from_utf8(sandbox.program(program).arg(option).output().unwrap().stdout).unwrap();
    let log = sandbox.log();
    for record in &log {
        assert!(record["host"] == said("uname", "-n").trim() && record["user"] == said("id", "-un").trim(), "{record}");
        assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    }
    let bundles = |serial| json!([{"name": "corp", "serial": serial}, {"name": "empty", "serial": 7}]);
    assert_eq!(
        log.iter().map(|record| record["bundles"].clone()).collect::<Vec<_>>(),
        [bundles(2), bundles(3), bundles(3), json!([])]
    );
}

/// The stored log as three machines have it: a silent call, a deny, an approved ask and a deny in shadow mode.
fn collected() -> Sandbox {
    let (sandbox, read) = (Sandbox::new(), |name| fs::read_to_string(fleet_fixture(name)).unwrap());
    let log = read("decisions.jsonl");
    sandbox.write("logs/1/decisions.jsonl", &log);
    sandbox.write("logs/1/answers.jsonl", read("answers.jsonl"));
    let other = |host: &str| log.replace("laptop-1", host).replace("\"decision_id\":\"", "\"decision_id\":\"0");
    sandbox
        .write("logs/2/decisions.jsonl", format!("\u{feff}{}", other("<b>laptop-2").replace('\n', "\r\n").trim_end()));
    sandbox.write(
        "logs/3/decisions.1.jsonl",
        other("laptop-3").replace("\"serial\":1", "\"serial\":2") + "{\"format\":1,\"deci",
    );
    sandbox.write("logs/3/notes.txt", "No log.");
    sandbox
}

#[test]
fn a_stored_log_opens_whole() {
    let (sandbox, log) = (Sandbox::new(), fs::read_to_string(fleet_fixture("decisions.jsonl")).unwrap());
    sandbox.write("~/.local/state/hookrein/decisions.jsonl", &log);
    for (now, then) in sandbox.log().iter().zip(json_lines(&log)) {
        assert!(then.as_object().unwrap().iter().all(|(key, value)| now[key] == *value), "{now}");
    }
    assert_eq!(sandbox.ok(&["log", "--json", "--host", "LAPTOP-1", "--user", "dev"]).lines().count(), 4);
    assert_eq!(sandbox.ok(&["log", "--host", "laptop"]), "");
}

#[test]
fn stats_count_collected_logs_by_rule_and_by_machine() {
    let sandbox = collected();
    let output = sandbox.hookrein(&["stats", "logs"]).output().unwrap();
    let shown = String::from_utf8(output.stdout.clone()).unwrap();
    for part in ["12 calls judged on 3 machines", "       2  corp serial 1\n       1  corp serial 2\n"] {
        assert_has(&shown, part);
    }
    assert_eq!(failure(output, 0), "note: left out 1 damaged line\n");
    let tallies = json_lines(&sandbox.ok(&["stats", "logs", "--json"]));
    let figures = |tally: &Value| {
        ["stopped", "approved", "refused", "shadow", "machines"].map(|key| tally[key].as_u64().unwrap_or(0))
    };
    let of = |rule: &str| tallies.iter().find(|tally| tally["rule"] == rule).map(figures).unwrap();
    assert_eq!(
        [of("no-terraform"), of("ask-pulumi"), of("no-helm")],
        [[3, 0, 0, 0, 3], [3, 1, 2, 0, 3], [0, 0, 0, 3, 3]]
    );

    let piped = sandbox.hookrein(&["stats", "-"]).write_stdin(sandbox.read("logs/2/decisions.jsonl")).output().unwrap();
    let piped = String::from_utf8(piped.stdout).unwrap();
    assert!(piped.starts_with("4 calls judged on 1 machine;") && !piped.contains("refused"), "{piped}");
    assert_has(&sandbox.ok(&["stats", "logs", "--host", "laptop-3"]), "4 calls judged on 1 machine;");
    assert_has(
        &sandbox.ok(&["stats", checkout("tests/fixtures/1.0/decisions.jsonl").to_str().unwrap()]),
        "rules/use-pnpm",
    );
}

#[test]
fn what_is_no_log_is_an_error_that_names_it() {
    let sandbox = collected();
    sandbox.write(
        "wide.jsonl",
        sandbox.read("logs/1/decisions.jsonl").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    sandbox.write("endless.jsonl", vec![b'a'; 5 << 20]);
    sandbox.write("empty/notes.txt", "");
    for path in ["wide.jsonl", "endless.jsonl", "logs/3/notes.txt", "empty", "absent.jsonl"] {
        assert_has(&sandbox.fails(&["stats", "logs", path]), path);
    }
}

#[test]
fn the_report_of_collected_logs_has_the_rollout_and_the_latest_stops_of_all() {
    let sandbox = collected();
    let old_stop =
        json!({"decision_id": "1", "time": "2020-01-01T00:00:00Z", "decision": "deny", "summary": "long ago"});
    sandbox.write("logs/4/decisions.jsonl", format!("{old_stop}\n").repeat(600));
    let page = sandbox.ok(&["report", "logs", "-o", "-"]);
    for part in [
        "<dt>Calls</dt><dd>612</dd>",
        "<td>corp serial 1</td><td>2</td>",
        "<td>rules/no-helm</td><td>3</td><td>0</td><td>0</td><td>3</td>",
        "the latest 500 of 606",
        "dev on &lt;b&gt;laptop-2",
        "It was approved",
    ] {
        assert_has(&page, part);
    }
    assert!(page.matches("long ago").count() == 494 && !page.contains("can be undone"));
}
