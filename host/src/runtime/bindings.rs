//! The contract's generated types, and the host's own types converted to them.

use crate::model;

include!(concat!(env!("OUT_DIR"), "/bindings.rs"));

pub use self::hookrein::policy::{details, diagnostics, files, git, history, types, undo};

pub fn attributes(attributes: &model::Attributes) -> Vec<Attribute> {
    attributes.iter().map(|(name, value)| Attribute { name: name.clone(), value: value.clone() }).collect()
}

pub fn call_result(result: &model::CallResult, text: String) -> types::CallResult {
    let file =
        |file: &model::ChangedFile| types::ChangedFile { path: file.path.clone(), action: file.action.as_str().into() };
    let changed = result.changed.as_ref().map(|files| files.iter().map(file).collect());
    types::CallResult { number: result.number, outcome: result.outcome.as_str().into(), text, changed }
}

impl From<&model::Call> for Call {
    fn from(call: &model::Call) -> Self {
        Self {
            id: call.id.clone(),
            kind: call.kind.as_str().into(),
            tool: call.tool.clone(),
            cwd: call.cwd.clone(),
            root: call.root.clone(),
            time: call.time,
            commands: call.commands.iter().map(Into::into).collect(),
            effects: call.effects.iter().map(Into::into).collect(),
        }
    }
}

impl From<&model::Command> for types::Command {
    fn from(command: &model::Command) -> Self {
        Self {
            argv: command.argv.clone(),
            cwd: command.cwd.clone(),
            stdin: command.stdin.clone(),
            requires: command.requires.clone(),
            decisive: command.decisive,
            attributes: attributes(&command.attributes),
        }
    }
}

impl From<&model::Effect> for types::Effect {
    fn from(effect: &model::Effect) -> Self {
        let model::Target { kind, written, resolved, host } = effect.target.clone();
        Self {
            action: effect.action.as_str().into(),
            target: types::Target { kind: kind.as_str().into(), written, resolved, host },
            tree: effect.tree,
            certain: effect.certain,
            reason: effect.reason.clone(),
            command: effect.command,
            sources: effect.sources.clone(),
            attributes: attributes(&effect.attributes),
        }
    }
}

impl From<model::Problem> for types::Problem {
    fn from(problem: model::Problem) -> Self {
        Self { kind: problem.kind.as_str().into(), message: problem.message }
    }
}

impl From<model::Level> for Level {
    fn from(level: model::Level) -> Self {
        match level {
            model::Level::Context => Self::Context,
            model::Level::Ask => Self::Ask,
            model::Level::Deny => Self::Deny,
        }
    }
}

impl From<Level> for model::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Context => Self::Context,
            Level::Ask => Self::Ask,
            Level::Deny => Self::Deny,
        }
    }
}
