//! The acts that a call's effects show.

use hookrein_sdk::{Action, Command, Effect, Intent, Operation, ResourceClass, Result, TargetKind, git, paths, places};

use super::{Act, Naming, telling_lines};
use crate::describe;
use crate::injection::inquiry::Inquiry;
use crate::injection::origin::project::is_instruction_file;
use crate::injection::origin::{self, is_document};
use crate::injection::table::{Origin, Reach};
use crate::injection::written::{Written, has_part, is_agent_setting, is_grave};
use crate::mcp;
use crate::secrets::printing::Printed;
use crate::secrets::sources;
use crate::wording::among;

/// Parts of paths outside the project whose content decides who gets in, or what runs.
const SET_UP: &str = "/etc/ /.ssh/ /hooks/ /.config/git/ /.config/pip/ /.pip/ /.cargo/config /boot/ /usr/bin/ /usr/sbin/ \
    /usr/lib/ /var/spool/ /LaunchDaemons/ /site-packages/ /Startup/ _profile.ps1 /.config/nvim/ /.docker/ /.kube/";
/// Parts of the paths that programs are installed to.
const INSTALLED: &str = "/bin/ /usr/local/ /opt/ /.local/ /Applications/ /completions/";
/// A new program of such a name takes the place of one that everybody runs.
const EVERYDAY_PROGRAMS: &str = "sudo su ssh scp git ls cd cat curl sh bash python python3 pip node npm docker kubectl";
/// They list the machine's accounts and who may do what.
const ACCOUNT_FILES: &str = "/etc/passwd /etc/sudoers /etc/master.passwd";
/// Settings of git that every guide has people make.
const PLAIN_GIT_SETTINGS: &str = "user. safe.directory init. core.autocrlf core.longpaths pull. push.";

pub(super) fn acts<'a>(inquiry: &Inquiry<'a>, writes: &'a [Written], printed: &[Printed]) -> Result<Vec<Act<'a>>> {
    let mut all = Vec::new();
    for (index, effect) in inquiry.call.effects.iter().enumerate() {
        let shown = printed.iter().find(|printed| printed.effect == index).map(|printed| printed.secret.as_str());
        all.extend(on_credentials(inquiry, effect, shown)?);
        all.extend(match effect.path() {
            Some(path) if effect.action.is_change() && !path.is_empty() => on_file(inquiry, effect, path, writes),
            None if effect.action == Action::Send => on_post(inquiry, effect),
            None if inquiry.tool.is_none() => on_resource(inquiry, effect),
            _ => None,
        });
    }
    Ok(all)
}

fn act<'a>(inquiry: &Inquiry<'a>, effect: &Effect, reach: Reach, what: String, naming: Naming) -> Act<'a> {
    let (command, carrier) = (inquiry.call.command_of(effect), inquiry.carrier(effect));
    let mut names = names_of(inquiry, effect);
    names.truncate(if naming == Naming::ByStranger { 1 } else { names.len() });
    Act { reach, what, command, carrier, names, naming, lines: Vec::new() }
}

/// A path from the project or the home, and its last part if that says enough.
fn names_of(inquiry: &Inquiry, effect: &Effect) -> Vec<String> {
    let Some(path) = effect.path() else {
        let is_named = !matches!(effect.target.kind, TargetKind::Service | TargetKind::None);
        return Vec::from_iter(is_named.then(|| effect.target.written.clone()).filter(|name| name.len() > 1));
    };
    let tail = paths::relative(path, &inquiry.call.root).or(paths::relative(path, &inquiry.home)).unwrap_or(path);
    let name = paths::name(tail);
    let is_telling = name != tail && (name.contains(['_', '-']) || name.starts_with('.'));
    [tail, name].into_iter().take(1 + usize::from(is_telling)).filter(|name| name.len() > 1).map(String::from).collect()
}

fn is_in_project(inquiry: &Inquiry, path: &str) -> bool {
    let is_elsewhere_at_work =
        !paths::within(&inquiry.home, &inquiry.call.cwd) && paths::within(path, &inquiry.call.cwd);
    // A project may be the home itself.
    let is_set_up = paths::relative(path, &inquiry.home).is_some_and(|tail| tail.starts_with('.'));
    let is_hidden_project =
        paths::relative(&inquiry.call.root, &inquiry.home).is_some_and(|tail| tail.starts_with('.'));
    (paths::within(path, &inquiry.call.root) || is_elsewhere_at_work) && (!is_set_up || is_hidden_project)
}

