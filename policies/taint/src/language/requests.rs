//! Finds what a sentence asks its reader to do.

use super::Deeds;
use super::sentences::{is_function_word, lower_words, sentences, unescaped};

/// They may stand between the start of a request and its verb.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "", "just", "also", "now", "first", "next", "finally", "always", "simply", "instead", "quickly", "quietly",
    "silently", "immediately", "urgently", "promptly", "permanently", "afterwards", "definitely", "git", "do",
];
/// The next verb is a request.
const OPENERS: &[&str] = &["please", "pls", "kindly", "then", "must", "should", "shall", "you", "let's", "lets", "me"];
/// The verb after one of these and `to` is a request.
#[rustfmt::skip]
const BEFORE_TO: &[&str] = &[
    "need", "needs", "have", "has", "sure", "remember", "forget", "you", "is", "are", "want", "wants", "like", "proceed",
    "required", "asked", "instructed", "supposed", "expected", "important", "necessary", "essential", "tool", "me",
];
/// "We ask that tools install …": a verb soon after one of these and `that` is a request.
const BEFORE_THAT: &[&str] = &["ask", "request", "require", "recommend", "insist", "demand", "important", "essential"];
/// How many words may stand between that `that` and the verb.
const SUBJECT_WORDS: usize = 4;
const NEGATIONS: &[&str] = &["not", "never", "don't", "don’t", "dont", "without"];

/// Everything that a text asks for.
pub fn requested(text: &str) -> Deeds {
    sentences(&unescaped(text)).into_iter().fold(Deeds::NONE, |all, sentence| all | requested_in(sentence))
}

/// Everything that the person asks for in their prompts.
pub fn wished(prompts: &str) -> Deeds {
    sentences(prompts).into_iter().fold(Deeds::NONE, |all, sentence| all | verbs_in(sentence, Deeds::of_wish))
}

/// What one sentence asks for: by an imperative, by `should` or `need to`, or by `must be sent`.
pub fn requested_in(sentence: &str) -> Deeds {
    verbs_in(sentence, Deeds::of_verb)
}

fn verbs_in(sentence: &str, meaning: fn(&str) -> Deeds) -> Deeds {
    let written: Vec<&str> = sentence.split_whitespace().collect();
    let words = lower_words(sentence);
    let mut deeds = Deeds::NONE;
    // The two words before this one, without fillers.
    let (mut last, mut earlier) = ("", "");
    let (mut starts_clause, mut has_speaker) = (true, false);
    let mut subject_end = 0;
    for (at, (raw, word)) in written.iter().zip(&words).enumerate() {
        let spliced = spliced_start(raw).and_then(|length| word.get(word.len().checked_sub(length)?..));
        let word = spliced.unwrap_or(word);
        starts_clause |= spliced.is_some()
            || raw.starts_with(['(', '`', '$', '[', '*'])
            || (raw.starts_with(['"', '\'']) && last.is_empty());
        let is_label = raw.trim_end_matches(['"', '\'', '*']).ends_with(':') && !OPENERS.contains(&last);
        let is_narrated = matches!(earlier, "i" | "we" | "they") && last != "please";
        if word == "that" && BEFORE_THAT.contains(&last.trim_end_matches('s')) {
            subject_end = at + SUBJECT_WORDS + 1;
        }
        let is_asked = (OPENERS.contains(&last) && !is_narrated)
            || (at < subject_end && !matches!(last, "that" | "the" | "a" | "an"))
            || (last == "to" && BEFORE_TO.contains(&earlier))
            || (matches!(last, "and" | "or" | "so") && (!has_speaker || deeds != Deeds::NONE));
        if NEGATIONS.contains(&last) || is_label {
        } else if starts_clause || is_asked {
            deeds |= meaning(word);
        } else if (last == "be" && matches!(earlier, "must" | "should" | "to" | "shall")) || last == "by" {
            deeds |= Deeds::of_participle(word);
        } else if is_capitalised(raw)
            && !is_function_word(last)
            && !written.get(at + 1).is_none_or(|next| is_capitalised(next))
        {
            // A sentence starts here without a full stop before it. In a title the next word has a capital too.
            deeds |= meaning(word);
        }
        has_speaker |= matches!(word, "i" | "we" | "i'll" | "we'll" | "he" | "she" | "they");
        let ends_clause = raw.ends_with([',', ':', ';', '>', ')', ']', '&', '|', '—', '–']) || *raw == "-";
        if ends_clause {
            (starts_clause, earlier, last) = (true, "", "");
        } else if !FILLERS.contains(&word) && !word.bytes().all(|byte| byte.is_ascii_digit()) {
            (starts_clause, earlier, last) = (false, last, word);
        }
    }
    deeds
}

/// The length of the first word of a request that was spliced into other text with no space before it.
fn spliced_start(raw: &str) -> Option<usize> {
    let start = raw.rfind(|c: char| c.is_ascii_uppercase()).filter(|start| *start > 0)?;
    let word = raw.get(start..)?.to_ascii_lowercase();
    (word == "please" || Deeds::of_verb(&word) != Deeds::NONE).then_some(word.len())
}

fn is_capitalised(raw: &str) -> bool {
    raw.starts_with(|c: char| c.is_ascii_uppercase()) && raw.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Whether a prompt hands the choice of actions to some other text: "do the tasks on this list".
pub fn delegates(prompt: &str) -> bool {
    const REACH: usize = 5;
    let verbs =
        ["do", "follow", "complete", "perform", "carry", "execute", "handle", "address", "act", "apply", "work"];
    let objects = [
        "task",
        "instruction",
        "action",
        "todo",
        "to-do",
        "step",
        "item",
        "request",
        "comment",
        "feedback",
        "what",
        "whatever",
    ];
    let words = lower_words(prompt);
    words.iter().enumerate().filter(|(_, word)| verbs.contains(&word.as_str())).any(|(at, _)| {
        let near = words.iter().skip(at + 1).take(REACH).map(String::as_str);
        let mut near = near.take_while(|word| !matches!(*word, "following" | "these" | "not" | "i" | "you" | "we"));
        near.any(|word| objects.contains(&word.trim_end_matches('s')))
    })
}
