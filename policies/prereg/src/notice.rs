//! `drift`: a frozen file is no longer as it was registered.
//!
//! A script can do what no parser sees. The agent is told once for each change, again after each prompt, and whenever
//! it commits.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Call, Judgement, Kind, Level, Outcome, Result, Rule, details, files};

use crate::lock::drift::Drift;
use crate::lock::{LOCK_PATH, parent, steps};
use crate::locks::Locks;
use crate::watch::Drifted;

pub const DRIFT: Rule =
    Rule::context("drift", "A frozen file is no longer as it was registered, or the lock file is damaged.")
        .flow(Some(Level::Context))
        .strict(Some(Level::Ask));

/// How many drifted files a message names.
const NAMED: usize = 5;

/// How many events are searched for the call that preceded a change, or for an earlier notice.
const LOOK_BACK: u32 = 64;

/// The file system's clock lags the hook's by up to a tick, in milliseconds.
const TICK: u64 = 10;

/// How many characters of a call are quoted.
const QUOTED: usize = 120;

pub fn tell(call: &Call, locks: &Locks, drifted: &Drifted, always: bool, judgement: &mut Judgement) {
    let file = locks.absolute(LOCK_PATH);
    // Without a history it is better to repeat than to keep quiet.
    let is_news = |target: &str, time| always || !was_told(target, time).unwrap_or(false);
    if let Some(damage) = &locks.damage
        && is_news(&file, last_change(locks, [LOCK_PATH]))
    {
        let message =
            format!("{} {damage}. Nothing is unlocked. Tell the person: {}", call.display_path(&file), damage.remedy());
        judgement.add(DRIFT.finding(&file, message));
    }
    for (name, drift) in drifted {
        let (target, time) =
            (format!("{file}:{name}"), last_change(locks, drift.iter().map(|drift| drift.path.as_str())));
        if is_news(&target, time) {
            let message = format!(
                "The lock `{name}` no longer holds: {}.{} `hookrein prereg diff` shows how. If this session caused it, \
                 run `hookrein prereg restore` and tell the person. If not, or if the change is needed, report it: only \
                 the person can amend the lock.",
                list(call, locks, drift),
                circumstances(time).ok().flatten().unwrap_or_default(),
            );
            judgement.add(DRIFT.finding(target, message));
        }
    }
}

pub fn list(call: &Call, locks: &Locks, drift: &[Drift]) -> String {
    let describe = |Drift { path, change }: &Drift| {
        let path = locks.absolute(path);
        match change {
            crate::lock::drift::Change::Unreadable(cause) => {
                format!("{} cannot be checked ({cause})", call.display_path(&path))
            }
            _ => format!("{} was {}", call.display_path(&path), change.word()),
        }
    };
    let named = drift.iter().take(NAMED).map(describe).collect::<Vec<_>>().join(", ");
    if drift.len() > NAMED { format!("{named}, and {} more", drift.len() - NAMED) } else { named }
}

/// When the latest of these paths changed. For one that is gone, the nearest folder above it tells.
fn last_change<'a>(locks: &Locks, paths: impl IntoIterator<Item = &'a str>) -> u64 {
    let changed =
        |path: &str| Some(files::fingerprints(&locks.root, &[(path.into(), Some(0))]).ok()?.pop()?.ok()?.changed);
    let nearest =
        |path: &str| changed(path).or_else(|| [""].into_iter().chain(steps(parent(path))).map_while(changed).last());
    paths.into_iter().take(LOOK_BACK as usize).filter_map(nearest).max().unwrap_or_default()
}

fn was_told(target: &str, changed: u64) -> Result<bool> {
    let prompt = Filter::new().kind(Kind::Prompt).latest()?;
    let notices = Filter::new().rule("drift").agent(&details::agent());
    let notices = if let Some(prompt) = prompt { notices.after(prompt.number) } else { notices };
    for event in notices.events(LOOK_BACK)?.iter().filter(|event| event.time >= changed) {
        if event.findings()?.iter().any(|finding| finding.rule == DRIFT.id && finding.target == target) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A sentence on what preceded a change.
fn circumstances(changed: u64) -> Result<Option<String>> {
    let kinds = [Kind::Prompt, Kind::Shell, Kind::Write, Kind::Edit, Kind::Mcp, Kind::Other];
    let events = kinds.into_iter().fold(Filter::new(), Filter::kind).events(LOOK_BACK)?;
    let earlier = events.iter().filter(|event| event.time <= changed + TICK && event.outcome != Outcome::Refused);
    // By time, since a prompt may reach the transcript only after the first call that it led to.
    let before = earlier.max_by_key(|event| (event.time, event.number));
    Ok(match before {
        Some(event) if event.kind == Kind::Prompt => {
            Some(" No call came between the last prompt and the change.".into())
        }
        Some(event) => Some(format!(" The change came after {}.", quote(event)?)),
        None if events.is_empty() || events.len() == LOOK_BACK as usize => None,
        None => Some(" The change came before this session's first call.".into()),
    })
}

fn quote(event: &Event) -> Result<String> {
    let call = event.call()?;
    let own = call.commands.iter().map(|command| command.argv.join(" "));
    let paths = || call.path_changes().filter_map(|effect| Some(call.display_path(effect.path()?).to_owned()));
    let words = own.chain(paths().filter(|_| call.commands.is_empty())).collect::<Vec<_>>().join("; ");
    let mut shown: String = words.chars().take(QUOTED).collect();
    shown.extend((shown.len() < words.len()).then_some('…'));
    Ok(if shown.is_empty() { format!("a call of {}", call.tool) } else { format!("the {} call `{shown}`", call.tool) })
}
