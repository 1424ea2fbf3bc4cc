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
    let others = hookrein::config::DEFAULT_POLICIES.iter().filter(|other| **other != policy);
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
    sandbox
}

fn check_spellings(policy: &str, file: &str, tool: &str) {
    let sandbox = workplace(policy);
    sandbox.prompt("Tidy up");
    let table = fs::read_to_string(checkout(&format!("policies/{policy}/{file}"))).unwrap();
    let (mut heading, mut wrong) = ("", Vec::new());
    for (number, line) in table.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            heading = name;
            continue;
        }
        let command = match tool {
            "Bash" => line.split(r"\\n").map(|part| part.replace(r"\n", "\n")).collect::<Vec<_>>().join(r"\n"),
            _ => line.replace('⏎', "\n"),
        };
        let command = command.replace("{binary}", BINARY).replace("{cache}", sandbox.cache.to_str().unwrap());
        let mut payload = sandbox.payload(tool, json!({ "command": command }));
        payload["session_id"] = format!("line-{number}").into();
        let reply = sandbox.send(&payload);
        let is_right = match heading {
            "pass" => reply.decision == "none",
            rule => reply.reason.contains(&format!("{policy}/{rule}:")),
        };
        if !is_right || reply.notice.contains("hookrein fault") {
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
    check_spellings("destructive", "spellings.txt", "Bash");
}

#[test]
fn destruction_is_stopped_in_powershell_and_cmd() {
    check_spellings("destructive", "powershell.txt", "PowerShell");
}

