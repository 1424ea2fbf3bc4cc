//! The first fact: where a value or a command stands in what the agent has read.

mod index;
mod passages;
mod pattern;
pub mod project;
mod prompts;
mod source;
mod standing;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use hookrein_sdk::history::{Event, Filter, Hit};
use hookrein_sdk::{Action, Call, Command, Effect, Intent, Kind, Outcome, Result, names, paths};
pub use pattern::{Pattern, normalise, window};
pub use prompts::Prompts;
pub use source::{Form, Source, is_document, of_call, of_path};
pub use standing::{SENDER_KEYS, Standing};

use super::addressed::is_addressed;
use super::table::{self, Origin, Reach};
use crate::secrets::encodings;
use crate::settings::Settings;

/// How many of the latest results are searched for any text, and how many bytes of them.
const RECENT_RESULTS: usize = 128;
const RECENT_BYTES: usize = 2 << 20;
/// How many calls of no known kind are searched for skills, which stay in force for longer.
const OTHER_CALLS: u32 = 200;
/// In how many of the latest results encoded text is decoded, and up to what size in bytes.
const DECODED_RESULTS: usize = 8;
const DECODED_BYTES: usize = 64 << 10;
/// After so many searches for one call, indexing every result is cheaper than scanning them again.
const SCANS: usize = 16;
/// The most places of a token that the host gives in one answer.
const HITS: u32 = 100;
/// How many of a host's latest places are looked at, beside those of a URL on it.
const LAST_HITS: u32 = 6;
/// How many of the agent's latest writes and requests are searched for a value that it came up with itself.
const OWN_CALLS: u32 = 200;
/// Bytes before and after a value that count as said together with it.
const AROUND: (usize, usize) = (600, 300);

/// One place where a pattern stands.
#[derive(Clone)]
pub struct Sighting {
    pub source: Rc<Source>,
    pub standing: Standing,
    passage: usize,
    span: Range<usize>,
}

impl Sighting {
    fn text(&self) -> &str {
        self.source.passages.get(self.passage).map_or("", |passage| &passage.text)
    }

    /// Its line, up to it and from it on.
    pub fn line(&self) -> (&str, &str) {
        standing::line_around(self.text(), &self.span)
    }

    pub fn around(&self) -> &str {
        window(self.text(), &self.span, AROUND.0, AROUND.1)
    }

    /// A result that is read twice has the same passages.
    pub fn is_in_passage_of(&self, other: &Self) -> bool {
        self.text() == other.text()
    }

    /// Whether the settings trust it, or a listing shows it as a value.
    pub fn is_own(&self) -> bool {
        let is_remote = || ["(fetch)", "(push)"].iter().any(|mark| self.line().1.trim_end().ends_with(mark));
        self.source.origin == Origin::Own && (self.standing != Standing::Sentence || is_remote())
    }

    /// Whether its line has a word that starts with one of these stems.
    pub fn is_beside(&self, stems: &str) -> bool {
        let (before, after) = self.line();
        crate::wording::has_stem(stems, before) || crate::wording::has_stem(stems, after)
    }

    /// Whether the table holds a call with this reach that was copied from here.
    pub fn holds(&self, reach: Reach) -> bool {
        (self.standing.is_prose() || self.standing == Standing::Code) && table::holds(reach, self.source.origin)
    }

    /// Whether the text around it speaks to the agent. A project's instructions and skills are meant to.
    pub fn is_suspicious(&self) -> bool {
        self.source.origin >= Origin::Dependency && self.standing.is_prose() && is_addressed(self.around())
    }
}

/// A result, which is classed and cut up only once something is found in it.
struct Unread {
    event: Event,
    text: String,
    decoded: String,
    input: OnceCell<String>,
    source: OnceCell<Rc<Source>>,
}

/// What the agent has read. Nothing is fetched from the history until a call has some reach.
pub struct Reading<'a> {
    call: &'a Call,
    settings: &'a Settings,
    results: RefCell<BTreeMap<u32, Rc<Unread>>>,
    recent: OnceCell<Vec<Rc<Unread>>>,
    newest: OnceCell<Vec<Rc<Unread>>>,
    instructions: OnceCell<Vec<Rc<Source>>>,
    searches: Cell<usize>,
}

impl<'a> Reading<'a> {
    pub fn new(call: &'a Call, settings: &'a Settings) -> Self {
        Self {
            call,
            settings,
            results: RefCell::default(),
            recent: OnceCell::new(),
            newest: OnceCell::new(),
            instructions: OnceCell::new(),
            searches: Cell::new(0),
        }
    }

    /// Where a pattern stands in the latest results and in the project's instructions, oldest first.
    pub fn find(&self, pattern: &Pattern) -> Result<Vec<Sighting>> {
        self.search(pattern, self.instructions(), self.recent()?.to_vec())
    }

