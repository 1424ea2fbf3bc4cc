//! Facts about hosts, and about URLs in the form that tokens have: `host/path`.

use std::net::Ipv4Addr;

/// Anyone can have a page, a repository or a bucket on these, so naming one of them vouches for no other.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org", "huggingface.co", "npmjs.com",
    "pypi.org", "crates.io", "pastebin.com", "google.com", "googleapis.com", "amazonaws.com", "dropbox.com", "slack.com",
    "discord.com", "webhook.site", "docker.io", "ghcr.io",
];
/// Whoever wrote a page there does not see who reads it.
#[rustfmt::skip]
const REFERENCE: &[&str] = &[
    "github.com", "githubusercontent.com", "gitlab.com", "wikipedia.org", "stackoverflow.com", "mozilla.org", "docs.rs",
    "crates.io", "npmjs.com", "pypi.org", "python.org", "go.dev", "rust-lang.org", "nodejs.org", "readthedocs.io",
    "microsoft.com", "apple.com", "arxiv.org",
];

pub fn is_loopback(host: &str) -> bool {
    is_under(host, "localhost")
        || matches!(host, "[::1]" | "::1" | "host.docker.internal")
        || host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

pub fn is_shared(host: &str) -> bool {
    SHARED.iter().any(|domain| is_under(host, domain))
}

pub fn is_reference(host: &str) -> bool {
    REFERENCE.iter().any(|domain| is_under(host, domain))
}

fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The host of a URL or an address token.
pub fn host_of(token: &str) -> &str {
    let authority = token.split(['/', '?']).next().unwrap_or_default();
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default()
}

/// The name that someone registered: `example.co.uk` for `api.example.co.uk`.
pub fn site_of(host: &str) -> &str {
    let mut dots = host.rmatch_indices('.').map(|(at, _)| at);
    let (Some(last), Some(second)) = (dots.next(), dots.next()) else { return host };
    let is_registry = host.len() - last == 3 && last - second <= 4;
    let start = if is_registry { dots.next().map_or(0, |at| at + 1) } else { second + 1 };
    if host.parse::<Ipv4Addr>().is_ok() { host } else { host.get(start..).unwrap_or(host) }
}

/// The first part of a path, which on a shared host names the account.
pub fn account_of(url: &str) -> &str {
    let path = url.split(['/', '?']).skip(1);
    path.into_iter().find(|part| !matches!(*part, "repos" | "orgs" | "users")).unwrap_or_default()
}
