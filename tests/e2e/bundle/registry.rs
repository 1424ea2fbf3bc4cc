//! Pushing to and pulling from a registry that uses the freedoms of the distribution specification.

use std::collections::HashMap;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use super::kit::*;
use super::server::{Request, respond, serve};
use crate::support::Sandbox;

/// A registry of one repository, whose uploads have relative locations. `gate` answers a request itself, or returns
/// false. Returns a reference to the tag `stable`.
fn registry(mut gate: impl FnMut(&Request, &mut TcpStream) -> bool + Send + 'static) -> String {
    let mut held = HashMap::<String, Vec<u8>>::new();
    let host = serve(move |request, stream| {
        if gate(&request, stream) {
            return;
        }
        let name = request.path().rsplit(['/', '=']).next().unwrap().replace("%3A", ":");
        match (request.method(), request.path()) {
            ("GET", "/v2/") => respond(stream, "200 OK", b"{}"),
            ("POST", "/v2/corp/blobs/uploads/") if request.header("content-length") == Some("0") => {
                respond(stream, "202 Accepted\r\nLocation: one?state=a%20b", b"");
            }
            ("PUT", path)
                if path.starts_with("/v2/corp/blobs/uploads/one?state=a%20b&digest=")
                    || path.contains("/manifests/") =>
            {
                held.insert(name, request.body);
                respond(stream, "201 Created", b"");
            }
            ("GET", _) if held.contains_key(&name) => respond(stream, "200 OK", &held[&name]),
            _ => respond(stream, "404 Not Found", &errors("MANIFEST_UNKNOWN", "no such tag")),
        }
    });
    format!("oci://{host}/corp:stable")
}

fn errors(code: &str, message: &str) -> Vec<u8> {
    json!({"errors": [{"code": code, "message": message}]}).to_string().into()
}

fn publisher() -> Sandbox {
    let sandbox = Sandbox::new().with_keys();
    sandbox.publish("corp", 2, &rule("terraform"), &["a"]);
    sandbox
}

/// Challenges every path but `/v2/`. `grants` says whether a request for a token gets one.
fn with_tokens(grants: impl Fn(&Request) -> bool + Send + 'static) -> String {
    let mut valid = 0;
    registry(move |request, stream| {
        if request.path().starts_with("/token") {
            let granted = json!({"access_token": valid.to_string()}).to_string();
            let (status, body) =
                if grants(request) { ("200 OK", granted.into()) } else { ("401 No", errors("DENIED", "who?")) };
            respond(stream, status, &body);
            return true;
        }
        let is_let_in = request.path() == "/v2/" || request.header("authorization") == Some(&format!("Bearer {valid}"));
        // Each token is good for one request.
        valid += usize::from(is_let_in);
        if !is_let_in {
            let challenges = r#"Basic realm="a", Bearer service="the registry",realm="/token?v=1",scope="other:a:b""#;
            respond(stream, &format!("401 No\r\nWWW-Authenticate: {challenges}"), b"");
        }
        !is_let_in
    })
}

#[test]
fn a_push_replaces_only_an_older_version_or_the_same_one() {
    let (sandbox, tag) = (publisher(), registry(|_, _| false));
    let push = ["bundle", "push", "corp.bundle", &tag];
    assert_has(&sandbox.fails(&["bundle", "inspect", &tag]), "404 Not Found: no such tag (MANIFEST_UNKNOWN)");
    sandbox.ok(&push);
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "b"]);
    sandbox.ok(&push);
    for (serial, words) in [(1, "serial 2, which is newer"), (2, "serial 2 with other content")] {
        sandbox.publish("corp", serial, &rule("helm"), &["a"]);
        assert_has(&sandbox.refuses(&push, "rollback"), words);
    }
    sandbox.publish("team", 9, "", &["a"]);
    sandbox.refuses(&["bundle", "push", "team.bundle", &tag], "wrong-name");
    sandbox.ok(&["bundle", "add", &tag, "--signer", "b.pub"]);
    assert_still_enforced(&sandbox);

    sandbox.publish("corp", 3, "", &["a"]);
    sandbox.ok(&push);
    sandbox.publish("corp", 1, "", &["a"]);
    sandbox.ok(&[&push[..], &["--force"]].concat());
    assert_has(&sandbox.ok(&["bundle", "inspect", &tag]), "serial      1");
}

#[test]
fn a_challenge_is_answered_on_whichever_request_it_comes() {
    let sandbox = publisher();
    let asks_for = "/token?v=1&service=the+registry&scope=other%3Aa%3Ab&scope=repository%3Acorp%3Apull";
    let tag = with_tokens(move |request| request.path().starts_with(asks_for));
    sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);
    sandbox.ok(&["bundle", "verify", &tag, "--signer", "a.pub"]);
}

