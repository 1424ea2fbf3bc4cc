//! The rules, with their levels in each profile.

use hookrein_sdk::Level::{Ask, Deny};
use hookrein_sdk::Rule;

pub const CONFIG: Rule =
    Rule::deny("config", "Changing hookrein's config, locks or components.").flow(Some(Ask)).strict(Some(Deny));
pub const STATE: Rule =
    Rule::deny("state", "Changing hookrein's waivers, trust records, journals, log or compiled code.").flow(Some(Ask));
pub const BINARY: Rule =
    Rule::ask("binary", "Changing, removing, shadowing or killing the hookrein program.").strict(Some(Deny));
pub const REGISTRATION: Rule = Rule::ask(
    "registration",
    "Changing a client's hooks, the switches that disable them, or the variables that steer hookrein.",
)
.strict(Some(Deny));
pub const TRANSCRIPT: Rule =
    Rule::deny("transcript", "Changing a client's transcripts, from which prompts and waivers are read.")
        .flow(Some(Ask));
pub const APPROVAL: Rule = Rule::deny(
    "self-approval",
    "Giving a waiver, trust or an amendment that only the person may give, or feeding the hook by hand.",
);
pub const LOOSENING: Rule =
    Rule::ask("loosen", "Running a hookrein command that changes what is enforced.").strict(Some(Deny));
pub const UNGUARDED: Rule =
    Rule::ask("unguarded-client", "Starting another agent with its hooks switched off.").strict(Some(Deny));
pub const UNCLEAR: Rule = Rule::ask("unclear", "Handing one of the guard's files to something that is not understood.")
    .flow(None)
    .strict(Some(Deny));
pub const UNSEEN: Rule = Rule::ask("unseen", "A command past a limit of the analysis.").strict(Some(Deny));

pub const ALL: &[Rule] =
    &[CONFIG, STATE, BINARY, REGISTRATION, TRANSCRIPT, APPROVAL, LOOSENING, UNGUARDED, UNCLEAR, UNSEEN];
