//! A bundle in an OCI registry: an artifact whose one layer is the bundle file.

use std::collections::BTreeMap;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::annotations::{ORG_OPENCONTAINERS_IMAGE_TITLE, ORG_OPENCONTAINERS_IMAGE_VERSION};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use url::Url;

use super::http::{self, MAX_SILENCE, Status, USER_AGENT};
use crate::bundle::archive::MAX_BUNDLE_BYTES;
use crate::bundle::{Bundle, Reason};
use crate::dirs::Dirs;
use crate::{disk, text};

const LAYER_TYPE: &str = "application/vnd.hookrein.bundle.v1.tar";
const CONFIG_TYPE: &str = "application/vnd.hookrein.bundle.config.v1+json";

/// The size that the distribution specification asks registries and clients to support.
const MAX_OCI_MANIFEST_BYTES: u64 = 4 << 20;

pub fn pull(reference: &Reference) -> anyhow::Result<Vec<u8>> {
    let pulled = http::transfer(async {
        let registry = Registry::reach(reference).await?;
        let token = registry.client.auth(reference, &registry.auth, RegistryOperation::Pull).await?;
        let web = http::client(&registry.api)?;
        // The library would read a manifest of any size into memory.
        let get = |path: String| {
            let request = web.get(format!("{}{}/{path}", registry.api, reference.repository()));
            match (&token, &registry.auth) {
                (Some(token), _) => request.bearer_auth(token),
                (None, RegistryAuth::Basic(user, password)) => request.basic_auth(user, Some(password)),
                (None, _) => request,
            }
        };
        let version = reference.digest().or(reference.tag()).unwrap_or("latest");
        let request = get(format!("manifests/{version}")).header(ACCEPT, OCI_IMAGE_MEDIA_TYPE);
        let manifest = http::receive(request, MAX_OCI_MANIFEST_BYTES).await?;
        if let Some(digest) = reference.digest() {
            check_digest(digest, &manifest)?;
        }
        let layers = serde_json::from_slice::<OciImageManifest>(&manifest).map(|manifest| manifest.layers);
        let layer = layers.into_iter().flatten().find(|layer| layer.media_type == LAYER_TYPE);
        let layer = layer.ok_or_else(|| Reason::Malformed.because("the artifact is not a hookrein bundle"))?;
        let bytes = http::receive(get(format!("blobs/{}", layer.digest)), MAX_BUNDLE_BYTES).await?;
        check_digest(&layer.digest, &bytes)?;
        Ok(bytes)
    });
    pulled.map_err(|error| explain(error, reference))
}

/// Returns the reference by digest.
pub fn push(bundle: &Bundle, reference: &Reference) -> anyhow::Result<Reference> {
    ensure!(reference.digest().is_none(), "a bundle is pushed to a tag, not to a digest");
    let header = &bundle.manifest.header;
    let annotation = |key: &str, value: String| Some(BTreeMap::from([(key.to_owned(), value)]));
    let title = annotation(ORG_OPENCONTAINERS_IMAGE_TITLE, format!("{}.bundle", header.name));
    let layer = ImageLayer::new(bundle.encode()?, LAYER_TYPE.into(), title);
    let config = Config::new(b"{}".as_slice(), CONFIG_TYPE.into(), None);
    let version = annotation(ORG_OPENCONTAINERS_IMAGE_VERSION, header.serial.to_string());
    let mut manifest = OciImageManifest::build(std::slice::from_ref(&layer), &config, version);
    manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
    let pushed = http::transfer(async {
        let Registry { client, auth, .. } = Registry::reach(reference).await?;
        client.auth(reference, &auth, RegistryOperation::Push).await?;
        client.push_blob(reference, layer.data.clone(), &layer.sha256_digest()).await?;
        client.push_blob(reference, config.data.clone(), &config.sha256_digest()).await?;
        let manifest = serde_json::to_vec(&manifest)?;
        let digest = digest_of(&manifest);
        client.push_manifest_raw(reference, manifest, OCI_IMAGE_MEDIA_TYPE.parse()?).await?;
        Ok(reference.clone_with_digest(digest))
    });
    pushed.map_err(|error| explain(error, reference))
}

