//! A rule as it is written, and everything that can be wrong with it.

use hookrein_sdk::serde_json::Value;
use hookrein_sdk::{Glob, Level, Rule};

use crate::input::Condition;
use crate::keys::{self, CLASSES, EFFECTS, EVENTS, KINDS, LEVELS};
use crate::patterns::Patterns;

/// `docs/policies/rules.md` documents each key.
#[derive(Default)]
pub struct HouseRule<'a> {
    pub id: &'a str,
    pub message: &'a str,
    level: Option<Level>,
    pub is_for_end_of_turn: bool,
    pub kind: Patterns<'a>,
    pub tool: Patterns<'a>,
    pub agent: Patterns<'a>,
    pub branch: Patterns<'a>,
    pub input: Vec<Condition<'a>>,
    pub folder: Patterns<'a>,
    pub command: Patterns<'a>,
    pub env: Patterns<'a>,
    pub args: Patterns<'a>,
    pub effect: Patterns<'a>,
    pub path: Patterns<'a>,
    pub host: Patterns<'a>,
    pub target: Patterns<'a>,
    pub environment: Patterns<'a>,
    pub subagent: Patterns<'a>,
    pub adds: Patterns<'a>,
    pub removes: Patterns<'a>,
    pub code_only: bool,
    pub requires: Patterns<'a>,
    pub requires_tool: Patterns<'a>,
    pub requires_subagent: Patterns<'a>,
    pub since_change: Patterns<'a>,
}

impl<'a> HouseRule<'a> {
    pub fn parse(table: &'a Value, index: usize) -> Result<Self, String> {
        let mut rule = Self { level: Some(Level::Deny), ..Self::default() };
        let read = match table.as_object() {
            Some(keys) => keys.iter().try_for_each(|(key, value)| rule.set(key, value)).and_then(|()| rule.check()),
            None => Err("it must be a table, written as [[rule]]".into()),
        };
        read.map(|()| rule).map_err(|error| match table.get("id").and_then(Value::as_str) {
            Some(id) => format!("rule `{id}`: {error}"),
            None => format!("rule {}: {error}", index + 1),
        })
    }

    pub fn declared(&self) -> Rule {
        Rule::new(self.id, self.message, self.level)
    }

    pub fn is_about_commands(&self) -> bool {
        self.command.is_set() || self.args.is_set() || self.env.is_set()
    }

    pub fn is_about_text(&self) -> bool {
        self.adds.is_set() || self.removes.is_set()
    }

    pub fn is_about_files(&self) -> bool {
        self.path.is_set() || self.is_about_text()
    }

    pub fn is_about_effects(&self) -> bool {
        [&self.effect, &self.path, &self.host, &self.target, &self.environment, &self.subagent]
            .into_iter()
            .any(Patterns::is_set)
            || self.is_about_text()
    }

    /// The conditions that are patterns for a name, a path or a command, by key.
    pub fn conditions(&self) -> [(&'static str, &Patterns<'a>); 10] {
        [
            ("tool", &self.tool),
            ("branch", &self.branch),
            ("folder", &self.folder),
            ("command", &self.command),
            ("env", &self.env),
            ("path", &self.path),
            ("host", &self.host),
            ("target", &self.target),
            ("environment", &self.environment),
            ("subagent", &self.subagent),
        ]
    }

    pub fn has_precedent(&self) -> bool {
        [&self.requires, &self.requires_tool, &self.requires_subagent].into_iter().any(Patterns::is_set)
    }

    fn set(&mut self, key: &str, value: &'a Value) -> Result<(), String> {
        let text = || value.as_str().ok_or_else(|| format!("`{key}` must be a string"));
        match key {
            "id" => self.id = text()?,
            "message" => self.message = text()?.trim(),
            "input" => self.input = Condition::parse_all(value)?,
            "code_only" => self.code_only = value.as_bool().ok_or("`code_only` must be true or false")?,
            "event" => self.is_for_end_of_turn = one_of(key, text()?, EVENTS)? == "end-of-turn",
            "level" => {
                let word = one_of(key, text()?, LEVELS)?;
                self.level = [Level::Deny, Level::Ask, Level::Context].into_iter().find(|level| level.as_str() == word);
            }
            _ => {
                let patterns =
                    self.patterns(key).ok_or_else(|| format!("unknown key `{key}`; {}", hint(key, &keys::names())))?;
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                for item in items {
                    patterns
                        .add(item.as_str().ok_or_else(|| format!("`{key}` must be a string or a list of strings"))?);
                }
                if items.is_empty() {
                    return Err(format!("`{key}` is an empty list"));
                }
                patterns.all().try_for_each(|pattern| check_pattern(key, pattern))?;
                if patterns.wanted.is_empty() && (key.starts_with("requires") || matches!(key, "adds" | "removes")) {
                    return Err(format!("`{key}` has only exceptions; write a leading `!` that is text as `\\!`"));
                }
            }
        }
        Ok(())
    }

