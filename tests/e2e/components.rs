//! Small policies written in WebAssembly text, which behave or misbehave as a test needs.

use std::path::PathBuf;

use crate::support::{Sandbox, checkout};

/// The little of WASI that the misbehaving policies try.
const WASI: &str = "
package hookrein:test;
world test {
  include hookrein:policy/policy@1.1.0;
  import wasi:cli/environment@0.2.0;
  import wasi:filesystem/preopens@0.2.0;
  import wasi:sockets/tcp-create-socket@0.2.0;
  import wasi:clocks/monotonic-clock@0.2.0;
}
package wasi:cli@0.2.0 { interface environment { get-environment: func() -> list<tuple<string, string>>; } }
package wasi:io@0.2.0 { interface poll { resource pollable { block: func(); } } }
package wasi:clocks@0.2.0 {
  interface monotonic-clock { use wasi:io/poll@0.2.0.{pollable}; subscribe-duration: func(when: u64) -> pollable; }
}
package wasi:filesystem@0.2.0 {
  interface types { resource descriptor; }
  interface preopens { use types.{descriptor}; get-directories: func() -> list<tuple<descriptor, string>>; }
}
package wasi:sockets@0.2.0 {
  interface tcp { resource tcp-socket; }
  interface tcp-create-socket {
    use tcp.{tcp-socket};
    use network.{ip-address-family, error-code};
    create-tcp-socket: func(address-family: ip-address-family) -> result<tcp-socket, error-code>;
  }
  interface network {
    enum ip-address-family { ipv4, ipv6 }
    enum error-code {
      unknown, access-denied, not-supported, invalid-argument, out-of-memory, timeout, concurrency-conflict,
      not-in-progress, would-block, invalid-state, new-socket-limit, address-not-bindable, address-in-use,
      remote-unreachable, connection-refused, connection-reset, connection-aborted, datagram-too-large,
      name-unresolvable, temporary-resolver-failure, permanent-resolver-failure,
    }
  }
}";

/// Where the finding's message, and its length, are in the guest's memory.
pub const MESSAGE_AT: usize = 1024;
pub const MESSAGE_LENGTH_AT: usize = 344;

/// Where `evaluate`'s answer says that it could not judge.
pub const UNJUDGED_AT: usize = 264;

/// A policy with one rule, `rule`, that fires on every call unless `body` keeps it from returning.
#[derive(Clone, Copy)]
pub struct Guest<'a> {
    pub level: &'a str,
    pub message: &'a str,
    pub imports: &'a str,
    /// What `evaluate` does first.
    pub body: &'a str,
}

pub fn saying(level: &str) -> Guest<'_> {
    Guest { level, message: "the guest objects", imports: "", body: "" }
}

/// Little-endian words, as the text of a data segment.
fn words(words: &[usize]) -> String {
    escaped(&words.iter().flat_map(|word| u32::try_from(*word).unwrap().to_le_bytes()).collect::<Vec<_>>())
}

fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("\\{byte:02x}")).collect()
}

impl Guest<'_> {
    pub fn build(self) -> Vec<u8> {
        let Self { imports, body, .. } = self;
        let level = ["context", "ask", "deny"].iter().position(|level| *level == self.level).unwrap();
        let (rule, message) = ([0, 4], [MESSAGE_AT, self.message.len()]);
        let description = words(&[4, 5, 0, 0, 9, 2, 48, 1]);
        let configuration = words(&[0, 192, 1, 0, 0]);
        let rules = words(&[rule, rule, [1 | level << 8, 0], [0, 0]].concat());
        let judgement = words(&[320, 1, 0, message[0], message[1]]);
        let findings = words(&[&rule[..], &[level], &rule, &message].concat());
        let (needs, message) = (words(&[11, 7]), escaped(self.message.as_bytes()));
        let mut module = wat::parse_str(format!(
            r#"(module {imports}
              (memory (export "memory") 64)
              (global $free (mut i32) (i32.const 0x100000))
              (data (i32.const 0) "ruleguest{{}}history") (data (i32.const 48) "{needs}")
              (data (i32.const 64) "{description}") (data (i32.const 128) "{configuration}")
              (data (i32.const 192) "{rules}") (data (i32.const 256) "{judgement}") (data (i32.const 320) "{findings}")
              (data (i32.const {MESSAGE_AT}) "{message}")
              (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
                (global.get $free)
                (global.set $free (i32.and (i32.add (global.get $free) (i32.add (local.get 3) (i32.const 7))) (i32.const -8))))
              (func (export "describe") (result i32) (i32.const 64))
              (func (export "configure") (param i32 i32) (result i32) (i32.const 128))
              (func $evaluate (export "evaluate") (param i32) (result i32) {body} (i32.const 256)))"#
        ))
        .unwrap();
        let mut resolve = wit_parser::Resolve::new();
        resolve.push_dir(checkout("wit")).unwrap();
        let package = resolve.push_str("test.wit", WASI).unwrap();
        let world = resolve.select_world(&[package], None).unwrap();
        wit_component::embed_component_metadata(&mut module, &resolve, world, wit_component::StringEncoding::UTF8)
            .unwrap();
        wit_component::ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
    }

    /// Puts it beside the user's config, where `source = "NAME.wasm"` finds it.
    pub fn install(self, sandbox: &Sandbox, name: &str) -> PathBuf {
        sandbox.write(&format!("~/.config/hookrein/{name}.wasm"), self.build())
    }
}
