//! Rules, and what a policy answers with them.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

/// How strongly a finding objects. There is no level that allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The call goes on, and the agent reads the message.
    Context,
    /// The person decides.
    Ask,
    /// The call does not run.
    Deny,
}

impl Level {
    /// The contract's word for it.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// One kind of finding. People set levels, and waive stops, by rule.
///
/// ```
/// use hookrein_sdk::{Level, Rule};
/// const VENDORED: Rule = Rule::ask("vendored", "A change to vendored code.").flow(None).strict(Some(Level::Deny));
/// assert_eq!(VENDORED.finding("vendor/a.c", "Patch it upstream.").level, Level::Ask);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Lower-case letters, digits and dashes.
    pub id: Cow<'static, str>,
    /// One sentence on what it catches.
    pub meaning: Cow<'static, str>,
    /// Its default level. With none it is off until the config gives it one.
    pub level: Option<Level>,
    /// Its level in the `flow` profile, if that differs.
    pub flow: Option<Option<Level>>,
    /// Its level in the `strict` profile, if that differs.
    pub strict: Option<Option<Level>>,
}

impl Rule {
    const fn fixed(id: &'static str, meaning: &'static str, level: Option<Level>) -> Self {
        Self { id: Cow::Borrowed(id), meaning: Cow::Borrowed(meaning), level, flow: None, strict: None }
    }

    /// A rule that denies by default.
    pub const fn deny(id: &'static str, meaning: &'static str) -> Self {
        Self::fixed(id, meaning, Some(Level::Deny))
    }

    /// A rule that asks by default.
    pub const fn ask(id: &'static str, meaning: &'static str) -> Self {
        Self::fixed(id, meaning, Some(Level::Ask))
    }

    /// A rule that gives context by default.
    pub const fn context(id: &'static str, meaning: &'static str) -> Self {
        Self::fixed(id, meaning, Some(Level::Context))
    }

    /// A rule that is off by default. Report its findings all the same: the host drops them while it is off.
    pub const fn off(id: &'static str, meaning: &'static str) -> Self {
        Self::fixed(id, meaning, None)
    }

    /// A rule that is made from settings.
    pub fn new(id: impl Into<String>, meaning: impl Into<String>, level: Option<Level>) -> Self {
        Self { id: id.into().into(), meaning: meaning.into().into(), level, flow: None, strict: None }
    }

    /// Sets its level in the `flow` profile. None is off.
    pub const fn flow(mut self, level: Option<Level>) -> Self {
        self.flow = Some(level);
        self
    }

    /// Sets its level in the `strict` profile. None is off.
    pub const fn strict(mut self, level: Option<Level>) -> Self {
        self.strict = Some(level);
        self
    }

    /// A finding at the rule's default level. The message tells the agent what is wrong and what to do instead.
    pub fn finding(&self, target: impl Into<String>, message: impl Into<String>) -> Finding {
        let level = self.level.unwrap_or(Level::Context);
        Finding { rule: self.id.as_ref().into(), level, target: target.into(), message: message.into() }
    }
}

/// The longer account of a rule, which `hookrein rule` shows the person. See [`rules!`](crate::rules).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// What the rule catches, and what passes.
    pub catches: &'static str,
    /// The harm that it prevents.
    pub why: &'static str,
    /// What to do instead.
    pub instead: &'static str,
}

impl Explanation {
    /// The three parts as paragraphs, which is how the host gets them.
    pub fn text(&self) -> String {
        ["What it catches: ", self.catches, "\n\nWhy: ", self.why, "\n\nWhat to do instead: ", self.instead].concat()
    }
}

/// One objection or remark.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The id of one of the policy's rules.
    pub rule: String,
    /// A level that the config or the profile gives the rule replaces this one.
    pub level: Level,
    /// What it is about, such as a path or a host. A waiver covers one rule for one target.
    pub target: String,
    pub message: String,
}

impl Finding {
    /// The same finding at another level.
    pub fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }
}

/// The answer to one call. Left empty, it is silence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    /// Why some rule could not judge the call. The host reports that as a fault; findings still count.
    pub unjudged: Option<String>,
}

impl Judgement {
    /// Adds a finding, unless it repeats a recent one.
    pub fn add(&mut self, finding: Finding) {
        // Repeats are near each other, and a search of them all would be quadratic in a call's effects.
        const RECENT: usize = 32;
        if !self.findings.iter().rev().take(RECENT).any(|earlier| *earlier == finding) {
            self.findings.push(finding);
        }
    }

    /// Keeps the first `per_rule` findings of each rule and level, and lets one more stand for the rest.
    ///
    /// That one's target depends on all that it stands for, so a waiver for it covers no other set of targets.
    pub fn condense(&mut self, per_rule: usize) {
        /// The findings of one rule and level.
        struct Group {
            count: usize,
            /// Where the last one that is kept stands.
            last: usize,
            dropped_targets: DefaultHasher,
        }
        let (mut kept, mut groups) = (Vec::<Finding>::new(), Vec::<Group>::new());
        for finding in self.findings.drain(..) {
            let is_alike = |other: &Finding| other.rule == finding.rule && other.level == finding.level;
            match groups.iter_mut().find(|group| kept.get(group.last).is_some_and(is_alike)) {
                Some(group) if group.count > per_rule => {
                    group.count += 1;
                    finding.target.hash(&mut group.dropped_targets);
                    continue;
                }
                Some(group) => (group.count, group.last) = (group.count + 1, kept.len()),
                None => groups.push(Group { count: 1, last: kept.len(), dropped_targets: DefaultHasher::new() }),
            }
            kept.push(finding);
        }
        for Group { count, last, dropped_targets } in groups {
            if let (more @ 1.., Some(finding)) = ((count - 1).saturating_sub(per_rule), kept.get_mut(last)) {
                finding.target = format!("{} and {more} more ({:016x})", finding.target, dropped_targets.finish());
                finding.message = format!("{} The same holds for {more} more.", finding.message);
            }
        }
        self.findings = kept;
    }

    /// Says that a rule which covers this call could not judge it. The first reason is kept.
    pub fn cannot_judge(&mut self, reason: impl Into<String>) {
        self.unjudged.get_or_insert_with(|| reason.into());
    }

    /// The strongest level among the findings.
    pub fn level(&self) -> Option<Level> {
        self.findings.iter().map(|finding| finding.level).max()
    }

    /// The rule of each finding, in order.
    pub fn rules(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding.rule.as_str()).collect()
    }
}
