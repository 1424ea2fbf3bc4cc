//! `hookrein rule`.

use std::io::Write;

use anyhow::{Context, Result, anyhow};

use crate::base::dirs::Dirs;
use crate::base::{project, text};
use crate::chain::{Chain, CompileMode, Policy, Rule};
use crate::cli::output::{self, STRONG};
use crate::config::{BUILTINS, Mode, PolicyEntry};
use crate::model::Level;

#[derive(clap::Args)]
pub struct Args {
    /// The rule as a stop names it, such as loops/repeat
    #[arg(value_name = "POLICY/RULE")]
    name: String,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let configured = Chain::load(&dirs, &project::current()?, CompileMode::Patient);
        let is_off = |name: &&str| !configured.policies().any(|policy| policy.name == *name);
        let off = BUILTINS.iter().map(|builtin| builtin.name).filter(is_off).filter(|name| self.name.starts_with(name));
        let off = Chain::of(&dirs, off.map(|name| (name.into(), PolicyEntry::default())));
        let rules: Vec<_> = rules_of(&configured, true).chain(rules_of(&off, false)).collect();
        // A stop's line has a colon after the name, which is easily copied with it.
        let typed = self.name.trim().trim_end_matches(':');
        let found = rules.iter().find(|known| known.name == typed).ok_or_else(|| unknown(typed, &rules))?;
        let Named { name, policy, rule, is_in_force } = found;

        let out = &mut anstream::stdout().lock();
        writeln!(out, "{STRONG}{}{STRONG:#}", text::one_line(name))?;
        output::paragraph(out, "", &rule.meaning)?;
        let explanation = policy.explanation(&rule.id).with_context(|| format!("cannot ask {}", policy.name))?;
        for paragraph in explanation.iter().flat_map(|explanation| explanation.split("\n\n")) {
            writeln!(out)?;
            output::paragraph(out, "", paragraph)?;
        }
        let level = rule.level().filter(|_| *is_in_force).map_or("off", Level::as_str);
        let set_by = rule.set_by.as_ref().map(|by| format!(" ({by})")).unwrap_or_default();
        writeln!(out)?;
        let mode = if policy.mode == Mode::Shadow { ", in shadow mode" } else { "" };
        output::paragraph(out, "", &format!("Level here: {level}{mode}{set_by}"))?;
        Ok(policy.scope.lines().chain(rule.scope.lines()).try_for_each(|line| output::paragraph(out, "  ", &line))?)
    }
}

struct Named<'a> {
    name: String,
    policy: &'a Policy,
    rule: &'a Rule,
    is_in_force: bool,
}

fn rules_of(chain: &Chain, is_in_force: bool) -> impl Iterator<Item = Named<'_>> {
    chain.policies().flat_map(move |policy| {
        let rules = policy.ready.iter().flat_map(|loaded| &loaded.rules);
        rules.map(move |rule| Named { name: format!("{}/{}", policy.name, rule.id), policy, rule, is_in_force })
    })
}

fn unknown(typed: &str, rules: &[Named]) -> anyhow::Error {
    let with_that_id = rules.iter().find(|known| known.rule.id == typed).map(|known| known.name.as_str());
    match with_that_id.or_else(|| text::nearest(typed, rules.iter().map(|known| known.name.as_str()))) {
        Some(meant) => anyhow!("there is no rule `{typed}`; did you mean `{meant}`?"),
        None => anyhow!("there is no rule `{typed}`; `hookrein list --rules` shows them all"),
    }
}
