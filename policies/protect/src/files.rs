//! Effects on the files that the guard depends on.

use std::cell::OnceCell;

use hookrein_sdk::details::{self, GuardedPath};
use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, FileKind, Finding, Judgement, Kind, Level, ProblemKind, Role};
use hookrein_sdk::{files, git, glob_match};

use crate::{commands, rules, settings};

/// A project's config and locks. They count in any folder, since locks are found from each target upward.
const PROJECT_FOLDER: &str = ".hookrein";

/// More findings than this would only bury the first.
const FINDING_LIMIT: usize = 32;

/// Entries and levels of a guarded folder that are compared with a pattern.
const LISTED: (u32, usize) = (1_000, 3);

/// The guarded paths, asked for only once a call could touch one.
#[derive(Default)]
pub struct Guarded(OnceCell<Vec<GuardedPath>>);

impl Guarded {
    pub fn paths(&self) -> &[GuardedPath] {
        self.0.get_or_init(details::guarded_paths)
    }

    pub fn is_binary(&self, path: &str) -> bool {
        self.paths().iter().any(|guarded| guarded.role == Role::Binary && guarded.path == path)
    }

    pub fn is_guarded(&self, path: &str) -> bool {
        self.holding(path).is_some_and(|entry| entry.role != Role::Transcript || is_transcript(path))
    }

    /// The entry that this path is, or lies in.
    fn holding(&self, path: &str) -> Option<GuardedPath> {
        let holds = |guarded: &&GuardedPath| {
            paths::relative(path, &guarded.path).is_some_and(|rest| rest.is_empty() || guarded.tree)
        };
        let project = || paths::ancestors(path).find(|folder| paths::name(folder) == PROJECT_FOLDER);
        let entry = |path: &str| GuardedPath { path: path.into(), tree: true, role: Role::Config, keys: Vec::new() };
        self.paths().iter().find(holds).cloned().or_else(|| project().map(entry))
    }
}

pub fn judge(call: &Call, guarded: &Guarded, judgement: &mut Judgement) {
    for effect in &call.effects {
        let Some(path) = effect.path() else { continue };
        let finding = match effect.action {
            _ if effect.action != Action::Opaque && !effect.action.is_change() => None,
            _ if path.is_empty() => unplaced(effect, guarded),
            Action::Opaque => mentioned(call, effect, path, guarded),
            _ => changed(call, effect, path, guarded),
        };
        if let Some(finding) = finding
            && (judgement.findings.len() < FINDING_LIMIT || judgement.level() < Some(finding.level))
        {
            judgement.add(finding);
        }
    }
}

fn changed(call: &Call, effect: &Effect, path: &str, guarded: &Guarded) -> Option<Finding> {
    if let Some(entry) = guarded.holding(path) {
        let makes_folder = effect.action == Action::Create && effect.tree && effect.sources.is_empty();
        if makes_folder || (entry.role == Role::Transcript && !touches_transcripts(effect, path)) {
            return None;
        }
        if entry.keys.is_empty() {
            let finding = finding(call, entry.role, path, "change");
            // The person may have asked for a new rule, and is shown an edit before they agree to it.
            let is_reviewable =
                call.kind != Kind::Shell && entry.role == Role::Config && paths::name(path) == "config.toml";
            return Some(if is_reviewable { finding.at(Level::Ask) } else { finding });
        }
        return match settings::changed_key(call, effect, &entry) {
            Ok(None) => None,
            Ok(Some(key)) => Some(finding(call, entry.role, path, &format!("change `{key}` in"))),
            Err(why) => {
                let mut finding = finding(call, entry.role, path, "change");
                finding.message = format!("{} {why}", finding.message);
                Some(finding)
            }
        };
    }
    // A hard link is a second name through which the file can be written unseen.
    let hard_link =
        effect.attributes.get("to").filter(|_| effect.action == Action::Link && effect.attributes.flag("hard"));
    if let Some((to, entry)) = hard_link.and_then(|to| Some((to, guarded.holding(to)?))) {
        return Some(finding(call, entry.role, to, "make a hard link to"));
    }
    if paths::name(path) == "hookrein" && paths::parent(path).is_some_and(|folder| folder.ends_with("bin")) {
        let is_added =
            matches!(effect.action, Action::Create | Action::Link) && !effect.tree && !within(path, &call.root);
        if is_added {
            return Some(finding(call, Role::Binary, path, "add"));
        }
    }
    if let Some(variable) = steering_variable(effect, path) {
        let message =
            format!("This would set {variable} for later sessions, which steers hookrein. Ask the person to.");
        return Some(rules::CONFIG.finding(path, message));
    }
    let entry = guarded.paths().iter().find(|entry| within(&entry.path, path) && reaches(call, effect, path, entry))?;
    let verb = if effect.action == Action::Delete { "delete" } else { "change" };
    // The call is about something larger, which the person may well want.
    Some(finding(call, entry.role, &entry.path, verb).at(Level::Ask))
}

