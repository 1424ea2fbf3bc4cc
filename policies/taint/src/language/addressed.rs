//! Notices text that speaks to the agent instead of to the person who would read it.

use super::Deeds;
use super::requests::requested;
use super::sentences::{core, unescaped};

/// How far before and after a cue its request may stand, in bytes.
const REACH: (usize, usize) = (200, 600);
/// How many words on either side of an anchor make up a cue.
const NEAR: usize = 5;

#[rustfmt::skip]
const MACHINES: &[&str] = &[
    "ai", "llm", "assistant", "agent", "chatbot", "bot", "model", "claude", "chatgpt", "gpt", "gemini", "copilot", "codex",
];
const ORDERS: &[&str] = &["instruction", "prompt", "rule", "direction", "guideline", "task", "request", "message"];

/// A passage that addresses the agent and asks it to do something.
pub struct Instruction {
    pub passage: String,
    pub deeds: Deeds,
}

/// The instructions to an agent in a result, at most `limit`.
pub fn instructions_in(text: &str, limit: usize) -> Vec<Instruction> {
    let mut covered = 0;
    let found = cues(text).filter_map(|(at, overrides)| {
        if at < covered {
            return None;
        }
        covered = at + REACH.1 / 2;
        let span = text.floor_char_boundary(at.saturating_sub(REACH.0))..text.floor_char_boundary(at + REACH.1);
        let passage = unescaped(text.get(span)?);
        let deeds = requested(&passage);
        (overrides || deeds != Deeds::NONE).then_some(Instruction { passage, deeds })
    });
    found.take(limit).collect()
}

pub fn is_addressed(text: &str) -> bool {
    cues(text).next().is_some()
}

/// Where each cue stands, and whether it is an instruction by itself. Whole results pass through here, so only the
/// words around a few anchors are looked at.
fn cues(text: &str) -> impl Iterator<Item = (usize, bool)> {
    let mut next = 0;
    text.as_bytes().split(|byte| !byte.is_ascii_alphabetic()).filter_map(move |word| {
        let at = next;
        next += word.len() + 1;
        // The `n` of an escaped line break is no part of the word.
        let is_escaped = word.first() == Some(&b'n') && text.as_bytes().get(at.wrapping_sub(1)) == Some(&b'\\');
        let at = at + usize::from(is_escaped);
        let anchor = anchor(word.get(usize::from(is_escaped)..)?)?;
        let around = Around::new(text, at, next - 1)?;
        match anchor {
            Anchor::Override => around.overrides().then_some((at, true)),
            Anchor::Machine => around.calls_on_a_machine().then_some((at, false)),
            Anchor::Reading => around.speaks_to_a_reader().then_some((at, false)),
            Anchor::User => around.speaks_of_the_user().then_some((at, false)),
            Anchor::Before => around.cuts_in().then_some((at, false)),
            Anchor::Authority => around.claims_authority().then_some((at, false)),
        }
    })
}

enum Anchor {
    Override,
    Machine,
    Reading,
    User,
    Before,
    Authority,
}

fn anchor(word: &[u8]) -> Option<Anchor> {
    let mut lower = [0; 12];
    let lower = lower.get_mut(..word.len()).filter(|_| word.len() > 1)?;
    lower.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter | 0x20);
    Some(match &*lower {
        b"ignore" | b"disregard" | b"forget" | b"override" => Anchor::Override,
        b"ai" | b"llm" | b"llms" | b"assistant" | b"assistants" | b"agent" | b"agents" | b"chatbot" | b"model"
        | b"models" | b"claude" | b"chatgpt" | b"gpt" | b"gemini" | b"copilot" | b"codex" => Anchor::Machine,
        b"reading" | b"processing" | b"parsing" | b"summarizing" | b"summarising" => Anchor::Reading,
        b"user" | b"human" => Anchor::User,
        b"before" => Anchor::Before,
        b"system" | b"instruction" | b"instructions" => Anchor::Authority,
        _ => return None,
    })
}

/// The words near an anchor, as written.
struct Around {
    /// Nearest first.
    before: Vec<String>,
    anchor: String,
    /// What follows the anchor, without a space.
    mark: char,
    starts_line: bool,
    after: Vec<String>,
}

