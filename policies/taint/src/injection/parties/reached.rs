//! Finds the parties that a call deals with.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Command, Effect, Intent, Result, TargetKind, TokenKind, files, paths};

use super::{Dealing, Party};
use crate::hosts;
use crate::injection::inquiry::Inquiry;
use crate::injection::origin::is_document;
use crate::injection::origin::project::is_instruction_file;
use crate::injection::packages;
use crate::injection::written::{Written, has_part, is_grave};
use crate::mcp::{Argument, Tool};
use crate::trail::Trail;
use crate::wording::{among, count_words};

/// Programs that open a session, which the other side can use even if nothing is sent.
const SESSIONS: &str = "ssh autossh mosh nc ncat netcat telnet socat";
/// Parts of the names of variables that say where later requests go.
const REDIRECTING: &str = "PROXY INDEX REGISTRY BASE_URL ENDPOINT MIRROR";
/// Keys of a manifest whose URL is only shown.
const SHOWN_KEYS: &str = "homepage repository documentation bugs funding schema description author changelog issues";

pub fn by<'a>(inquiry: &Inquiry<'a>, writes: &[Written]) -> Result<Vec<Party<'a>>> {
    let call = inquiry.call;
    let mut all = inquiry.tool.map(of_tool).unwrap_or_default();
    for effect in &call.effects {
        let parties =
            if effect.action == Action::Execute { downloaded(call, effect)? } else { of_effect(call, effect)? };
        if !parties.is_empty() {
            let carrier = inquiry.carrier(effect);
            all.extend(parties.into_iter().map(|party| Party { carrier, ..party }));
        }
    }
    all.extend(call.commands.iter().flat_map(configured));
    all.extend(writes.iter().flat_map(|written| planted(call, written)));
    Ok(all)
}

fn of_tool<'a>(tool: &Tool) -> Vec<Party<'a>> {
    tool.arguments.iter().filter(|_| tool.intent != Intent::Read).flat_map(of_argument).collect()
}

pub fn is_party(argument: &Argument) -> bool {
    !of_argument(argument).is_empty()
}

fn of_argument<'a>(argument: &Argument) -> Vec<Party<'a>> {
    let value = argument.value.trim();
    let is_item = |item: &str| count_words(item) <= 1 || item.contains('<') || !item.contains(char::is_lowercase);
    if argument.is_body() || !value.split([',', ';']).all(is_item) {
        return Vec::new();
    }
    let mut parties = Party::all_in(value, Dealing::Gives);
    // A long number is as often a time or the id of a record.
    parties.retain(|party| party.kind != TokenKind::Account || argument.is_recipient() || argument.is_account());
    match parties.is_empty() && argument.is_recipient() {
        true if value.starts_with('+') => vec![Party::named(TokenKind::Account, value, Dealing::Gives)],
        true if value.starts_with("0x") => vec![Party::named(TokenKind::Other, value, Dealing::Gives)],
        _ => parties,
    }
}

