//! Requests to one repository of a registry, with an answer to whichever of them is challenged.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::DockerCredential;
use http_auth::{ChallengeParser, ChallengeRef};
use oci_client::Reference;
use reqwest::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use url::{Url, form_urlencoded};

use super::login;
use super::transfer::{HttpStatus, Transfer, successful};
use crate::base::http::{self, Request, Response};

/// Bytes of an answer that holds no manifest and no blob.
pub const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Session<'a> {
    reference: &'a Reference,
    /// What a token is asked for.
    scope: String,
    /// `SCHEME://HOST/v2/`.
    api: Url,
    transfer: Transfer,
    /// Looked up at the first challenge. One that cannot be had leaves the session anonymous.
    login: Option<Result<Option<DockerCredential>>>,
    authorization: Option<HeaderValue>,
}

impl<'a> Session<'a> {
    /// `actions` is `pull` or `pull,push`.
    pub fn open(reference: &'a Reference, actions: &str) -> Result<Self> {
        let transfer = Transfer::begin()?;
        let api = |scheme: &str| Url::parse(&format!("{scheme}://{}/v2/", reference.resolve_registry()));
        let plain = api("http")?;
        // As with Docker, only a registry on this machine may do without TLS. A server that wants TLS refuses the
        // request, or does not answer it.
        let answers = |url: &Url| {
            let response = transfer.send_once(Request::new(Method::GET, url.clone()), MAX_REPLY_BYTES);
            response.is_ok_and(|response| !matches!(response.status, StatusCode::BAD_REQUEST | StatusCode::FORBIDDEN))
        };
        let api = if http::is_loopback(&plain) && answers(&plain) { plain } else { api("https")? };
        let scope = format!("repository:{}:{actions}", reference.repository());
        Ok(Self { reference, scope, api, transfer, login: None, authorization: None })
    }

    /// A request for a path below the repository.
    pub fn request(&self, method: Method, path: &str) -> Result<Request> {
        Ok(Request::new(method, Url::parse(&format!("{}{}/{path}", self.api, self.reference.repository()))?))
    }

    /// An answer that is no success is an [`HttpStatus`].
    pub fn send(&mut self, mut request: Request, limit: u64) -> Result<Response> {
        let mut attempt = |session: &Self| {
            // An upload may be sent on to another server, which is not to see the login.
            if let Some(value) = session.authorization.clone().filter(|_| request.url.origin() == session.api.origin())
            {
                request.headers.insert(AUTHORIZATION, value);
            }
            session.transfer.send(&request, limit)
        };
        let answered = attempt(self).and_then(|response| match self.answer_challenge(&response)? {
            Some(authorization) => {
                self.authorization = Some(authorization);
                attempt(self)
            }
            None => Ok(response),
        });
        answered.and_then(successful).map_err(|error| self.explain(error))
    }

    /// None if the response is no challenge, or there is nothing to answer it with.
    fn answer_challenge(&mut self, response: &Response) -> Result<Option<HeaderValue>> {
        if !is_denial(response.status) || response.url.origin() != self.api.origin() {
            return Ok(None);
        }
        let headers = response.headers.get_all(WWW_AUTHENTICATE).into_iter().filter_map(|value| value.to_str().ok());
        let challenges: Vec<_> = headers.flat_map(|value| ChallengeParser::new(value).map_while(Result::ok)).collect();
        if challenges.is_empty() {
            return Ok(None);
        }
        self.login.get_or_insert_with(|| login::for_registry(self.reference.resolve_registry()));
        let offered = |scheme| challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case(scheme));
        match (offered("Bearer"), offered("Basic"), self.credential()) {
            (Some(challenge), ..) => secret_header(format!("Bearer {}", self.token(challenge)?)).map(Some),
            (None, Some(_), Some(DockerCredential::UsernamePassword(user, password))) => {
                basic(user, password).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn credential(&self) -> Option<&DockerCredential> {
        self.login.as_ref()?.as_ref().ok()?.as_ref()
    }

    fn token(&self, challenge: &ChallengeRef) -> Result<String> {
        #[derive(Deserialize)]
        struct Granted {
            token: Option<String>,
            access_token: Option<String>,
        }

        let parameter = |name: &str| {
            let found = challenge.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").and_then(|realm| self.api.join(&realm).ok());
        let mut realm = realm.context("the registry's challenge names no token service")?;
        http::check_handover(&self.api, &realm).context("cannot use the registry's token service")?;
        let (service, wanted) = (parameter("service"), parameter("scope").unwrap_or_default());
        let service = service.iter().map(|service| ("service", service.as_str()));
        let scopes = wanted.split_whitespace().filter(|scope| *scope != self.scope).chain([self.scope.as_str()]);
        let request = match self.credential() {
            Some(DockerCredential::IdentityToken(token)) => {
                let mut form = form_urlencoded::Serializer::new(String::new());
                form.extend_pairs([("grant_type", "refresh_token"), ("client_id", "hookrein")]).extend_pairs(service);
                form.append_pair("refresh_token", token).append_pair("scope", &scopes.collect::<Vec<_>>().join(" "));
                Request::new(Method::POST, realm).with_body("application/x-www-form-urlencoded", form.finish().into())
            }
            login => {
                realm.query_pairs_mut().extend_pairs(service.chain(scopes.map(|scope| ("scope", scope))));
                let request = Request::new(Method::GET, realm);
                match login {
                    Some(DockerCredential::UsernamePassword(user, password)) => {
                        request.with(AUTHORIZATION, basic(user, password)?)
                    }
                    _ => request,
                }
            }
        };
        let response = self.transfer.send(&request, MAX_REPLY_BYTES).and_then(successful).context(TokenFailure)?;
        let granted = serde_json::from_slice(&response.body).ok();
        let token =
            granted.and_then(|Granted { token, access_token }| token.filter(|it| !it.is_empty()).or(access_token));
        token.context("the registry's token service sent no token")
    }

    /// Says what to do about a registry that wants a login.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        if !status_of(&error).is_some_and(is_denial) {
            return error;
        }
        let unusable = self.login.iter().filter_map(|login| Some(format!(" ({:#})", login.as_ref().err()?)));
        let (registry, why) = (self.reference.registry(), unusable.collect::<String>());
        error.context(format!("access is denied; check `docker login {registry}`{why}"))
    }
}

/// Marks an error as the token service's, whose 404 says nothing about the repository.
#[derive(Debug, thiserror::Error)]
#[error("cannot get a token")]
struct TokenFailure;

pub fn status_of(error: &anyhow::Error) -> Option<StatusCode> {
    error.downcast_ref::<HttpStatus>().map(|answer| answer.status)
}

pub fn is_absent(error: &anyhow::Error) -> bool {
    status_of(error) == Some(StatusCode::NOT_FOUND) && !error.is::<TokenFailure>()
}

pub fn is_denial(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
}

fn basic(user: &str, password: &str) -> Result<HeaderValue> {
    secret_header(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
}

fn secret_header(text: String) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text).context("the login cannot be sent in a header")?;
    value.set_sensitive(true);
    Ok(value)
}
