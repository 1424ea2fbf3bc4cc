//! Bundles with the real OpenSSH, a real registry and a real unprivileged user.

mod export;
#[path = "../../e2e/bundle/kit.rs"]
mod kit;
mod managed;
mod openssh;
mod registry;
mod rollout;
mod system;

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Sandbox;

/// The standard output of a program that must succeed.
#[track_caller]
fn run(sandbox: &Sandbox, line: &str) -> String {
    let output = sandbox.program("bash").args(["-ec", line]).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A server that ends with its test.
struct Server(Child);

impl Server {
    fn start(command: &mut Command, is_ready: impl Fn() -> bool) -> Self {
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut server = Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}")));
        let started = Instant::now();
        while !is_ready() {
            let is_starting = server.0.try_wait().unwrap().is_none() && started.elapsed() < Duration::from_secs(60);
            assert!(is_starting, "{command:?} did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