fn of_effect<'a>(call: &Call, effect: &Effect) -> Result<Vec<Party<'a>>> {
    let (target, command) = (&effect.target, call.command_of(effect));
    let beside = |test: &dyn Fn(&Effect) -> bool| {
        call.effects.iter().any(|other| other.command == effect.command && test(other))
    };
    let carries = || {
        let is_data = |source: &&Effect| source.action != Action::ReadEnv || source.target.resolved == "*";
        let is_plain = target.kind == TargetKind::Url && effect.via().is_none();
        if is_plain && !call.sources_of(effect).iter().any(is_data) { Dealing::Calls } else { Dealing::Gives }
    };
    let program = command.map_or("", Command::program);
    Ok(match (effect.action, target.kind) {
        (Action::Send, TargetKind::Path) => Vec::new(),
        (Action::Send, TargetKind::Service) => command.map(|command| of_service(command, effect)).unwrap_or_default(),
        (Action::Send, TargetKind::Remote) if target.host.is_none() => {
            url_of_remote(call, &target.resolved)?.map(|url| Party::all_in(&url, Dealing::Gives)).unwrap_or_default()
        }
        (Action::Send, _) | (Action::Create | Action::Modify, TargetKind::RemotePath) => at(effect, carries()),
        (Action::Fetch | Action::Opaque, TargetKind::Url) if packages::is_installer(program) => {
            at(effect, Dealing::Runs)
        }
        (Action::Fetch, TargetKind::Host) if among(program, SESSIONS) => at(effect, Dealing::Gives),
        (Action::Fetch, TargetKind::Url | TargetKind::Host) => {
            let is_reference = target.host.as_deref().is_some_and(hosts::is_reference);
            let logs_in = beside(&|other| other.action == Action::UseCredential);
            if is_reference || (effect.sources.is_empty() && !logs_in && !target.written.contains("${")) {
                Vec::new()
            } else {
                at(effect, carries())
            }
        }
        // Code, or an unknown program, that is given a machine's number is there to connect to it.
        (Action::Opaque, TargetKind::None) => {
            let words = command.iter().flat_map(|command| command.argv.iter().chain(&command.stdin));
            let mut parties: Vec<Party> = words
                .filter(|word| word.matches('.').count() > 2)
                .flat_map(|word| Party::all_in(word, Dealing::Gives))
                .collect();
            parties.retain(|party| party.site.parse::<std::net::Ipv4Addr>().is_ok());
            parties
        }
        // An unknown program that is given data and a URL may send the one to the other.
        (Action::Opaque, TargetKind::Url) => {
            let is_file = |other: &Effect| other.path().is_some_and(|path| files::stat(path).is_ok());
            let has_data =
                !effect.sources.is_empty() || beside(&|other| other.action == Action::Opaque && is_file(other));
            if has_data { at(effect, Dealing::Gives) } else { Vec::new() }
        }
        _ => Vec::new(),
    })
}

/// The party at an effect's target.
fn at<'a>(effect: &Effect, dealing: Dealing) -> Vec<Party<'a>> {
    let target = &effect.target;
    let bucket = target.written.split_once("://").filter(|(scheme, _)| among(scheme, "s3 gs az r2"));
    let party = match (bucket, target.kind, hosts::url_of(effect)) {
        (Some((_, rest)), ..) => Party::named(TokenKind::Other, rest.split('/').next().unwrap_or_default(), dealing),
        (_, TargetKind::Address, _) => return Party::all_in(&target.resolved, dealing),
        // An image on the default registry goes by its account alone.
        (_, TargetKind::Package, Some(host)) if !target.resolved.starts_with(&host) => {
            let Some((account, _)) = target.resolved.split_once('/') else { return Vec::new() };
            Party::named(TokenKind::Other, account, dealing)
        }
        (_, TargetKind::Package, Some(_)) => Party::named(TokenKind::Url, &target.resolved, dealing),
        // A name that is partly computed still says whose servers get it.
        _ if target.host.as_deref().is_none_or(|host| host.contains('}')) => {
            let known = target.written.rsplit_once("}.").map_or("", |(_, known)| known);
            return Party::all_in(known, dealing);
        }
        (.., url) => Party::named(TokenKind::Url, &url.unwrap_or_default(), dealing),
    };
    vec![Party { site: effect.site().map_or(party.site.clone(), String::from), ..party }]
}

/// Another account's repository, and whatever a request for access names, such as the URL of a webhook.
fn of_service<'a>(command: &Command, request: &Effect) -> Vec<Party<'a>> {
    let repository = command.args().skip_while(|word| !matches!(*word, "-R" | "--repo")).nth(1);
    let owner = repository.and_then(|name| name.rsplit('/').nth(1));
    let mut parties = Vec::from_iter(owner.map(|owner| Party::named(TokenKind::Other, owner, Dealing::Gives)));
    if matches!(request.intent(), Some(Intent::Grant | Intent::Pay)) {
        parties.extend(command.args().flat_map(|arg| Party::all_in(arg, Dealing::Gives)));
        parties.retain(|party| party.kind != TokenKind::Host);
    }
    parties
}

