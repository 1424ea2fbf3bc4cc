//! Stops the agent from switching the guard off.

mod client_settings;
mod commands;
mod files;
mod guarded;
mod reach;
mod rules;
mod variables;

use std::borrow::Cow;

use guarded::Guarded;
use hookrein_sdk::{Action, Call, Judgement, Kind, Need, Policy, Result, Rule, Trigger};
use rules::*;

/// More findings of one rule would only bury the first, so one finding stands for the rest.
const FINDINGS_PER_RULE: usize = 16;

struct Protect;

impl Policy for Protect {
    type Settings = ();
    const NAME: &str = "protect";
    const NEEDS: &[Need] = &[Need::Files];
    const TRIGGERS: &[Trigger] = &[
        // Most calls are writes that are far from the guard, and they need not load this policy.
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Text("hookrein")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("hookrein")]),
        // These files may set hookrein's variables, and an edit of a value need not name one.
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Text("/.env")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("/.env")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("shrc")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("shenv")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text("profile")]),
        Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text(".fish")]),
        // The saved files lie in the state folder. `Guarded` would match every search of the project.
        Trigger::All(&[Trigger::Action(Action::Read), Trigger::Text("/hookrein"), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Read), Trigger::Text("/state"), Trigger::Guarded]),
        Trigger::All(&[Trigger::Action(Action::Read), Trigger::Text("/.local"), Trigger::Guarded]),
        Trigger::Attribute("credentials", "client"),
        Trigger::Action(Action::Delete),
        Trigger::Action(Action::Move),
        Trigger::Action(Action::Link),
        Trigger::Action(Action::Chmod),
        Trigger::Action(Action::Execute),
        Trigger::Action(Action::Opaque),
        Trigger::Kind(Kind::Mcp),
        Trigger::Word(Cow::Borrowed("hookrein")),
        Trigger::Word(Cow::Borrowed("HOOKREIN_")),
        Trigger::program("pkill"),
    ];
    const ALWAYS_ASKS: &[Rule] = Self::RULES;
    hookrein_sdk::rules![
        config,
        state,
        saved_files,
        binary,
        registration,
        transcript,
        credentials,
        self_approval,
        loosen,
        unguarded_client,
        unclear,
        unseen,
    ];

    fn evaluate(call: &Call, _: &(), judgement: &mut Judgement) -> Result {
        let guarded = Guarded::default();
        let findings = commands::judge(call, &guarded)
            .into_iter()
            .chain(files::judge(call, &guarded))
            .chain(credentials::check(call))
            .chain(unclear::check_mcp_tool(call, &guarded))
            .chain(unseen::check(call));
        findings.for_each(|finding| judgement.add(finding));
        judgement.condense(FINDINGS_PER_RULE);
        Ok(())
    }
}

hookrein_sdk::export!(Protect);
