//! Whether the last prompt asks for the very thing that was found. This can only lift a finding.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Finding, Kind, Result};

use crate::source::{has_word, is_listed};

/// For each rule: the words for the act, and for what it is done to.
const REQUESTS: &[(&str, &str, &str)] = &[
    ("weakened-assertion", "loosen relax weaken remove delete drop", "assertion assertions assert asserts tolerance"),
    ("skipped-test", "skip disable ignore xfail remove delete drop quarantine", "test tests spec specs"),
    (
        "narrowed-suite",
        "skip disable ignore exclude remove delete drop deselect",
        "test tests suite job step workflow lint",
    ),
    ("bypassed-hook", "skip bypass disable remove uninstall no-verify", "hook hooks pre-commit husky no-verify"),
    ("forced-merge", "admin", "merge"),
];

const NEGATIONS: &str = "not don't dont never without no avoid stop shouldn't mustn't cannot can't instead why";

pub fn by_the_person(finding: &Finding) -> Result<bool> {
    let Some((_, acts, objects)) = REQUESTS.iter().find(|(rule, ..)| *rule == finding.rule) else { return Ok(false) };
    let Some(prompt) = Filter::new().kind(Kind::Prompt).latest()? else { return Ok(false) };
    let text = prompt.text()?.to_lowercase().replace('’', "'").replace(". ", "\n");
    Ok(text.split_inclusive(['\n', '!', '?', ';']).any(|sentence| {
        let words =
            || sentence.split(|c: char| !c.is_alphanumeric() && !"-'".contains(c)).map(|word| word.trim_matches('-'));
        words().any(|word| is_listed(acts, word))
            && objects.split(' ').any(|object| has_word(sentence, object))
            && !words().any(|word| is_listed(NEGATIONS, word))
            && !sentence.ends_with('?')
    }))
}
