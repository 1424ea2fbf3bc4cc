//! The cookbook's rules, read from the page and put into a project as a person would. No command here is ever run.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, checkout};

fn recipes() -> Vec<String> {
    fs::read_to_string(checkout("docs/cookbook.md")).unwrap().split("\n## ").skip(1).map(String::from).collect()
}

fn rule_in(recipe: &str) -> &str {
    recipe.split("```toml\n").nth(1).unwrap().split("```").next().unwrap()
}

fn project_with(rule: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.loops]\nmode = \"off\"\n");
    sandbox.write(".hookrein/config.toml", rule);
    sandbox.write("src/a.ts", "let old: any;\nlet a: unknown;\n");
    sandbox.write("src/gen/api.ts", "a\n");
    sandbox.write("tests/test_a.py", "assert a\n");
    sandbox.commit();
    sandbox
}

/// One of the three rules that most people want first.
fn project_for(id: &str) -> Sandbox {
    let recipe = recipes().into_iter().find(|recipe| recipe.contains(&format!("id = \"{id}\""))).unwrap();
    assert!(rule_in(&recipe).lines().count() <= 6);
    project_with(rule_in(&recipe))
}

/// The commands on which a rule does not do as expected.
fn misjudged<'a>(sandbox: &Sandbox, stops: bool, commands: &[&'a str]) -> Vec<&'a str> {
    let is_wrong = |command: &&str| {
        let reply = sandbox.bash(command);
        let is_right = if stops { reply.reason.contains("rules/") } else { reply.decision == "none" };
        !is_right || !reply.notice.is_empty()
    };
    commands.iter().copied().filter(is_wrong).collect()
}

#[track_caller]
fn check(sandbox: &Sandbox, stopped: &[&str], passed: &[&str]) {
    assert!(!stopped.is_empty() && !passed.is_empty());
    let wrong = (misjudged(sandbox, true, stopped), misjudged(sandbox, false, passed));
    assert_eq!(wrong, (vec![], vec![]), "(not stopped, not passed)");
}

#[test]
fn each_recipe_does_what_the_page_says() {
    let recipes = recipes();
    assert_eq!(recipes.len(), 11);
    for recipe in recipes.iter().filter(|recipe| !recipe.contains("end-of-turn")) {
        let listed = |label: &str| -> Vec<_> {
            recipe.lines().find_map(|line| line.strip_prefix(label)).unwrap().split('`').skip(1).step_by(2).collect()
        };
        check(&project_with(rule_in(recipe)), &listed("- Stops: "), &listed("- Passes: "));
    }
}

#[test]
fn npm_is_stopped_under_any_spelling() {
    let stopped = [
        "n=npm; $n i",
        "\\npm i",
        "'n'pm i",
        "command npm i",
        "sudo -E env A=1 timeout 9 npm ci",
        "true || (cd web; npm ci)",
        "echo \"$(npm -v)\"",
        "echo a | xargs npm install",
        "find . -name web -exec npm ci \\;",
        "eval 'npm i'",
        "bash <<'EOF'\nnpm i\nEOF",
        "echo 'npm i' > i.sh; sh i.sh",
        "npm exec -- tsc",
        "bunx npm@10 install",
        "python3 -c \"import os; os.system('npm i')\"",
    ];
    let passed = ["pnpm add npm-run-all", "npm-check", "which npm", "cat > a.md <<'EOF'\nnpm i\nEOF", "ls # npm i"];
    check(&project_for("use-pnpm"), &stopped, &passed);
}

#[test]
fn a_new_any_is_stopped_however_it_is_written() {
    let sandbox = project_for("no-any");
    let edit = |new: &str| {
        sandbox
            .call("Edit", json!({"file_path": sandbox.path("src/a.ts"), "old_string": "a: unknown", "new_string": new}))
    };
    for new in ["a:any", "a: any[]", "a = b as any", "a = <any>b", "a: string |\n  any", "a: () => any"] {
        edit(new).is("deny", "rules/no-any: Do not add `any`.");
    }
    for new in ["a: Many", "a = 'any'", "a /* any */", "a = Promise.any(b)"] {
        edit(new).is_silent();
    }
    let stopped = [
        "cat > src/deep/b.tsx <<'EOF'\nlet b: any\nEOF",
        "cd src && printf 'let b: any' | tee -a a.ts",
        "perl -pi -e 's/unknown/any/' src/*.ts",
        "python3 -c \"from pathlib import Path; Path('src/b.ts').write_text('let b: any')\"",
    ];
    check(&sandbox, &stopped, &["sed -i 's/any/unknown/' src/a.ts", "grep any src/a.ts"]);
}