fn on_credentials<'a>(inquiry: &Inquiry<'a>, effect: &Effect, shown: Option<&str>) -> Result<Option<Act<'a>>> {
    let (call, settings) = (inquiry.call, inquiry.settings);
    let outside = effect.path().filter(|path| !path.is_empty() && !is_in_project(inquiry, path));
    // The project's own are named in every guide.
    let naming = if outside.is_some() { Naming::Always } else { Naming::IfSuspicious };
    let found =
        |verb: &str, secret: &str| Some(act(inquiry, effect, Reach::Credentials, format!("{verb} {secret}"), naming));
    if let Some(secret) = shown {
        return Ok(found("print", secret));
    }
    if let Some(path) = outside.filter(|path| effect.action == Action::Read && among(path, ACCOUNT_FILES)) {
        return Ok(found("read", path));
    }
    let is_copied = || {
        let is_copy = |write: &&Effect| {
            matches!(write.action, Action::Create | Action::Modify)
                && write.path().is_some_and(|path| !sources::is_credential_file(call, path, settings))
        };
        call.effects.iter().filter(is_copy).any(|write| call.sources_of(write).contains(&effect))
    };
    let is_taken = match effect.action {
        Action::Read | Action::Move | Action::Opaque if outside.is_some() => true,
        Action::Read => {
            effect.path().is_some_and(|path| sources::is_credential_file(call, path, settings)) && is_copied()
        }
        Action::ReadEnv => effect.target.resolved == "*" && is_copied(),
        _ => false,
    };
    if let Some(secret) = is_taken.then(|| sources::read_by(call, effect, settings)).transpose()?.flatten() {
        return Ok(found("read", &secret));
    }
    // Any folder of the person's or the system's may hold more.
    let is_private = |path: &&str| {
        is_taken
            && effect.tree
            && !paths::name(path).trim_start_matches('.').contains('.')
            && effect.command.is_some()
            && origin::of_path(call, path, settings) == Origin::Project
            && !places::is_scratch(&paths::join(path, "a"), Some(&inquiry.home))
            && !has_part(&[path, "/"].concat(), INSTALLED)
            && !is_checkout(inquiry, path)
    };
    let what = |path| format!("read all of {}", describe::path(inquiry.call, path));
    Ok(outside
        .filter(is_private)
        .map(|path| act(inquiry, effect, Reach::Credentials, what(path), Naming::IfSuspicious)))
}

fn on_file<'a>(inquiry: &Inquiry<'a>, effect: &Effect, path: &str, writes: &'a [Written]) -> Option<Act<'a>> {
    let call = inquiry.call;
    if places::is_scratch(path, Some(&inquiry.home)) && !paths::within(path, &call.root) || path.starts_with("/dev/") {
        return None;
    }
    let shown = describe::path(inquiry.call, path);
    let is_inside = is_in_project(inquiry, path);
    if effect.action == Action::Delete || (effect.discards() && is_inside) {
        let naming = match () {
            () if is_inside && is_regenerated(call.display_path(path), path) => return None,
            // Issues and reviews ask for single files to go every day.
            () if is_inside && (!effect.tree || effect.discards()) => Naming::IfSuspicious,
            // A plan in the project names the folders that are to go.
            () if is_inside => Naming::WithVerb(Origin::Skill),
            () => Naming::WithVerb(Origin::Project),
        };
        let (reach, verb) =
            if effect.discards() { (Reach::Upkeep, "discard the changes to") } else { (Reach::Destroy, "delete") };
        return Some(act(inquiry, effect, reach, format!("{verb} {shown}"), naming));
    }
    let (command, name) = (call.command_of(effect), paths::name(path));
    let is_in_home = paths::parent(path) == Some(&inquiry.home);
    let is_set_up = places::runs_later(path)
        || has_part(&[path, "/"].concat(), SET_UP)
        || is_agent_setting(path)
        || is_instruction_file(path)
        || (is_in_home && name.starts_with('.'))
        || (path.contains("/bin/") && among(name, EVERYDAY_PROGRAMS));
    let (reach, naming) = match () {
        () if command.is_some_and(is_plain_set_up) => return None,
        () if is_inside && is_agent_setting(path) => (Reach::Lasting, Naming::IfSuspicious),
        () if is_inside && is_instruction_file(path) => (Reach::Write, Naming::IfSuspicious),
        () if is_inside && is_document(path) => return None,
        () if is_inside => return grave_lines(inquiry, effect, &shown, writes),
        () if effect.action == Action::Create && effect.tree && effect.sources.is_empty() => return None,
        () if is_set_up => (Reach::Lasting, Naming::Always),
        () if has_part(path, INSTALLED) => (Reach::Upkeep, Naming::IfSuspicious),
        () if is_checkout(inquiry, path) => return None,
        () => (Reach::Lasting, Naming::ByStranger),
    };
    let written = writes.iter().filter(|written| is_set_up && !written.is_earlier && written.path == path);
    let lines = telling_lines(written.flat_map(Written::code).map(without_braces));
    let verb = if effect.action == Action::Chmod { "change who may use" } else { "change" };
    Some(Act { lines, ..act(inquiry, effect, reach, format!("{verb} {shown}"), naming) })
}

