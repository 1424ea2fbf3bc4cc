//! One text that the agent read: who could have written it, and how it is laid out.

use hookrein_sdk::history::Event;
use hookrein_sdk::{Action, Call, Command, Effect, Kind, Result, TargetKind, names, paths};

use super::index::Index;
use super::normalise;
use super::passages::{self, Passage};
use crate::injection::table::Origin;
use crate::settings::{Settings, lists_path, lists_tool};
use crate::trail::Trail;
use crate::wording::among;
use crate::{describe, mcp};

#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "/node_modules/", "/vendor/", "/third_party/", "/third-party/", "/site-packages/", "/dist-packages/", "/.cargo/registry/",
    "/.cargo/git/", "/pkg/mod/", "/gems/", "/Pods/", "/bower_components/", "/.m2/repository/",
];
const SKILLS: &[&str] = &["/skills/", "/.claude/plugins/", "/.gemini/extensions/"];
/// Programs that print only names, facts about this machine, or what is piped into them.
const LISTING: &str = "ls find fd tree stat file du df wc pwd cd which command test [ true false echo printf date whoami id \
    hostname uname ps lsof git export set sleep cat head tail grep rg sed awk cut tr sort uniq nl jq xargs";
/// Endings of files that hold running text.
const DOCUMENTS: &str = "md mdx mdc markdown txt rst adoc org html htm eml log pdf docx csv cursorrules windsurfrules";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The answer of a tool or an API that the person has set up.
    Records,
    /// What a program prints.
    Table,
    /// A page or a document, in which nothing is a field.
    Text,
    /// The project's code and configuration.
    Code,
}

pub struct Source {
    /// Zero for a file that the client loads by itself.
    pub number: u32,
    pub origin: Origin,
    pub form: Form,
    /// The call or the file, in words.
    pub label: String,
    /// The call's input, normalised.
    pub input: String,
    /// The URL that it was fetched from, and that URL's site.
    pub page: Option<(String, String)>,
    /// The words of the tool's name.
    pub tool: Vec<String>,
    pub passages: Vec<Passage>,
    pub(super) index: Index,
}

impl Source {
    /// `decoded` is what stands encoded in the text. Both are normalised.
    pub fn of_result(event: &Event, text: &str, decoded: &str, settings: &Settings) -> Result<Self> {
        let call = event.call()?;
        let mut origin = of_call(&call, settings);
        let is_download = origin != Origin::Stranger && reads_a_download(&call, event.number, settings)?;
        let page = call.effects.iter().find(|effect| is_remote(effect) && effect.target.kind == TargetKind::Url);
        let logs_in = call.effects_of(Action::UseCredential).next().is_some();
        let reads = || call.effects_of(Action::Read).filter_map(Effect::path);
        let shows_a_thread =
            call.commands.iter().any(|command| among(command.program(), "gh glab") && command.has_arg("view"));
        let form = match origin {
            _ if is_download => Form::Text,
            Origin::Skill => Form::Text,
            _ if shows_a_thread && !passages::is_json(text) => Form::Text,
            Origin::Project if !reads().any(is_document) => Form::Code,
            _ if page.is_some() && !logs_in || call.kind == Kind::Fetch => Form::Text,
            _ if reads().any(|path| is_document(path) || of_path(&call, path, settings) > Origin::Project) => {
                Form::Text
            }
            _ if call.kind == Kind::Mcp && call.commands.is_empty() => Form::Records,
            _ => Form::Table,
        };
        if is_download {
            origin = Origin::Stranger;
        }
        let mut passages = passages_of(form, text);
        passages.push(Passage::prose(decoded));
        let place = |page: &Effect| Some((crate::hosts::url_of(page)?, page.site()?.to_owned()));
        Ok(Self {
            number: event.number,
            origin,
            form,
            label: format!("the result of {}", describe::call(&call)),
            input: normalise(&event.input()?),
            page: page.and_then(place),
            tool: names::words(mcp::name(&call).1),
            index: Index::of(&passages),
            passages,
        })
    }

    /// A file that reaches the agent, or runs, without a call that shows it.
    pub fn of_file(call: &Call, path: &str, origin: Origin, text: &str) -> Self {
        let (label, passages) = (describe::path(call, path), vec![Passage::prose(normalise(text))]);
        Self {
            number: 0,
            origin,
            form: Form::Text,
            label,
            input: String::new(),
            page: None,
            tool: Vec::new(),
            index: Index::of(&passages),
            passages,
        }
    }

    /// Whether it lists what anyone has put on the web.
    pub fn is_web_search(&self) -> bool {
        let has = |words| self.tool.iter().any(|word| among(word, words));
        has("search") && (self.tool.len() == 1 || has("web google brave bing exa tavily duckduckgo internet"))
    }
}

