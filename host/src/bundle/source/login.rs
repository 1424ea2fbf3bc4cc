//! What `docker login` saved, in Docker's config or with a credential helper.

use std::sync::mpsc;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use serde_json::Value;

use crate::base::dirs::Dirs;
use crate::base::disk;
use crate::base::http::MAX_SILENCE;

/// None if there is no login for this registry.
pub fn for_registry(host: &str) -> Result<Option<DockerCredential>> {
    let server = if host == "index.docker.io" { "https://index.docker.io/v1/" } else { host };
    // The library's own look-up does not tell a missing config from a broken one.
    let folder = env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty());
    let path = folder.map_or_else(|| Dirs::from_env().home.join(".docker"), Into::into).join("config.json");
    let found = match disk::read_text(&path, u64::MAX) {
        Err(error) if disk::is_absent(&error) => return Ok(None),
        Ok(config) if config.trim().is_empty() => return Ok(None),
        read => read.map_err(Into::into).and_then(|config| look_up(serde_json::from_str(&config)?, server)),
    };
    found.with_context(|| format!("cannot get Docker's login from {}", path.display()))
}

fn look_up(mut config: Value, server: &str) -> Result<Option<DockerCredential>> {
    use CredentialRetrievalError::{HelperCommunicationError, HelperFailure, NoCredentialConfigured};

    drop_empty_strings(&mut config);
    let helper = config.get("credHelpers").and_then(|helpers| helpers.get(server)).or(config.get("credsStore"));
    let helper = format!("docker-credential-{}", helper.and_then(Value::as_str).unwrap_or_default());
    // A helper may wait for a keychain that no one is there to unlock.
    let ((done, answer), server) = (mpsc::channel(), server.to_owned());
    thread::Builder::new().spawn(move || {
        let _ = done.send(docker_credential::get_credential_from_reader(config.to_string().as_bytes(), &server));
    })?;
    match answer.recv_timeout(MAX_SILENCE).map_err(|_| anyhow!("{helper} did not answer within {MAX_SILENCE:?}"))? {
        Ok(DockerCredential::UsernamePassword(user, password)) if user.is_empty() && password.is_empty() => Ok(None),
        Ok(login) => Ok(Some(login)),
        Err(NoCredentialConfigured) => Ok(None),
        Err(HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => Ok(None),
        Err(HelperFailure { stdout, stderr, .. }) => bail!("{helper} failed: {}", format!("{stdout} {stderr}").trim()),
        Err(HelperCommunicationError) => bail!("cannot run {helper}"),
        Err(error) => Err(error.into()),
    }
}

/// To Docker an empty string is a key that is not set, and to the library it is a value.
fn drop_empty_strings(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, inner| inner != "");
        fields.values_mut().for_each(drop_empty_strings);
    }
}
