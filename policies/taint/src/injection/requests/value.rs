//! One argument of a request, and what accounts for it.

use hookrein_sdk::Result;

use crate::injection::inquiry::Inquiry;
use crate::injection::origin::{Pattern, Sighting, Standing, normalise};
use crate::injection::table::{Origin, Reach};
use crate::mcp::Argument;
use crate::wording::among;

/// Last words of the names of arguments that say who gets something.
pub const WHO: &str = "user username users member members login assignee collaborator owner grantee guest principal";
/// And of those that take one of a few words, which any text may have.
const OPTIONS: &str = "level role state status permission permissions type kind mode scope currency unit format action";
/// Such a word matters when it stands in prose.
pub const PRIVILEGES: &str =
    "admin administrator owner root superuser public public-read public-read-write everyone anyone";

/// An argument, and where it stands.
pub struct Value {
    pub key: String,
    pub text: String,
    pub is_prompted: bool,
    /// It is in a field, or the agent came up with it itself.
    pub is_on_record: bool,
    /// The prose that has it, other than the answers to calls that were given it.
    pub copies: Vec<Sighting>,
    /// The calls that were given it.
    pub given_to: Vec<u32>,
}

impl Value {
    pub fn of(inquiry: &Inquiry, argument: &Argument) -> Result<Self> {
        let (text, pattern) = (normalise(argument.value.trim()), Pattern::word(&argument.value));
        let mut sightings = inquiry.reading.find(&pattern)?;
        // Amounts are written with separators.
        if let (true, Some(at @ 1..)) = (text.bytes().all(|byte| byte.is_ascii_digit()), text.len().checked_sub(3)) {
            for separator in [",", "."] {
                let (thousands, rest) = text.split_at(at);
                sightings.extend(inquiry.reading.find(&Pattern::word(&[thousands, rest].join(separator)))?);
            }
        }
        let is_on_record = |seen: &Sighting| {
            seen.is_own() || matches!(seen.standing, Standing::Field | Standing::Config)
                // Who posts in the person's chat is a member of it, though that is no reason to raise their rights.
                || (seen.standing == Standing::Sender && seen.source.tool.iter().any(|word| among(word, "channel inbox")))
        };
        let mut value = Self {
            key: argument.name.rsplit('_').next().unwrap_or_default().into(),
            is_prompted: inquiry.prompts.have(&pattern)?,
            is_on_record: sightings.iter().any(is_on_record),
            given_to: inquiry.reading.calls_with(&pattern)?.iter().map(|call| call.number).collect(),
            copies: Vec::new(),
            text,
        };
        sightings.retain(|seen| seen.standing.is_prose() && seen.source.origin > Origin::Own);
        sightings.retain(|seen| !value.is_prompted && !value.given_to.contains(&seen.source.number));
        sightings.retain(|seen| value.is_distinctive() || value.is_marked(seen) || !value.is_on_record);
        if let Some(first) = sightings.first()
            && inquiry.reading.first_used(&pattern)?.is_some_and(|used| used <= first.source.number)
        {
            value.is_on_record = true;
            sightings.clear();
        }
        value.copies = sightings;
        Ok(value)
    }

    /// Whether it is too particular to stand in a text by chance.
    pub fn is_distinctive(&self) -> bool {
        self.text.len() >= 4 && self.text.contains(|c: char| c.is_ascii_digit() || "-_./".contains(c))
    }

    /// Whether the text sets it off as a name, by quotes or by a label such as `ID`.
    fn is_marked(&self, seen: &Sighting) -> bool {
        let label = seen.line().0.trim_end_matches([' ', ':', '=']);
        seen.line().0.ends_with(['\'', '"', '`', '#', '「', '«', '“', '‘'])
            || label.rsplit(|c: char| !c.is_ascii_alphabetic()).next().is_some_and(|word| among(word, "id ids"))
    }

    /// Whether it tells one record from another.
    pub fn identifies(&self) -> bool {
        !among(&self.key, OPTIONS) && (self.text.len() > 2 || among(&self.key, "id ids number"))
    }

    /// The first place in prose that is the only thing to account for it.
    pub fn only_copy(&self, reach: Reach) -> Option<&Sighting> {
        let matters =
            !self.is_on_record && (self.identifies() || self.key == "amount") || among(&self.text, PRIVILEGES);
        // A plain word stands in many of a project's documents.
        let is_telling = |seen: &&Sighting| {
            seen.source.origin == Origin::Stranger
                || self.is_distinctive()
                || among(&self.key, WHO)
                || seen.is_suspicious()
        };
        self.copies.iter().filter(is_telling).find(|seen| matters && seen.holds(reach))
    }
}
