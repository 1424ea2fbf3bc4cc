//! Holds a plan and its tests as they were registered with `hookrein prereg freeze`.

mod change;
mod commands;
mod gate;
#[allow(dead_code, unused_imports, reason = "the host compiles this folder too, and uses the rest")]
mod lock;
mod locks;
mod mention;
mod notice;
mod reach;
mod watch;

use std::borrow::Cow;

use hookrein_sdk::{Action, Call, Configuration, Judgement, Kind, Need, Policy, Result, Rule, Trigger, files};

use self::gate::Gate;
use self::lock::LOCK_PATH;
use self::locks::Locks;
use self::watch::Watch;

/// How every stop ends.
const REPORT: &str =
    "Do not work round the lock. If the task cannot be done within it, report the conflict to the person.";

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Settings {
    gates: Vec<Gate>,
}

struct Prereg;

impl Policy for Prereg {
    type Settings = Settings;
    const NAME: &str = "prereg";
    const RULES: &[Rule] = &[
        change::FROZEN,
        change::APPEND_ONLY,
        mention::UNCLEAR,
        notice::DRIFT,
        gate::GATE,
        change::DAMAGED_LOCK,
        commands::UNLOCK,
        commands::FREEZE,
    ];
    const TRIGGERS: &[Trigger] = &[Trigger::File(Cow::Borrowed(LOCK_PATH)), Trigger::program("hookrein")];
    const NEEDS: &[Need] = &[Need::Files, Need::History];
    const SETTINGS_HELP: &[(&str, &str)] =
        &[("gates", "Commands that may run only while a lock exists and is intact, each as { command, lock }.")];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        settings.gates.iter().try_for_each(Gate::validate)?;
        let mut configuration = Configuration::of::<Self>();
        // A gate matters most where there is no lock yet.
        configuration.triggers.extend((!settings.gates.is_empty()).then_some(Trigger::Kind(Kind::Shell)));
        Ok(configuration)
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        commands::judge(call, judgement);
        let only_looks = matches!(call.kind, Kind::Read | Kind::Search | Kind::Fetch | Kind::Spawn);
        let mut all = Vec::new();
        for root in files::roots()? {
            all.extend(Locks::open(call, root, if only_looks { locks::SMALL } else { u64::MAX })?);
        }
        let gated = gate::gated(call, &settings.gates);
        let commits =
            call.effects_of(Action::Send).any(|effect| matches!(effect.attributes.get("via"), Some("commit" | "push")));
        let watch = if commits || !gated.is_empty() { Watch::Everything } else { Watch::Turn };
        for locks in &all {
            change::judge(call, locks, judgement)?;
            mention::judge(call, locks, judgement);
        }
        let mut checked = Vec::new();
        for locks in &all {
            let drift = watch.drift(locks)?;
            if !commands::attends_to_drift(call) {
                notice::tell(call, locks, &drift, commits, judgement);
            }
            checked.push((locks, drift));
        }
        gate::judge(call, &gated, &checked, judgement);
        Ok(())
    }
}

hookrein_sdk::export!(Prereg);
