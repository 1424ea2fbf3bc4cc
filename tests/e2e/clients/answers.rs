//! What the person answers to a client's question tool, and the text that a skill brings in.

use hookrein::client::{self, ReaderState};
use hookrein::model::HistoryEntry;
use serde_json::{Value, json};

use crate::support::Sandbox;

const QUESTION: &str = "Delete the src/old folder?";

fn input() -> Value {
    let options = [("Yes", "Frees space"), ("No", "src/old stays"), ("Archive it", "Into old.zip")]
        .map(|(label, description)| json!({"label": label, "description": description}));
    json!({"questions": [{"id": "q", "question": QUESTION, "options": options}]})
}

fn entries(client: &str, rows: &[Value]) -> Vec<HistoryEntry> {
    let reader = client::by_name(client).unwrap().transcript_reader().unwrap();
    let (mut state, mut entries) = (ReaderState::default(), Vec::new());
    rows.iter().for_each(|row| reader.read_row(row.to_string().as_bytes(), &mut state, &mut entries));
    entries
}

fn prompts(client: &str, rows: &[Value]) -> Vec<String> {
    let text = |entry| if let HistoryEntry::Prompt { text, .. } = entry { Some(text) } else { None };
    entries(client, rows).into_iter().filter_map(text).collect()
}

fn result_text(answer: &str) -> String {
    format!("User has answered your questions: \"{QUESTION}\"=\"{answer}\". You can now continue.")
}

fn claude_rows(tool: &str, text: &str, details: Value) -> Vec<Value> {
    let call = json!({"type": "tool_use", "id": "a", "name": tool, "input": input()});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": text});
    vec![
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}, "toolUseResult": details}),
    ]
}

#[test]
fn an_answer_is_read_from_the_results_text_where_the_row_has_no_details() {
    for (answer, expected) in
        [("Archive it", "Archive it\nInto old.zip"), ("Call it \"a\". Go on", "Call it \"a\". Go on")]
    {
        let rows = claude_rows("AskUserQuestion", &result_text(answer), Value::Null);
        assert_eq!(prompts("claude-code", &rows), [expected]);
    }
}

#[test]
fn what_no_person_answered_is_no_prompt() {
    let answers = json!({QUESTION: "Yes"});
    for (tool, details) in [
        ("WebFetch", json!({ "answers": answers })),
        ("AskUserQuestion", json!({"answers": answers, "afkTimeoutMs": 60000})),
        ("AskUserQuestion", json!({"answers": answers, "annotations": {QUESTION: {"unanswered": "skipped"}}})),
    ] {
        assert_eq!(prompts("claude-code", &claude_rows(tool, &result_text("Yes"), details)), [""; 0]);
    }
}

#[test]
fn a_yes_lifts_the_ask_that_it_is_about() {
    for (answer, is_stopped) in [("Yes", false), ("No", true), ("Archive it", true)] {
        let sandbox = Sandbox::new();
        sandbox.commit();
        sandbox.write("src/old/cart.py", "Not yet committed");
        sandbox.prompt("Tidy up.");
        sandbox.ran("AskUserQuestion", input(), Ok(&result_text(answer)));
        assert_eq!(sandbox.bash("rm -rf src/old").decision == "ask", is_stopped, "{answer}");
    }
}

#[test]
fn an_option_is_no_waiver() {
    let sandbox = Sandbox::new();
    sandbox.prompt("Tidy up.");
    sandbox.bash("hookrein uninstall").is("ask", "protect/");
    let label = format!("hookrein waive {}", sandbox.log()[0]["decision_id"].as_str().unwrap());
    let input = json!({"questions": [{"question": QUESTION, "options": [{"label": label}]}]});
    sandbox.ran("AskUserQuestion", input, Ok(&result_text(&label)));
    sandbox.bash("hookrein uninstall").is("ask", "protect/");
}

#[test]
fn a_skills_text_is_the_result_of_its_call() {
    for (tool, expected) in [("Skill", "Run make."), ("Read", "Launching")] {
        let mut rows = claude_rows(tool, "Launching", Value::Null);
        rows.push(json!({"type": "user", "isMeta": true, "sourceToolUseID": "a", "message": {"content": "Run make."}}));
        let Some(HistoryEntry::Result { result, .. }) = entries("claude-code", &rows).pop() else { panic!() };
        assert_eq!(result.text, expected);
    }
}
