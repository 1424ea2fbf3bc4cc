//! Which repository a work tree is a copy of, by the addresses of its remotes.

use super::Repository;

impl Repository {
    /// Each remote as [`remote_name`] gives it, both as written and after `insteadOf`.
    pub(crate) fn remote_names(&self) -> Vec<String> {
        let expanded = |url: &str| {
            let aliases = self.config.by_subsection("url", "insteadof").filter(|(_, alias)| url.starts_with(alias));
            let (base, alias) = aliases.max_by_key(|(_, alias)| alias.len())?;
            Some(remote_name(&url.replacen(alias, base, 1)))
        };
        let urls = self.config.by_subsection("remote", "url");
        urls.flat_map(|(_, url)| [Some(remote_name(url)), expanded(url)]).flatten().collect()
    }
}

/// The URL without the user and the password that it may hold.
pub(crate) fn without_user(url: &str) -> String {
    match url.split_once("://").zip(url.rsplit_once('@')) {
        Some(((scheme, _), (_, rest))) => format!("{scheme}://{rest}"),
        None => url.into(),
    }
}

/// `HOST/PATH` in lower case, which is the same for a repository's HTTPS and SSH addresses.
pub(crate) fn remote_name(url: &str) -> String {
    let (scheme, rest) = url.trim().split_once("://").map_or((None, url.trim()), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let authority = authority.rsplit('@').next().unwrap_or_default();
    // After the colon a URL has its port, and `HOST:PATH` the start of its path.
    let (host, after_colon) = authority.split_once(':').unwrap_or((authority, ""));
    let parts = [host, if scheme.is_some() { "" } else { after_colon }].into_iter().chain(path.split('/'));
    let name = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/").to_lowercase();
    name.strip_suffix(".git").unwrap_or(&name).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_address_of_a_repository_has_one_name() {
        for url in [
            "git.example/corp/app",
            "https://ci:secret@git.example:8443/Corp/app.git/",
            "ssh://git@git.example:22/corp/app.git",
            "git@git.example:corp/app.git",
            "git.example:/corp/app",
        ] {
            assert_eq!(remote_name(url), "git.example/corp/app", "{url}");
        }
    }
}
