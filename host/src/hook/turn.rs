//! The end of a turn, which a policy may hold.

use super::project::{load_chain, project_root, session_context};
use super::{Invocation, Response, later};
use crate::client::Session;
use crate::history::History;
use crate::model::{Answer, EndOfTurn, PolicyEvent};
use crate::runtime::EvaluationContext;

pub(super) fn handle_end(invocation: &Invocation, session: &Session, turn: EndOfTurn) -> Response {
    let (Invocation { client, dirs, .. }, request) = (invocation, turn.request());
    let root = project_root(session, &request);
    invocation.set_later_event(PolicyEvent::EndOfTurn, session, &request, &root);
    let chain = load_chain(invocation, &root);
    if !chain.listens_to(PolicyEvent::EndOfTurn) {
        return Response::Silence;
    }
    let shared = session_context(*client, session, chain, dirs, &root);
    let history = History::open(dirs, *client, session, &request, &shared.site);
    let (outcome, faults) = later::decide(invocation, chain, EvaluationContext::end_of_turn(shared, turn, history));
    let mut answer = outcome.answer_end_of_turn(&invocation.decision_id);
    answer.notice = later::joined(answer.notice, faults);
    if answer == Answer::default() { Response::Silence } else { Response::Json(client.answer_end_of_turn(&answer)) }
}