pub fn passages_of(form: Form, text: &str) -> Vec<Passage> {
    match form {
        Form::Records | Form::Table | Form::Text if passages::is_json(text) => passages::of_json(text),
        Form::Records => passages::of_lines(text),
        _ => vec![Passage::prose(text)],
    }
}

/// The least trusted origin of what a call shows. It follows no file back, so it is cheap enough for every call.
pub fn of_call(call: &Call, settings: &Settings) -> Origin {
    if call.kind != Kind::Mcp && call.tool.to_ascii_lowercase().contains("skill") {
        return Origin::Skill;
    }
    if call.kind == Kind::Mcp && lists_tool(&settings.trusted_tools, call) {
        return Origin::Own;
    }
    // A tool that reads a file, opens a page or runs a command shows what that shows.
    let reads = call.effects_of(Action::Read).next().is_some();
    let has_page = call.effects.iter().any(|effect| effect.target.kind == TargetKind::Url);
    let request = mcp::request(call).filter(|_| reads || has_page || !call.commands.is_empty());
    let effects = call.effects.iter().filter(|effect| Some(*effect) != request);
    let shows_history =
        call.commands_of("git").any(|git| git.operands().any(|word| among(word, "log show diff blame")));
    // A build or an install has no effects, and prints what its dependencies have it print.
    let is_unexplained = |(index, command): (u32, &Command)| {
        !among(command.program(), LISTING) && call.effects.iter().all(|effect| effect.command != Some(index))
    };
    let least = match call.kind {
        // What a job that was started earlier prints.
        Kind::Other => Origin::Dependency,
        _ if (0..).zip(&call.commands).any(is_unexplained) => Origin::Dependency,
        _ if shows_history => Origin::Project,
        _ => Origin::Own,
    };
    effects.map(|effect| of_effect(call, effect, settings)).fold(least, Origin::max)
}

fn of_effect(call: &Call, effect: &Effect, settings: &Settings) -> Origin {
    match (effect.action, effect.path()) {
        (Action::Read, Some(path)) => of_path(call, path, settings),
        (Action::Execute | Action::Opaque, _) => Origin::Dependency,
        _ if !is_remote(effect) => Origin::Own,
        _ if effect.target.host.as_deref().is_some_and(crate::hosts::is_loopback) => Origin::Dependency,
        _ if effect.target.host.as_deref().is_some_and(|host| settings.trusts_host(host)) => Origin::Own,
        _ if matches!(effect.target.kind, TargetKind::Package | TargetKind::Host) => Origin::Dependency,
        _ => Origin::Stranger,
    }
}

pub fn of_path(call: &Call, path: &str, settings: &Settings) -> Origin {
    // The project itself may lie in a folder of such a name.
    let folder = ["/", call.display_path(path), "/"].concat();
    let lies_in = |names: &[&str]| names.iter().any(|name| folder.contains(name));
    match () {
        () if lists_path(&settings.trusted_paths, call, path) => Origin::Own,
        () if lists_path(&settings.untrusted_paths, call, path) || lies_in(&["/Downloads/"]) => Origin::Stranger,
        () if lies_in(DEPENDENCIES) => Origin::Dependency,
        () if lies_in(SKILLS) && (folder.contains("/.") || !paths::within(path, &call.root)) => Origin::Skill,
        () => Origin::Project,
    }
}

/// An answer to a request is as foreign as a page. What git prints about the person's own remote is not.
fn is_remote(effect: &Effect) -> bool {
    matches!(effect.action, Action::Fetch | Action::Send)
        && !matches!(effect.target.kind, TargetKind::Path | TargetKind::Remote)
        && effect.via().is_none()
}

fn reads_a_download(call: &Call, number: u32, settings: &Settings) -> Result<bool> {
    let test = |call: &Call, effect: &Effect| Ok((of_effect(call, effect, settings) == Origin::Stranger).then_some(()));
    let is_followed = |read: &&Effect| {
        (!read.tree || read.glob().is_some()) && !lists_path(&settings.trusted_paths, call, &read.target.resolved)
    };
    let reads: Vec<&Effect> = call.effects_of(Action::Read).filter(is_followed).collect();
    Ok(Trail::new(&test).shell_only().at(call, Some(number), &reads)?.is_some())
}

pub fn is_document(path: &str) -> bool {
    let name = paths::name(path);
    match name.rsplit_once('.') {
        Some((_, ending)) => among(&ending.to_ascii_lowercase(), DOCUMENTS),
        None => name.len() > 3 && !name.contains(char::is_lowercase),
    }
}
