//! Downloads that are bounded in size and time. They use the system's CA store and the proxy variables.

use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::{Client, RequestBuilder};
use url::{Host, Url};

use crate::bundle::Reason;
use crate::bundle::archive::MAX_BUNDLE_BYTES;

/// How long a server may stay silent.
pub const MAX_SILENCE: Duration = Duration::from_secs(30);
/// How long one pull, push or download may take in all.
pub const MAX_TRANSFER: Duration = Duration::from_secs(600);

pub const USER_AGENT: &str = concat!("hookrein/", env!("CARGO_PKG_VERSION"));

pub fn download(url: &Url) -> anyhow::Result<Vec<u8>> {
    transfer(async { receive(client(url)?.get(url.clone()), MAX_BUNDLE_BYTES).await })
}

pub fn transfer<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    // This fails only if an earlier transfer has installed it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let done = runtime.block_on(async { tokio::time::timeout(MAX_TRANSFER, work).await });
    done.with_context(|| format!("not done after {} seconds", MAX_TRANSFER.as_secs()))?
}

/// A client for `url`, which no redirect can lead from HTTPS to HTTP.
pub fn client(url: &Url) -> anyhow::Result<Client> {
    let builder = Client::builder().user_agent(USER_AGENT).connect_timeout(MAX_SILENCE).read_timeout(MAX_SILENCE);
    Ok(builder.https_only(url.scheme() == "https").build()?)
}

pub async fn receive(request: RequestBuilder, limit: u64) -> anyhow::Result<Vec<u8>> {
    let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), Status(response.status()));
    let too_large = || Reason::TooLarge.because(format!("the download is over the limit of {} MiB", limit >> 20));
    ensure!(response.content_length().is_none_or(|length| length <= limit), too_large());
    let mut body = Vec::new();
    loop {
        match response.chunk().await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            Ok(None) => return Ok(body),
            Err(_) => Err(Reason::CutShort.because(format!("the download broke off after {} bytes", body.len())))?,
        }
        ensure!(body.len() as u64 <= limit, too_large());
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the server answered {0}")]
pub struct Status(pub reqwest::StatusCode);

pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