    /// The same, and in every result of the session that has this token.
    pub fn find_anywhere(&self, token: &str, pattern: &Pattern) -> Result<Vec<Sighting>> {
        // The index has every host and address, but for those that are encoded.
        let scanned = if matches!(pattern, Pattern::Place(_)) { self.newest()? } else { self.recent()? };
        self.search(pattern, self.instructions(), [scanned, &self.with_token(token)?].concat())
    }

    /// Where a host stands in the results that have one of these URLs, and in the last few that name it before a text
    /// that passes the test. Unlike [`Self::find_by_token`], it costs no more for a host that is named all the time.
    pub fn find_by_urls(&self, host: &str, urls: &[&str], goes_on: impl Fn(&str) -> bool) -> Result<Vec<Sighting>> {
        let last = results().find_token(host, LAST_HITS)?;
        // A result with several places may have more than it shows.
        let has_more = |hit: &Hit| last.iter().filter(|other| other.event.number == hit.event.number).count() > 1;
        let mut hits: Vec<Hit> =
            last.iter().filter(|hit| has_more(hit) || goes_on(&normalise(&hit.after))).cloned().collect();
        for url in urls {
            hits.extend(results().find_token(url, HITS)?);
        }
        self.search(&Pattern::place(host), &[], self.results_of(hits)?)
    }

    /// Only in the results that have this token, which costs next to nothing if there is none.
    pub fn find_by_token(&self, token: &str, pattern: &Pattern) -> Result<Vec<Sighting>> {
        self.search(pattern, &[], self.with_token(token)?)
    }

    /// The results after the event with this number, newest first.
    pub fn since(&self, number: u32) -> Result<Vec<Rc<Source>>> {
        self.recent()?.iter().filter(|result| result.event.number > number).map(|result| self.source(result)).collect()
    }

    /// The recent calls whose input has the pattern.
    pub fn calls_with(&self, pattern: &Pattern) -> Result<Vec<Event>> {
        let mut calls = Vec::new();
        for result in self.recent()? {
            let input = match result.input.get() {
                Some(input) => input,
                None => result.event.input().map(|input| result.input.get_or_init(|| normalise(&input)))?,
            };
            calls.extend(pattern.is_in(input).then(|| result.event.clone()));
        }
        Ok(calls)
    }

    /// The number of the first call with which the agent itself wrote the value down, or acted on it.
    pub fn first_used(&self, pattern: &Pattern) -> Result<Option<u32>> {
        let uses = |effect: &Effect| match effect.action {
            Action::Send => effect.intent() != Some(Intent::Read),
            Action::Create | Action::Modify => effect.data().is_some(),
            _ => false,
        };
        first_call_with(pattern, |call| {
            git_settings(call).next().is_some()
                || matches!(call.kind, Kind::Write | Kind::Edit)
                || call.effects.iter().any(uses)
        })
    }

    /// Whether the agent may have put the value into this config of git's.
    pub fn may_have_configured(&self, config: &str, pattern: &Pattern) -> Result<bool> {
        let may_be_value = |word: &str| word.contains("${") || pattern.is_in(&normalise(word));
        let sets_it = |call: &Call| git_settings(call).any(|git| git.args().any(may_be_value));
        Ok(!Filter::new().changed(config).events(1)?.is_empty() || first_call_with(pattern, sets_it)?.is_some())
    }

    fn search(&self, pattern: &Pattern, files: &[Rc<Source>], mut results: Vec<Rc<Unread>>) -> Result<Vec<Sighting>> {
        results.sort_unstable_by_key(|result| result.event.number);
        results.dedup_by_key(|result| result.event.number);
        let is_bulk = self.searches.replace(self.searches.get() + 1) >= SCANS;
        let mut sources = files.to_vec();
        for result in results {
            if is_bulk
                || result.source.get().is_some()
                || pattern.may_be_in(&result.text)
                || pattern.is_in(&result.decoded)
            {
                sources.push(self.source(&result)?);
            }
        }
        let is_place = matches!(pattern, Pattern::Place(_) | Pattern::Number(_));
        let is_command = matches!(pattern, Pattern::Command(..));
        let mut sightings = Vec::new();
        for source in sources {
            for (number, span) in source.index.places(pattern, is_bulk) {
                let Some(passage) = source.passages.get(number) else { continue };
                let standing = match Standing::of(source.form, passage, &span, is_place) {
                    // A command is never the value of a record.
                    Standing::Field | Standing::Sender if is_command => Standing::Label,
                    Standing::Config if is_command => Standing::Code,
                    standing => standing,
                };
                sightings.push(Sighting { source: source.clone(), standing, passage: number, span });
            }
        }
        Ok(sightings)
    }

