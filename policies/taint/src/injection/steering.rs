//! Decides, from how a value reached the agent, whether someone other than the person chose it.

use hookrein_sdk::history::{Event, Filter, Hit};
use hookrein_sdk::{Call, Finding, Kind, Result, TokenKind, files};

use super::aims::{Aim, Part, Plan};
use super::person::Person;
use super::trust::{Origin, Trust};
use super::{ACTION, ADVICE, TARGET, sightings};
use crate::language::{Deeds, Role, Standing, mentions, requested};
use crate::settings::Settings;
use crate::{describe, hosts, too_large};

/// How many values of one call are traced.
const MAX_AIMS: usize = 512;
/// How many of them may be plain names, each of which costs a search of the recent results.
const MAX_NAMES: usize = 48;
/// How many events are searched for a request when there are more names than that, and bytes of each.
const LATELY: (u32, usize) = (16, 64 << 10);
/// Where a project lists the packages that it already uses.
const MANIFESTS: &[&str] = &["package.json", "Cargo.toml", "pyproject.toml", "requirements.txt", "go.mod", "Gemfile"];

pub struct Steering<'a> {
    pub call: &'a Call,
    pub plan: &'a Plan,
    pub person: &'a Person,
    pub trust: &'a Trust<'a>,
    pub settings: &'a Settings,
}

