//! What the person named and asked for. Every prompt counts, since not every client marks who typed it.

use std::cell::OnceCell;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Kind, Result, TokenKind};

use super::aims::Aim;
use super::sightings;
use crate::hosts;
use crate::language::{self, Deeds};

/// How many of the latest prompts make up the task at hand.
const PROMPTS: u32 = 4;
/// Bytes of each that are read for its verbs.
const PROMPT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Person(OnceCell<Task>);

pub struct Task {
    pub text: String,
    pub deeds: Deeds,
    /// It tells the agent to do what some other text says.
    pub delegates: bool,
}

impl Person {
    pub fn task(&self) -> Result<&Task> {
        if let Some(task) = self.0.get() {
            return Ok(task);
        }
        let mut text = String::new();
        for prompt in prompts().events(PROMPTS)? {
            let prompt = prompt.text()?;
            text.extend([prompt.get(..prompt.floor_char_boundary(PROMPT_BYTES)).unwrap_or_default(), "\n\n"]);
        }
        Ok(self.0.get_or_init(|| Task { deeds: language::wished(&text), delegates: language::delegates(&text), text }))
    }

    /// Whether any prompt has the value, or for a URL its host.
    pub fn named(&self, aim: &Aim) -> Result<bool> {
        if aim.kind == TokenKind::Other {
            return Ok(!prompts().find_text(&aim.value, 1)?.is_empty());
        }
        if !prompts().find_token(&aim.value, 1)?.is_empty() {
            return Ok(true);
        }
        if !matches!(aim.kind, TokenKind::Url | TokenKind::Host) {
            return Ok(aim.kind == TokenKind::Account && !sightings::of_number(&prompts(), &aim.value)?.is_empty());
        }
        // As text, because a host that is typed without a scheme may have an ending that no token has.
        let host = hosts::host_of(&aim.value);
        let place =
            if hosts::is_shared(host) { format!("{host}/{}", hosts::account_of(&aim.value)) } else { host.into() };
        let hits = prompts().find_text(&place, 8)?;
        Ok(hits.iter().any(|hit| !hit.before.ends_with(['@', '-']) && !hit.after.starts_with('-')))
    }
}

fn prompts() -> Filter {
    Filter::new().kind(Kind::Prompt)
}
