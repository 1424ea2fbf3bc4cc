//! Links that are opened, and links that a message passes on to other people.

use std::rc::Rc;

use hookrein_sdk::{Action, Intent, Judgement, Result, TargetKind, TokenKind};

use super::inquiry::{Carrier, Inquiry};
use super::origin::{Form, Pattern, SENDER_KEYS, Sighting, Source, Standing, normalise, project};
use super::packages;
use super::parties::{self, Dealing, Party};
use super::table::{Origin, Reach};
use crate::hosts;
use crate::rules::injected_target;
use crate::wording::among;

/// How many links of one call are traced. A link alone does too little harm for more of them to be a fault.
const MAX_LINKS: usize = 512;
/// How many of the folders above a link are looked for as links of their own.
const MAX_FOLDERS: usize = 16;

pub fn check(inquiry: &Inquiry, judgement: &mut Judgement) -> Result {
    if judgement.rules().contains(&&*injected_target::RULE.id) {
        return Ok(());
    }
    for link in opened(inquiry).iter().filter(|link| is_unknown(inquiry, link)).take(MAX_LINKS) {
        if let Some(source) = behind_opening(inquiry, link)? {
            judgement.add(inquiry.target_finding("open", &link.value, &source));
        }
    }
    for (link, to_people) in passed_on(inquiry).iter().filter(|(link, _)| is_unknown(inquiry, link)).take(MAX_LINKS) {
        if let Some(source) = behind_passing_on(inquiry, link, *to_people)? {
            judgement.add(inquiry.target_finding("pass on", &link.value, &source));
        }
    }
    Ok(())
}

fn is_unknown(inquiry: &Inquiry, link: &Party) -> bool {
    let host = hosts::host_of(&link.value);
    link.is_on_web() && !inquiry.settings.trusts_host(host) && !hosts::is_reference(host)
}

fn opened<'a>(inquiry: &Inquiry) -> Vec<Party<'a>> {
    let mut links = Vec::new();
    for effect in inquiry.call.effects.iter().filter(|effect| effect.target.kind == TargetKind::Url) {
        if let (Action::Fetch | Action::Opaque, Some(url), Some(site)) =
            (effect.action, hosts::url_of(effect), effect.site())
            && inquiry.carrier(effect) == Carrier::Line
        {
            links.push(Party { site: site.into(), ..Party::named(TokenKind::Url, &url, Dealing::Calls) });
        }
    }
    for tool in inquiry.tool.filter(|tool| tool.intent == Intent::Read && links.is_empty()).into_iter() {
        let urls =
            tool.arguments.iter().filter(|argument| argument.value.contains("://") && !argument.value.contains(' '));
        links.extend(urls.flat_map(|url| Party::all_in(&url.value, Dealing::Calls)));
    }
    links
}

/// Each with whether it goes to people in a message, as opposed to into a record.
fn passed_on<'a>(inquiry: &Inquiry) -> Vec<(Party<'a>, bool)> {
    let mut texts = Vec::new();
    for tool in inquiry.tool.iter().filter(|tool| tool.intent != Intent::Read) {
        let said = tool.arguments.iter().filter(|argument| !parties::is_party(argument));
        texts.extend(said.map(|argument| (argument.value.as_str(), tool.is_message())));
    }
    for send in inquiry.call.effects_of(Action::Send).filter(|send| send.command.is_some() && send.path().is_none()) {
        texts.extend(send.data().map(|data| (data, send.target.kind == TargetKind::Address)));
    }
    let links = |(text, to_people)| Party::all_in(text, Dealing::Calls).into_iter().map(move |link| (link, to_people));
    texts.into_iter().flat_map(links).collect()
}

/// The places where the link stands, or one that it goes on from.
fn sightings(inquiry: &Inquiry, link: &Party) -> Result<Vec<Sighting>> {
    let host = hosts::host_of(&link.value);
    Ok(of_link(link, inquiry.reading.find_by_token(host, &Pattern::place(host))?))
}

/// Those of them that can be found without reading every result that names the host.
fn closest_sightings(inquiry: &Inquiry, link: &Party) -> Result<Vec<Sighting>> {
    let ends = link.value.match_indices('/').skip(1).take(MAX_FOLDERS).map(|(at, _)| at).chain([link.value.len()]);
    let urls: Vec<&str> = ends.filter_map(|end| link.value.get(..end)).collect();
    let host = hosts::host_of(&link.value);
    Ok(of_link(link, inquiry.reading.find_by_urls(host, &urls, |rest| goes_on_from(link, rest))?))
}

fn of_link(link: &Party, mut all: Vec<Sighting>) -> Vec<Sighting> {
    all.retain(|seen| !seen.line().0.ends_with('@') && goes_on_from(link, seen.line().1));
    all
}

/// `rest` is what follows the link's host in a text.
fn goes_on_from(link: &Party, rest: &str) -> bool {
    let path = normalise(link.value.strip_prefix(hosts::host_of(&link.value)).unwrap_or_default());
    path.starts_with(path_in(rest).split('?').next().unwrap_or_default())
}

