//! A stranger's path from nothing to a running policy, with each language's real toolchain.
//!
//! The PATH must have componentize-py, mypy, jco, tsc, wit-bindgen, clang, go and what packages/sdks.py needs, and a Rust
//! with the wasm target unless HOOKREIN_WASM_RUST names one. HOOKREIN_INSTALLED may name a release binary, which
//! compiles Python's sooner.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::{BINARY, Reply, Sandbox, checkout};

const LANGUAGES: [&str; 3] = ["rust", "python", "js"];

/// A folder outside the checkout, with its own copy of the binary.
struct Desk {
    folder: tempfile::TempDir,
    sandbox: Sandbox,
}

impl Desk {
    fn new() -> Self {
        let desk = Self { folder: tempfile::tempdir().unwrap(), sandbox: Sandbox::with_own_cache() };
        assert!(!desk.folder.path().starts_with(checkout("")));
        fs::create_dir(desk.path("bin")).unwrap();
        // A file that this process wrote could still be open in another test's fork, and then would not run.
        let binary = env::var_os("HOOKREIN_INSTALLED").unwrap_or(BINARY.into());
        Command::new("cp").arg(binary).arg(desk.path("bin/hookrein")).assert().success();
        desk
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn copy(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::copy(checkout(from), self.path(to)).unwrap();
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "{path} lacks {old}");
        fs::write(self.path(path), text.replacen(old, new, 1)).unwrap();
    }

    /// Runs a line in the real environment, which the toolchains need.
    fn build(&self, line: &str) {
        // The Rust builds share a target folder, and their modules have one name.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let rust = env::var_os("HOOKREIN_WASM_RUST").map(|folder| Path::new(&folder).join("bin"));
        let inherited = env::var_os("PATH").unwrap();
        let path = [self.path("bin")].into_iter().chain(rust).chain(env::split_paths(&inherited));
        let mut shell = Command::new("sh");
        shell.args(["-ec", line]).current_dir(self.folder.path()).env("PATH", env::join_paths(path).unwrap());
        shell.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("authoring"));
        shell.env("CHECKOUT", checkout("")).env_remove("LD_LIBRARY_PATH").assert().success();
    }

    fn hookrein(&self, line: &str) -> Command {
        let mut command = Command::from_std(self.sandbox.program(self.path("bin/hookrein")));
        command.current_dir(self.folder.path()).args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    fn says(&self, line: &str, status: i32, parts: &[&str]) {
        let output = self.hookrein(line).assert().code(status).get_output().clone();
        let said = hookrein::base::text::one_line(&String::from_utf8([output.stdout, output.stderr].concat()).unwrap());
        assert!(parts.iter().all(|part| said.contains(part)), "`{line}` should say {parts:?}: {said}");
    }

    fn bash(&self, line: &str) -> Reply {
        self.send(&self.sandbox.payload("Bash", json!({ "command": line })))
    }

    fn send(&self, payload: &Value) -> Reply {
        self.hookrein("hook").write_stdin(payload.to_string()).output().unwrap().into()
    }
}

#[test]
fn four_languages_go_from_nothing_to_one_chain() {
    let desk = Desk::new();
    for language in LANGUAGES {
        desk.build(&format!("hookrein new in-{language} --lang {language}; hookrein build in-{language}"));
        desk.says(&format!("test in-{language}"), 0, &["5 passed, 0 failed"]);
        desk.says(&format!("inspect in-{language}/policy.wasm"), 0, &["publish (deny)", "advice (string"]);
        desk.says(&format!("run --policy in-{language}/policy.wasm --bash ls"), 0, &["none ls"]);
        desk.says(&format!("add in-{language}/policy.wasm --set advice=From-{language}"), 0, &["Added"]);
    }
    desk.build("(cd in-rust && cargo test); (cd in-python && mypy); tsc --project in-js/jsconfig.json");

    for file in ["policy.c", "build.sh", "cases.toml"] {
        desk.copy(&format!("policies/examples/no-sudo/{file}"), &format!("in-c/{file}"));
    }
    desk.build("in-c/build.sh ../in-js/wit");
    desk.says("test in-c", 0, &["2 passed, 0 failed"]);
    desk.says("add in-c", 0, &["Added `no-sudo`"]);
    let config = desk.sandbox.read("~/.config/hookrein/config.toml");
    desk.sandbox.configure(&(config + "levels.sudo = 'deny'\n"));

    let reply = desk.bash("sudo npm publish");
    reply.is("deny", "no-sudo/sudo: This runs as root.");
    for language in LANGUAGES {
        reply.is("deny", &format!("in-{language}/publish: Do not publish. From-{language}"));
    }
    assert_eq!(reply.notice, "");
    desk.bash("npm test").is_silent();
}

