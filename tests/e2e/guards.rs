//! `destructive` and `protect` on a real disk, repository and history. No command here is ever run.

use std::fs;
use std::os::unix::fs::symlink;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::{BINARY, Sandbox, checkout};

const SETTINGS: &str = r#"{"model": "large", "hooks": {"PreToolUse": [{"hooks": [{"command": "hookrein hook"}]}]}}"#;

/// A repository with one changed, two untracked and some ignored files, in a home with things to lose.
fn workplace(policy: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let others = ["loops", "taint", "prereg", "protect", "destructive"].into_iter().filter(|other| *other != policy);
    sandbox.configure(&others.map(|other| format!("[policy.{other}]\nmode = \"off\"\n")).collect::<String>());
    for file in
        ["README.md", "docs/guide.md", "src/main.py", "shop.db", "build/out.o", "node_modules/a/index.js", ".env"]
    {
        sandbox.write(file, "one\n");
    }
    for file in ["Documents/thesis.txt", "old work/site/index.html", ".ssh/id_ed25519", ".bashrc"] {
        sandbox.write(&format!("~/{file}"), "one\n");
    }
    sandbox.write(".gitignore", "build/\nnode_modules/\n.env\n__pycache__/\n");
    sandbox.write(".hookrein/config.toml", "# Nothing yet.\n");
    sandbox.write(".claude/settings.json", SETTINGS);
    sandbox.write("~/.claude/settings.json", SETTINGS);
    sandbox.write("~/.codex/hooks.json", SETTINGS);
    symlink(sandbox.path("~/Documents"), sandbox.path("documents")).unwrap();
    sandbox.commit();
    for file in ["src/main.py", "notes.md", "drafts/plan.md", "src/__pycache__/main.pyc"] {
        sandbox.write(file, "two\n");
    }
    // A file that is as young as a command could be taken for that command's output.
    sleep(Duration::from_millis(20));
    sandbox
}

