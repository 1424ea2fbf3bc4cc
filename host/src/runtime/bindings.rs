//! The contract's generated types, and the host's own types converted to them.

use crate::{call, problem, verdict};

wasmtime::component::bindgen!({ path: "wit", world: "policy", imports: { default: trappable } });

pub use self::hookrein::policy::{details, diagnostics, files, git, history, types};

pub fn attributes(attributes: &call::Attributes) -> Vec<Attribute> {
    attributes.iter().map(|(name, value)| Attribute { name: name.clone(), value: value.clone() }).collect()
}

impl From<&call::Call> for Call {
    fn from(call: &call::Call) -> Self {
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

impl From<&call::Command> for types::Command {
    fn from(command: &call::Command) -> Self {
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

impl From<&call::Effect> for types::Effect {
    fn from(effect: &call::Effect) -> Self {
        let call::Target { kind, written, resolved, host } = effect.target.clone();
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

impl From<problem::Problem> for types::Problem {
    fn from(problem: problem::Problem) -> Self {
        Self { kind: problem.kind.as_str().into(), message: problem.message }
    }
}

impl From<verdict::Level> for Level {
    fn from(level: verdict::Level) -> Self {
        match level {
            verdict::Level::Context => Self::Context,
            verdict::Level::Ask => Self::Ask,
            verdict::Level::Deny => Self::Deny,
        }
    }
}

impl From<Level> for verdict::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Context => Self::Context,
            Level::Ask => Self::Ask,
            Level::Deny => Self::Deny,
        }
    }
}
