//! `hookrein undo`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::output::{self, STRONG, count};
use crate::base::dirs::Dirs;
use crate::base::{clock, project, text};
use crate::chain::{Chain, CompileMode};
use crate::snapshot::{SavedCall, SavedNode, SkipReason, Store, UndoRequest, UndoStep, UndoVerb};
use crate::undo::{self, Done, LOCK_WAIT, Listed, Recovery, RecoveryState, Restaging, Undo};

/// Skipped paths that are shown for a call, unless `--list` was given its id.
const SKIPPED_SHOWN: usize = 5;

pub fn run(request: &UndoRequest) -> Result<ExitCode> {
    let (dirs, out) = (Dirs::from_env(), &mut anstream::stdout().lock());
    let cwd = std::env::current_dir().context("cannot open the current folder")?;
    if request.purge || request.prune {
        tidy(out, &dirs, &cwd, request.purge)?;
        return Ok(ExitCode::SUCCESS);
    }
    if request.list {
        list(out, &dirs, &cwd, request)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Some(mut undo) = Undo::prepare(&dirs, &cwd, request.id(), &request.selection(&cwd))? else {
        match request.json {
            true => output::json(
                out,
                &json!({"decision_id": null, "files": [], "commits": [], "staged": [], "skipped": []}),
            )?,
            false => writeln!(out, "Nothing to undo here. `hookrein undo --list` shows what was saved.")?,
        }
        return Ok(ExitCode::SUCCESS);
    };
    let done = if request.dry_run { Done::default() } else { undo.carry_out()? };
    let report = UndoOutput { undo: &undo, done: &done, dry_run: request.dry_run, cwd: &cwd, home: undo::home(&dirs) };
    if request.json {
        output::json(out, &report.json())?;
    } else {
        report.print(out)?;
    }
    Ok(ExitCode::from(u8::from(undo.falls_short(&done))))
}

fn tidy(out: &mut impl Write, dirs: &Dirs, cwd: &Path, purge: bool) -> Result<()> {
    let store = Store::new(dirs);
    let pruned = if purge {
        super::review::require_person(false, "run it in your own terminal")?;
        store.purge(LOCK_WAIT)
    } else {
        store.prune(&Chain::load(dirs, project::root(cwd), CompileMode::Patient).undo(), clock::now(), LOCK_WAIT)
    };
    let pruned = pruned.with_context(|| format!("cannot prune {}", store.folder.display()))?;
    let calls = count(pruned.records, "call");
    writeln!(out, "Removed the copies of {calls}: {} freed, {} kept.", size(pruned.freed), size(pruned.kept))?;
    if pruned.pinned > 0 {
        writeln!(out, "The copies of frozen files stay, for `hookrein prereg restore`: {}.", size(pruned.pinned))?;
    }
    Ok(())
}

fn list(out: &mut impl Write, dirs: &Dirs, cwd: &Path, request: &UndoRequest) -> Result<()> {
    let calls = undo::list(dirs, cwd, request.id())?;
    for Listed { record, saved, skipped, changed, is_damaged } in &calls {
        if request.json {
            let mut row = call_json(record, skipped);
            let changed = changed.as_deref().map(paths_json);
            let commits: Vec<_> =
                record.orphans.iter().map(|orphan| json!({"reference": orphan.reference, "tip": orphan.tip})).collect();
            extend(
                &mut row,
                json!({"saved": paths_json(saved), "changed": changed, "commits": commits, "damaged": is_damaged}),
            );
            output::json(out, &row)?;
            continue;
        }
        heading(out, record)?;
        let mut facts = vec![format!("{} saved", count(saved.len(), "file"))];
        facts.extend(
            changed.as_ref().filter(|_| record.undoes.is_none()).map(|changed| format!("{} changed", changed.len())),
        );
        facts.extend(
            record.orphans.iter().map(|orphan| format!("{} was {}", orphan.reference, output::digest(&orphan.tip))),
        );
        facts.extend(is_damaged.then(|| "its list is damaged".into()));
        output::paragraph(out, "  ", &facts.join(", "))?;
        if request.id().is_some() {
            saved.iter().try_for_each(|path| row(out, "saved", path, cwd, ""))?;
            changed.iter().flatten().try_for_each(|path| row(out, "changed", path, cwd, ""))?;
        }
        print_skipped(out, skipped, cwd, if request.id().is_some() { usize::MAX } else { SKIPPED_SHOWN })?;
    }
    if !request.json && request.id().is_none() {
        let store = Store::new(dirs);
        let none = if calls.is_empty() { "Nothing is saved for this project. " } else { "" };
        output::paragraph(
            out,
            "",
            &format!("{none}The store takes {}, in {}.", size(store.bytes_used()), store.folder.display()),
        )?;
        if !Chain::load(dirs, project::root(cwd), CompileMode::Patient).undo().is_enabled() {
            writeln!(out, "Saving is switched off by `undo.enabled` in the config.")?;
        }
    }
    Ok(())
}

struct UndoOutput<'a> {
    undo: &'a Undo,
    done: &'a Done,
    dry_run: bool,
    cwd: &'a Path,
    home: PathBuf,
}

