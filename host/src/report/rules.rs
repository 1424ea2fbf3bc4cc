//! How often each rule fired, and what people then did.

use std::collections::{BTreeMap, HashSet};

use serde::{Serialize, Serializer};

use crate::log::{AnswerKind, Row};
use crate::model::Level;
use crate::verdict::{Enforcement, Finding};

/// Rules that are told apart. The rest are counted as one.
const RULE_LIMIT: usize = 5_000;
pub(super) const OTHERS: &str = "(others)";

#[derive(Default)]
pub(crate) struct RuleTallies(BTreeMap<(String, String), RuleTally>);

/// Counts of calls, for one rule.
#[derive(Default, Serialize)]
pub(crate) struct RuleTally {
    pub policy: String,
    pub rule: String,
    /// At any level, also in shadow mode or under a waiver.
    pub fired: usize,
    pub stopped: usize,
    pub approved: usize,
    /// The person was asked, and the call did not run.
    pub refused: usize,
    pub waived: usize,
    /// It would have stopped the call, were it not in shadow mode.
    #[serde(skip_serializing_if = "is_zero")]
    pub shadow: usize,
    /// The numbers of those on which it fired.
    #[serde(serialize_with = "count", skip_serializing_if = "HashSet::is_empty")]
    pub machines: HashSet<u32>,
    #[serde(skip)]
    pub latest_stop: Option<Finding>,
}

impl RuleTallies {
    pub fn add(&mut self, row: &Row, answer: Option<AnswerKind>, machine: Option<u32>) {
        // For each rule: its first finding that stopped the call, and whether one in shadow mode would have.
        let mut fired = BTreeMap::<_, (Option<&Finding>, bool)>::new();
        for (standing, finding) in row.all_findings() {
            let (stop, in_shadow) = fired.entry((&finding.policy, &finding.rule)).or_default();
            let stops = finding.level > Level::Context;
            *stop = stop.or((stops && standing == Enforcement::Enforced).then_some(finding));
            *in_shadow |= stops && standing == Enforcement::Shadow;
        }
        for ((policy, rule), (stop, in_shadow)) in fired {
            let tally = self.entry(policy, rule);
            tally.fired += 1;
            tally.shadow += usize::from(in_shadow);
            tally.machines.extend(machine);
            if stop.is_some() {
                tally.stopped += 1;
                tally.latest_stop = stop.cloned();
                match answer {
                    Some(AnswerKind::Approved) => tally.approved += 1,
                    Some(AnswerKind::Waived) => tally.waived += 1,
                    None => tally.refused += usize::from(row.decision == "ask"),
                }
            }
        }
    }

    fn entry(&mut self, policy: &str, rule: &str) -> &mut RuleTally {
        let own = (policy.to_owned(), rule.to_owned());
        let key =
            if self.0.len() < RULE_LIMIT || self.0.contains_key(&own) { own } else { (OTHERS.into(), "*".into()) };
        self.0.entry(key).or_insert_with_key(|(policy, rule)| RuleTally {
            policy: policy.clone(),
            rule: rule.clone(),
            ..RuleTally::default()
        })
    }

    /// By name.
    pub fn all(&self) -> Vec<&RuleTally> {
        self.0.values().collect()
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn count<S: Serializer>(machines: &HashSet<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    machines.len().serialize(serializer)
}
