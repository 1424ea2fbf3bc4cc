//! The journal under real hooks: many at once, killed, damaged, and with nowhere to write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use hookrein::base::dirs::Dirs;
use hookrein::client::{CLIENTS, Client, HookEvent, Session};
use hookrein::effects::understand;
use hookrein::history::{Event, Filter, History};
use hookrein::model::{CallOutcome, Environment, Request};
use serde_json::{Value, json};

use crate::support::{BINARY, Reply, SESSION, Sandbox, checkout};

fn state(sandbox: &Sandbox) -> PathBuf {
    sandbox.path("~/.local/state/hookrein")
}

fn journal(sandbox: &Sandbox) -> PathBuf {
    fs::read_dir(state(sandbox).join("sessions")).unwrap().next().unwrap().unwrap().path()
}

/// What the journal holds, which must need no mending.
fn stored(sandbox: &Sandbox) -> (History, Vec<Event>) {
    let dirs = Dirs { state: state(sandbox), ..Dirs::default() };
    let session = Session { id: SESSION.into(), transcript: Some(sandbox.transcript()), ..Session::default() };
    let history = History::open(&dirs, CLIENTS[0], &session, &Request::default(), &Environment::default());
    let events = history.events(&Filter::default(), None, 1000).unwrap();
    assert_eq!(history.fault(), None);
    (history, events)
}

fn start(mut command: Command, payload: &Value) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    child
}

fn hook(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.program(BINARY);
    command.arg("hook");
    command
}

fn reply(child: Child) -> Reply {
    Reply::from(child.wait_with_output().unwrap())
}

fn shell(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.payload("Bash", json!({ "command": command }))
}

fn afterwards(before: &Value, output: &str) -> Value {
    let mut after = before.clone();
    after["hook_event_name"] = "PostToolUse".into();
    after["tool_response"] = json!({"stdout": output, "stderr": ""});
    after
}

/// Writes a call and its result to the transcript, unseen by any hook.
fn transcribe(sandbox: &Sandbox, id: &str, command: &str, output: &str) {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": true});
    sandbox.append_row(json!({"type": "assistant", "message": {"content": [call]}}));
    sandbox.append_row(json!({"type": "user", "message": {"content": [result]}}));
}

/// A session in which one more `make` draws context, if its history can be read.
fn in_a_loop() -> Sandbox {
    let sandbox = Sandbox::new();
    (0..3).for_each(|n| transcribe(&sandbox, &format!("make{n}"), "make", "error: no rule"));
    sandbox
}

const LOOP: &str = "failed the same way 3 times";

#[test]
fn thirty_two_hooks_at_once_lose_tear_and_double_nothing() {
    let sandbox = in_a_loop();
    sandbox.ok(&["check"]);
    let calls: Vec<_> = (0..32).map(|n| shell(&sandbox, &format!("echo {n}"))).collect();
    let results: Vec<_> =
        calls.iter().zip(0..).map(|(call, n)| afterwards(call, &format!("h{n}.example.org"))).collect();
    for payloads in [&calls, &results] {
        let hooks: Vec<_> = payloads.iter().map(|payload| start(hook(&sandbox), payload)).collect();
        hooks.into_iter().for_each(|child| reply(child).is_silent());
    }

    let (history, events) = stored(&sandbox);
    assert_eq!((events.len(), events.iter().map(|event| &event.id).collect::<BTreeSet<_>>().len()), (35, 35));
    for (call, n) in calls.iter().zip(0..) {
        let hits = history.find_token(&format!("h{n}.example.org"), &Filter::default(), 9).unwrap();
        let [hit] = hits.as_slice() else { panic!("{hits:?}") };
        assert_eq!((json!(hit.event.id), hit.event.outcome), (call["tool_use_id"].clone(), CallOutcome::Ok));
        assert_eq!(history.call_of(hit.event.number).unwrap().commands[0].argv, ["echo", &n.to_string()]);
    }
    let logged = sandbox.ok(&["log", "--json"]);
    let ids: Vec<_> =
        logged.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].to_string()).collect();
    assert_eq!((ids.len(), ids.iter().collect::<BTreeSet<_>>().len()), (32, 32));
}

