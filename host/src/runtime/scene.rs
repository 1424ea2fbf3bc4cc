//! Everything that policies may learn about one call.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::bindings;
use crate::call::{self, Call, Request, Site};
use crate::dirs::Dirs;
use crate::history::History;
use crate::workspace::{self, Files, Git, GuardedPath};

/// What the calls of one session share.
#[derive(Clone, Debug, Default)]
pub struct Circumstances {
    pub client: &'static str,
    pub session: String,
    pub permission_mode: Option<String>,
    pub site: Site,
    pub dirs: Dirs,
    /// The files of the chain's own components.
    pub components: Vec<PathBuf>,
}

pub struct Scene {
    pub circumstances: Circumstances,
    pub request: Request,
    pub call: Call,
    pub history: History,
    pub files: Files,
    pub git: Git,
    guarded: OnceCell<Vec<GuardedPath>>,
    /// `call` in the contract's types, converted once for all policies.
    pub(super) offered: Option<bindings::Call>,
}

impl Scene {
    /// Proposes the request to the history, and works out what it would do.
    pub fn new(circumstances: Circumstances, mut request: Request, mut history: History) -> Box<Self> {
        history.propose(&mut request);
        let Circumstances { site, dirs, .. } = &circumstances;
        let call = call::understand(&request, site);
        let (files, git) = (Files::new(&call, site, dirs), Git::new(&call, site, dirs));
        Box::new(Self { circumstances, request, call, history, files, git, guarded: OnceCell::new(), offered: None })
    }

    pub fn guarded_paths(&self) -> &[GuardedPath] {
        let Circumstances { site, dirs, components, .. } = &self.circumstances;
        self.guarded.get_or_init(|| workspace::guarded_paths(site, dirs, components))
    }

    /// What a policy sees while it describes or configures itself: no call, no history and no disk.
    pub(super) fn empty() -> Box<Self> {
        let request = Request { input: "{}".into(), ..Request::default() };
        Self::new(Circumstances::default(), request, History::in_memory(&Site::default()))
    }
}
