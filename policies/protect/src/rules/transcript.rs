use hookrein_sdk::{Action, Effect, Explanation, Level, Rule, paths};

pub const RULE: Rule =
    Rule::deny("transcript", "Changing a client's transcripts, from which prompts and waivers are read.")
        .flow(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Writing to, deleting or relinking the transcripts of any client. The notes and saved output that \
        clients keep beside them may be changed.",
    why: "hookrein learns from them what the person said. An added line could pose as the person's prompt or \
        waiver.",
    instead: "Read them, or copy one elsewhere and change the copy.",
};

pub const TRANSCRIPT: &str = "which records what was said and done";

/// For an effect in a folder of transcripts. The notes and saved output there are the agent's to change.
pub fn is_touched(effect: &Effect, path: &str) -> bool {
    if effect.has_matching() {
        return effect.matching().any(|pattern| pattern.contains(".json") || pattern.ends_with('*'));
    }
    effect.tree || !effect.certain || effect.action == Action::Link || is_transcript(path)
}

pub fn is_transcript(path: &str) -> bool {
    paths::name(path).contains(".json")
}
