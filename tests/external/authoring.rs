//! A stranger's path from nothing to a running policy, with each language's real toolchain.
//!
//! The PATH must have componentize-py, mypy, jco, tsc, wit-bindgen and clang, and a Rust with the wasm target unless
//! HOOKREIN_WASM_RUST names one. HOOKREIN_INSTALLED may name a release binary, which compiles Python's sooner.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use assert_cmd::Command;
use serde_json::json;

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
        shell.env_remove("LD_LIBRARY_PATH").assert().success();
    }

    fn hookrein(&self, line: &str) -> Command {
        let mut command = Command::from_std(self.sandbox.program(self.path("bin/hookrein")));
        command.current_dir(self.folder.path()).args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    fn says(&self, line: &str, status: i32, parts: &[&str]) {
        let output = self.hookrein(line).assert().code(status).get_output().clone();
        let said = hookrein::text::one_line(&String::from_utf8([output.stdout, output.stderr].concat()).unwrap());
        assert!(parts.iter().all(|part| said.contains(part)), "`{line}` should say {parts:?}: {said}");
    }

    fn bash(&self, line: &str) -> Reply {
        let payload = self.sandbox.payload("Bash", json!({ "command": line }));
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
