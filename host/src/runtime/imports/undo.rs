//! `wit/undo.wit`.

use crate::model::Need;
use crate::runtime::EvaluationContext;
use crate::runtime::bindings::undo;
use crate::runtime::state::{Served, State};
use crate::snapshot::Coverage;

/// Units of work for one question, and for each file that it finds.
const QUESTION_COST: usize = 50_000;
const FILE_COST: usize = 2_000;

/// Units of work for following one file through the session's records.
const AUTHORSHIP_COST: usize = 500_000;

impl undo::Host for State {
    fn coverage_of(&mut self, path: String) -> Served<undo::Coverage> {
        self.serve(Need::Files, |context, work| {
            work.add(QUESTION_COST);
            let EvaluationContext { reliance, call, circumstances, .. } = context;
            let Coverage { state, files, bytes, reason } =
                reliance.coverage(call, &circumstances.site, &circumstances.dirs, &path)?;
            work.add(files as usize * FILE_COST);
            Ok(undo::Coverage { state: state.into(), files, bytes, reason })
        })
    }

    fn has_only_agent_edits(&mut self, path: String) -> Served<bool> {
        self.serve(Need::Files, |context, work| {
            work.add(AUTHORSHIP_COST);
            let EvaluationContext { reliance, call, circumstances: known, .. } = context;
            reliance.has_only_agent_edits(call, &known.site, &known.dirs, &known.session, &path)
        })
    }
}