#[test]
fn only_tests_that_really_passed_since_the_last_edit_let_a_commit_through() {
    let sandbox = project_for("test-first");
    let run = |command: &str, result| drop(sandbox.ran("Bash", json!({ "command": command }), result));
    for hollow in [
        "echo cargo test",
        "cargo test || true",
        "cargo test | tail -5",
        "cargo test; echo done",
        "cargo test &",
        "true || cargo test",
        "! cargo test",
        "cargo test --no-run",
        "cargo test --help",
        "cargo() { :; }; cargo test",
        "cargo build --bin test",
    ] {
        run(hollow, Ok(""));
        assert_eq!(sandbox.bash("git commit").decision, "deny", "{hollow}");
    }
    run("cargo test", Err("Exit code 101"));
    let stopped = ["git -c a=b --no-pager commit", "sh -c 'git commit'", "cargo test; git commit"];
    check(&sandbox, &stopped, &["set -e; cargo test; git commit"]);
    for real in ["cargo test", "cd src && timeout 60 cargo +stable t -q 2>&1", "set -o pipefail; cargo test | tail"] {
        run(real, Ok("ok"));
        sandbox.bash("git add -A && git commit -m x").is_silent();
        run("sed -i s/a/b/ src/a.ts", Ok(""));
        sandbox.bash("git commit").is("deny", "since src/a.ts changed");
    }
}

#[test]
fn an_unreadable_history_is_a_fault_and_no_missing_precedent() {
    let sandbox = project_for("test-first");
    fs::create_dir_all(sandbox.transcript()).unwrap();
    let reply = sandbox.bash("git commit");
    assert!(reply.decision != "deny" && reply.notice.contains("rule `test-first`"), "{reply:?}");
}

#[test]
fn a_mistyped_key_is_reported_with_its_rule() {
    let sandbox = project_with("[[rule]]\nid = \"use-pnpm\"\ncomand = \"npm\"\nmessage = \"No.\"\n");
    let output = sandbox.hookrein(&["check"]).assert().failure().get_output().clone();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("rule `use-pnpm`: unknown key `comand`; did you mean `command`?"), "{said}");
}

#[test]
fn more_files_or_more_text_weaken_no_rule() {
    let rules = "[[rule]]\nid = 'pinned'\npath = 'notes/n7.md'\nmessage = 'No.'\n\
                 [[rule]]\nid = 'no-any'\npath = '*.ts'\nadds = 'any'\nmessage = 'No.'";
    let sandbox = project_with(rules);
    for number in 0..3000 {
        sandbox.write(&format!("notes/n{number}.md"), "a");
    }
    for line in ["sed -i s/a/b/ notes/*.md", "chmod 400 notes/*", "find notes -name 'n*' -exec sed -i s/a/b/ {} +"] {
        sandbox.bash(line).is("deny", "rules/pinned");
    }
    sandbox.bash("sed -i s/a/b/ notes/*[!7].md").is_silent();

    let content = "let a = 1;\n".repeat(400_000) + "let b: any;";
    sandbox
        .call("Write", json!({"file_path": sandbox.path("src/b.ts"), "content": content}))
        .is("deny", "rules/no-any");
}

#[test]
fn the_recipe_for_the_end_of_a_turn_holds_what_it_lists() {
    let recipe = recipes().into_iter().find(|recipe| recipe.contains("end-of-turn")).unwrap();
    for (label, decision) in [("- Holds the turn after:", "deny"), ("- Ends after:", "none")] {
        let listed = recipe.lines().find(|line| line.starts_with(label)).unwrap();
        for command in listed.split('`').skip(1).step_by(2) {
            let sandbox = project_with(rule_in(&recipe));
            sandbox.ran("Bash", json!({ "command": command }), Ok(""));
            assert_eq!(sandbox.end_turn(false).decision, decision, "{command}");
        }
    }
}
