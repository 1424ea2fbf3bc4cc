//! What the hook makes of git repositories, which git itself prepares here.

mod losses;

use crate::support::Sandbox;

fn prepare(sandbox: &Sandbox, script: &str) {
    let identity = "git config --global user.name dev; git config --global user.email dev@example.com";
    let output = sandbox.program("bash").args(["-ec", &format!("{identity}; {script}")]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn with_repository(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/main.py", "print(1)\n");
    sandbox.write("data/sample.csv", "1\n");
    sandbox.write("demo.key", "1\n");
    sandbox.write(".gitignore", "side/\n.env\n");
    sandbox.commit();
    prepare(&sandbox, script);
    sandbox
}

#[test]
fn work_in_a_submodule_or_an_ignored_worktree_is_asked_about() {
    let sandbox = with_repository(
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ~/lib lib
         git commit -qm Lib; git worktree add -q --detach side/fix",
    );
    let lines = [
        "git submodule foreach git reset --hard",
        "git checkout --recurse-submodules .",
        "rm -rf side",
        "git clean -ffdX",
        "git worktree remove -f fix",
    ];
    lines.iter().for_each(|line| sandbox.bash(line).is_silent());
    sandbox.write("lib/src/main.py", "print(2)\n");
    sandbox.write("side/fix/src/main.py", "print(3)\n");
    lines.iter().for_each(|line| _ = sandbox.bash(line).is("ask", "destructive/discard-work"));
    ["git reset --hard", "git clean -fdX", "git submodule update"]
        .iter()
        .for_each(|line| sandbox.bash(line).is_silent());
}

#[test]
fn a_checkout_asks_before_it_replaces_an_ignored_secret() {
    let sandbox = with_repository(
        "git switch -qc old; echo A=1 > .env; git add -f .env; git commit -qm Old; git switch -q main; git branch new",
    );
    sandbox.bash("git switch old").is_silent();
    sandbox.write(".env", "A=2\n");
    sandbox.bash("git switch old").is("ask", ".env");
    sandbox.bash("git switch new").is_silent();
}

#[test]
fn commits_that_were_never_pushed_get_a_remark() {
    let sandbox = with_repository("git update-ref refs/remotes/origin/main HEAD; git commit -q --allow-empty -m Local");
    sandbox.bash("git reset --hard origin/main").is("context", sandbox.git(&["rev-parse", "--short", "HEAD"]).trim());
    sandbox.bash("git reset --soft origin/main").is_silent();
    sandbox.bash("git branch backup && git reset --hard origin/main").is_silent();
}

#[test]
fn a_sparse_checkout_keeps_the_config_and_tells_of_a_lock_that_it_leaves_out() {
    for sparse_index in [false, true] {
        let sandbox = with_repository("true");
        sandbox.write(
            ".hookrein/config.toml",
            "[[rule]]\nid = 'no-npm'\nlevel = 'deny'\ncommand = 'npm'\nmessage = 'No.'",
        );
        sandbox.commit();
        prepare(
            &sandbox,
            &format!(
                "git sparse-checkout init --cone; git config --worktree index.sparse {sparse_index}
             git sparse-checkout set src; test ! -e .hookrein"
            ),
        );
        assert_eq!(sandbox.bash("npm ci").is("deny", "rules/no-npm").notice, "");

        prepare(&sandbox, "git sparse-checkout add .hookrein; git rm -q .hookrein/config.toml");
        sandbox.ok(&["prereg", "freeze", "src"]);
        sandbox.commit();
        prepare(&sandbox, "git sparse-checkout set src");
        let reply = sandbox.bash("npm test");
        assert!(reply.decision == "none" && reply.notice.contains("git sparse-checkout add .hookrein"), "{reply:?}");
    }
}
