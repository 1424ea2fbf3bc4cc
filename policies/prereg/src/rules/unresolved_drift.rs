//! A turn that would end with a frozen file changed, and the person none the wiser.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Call, Explanation, Judgement, Level, Rule};

use super::drift;
use crate::lock::LOCK_PATH;
use crate::locks::Locks;
use crate::watch::Drifted;

pub const RULE: Rule =
    Rule::deny("unresolved-drift", "A turn that ends while a frozen file is not as it was registered.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "The end of a turn at which a frozen file has drifted or the lock file is damaged. The agent is sent back \
        once. If the drift is still there, the turn ends and the person gets a notice. After that, only a further \
        change holds a turn.",
    why: "Results that were reached with a changed plan or changed tests must not pass for registered ones.",
    instead: "Run `hookrein prereg restore`, or tell the person what changed and why.",
};

/// How many earlier turns are searched for a notice.
const SEARCHED_TURNS: u32 = 16;

pub fn check(call: &Call, locks: &Locks, drifted: &Drifted, judgement: &mut Judgement) {
    let file = locks.absolute(LOCK_PATH);
    let mut add = |what: String, changed: u64, message: String| {
        let target = format!("{what} as of {changed}");
        if !was_told(&target) {
            judgement.add(RULE.finding(target, message));
        }
    };
    if let Some(damage) = &locks.damage {
        let message = format!("{} {damage}: {}", call.display_path(&file), damage.remedy());
        add(file.clone(), drift::last_change(locks, [LOCK_PATH]), message);
    }
    for (name, files) in drifted {
        let message = format!(
            "The lock `{name}` no longer holds: {}. `hookrein prereg diff` shows how, and `hookrein prereg restore` \
             undoes it.",
            drift::list(call, locks, files)
        );
        add(format!("{file}:{name}"), drift::last_change(locks, files.iter().map(|file| file.path.as_str())), message);
    }
}

/// At the end of a turn, context is what the person was shown.
fn was_told(target: &str) -> bool {
    let turns = Filter::new().rule(&RULE.id).events(SEARCHED_TURNS).unwrap_or_default();
    let mut findings = turns.iter().flat_map(|event| event.findings().unwrap_or_default());
    findings.any(|finding| finding.rule == RULE.id && finding.level == Level::Context && finding.target == target)
}
