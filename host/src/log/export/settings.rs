//! Where and how to export, from the variables of the OpenTelemetry specification.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Identity};
use url::Url;

use crate::base::http::HttpOptions;

const DEFAULT_ENDPOINT: &str = "http://localhost:4318";
const LOGS_PATH: &str = "/v1/logs";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_BATCH_SIZE: usize = 512;

/// What a timeout of 0, which means none, comes to.
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);

pub(crate) struct ExportSettings {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) is_json: bool,
    pub(super) is_compressed: bool,
    /// For one batch, with its retries.
    pub(super) timeout: Duration,
    pub(super) batch_size: usize,
    pub(super) resource: BTreeMap<String, String>,
    pub(super) tls: HttpOptions,
}

/// The environment, in which an empty variable is one that is not set.
struct Variables<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
}

impl Variables<'_> {
    /// Its name and its value.
    fn get(&self, name: &str) -> Option<(String, String)> {
        let value = (self.lookup)(name)?;
        (!value.trim().is_empty()).then(|| (name.into(), value.trim().into()))
    }

    /// The variable for logs, or else that for all signals.
    fn option(&self, option: &str) -> Option<(String, String)> {
        self.get(&format!("OTEL_EXPORTER_OTLP_LOGS_{option}"))
            .or_else(|| self.get(&format!("OTEL_EXPORTER_OTLP_{option}")))
    }

    fn file(&self, option: &str) -> Result<Option<Vec<u8>>> {
        let read =
            |(name, path)| std::fs::read(&path).with_context(|| format!("cannot read {path}, which {name} names"));
        self.option(option).map(read).transpose()
    }
}

impl ExportSettings {
    /// `base` is the collector's address from the command line. As the specification asks, a number or a word that is
    /// not understood is a warning.
    pub fn read(
        base: Option<&str>,
        lookup: &dyn Fn(&str) -> Option<String>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let variables = Variables { lookup };
        let protocol = variables.option("PROTOCOL");
        if let Some((name, _)) =
            protocol.as_ref().filter(|(_, word)| word.eq_ignore_ascii_case("grpc") && base.is_none())
        {
            bail!("{name} asks for gRPC; name the collector's OTLP/HTTP address with --otlp, usually on port 4318");
        }
        let choice = |word: &str, yes, no: &[&str]| (word == yes || no.contains(&word)).then_some(word == yes);
        let is_json = parsed(protocol, warnings, |word| choice(word, "http/json", &["http/protobuf", "grpc"]));
        let is_compressed = parsed(variables.option("COMPRESSION"), warnings, |word| choice(word, "gzip", &["none"]));
        let timeout = parsed(variables.option("TIMEOUT"), warnings, |number| match number.parse().ok()? {
            0 => Some(LONGEST_TIMEOUT),
            milliseconds => Some(Duration::from_millis(milliseconds).min(LONGEST_TIMEOUT)),
        });
        let batch_size = variables.get("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE");
        let batch_size = parsed(batch_size, warnings, |number| number.parse().ok().filter(|size| *size > 0));
        let mut resource = BTreeMap::new();
        if let Some((name, list)) = variables.get("OTEL_RESOURCE_ATTRIBUTES") {
            resource.extend(pairs(&list).into_iter().flatten());
            warnings.extend(resource.is_empty().then(|| format!("{name} is ignored: it is no list of KEY=VALUE")));
        }
        resource.extend(variables.get("OTEL_SERVICE_NAME").map(|(_, name)| ("service.name".into(), name)));
        Ok(Self {
            url: endpoint(base, &variables)?,
            headers: variables.option("HEADERS").map(headers).transpose()?.unwrap_or_default(),
            is_json: is_json.unwrap_or_default(),
            is_compressed: is_compressed.unwrap_or_default(),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            batch_size: batch_size.unwrap_or(DEFAULT_BATCH_SIZE),
            resource,
            tls: tls(&variables)?,
        })
    }

    /// The address, without the parts that can hold a secret.
    pub fn destination(&self) -> String {
        crate::base::http::shown(&self.url)
    }
}

fn parsed<T>(
    variable: Option<(String, String)>,
    warnings: &mut Vec<String>,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    let (name, value) = variable?;
    let parsed = parse(&value.to_ascii_lowercase());
    warnings.extend(parsed.is_none().then(|| format!("{name} is ignored: it cannot be `{value}`")));
    parsed
}

fn endpoint(base: Option<&str>, variables: &Variables) -> Result<Url> {
    let flag = base.map(|base| ("--otlp".into(), base.into()));
    let (name, written) =
        flag.or_else(|| variables.option("ENDPOINT")).unwrap_or((String::new(), DEFAULT_ENDPOINT.into()));
    let url = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url =
        url.with_context(|| format!("{name} takes an http:// or https:// address, such as {DEFAULT_ENDPOINT}"))?;
    let path = url.path().trim_end_matches('/');
    let is_whole = name.contains("_LOGS_") || (base.is_some() && path.ends_with(LOGS_PATH));
    if !is_whole {
        url.set_path(&format!("{path}{LOGS_PATH}"));
    }
    Ok(url)
}

