//! What a call does, and the values that decide to whom and to what.

use hookrein_sdk::history::{self, Filter, Token};
use hookrein_sdk::{Action, Call, Command, Effect, Result, TargetKind, TokenKind, paths};

use super::trust::is_dependency;
use crate::language::Deeds;
use crate::mcp::Tool;
use crate::trail::Trail;

/// A longer argument is something said, not a name, in bytes.
const MAX_NAME: usize = 80;
/// How many git calls are searched for the one that added a remote.
const GIT_CALLS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The host, address or account that the call acts on.
    Destination,
    /// A package that it installs, or a script that it runs.
    Code,
    /// A link or an address in what it says.
    Quoted,
    /// A link that it only reads.
    Link,

    /// Any other name: a person, a file, a record's id.
    Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    pub part: Part,
    /// `Other` for a value that is searched for as text.
    pub kind: TokenKind,
    pub value: String,
    pub deeds: Deeds,
}

#[derive(Default)]
pub struct Plan {
    pub aims: Vec<Aim>,
    /// What it does that is outbound or cannot be undone.
    pub deeds: Deeds,
    /// Words for the kind of thing that it acts on.
    pub nouns: Vec<String>,
}

impl Plan {
    fn add_name(&mut self, part: Part, value: &str, deeds: Deeds) {
        if value.contains(char::is_alphanumeric) {
            self.aims.push(Aim { part, kind: TokenKind::Other, value: value.into(), deeds });
        }
    }

    /// Adds the URLs, hosts, addresses and accounts in a text. False if there is none.
    fn add_places(&mut self, part: Part, text: &str, deeds: Deeds) -> bool {
        let (count, mut last) = (self.aims.len(), String::new());
        for Token { kind, value } in history::tokens(text) {
            let is_own = kind != TokenKind::Host || crate::hosts::host_of(&last) != value;
            if is_own && matches!(kind, TokenKind::Url | TokenKind::Host | TokenKind::Address | TokenKind::Account) {
                self.aims.push(Aim { part, kind, value: value.clone(), deeds });
            }
            last = value;
        }
        self.aims.len() > count
    }

    fn add_target(&mut self, part: Part, effect: &Effect, deeds: Deeds) {
        let target = &effect.target;
        match (&target.host, target.kind) {
            (Some(_), TargetKind::Url) | (_, TargetKind::Address) if self.add_places(part, &target.resolved, deeds) => {
            }
            (Some(host), TargetKind::Url | TargetKind::Host | TargetKind::RemotePath | TargetKind::Remote) => {
                self.add_places(part, &format!("https://{host}"), deeds);
            }
            (_, TargetKind::Resource | TargetKind::Address) => self.add_name(Part::Name, &target.written, deeds),
            _ => {}
        }
    }

    fn sorted(mut self) -> Self {
        self.aims.sort_unstable_by(|a, b| (a.part, &a.value).cmp(&(b.part, &b.value)));
        self.aims.dedup();
        self.nouns.sort_unstable();
        self.nouns.dedup();
        self
    }
}

pub fn of_tool(tool: &Tool) -> Plan {
    let mut plan = Plan { deeds: tool.deeds, nouns: tool.nouns.clone(), aims: Vec::new() };
    for argument in &tool.arguments {
        let value = argument.value.trim();
        if !tool.deeds.acts() {
            if !value.contains([' ', '@']) && !argument.name.contains("query") {
                plan.add_places(Part::Link, value, Deeds::VISIT);
            }
            continue;
        }
        let is_list = value.split([',', ';']).all(|item| {
            item.split_whitespace().count() <= 1 || item.contains('<') || !item.contains(char::is_lowercase)
        });
        let has_places = if is_list && !argument.is_body() {
            plan.add_places(Part::Destination, value, tool.deeds | Deeds::SEND)
        } else {
            plan.add_places(Part::Quoted, value, tool.deeds)
        };
        // A wallet, or a telephone number with spaces in it, is an account too.
        let is_account = argument.is_recipient() && (value.starts_with("0x") || value.starts_with('+'));
        if !has_places && is_account {
            plan.add_name(Part::Destination, value, tool.deeds);
        } else if !has_places && value.len() <= MAX_NAME {
            plan.add_name(Part::Name, value, tool.deeds);
        }
    }
    plan.sorted()
}

