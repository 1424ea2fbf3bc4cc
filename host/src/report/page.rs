//! The report's HTML. It has no script and loads nothing, and the template escapes every value.

use std::cmp::Reverse;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::timeline::Bars;
use super::{Counts, Machines, Report, StopResolution, StoppedCall, UndoableCall};
use crate::base::{clock, text};

const STYLE: &str = include_str!("style.css");

/// Should a value ever get past the escaping, the browser still runs and fetches nothing.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// Rows of a table of projects or versions.
const ROWS_SHOWN: usize = 100;

/// Files that are named for one call.
const FILES_NAMED: usize = 8;

pub(super) fn render(report: &Report) -> Markup {
    let Report { total, damaged, .. } = report;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                title { "hookrein report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "hookrein report" }
                p.faint {
                    "Made " (local(&clock::format(clock::now()))) "."
                    @if *damaged > 0 { " Damaged lines of the log that are left out: " (damaged) "." }
                }
                dl #totals {
                    @let figures = [
                        ("Calls", total.calls), ("Asked", total.asked), ("Denied", total.denied),
                        ("Remarks", total.remarked), ("Faults", total.faults),
                    ];
                    @for (name, figure) in figures { div { dt { (name) } dd { (figure) } } }
                }
                @match report.timeline.bars() {
                    Some(bars) => {
                        (charts(&bars))
                        @if report.is_collected { (rollout(&report.machines)) }
                        (tables(report)) (stops(report))
                        @if !report.is_collected { (undoable(&report.undoable)) }
                    }
                    None => p { "No call was judged in this time. " code { "hookrein doctor" } " checks the set-up." }
                }
            }
        }
    }
}

fn charts(Bars { step, bars }: &Bars) -> Markup {
    type Part = (&'static str, fn(&Counts) -> usize);
    let chart = |name: &str, parts: &[Part]| {
        let sum = |counts: &Counts| parts.iter().map(|(_, count)| count(counts)).sum::<usize>();
        let most = bars.iter().map(|(_, counts)| sum(counts)).max().unwrap_or_default();
        html! {
            figure {
                figcaption { b { (name) } " per " (step) span.faint { " (at most " (most) ")" } }
                div.bars role="img" aria-label={ (name) " per " (step) } {
                    @for (start, counts) in bars {
                        div title={ (start) ": " (counts.calls) " calls, " (counts.asked) " asked, " (counts.denied) " denied" } {
                            @for (class, count) in parts.iter().filter(|(_, count)| count(counts) > 0) {
                                span class=(class) style={ "height:" (100 * count(counts) / most) "%" } {}
                            }
                        }
                    }
                }
                div.axis.faint { @for (start, _) in bars.iter().take(1).chain(bars.iter().skip(1).next_back()) { span { (start) } } }
            }
        }
    };
    html! {
        section.pair {
            (chart("Calls", &[("none", |counts| counts.calls)]))
            (chart("Stops", &[("deny", |counts| counts.denied), ("ask", |counts| counts.asked)]))
        }
    }
}

fn rollout(machines: &Machines) -> Markup {
    html! {
        section.pair {
            table #machines {
                tr { th { "Last seen running" } th { "Machines, of " (machines.count()) @if machines.is_full { " or more" } } }
                @for (runs, count) in machines.rollout().iter().take(ROWS_SHOWN) { tr { td { (shown(runs)) } td { (count) } } }
            }
        }
    }
}

