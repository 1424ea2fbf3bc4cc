//! The event after a call: its result joins the history, what it changed is noted for undo, the policies that want it
//! are asked, and context that had to wait is delivered.

use super::project::{load_chain, project_root, session_context};
use super::response::relayed;
use super::{Invocation, Response, later, saving};
use crate::client::Session;
use crate::history::History;
use crate::log::approvals;
use crate::model::{Answer, PolicyEvent, Request, ToolResult};
use crate::runtime::EvaluationContext;
use crate::snapshot::CallKey;

pub(super) fn handle(invocation: &Invocation, session: &Session, request: &Request, result: ToolResult) -> Response {
    let Invocation { client, dirs, .. } = invocation;
    let root = project_root(session, request);
    invocation.set_later_event(PolicyEvent::AfterCall, session, request, &root);
    let chain = load_chain(invocation, &root);
    let shared = session_context(*client, session, chain, dirs, &root);
    let (mut answer, changed) =
        saving::compare(invocation, &chain.undo(), &CallKey::new(&session.id, request, !request.id.is_empty()));
    let mut history = History::open(dirs, *client, session, request, &shared.site);
    let event = history.report(request, &result);
    // If this fails, the person is only asked again.
    let _ = approvals::note_ran(dirs, &session.id, &request.id);
    let misses_failures = !client.capabilities().answers_after_failure;
    let deferred = if misses_failures { history.take_all_context() } else { history.take_context(request) };
    answer.context = later::joined(answer.context, deferred);
    if let Some(event) = event.filter(|_| chain.listens_to(PolicyEvent::AfterCall)) {
        let context = EvaluationContext::after_call(shared, request.clone(), history, &event, changed);
        let (outcome, faults) = later::decide(invocation, chain, context);
        answer.context = later::joined(answer.context, invocation.answer(&outcome).context);
        answer.context = later::joined(answer.context, relayed(*client, faults.as_deref()));
        answer.notice = later::joined(answer.notice, faults);
    }
    if answer == Answer::default() {
        Response::Silence
    } else {
        Response::Json(client.answer_after_call(&answer, &result))
    }
}
