//! `status` and `check`: each returns whether the command succeeds.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde_json::{Value, json};

use super::show::{Page, files};
use crate::prereg::lock::{self, Event, LOCK_PATH, LockFile, Pattern};
use crate::prereg::{self, Comparison, LockStatus, Project};

const INTACT: Style = AnsiColor::Green.on_default();
const BROKEN: Style = AnsiColor::Red.on_default();

pub fn status(project: &Project, name: Option<&str>, json: bool, page: &mut Page) -> Result<bool> {
    let file = project.load()?;
    let locks = project.chosen_drift(&file, name, &[])?;
    for lock in &locks {
        if json {
            page.json(&row(&file, lock))?;
            continue;
        }
        summary(lock, page);
        for pattern in patterns(&file, &lock.name) {
            page.row(if pattern.append_only { "append-only" } else { "frozen" }, &pattern.to_string());
        }
        events(&file, &lock.name).for_each(|event| page.event(event));
    }
    if !json {
        if locks.is_empty() {
            page.line("Nothing is frozen. Start with `hookrein prereg freeze PATH`.");
        }
        let live = lock::names(&file.scopes);
        let released: BTreeSet<&str> =
            file.history.iter().map(|event| event.lock.as_str()).filter(|lock| !live.contains(lock)).collect();
        for lock in released.into_iter().filter(|_| name.is_none()) {
            page.line(&format!("{lock}: released"));
            events(&file, lock).for_each(|event| page.event(event));
        }
        if let Some(chain) = file.history.last().and_then(|event| event.fact("chain")) {
            page.line(&format!("chain {chain}"));
        }
    }
    Ok(true)
}

pub fn check(
    project: &Project,
    name: Option<&str>,
    base: Option<&str>,
    allow_amendments: bool,
    page: &mut Page,
) -> Result<bool> {
    let file = match project.load().and_then(|file| prereg::chosen_names(&file, name).map(drop).map(|()| file)) {
        Ok(file) => file,
        Err(error) => {
            page.paragraph("", &format!("{error:#}"));
            return Ok(false);
        }
    };
    let locks = project.chosen_drift(&file, name, &[])?;
    locks.iter().for_each(|lock| summary(lock, page));
    let intact = locks.iter().all(|lock| lock.drift.is_empty());
    if locks.is_empty() {
        page.line("Nothing is frozen.");
    } else if !intact {
        page.line("See `hookrein prereg diff`, then `restore` or `amend --reason TEXT`.");
    }
    let Some(base) = base else { return Ok(intact) };
    let mut comparison = project.compare_with(&file, base)?;
    comparison.unrecorded.retain(|drift| !locks.iter().any(|lock| lock.drift.contains(drift)));
    Ok(against_base(&comparison, base, allow_amendments, page) && intact)
}

fn against_base(comparison: &Comparison, base: &str, allow_amendments: bool, page: &mut Page) -> bool {
    let Comparison { history_rewritten, unrecorded, unlocked, amendments } = comparison;
    if *history_rewritten {
        page.styled(BROKEN, &format!("{LOCK_PATH} no longer has the history that it had at {base}."));
    }
    let unexplained = !unrecorded.is_empty() || !unlocked.is_empty();
    if unexplained {
        page.styled(BROKEN, &format!("Since {base}, with no amendment or release on record:"));
        page.drift(unrecorded);
        unlocked.iter().for_each(|path| page.row("unlocked", if path.is_empty() { "." } else { path }));
    }
    for event in amendments {
        page.line(&format!("Recorded for the lock `{}` since {base}:", event.lock));
        page.event(event);
        for fact in &event.facts {
            if let Some(path) = prereg::amended_path(fact).or((fact.0 == "released").then_some(&fact.1)) {
                page.row(&fact.0, path);
            }
        }
    }
    let unaccepted = !amendments.is_empty() && !allow_amendments;
    if unaccepted {
        page.line("Once these have been reviewed, accept them with --allow-amendments.");
    }
    !(*history_rewritten || unexplained || unaccepted)
}

fn summary(lock: &LockStatus, page: &mut Page) {
    let (style, state) = if lock.drift.is_empty() { (INTACT, "intact") } else { (BROKEN, "drifted") };
    page.styled(style, &format!("{}: {state} ({})", lock.name, files(lock.files)));
    page.drift(&lock.drift);
}

fn row(file: &LockFile, lock: &LockStatus) -> Value {
    let pattern = |pattern: &Pattern| json!({"path": pattern.to_string(), "append_only": pattern.append_only});
    let event = |event: &Event| {
        json!({
            "action": event.action,
            "time": event.fact("time"),
            "commit": event.fact("commit"),
            "reason": event.fact("reason"),
            "agent_shell": event.fact("agent-shell"),
        })
    };
    let drift = lock.drift.iter().map(|drift| json!({"path": drift.path, "change": drift.change.word()}));
    json!({
        "name": lock.name,
        "files": lock.files,
        "intact": lock.drift.is_empty(),
        "drift": drift.collect::<Value>(),
        "patterns": patterns(file, &lock.name).map(pattern).collect::<Value>(),
        "history": events(file, &lock.name).map(event).collect::<Value>(),
    })
}

fn patterns<'a>(file: &'a LockFile, name: &'a str) -> impl Iterator<Item = &'a Pattern> {
    file.scopes.iter().filter(move |scope| scope.lock == name).flat_map(|scope| &scope.patterns)
}

fn events<'a>(file: &'a LockFile, name: &'a str) -> impl Iterator<Item = &'a Event> {
    file.history.iter().filter(move |event| event.lock == name)
}
