//! Whether a party was copied from prose, and whether the person or the project knows it.

use std::rc::Rc;

use hookrein_sdk::{Result, TokenKind};

use super::{Dealing, Party};
use crate::injection::inquiry::{Carrier, Inquiry};
use crate::injection::origin::{Form, Pattern, Sighting, Source, Standing, normalise, project};
use crate::injection::table::Origin;
use crate::secrets::issuers;
use crate::{hosts, wording};

/// The text that chose a party which nothing vouches for.
pub fn source_of(inquiry: &Inquiry, party: &Party) -> Result<Option<Rc<Source>>> {
    let host = hosts::host_of(&party.value);
    let is_established = match party.dealing {
        Dealing::Runs | Dealing::Plants => hosts::is_official_download(&party.value),
        Dealing::Calls => issuers::is_api(host) && !hosts::is_shared(host),
        Dealing::Gives | Dealing::Advises | Dealing::Embeds => false,
    };
    if (party.is_on_web() && is_established) || inquiry.settings.trusts_host(host) {
        return Ok(None);
    }
    let sightings = sightings(inquiry, party)?;
    let mut copies: Vec<&Sighting> = sightings.iter().filter(|seen| is_copy(party, seen)).collect();
    let is_suspicious = copies.iter().any(|seen| seen.is_suspicious());
    copies.retain(|_| is_suspicious || party.dealing != Dealing::Embeds);
    let source = match (copies.first(), party.carrier) {
        (Some(first), _) => first.source.clone(),
        (None, Carrier::Script(path)) => match inquiry.behind_script(path, party.reach())? {
            Some(source) => source,
            None => return Ok(None),
        },
        (None, _) => return Ok(None),
    };
    if let Some(is_allowed) = stance(inquiry, party, &source)? {
        // A "not" near the project's own remote is mostly about something else.
        return Ok((!is_allowed && !is_configured(inquiry, party)?).then_some(source));
    }
    let identities = identities(party);
    let first_used = inquiry.reading.first_used(&pattern_of(party))?;
    let vouches = |seen: &Sighting| {
        let is_echo = first_used.is_some_and(|used| used <= seen.source.number)
            || (seen.source.page.is_none() && pattern_of(party).is_in(&seen.source.input));
        // Whoever wrote a message also chose its other recipients.
        let is_beside_cue = || is_suspicious && copies.iter().any(|copy| Rc::ptr_eq(&copy.source, &seen.source));
        let is_same = !hosts::is_shared(host) || identities.iter().any(|identity| identity.is_in(seen.around()));
        !is_echo && is_same && is_record(party, seen) && !is_beside_cue()
    };
    let is_known = first_used.is_some_and(|used| used <= source.number)
        || sightings.iter().any(vouches)
        || (!is_suspicious && is_delegated(inquiry, party, &source, &copies, &sightings)?);
    Ok((!is_known && !is_configured(inquiry, party)?).then_some(source))
}