/// `KEY=VALUE,KEY=VALUE`, with percent-encoded values.
fn pairs(list: &str) -> Option<Vec<(String, String)>> {
    let pair = |item: &str| {
        let (key, value) = item.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
        let decoded = |text: &str| percent_decode_str(text.trim()).decode_utf8().ok().map(String::from);
        decoded(key).zip(decoded(value))
    };
    list.split(',').filter(|item| !item.trim().is_empty()).map(pair).collect()
}

/// Without its headers a request might reach the wrong tenant, so here a slip is an error. It quotes no value.
fn headers((name, list): (String, String)) -> Result<HeaderMap> {
    let header = |(key, value): (String, String)| {
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(key).ok()?, value))
    };
    let headers = pairs(&list).and_then(|pairs| pairs.into_iter().map(header).collect());
    headers.with_context(|| format!("{name} takes KEY=VALUE,KEY=VALUE, with percent-encoded values"))
}

fn tls(variables: &Variables) -> Result<HttpOptions> {
    let roots = variables.file("CERTIFICATE")?.map(|pem| Certificate::from_pem_bundle(&pem).unwrap_or_default());
    ensure!(
        roots.as_ref().is_none_or(|roots| !roots.is_empty()),
        "the collector's certificate file holds no PEM certificate"
    );
    let identity = match (variables.file("CLIENT_CERTIFICATE")?, variables.file("CLIENT_KEY")?) {
        (None, None) => None,
        (Some(certificate), Some(key)) => {
            let both = [certificate, key].join(&b'\n');
            Some(
                Identity::from_pem(&both)
                    .context("the client's certificate and key must be PEM, with no passphrase")?,
            )
        }
        _ => bail!("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY need each other"),
    };
    Ok(HttpOptions { roots, identity, same_origin: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each variable is named without `OTEL_EXPORTER_OTLP_`.
    fn read(base: Option<&str>, set: &[(&str, &str)]) -> Result<(ExportSettings, Vec<String>)> {
        let lookup = |name: &str| {
            let own = name.strip_prefix("OTEL_EXPORTER_OTLP_")?;
            set.iter().find(|(key, _)| *key == own).map(|(_, value)| (*value).to_owned())
        };
        let mut warnings = Vec::new();
        Ok((ExportSettings::read(base, &lookup, &mut warnings)?, warnings))
    }

    #[test]
    fn only_the_address_for_logs_is_taken_as_it_is() {
        let general = ("ENDPOINT", "http://a:4318/mine/");
        for (base, set, expected) in [
            (None, &[][..], "http://localhost:4318/v1/logs"),
            (None, &[general, ("LOGS_ENDPOINT", "")], "http://a:4318/mine/v1/logs"),
            (None, &[general, ("LOGS_ENDPOINT", "https://b")], "https://b/"),
            (None, &[("LOGS_ENDPOINT", "https://b/in/")], "https://b/in/"),
            (Some("https://c"), &[general, ("LOGS_ENDPOINT", "https://b"), ("PROTOCOL", "grpc")], "https://c/v1/logs"),
            (Some("https://c/v1/logs"), &[], "https://c/v1/logs"),
        ] {
            assert_eq!(read(base, set).unwrap().0.url.as_str(), expected);
        }
        assert!(read(Some("localhost:4318"), &[]).is_err() && read(None, &[("PROTOCOL", "grpc")]).is_err());
    }

    #[test]
    fn headers_are_decoded_and_never_quoted() {
        let (settings, _) =
            read(None, &[("HEADERS", "a=1"), ("LOGS_HEADERS", " Authorization = Basic%20YQ== ,b=1%2C2,")]).unwrap();
        assert!(settings.headers["authorization"] == "Basic YQ==" && settings.headers["b"] == "1,2");
        assert_eq!(settings.headers.len(), 2);
        for list in ["hunter2", "a=hunter2%0Ab", "a b=hunter2"] {
            assert!(!format!("{:#}", read(None, &[("HEADERS", list)]).err().unwrap()).contains("hunter2"));
        }
    }

    #[test]
    fn a_value_that_is_not_understood_is_ignored_with_a_warning() {
        let (settings, warnings) =
            read(None, &[("TIMEOUT", "5s"), ("COMPRESSION", "zstd"), ("PROTOCOL", "HTTP/JSON")]).unwrap();
        assert_eq!((settings.timeout, settings.is_compressed, settings.is_json), (DEFAULT_TIMEOUT, false, true));
        assert_eq!(warnings.len(), 2);
    }
}
