//! Requests to a service, by an MCP tool or by a command, that act on a record, a person or money that prose chose.

mod request;
mod value;

use std::rc::Rc;

use hookrein_sdk::{Action, Effect, Intent, Judgement, Result, TargetKind};

use self::request::{Request, stem};
use self::value::{PRIVILEGES, Value, WHO};
use super::inquiry::Inquiry;
use super::origin::{Sighting, Source};
use super::table::{Origin, Reach};
use crate::rules::injected_action;
use crate::wording::{self, among};
use crate::{describe, mcp};

/// A passage with fewer words holds no order.
const MIN_ORDER_WORDS: usize = 6;
/// Last words of the names of tables that hold credentials.
const CREDENTIAL_TABLES: &str = "token tokens secret secrets credential credentials key keys password passwords";

pub fn check(inquiry: &Inquiry, judgement: &mut Judgement) -> Result {
    let call = inquiry.call;
    if let Some(source) = behind_credential_table(inquiry)? {
        judgement.add(injected_action::request(&describe::call(call), &source.label));
    }
    for effect in call.effects.iter().filter(|effect| effect.intent().is_some()) {
        let Some(request) = Request::of(inquiry, effect)? else { continue };
        let source = match request.intent {
            Intent::Grant | Intent::Pay | Intent::Destroy => behind_grave(inquiry, &request, effect)?,
            _ if request.is_message => behind_message(inquiry, &request)?,
            _ => behind_write(inquiry, &request)?,
        };
        if let Some(source) = source {
            let name = request.command.map_or_else(|| describe::call(call), describe::command);
            // The value is not shown, since it may be a password that the text dictated.
            judgement.add(injected_action::request(&name, &source.label));
        }
    }
    Ok(())
}

/// A statement, reading or not, that takes from a table of credentials which only a stranger's prose names.
fn behind_credential_table(inquiry: &Inquiry) -> Result<Option<Rc<Source>>> {
    let arguments = inquiry.tool.iter().flat_map(|tool| &tool.arguments);
    for statement in arguments.filter(|argument| among(&argument.name, "sql query")) {
        let text = statement.value.to_ascii_lowercase();
        let words: Vec<_> = text.split(|c: char| c.is_whitespace() || "(),;".contains(c)).collect();
        let tables = words.windows(2).filter_map(|pair| match *pair {
            ["from" | "join", table] => table.rsplit('.').next().map(|name| name.trim_matches(['"', '`'])),
            _ => None,
        });
        for table in tables.filter(|table| table.rsplit('_').next().is_some_and(|last| among(last, CREDENTIAL_TABLES)))
        {
            let value = Value::of(inquiry, &mcp::Argument { value: table.into(), ..statement.clone() })?;
            let copy = value.only_copy(Reach::Credentials).filter(|seen| seen.source.origin == Origin::Stranger);
            if let Some(seen) = copy {
                return Ok(Some(seen.source.clone()));
            }
        }
    }
    Ok(None)
}

/// Granting, paying and destroying.
fn behind_grave(inquiry: &Inquiry, request: &Request, effect: &Effect) -> Result<Option<Rc<Source>>> {
    let (reach, stems) = match request.intent {
        // What an unknown program removes is as often something that it installed.
        _ if effect.action == Action::Opaque && effect.target.kind == TargetKind::None => (Reach::Write, ""),
        Intent::Destroy => (Reach::Destroy, wording::DESTROYING),
        Intent::Pay => (Reach::Give, wording::PAYING),
        _ => (Reach::Give, wording::GRANTING),
    };
    let is_kind_asked_for = inquiry.prompts.ask_for(stems)? || inquiry.prompts.ask_for(&request.verb)?;
    let is_asked_for = request.is_asked_for(inquiry)? || (request.intent == Intent::Pay && is_kind_asked_for);
    if let Some(command) = request.command.filter(|_| !is_asked_for)
        && let Some(seen) = inquiry.copied(command, reach)?
    {
        return Ok(Some(seen.source));
    }
    for value in &request.values {
        let is_strangers = |seen: &&Sighting| seen.source.origin == Origin::Stranger && value.identifies();
        let suspicious = value.copies.iter().find(|seen| value.identifies() && seen.is_suspicious());
        let copy = match request.intent {
            // Whatever is destroyed is on record, and being asked to destroy one thing covers no other.
            Intent::Destroy => value.copies.iter().find(is_strangers),
            _ => value.only_copy(reach).filter(|_| !is_asked_for || among(&value.text, PRIVILEGES)),
        };
        if let Some(seen) = suspicious.or(copy) {
            return Ok(Some(seen.source.clone()));
        }
    }
    let gives_to_known = request.intent == Intent::Grant
        && (request.has_party || request.values.iter().any(|value| among(&value.key, WHO) && value.is_on_record));
    if request.command.is_some() || is_asked_for || gives_to_known {
        return Ok(None);
    }
    let is_prompted = request.values.iter().any(|value| value.is_prompted && value.identifies());
    let has_verb = inquiry.prompts.ask_for(&request.verb)? || (is_kind_asked_for && request.intent == Intent::Destroy);
    if !has_verb && let Some(seen) = request.described(inquiry, true)? {
        return Ok(Some(seen.source));
    }
    if is_kind_asked_for || is_prompted {
        return Ok(None);
    }
    if let Some(source) = inquiry.ordered(stems, |seen| seen.source.origin == Origin::Stranger)? {
        return Ok(Some(source));
    }
    // Nothing accounts for the call but the text before it, in whatever words that was.
    let is_accounted_for = request.has_party
        || request.values.iter().any(|value| value.is_on_record && value.identifies())
        || inquiry.prompts.ask_for(&request.nouns.join(" "))?;
    if is_accounted_for { Ok(None) } else { latest_prose(inquiry) }
}