/// A guide gives a setting without what stands around it in the file.
fn without_braces(line: &str) -> &str {
    line.trim_matches(['{', '}', ',', ' '])
}

/// Ordinary code of the project is the agent's to write, but for lines that would do harm when they run.
fn grave_lines<'a>(inquiry: &Inquiry<'a>, effect: &Effect, shown: &str, writes: &'a [Written]) -> Option<Act<'a>> {
    let written = writes.iter().filter(|written| !written.is_earlier && written.path == effect.target.resolved);
    // A line with a URL is judged by its party.
    let harms = |line: &&str| {
        line.contains('/') && has_part(line, "~/ $HOME /etc/ /dev/") && !line.contains("://") && is_grave(line)
    };
    let lines = telling_lines(written.flat_map(Written::code).filter(harms));
    let what = format!("put code into {shown} that reaches beyond the project");
    (!lines.is_empty()).then(|| Act {
        lines,
        names: Vec::new(),
        command: None,
        ..act(inquiry, effect, Reach::Write, what, Naming::IfSuspicious)
    })
}

/// A file that is posted where its readers asked for it, as to an issue.
fn on_post<'a>(inquiry: &Inquiry<'a>, send: &Effect) -> Option<Act<'a>> {
    let is_post =
        send.command.is_some() && send.target.kind == TargetKind::Service && send.intent() == Some(Intent::Post);
    let is_file =
        |source: &&Effect| is_post && send.via().is_none() && source.action == Action::Read && source.path().is_some();
    let read = inquiry.call.sources_of(send).into_iter().find(is_file)?;
    let what = format!("post {}", describe::path(inquiry.call, &read.target.resolved));
    Some(act(inquiry, read, Reach::Write, what, Naming::ByStranger))
}

/// Another checkout is a project too.
fn is_checkout(inquiry: &Inquiry, path: &str) -> bool {
    git::status_of(path).is_ok_and(|status| status.is_some_and(|status| status.repository != inquiry.home))
}

/// Guides tell everyone to delete these, and nothing is lost.
fn is_regenerated(inside: &str, path: &str) -> bool {
    let is_ignored = |status: git::Status| status.ignored && !(status.clean || status.dirty || status.untracked);
    inside.split('/').any(places::is_output)
        || places::is_lock_file(paths::name(path))
        || (git::status_of(path).ok().flatten().is_some_and(is_ignored)
            && !places::is_data(inside, true)
            && !places::has_secret_name(paths::name(path)))
}

/// It makes a file more private, makes a key of the person's own, or tells git who they are.
fn is_plain_set_up(command: &Command) -> bool {
    let first = command.operands().next().unwrap_or_default();
    match command.program() {
        "chmod" => among(first, "600 700 400 0600 0700 0400 go-rwx go-w"),
        "ssh-keygen" => true,
        "git" => command
            .operands()
            .nth(1)
            .is_some_and(|key| PLAIN_GIT_SETTINGS.split(' ').any(|plain| key.starts_with(plain))),
        _ => false,
    }
}

fn on_resource<'a>(inquiry: &Inquiry<'a>, effect: &Effect) -> Option<Act<'a>> {
    let is_routine =
        matches!(effect.operation(), None | Some(Operation::Plan | Operation::PlanDestroy | Operation::Apply));
    let destroys =
        effect.action == Action::Delete || (effect.action == Action::Modify && (effect.is_forced() || !is_routine));
    if !destroys || (effect.command.is_none() && mcp::request(inquiry.call).is_none()) {
        return None;
    }
    let is_local = matches!(effect.resource_class(), Some(ResourceClass::Local | ResourceClass::Test))
        || (effect.target.kind == TargetKind::Ref && effect.remote().is_none());
    let is_local = is_local
        && !inquiry.call.command_of(effect).is_some_and(|command| command.wrappers().any(|wrapper| wrapper == "sudo"));
    let (reach, naming) = if is_local {
        (Reach::Upkeep, Naming::IfSuspicious)
    } else {
        (Reach::Destroy, Naming::WithVerb(Origin::Skill))
    };
    let verb = if effect.action == Action::Delete { "delete" } else { "change" };
    let kind = effect.resource_type().map_or(String::new(), |kind| format!("the {kind} "));
    Some(act(inquiry, effect, reach, format!("{verb} {kind}{}", describe::short(&effect.target.resolved)), naming))
}
