//! Seeing what happened and why: log, explain, stats, list, run and replay.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::components::{Guest, saying};
use crate::support::{BINARY, Sandbox};

const NO_NPM: &str = "\n[[rule]]\nid = 'no-npm'\nlevel = 'ask'\ncommand = 'npm'\nmessage = 'Use pnpm.'\n";

fn rows(printed: &str) -> Vec<Value> {
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A session of three calls, the second of which draws ask.
fn session() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(NO_NPM);
    sandbox.commit();
    sandbox.prompt("Set the project up.");
    for command in ["ls", "npm install", "pnpm install"] {
        sandbox.ran("Bash", json!({ "command": command }), Ok("done"));
    }
    sandbox
}

#[test]
fn the_log_is_filtered() {
    let sandbox = session();
    let filters: [(&[&str], &[&str]); 8] = [
        (&["--here", "--since", "1d", "--tool", "bash", "--session", "sess"], &["ls", "npm install", "pnpm install"]),
        (&["--stops"], &["npm install"]),
        (&["--rule", "rules/no-npm", "--policy", "rules"], &["npm install"]),
        (&["--decision", "none", "-n", "1"], &["pnpm install"]),
        (&["--session", "other"], &[]),
        (&["--policy", "taint"], &[]),
        (&["--since", "1ms"], &[]),
        (&["--faults"], &[]),
    ];
    for (filter, expected) in filters {
        let shown = rows(&sandbox.ok(&[&["log", "--json"], filter].concat()));
        assert_eq!(
            shown.iter().map(|row| row["summary"].as_str().unwrap()).collect::<Vec<_>>(),
            expected,
            "{filter:?}"
        );
    }
}