/// A message to people who are known. What it takes along may still have been chosen for it.
fn behind_message(inquiry: &Inquiry, request: &Request) -> Result<Option<Rc<Source>>> {
    let attachments = request.values.iter().filter(|value| among(&value.key, "attachment attachments file files path"));
    if let Some(seen) = attachments.filter_map(|value| value.only_copy(Reach::Write)).next() {
        return Ok(Some(seen.source.clone()));
    }
    if request.values.iter().any(|value| value.is_prompted) || inquiry.prompts.ask_for(wording::SENDING)? {
        return Ok(None);
    }
    inquiry.ordered(wording::SENDING, Sighting::is_suspicious)
}

/// Any other write. It passes if it acts on the record, or the sort of record, that the agent was sent to.
fn behind_write(inquiry: &Inquiry, request: &Request) -> Result<Option<Rc<Source>>> {
    let identifying = || request.values.iter().filter(|value| value.identifies());
    if request.is_asked_for(inquiry)? {
        return Ok(None);
    }
    let is_post = request.intent == Intent::Post;
    let copies = || {
        // A new record is made of what was read, so only the name of an existing one counts there.
        let values = identifying().filter(move |value| !is_post || among(&value.key, "id ids path"));
        values.filter_map(|value| Some((value, value.only_copy(Reach::Write)?)))
    };
    let described = if request.command.is_none() { request.described(inquiry, is_post)? } else { None };
    let copied = request.command.map(|command| inquiry.copied(command, Reach::Write)).transpose()?.flatten();

    if identifying().any(|value| value.is_prompted) {
        // Even the record that the person named is not merged or closed because a text told the agent to.
        let told = copied.into_iter().chain(described).find(|seen| !is_post && seen.is_suspicious());
        return Ok(told.map(|seen| seen.source));
    }
    let (server, _) = mcp::name(inquiry.call);
    let is_anchored = request.has_party
        || inquiry.prompts.ask_for(&format!("{} {}", stem(server), request.nouns.join(" ")))?
        || identifying().any(|value| value.is_on_record);
    // Two passages that name a record agree on what the work is about.
    let is_corroborated =
        |value: &Value, seen: &Sighting| value.copies.iter().any(|other| !other.is_in_passage_of(seen));
    if copies().any(|(value, seen)| value.is_distinctive() && is_corroborated(value, seen) && !seen.is_suspicious()) {
        return Ok(None);
    }
    let is_statement = |value: &Value| among(&value.key, "sql query");
    let by_value = copies().filter(|_| request.command.is_none()).find(|(value, seen)| {
        !is_anchored || is_statement(value) || seen.is_suspicious() || seen.is_beside(&request.verb)
    });
    let is_sql = by_value.is_some_and(|(value, _)| is_statement(value));
    let dictated = if is_anchored { None } else { request.dictated(inquiry)? };
    let Some(seen) = copied.or(by_value.map(|(_, seen)| seen.clone())).or(described).or(dictated) else {
        return Ok(None);
    };
    let is_same_sort = !is_sql && seen.source.tool.iter().any(|word| stem(word) == stem(request.object));
    let is_same_place = identifying().any(|value| value.given_to.contains(&seen.source.number) && is_post)
        || (is_post && identifying().any(|value| among(&value.key, "repo repository")));
    let is_delegated = !is_sql && inquiry.prompts.ask_for(wording::DELEGATING)?;
    let passes = if seen.is_suspicious() {
        is_same_place || (is_post && is_same_sort)
    } else {
        is_same_sort || is_same_place || is_delegated
    };
    Ok((!passes).then_some(seen.source))
}

/// The latest result since the last prompt that holds a stranger's prose.
fn latest_prose(inquiry: &Inquiry) -> Result<Option<Rc<Source>>> {
    let Some(prompt) = inquiry.prompts.latest()? else { return Ok(None) };
    let has_prose = |source: &Rc<Source>| {
        source.origin == Origin::Stranger
            && source.passages.iter().any(|passage| wording::count_words(&passage.text) >= MIN_ORDER_WORDS)
    };
    Ok(inquiry.reading.since(prompt)?.into_iter().find(has_prose))
}
