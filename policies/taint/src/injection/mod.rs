//! Holds a call by two facts: its [origin](origin) in something that the agent read, and its reach. [`table`] has the rule.
//!
//! Each of the other modules finds one sort of reach in the call, and traces the values that decide it.

mod acts;
mod addressed;
mod inquiry;
mod links;
mod notice;
mod origin;
mod packages;
mod parties;
mod requests;
mod table;
mod written;

use hookrein_sdk::{Call, Judgement, Result};

use self::inquiry::Inquiry;
pub use self::origin::normalise;
use crate::mcp::Tool;
use crate::rules::{injected_target, secret_leaving};
use crate::secrets::printing::Printed;
use crate::settings::Settings;

pub fn check(
    call: &Call,
    tool: Option<&Tool>,
    printed: &[Printed],
    settings: &Settings,
    judgement: &mut Judgement,
) -> Result {
    // A remark stops nothing, so an unreadable history is no reason to hold a call that no other rule covers.
    _ = notice::check(settings, judgement);
    let has_rule = |judgement: &Judgement, rule: &str| judgement.rules().contains(&rule);
    // A tool that runs a command or changes a file here is judged by those effects.
    let tool = tool.filter(|_| call.commands.is_empty() && call.path_changes().next().is_none());
    let inquiry = Inquiry::new(call, tool, settings, has_rule(judgement, &secret_leaving::RULE.id));
    let writes = written::by(&inquiry)?;
    let targets = parties::check(&inquiry, &writes, judgement)
        .and(packages::check(&inquiry, &writes, judgement))
        .and(links::check(&inquiry, judgement))
        .and(acts::check(&inquiry, &writes, printed, judgement));
    // A request that is held for whom it reaches needs no second reason.
    if has_rule(judgement, &injected_target::RULE.id) {
        targets
    } else {
        targets.and(requests::check(&inquiry, judgement))
    }
}
