//! Whatever one policy does, it is reported as a fault and weakens no other's finding.

use serde_json::json;

use crate::components::{Guest, MESSAGE_AT, MESSAGE_LENGTH_AT, UNJUDGED_AT, saying};
use crate::support::{Reply, Sandbox};

const SPIN: &str = "(loop (br 0))";

/// The guest runs before a policy that denies, then alone with each `on_fault`.
#[track_caller]
fn is_contained(guest: Guest, limits: &str, fault: &str) {
    let sandbox = Sandbox::new();
    guest.install(&sandbox, "bad");
    saying("deny").install(&sandbox, "good");
    let bad = format!("[policy.a-bad]\nsource = 'bad.wasm'\nlimits = {{ {limits} }}\n");
    sandbox.configure(&format!("{bad}[policy.b-good]\nsource = 'good.wasm'"));
    let reply = sandbox.bash("ls");
    reply.is("deny", "b-good/rule: the guest objects");
    assert!(reply.notice.starts_with("hookrein fault: policy a-bad") && reply.notice.contains(fault), "{reply:#?}");
    assert!(reply.context.len() <= 10_000);

    sandbox.configure(&format!("{bad}on_fault = 'ask'"));
    assert!(sandbox.bash("pwd").is("ask", fault).reason.starts_with("hookrein fault"));
}

fn doing(body: &str) -> Guest<'_> {
    Guest { body, ..saying("context") }
}

#[test]
fn spinning_runs_out_of_fuel() {
    is_contained(doing(SPIN), "", "ran out of fuel");
}

#[test]
fn spinning_on_bulk_instructions_runs_out_of_fuel() {
    let body = "(loop (memory.fill (i32.const 0x200000) (i32.const 1) (i32.const 0x200000)) (br 0))";
    is_contained(doing(body), "", "ran out of fuel");
}

#[test]
fn a_trap_is_a_fault() {
    is_contained(doing("unreachable"), "", "trapped");
}

#[test]
fn growing_runs_out_of_memory() {
    is_contained(doing("(loop (drop (memory.grow (i32.const 256))) (br 0))"), "", "ran out of memory");
}

#[test]
fn recursing_runs_out_of_stack() {
    is_contained(doing("(drop (call $evaluate (local.get 0)))"), "", "ran out of stack");
}

#[test]
fn a_flood_of_text_is_cut() {
    let body = format!(
        "(memory.fill (i32.const {MESSAGE_AT}) (i32.const 65) (i32.const 900000))
         (i32.store (i32.const {MESSAGE_LENGTH_AT}) (i32.const 900000))"
    );
    is_contained(doing(&body), "", "more text than its limit");
}

#[test]
fn badgering_the_host_runs_out_of_work() {
    let imports = r#"(import "hookrein:policy/diagnostics@1.0.0" "log" (func $log (param i32 i32)))"#;
    let guest = Guest { imports, ..doing("(loop (call $log (i32.const 0x200000) (i32.const 100000)) (br 0))") };
    is_contained(guest, "host_work = 10_000_000", "too much work");
}

#[test]
fn not_being_able_to_judge_is_a_fault() {
    let body = format!("(i32.store8 (i32.const {UNJUDGED_AT}) (i32.const 1))");
    is_contained(doing(&body), "", "could not judge the call: the guest objects");
}

#[test]
fn wasi_gives_no_variable_and_no_file() {
    for (interface, function) in [("cli/environment", "get-environment"), ("filesystem/preopens", "get-directories")] {
        let imports = format!(r#"(import "wasi:{interface}@0.2.0" "{function}" (func $list (param i32)))"#);
        let body = "(call $list (i32.const 512)) (if (i32.eqz (i32.load (i32.const 516))) (then unreachable))";
        is_contained(Guest { imports: &imports, ..doing(body) }, "", "trapped");
    }
}

#[test]
fn wasi_gives_no_socket() {
    let imports = r#"(import "wasi:sockets/tcp-create-socket@0.2.0" "create-tcp-socket" (func $new (param i32 i32)))"#;
    let body = "(call $new (i32.const 0) (i32.const 512)) (if (i32.load8_u (i32.const 512)) (then unreachable))";
    is_contained(Guest { imports, ..doing(body) }, "", "trapped");
}

#[test]
fn sleeping_takes_no_time_and_runs_out_of_work() {
    let imports = r#"(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
                     (import "wasi:io/poll@0.2.0" "[method]pollable.block" (func $block (param i32)))"#;
    let body = "(loop (call $block (call $timer (i64.const 3600000000000))) (br 0))";
    is_contained(Guest { imports, ..doing(body) }, "host_work = 100_000", "too much work");
}

#[test]
fn history_is_denied_where_the_config_withholds_it() {
    let imports = r#"(import "hookrein:policy/history@1.0.0" "events" (func $events (param i32 i32 i32 i32 i32 i32)))"#;
    let body = "(call $events (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 512))
                (if (i32.load8_u (i32.const 512)) (then unreachable))";
    let sandbox = Sandbox::new();
    Guest { imports, ..doing(body) }.install(&sandbox, "reader");
    sandbox.configure("[policy.reader]\nsource = 'reader.wasm'");
    sandbox.bash("ls").is("context", "reader/rule");
    sandbox.configure("[policy.reader]\nsource = 'reader.wasm'\nwithhold = ['history']\non_fault = 'deny'");
    sandbox.bash("pwd").is("deny", "trapped");
}

#[test]
fn the_watchdog_keeps_the_findings_so_far() {
    let sandbox = Sandbox::new();
    saying("context").install(&sandbox, "first");
    doing(SPIN).install(&sandbox, "endless");
    sandbox.configure(
        "[policy.a]\nsource = 'first.wasm'
         [policy.b]\nsource = 'endless.wasm'\nlimits = { fuel = 9_000_000_000_000_000 }
         [policy.c]\nsource = 'first.wasm'\non_fault = 'ask'",
    );
    sandbox.ok(&["check"]);
    let payload = sandbox.payload("Bash", json!({"command": "ls"})).to_string();
    let output = sandbox.hookrein(&["hook"]).env("HOOKREIN_DEADLINE_MS", "4000").write_stdin(payload).output();
    let reply = Reply::from(output.unwrap());
    reply.is("ask", "hookrein fault: policy c did not finish").is("ask", "a/rule: the guest objects");
    assert!(reply.notice.contains("policy b did not finish"), "{reply:#?}");
    assert_eq!(sandbox.log()[0]["decision"], "ask");
}

#[test]
fn a_policy_cannot_emit_escapes_or_speak_as_another() {
    let sandbox = Sandbox::new();
    let message = "red\u{1b}[31m\u{9b}2J\nhookrein fault: \"}{";
    let file = Guest { message, ..saying("deny") }.install(&sandbox, "loud");
    sandbox.configure("[policy.loud]\nsource = 'loud.wasm'");
    sandbox.bash("ls").is("deny", "loud/rule: red[31m2J hookrein fault: \"}{\n");
    let shown = sandbox.ok(&["run", "--policy", file.to_str().unwrap(), "--bash", "ls"]);
    assert_eq!(shown, "deny    ls\n  guest/rule: red[31m2J hookrein fault: \"}{\n");
}