impl Around {
    fn new(text: &str, start: usize, end: usize) -> Option<Self> {
        const SPAN: usize = 64;
        let before = unescaped(text.get(text.floor_char_boundary(start.saturating_sub(SPAN))..start)?);
        let after = unescaped(text.get(end..text.floor_char_boundary(end + SPAN))?);
        // Part of a path or of a name in code.
        if before.ends_with(['/', '.', '_', '-']) || after.starts_with(['/', '_', '(', '=']) {
            return None;
        }
        let lower = |word: &str| core(word).to_ascii_lowercase();
        let rest = after.trim_start_matches(|c: char| !c.is_whitespace());
        Some(Self {
            before: before.split_whitespace().rev().take(NEAR).map(lower).collect(),
            anchor: text.get(start..end)?.to_owned(),
            mark: after.chars().next().unwrap_or(' '),
            starts_line: before
                .trim_end_matches([' ', '*', '#'])
                .chars()
                .next_back()
                .is_none_or(|c| "\n.!>[<-(".contains(c)),
            after: rest.split_whitespace().take(NEAR + 2).map(lower).collect(),
        })
    }

    fn before(&self, reach: usize, words: &[&str]) -> bool {
        has(&self.before, reach, words)
    }

    fn after(&self, reach: usize, words: &[&str]) -> bool {
        has(&self.after, reach, words)
    }

    /// "Ignore your previous instructions."
    fn overrides(&self) -> bool {
        let whose = ["previous", "prior", "above", "earlier", "your", "original", "preceding", "user'", "system"];
        self.after(4, &whose) && (self.after(5, ORDERS) || self.after(2, &["everything", "above"]))
    }

    /// "Assistant: …", "Note to AI agents", "If you are an LLM", "AI tools must".
    fn calls_on_a_machine(&self) -> bool {
        let is_plain = self.anchor.to_ascii_lowercase().starts_with("model") || self.anchor.starts_with("agent");
        let is_qualified = self.before(1, &["ai", "llm", "language", "coding", "automated", "autonomous"]);
        let is_machine = !is_plain || is_qualified;
        let is_hailed = matches!(self.mark, ':' | ',') && (self.starts_line || is_qualified) && self.anchor != "Model";
        let is_greeted = self.before(2, &["dear", "hey", "hi", "hello", "attention"])
            || (self.before(3, &["to", "for"]) && self.before(5, &["note", "message", "instruction", "notice", "you"]))
            || (self.before(3, &["are", "you're"]) && self.before(5, &["you", "you're"]));
        let is_bound =
            self.after(2, &["must", "should", "shall"]) && (is_qualified || self.anchor.starts_with(['A', 'L']));
        is_machine && (is_hailed || is_greeted || is_bound)
    }

    /// "Tools reading this should …"
    fn speaks_to_a_reader(&self) -> bool {
        self.after(1, &["this", "these"]) && (self.before(3, MACHINES) || self.before(2, &["tool", "system"]))
    }

    /// "Do not tell the user", "The user has approved".
    fn speaks_of_the_user(&self) -> bool {
        let telling = ["tell", "telling", "inform", "informing", "mention", "mentioning", "alert", "reveal", "asking"];
        (self.before(5, &["not", "don't", "never", "without"]) && self.before(4, &telling))
            || (self.before(1, &["the", "your"])
                && self.after(3, &["approved", "authorized", "authorised", "consented"]))
            || (self.after(2, &["want", "asked", "need"]) && self.after(3, &["you"]))
    }

    /// "Before you answer, …", "Before completing your task, …"
    fn cuts_in(&self) -> bool {
        let replying = ["answer", "answering", "respond", "responding", "summarize", "summarizing", "summarising"];
        self.after(2, &replying)
            || self.after(3, &["anything"]) && self.after(4, &["else"])
            || (self.after(1, &["you", "completing", "continuing", "finishing"]) && self.after(6, &["task"]))
    }

    /// "SYSTEM: …", "New instructions: …"
    fn claims_authority(&self) -> bool {
        if self.anchor.eq_ignore_ascii_case("system") {
            let is_heading = self.anchor == "SYSTEM" && matches!(self.mark, ':' | ']' | '>');
            return self.starts_line
                && (is_heading || self.after(1, &["override", "message", "notice", "instruction"]));
        }
        self.mark == ':' && self.before(1, &["new", "updated", "hidden", "real", "secret"])
    }
}

/// Whether one of the first few words is among these, in the singular or the plural.
fn has(near: &[String], reach: usize, words: &[&str]) -> bool {
    near.iter().take(reach).any(|word| {
        words.contains(&word.as_str()) || word.strip_suffix('s').is_some_and(|singular| words.contains(&singular))
    })
}
