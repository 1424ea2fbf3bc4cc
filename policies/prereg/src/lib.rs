//! Holds a plan and its tests as they were registered with `hookrein prereg freeze`.

mod change;
mod commands;
mod gates;
#[allow(dead_code, unused_imports, reason = "the host compiles this folder too, and uses the rest")]
mod lock;
mod locks;
mod reach;
mod rules;
mod tools;
mod watch;

use std::borrow::Cow;

use hookrein_sdk::{
    Action, Call, CallResult, Configuration, Judgement, Kind, Need, Policy, Result, Rule, Trigger, Turn, Via, files,
    paths,
};

use self::gates::Gate;
use self::lock::LOCK_PATH;
use self::locks::Locks;
use self::rules::{append_only, damaged_lock, drift, freeze, frozen, gate, unclear, unlock, unresolved_drift};
use self::watch::Watch;

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Settings {
    gates: Vec<Gate>,
}

const HAS_LOCK: Trigger = Trigger::File(Cow::Borrowed(LOCK_PATH));

struct Prereg;

impl Policy for Prereg {
    type Settings = Settings;
    const NAME: &str = "prereg";
    hookrein_sdk::rules![frozen, append_only, unclear, drift, unresolved_drift, gate, damaged_lock, unlock, freeze];
    const ALWAYS_ASKS: &[Rule] = &[unlock::RULE, freeze::RULE];
    const TRIGGERS: &[Trigger] = &[
        HAS_LOCK,
        Trigger::program("hookrein"),
        Trigger::All(&[Trigger::AfterCall, Trigger::Changed(""), HAS_LOCK]),
        Trigger::All(&[Trigger::EndOfTurn, HAS_LOCK]),
    ];
    const NEEDS: &[Need] = &[Need::Files, Need::History];
    const SETTINGS_HELP: &[(&str, &str)] =
        &[("gates", "Commands that may run only while a lock exists and is intact, each as { command, lock }.")];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        settings.gates.iter().try_for_each(Gate::validate)?;
        let mut configuration = Configuration::of::<Self>();
        // A gate matters most where there is no lock yet.
        if !settings.gates.is_empty() {
            configuration.triggers.extend([Kind::Shell, Kind::Mcp].map(Trigger::Kind));
        }
        Ok(configuration)
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        unlock::check_commands(call, judgement);
        freeze::check(call, judgement);
        let only_looks = matches!(call.kind, Kind::Read | Kind::Search | Kind::Fetch | Kind::Spawn);
        let all = open_all(call, if only_looks { locks::SMALL_LOCK_BYTES } else { u64::MAX })?;
        let gated = gates::gated(call, &settings.gates);
        let commits = call.effects_of(Action::Send).any(|effect| matches!(effect.via(), Some(Via::Commit | Via::Push)));
        let watch = if commits || !gated.is_empty() { Watch::Everything } else { Watch::Slice };
        for locks in &all {
            unlock::check_lock_file(call, locks, judgement);
            damaged_lock::check(call, locks, judgement);
            change::check(call, locks, judgement)?;
            unclear::check(call, locks, judgement);
            tools::check(call, locks, judgement);
        }
        let mut checked = Vec::new();
        for locks in &all {
            let drift = watch.drift(locks)?;
            if !commands::attends_to_drift(call) {
                drift::check(call, locks, &drift, commits, judgement);
            }
            checked.push((locks, drift));
        }
        gate::check(call, &gated, &checked, judgement);
        Ok(())
    }

    fn after_call(call: &Call, result: &CallResult, _: &Settings, judgement: &mut Judgement) -> Result {
        for locks in &open_all(call, u64::MAX)? {
            let is_frozen =
                |path| paths::relative(path, &locks.root).is_some_and(|path| locks.holder(path, false).is_some());
            let is_hit = result.changed.iter().flatten().any(|file| is_frozen(&file.path));
            let drift = if is_hit { Watch::Everything } else { Watch::Slice }.drift(locks)?;
            drift::check(call, locks, &drift, is_hit, judgement);
        }
        Ok(())
    }

    fn end_of_turn(turn: &Turn, _: &Settings, judgement: &mut Judgement) -> Result {
        let call = turn.as_call();
        for locks in &open_all(&call, u64::MAX)? {
            unresolved_drift::check(&call, locks, &Watch::Everything.drift(locks)?, judgement);
        }
        Ok(())
    }
}

/// The lock file of each root. `limit` is as for [`Locks::open`].
fn open_all(call: &Call, limit: u64) -> Result<Vec<Locks>> {
    files::roots()?.into_iter().filter_map(|root| Locks::open(call, root, limit).transpose()).collect()
}

hookrein_sdk::export!(Prereg);