impl UndoOutput<'_> {
    /// A step's word, and its explanation if it needs one.
    fn outcome(&self, step: &UndoStep) -> (&'static str, String) {
        let failure = self.done.failures.get(&step.path);
        match (failure, step.verb, &step.wanted) {
            (Some(why), ..) => ("failed", why.clone()),
            (_, UndoVerb::Leave, _) => ("left", "changed again since; name it to restore it".into()),
            (_, UndoVerb::Lost, SavedNode::Skipped(reason)) => {
                ("lost", format!("there is no copy: {}", reason.in_words()))
            }
            (_, UndoVerb::Lost, _) => ("lost", "there is no copy".into()),
            (_, UndoVerb::Restore, _) => (if self.dry_run { "restore" } else { "restored" }, String::new()),
            (_, UndoVerb::Delete, _) if self.dry_run => ("delete", String::new()),
            (_, UndoVerb::Delete, _) if step.path.is_dir() => ("left", "it is not empty".into()),
            (_, UndoVerb::Delete, _) => ("deleted", String::new()),
        }
    }

    fn diff(&self, step: &UndoStep) -> Option<String> {
        let is_shown = self.dry_run && matches!(step.verb, UndoVerb::Restore | UndoVerb::Delete);
        is_shown.then(|| undo::diff(&self.undo.store, step, &self.home))
    }

    fn print(&self, out: &mut impl Write) -> Result<()> {
        let Undo { plan, recoveries, restagings, .. } = self.undo;
        heading(out, &plan.record)?;
        for step in &plan.steps {
            let (word, why) = self.outcome(step);
            row(out, word, &step.path, self.cwd, &why)?;
            write!(out, "{}", text::printable(&self.diff(step).unwrap_or_default()))?;
        }
        for aside in &self.done.moved_aside {
            row(out, "kept", aside, self.cwd, "a folder that stood in a file's place")?;
        }
        for Restaging { version, state } in restagings {
            let (word, why) = match state {
                RecoveryState::Planned => ("stage", "the version that was staged"),
                RecoveryState::Done => ("staged", "the version that was staged"),
                RecoveryState::Failed(why) => ("unstaged", why.as_str()),
            };
            row(out, word, &version.path, self.cwd, why)?;
        }
        recoveries.iter().try_for_each(|recovery| output::paragraph(out, "  ", &in_words(recovery)))?;
        let is_told = |path: &Path| plan.steps.binary_search_by(|step| step.path.as_path().cmp(path)).is_ok();
        let gaps: Vec<_> = plan.gaps.iter().filter(|(path, _)| !is_told(path)).cloned().collect();
        print_skipped(out, &gaps, self.cwd, SKIPPED_SHOWN)?;
        let is_idle = plan.steps.is_empty() && recoveries.is_empty() && restagings.is_empty();
        match &self.done.id {
            Some(id) => writeln!(out, "What this replaced is saved: `hookrein undo {id}` takes it back.")?,
            None if is_idle => writeln!(out, "Nothing to restore.")?,
            None if self.dry_run => writeln!(out, "This was a dry run, and nothing was changed.")?,
            None => {}
        }
        if is_idle && plan.changed_later > 0 {
            let files = count(plan.changed_later, "saved file");
            output::paragraph(
                out,
                "",
                &format!(
                    "{files} changed only after the call had ended. To restore a file, name it; to restore all, add --force."
                ),
            )?;
        }
        Ok(())
    }

    fn json(&self) -> Value {
        let Undo { plan, recoveries, restagings, .. } = self.undo;
        let file = |step: &UndoStep| {
            let (action, reason) = self.outcome(step);
            let reason = (!reason.is_empty()).then_some(reason);
            json!({"path": step.path.to_string_lossy(), "action": action, "reason": reason, "diff": self.diff(step)})
        };
        let staged = |Restaging { version, state }: &Restaging| {
            let error = if let RecoveryState::Failed(why) = state { Some(why) } else { None };
            json!({"path": version.path.to_string_lossy(), "blob": version.blob, "error": error})
        };
        let commits = |Recovery { orphan, new_ref, state }: &Recovery| {
            let error = if let RecoveryState::Failed(why) = state { Some(why) } else { None };
            json!({"reference": orphan.reference, "tip": orphan.tip, "new_ref": new_ref, "error": error})
        };
        let mut whole = call_json(&plan.record, &plan.gaps);
        let more = json!({
            "dry_run": self.dry_run, "undo_id": self.done.id, "files": Vec::from_iter(plan.steps.iter().map(file)),
            "commits": Vec::from_iter(recoveries.iter().map(commits)), "moved_aside": paths_json(&self.done.moved_aside),
            "staged": Vec::from_iter(restagings.iter().map(staged)),
        });
        extend(&mut whole, more);
        whole
    }
}