/// Where each example's source is, where its check begins, and a line that prints and then fails on one file.
const EXAMPLES: [(&str, &str, &str); 3] = [
    (
        "rust/src/lib.rs",
        "for change in details::changes() {",
        r#"if change.path.ends_with("crash") { hookrein_sdk::log("about to"); panic!("fall over") }"#,
    ),
    (
        "python/policy.py",
        "for change in details.changes():",
        "\n        if change.path.endswith('crash'):\n            print('about', 'to')\n            raise KeyError('fall over')",
    ),
    (
        "js/policy.js",
        "for (const change of details.changes()) {",
        r#"if (change.path.endsWith("crash")) { console.log("about", "to"); throw new Error("fall over"); }"#,
    ),
];

#[test]
fn one_example_passes_the_same_cases_in_three_languages_and_its_failures_reach_the_author() {
    let desk = Desk::new();
    let copy = |file: &str| desk.copy(&format!("policies/examples/keep-assertions/{file}"), file);
    copy("cases.toml");
    copy("rust/Cargo.toml");
    let crash = "[[case]]\nname = 'a'\nfiles.crash = ''\nwrite = { path = 'crash', content = 'a' }\nexpect = 'none'";
    fs::write(desk.path("crash.toml"), crash).unwrap();
    let crashing = desk.sandbox.payload("Write", json!({"file_path": desk.sandbox.write("crash", ""), "content": "a"}));
    fs::write(desk.path("crash.json"), crashing.to_string()).unwrap();

    for (language, (source, start, failure)) in LANGUAGES.into_iter().zip(EXAMPLES) {
        // The failure rides along, since each Python component takes long to compile.
        copy(source);
        desk.edit(source, start, &format!("{start}{failure}"));
        desk.build(&format!("hookrein build {language}"));
        let policy = format!("--policy {language}/policy.wasm");
        desk.says(&format!("test {policy}"), 0, &["8 passed, 0 failed"]);

        let parts = ["about to", "fall over", source.rsplit('/').next().unwrap(), "could not judge"];
        desk.says(&format!("test crash.toml {policy}"), 1, &parts);
        desk.says(&format!("run crash.json {policy}"), 0, &parts);
    }
}

#[test]
fn typescript_builds_and_its_types_are_checked() {
    let desk = Desk::new();
    desk.build("hookrein new typed --lang ts; hookrein build typed; tsc --project typed");
    desk.says("test typed", 0, &["5 passed, 0 failed"]);
    desk.edit("typed/policy.ts", "effect.target.resolved", "effect.target.resloved");
    desk.build("tsc --project typed | grep \"'resloved' does not exist on type 'Target'\"");
}

#[test]
fn scaffolds_of_the_release_build_with_their_own_sdk_and_contract() {
    let desk = Desk::new();
    desk.build("git -C \"$CHECKOUT\" archive 2d7985e sdk wit | tar -x");
    for language in ["python", "js"] {
        let policy = format!("sdk/templates/{language}");
        desk.build(&format!("cp -R wit sdk/templates/cases.toml {policy}; cp -R sdk/{language} {policy}/sdk"));
        desk.build(&format!("hookrein build {policy}"));
        desk.says(&format!("test {policy}"), 0, &["5 passed, 0 failed"]);
        desk.says(&format!("inspect {policy}/policy.wasm"), 0, &["contract 1.0.0"]);
    }
}

#[test]
fn a_python_class_without_the_optional_exports_builds() {
    let desk = Desk::new();
    let methods = ["describe(self)", "configure(self, settings)", "evaluate(self, call, settings)"];
    let body = methods.map(|method| format!("    def {method}: pass\n")).concat();
    fs::write(desk.path("policy.py"), format!("import wit_world\nclass WitWorld(wit_world.WitWorld):\n{body}"))
        .unwrap();
    desk.build("hookrein build");
}

