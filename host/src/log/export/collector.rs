//! One batch over OTLP/HTTP: its request, its retries, and what the collector made of it.

use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceResponse;
use prost::Message;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, StatusCode};
use serde_json::Value;

use super::ExportSettings;
use super::encode::{self, ExportedRecord};
use crate::base::http::{self, HttpClient, Request, Response, TransportError};
use crate::base::text;

const MAX_REPLY_BYTES: u64 = 4 << 20;

/// Bytes that are shown of the collector's own message.
const MESSAGE_LIMIT: usize = 400;

pub struct Collector {
    pub settings: ExportSettings,
    client: HttpClient,
}

/// An answer after which the same request must not be sent again.
pub enum Reply {
    /// All but `rejected` records were taken.
    Accepted {
        rejected: usize,
        message: String,
    },
    TooLarge(String),
    Invalid(String),
}

/// The part of `google.rpc.Status` that is for people.
#[derive(Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
}

impl Collector {
    pub fn new(mut settings: ExportSettings) -> Result<Self> {
        Ok(Self { client: HttpClient::new(std::mem::take(&mut settings.tls))?, settings })
    }

    /// Tries again, within the timeout, while the collector is busy or cannot be reached.
    pub fn send<'a>(&self, records: impl Iterator<Item = &'a ExportedRecord>) -> Result<Reply> {
        let (request, deadline) = (self.request(records)?, Instant::now() + self.settings.timeout);
        let mut failures = 0;
        loop {
            let (error, asked_wait) = match self.client.send(request.clone(), MAX_REPLY_BYTES, deadline) {
                Ok(response) if response.is_transient() => (anyhow!(failure(&response)), response.retry_after()),
                Ok(response) => return reply(&response),
                Err(error) if error.downcast_ref().is_some_and(|it| !matches!(it, TransportError::TooLarge(_))) => {
                    (error, None)
                }
                Err(error) => return Err(error),
            };
            failures += 1;
            // A collector that asks for no wait at all is not to be flooded.
            let wait = asked_wait.filter(|wait| !wait.is_zero()).unwrap_or_else(|| http::backoff(failures));
            if wait >= deadline.saturating_duration_since(Instant::now()) {
                let asked = asked_wait.map(|wait| format!(", as it asks for a wait of {wait:.0?}")).unwrap_or_default();
                return Err(
                    error.context(format!("gave up after {}{asked}", text::count(failures as usize, "attempt")))
                );
            }
            std::thread::sleep(wait);
        }
    }

    fn request<'a>(&self, records: impl Iterator<Item = &'a ExportedRecord>) -> Result<Request> {
        let ExportSettings { url, headers, is_json, is_compressed, resource, .. } = &self.settings;
        let message = encode::request(records, resource);
        let (content_type, body) = match is_json {
            true => ("application/json", encode::as_json(&message).to_string().into()),
            false => ("application/x-protobuf", message.encode_to_vec()),
        };
        let request = Request { headers: headers.clone(), ..Request::new(Method::POST, url.clone()) };
        Ok(match is_compressed {
            true => {
                request.with_body(content_type, gzip(&body)?).with(CONTENT_ENCODING, HeaderValue::from_static("gzip"))
            }
            false => request.with_body(content_type, body),
        })
    }
}

fn reply(response: &Response) -> Result<Reply> {
    match response.status {
        StatusCode::BAD_REQUEST => return Ok(Reply::Invalid(failure(response))),
        StatusCode::PAYLOAD_TOO_LARGE => return Ok(Reply::TooLarge(failure(response))),
        status => ensure!(status.is_success(), failure(response)),
    }
    // The sign-in page of a hotel's network answers anything with 200.
    ensure!(!is_page(response), "a web page answered, and not a collector");
    let (rejected, message) = match serde_json::from_slice::<Value>(&response.body) {
        Ok(json) => {
            let field = |name: &str| json.get("partialSuccess").and_then(|partial| partial.get(name));
            let rejected =
                field("rejectedLogRecords").and_then(|count| count.as_i64().or(count.as_str()?.parse().ok()));
            (rejected.unwrap_or_default(), field("errorMessage").and_then(Value::as_str).unwrap_or_default().into())
        }
        Err(_) => {
            let decoded = ExportLogsServiceResponse::decode(response.body.as_slice());
            let partial = decoded.ok().and_then(|decoded| decoded.partial_success).unwrap_or_default();
            (partial.rejected_log_records, partial.error_message)
        }
    };
    Ok(Reply::Accepted { rejected: rejected.try_into().unwrap_or_default(), message: brief(&message) })
}

/// The status, with the collector's own words.
fn failure(response: &Response) -> String {
    let body = response.body.as_slice();
    let message = if response.header(CONTENT_TYPE).is_some_and(|kind| kind.contains("protobuf")) {
        Status::decode(body).ok().map(|status| status.message)
    } else if let Ok(json) = serde_json::from_slice::<Value>(body) {
        Some(json.get("message").and_then(Value::as_str).map_or_else(|| json.to_string(), Into::into))
    } else {
        (!is_page(response)).then(|| text::decode(body).into())
    };
    let message = message.map(|said| brief(&said)).filter(|said| !said.is_empty()).map(|said| format!(": {said}"));
    format!("the collector answered {}{}", response.status, message.unwrap_or_default())
}

fn is_page(response: &Response) -> bool {
    response.body.starts_with(b"<")
        || (!response.body.is_empty()
            && response.header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html")))
}

fn brief(said: &str) -> String {
    text::one_line(&text::shorten(said, MESSAGE_LIMIT))
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    /// zlib's way to ask for a gzip header: the largest window, plus 16.
    const WINDOW_BITS: i32 = 15 + 16;
    const HEADER_BYTES: usize = 18;

    let mut room = vec![0; zlib_rs::compress_bound(bytes.len()) + HEADER_BYTES];
    let config = zlib_rs::DeflateConfig { window_bits: WINDOW_BITS, ..Default::default() };
    let (compressed, code) = zlib_rs::compress_slice(&mut room, bytes, config);
    code.is_ok().then(|| compressed.to_vec()).context("cannot compress a batch")
}
