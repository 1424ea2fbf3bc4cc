//! `wit/git.wit`.

use crate::problem::ProblemKind;
use crate::runtime::Need;
use crate::runtime::bindings::git::{self, Status};
use crate::runtime::state::{Served, State};

impl git::Host for State {
    fn status_of(&mut self, _: String) -> Served<Option<Status>> {
        self.serve(Need::Files, |_, _| Err(ProblemKind::Unavailable.because("there is no repository")))
    }

    fn staged_paths(&mut self, _: String) -> Served<Vec<String>> {
        self.serve(Need::Files, |_, _| Err(ProblemKind::Unavailable.because("there is no repository")))
    }
}
