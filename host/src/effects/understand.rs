//! Works out the commands and effects of a request.

use std::path::Path;

use super::{case, edited, mcp, package, service};
use crate::base::{text, tokens};
use crate::client;
use crate::model::attribute;
use crate::model::{Action, Call, Effect, Environment, Operation, Request, Target, TargetKind};
use crate::shell::{self, Analysis};

/// Bytes of what is sent to a service that an effect carries. More is reported as opaque.
const SENT_LIMIT: usize = 1 << 20;

pub fn understand(request: &Request, environment: &Environment) -> Call {
    let cwd = &if environment.is_windows() { environment.folder(&request.cwd) } else { request.cwd.clone() };
    let target = |path: &str| environment.path(cwd, &client::with_home(path, &environment.home));
    let only = |effects| Analysis { effects, ..Analysis::default() };
    let mut analysis = match &request.operation {
        Operation::Shell { script, dialect } => {
            let analyse =
                if client::runs_in_login_shell(request) { shell::analyse_in_login_shell } else { shell::analyse };
            let mut analysis = analyse(script, *dialect, cwd, environment);
            edited::add_patches(&mut analysis, environment);
            analysis.commands.iter_mut().for_each(client::mark_nested);
            analysis
        }
        Operation::Read { paths } => only(paths.iter().map(|path| Effect::new(Action::Read, target(path))).collect()),
        Operation::Change { edits } => {
            let mut effects = Vec::new();
            edited::add_effects(edits, cwd, environment, &mut effects);
            only(effects)
        }
        Operation::Search { path } => only(vec![searched(target(path), environment)]),
        Operation::Fetch { urls } => {
            only(urls.iter().map(|url| Effect::new(Action::Fetch, Target::url(url))).collect())
        }
        Operation::WebSearch { query } => only(to_service(Action::Fetch, "web-search", query)),
        Operation::Spawn { kind } => only(vec![Effect::new(Action::Spawn, Target::named(TargetKind::Agent, kind))]),
        Operation::Mcp { server, tool } => {
            let mut effects = to_service(Action::Send, &format!("{server}/{tool}"), &request.input);
            let mut analysis = mcp::analyse(request, (server, tool), effects.remove(0), environment);
            analysis.commands.iter_mut().for_each(client::mark_nested);
            analysis.effects.extend(effects);
            analysis
        }
        Operation::Other => Analysis::default(),
    };
    service::mark_purposes(&mut analysis);
    package::describe_packages(&mut analysis);
    client::add_transfers(request, environment, &mut analysis.effects);
    client::mark_credentials(&mut analysis.effects, environment);
    analysis.effects.iter_mut().for_each(add_site);
    case::mark_new_files(&mut analysis.effects, environment);
    Call {
        id: request.id.clone(),
        kind: request.operation.kind(),
        tool: request.tool.clone(),
        cwd: cwd.clone(),
        root: environment.root.clone(),
        time: request.time,
        commands: analysis.commands,
        effects: analysis.effects,
    }
}

/// The public suffix list is too large for each policy to carry. A host that is its own site needs no attribute.
fn add_site(effect: &mut Effect) {
    let Some(host) = &effect.target.host else { return };
    let site = tokens::site_of(host);
    if site != host {
        effect.attributes.push((attribute::SITE.into(), site.into()));
    }
}

fn searched(target: Target, environment: &Environment) -> Effect {
    let path = Path::new(&target.resolved);
    let tree = if environment.live { path.is_dir() } else { path.extension().is_none() };
    Effect { tree, ..Effect::new(Action::Read, target) }
}

fn to_service(action: Action, service: &str, data: &str) -> Vec<Effect> {
    let target = Target::named(TargetKind::Service, service);
    let mut effects = vec![Effect::new(action, target).with(attribute::DATA, text::shorten(data, SENT_LIMIT))];
    if data.len() > SENT_LIMIT {
        effects.push(Effect::opaque("limit", "it sends more than 1 MiB", Target::none()));
    }
    effects
}
