//! Where a bundle comes from. Only the `bundle` commands get here: the hook never touches the network.

mod login;
mod registry;
mod session;
mod transfer;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use anyhow::Context;
use oci_client::Reference;
use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::registry::force_push;
pub use self::registry::push;
use self::transfer::{Transfer, successful};
use super::Bundle;
use super::archive::{self, MAX_BUNDLE_BYTES};
use crate::base::{disk, http};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum BundleSource {
    File(PathBuf),
    Web(Url),
    Registry(Reference),
}

impl BundleSource {
    pub fn fetch(&self) -> anyhow::Result<Bundle> {
        let bytes = match self {
            Self::File(path) => disk::read_limited(path, MAX_BUNDLE_BYTES).map_err(|error| match error.kind() {
                io::ErrorKind::FileTooLarge => archive::too_large().into(),
                _ => error.into(),
            }),
            Self::Web(url) => download(url),
            Self::Registry(reference) => registry::pull(reference),
        };
        Ok(Bundle::decode(&bytes.with_context(|| format!("cannot get {self}"))?)?)
    }

    /// The same source, meaning the same from any folder.
    pub fn under(self, folder: &Path) -> Self {
        match self {
            Self::File(path) => Self::File(folder.join(path).components().collect()),
            other => other,
        }
    }
}

fn download(url: &Url) -> anyhow::Result<Vec<u8>> {
    let request = http::Request::new(reqwest::Method::GET, url.clone());
    Ok(successful(Transfer::begin()?.send(&request, MAX_BUNDLE_BYTES)?)?.body)
}

impl std::str::FromStr for BundleSource {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((scheme, rest)) = text.split_once("://") else {
            return Ok(Self::File(text.into()));
        };
        if scheme == "oci" {
            let form = "expected oci://HOST/REPOSITORY, then :TAG or @sha256:DIGEST";
            return rest.parse().map(Self::Registry).map_err(|error| format!("{error}; {form}"));
        }
        let url = Url::parse(text).map_err(|error| error.to_string())?;
        match url.scheme() {
            "https" => Ok(Self::Web(url)),
            "http" if http::is_loopback(&url) => Ok(Self::Web(url)),
            "http" => Err("plain http:// is only for this machine's own address; use https://".into()),
            "file" => url.to_file_path().map(Self::File).map_err(|()| "expected file:///PATH".into()),
            _ => Err("a source is a file, an https:// URL or an oci:// reference".into()),
        }
    }
}

impl TryFrom<String> for BundleSource {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<BundleSource> for String {
    fn from(source: BundleSource) -> Self {
        match source {
            BundleSource::Web(url) => url.into(),
            other => other.to_string(),
        }
    }
}

/// Leaves out the parts of a URL that can hold a secret.
impl fmt::Display for BundleSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            Self::Web(url) => http::shown(url).fmt(out),
            Self::Registry(reference) => write!(out, "oci://{reference}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_stored_whole_and_shown_without_secrets() {
        let written = "https://ci:secret@bundles.example/corp?token=secret";
        let source: BundleSource = written.parse().unwrap();
        assert_eq!(source.to_string(), "https://bundles.example/corp");
        assert_eq!(String::from(source), written);
    }

    #[test]
    fn plain_http_is_for_loopback_only() {
        for text in ["http://localhost:1/a", "http://127.0.0.1/a", "http://[::1]/a"] {
            assert!(text.parse::<BundleSource>().is_ok(), "{text}");
        }
        for text in
            ["http://bundles.example/a", "http://localhost.example/a", "http://localhost@a.example", "ftp://a/b"]
        {
            assert!(text.parse::<BundleSource>().is_err(), "{text}");
        }
    }
}