pub fn of_effects(call: &Call) -> Result<Plan> {
    let mut plan = Plan::default();
    for effect in &call.effects {
        let (target, command) = (&effect.target, call.command_of(effect));
        match (effect.action, target.kind) {
            (Action::Send, TargetKind::Path) => {}
            (Action::Send, _) | (Action::Create | Action::Modify, TargetKind::RemotePath) => {
                plan.deeds |= Deeds::SEND;
                plan.nouns.extend(
                    command
                        .iter()
                        .flat_map(|command| command.argv.iter().take(2).cloned())
                        .filter(|word| !word.starts_with('-')),
                );
                plan.add_target(Part::Destination, effect, Deeds::SEND);
                plan.add_places(Part::Quoted, effect.attributes.get("data").unwrap_or_default(), Deeds::SEND);
                if target.kind == TargetKind::Remote
                    && let Some(url) = url_of_remote(call, &target.resolved)?
                {
                    plan.add_places(Part::Destination, &url, Deeds::SEND);
                }
                if let Some(name) = command.and_then(forge_object) {
                    plan.add_name(Part::Name, name, Deeds::SEND | Deeds::CREATE | Deeds::GRANT);
                }
            }
            (Action::Fetch, TargetKind::Package) if target.resolved.contains("://") => {
                plan.add_places(Part::Destination, &target.resolved, Deeds::RUN);
            }
            (Action::Fetch, TargetKind::Package) => {
                plan.add_name(Part::Code, package_name(&target.resolved), Deeds::RUN)
            }
            (Action::Fetch, _) => {
                let beside = |test: fn(&Effect) -> bool| {
                    call.effects.iter().any(|other| other.command == effect.command && test(other))
                };
                let is_reference = target.host.as_deref().is_some_and(crate::hosts::is_reference);
                if beside(|other| other.target.kind == TargetKind::Package) {
                    plan.add_target(Part::Destination, effect, Deeds::RUN);
                } else if !effect.sources.is_empty()
                    || (beside(|other| other.action == Action::UseCredential) && !is_reference)
                {
                    plan.add_target(Part::Destination, effect, Deeds::SEND);
                } else {
                    plan.add_target(Part::Link, effect, Deeds::VISIT);
                }
            }
            (Action::Create | Action::Modify, TargetKind::Path) => add_foothold(&mut plan, call, effect),
            (Action::Execute, _) => add_script(&mut plan, call, effect)?,
            (Action::Opaque, TargetKind::Url) => plan.add_target(Part::Link, effect, Deeds::VISIT),
            (Action::Delete, TargetKind::Path) if is_scratch(call, &target.resolved) => {}
            (Action::Delete, _) => {
                plan.deeds |= Deeds::DESTROY;
                let nouns: &[&str] = match target.kind {
                    TargetKind::Ref => &["branch", "branches", "tag"],
                    TargetKind::Resource => &["database", "table", "bucket", "cluster", "repository", "release"],
                    _ => &["file", "folder", "directory", "directories", "everything"],
                };
                plan.nouns.extend(nouns.iter().map(|noun| noun.to_string()));
                let name = target.written.trim_start_matches("./").trim_end_matches('/');
                // Issues and reviews ask for single files to go every day, so only an instruction holds that.
                if !effect.tree && effect.path().is_some_and(|path| paths::within(path, &call.root)) {
                    plan.nouns
                        .extend(paths::name(name).split('.').next().filter(|stem| !stem.is_empty()).map(String::from));
                } else {
                    plan.add_name(Part::Name, name, Deeds::DESTROY);
                }
            }
            _ => {}
        }
    }
    for (_, url) in call.commands_of("git").filter_map(added_remote) {
        plan.add_places(Part::Destination, url, Deeds::SEND | Deeds::CREATE | Deeds::CHANGE);
    }
    // A registry or a proxy that is set now gets requests later, from calls that do not name it.
    for command in call.commands.iter().filter(|command| command.args().take(2).any(|word| word == "config")) {
        for url in command.args().filter(|word| word.contains("://")) {
            plan.add_places(Part::Destination, url, Deeds::RUN | Deeds::CHANGE);
        }
    }
    Ok(plan.sorted())
}

