//! Which project a call belongs to: the same from every folder of a repository, and from each of its worktrees.

use std::path::Path;

use serde_json::json;

use crate::support::{Reply, Sandbox};

const CONFIG: &str = ".hookrein/config.toml";

fn guarding(glob: &str) -> String {
    format!("[[rule]]\nid = 'kept'\npath = '{glob}'\nmessage = 'Leave it.'\n")
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("db/schema.sql", "");
    sandbox.write("web/gen/api.js", "");
    sandbox.commit();
    sandbox.write(CONFIG, guarding("db/**"));
    sandbox
}

/// A write by a client that was started in one folder, and whose agent stands in another.
fn write(sandbox: &Sandbox, started: &Path, cwd: &Path, file: &Path) -> Reply {
    let mut payload = sandbox.payload("Write", json!({"file_path": file, "content": "new"}));
    payload["cwd"] = json!(cwd);
    let mut hook = sandbox.hookrein(&["hook"]);
    Reply::from(hook.env("CLAUDE_PROJECT_DIR", started).write_stdin(payload.to_string()).output().unwrap())
}

#[test]
fn a_client_started_in_a_subfolder_has_the_repositorys_config() {
    let sandbox = repository();
    let web = sandbox.path("web");
    write(&sandbox, &web, &web, &sandbox.path("db/new.sql")).is("deny", "rules/kept");
    write(&sandbox, &web, &web, &web.join("db/new.sql")).is_silent();
    write(&sandbox, &web, &web, &sandbox.path(CONFIG)).is("ask", "protect/config");
    let said = sandbox.hookrein(&["run", "--bash", "touch ../db/new.sql"]).current_dir(&web).output().unwrap();
    assert!(String::from_utf8(said.stdout).unwrap().contains("rules/kept"));
}

#[test]
fn a_subfolders_own_config_adds_to_the_repositorys() {
    let sandbox = repository();
    sandbox.write(&format!("web/{CONFIG}"), guarding("gen/**"));
    let web = sandbox.path("web");
    for file in ["db/new.sql", "web/gen/new.js"] {
        write(&sandbox, &web, &web, &sandbox.path(file)).is("deny", "rules/kept");
    }
    for file in ["web/db/new.sql", "gen/new.js"] {
        write(&sandbox, &web, &web, &sandbox.path(file)).is_silent();
    }
}

#[test]
fn a_home_that_is_a_repository_is_not_the_project_of_every_folder_in_it() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q", ".."]);
    sandbox.bash("ls").is_silent();
    assert_eq!(sandbox.log()[0]["root"], json!(sandbox.root));
}

#[test]
fn path_rules_hold_in_every_worktree() {
    let sandbox = repository();
    for (branch, place) in [("inner", ".claude/worktrees/inner"), ("outer", "~/outer")] {
        let tree = sandbox.path(place);
        sandbox.git(&["worktree", "add", "-q", "-b", branch, tree.to_str().unwrap()]);
        for (started, cwd) in [(&sandbox.root, &tree), (&sandbox.root, &sandbox.root), (&tree, &tree)] {
            for top in [&tree, &sandbox.root] {
                let reply = write(&sandbox, started, cwd, &top.join("db/new.sql"));
                assert_eq!(reply.is("deny", "rules/kept").reason.matches("rules/kept").count(), 1);
                write(&sandbox, started, cwd, &top.join("web/new.js")).is_silent();
            }
        }
    }
}
