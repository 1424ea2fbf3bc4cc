use hookrein_sdk::details::GuardedPath;
use hookrein_sdk::{Call, Effect, Explanation, Finding, Level, Rule};

use crate::client_settings::{self, Unknown};
use crate::files;

pub const RULE: Rule = Rule::ask(
    "registration",
    "Changing a client's hooks or their scripts, its permission mode, or the variables that steer hookrein.",
)
.strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A change to a client's settings that alters its hooks, switches them off, changes their \
        environment or sets the permission mode, or whose result cannot be worked out in advance. Also a change to \
        the script that any hook runs. Other settings may be changed with the edit tool.",
    why: "These settings decide whether the client runs hookrein at all, and what else checks a call.",
    instead: "Change other settings with the edit tool, and leave the hooks to the person.",
};

pub const SETTINGS: &str = "which decides how calls are checked";

/// A change of a settings file in which only some keys matter.
pub fn check_keys(call: &Call, effect: &Effect, entry: &GuardedPath) -> Option<Finding> {
    let finding = |verb: &str| files::finding(call, entry.role, &entry.path, verb);
    let note = match client_settings::changed_key(call, effect, entry) {
        Ok(key) => return key.map(|key| finding(&format!("change `{key}` in"))),
        Err(Unknown::NotAWrite) => "",
        Err(Unknown::Result) => " A change to other settings passes if it is made with the edit tool.",
        Err(Unknown::Syntax) => " The file would not parse, or does not now, and a client then ignores its hooks.",
    };
    let finding = finding("change");
    Some(Finding { message: finding.message + note, ..finding })
}
