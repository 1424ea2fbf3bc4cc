//! House rules that people write as `[[rule]]` tables, with no code.

mod code;
mod command;
mod input;
mod keys;
mod matching;
mod patterns;
mod precedent;
mod rule;
#[cfg(test)]
mod tests;
mod text;
mod triggers;
mod uncertain;
mod unmatchable;
mod written;

use std::collections::BTreeSet;

use hookrein_sdk::serde_json::Value;
use hookrein_sdk::{
    Call, Configuration, Judgement, Level, Need, Policy, Problem, ProblemKind, Result, Rule, Turn, git,
};
use rule::HouseRule;

/// Findings of one rule on one call that are shown by themselves. More would only bury the first.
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
        let mut ids = BTreeSet::new();
        for rule in &rules {
            if !ids.insert(rule.id) {
                return Err(format!("rule `{}`: an earlier rule has the same `id`", rule.id));
            }
            if let Some(cause) = unmatchable::cause(rule) {
                return Err(format!("rule `{}`: it can never match: {cause}", rule.id));
            }
            declared.push(rule.declared());
        }
        Ok(Configuration { rules: declared, triggers: triggers::of(&rules) })
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let (files, input) = (written::Files::default(), input::Input::default());
        judge_each(settings, false, judgement, &|rule, judgement| judge(rule, call, &files, &input, judgement))
    }

    fn end_of_turn(turn: &Turn, settings: &Settings, judgement: &mut Judgement) -> Result {
        let call = turn.as_call();
        judge_each(settings, true, judgement, &|rule, judgement| judge_turn(rule, &call, judgement))
    }
}

/// A rule that cannot be judged does not keep the others from it.
fn judge_each(
    settings: &Settings,
    is_end_of_turn: bool,
    judgement: &mut Judgement,
    judge: &dyn Fn(&HouseRule, &mut Judgement) -> Result,
) -> Result {
    for rule in settings.rules() {
        let rule = rule.map_err(|error| Problem::new(ProblemKind::Invalid, error))?;
        if rule.is_for_end_of_turn == is_end_of_turn
            && let Err(problem) = judge(&rule, judgement)
            && problem.kind != ProblemKind::Unavailable
        {
            judgement.cannot_judge(format!("rule `{}`: {problem}", rule.id));
        }
    }
    judgement.condense(FINDING_LIMIT);
    Ok(())
}

fn judge_turn(rule: &HouseRule, call: &Call, judgement: &mut Judgement) -> Result {
    let branch = || git::branches(&call.cwd).map(|branches| branches.and_then(|branches| branches.current));
    if rule.branch.is_set() && !branch()?.is_some_and(|branch| rule.branch.match_name(&branch)) {
        return Ok(());
    }
    let mut precedent = precedent::Search::new(rule, call);
    if precedent.is_due_at_end_of_turn()?
        && let Some(why) = precedent.lacking(None)?
    {
        judgement.add(rule.declared().finding(&call.root, format!("{} {why}", rule.message)));
    }
    Ok(())
}

fn judge(
    rule: &HouseRule,
    call: &Call,
    files: &written::Files,
    input: &input::Input,
    judgement: &mut Judgement,
) -> Result {
    let mut precedent = precedent::Search::new(rule, call);
    for subject in matching::subjects(rule, call, files, input)? {
        let mut message = rule.message.to_owned();
        if rule.has_precedent() {
            let Some(why) = precedent.lacking(subject.command)? else { continue };
            message = format!("{message} {why}");
        }
        if !subject.certain {
            message = format!("{message} (The call may reach {}.)", call.display_path(&subject.target));
        }
        let finding = rule.declared().finding(subject.target, message);
        judgement.add(if subject.certain || finding.level < Level::Deny { finding } else { finding.at(Level::Ask) });
    }
    Ok(())
}

hookrein_sdk::export!(Rules);
