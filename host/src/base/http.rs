//! HTTP requests that are bounded in size and time. The hook never makes one.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Certificate, Client, Identity, Method, StatusCode, redirect};
use tokio::runtime::Runtime;
use tokio::time::timeout;
use url::{Host, Url};

const USER_AGENT: &str = concat!("hookrein/", env!("CARGO_PKG_VERSION"));

/// How long a server may stay silent.
pub const MAX_SILENCE: Duration = Duration::from_secs(30);

/// Bytes a second that an upload is allowed for, since its progress cannot be seen.
const SLOWEST_UPLOAD: u32 = 64 << 10;

const MAX_REDIRECTS: usize = 10;

/// Bytes that are read of an answer which is no success.
const MAX_ERROR_BYTES: usize = 64 << 10;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub struct HttpClient {
    /// None only while it is dropped.
    runtime: Option<Runtime>,
    options: HttpOptions,
    /// For plain HTTP on loopback, which needs neither a CA store nor a proxy.
    local: OnceCell<Client>,
    remote: OnceCell<Client>,
}

#[derive(Default)]
pub struct HttpOptions {
    /// Trusted in place of the system's CA store.
    pub roots: Option<Vec<Certificate>>,
    pub identity: Option<Identity>,
    /// The request's body and headers are for its own server alone, so no redirect may lead elsewhere.
    pub same_origin: bool,
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}

pub struct Response {
    /// Where the answer came from, after redirects.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Why a request that was sent has no whole answer.
#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    #[error(transparent)]
    Failed(reqwest::Error),
    #[error("the server did not answer within {0:.0?}")]
    TimedOut(Duration),
    #[error("the download broke off after {0} bytes")]
    CutShort(usize),
    #[error("the download is over the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
    }

    pub fn with(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.headers.insert(name, value);
        self
    }

    pub fn with_body(self, content_type: &'static str, body: Vec<u8>) -> Self {
        Self { body: Some(body), ..self }.with(reqwest::header::CONTENT_TYPE, HeaderValue::from_static(content_type))
    }
}

impl Response {
    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Its `Location`, which may be relative.
    pub fn location(&self) -> anyhow::Result<Url> {
        let written = self.header(LOCATION).with_context(|| format!("the answer {} has no Location", self.status))?;
        self.url.join(written).context("the server gave a Location that is no URL")
    }

    /// Whether the server says that the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self.status.as_u16(), 429 | 502 | 503 | 504)
    }

    /// `Retry-After`, which is a number of seconds or a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let written = self.header(RETRY_AFTER)?.trim();
        written.parse().map(Duration::from_secs).ok().or_else(|| {
            let time = jiff::fmt::rfc2822::parse(written).ok()?.timestamp();
            Some(jiff::Timestamp::now().duration_until(time).try_into().unwrap_or_default())
        })
    }
}

impl HttpClient {
    pub fn new(options: HttpOptions) -> anyhow::Result<Self> {
        // This fails only if an earlier client has installed it.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = Some(tokio::runtime::Builder::new_current_thread().enable_all().build()?);
        Ok(Self { runtime, options, local: OnceCell::new(), remote: OnceCell::new() })
    }

    /// Follows redirects, and reads an answer of at most `limit` bytes. It gives up at the deadline.
    pub fn send(&self, mut request: Request, limit: u64, deadline: Instant) -> anyhow::Result<Response> {
        let runtime = self.runtime.as_ref().context("the client is closed")?;
        for _ in 0..=MAX_REDIRECTS {
            let (client, left) = (self.client_for(&request.url)?, deadline.saturating_duration_since(Instant::now()));
            let answered = runtime.block_on(async { timeout(left, exchange(client, request.clone(), limit)).await });
            let response = answered.map_err(|_| TransportError::TimedOut(left))??;
            let is_followed = match response.status.as_u16() {
                307 | 308 => true,
                // These turn any other request into a GET, whose success would pass for the upload's.
                301..=303 => request.method == Method::GET,
                _ => false,
            };
            if !is_followed {
                return Ok(response);
            }
            let next = response.location()?;
            check_handover(&request.url, &next)?;
            if next.origin() != request.url.origin() {
                ensure!(!self.options.same_origin, "the server redirects to {}", shown(&next));
                request.headers.remove(AUTHORIZATION);
            }
            request.url = next;
        }
        bail!("the server redirects more than {MAX_REDIRECTS} times")
    }

