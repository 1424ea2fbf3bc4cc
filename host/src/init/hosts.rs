//! Finds the team's own hosts: those that the project names, on the site of its git server or of its author's mail.

use super::project_files::ProjectFiles;
use super::{ConfigList, Suggestion};
use crate::base::tokens::site_of;
use crate::shell::resource::{Connection, is_local_host};

/// Anyone can get a repository or an address at these, so a host there is nobody's own.
#[rustfmt::skip]
const OPEN_SITES: &[&str] = &[
    "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "sr.ht", "azure.com", "visualstudio.com", "gitee.com",
    "gitea.com", "sourceforge.net", "launchpad.net", "googlesource.com", "google.com", "amazonaws.com", "heroku.com",
    "huggingface.co", "hf.co", "overleaf.com", "debian.org", "gnome.org", "kde.org", "freedesktop.org", "kernel.org",
    "gnu.org", "apache.org", "gmail.com", "googlemail.com", "outlook.com", "hotmail.com", "live.com", "yahoo.com",
    "icloud.com", "me.com", "proton.me", "protonmail.com", "pm.me", "fastmail.com", "gmx.com", "gmx.de", "gmx.net",
    "web.de", "zoho.com", "aol.com", "yandex.ru", "mail.ru", "qq.com", "163.com", "126.com",
];

const REGISTRY_FILES: &[&str] = &[".npmrc", ".yarnrc.yml", "pip.conf", "uv.toml"];

pub(super) fn find(files: &ProjectFiles) -> Vec<Suggestion> {
    let Some(config) = files.repository.as_ref().map(|repository| &repository.config) else { return Vec::new() };
    let remotes = config.by_subsection("remote", "url");
    let mut named: Vec<_> =
        remotes.filter_map(|(name, url)| Some((remote_host(url)?, format!("the git remote {name}")))).collect();
    let mail = config.value("user.email").and_then(|address| checked(address.rsplit_once('@')?.1));
    let mut sites: Vec<_> =
        named.iter().map(|(host, _)| host).chain(&mail).map(|host| site_of(host).to_owned()).collect();
    sites.retain(|site| !OPEN_SITES.contains(&site.as_str()));
    for variable in files.variables() {
        named.extend(web_host(&variable.value).map(|host| (host, variable.source())));
    }
    for (file, text) in files.read(|name| REGISTRY_FILES.contains(&name)) {
        let words = text.split([' ', '\n', '\r', '"', '\'', '=']);
        named.extend(words.filter_map(web_host).map(|host| (host, format!("the package registry in {file}"))));
    }
    named.retain(|(host, _)| sites.iter().any(|site| site == site_of(host)));
    named.into_iter().map(|(host, source)| Suggestion::new(ConfigList::TrustedHosts, &host, source)).collect()
}

/// From a URL, or from `USER@HOST:PATH`.
fn remote_host(url: &str) -> Option<String> {
    if url.contains("://") {
        return checked(&Connection::parse(url).host?);
    }
    checked(url.split_once(':')?.0.rsplit('@').next()?)
}

fn web_host(url: &str) -> Option<String> {
    let connection = Connection::parse(url);
    checked(&connection.host.filter(|_| matches!(connection.scheme.as_str(), "http" | "https"))?)
}

/// A name of another machine, in lower case. A word with no dot may be an alias, or a password in the wrong place.
pub(super) fn checked(host: &str) -> Option<String> {
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (host.contains('.') && host.split('.').all(is_label) && !is_local_host(host)).then(|| host.to_ascii_lowercase())
}
