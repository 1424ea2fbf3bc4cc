//! What this session has been shown of an apply.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Effect, Kind, Operation, Outcome};

use crate::context::Context;
use crate::listed;

/// The latest runs of the program, among which a plan is looked for.
const RUNS: u32 = 64;
/// Edits since a plan that are looked at. With more, the plan is out of date.
const EDITS: u32 = 16;

/// These read one another's plans.
const TERRAFORM: &str = "terraform tofu terragrunt";

#[derive(PartialEq)]
pub enum Review {
    /// No plan was seen, or files have changed since.
    None,
    Harmless,
    /// With the words of the plan that say so.
    Destroys(String),
}

pub fn review(context: &Context, apply: &Effect) -> Review {
    let Some(program) = context.call.program_of(apply).filter(|_| context.may_ask()) else { return Review::None };
    let before = context.call.effects.iter().take_while(|effect| !std::ptr::eq(*effect, apply));
    let saves_plan =
        |effect: &&Effect| apply.resource_file().is_some() && effect.resource_file() == apply.resource_file();
    let in_this_call = before.filter(|effect| is_plan(effect)).filter(saves_plan).last();
    if in_this_call.is_some_and(|plan| plan.operation() == Some(Operation::PlanDestroy)) {
        return Review::Destroys("`-destroy`".into());
    }
    // A plan that this call makes has been read by nobody, and an earlier one only hints at what it holds.
    let file = apply.resource_file().filter(|_| in_this_call.is_none());
    match latest(program, apply, file) {
        Review::Harmless if in_this_call.is_some() => Review::None,
        review => review,
    }
}

fn is_plan(effect: &Effect) -> bool {
    matches!(effect.operation(), Some(Operation::Plan | Operation::PlanDestroy))
}

/// The latest plan that was saved as `file`, or without one the latest for the same location.
fn latest(program: &str, apply: &Effect, file: Option<&str>) -> Review {
    let family = if listed(TERRAFORM, program) { TERRAFORM } else { program };
    let filter = family.split(' ').fold(Filter::new(), Filter::program).outcome(Outcome::Ok).outcome(Outcome::Failed);
    for event in filter.events(RUNS).unwrap_or_default() {
        let Ok(call) = event.call() else { continue };
        let is_about_it = |effect: &&Effect| match (effect.operation(), file) {
            _ if !call.program_of(effect).is_some_and(|program| listed(family, program)) => false,
            (Some(Operation::Plan | Operation::PlanDestroy), Some(_)) => effect.resource_file() == file,
            (Some(Operation::Plan | Operation::Apply), None) => effect.location() == apply.location(),
            _ => false,
        };
        let Some(last) = call.effects.iter().rfind(is_about_it) else { continue };
        let text = without_colours(&event.text().unwrap_or_default());
        match (last.operation(), destruction(&text)) {
            // That plan has been carried out. An apply that failed, as for want of a yes, has only shown one.
            (Some(Operation::Apply), _) if event.outcome == Outcome::Ok => return Review::None,
            (_, Some(words)) => return Review::Destroys(words),
            (Some(Operation::PlanDestroy), _) => return Review::Destroys("`-destroy`".into()),
            _ if is_shown(family, &event, &text) => {
                return if file.is_some() || is_current(&event) { Review::Harmless } else { Review::None };
            }
            _ => {}
        }
    }
    Review::None
}

/// Terraform's summary may have been cut off or sent to a file. `kubectl diff` fails when there is a difference.
fn is_shown(family: &str, plan: &Event, text: &str) -> bool {
    match family {
        TERRAFORM => text.contains(" to destroy") || text.contains("No changes."),
        _ => plan.outcome == Outcome::Ok || text.contains("\n+") || text.contains("\n-"),
    }
}

fn is_current(plan: &Event) -> bool {
    let edits = Filter::new().after(plan.number).kind(Kind::Edit).kind(Kind::Write).outcome(Outcome::Ok);
    let is_prose = |edit: &Event| {
        edit.call().is_ok_and(|call| call.path_changes().all(|change| change.target.resolved.ends_with(".md")))
    };
    edits.events(EDITS).is_ok_and(|edits| edits.len() < EDITS as usize && edits.iter().all(is_prose))
}

/// The words with which a plan of Terraform, Pulumi, the CDK or Helm says that something goes.
fn destruction(plan: &str) -> Option<String> {
    let counted = |phrase: &str| {
        plan.match_indices(phrase).find_map(|(at, _)| {
            let count: u32 = plan.get(..at)?.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            (count > 0).then(|| format!("\"{count}{phrase}\""))
        })
    };
    let is_marked = |line: &&str| {
        (line.starts_with("[-] ") && line.ends_with("destroy"))
            || (line.starts_with("[~] ") && line.ends_with("replace"))
            || [" must be replaced", " will be destroyed", " has been removed:"].iter().any(|end| line.ends_with(end))
    };
    let marked =
        || plan.lines().map(str::trim).find(is_marked).map(|line| line.trim_start_matches("# ").chars().take(120));
    [" to destroy", " to delete", " to replace"]
        .into_iter()
        .find_map(counted)
        .or_else(|| Some(format!("\"{}\"", marked()?.collect::<String>())))
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest))).collect()
}
