//! Follows data from where it came to where it goes: secrets outward, and what strangers wrote inward.

mod describe;
mod hosts;
mod injection;
mod language;
mod mcp;
mod secrets;
mod settings;
mod trail;
mod trees;

use hookrein_sdk::{Call, Judgement, Kind, Need, Policy, Problem, ProblemKind, Result, Rule, details};

use crate::settings::Settings;

struct Taint;

impl Policy for Taint {
    type Settings = Settings;
    const NAME: &str = "taint";
    const RULES: &[Rule] =
        &[secrets::LEAVING, secrets::COMMITTED, injection::TARGET, injection::ACTION, injection::INSTRUCTIONS];
    const NEEDS: &[Need] = &[Need::History, Need::Files];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let tool = (call.kind == Kind::Mcp).then(|| mcp::Tool::of(call, &details::input(), settings)).transpose()?;
        // One check that cannot finish must not keep the others from running.
        let secrets = secrets::check(call, tool.as_ref(), settings, judgement);
        let injection = injection::check(call, tool.as_ref(), settings, judgement);
        let unread = call.effects.iter().find(|effect| effect.attributes.get("cause") == Some("limit"));
        let whole = unread.map_or(Ok(()), |effect| Err(too_large(effect.reason.clone().unwrap_or_default())));
        secrets.and(injection).and(whole)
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
