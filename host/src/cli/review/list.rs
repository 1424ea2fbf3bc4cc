//! `hookrein list`.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::json;

use crate::base::dirs::Dirs;
use crate::base::{clock, project, text};
use crate::chain::{Chain, CompileMode, Policy};
use crate::cli::output::{self, STRONG};
use crate::config::ComponentSource;
use crate::model::Level;

#[derive(clap::Args)]
pub struct Args {
    /// Also show each policy's rules and their levels
    #[arg(long)]
    rules: bool,
    /// Print one line of JSON for each policy
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let chain = Chain::load(&Dirs::from_env(), &project::current()?, CompileMode::Patient);
        let out = &mut anstream::stdout().lock();
        if self.json {
            chain.policies().try_for_each(|policy| output::json(out, &as_json(policy)))?;
        } else {
            writeln!(out, "{STRONG}layer    mode     on fault  digest        policy{STRONG:#}")?;
            chain.policies().try_for_each(|policy| self.show(out, policy))?;
        }
        let errors = &mut anstream::stderr().lock();
        chain.faults().try_for_each(|fault| output::paragraph(errors, "warning: ", &fault.message))?;
        Ok(chain.notices(clock::now()).try_for_each(|notice| output::paragraph(errors, "note: ", notice))?)
    }

    fn show(&self, out: &mut impl Write, policy: &Policy) -> io::Result<()> {
        let Policy { layer, mode, on_fault, .. } = policy;
        let (digest, name) = (output::digest(&policy.digest), text::one_line(&policy.name));
        writeln!(out, "{layer:<8} {mode:<8} {on_fault:<9} {digest:<13} {STRONG}{name}{STRONG:#}")?;
        match (&policy.bundle, &policy.source) {
            (Some(bundle), _) => {
                output::paragraph(out, "  from bundle ", &format!("{}, serial {}", bundle.name, bundle.serial))?
            }
            (None, ComponentSource::File(path)) => output::paragraph(out, "  from ", &path.to_string_lossy())?,
            (None, ComponentSource::Builtin(_)) => {}
        }
        policy.scope.lines().try_for_each(|line| output::paragraph(out, "  ", &line))?;
        match &policy.ready {
            Err(why) => output::paragraph(out, "  cannot run: ", why),
            Ok(ready) => ready.rules.iter().filter(|_| self.rules).try_for_each(|rule| {
                let set_by = rule.set_by.as_ref().map(|by| format!(" ({by})")).unwrap_or_default();
                let lead = format!("  {} ", output::level(rule.level().map_or("off", Level::as_str)));
                output::paragraph(out, &lead, &format!("{}: {}{set_by}", rule.id, rule.meaning))?;
                rule.scope.lines().try_for_each(|line| output::paragraph(out, "          ", &line))
            }),
        }
    }
}

fn as_json(policy: &Policy) -> serde_json::Value {
    let ready = policy.ready.as_ref();
    let rules = ready.iter().flat_map(|ready| &ready.rules).map(|rule| {
        let level = rule.level().map_or("off", Level::as_str);
        let scope: Vec<_> = rule.scope.lines().collect();
        json!({ "id": rule.id, "level": level, "meaning": rule.meaning, "set_by": rule.set_by, "scope": scope })
    });
    json!({
        "name": policy.name, "layer": policy.layer, "bundle": policy.bundle, "source": policy.source.to_string(),
        "digest": policy.digest, "mode": policy.mode, "on_fault": policy.on_fault, "written_at": policy.written_at,
        "version": ready.ok().map(|ready| &ready.version), "error": ready.err(), "rules": rules.collect::<Vec<_>>(),
        "scope": policy.scope.lines().collect::<Vec<_>>(),
    })
}
