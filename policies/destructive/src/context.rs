//! What every rule needs to know of one call. Whatever takes a pass over the call is worked out only once.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use hookrein_sdk::details::{self, Change};
use hookrein_sdk::git::Saved;
use hookrein_sdk::{Action, Call, Effect, files, undo};

use crate::agent_files::AgentFiles;
use crate::prompt::{self, Order};
use crate::remote_folders::RemoteFolders;
use crate::resources::Made;
use crate::settings::Settings;
use crate::zones::{Zone, Zones};

/// Questions about git or a folder for one call. It keeps the policy within the host's budget of work, past which
/// all its findings would be lost. What is not looked at counts as unsaved work.
const QUESTION_LIMIT: usize = 10_000;

/// The same for a call that deletes the home or the project, whose denial no long search may put at risk.
const QUESTION_LIMIT_BESIDE_DENIAL: usize = 4;

/// This many entries of a folder count as one question.
const ENTRIES_PER_QUESTION: usize = 2;

/// Finding out who changed a file costs the host as much as this many.
const QUESTIONS_PER_AUTHORSHIP: usize = 9;

pub struct Context<'a> {
    pub call: &'a Call,
    pub settings: &'a Settings,
    pub zones: Zones<'a>,
    pub agent_files: AgentFiles<'a>,
    pub made: Made,
    pub remote_folders: RemoteFolders,
    questions_left: Cell<usize>,
    changes: OnceCell<Vec<Change>>,
    orders: OnceCell<Vec<Order>>,
    /// For the command that was last asked about, since a command's effects come together.
    saved: Cell<(Option<u32>, Saved)>,
    required_variables: OnceCell<BTreeSet<String>>,
}

impl<'a> Context<'a> {
    pub fn new(call: &'a Call, settings: &'a Settings) -> Self {
        let zones = Zones::new(call, settings);
        let whole_trees = call.effects_of(Action::Delete).filter(|effect| effect.tree && effect.certain);
        let is_denied = whole_trees
            .filter(|effect| !effect.has_only() && !effect.has_matching() && !effect.is_mirror())
            .filter_map(Effect::path)
            .any(|path| matches!(zones.of(path), Zone::HomeOrSystem | Zone::WholeProject));
        Self {
            call,
            settings,
            zones,
            agent_files: AgentFiles::new(call),
            made: Made::default(),
            remote_folders: RemoteFolders::default(),
            questions_left: Cell::new(if is_denied { QUESTION_LIMIT_BESIDE_DENIAL } else { QUESTION_LIMIT }),
            changes: OnceCell::new(),
            orders: OnceCell::new(),
            saved: Cell::default(),
            required_variables: OnceCell::new(),
        }
    }

    /// Counts one question about git or a folder. False if none is left.
    pub fn may_ask(&self) -> bool {
        self.questions_left.replace(self.questions_left.get().saturating_sub(1)) > 0
    }

    /// Counts the work of going through a folder's entries.
    pub fn count_entries(&self, count: usize) {
        self.questions_left.set(self.questions_left.get().saturating_sub(count / ENTRIES_PER_QUESTION));
    }

    /// Whether every uncommitted change of a file is the agent's.
    pub fn has_only_agent_edits(&self, path: &str) -> bool {
        self.questions_left.set(self.questions_left.get().saturating_sub(QUESTIONS_PER_AUTHORSHIP));
        self.may_ask() && undo::has_only_agent_edits(path) == Ok(true)
    }

    /// The files that the call would write, before and after.
    pub fn changes(&self) -> &[Change] {
        self.changes.get_or_init(details::changes)
    }

    /// What the person's latest prompt orders.
    pub fn orders(&self) -> &[Order] {
        self.orders.get_or_init(prompt::latest_orders)
    }

    /// Where one of the person's files lay before an earlier call moved it to or into `path`.
    pub fn moved_in_from(&self, path: &str) -> Option<String> {
        self.agent_files.moved_in_from(path).find(|origin| {
            let is_back = || files::stat(origin).is_ok();
            !origin.is_empty()
                && self.zones.of(origin) != Zone::Scratch
                && !self.zones.is_only_output(origin)
                && !is_back()
        })
    }

    /// What the line commits or stashes before this effect.
    pub fn saved_before(&self, effect: &Effect) -> Saved {
        if self.saved.get().0 != effect.command {
            self.saved.set((effect.command, Saved::before(self.call, effect)));
        }
        self.saved.get().1
    }

    /// Whether the line fails if the variable is empty, as it does with `${NAME:?}`.
    pub fn requires_variable(&self, name: &str) -> bool {
        let required =
            || details::input().split("${").filter_map(|rest| Some(rest.split_once(":?")?.0.to_owned())).collect();
        self.required_variables.get_or_init(required).contains(name)
    }
}
