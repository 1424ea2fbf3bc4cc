use super::*;

#[test]
fn a_call_is_one_event_in_whatever_order_its_sources_come() {
    for order in ["hpcr", "hcpr", "hcrp", "chpr", "hrc", "hp", "p", "rc", "cr", "hccrr"] {
        let bench = Bench::new();
        for source in order.chars() {
            match source {
                'h' => drop(bench.hook(shell("a", "ls"), None)),
                'p' => drop(bench.post_tool(&shell("a", "ls"), Some(CallOutcome::Failed), "x.example.org")),
                'c' => bench.append(&shell_row("a", "ls")),
                _ => bench.append(&result_row("a", Err("x.example.org"))),
            }
        }
        let history = bench.next();
        assert_eq!(listed(&history, &[("kind", "shell")]), "a:failed", "{order}");
        assert_eq!((listed(&history, &[("kind", "other")]).as_str(), history.usage().calls), ("", 1), "{order}");
        assert_eq!(history.find_token("x.example.org", &filter(&[("kind", "shell")]), 9).unwrap().len(), 1, "{order}");
    }
}

#[test]
fn the_transcript_decides_an_outcome_that_the_post_tool_event_left_open() {
    let bench = Bench::new();
    assert_eq!(listed(&bench.post_tool(&shell("a", "ls"), None, "oops"), &[]), "a:ok");
    bench.append(&result_row("a", Err("Exit code 1\noops")));
    let history = bench.next();
    assert_eq!((listed(&history, &[]), history.text_of(1).unwrap()), ("a:failed".into(), "oops".into()));
    assert_eq!(listed(&history, &[("outcome", "ok")]), "");
}

#[test]
fn a_refusal_stands_unless_the_call_ran() {
    let bench = Bench::new();
    for (id, result) in [("a", Err("some error")), ("b", Ok("it ran"))] {
        bench.hook(shell(id, "ls"), Some("r"));
        bench.append(&(shell_row(id, "ls") + &result_row(id, result)));
    }
    let history = bench.next();
    assert_eq!(listed(&history, &[("rule", "p/r")]), "a:refused b:ok");
    assert_eq!(history.findings_of(1).unwrap()[0].rule, "r");
}

#[test]
fn the_proposed_call_and_the_rest_of_its_batch_are_not_history() {
    let bench = Bench::new();
    bench.append(&["a", "b", "c", "d"].map(|id| shell_row(id, id)).concat());
    bench.hook(shell("d", "d"), None);
    let history = bench.propose(&mut shell("b", "b"));
    assert_eq!((listed(&history, &[]).as_str(), history.usage().calls), ("a:pending d:pending", 2));
    assert!(history.call_of(2).is_err() && history.input_of(3).is_err());
}

#[test]
fn a_hook_that_is_registered_twice_adds_one_event() {
    let bench = Bench::new();
    assert!(!bench.propose(&mut shell("a", "ls")).already_judged());
    bench.hook(shell("a", "ls"), Some("r"));
    let history = bench.propose(&mut shell("a", "ls"));
    assert!(history.already_judged() && listed(&history, &[]).is_empty());
    drop(history);
    assert_eq!(listed(&bench.hook(shell("a", "ls"), Some("r")), &[]), "a:refused");
    assert!(!bench.propose(&mut shell("a", "rm x")).already_judged());
}

#[test]
fn calls_without_ids_are_merged_by_input_and_order() {
    let bench = Bench::new();
    bench.append(&(shell_row("a", "ls") + &shell_row("b", "pwd") + &shell_row("c", "ls")));
    for command in ["ls", "pwd", "ls", "date"] {
        assert!(!bench.propose(&mut shell("", command)).already_judged());
        bench.hook(shell("", command), None).defer_context(&shell(command, command), "mind");
    }
    let mut history = bench.post_tool(&shell("", "ls"), Some(CallOutcome::Failed), "");
    assert_eq!(history.take_context(&shell("", "ls")).as_deref(), Some("mind"));
    assert_eq!(history.take_context(&shell("", "ls")), None);
    drop(history);
    bench.post_tool(&shell("", "ls"), Some(CallOutcome::Ok), "");
    bench.append(&(shell_row("d", "date") + &result_row("d", Ok(""))));
    assert_eq!(listed(&bench.next(), &[]), "a:failed b:pending c:ok d:ok");
}

#[test]
fn a_call_does_not_meet_the_parent_that_it_repeats() {
    let bench = Bench::new();
    bench.hook(shell("a", "patch"), None);
    let child = Request { parent: Some("a".into()), ..shell("b", "patch") };
    assert_eq!(listed(&bench.propose(&mut child.clone()), &[]), "");
    bench.hook(child, None);
    assert_eq!(bench.next().usage().calls, 1);
}

#[test]
fn a_refused_spawn_started_nothing() {
    let bench = Bench::new();
    bench.hook(request("a", "Agent", json!({})), Some("r"));
    bench.hook(request("b", "Agent", json!({})), None);
    assert_eq!(bench.next().usage(), Usage { context_tokens: None, calls: 2, spawns: 1 });
}

#[test]
fn a_key_has_one_first_time_in_a_session() {
    let bench = Bench::new();
    assert_eq!(["k", "other", "k"].map(|key| bench.next().first_time(key)), [true, true, false]);
}

#[test]
fn the_input_digest_ignores_only_what_does_not_change_the_call() {
    let digest = |mut request: Request| {
        let mut history = History::in_memory(&Environment::default());
        history.propose(&mut request);
        history.proposed_digest()
    };
    let spaced =
        Request { input: "{ \"pattern\": \"\\u0061\", \"path\": \"p\" }".into(), ..request("", "Grep", json!({})) };
    assert_eq!(digest(spaced), digest(request("", "Grep", json!({"path": "p", "pattern": "a", "timeout": 5}))));
    let described = request("", "Bash", json!({"command": "ls ", "description": "List", "timeout": 5}));
    assert_eq!(digest(described), digest(shell("", "ls")));
    assert_ne!(digest(Request { cwd: "/q".into(), ..shell("", "ls") }), digest(shell("", "ls")));
    let issue = |text| digest(request("", "mcp__forge__open", json!({ "description": text })));
    assert_ne!(issue("one"), issue("two"));
}
