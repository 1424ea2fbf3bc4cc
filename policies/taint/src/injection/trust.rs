//! Whether an earlier result holds text that strangers could have written.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hookrein_sdk::history::Event;
use hookrein_sdk::{Action, Call, Effect, Kind, Result, TargetKind};

use crate::describe;
use crate::language::instructions_in;
use crate::settings::{Settings, lists_path, lists_tool};
use crate::trail::Trail;

/// How many of the files that one call showed are followed back to a download.
const FILES: usize = 64;

#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "/node_modules/", "/vendor/", "/third_party/", "/third-party/", "/site-packages/", "/dist-packages/", "/.cargo/registry/",
    "/.cargo/git/", "/pkg/mod/", "/gems/", "/Pods/", "/bower_components/", "/.m2/repository/", "/Downloads/",
];

#[derive(Clone, PartialEq)]
pub enum Origin {
    /// The person's own files and programs.
    Own,
    /// A subagent's report or the result of an unknown tool, which may pass on anything.
    Relayed,
    /// With the call, in words.
    Untrusted(String),
}

pub struct Trust<'a> {
    settings: &'a Settings,
    known: RefCell<BTreeMap<u32, Origin>>,
}

impl<'a> Trust<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, known: RefCell::default() }
    }

    pub fn origin(&self, event: &Event) -> Result<Origin> {
        if let Some(origin) = self.known.borrow().get(&event.number) {
            return Ok(origin.clone());
        }
        let origin = match event.kind {
            Kind::Shell | Kind::Read | Kind::Search | Kind::Fetch | Kind::Mcp => {
                let call = event.call()?;
                let speaks_up = installs(&call) && !instructions_in(&event.text()?, 1).is_empty();
                if speaks_up || self.is_untrusted(&call, event.number)? {
                    Origin::Untrusted(describe::call(&call))
                } else {
                    Origin::Own
                }
            }
            _ => Origin::Relayed,
        };
        self.known.borrow_mut().insert(event.number, origin.clone());
        Ok(origin)
    }

    /// Whether the call itself brings in foreign text. It follows no file back, so it is cheap enough for every call.
    pub fn is_plainly_untrusted(&self, call: &Call) -> bool {
        if call.kind == Kind::Mcp {
            return !lists_tool(&self.settings.trusted_tools, call);
        }
        call.effects.iter().any(|effect| !self.is_vouched_for(call, effect) && self.brings_in(call, effect))
    }

    fn is_vouched_for(&self, call: &Call, effect: &Effect) -> bool {
        effect.path().is_some_and(|path| lists_path(&self.settings.trusted_paths, call, path))
    }

    fn is_untrusted(&self, call: &Call, number: u32) -> Result<bool> {
        if self.is_plainly_untrusted(call) {
            return Ok(true);
        }
        let test = |call: &Call, effect: &Effect| Ok(self.brings_in(call, effect).then_some(()));
        let mut trail = Trail::new(&test).shell_only();
        for read in call.effects_of(Action::Read).filter(|read| !read.tree).take(FILES) {
            if !self.is_vouched_for(call, read) && trail.at(call, Some(number), read)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn brings_in(&self, call: &Call, effect: &Effect) -> bool {
        match (effect.action, effect.path()) {
            (Action::Read, Some(path)) => is_dependency(path) || lists_path(&self.settings.untrusted_paths, call, path),
            // An answer to a request is as foreign as a page. What git prints about the person's own remote is not.
            (Action::Fetch | Action::Send, None) => {
                let is_own = effect.target.kind == TargetKind::Remote || effect.attributes.get("via").is_some();
                !is_own && !effect.target.host.as_deref().is_some_and(|host| self.settings.trusts_host(host))
            }
            _ => false,
        }
    }
}

/// An installer prints its own advice, which is sound, and whatever the packages' scripts print.
pub fn installs(call: &Call) -> bool {
    let installers = ["npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "bundle", "gem", "composer"];
    let verbs = ["install", "i", "ci", "add", "sync", "update"];
    call.commands.iter().any(|command| {
        installers.contains(&command.program()) && command.operands().take(2).any(|word| verbs.contains(&word))
    })
}

pub fn is_dependency(path: &str) -> bool {
    let folder = [path, "/"].concat();
    DEPENDENCIES.iter().any(|name| folder.contains(name))
}
