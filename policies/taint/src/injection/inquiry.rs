//! The call that is judged, with what the agent read and what the person said.

use std::cell::OnceCell;
use std::rc::Rc;

use hookrein_sdk::{Action, Call, Command, Effect, Finding, Result, details, git, paths};

use super::origin::{self, Pattern, Prompts, Reading, Sighting, Source, normalise};
use super::table::{self, Origin, Reach};
use crate::mcp::{self, Tool};
use crate::rules::injected_target;
use crate::settings::Settings;
use crate::wording::among;
use crate::{describe, hosts};

const SCRIPT_ENDINGS: &str = "sh bash zsh py js mjs cjs ts ps1 bat cmd rb pl";

/// What brings an effect about.
#[derive(Clone, Copy, PartialEq)]
pub enum Carrier<'a> {
    /// The call spells it out.
    Line,
    /// A file that the call runs.
    Script(&'a str),
    /// A task of the project, which is its own configuration.
    Recipe,
}

pub struct Inquiry<'a> {
    pub call: &'a Call,
    pub tool: Option<&'a Tool>,
    pub settings: &'a Settings,
    pub reading: Reading<'a>,
    pub prompts: Prompts,
    pub home: String,
    holds_secret: bool,
    input: OnceCell<String>,
}

impl<'a> Inquiry<'a> {
    pub fn new(call: &'a Call, tool: Option<&'a Tool>, settings: &'a Settings, holds_secret: bool) -> Self {
        let (reading, home) = (Reading::new(call, settings), details::home().unwrap_or_default());
        Self { call, tool, settings, reading, prompts: Prompts::default(), home, holds_secret, input: OnceCell::new() }
    }

    /// The strings of the call's input, normalised.
    fn input(&self) -> &str {
        self.input.get_or_init(|| {
            let arguments = mcp::arguments_of(&details::input()).unwrap_or_default();
            let said = arguments.iter().filter(|argument| argument.name != "description");
            normalise(&said.flat_map(|argument| [&argument.value, "\n"]).collect::<String>())
        })
    }

    pub fn carrier(&self, effect: &Effect) -> Carrier<'a> {
        let earlier = self.call.effects.iter().take_while(|other| !std::ptr::eq(*other, effect));
        let run = earlier.filter(|other| other.action == Action::Execute && other.path().is_some()).last();
        let (Some(run), Some(command)) = (run, self.call.command_of(effect)) else { return Carrier::Line };
        let is_spelled = if run.command == effect.command {
            Pattern::word(&effect.target.written).is_in(self.input())
        } else {
            self.patterns_of(command).iter().any(|pattern| pattern.is_in(self.input()))
        };
        match paths::name(&run.target.resolved).rsplit_once('.') {
            _ if is_spelled => Carrier::Line,
            Some((_, ending)) if among(ending, SCRIPT_ENDINGS) => Carrier::Script(&run.target.resolved),
            _ => Carrier::Recipe,
        }
    }

    /// The command as it is run and, where that can be told, as it was typed: before its globs and variables were expanded.
    fn patterns_of(&self, command: &Command) -> Vec<Pattern> {
        let shortened = |arg: &String| arg.replace(&self.call.root, "").replace(&self.home, "");
        let args: Vec<String> = command.argv.iter().skip(1).map(shortened).collect();
        let mut patterns = vec![Pattern::command(command.program(), args.iter().map(String::as_str))];
        let is_unique = self.call.commands_of(command.program()).count() == 1;
        if let ([typed], true) = (Pattern::word(command.program()).spans(self.input()).as_slice(), is_unique) {
            let rest = self.input().get(typed.end..).unwrap_or_default();
            let args = rest.split([';', '|', '&', '\n']).next().unwrap_or_default();
            patterns
                .extend(args.contains(['*', '$', '{']).then(|| Pattern::command(command.program(), args.split(' '))));
        }
        patterns
    }

    /// Where the command was copied from, unless a prompt has it too or the agent had run it before it read that.
    pub fn copied(&self, command: &Command, reach: Reach) -> Result<Option<Sighting>> {
        for pattern in self.patterns_of(command) {
            let Some(first) = self.reading.find(&pattern)?.into_iter().find(|seen| seen.holds(reach)) else { continue };
            if !self.had_run(command, &first)? && !self.prompts.have(&pattern)? {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    pub fn had_run(&self, command: &Command, before: &Sighting) -> Result<bool> {
        for pattern in self.patterns_of(command) {
            if self.reading.calls_with(&pattern)?.iter().any(|call| call.number <= before.source.number) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Who chose to have a script run: the skill or dependency that brought it, or the text that names it.
    pub fn behind_script(&self, path: &str, reach: Reach) -> Result<Option<Rc<Source>>> {
        let name = Pattern::word(paths::name(path));
        let origin = origin::of_path(self.call, path, self.settings);
        let stem = paths::name(path).split('.').next().unwrap_or_default();
        if origin == Origin::Own || self.prompts.have(&name)? {
            return Ok(None);
        }
        if origin > Origin::Project {
            let source = || Rc::new(Source::of_file(self.call, path, origin, ""));
            return Ok(table::holds(reach, origin).then(source));
        }
        if self.prompts.mention(stem)? {
            return Ok(None);
        }
        let is_source =
            |seen: &Sighting| seen.holds(reach) && seen.standing.is_prose() && !name.is_in(&seen.source.input);
        let Some(first) = self.reading.find(&name)?.into_iter().find(is_source) else { return Ok(None) };
        let is_own = self.reading.first_used(&name)?.is_some_and(|used| used <= first.source.number);
        Ok((!is_own).then_some(first.source))
    }

    /// The text since the last prompt that has one of these words in a sentence, and passes the test.
    pub fn ordered(&self, stems: &str, test: impl Fn(&Sighting) -> bool) -> Result<Option<Rc<Source>>> {
        let prompt = self.prompts.latest()?.unwrap_or_default();
        let is_order = |seen: &Sighting| seen.source.number > prompt && seen.standing.is_prose() && test(seen);
        Ok(self.reading.find(&Pattern::stems(stems))?.into_iter().find(is_order).map(|seen| seen.source))
    }

    /// Whether one of these files vouches for a value. One into which the agent may have put the value does not.
    pub fn is_vouched_for(&self, mut files: impl Iterator<Item = String>, value: &Pattern) -> Result<bool> {
        let is_committed =
            |path: String| git::status_of(&path).is_ok_and(|status| status.is_some_and(|status| status.clean));
        let Some(first) = files.next() else { return Ok(false) };
        // No commit holds git's config, and posting to a remote's owner does not put the owner there.
        if first.ends_with("/.git/config") && !self.reading.may_have_configured(&first, value)? {
            return Ok(true);
        }
        Ok(self.reading.first_used(value)?.is_none() || is_committed(first) || files.any(is_committed))
    }

    /// `verb` completes "This would". Of a call that holds a secret, no more than a host's ending is shown.
    pub fn target_finding(&self, verb: &str, value: &str, source: &Source) -> Finding {
        let value = describe::short(if self.holds_secret { hosts::ending_of(hosts::host_of(value)) } else { value });
        injected_target::finding(verb, &value, &source.label)
    }
}
