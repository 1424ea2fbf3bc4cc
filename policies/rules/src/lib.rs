//! House rules that people write as `[[rule]]` tables, with no code.

mod code;
mod command;
mod keys;
mod matching;
mod patterns;
mod precedent;
mod rule;
#[cfg(test)]
mod tests;
mod text;
mod triggers;
mod written;

use hookrein_sdk::serde_json::Value;
use hookrein_sdk::{Call, Configuration, Judgement, Need, Policy, Problem, ProblemKind, Result, Rule};
use rule::HouseRule;

/// Findings of one rule on one call. More would only bury the first.
const FINDING_LIMIT: usize = 8;

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Settings {
    /// Read by [`HouseRule::parse`], whose errors can name the rule.
    rule: Vec<Value>,
}

impl Settings {
    fn rules(&self) -> impl Iterator<Item = Result<HouseRule<'_>, String>> {
        self.rule.iter().enumerate().map(|(index, table)| HouseRule::parse(table, index))
    }
}

struct Rules;

impl Policy for Rules {
    type Settings = Settings;
    const NAME: &str = "rules";
    const RULES: &[Rule] = &[];
    const NEEDS: &[Need] = &[Need::History, Need::Files];

    fn settings_schema() -> String {
        keys::schema()
    }

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        let rules = settings.rules().collect::<Result<Vec<_>, _>>()?;
        let mut declared: Vec<Rule> = Vec::new();
        for rule in &rules {
            if declared.iter().any(|earlier| earlier.id == rule.id) {
                return Err(format!("rule `{}`: an earlier rule has the same `id`", rule.id));
            }
            declared.push(rule.declared());
        }
        Ok(Configuration { rules: declared, triggers: triggers::of(&rules) })
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let files = written::Files::default();
        for rule in settings.rules() {
            let rule = rule.map_err(|error| Problem::new(ProblemKind::Invalid, error))?;
            match judge(&rule, call, &files, judgement) {
                Err(problem) if problem.kind != ProblemKind::Unavailable => {
                    judgement.cannot_judge(format!("rule `{}`: {problem}", rule.id));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn judge(rule: &HouseRule, call: &Call, files: &written::Files, judgement: &mut Judgement) -> Result {
    let mut precedent = precedent::Search::new(rule, call);
    let mut found = 0;
    for subject in matching::subjects(rule, call, files)? {
        let mut message = rule.message.to_owned();
        if rule.has_precedent() {
            let Some(why) = precedent.lacking(subject.command)? else { continue };
            message = format!("{message} {why}");
        }
        judgement.add(rule.declared().finding(subject.target, message));
        found += 1;
        if found == FINDING_LIMIT {
            break;
        }
    }
    Ok(())
}

hookrein_sdk::export!(Rules);