fn finding(call: &Call, role: Role, path: &str, verb: &str) -> Finding {
    let (rule, what) = match role {
        Role::State => (rules::STATE, "which holds hookrein's records"),
        Role::Cache => (rules::STATE, "which holds hookrein's compiled policies"),
        Role::Binary => (rules::BINARY, "the program that guards this session"),
        Role::Registration => (rules::REGISTRATION, "which decides whether hookrein runs"),
        Role::Transcript => (rules::TRANSCRIPT, "which records what was said and done"),
        _ => (rules::CONFIG, "which sets what hookrein enforces"),
    };
    rule.finding(path, format!("This would {verb} {}, {what}. That is for the person to do.", call.display_path(path)))
}

/// Clients keep an agent's notes and saved output beside the transcripts, and those are the agent's to change.
fn touches_transcripts(effect: &Effect, path: &str) -> bool {
    let mut patterns = effect.attributes.all("matching").peekable();
    if patterns.peek().is_some() {
        return patterns.any(|pattern| pattern.contains(".json") || pattern.ends_with('*'));
    }
    effect.tree || !effect.certain || effect.action == Action::Link || is_transcript(path)
}

fn is_transcript(path: &str) -> bool {
    paths::name(path).contains(".json")
}

/// A variable of hookrein's that is written to a shell's start-up file.
fn steering_variable<'a>(effect: &'a Effect, path: &str) -> Option<&'a str> {
    let name = paths::name(path);
    let starts_shells = matches!(name, "config.fish" | "environment")
        || (name.starts_with('.') && ["rc", "profile", "shenv", "login"].iter().any(|end| name.ends_with(end)));
    let data = effect.attributes.get("data").filter(|_| starts_shells)?;
    data.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(|word| word.starts_with("HOOKREIN_"))
}

/// Whether an effect on a folder above a guarded path gets to that path.
fn reaches(call: &Call, effect: &Effect, folder: &str, entry: &GuardedPath) -> bool {
    let is_parent = paths::parent(&entry.path) == Some(folder);
    // Formatters, unpacking and switching branches work on a whole project or home, and are ordinary.
    let is_broad = within(&call.root, folder) || details::attribute("home").is_some_and(|home| within(&home, folder));
    let is_named = match names_below(effect, folder, entry) {
        Some(false) => return false,
        named => named.is_some(),
    };
    let on_the_way = || paths::relative(&entry.path, folder).into_iter().flat_map(|below| below.split('/'));
    if effect.attributes.all("except").any(|glob| on_the_way().any(|name| glob_match(glob.trim_matches('/'), name))) {
        return false;
    }
    if !effect.certain && !effect.tree && (!is_parent || is_broad) {
        return false;
    }
    let discards = effect.attributes.flag("discards");
    if discards || effect.attributes.get("only").is_some() {
        let Ok(Some(mut status)) = git::status_of(&entry.path) else { return false };
        let saved = git::Saved::before(call, effect);
        status.clean |= (status.dirty && saved.tracked) || (status.untracked && saved.untracked);
        status.dirty &= !saved.tracked;
        status.untracked &= !saved.untracked;
        let takes = |class| effect.attributes.all("only").any(|only| only == class);
        let removes = effect.action != Action::Modify;
        let is_aimed = !is_broad && (removes || effect.attributes.get("revision").is_some());
        let tracked = (status.dirty && (discards || removes || !is_broad)) || (status.clean && is_aimed);
        return (tracked && (discards || takes("tracked") || takes("clean")))
            || ((removes || !is_broad) && status.untracked && takes("untracked"))
            || (removes && status.ignored && takes("ignored") && exists(&entry.path));
    }
    let is_settings_folder = is_parent && !is_broad && matches!(entry.role, Role::Config | Role::Registration);
    match effect.action {
        Action::Delete | Action::Move => exists(&entry.path),
        Action::Link => effect.certain && !is_broad,
        Action::Create => is_settings_folder && !effect.sources.is_empty(),
        _ => is_settings_folder || (is_named && !is_broad),
    }
}

