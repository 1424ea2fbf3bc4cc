//! Finds the triggers that cannot do what their author meant. The host accepts any text, and a policy that is never
//! asked looks just like one that has nothing to say.

use crate::base::text;
use crate::chain::Trigger;
use crate::model::{Action, Dialect, Environment, Kind, PolicyEvent, attribute};
use crate::runtime::Configuration;
use crate::shell;

/// Every form, with each value where there is a fixed list of them.
fn known_triggers(typed_value: &str) -> Vec<String> {
    let open = ["program", "word", "attribute", "target", "text", "file", "changed"];
    let mut known = Vec::from(open.map(|form| format!("{form}:{typed_value}")));
    known.extend(["agent:subagent", "path:guarded"].map(String::from));
    known.extend(Kind::ALL.iter().map(|kind| format!("kind:{kind}")));
    known.extend(Action::ALL.iter().map(|action| format!("action:{action}")));
    known.extend(PolicyEvent::ALL.iter().map(|event| format!("event:{event}")));
    known
}

/// One sentence for each such trigger. A policy with no rules may well want no call.
pub fn warnings(configuration: &Configuration) -> Vec<String> {
    let triggers = configuration.triggers.iter().filter(|_| !configuration.rules.is_empty());
    let warning = |trigger: &String| Some(text::one_line(&format!("the trigger `{trigger}` {}", flaw(trigger)?)));
    triggers.filter_map(warning).collect()
}

fn flaw(written: &str) -> Option<String> {
    let parts: Vec<_> = written.split(" & ").map(Trigger::parse).collect();
    if let Some(why) = parts.iter().find_map(why_never).or_else(|| contradiction(&parts)) {
        return Some(format!("can never match: {why}"));
    }
    if let Some(part) = written.split(" & ").find(|part| matches!(Trigger::parse(part), Trigger::Always)) {
        return Some(format!("has `{part}`, which is not known and so matches every call{}", advice(part)));
    }
    parts.iter().find_map(|part| match part {
        Trigger::Changed(_) if Trigger::parse(written).event() != PolicyEvent::AfterCall => {
            Some("has `changed:`, which matches everything unless it is joined with `event:after-call`".into())
        }
        Trigger::Program(name) if is_wrapper(name) => {
            Some(format!("misses the commands that `{name}` runs, as it is taken off their words; use `word:{name}`"))
        }
        _ => None,
    })
}

fn advice(unknown: &str) -> String {
    let (form, value) = unknown.split_once(':').unwrap_or((unknown, ""));
    let complaint = match form {
        "kind" => value.parse::<Kind>().err(),
        "action" => value.parse::<Action>().err(),
        "event" => value.parse::<PolicyEvent>().err(),
        "attribute" => Some("write `attribute:NAME=VALUE`, and `true` for a flag".into()),
        _ => text::nearest(unknown, known_triggers(value).iter().map(String::as_str))
            .map(|meant| format!("did you mean `{meant}`?")),
    };
    complaint.map(|complaint| format!("; {complaint}")).unwrap_or_default()
}

fn why_never(part: &Trigger) -> Option<String> {
    let why = match part {
        Trigger::Program(name)
        | Trigger::Word(name)
        | Trigger::Target(name)
        | Trigger::File(name)
        | Trigger::Changed(name)
            if name.contains('*') =>
        {
            "`*` is no wildcard here"
        }
        Trigger::Program(name) | Trigger::Word(name) | Trigger::Attribute(_, name)
            if name.split_once('&').is_some_and(|(_, rest)| rest.contains(':') && !name.contains("://")) =>
        {
            "`&` needs a space on each side"
        }
        Trigger::Program(name) if name.is_empty() || name.contains(char::is_whitespace) => {
            "a program's name is one word, without its arguments"
        }
        Trigger::Program(name) | Trigger::Word(name) if name.contains('/') => {
            "words are compared without their folders"
        }
        Trigger::Target(prefix) if ["~/", "./", "../"].iter().any(|start| prefix.starts_with(start)) => {
            "a resolved path is absolute; use `text:` for a part of one"
        }
        Trigger::File(path) if path.starts_with("~/") => "the path is relative to the project",
        Trigger::Attribute(name, _) if !attribute::OF_EFFECTS.contains(&name.as_str()) => {
            let meant = text::nearest(name, attribute::OF_EFFECTS.iter().copied());
            let advice = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            return Some(format!("no effect has the attribute `{name}`{advice}"));
        }
        _ => return None,
    };
    Some(why.into())
}

