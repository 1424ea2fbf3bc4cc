use super::*;
use crate::model::ProblemKind;

#[test]
fn a_transcript_that_does_not_exist_yet_is_empty() {
    let history = Bench::new().next();
    assert_eq!((listed(&history, &[]), history.fault()), (String::new(), None));
}

#[test]
fn a_line_is_taken_once_wherever_its_writing_paused() {
    let text = prompt_row("é") + &ran("a", "é}");
    for cut in 0..text.len() {
        let bench = Bench::new();
        fs::write(bench.transcript(), &text.as_bytes()[..cut]).unwrap();
        assert_eq!(bench.next().fault(), None);
        fs::write(bench.transcript(), &text).unwrap();
        assert_eq!(listed(&bench.next(), &[]), "é a:ok", "cut at {cut}");
    }
}

#[test]
fn a_mark_crlf_and_no_last_line_break_change_nothing() {
    let bench = Bench::new();
    let text = (prompt_row("go") + "\n" + &ran("a", &long("x.example.org"))).replace('\n', "\r\n");
    bench.append(&format!("\u{feff}{}", text.trim_end()));
    let history = bench.next();
    assert_eq!((listed(&history, &[]).as_str(), holders(&history, "x.example.org")), ("go a:ok", vec!["a".into()]));
}

#[test]
fn unknown_rows_and_compaction_lose_nothing() {
    let bench = Bench::new();
    bench.append(&(ran("a", "see x.example.org") + "{\"type\":\"new-kind\"}\nnot json\n[1]\n"));
    drop(bench.next());
    let mut summary = row("user", "A summary".into());
    summary["isCompactSummary"] = true.into();
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"postTokens": 70}});
    bench.append(&format!("{boundary}\n{summary}\n{}", ran("b", "")));
    let history = bench.next();
    assert_eq!(listed(&history, &[]), "a:ok b:ok");
    assert_eq!(holders(&history, "x.example.org"), ["a"]);
    assert_eq!(history.usage(), Usage { context_tokens: Some(70), calls: 2, spawns: 0 });
}

#[test]
fn a_line_longer_than_any_read_is_taken_whole() {
    let bench = Bench::new();
    bench.append(&(ran("a", &format!("first.example.org {} last.example.org", "é ".repeat(500_000))) + &ran("b", "")));
    let history = bench.next();
    assert_eq!(listed(&history, &[]), "a:ok b:ok");
    assert_eq!([holders(&history, "first.example.org"), holders(&history, "last.example.org")], [["a"], ["a"]]);
    assert!(history.text_of(1).unwrap().len() <= 1 << 20);
}

#[test]
fn a_backlog_of_many_batches_is_indexed_whole() {
    let bench = Bench::new();
    let output = |n| format!("{} host{n}.example.org", " ".repeat(200_000));
    bench.append(&(0..60).map(|n| ran(&format!("c{n}"), &output(n))).collect::<String>());
    for history in [(); 2].into_iter().map(|()| bench.next()) {
        for n in (0..60).step_by(5).chain([59]) {
            assert_eq!(holders(&history, &format!("host{n}.example.org")), [format!("c{n}")]);
        }
    }
    assert!(bench.journal().metadata().unwrap().len() < 200_000);
}

#[test]
fn a_session_resumed_in_another_file_counts_nothing_twice() {
    let mut bench = Bench::new();
    let start = prompt_row("go") + &ran("a", "") + &prompt_row("go");
    bench.append(&start);
    assert_eq!(listed(&bench.next(), &[]), "go a:ok go");
    bench.session.transcript = Some(bench.folder.path().join("resumed.jsonl"));
    bench.append(&(start + &ran("b", "")));
    assert_eq!(listed(&bench.next(), &[]), "go a:ok go b:ok");
}

#[test]
fn a_fork_shares_the_past_and_not_the_future() {
    let mut bench = Bench::new();
    bench.append(&ran("a", ""));
    let fork = Session { id: "f".into(), transcript: Some(bench.folder.path().join("f.jsonl")), ..Session::default() };
    fs::copy(bench.transcript(), fork.transcript.as_ref().unwrap()).unwrap();
    bench.append(&ran("b", ""));
    assert_eq!(listed(&bench.next(), &[]), "a:ok b:ok");
    bench.session = fork;
    bench.append(&ran("c", ""));
    assert_eq!(listed(&bench.next(), &[]), "a:ok c:ok");
}