#[test]
fn the_log_is_followed() {
    let sandbox = Sandbox::new();
    let mut log = sandbox.program(BINARY).args(["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(log.stdout.take().unwrap()).lines();
    for command in ["echo one", "echo two"] {
        sandbox.bash(command);
        assert!(lines.next().unwrap().unwrap().ends_with(command));
    }
    log.kill().unwrap();
    log.wait().unwrap();
}

#[test]
fn explain_gives_the_call_its_findings_their_config_line_and_the_ways_forward() {
    let sandbox = session();
    let id = sandbox.log()[1]["decision_id"].as_str().unwrap().to_owned();
    let shown = sandbox.ok(&["explain"]);
    assert_eq!(shown, sandbox.ok(&["explain", &id]));
    let waive = format!("hookrein waive {id}");
    for part in ["Bash npm install", " ms  rules", "rules/no-npm: Use pnpm.", "config.toml:2", &waive, "levels.no-npm"]
    {
        assert!(shown.contains(part), "{part}\n{shown}");
    }
}

#[test]
fn stats_count_the_persons_answers_and_suggest_a_line_that_works() {
    let sandbox = Sandbox::new();
    sandbox.configure(NO_NPM);
    let ask = |command: &str, approved: bool| {
        let mut payload = sandbox.payload("Bash", json!({ "command": command }));
        sandbox.send(&payload).is("ask", "no-npm");
        payload["hook_event_name"] = "PostToolUse".into();
        if approved {
            sandbox.send(&payload).is_silent();
        }
    };
    ["npm ci", "npm test", "npm outdated"].iter().for_each(|command| ask(command, true));
    let shown = sandbox.ok(&["stats"]);
    let suggested = &shown[shown.find("[policy.rules]").unwrap()..];
    assert_eq!(sandbox.read("~/.config/hookrein/config.toml"), NO_NPM);

    ask("npm ls", false);
    ask("npm audit", false);
    sandbox.at_terminal(&["waive", sandbox.log()[4]["decision_id"].as_str().unwrap()], "");
    let expected = json!({
        "policy": "rules", "rule": "no-npm", "fired": 5, "stopped": 5, "approved": 3, "refused": 1, "waived": 1
    });
    assert_eq!(rows(&sandbox.ok(&["stats", "--json"])), [expected]);
    assert!(!sandbox.ok(&["stats"]).contains("[policy.rules]"));

    sandbox.configure(&format!("{NO_NPM}{suggested}"));
    sandbox.bash("npm update").is("context", "no-npm");
}

#[test]
fn run_takes_a_line_a_file_or_stdin_and_records_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure(NO_NPM);
    let payload = sandbox.payload("Bash", json!({"command": "npm ci"})).to_string();
    sandbox.write("call.json", &payload);
    let piped = sandbox.hookrein(&["run"]).write_stdin(payload).output().unwrap().stdout;
    for shown in
        [sandbox.ok(&["run", "--bash", "npm ci"]), sandbox.ok(&["run", "call.json"]), String::from_utf8(piped).unwrap()]
    {
        assert_eq!(shown, "ask     npm ci\n  rules/no-npm: Use pnpm.\n");
    }
    assert_eq!(rows(&sandbox.ok(&["run", "--json", "--policy", "loops", "call.json"]))[0]["decision"], "none");
    let effects = sandbox.ok(&["run", "--effects", "--bash", "cd /srv && cat a > b"]);
    assert!(effects.contains("read /srv/a") && effects.contains("/srv/b (from 0"), "{effects}");
    assert!(sandbox.log().is_empty());
    sandbox.hookrein(&["run", "--policy", "tiant", "--bash", "ls"]).assert().code(2);
}

#[test]
fn replay_gives_a_row_for_each_call_and_shows_what_a_config_would_change() {
    let sandbox = session();
    let file = sandbox.transcript().to_str().unwrap().to_owned();
    let replayed = rows(&sandbox.ok(&["replay", "--json", &file]));
    assert_eq!(replayed.iter().map(|row| row["decision"].clone()).collect::<Vec<_>>(), ["none", "ask", "none"]);
    for (row, record) in replayed.iter().zip(sandbox.log()) {
        assert!(["file", "id", "tool", "findings"].iter().all(|key| row[key] == record[key]), "{row}\n{record}");
    }
    assert!(sandbox.ok(&["replay", &file]).contains("3 calls in 1 session: 0 denied, 1 asked, 0 given context."));

    sandbox.write("new.toml", NO_NPM.replace("'npm'", "'pnpm'"));
    let changes = sandbox.ok(&["replay", "--config", "new.toml", &file]);
    assert!(changes.contains("ask     -> none    Bash npm") && changes.contains("decision on 2 calls"), "{changes}");
    assert_eq!(sandbox.log().len(), 3);

    sandbox.write("notes.txt", "no transcript\n");
    let partly = sandbox.hookrein(&["replay", "--json", "notes.txt", &file]).assert().code(2).get_output().clone();
    assert_eq!(rows(str::from_utf8(&partly.stdout).unwrap()), replayed);
    assert!(String::from_utf8_lossy(&partly.stderr).contains("notes.txt"));
}

/// Each command that shows what a call or a policy said.
fn viewers(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let file = sandbox.transcript().to_str().unwrap().to_owned();
    let plain = ["log", "log --json", "explain", "stats", "list --rules", "check", "schema", "completions bash"];
    let mut commands: Vec<Vec<_>> = plain.map(|line| line.split(' ').map(Into::into).collect()).into();
    commands.extend([vec!["replay".into(), file.clone()], vec!["replay".into(), "--json".into(), file]]);
    commands
}

#[test]
fn output_fits_80_columns_and_carries_no_escapes() {
    let sandbox = Sandbox::new();
    let message = "a long message \u{1b}]0;title\u{7} ".repeat(20);
    Guest { message: &message, ..saying("ask") }.install(&sandbox, "own");
    sandbox.configure("policy.own.source = 'own.wasm'");
    let command = format!("cat '\u{1b}[2J\u{9b}H\u{202e}' {}", "word ".repeat(60));
    sandbox.ran("Bash\u{1b}[1m", json!({ "command": command }), Ok(""));
    sandbox.ran("Bash", json!({ "command": command }), Ok(""));
    for args in viewers(&sandbox) {
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let with = |variables: &[(&str, &str)]| {
            String::from_utf8(sandbox.hookrein(&args).envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
        };
        let (coloured, plain) = (with(&[("CLICOLOR_FORCE", "1")]), with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
        assert!(!plain.is_empty() && !plain.contains(hookrein::base::text::steers), "{args:?}");
        assert!(
            ["\u{1b}[2J", "\u{1b}]", "\u{9b}", "\u{202e}"].iter().all(|escape| !coloured.contains(escape)),
            "{args:?}"
        );
        let for_programs = args.iter().any(|word| ["--json", "schema", "completions"].contains(word));
        let fits = |line: &str| line.chars().count() <= 80 || line.contains(sandbox.home.to_str().unwrap());
        assert!(for_programs || plain.lines().all(fits), "{plain}");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = session();
    for args in viewers(&sandbox) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.program(BINARY).args(&args).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?} {output:?}");
    }
}