fn in_words(Recovery { orphan, new_ref, state }: &Recovery) -> String {
    let tip = output::digest(&orphan.tip);
    let (what, place) = match new_ref {
        Some(name) => (format!("the commit {tip}"), format!("on {}", name.strip_prefix("refs/heads/").unwrap_or(name))),
        None => (format!("the stash {tip}"), "in the list of stashes".into()),
    };
    match state {
        RecoveryState::Planned => format!("would put {what} {place}"),
        RecoveryState::Done => format!("put {what} {place}"),
        RecoveryState::Failed(why) => format!("could not put {what} {place}: {why}"),
    }
}

fn heading(out: &mut impl Write, record: &SavedCall) -> std::io::Result<()> {
    let time = clock::local(&clock::format(record.time), "%b %e %H:%M:%S");
    output::line(out, &format!("{STRONG}{}{STRONG:#}  {time}  ", text::one_line(&record.id)), &record.summary)
}

fn row(out: &mut impl Write, word: &str, path: &Path, cwd: &Path, why: &str) -> std::io::Result<()> {
    let shown = path.strip_prefix(cwd).ok().filter(|inside| !inside.as_os_str().is_empty()).unwrap_or(path);
    let why = if why.is_empty() { String::new() } else { format!(" ({why})") };
    // On one line and with its spaces as they are, so that the name can be copied.
    writeln!(out, "  {word:9} {}", text::printable(&format!("{}{why}", shown.display())).replace('\n', "\\n"))
}

fn print_skipped(
    out: &mut impl Write,
    skipped: &[(PathBuf, SkipReason)],
    cwd: &Path,
    limit: usize,
) -> std::io::Result<()> {
    skipped.iter().take(limit).try_for_each(|(path, reason)| row(out, "not saved", path, cwd, reason.in_words()))?;
    match skipped.len().saturating_sub(limit) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more, which `hookrein undo --list ID` shows"),
    }
}

fn call_json(record: &SavedCall, skipped: &[(PathBuf, SkipReason)]) -> Value {
    let skipped = skipped.iter().map(|(path, reason)| json!({"path": path.to_string_lossy(), "reason": reason}));
    json!({
        "decision_id": record.id, "time": clock::format(record.time), "root": record.root.to_string_lossy(),
        "summary": record.summary, "undoes": record.undoes, "skipped": Vec::from_iter(skipped),
    })
}

fn paths_json(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

fn size(bytes: u64) -> indicatif::HumanBytes {
    indicatif::HumanBytes(bytes)
}
