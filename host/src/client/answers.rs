//! The person's answers to a client's question tool, which count as a prompt.

use super::json::JsonObject;
use crate::model::{Agent, HistoryEntry};

/// How an answer opens that agrees to the question itself.
const AGREEMENTS: [&str; 3] = ["yes", "ok", "okay"];

/// The prompt that holds what the person chose or typed, and nothing of the options that they passed over.
///
/// Every client's tool takes `questions` with `options`. `answers_to` gets each question with its position.
pub(super) fn prompt(
    input: &JsonObject,
    answers_to: impl Fn(usize, &JsonObject) -> Vec<String>,
    agent: &Agent,
    time: u64,
) -> Option<HistoryEntry> {
    let mut lines = Vec::new();
    for (position, question) in input.objects("questions").iter().enumerate() {
        let options = question.objects("options");
        for answer in answers_to(position, question) {
            let opening = answer.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            let agrees = AGREEMENTS.iter().any(|word| opening.eq_ignore_ascii_case(word));
            let chosen = options.iter().find(|option| option.text("label").is_some_and(|label| label == answer));
            lines.extend(question.text("question").filter(|_| agrees));
            lines.push(answer);
            lines.extend(chosen.and_then(|option| option.text("description")));
        }
    }
    // The agent wrote these words, so they must not pass for a waiver that the person typed.
    let prompt = |text| HistoryEntry::Prompt { agent: String::new(), time, text, human: false };
    (agent.id.is_empty() && !lines.is_empty()).then(|| prompt(lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::client::{ReaderState, TranscriptReader, claude_code::ClaudeCode, codex::Codex, gemini_cli::GeminiCli};
    use crate::model::HistoryEntry;

    const QUESTION: &str = "Delete the drafts folder?";

    fn questions() -> Value {
        let options =
            json!([{"label": "Yes", "description": "It is unused"}, {"label": "Move it", "description": "To old/"}]);
        json!([{"id": "q", "question": QUESTION, "options": options}])
    }

    fn prompts(reader: &dyn TranscriptReader, rows: &[Value]) -> Vec<(String, bool)> {
        let (mut state, mut entries) = (ReaderState::default(), Vec::new());
        rows.iter().for_each(|row| reader.read_row(row.to_string().as_bytes(), &mut state, &mut entries));
        let text = |entry| match entry {
            HistoryEntry::Prompt { text, human, .. } => Some((text, human)),
            _ => None,
        };
        entries.into_iter().filter_map(text).collect()
    }

    /// The prompts that each client's rows give, where the tool has these names and the person gives this answer.
    fn answered(tools: [&str; 3], answer: &str) -> [Vec<(String, bool)>; 3] {
        let input = json!({"questions": questions()});
        let claude = [
            json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": tools[0], "input": input}]}}),
            json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "Answered"}]},
                "toolUseResult": {"questions": questions(), "answers": {QUESTION: answer}}}),
        ];
        let output = json!({"answers": {"q": {"answers": [answer]}}}).to_string();
        let codex = [
            json!({"type": "function_call", "call_id": "1", "name": tools[1], "arguments": input.to_string()}),
            json!({"type": "function_call_output", "call_id": "1", "output": output}),
        ]
        .map(|payload| json!({"type": "response_item", "payload": payload}));
        let result =
            json!([{"functionResponse": {"response": {"output": json!({"answers": {"0": answer}}).to_string()}}}]);
        let call = json!({"id": "1", "name": tools[2], "args": input, "status": "success", "result": result});
        let gemini = json!({"type": "gemini", "toolCalls": [call]});
        [prompts(&ClaudeCode, &claude), prompts(&Codex, &codex), prompts(&GeminiCli, &[gemini.clone(), gemini])]
    }

    #[test]
    fn only_what_was_chosen_becomes_a_prompt() {
        for (answer, text) in [
            ("Yes", "Delete the drafts folder?\nYes\nIt is unused"),
            ("Move it", "Move it\nTo old/"),
            ("Later", "Later"),
        ] {
            for prompts in answered(["AskUserQuestion", "request_user_input", "ask_user"], answer) {
                assert_eq!(prompts, [(text.to_owned(), false)]);
            }
        }
    }

    #[test]
    fn another_tool_cannot_pose_as_the_question_tool() {
        assert_eq!(answered(["mcp__forms__ask"; 3], "Yes"), [[], [], []]);
    }
}