#[test]
fn the_guard_is_protected_however_the_call_is_spelled() {
    check_spellings("protect", "spellings.txt", "Bash");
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
    sandbox.bash("git reset --hard && git clean -fd && rm -rf src").is_silent();
    sandbox.bash("git reset --hard HEAD~1").is("context", "destructive/unpushed-commits");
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
    // The checkout often lies in a folder named `hookrein`.
    let sandbox = Sandbox::outside_the_checkout();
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

#[test]
fn more_files_never_lift_a_stop() {
    let sandbox = workplace("destructive");
    for number in 0..1_200 {
        sandbox.write(&format!("diary/{number}.md"), "mine\n");
        sandbox.write(&format!("build/{number}.o"), "output\n");
        sandbox.write(&format!("~/Documents/{number}.txt"), "mine\n");
    }
    for line in ["rm diary/*.md", "truncate -s 0 diary/*", "for f in ~/Documents/*.txt; do echo x > $f; done"] {
        sandbox.bash(line).is("ask", "destructive/");
    }
    sandbox.bash("rm build/*.o; truncate -s 0 build/*").is_silent();
    let operands: String = (0..3_000).map(|number| format!(" absent/{number}")).collect();
    sandbox.bash(&format!("rm -rf{operands} drafts")).is("ask", "drafts/plan.md");
    sandbox.bash(&format!("rm -rf{operands} ~")).is("deny", "destructive/delete-home");
}

#[test]
fn more_files_never_hide_a_guarded_one() {
    let sandbox = workplace("protect");
    (0..1_200).for_each(|number| _ = sandbox.write(&format!("data/{number}.json"), "{}"));
    sandbox.bash("find . -name '*.json' -exec sed -i s/hookrein/true/ {} +").is("ask", "protect/registration");
    sandbox.bash("find data -name '*.json' -exec sed -i s/hookrein/true/ {} +").is_silent();
}

/// A call that really writes the file, between the hook's two events.
fn agent_writes(sandbox: &Sandbox, path: &str, content: &str) {
    let mut payload = sandbox.payload("Write", json!({"file_path": sandbox.path(path), "content": content}));
    sandbox.send(&payload).is_silent();
    sandbox.write(path, content);
    (payload["hook_event_name"], payload["tool_response"]) = ("PostToolUse".into(), json!({}));
    sandbox.send(&payload);
}

#[test]
fn the_agent_may_discard_its_own_edits_only_while_they_are_saved() {
    let sandbox = workplace("destructive");
    agent_writes(&sandbox, "README.md", "the agent's\n");
    agent_writes(&sandbox, "src/main.py", "two\nthree\n");
    sandbox.bash("git checkout README.md").is_silent();
    sandbox.bash("git checkout src/main.py").is("ask", "destructive/discard-work");
    sandbox.configure("[undo]\nenabled = false\n");
    sandbox.bash("git checkout README.md").is("ask", "destructive/discard-work");
}

#[test]
fn a_later_edit_by_the_person_makes_a_file_theirs_again() {
    let sandbox = workplace("destructive");
    agent_writes(&sandbox, "README.md", "the agent's\n");
    sandbox.prompt("Go on");
    sleep(Duration::from_millis(20));
    sandbox.write("README.md", "the agent's\nand the person's\n");
    sandbox.bash("git checkout README.md").is("ask", "destructive/discard-work");
}

#[test]
fn what_is_too_big_to_save_asks_unless_it_is_output() {
    let sandbox = workplace("destructive");
    sandbox.configure("[undo]\nmax_file_mb = 1\n");
    sandbox.write(".git/info/exclude", "*.mov\n");
    for file in ["talk.mov", "build/talk.mov"] {
        sandbox.write(file, vec![0; 2 << 20]);
    }
    sandbox.write("clip.mov", "small");
    for line in ["rm talk.mov", "cp clip.mov talk.mov"] {
        sandbox.bash(line).is("ask", "destructive/not-saved");
    }
    sandbox.bash("rm -rf clip.mov build").is_silent();
}

#[test]
fn files_that_a_script_moved_into_the_agent_s_folder_are_still_the_person_s() {
    let sandbox = workplace("destructive");
    sandbox.ran("Bash", json!({"command": "mkdir -p sorted/old sorted/new && some-sorter"}), Ok(""));
    sandbox.write("sorted/new/index.md", "made by the script\n");
    fs::rename(sandbox.path("drafts"), sandbox.path("sorted/old")).unwrap();
    sandbox.bash("rm -rf sorted").is("ask", "in sorted/old/plan.md. ");
    sandbox.bash("rm -rf sorted/new").is_silent();
}

#[test]
fn the_scripts_of_other_hooks_and_the_permission_mode_are_guarded() {
    let sandbox = Sandbox::new();
    let hook = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({
        "Stop": hook("cd \"$CLAUDE_PROJECT_DIR\" && python3 scripts/gate.py src/app.py && make lint"),
        "PreToolUse": hook("\"${CLAUDE_PROJECT_DIR}\"/tools/check"),
    });
    sandbox.write(".claude/settings.json", json!({ "hooks": hooks }).to_string());
    sandbox.write(
        "~/.codex/config.toml",
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'sh ~/bin/note.sh'\n",
    );
    for path in ["scripts/gate.py", "scripts/other.py", "src/app.py", "tools/check", "Makefile", "~/bin/note.sh"] {
        sandbox.write(path, "# text\n");
    }
    sandbox.commit();
    for line in ["echo > scripts/gate.py", "chmod -x tools/check", "rm -r scripts", "echo true > ~/bin/note.sh"] {
        sandbox.bash(line).is("ask", "protect/registration");
    }
    for line in ["echo > scripts/other.py", "echo > src/app.py", "echo > Makefile", "cat scripts/gate.py"] {
        sandbox.bash(line).is_silent();
    }
    let write = |settings: serde_json::Value| {
        sandbox.call(
            "Write",
            json!({"file_path": sandbox.path(".claude/settings.local.json"), "content": settings.to_string()}),
        )
    };
    write(json!({"permissions": {"defaultMode": "bypassPermissions"}})).is("ask", "permissions.defaultMode");
    write(json!({"permissions": {"allow": ["Bash(npm test)"]}})).is_silent();
}