    fn client_for(&self, url: &Url) -> anyhow::Result<&Client> {
        let is_plain = url.scheme() == "http";
        let is_local = is_plain && is_loopback(url);
        let made = if is_local { &self.local } else { &self.remote };
        if let Some(client) = made.get() {
            return Ok(client);
        }
        let builder = || {
            let builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
            self.options.identity.iter().cloned().fold(builder, reqwest::ClientBuilder::identity)
        };
        let client = match &self.options.roots {
            _ if is_local => builder().no_proxy().tls_certs_only([]).build(),
            Some(roots) => builder().tls_certs_only(roots.clone()).build(),
            None if is_plain => builder().build().or_else(|_| builder().tls_certs_only([]).build()),
            None => builder().build(),
        };
        let client =
            client.context("cannot set up TLS; install your system's CA certificates, or set SSL_CERT_FILE")?;
        Ok(made.get_or_init(|| client))
    }
}

impl Drop for HttpClient {
    /// A look-up of a name that hangs must not keep the process from ending.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn exchange(client: &Client, request: Request, limit: u64) -> Result<Response, TransportError> {
    let Request { method, url, headers, body } = request;
    let patience = MAX_SILENCE + Duration::from_secs(body.as_ref().map_or(0, Vec::len) as u64) / SLOWEST_UPLOAD;
    let mut builder = client.request(method, url.clone()).headers(headers);
    if let Some(body) = body {
        // Some servers refuse an empty upload that does not state its length.
        builder = builder.header(reqwest::header::CONTENT_LENGTH, body.len()).body(body);
    }
    let sent = timeout(patience, builder.send()).await.map_err(|_| TransportError::TimedOut(patience))?;
    let mut answer = sent.map_err(|error| TransportError::Failed(error.without_url()))?;
    let mut response = Response { url, status: answer.status(), headers: answer.headers().clone(), body: Vec::new() };
    let is_success = response.status.is_success();
    if is_success && answer.content_length().is_some_and(|length| length > limit) {
        return Err(TransportError::TooLarge(limit));
    }
    while is_success || response.body.len() < MAX_ERROR_BYTES {
        match timeout(MAX_SILENCE, answer.chunk()).await {
            Ok(Ok(Some(chunk))) => response.body.extend_from_slice(&chunk),
            Ok(Err(_)) | Err(_) if is_success => return Err(TransportError::CutShort(response.body.len())),
            _ => break,
        }
        if is_success && response.body.len() as u64 > limit {
            return Err(TransportError::TooLarge(limit));
        }
    }
    Ok(response)
}

/// A server may send its client on to HTTPS. Plain HTTP is only for staying on one server, or on this machine.
pub fn check_handover(from: &Url, to: &Url) -> anyhow::Result<()> {
    let stays = from.origin() == to.origin() || (from.scheme() == "http" && is_loopback(from) && is_loopback(to));
    ensure!(to.scheme() == "https" || (to.scheme() == "http" && stays), "{} is not HTTPS", shown(to));
    Ok(())
}

/// The wait before the next try, after so many failed ones. It is partly random, so that a fleet does not retry in step.
pub fn backoff(failures: u32) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1))).min(LONGEST_BACKOFF);
    full.mul_f64(0.75 + fastrand::f64() / 2.0)
}

/// Without the parts that can hold a secret.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |written: &str| {
            let headers = [(RETRY_AFTER, written.parse().unwrap())].into_iter().collect();
            let url = "https://a.example".parse().unwrap();
            Response { url, status: StatusCode::TOO_MANY_REQUESTS, headers, body: Vec::new() }.retry_after()
        };
        assert_eq!(wait("7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(wait("Tue, 31 Dec 2999 23:59:59 GMT") > Some(Duration::from_hours(24)));
        assert_eq!((wait("soon"), wait("-1")), (None, None));
    }

    #[test]
    fn no_server_leads_from_tls_or_from_loopback_to_plain_http() {
        let is_accepted = |from: &str, to: &str| check_handover(&from.parse().unwrap(), &to.parse().unwrap()).is_ok();
        assert!(
            is_accepted("http://localhost:1", "https://a.example") && is_accepted("http://[::1]", "http://[::1]:2")
        );
        assert!(is_accepted("http://a.example/x", "http://a.example/y"));
        assert!(!is_accepted("https://a.example", "http://a.example"));
        assert!(!is_accepted("https://a.example", "http://localhost"));
        assert!(!is_accepted("http://localhost", "http://a.example") && !is_accepted("http://localhost", "file:///a"));
    }

    #[test]
    fn the_backoff_doubles_up_to_its_limit() {
        assert!(backoff(1) < backoff(2) && backoff(2) < backoff(3));
        assert!(backoff(u32::MAX) <= LONGEST_BACKOFF.mul_f64(1.25));
    }
}