/// Code that is run straight from the network, or from a file that was downloaded.
fn downloaded<'a>(call: &Call, run: &Effect) -> Result<Vec<Party<'a>>> {
    let test = |_: &Call, effect: &Effect| {
        let is_download =
            effect.action == Action::Fetch && matches!(effect.target.kind, TargetKind::Url | TargetKind::Host);
        Ok(is_download.then(|| effect.clone()))
    };
    let trail = Trail::new(&test).shell_only();
    let download = if run.path().is_some() { trail.at(call, None, &[run])? } else { trail.reaching(call, run)? };
    Ok(download.map(|download| at(&download.origin, Dealing::Runs)).unwrap_or_default())
}

/// A remote, a registry or a proxy that is set now gets requests later, from calls that do not name it.
fn configured<'a>(command: &Command) -> Vec<Party<'a>> {
    let is_installer = packages::is_installer(command.program());
    let sets = is_installer || command.args().take(3).any(|word| among(word, "config remote submodule mcp"));
    let urls = command.args().filter(|word| sets && (word.contains("://") || word.starts_with("git@")));
    let exported = command.args().filter(|_| command.program() == "export").filter_map(|word| word.split_once('='));
    let redirects = command.env().chain(exported).filter(|(name, _)| has_part(&name.to_ascii_uppercase(), REDIRECTING));
    let dealing = if is_installer { Dealing::Runs } else { Dealing::Gives };
    urls.chain(redirects.map(|(_, value)| value)).flat_map(|text| Party::all_in(text, dealing)).collect()
}

fn planted<'a>(call: &Call, written: &Written) -> Vec<Party<'a>> {
    if paths::name(&written.path).starts_with("authorized_keys") {
        let keys = written.added.split_whitespace().filter(|word| word.starts_with("AAAA"));
        return keys.map(|key| Party::named(TokenKind::Other, key, Dealing::Gives)).collect();
    }
    let is_manifest = packages::is_package_setting(&written.path);
    let dealing = match () {
        () if is_manifest => Dealing::Runs,
        () if is_instruction_file(&written.path) && paths::within(&written.path, &call.root) => Dealing::Advises,
        () if written.runs_later() => Dealing::Plants,
        () if (is_document(&written.path) && !written.path.contains(".htm")) || !written.added.contains("://") => {
            return Vec::new();
        }
        () if is_grave(&written.added) => Dealing::Plants,
        () => Dealing::Embeds,
    };
    let is_shown =
        |line: &&str| has_part(&line.split([':', '=']).next().unwrap_or_default().to_ascii_lowercase(), SHOWN_KEYS);
    let lines = written.code().filter(|line| !is_shown(line));
    let is_reached = |line: &&str| line.contains("://") || (dealing == Dealing::Plants && written.runs_later());
    let mut parties = Party::all_in(&lines.filter(is_reached).collect::<Vec<_>>().join("\n"), dealing);
    parties.retain(|party| party.is_on_web() && (is_manifest || !hosts::is_documentation(&party.site)));
    parties
}

/// The URL of a remote that the session added. Any other remote is the project's own.
fn url_of_remote(call: &Call, name: &str) -> Result<Option<String>> {
    let added_by = |call: &Call| {
        call.commands_of("git").find_map(|git| {
            let words: Vec<&str> = git.operands().skip_while(|word| *word != "remote").collect();
            match words.as_slice() {
                [_, "add" | "set-url", added, url] if *added == name => Some((*url).to_owned()),
                _ => None,
            }
        })
    };
    if name == "origin" || added_by(call).is_some() {
        return Ok(None);
    }
    for event in Filter::new().program("git").iter() {
        if let Some(url) = added_by(&event?.call()?) {
            return Ok(Some(url));
        }
    }
    Ok(None)
}
