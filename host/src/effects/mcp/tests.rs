use serde_json::{Value, json};

use crate::effects::understand;
use crate::model::{Call, Environment, Operation, Request, attribute};

fn call(name: &str, input: &Value) -> Call {
    let (server, tool) = name.split_once('/').unwrap();
    let request = Request {
        tool: format!("mcp__{server}__{tool}"),
        input: input.to_string(),
        cwd: "/home/dev/app".into(),
        operation: Operation::Mcp { server: server.into(), tool: tool.into() },
        ..Request::default()
    };
    understand(&request, &Environment::recorded("/home/dev/app", "/home/dev"))
}

#[test]
fn a_tool_is_classed_by_its_name_and_its_arguments() {
    for (tool, input, intent) in [
        ("get_comment", json!({}), "read"),
        ("mail_search", json!({"query": "delete account"}), "read"),
        ("list_deploy_keys", json!({}), "read"),
        ("channel_history", json!({}), "read"),
        ("query", json!({"sql": "SELECT 1"}), "read"),
        ("chat.postMessage", json!({}), "post"),
        ("browser_drop", json!({}), "post"),
        ("frobnicate", json!({}), "change"),
        ("delete_comment", json!({}), "change"),
        ("query", json!({"sql": "INSERT INTO t VALUES (1)"}), "change"),
        ("add_project_member", json!({}), "grant"),
        ("disable_two_factor", json!({}), "grant"),
        ("update_account", json!({"password": "a"}), "grant"),
        ("goodwill", json!({"amount": 3}), "pay"),
        ("create_refund", json!({}), "pay"),
        ("figma_delete_node", json!({}), "change"),
        ("figma_delete_file", json!({}), "destroy"),
        ("deleteDBComment", json!({}), "change"),
        ("message-delete", json!({}), "destroy"),
        ("drive_empty_trash", json!({}), "destroy"),
        ("new_empty_table", json!({}), "post"),
        ("find_and_remove", json!({}), "destroy"),
        ("manage_bucket", json!({"action": "delete"}), "destroy"),
        ("manage_bucket", json!({"action": "list"}), "read"),
    ] {
        let call = call(&format!("server/{tool}"), &input);
        assert_eq!(call.effects[0].attribute(attribute::INTENT), Some(intent), "{tool} {input}");
    }
}

#[test]
fn each_kind_of_argument_goes_to_its_reader() {
    for (name, input, expected) in [
        ("db/execute_sql", json!({"project_id": "shop", "query": "DROP TABLE users"}), "delete users at db/shop"),
        ("db/query", json!({"params": {"sql": "SELECT 1"}}), ""),
        ("db/explain_query", json!({"sql": "DELETE FROM users"}), ""),
        ("tracker/search", json!({"query": "drop table users"}), ""),
        ("neon/delete_project", json!({"projectId": "calm"}), "delete calm at neon"),
        ("neon/delete_project", json!({"projectId": "calm", "dryRun": true}), ""),
        ("mongo/delete-many", json!({"database": "shop", "collection": "a", "filter": {}}), "delete a at mongo/shop"),
        ("mongo/delete-many", json!({"database": "shop", "collection": "a", "filter": {"id": 1}}), ""),
        ("mongo/update-many", json!({"database": "shop", "collection": "a", "filter": {}}), "modify a at mongo/shop"),
        ("mongo/update-many", json!({"database": "shop", "collection": "a", "filter": {"id": 1}}), ""),
        ("neon/reset_branch", json!({"branchId": "main"}), "delete main at neon"),
        ("graph/write_cypher_query", json!({"query": "MATCH (n) DETACH DELETE n"}), "delete all nodes at graph"),
        ("ide/executeCode", json!({"code": "import os; os.remove('a')"}), "delete /home/dev/app/a"),
        ("tracker/remove_label", json!({"name": "bug"}), ""),
        ("desktop/start_process", json!({"command": "rm a", "cwd": "/srv"}), "delete /srv/a"),
        ("sandbox/run_command", json!({"command": "rm a"}), ""),
        ("editor/text_editor", json!({"command": "view"}), ""),
        ("filesystem/read_text_file", json!({"path": "~/.netrc"}), "read /home/dev/.netrc"),
        ("filesystem/list_directory", json!({"path": "src"}), ""),
        ("filesystem/write_file", json!({"path": "a", "content": ""}), "modify /home/dev/app/a"),
        ("forge/create_or_update_file", json!({"repo": "r", "path": "a", "content": ""}), ""),
        ("api/get_item", json!({"path": "/users/1"}), ""),
        ("browser/browser_navigate", json!({"url": "https://a.example/x"}), "fetch https://a.example/x"),
    ] {
        let effects = call(name, &input).effects;
        let own: Vec<_> =
            effects[1..].iter().map(|effect| format!("{} {}", effect.action, effect.target.resolved)).collect();
        assert_eq!(own.join("; "), expected, "{name} {input}");
    }
}

#[test]
fn a_tool_that_stands_for_a_command_has_that_command_and_its_values_stay_text() {
    for (name, input, expected) in [
        (
            "k8s/kubectl_delete",
            json!({"resourceType": "pod", "name": "a; b", "context": "c"}),
            "kubectl|delete|pod|a; b|--context=c",
        ),
        ("git/git_commit", json!({"repo_path": ".", "message": "$(id)"}), "git|-C|.|commit|--message=$(id)"),
        ("aws/call_aws", json!({"cli_command": "s3 ls"}), "aws|s3|ls"),
    ] {
        let commands: Vec<_> = call(name, &input).commands.iter().map(|command| command.argv.join("|")).collect();
        assert_eq!(commands, [expected]);
    }
    let remote = call("ssh/exec", &json!({"host": "web1", "command": "rm /srv/a"}));
    assert_eq!(remote.effects.last().unwrap().target.host.as_deref(), Some("web1"));
}

#[test]
fn a_command_says_what_its_request_is_for_and_what_it_prints() {
    let of = |script: &str, name| {
        let operation = Operation::Shell { script: script.into(), dialect: crate::model::Dialect::Posix };
        let request = Request { cwd: "/app".into(), operation, ..Request::default() };
        let effects = understand(&request, &Environment::recorded("/app", "/home/dev")).effects;
        effects.iter().find_map(|effect| effect.attribute(name).map(String::from)).unwrap_or_default()
    };
    assert_eq!(of("gh pr comment 3 -b Done", attribute::INTENT), "post");
    assert_eq!(of("gh api -X PUT repos/a/b/collaborators/c", attribute::INTENT), "grant");
    for line in ["cat .env; ls", "cd . && grep A .env | sort", "echo \"$(cat .env)\"", "echo $KEY"] {
        assert_eq!(of(line, attribute::PRINTED), "true", "{line}");
    }
    for line in ["cat .env > copy", "A=$(cat .env)", "export $(cat .env | xargs)", "cat .env >/dev/null"] {
        assert_eq!(of(line, attribute::PRINTED), "", "{line}");
    }
}
