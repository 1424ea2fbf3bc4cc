//! The event before a call, which is the one that is judged.

use super::project::load_chain;
use super::response::relayed;
use super::{Invocation, Preloader, Response, later, project_root, saving, session_context};
use crate::base::clock;
use crate::chain::Chain;
use crate::client::Session;
use crate::history::History;
use crate::log::approvals::Judged;
use crate::log::{DecisionRecord, waiver};
use crate::model::{Answer, Fault, Level, PastFinding, Request, Stop};
use crate::runtime::EvaluationContext;
use crate::verdict::{self, Outcome};

pub(super) fn handle(invocation: &Invocation, preloader: &Preloader, session: &Session, request: Request) -> Response {
    let has_id = !request.id.is_empty();
    let (chain, context) = load(invocation, preloader, session, request);
    let (context, mut outcome) = decide(invocation, preloader, chain, context);
    if context.history.already_judged() {
        // The hook is registered twice. A stop is safe to repeat; the first one says and logs the rest.
        return Response::before_call(
            invocation.client,
            &Answer { stop: invocation.answer(&outcome).stop, ..Answer::default() },
        );
    }
    let skipped = saving::save(invocation, context, &mut outcome, has_id);
    let mut answer = invocation.answer(&outcome);
    record(invocation, chain, context, &mut outcome, &answer);
    answer.notice = new_notices(chain, &outcome, skipped, &mut context.history);
    answer.context = later::joined(answer.context, relayed(invocation.client, answer.notice.as_deref()));
    if !session.takes_context_before {
        defer_context(context, &mut answer);
    }
    Response::before_call(invocation.client, &answer)
}

/// The policies, and what they may learn about the call.
fn load(
    invocation: &Invocation,
    preloader: &Preloader,
    session: &Session,
    request: Request,
) -> (&'static Chain, Box<EvaluationContext>) {
    let Invocation { client, dirs, .. } = invocation;
    let root = project_root(session, &request);
    invocation.set_call(session, &request, &root);
    let chain = load_chain(invocation, &root);
    preloader.load(chain, chain.policies().filter(|policy| policy.wants_every_call()));
    let shared = session_context(*client, session, chain, dirs, &root);
    let history = History::open(dirs, *client, session, &request, &shared.site);
    (chain, EvaluationContext::new(shared, request, history))
}

/// Asks the policies, and sets aside what the person has waived or already approved.
fn decide(
    invocation: &Invocation,
    preloader: &Preloader,
    chain: &'static Chain,
    context: Box<EvaluationContext>,
) -> (&'static mut EvaluationContext, Outcome) {
    let (context, mut outcome) = verdict::decide(chain, context, |so_far, waiting| {
        // Before the first policy is asked, all that want the call are waiting.
        if so_far.timings.is_empty() {
            preloader.load(chain, waiting.iter().copied());
        }
        invocation.progress(so_far, waiting);
    });
    invocation.progress(&outcome, &[]);
    if outcome.level() >= Some(Level::Ask) {
        let judged = Judged::new(&invocation.dirs, chain, &context);
        waiver::apply(&invocation.dirs, &context.circumstances.session, Some(&context.history), &mut outcome);
        judged.apply_lasting_waivers(&mut outcome);
        judged.apply_approvals(&mut outcome);
    }
    // The process is about to end, and freeing all this would only delay the answer.
    (Box::leak(context), outcome)
}

/// Adds the call to the history and the log. What cannot be stored becomes a fault.
fn record(
    invocation: &Invocation,
    chain: &Chain,
    context: &mut EvaluationContext,
    outcome: &mut Outcome,
    answer: &Answer,
) {
    let EvaluationContext { request, call, history, .. } = context;
    let refused = matches!(answer.stop, Some(Stop::Deny(_)));
    history.record(request, call, &outcome.enforced().map(PastFinding::from).collect::<Vec<_>>(), refused);
    outcome.faults.extend(history.fault().map(Fault::notice));
    let judged = (outcome.level() >= Some(Level::Ask)).then(|| Judged::new(&invocation.dirs, chain, context));
    let logged = invocation.log(outcome, |record| {
        (record.row.id, record.effects) =
            (context.request.id.clone(), DecisionRecord::effects_of(&context.call, outcome));
        let mut stops = outcome.enforced().filter(|finding| finding.level > Level::Context);
        record.always_asks = judged.as_ref().is_some_and(|judged| !stops.all(|stop| judged.may_last(stop)));
    });
    outcome.faults.extend(logged.err());
    if let (Some(Stop::Ask(_)), Some(judged)) = (&answer.stop, judged) {
        // If this fails, the person is only asked again.
        let _ = judged.note_asked(&invocation.decision_id, outcome);
    }
}

/// Keeps the remarks for the event after the call.
fn defer_context(context: &mut EvaluationContext, answer: &mut Answer) {
    let Some(remarks) = answer.context.take() else { return };
    match &mut answer.stop {
        // There will be no event after the call to deliver them with.
        Some(Stop::Ask(reason) | Stop::Deny(reason)) => *reason = format!("{reason}\n{remarks}"),
        None => context.history.defer_context(&context.request, &remarks),
    }
}

/// The faults and notices that the person has not yet been shown in this session.
fn new_notices(chain: &Chain, outcome: &Outcome, skipped: Option<String>, history: &mut History) -> Option<String> {
    let notices = chain.notices(clock::now()).map(|notice| format!("hookrein: {notice}"));
    let all = outcome.faults.iter().map(Fault::line).chain(notices).chain(skipped);
    let new: Vec<_> = all.filter(|line| history.first_time(line)).collect();
    (!new.is_empty()).then(|| new.join("\n"))
}