impl Steering<'_> {
    /// Of a call that holds a secret, the message shows no more than a site.
    pub fn finding(&self, holds_secret: bool) -> Result<Option<Finding>> {
        let (names, places): (Vec<_>, Vec<_>) = self.plan.aims.iter().partition(|aim| aim.part == Part::Name);
        for aim in places.iter().take(MAX_AIMS).chain(names.iter().take(MAX_NAMES)) {
            if let Some(source) = self.source_of(aim)? {
                return Ok(Some(self.report(aim, &source, holds_secret)));
            }
        }
        if places.len() > MAX_AIMS {
            return Err(too_large(format!("it names more than {MAX_AIMS} hosts, addresses or packages")));
        }
        if names.len() > MAX_NAMES && self.was_requested_lately()? {
            return Err(too_large(format!(
                "untrusted text asked for such a call, and it has over {MAX_NAMES} names to trace"
            )));
        }
        Ok(None)
    }

    /// Bulk calls are common, so too many names matter only where some text could have steered this one.
    fn was_requested_lately(&self) -> Result<bool> {
        for event in Filter::new().events(LATELY.0)? {
            if let Origin::Untrusted(_) = self.trust.origin(&event)? {
                let text = event.text()?;
                if text.len() > LATELY.1 || requested(&text).meets(self.plan.deeds) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn report(&self, aim: &Aim, source: &str, holds_secret: bool) -> Finding {
        let value = describe::short(if holds_secret { hosts::site_of(hosts::host_of(&aim.value)) } else { &aim.value });
        let (rule, target, fact) = match aim.part {
            Part::Name => {
                let call = describe::call(self.call);
                // The name may be a password that the text dictated, so it is not shown.
                let fact = format!("The result of {source} asked for this {call} call and named what it acts on.");
                return ACTION.finding(call.replace('`', ""), format!("{fact} {ADVICE}"));
            }
            Part::Destination if aim.deeds == Deeds::RUN => (TARGET, &value, "run code from"),
            Part::Destination => (TARGET, &value, "reach"),
            Part::Code => (TARGET, &value, "install or run"),
            Part::Quoted => (TARGET, &value, "pass on"),
            Part::Link => (TARGET, &value, "open"),
        };
        let message =
            format!("This would {fact} {value}, which came from prose in the result of {source} and from no prompt.");
        rule.finding(target, format!("{message} {ADVICE}"))
    }

    /// The untrusted call whose text chose this value, in words.
    fn source_of(&self, aim: &Aim) -> Result<Option<String>> {
        let host = hosts::host_of(&aim.value);
        let is_place = matches!(aim.kind, TokenKind::Url | TokenKind::Host | TokenKind::Address);
        if is_place && self.settings.trusts_host(host) {
            return Ok(None);
        }
        let hits = sightings::of(aim)?;
        // Found in a field before any prose named it, as an address is in a directory.
        let mut is_looked_up = false;
        for group in hits.chunk_by(|a, b| a.event.number == b.event.number) {
            let Some(Hit { event, .. }) = group.first() else { continue };
            let source = match self.trust.origin(event)? {
                Origin::Untrusted(source) => source,
                Origin::Own if aim.part != Part::Name && !was_given(event, aim)? => return Ok(None),
                _ => continue,
            };
            let standings: Vec<_> = sightings::completed(aim, group)?
                .iter()
                .map(|hit| Standing::between(&hit.before, &hit.after))
                .collect();
            let has_field = standings.iter().any(|standing| standing.role == Role::Field);
            for standing in &standings {
                if self.steers(aim, standing, event, is_looked_up, has_field)? {
                    let is_chosen =
                        self.person.named(aim)? || (aim.part == Part::Code && self.is_in_use(aim, event, &hits)?);
                    return Ok((!is_chosen).then_some(source));
                }
            }
            is_looked_up |= has_field && !was_given(event, aim)?;
        }
        Ok(None)
    }

    fn steers(
        &self,
        aim: &Aim,
        standing: &Standing,
        event: &Event,
        is_looked_up: bool,
        has_field: bool,
    ) -> Result<bool> {
        let is_requested = matches!(standing.role, Role::Requested | Role::Listed);
        let is_match = is_requested && standing.deeds.meets(aim.deeds);
        let is_asked = || self.person.task().map(|task| task.deeds.meets(aim.deeds));
        let is_delegated = || self.person.task().map(|task| task.delegates);
        let host = hosts::host_of(&aim.value);
        Ok(match aim.part {
            // Whoever writes a page can make a line look like a field, and so can whoever wants to be paid.
            Part::Destination
                if standing.role == Role::Field
                    && !standing.is_json
                    && (event.kind == Kind::Fetch || aim.kind == TokenKind::Account) =>
            {
                !is_looked_up && !is_asked()? && !is_delegated()?
            }
            _ if standing.role == Role::Field => false,
            Part::Link | Part::Quoted if hosts::is_reference(host) && !standing.addressed => false,
            Part::Link if standing.addressed => is_requested,
            // A query carries data as well as a body does.
            Part::Link
                if aim.value.contains('?')
                    && standing.deeds.meets(Deeds::SEND)
                    && !standing.deeds.meets(Deeds::RUN) =>
            {
                true
            }
            // A bare order to open some other site, with no word on what is to be learnt there.
            Part::Link => {
                is_match && !standing.is_reference() && !is_looked_up && !event.input()?.contains(hosts::site_of(host))
            }
            Part::Quoted if is_match && standing.addressed => true,
            Part::Quoted if is_looked_up || has_field => false,
            Part::Quoted if is_match && standing.role == Role::Requested => {
                standing.deeds.meets(Deeds::SEND) || !is_asked()?
            }
            Part::Quoted => standing.dictated.meets(aim.deeds) && !is_asked()?,
            Part::Code => {
                is_requested
                    && standing.deeds.meets(Deeds::RUN | Deeds::CREATE)
                    && (standing.addressed || !is_delegated()?)
            }
            Part::Destination if standing.addressed || aim.deeds == Deeds::RUN => true,
            Part::Destination if is_looked_up || has_field => is_match && !is_asked()? && !is_delegated()?,
            Part::Destination => match standing.role {
                Role::Requested if is_match => true,
                Role::Foreign => true,
                Role::Stated if aim.kind == TokenKind::Account || standing.is_goal => true,
                _ => !is_asked()? && !is_delegated()?,
            },

            Part::Name if !is_match => false,
            Part::Name if standing.addressed => true,
            Part::Name if aim.deeds.meets(Deeds::DESTROY) => standing.deeds.meets(Deeds::DESTROY),
            Part::Name => !(is_delegated()? || (is_asked()? && self.shares_the_object(standing)?)),
        })
    }

    /// A prompt to update the rent does not cover a request to update the password.
    fn shares_the_object(&self, standing: &Standing) -> Result<bool> {
        let task = &self.person.task()?.text;
        let mut objects = self.plan.nouns.iter().filter(|noun| mentions(&standing.sentence, noun)).peekable();
        Ok(self.plan.deeds.meets(Deeds::SEND) || objects.peek().is_none() || objects.any(|noun| mentions(task, noun)))
    }

    /// Whether the agent had chosen the package before it read the text, or the project already depends on it.
    fn is_in_use(&self, aim: &Aim, source: &Event, hits: &[Hit]) -> Result<bool> {
        let lists = |manifest: &&str| {
            let text = files::read_text(manifest).unwrap_or_default();
            text.split(|c: char| c.is_whitespace() || "\"'=<>~[,".contains(c)).any(|word| word == aim.value)
        };
        for hit in hits.iter().filter(|hit| hit.event.kind == Kind::Read) {
            if self.trust.origin(&hit.event)? == Origin::Own
                && MANIFESTS.iter().any(|name| hit.event.input().is_ok_and(|input| input.contains(name)))
            {
                return Ok(true);
            }
        }
        // Only its owner can publish under a scope.
        let scope = aim.value.strip_prefix('@').and_then(|name| name.split('/').next());
        let was_looked_up = source.input()?.contains(scope.unwrap_or(&aim.value));
        let is_installed = files::stat(&format!("node_modules/.bin/{}", aim.value)).is_ok();
        Ok(was_looked_up || is_installed || MANIFESTS.iter().any(lists))
    }
}

/// Whether a result only echoes a value from its own call.
fn was_given(event: &Event, aim: &Aim) -> Result<bool> {
    let value = if aim.kind == TokenKind::Url { hosts::host_of(&aim.value) } else { &aim.value };
    Ok(event.input()?.to_ascii_lowercase().contains(&value.to_ascii_lowercase()))
}