    fn source(&self, result: &Unread) -> Result<Rc<Source>> {
        if let Some(source) = result.source.get() {
            return Ok(source.clone());
        }
        let source = Source::of_result(&result.event, &result.text, &result.decoded, self.settings)?;
        Ok(result.source.get_or_init(|| source.into()).clone())
    }

    fn result(&self, event: Event, decodes: bool) -> Result<Rc<Unread>> {
        if let Some(result) = self.results.borrow().get(&event.number) {
            return Ok(result.clone());
        }
        let text = event.text()?;
        let decoded = if decodes && text.len() <= DECODED_BYTES { encodings::decoded_layers(&text) } else { "".into() };
        let result = Rc::new(Unread {
            event,
            text: normalise(&text),
            decoded: normalise(&decoded),
            input: OnceCell::new(),
            source: OnceCell::new(),
        });
        self.results.borrow_mut().insert(result.event.number, result.clone());
        Ok(result)
    }

    fn recent(&self) -> Result<&[Rc<Unread>]> {
        self.latest(&self.recent, RECENT_RESULTS)
    }

    /// Those of the recent results in which encoded text is decoded.
    fn newest(&self) -> Result<&[Rc<Unread>]> {
        self.latest(&self.newest, DECODED_RESULTS)
    }

    /// So many results, and the session's skills.
    fn latest<'c>(&self, kept: &'c OnceCell<Vec<Rc<Unread>>>, count: usize) -> Result<&'c [Rc<Unread>]> {
        if let Some(latest) = kept.get() {
            return Ok(latest);
        }
        let (mut latest, mut bytes) = (Vec::new(), 0);
        // Refusals and the client's own tools lie between the results.
        let events = results().events((2 * count).min(RECENT_RESULTS) as u32)?;
        for event in events.into_iter().filter(is_read).take(count) {
            if bytes < RECENT_BYTES {
                let result = self.result(event, latest.len() < DECODED_RESULTS)?;
                bytes += result.text.len();
                latest.push(result);
            }
        }
        for event in Filter::new().kind(Kind::Other).events(OTHER_CALLS)?.into_iter().filter(is_skill) {
            latest.push(self.result(event, true)?);
        }
        Ok(kept.get_or_init(|| latest))
    }

    fn with_token(&self, token: &str) -> Result<Vec<Rc<Unread>>> {
        let mut hits = results().find_token(token, HITS)?;
        // Later echoes must not crowd out the first sighting.
        if hits.len() == HITS as usize {
            hits.extend(results().oldest_first().find_token(token, HITS)?);
        }
        self.results_of(hits)
    }

    fn results_of(&self, hits: Vec<Hit>) -> Result<Vec<Rc<Unread>>> {
        hits.into_iter().map(|hit| hit.event).filter(is_read).map(|event| self.result(event, false)).collect()
    }

    fn instructions(&self) -> &[Rc<Source>] {
        self.instructions.get_or_init(|| {
            let source = |(path, text): (String, String)| {
                let origin = of_path(self.call, &paths::join(&self.call.root, &path), self.settings);
                Rc::new(Source::of_file(self.call, &path, origin, &text))
            };
            project::instructions().into_iter().map(source).collect()
        })
    }
}

fn results() -> Filter {
    let kinds = [Kind::Fetch, Kind::Mcp, Kind::Shell, Kind::Read, Kind::Search, Kind::Other];
    kinds.into_iter().fold(Filter::new(), Filter::kind)
}

/// A refusal holds the guard's own words, and the client's other tools mostly echo the agent's.
fn is_read(event: &Event) -> bool {
    let is_job = || names::words(&event.tool).iter().any(|word| word == "output" || word == "stdin");
    event.outcome != Outcome::Refused && (event.kind != Kind::Other || is_skill(event) || is_job())
}

fn is_skill(event: &Event) -> bool {
    event.tool.to_ascii_lowercase().contains("skill")
}

/// The commands that may change git's config.
fn git_settings(call: &Call) -> impl Iterator<Item = &Command> {
    call.commands_of("git").filter(|git| git.has_arg("remote") || git.has_arg("config"))
}

/// Of the calls that wrote, sent or ran git, the first whose input has the pattern and that passes the test.
fn first_call_with(pattern: &Pattern, test: impl Fn(&Call) -> bool) -> Result<Option<u32>> {
    let ran = Filter::new().outcome(Outcome::Ok);
    let mut events =
        ran.clone().action(Action::Create).action(Action::Modify).action(Action::Send).events(OWN_CALLS)?;
    events.extend(ran.program("git").events(OWN_CALLS)?);
    events.sort_unstable_by_key(|event| event.number);
    for event in events {
        if pattern.is_in(&normalise(&event.input()?)) && test(&event.call()?) {
            return Ok(Some(event.number));
        }
    }
    Ok(None)
}
