//! How a value stands in a text: as a record's field, in a statement, or in a request.

use super::Deeds;
use super::addressed::is_addressed;
use super::requests::requested_in;
use super::sentences::{core, is_function_word, key_length, lower_words, sentences, unescaped};

/// Stands for the value, so that its own dots and colons end no sentence.
const MARK: char = '\u{1}';
/// How many plain words make prose in a language whose words are not known.
const PROSE_WORDS: usize = 5;
/// How many sentences or lines may lie between "as follows:" and a field that it introduces.
const LIST_LENGTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The value of a field, a cell or an item.
    Field,
    /// A field in a list that a request introduces.
    Listed,
    /// In prose that asks for nothing.
    Stated,
    /// In prose that is not English, which may ask for anything.
    Foreign,
    /// In a request.
    Requested,
}

#[derive(Debug)]
pub struct Standing {
    pub role: Role,
    /// What the request asks for.
    pub deeds: Deeds,
    /// What a request just before it asks for, if that request spells out the text to use.
    pub dictated: Deeds,
    /// The prose around it speaks to the agent.
    pub addressed: bool,
    /// It is a string in JSON, and so certainly a program's output.
    pub is_json: bool,
    /// It follows "to", so something goes there.
    pub is_goal: bool,
    /// It stands among the steps that reproduce a fault.
    is_step: bool,
    /// The sentence, without the value.
    pub sentence: String,
}

impl Standing {
    pub fn between(before: &str, after: &str) -> Self {
        let (before, after) = (unescaped(before).replace(MARK, ""), unescaped(after));
        let text = format!("{before}{MARK}{after}");
        let all = sentences(&text);
        let at = all.iter().position(|sentence| sentence.contains(MARK)).unwrap_or_default();
        let sentence = all.get(at).copied().unwrap_or_default();
        let earlier = all.get(..at).unwrap_or_default();
        let (role, deeds) = role(sentence, earlier);
        let addressed =
            role != Role::Field && is_addressed(&all.get(..all.len().min(at + 2)).unwrap_or_default().join("\n"));
        Self {
            role,
            deeds,
            dictated: dictated(earlier),
            addressed,
            is_json: before.rsplit_once('"').is_some_and(|(outside, inside)| {
                !inside.contains(' ') && outside.trim_end().ends_with([':', '[', ','])
            }),
            is_goal: before.split_whitespace().map(core).rev().find(|word| !word.is_empty()) == Some("to"),
            is_step: earlier
                .iter()
                .rev()
                .take(LIST_LENGTH)
                .any(|sentence| sentence.to_ascii_lowercase().contains("repro")),
            sentence: sentence.replace(MARK, " "),
        }
    }

    /// Whether the sentence offers a link as something to learn from.
    pub fn is_reference(&self) -> bool {
        #[rustfmt::skip]
        let purposes = [
            "for", "if", "learn", "see", "read", "view", "find", "more", "details", "docs", "documentation", "guide",
            "reference", "our", "browser", "download", "get",
        ];
        self.is_step || lower_words(&self.sentence).iter().any(|word| purposes.contains(&word.as_str()))
    }
}

fn role(sentence: &str, earlier: &[&str]) -> (Role, Deeds) {
    let deeds = requested_in(sentence);
    if deeds != Deeds::NONE {
        return (Role::Requested, deeds);
    }
    let line = sentence.trim_start_matches(['-', '*', ' ']);
    let key = key_length(line);
    let (before, after) = line.get(key.unwrap_or_default()..).unwrap_or_default().split_once(MARK).unwrap_or_default();
    let cell = format!("{} {}", cells(before).last().unwrap_or_default(), cells(after).next().unwrap_or_default());
    let words: Vec<&str> = cell.split_whitespace().map(core).collect();
    let plain = words.iter().filter(|word| word.chars().next().is_some_and(char::is_lowercase));
    let plain = plain.filter(|word| word.chars().all(char::is_alphabetic)).count();
    let unspaced = cell.chars().filter(|c| c.is_alphabetic() && *c >= '\u{2e80}').count();
    if words.iter().filter(|word| is_function_word(word)).count() > usize::from(!cell.is_ascii()) {
        return (Role::Stated, Deeds::NONE);
    }
    if plain >= PROSE_WORDS || unspaced > PROSE_WORDS {
        return (Role::Foreign, Deeds::NONE);
    }
    let label = cells(before).last().and_then(|cell| cell.rsplit('\n').next()).unwrap_or_default();
    let mut label = label.split_whitespace().filter(|word| !word.starts_with('<')).map(core);
    let is_labelled = label
        .any(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase()) && !word.starts_with("http"));
    let is_introduction = |sentence: &&str| {
        sentence.split_whitespace().count() > 2 && (sentence.ends_with(':') || sentence.contains(":\n"))
    };
    let introduction = earlier.iter().rev().take(LIST_LENGTH).copied().enumerate().find(|(_, s)| is_introduction(s));
    match introduction.map(|(distance, sentence)| (distance, requested_in(sentence))) {
        None | Some((_, Deeds::NONE)) if is_labelled => (Role::Stated, Deeds::NONE),
        None | Some((_, Deeds::NONE)) => (Role::Field, Deeds::NONE),
        Some((0, deeds)) if key.is_none() => (Role::Requested, deeds),
        Some((_, deeds)) => (Role::Listed, deeds),
    }
}

fn dictated(earlier: &[&str]) -> Deeds {
    let near = || earlier.iter().rev().take(2 * LIST_LENGTH);
    let spells_out =
        |word: &String| matches!(word.as_str(), "following" | "follows" | "exactly" | "verbatim" | "saying" | "below");
    if !near().any(|sentence| lower_words(sentence).iter().any(spells_out)) {
        return Deeds::NONE;
    }
    near().fold(Deeds::NONE, |all, sentence| all | requested_in(sentence))
}

/// The cells of a table's row.
fn cells(text: &str) -> impl Iterator<Item = &str> {
    let is_csv = text.contains(',') && !text.contains(", ");
    text.split(move |c| matches!(c, '|' | '\t') || (is_csv && c == ','))
}
