use hookrein_sdk::{Explanation, Level, Rule};

pub const RULE: Rule =
    Rule::deny("state", "Changing hookrein's waivers, trust records, journals, log or compiled code.")
        .flow(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Any change to hookrein's state folder or its cache.",
    why: "They hold what the person approved, what happened in the session, and the compiled code that the hook \
        runs. A change could forge an approval or erase the record.",
    instead: "Read them with `hookrein log` and `hookrein explain`. If something there is broken, ask the person to \
        run `hookrein doctor`.",
};

pub const RECORDS: &str = "which holds hookrein's records";
pub const COMPILED_POLICIES: &str = "which holds hookrein's compiled policies";
