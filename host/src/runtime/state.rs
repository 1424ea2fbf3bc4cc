//! What the host holds for one instance of a policy.

use super::bindings::types;
use super::budget::{Memory, OUTPUT_LIMIT, Work};
use super::wasi::Wasi;
use super::{EvaluationContext, Grants};
use crate::base::text;
use crate::model::{Need, Problem, ProblemKind};

/// The outer error stops the policy; the inner one is its answer.
pub type Served<T> = wasmtime::Result<Result<T, types::Problem>>;

pub struct State {
    pub context: Box<EvaluationContext>,
    pub grants: Grants,
    pub work: Work,
    pub memory: Memory,
    /// What it logged.
    pub output: String,
    pub wasi: Option<Box<Wasi>>,
}

impl State {
    /// Answers an import that needs a grant, and charges for it. The closure adds what it handles to the work.
    pub fn serve<T>(
        &mut self,
        need: Need,
        answer: impl FnOnce(&mut EvaluationContext, &mut Work) -> Result<T, Problem>,
    ) -> Served<T> {
        self.work.begin_call()?;
        if !self.grants.needs.contains(&need) {
            let why = format!("`{need}` is not in its description, or the config withholds it");
            return Ok(Err(ProblemKind::Denied.because(why).into()));
        }
        Ok(answer(&mut self.context, &mut self.work).map_err(Into::into))
    }

    /// Answers an import that every policy may use, and charges for it.
    pub fn tell<T>(&mut self, answer: impl FnOnce(&mut EvaluationContext, &mut Work) -> T) -> wasmtime::Result<T> {
        self.work.begin_call()?;
        Ok(answer(&mut self.context, &mut self.work))
    }

    pub fn print(&mut self, line: &str) {
        if let Some(room) = OUTPUT_LIMIT.checked_sub(self.output.len()) {
            self.output += &text::shorten(line.trim_end(), room);
            self.output.push('\n');
        }
    }
}
