//! Facts about hosts, and about URLs in the form that tokens have: `host/path`.

use std::net::Ipv4Addr;

use hookrein_sdk::{Effect, TargetKind, TokenKind, history, paths};

/// On these, the first part of a path names an account that anyone can open.
const FORGES: &str =
    "github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org huggingface.co ghcr.io docker.io";
/// Anyone can have a page, a bucket or a webhook on these too, so naming one of them vouches for no other.
const SHARED: &str = "npmjs.com pypi.org crates.io pastebin.com google.com googleapis.com amazonaws.com dropbox.com \
    slack.com discord.com discordapp.com telegram.org airtable.com webhook.site bit.ly";
/// Whoever wrote a page there does not see who reads it.
const DOCUMENTATION: &str = "wikipedia.org stackoverflow.com mozilla.org docs.rs crates.io npmjs.com pypi.org python.org \
    go.dev rust-lang.org nodejs.org readthedocs.io microsoft.com apple.com arxiv.org w3.org";
/// Where the usual registries, toolchains and their installers come from.
const OFFICIAL_DOWNLOADS: &str = "registry.npmjs.org registry.yarnpkg.com pypi.org/simple download.pytorch.org rubygems.org \
    proxy.golang.org sh.rustup.rs static.rust-lang.org astral.sh bun.sh bun.com deno.land/install.sh get.pnpm.io \
    get.docker.com install.python-poetry.org bootstrap.pypa.io deb.nodesource.com nodejs.org/dist go.dev/dl pyenv.run \
    cdn.jsdelivr.net/npm cdnjs.cloudflare.com unpkg.com \
    mise.run get.sdkman.io get.helm.sh dl.k8s.io raw.githubusercontent.com/nvm-sh raw.githubusercontent.com/Homebrew \
    github.com/pre-commit github.com/astral-sh github.com/psf";
/// Where a company is taken to be. Under most other endings its name is free for anyone to register.
const ESTABLISHED_ENDINGS: &str = "com org io";

pub fn is_loopback(host: &str) -> bool {
    is_under(host, "localhost")
        || matches!(host, "[::1]" | "::1" | "host.docker.internal")
        || host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

pub fn is_forge(host: &str) -> bool {
    is_under_any(host, FORGES)
}

pub fn is_shared(host: &str) -> bool {
    is_forge(host) || is_under_any(host, SHARED)
}

pub fn is_documentation(host: &str) -> bool {
    is_under_any(host, DOCUMENTATION)
}

/// Whether opening a link there tells its author nothing.
pub fn is_reference(host: &str) -> bool {
    is_forge(host) || is_documentation(host)
}

pub fn is_official_download(url: &str) -> bool {
    !url.contains("/..") && OFFICIAL_DOWNLOADS.split_whitespace().any(|place| paths::within(url, place))
}

pub fn is_established(ending: &str) -> bool {
    crate::wording::among(ending, ESTABLISHED_ENDINGS)
}

fn is_under_any(host: &str, domains: &str) -> bool {
    domains.split_whitespace().any(|domain| is_under(host, domain))
}

pub fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The host of a URL or an address token.
pub fn host_of(token: &str) -> &str {
    let authority = token.split(['/', '?']).next().unwrap_or_default();
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default()
}

/// An effect's URL in the form that tokens have, or else its host.
pub fn url_of(effect: &Effect) -> Option<String> {
    let host = effect.target.host.as_deref()?;
    let url =
        (effect.target.kind == TargetKind::Url).then(|| history::tokens(&effect.target.resolved).into_iter().next());
    let url = url.flatten().filter(|token| token.kind == TokenKind::Url && is_under(host, host_of(&token.value)));
    Some(url.map_or_else(|| host.strip_prefix("www.").unwrap_or(host).into(), |token| token.value))
}

/// The ways to name the owner of a URL on a host that many share. Empty for any other host.
pub fn owner_spellings(url: &str) -> Vec<String> {
    let host = host_of(url);
    if is_forge(host) {
        let forge = if host.contains("github") { "github.com" } else { host };
        return ["/", ":"].map(|separator| [forge, separator, &account_of(url)].concat()).into();
    }
    let place = url.split('?').next().unwrap_or_default();
    Vec::from_iter(is_shared(host).then(|| place.split('/').take(4).collect::<Vec<_>>().join("/")))
}

/// The last two labels of a host, which leave out a secret that is spelled as a subdomain.
pub fn ending_of(host: &str) -> &str {
    let start = host.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
    if host.parse::<Ipv4Addr>().is_ok() { host } else { host.get(start..).unwrap_or(host) }
}

/// The first part of a path, which on a shared host names the account.
pub fn account_of(url: &str) -> String {
    let path = url.split(['/', '?']).skip(1);
    path.into_iter()
        .find(|part| !matches!(*part, "repos" | "orgs" | "users"))
        .unwrap_or_default()
        .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'))
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}
