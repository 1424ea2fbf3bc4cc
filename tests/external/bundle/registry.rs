//! Pushing to and pulling from `docker-registry` on loopback.

use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::kit::*;
use super::{Server, run};
use crate::support::Sandbox;

/// Returns the server and its `HOST:PORT`.
fn start_registry(sandbox: &Sandbox, settings: &[(&str, &str)]) -> (Server, String) {
    let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let storage = json!({"filesystem": {"rootdirectory": sandbox.path("registry")}});
    sandbox.write("registry.yml", json!({"version": "0.1", "storage": storage, "http": {"addr": host}}).to_string());
    let mut command = sandbox.program("docker-registry");
    command.args(["serve", "registry.yml"]).envs(settings.iter().copied());
    (Server::start(&mut command, || TcpStream::connect(&host).is_ok()), host)
}

#[test]
fn a_bundle_is_pushed_and_pulled_by_tag_and_by_digest() {
    let sandbox = Sandbox::new().with_keys();
    let (registry, host) = start_registry(&sandbox, &[]);
    let tag = format!("oci://{host}/security/corp:stable");
    sandbox.publish("corp", 1, &component_entry("kubectl"), &[]);
    sandbox.refuses(&["bundle", "push", "corp.bundle", &tag], "too-few-signers");
    sandbox.ok(&["bundle", "sign", "corp.bundle", "--key", "a"]);
    let first = sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);
    assert_has(&first, "/security/corp@sha256:");
    assert_eq!(sandbox.ok(&["bundle", "push", "corp.bundle", &tag]), first);
    sandbox.ok(&["bundle", "add", first.trim(), "--signer", "a.pub"]);
    sandbox.bash("kubectl apply").is("deny", "kubectl");

    sandbox.publish("corp", 2, &component_entry("terraform"), &["a"]);
    sandbox.ok(&["bundle", "push", "corp.bundle", &tag]);
    assert_has(&sandbox.ok(&["bundle", "update"]), "up to date at serial 1");
    assert_has(&sandbox.ok(&["bundle", "add", &tag]), "from serial 1 to 2");
    sandbox.refuses(&["bundle", "add", first.trim()], "rollback");
    assert_has(&sandbox.fails(&["bundle", "add", &tag.replace("stable", "absent")]), "404");

    drop(registry);
    assert_has(&sandbox.fails(&["bundle", "update"]), "corp is not updated");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_registry_with_tls_and_a_password_needs_its_ca_and_a_login() {
    let sandbox = Sandbox::new().with_keys();
    run(
        &sandbox,
        "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
         $new -subj /CN=ca -keyout ca.key -out ca.pem
         $new -subj /CN=registry -keyout tls.key -out tls.pem -CA ca.pem -CAkey ca.key \
              -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
         htpasswd -Bbc htpasswd ci secret",
    );
    let (_registry, host) = start_registry(
        &sandbox,
        &[
            ("REGISTRY_HTTP_TLS_CERTIFICATE", "tls.pem"),
            ("REGISTRY_HTTP_TLS_KEY", "tls.key"),
            ("REGISTRY_AUTH", "htpasswd"),
            ("REGISTRY_AUTH_HTPASSWD_REALM", "test"),
            ("REGISTRY_AUTH_HTPASSWD_PATH", "htpasswd"),
        ],
    );
    let file = sandbox.publish("corp", 1, &component_entry("terraform"), &["a"]);
    let tag = format!("oci://{host}/corp:stable");
    let (push, add) = (["bundle", "push", "corp.bundle", &tag], ["bundle", "add", &tag, "--signer", "a.pub"]);
    let trusting =
        |args: &[&str]| sandbox.hookrein(args).env("SSL_CERT_FILE", sandbox.path("ca.pem")).output().unwrap();
    let log_in = |password: &str| {
        let config = json!({"auths": {&host: {"username": "ci", "password": password}}});
        sandbox.write("~/.docker/config.json", config.to_string());
    };
    for args in [&push[..], &add] {
        assert_has(&failure(trusting(args), 2), "docker login");
        log_in("wrong");
        assert_has(&failure(trusting(args), 2), "docker login");
        log_in("secret");
        assert_has(&sandbox.fails(args), "certificate");
        failure(trusting(args), 0);
        std::fs::remove_file(sandbox.path("~/.docker/config.json")).unwrap();
    }
    assert_still_enforced(&sandbox);

    // The same server stands in for a web server.
    let digest = hookrein::base::disk::sha256(&std::fs::read(file).unwrap());
    let url = format!("https://ci:secret@{host}/v2/corp/blobs/sha256:{digest}");
    let error = sandbox.fails(&["bundle", "add", &url]);
    assert!(error.contains("certificate") && !error.contains("secret"), "{error}");
    failure(trusting(&["bundle", "add", &url]), 0);
}
