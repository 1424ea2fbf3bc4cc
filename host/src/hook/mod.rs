//! One hook call, from the payload on stdin to at most one answer on stdout: load, decide, save, record, respond.
//! Nothing escapes it as an exit status that a client could misread.

mod after;
mod background;
mod before;
mod invocation;
mod later;
mod payload;
mod preload;
mod project;
mod record;
mod response;
mod saving;
mod turn;

use std::panic;
use std::time::Duration;

use invocation::Invocation;
pub use payload::PAYLOAD_LIMIT;
use payload::Payload;
use preload::Preloader;
pub use project::{project_root, session_context};
use response::Response;

use crate::base::dirs::Dirs;
use crate::client::{self, Client, HookEvent, Received, TurnEvent};
use crate::model::{PolicyEvent, Request};
#[doc(hidden)]
pub use crate::released::hook::*;

/// How long a client is told to wait for the hook.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);

/// Answers one payload, and ends the process. `complaint` is what is wrong with the command line.
pub fn run(client: &'static dyn Client, complaint: Option<String>) -> ! {
    // Some clients read stderr as the answer.
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let invocation = Invocation::begin(client, Dirs::from_env());
    let preloader = Preloader::start(move || invocation.start_watchdog());
    let handled = panic::catch_unwind(panic::AssertUnwindSafe(|| match complaint {
        Some(complaint) => {
            note_turn_event(invocation);
            Err(complaint)
        }
        None => handle(invocation, &preloader),
    }));
    let handled = handled.unwrap_or_else(|cause| {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(format!("the host panicked: {}", message.unwrap_or("no message")))
    });
    handled.unwrap_or_else(|why| invocation.give_up(&why)).send_and_exit()
}

/// A fault may block by the exit status, and at the end of a turn some clients would then go round for ever.
fn note_turn_event(invocation: &'static Invocation) {
    let Ok(Payload::Whole(text) | Payload::Oversized { small_fields: text }) = payload::read() else { return };
    let invocation = invocation.hand_over(client::receive(invocation.client, &text).sender);
    let (session, request) = match invocation.client.parse_turn(&text) {
        Ok(Some(TurnEvent::End { session, turn })) => (session, turn.request()),
        Ok(Some(TurnEvent::Record { session, cwd, .. })) => (session, Request { cwd, ..Request::default() }),
        Ok(None) | Err(_) => return,
    };
    invocation.set_later_event(PolicyEvent::EndOfTurn, &session, &request, &project_root(&session, &request));
}

fn handle(invocation: &'static Invocation, preloader: &Preloader) -> Result<Response, String> {
    let unreadable = |error: anyhow::Error| format!("the payload cannot be read: {error:#}");
    let payload = payload::read().map_err(unreadable)?;
    let (Payload::Whole(text) | Payload::Oversized { small_fields: text }) = &payload;
    let Received { sender, event } = client::receive(invocation.client, text);
    let invocation = invocation.hand_over(sender);
    Ok(match payload {
        Payload::Whole(text) => match event.map_err(unreadable)? {
            HookEvent::Before { session, request } => before::handle(invocation, preloader, &session, request),
            HookEvent::After { session, request, result } => after::handle(invocation, &session, &request, result),
            HookEvent::Unused => match sender.parse_turn(&text) {
                Ok(Some(TurnEvent::End { session, turn })) => turn::handle_end(invocation, &session, turn),
                Ok(Some(TurnEvent::Record { session, cwd, entries })) => {
                    record::handle(invocation, &session, cwd, entries)
                }
                // It is no call, so there is nothing that a fault should stop.
                Ok(None) | Err(_) => Response::Silence,
            },
        },
        Payload::Oversized { .. } => match event {
            Ok(HookEvent::After { .. } | HookEvent::Unused) => Response::Silence,
            Ok(HookEvent::Before { session, request }) => {
                invocation.set_call(&session, &request, &project_root(&session, &request));
                invocation.refuse_oversized(session.can_ask)
            }
            Err(_) => invocation.refuse_oversized(sender.can_ask()),
        },
    })
}