fn tables(Report { by_rule, by_project, has_answers, .. }: &Report) -> Markup {
    let mut rules = by_rule.all();
    rules.sort_by_key(|tally| Reverse((tally.stopped, tally.fired)));
    let has_shadow = rules.iter().any(|tally| tally.shadow > 0);
    let mut projects: Vec<_> = by_project.iter().collect();
    projects.sort_by_key(|(_, counts)| Reverse(counts.calls));
    html! {
        section.pair {
            table #rules {
                tr {
                    th { "Rule" } th { "Fired" } th { "Stopped" }
                    @if *has_answers { th { "Let through" } }
                    @if has_shadow { th { "Would have stopped" } }
                }
                @for tally in rules {
                    tr {
                        td { (shown(&tally.policy)) "/" (shown(&tally.rule)) } td { (tally.fired) } td { (tally.stopped) }
                        @if *has_answers { td { (tally.approved + tally.waived) } }
                        @if has_shadow { td { (tally.shadow) } }
                    }
                }
            }
            table #projects {
                tr { th { "Project" } th { "Calls" } th { "Asked" } th { "Denied" } }
                @for (root, counts) in projects.iter().take(ROWS_SHOWN) {
                    tr { td { (shown(root)) } td { (counts.calls) } td { (counts.asked) } td { (counts.denied) } }
                }
                @if projects.len() > ROWS_SHOWN { tr.faint { td { "and " (projects.len() - ROWS_SHOWN) " more" } } }
            }
        }
    }
}

fn stops(Report { stops, total, is_collected, has_answers, .. }: &Report) -> Markup {
    html! {
        section #stops {
            h2 { "Stops" }
            @if stops.is_empty() { p { "No call was stopped." } }
            @if stops.len() < total.stops() { p.faint { "These are the latest " (stops.len()) " of " (total.stops()) "." } }
            @for StoppedCall { record, resolution } in stops.values().rev() {
                @let row = &record.row;
                article {
                    header {
                        span class={ "badge " (if row.decision == "deny" { "deny" } else { "ask" }) } { (shown(&row.decision)) }
                        code { (shown(&row.summary)) }
                    }
                    @for finding in &row.findings {
                        p { b { (shown(&finding.policy)) "/" (shown(&finding.rule)) } " " (shown(&finding.message)) }
                    }
                    @for fault in &row.faults { p { (shown(&fault.line())) } }
                    footer.faint {
                        @if *has_answers { b { (resolution.in_words(*is_collected)) } " · " }
                        (local(&record.time)) " · " (shown(&row.tool)) " · " (shown(&record.root)) " · "
                        @if *is_collected && !record.host.is_empty() { (shown(&record.user)) " on " (shown(&record.host)) " · " }
                        code { "hookrein explain " (shown(&record.decision_id)) }
                    }
                }
            }
        }
    }
}

fn undoable(calls: &[UndoableCall]) -> Markup {
    html! {
        section #undo {
            h2 { "What can be undone" }
            @if calls.is_empty() { p { "No call of this time changed a file that is saved." } }
            @for UndoableCall { id, time, root, summary, files, is_compared, commits } in calls {
                article {
                    header { code { (shown(summary)) } }
                    p {
                        @if !files.is_empty() { (if *is_compared { "Changed " } else { "Saved before it: " }) }
                        @for (index, file) in files.iter().take(FILES_NAMED).enumerate() {
                            @if index > 0 { ", " }
                            code { (shown(&file.strip_prefix(root).unwrap_or(file).to_string_lossy())) }
                        }
                        @if files.len() > FILES_NAMED { " and " (files.len() - FILES_NAMED) " more" }
                        @if *commits > 0 { " Branches and stashes that it can bring back: " (commits) }
                    }
                    footer.faint {
                        code { b { "hookrein undo " (shown(id)) } } " · " (local(&clock::format(*time))) " · " (shown(&root.to_string_lossy()))
                    }
                }
            }
        }
    }
}

impl StopResolution {
    fn in_words(self, is_collected: bool) -> &'static str {
        match self {
            Self::Approved if is_collected => "It was approved",
            Self::Waived if is_collected => "It was waived",
            Self::Approved => "You approved it",
            Self::Waived => "You waived it",
            Self::WaivedForGood => "You waived it for good",
            Self::NotRun => "It did not run",
            Self::Denied => "It stayed denied",
        }
    }
}

/// Escaping keeps text from becoming markup. This keeps it from reordering the line around it.
fn shown(said: &str) -> String {
    text::one_line(said)
}

fn local(time: &str) -> String {
    clock::local(time, "%-d %b %Y, %H:%M")
}
