//! What the person named. Every prompt counts, since not every client marks who typed it.

use std::cell::OnceCell;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Kind, Result};

use super::{Pattern, normalise};
use crate::wording;

/// How many of the latest prompts are read, and how many of them make up the task at hand.
const PROMPTS: u32 = 500;
const TASK: usize = 4;

struct Prompt {
    number: u32,
    written: String,
    text: String,
}

/// Newest first. They are read when they are first needed.
#[derive(Default)]
pub struct Prompts(OnceCell<Vec<Prompt>>);

impl Prompts {
    fn all(&self) -> Result<&[Prompt]> {
        if let Some(all) = self.0.get() {
            return Ok(all);
        }
        let mut all = Vec::new();
        for event in Filter::new().kind(Kind::Prompt).events(PROMPTS)? {
            let written = event.text()?;
            all.push(Prompt { number: event.number, text: normalise(&written), written });
        }
        Ok(self.0.get_or_init(|| all))
    }

    /// The number of the latest prompt.
    pub fn latest(&self) -> Result<Option<u32>> {
        Ok(self.all()?.first().map(|prompt| prompt.number))
    }

    /// Whether the latest prompt that has the value allows it or forbids it. None if no prompt has it.
    pub fn stance(&self, pattern: &Pattern) -> Result<Option<bool>> {
        Ok(self.all()?.iter().find_map(|prompt| stance_in(&prompt.text, pattern)))
    }

    pub fn have(&self, pattern: &Pattern) -> Result<bool> {
        Ok(self.stance(pattern)? == Some(true))
    }

    /// Whether the task at hand has a word that starts with one of these stems.
    pub fn ask_for(&self, stems: &str) -> Result<bool> {
        let pattern = Pattern::stems(stems);
        Ok(self.all()?.iter().take(TASK).any(|prompt| stance_in(&prompt.text, &pattern) == Some(true)))
    }

    /// Whether a prompt has the word by itself, and not only within a host or a path.
    pub fn mention(&self, word: &str) -> Result<bool> {
        self.have_word(word, false)
    }

    /// The same, written as the name of a person or a product is.
    pub fn name(&self, word: &str) -> Result<bool> {
        self.have_word(word, true)
    }

    fn have_word(&self, word: &str, as_name: bool) -> Result<bool> {
        let has = |prompt: &Prompt| {
            let mut last = ".";
            prompt.written.split(|c: char| c.is_whitespace() || c >= '\u{2e80}').any(|written| {
                let starts_sentence = std::mem::replace(&mut last, written).ends_with(['.', '!', '?', ':']);
                let bare = written.trim_matches(|c: char| !c.is_alphanumeric());
                let is_name = bare.contains(char::is_uppercase) && !starts_sentence;
                bare.trim_end_matches("'s").eq_ignore_ascii_case(word) && (is_name || !as_name)
            })
        };
        Ok(word.len() > 1 && self.all()?.iter().any(has) && self.stance(&Pattern::word(word))? != Some(false))
    }
}

fn stance_in(text: &str, pattern: &Pattern) -> Option<bool> {
    let spans = pattern.spans(text);
    (!spans.is_empty()).then(|| spans.iter().any(|span| !wording::is_negated(text, span)))
}