    fn patterns(&mut self, key: &str) -> Option<&mut Patterns<'a>> {
        Some(match key {
            "kind" => &mut self.kind,
            "tool" => &mut self.tool,
            "agent" => &mut self.agent,
            "branch" => &mut self.branch,
            "folder" => &mut self.folder,
            "env" => &mut self.env,
            "environment" => &mut self.environment,
            "command" => &mut self.command,
            "args" => &mut self.args,
            "effect" => &mut self.effect,
            "path" => &mut self.path,
            "host" => &mut self.host,
            "target" => &mut self.target,
            "subagent" => &mut self.subagent,
            "adds" => &mut self.adds,
            "removes" => &mut self.removes,
            "requires" => &mut self.requires,
            "requires_tool" => &mut self.requires_tool,
            "requires_subagent" => &mut self.requires_subagent,
            "since_change" => &mut self.since_change,
            _ => return None,
        })
    }

    fn check(&self) -> Result<(), String> {
        let is_about_calls = [&self.kind, &self.tool, &self.agent, &self.folder].into_iter().any(Patterns::is_set)
            || !self.input.is_empty();
        let has_subject = is_about_calls || self.is_about_commands() || self.is_about_effects();
        let is_id = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        Err(if self.id.is_empty() || !self.id.bytes().all(is_id) {
            "it needs an `id` of lower-case letters, digits and dashes"
        } else if self.message.is_empty() {
            "it needs a `message` that tells the agent what to do instead"
        } else if self.is_for_end_of_turn && !self.has_precedent() {
            "the end of a turn needs `requires`, `requires_tool` or `requires_subagent`"
        } else if self.is_for_end_of_turn && has_subject {
            "the end of a turn is no call, so its only conditions are `branch` and `since_change`"
        } else if !self.is_for_end_of_turn && !has_subject {
            "it would match every call; give it a `command`, `path`, `tool` or another condition"
        } else if self.since_change.is_set() && !self.has_precedent() {
            "`since_change` needs `requires`, `requires_tool` or `requires_subagent`"
        } else if self.code_only && !self.is_about_text() {
            "`code_only` needs `adds` or `removes`"
        } else if [self.is_about_files(), self.host.is_set(), self.subagent.is_set()]
            .into_iter()
            .filter(|set| *set)
            .count()
            > 1
        {
            "no effect is on more than one of a file, a `host` and a `subagent`; write a rule for each"
        } else if self.environment.is_set() && (self.is_about_files() || self.subagent.is_set()) {
            "`environment` is for resources such as databases and clusters, and not for a file or a `subagent`"
        } else {
            return Ok(());
        }
        .into())
    }
}

fn check_pattern(key: &str, pattern: &str) -> Result<(), String> {
    let is_operator = |word: &str| matches!(word, "&&" | "||" | "|" | ";");
    match key {
        _ if pattern.trim().is_empty() => Err(format!("`{key}` holds an empty pattern")),
        "kind" => one_of(key, pattern, KINDS).map(drop),
        "effect" => one_of(key, pattern, EFFECTS).map(drop),
        // A place has several parts, so a single word is meant as a class.
        "environment" if pattern.bytes().all(|byte| byte.is_ascii_alphabetic()) => one_of(key, pattern, CLASSES)
            .map(drop)
            .map_err(|error| format!("{error} (for a place, write `*{pattern}*`)")),
        "adds" | "removes" | "requires_subagent" => Ok(()),
        "host" if pattern.contains('/') => Err(format!("`host` takes a name such as example.com, not `{pattern}`")),
        "command" | "requires" if pattern.split_whitespace().any(is_operator) => {
            Err(format!("`{key}` takes one simple command in each string, not `{pattern}`"))
        }
        _ => Glob::try_from(pattern.to_owned()).map(drop).map_err(|error| format!("in `{key}`, {error}")),
    }
}

fn one_of<'w>(key: &str, word: &'w str, known: &str) -> Result<&'w str, String> {
    let is_known = known.split(' ').any(|member| member == word);
    is_known.then_some(word).ok_or_else(|| format!("`{key}` cannot be `{word}`; {}", hint(word, known)))
}

fn hint(typed: &str, known: &str) -> String {
    let scored = known.split(' ').map(|word| (strsim::jaro(typed, word), word)).filter(|(score, _)| *score > 0.75);
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of {}", known.replace(' ', ", ")),
    }
}
