//! Updates from files and servers, and updates that are interrupted.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::json;

use super::kit::*;
use super::server::{Request, respond, serve};
use crate::support::{BINARY, Sandbox};

const UPDATE: &[&str] = &["bundle", "update"];

fn pour(stream: &mut TcpStream) {
    let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
    while stream.write_all(&[0; 1 << 16]).is_ok() {}
}

#[test]
fn an_update_follows_the_source_and_the_hook_never_does() {
    let sandbox = Sandbox::new().with_keys();
    let (file, requests) = (sandbox.publish("corp", 1, &rule("terraform"), &["a"]), Arc::new(Mutex::new(0)));
    let counted = requests.clone();
    let host = serve(move |Request { head, .. }, stream| {
        *counted.lock().unwrap() += 1;
        match head.starts_with("GET /latest?token=secret ") {
            true => respond(stream, "302 Found\r\nLocation: /corp.bundle", b""),
            false => respond(stream, "200 OK", &fs::read(&file).unwrap()),
        }
    });
    sandbox.ok(&["bundle", "add", &format!("http://{host}/latest?token=secret"), "--signer", "a.pub"]);
    sandbox.publish("corp", 2, &rule("helm"), &["a"]);
    assert_still_enforced(&sandbox);
    assert_eq!(*requests.lock().unwrap(), 2);
    assert_has(&sandbox.ok(&["bundle", "list"]), &format!("http://{host}/latest\n"));

    assert_eq!(sandbox.ok(UPDATE), "Updated corp from serial 1 to 2\n");
    assert_eq!(sandbox.ok(UPDATE), "corp is up to date at serial 2\n");
    sandbox.bash("helm list").is("deny", "helm");
    sandbox.bash("terraform plan").is_silent();
}

#[test]
fn a_download_that_is_cut_short_or_never_ends_is_refused() {
    let sandbox = machine();
    let next = fs::read(sandbox.publish("corp", 3, &component_entry("helm"), &["a"])).unwrap();
    let host = serve(move |Request { head, .. }, stream| {
        let length = match head.split(' ').nth(1).unwrap() {
            "/cut" => format!("Content-Length: {}\r\n", next.len()),
            "/cut-with-no-length" => String::new(),
            "/huge" => "Content-Length: 99999999999\r\n".into(),
            "/endless" => return pour(stream),
            _ => return respond(stream, "404 Not Found", b""),
        };
        let _ = stream.write_all(&[format!("HTTP/1.1 200 OK\r\n{length}\r\n").as_bytes(), &next[..2000]].concat());
    });
    for (path, reason) in
        [("cut", "cut-short"), ("cut-with-no-length", "cut-short"), ("huge", "too-large"), ("endless", "too-large")]
    {
        sandbox.refuses(&["bundle", "add", &format!("http://{host}/{path}")], reason);
    }
    assert_has(&sandbox.fails(&["bundle", "add", &format!("http://{host}/absent")]), "404");
    assert_still_enforced(&sandbox);
}

#[test]
fn https_goes_through_the_proxy_that_the_environment_names() {
    let (sandbox, heads) = (Sandbox::new(), Arc::new(Mutex::new(Vec::new())));
    let seen = heads.clone();
    let proxy = serve(move |Request { head, .. }, stream| {
        seen.lock().unwrap().push(head);
        respond(stream, "403 Forbidden", b"");
    });
    for source in [format!("https://{proxy}/corp.bundle"), format!("oci://{proxy}/corp:1")] {
        let mut inspect = sandbox.hookrein(&["bundle", "inspect", &source]);
        inspect.env("HTTPS_PROXY", format!("http://{proxy}")).assert().code(2);
        assert_has(&heads.lock().unwrap().pop().unwrap(), &format!("CONNECT {proxy}"));
    }
}

