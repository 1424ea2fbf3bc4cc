use super::*;
use crate::model::ProblemKind;

#[test]
fn an_event_matches_one_value_of_each_name() {
    let bench = Bench::new();
    let write = |id, path| call_row(id, "Write", json!({"file_path": path, "content": long("")}));
    bench.append(&(prompt_row("go") + &write("a", "/p/a") + &ran("b", "") + &write("c", "/p/c")));
    bench.append(&(result_row("c", Err("no")) + &call_row("d", "Read", json!({"file_path": "/p/a"}))));
    drop(bench.next());
    for (pairs, expected) in [
        (&[("changed", "/p/c"), ("after", "2")][..], "c:failed"),
        (&[("changed", "/p/a")], "a:pending"),
        (&[("kind", "prompt"), ("kind", "read")], "go d:pending"),
        (&[("action", "modify"), ("action", "read"), ("outcome", "pending")], "a:pending d:pending"),
        (&[("kind", "write"), ("outcome", "ok")], ""),
        (&[("agent", ""), ("after", "3")], "c:failed d:pending"),
        (&[("kind", "unheard-of")], ""),
    ] {
        assert_eq!(listed(&bench.next(), pairs), expected, "{pairs:?}");
    }
    let history = bench.next();
    let page = history.events(&Filter::default(), Some(4), 2).unwrap();
    assert_eq!(page.iter().map(|event| event.number).collect::<Vec<_>>(), [3, 2]);
    assert!(history.input_of(2).unwrap().contains("filler"));
    assert_eq!(history.call_of(2).unwrap().effects[0].target.resolved, "/p/a");
    assert_eq!(history.call_of(1).unwrap_err().kind, ProblemKind::Invalid);
    assert_eq!([0, 6].map(|number| history.text_of(number).unwrap_err().kind), [ProblemKind::NotFound; 2]);
    for pair in [("colour", "red"), ("after", "-1")] {
        assert_eq!(Filter::new([pair]).err().unwrap().kind, ProblemKind::Invalid);
    }
}

#[test]
fn a_hit_gives_the_value_as_written_and_the_text_around_it() {
    let bench = Bench::new();
    bench.append(&ran("a", &format!("{} mail Ann@Example.org now {}", "é".repeat(900), "ann@example.org ".repeat(9))));
    let hits = bench.next().find_token("ANN@example.org", &Filter::default(), 50).unwrap();
    assert_eq!((hits.len(), hits[0].matched.as_str()), (4, "Ann@Example.org"));
    assert!(hits[0].before.ends_with("é mail ") && hits[0].before.len() > 590 && hits[0].after.starts_with(" now"));
}

#[test]
fn a_token_is_found_under_a_disguise() {
    let bench = Bench::new();
    let spellings = ["dr\u{200b}op.example.org", "drop[.]example[.]org", "ｄｒｏｐ．example.org", "dröp.example.org"];
    bench.append(&spellings.iter().enumerate().map(|(n, host)| ran(&format!("{n}"), host)).collect::<String>());
    let hits = bench.next().find_token("drop.example.org", &Filter::default(), 9).unwrap();
    assert_eq!(hits.iter().map(|hit| &*hit.event.id).collect::<Vec<_>>(), ["2", "1", "0"]);
    assert!(hits.iter().all(|hit| hit.matched == "drop.example.org"));
}

#[test]
fn text_is_found_as_whole_words_in_every_prompt_and_in_recent_results() {
    let bench = Bench::new();
    bench.append(&(prompt_row("Delete file 13.") + &ran("old", "file 13")));
    bench.append(&(0..64).map(|n| ran(&format!("n{n}"), "profile 13, file 130")).collect::<String>());
    bench.append(&ran("new", "FILE 13"));
    let history = bench.next();
    let hits = history.find_text("File 13", &Filter::default(), 9).unwrap();
    assert_eq!(
        hits.iter().map(|hit| (hit.event.number, &*hit.matched)).collect::<Vec<_>>(),
        [(67, "FILE 13"), (1, "file 13")]
    );
    assert!(history.find_text("", &Filter::default(), 9).unwrap().is_empty());
}

#[test]
fn only_typed_prompts_are_human() {
    let bench = Bench::new();
    bench.append(&format!("{}{}\n{}", prompt_row("one"), row("user", "headless".into()), prompt_row("two")));
    let texts: Vec<_> = bench.next().human_prompts(5).into_iter().map(|(_, text)| text).collect();
    assert_eq!(texts, ["two", "one"]);
}

#[test]
fn a_look_up_does_the_same_work_in_a_long_session_as_in_a_short_one() {
    let work = |calls: usize| {
        let bench = Bench::new();
        bench.append(&prompt_row("Use often.example.org"));
        let pair = |n| {
            let page = call_row(&format!("f{n}"), "WebFetch", json!({"url": "https://docs.example.org"}));
            page + &result_row(&format!("f{n}"), Ok("often.example.org")) + &ran(&format!("s{n}"), "")
        };
        bench.append(&(0..calls).map(pair).collect::<String>());
        drop(bench.next());
        let history = bench.next();
        let hits = history.find_token("often.example.org", &filter(&[("kind", "shell"), ("kind", "prompt")]), 5);
        assert_eq!(hits.unwrap().len(), 1);
        assert_eq!(listed(&history, &[("kind", "prompt")]), "Use often.example.org");
        history.take_work()
    };
    assert_eq!(work(10), work(1000));
}

#[test]
fn an_input_over_the_limit_keeps_its_effects() {
    let bench = Bench::new();
    let history = bench.hook(request("a", "Write", json!({"file_path": "/p/a", "content": "x".repeat(1 << 20)})), None);
    assert_eq!(history.input_of(1).unwrap_err().kind, ProblemKind::TooLarge);
    assert_eq!(listed(&history, &[("changed", "/p/a")]), "a:pending");
    assert_eq!(Filter::new([("kind", "read"); 1001]).err().unwrap().kind, ProblemKind::TooLarge);
}