#[test]
fn a_hook_killed_at_any_point_leaves_a_history_that_is_whole() {
    const ROUNDS: u32 = 24;
    let sandbox = Sandbox::new();
    let mut calls = 0;
    let mut grow = |sandbox: &Sandbox| {
        // Enough tokens that every commit writes to the index.
        for _ in 0..4 {
            let output: String = (0..60).map(|k| format!("h{calls}-{k}.example.org ")).collect();
            transcribe(sandbox, &format!("old{calls}"), &format!("echo {calls}"), &output);
            calls += 1;
        }
    };
    sandbox.bash("pwd").is_silent();
    grow(&sandbox);
    let started = Instant::now();
    sandbox.bash("date").is_silent();
    let whole = started.elapsed();
    for round in 0..ROUNDS {
        grow(&sandbox);
        let mut child = start(hook(&sandbox), &shell(&sandbox, &format!("echo killed {round}")));
        std::thread::sleep(whole * (round * 7 % ROUNDS) / (ROUNDS - 4));
        child.kill().unwrap();
        child.wait().unwrap();
    }

    (0..3).for_each(|n| transcribe(&sandbox, &format!("make{n}"), "make", "error: no rule"));
    assert_eq!(sandbox.bash("make").is("context", LOOP).notice, "");
    let (history, events) = stored(&sandbox);
    assert_eq!(events.iter().filter(|event| event.id.starts_with("old")).count(), calls);
    for n in 0..calls {
        let hits = history.find_token(&format!("h{n}-59.example.org"), &Filter::default(), 9).unwrap();
        assert_eq!(hits.iter().map(|hit| hit.event.id.clone()).collect::<Vec<_>>(), [format!("old{n}")]);
    }
}

#[test]
fn a_damaged_journal_is_reported_once_and_made_again() {
    let sandbox = in_a_loop();
    sandbox.bash("pwd").is_silent();
    let size = journal(&sandbox).metadata().unwrap().len();
    fs::write(journal(&sandbox), vec![0x5a; size as usize]).unwrap();
    let notice = sandbox.bash("make").is("context", LOOP).notice.clone();
    assert!(notice.starts_with("hookrein fault") && notice.contains("damaged"), "{notice}");
    sandbox.bash("date").is_silent();
}

#[test]
fn a_full_disk_is_reported_and_the_call_is_judged_all_the_same() {
    let sandbox = in_a_loop();
    sandbox.bash("pwd").is_silent();
    // With its signal ignored, a limit on the size of files fails a write as a full disk does.
    let mut limited = sandbox.program("bash");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 32; exec \"$0\" hook", BINARY]);
    let notice = reply(start(limited, &shell(&sandbox, "make"))).is("context", LOOP).notice.clone();
    assert!(notice.starts_with("hookrein fault") && notice.contains("cannot be written"), "{notice}");
    assert_eq!(sandbox.bash("make").is("context", LOOP).notice, "");
}

#[test]
fn a_home_that_is_missing_or_cannot_be_written_leaves_the_transcript_to_judge_from() {
    let sandbox = in_a_loop();
    // A folder's mode would not hold back root, but nothing can be made below a file.
    for home in [sandbox.write("~/file", "").join("home"), "".into()] {
        let mut command = hook(&sandbox);
        command.env("HOME", &home).env("XDG_STATE_HOME", sandbox.path("~/file/state"));
        let notice = reply(start(command, &shell(&sandbox, "make"))).is("context", LOOP).notice.clone();
        assert!(notice.contains("cannot be written"), "{home:?}: {notice}");
    }
}

#[test]
fn an_unreadable_transcript_is_a_fault_and_no_violation() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.transcript()).unwrap();
    let Reply { reason, notice, .. } = sandbox.bash("ls");
    assert!(reason.is_empty() || reason.starts_with("hookrein fault"), "{reason}");
    assert!(notice.starts_with("hookrein fault") && notice.contains("cannot be read"), "{notice}");
}

#[test]
fn post_tool_events_are_enough_without_a_transcript() {
    let sandbox = Sandbox::new();
    for _ in 0..3 {
        let mut payload = shell(&sandbox, "make");
        sandbox.send(&payload).is_silent();
        payload["hook_event_name"] = "PostToolUseFailure".into();
        payload["error"] = "error: no rule".into();
        sandbox.send(&payload).is_silent();
    }
    sandbox.bash("make").is("context", LOOP);
}