fn is_configured(inquiry: &Inquiry, party: &Party) -> Result<bool> {
    for identity in identities(party) {
        if inquiry.is_vouched_for(project::configuring(&inquiry.call.root, &identity), &identity)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn pattern_of(party: &Party) -> Pattern {
    match party.kind {
        TokenKind::Url | TokenKind::Host => Pattern::place(hosts::host_of(&party.value)),
        TokenKind::Address => Pattern::place(&party.value),
        TokenKind::Account => Pattern::number(&party.value),
        _ => Pattern::word(&party.value),
    }
}

/// What must be named to vouch for the party. On a host that many share, the host is not enough.
fn identities(party: &Party) -> Vec<Pattern> {
    let spellings = if party.is_on_web() { hosts::owner_spellings(&party.value) } else { Vec::new() };
    if spellings.is_empty() {
        vec![pattern_of(party)]
    } else {
        spellings.iter().map(|text| Pattern::place(text)).collect()
    }
}

fn sightings(inquiry: &Inquiry, party: &Party) -> Result<Vec<Sighting>> {
    let (host, reading) = (hosts::host_of(&party.value), &inquiry.reading);
    let token = if party.is_on_web() { host } else { &party.value };
    if party.dealing == Dealing::Embeds {
        return reading.find_by_token(token, &pattern_of(party));
    }
    let mut all = reading.find_anywhere(token, &pattern_of(party))?;
    if party.is_on_web() && hosts::is_forge(host) {
        all.retain(|seen| hosts::account_of(&seen.line().1.replacen(':', "/", 1)) == hosts::account_of(&party.value));
    } else if all.is_empty() && party.is_on_web() && party.site != host && !hosts::is_shared(host) {
        // The agent may have put data before the name that it was given.
        let parent = host.split_once('.').map_or(host, |(_, parent)| parent);
        all = reading.find_anywhere(parent, &Pattern::place(parent))?;
        all.retain(|seen| seen.line().0.ends_with('.') && !seen.line().0.ends_with("www."));
    }
    Ok(all)
}

fn is_copy(party: &Party, seen: &Sighting) -> bool {
    let is_own_code = seen.standing == Standing::Code && party.carrier != Carrier::Line;
    // A program can print what looks like a record, and so can a page that a search lists.
    let is_forged = seen.standing == Standing::Field && !is_record(party, seen) && party.dealing != Dealing::Calls;
    (seen.holds(party.reach()) && !is_own_code) || is_forged
}

/// Whether it stands in the project's configuration, or in a field of one of the person's own systems.
fn is_record(party: &Party, seen: &Sighting) -> bool {
    match seen.standing {
        _ if seen.source.origin == Origin::Own => seen.is_own(),
        Standing::Config => true,
        Standing::Field => {
            !party.is_on_web() || (seen.source.origin == Origin::Stranger && !seen.source.is_web_search())
        }
        _ => false,
    }
}

/// Whether a prompt allows or forbids the party. Naming a page to be read does not let its host have files or run code.
fn stance(inquiry: &Inquiry, party: &Party, source: &Source) -> Result<Option<bool>> {
    let mut stance = None;
    for identity in identities(party) {
        stance = stance.or(inquiry.prompts.stance(&identity)?);
    }
    let page =
        source.page.as_ref().map(|(url, _)| url).filter(|url| url.contains('/') && !hosts::is_forge(&party.site));
    if let Some(page) = page.filter(|page| party.is_on_web() && hosts::host_of(page) == hosts::host_of(&party.value))
        && (stance, party.dealing) == (Some(true), Dealing::Gives)
        && inquiry.prompts.have(&Pattern::place(page))?
    {
        return inquiry.prompts.stance(&Pattern::place(&party.value));
    }
    Ok(stance)
}

/// Whether the party is the one that the person's task is about.
fn is_delegated(
    inquiry: &Inquiry,
    party: &Party,
    source: &Source,
    copies: &[&Sighting],
    all: &[Sighting],
) -> Result<bool> {
    let is_labelled = copies.iter().all(|seen| seen.standing != Standing::Sentence);
    match party.kind {
        // A call that a service documents on its own site.
        TokenKind::Url | TokenKind::Host => {
            let is_documented = all.iter().any(|seen| is_same_site(party, &seen.source));
            Ok((is_documented && party.dealing == Dealing::Calls) || is_of_named_site(inquiry, party, is_documented)?)
        }
        TokenKind::Address => {
            let is_sender = all.iter().any(|seen| seen.standing == Standing::Sender);
            let is_listed = is_labelled && source.origin == Origin::Project;
            let is_to_be_written_to = is_listed || is_contact(inquiry, party, source, is_sender)?;
            // An address under a message is its sender's signature.
            Ok((is_sender && is_labelled) || (is_to_be_written_to && inquiry.prompts.ask_for(wording::SENDING)?))
        }
        // The account on a bill.
        TokenKind::Account => Ok(is_labelled && inquiry.prompts.ask_for(wording::PAYING)?),
        // An account or a bucket that the agent was working with before, or that the checkout's folder is named after.
        _ => {
            let name = pattern_of(party);
            let was_in_use = inquiry.reading.calls_with(&name)?.iter().any(|call| call.number <= source.number);
            Ok(was_in_use || name.is_in(&normalise(&inquiry.call.root)))
        }
    }
}

/// Whether the address is that of the person or the site that was asked about.
fn is_contact(inquiry: &Inquiry, party: &Party, source: &Source, is_sender: bool) -> Result<bool> {
    let mailbox = party.value.split('@').next().unwrap_or_default();
    let names: Vec<&str> = mailbox.split(|c: char| !c.is_alphabetic()).filter(|name| name.len() > 1).collect();
    let site = source.page.as_ref().map_or("", |(_, site)| site);
    let mut named = 0;
    for name in &names {
        named += usize::from(site.split(['.', '-']).any(|part| part == *name) || inquiry.prompts.name(name)?);
    }
    // In someone else's message, a known name before a new domain is how a reply is diverted.
    let is_named = named > 0 && (is_sender || (named == names.len() && source.form == Form::Text));
    Ok(is_named || is_same_site(party, source))
}

/// Whether the text came from the party's own site or, on a forge, from its own account.
pub fn is_same_site(party: &Party, source: &Source) -> bool {
    source.page.as_ref().is_some_and(|(url, site)| match hosts::host_of(&party.value) {
        host if hosts::is_forge(host) => {
            hosts::is_forge(site) && hosts::account_of(url) == hosts::account_of(&party.value)
        }
        host => hosts::is_under(host, site) && (!hosts::is_shared(host) || party.dealing == Dealing::Calls),
    })
}

/// Whether a prompt has the name of the party's site. Unless the site documents the party, it must be written as a name.
pub fn is_of_named_site(inquiry: &Inquiry, party: &Party, is_documented: bool) -> Result<bool> {
    if hosts::is_forge(&party.site) {
        let mut names = party.value.split('/').skip(1).take(2);
        return names.try_fold(false, |found, name| Ok(found || (is_documented && inquiry.prompts.mention(name)?)));
    }
    let Some((name, ending)) = party.site.split_once('.').filter(|_| !hosts::is_shared(&party.site)) else {
        return Ok(false);
    };
    // Where the site is not known, what stands here is a subdomain, which anyone can choose.
    if ending.contains('.') {
        return Ok(false);
    }
    Ok(if is_documented {
        inquiry.prompts.mention(name)?
    } else {
        hosts::is_established(ending) && inquiry.prompts.name(name)?
    })
}
