//! Says once that a result speaks to the agent.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Judgement, Kind, Result, details};

use super::addressed::is_addressed;
use super::origin::{self, normalise};
use super::table::Origin;
use crate::describe;
use crate::rules::injected_instructions;
use crate::settings::Settings;

/// How many of the agent's latest calls are looked at, since several results arrive at once from a batch.
const LATEST: u32 = 4;

pub fn check(settings: &Settings, judgement: &mut Judgement) -> Result {
    let mut noticed = Vec::new();
    let latest = Filter::new().agent(&details::agent()).events(LATEST)?;
    for (at, event) in latest.iter().enumerate() {
        if !matches!(event.kind, Kind::Fetch | Kind::Mcp | Kind::Shell | Kind::Read | Kind::Search) {
            continue;
        }
        let call = event.call()?;
        if origin::of_call(&call, settings) < Origin::Dependency || !is_addressed(&normalise(&event.text()?)) {
            continue;
        }
        for later in latest.iter().take(at).filter(|later| later.kind != Kind::Prompt) {
            noticed.extend(later.findings()?.iter().filter_map(injected_instructions::reported_call));
        }
        if !noticed.contains(&event.number) {
            judgement.add(injected_instructions::finding(event.number, &describe::call(&call)));
        }
    }
    Ok(())
}