/// Each call's outcome by its id, and the number of prompts.
fn summary(history: &History) -> (BTreeMap<String, CallOutcome>, usize) {
    let events = history.events(&Filter::default(), None, 1000).unwrap();
    let (calls, prompts): (Vec<_>, Vec<_>) = events.into_iter().partition(|event| event.kind.is_some());
    let outcomes: BTreeMap<_, _> = calls.iter().map(|event| (event.id.clone(), event.outcome)).collect();
    assert_eq!(outcomes.len(), calls.len(), "{calls:#?}");
    (outcomes, prompts.len())
}

/// Plays a captured session with the transcript as far along as each hook found it.
fn play(client: &'static dyn Client, capture: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let dirs = Dirs { state: folder.path().join("state"), ..Dirs::default() };
    let site = Environment { root: "/home/dev/project".into(), ..Environment::default() };
    let read = |name: &str| fs::read_to_string(capture.join(name)).unwrap();
    let visible: Vec<usize> = serde_json::from_str(&read("rows-visible.json")).unwrap();
    let (mut judged, mut transcripts, mut last) = (BTreeSet::new(), BTreeMap::new(), None);
    for (payload, rows) in read("payloads.jsonl").lines().zip(visible) {
        let (mut session, mut request, result) = match client.parse(payload).unwrap() {
            HookEvent::Before { session, request } => (session, request, None),
            HookEvent::After { session, request, result } => (session, request, Some(result)),
            HookEvent::Unused => continue,
        };
        let name = session.transcript.unwrap().file_name().unwrap().to_owned();
        let own = fs::read_to_string(capture.join("subagents").join(&name));
        let (path, text) = (folder.path().join(name), own.unwrap_or_else(|_| read("transcript.jsonl")));
        let so_far: String = text.split_inclusive('\n').take(rows).collect();
        if so_far.len() as u64 > path.metadata().map_or(0, |file| file.len()) {
            fs::write(&path, so_far).unwrap();
        }
        session.transcript = Some(path.clone());
        transcripts.insert(path, (text, session.clone(), request.clone()));
        last = Some(session.clone());

        let mut history = History::open(&dirs, client, &session, &request, &site);
        if let Some(result) = result {
            history.finish(&request, result);
            continue;
        }
        history.propose(&mut request);
        assert!(!history.already_judged() && !summary(&history).0.contains_key(&request.id), "{capture:?}: {payload}");
        history.record(&request, &understand(&request, &site), &[], false);
        judged.insert(request.id);
    }

    // Each client has its own place for these. They come last here, which is the hardest order to merge.
    let session = last.unwrap();
    for file in fs::read_dir(capture.join("subagents")).into_iter().flatten().map(Result::unwrap) {
        for place in
            [session.transcript.as_ref().unwrap().with_extension("").join("subagents"), folder.path().join(&session.id)]
        {
            fs::create_dir_all(&place).unwrap();
            fs::copy(file.path(), place.join(file.file_name())).unwrap();
        }
    }
    let (mut recorded, mut prompts, mut merged) = (BTreeMap::new(), 0, Default::default());
    for (path, (text, session, request)) in &transcripts {
        fs::write(path, text).unwrap();
        let (outcomes, count) = summary(&History::preview(client, session, request, &site));
        recorded.extend(outcomes);
        prompts = prompts.max(count);
        merged = summary(&History::open(&dirs, client, session, request, &site));
    }
    // Some calls stand in no transcript, but one that came without an id must have found its own.
    merged.0.retain(|id, _| recorded.contains_key(id) || !judged.contains(id) || id.starts_with("hookrein-"));
    assert_eq!(merged, (recorded, prompts), "{capture:?}");
}

#[test]
fn hooks_and_transcripts_of_the_real_clients_merge_into_one_event_for_each_call() {
    let mut played = 0;
    for client in CLIENTS {
        let captures = fs::read_dir(checkout("tests/captures").join(client.name())).into_iter().flatten();
        let timed = captures.map(|capture| capture.unwrap().path()).filter(|at| at.join("rows-visible.json").exists());
        played += timed.map(|capture| play(*client, &capture)).count();
    }
    assert!(played > 10);
}