#[test]
fn each_sdks_package_builds_a_policy_for_all_three_events() {
    let desk = Desk::new();
    for file in ["cases.toml", "rust/Cargo.toml", "rust/src/lib.rs", "python/policy.py", "js/policy.js"] {
        desk.copy(&format!("policies/examples/clean-finish/{file}"), file);
    }
    desk.copy("sdk/templates/js/jsconfig.json", "js/jsconfig.json");
    desk.build(
        "python3 \"$CHECKOUT/packages/sdks.py\" .
         mkdir rust/unpacked; tar -xf hookrein-sdk-*.crate -C rust/unpacked --strip-components 1
         python3 -m venv python/.venv; python/.venv/bin/pip install --no-index hookrein_sdk-*.whl
         npm install --offline --no-audit --prefix js ./hookrein-sdk-*.tgz",
    );
    desk.edit("rust/Cargo.toml", r#"path = "sdk""#, r#"path = "unpacked""#);
    desk.edit("js/policy.js", "./sdk/hookrein.js", "@hookrein/sdk");
    desk.sandbox.write("app.py", "total = 1\n");
    desk.sandbox.commit();

    for language in LANGUAGES {
        desk.build(&format!("hookrein build {language}"));
        assert!(!desk.path(language).join("sdk").exists() && !desk.path(language).join("wit").exists());
        desk.says(&format!("test --policy {language}/policy.wasm"), 0, &["8 passed, 0 failed"]);
        desk.says(&format!("inspect {language}/policy.wasm"), 0, &["event:end-of-turn", "untested (deny)"]);
        desk.says(&format!("add {language}/policy.wasm --name in-{language}"), 0, &["Added"]);
    }
    desk.build("tsc --project js/jsconfig.json");
    desk.build("cd python; MYPYPATH=bindings mypy --strict --follow-imports silent --python-executable .venv/bin/python policy.py");

    let write = |content: &[u8]| {
        let input = json!({"file_path": desk.sandbox.path("app.py"), "content": String::from_utf8_lossy(content)});
        let mut payload = desk.sandbox.payload("Write", input);
        desk.send(&payload).is_silent();
        desk.sandbox.write("app.py", content);
        (payload["hook_event_name"], payload["tool_response"]) = ("PostToolUse".into(), "Written.".into());
        desk.send(&payload)
    };
    // Many times the size in which JavaScript decodes, with characters across the joins.
    let remarks = write(format!("# {}\nbreakpoint()\n", "é🐛".repeat(50_000)).as_bytes());
    let not_text = write(b"breakpoint() # \xff\n");
    let mut stop = desk.sandbox.payload("", Value::Null);
    stop["hook_event_name"] = "Stop".into();
    let held = desk.send(&stop);
    for language in LANGUAGES {
        remarks.is("context", &format!("in-{language}/debugging"));
        assert!(not_text.notice.contains(&format!("in-{language} could not judge")), "{not_text:?}");
        held.is("deny", &format!("in-{language}/untested"));
    }
    assert!(not_text.notice.contains("app.py is not UTF-8 text"), "{not_text:?}");
}

#[test]
fn a_go_module_is_adapted_and_can_sleep_collect_and_panic() {
    let desk = Desk::new();
    for file in ["go.mod", "policy.go", "abi.go", "build.sh"] {
        desk.copy(&format!("policies/examples/no-sudo-go/{file}"), file);
    }
    desk.copy("policies/examples/no-sudo/cases.toml", "cases.toml");
    // All of it rides in one component, since each takes long to compile.
    desk.edit("policy.go", "package main\n", "package main\nimport (\"runtime\"; \"time\")\n");
    let busy = "done := make(chan bool); go func() { time.Sleep(time.Hour); done <- true }(); <-done; runtime.GC()";
    desk.edit("policy.go", "var findings []finding", &format!("var findings []finding; {busy}"));
    desk.edit("policy.go", "return addressOf(&refusal", "panic(\"fall over\"); return addressOf(&refusal");
    desk.build("./build.sh");
    desk.says("test", 0, &["2 passed, 0 failed"]);
    desk.says("run --policy policy.wasm --settings '{ a = 1 }' --bash ls", 2, &["panic: fall over"]);

    desk.build("GOOS=wasip1 GOARCH=wasm go build -o program.wasm .");
    desk.says("build --module program.wasm", 2, &["-buildmode=c-shared"]);
}
