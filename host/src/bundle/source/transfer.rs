//! The requests of one download, pull or push: their limits, their retries, and the server's own words for an error.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::StatusCode;
use serde::Deserialize;

use crate::base::http::{self, HttpClient, HttpOptions, Request, Response, TransportError};
use crate::base::text;
use crate::bundle::Reason;

/// How long one download, pull or push may take in all.
const MAX_TRANSFER: Duration = Duration::from_secs(600);

/// Tries of one request to a server that is busy.
const MAX_TRIES: u32 = 5;

/// A server that asks for a longer wait is left to the next scheduled update.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// Bytes that are shown of a server's own message.
const MESSAGE_LIMIT: usize = 400;

pub struct Transfer {
    client: HttpClient,
    deadline: Instant,
}

/// An answer that is no success.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {status}{message}")]
pub struct HttpStatus {
    pub status: StatusCode,
    /// Empty, or a colon and the server's words.
    message: String,
}

impl Transfer {
    pub fn begin() -> Result<Self> {
        Ok(Self { client: HttpClient::new(HttpOptions::default())?, deadline: Instant::now() + MAX_TRANSFER })
    }

    pub fn send_once(&self, request: Request, limit: u64) -> Result<Response> {
        self.client.send(request, limit, self.deadline).map_err(|error| match error.downcast_ref() {
            Some(TransportError::TooLarge(_)) => Reason::TooLarge.because(error.to_string()).into(),
            Some(TransportError::CutShort(_)) => Reason::CutShort.because(error.to_string()).into(),
            _ => error,
        })
    }

    /// Tries again while the server says that it is busy.
    pub fn send(&self, request: &Request, limit: u64) -> Result<Response> {
        for tries in 1..MAX_TRIES {
            let response = self.send_once(request.clone(), limit)?;
            if !response.is_transient() {
                return Ok(response);
            }
            let wait = response.retry_after().unwrap_or_else(|| http::backoff(tries));
            if wait > MAX_WAIT {
                return successful(response).with_context(|| format!("try again in {} seconds", wait.as_secs()));
            }
            std::thread::sleep(wait);
        }
        self.send_once(request.clone(), limit)
    }
}

/// The response, or else an [`HttpStatus`].
pub fn successful(response: Response) -> Result<Response> {
    let message = || message_in(&response).map(|said| format!(": {said}")).unwrap_or_default();
    ensure!(response.status.is_success(), HttpStatus { status: response.status, message: message() });
    Ok(response)
}

/// The errors of the distribution specification, or else whatever the body says, unless it is a page for a browser.
fn message_in(response: &Response) -> Option<String> {
    #[derive(Deserialize)]
    struct Errors {
        errors: Vec<Error>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Error {
        code: String,
        message: String,
    }

    let said = match serde_json::from_slice(&response.body) {
        Ok(Errors { errors }) => {
            let lines = errors.iter().map(|Error { code, message }| format!("{message} ({code})"));
            lines.collect::<Vec<_>>().join("; ")
        }
        Err(_) => str::from_utf8(&response.body).ok().filter(|body| !body.trim_start().starts_with('<'))?.into(),
    };
    Some(text::one_line(&text::shorten(&said, MESSAGE_LIMIT))).filter(|said| !said.is_empty())
}