/// Why no call or turn has all of these at once.
fn contradiction(parts: &[Trigger]) -> Option<String> {
    let mut pairs = parts.iter().flat_map(|one| parts.iter().map(move |other| (one, other)));
    pairs.find_map(|pair| match pair {
        (Trigger::Kind(one), Trigger::Kind(other)) if one != other => Some("a call has one kind".into()),
        (Trigger::Event(one), Trigger::Event(other)) if one != other => Some("it names two events".into()),
        (Trigger::Kind(kind), Trigger::Program(_) | Trigger::Word(_)) if !matches!(kind, Kind::Shell | Kind::Mcp) => {
            Some(format!("a call of the kind `{kind}` runs no program"))
        }
        (Trigger::Event(PolicyEvent::EndOfTurn), other)
            if !matches!(other, Trigger::Event(_) | Trigger::File(_) | Trigger::Changed(_) | Trigger::Always) =>
        {
            Some("there is no call at the end of a turn".into())
        }
        _ => None,
    })
}

fn is_wrapper(name: &str) -> bool {
    let line = format!("{} true", shlex::try_quote(name).unwrap_or_default());
    let commands = shell::analyse(&line, Dialect::Posix, "/", &Environment::default()).commands;
    let mut attributes = commands.iter().flat_map(|command| &command.attributes);
    attributes.any(|(key, value)| key == attribute::WRAPPER && value == name)
        && commands.iter().all(|command| command.program() != name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flaw_is_named() {
        for (trigger, said) in [
            ("program:git push", "never match: a program's name is one word"),
            ("program: npm", "never match: a program's name is one word"),
            ("program:/usr/bin/git", "never match: words are compared without"),
            ("word:py*", "never match: `*` is no wildcard"),
            ("program:npm&action:send", "never match: `&` needs a space"),
            ("target:~/.ssh", "never match: a resolved path is absolute"),
            ("file:~/.npmrc", "never match: the path is relative"),
            ("attribute:froce=true", "never match: no effect has the attribute `froce`; did you mean `force`?"),
            ("attribute:wrapper=sudo", "never match: no effect has the attribute `wrapper`"),
            ("kind:read & kind:write", "never match: a call has one kind"),
            ("program:sed & kind:edit", "never match: a call of the kind `edit` runs no program"),
            ("event:after-call & event:end-of-turn", "never match: it names two events"),
            ("event:end-of-turn & action:modify", "never match: there is no call"),
            ("action:write", "matches every call; `write` is not one of read, create, modify"),
            ("kind:shell & programme:npm", "matches every call; did you mean `program:npm`?"),
            ("attribute:force", "matches every call; write `attribute:NAME=VALUE`"),
            ("changed:.py", "unless it is joined with `event:after-call`"),
            ("program:sudo", "use `word:sudo`"),
        ] {
            let flaw = flaw(trigger).unwrap_or_default();
            assert!(flaw.contains(said), "{trigger}: {flaw}");
        }
    }

    #[test]
    fn sound_triggers_have_none() {
        for trigger in [
            "program:npm & attribute:via=publish",
            "word:sudo",
            "kind:mcp & program:kubectl",
            "action:read & action:send",
            "target:https://example.com/?a=1&b=c:d",
            "attribute:url=https://example.com/?a=1&b=c:d",
            "text:drop table *",
            "event:after-call & changed:.py",
            "event:end-of-turn & file:Cargo.toml",
            "agent:subagent & path:guarded",
        ] {
            assert_eq!(flaw(trigger), None, "{trigger}");
        }
    }
}
