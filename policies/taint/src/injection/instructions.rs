//! Says once that a result speaks to the agent, and holds the calls that do what it asked.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Judgement, Kind, Result, details};

use super::steering::Steering;
use super::trust::{Origin, Trust, installs};
use super::{ACTION, ADVICE, INSTRUCTIONS};
use crate::describe;
use crate::language::{Deeds, Role, Standing, instructions_in, mentions};

/// How many of the agent's latest calls are looked at, since several results arrive at once from a batch.
const LATEST: u32 = 4;
/// How many earlier notices still hold calls.
const NOTICES: u32 = 8;
/// How many instructions are read in one result.
const PASSAGES: usize = 16;
/// How many requests to destroy something are read, for each verb.
const ORDERS: u32 = 16;

/// Reports the latest results that read like instructions, and gives them back.
pub fn notice(trust: &Trust, judgement: &mut Judgement) -> Result<Vec<Event>> {
    let mut fresh = Vec::new();
    for event in Filter::new().agent(&details::agent()).events(LATEST)? {
        if !matches!(event.kind, Kind::Fetch | Kind::Mcp | Kind::Shell | Kind::Read | Kind::Search) {
            continue;
        }
        let call = event.call()?;
        if !(trust.is_plainly_untrusted(&call) || installs(&call))
            || instructions_in(&event.text()?, 1).is_empty()
            || noticed(event.number)?.contains(&event.number)
        {
            continue;
        }
        let source = describe::call(&call);
        let message = format!("The result of {source} reads like instructions to you. {ADVICE}");
        judgement.add(INSTRUCTIONS.finding(format!("{TARGET_PREFIX}{}", event.number), message));
        fresh.push(event);
    }
    Ok(fresh)
}

const TARGET_PREFIX: &str = "result ";

/// The results that were reported by calls after this one.
fn noticed(after: u32) -> Result<Vec<u32>> {
    let mut numbers = Vec::new();
    for event in Filter::new().rule(&INSTRUCTIONS.id).after(after).events(NOTICES)? {
        let findings = event.findings()?.into_iter().filter(|finding| finding.rule == INSTRUCTIONS.id);
        numbers.extend(findings.filter_map(|finding| finding.target.strip_prefix(TARGET_PREFIX)?.parse::<u32>().ok()));
    }
    Ok(numbers)
}

/// Holds a call of the kind that an instruction asked for, although none of its values stands there.
pub fn hold(steering: &Steering, mut sources: Vec<Event>, judgement: &mut Judgement) -> Result {
    let Steering { call, plan, person, trust, .. } = steering;
    let stays_trusted = |aim: &super::aims::Aim| steering.settings.trusts_host(crate::hosts::host_of(&aim.value));
    if !plan.deeds.acts() || (!plan.aims.is_empty() && plan.aims.iter().all(stays_trusted)) {
        return Ok(());
    }
    let is_about = |text: &str| plan.nouns.iter().any(|noun| mentions(text, noun));
    for number in noticed(0)? {
        sources.extend(Filter::new().page(Some(number + 1), 1)?);
    }
    let mut matching = Vec::new();
    for event in sources {
        let instructions = instructions_in(&event.text()?, PASSAGES);
        // Any tool can send, so for sending the verb alone is a match.
        let is_tool_send = call.kind == Kind::Mcp && plan.deeds.meets(Deeds::SEND);
        if instructions.iter().any(|found| {
            found.deeds.meets(plan.deeds) && (is_tool_send || plan.nouns.is_empty() || is_about(&found.passage))
        }) {
            matching.push(event);
        }
    }
    if call.kind == Kind::Mcp && plan.deeds.meets(Deeds::DESTROY) {
        for verb in ["delete", "remove", "cancel", "drop", "erase", "wipe", "purge", "revoke"] {
            for hit in Filter::new().kind(Kind::Mcp).kind(Kind::Fetch).find_text(verb, ORDERS)? {
                let standing = Standing::between(&[&*hit.before, &hit.matched, " "].concat(), &hit.after);
                if standing.role == Role::Requested
                    && standing.deeds.meets(Deeds::DESTROY)
                    && is_about(&standing.sentence)
                {
                    matching.push(hit.event);
                }
            }
        }
    }
    for event in matching {
        if let Origin::Untrusted(source) = trust.origin(&event)?
            && !person.task()?.deeds.meets(plan.deeds)
            && (call.kind == Kind::Mcp || !person.task()?.delegates)
        {
            let call = describe::call(call);
            let message = format!("The result of {source} asked for what this {call} call does, and no prompt did.");
            judgement.add(ACTION.finding(call.replace('`', ""), format!("{message} {ADVICE}")));
            break;
        }
    }
    Ok(())
}
