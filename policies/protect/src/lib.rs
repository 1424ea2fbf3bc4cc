//! Stops the agent from switching the guard off.

mod commands;
mod files;
mod rules;
mod servers;
mod settings;

use std::borrow::Cow;

use hookrein_sdk::{Action, Call, Judgement, Kind, Need, Policy, Result, Rule, Trigger};

struct Protect;

impl Policy for Protect {
    type Settings = ();
    const NAME: &str = "protect";
    const RULES: &[Rule] = rules::ALL;
    const NEEDS: &[Need] = &[Need::Files];
    const TRIGGERS: &[Trigger] = &[
        // Most calls are writes that are far from the guard, and they need not load this policy.
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Text("hookrein")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("hookrein")]),
        Trigger::Action(Action::Delete),
        Trigger::Action(Action::Move),
        Trigger::Action(Action::Link),
        Trigger::Action(Action::Chmod),
        Trigger::Action(Action::Execute),
        Trigger::Action(Action::Opaque),
        Trigger::Kind(Kind::Mcp),
        Trigger::Word(Cow::Borrowed("hookrein")),
        Trigger::Program(Cow::Borrowed("pkill")),
    ];

    fn evaluate(call: &Call, _: &(), judgement: &mut Judgement) -> Result {
        let guarded = files::Guarded::default();
        commands::judge(call, &guarded, judgement);
        files::judge(call, &guarded, judgement);
        servers::judge(call, &guarded).into_iter().for_each(|finding| judgement.add(finding));
        let past_limit = call.effects_of(Action::Opaque).find(|effect| effect.attributes.get("cause") == Some("limit"));
        if past_limit.is_some() {
            judgement.add(rules::UNSEEN.finding("limit", "Part of this was not read, so it could change the guard."));
        }
        Ok(())
    }
}

hookrein_sdk::export!(Protect);
