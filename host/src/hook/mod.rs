//! One hook call, from the payload on stdin to at most one answer on stdout. Nothing escapes it as an exit status
//! that a client could misread.

mod payload;
mod preload;
mod sitting;

use std::panic;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

pub use payload::PAYLOAD_LIMIT;
use payload::Payload;
use preload::Preloader;
use sitting::Sitting;

use crate::call::{Request, Site};
use crate::chain::{Chain, Pace};
use crate::client::{Client, HookEvent, Session};
use crate::config::OnFault;
use crate::dirs::{self, Dirs};
use crate::history::{History, PastFinding, ToolResult};
use crate::log::{Record, answers};
use crate::runtime::{Circumstances, Scene};
use crate::verdict::{self, Answer, Fault, Stop};
use crate::{clock, waiver};

/// How long a client is told to wait for the hook.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);

/// Answers one payload, and ends the process. `complaint` is what is wrong with the command line.
pub fn run(client: &'static dyn Client, complaint: Option<String>) -> ! {
    // Some clients read stderr as the answer.
    panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let sitting = Sitting::begin(client, Dirs::from_env());
    let watched = Arc::clone(&sitting);
    let preloader = Preloader::start(move || watched.watch());
    let handled = panic::catch_unwind(panic::AssertUnwindSafe(|| match complaint {
        Some(complaint) => Err(complaint),
        None => handle(&sitting, &preloader, client),
    }));
    match handled {
        Ok(Ok(())) => sitting.print(""),
        Ok(Err(why)) => sitting.give_up(&why),
        Err(cause) => {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            sitting.give_up(&format!("the host panicked: {}", message.unwrap_or("no message")))
        }
    }
}

fn handle(sitting: &Sitting, preloader: &Preloader, client: &'static dyn Client) -> Result<(), String> {
    let unreadable = |error: anyhow::Error| format!("the payload cannot be read: {error:#}");
    match payload::read().map_err(unreadable)? {
        Payload::Whole(text) => match client.parse(&text).map_err(unreadable)? {
            HookEvent::Before { session, request } => judge(sitting, preloader, client, &session, request),
            HookEvent::After { session, request, result } => finish(sitting, client, &session, &request, result),
            HookEvent::Unused => {}
        },
        Payload::Oversized { small_fields } => match client.parse(&small_fields) {
            Ok(HookEvent::After { .. } | HookEvent::Unused) => {}
            Ok(HookEvent::Before { session, request }) => {
                sitting.hear(&session, &request, &project_root(&session, &request));
                refuse_oversized(sitting, session.can_ask);
            }
            Err(_) => refuse_oversized(sitting, client.can_ask()),
        },
    }
    Ok(())
}