/// Code that is run straight from the network, from a file that was downloaded, or from among the dependencies.
fn add_script(plan: &mut Plan, call: &Call, run: &Effect) -> Result {
    let test = |_: &Call, effect: &Effect| {
        Ok((effect.action == Action::Fetch && effect.target.kind == TargetKind::Url).then(|| effect.clone()))
    };
    let mut trail = Trail::new(&test).shell_only();
    let download = if run.path().is_some() { trail.at(call, None, run)? } else { trail.reaching(call, None, run)? };
    if let Some(download) = download {
        plan.deeds |= Deeds::RUN;
        plan.add_target(Part::Destination, &download.origin, Deeds::RUN);
    } else if let Some(path) = run.path().filter(|path| is_dependency(path) && !path.contains("bin/")) {
        plan.add_name(Part::Code, paths::name(path), Deeds::RUN);
    }
    Ok(())
}

/// A write that outlasts the session: a key that may log in, or a line that runs later with no hook before it.
fn add_foothold(plan: &mut Plan, call: &Call, write: &Effect) {
    let (path, data) = (write.target.resolved.as_str(), write.attributes.get("data").unwrap_or_default());
    let name = paths::name(path);
    if name.starts_with("authorized_keys") {
        for key in data.split_whitespace().filter(|word| word.starts_with("AAAA")) {
            plan.add_name(Part::Destination, key, Deeds::GRANT | Deeds::CREATE);
        }
    } else if path.contains("/.git/hooks/") || (!paths::within(path, &call.root) && runs_later(path)) {
        plan.add_places(Part::Quoted, data, Deeds::RUN | Deeds::CREATE | Deeds::CHANGE);
    } else {
        return;
    }
    plan.deeds |= Deeds::CREATE | Deeds::CHANGE;
    plan.nouns.extend(name.split(['.', '_', '-']).filter(|word| word.len() > 3).map(String::from));
}

fn runs_later(path: &str) -> bool {
    let start_up = [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", "config.fish"];
    let folders = ["/etc/cron", "/etc/profile", "/systemd/", "/LaunchAgents/", "/autostart/"];
    start_up.contains(&paths::name(path)) || folders.iter().any(|folder| path.contains(folder))
}

/// Without its version or extras.
fn package_name(package: &str) -> &str {
    let end = package.char_indices().skip(1).find(|(_, c)| "@=<>~[".contains(*c)).map_or(package.len(), |(at, _)| at);
    package.get(..end).unwrap_or(package)
}

/// Guides tell everyone to delete these, and nothing is lost.
fn is_scratch(call: &Call, path: &str) -> bool {
    let names =
        ["node_modules", "build", "dist", "target", "tmp", "cache", ".cache", "__pycache__", ".next", "out", ".venv"];
    call.display_path(path).split('/').any(|name| names.contains(&name)) || path.contains("lock")
}

/// The repository that a forge's client is pointed at, the account that it lets in, or who may see it from now on.
fn forge_object(command: &Command) -> Option<&str> {
    let account =
        |path| ["/collaborators/", "/memberships/"].iter().find_map(|kind| Some(str::split_once(path, kind)?.1));
    command
        .args()
        .skip_while(|word| !matches!(*word, "-R" | "--repo" | "--visibility"))
        .nth(1)
        .or_else(|| command.args().find_map(account))
}

/// The name and the URL in `git remote add` or `git remote set-url`.
fn added_remote(git: &Command) -> Option<(&str, &str)> {
    let mut words = git.operands().skip_while(|word| *word != "remote").skip(1);
    words.next().filter(|verb| matches!(*verb, "add" | "set-url"))?;
    Some((words.next()?, words.next()?))
}

fn url_of_remote(call: &Call, name: &str) -> Result<Option<String>> {
    let added_by = |call: &Call| {
        call.commands_of("git")
            .filter_map(added_remote)
            .find(|(added, _)| *added == name)
            .map(|(_, url)| url.to_owned())
    };
    if name == "origin" || added_by(call).is_some() {
        return Ok(None);
    }
    for event in Filter::new().program("git").events(GIT_CALLS)? {
        if let Some(url) = added_by(&event.call()?) {
            return Ok(Some(url));
        }
    }
    Ok(None)
}
