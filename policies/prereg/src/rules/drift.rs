//! A frozen file is no longer as it was registered.
//!
//! A script can do what no parser sees. The agent is told once for each change, again after each prompt, and whenever
//! it commits.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Call, Explanation, Judgement, Kind, Level, Outcome, Result, Rule, details, files};

use crate::lock::drift::Drift;
use crate::lock::{LOCK_PATH, parent, steps};
use crate::locks::Locks;
use crate::watch::Drifted;

pub const RULE: Rule =
    Rule::context("drift", "A frozen file is no longer as it was registered, or the lock file is damaged.")
        .flow(Some(Level::Context))
        .strict(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A registered file that has changed or gone, a new file in a frozen folder, and a damaged lock file. \
        The agent is told with the result of the call that made the change, again after each prompt, and at \
        each commit.",
    why: "A script can change files in ways that no parser foresees, so the files themselves are compared with \
        the lock.",
    instead: "See the change with `hookrein prereg diff`. If this session caused it, run `hookrein prereg restore` \
        and tell the person. Otherwise report it.",
};

/// How many drifted files a message names.
const NAMED_FILES: usize = 5;

/// How many events are searched for the call that preceded a change, or for an earlier remark.
const SEARCHED_EVENTS: u32 = 64;

/// The file system's clock lags the hook's by up to a tick, in milliseconds.
const CLOCK_TICK_MS: u64 = 10;

/// How many characters of a call are quoted.
const QUOTED_CHARACTERS: usize = 120;

pub fn check(call: &Call, locks: &Locks, drifted: &Drifted, always: bool, judgement: &mut Judgement) {
    let file = locks.absolute(LOCK_PATH);
    // Without a history it is better to repeat than to keep quiet.
    let is_news = |target: &str, time| always || !was_told(target, time).unwrap_or(false);
    if let Some(damage) = &locks.damage
        && is_news(&file, last_change(locks, [LOCK_PATH]))
    {
        let message =
            format!("{} {damage}. Nothing is unlocked. Tell the person: {}", call.display_path(&file), damage.remedy());
        judgement.add(RULE.finding(&file, message));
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
                what_preceded(time).ok().flatten().unwrap_or_default(),
            );
            judgement.add(RULE.finding(target, message));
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
    let named = drift.iter().take(NAMED_FILES).map(describe).collect::<Vec<_>>().join(", ");
    if drift.len() > NAMED_FILES { format!("{named}, and {} more", drift.len() - NAMED_FILES) } else { named }
}

/// When the latest of these paths changed. For one that is gone, the nearest folder above it tells.
pub fn last_change<'a>(locks: &Locks, paths: impl IntoIterator<Item = &'a str>) -> u64 {
    let changed =
        |path: &str| Some(files::fingerprints(&locks.root, &[(path.into(), Some(0))]).ok()?.pop()?.ok()?.changed);
    let nearest =
        |path: &str| changed(path).or_else(|| [""].into_iter().chain(steps(parent(path))).map_while(changed).last());
    paths.into_iter().take(SEARCHED_EVENTS as usize).filter_map(nearest).max().unwrap_or_default()
}

fn was_told(target: &str, changed: u64) -> Result<bool> {
    let prompt = Filter::new().kind(Kind::Prompt).latest()?;
    let remarks = Filter::new().rule(&RULE.id).agent(&details::agent());
    let follows_prompt = |event: &&Event| prompt.as_ref().is_none_or(|prompt| order(event) > order(prompt));
    // A remark after a call is kept with that call, which began before the change that it made.
    let since = latest_before(changed)?.filter(|event| event.kind != Kind::Prompt);
    let is_later =
        |event: &&Event| event.time >= changed || since.as_ref().is_some_and(|since| since.number == event.number);
    for event in remarks.events(SEARCHED_EVENTS)?.iter().filter(follows_prompt).filter(is_later) {
        if event.findings()?.iter().any(|finding| finding.rule == RULE.id && finding.target == target) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn prompts_and_changing_calls() -> Result<Vec<Event>> {
    let kinds = [Kind::Prompt, Kind::Shell, Kind::Write, Kind::Edit, Kind::Mcp, Kind::Other];
    kinds.into_iter().fold(Filter::new(), Filter::kind).events(SEARCHED_EVENTS)
}

fn latest_before(changed: u64) -> Result<Option<Event>> {
    let events = prompts_and_changing_calls()?.into_iter();
    let earlier = events.filter(|event| event.time <= changed + CLOCK_TICK_MS && event.outcome != Outcome::Refused);
    Ok(earlier.max_by_key(order))
}

/// By time, since a prompt may reach the transcript only after the first call that it led to.
fn order(event: &Event) -> (u64, u32) {
    (event.time, event.number)
}

/// A sentence on what preceded a change.
fn what_preceded(changed: u64) -> Result<Option<String>> {
    Ok(match latest_before(changed)? {
        Some(event) if event.kind == Kind::Prompt => {
            Some(" No call came between the last prompt and the change.".into())
        }
        Some(event) => Some(format!(" The change came after {}.", quote(&event)?)),
        None if (1..SEARCHED_EVENTS as usize).contains(&prompts_and_changing_calls()?.len()) => {
            Some(" The change came before this session's first call.".into())
        }
        None => None,
    })
}

fn quote(event: &Event) -> Result<String> {
    let call = event.call()?;
    let own = call.commands.iter().map(|command| command.argv.join(" "));
    let paths = || call.path_changes().filter_map(|effect| Some(call.display_path(effect.path()?).to_owned()));
    let words = own.chain(paths().filter(|_| call.commands.is_empty())).collect::<Vec<_>>().join("; ");
    let mut shown: String = words.chars().take(QUOTED_CHARACTERS).collect();
    shown.extend((shown.len() < words.len()).then_some('…'));
    Ok(if shown.is_empty() { format!("a call of {}", call.tool) } else { format!("the {} call `{shown}`", call.tool) })
}
