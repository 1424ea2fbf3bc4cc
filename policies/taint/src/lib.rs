//! Follows data from where it came to where it goes: secrets outward, and what strangers wrote inward.

mod describe;
mod hosts;
mod injection;
mod mcp;
mod rules;
mod secrets;
mod settings;
mod trail;
mod trees;
mod wording;

use hookrein_sdk::{Call, Cause, Judgement, Kind, Need, Policy, Problem, ProblemKind, Result, details};

use crate::rules::{
    injected_action, injected_instructions, injected_target, secret_committed, secret_leaving, secret_printed,
};
use crate::settings::Settings;

struct Taint;

impl Policy for Taint {
    type Settings = Settings;
    const NAME: &str = "taint";
    hookrein_sdk::rules![
        secret_leaving,
        secret_committed,
        secret_printed,
        injected_target,
        injected_action,
        injected_instructions
    ];
    const NEEDS: &[Need] = &[Need::History, Need::Files];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let tool = (call.kind == Kind::Mcp).then(|| mcp::Tool::of(call, &details::input(), settings)).transpose()?;
        // One check that cannot finish must not keep the others from running.
        let leaving = secret_leaving::check(call, tool.as_ref(), settings, judgement);
        let committed = secret_committed::check(call, settings, judgement);
        let printed = secrets::printing::printed_by(call, settings);
        let shown = printed.as_deref().unwrap_or_default();
        secret_printed::report(shown, judgement);
        let injection = injection::check(call, tool.as_ref(), shown, settings, judgement);
        let unread = call.effects.iter().find(|effect| effect.cause() == Some(Cause::Limit));
        let whole = unread.map_or(Ok(()), |effect| Err(too_large(effect.reason.clone().unwrap_or_default())));
        leaving.and(committed).and(printed).and(injection).and(whole)
    }
}

hookrein_sdk::export!(Taint);

/// Past a limit the call is reported as not judged, so that padding hides nothing.
fn too_large(reason: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::TooLarge, reason)
}

/// Files and git are not there in a recording, nor outside the project. Their names still tell something.
fn if_visible<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(Problem { kind: ProblemKind::Unavailable | ProblemKind::Denied | ProblemKind::NotFound, .. }) => Ok(None),
        answer => answer.map(Some),
    }
}
