//! The host's side of each interface that a policy imports.

mod details;
mod files;
mod git;
mod history;
mod undo;

use super::bindings::{diagnostics, types};
use super::state::State;

impl types::Host for State {}

impl diagnostics::Host for State {
    fn log(&mut self, message: String) -> wasmtime::Result<()> {
        self.work.begin_call()?;
        self.work.add(message.len());
        self.print(&message);
        Ok(())
    }
}
