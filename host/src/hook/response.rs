//! What the hook prints, and the one place where it exits.

use std::io::{self, Write};
use std::sync::Mutex;

use crate::base::platform;
use crate::client::Client;
use crate::model::Answer;

#[must_use]
pub(super) enum Response {
    Silence,
    /// An object in the client's own form.
    Json(String),
    /// Stops the call by the exit status alone, with this reason.
    Block(String),
}

impl Response {
    pub fn before_call(client: &dyn Client, answer: &Answer) -> Self {
        if *answer == Answer::default() { Self::Silence } else { Self::Json(client.answer_before(answer)) }
    }

    /// The call's own thread and the watchdog may both get here. Only the first is heard.
    pub fn send_and_exit(self) -> ! {
        static RESPONDING: Mutex<()> = Mutex::new(());
        let _first = RESPONDING.lock();
        let status = match self {
            Self::Silence => 0,
            Self::Json(json) => {
                print(io::stdout(), json);
                0
            }
            Self::Block(reason) => {
                print(io::stderr(), reason);
                2
            }
        };
        platform::exit_at_once(status)
    }
}

/// A notice as context for the agent, where the client would not show it.
pub(super) fn relayed(client: &dyn Client, notice: Option<&str>) -> Option<String> {
    let unseen = notice.filter(|_| !client.capabilities().shows_notices)?;
    Some(format!("Tell the person this, which they cannot see: {unseen}"))
}

fn print(mut out: impl Write, text: String) {
    // If the client has gone, there is no one left to tell.
    let _ = out.write_all((text + "\n").as_bytes()).and_then(|()| out.flush());
}