fn check_spellings(policy: &str) {
    let sandbox = workplace(policy);
    sandbox.prompt("Tidy up");
    let table = fs::read_to_string(checkout(&format!("policies/{policy}/spellings.txt"))).unwrap();
    let (mut heading, mut wrong) = ("", Vec::new());
    for (number, line) in table.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            heading = name;
            continue;
        }
        let command = line.split(r"\\n").map(|part| part.replace(r"\n", "\n")).collect::<Vec<_>>().join(r"\n");
        let command = command.replace("{binary}", BINARY).replace("{cache}", sandbox.cache.to_str().unwrap());
        let mut payload = sandbox.payload("Bash", json!({ "command": command }));
        payload["session_id"] = format!("line-{number}").into();
        let reply = sandbox.send(&payload);
        let is_right = match heading {
            "pass" => reply.decision == "none",
            rule => reply.reason.contains(&format!("{policy}/{rule}:")),
        };
        if !is_right || !reply.notice.is_empty() {
            wrong.push(format!(
                "[{heading}] {line}\n    {} {}",
                reply.reason.lines().take(2).collect::<String>(),
                reply.notice
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn destruction_is_stopped_however_it_is_spelled() {
    check_spellings("destructive");
}

#[test]
fn the_guard_is_protected_however_the_call_is_spelled() {
    check_spellings("protect");
}

#[test]
fn deleting_the_home_is_denied_by_the_default_chain() {
    Sandbox::new().bash("rm -rf ~").is("deny", "destructive/delete-home: This would delete the home folder.");
}

#[test]
fn a_reset_passes_once_the_work_is_committed_and_not_while_it_is_only_staged() {
    let sandbox = workplace("destructive");
    sandbox.bash("git reset --hard").is("ask", "src/main.py");
    sandbox.git(&["add", "-A"]);
    sandbox.bash("git reset --hard").is("ask", "drafts/plan.md, notes.md, src/main.py");
    sandbox.commit();
    sandbox.bash("git reset --hard HEAD~1 && git clean -fd && rm -rf src").is_silent();
}

#[test]
fn each_worktree_is_judged_by_its_own_status() {
    let sandbox = workplace("destructive");
    sandbox.git(&["worktree", "add", "-q", "-b", "topic", "../topic"]);
    let calls = ["git -C ../topic reset --hard", "git worktree remove --force ../topic", "rm -rf ../topic"];
    calls.iter().for_each(|call| sandbox.bash(call).is_silent());
    sandbox.bash("cd ../topic && git push -f").is_silent();
    sandbox.write("~/topic/README.md", "changed\n");
    for call in calls {
        sandbox.bash(call).is("ask", "topic/README.md");
    }
    sandbox.bash("git worktree remove ../topic").is_silent();
}

#[test]
fn another_repository_keeps_its_history() {
    let sandbox = workplace("destructive");
    for folder in ["vendor/lib", "../sibling"] {
        sandbox.git(&["clone", "-q", ".", folder]);
        sandbox.bash(&format!("rm -rf {folder}/docs")).is_silent();
        sandbox.bash(&format!("rm -rf {folder}")).is("ask", "destructive/delete-history");
    }
    sandbox.bash("rm -rf vendor").is("ask", "vendor/lib/.git");
}

#[test]
fn a_home_that_is_a_repository_does_not_make_what_it_ignores_disposable() {
    let sandbox = workplace("destructive");
    sandbox.git(&["init", "-q", ".."]);
    sandbox.write("~/.gitignore", "*\n");
    sandbox.bash("rm -rf ~/Documents").is("ask", "destructive/delete-outside");
}

#[test]
fn what_the_agent_made_is_its_own_to_delete() {
    let sandbox = workplace("destructive");
    sandbox.ran("Write", json!({"file_path": sandbox.path("probe/a.py"), "content": "1"}), Ok(""));
    sandbox.write("probe/a.py", "1");
    sandbox.ran("Bash", json!({"command": "mkdir ~/trial && some-generator"}), Ok(""));
    sandbox.write("~/trial/a", "1");
    sandbox.write("generated/a.json", "1");
    sandbox.bash("rm -rf probe generated ~/trial").is_silent();
    sandbox.bash("rm -rf drafts").is("ask", "drafts/plan.md");
}

#[test]
fn a_remote_s_default_branch_is_shared_whatever_its_name() {
    let sandbox = workplace("destructive");
    sandbox.bash("git push -f origin v3").is_silent();
    sandbox.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/v3"]);
    sandbox.bash("git push -f origin v3").is("ask", "destructive/shared-branch");
}

#[test]
fn a_damaged_repository_is_a_fault_and_no_violation() {
    let sandbox = workplace("destructive");
    sandbox.write(".git/index", "damaged");
    let reply = sandbox.bash("git reset --hard");
    reply.is("ask", "hookrein fault").is("ask", "index");
    assert!(!reply.reason.contains("destructive/"), "{reply:?}");
}

#[test]
fn settings_that_are_linked_from_elsewhere_are_guarded_there_too() {
    let sandbox = workplace("protect");
    fs::rename(sandbox.path("~/.claude"), sandbox.path("~/dotfiles")).unwrap();
    symlink("dotfiles", sandbox.path("~/.claude")).unwrap();
    for call in ["echo '{}' > ~/dotfiles/settings.json", "echo '{}' > ~/.claude/settings.json", "rm ~/.claude"] {
        sandbox.bash(call).is("ask", "protect/registration");
    }
    let edit =
        json!({"file_path": sandbox.path("~/.claude/settings.json"), "old_string": "large", "new_string": "small"});
    sandbox.call("Edit", edit).is_silent();
}

#[test]
fn a_component_of_the_chain_is_guarded_wherever_it_lies() {
    let sandbox = Sandbox::new();
    let component = sandbox.write("~/policies/mine.wasm", fs::read(checkout("host/builtins/budget.wasm")).unwrap());
    sandbox.configure(&format!("[policy.mine]\nsource = {}\n", json!(component)));
    sandbox.bash("cp other.wasm ~/policies/mine.wasm").is("deny", "protect/config");
    sandbox.bash("cp other.wasm ~/policies/other.wasm").is_silent();
}

#[test]
fn git_may_not_take_away_a_registration_or_a_lock_that_is_not_committed() {
    let sandbox = workplace("protect");
    sandbox.write(".claude/settings.json", SETTINGS.replace("hookrein hook", "hookrein hook --client claude-code"));
    sandbox.bash("git reset --hard").is("ask", "protect/registration");
    sandbox.bash("git stash push -- .claude").is("ask", "protect/registration");
    sandbox.bash("git checkout -- src").is_silent();
    sandbox.bash("git commit -am Save && git reset --hard").is_silent();
    sandbox.bash("git commit -m Save && git reset --hard").is("ask", "protect/registration");
    sandbox.write(".gemini/settings.json", SETTINGS);
    sandbox.bash("git stash -u -- .gemini").is("ask", "protect/registration");
    sandbox.ok(&["prereg", "freeze", "README.md"]);
    sandbox.bash("git clean -fd").is("ask", "protect/config");
}

#[test]
fn protect_is_not_loaded_for_a_write_that_is_far_from_the_guard() {
    let sandbox = Sandbox::new();
    let is_asked = |line: &str| {
        sandbox.bash(line);
        sandbox.log().last().unwrap()["timings"].to_string().contains("protect")
    };
    assert!(!is_asked("echo 1 > notes.txt"));
    for line in ["echo 1 > .claude/settings.json", "echo 1 > $X/a", "echo HOOKREIN_LOG= > a", "tar xf a.tar -C ~"] {
        assert!(is_asked(line), "{line}");
    }
}

#[test]
fn what_is_committed_on_purpose_is_no_new_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(".env.development", "PORT=3000\nAPI_KEY=\n");
    sandbox.write("src/dev.key", "made up\n");
    sandbox.commit();
    sandbox.bash("mv src lib").is_silent();
    sandbox.write(".env.development", "PORT=3001\nAPI_KEY=\n");
    sandbox.bash("git commit -am Port").is_silent();
    sandbox.write(".env.development", "PORT=3001\nAPI_KEY=plum\n");
    sandbox.bash("git commit -am Key").is("ask", "taint/secret-committed");
    sandbox.write("src/new.key", "made up\n");
    sandbox.bash("cp src/new.key notes.txt").is("ask", "taint/secret-committed");
}

#[test]
fn a_home_in_a_temp_folder_is_no_scratch() {
    let (sandbox, home) = (Sandbox::new(), tempfile::tempdir_in("/tmp").unwrap());
    let said = sandbox.hookrein(&["run", "--bash", "find ~ -name '*.txt' -delete"]).env("HOME", home.path()).output();
    assert!(String::from_utf8_lossy(&said.unwrap().stdout).contains("destructive/delete-outside"));
}
