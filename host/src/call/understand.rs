//! Works out the commands and effects of a request.

use std::path::Path;

use super::{Action, Call, Edit, Effect, Operation, Request, Site, Target, TargetKind};
use crate::shell::{self, Analysis};
use crate::text;

/// Bytes of a file's new text that an effect carries. The rest is in the call's changes.
const WRITTEN_LIMIT: usize = 64 << 10;

/// Bytes of what is sent to a service that an effect carries. More is reported as opaque.
const SENT_LIMIT: usize = 1 << 20;

pub fn understand(request: &Request, site: &Site) -> Call {
    let cwd = &request.cwd;
    let only = |effects| Analysis { effects, ..Analysis::default() };
    let analysis = match &request.operation {
        Operation::Shell { script, dialect } => shell::analyse(script, *dialect, cwd, site),
        Operation::Read { paths } => {
            only(paths.iter().map(|path| Effect::new(Action::Read, site.path(cwd, path))).collect())
        }
        Operation::Change { edits } => only(edits.iter().map(|edit| edited(edit, cwd, site)).collect()),
        Operation::Search { path } => only(vec![searched(site.path(cwd, path), site)]),
        Operation::Fetch { urls } => {
            only(urls.iter().map(|url| Effect::new(Action::Fetch, Target::url(url))).collect())
        }
        Operation::WebSearch { query } => only(to_service(Action::Fetch, "web-search", query)),
        Operation::Spawn { kind } => only(vec![Effect::new(Action::Spawn, Target::named(TargetKind::Agent, kind))]),
        Operation::Mcp { server, tool } => only(to_service(Action::Send, &format!("{server}/{tool}"), &request.input)),
        Operation::Other => Analysis::default(),
    };
    Call {
        id: request.id.clone(),
        kind: request.operation.kind(),
        tool: request.tool.clone(),
        cwd: request.cwd.clone(),
        root: site.root.clone(),
        time: request.time,
        commands: analysis.commands,
        effects: analysis.effects,
    }
}

fn edited(edit: &Edit, cwd: &str, site: &Site) -> Effect {
    let target = site.path(cwd, edit.path());
    let is_new = site.live && matches!(Path::new(&target.resolved).try_exists(), Ok(false));
    let effect = Effect::new(if is_new { Action::Create } else { Action::Modify }, target);
    match edit {
        Edit::Write { content, .. } => effect.with("data", text::shorten(content, WRITTEN_LIMIT)),
        Edit::Replace { replacements, .. } => {
            let new: Vec<_> = replacements.iter().map(|part| part.new.as_str()).collect();
            effect.with("data", text::shorten(&new.join("\n"), WRITTEN_LIMIT))
        }
        Edit::Unknown { .. } => effect,
    }
}

fn searched(target: Target, site: &Site) -> Effect {
    let path = Path::new(&target.resolved);
    let tree = if site.live { path.is_dir() } else { path.extension().is_none() };
    Effect { tree, ..Effect::new(Action::Read, target) }
}

fn to_service(action: Action, service: &str, data: &str) -> Vec<Effect> {
    let target = Target::named(TargetKind::Service, service);
    let mut effects = vec![Effect::new(action, target).with("data", text::shorten(data, SENT_LIMIT))];
    if data.len() > SENT_LIMIT {
        effects.push(Effect::opaque("limit", "it sends more than 1 MiB", Target::none()));
    }
    effects
}