#[test]
fn subagents_share_what_they_read_and_are_counted_apart() {
    let bench = Bench::new();
    let at = |second: u8, rows: String| rows.replace("00:00:00Z", &format!("00:00:0{second}Z"));
    bench.append(&(at(1, call_row("a", "Agent", json!({"subagent_type": "scout"}))) + &at(3, ran("c", ""))));
    append(&bench.folder.path().join("s/subagents/agent-one.jsonl"), &at(2, ran("b", &long("x.example.org"))));
    let history = bench.next();
    assert_eq!(listed(&history, &[]), "a:pending b:ok c:ok");
    assert_eq!(listed(&history, &[("agent", "one")]), "b:ok");
    assert_eq!(holders(&history, "x.example.org"), ["b"]);
    assert_eq!((history.usage().calls, history.usage().spawns), (2, 1));
    let spawn = history.events(&filter(&[("kind", "spawn")]), None, 1).unwrap();
    assert_eq!(spawn[0].attributes(), [("spawn".into(), "scout".into())]);
    drop(history);
    let mut inside = Request { agent: Agent { id: "one".into(), kind: "scout".into() }, ..shell("d", "ls") };
    assert_eq!(bench.propose(&mut inside).usage().calls, 1);
}

#[test]
fn a_replaced_transcript_is_read_afresh_whatever_its_size() {
    for padding in [0, 100, 5000] {
        let bench = Bench::new();
        bench.hook(shell("kept", "run kept"), Some("r"));
        let kept = shell_row("kept", "run kept") + &result_row("kept", Err("no"));
        bench.append(&(kept.clone() + &ran("old", &format!("old.example.org{}", " ".repeat(100)))));
        drop(bench.next());
        fs::write(bench.transcript(), kept + &ran("new", &format!("new.example.org{}", " ".repeat(padding)))).unwrap();
        let history = bench.next();
        assert_eq!(listed(&history, &[]), "kept:refused new:ok");
        assert_eq!(listed(&history, &[("rule", "r")]), "kept:refused");
        assert_eq!((holders(&history, "old.example.org").len(), history.fault()), (0, None));
    }
}

#[test]
fn an_unreadable_transcript_is_a_problem_and_not_an_empty_history() {
    let spoilers: [fn(&Path); 3] = [
        |path| fs::create_dir(path).unwrap(),
        |path| fs::write(path, b"\x00\xff not a transcript\n").unwrap(),
        |path| assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success()),
    ];
    for spoil in spoilers {
        let bench = Bench::new();
        spoil(bench.transcript());
        for _ in 0..2 {
            let history = bench.next();
            assert_eq!(history.events(&Filter::default(), None, 1).unwrap_err().kind, ProblemKind::Unreadable);
            assert!(history.fault().unwrap().contains("s.jsonl cannot be read"));
        }
    }
}

#[test]
fn deleting_the_transcript_does_not_clear_where_a_value_came_from() {
    let bench = Bench::new();
    bench.append(&ran("a", &long("x.example.org")));
    drop(bench.next());
    fs::remove_file(bench.transcript()).unwrap();
    let problem = bench.next().find_token("x.example.org", &Filter::default(), 1).unwrap_err();
    assert_eq!(problem.kind, ProblemKind::Unreadable);
}

#[test]
fn a_preview_of_a_recorded_call_sees_what_came_before_and_stores_nothing() {
    let bench = Bench::new();
    bench.append(&(ran("a", "") + &ran("b", "") + &prompt_row("later") + &ran("c", "")));
    let mut request = shell("b", "run b");
    let mut history = History::preview(CLIENTS[0], &bench.session, &request, &bench.environment);
    history.propose(&mut request);
    assert_eq!((listed(&history, &[]).as_str(), history.usage().calls), ("a:ok", 1));
    drop(history);
    assert!(!bench.dirs.state.exists());
}

#[test]
fn a_line_over_the_limit_is_skipped_and_the_next_is_read() {
    let bench = Bench::new();
    let huge = result_row("a", Ok("HUGE")).replace("HUGE", &" ".repeat(32 << 20));
    bench.append(&(shell_row("a", "ls") + &huge + &ran("b", "")));
    assert_eq!(listed(&bench.next(), &[]), "a:pending b:ok");
}