struct Registry {
    /// `SCHEME://HOST/v2/`.
    api: Url,
    client: Client,
    auth: RegistryAuth,
}

impl Registry {
    async fn reach(reference: &Reference) -> anyhow::Result<Self> {
        let api = |scheme: &str| Url::parse(&format!("{scheme}://{}/v2/", reference.resolve_registry()));
        let plain = api("http")?;
        // As with Docker, only a registry on this machine may do without TLS.
        let (api, protocol) = match http::is_loopback(&plain) && answers(&plain).await? {
            true => (plain, ClientProtocol::Http),
            false => (api("https")?, ClientProtocol::Https),
        };
        let client = Client::try_from(ClientConfig {
            protocol,
            user_agent: USER_AGENT,
            connect_timeout: Some(MAX_SILENCE),
            // Some registries take no upload in chunks.
            use_monolithic_push: true,
            ..ClientConfig::default()
        })?;
        Ok(Self { api, client, auth: credentials(reference)? })
    }
}

async fn answers(api: &Url) -> anyhow::Result<bool> {
    let response = http::client(api)?.get(api.clone()).send().await;
    Ok(response.is_ok_and(|response| matches!(response.status(), StatusCode::OK | StatusCode::UNAUTHORIZED)))
}

/// What `docker login` saved, in Docker's config or with a credential helper.
fn credentials(reference: &Reference) -> anyhow::Result<RegistryAuth> {
    use CredentialRetrievalError::{HelperFailure, NoCredentialConfigured};

    let server = match reference.resolve_registry() {
        "index.docker.io" => "https://index.docker.io/v1/",
        host => host,
    };
    // The library's own look-up does not tell a missing config from a broken one.
    let folder = env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty());
    let path = folder.map_or_else(|| Dirs::from_env().home.join(".docker"), Into::into).join("config.json");
    let unreadable = || format!("cannot get Docker's login from {}", path.display());
    let config = match fs::read_to_string(&path) {
        Err(error) if disk::is_absent(&error) => return Ok(RegistryAuth::Anonymous),
        Ok(config) if config.trim().is_empty() => return Ok(RegistryAuth::Anonymous),
        read => read.with_context(unreadable)?,
    };
    match docker_credential::get_credential_from_reader(text::without_bom(&config).as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(RegistryAuth::Basic(user, password)),
        Ok(DockerCredential::IdentityToken(_)) => {
            bail!("Docker's login for {server} is an identity token; log in with a user name and a password or token")
        }
        Err(NoCredentialConfigured) => Ok(RegistryAuth::Anonymous),
        Err(HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => Ok(RegistryAuth::Anonymous),
        Err(error) => Err(error).with_context(unreadable),
    }
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", disk::sha256(bytes))
}

fn check_digest(digest: &str, bytes: &[u8]) -> anyhow::Result<()> {
    let detail = || format!("what the registry sent does not have the digest {digest:?}");
    ensure!(digest_of(bytes) == digest, Reason::WrongDigest.because(detail()));
    Ok(())
}

/// Says what to do about a registry that wants a login.
fn explain(error: anyhow::Error, reference: &Reference) -> anyhow::Error {
    use OciDistributionError::{AuthenticationFailure, ServerError, UnauthorizedError};

    let on_pull = matches!(error.downcast_ref(), Some(Status(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)));
    let in_library = matches!(
        error.downcast_ref(),
        Some(AuthenticationFailure(_) | UnauthorizedError { .. } | ServerError { code: 401 | 403, .. })
    );
    match on_pull || in_library {
        true => error.context(format!("access is denied; check `docker login {}`", reference.registry())),
        false => error,
    }
}