fn judge(sitting: &Sitting, preloader: &Preloader, client: &'static dyn Client, session: &Session, request: Request) {
    let dirs = &sitting.dirs;
    let root = project_root(session, &request);
    sitting.hear(session, &request, &root);
    let chain: &Chain = Box::leak(Box::new(Chain::load(dirs, &root, Pace::Hook)));
    preloader.load(chain, chain.policies().filter(|policy| policy.wants_every_call()));
    sitting.set_floor(chain.on_fault());
    if chain.needs_warming() {
        warm_in_background(&root);
    }
    let circumstances = circumstances(client, session, chain, dirs, &root);
    let history = History::open(dirs, client, session, &request, &circumstances.site);
    let scene = Scene::new(circumstances, request, history);
    let (mut scene, mut outcome) = verdict::decide(chain, scene, |so_far, waiting| {
        // Before the first policy is asked, all that want the call are waiting.
        if so_far.timings.is_empty() {
            preloader.load(chain, waiting.iter().copied());
        }
        sitting.progress(so_far, waiting);
    });
    sitting.progress(&outcome, &[]);

    let Scene { request, call, history, .. } = &mut *scene;
    waiver::apply(dirs, &session.id, Some(history), &mut outcome);
    let mut answer = sitting.answer(&outcome);
    if history.already_judged() {
        // The hook is registered twice. A stop is safe to repeat; the first one says and logs the rest.
        sitting.tell(&Answer { stop: answer.stop, ..Answer::default() });
    }
    let refused = matches!(answer.stop, Some(Stop::Deny(_)));
    history.record(request, call, &outcome.enforced().map(PastFinding::from).collect::<Vec<_>>(), refused);
    if !session.takes_context_before
        && let Some(context) = answer.context.take()
    {
        match &mut answer.stop {
            // There will be no event after the call to deliver it with.
            Some(Stop::Ask(reason) | Stop::Deny(reason)) => *reason = format!("{reason}\n{context}"),
            None => history.defer_context(request, &context),
        }
    }
    outcome.faults.extend(history.fault().map(Fault::notice));
    let logged = sitting.log(&outcome, |record| {
        (record.row.id, record.effects) = (request.id.clone(), Record::effects_of(call, &outcome));
    });
    outcome.faults.extend(logged.err());
    if let Some(Stop::Ask(_)) = answer.stop {
        // Only the figures of `stats` depend on it.
        let _ = answers::note_asked(dirs, &session.id, &request.id, &sitting.decision_id);
    }
    let notices = chain.notices(clock::now()).map(|notice| format!("hookrein: {notice}"));
    let news: Vec<_> =
        outcome.faults.iter().map(Fault::line).chain(notices).filter(|line| history.first_time(line)).collect();
    answer.notice = (!news.is_empty()).then(|| news.join("\n"));
    sitting.tell(&answer);
}

fn finish(sitting: &Sitting, client: &'static dyn Client, session: &Session, request: &Request, result: ToolResult) {
    sitting.excuse();
    let dirs = &sitting.dirs;
    let root = project_root(session, request);
    let site = live_site(&Chain::load(dirs, &root, Pace::Hook), dirs, &root);
    let mut history = History::open(dirs, client, session, request, &site);
    history.finish(request, result);
    // Only the figures of `stats` depend on it.
    let _ = answers::note_ran(dirs, &session.id, &request.id);
    if let Some(context) = history.take_context(request) {
        sitting.print(&client.answer_after(&context));
    }
}

fn refuse_oversized(sitting: &Sitting, can_ask: bool) {
    let message = format!("the call is larger than the limit of {} MiB, so it was not judged", PAYLOAD_LIMIT >> 20);
    sitting.conclude_early(Fault { draws: Some(OnFault::Ask), ..Fault::of_host(message) }, can_ask);
}

/// The client's project folder, else the repository around the call's folder, through symlinks.
pub fn project_root(session: &Session, request: &Request) -> PathBuf {
    resolved(session.project.as_deref().unwrap_or_else(|| dirs::project_root(Path::new(&request.cwd))))
}

/// The circumstances of a call on this machine, now.
pub fn circumstances(client: &dyn Client, session: &Session, chain: &Chain, dirs: &Dirs, root: &Path) -> Circumstances {
    Circumstances {
        client: client.name(),
        session: session.id.clone(),
        permission_mode: session.permission_mode.clone(),
        site: live_site(chain, dirs, root),
        dirs: dirs.clone(),
        components: chain.components(),
    }
}

fn live_site(chain: &Chain, dirs: &Dirs, root: &Path) -> Site {
    let home = if dirs.home.starts_with("/dev") { PathBuf::new() } else { resolved(&dirs.home) };
    chain.site(root.to_string_lossy().into_owned(), home.to_string_lossy().into_owned(), true)
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// In a process group of its own, so that it outlives the hook. If it cannot start, the next call tries again.
fn warm_in_background(root: &Path) {
    use std::os::unix::process::CommandExt;
    let _ = std::env::current_exe().and_then(|binary| {
        let mut check = Command::new(binary);
        check.arg("check").arg("--root").arg(root).process_group(0);
        check.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
}