#[test]
fn a_docker_config_that_gives_no_login_leaves_the_pull_anonymous() {
    let (sandbox, open) = (publisher(), with_tokens(|request| request.header("authorization").is_none()));
    sandbox.ok(&["bundle", "push", "corp.bundle", &open]);
    let host = open.split('/').nth(2).unwrap();
    let configs = [
        json!({"credsStore": ""}),
        json!({"auths": {host: {"auth": ""}}}),
        json!("broken"),
        json!({"credsStore": "absent"}),
    ];
    for config in configs {
        sandbox.write("~/.docker/config.json", config.to_string());
        sandbox.ok(&["bundle", "inspect", &open]);
    }
    let error = sandbox.fails(&["bundle", "inspect", &with_tokens(|_| false)]);
    for words in ["docker login", "cannot run docker-credential-absent", "who? (DENIED)"] {
        assert_has(&error, words);
    }
}

#[test]
fn an_identity_token_is_exchanged_for_a_token() {
    let sandbox = publisher();
    let tag = with_tokens(|request| {
        let form = String::from_utf8_lossy(&request.body);
        request.method() == "POST" && form.contains("grant_type=refresh_token") && form.contains("refresh_token=a%2Bb")
    });
    sandbox.write(
        "~/.docker/config.json",
        json!({"auths": {tag.split('/').nth(2).unwrap(): {"identitytoken": "a+b"}}}).to_string(),
    );
    sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);
}

#[test]
fn the_login_does_not_follow_a_blob_to_another_server() {
    let sandbox = publisher();
    let (file, seen) = (std::fs::read(sandbox.path("corp.bundle")).unwrap(), Arc::new(Mutex::new(Vec::new())));
    let logins = seen.clone();
    let storage = serve(move |request, stream| {
        logins.lock().unwrap().push(request.header("authorization").map(String::from));
        respond(stream, "200 OK", &file);
    });
    let tag = registry(move |request, stream| {
        let status = match (request.header("authorization"), request.method(), request.path().contains("/blobs/")) {
            (None, ..) => "401 No\r\nWWW-Authenticate: Basic realm=\"a\"".into(),
            (_, "GET", true) => format!("307 There\r\nLocation: http://{storage}/blob"),
            _ => return false,
        };
        respond(stream, &status, b"");
        true
    });
    sandbox.write(
        "~/.docker/config.json",
        json!({"auths": {tag.split('/').nth(2).unwrap(): {"auth": "Y2k6c2VjcmV0"}}}).to_string(),
    );
    sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);
    sandbox.ok(&["bundle", "inspect", &tag]);
    assert_eq!(*seen.lock().unwrap(), [None]);
}

#[test]
fn a_busy_registry_is_given_the_time_that_it_asks_for_and_its_last_word_is_shown() {
    let (sandbox, mut turned_away) = (publisher(), None::<Instant>);
    let tag = registry(move |request, stream| {
        let is_early =
            request.method() == "PUT" && turned_away.is_none_or(|then| then.elapsed() < Duration::from_secs(1));
        if is_early {
            let status = if turned_away.is_none() { "429 Slow\r\nRetry-After: 1" } else { "400 Too early" };
            turned_away = Some(Instant::now());
            respond(stream, status, b"");
        }
        is_early
    });
    sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);

    let tries = Arc::new(Mutex::new(0));
    let counted = tries.clone();
    let tag = registry(move |request, stream| {
        *counted.lock().unwrap() += usize::from(request.path() != "/v2/");
        respond(stream, "503 Down\r\nRetry-After: 0", &errors("UNAVAILABLE", "read-only \u{1b}[2Jfor now"));
        true
    });
    assert_has(&sandbox.fails(&["bundle", "inspect", &tag]), "read-only [2Jfor now (UNAVAILABLE)");
    assert_eq!(*tries.lock().unwrap(), 5);
}

#[test]
fn plain_http_on_loopback_needs_no_ca_store_and_takes_no_proxy() {
    let (sandbox, tag) = (publisher(), registry(|_, _| false));
    let proxy = format!("http://{}", serve(|_, stream| respond(stream, "403 Forbidden", b"")));
    let none = sandbox.write("no-certificates/empty.pem", "");
    for args in [&["bundle", "push", "corp.bundle", &tag][..], &["bundle", "inspect", &tag]] {
        let mut command = sandbox.hookrein(args);
        command.env("SSL_CERT_FILE", &none).env("SSL_CERT_DIR", none.parent().unwrap());
        command.env("HTTP_PROXY", &proxy).env("ALL_PROXY", &proxy).assert().success();
    }
}
