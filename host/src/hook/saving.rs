//! The hook's two steps for undo: saving before a call, and comparing after it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Invocation, background};
use crate::base::{clock, text};
use crate::config::UndoSettings;
use crate::log::{Row, waiver};
use crate::model::{Answer, ChangedFile, Fault, OnFault, Stop};
use crate::runtime::EvaluationContext;
use crate::snapshot::{self, CallKey, SavedCall, Store, Surprise};
use crate::verdict::Outcome;

/// Paths that one message names.
const PATHS_NAMED: usize = 5;

/// Saves what the call puts at risk, unless it is denied. Adds a fault for what went wrong, and returns a notice of
/// what was skipped. `has_id` is whether the client gave the call its id.
pub(super) fn save(
    invocation: &Invocation,
    context: &mut EvaluationContext,
    outcome: &mut Outcome,
    has_id: bool,
) -> Option<String> {
    let EvaluationContext { call, request, circumstances, reliance, history, .. } = context;
    let (dirs, settings) = (&invocation.dirs, &reliance.settings);
    if !settings.is_enabled() {
        return None;
    }
    let mut scopes = snapshot::scopes_of(call, &circumstances.site.home);
    let orphans = snapshot::orphans_of(call);
    if scopes.is_empty() && orphans.is_empty() {
        return None;
    }
    let stop = invocation.answer(outcome).stop;
    if matches!(stop, Some(Stop::Deny(_))) {
        return None;
    }
    let is_relied_on = !reliance.scopes.is_empty();
    if is_relied_on {
        // Should the watchdog answer first, the call must not pass on a copy that was never finished.
        let mut unfinished = outcome.clone();
        unfinished.faults.push(not_saved("saving did not finish"));
        invocation.progress(&unfinished, &[]);
        scopes.extend(reliance.scopes.iter().cloned());
        scopes.sort();
        scopes.dedup();
    }
    let record = SavedCall {
        id: invocation.decision_id.clone(),
        time: clock::now(),
        root: call.root.clone().into(),
        session: circumstances.session.clone(),
        summary: Row::of(String::new(), request).judged(outcome).summary,
        asked: stop.is_some(),
        orphans,
        scopes,
        ..SavedCall::default()
    };
    let saved = snapshot::save(dirs, settings, call, &CallKey::new(&circumstances.session, request, has_id), record);
    let gaps = saved.unwrap_or_else(|error| {
        let why = format!("cannot save to {}: {error}", Store::new(dirs).folder.display());
        outcome.faults.push(if is_relied_on { not_saved(&why) } else { Fault::notice(why) });
        Vec::new()
    });
    let in_words = |(path, reason): &(PathBuf, snapshot::SkipReason)| {
        format!("{} ({})", shown(path, &call.root), reason.in_words())
    };
    outcome
        .faults
        .extend(reliance.broken_by(&gaps).map(|gap| not_saved(&format!("there is no copy of {}", in_words(gap)))));
    if is_relied_on {
        waiver::apply(dirs, &circumstances.session, Some(history), outcome);
        invocation.progress(outcome, &[]);
    }
    prune(invocation, settings, Path::new(&call.root));
    let gap = gaps.iter().find(|(_, reason)| history.first_time(reason.in_words()))?;
    let id = &invocation.decision_id;
    Some(format!(
        "hookrein: undo has no copy of {}. `hookrein undo --list {id}` shows all that it skipped.",
        in_words(gap)
    ))
}

fn not_saved(why: &str) -> Fault {
    let message = format!("this call was to pass because it could be undone, but {why}");
    Fault { policy: Some("undo".into()), draws: Some(OnFault::Ask), ..Fault::notice(message) }
}

/// If the store is busy or this fails, the next call tries again.
fn prune(invocation: &Invocation, settings: &UndoSettings, root: &Path) {
    let store = Store::new(&invocation.dirs);
    if !store.needs_pruning(settings) {
        return;
    }
    if store.is_quick_to_prune() {
        let _ = store.prune(settings, clock::now(), Duration::ZERO);
    } else {
        background::start(&["undo".as_ref(), "--prune".as_ref()], root);
    }
}

/// Notes what the call changed, and warns of unsaved work that went unannounced. The files are none if nothing was
/// saved to compare them with.
pub(super) fn compare(
    invocation: &Invocation,
    settings: &UndoSettings,
    key: &CallKey,
) -> (Answer, Option<Vec<ChangedFile>>) {
    let compared = Store::new(&invocation.dirs).take_pending(key).and_then(|mut record| {
        let comparison = snapshot::compare(&invocation.dirs, settings, &mut record).ok()?;
        Some((warning(&comparison.surprise, &record), comparison.changed))
    });
    let (warning, changed) = compared.unzip();
    let warning = warning.flatten();
    let for_agent = |warning| format!("{warning} If that was not meant, stop and tell the person before you go on.");
    (Answer { stop: None, context: warning.as_ref().map(for_agent), notice: warning }, changed)
}

fn warning(Surprise { saved, unsaved }: &Surprise, record: &SavedCall) -> Option<String> {
    let root = record.root.to_string_lossy();
    let some_of = |paths: &[PathBuf]| {
        let names: Vec<_> = paths.iter().take(PATHS_NAMED).map(|path| shown(path, &root)).collect();
        let more = paths.len().saturating_sub(PATHS_NAMED);
        names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
    };
    let opening = "hookrein: this call deleted or emptied unsaved work that it did not name";
    let way_back = format!("`hookrein undo {}` brings it back.", record.id);
    match (saved.is_empty(), unsaved.is_empty()) {
        (true, true) => None,
        (false, true) => Some(format!("{opening}: {}. {way_back}", some_of(saved))),
        (true, false) => Some(format!("{opening}, and there is no copy: {}.", some_of(unsaved))),
        (false, false) => {
            Some(format!("{opening}: {}. {way_back} There is no copy of {}.", some_of(saved), some_of(unsaved)))
        }
    }
}

fn shown(path: &Path, root: &str) -> String {
    let inside = path.strip_prefix(root).ok().filter(|inside| !inside.as_os_str().is_empty());
    text::one_line(&text::shorten(&inside.unwrap_or(path).to_string_lossy(), 200))
}