#[test]
fn a_registrys_token_service_is_used_and_its_answers_are_checked() {
    let sandbox = machine();
    let next = fs::read(sandbox.publish("corp", 3, &rule("helm"), &["a"])).unwrap();
    let digest = |bytes: &[u8]| format!("sha256:{}", hookrein::base::disk::sha256(bytes));
    let part =
        json!({"mediaType": "application/vnd.hookrein.bundle.v1.tar", "digest": digest(&next), "size": next.len()});
    let manifest = json!({"schemaVersion": 2, "config": part, "layers": [part]}).to_string();
    let by_digest = digest(manifest.as_bytes());
    let host = serve(move |Request { head, .. }, stream| {
        let challenge =
            format!("401 No\r\nWWW-Authenticate: Bearer realm=\"http://{}/token\"", stream.local_addr().unwrap());
        match head.split(['/', '?', ' ']).skip(2).take(3).collect::<Vec<_>>()[..] {
            ["token", ..] if head.contains("Basic Y2k6c2VjcmV0") => respond(stream, "200 OK", br#"{"token": "pass"}"#),
            _ if !head.contains("Bearer pass") => respond(stream, &challenge, b""),
            [_, "endless", _] => pour(stream),
            [_, "image", _] => respond(stream, "200 OK", manifest.replace("hookrein", "other").as_bytes()),
            [_, _, "manifests"] => respond(stream, "200 OK", manifest.as_bytes()),
            [_, "swapped", _] => respond(stream, "200 OK", b"something else"),
            _ => respond(stream, "200 OK", &next),
        }
    });
    let source = |rest: &str| format!("oci://{host}/{rest}");
    assert_has(&sandbox.fails(&["bundle", "add", &source("corp:3")]), "docker login");

    let helper = sandbox.write(
        "~/bin/docker-credential-team",
        "#!/bin/sh\nread -r host\necho '{\"Username\": \"ci\", \"Secret\": \"secret\"}'",
    );
    fs::set_permissions(&helper, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write("~/.docker/config.json", json!({"credHelpers": {&host: "team"}}).to_string());
    let mut inspect = sandbox.hookrein(&["bundle", "inspect", &source("corp:3")]);
    inspect.env("PATH", helper.parent().unwrap()).assert().success();

    sandbox.write("~/.docker/config.json", json!({"auths": {&host: {"auth": "Y2k6c2VjcmV0"}}}).to_string());
    sandbox.refuses(&["bundle", "add", &source("endless:3")], "too-large");
    sandbox.refuses(&["bundle", "add", &source("image:3")], "malformed");
    sandbox.refuses(&["bundle", "add", &source("swapped:3")], "wrong-digest");
    sandbox.refuses(&["bundle", "add", &source(&format!("corp@{}", digest(b"other")))], "wrong-digest");
    assert_still_enforced(&sandbox);
    assert_has(&sandbox.ok(&["bundle", "add", &source(&format!("corp@{by_digest}"))]), "to 3");
}

#[test]
fn one_failed_update_does_not_hold_back_the_others() {
    let sandbox = machine();
    sandbox.publish("team", 1, &rule("kubectl"), &["b"]);
    sandbox.ok(&["bundle", "add", "team.bundle", "--signer", "b.pub"]);
    sandbox.publish("team", 2, &rule("pulumi"), &["b"]);
    fs::remove_file(sandbox.path("corp.bundle")).unwrap();
    let output = sandbox.hookrein(UPDATE).current_dir(&sandbox.home).output().unwrap();
    assert_has(&failure(output, 2), "corp is not updated");
    sandbox.bash("pulumi up").is("deny", "pulumi");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_kill_at_any_moment_of_an_update_leaves_one_whole_version() {
    const KILLS: u32 = 12;
    let sandbox = machine();
    let before = sandbox.stored();
    // A custom section makes it another component, so that the update has one to store.
    sandbox.describe("corp", 3, &component_entry("helm"));
    sandbox.write("src/policies/house.wasm", [component().as_slice(), b"\0\x03\x02v3"].concat());
    sandbox.ok(&["bundle", "pack", "src", "--key", "a"]);
    let started = Instant::now();
    sandbox.ok(UPDATE);
    let (whole, after) = (started.elapsed(), sandbox.stored());

    let mut interrupted = 0;
    for moment in 0..KILLS {
        after.keys().for_each(|path| drop(fs::remove_file(path)));
        before.iter().for_each(|(path, content)| fs::write(path, content).unwrap());
        let mut update = sandbox.program(BINARY).args(UPDATE).stdout(Stdio::null()).spawn().unwrap();
        if moment % 2 == 0 {
            std::thread::sleep(whole * moment / KILLS);
        } else {
            // The writes take a small part of the time, so half of the kills wait for them to begin.
            let added = after.keys().find(|path| !before.contains_key(*path)).unwrap();
            while !added.exists() && update.try_wait().unwrap().is_none() {}
        }
        update.kill().unwrap();
        update.wait().unwrap();
        let reply = sandbox.bash(&format!("terraform apply; helm list {moment}"));
        let (old, new) = (reply.reason.contains("Leave terraform"), reply.reason.contains("Leave helm"));
        assert!(old != new && reply.notice.is_empty(), "{reply:?}");
        interrupted += u32::from(old);
    }
    assert!(interrupted > 0);
    sandbox.ok(UPDATE);
    sandbox.bash("helm list").is("deny", "helm");
    assert!(sandbox.stored().keys().all(|path| after.contains_key(path)), "a draft was left behind");
}

#[test]
fn of_updates_at_the_same_time_the_highest_serial_wins() {
    let sandbox = machine();
    let files = [6, 5, 4, 3].map(|serial| {
        let file = sandbox.path(&format!("{serial}.bundle"));
        fs::rename(sandbox.publish("corp", serial, &rule("helm"), &["a"]), &file).unwrap();
        file
    });
    let add = |file| {
        sandbox.program(BINARY).args(["bundle", "add"]).arg(file).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    for mut adding in files.map(|file| add(file).unwrap()) {
        assert!(matches!(adding.wait().unwrap().code(), Some(0 | 1)));
    }
    assert_has(&sandbox.ok(&["bundle", "list"]), "corp serial 6");
}

#[test]
fn going_back_to_a_lower_serial_takes_a_flag_and_keeps_the_pin() {
    let sandbox = machine();
    fs::rename(sandbox.path("corp.bundle"), sandbox.path("stable.bundle")).unwrap();
    sandbox.publish("corp", 3, &rule("helm"), &["a"]);
    sandbox.ok(UPDATE);
    sandbox.refuses(&["bundle", "add", "stable.bundle"], "rollback");
    sandbox.publish("corp", 1, "", &["b"]);
    sandbox.refuses(&["bundle", "add", "corp.bundle", "--allow-rollback"], "unknown-signer");
    assert_eq!(
        sandbox.ok(&["bundle", "add", "stable.bundle", "--allow-rollback"]),
        "Moved corp from serial 3 back to 2\n"
    );
    assert_eq!(sandbox.ok(UPDATE), "corp is up to date at serial 2\n");
    assert_still_enforced(&sandbox);
}

#[test]
fn a_busy_server_is_asked_again_and_no_redirect_leads_off_this_machine_without_tls() {
    let sandbox = machine();
    let (file, mut tries) = (fs::read(sandbox.path("corp.bundle")).unwrap(), 0);
    let host = serve(move |request, stream| {
        tries += 1;
        match (request.path(), tries) {
            ("/away", _) => respond(stream, "302 Found\r\nLocation: http://bundles.invalid/corp", b""),
            ("/closed", _) => respond(stream, "503 Down\r\nRetry-After: 3600", b"Back at noon"),
            (_, 1) => respond(stream, "503 Down\r\nRetry-After: 0", b""),
            _ => respond(stream, "200 OK", &file),
        }
    });
    sandbox.ok(&["bundle", "verify", &format!("http://{host}/corp")]);
    assert_has(&sandbox.fails(&["bundle", "verify", &format!("http://{host}/away")]), "is not HTTPS");
    let error = sandbox.fails(&["bundle", "verify", &format!("http://{host}/closed")]);
    assert_has(&error, "try again in 3600 seconds: the server answered 503 Service Unavailable: Back at noon");
}