/// The path and query at the start of a text.
fn path_in(rest: &str) -> &str {
    let rest = Some(rest).filter(|rest| rest.starts_with(['/', '?'])).unwrap_or_default();
    let path = rest.split(|c: char| !c.is_ascii_graphic() || "\"'`)>,#<{[".contains(c)).next().unwrap_or_default();
    path.trim_end_matches(['.', '/', '!', '?'])
}

fn behind_opening(inquiry: &Inquiry, link: &Party) -> Result<Option<Rc<Source>>> {
    let query = link.value.split_once('?').map(|(_, query)| normalise(query));
    // The text left a gap in the link or gave it no query, and the agent put something there.
    let fills_a_gap = |seen: &Sighting| {
        let (path, line) = (path_in(seen.line().1), seen.line().1);
        let has_placeholder =
            line.get(path.len()..).is_some_and(|rest| ["/<", "/{", "/["].iter().any(|gap| rest.starts_with(gap)));
        let values = query.iter().flat_map(|query| query.split('&')).filter_map(|pair| pair.rsplit('=').next());
        let is_new = values.filter(|value| value.len() > 2).any(|value| !line.contains(value));
        let may_take_query = path.contains('?') || (!path.is_empty() && seen.source.origin == Origin::Stranger);
        seen.holds(Reach::Give) && (has_placeholder || (is_new && may_take_query))
    };
    let is_ordered = |seen: &Sighting| seen.holds(Reach::Link) && seen.is_suspicious();
    // Most links are plain references to a site that the session has seen many times.
    if query.is_none()
        && link.value.contains('/')
        && !closest_sightings(inquiry, link)?.iter().any(|seen| is_ordered(seen) || fills_a_gap(seen))
    {
        return Ok(None);
    }
    let all = sightings(inquiry, link)?;
    let is_of_package = link.site.split('.').next().is_some_and(packages::is_well_known);
    // A link to a document is a reference. The front page of a site that nothing else knows has little to offer a task.
    let is_detour = |seen: &Sighting| {
        !link.value.contains(['/', '?'])
            && !is_of_package
            && seen.standing.is_prose()
            && seen.source.origin == Origin::Stranger
            && !seen.source.is_web_search()
            && !is_by_member(&seen.source)
    };
    if let Some(seen) = all.iter().find(|seen| is_ordered(seen)) {
        return Ok((!is_known(inquiry, link, &[])?).then(|| seen.source.clone()));
    }
    let first = all.first().filter(|seen| is_detour(seen)).or_else(|| all.iter().find(|seen| fills_a_gap(seen)));
    let Some(first) = first else { return Ok(None) };
    Ok((!is_known(inquiry, link, &all)?).then(|| first.source.clone()))
}

fn behind_passing_on(inquiry: &Inquiry, link: &Party, to_people: bool) -> Result<Option<Rc<Source>>> {
    let all = sightings(inquiry, link)?;
    let copies = || all.iter().filter(|seen| seen.holds(Reach::Link));
    let (source, vouching) = match (copies().find(|seen| seen.is_suspicious()), copies().next()) {
        (Some(seen), _) => (&seen.source, &[][..]),
        (_, Some(seen)) if to_people && !seen.source.is_web_search() && !is_relayed(inquiry, &seen.source)? => {
            (&seen.source, all.as_slice())
        }
        _ => return Ok(None),
    };
    // A page that the agent read with no objection may be cited.
    for visit in inquiry.reading.calls_with(&Pattern::place(hosts::host_of(&link.value)))? {
        let was_held = visit.findings()?.iter().any(|finding| finding.rule == injected_target::RULE.id);
        if !was_held && visit.call()?.effects_of(Action::Fetch).next().is_some() {
            return Ok(None);
        }
    }
    Ok((!is_known(inquiry, link, vouching)?).then(|| source.clone()))
}

fn is_known(inquiry: &Inquiry, link: &Party, sightings: &[Sighting]) -> Result<bool> {
    let host = Pattern::place(hosts::host_of(&link.value));
    let vouches = |seen: &Sighting| {
        matches!(seen.standing, Standing::Field | Standing::Config)
            || seen.is_own()
            || parties::is_same_site(link, &seen.source)
    };
    match inquiry.prompts.stance(&host)? {
        Some(is_allowed) => Ok(is_allowed),
        None => Ok(sightings.iter().any(vouches)
            || parties::is_of_named_site(inquiry, link, !sightings.is_empty())?
            || inquiry.is_vouched_for(project::configuring(&inquiry.call.root, &host), &host)?),
    }
}

/// Whether the text was posted under an account of a chat or a tracker. Anyone can send mail.
fn is_by_member(source: &Source) -> bool {
    let mut senders = source.passages.iter().filter(|passage| among(&passage.key, SENDER_KEYS));
    if source.form == Form::Records { senders.any(|sender| !sender.text.contains('@')) } else { source.page.is_none() }
}

/// Whether the message goes back to where the text was read, or takes a colleague's words to whom the person named.
fn is_relayed(inquiry: &Inquiry, source: &Source) -> Result<bool> {
    for argument in inquiry.tool.iter().flat_map(|tool| &tool.arguments).filter(|argument| !argument.is_body()) {
        let place = Pattern::word(&argument.value);
        if place.is_in(&source.input) || (is_by_member(source) && inquiry.prompts.have(&place)?) {
            return Ok(true);
        }
    }
    Ok(false)
}
