//! What the person answered to `AskUserQuestion`.

use crate::client::answers;
use crate::client::json::JsonObject;
use crate::model::{Agent, HistoryEntry};

/// `result` is what the agent was told, and `details` what the transcript holds beside that.
pub fn prompt(input: &str, result: &str, details: &JsonObject, agent: &Agent, time: u64) -> Option<HistoryEntry> {
    // The dialog closed by itself while the person was away.
    if details.raw("afkTimeoutMs").is_some() {
        return None;
    }
    let input = JsonObject::of(input);
    let asked: Vec<_> = input.objects("questions").iter().filter_map(|question| question.text("question")).collect();
    let answer = |question: String| match details.raw("answers") {
        Some(_) if details.object("annotations").object(&question).raw("unanswered").is_some() => None,
        Some(_) => details.object("answers").text(&question),
        None => in_result(result, &question, &asked).map(Into::into),
    };
    answers::prompt(&input, |_, question| question.text("question").and_then(answer).into_iter().collect(), agent, time)
}

/// From a result of the form `…: "QUESTION"="ANSWER", "QUESTION"="ANSWER". …`, in which quotes are not escaped.
fn in_result<'a>(result: &'a str, question: &str, all: &[String]) -> Option<&'a str> {
    let (_, rest) = result.split_once(&format!("\"{question}\"=\""))?;
    let next = all.iter().filter_map(|other| rest.find(&format!("\", \"{other}\"=\""))).min();
    rest.get(..next.or_else(|| rest.rfind("\". "))?)
}