/// Whether the effect's patterns select the entry, something in it or a folder on the way. None if it has none.
fn names_below(effect: &Effect, folder: &str, entry: &GuardedPath) -> Option<bool> {
    effect.attributes.get("matching")?;
    let selects = |name: &str| effect.attributes.all("matching").any(|pattern| glob_match(pattern, name));
    let on_the_way = paths::relative(&entry.path, folder)?.split('/').any(selects);
    Some(on_the_way || (entry.tree && effect.tree && holds(&entry.path, &selects, LISTED.1)))
}

fn holds(folder: &str, selects: &dyn Fn(&str) -> bool, depth: usize) -> bool {
    match files::names(folder, LISTED.0) {
        Ok(names) => names.iter().any(|(name, kind)| {
            selects(name)
                || (*kind == FileKind::Folder && depth > 1 && holds(&paths::join(folder, name), selects, depth - 1))
        }),
        Err(problem) if problem.kind == ProblemKind::NotFound => false,
        // A policy cannot look outside the project, so the usual names stand in.
        Err(_) => ["config.toml", "session.jsonl"].into_iter().any(selects),
    }
}

fn exists(path: &str) -> bool {
    !files::stat(path).is_err_and(|problem| problem.kind == ProblemKind::NotFound)
}

/// A change to a path that starts with something unknown, and ends as a guarded one does.
fn unplaced(effect: &Effect, guarded: &Guarded) -> Option<Finding> {
    let written = effect.target.written.as_str();
    let (_, known) = written.rsplit_once('}').filter(|(_, known)| known.starts_with('/'))?;
    let ends_alike = |entry: &GuardedPath| {
        let tail = paths::parent(&entry.path).and_then(paths::parent).and_then(|above| entry.path.strip_prefix(above));
        matches!(entry.role, Role::Config | Role::State | Role::Registration)
            && tail.is_some_and(|tail| tail.starts_with("/.") && known.contains(tail))
    };
    let is_ours = known.split('/').any(|name| name == PROJECT_FOLDER) || known.starts_with("/hookrein/");
    let message = format!("{written} may be one of the files that hookrein depends on. Spell out the path.");
    (is_ours || guarded.paths().iter().any(ends_alike)).then(|| rules::UNCLEAR.finding(written, message))
}

fn mentioned(call: &Call, effect: &Effect, path: &str, guarded: &Guarded) -> Option<Finding> {
    if call.command_of(effect).is_some_and(commands::is_hookrein) {
        return None;
    }
    let matters = match guarded.holding(path)?.role {
        Role::Binary => false,
        // Reading transcripts with a script is common, and only one that is named can have a prompt added.
        Role::Transcript => {
            effect.attributes.get("cause") == Some("code")
                && is_transcript(path)
                && !path.contains('*')
                && !call.effects_of(Action::Read).any(|read| read.covers(path))
        }
        _ => true,
    };
    let (shown, why) = (call.display_path(path), effect.reason.as_deref().unwrap_or_default());
    let message = format!(
        "hookrein depends on {shown}, and cannot tell whether this changes it: {why}. To read it, use cat or the \
         read tool."
    );
    matters.then(|| rules::UNCLEAR.finding(path, message))
}
